//! The verdict on two processes whose kernels overlap, and the reasons that it can have.

use super::verdict::Verdict;
use crate::analysis::overlaps::Overlap;
use crate::harmonize::{ProcessId, ServerName};
use crate::model::Evidence;

#[derive(Clone, Debug)]
pub struct Pair {
    pub overlap: Overlap<ProcessId>,
    /// Concurrent, time-sliced or unknown.
    pub verdict: Verdict,
    pub evidence: Evidence,
    pub reason: PairReason,
}

/// What decided the verdict on a pair.
#[derive(Clone, Debug, PartialEq)]
pub enum PairReason {
    /// One of their files has no wall-clock anchor and no offset.
    NoCommonClock,
    /// They ran at different times, and only an offset lines them up.
    MovedByHand,
    /// No overlap is longer than the time steps of their two files together.
    WithinClockError,
    /// Nothing says whether both are MPS clients.
    MembershipUnknown {
        has_mps_logs: bool,
    },
    /// There is no MPS to be a client of, and no trace has context switches.
    NoEvidenceOnAmd,

    /// Context switches show the GPU passing between them.
    ContextSwitches,
    /// One of them is outside MPS.
    NotAClient {
        process: String,
        evidence: Evidence,
    },
    DifferentServers,
    /// They share a server, which never had its turn while they overlapped.
    ServerSwitchedOut,

    /// They are clients of one server.
    SameServer {
        server: ServerName,
        evidence: Evidence,
        /// Whether context switches on the GPU were traced.
        has_turns: bool,
    },
}

impl PairReason {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::NoCommonClock
            | Self::MovedByHand
            | Self::WithinClockError
            | Self::NoEvidenceOnAmd
            | Self::MembershipUnknown { .. } => Verdict::Unknown,
            Self::ContextSwitches
            | Self::NotAClient { .. }
            | Self::DifferentServers
            | Self::ServerSwitchedOut => Verdict::TimeSliced,
            Self::SameServer { .. } => Verdict::Concurrent,
        }
    }
}

pub fn pairs_with(pairs: &[Pair], verdict: Verdict) -> impl Iterator<Item = &Pair> {
    pairs.iter().filter(move |pair| pair.verdict == verdict)
}

pub fn are_judged_alike(pairs: &[Pair]) -> bool {
    pairs.iter().all(|pair| pair.verdict == pairs[0].verdict)
}
