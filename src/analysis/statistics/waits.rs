//! How long kernels wait for the GPU after their launch, and how long the GPU waits for a launch.
//!
//! A burst is an unbroken span in which a process has work in flight. In the gap before a burst,
//! the process is starved until the first call for a kernel that opens the burst has returned.
//!
//! ```text
//! calls                    [call]
//! bursts     =======                    =======
//!                   |<-starved->|<-wait->|
//! ```

use std::ops::Range;

use crate::analysis::activity::{GpuActivity, wait_after, work_tracks};
use crate::analysis::durations::percentile;
use crate::harmonize::{Gpu, Process, ProcessId, Timeline};
use crate::model::{Intervals, MILLISECOND, Ns, Span, WarningKind};

/// A longer gap is a pause, or another phase of the program.
const LONGEST_STARVATION: Ns = 100 * MILLISECOND;

/// Stands for the return of a call that is not known. An `Option` would double the memory used.
const NO_CALL: Ns = Ns::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waits {
    /// From the return of a kernel's call to its start.
    pub median_wait: Ns,
    /// The time in which the process had nothing on the GPU, and the call of its next kernel had
    /// yet to return.
    pub starved: Ns,
    pub starved_gaps: u64,
    pub median_gap: Ns,
    pub longest_gap: Option<Span>,
}

/// What the calls say about the kernels in a range.
struct LaunchTimes {
    median_wait: Ns,
    /// The positions of the range's bursts in the process's busy time.
    bursts: Range<usize>,
    /// For each of those, when the first call for a kernel that opens it returned.
    first_returns: Vec<Ns>,
}

/// Absent where no kernel in the range has a known call. Time in `not_starved` is excused.
pub fn waits(
    timeline: &Timeline,
    gpu: &Gpu,
    activity: &GpuActivity,
    id: ProcessId,
    not_starved: &Intervals,
    range: Span,
) -> Option<Waits> {
    let process = &gpu.processes[id];
    let warnings = &timeline.source(process.source()).warnings;
    if warnings.has(WarningKind::ClocksDisagree) || activity.launches[id].is_empty() {
        return None;
    }

    let launches = launch_times(timeline, process, activity, id, range)?;
    let busy = &activity.processes[id];
    let earlier_work_end = work_end_before_extract(timeline, process);
    let mut excused = not_starved.cursor();

    let mut starved_times = Vec::new();
    let mut longest_time = 0;
    let mut longest_gap = None;
    for (burst, call_return) in launches.bursts.zip(launches.first_returns) {
        if call_return == NO_CALL {
            continue;
        }
        let Some(gap) = gap_before(burst, busy, earlier_work_end) else {
            continue;
        };

        let starved = gap.clipped(Span::new(Ns::MIN, call_return)).clipped(range);
        let time = starved.duration() - excused.covered(starved);
        if time <= 0 || gap.duration() > LONGEST_STARVATION {
            continue;
        }

        starved_times.push(time);
        if time > longest_time {
            longest_time = time;
            longest_gap = Some(starved);
        }
    }

    Some(Waits {
        median_wait: launches.median_wait,
        starved: starved_times.iter().sum(),
        starved_gaps: starved_times.len() as u64,
        median_gap: percentile(&mut starved_times, 50).unwrap_or(0),
        longest_gap,
    })
}

fn launch_times(
    timeline: &Timeline,
    process: &Process,
    activity: &GpuActivity,
    id: ProcessId,
    range: Span,
) -> Option<LaunchTimes> {
    let busy = &activity.processes[id];
    let bursts = busy.touching(range);
    let mut burst_cursor = busy.cursor();
    let mut calls = activity.launches[id].finder(timeline);

    let mut waits = Vec::new();
    let mut first_returns = vec![NO_CALL; bursts.len()];
    for track in work_tracks(timeline, process) {
        timeline.for_each_event(track, range, |kernel| {
            let Some(call) = calls.call_of(kernel.correlation()) else {
                return;
            };
            waits.push(wait_after(call, kernel.span));

            let burst = burst_cursor.count_before(kernel.span.start);
            let opens_burst = bursts.contains(&burst) && busy.start(burst) == kernel.span.start;
            if opens_burst {
                let first_return = &mut first_returns[burst - bursts.start];
                *first_return = call.end.min(*first_return);
            }
        });
    }

    Some(LaunchTimes {
        median_wait: percentile(&mut waits, 50)?,
        bursts,
        first_returns,
    })
}

/// The first burst has a gap before it only if the end of earlier work is known.
fn gap_before(burst: usize, busy: &Intervals, earlier_work_end: Option<Ns>) -> Option<Span> {
    let start = if burst == 0 {
        earlier_work_end?
    } else {
        busy.get(burst - 1).end
    };
    Some(Span::new(start, busy.get(burst).start))
}

/// An extract remembers when the work before it ended, so that its first gap counts too.
fn work_end_before_extract(timeline: &Timeline, process: &Process) -> Option<Ns> {
    let end = process.original.as_ref()?.earlier_work_end?;
    Some(end + timeline.offset(process.source()))
}
