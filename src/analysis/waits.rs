//! How long kernels wait for the GPU after their launch, and how long the GPU waits for a launch.

use super::distribution::percentile;
use super::{GpuActivity, Launches};
use crate::harmonize::ProcessId;
use crate::harmonize::{Process, Timeline};
use crate::model::{Intervals, MILLISECOND, Ns, Span, WarningKind};

/// A longer gap is a pause or another phase of the program.
pub const LONGEST_STARVATION: Ns = 100 * MILLISECOND;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waits {
    /// From the return of a kernel's call to its start.
    pub median_wait: Ns,
    /// Time in which the process had nothing on the GPU, and the call of its next kernel had yet to return.
    pub starved: Ns,
    pub starved_gaps: u64,
    pub median_gap: Ns,
    pub longest_gap: Option<Span>,
}

pub(super) fn wait_after(call: Span, work: Span) -> Ns {
    (work.start - call.end).max(0)
}

/// Absent where no kernel in the window has a known call.
pub(super) fn waits(
    timeline: &Timeline,
    (process, index): (&Process, ProcessId),
    activity: &GpuActivity,
    other_work: &Intervals,
    window: Span,
) -> Option<Waits> {
    let (launches, busy): (&Launches, _) = (&activity.launches[index], &activity.processes[index]);
    if timeline
        .source(process.source())
        .warnings
        .has(WarningKind::ClocksDisagree)
    {
        return None;
    }
    let (bursts, mut call_of) = (busy.touching(window), launches.finder(timeline));
    let (mut in_busy, mut other_work) = (busy.cursor(), other_work.cursor());
    // For each stretch of busy time, when the first call for a kernel that opens it returned.
    let (mut waits, mut launched) = (
        Vec::new(),
        vec![Ns::MAX; if launches.is_empty() { 0 } else { bursts.len() }],
    );
    for &track in process
        .tracks
        .iter()
        .filter(|&&track| !launches.is_empty() && timeline.track(track).is_work())
    {
        timeline.for_each_event(track, window, |found| {
            let span = found.span;
            let Some(call) = call_of(found.correlation()) else {
                return;
            };
            waits.push(wait_after(call, span));
            let burst = in_busy.count_before(span.start);
            if bursts.contains(&burst) && busy.start(burst) == span.start {
                launched[burst - bursts.start] = launched[burst - bursts.start].min(call.end);
            }
        });
    }
    let median_wait = percentile(&mut waits, 50)?;
    drop(waits);
    let (mut gaps, mut longest_gap) = (Vec::new(), None::<(Ns, Span)>);
    let work_end_before_extract = process
        .original
        .as_ref()
        .and_then(|original| original.earlier_work_end);
    let work_end_before_extract =
        work_end_before_extract.map(|end| end + timeline.offset(process.source()));
    for (burst, launched) in bursts
        .zip(launched)
        .filter(|&(_, launched)| launched < Ns::MAX)
    {
        let previous_end = if burst > 0 {
            Some(busy.get(burst - 1).end)
        } else {
            work_end_before_extract
        };
        let Some(previous_end) = previous_end else {
            continue;
        };

        let gap = Span::new(previous_end, busy.get(burst).start);
        let starved = gap.clipped(Span::new(Ns::MIN, launched)).clipped(window);
        let time = starved.duration() - other_work.covered(starved);
        if time > 0 && gap.duration() <= LONGEST_STARVATION {
            gaps.push(time);
            longest_gap = longest_gap
                .filter(|(longest, _)| *longest >= time)
                .or(Some((time, starved)));
        }
    }
    Some(Waits {
        median_wait,
        starved: gaps.iter().sum(),
        starved_gaps: gaps.len() as u64,
        median_gap: percentile(&mut gaps, 50).unwrap_or(0),
        longest_gap: longest_gap.map(|(_, gap)| gap),
    })
}
