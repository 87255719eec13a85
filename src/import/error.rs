//! Why a file did not open, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use super::table_refusal::TableRefusal;
use crate::model::MOST_GPUS;
use crate::platform::IS_BROWSER;
use crate::store::VERSION;
use crate::text::{bytes, count, listed, printable};

/// A path that could not be read. Its message names the file, the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", printable(&.path.to_string_lossy()), printable(&.cause.to_string()))]
pub struct Error {
    path: PathBuf,
    cause: Cause,
}

impl Error {
    pub(crate) fn new(path: &Path, cause: Cause) -> Self {
        Self {
            path: path.to_owned(),
            cause,
        }
    }

    /// The file or folder at fault.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn cause(&self) -> &Cause {
        &self.cause
    }

    /// Whether it is no trace, but seems to be a scenario or a lesson.
    pub(crate) fn is_teaching_material(&self) -> bool {
        if let Cause::Worded {
            is_teaching_material,
            ..
        } = self.cause
        {
            return is_teaching_material;
        }

        let is_toml = self.path.extension().is_some_and(|ending| ending == "toml");
        matches!(self.cause, Cause::Teaching | Cause::TeachingPage)
            || (is_toml && self.cause.is_other_file())
    }
}

pub(super) const WHAT_IS_READ: &str = "gpulanes reads its own files; traces of Nsight Systems, \
    nvprof, PyTorch, JAX, TensorFlow, ONNX Runtime and rocprof; Chrome JSON and Perfetto; results \
    of Nsight Compute; journals of HyperQueue; and logs of MPS, nvidia-smi, dcgmi and tegrastats";

const KEEP_ALL_COLUMNS: &str = "Open the file as its tool wrote it, with all its columns";

/// Each message follows the name of the file.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("cannot be read: {0}. Check the path and its permissions.")]
    Io(#[from] io::Error),

    #[error("was not read, because loading was cancelled.")]
    Cancelled,

    // The file is something else.
    #[error("is empty. Export or copy it again.")]
    Empty,

    #[error("is not in a known format. {WHAT_IS_READ}.")]
    Unrecognised,

    #[error("is {what}. {remedy}.")]
    Unsupported {
        what: &'static str,
        remedy: &'static str,
    },

    #[error(
        "is a scenario or a lesson, not a trace. Open it alone in the window, or give a scenario \
         to `gpulanes simulate SCENARIO -o run.gpulanes`."
    )]
    Teaching,

    #[error(
        "is a page with a lesson or a scenario, not a trace. Open it in a browser, or alone in the \
         window."
    )]
    TeachingPage,

    /// A report of Nsight Compute, with the command that makes a CSV of it.
    #[error("{0}.")]
    NeedsNcu(String),

    #[error("is {}. {KEEP_ALL_COLUMNS}.", table_without(.what, .columns))]
    MissingColumns {
        what: &'static str,
        columns: Vec<&'static str>,
    },

    /// With the sentences on what it holds instead.
    #[error("holds no trace or log that can be read. {0}")]
    NothingInFolder(String),

    /// The sentences on the files that were skipped in a folder.
    #[error("{0}")]
    OtherFiles(String),

    // The file is of a known format, but gives no source.
    #[error("is damaged: {0}. Copy or export it again.")]
    Damaged(#[from] Damage),

    #[error(
        "holds no timed events or samples. Record it again with GPU tracing on, and check that \
         the copy is whole."
    )]
    NoRecords,

    /// With the warning that tells why.
    #[error(
        "holds no timed events or samples that can be read. {0}. Check that the copy is whole, \
         and as its tool wrote it."
    )]
    NothingReadable(String),

    /// With what it has too many of.
    #[error("has over {0}, which is likely damage. If not, record less at a time.")]
    Excessive(String),

    /// A reason that only one reader knows, with its own remedy.
    #[error("{0}.")]
    Other(String),

    #[error(
        "{0}. Open it in the gpulanes desktop app, which can also export a part for this page."
    )]
    BeyondBrowser(BrowserLimit),

    /// Any of these causes, as it comes back from a browser's worker.
    #[error("{text}")]
    Worded {
        text: String,
        is_teaching_material: bool,
    },

    // Text formats.
    #[error(
        "gives its {column} in {unit:?}, which is no unit of time. Keep the units as the tool \
         wrote them."
    )]
    UnknownTimeUnit { column: &'static str, unit: String },

    #[error(
        "has rounded times or ids, such as {text} in line {line}, as a spreadsheet saves them. The \
         lost digits cannot be restored. Open the file as the profiler wrote it."
    )]
    RoundedNumber { line: u64, text: String },

    #[error(transparent)]
    Table(#[from] TableRefusal),

    #[error(
        "the date in line {line} could be day first or month first. Write dates as 2024/03/20."
    )]
    AmbiguousDate { line: u64 },

    #[error(
        "names over {MOST_GPUS} GPUs or series by line {line}. Check that its header fits its rows."
    )]
    TooManySeries { line: u64 },

    // Unpacking.
    #[error(
        "could not be unpacked ({0}). Set TMPDIR to a folder with room, or unpack it yourself."
    )]
    NoRoom(io::Error),

    #[error(
        "unpacks to over {}, the limit for its size. If that is right, unpack it yourself.",
        bytes(*.limit)
    )]
    UnpacksTooLarge { limit: u64 },

    #[error("holds over {} files. Unpack it, and open those that you need.", count(*.limit))]
    TooManyMembers { limit: u64 },

    /// With what the archive's library or the file system said.
    #[error("cannot be unpacked ({0}). Unpack it yourself.")]
    MemberNotUnpacked(String),

    // `.gpulanes` files.
    #[error(
        "is in format version {0}, and this gpulanes reads up to version {VERSION}. Install a \
         newer gpulanes."
    )]
    NewerVersion(u32),

    #[error("holds no whole chunk: the file is damaged or cut off. Copy, save or record it again.")]
    EveryChunkDamaged,

    #[error(
        "holds no whole chunk: its recorder ended within moments, or the copy is cut off. Copy or \
         record it again."
    )]
    NoChunkWritten,
}

impl Cause {
    /// Whether the file is simply something else, of which most folders have some.
    pub(super) fn is_other_file(&self) -> bool {
        if let Self::Table(refusal) = self {
            return refusal.is_other_file();
        }
        matches!(
            self,
            Self::Empty
                | Self::Unrecognised
                | Self::Teaching
                | Self::TeachingPage
                | Self::Unsupported { .. }
                | Self::MissingColumns { .. }
                | Self::NeedsNcu(_)
        )
    }

    /// For a file that was skipped: the end of "The file is ...", and what to send instead.
    pub(super) fn kind_and_remedy(&self) -> (String, Option<&'static str>) {
        match self {
            Self::Unsupported { what, remedy } => ((*what).into(), Some(remedy)),
            Self::MissingColumns { what, columns } => {
                (table_without(what, columns), Some(KEEP_ALL_COLUMNS))
            }
            Self::NeedsNcu(_) => (
                "an Nsight Compute report, for which no ncu was found".into(),
                Some("Open the output of `ncu --import FILE --csv --page raw --print-units base`"),
            ),
            Self::Table(_) => (
                "a table that is not known to be a GPU monitor's log".into(),
                Some("If it is one, assign its columns in the window, or with --columns"),
            ),
            Self::Empty => ("empty".into(), None),
            Self::Teaching | Self::TeachingPage => ("a scenario or a lesson".into(), None),
            _ => ("not in a known format".into(), None),
        }
    }
}

fn table_without(what: &str, columns: &[&str]) -> String {
    let noun = if columns.len() == 1 {
        "column"
    } else {
        "columns"
    };
    format!("{what}, but lacks the {noun} {}", listed(columns))
}

#[derive(Debug, thiserror::Error)]
pub enum BrowserLimit {
    #[error("is over {}, the most that a browser can open", bytes(*.0))]
    FileSize(u64),

    #[error(
        "would put {} events and samples on the timeline, and a browser takes {}",
        count(*.found),
        count(*.most)
    )]
    Records { found: usize, most: usize },

    #[error("needs more memory than this browser gives a page")]
    Memory,
}

/// The part of a file that is damaged, with what the library that met the damage said.
#[derive(Debug, thiserror::Error)]
pub enum Damage {
    #[error("its compressed data is unreadable ({0})")]
    CompressedData(String),

    #[error("the zip is cut off, so files may be missing")]
    Zip,

    #[error("the tar is cut off or corrupt ({0}), so files may be missing")]
    Tar(String),

    #[error("its packed data is cut off or corrupt ({0})")]
    ArchiveMember(io::Error),

    #[error("what the page holds is cut off or corrupt")]
    WebPage,

    #[error("the database is cut off or corrupt")]
    Database,

    #[error("SQLite cannot read it ({0})")]
    RefusedBySqlite(Box<rusqlite::Error>),
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase, OutOfMemory};

        if IS_BROWSER && error.sqlite_error_code() == Some(OutOfMemory) {
            return Self::BeyondBrowser(BrowserLimit::Memory);
        }

        Self::Damaged(match error.sqlite_error_code() {
            Some(DatabaseCorrupt | NotADatabase) => Damage::Database,
            _ => Damage::RefusedBySqlite(Box::new(error)),
        })
    }
}
