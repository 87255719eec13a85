//! What can follow a GPU's headline: the evidence, the doubts, and what would settle them.

use super::headline::ProcessTitles;
use super::pair::PairReason;
use crate::analysis::overlaps::PairsLeftOut;
use crate::model::Ns;

/// The remarks in the order in which they are made. There may be none.
#[derive(Clone, Debug, PartialEq)]
pub struct SharingReason {
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Remark {
    // What would settle the question.
    NeedsKernelTrace,
    NeedsAmdKernelTrace,
    NeedsSeparateProcesses,
    NeedsOffset,

    // What context switches say of the only process with kernels.
    UntracedProcessesDoNotShow,
    SwitchesShowNoOther,
    PartialSwitchesShowNoOther,

    // The evidence for turns with untraced processes.
    SwitchesShowUntracedTurns {
        /// The part of those turns in which a traced kernel was in flight.
        during_kernels: Ns,
    },
    TurnsMatchedByTiming,

    // The evidence for the verdict on processes that overlap.
    MostOverlap {
        pair: ProcessTitles,
        overlap: Ns,
    },
    /// The reason of the pair that the text has just named.
    ReasonOfPair(PairReason),
    ReasonOfNamedPair {
        pair: ProcessTitles,
        reason: PairReason,
    },

    // What the headline leaves out, and what puts it in doubt.
    RestsOnOffset,
    SwitchedOutIsNotTogether,
    /// A process overlaps in a way that is not known, while the way of others is.
    UnexplainedOverlap {
        process: String,
        is_beside_clients: bool,
    },
    UntracedNeighbours {
        neighbours: ProcessTitles,
        held: Ns,
        weight: NeighbourWeight,
    },
    PairsLeftOut(PairsLeftOut),
    DataLost {
        time: Ns,
        /// Whether some kernels survive from that time.
        has_survivors: bool,
    },
}

/// How the time of untraced neighbours bears on the verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NeighbourWeight {
    /// It counts, or there is no traced work to set it against.
    NotDismissed,
    TooLittle,
    /// It is too little once a desktop's turns between kernels are left out.
    TooLittleWithoutDesktop,
}
