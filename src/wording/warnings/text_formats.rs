//! The words for the warnings about Chrome traces, CSV traces and MPS logs.

use std::fmt;

use crate::import::{ChromeWarning, GpuTraceCsvWarning, LineWarning, MpsLogWarning};

impl fmt::Display for LineWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoRow(line) => write!(f, "Line {line} is no row of the log, and is skipped"),
            Self::TooLong(line) => write!(f, "Line {line} is over 1 MiB long and is skipped"),
            Self::LastValueMayBeCut(line) => write!(
                f,
                "Line {line}, the last, has no line break, so its last value may be cut"
            ),
            Self::LastLineCut(line) => {
                write!(f, "Line {line}, the last, is cut off and is skipped")
            }
        }
    }
}

impl fmt::Display for ChromeWarning<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TraceCutOff { offset } => write!(
                f,
                "The file is cut off at byte {offset}; every whole event before that is kept"
            ),
            Self::TraceStopsBeingJson { offset } => write!(
                f,
                "The file stops being JSON at byte {offset}; every whole event before that is \
                 kept"
            ),
            Self::MoreAfterTrace { offset } => write!(
                f,
                "The trace ends at byte {offset}, and what follows is not read. Keep each trace \
                 in its own file"
            ),
            Self::InvalidKeysBeforeEvents => write!(
                f,
                "The keys before its events are not valid JSON; some are skipped"
            ),
            Self::InvalidEvent { offset } => write!(
                f,
                "The event at byte {offset} is not valid JSON and is skipped"
            ),
            Self::RepairedEvent { offset } => write!(
                f,
                "The event at byte {offset} has values that are not valid JSON, such as numbers \
                 with decimal commas. It is kept, with those repaired or left out"
            ),
            Self::RepairedName => write!(
                f,
                "Names with bytes that are not UTF-8, or with unknown escapes, are kept as well \
                 as can be"
            ),
            Self::EventOfOtherKind { example } => write!(
                f,
                "Events of other kinds, such as \"{example}\", are not drawn"
            ),
            Self::PlainEventsInKineto => write!(f, "Events of other kinds are not drawn"),
            Self::EventNeverEnded => write!(
                f,
                "Events that never ended are drawn to the end of the trace"
            ),
            Self::EventFitsNoExportedLane => {
                write!(f, "Events that fit none of the export's lanes are left out")
            }
            Self::NamesCameTooLate => f.write_str(
                "It names processes or threads after more than 64 MiB of their events, so some GPU \
                 work may be on plain lanes or count twice. Move its metadata events to the start",
            ),
            Self::MergedGpuNumbers => write!(
                f,
                "Several processes were merged into it, and each numbers the GPUs by itself. \
                 Those that name one number are shown on one GPU, but may have had one each"
            ),
            Self::GpuNotListed => write!(
                f,
                "Its events are on a GPU that its list of devices lacks, so that GPU's name and \
                 SMs are not known"
            ),
            Self::MergedKinetoProcesses => write!(
                f,
                "Several processes were merged into it, and its GPU events do not say whose they \
                 are. Open their own files instead"
            ),
        }
    }
}

impl fmt::Display for GpuTraceCsvWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ProcessesNotToldApart => write!(
                f,
                "This CSV does not tell processes apart, so it cannot show sharing. Ask for the \
                 report itself, or the result of `nsys export --type sqlite REPORT`"
            ),
            Self::RowWithoutDevice => {
                write!(f, "Rows with no device, such as API calls, are not drawn")
            }
        }
    }
}

impl fmt::Display for MpsLogWarning<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoMpsLine { line } => {
                write!(f, "Line {line} is not an MPS log line and is skipped")
            }
            Self::UnknownWording { line } => write!(
                f,
                "Line {line} has a wording that is not known and is skipped"
            ),
            Self::CutInsideNumber { line } => write!(
                f,
                "Line {line} may be cut off inside a number and is skipped"
            ),
            Self::FaultLogged { line, message } => {
                write!(f, "Line {line} reports a fault: {message}")
            }
        }
    }
}
