//! What the one-sentence answer about a GPU can state.
//!
//! A value carries the titles and times that it speaks of, so it is worded without the timeline.

use crate::model::{Evidence, Ns};

#[derive(Clone, Debug, PartialEq)]
pub enum Headline {
    /// No source has kernels of this GPU.
    NoKernelData,
    /// The range has no kernel, but data of it is lost or none of it was traced.
    NoKernelKnown,
    /// The range has no kernel, but untraced processes held the GPU.
    NoTracedKernel,
    NoKernelInRange,

    ProcessesNotToldApart,
    /// Several sources have work on the GPU, and some are only overviews.
    OverlapNotInOverview,
    /// The pairs would get different verdicts, and an overview does not say which of them met.
    PairsNotInOverview,
    /// Nothing overlaps, but a file's place on the clock is a guess.
    NoOverlapAsPlaced,
    /// Nothing overlaps, but a process's kernels are lost while the others worked.
    LostKernelsMayOverlap {
        process: String,
    },
    /// Turns or whole sources are lost while the known processes worked.
    OtherWorkLost,
    /// One process has kernels, and another's data is lost.
    OnlyKnownProcess {
        known: String,
        lost: String,
    },

    /// What its streams did is filled in with the statistics.
    OnlyProcess {
        process: String,
        streams: Option<StreamsRemark>,
    },
    /// One process has kernels, and untraced ones held the GPU briefly.
    OnlyTracedProcess {
        process: String,
        streams: Option<StreamsRemark>,
    },
    NeverOverlapped {
        process_count: usize,
    },
    TurnsWithUntraced {
        traced: ProcessTitles,
        neighbours: ProcessTitles,
        /// How long the neighbours held the GPU.
        held: Ns,
        evidence: Evidence,
    },

    RanTogether {
        participants: Participants,
        time: TimeTogether,
        evidence: Evidence,
    },
    TookTurns {
        participants: Participants,
        overlap: Ns,
        evidence: Evidence,
    },
    /// Kernels overlap, and nothing says whether they ran at once.
    OverlapUnexplained {
        participants: Participants,
        overlap: Ns,
    },
    Mixed(MixedSharing),
}

/// What is most worth saying of the streams of one process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StreamsRemark {
    Communication {
        total: Ns,
        exposed: Ns,
    },
    Copies {
        total: Ns,
        hidden: Ns,
    },
    SeveralStreams {
        stream_count: usize,
        overlap: Ns,
        busy: Ns,
    },
    OneStream,
}

/// Some processes ran together, and others took turns with them.
#[derive(Clone, Debug, PartialEq)]
pub struct MixedSharing {
    /// The processes of each group ran together.
    pub groups: Vec<ProcessTitles>,
    pub time: TimeTogether,
    pub evidence_of_together: Evidence,
    /// Those in no group. If there are none, the groups took turns with each other.
    pub outsiders: ProcessTitles,
    pub evidence_of_turns: Evidence,
}

/// The titles of several processes that a sentence names together.
#[derive(Clone, Debug, PartialEq)]
pub struct ProcessTitles(pub Vec<String>);

impl ProcessTitles {
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

/// The processes that a headline is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Participants {
    pub titles: ProcessTitles,
    /// How many processes have kernels in the range, these included.
    pub working_count: usize,
}

impl Participants {
    pub fn is_pair(&self) -> bool {
        self.titles.count() == 2
    }
}

/// How long processes ran at once, and in which direction that may be off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeTogether {
    pub time: Ns,
    /// With an outsider in flight and no context switches, they had the GPU for only part of it.
    pub may_be_less: bool,
    /// With kernels lost, they may have had the GPU for longer.
    pub may_be_more: bool,
}
