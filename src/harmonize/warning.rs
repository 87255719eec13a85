//! The causes of the warnings that a source earns beside other sources, or under a declaration.

use crate::model::{Ns, Source, WarningCause, WarningKind};

/// Each is raised on one source. Zones are given by how far they are ahead of UTC.
#[derive(strum::IntoStaticStr)]
pub(crate) enum HarmonizeWarning<'a> {
    LooksLikeCopy {
        original: &'a Source,
    },
    /// The files of these names hold all its events.
    LeftOutAsRepeat {
        originals: &'a [String],
    },
    /// The files of these names hold some of its events, and all are counted.
    SharesEvents {
        originals: &'a [String],
    },
    /// A log has no zone, and none or several would make it meet the other sources.
    UtcAssumed {
        fitting_zones: &'a [Ns],
    },
    /// The one zone in which a log meets the other sources is not that of the traced host.
    ZoneDiffersFromHost {
        fitting_zone: Ns,
        host_zone: Ns,
    },
    /// The declared zone had another offset at the log's end than at its start.
    ClocksChanged,
    NoAnchor,
    FarApart {
        gap: Ns,
        earlier: &'a Source,
    },
    /// Two GPUs are declared to be one, but the files record them as different.
    GpusNotJoined,
    /// The range at which the runs of a comparison should line up is not in this run.
    MarkerNotFound {
        marker: &'a str,
    },
    /// The same, where the run is too large to look.
    MarkerNotSought {
        marker: &'a str,
    },
    /// A process is declared not to be an MPS client, but a file names it as one.
    StaysClient {
        pid: Option<u32>,
    },
    /// A process is declared an MPS client, but a recording shows that it was none.
    StaysOutsideMps {
        pid: Option<u32>,
    },
    /// A client's declared cap is above that of its server.
    KeepsServerCap {
        pid: Option<u32>,
        percent: f64,
    },
}

impl WarningCause for HarmonizeWarning<'_> {
    fn kind(&self) -> WarningKind {
        match self {
            Self::LooksLikeCopy { .. }
            | Self::LeftOutAsRepeat { .. }
            | Self::SharesEvents { .. } => WarningKind::Duplicate,
            Self::UtcAssumed { .. } => WarningKind::AssumedTimezone,
            Self::ZoneDiffersFromHost { .. } => WarningKind::ConflictingTimezone,
            Self::ClocksChanged => WarningKind::ClockChange,
            Self::NoAnchor => WarningKind::NoAnchor,
            Self::FarApart { .. } => WarningKind::FarApart,
            Self::GpusNotJoined
            | Self::MarkerNotFound { .. }
            | Self::MarkerNotSought { .. }
            | Self::StaysClient { .. }
            | Self::StaysOutsideMps { .. }
            | Self::KeepsServerCap { .. } => WarningKind::DeclarationIgnored,
        }
    }

    fn name(&self) -> &'static str {
        self.into()
    }
}
