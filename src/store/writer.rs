//! Appends chunks to a file. Rows are never changed or deleted, which is what lets `salvage` work.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags};
use tempfile::TempPath;

use super::{APPLICATION_ID, Chunk, Draft, Sealed, VERSION, decode, encode};
use crate::model::Span;
use crate::text::printable;

pub(super) const PAGE_BYTES: usize = 4096;
/// Chunks that unpack to less are merged at a clean close.
const SMALL_CHUNK_BYTES: usize = 128 << 10;
const SYNC_PERIOD: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", printable(&.path.to_string_lossy()))]
pub struct WriteError {
    path: PathBuf,
    cause: WriteCause,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum WriteCause {
    #[error("exists already. Choose another name, or add --force to replace it")]
    Exists,
    #[error("is a folder or a device, not a file. Choose another name")]
    NoFile,
    #[error(
        "was moved or deleted while it was being recorded. If it was moved, it is whole in its new place"
    )]
    Moved,
    #[error("cannot be written: {0}. Check that its folder exists, can be written to and has room")]
    Other(String),
}

impl From<io::Error> for WriteCause {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::AlreadyExists {
            Self::Exists
        } else {
            Self::Other(error.kind().to_string())
        }
    }
}

impl From<rusqlite::Error> for WriteCause {
    fn from(error: rusqlite::Error) -> Self {
        Self::Other(match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => "the disk is full".into(),
            Some(ErrorCode::SystemIoFailure) => {
                "the disk failed, or a quota or size limit is reached".into()
            }
            _ => error.to_string(),
        })
    }
}

impl WriteCause {
    pub(super) fn at(self, path: &Path) -> WriteError {
        WriteError {
            path: path.to_owned(),
            cause: self,
        }
    }
}

struct Table {
    connection: Connection,
    next_sequence: u64,
}

impl Table {
    /// With no locks and no journal beside it, so that it works on NFS and is always the one file.
    fn open(path: &Path) -> Result<Self, WriteCause> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let vfs = if cfg!(windows) {
            "win32-none"
        } else {
            "unix-none"
        };
        // A relative name could start with `file:`, and be taken for a URI.
        let connection =
            Connection::open_with_flags_and_vfs(std::path::absolute(path)?, flags, vfs)?;
        connection.execute_batch(&format!(
            "PRAGMA page_size = {PAGE_BYTES}; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;"
        ))?;
        Ok(Self {
            connection,
            next_sequence: 0,
        })
    }

    /// A chunk that fails still takes its number, so that readers see the gap.
    fn insert(&mut self, source: u32, span: Span, sealed: Sealed) -> Result<(), WriteCause> {
        let sequence = self.next_sequence;
        self.next_sequence += 1;
        let sealed = sealed.renumbered(sequence);
        let mut statement = self
            .connection
            .prepare_cached("INSERT INTO chunks VALUES (?, ?, ?, ?, ?)")?;
        statement.execute((
            sequence as i64,
            source,
            span.start,
            span.end,
            sealed.bytes(),
        ))?;
        Ok(())
    }

    fn append(&mut self, chunk: &Chunk) -> Result<(), WriteCause> {
        self.insert(chunk.source, chunk.span, encode(chunk, 0)?)
    }
}

/// A file under a hidden name, which takes its real one whole or not at all.
pub(super) struct Unpublished {
    table: Table,
    temporary: TempPath,
    path: PathBuf,
}

impl Unpublished {
    pub fn create(path: &Path) -> Result<Self, WriteCause> {
        // A link is followed, since it may lead to the disk that has the room.
        let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(WriteCause::NoFile);
        }
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let temporary = tempfile::Builder::new()
            .make_in(folder, |name| File::create_new(name))?
            .into_temp_path();
        let table = Table::open(&temporary)?;
        // The two padding rows split the root page now. Later, a split cut short could lose the rows that it moves.
        table.connection.execute_batch(&format!(
            "PRAGMA application_id = {}; PRAGMA user_version = {VERSION};
             CREATE TABLE chunks (sequence INTEGER PRIMARY KEY, source INTEGER, start_ns INTEGER, end_ns INTEGER, data BLOB);
             INSERT INTO chunks (sequence, data) VALUES (-2, zeroblob(4040)), (-1, zeroblob(100));",
            i32::from_be_bytes(APPLICATION_ID)
        ))?;
        Ok(Self {
            table,
            temporary,
            path: path.to_owned(),
        })
    }

    pub fn append(&mut self, chunk: &Chunk) -> Result<(), WriteCause> {
        self.table.append(chunk)
    }

    pub fn next_sequence(&self) -> u64 {
        self.table.next_sequence
    }

    pub fn publish(self, replaces: bool) -> Result<(), WriteCause> {
        self.table.connection.close().map_err(|(_, error)| error)?;
        File::options()
            .write(true)
            .open(&self.temporary)?
            .sync_all()?;
        let outcome = if replaces {
            self.temporary.persist(self.path)
        } else {
            self.temporary.persist_noclobber(self.path)
        };
        Ok(outcome.map_err(|failure| failure.error)?)
    }
}

/// The file of a running recording.
pub struct Writer {
    table: Table,
    path: PathBuf,
    /// Waiting for the disk would hold up the recorder, so a thread does.
    syncer: (SyncSender<()>, JoinHandle<io::Result<()>>),
    file: same_file::Handle,
    synced_at: Instant,
    is_whole: bool,
    small_bytes: usize,
    all_bytes: usize,
}

impl Writer {
    /// Fails as [`Self::create`] would, but leaves nothing behind.
    pub fn check(path: &Path, replaces: bool) -> Result<(), WriteError> {
        match Unpublished::create(path) {
            Ok(_) if !replaces && path.symlink_metadata().is_ok() => {
                Err(WriteCause::Exists.at(path))
            }
            outcome => outcome.map(drop).map_err(|cause| cause.at(path)),
        }
    }

    pub fn create(path: &Path, replaces: bool) -> Result<Self, WriteError> {
        Self::try_create(path, replaces).map_err(|cause| cause.at(path))
    }

    fn try_create(path: &Path, replaces: bool) -> Result<Self, WriteCause> {
        Unpublished::create(path)?.publish(replaces)?;
        let (file, (requests, requested)) =
            (File::options().write(true).open(path)?, sync_channel(1));
        let syncer = std::thread::spawn(move || {
            let earlier = requested
                .iter()
                .map(|()| file.sync_data())
                .fold(Ok(()), Result::and);
            earlier.and(file.sync_all())
        });
        Ok(Self {
            table: Table::open(path)?,
            path: path.to_owned(),
            syncer: (requests, syncer),
            file: same_file::Handle::from_path(path)?,
            synced_at: Instant::now(),
            is_whole: true,
            small_bytes: 0,
            all_bytes: 0,
        })
    }

    /// After a failure the file is as it was, and a later chunk may fit again.
    pub fn append(&mut self, chunk: &Chunk) -> Result<(), WriteError> {
        let outcome = encode(chunk, 0)
            .map_err(WriteCause::from)
            .and_then(|sealed| {
                self.all_bytes += sealed.bytes().len();
                self.small_bytes += if sealed.unpacked_size() < SMALL_CHUNK_BYTES {
                    sealed.bytes().len()
                } else {
                    0
                };
                self.table.insert(chunk.source, chunk.span, sealed)
            });
        self.is_whole &= outcome.is_ok();
        if self.synced_at.elapsed() > SYNC_PERIOD && self.syncer.0.try_send(()).is_ok() {
            self.synced_at = Instant::now();
        }
        outcome.map_err(|cause| cause.at(&self.path))
    }

    /// Waits for the disk, and merges small chunks where they make up a tenth of the file.
    pub fn close(self) -> Result<(), WriteError> {
        let (requests, syncer) = self.syncer;
        drop(requests);
        syncer
            .join()
            .unwrap_or(Ok(()))
            .map_err(|error| WriteCause::from(error).at(&self.path))?;
        if !same_file::Handle::from_path(&self.path).is_ok_and(|there| there == self.file) {
            return Err(WriteCause::Moved.at(&self.path));
        }
        drop(self.file);
        // Merging renumbers the chunks, which would hide a gap.
        if self.is_whole && self.small_bytes * 10 > self.all_bytes {
            // It needs room for a second copy. Without that, the file is just as good unmerged.
            let _ = compact(self.table, &self.path);
        }
        Ok(())
    }
}

fn compact(old: Table, path: &Path) -> Result<(), WriteCause> {
    let permissions = path.metadata()?.permissions();
    let (mut new, mut merged) = (Unpublished::create(path)?, None::<Draft>);
    let unreadable = || WriteCause::Other("a chunk does not read back".into());
    {
        let query = "SELECT source, start_ns, end_ns, data FROM chunks WHERE sequence >= 0 ORDER BY sequence";
        let mut statement = old.connection.prepare(query)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let sealed = Sealed::check(row.get(3)?).ok_or_else(unreadable)?;
            let is_small = sealed.unpacked_size() < SMALL_CHUNK_BYTES;
            if let Some(draft) = merged.take_if(|draft| !is_small || draft.is_full()) {
                new.append(&draft.chunk)?;
            }
            if is_small {
                merged
                    .get_or_insert_default()
                    .absorb(decode(&sealed).ok_or_else(unreadable)?);
            } else {
                new.table
                    .insert(row.get(0)?, Span::new(row.get(1)?, row.get(2)?), sealed)?;
            }
        }
    }
    merged.map_or(Ok(()), |draft| new.append(&draft.chunk))?;
    drop(old);
    std::fs::set_permissions(&new.temporary, permissions)?;
    new.publish(true)
}
