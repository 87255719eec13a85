//! The SQLite tables that hold a file's chunks and its overview, and how a new file takes its name.
//!
//! Rows are only appended, never changed or deleted. That is what lets `salvage` find the chunks
//! in a file whose writer was cut short.

use std::collections::VecDeque;
use std::path::Path;

use rusqlite::{Connection, MAIN_DB, OpenFlags};

use super::chunk::Chunk;
use super::codec::{Sealed, encode};
use super::format::{APPLICATION_ID, PAGE_BYTES, VERSION};
use super::overview::{BLOCK_RECORDS, Summariser};
use super::write_error::WriteCause;
use crate::files::{IfExists, PendingFile};
use crate::model::Span;

/// SQLite's way to the file system that takes no locks.
const LOCKLESS_VFS: &str = if cfg!(windows) {
    "win32-none"
} else {
    "unix-none"
};

pub(super) struct ChunkTable {
    connection: Connection,
    next_sequence: u64,
    /// Of the source whose chunks are being appended.
    summariser: Option<Summariser>,
    /// A reader can use no block after a missing one, so those that failed are tried again.
    unwritten_blocks: VecDeque<Chunk>,
    block_count: u64,
    /// About how many events and samples each block of the overview stands for.
    pub block_records: usize,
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
            summariser: None,
            unwritten_blocks: VecDeque::new(),
            block_count: 0,
            block_records: BLOCK_RECORDS,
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
             CREATE TABLE overview (sequence INTEGER PRIMARY KEY, data BLOB);
             INSERT INTO chunks (sequence, data) VALUES (-2, zeroblob(4040)), (-1, zeroblob(100));"
        ))?;
        Ok(())
    }

    pub fn append(&mut self, chunk: &Chunk) -> Result<(), WriteCause> {
        self.insert(chunk, encode(chunk, 0)?)
    }

    /// For a chunk that is encoded already, under any number. A chunk that fails still takes its
    /// number, so that readers see the gap.
    pub fn insert(&mut self, chunk: &Chunk, sealed: Sealed) -> Result<(), WriteCause> {
        let sequence = self.next_sequence;
        self.next_sequence += 1;

        let outcome = self.insert_row(chunk, &sealed.renumbered(sequence));
        self.summarise(sequence, chunk, outcome.is_ok());

        // The overview only spares readers some work, so no chunk fails for its sake.
        if let Err(error) = self.write_blocks() {
            log::debug!("a block of the overview is not written yet: {error}");
        }
        Ok(outcome?)
    }

    fn insert_row(&self, chunk: &Chunk, sealed: &Sealed) -> rusqlite::Result<()> {
        let sequence = sealed.sequence() as i64;
        let Span { start, end } = chunk.span;

        let sql = "INSERT INTO chunks VALUES (?, ?, ?, ?, ?)";
        let mut statement = self.connection.prepare_cached(sql)?;
        statement.execute((sequence, chunk.source, start, end, sealed.bytes()))?;
        Ok(())
    }

    fn summarise(&mut self, sequence: u64, chunk: &Chunk, is_written: bool) {
        let summariser = self.summariser.as_ref();
        if summariser.is_some_and(|earlier| earlier.source() != chunk.source) {
            self.end_source();
        }

        let new_summariser = || Summariser::new(chunk.source, self.block_records);
        let summariser = self.summariser.get_or_insert_with(new_summariser);
        if is_written {
            summariser.add(sequence, chunk);
        } else {
            summariser.add_unwritten(sequence, Some(chunk.span.start));
        }

        if chunk.is_last {
            self.end_source();
        } else {
            self.unwritten_blocks.extend(summariser.take_full_block());
        }
    }

    /// A source that never filled a block is read whole, and needs none.
    fn end_source(&mut self) {
        if let Some(summariser) = self.summariser.take()
            && summariser.has_filled_a_block()
        {
            self.unwritten_blocks.push_back(summariser.finish());
        }
    }

    fn write_blocks(&mut self) -> anyhow::Result<()> {
        while let Some(block) = self.unwritten_blocks.front() {
            let sealed = encode(block, self.block_count)?;
            let row = (self.block_count as i64, sealed.bytes());
            self.connection
                .execute("INSERT INTO overview VALUES (?, ?)", row)?;

            self.unwritten_blocks.pop_front();
            self.block_count += 1;
        }
        Ok(())
    }

    /// Reads back the chunks, in their order.
    pub fn visit_chunks(
        &self,
        mut visit: impl FnMut(Sealed) -> Result<(), WriteCause>,
    ) -> Result<(), WriteCause> {
        let sql = "SELECT data FROM chunks WHERE sequence >= 0 ORDER BY sequence";
        let mut statement = self.connection.prepare(sql)?;

        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            visit(Sealed::check(row.get(0)?).ok_or(WriteCause::UnreadableChunk)?)?;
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
