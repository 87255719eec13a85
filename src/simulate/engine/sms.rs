//! The SMs as one context sees them, and where its next blocks go.

use super::plan::{Job, Plan};
use crate::model::SmResources;

pub struct Sms {
    free: Vec<SmResources>,
    /// For each job, its blocks on each SM.
    held: Vec<Vec<u8>>,
    /// For each job, the SMs that it has blocks on.
    held_counts: Vec<usize>,
    pub busy_count: usize,
    whole: SmResources,
}

impl Sms {
    pub fn new(plan: &Plan) -> Self {
        let (count, jobs) = (plan.sm_count as usize, plan.jobs.len());
        Self {
            free: vec![plan.sm; count],
            held: vec![vec![0; count]; jobs],
            held_counts: vec![0; jobs],
            busy_count: 0,
            whole: plan.sm,
        }
    }

    /// Each block goes to the SM with room for the most further ones; a tie goes to the lowest number.
    pub fn place(
        &mut self,
        (index, job): (usize, &Job),
        block: SmResources,
        wanted: u32,
        claimed: &[bool],
    ) -> Vec<(u8, u8)> {
        let room = |sm: usize| {
            (
                sm,
                if claimed[sm] {
                    0
                } else {
                    self.free[sm].room_for(block)
                },
            )
        };
        let mut rooms: Vec<_> = job
            .sms
            .clone()
            .map(room)
            .filter(|&(_, room)| room > 0)
            .collect();
        if job.most_sms < job.sms.len() {
            let mut spare = job.most_sms - self.held_counts[index];
            rooms.sort_by_key(|&(_, room)| std::cmp::Reverse(room));
            rooms.retain(|&(sm, _)| {
                self.held[index][sm] > 0 || spare.checked_sub(1).map(|left| spare = left).is_some()
            });
            rooms.sort_unstable();
        }
        // Placing one at a time levels the rooms down. This finds that level, and who gets a block below it.
        let above = |level| {
            rooms
                .iter()
                .map(|&(_, room)| room.saturating_sub(level))
                .sum::<u32>()
        };
        let level = (0..).find(|&level| above(level) <= wanted).unwrap_or(0);
        let mut rest = if level > 0 { wanted - above(level) } else { 0 };
        let share_out = |&(sm, room): &(usize, u32)| {
            let extra = u32::from(room >= level && rest > 0);
            rest -= extra;
            (sm as u8, (room.saturating_sub(level) + extra) as u8)
        };
        let places: Vec<_> = rooms
            .iter()
            .map(share_out)
            .filter(|&(_, count)| count > 0)
            .collect();
        self.change(index, block, &places, 1);
        places
    }

    pub fn release(&mut self, job: usize, block: SmResources, places: &[(u8, u8)]) {
        self.change(job, block, places, -1);
    }

    fn change(&mut self, job: usize, block: SmResources, places: &[(u8, u8)], sign: i8) {
        for &(sm, count) in places {
            let (free, held) = (
                &mut self.free[usize::from(sm)],
                &mut self.held[job][usize::from(sm)],
            );
            let (was_busy, was_held) = (free.blocks < self.whole.blocks, *held > 0);
            (*free, *held) = (
                free.plus(block, -i32::from(sign) * i32::from(count)),
                held.saturating_add_signed(sign * count as i8),
            );
            self.busy_count = self.busy_count + usize::from(free.blocks < self.whole.blocks)
                - usize::from(was_busy);
            self.held_counts[job] =
                self.held_counts[job] + usize::from(*held > 0) - usize::from(was_held);
        }
    }

    /// A kernel with blocks left to place keeps later ones off every SM that it could use.
    pub fn claim(&self, (index, job): (usize, &Job), claimed: &mut [bool]) {
        let is_at_cap = self.held_counts[index] >= job.most_sms;
        job.sms
            .clone()
            .for_each(|sm| claimed[sm] |= !is_at_cap || self.held[index][sm] > 0);
    }
}
