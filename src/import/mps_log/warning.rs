//! What can be wrong with an MPS log, or reported in one.

use crate::model::{WarningCause, WarningKind};

#[derive(strum::IntoStaticStr)]
pub(crate) enum MpsLogWarning<'a> {
    NoMpsLine { line: u64 },
    UnknownWording { line: u64 },
    CutInsideNumber { line: u64 },
    FaultLogged { line: u64, message: &'a str },
}

impl WarningCause for MpsLogWarning<'_> {
    fn kind(&self) -> WarningKind {
        match self {
            Self::NoMpsLine { .. } => WarningKind::NotDrawn,
            Self::UnknownWording { .. } => WarningKind::UnknownLine,
            Self::CutInsideNumber { .. } => WarningKind::Truncated,
            Self::FaultLogged { .. } => WarningKind::MpsFault,
        }
    }

    fn name(&self) -> &'static str {
        self.into()
    }
}
