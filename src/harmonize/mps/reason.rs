//! The reasons for taking a process to be an MPS client or not, and for its cap.
//!
//! Each carries all that its sentence needs. `wording/mps_reasons.rs` has the sentences.

use std::collections::BTreeSet;

use super::server::ServerName;
use crate::model::Witness;

#[derive(Clone, Debug, PartialEq)]
pub enum MembershipReason {
    // What the user says.
    DeclaredClient,
    DeclaredNotClient,

    // What MPS logs say.
    LoggedAsClient(ServerName),
    ExitUnattributed,
    ExitNotLogged,
    /// It had not left when the logs ended, and its trace begins after that.
    LogsEndBeforeTrace,
    /// The logs are whole and name other traced processes, but not this one.
    OmittedFromLogs(ServerName),
    /// The server ran on its GPU at the time, and the logs do not name every client.
    BesideServerWithUnknownClients(ServerName),

    // What a recording saw.
    NamedBy(BTreeSet<Witness>),
    Priority(String),
    MemoryLimit(String),
    /// Why it is no client, in the words that the recording stored.
    Stored(String),

    // Clues in a trace.
    MpsProcessesOnHost {
        count: usize,
    },
    SeesFewerSms {
        seen: u32,
        total: u32,
    },

    Cap(CapReason),
}

/// "The variable" is `CUDA_MPS_ACTIVE_THREAD_PERCENTAGE`, by which a client lowers its own cap.
#[derive(Clone, Debug, PartialEq)]
pub enum CapReason {
    Declared {
        percent: f64,
    },

    // What MPS logs say.
    ServerCapOnJoining {
        percent: f64,
    },
    /// The last cap of the server that it is only declared or inferred to use.
    LastServerCap {
        percent: f64,
    },

    // What a recording saw.
    InStaticPartition,
    ServerCapAtStart {
        percent: f64,
    },
    /// The cap was read after the client started, and may have changed in between.
    ServerCapReadLater {
        percent: f64,
    },
    ServerCapUnread,
    EnvironmentCap {
        percent: f64,
    },
    EnvironmentUnread,

    // Clues in a trace.
    OwnVariableSet {
        percent: f64,
    },
    OwnVariableUnset,
    /// The traced command sets the variable, for whichever of its processes.
    CommandSetsVariable {
        percent: f64,
    },
    CommandSetsSeveralValues {
        percents: Vec<f64>,
    },
    FitsSeenSms {
        percent: f64,
        seen: u32,
    },
}
