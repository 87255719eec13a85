//! A sentence for each reason to take a process for an MPS client or not, and for its cap.

use std::fmt;

use crate::harmonize::{CapReason, MembershipReason};
use crate::model::Witness;
use crate::text::{listed, quantity, with_capital};

const CAP_VARIABLE: &str = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE";

impl fmt::Display for MembershipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DeclaredClient => f.write_str("You declared it an MPS client."),
            Self::DeclaredNotClient => f.write_str("You declared it not to be an MPS client."),

            Self::LoggedAsClient(server) => {
                write!(
                    f,
                    "The logs record it as a client of {}.",
                    server.in_sentence()
                )
            }
            Self::ExitUnattributed => f.write_str(
                "The log's exits name no pid, so which of them is this client's is not known.",
            ),
            Self::ExitNotLogged => {
                f.write_str("Its exit is not in these logs; only server.log records exits.")
            }
            Self::LogsEndBeforeTrace => f.write_str(
                "The logs end before this trace begins, so it likely was still connected.",
            ),
            Self::OmittedFromLogs(server) => write!(
                f,
                "The logs of {} name other traced processes, but not this one.",
                server.in_sentence()
            ),
            Self::BesideServerWithUnknownClients(server) => write!(
                f,
                "{} ran on this GPU at the time, and its logs do not name every client.",
                with_capital(&server.in_sentence())
            ),

            Self::NamedBy(witnesses) => {
                let names: Vec<&str> = witnesses.iter().copied().map(witness_name).collect();
                write!(f, "Named as a client by {}.", listed(&names))
            }
            Self::Priority(priority) => {
                write!(f, "Its priority is {priority}; 0 is normal and 1 below.")
            }
            Self::MemoryLimit(limit) => write!(f, "Its memory limit is {limit}."),
            Self::Stored(sentence) => f.write_str(sentence),

            Self::MpsProcessesOnHost { count } => write!(
                f,
                "The host ran {count} processes named nvidia-cuda-mps: the daemon and a server. \
                 The trace does not record who connected."
            ),
            Self::SeesFewerSms { seen, total } => write!(
                f,
                "It sees {seen} of the GPU's {total} SMs, as an MPS client under a cap does."
            ),

            Self::Cap(reason) => reason.fmt(f),
        }
    }
}

fn witness_name(witness: Witness) -> &'static str {
    match witness {
        Witness::Daemon => "the MPS daemon",
        Witness::Driver => "the driver",
        Witness::Cupti => "CUPTI",
    }
}

impl fmt::Display for CapReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cap = |percent: &f64| quantity(*percent, "%");

        match self {
            Self::Declared { percent } => write!(f, "You declared a cap of {}.", cap(percent)),

            Self::ServerCapOnJoining { percent } => write!(
                f,
                "The server's cap was {} when it joined. A client can lower its own, which no log \
                 shows.",
                cap(percent)
            ),
            Self::LastServerCap { percent } => write!(f, "The server's cap is {}.", cap(percent)),

            Self::InStaticPartition => {
                f.write_str("It names a static SM partition, where percentages have no effect.")
            }
            Self::ServerCapAtStart { percent } => {
                write!(f, "Its server's cap was {} when it started.", cap(percent))
            }
            Self::ServerCapReadLater { percent } => write!(
                f,
                "Its server's cap was {} when read, but may have been another when it started.",
                cap(percent)
            ),
            Self::ServerCapUnread => f.write_str("Its server's cap could not be read."),
            Self::EnvironmentCap { percent } => {
                write!(f, "Its environment sets a cap of {}.", cap(percent))
            }
            Self::EnvironmentUnread => {
                f.write_str("It may have lowered its own cap, which only tracing it would show.")
            }

            Self::OwnVariableSet { percent } => {
                write!(f, "Its own environment sets {CAP_VARIABLE} to {percent}.")
            }
            Self::OwnVariableUnset => {
                write!(f, "Its own environment does not set {CAP_VARIABLE}.")
            }
            Self::CommandSetsVariable { percent } => write!(
                f,
                "The traced command or its environment sets {CAP_VARIABLE} to {percent}."
            ),
            Self::CommandSetsSeveralValues { percents } => write!(
                f,
                "The traced command sets {CAP_VARIABLE} to each of {percents:?}; declare in \
                 Sources which is this one's."
            ),
            Self::FitsSeenSms { percent, seen } => write!(
                f,
                "A cap of about {} would give the {seen} SMs that it sees.",
                cap(percent)
            ),
        }
    }
}
