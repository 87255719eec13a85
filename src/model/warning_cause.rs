//! What every cause of a warning provides, and the causes that the model itself raises.

use strum::IntoStaticStr;

use super::warning_kind::WarningKind;

/// Why a warning is raised. Each part of the program has an enum of its causes, whose `Display` is
/// in `wording/warnings/`.
pub trait WarningCause: std::fmt::Display {
    fn kind(&self) -> WarningKind;

    /// The variant's name, which tells the causes of one kind apart.
    fn name(&self) -> &'static str;
}

#[derive(Clone, Copy, Debug, IntoStaticStr)]
pub(crate) enum ModelWarning {
    UntimedRecords,
    ImpossibleAnchor,
    /// Stands for the causes of a kind that are too many to list.
    UnlistedCauses(WarningKind),
    /// Stands for a cause whose words an anonymous export leaves out.
    Anonymized(WarningKind),
}

impl WarningCause for ModelWarning {
    fn kind(&self) -> WarningKind {
        match *self {
            Self::UntimedRecords => WarningKind::Untimed,
            Self::ImpossibleAnchor => WarningKind::Malformed,
            Self::UnlistedCauses(kind) | Self::Anonymized(kind) => kind,
        }
    }

    fn name(&self) -> &'static str {
        self.into()
    }
}
