//! The public summary. Field names are the keys of `summary --json`, and both are a promise: add, never change.

use serde::{Serialize, Serializer};

use super::statistics::{CounterStatistics, Tally};
use super::{Analysis, GpuStatistics, ProcessStatistics, Verdict};
use crate::harmonize::{Membership, Placed, Process, Server, Timeline};
use crate::model::{CounterKind, Evidence, SourceId, sms_under_cap};

/// Who ran on each GPU, and how they shared it. Times are nanoseconds, and what is not known is `None`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The version of this layout.
    pub schema: u32,
    /// The files, in the order in which they were given.
    pub sources: Vec<SourceSummary>,
    /// The GPUs with work or samples.
    pub gpus: Vec<GpuSummary>,
    /// The MPS servers, by their start.
    pub mps_servers: Vec<ServerSummary>,
    /// No rule produces findings yet, so this is empty.
    pub findings: Vec<Finding>,
}

/// One file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SourceSummary {
    /// As it was given, or found in a folder.
    pub path: String,
    /// `gpulanes` for a recording, `nsys-sqlite`, `kineto`, `mps-log` or `nvidia-smi-query`.
    pub format: String,
    /// Whether a simulation made it.
    pub simulated: bool,
    /// Its place on the timeline.
    pub alignment: AlignmentSummary,
    /// What was skipped, repaired or assumed.
    pub warnings: Vec<WarningSummary>,
    /// The series that a recording could not sample, each with its reason, for people.
    pub series_off: Vec<String>,
    /// For a recording made through ssh, how far its host's clock was ahead of the watching host's.
    pub remote_clock_ahead_ns: Option<i64>,
    /// The most by which that can be off.
    pub remote_clock_error_ns: Option<i64>,
}

/// How a source is placed on the timeline.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AlignmentSummary {
    /// `wall-clock`, `inferred-timezone`, `declared-timezone`, `assumed-timezone`, `start` or `manual`.
    pub method: String,
    /// Where the source starts on the timeline, whose zero is the start of the earliest source.
    pub offset_ns: i64,
    /// The step of its time stamps, if it is known to share a clock with the first source.
    pub uncertainty_ns: Option<i64>,
}

/// All the cases of one kind of trouble in one source.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WarningSummary {
    /// A lasting name, such as `untimed`.
    pub kind: String,
    /// The number of cases.
    pub count: u64,
    /// Describes the first case, for people.
    pub message: String,
}

/// One GPU or MIG instance.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GpuSummary {
    /// The product name.
    pub name: Option<String>,
    /// In lower case, with no prefix.
    pub uuid: Option<String>,
    /// The number of multiprocessors.
    pub sm_count: Option<u32>,
    /// The work of all its processes.
    #[serde(flatten)]
    pub work: WorkSummary,
    /// From the first start of a kernel or graph to the last end.
    pub span_ns: Option<i64>,
    /// Time in which two or more processes had a kernel or graph in flight.
    pub overlap_ns: Option<i64>,
    /// Whether that overlap is concurrency.
    pub sharing: SharingSummary,
    /// The processes seen on it.
    pub processes: Vec<ProcessSummary>,
    /// Its sampled series.
    pub counters: Vec<CounterSummary>,
}

/// Totals of GPU work, all `None` without a kernel trace.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct WorkSummary {
    /// The number of timed kernels.
    pub kernel_count: Option<u64>,
    /// Their summed duration.
    pub kernel_sum_ns: Option<i64>,
    /// The length of the union of kernels and whole graphs.
    pub busy_ns: Option<i64>,
    /// The number of graphs traced as wholes.
    pub graph_count: Option<u64>,
    /// Their summed duration.
    pub graph_sum_ns: Option<i64>,
    /// The number of copies.
    pub copy_count: Option<u64>,
    /// Their summed duration.
    pub copy_sum_ns: Option<i64>,
    /// The number of memsets.
    pub memset_count: Option<u64>,
    /// Their summed duration.
    pub memset_sum_ns: Option<i64>,
}

/// The verdict on the pair of processes with the most overlap.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct SharingSummary {
    /// How they shared the GPU.
    pub verdict: Verdict,
    /// What that rests on.
    pub evidence: Evidence,
}

/// One process on one GPU.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProcessSummary {
    /// As its source numbers it.
    pub pid: Option<u32>,
    /// The program's name, or that of the trace file which lacks it.
    pub name: Option<String>,
    /// Its work on this GPU.
    #[serde(flatten)]
    pub work: WorkSummary,
    /// Present for an MPS client.
    pub mps: Option<ClientSummary>,
    /// What it rests on that it is no MPS client, where that is known.
    pub outside_mps: Option<Evidence>,
    /// When a recording first saw it, on the timeline.
    pub first_seen_ns: Option<i64>,
    /// When a recording last saw it.
    pub last_seen_ns: Option<i64>,
    /// Its own sampled series.
    pub counters: Vec<CounterSummary>,
}

/// A process as an MPS client.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct ClientSummary {
    /// Its ceiling, which reserves nothing.
    #[serde(serialize_with = "shortest")]
    pub cap_percent: Option<f64>,
    /// The SMs that the cap lets it use.
    pub cap_sms: Option<u32>,
    /// What its membership rests on.
    pub evidence: Evidence,
    /// What the cap rests on.
    pub cap_evidence: Evidence,
}

/// One sampled series.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CounterSummary {
    /// What it measures.
    pub kind: CounterKind,
    /// Its name for people.
    pub name: String,
    /// Such as `%`, `W` or `MiB`.
    pub unit: String,
    /// The number of real values.
    pub samples: u64,
    /// The smallest.
    #[serde(serialize_with = "shortest")]
    pub min: Option<f64>,
    /// Their mean, each with the same weight.
    #[serde(serialize_with = "shortest")]
    pub mean: Option<f64>,
    /// The largest.
    #[serde(serialize_with = "shortest")]
    pub max: Option<f64>,
}

/// One MPS server.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ServerSummary {
    /// Known only from logs and recordings.
    pub pid: Option<u32>,
    /// The cap that it gives to new clients.
    #[serde(serialize_with = "shortest")]
    pub cap_percent: Option<f64>,
    /// The pids of its clients, ascending.
    pub clients: Vec<u32>,
    /// What its existence rests on.
    pub evidence: Evidence,
}

/// Something worth the user's attention.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// A lasting name.
    pub kind: String,
    /// For people.
    pub message: String,
}

/// Writes 50 rather than 50.0.
fn shortest<S: Serializer>(value: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match *value {
        Some(whole) if whole.fract() == 0.0 && whole.abs() < 1e15 => serializer.serialize_i64(whole as i64),
        other => other.serialize(serializer),
    }
}

impl Summary {
    pub(crate) fn new(analysis: &Analysis, statistics: &[GpuStatistics]) -> Self {
        let timeline = &analysis.timeline;
        let gpus = statistics.iter().enumerate().filter_map(|(gpu, statistics)| gpu_summary(analysis, gpu, statistics));
        Self {
            schema: 1,
            sources: timeline.sources.values().map(source_summary).collect(),
            gpus: gpus.collect(),
            mps_servers: timeline.servers.iter().map(server_summary).collect(),
            findings: Vec::new(),
        }
    }
}

fn source_summary(placed: &Placed) -> SourceSummary {
    let (source, alignment) = (&placed.source, &placed.alignment);
    SourceSummary {
        path: source.path.to_string_lossy().into_owned(),
        format: source.format.clone(),
        simulated: false,
        alignment: AlignmentSummary {
            method: alignment.key().into(),
            offset_ns: placed.start(),
            uncertainty_ns: alignment.uncertainty,
        },
        warnings: placed
            .warnings()
            .map(|w| WarningSummary { kind: w.kind.key().into(), count: w.count, message: w.message.clone() })
            .collect(),
        series_off: source.observed.series_off.iter().cloned().collect(),
        remote_clock_ahead_ns: source.observed.remote_clock.as_ref().map(|clock| clock.ahead),
        remote_clock_error_ns: source.observed.remote_clock.as_ref().map(|clock| clock.error),
    }
}

fn gpu_summary(analysis: &Analysis, index: usize, statistics: &GpuStatistics) -> Option<GpuSummary> {
    let (timeline, gpu) = (&analysis.timeline, &analysis.timeline.gpus[index]);
    let is_traced = gpu.processes.iter().any(|process| process.gpu_bounds.is_some());
    if !is_traced && gpu.counters.is_empty() && gpu.processes.iter().all(|process| process.lifetime.is_none()) {
        return None;
    }
    let process_summary = |(process, totals): (&Process, &ProcessStatistics)| ProcessSummary {
        pid: process.pid,
        name: process.name.clone(),
        work: work_summary(process.gpu_bounds.is_some(), totals.busy, |of| of(totals)),
        mps: process.membership.client().map(|client| ClientSummary {
            cap_percent: client.cap.map(|cap| cap.percent),
            cap_sms: gpu.info.sm_count.zip(client.cap).map(|(total, cap)| sms_under_cap(total, cap.percent)),
            evidence: client.evidence,
            cap_evidence: client.cap.map_or(Evidence::None, |cap| cap.evidence),
        }),
        outside_mps: if let Membership::Outside { evidence, .. } = process.membership { Some(evidence) } else { None },
        first_seen_ns: process.lifetime.map(|lifetime| lifetime.start),
        last_seen_ns: process.lifetime.map(|lifetime| lifetime.end),
        counters: counter_summaries(timeline, &process.counters, &totals.counters),
    };
    Some(GpuSummary {
        name: gpu.info.name.clone(),
        uuid: gpu.info.uuid.clone(),
        sm_count: gpu.info.sm_count,
        work: work_summary(is_traced, statistics.busy, |of| statistics.total(of)),
        span_ns: is_traced.then(|| statistics.span.map_or(0, |span| span.duration())),
        overlap_ns: statistics.overlap.filter(|_| is_traced),
        sharing: SharingSummary { verdict: statistics.sharing.verdict, evidence: statistics.sharing.evidence },
        processes: gpu.processes.iter().zip(&statistics.processes).map(process_summary).collect(),
        counters: counter_summaries(timeline, &gpu.counters, &statistics.counters),
    })
}

fn counter_summaries(
    timeline: &Timeline,
    ids: &[(SourceId, usize)],
    totals: &[Option<CounterStatistics>],
) -> Vec<CounterSummary> {
    let summary = |(&id, totals): (_, &Option<CounterStatistics>)| {
        let info = timeline.counter(id).info.clone();
        let (samples, [min, mean, max]) =
            totals.map_or((0, [None; 3]), |t| (t.samples, [t.min, t.mean, t.max].map(Some)));
        CounterSummary { kind: info.kind, name: info.name, unit: info.unit, samples, min, mean, max }
    };
    ids.iter().zip(totals).map(summary).collect()
}

fn work_summary(is_traced: bool, busy: i64, total: impl Fn(fn(&ProcessStatistics) -> Tally) -> Tally) -> WorkSummary {
    if !is_traced {
        return WorkSummary::default();
    }
    let [kernels, graphs, copies, memsets] =
        [total(|p| p.kernels), total(|p| p.graphs), total(|p| p.copies), total(|p| p.memsets)];
    WorkSummary {
        kernel_count: Some(kernels.count),
        kernel_sum_ns: Some(kernels.sum),
        busy_ns: Some(busy),
        graph_count: Some(graphs.count),
        graph_sum_ns: Some(graphs.sum),
        copy_count: Some(copies.count),
        copy_sum_ns: Some(copies.sum),
        memset_count: Some(memsets.count),
        memset_sum_ns: Some(memsets.sum),
    }
}

fn server_summary(server: &Server) -> ServerSummary {
    ServerSummary {
        pid: server.pid,
        cap_percent: server.cap_percent,
        clients: server.client_pids.clone(),
        evidence: server.evidence,
    }
}
