//! All that has been watched, in a private temporary file, so that the view can go back to the start.
//!
//! Watching goes on if the disk fails. The file is then given up, and the latest part is left.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, anyhow, ensure};

use crate::files::{IfExists, PrivateFolder};
use crate::import::{ByteSource, Opener};
use crate::model::Source;
use crate::store::{Chunk, PartLimits, Writer};

/// What a source that is only watched is called.
pub const NAME_OF_WATCHED: &str = "live";
const FILE_NAME: &str = "history";

/// A window may stay open for weeks, and others need the temporary folder too.
const MOST_BYTES: u64 = 2 << 30;

/// A clone shares the file, which is removed with the last clone and the last reader.
#[derive(Clone, Default)]
pub struct WatchHistory {
    /// Absent before the first chunk, and once the file is given up.
    folder: Arc<Mutex<Option<Arc<PrivateFolder>>>>,
}

impl WatchHistory {
    /// Absent unless it has all that was watched so far.
    pub fn file(&self) -> Option<ByteSource> {
        let folder = self.lock_folder().clone()?;
        let path = path_in(&folder);
        Some(ByteSource::in_scratch(NAME_OF_WATCHED.into(), path, folder))
    }

    /// Reads the file, in parts if it is large.
    pub fn read(&self, limits: PartLimits) -> Option<Source> {
        let mut opener = Opener::default();
        opener.part_limits = Some(limits);

        let mut opened = opener.open_file(self.file()?);
        opened.sources.pop()
    }

    fn lock_folder(&self) -> MutexGuard<'_, Option<Arc<PrivateFolder>>> {
        self.folder.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn path_in(folder: &PrivateFolder) -> PathBuf {
    folder.path().join(FILE_NAME)
}

/// The recorder's end of a history.
pub struct HistoryWriter {
    history: WatchHistory,
    /// Where its folder is made.
    place: PathBuf,
    writer: Option<Writer>,
    most_bytes: u64,
    is_given_up: bool,
}

impl HistoryWriter {
    pub fn new(history: WatchHistory, place: PathBuf) -> Self {
        Self {
            history,
            place,
            writer: None,
            most_bytes: MOST_BYTES,
            is_given_up: false,
        }
    }

    /// Fails at most once, since it then removes the file and ignores all later chunks.
    pub fn append(&mut self, chunk: &Chunk) -> Result<()> {
        if self.is_given_up {
            return Ok(());
        }

        let outcome = self.write(chunk);
        if outcome.is_err() {
            self.is_given_up = true;
            *self.history.lock_folder() = None;
        }
        outcome
    }

    fn write(&mut self, chunk: &Chunk) -> Result<()> {
        // It is put back only after a success, so that a failure closes the file.
        let mut writer = match self.writer.take() {
            Some(writer) => writer,
            None => self.create_file()?,
        };
        writer.append(chunk)?;

        let size = self.history.file().map_or(0, |file| file.size());
        ensure!(
            size <= self.most_bytes,
            "it has reached its limit of {} GiB",
            self.most_bytes >> 30
        );

        // `close` would merge the small chunks, which a temporary file is not worth.
        if !chunk.is_last {
            self.writer = Some(writer);
        }
        Ok(())
    }

    fn create_file(&self) -> Result<Writer> {
        let folder = PrivateFolder::create_in(&self.place)
            .map_err(|error| anyhow!("{error:#}. Set TMPDIR to a folder that can be written"))?;
        let writer = Writer::create(&path_in(&folder), IfExists::Fail)?;

        *self.history.lock_folder() = Some(Arc::new(folder));
        Ok(writer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_history_with_a_gap_is_never_offered() {
        let folder = tempfile::tempdir().unwrap();
        let place = folder.path().join("missing at first");
        let history = WatchHistory::default();
        let mut writer = HistoryWriter::new(history.clone(), place.clone());

        assert!(writer.append(&Chunk::default()).is_err());
        std::fs::create_dir(&place).unwrap();
        assert!(writer.append(&Chunk::default()).is_ok());

        assert!(history.file().is_none());
        assert_eq!(place.read_dir().unwrap().count(), 0);
    }

    #[test]
    fn a_history_that_outgrows_its_limit_is_removed() {
        let folder = tempfile::tempdir().unwrap();
        let history = WatchHistory::default();
        let mut writer = HistoryWriter::new(history.clone(), folder.path().into());
        writer.append(&Chunk::default()).unwrap();

        writer.most_bytes = history.file().unwrap().size() - 1;
        assert!(writer.append(&Chunk::default()).is_err());

        assert!(history.file().is_none());
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
