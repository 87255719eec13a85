//! The sentences that give the evidence for a verdict, on a GPU or on a pair of processes.

use std::fmt::{self, Display, Formatter};

use crate::analysis::{
    KEPT_PAIRS_PER_SET, NeighbourWeight, PairReason, PairsLeftOut, ProcessTitles, Remark,
    SharingReason,
};
use crate::harmonize::ServerName;
use crate::model::{Evidence, Ns};
use crate::text::{count, duration};
use crate::wording::commands::RECORD_ONE;

const NO_COMMON_CLOCK: &str =
    "One file has no wall-clock anchor. Give its offset in Sources or with `--offset`.";
const SWITCHES_SHOW_TURNS: &str = "Context switches show the GPU passing between them.";

impl Display for SharingReason {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let sentences: Vec<_> = self.remarks.iter().map(ToString::to_string).collect();
        f.write_str(&sentences.join(" "))
    }
}

impl Display for Remark {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::NeedsKernelTrace => write!(
                f,
                "Samples and logs cannot show whether kernels ran together. A trace can, such as \
                 one of Nsight Systems, PyTorch or {RECORD_ONE}."
            ),
            Self::NeedsAmdKernelTrace => f.write_str(
                "Only kernels show what ran together. \
                 `rocprofv3 --kernel-trace -- PROGRAM` records them.",
            ),
            Self::NeedsSeparateProcesses => f.write_str(
                "Open the profiler's own report, or one trace per process, to settle it.",
            ),
            Self::NeedsOffset => f.write_str(NO_COMMON_CLOCK),

            Self::UntracedProcessesDoNotShow => {
                f.write_str("Processes that were not traced do not show here.")
            }
            Self::SwitchesShowNoOther => {
                f.write_str("Context switches show no other process on the GPU.")
            }
            Self::PartialSwitchesShowNoOther => f.write_str(
                "Context switches cover part of this time, and show no other process on the GPU.",
            ),

            Self::SwitchesShowUntracedTurns { during_kernels } => {
                untraced_turns(f, *during_kernels)
            }
            Self::TurnsMatchedByTiming => f.write_str(
                "The switches name other pids than the trace, so they were matched by their \
                 timing.",
            ),

            Self::MostOverlap { pair, overlap } => {
                let overlap = duration(*overlap);
                write!(f, "{pair} overlap most, both in flight for {overlap}.")
            }
            Self::ReasonOfPair(reason) => write!(f, "{reason}"),
            Self::ReasonOfNamedPair { pair, reason } => write!(f, "{pair}: {reason}"),

            Self::RestsOnOffset => f.write_str("The overlap rests on your offset."),
            Self::SwitchedOutIsNotTogether => {
                f.write_str("Overlap while the server was switched out is not time together.")
            }
            Self::UnexplainedOverlap {
                process,
                is_beside_clients,
            } => {
                let doubt = if *is_beside_clients {
                    "is not known to share their server"
                } else {
                    "nothing says how"
                };
                write!(f, "{process} overlaps too, but {doubt}.")
            }
            Self::UntracedNeighbours {
                neighbours,
                held,
                weight,
            } => untraced_neighbours(f, neighbours, *held, *weight),
            Self::PairsLeftOut(left_out) => left_out.fmt(f),
            Self::DataLost {
                time,
                has_survivors,
            } => data_lost(f, *time, *has_survivors),
        }
    }
}

impl Display for PairsLeftOut {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Smallest(left_out) => write!(
                f,
                "Too many pairs overlap to list them all, so the {} with the least overlap are \
                 left out.",
                count(left_out)
            ),
            Self::InPieces(left_out) => write!(
                f,
                "Too many pairs overlap to measure them all. Up to {} are left out of a piece, so \
                 the overlap of each pair is a lower bound.",
                count(left_out)
            ),
            Self::Unmeasured(left_out) => write!(
                f,
                "Too many pairs overlap to measure them all. Only the {KEPT_PAIRS_PER_SET} busiest \
                 are measured against the rest, and {} other pairs are left out.",
                count(left_out)
            ),
        }
    }
}

fn data_lost(f: &mut Formatter, time: Ns, has_survivors: bool) -> fmt::Result {
    let lost = if has_survivors { "partly lost" } else { "lost" };
    let time = duration(time);
    write!(
        f,
        "Data is {lost} for {time}, which is not counted as idle."
    )
}

fn untraced_turns(f: &mut Formatter, during_kernels: Ns) -> fmt::Result {
    write!(f, "{SWITCHES_SHOW_TURNS} ")?;

    if during_kernels == 0 {
        f.write_str("Those turns fell between the traced kernels, and are not idle time.")
    } else {
        let time = duration(during_kernels);
        write!(f, "The traced kernels' bars include {time} of those turns.")
    }
}

fn untraced_neighbours(
    f: &mut Formatter,
    neighbours: &ProcessTitles,
    held: Ns,
    weight: NeighbourWeight,
) -> fmt::Result {
    let held = duration(held);
    write!(f, "{neighbours}, not traced, held the GPU for {held}")?;

    f.write_str(match weight {
        NeighbourWeight::NotDismissed => ".",
        NeighbourWeight::TooLittle => ", too little to count as sharing.",
        NeighbourWeight::TooLittleWithoutDesktop => {
            ". Without the desktop's turns between kernels, that is too little to count as sharing."
        }
    })
}

impl Display for PairReason {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::NoCommonClock => f.write_str(NO_COMMON_CLOCK),
            Self::MovedByHand => f.write_str(
                "They overlap only because a file was moved by hand: by the GPU's own host clock \
                 they ran at different times.",
            ),
            Self::WithinClockError => f.write_str(
                "No overlap is longer than the clock error between their files. Trace both in one \
                 capture to settle it.",
            ),
            Self::MembershipUnknown { has_mps_logs } => membership_unknown(f, *has_mps_logs),

            Self::NoEvidenceOnAmd => f.write_str(
                "Overlapping bars do not prove that they ran at once, and this trace does not say \
                 when a process was switched out.",
            ),

            Self::ContextSwitches => write!(
                f,
                "{SWITCHES_SHOW_TURNS} A kernel's bar includes the time it was switched out."
            ),
            Self::NotAClient { process, evidence } => not_a_client(f, process, *evidence),
            Self::DifferentServers => f.write_str(
                "They are clients of different MPS servers, which take turns on the GPU.",
            ),
            Self::ServerSwitchedOut => f.write_str(
                "They are clients of one MPS server, but it was switched out whenever they \
                 overlapped.",
            ),

            Self::SameServer {
                server,
                evidence,
                has_turns,
            } => same_server(f, *server, *evidence, *has_turns),
        }
    }
}

fn membership_unknown(f: &mut Formatter, has_mps_logs: bool) -> fmt::Result {
    let open_logs = if has_mps_logs {
        "open MPS logs that name them (these do not)"
    } else {
        "open the MPS logs"
    };

    write!(
        f,
        "Overlapping bars do not prove that they ran at once. To settle it, {open_logs}, declare \
         the clients, or record with `nsys profile --gpuctxsw=true COMMAND`."
    )
}

fn not_a_client(f: &mut Formatter, process: &str, evidence: Evidence) -> fmt::Result {
    let not = match evidence {
        Evidence::Recorded => "not",
        Evidence::Declared => "declared not to be",
        Evidence::Inferred | Evidence::None => "likely not",
    };

    write!(
        f,
        "{process} is {not} an MPS client, and without MPS the GPU runs one process at a time."
    )
}

fn same_server(
    f: &mut Formatter,
    server: ServerName,
    evidence: Evidence,
    has_turns: bool,
) -> fmt::Result {
    let meaning = if has_turns {
        "their kernels can run at once in the server's turns"
    } else {
        "overlapping bars mean true concurrency here"
    };

    match evidence {
        Evidence::Recorded => write!(
            f,
            "Both are clients of {}, so {meaning}.",
            server.in_sentence()
        ),
        Evidence::Declared => write!(f, "Both are MPS clients by your declaration, so {meaning}."),
        Evidence::Inferred | Evidence::None => f.write_str(
            "An MPS server ran on the host, so both were likely its clients. Its logs would \
             confirm that.",
        ),
    }
}
