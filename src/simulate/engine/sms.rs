//! The SMs as one context sees them, and where its next blocks go.
//!
//! The rule is that each block goes to the SM with room for the most further ones, and a tie to
//! the lowest number. Placing blocks one at a time would be slow, and is not needed: the rule
//! wears the largest rooms down to a common level. So it is enough to find the lowest level that
//! the blocks can reach on all SMs, and to give those left over to the first SMs at that level.
//!
//! ```text
//! room  5   a                 Six blocks for SMs with room for 5, 2, 4 and 3.
//!       4   a       a         Reaching level 3 takes three blocks (a), and level 2 three more (b).
//!       3   b       b   b     A seventh would go to SM 0 (c), and an eighth to SM 1.
//!       2   c   .   .   .
//!       1   .   .   .   .
//! SM        0   1   2   3
//! ```
//!
//! An MPS cap fixes no SMs. It limits how many a job has blocks on at once, so a capped job first
//! chooses its SMs: those that it is on, and as many of the roomiest others as the cap allows.

use std::cmp::Reverse;

use typed_index_collections::{TiSlice, TiVec};

use crate::model::SmResources;
use crate::simulate::history::BlocksOnSm;
use crate::simulate::ids::{JobId, SmId, SmRange};
use crate::simulate::plan::{Job, SimulationPlan};

pub struct SmAllocator {
    /// What one empty SM has.
    whole_sm: SmResources,
    free: TiVec<SmId, SmResources>,
    /// The percentage of each SM's arithmetic that its blocks ask for, which may pass 100.
    asked_compute: TiVec<SmId, u32>,
    /// The number of SMs with any block.
    busy_count: usize,
    jobs: TiVec<JobId, JobOnSms>,
}

/// Where a job may have blocks, and where it has them.
struct JobOnSms {
    allowed: SmRange,
    most_sms: usize,
    blocks: TiVec<SmId, u8>,
    /// The number of SMs that it has blocks on.
    sm_count: usize,
}

/// An SM, and how many more blocks of one kernel fit on it.
struct SmRoom {
    sm: SmId,
    blocks: u32,
}

impl SmAllocator {
    pub fn new(plan: &SimulationPlan) -> Self {
        let without_blocks = |job: &Job| JobOnSms {
            allowed: job.sms,
            most_sms: job.most_sms,
            blocks: plan.per_sm(0),
            sm_count: 0,
        };

        Self {
            whole_sm: plan.sm,
            free: plan.per_sm(plan.sm),
            asked_compute: plan.per_sm(0),
            busy_count: 0,
            jobs: plan.jobs.iter().map(without_blocks).collect(),
        }
    }

    pub fn busy_count(&self) -> usize {
        self.busy_count
    }

    /// Notes that the blocks in `places` each ask for `percent` of their SM's arithmetic.
    pub fn ask_compute(&mut self, percent: u32, places: &[BlocksOnSm]) {
        for place in places {
            self.asked_compute[place.sm] += percent * u32::from(place.count);
        }
    }

    pub fn release_compute(&mut self, percent: u32, places: &[BlocksOnSm]) {
        for place in places {
            self.asked_compute[place.sm] -= percent * u32::from(place.count);
        }
    }

    /// From 0 to 1: the mean speed that their SMs allow the blocks in `places`. An SM that is asked
    /// for more arithmetic than it has slows all its blocks in proportion.
    pub fn compute_speed(&self, places: &[BlocksOnSm]) -> f64 {
        let mut speeds = 0.0;
        let mut blocks = 0.0;
        for place in places {
            let asked = self.asked_compute[place.sm].max(100);
            speeds += f64::from(place.count) * 100.0 / f64::from(asked);
            blocks += f64::from(place.count);
        }
        speeds / blocks
    }

    /// Puts up to `wanted` blocks on SMs that are not `claimed`, and returns where they went.
    pub fn place(
        &mut self,
        job: JobId,
        block: SmResources,
        wanted: u32,
        claimed: &TiSlice<SmId, bool>,
    ) -> Vec<BlocksOnSm> {
        let mut rooms = Vec::new();
        for sm in self.jobs[job].allowed.iter().filter(|&sm| !claimed[sm]) {
            let blocks = self.free[sm].room_for(block);
            if blocks > 0 {
                rooms.push(SmRoom { sm, blocks });
            }
        }
        self.jobs[job].keep_within_cap(&mut rooms);

        let places = level_down(&rooms, wanted);
        for &place in &places {
            self.occupy(job, block, place);
        }
        places
    }

    fn occupy(&mut self, job: JobId, block: SmResources, BlocksOnSm { sm, count }: BlocksOnSm) {
        if self.is_idle(sm) {
            self.busy_count += 1;
        }
        self.free[sm] = self.free[sm].plus(block, -i32::from(count));

        let job = &mut self.jobs[job];
        if job.blocks[sm] == 0 {
            job.sm_count += 1;
        }
        job.blocks[sm] += count;
    }

    pub fn release(&mut self, job: JobId, block: SmResources, places: &[BlocksOnSm]) {
        for &BlocksOnSm { sm, count } in places {
            self.free[sm] = self.free[sm].plus(block, i32::from(count));
            if self.is_idle(sm) {
                self.busy_count -= 1;
            }

            let job = &mut self.jobs[job];
            job.blocks[sm] -= count;
            if job.blocks[sm] == 0 {
                job.sm_count -= 1;
            }
        }
    }

    fn is_idle(&self, sm: SmId) -> bool {
        self.free[sm].blocks == self.whole_sm.blocks
    }

    /// A kernel with blocks left to place keeps later kernels off every SM that it could use.
    pub fn claim(&self, job: JobId, claimed: &mut TiSlice<SmId, bool>) {
        let job = &self.jobs[job];
        let is_at_cap = job.sm_count >= job.most_sms;

        for sm in job.allowed.iter() {
            let could_use = !is_at_cap || job.blocks[sm] > 0;
            claimed[sm] |= could_use;
        }
    }
}

impl JobOnSms {
    /// Keeps the SMs that the job is on, and as many of the roomiest others as its cap allows.
    fn keep_within_cap(&self, rooms: &mut Vec<SmRoom>) {
        if self.most_sms >= self.allowed.count {
            return;
        }

        let mut spare_sms = self.most_sms - self.sm_count;
        rooms.sort_by_key(|room| Reverse(room.blocks));
        rooms.retain(|room| {
            if self.blocks[room.sm] > 0 {
                return true;
            }
            if spare_sms == 0 {
                return false;
            }
            spare_sms -= 1;
            true
        });
        rooms.sort_unstable_by_key(|room| room.sm);
    }
}

/// Shares out up to `wanted` blocks as placing them one at a time would. `rooms` is in SM order.
fn level_down(rooms: &[SmRoom], wanted: u32) -> Vec<BlocksOnSm> {
    let blocks_to_reach = |level: u32| -> u32 {
        let above_level = rooms.iter().map(|room| room.blocks.saturating_sub(level));
        above_level.sum()
    };

    let mut level = 0;
    while blocks_to_reach(level) > wanted {
        level += 1;
    }

    // At level 0 every SM is full, and the remaining blocks have to wait.
    let mut left_over = if level > 0 {
        wanted - blocks_to_reach(level)
    } else {
        0
    };

    let mut places = Vec::new();
    for room in rooms {
        let mut count = room.blocks.saturating_sub(level);
        if room.blocks >= level && left_over > 0 {
            count += 1;
            left_over -= 1;
        }

        if count > 0 {
            places.push(BlocksOnSm {
                sm: room.sm,
                count: count as u8,
            });
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::simulate::samples::sample;
    use crate::testing::seeded;

    /// The rule itself, which `SmAllocator::place` takes a short cut to.
    fn place_one_by_one(
        free: &mut TiVec<SmId, SmResources>,
        block: SmResources,
        wanted: u32,
    ) -> Vec<BlocksOnSm> {
        let mut counts: TiVec<SmId, u8> = vec![0; free.len()].into();
        for _ in 0..wanted {
            let most_room = |&sm: &SmId| Reverse(free[sm].room_for(block));
            let roomiest = free.keys().min_by_key(most_room).unwrap();
            if free[roomiest].room_for(block) > 0 {
                free[roomiest] = free[roomiest].plus(block, -1);
                counts[roomiest] += 1;
            }
        }

        let used = counts
            .into_iter_enumerated()
            .filter(|&(_, count)| count > 0);
        used.map(|(sm, count)| BlocksOnSm { sm, count }).collect()
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn blocks_go_where_placing_them_one_by_one_would_put_them(
            launches in prop::collection::vec((1..33_u32, 1..40_u32), 1..8),
        ) {
            let mut scenario = sample("time-sliced").unwrap();
            scenario.gpu = "toy".into();
            let plan = SimulationPlan::new(&scenario).unwrap();

            let mut allocator = SmAllocator::new(&plan);
            let mut free = plan.per_sm(plan.sm);
            let claimed = plan.per_sm(false);
            for (warps, wanted) in launches {
                let block = SmResources { blocks: 1, warps, registers: 0, shared_bytes: 0 };
                let placed = allocator.place(JobId::FIRST, block, wanted, &claimed);
                prop_assert_eq!(placed, place_one_by_one(&mut free, block, wanted));
            }
        }
    }
}
