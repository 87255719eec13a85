//! The public summary. Field names are the keys of `summary --json`, and both are a promise: add,
//! never change.

use serde::{Serialize, Serializer};

use super::bounds::KernelBoundsSummary;
use super::hyperqueue::{TaskSummary, WorkerSummary};
use crate::analysis::Verdict;
use crate::model::{CounterKind, Evidence};

/// Who ran on each GPU, and how they shared it. Times are nanoseconds, and what is not known is
/// `None`.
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
    /// The workers in HyperQueue's journals. The JSON has the key only if there are any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hyperqueue_workers: Vec<WorkerSummary>,
    /// The most pressing first.
    pub findings: Vec<FindingSummary>,
    /// Only where the range was too long for memory, and was read in pieces. The totals are then
    /// exact, the findings are of this piece, and `launch_wait_median_ns`, `starved_ns` and
    /// `slowdown` are `None`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings_of: Option<SpanSummary>,
    /// Only where a report of Nsight Compute is open. Otherwise the JSON lacks the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel_bounds: Option<KernelBoundsSummary>,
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
    /// `wall-clock`, `inferred-timezone`, `declared-timezone`, `assumed-timezone`, `start` or
    /// `manual`. A report of Nsight Compute has no times, and `none`.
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
    /// Describes the first case of each cause, for people.
    pub message: String,
    /// The same cases, by what caused them.
    pub causes: Vec<CauseSummary>,
}

/// The cases of a warning that have one cause.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CauseSummary {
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
    /// The part of that in which they really ran at once. `None` where the verdict is unknown.
    pub together_ns: Option<i64>,
    /// Whether that overlap is concurrency.
    pub sharing: SharingSummary,
    /// Whether some processes ran together, and others took turns with them.
    pub is_mixed: bool,
    /// The processes that only context switches show, the one that held the GPU longest first.
    pub untraced: Vec<UntracedSummary>,
    /// Every pair of processes that overlap, the most first.
    pub pairs: Vec<PairSummary>,
    /// How many more pairs may overlap, where over a hundred processes all meet. The JSON has the
    /// key only then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs_left_out: Option<u64>,
    /// Traced time with no kernel or graph in flight and no untraced process's turn, within the
    /// range or else the span.
    pub idle_ns: Option<i64>,
    /// Time for which data is known to be lost. It is in no idle figure.
    pub lost_ns: i64,
    /// Time in which a copy or memset and a kernel were both in flight.
    pub copy_overlap_ns: Option<i64>,
    /// The longest unbroken overlap.
    pub longest_overlap: Option<SpanSummary>,
    /// The longest idle gap. Copies and memsets that fill a tenth or 10 ms of a gap divide it.
    pub longest_idle: Option<SpanSummary>,
    /// Whether a file of its kernels cannot hold copies. Figures of copies then leave out that
    /// file's, and idle time may be full of them. JSON has the key only where it is true.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lacks_copies: bool,
    /// The processes seen on it.
    pub processes: Vec<ProcessSummary>,
    /// Its sampled series.
    pub counters: Vec<CounterSummary>,
}

/// A process that held the GPU, while no trace has its work.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct UntracedSummary {
    /// On the host. The driver hides that of another user's process.
    pub pid: Option<u32>,
    /// The program's name.
    pub name: Option<String>,
    /// The length of its turns, within the range or else the span.
    pub held_ns: i64,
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
    /// The task that it ran in. The JSON has the key only if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hyperqueue_task: Option<TaskSummary>,
    /// Its work on this GPU.
    #[serde(flatten)]
    pub work: WorkSummary,
    /// How it used and shared this GPU.
    #[serde(flatten)]
    pub usage: UseSummary,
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
    /// The mean with each sample weighted by how long it is shown.
    #[serde(serialize_with = "shortest")]
    pub time_weighted_mean: Option<f64>,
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
pub struct FindingSummary {
    /// A lasting name.
    pub kind: String,
    /// What was found and the numbers behind it, for people.
    pub message: String,
    /// What to do about it, for people.
    pub next_step: String,
    /// The process that it is about.
    pub pid: Option<u32>,
    /// Where on the timeline it shows best.
    pub at: SpanSummary,
}

/// A part of the timeline.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct SpanSummary {
    /// Its first nanosecond.
    pub start_ns: i64,
    /// The one after its last.
    pub end_ns: i64,
}

/// Two processes whose kernels overlap.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct PairSummary {
    /// Indexes into the GPU's processes.
    pub processes: [usize; 2],
    /// Time in which both had work in flight.
    pub overlap_ns: i64,
    /// Whether that is concurrency.
    #[serde(flatten)]
    pub sharing: SharingSummary,
}

/// How a process used and shared a GPU, all `None` or empty where the trace does not say.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct UseSummary {
    /// Busy time with no other process's work in flight, and no untraced process on the GPU.
    pub alone_ns: Option<i64>,
    /// Time in which its copies or memsets and its kernels were both in flight.
    pub copy_overlap_ns: Option<i64>,
    /// Time in which two or more of its streams had kernels in flight.
    pub stream_overlap_ns: Option<i64>,
    /// The time with one of its communication kernels in flight.
    pub communication_ns: Option<i64>,
    /// The part of that in which it ran no other kernel on this GPU.
    pub exposed_communication_ns: Option<i64>,
    /// Its streams, if it has several.
    pub streams: Vec<StreamSummary>,
    /// Busy time in which another context held the GPU.
    pub switched_out_ns: Option<i64>,
    /// The median time from the return of a kernel's call to its start.
    pub launch_wait_median_ns: Option<i64>,
    /// Time in gaps of up to 100 ms in which it had yet to launch its next kernel.
    pub starved_ns: Option<i64>,
    /// Busy time with an estimate of its SM demand.
    pub demand_estimated_ns: Option<i64>,
    /// The part in which even packed demand passes its cap.
    pub held_by_cap_ns: Option<i64>,
    /// The part in which only spread demand does.
    pub maybe_held_by_cap_ns: Option<i64>,
    /// The part in which packed demand is the whole GPU.
    pub fills_gpu_ns: Option<i64>,
    /// How many times as long its kernels take beside the neighbour that costs most.
    pub slowdown: Option<f64>,
}

/// One stream of a process.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct StreamSummary {
    /// As its source numbers it.
    pub id: i64,
    /// Lower goes first.
    pub priority: Option<i32>,
    /// Time with any of its kernels in flight.
    pub busy_ns: i64,
}

/// Writes 50 rather than 50.0.
fn shortest<S: Serializer>(value: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match *value {
        Some(whole) if whole.fract() == 0.0 && whole.abs() < 1e15 => {
            serializer.serialize_i64(whole as i64)
        }
        other => other.serialize(serializer),
    }
}
