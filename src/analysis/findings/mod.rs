//! Answers in a sentence, each with its numbers and a next step. docs/findings.md gives every rule and threshold.

mod evidence;
mod kernels;
mod mps;
mod untraced;

use super::{Analysis, GpuActivity, GpuStatistics, ProcessStatistics};
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::Span;

#[derive(Clone, Debug)]
pub struct Insight {
    /// The name in `summary --json`.
    pub kind: &'static str,
    pub title: String,
    /// The numbers behind it.
    pub detail: String,
    pub next_step: String,
    /// Where it shows best.
    pub span: Span,
    /// Indexes into the timeline's GPUs and that GPU's processes.
    pub gpu: Option<usize>,
    pub process: Option<usize>,
    /// A process that is on no GPU has only this.
    pub pid: Option<u32>,
}

/// What the rules know of one GPU in the range.
struct Subject<'a> {
    analysis: &'a Analysis,
    timeline: &'a Timeline,
    index: usize,
    gpu: &'a Gpu,
    activity: &'a GpuActivity,
    statistics: &'a GpuStatistics,
    window: Span,
}

impl<'a> Subject<'a> {
    fn processes(&self) -> impl Iterator<Item = (usize, &'a Process, &'a ProcessStatistics)> {
        self.gpu
            .processes
            .iter()
            .zip(&self.statistics.processes)
            .enumerate()
            .map(|(index, (process, totals))| (index, process, totals))
    }

    /// When a process was on the GPU or a client, if that was in the range.
    fn stay_of(&self, process: &Process) -> Option<Span> {
        let stay = process
            .lifetime
            .or(process.gpu_bounds)
            .or(process.membership.client().map(|client| client.stay.sure));
        stay.filter(|stay| stay.meets(self.window))
            .map(|stay| stay.clipped(self.window))
    }

    fn insight(
        &self,
        kind: &'static str,
        process: Option<usize>,
        span: Span,
        [title, detail, next_step]: [String; 3],
    ) -> Insight {
        let title = if self.timeline.gpus.len() > 1 && self.gpu.key().is_some() {
            format!("{}: {title}", self.gpu.title)
        } else {
            title
        };
        let pid = process.and_then(|process| self.gpu.processes[process].pid);
        Insight {
            kind,
            title,
            detail,
            next_step,
            span,
            gpu: Some(self.index),
            process,
            pid,
        }
    }
}

/// The most pressing kinds come first.
const RULES: [fn(&Subject) -> Vec<Insight>; 10] = [
    mps::not_mps_client,
    untraced::untraced_neighbour,
    kernels::held_by_cap,
    |subject| Vec::from_iter(kernels::no_room(subject)),
    kernels::launch_bound,
    kernels::mps_could_help,
    kernels::throttled,
    mps::caps_oversubscribed,
    mps::single_process,
    evidence::missing_evidence,
];

/// `statistics` are those of `window`.
pub fn findings(analysis: &Analysis, statistics: &[GpuStatistics], window: Span) -> Vec<Insight> {
    let timeline = &analysis.timeline;
    let subject = |(index, statistics): (usize, _)| Subject {
        analysis,
        timeline,
        index,
        gpu: &timeline.gpus[index],
        activity: &analysis.activity[index],
        statistics,
        window: timeline.within_extract_of(&timeline.gpus[index], window),
    };
    let subjects: Vec<_> = statistics.iter().enumerate().map(subject).collect();

    let window = timeline.within_extract(window);
    let mut insights = Vec::new();
    insights.extend(mps::faults(timeline, window));
    insights.extend(mps::waiting_clients(timeline, window));
    for rule in RULES {
        insights.extend(subjects.iter().flat_map(rule));
    }
    insights.extend(mps::healthy_logs(timeline, window));
    insights
}
