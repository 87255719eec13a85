//! The file of a running recording, which must be readable whenever the recorder is stopped.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::chunk::Chunk;
use super::codec::encode;
use super::compact::{compact, is_small};
use super::table::{ChunkTable, UnpublishedFile};
use super::write_error::{WriteCause, WriteError};
use crate::files::IfExists;

const SYNC_PERIOD: Duration = Duration::from_secs(5);
/// Small chunks are merged if they make up more than one part in this many of the file.
const MERGING_PARTS: usize = 10;

pub struct Writer {
    table: ChunkTable,
    path: PathBuf,
    /// Tells at the end whether `path` still names this file.
    identity: same_file::Handle,
    syncer: DiskSyncer,
    has_failed_chunk: bool,
    /// The packed size of all chunks, and of the small ones among them.
    all_bytes: usize,
    small_bytes: usize,
}

impl Writer {
    /// Fails as [`Self::create`] would, but leaves nothing behind.
    pub fn check(path: &Path, if_exists: IfExists) -> Result<(), WriteError> {
        UnpublishedFile::create(path).map_err(|cause| cause.at(path))?;

        if matches!(if_exists, IfExists::Fail) && path.symlink_metadata().is_ok() {
            return Err(WriteCause::Exists.at(path));
        }
        Ok(())
    }

    pub fn create(path: &Path, if_exists: IfExists) -> Result<Self, WriteError> {
        Self::try_create(path, if_exists).map_err(|cause| cause.at(path))
    }

    fn try_create(path: &Path, if_exists: IfExists) -> Result<Self, WriteCause> {
        // The new file takes the old one's mode, so it would be replaced and then not be writable.
        if matches!(if_exists, IfExists::Replace) && path.is_file() {
            File::options().write(true).open(path)?;
        }
        UnpublishedFile::create(path)?.publish(if_exists)?;

        let syncer = DiskSyncer::start(File::options().write(true).open(path)?);
        Ok(Self {
            table: ChunkTable::open(path)?,
            path: path.to_owned(),
            identity: same_file::Handle::from_path(path)?,
            syncer,
            has_failed_chunk: false,
            all_bytes: 0,
            small_bytes: 0,
        })
    }

    /// Lets a test have many blocks of the overview in a small file.
    #[cfg(test)]
    pub fn with_block_records(mut self, block_records: usize) -> Self {
        self.table.block_records = block_records;
        self
    }

    /// After a failure the file is as it was, and a later chunk may fit again.
    pub fn append(&mut self, chunk: &Chunk) -> Result<(), WriteError> {
        let outcome = self.try_append(chunk);
        self.has_failed_chunk |= outcome.is_err();

        self.syncer.sync_if_due();
        outcome.map_err(|cause| cause.at(&self.path))
    }

    fn try_append(&mut self, chunk: &Chunk) -> Result<(), WriteCause> {
        let sealed = encode(chunk, 0)?;

        let packed_size = sealed.bytes().len();
        self.all_bytes += packed_size;
        if is_small(&sealed) {
            self.small_bytes += packed_size;
        }
        self.table.insert(chunk, sealed)
    }

    /// Waits for the disk, and merges the small chunks if that is worth it.
    pub fn close(self) -> Result<(), WriteError> {
        let path = &self.path;
        if let Err(error) = self.syncer.finish() {
            return Err(WriteCause::from(error).at(path));
        }
        if !is_still_at(path, self.identity) {
            return Err(WriteCause::Moved.at(path));
        }

        // Merging renumbers the chunks, which would hide the gap that a failed one leaves.
        let is_worth_merging = self.small_bytes * MERGING_PARTS > self.all_bytes;
        if self.has_failed_chunk || !is_worth_merging {
            return Ok(());
        }

        // Merging needs room for a second copy. Without that, the file is just as good unmerged.
        if let Err(cause) = compact(self.table, path) {
            log::debug!("small chunks are left unmerged: {}", cause.at(path));
        }
        Ok(())
    }
}

fn is_still_at(path: &Path, file: same_file::Handle) -> bool {
    same_file::Handle::from_path(path).is_ok_and(|there| there == file)
}

/// Flushes the file to the disk now and then. Waiting for the disk would hold up the recorder, so
/// a thread does it.
struct DiskSyncer {
    requests: SyncSender<()>,
    requested_at: Instant,
    /// Ends with the first error that it met.
    thread: JoinHandle<io::Result<()>>,
}

impl DiskSyncer {
    fn start(file: File) -> Self {
        let (requests, inbox) = sync_channel(1);
        let thread = std::thread::spawn(move || {
            let mut outcome = Ok(());
            for () in inbox {
                outcome = outcome.and(file.sync_data());
            }
            outcome.and(file.sync_all())
        });

        Self {
            requests,
            requested_at: Instant::now(),
            thread,
        }
    }

    /// Does nothing while an earlier request is still waiting.
    fn sync_if_due(&mut self) {
        if self.requested_at.elapsed() > SYNC_PERIOD && self.requests.try_send(()).is_ok() {
            self.requested_at = Instant::now();
        }
    }

    fn finish(self) -> io::Result<()> {
        // Closing the channel ends the thread's loop.
        drop(self.requests);

        self.thread.join().unwrap_or_else(|_| {
            log::warn!("the thread that flushes the recording panicked");
            Ok(())
        })
    }
}
