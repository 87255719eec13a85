//! A process's estimated SM demand through time: the sum over its kernels in flight, up to the
//! whole GPU.
//!
//! ```text
//! kernel of 20 SMs    ==========
//! kernel of 30 SMs          =========
//! steps               [ 20 ][50][ 30]
//! ```
//!
//! A plot needs the mean of each column of pixels, which may hold millions of steps. So running
//! totals are kept for blocks of steps, and only the steps at a column's ends are added one by one.

use std::ops::Range;

use typed_index_collections::TiVec;

use super::occupancy::SmDemand;
use super::tracks::work_tracks;
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{EventTypeId, Intervals, Ns, Source, Span, for_each_edge};

const STEPS_IN_A_BLOCK: usize = 8;

#[derive(Default)]
pub struct Demand {
    /// The spans of constant demand. Work without an estimate leaves a gap.
    pub steps: Intervals,
    /// The demand in each step.
    values: Vec<SmDemand>,
    /// The total of all steps before each block.
    totals_before_blocks: Vec<SmTime>,
    total: SmTime,
    /// When packed demand is above the process's ceiling.
    pub held: Intervals,
}

/// How long a process's demand was at certain levels, within a range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DemandStatistics {
    /// There is an estimate at all.
    pub estimated: Ns,
    /// Packed demand is above the ceiling.
    pub held: Ns,
    /// Only spread demand is above the ceiling.
    pub maybe_held: Ns,
    /// Packed demand is the whole GPU.
    pub filling: Ns,
    /// Spread demand is at most half of the GPU.
    pub small: Ns,
}

/// Demand multiplied by time, in SM-nanoseconds.
#[derive(Clone, Copy, Default)]
pub struct SmTime {
    pub packed: f64,
    pub spread: f64,
}

impl SmTime {
    fn add(&mut self, demand: SmDemand, time: Ns) {
        self.packed += f64::from(demand.packed) * time as f64;
        self.spread += f64::from(demand.spread) * time as f64;
    }

    fn minus(self, other: Self) -> Self {
        Self {
            packed: self.packed - other.packed,
            spread: self.spread - other.spread,
        }
    }
}

impl DemandStatistics {
    pub fn add(&mut self, other: Self) {
        self.estimated += other.estimated;
        self.held += other.held;
        self.maybe_held += other.maybe_held;
        self.filling += other.filling;
        self.small += other.small;
    }
}

impl Demand {
    pub fn new(timeline: &Timeline, gpu: &Gpu, process: &Process) -> Self {
        let mut demand = Self::default();
        let Some(sm_count) = gpu.info.sm_count else {
            return demand;
        };
        if gpu.info.capability.is_none() || process.is_several_processes {
            return demand;
        }

        let demand_by_type = demand_by_type(timeline.source(process.source()), gpu);
        let offset = timeline.offset(process.source());
        let ceiling = process.sm_ceiling(&gpu.info);
        let at_most_all = |sms: i64| sms.min(sm_count.into()) as u16;

        let rows: Vec<_> = work_tracks(timeline, process)
            .flat_map(|track| timeline.track(track).rows())
            .collect();
        let spans_by_row: Vec<_> = rows.iter().map(|row| row.spans()).collect();

        let mut packed = 0;
        let mut spread = 0;
        let mut since = 0;
        for_each_edge(&spans_by_row, Span::ALL, |edge| {
            if spread > 0 && edge.time > since {
                let value = SmDemand {
                    packed: at_most_all(packed),
                    spread: at_most_all(spread),
                };
                demand.push(Span::new(since, edge.time).shifted(offset), value, ceiling);
            }

            let kernel = demand_by_type[rows[edge.set].type_id(edge.interval)];
            let sign = if edge.is_start { 1 } else { -1 };
            packed += sign * i64::from(kernel.packed);
            spread += sign * i64::from(kernel.spread);
            since = edge.time;
        });

        demand.steps.shrink_to_fit();
        demand
    }

    fn push(&mut self, span: Span, value: SmDemand, ceiling: Option<u32>) {
        if self.values.len().is_multiple_of(STEPS_IN_A_BLOCK) {
            self.totals_before_blocks.push(self.total);
        }
        self.total.add(value, span.duration());
        self.steps.push(span);
        self.values.push(value);

        if ceiling.is_some_and(|ceiling| u32::from(value.packed) > ceiling) {
            self.held.cover(span);
        }
    }

    /// The packed and the spread SM-nanoseconds in `range`, whose steps are `touching`.
    pub fn sums(&self, range: Span, touching: Range<usize>) -> SmTime {
        // The first and last step may reach outside the range, so neither is taken from the totals.
        let first_block = touching.start / STEPS_IN_A_BLOCK + 1;
        let end_block = touching.end.saturating_sub(1) / STEPS_IN_A_BLOCK;

        let mut sum = SmTime::default();
        if first_block < end_block {
            let totals = &self.totals_before_blocks;
            let leading_steps = touching.start..first_block * STEPS_IN_A_BLOCK;
            let trailing_steps = end_block * STEPS_IN_A_BLOCK..touching.end;

            sum = totals[end_block].minus(totals[first_block]);
            self.add_steps(&mut sum, trailing_steps, range);
            self.add_steps(&mut sum, leading_steps, range);
        } else {
            self.add_steps(&mut sum, touching, range);
        }
        sum
    }

    #[inline]
    fn add_steps(&self, sum: &mut SmTime, steps: Range<usize>, range: Span) {
        for step in steps {
            let time = self.steps.get(step).clipped(range).duration();
            sum.add(self.values[step], time);
        }
    }

    /// When packed demand is the whole GPU.
    pub fn filling(&self, range: Span, sm_count: u32) -> Intervals {
        let mut filling = Intervals::default();
        for step in self.steps.touching(range) {
            if u32::from(self.values[step].packed) >= sm_count {
                filling.cover(self.steps.get(step).clipped(range));
            }
        }
        filling
    }

    /// Absent where the range has no estimate.
    pub fn statistics(
        &self,
        range: Span,
        sm_count: u32,
        ceiling: Option<u32>,
    ) -> Option<DemandStatistics> {
        let ceiling = ceiling.unwrap_or(u32::MAX);

        let mut totals = DemandStatistics::default();
        for step in self.steps.touching(range) {
            let time = self.steps.get(step).clipped(range).duration();
            let packed = u32::from(self.values[step].packed);
            let spread = u32::from(self.values[step].spread);

            let time_if = |condition: bool| if condition { time } else { 0 };
            totals.estimated += time;
            totals.held += time_if(packed > ceiling);
            totals.maybe_held += time_if(packed <= ceiling && spread > ceiling);
            totals.filling += time_if(packed >= sm_count);
            totals.small += time_if(2 * spread <= sm_count);
        }

        if totals.estimated == 0 {
            return None;
        }
        Some(totals)
    }
}

/// A type of event without an estimate has a demand of zero.
fn demand_by_type(source: &Source, gpu: &Gpu) -> TiVec<EventTypeId, SmDemand> {
    let mut demands = TiVec::with_capacity(source.event_types.len());
    for event_type in &source.event_types {
        let shape = event_type.detail.shape();
        let demand = shape.and_then(|shape| SmDemand::of(shape, &gpu.info));
        demands.push(demand.unwrap_or_default());
    }
    demands
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn sums_match_a_scan(
            steps in prop::collection::vec((0..3_i64, 1..5_i64, 1..50_u16), 1..150),
            start in -5..300_i64,
            length in 1..500_i64,
        ) {
            let range = Span::new(start, start + length);
            let mut demand = Demand::default();
            let mut expected = 0.0;

            let mut now = 0;
            for (gap, duration, packed) in steps {
                let span = Span::new(now + gap, now + gap + duration);
                demand.push(span, SmDemand { packed, spread: 2 * packed }, None);
                expected += f64::from(packed) * span.clipped(range).duration() as f64;
                now = span.end;
            }

            let sums = demand.sums(range, demand.steps.touching(range));
            prop_assert_eq!(sums.packed, expected);
            prop_assert_eq!(sums.spread, 2.0 * expected);
        }
    }
}
