//! The kinds of finding, each with the names and numbers that it states.
//!
//! Processes and servers are given by name and not by id, so a finding is worded by itself.

use crate::analysis::bounds::Bound;
use crate::analysis::sharing::Headline;
use crate::harmonize::{MembershipReason, Obstacle, ServerName, WaitEnd};
use crate::model::{Evidence, HyperQueueTask, KernelMetrics, LaunchShape, Ns};

/// What a finding states. There is one variant for each rule.
#[derive(Clone, Debug)]
pub enum FindingFacts {
    MpsFault(MpsFault),
    MpsClientWaiting(MpsClientWaiting),
    NotMpsClient(NotMpsClient),
    UntracedNeighbour(UntracedTurns),
    FractionalTasks(FractionalTasks),
    DramContention(DramContention),
    HeldByCap(HeldByCap),
    NoRoom(NoRoom),
    InputBound(InputBound),
    Straggler(Straggler),
    CommunicationExposed(CommunicationExposed),
    CopyBound(CopyBound),
    SyncBound(SyncBound),
    LaunchBound(LaunchBound),
    MpsCouldHelp(MpsCouldHelp),
    KernelBound(KernelBound),
    Throttled(Throttled),
    CapsOversubscribed(CapsOversubscribed),
    SingleProcess(SingleProcess),
    MissingEvidence(MissingEvidence),
    MpsLogsHealthy(MpsLogsHealthy),
}

impl FindingFacts {
    /// The name in `summary --json`, which scripts rely on.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::MpsFault(_) => "mps-fault",
            Self::MpsClientWaiting(_) => "mps-client-waiting",
            Self::NotMpsClient(_) => "not-mps-client",
            Self::UntracedNeighbour(_) => "untraced-neighbour",
            Self::FractionalTasks(_) => "fractional-tasks",
            Self::DramContention(_) => "dram-contention",
            Self::HeldByCap(_) => "held-by-cap",
            Self::NoRoom(_) => "no-room",
            Self::InputBound(_) => "input-bound",
            Self::Straggler(_) => "straggler",
            Self::CommunicationExposed(_) => "communication-exposed",
            Self::CopyBound(_) => "copy-bound",
            Self::SyncBound(_) => "sync-bound",
            Self::LaunchBound(_) => "launch-bound",
            Self::MpsCouldHelp(_) => "mps-could-help",
            Self::KernelBound(_) => "kernel-bound",
            Self::Throttled(_) => "throttled",
            Self::CapsOversubscribed(_) => "caps-oversubscribed",
            Self::SingleProcess(_) => "single-process",
            Self::MissingEvidence(_) => "missing-evidence",
            Self::MpsLogsHealthy(_) => "mps-logs-healthy",
        }
    }
}

/// MPS servers reported faults.
#[derive(Clone, Debug)]
pub struct MpsFault {
    /// The server of the first fault.
    pub server: ServerName,
    pub first_fault: String,
    pub fault_count: usize,
}

/// Clients are still on the daemon's pending list where its log ends, or were on it for long.
#[derive(Clone, Debug)]
pub struct MpsClientWaiting {
    /// The client that has waited longest.
    pub pid: Option<u32>,
    pub wait: Ns,
    pub obstacle: Obstacle,
    pub end: WaitEnd,
    pub other_client_count: usize,
}

/// A process is outside MPS while a server runs on its GPU.
#[derive(Clone, Debug)]
pub struct NotMpsClient {
    pub process: String,
    pub evidence: Evidence,
    pub reason: MembershipReason,
    pub server: ServerName,
    pub client_count: usize,
}

/// A process that nobody traced took a notable share of the GPU.
#[derive(Clone, Debug)]
pub struct UntracedTurns {
    pub process: String,
    pub held: Ns,
    /// The part of `held` in which a traced kernel was in flight.
    pub held_during_kernels: Ns,
    /// The time that `held` is a share of.
    pub whole: Ns,
    pub has_traced_work: bool,
    pub other_neighbour_count: usize,
}

/// HyperQueue tasks that each asked for a fraction of a GPU were time-sliced on it.
#[derive(Clone, Debug)]
pub struct FractionalTasks {
    pub task_count: usize,
    /// The two whose kernels were in flight together for longest, and for how long.
    pub examples: [HyperQueueTask; 2],
    pub overlap: Ns,
}

/// Two processes have kernels that each need over half of DRAM's bandwidth.
#[derive(Clone, Debug)]
pub struct DramContention {
    pub users: [DramUser; 2],
    pub sharing: DramSharing,
}

/// A process with such kernels.
#[derive(Clone, Debug)]
pub struct DramUser {
    pub process: String,
    /// The one of them with the most time, and the share of the peak that it uses alone.
    pub kernel: String,
    pub dram_percent: f64,
    /// The part of `busy` in which one of them is in flight.
    pub time: Ns,
    pub busy: Ns,
}

#[derive(Clone, Copy, Debug)]
pub enum DramSharing {
    /// Such kernels of both ran at once for this long.
    Together {
        time: Ns,
        evidence: Evidence,
    },
    TimeSliced {
        evidence: Evidence,
    },
    NeverAtOnce,
    Unknown,
}

/// The heaviest kernel of a GPU among those whose bound is known.
#[derive(Clone, Debug)]
pub struct KernelBound {
    pub kernel: String,
    pub shape: LaunchShape,
    pub bound: Bound,
    pub metrics: Box<KernelMetrics>,
    pub time: Ns,
    /// Of all the GPU's kernels.
    pub total: Ns,
}

/// A client's kernels could fill more SMs than MPS lets it use.
#[derive(Clone, Debug)]
pub struct HeldByCap {
    pub process: String,
    pub limit: SmLimit,
    /// Whether its membership or its cap is only inferred.
    pub is_inferred: bool,
    pub allowed_sms: u32,
    pub company: Company,
    pub held: Ns,
    pub busy: Ns,
    /// Whether some of the busy time has no estimate of demand.
    pub may_be_more: bool,
    /// Present if much of its busy time needs DRAM's bandwidth, which more SMs do not add to.
    pub dram: Option<DramUser>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SmLimit {
    Cap,
    Partition,
}

/// Who else a client's limit leaves room for.
#[derive(Clone, Copy, Debug)]
pub enum Company {
    Nobody,
    Others,
    /// The caps of all clients together are over 100 % already.
    Oversubscribed,
}

/// Processes fill the whole GPU for most of the time, each by itself.
#[derive(Clone, Debug)]
pub struct NoRoom {
    pub processes: Vec<String>,
    pub sm_count: u32,
    pub full: Ns,
    /// The time that `full` is a share of.
    pub traced: Ns,
}

/// The GPU stands idle while a process fetches its input.
#[derive(Clone, Debug)]
pub struct InputBound {
    pub process: String,
    pub idle: Ns,
    /// The time that `idle` is a share of.
    pub whole: Ns,
    pub fetch_count: usize,
}

/// One rank is waited for longest in the collectives of its job.
#[derive(Clone, Debug)]
pub struct Straggler {
    pub rank: String,
    /// It joined this many of its collectives last.
    pub late_count: u64,
    pub collective_count: u64,
    pub caused: Ns,
    pub caused_by_others: Ns,
    pub late_step_count: usize,
    pub step_count: usize,
    pub open_rank_count: usize,
    pub absent_rank_count: usize,
}

/// A process runs nothing but communication for a notable share of the time.
#[derive(Clone, Debug)]
pub struct CommunicationExposed {
    pub process: String,
    pub communication: Ns,
    pub exposed: Ns,
    pub whole: Ns,
    /// The part of `exposed` in which it waited for another rank. Absent where none is open.
    pub waiting: Option<Ns>,
}

/// A process copies for longer than it computes.
#[derive(Clone, Debug)]
pub struct CopyBound {
    pub process: String,
    pub copying: Ns,
    /// The part of `copying` with a kernel in flight.
    pub hidden: Ns,
    pub busy: Ns,
    pub whole: Ns,
    /// The name of the copies that take the most time.
    pub main_copy: String,
    pub main_copy_time: Ns,
    pub is_mostly_pageable: bool,
    pub is_mostly_with_host: bool,
}

/// A process waits for the GPU after most of its launches.
#[derive(Clone, Debug)]
pub struct SyncBound {
    pub process: String,
    pub synchronization_count: usize,
    /// Whether it waits after most launches.
    pub is_frequent: bool,
    pub launch_count: u64,
    /// The GPU's idle time at those waits.
    pub idle: Ns,
    pub whole: Ns,
}

/// A process spends more time waiting for its own launches than working.
#[derive(Clone, Debug)]
pub struct LaunchBound {
    pub process: String,
    pub gap_count: u64,
    pub median_gap: Ns,
    /// The total of the gaps.
    pub starved: Ns,
    /// The time with a kernel, copy or memset in flight.
    pub working: Ns,
    /// Whether the GPU stands idle in the gaps. Otherwise other processes use it.
    pub leaves_gpu_idle: bool,
    pub gap_size: GapSize,
}

/// What gaps of some length are likely to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GapSize {
    /// The cost of a launch itself.
    Launch,
    /// What a framework or a script does between two launches.
    HostCode,
    /// Other work of the program.
    Long,
}

/// Two processes with small kernels take turns, with no MPS server running.
#[derive(Clone, Debug)]
pub struct MpsCouldHelp {
    pub processes: [String; 2],
    pub turn_taking: TurnTaking,
    /// Of the one that stood still for the larger share of its busy time, if either is known to.
    pub standstill: Option<Standstill>,
    pub both_need_dram: bool,
    /// How many more processes on the GPU have such small kernels.
    pub other_count: usize,
}

/// How long the kernels of a process were switched out.
#[derive(Clone, Debug)]
pub struct Standstill {
    pub process: String,
    pub switched_out: Ns,
    /// The time that `switched_out` is a share of.
    pub busy: Ns,
}

/// How it shows that two processes take turns.
#[derive(Clone, Copy, Debug)]
pub enum TurnTaking {
    /// Their kernels overlap for this long, and are time-sliced.
    Overlap(Ns),
    /// They have this many turns between them.
    TurnCount(usize),
}

/// The GPU's clocks were held down.
#[derive(Clone, Debug)]
pub struct Throttled {
    pub percent_of_samples: f64,
    pub sample_count: u64,
    /// As the recording names them.
    pub reasons: Vec<String>,
}

/// The caps of clients that are present at once total over 100 %.
#[derive(Clone, Debug)]
pub struct CapsOversubscribed {
    pub total_percent: f64,
    /// Whether some clients compete for DRAM's bandwidth, which no cap divides.
    pub has_dram_rivals: bool,
}

/// An MPS server has just one client.
#[derive(Clone, Debug)]
pub struct SingleProcess {
    pub process: String,
    pub server: ServerName,
    pub is_capped: bool,
}

/// What would have to be recorded to tell how the GPU was shared.
#[derive(Clone, Debug)]
pub enum MissingEvidence {
    /// The verdict is unknown.
    Verdict { headline: Headline },
    /// These processes were beside another, and have no kernels.
    Kernels { processes: Vec<String> },
    /// Concurrency rests on a membership that is only inferred.
    Membership,
    /// A mostly idle process has no launch calls.
    LaunchCalls { process: String },
}

/// The MPS logs show clients, and nothing amiss.
#[derive(Clone, Debug)]
pub struct MpsLogsHealthy {
    pub server_count: usize,
    /// How many lines look like errors, but are routine.
    pub alarming_line_count: usize,
}
