//! A process's estimated SM demand through time: the sum over its kernels in flight, up to the whole GPU.

use std::ops::Range;

use super::SmDemand;
use super::sweep::{Edge, for_each_edge};
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{Intervals, Ns, Span};
use crate::text::percent;

/// Running totals are kept for every so many steps.
const BLOCK: usize = 16;

#[derive(Default)]
pub struct Demand {
    /// Stretches of constant demand. Work without an estimate leaves a gap.
    pub steps: Intervals,
    values: Vec<SmDemand>,
    /// Packed and spread SM-nanoseconds before each block of steps.
    totals: Vec<[f64; 2]>,
    /// When packed demand is above the process's ceiling.
    pub held: Intervals,
}

/// Times within a range.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DemandStatistics {
    pub estimated: Ns,
    /// Packed demand is above the ceiling.
    pub held: Ns,
    /// Only spread demand is.
    pub maybe_held: Ns,
    /// Packed demand is the whole GPU.
    pub filling: Ns,
    /// Spread demand is at most half of it.
    pub small: Ns,
}

impl DemandStatistics {
    /// `80 %`, or `80 % of the 10 % with an estimate`.
    pub fn held_text(&self, busy: Ns) -> String {
        let held = percent(self.held, self.estimated);
        if self.estimated < busy - busy / 20 {
            format!(
                "{held} of the {} with an estimate",
                percent(self.estimated, busy)
            )
        } else {
            held
        }
    }
}

impl Demand {
    pub(super) fn new(timeline: &Timeline, gpu: &Gpu, process: &Process) -> Self {
        let (mut demand, offset) = (Self::default(), timeline.offset(process.source()));
        let Some(sm_count) = gpu
            .info
            .sm_count
            .filter(|_| gpu.info.capability.is_some() && !process.is_mixed)
        else {
            return demand;
        };
        let types = &timeline.source(process.source()).event_types;
        let of_type: Vec<_> = types
            .iter()
            .map(|event_type| SmDemand::of(event_type.detail.shape()?, &gpu.info))
            .collect();
        let tracks = process
            .tracks
            .iter()
            .map(|&track| timeline.track(track))
            .filter(|track| track.is_work());
        let rows: Vec<_> = tracks.flat_map(|track| track.rows()).collect();
        let sets: Vec<_> = rows.iter().map(|row| row.spans()).collect();
        let (mut packed, mut spread, mut since) = (0_i64, 0_i64, 0);
        let (ceiling, mut running) = (process.sm_ceiling(&gpu.info), [0.0; 2]);
        for_each_edge(
            &sets,
            Span::ALL,
            |Edge {
                 time,
                 set: row,
                 index,
                 is_start,
             }| {
                if spread > 0 && time > since {
                    let [packed, spread] =
                        [packed, spread].map(|sms| sms.min(sm_count.into()) as u16);
                    demand.push(
                        Span::new(since, time).shifted(offset),
                        SmDemand { packed, spread },
                        ceiling,
                        &mut running,
                    );
                }
                let (own, sign) = (
                    of_type[rows[row].type_id(index).index()].unwrap_or_default(),
                    if is_start { 1 } else { -1 },
                );
                (packed, spread, since) = (
                    packed + sign * i64::from(own.packed),
                    spread + sign * i64::from(own.spread),
                    time,
                );
            },
        );
        demand.steps.shrink_to_fit();
        demand
    }

    fn push(&mut self, span: Span, value: SmDemand, ceiling: Option<u32>, running: &mut [f64; 2]) {
        if self.values.len().is_multiple_of(BLOCK) {
            self.totals.push(*running);
        }
        *running = add(*running, value, span.duration());
        self.steps.push(span);
        self.values.push(value);
        if ceiling.is_some_and(|ceiling| u32::from(value.packed) > ceiling) {
            self.held.cover(span);
        }
    }

    /// Packed and spread SM-nanoseconds in `window`, whose steps are `touching`.
    pub fn sums(&self, window: Span, touching: Range<usize>) -> [f64; 2] {
        let direct = |steps: Range<usize>, from| {
            steps.fold(from, |sum, step| {
                add(
                    sum,
                    self.values[step],
                    self.steps.get(step).clipped(window).duration(),
                )
            })
        };
        // The first and last step may reach outside the window, so neither is taken from the totals.
        let (first, last) = (
            touching.start / BLOCK + 1,
            touching.end.saturating_sub(1) / BLOCK,
        );
        if first >= last {
            return direct(touching, [0.0; 2]);
        }
        let inner = [0, 1].map(|side| self.totals[last][side] - self.totals[first][side]);
        direct(
            touching.start..first * BLOCK,
            direct(last * BLOCK..touching.end, inner),
        )
    }

    /// When packed demand is the whole GPU.
    pub(super) fn filling(&self, window: Span, sm_count: u32) -> Intervals {
        let mut filling = Intervals::default();
        let steps = self
            .steps
            .touching(window)
            .filter(|&step| u32::from(self.values[step].packed) >= sm_count);
        steps.for_each(|step| filling.cover(self.steps.get(step).clipped(window)));
        filling
    }

    pub(super) fn statistics(
        &self,
        window: Span,
        sm_count: u32,
        ceiling: Option<u32>,
    ) -> Option<DemandStatistics> {
        let (mut totals, ceiling) = (DemandStatistics::default(), ceiling.unwrap_or(u32::MAX));
        for step in self.steps.touching(window) {
            let span = self.steps.get(step).clipped(window);
            let [packed, spread] =
                [self.values[step].packed, self.values[step].spread].map(u32::from);
            let time_if = |holds: bool| if holds { span.duration() } else { 0 };
            totals.estimated += span.duration();
            totals.held += time_if(packed > ceiling);
            totals.maybe_held += time_if(packed <= ceiling && spread > ceiling);
            totals.filling += time_if(packed >= sm_count);
            totals.small += time_if(2 * spread <= sm_count);
        }
        (totals.estimated > 0).then_some(totals)
    }
}

fn add([packed, spread]: [f64; 2], value: SmDemand, time: Ns) -> [f64; 2] {
    [
        packed + f64::from(value.packed) * time as f64,
        spread + f64::from(value.spread) * time as f64,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn sums_match_a_scan(steps in prop::collection::vec((0..3_i64, 1..5_i64, 1..50_u16), 1..150), start in -5..300_i64, length in 1..500_i64) {
            let (mut demand, mut now, mut running, window) = (Demand::default(), 0, [0.0; 2], Span::new(start, start + length));
            let mut expected = 0.0;
            for (gap, duration, packed) in steps {
                let span = Span::new(now + gap, now + gap + duration);
                demand.push(span, SmDemand { packed, spread: 2 * packed }, None, &mut running);
                (now, expected) = (span.end, expected + f64::from(packed) * span.clipped(window).duration() as f64);
            }
            prop_assert_eq!(demand.sums(window, demand.steps.touching(window)), [expected, 2.0 * expected]);
        }
    }
}
