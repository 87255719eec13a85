//! What can be missing from a monitor's log, or has to be assumed about it.

use crate::model::{WarningCause, WarningKind};

#[derive(strum::IntoStaticStr)]
pub(crate) enum MonitorWarning<'a> {
    /// The tool wrote `text` in place of a value.
    GapInValues {
        measure: &'a str,
        text: &'a str,
        line: u64,
    },
    ColumnsGuessed,
    RowOfAnotherKind {
        line: u64,
    },
    SnapshotWithoutTime,
    RowsWithoutTimes,
    RowsWithoutTimesOrGpus,
    TimesWithoutDate,
    ClockStepsBack {
        line: u64,
    },
    RoundsShareTimestamp {
        line: u64,
    },
    GpusKnownByOrder {
        gpus: usize,
    },
    RowInIncompleteRound {
        line: u64,
    },
}

impl WarningCause for MonitorWarning<'_> {
    fn kind(&self) -> WarningKind {
        match self {
            Self::GapInValues { .. } => WarningKind::MissingValue,
            Self::ColumnsGuessed => WarningKind::GuessedColumns,
            Self::RowOfAnotherKind { .. } => WarningKind::NotDrawn,
            Self::SnapshotWithoutTime | Self::RowsWithoutTimes | Self::RowsWithoutTimesOrGpus => {
                WarningKind::AssumedInterval
            }
            Self::TimesWithoutDate => WarningKind::NoAnchor,
            Self::ClockStepsBack { .. } => WarningKind::ClockChange,
            Self::RoundsShareTimestamp { .. } => WarningKind::RepairedValue,
            Self::GpusKnownByOrder { .. } => WarningKind::GpusByRowOrder,
            Self::RowInIncompleteRound { .. } => WarningKind::UnknownGpu,
        }
    }

    fn name(&self) -> &'static str {
        self.into()
    }
}
