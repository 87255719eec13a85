//! The causes of the recorder's warnings, and its passing notices.
//!
//! `wording/warnings/record.rs` has the words. A file stores those, so a warning becomes text at
//! the moment that it is put in a chunk.

use std::path::PathBuf;
use std::time::Duration;

use super::labels::{NvmlQuery, ProcessLabel, SampledDevice};
use crate::model::{Ns, WarningCause, WarningKind};
use crate::store::WriteError;

/// The errors are `anyhow`'s because their own types exist only on Linux.
#[derive(Debug, strum::IntoStaticStr)]
pub(crate) enum RecordWarning {
    // Sampling.
    GpuCannotBeOpened {
        index: u32,
        error: anyhow::Error,
    },
    GpuFellOffBus(SampledDevice),
    GpuSilent {
        index: u32,
        patience: Ns,
    },
    QueryFailed {
        device: SampledDevice,
        query: NvmlQuery,
        error: anyhow::Error,
    },
    ImpossiblePid(SampledDevice),
    DaemonUnreachable {
        pipe_directory: PathBuf,
        error: anyhow::Error,
    },

    // Getting the agent into the command's processes.
    InjectionFailed(anyhow::Error),
    /// The reason is in the agent's own words.
    AgentRefused {
        process: ProcessLabel,
        reason: String,
    },
    AgentNeverGreeted {
        pid: u32,
    },
    NoAgentConnected,
    DescendantStartedNoCuda {
        pid: u32,
    },
    CooperativeLaunchMayHang,

    // CUPTI's records.
    RecordsDropped(ProcessLabel),
    RangesDropped(ProcessLabel),
    CuptiTakenOver(ProcessLabel),
    EndedWithoutFlush {
        process: ProcessLabel,
        missing: Ns,
    },
    StillRunningAtEnd {
        process: ProcessLabel,
        missing: Ns,
    },
    ClockWasSet,
    EventsOnUnknownGpu,
    UntimedRecords,
    RangesWithoutEnd,
    RangesWithoutStart,
    RangesWithoutName,
    UnpairedSwitches,

    // The ssh link.
    UnreadableChunks,
    /// `last_output` is the end of ssh's stderr, and may be empty.
    LinkLost {
        host: String,
        last_output: String,
    },
}

impl WarningCause for RecordWarning {
    fn kind(&self) -> WarningKind {
        match self {
            Self::GpuCannotBeOpened { .. } | Self::GpuFellOffBus(_) => WarningKind::GpuLost,
            Self::GpuSilent { .. } | Self::QueryFailed { .. } => WarningKind::QueryFailed,
            Self::ImpossiblePid(_) | Self::RangesWithoutName | Self::UnreadableChunks => {
                WarningKind::Malformed
            }
            Self::DaemonUnreachable { .. } => WarningKind::MpsUnreachable,
            Self::InjectionFailed(_)
            | Self::AgentRefused { .. }
            | Self::AgentNeverGreeted { .. }
            | Self::DescendantStartedNoCuda { .. } => WarningKind::NotTraced,
            Self::NoAgentConnected => WarningKind::NoKernels,
            Self::CooperativeLaunchMayHang => WarningKind::CooperativeLaunch,
            Self::RecordsDropped(_) => WarningKind::Dropped,
            Self::CuptiTakenOver(_)
            | Self::EndedWithoutFlush { .. }
            | Self::StillRunningAtEnd { .. } => WarningKind::Incomplete,
            Self::ClockWasSet => WarningKind::ClockChange,
            Self::EventsOnUnknownGpu => WarningKind::UnknownGpu,
            Self::UntimedRecords => WarningKind::Untimed,
            Self::RangesWithoutEnd => WarningKind::Unfinished,
            Self::RangesDropped(_) | Self::RangesWithoutStart | Self::UnpairedSwitches => {
                WarningKind::NotDrawn
            }
            Self::LinkLost { .. } => WarningKind::LinkLost,
        }
    }

    fn name(&self) -> &'static str {
        self.into()
    }
}

/// Something that the user is told while the recorder runs, and that no file keeps.
#[derive(Debug)]
pub enum RecordNotice {
    AwaitingCudaStart { pid: u32, patience: Duration },
    DescendantRunsOn { pid: u32 },
    CommandRunsOn,
    WaitingForRoom(WriteError),
    ChunkLeftOut { host: String },
}
