//! Did the processes run together? Overlapping bars alone never say: a kernel's duration includes time switched out.

use rustc_hash::FxHashMap;

use super::GpuActivity;
use super::activity::union_of;
use super::sweep::sweep;
use crate::harmonize::{Gpu, Membership, Method, Process, Timeline};
use crate::model::text::duration;
use crate::model::{Evidence, Intervals, MINUTE, Ns, Span, TrackKind};

/// How the processes on a GPU shared it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// There is no kernel data.
    None,
    /// One process has kernels.
    Single,
    /// Several have, and they never overlap.
    Sequential,
    /// They overlap, and are clients of one MPS server.
    Concurrent,
    /// They overlap, and evidence says that they took turns.
    TimeSliced,
    /// They overlap, with no evidence either way.
    Unknown,
}

impl Verdict {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Single => "single",
            Self::Sequential => "sequential",
            Self::Concurrent => "concurrent",
            Self::TimeSliced => "time-sliced",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Sharing {
    pub verdict: Verdict,
    pub evidence: Evidence,
    /// The answer in a sentence.
    pub headline: String,
    /// Why, or what would settle it.
    pub reason: String,
    /// Whether the verdict, which is one pair's, holds for all the overlap on the GPU.
    covers_all_overlap: bool,
}

impl Sharing {
    /// `likely concurrent`
    pub fn text(&self) -> String {
        match (self.verdict, self.evidence) {
            (Verdict::None, _) => "no kernel data".into(),
            (Verdict::Single, _) => "single process".into(),
            (Verdict::Unknown, _) => "sharing unknown".into(),
            (verdict, Evidence::Inferred) => format!("likely {}", verdict.label()),
            (verdict, Evidence::Declared) => format!("{}, as declared", verdict.label()),
            (verdict, _) => verdict.label().into(),
        }
    }

    /// Whether all time with several processes in flight is concurrency.
    pub fn is_all_together(&self) -> bool {
        self.verdict == Verdict::Concurrent && self.covers_all_overlap
    }

    /// What that time may be called.
    pub fn overlap_noun(&self) -> &'static str {
        match (self.verdict, self.evidence) {
            _ if !self.covers_all_overlap => "several in flight",
            (Verdict::Concurrent, Evidence::Inferred) => "likely together",
            (Verdict::Concurrent, _) => "together",
            (Verdict::TimeSliced, _) => "taking turns",
            _ => "several in flight",
        }
    }
}

/// A GPU's verdict is that of the pair of processes with the most overlap.
pub(super) fn judge(timeline: &Timeline, gpu: &Gpu, activity: &GpuActivity, window: Span) -> Sharing {
    let sharing = |verdict, evidence, headline: &str, reason: &str| Sharing {
        verdict,
        evidence,
        headline: headline.into(),
        reason: reason.into(),
        covers_all_overlap: true,
    };
    let working: Vec<_> =
        gpu.processes.iter().zip(&activity.processes).filter(|(_, busy)| !busy.touching(window).is_empty()).collect();
    match working[..] {
        [] if activity.has_work() => sharing(Verdict::None, Evidence::None, "No kernel ran in this range.", ""),
        [] => {
            let reason = "Samples and MPS logs cannot show whether kernels ran together. `gpulanes record -- COMMAND`, or an Nsight Systems or PyTorch trace, can.";
            sharing(Verdict::None, Evidence::None, "There is no kernel data for this GPU.", reason)
        }
        _ if working.iter().any(|(process, _)| process.is_mixed) => sharing(
            Verdict::Unknown,
            Evidence::None,
            "The file does not tell its processes apart.",
            "Open one trace per process to settle it.",
        ),
        [(only, _)] => {
            let reason = "Processes that were not traced do not show here.";
            sharing(Verdict::Single, Evidence::Recorded, &format!("Only {} ran kernels.", only.title), reason)
        }
        _ => match busiest_pair(activity, window) {
            Some((a, b)) => judge_pair(timeline, gpu, activity, [a, b], window),
            None if working.iter().any(|(process, _)| is_misplaced(timeline, working[0].0, process)) => sharing(
                Verdict::Unknown,
                Evidence::None,
                "The kernels do not overlap as the files are placed.",
                NO_COMMON_CLOCK,
            ),
            None => {
                let headline = format!("The {} processes never had kernels in flight at once.", working.len());
                sharing(Verdict::Sequential, Evidence::Recorded, &headline, "")
            }
        },
    }
}

const NO_COMMON_CLOCK: &str = "One file has no wall-clock anchor. Give its offset in Sources or with --offset.";

fn is_misplaced(timeline: &Timeline, a: &Process, b: &Process) -> bool {
    a.source() != b.source() && [a, b].iter().any(|process| timeline.sources[&process.source()].alignment.is_guess())
}

/// A small move corrects a clock. A large one between two anchored traces of one GPU only lines up two runs.
fn is_moved_from_another_run(timeline: &Timeline, a: &Process, b: &Process) -> bool {
    let unmoved = |process: &Process| {
        let alignment = &timeline.sources[&process.source()].alignment;
        process
            .gpu_bounds
            .filter(|_| alignment.method == Method::WallClock)
            .map(|work| work.shifted(alignment.shift.saturating_neg()))
    };
    unmoved(a).zip(unmoved(b)).is_some_and(|(a, b)| !a.padded(MINUTE).meets(b))
}

fn busiest_pair(activity: &GpuActivity, window: Span) -> Option<(usize, usize)> {
    if activity.overlap.covered(window) == 0 {
        return None;
    }
    // A pair's stretch is added when one of the two ends it, which costs a step per busy process and not per pair.
    let mut totals = FxHashMap::<(usize, usize), Ns>::default();
    let (mut open, mut reached) = (Vec::<(usize, Ns)>::new(), 0);
    let mut close = |open: &mut Vec<(usize, Ns)>, at: Ns, goes_on: &[usize]| {
        while let Some(ended) = open.iter().position(|(process, _)| !goes_on.contains(process)) {
            let (a, a_since) = open.swap_remove(ended);
            open.iter().for_each(|&(b, b_since)| {
                *totals.entry((a.min(b), a.max(b))).or_default() += at - a_since.max(b_since)
            });
        }
    };
    sweep(&activity.processes, window, |span, active| {
        close(&mut open, reached, if span.start == reached { active } else { &[] });
        // The sweep appends newcomers, so they are at the end.
        let newcomers = active
            .iter()
            .rev()
            .filter(|process| open.iter().all(|known| known.0 != **process))
            .take(active.len() - open.len());
        let newcomers: Vec<_> = newcomers.map(|&process| (process, span.start)).collect();
        open.extend(newcomers);
        reached = span.end;
    });
    close(&mut open, reached, &[]);
    totals.into_iter().max_by_key(|&(pair, total)| (total, std::cmp::Reverse(pair))).map(|(pair, _)| pair)
}

fn judge_pair(timeline: &Timeline, gpu: &Gpu, activity: &GpuActivity, pair: [usize; 2], window: Span) -> Sharing {
    let mut both = Intervals::default();
    sweep(&pair.map(|process| activity.processes[process].clone()), window, |span, active| {
        if active.len() == 2 {
            both.cover(span);
        }
    });
    let [a, b] = pair.map(|process| &gpu.processes[process]);
    let (verdict, evidence, mut reason) = weigh_evidence(timeline, gpu, [a, b], &both);
    if verdict != Verdict::Unknown
        && timeline.sources[&a.source()].alignment.shift != timeline.sources[&b.source()].alignment.shift
    {
        reason += " The overlap rests on your offset.";
    }
    let in_all = activity.overlap.covered(window);
    if in_all > both.total() {
        reason += &format!(
            " No other pair overlaps more; two or more processes were in flight for {} in all.",
            duration(in_all)
        );
    }
    let server_of = |process: &Process| process.membership.client().map(|client| client.server);
    let mut others = gpu
        .processes
        .iter()
        .zip(&activity.processes)
        .filter(|(process, _)| server_of(process) != server_of(a) && process.key != b.key);
    let outsider = others.find(|(_, busy)| {
        verdict == Verdict::Concurrent && busy.clipped(window).any(|span| activity.overlap.covered(span) > 0)
    });
    if let Some((process, _)) = outsider {
        reason += &format!(" {} overlaps too, but is not known to share their server.", process.title);
    }
    let covers_all_overlap = if verdict == Verdict::Concurrent { outsider.is_none() } else { in_all == both.total() };
    let (names, time) = (format!("{} and {}", a.title, b.title), duration(both.total()));
    let likely = if evidence == Evidence::Inferred { "likely " } else { "" };
    let headline = match verdict {
        Verdict::Concurrent => format!("{names} {likely}ran together for {time}."),
        Verdict::TimeSliced => format!("{names} {likely}took turns, though their kernels overlap for {time}."),
        _ => format!("{names} both had kernels in flight for {time}."),
    };
    Sharing { verdict, evidence, headline, reason, covers_all_overlap }
}

fn weigh_evidence(
    timeline: &Timeline,
    gpu: &Gpu,
    [a, b]: [&Process; 2],
    both: &Intervals,
) -> (Verdict, Evidence, String) {
    let unknown = |reason: &str| (Verdict::Unknown, Evidence::None, reason.to_owned());
    // Processes on one GPU share a host, and so a clock: only the stamps' resolution is in doubt.
    let clock_error = if a.source() == b.source() {
        0
    } else {
        timeline.source(a.source()).resolution + timeline.source(b.source()).resolution
    };
    if is_misplaced(timeline, a, b) {
        return unknown(NO_COMMON_CLOCK);
    } else if is_moved_from_another_run(timeline, a, b) {
        return unknown(
            "They overlap only because a file was moved by hand: by the GPU's own host clock they ran at different times.",
        );
    } else if both.iter().all(|span| span.duration() <= clock_error) {
        return unknown(
            "No overlap is longer than the clock error between their files. Trace both in one capture to settle it.",
        );
    }
    let held_gpu_meanwhile = |process: &Process| {
        let held = union_of(
            timeline,
            &gpu.residencies,
            |kind| matches!(kind, TrackKind::Residency { pid, .. } if Some(pid) == process.pid),
        );
        held.iter().any(|span| both.covered(span) > 0)
    };
    // Clients of one server are switched in and out together, whenever an outsider has its turn.
    let server_of = |process: &Process| {
        process.membership.client().filter(|client| client.evidence == Evidence::Recorded).map(|client| client.server)
    };
    let share_a_server = server_of(a).is_some() && server_of(a) == server_of(b);
    if a.pid != b.pid && !share_a_server && held_gpu_meanwhile(a) && held_gpu_meanwhile(b) {
        let reason =
            "Context switches show the GPU passing between them. A kernel's bar includes the time it was switched out.";
        return (Verdict::TimeSliced, Evidence::Recorded, reason.into());
    }
    let outside = [a, b].into_iter().filter_map(|process| match process.membership {
        Membership::Outside { evidence, .. } => Some((evidence, process)),
        _ => None,
    });
    if let Some((evidence, process)) = outside.max_by_key(|(evidence, _)| *evidence) {
        let how = match evidence {
            Evidence::Recorded => "not",
            Evidence::Declared => "declared not to be",
            _ => "likely not",
        };
        return (
            Verdict::TimeSliced,
            evidence,
            format!("{} is {how} an MPS client, and without MPS the GPU runs one process at a time.", process.title),
        );
    }
    let Some((ours, theirs)) = a.membership.client().zip(b.membership.client()) else {
        let has_logs = timeline.servers.iter().any(|server| server.evidence == Evidence::Recorded);
        let logs = if has_logs { "open MPS logs that name them (these do not)" } else { "open the MPS logs" };
        return unknown(&format!(
            "Overlapping bars do not prove that they ran at once. To settle it, {logs}, declare the clients, or record with `nsys profile --gpuctxsw=true`."
        ));
    };
    let (evidence, server) = (ours.evidence.min(theirs.evidence), &timeline.servers[ours.server]);
    if evidence == Evidence::Recorded
        && server.pid.zip(timeline.servers[theirs.server].pid).is_some_and(|(a, b)| a != b)
    {
        return (
            Verdict::TimeSliced,
            evidence,
            "They are clients of different MPS servers, which take turns on the GPU.".into(),
        );
    }
    let reason = match evidence {
        Evidence::Recorded => format!(
            "Both are recorded as clients of {}, so overlapping bars mean true concurrency here.",
            server.title()
        ),
        Evidence::Declared => {
            "Both are MPS clients by your declaration, so overlapping bars mean true concurrency here.".into()
        }
        _ => "An MPS server ran on the host, so both were likely its clients. Its logs would confirm that.".into(),
    };
    (Verdict::Concurrent, evidence, reason)
}
