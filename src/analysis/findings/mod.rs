//! Answers in a sentence, each with its numbers and a next step. docs/findings.md gives every rule and threshold.

mod evidence;
mod kernels;
mod mps;
mod untraced;

use super::{Analysis, GpuActivity, GpuStatistics, ProcessStatistics};
use crate::harmonize::{Gpu, Process, Timeline};
use crate::harmonize::{GpuId, ProcessId};
use crate::model::Span;
use typed_index_collections::TiSlice;

#[derive(Clone, Debug)]
pub struct Finding {
    /// The name in `summary --json`.
    kind: &'static str,
    title: String,
    /// The numbers behind it.
    detail: String,
    next_step: String,
    /// Where it shows best.
    pub span: Span,
    /// Indexes into the timeline's GPUs and that GPU's processes.
    pub gpu: Option<GpuId>,
    pub process: Option<ProcessId>,
    /// A process that is on no GPU has only this.
    pub pid: Option<u32>,
}

impl Finding {
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    pub fn title(&self) -> String {
        self.title.clone()
    }

    pub fn detail(&self) -> String {
        self.detail.clone()
    }

    pub fn next_step(&self) -> String {
        self.next_step.clone()
    }
}

/// What the rules know of one GPU in the range.
struct Subject<'a> {
    analysis: &'a Analysis,
    timeline: &'a Timeline,
    index: GpuId,
    gpu: &'a Gpu,
    activity: &'a GpuActivity,
    statistics: &'a GpuStatistics,
    window: Span,
}

impl<'a> Subject<'a> {
    fn processes(&self) -> impl Iterator<Item = (ProcessId, &'a Process, &'a ProcessStatistics)> {
        self.gpu
            .processes
            .iter_enumerated()
            .zip(&self.statistics.processes)
            .map(|((index, process), totals)| (index, process, totals))
    }

    /// When a process was on the GPU or a client, if that was in the range.
    fn stay_of(&self, process: &Process) -> Option<Span> {
        let stay = process.lifetime.or(process.gpu_bounds).or(process
            .membership
            .client()
            .map(|client| client.connection.sure));
        stay.filter(|stay| stay.meets(self.window))
            .map(|stay| stay.clipped(self.window))
    }

    fn finding(
        &self,
        kind: &'static str,
        process: Option<ProcessId>,
        span: Span,
        [title, detail, next_step]: [String; 3],
    ) -> Finding {
        let title = if self.timeline.gpus.len() > 1 && self.gpu.key().is_some() {
            format!("{}: {title}", self.gpu.title)
        } else {
            title
        };
        let pid = process.and_then(|process| self.gpu.processes[process].pid);
        Finding {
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
const RULES: [fn(&Subject) -> Vec<Finding>; 10] = [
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
pub fn findings(
    analysis: &Analysis,
    statistics: &TiSlice<GpuId, GpuStatistics>,
    window: Span,
) -> Vec<Finding> {
    let timeline = &analysis.timeline;
    let subject = |(index, statistics): (GpuId, _)| Subject {
        analysis,
        timeline,
        index,
        gpu: &timeline.gpus[index],
        activity: &analysis.activity[index],
        statistics,
        window: timeline.within_extract_of(&timeline.gpus[index], window),
    };
    let subjects: Vec<_> = statistics.iter_enumerated().map(subject).collect();

    let window = timeline.within_extract(window);
    let mut findings = Vec::new();
    findings.extend(mps::faults(timeline, window));
    findings.extend(mps::waiting_clients(timeline, window));
    for rule in RULES {
        findings.extend(subjects.iter().flat_map(rule));
    }
    findings.extend(mps::healthy_logs(timeline, window));
    findings
}
