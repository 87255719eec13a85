//! The SQLite table that holds a file's chunks, and how a new file takes its name.
//!
//! Rows are only appended, never changed or deleted. That is what lets `salvage` find the chunks
//! in a file whose writer was cut short.

use std::path::Path;

use rusqlite::{Connection, MAIN_DB, OpenFlags};

use super::chunk::Chunk;
use super::codec::{Sealed, encode};
use super::format::{APPLICATION_ID, PAGE_BYTES, VERSION};
use super::write_error::WriteCause;
use crate::files::{IfExists, PendingFile};
use crate::model::Span;

/// SQLite's way to the file system that takes no locks.
const LOCKLESS_VFS: &str = if cfg!(windows) {
    "win32-none"
} else {
    "unix-none"
};

/// An encoded chunk, with the parts of it that the table repeats in columns of their own.
pub(super) struct ChunkRow {
    pub source: u32,
    pub span: Span,
    pub sealed: Sealed,
}

impl ChunkRow {
    /// The chunk gets its true number when it is inserted.
    pub fn encode(chunk: &Chunk) -> Result<Self, WriteCause> {
        Ok(Self {
            source: chunk.source,
            span: chunk.span,
            sealed: encode(chunk, 0)?,
        })
    }
}

pub(super) struct ChunkTable {
    connection: Connection,
    next_sequence: u64,
}

impl ChunkTable {
    /// Opens a file that has no chunks yet. It uses no locks and no journal beside the file, so
    /// that it works on NFS and is always just the one file.
    pub fn open(path: &Path) -> Result<Self, WriteCause> {
        // A relative name could start with `file:`, and be taken for a URI.
        let path = std::path::absolute(path)?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags_and_vfs(path, flags, LOCKLESS_VFS)?;
        Self::over(connection)
    }

    /// A new table that never touches a disk. [`Self::into_bytes`] gives its file.
    pub fn in_memory() -> Result<Self, WriteCause> {
        let table = Self::over(Connection::open_in_memory()?)?;
        table.create_schema()?;
        Ok(table)
    }

    pub fn into_bytes(mut self) -> Result<Vec<u8>, WriteCause> {
        Ok(self.connection.serialize(MAIN_DB)?.to_vec())
    }

    fn over(connection: Connection) -> Result<Self, WriteCause> {
        connection.execute_batch(&format!(
            "PRAGMA page_size = {PAGE_BYTES};
             PRAGMA journal_mode = MEMORY;
             PRAGMA synchronous = OFF;"
        ))?;
        Ok(Self {
            connection,
            next_sequence: 0,
        })
    }

    fn create_schema(&self) -> Result<(), WriteCause> {
        let application_id = i32::from_be_bytes(APPLICATION_ID);

        // The two padding rows make SQLite split the root page at once. A later split, if it were
        // cut short, could lose the rows that it moves.
        self.connection.execute_batch(&format!(
            "PRAGMA application_id = {application_id};
             PRAGMA user_version = {VERSION};
             CREATE TABLE chunks (sequence INTEGER PRIMARY KEY, source INTEGER, \
                                  start_ns INTEGER, end_ns INTEGER, data BLOB);
             INSERT INTO chunks (sequence, data) VALUES (-2, zeroblob(4040)), (-1, zeroblob(100));"
        ))?;
        Ok(())
    }

    pub fn next_sequence(&self) -> u64 {
        self.next_sequence
    }

    pub fn append(&mut self, chunk: &Chunk) -> Result<(), WriteCause> {
        self.insert(ChunkRow::encode(chunk)?)
    }

    /// A chunk that fails still takes its number, so that readers see the gap.
    pub fn insert(&mut self, row: ChunkRow) -> Result<(), WriteCause> {
        let sequence = self.next_sequence;
        self.next_sequence += 1;

        let sealed = row.sealed.renumbered(sequence);
        let Span { start, end } = row.span;
        let sql = "INSERT INTO chunks VALUES (?, ?, ?, ?, ?)";
        let mut statement = self.connection.prepare_cached(sql)?;
        statement.execute((sequence as i64, row.source, start, end, sealed.bytes()))?;
        Ok(())
    }

    /// Reads back the chunks, in their order.
    pub fn visit_rows(
        &self,
        mut visit: impl FnMut(ChunkRow) -> Result<(), WriteCause>,
    ) -> Result<(), WriteCause> {
        let mut statement = self.connection.prepare(
            "SELECT source, start_ns, end_ns, data FROM chunks
             WHERE sequence >= 0 ORDER BY sequence",
        )?;

        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            visit(ChunkRow {
                source: row.get(0)?,
                span: Span::new(row.get(1)?, row.get(2)?),
                sealed: Sealed::check(row.get(3)?).ok_or(WriteCause::UnreadableChunk)?,
            })?;
        }
        Ok(())
    }
}

/// A new table under a hidden name, which takes its real one whole or not at all.
pub(super) struct UnpublishedFile {
    pub table: ChunkTable,
    file: PendingFile,
}

impl UnpublishedFile {
    pub fn create(path: &Path) -> Result<Self, WriteCause> {
        let file = PendingFile::create(path)?;

        let table = ChunkTable::open(file.hidden_path())?;
        table.create_schema()?;
        Ok(Self { table, file })
    }

    /// Waits for the disk, and then gives the file its real name.
    pub fn publish(self, if_exists: IfExists) -> Result<(), WriteCause> {
        self.table.connection.close().map_err(|(_, error)| error)?;
        Ok(self.file.publish(if_exists)?)
    }
}
