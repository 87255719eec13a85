//! What came of opening some files.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::assigned_columns::TableColumns;
use super::error::{BrowserLimit, Cause, Error};
use super::{other_files, worded_errors};
use crate::model::{Arrangement, Source, SourceId};

/// One bad file does not keep the others from opening, so there may be both sources and failures.
#[derive(Default, Serialize, Deserialize)]
pub struct Opened {
    pub sources: Vec<Source>,
    /// What was saved with the sources. Its ids are positions in `sources`.
    pub arrangements: Vec<Arrangement>,
    #[serde(with = "worded_errors")]
    pub failures: Vec<Error>,
    /// What the files are that are no trace or log, in one message for each opened folder.
    #[serde(with = "worded_errors")]
    pub skipped: Vec<Error>,
    /// The tables that failed or were skipped, and may open once their columns are assigned.
    pub unread_tables: Vec<TableColumns>,
}

impl Opened {
    /// Nothing was opened, since the paths are more than a browser can take.
    pub fn refused(paths: &[PathBuf], limit: BrowserLimit) -> Self {
        let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let all_names = PathBuf::from(names.join(", "));

        Self {
            failures: vec![Error::new(&all_names, Cause::BeyondBrowser(limit))],
            ..Self::default()
        }
    }

    /// The path of a lesson or scenario that was opened by itself. The readers recognise one, and
    /// refuse it.
    pub fn teaching_material(&self, paths: &[PathBuf]) -> Option<PathBuf> {
        if let [path] = paths
            && let [failure] = self.failures.as_slice()
            && failure.is_teaching_material()
            && failure.path() == path
        {
            return Some(path.clone());
        }
        None
    }

    pub(super) fn append(&mut self, later: Self) {
        let first_position = self.sources.len() as u32;
        for arrangement in later.arrangements {
            let moved = arrangement.renumbered(|id| Some(SourceId(first_position + id.0)));
            self.arrangements.push(moved);
        }

        self.sources.extend(later.sources);
        self.failures.extend(later.failures);
        self.skipped.extend(later.skipped);
        self.unread_tables.extend(later.unread_tables);
    }

    /// Fails a folder or an archive of which nothing opened, with what it holds instead.
    pub(super) fn fail_if_nothing_under(&mut self, folder: &Path) {
        if !self.has_outcome_under(folder) {
            let files = self.take_skipped_under(folder);
            self.failures.push(other_files::nothing_in(folder, &files));
        }
    }

    /// Puts one message for each of the `paths` in the place of those for its skipped files.
    pub(super) fn sum_up_skipped(&mut self, paths: &[PathBuf]) {
        let mut messages = Vec::new();
        for path in paths {
            let files = self.take_skipped_under(path);
            messages.extend(other_files::skipped_in(path, files));
        }
        self.skipped.extend(messages);
    }

    fn take_skipped_under(&mut self, folder: &Path) -> Vec<Error> {
        let is_under = |file: &mut Error| file.path().starts_with(folder);
        self.skipped.extract_if(.., is_under).collect()
    }

    /// Whether any file under `folder` gave a source or a failure.
    fn has_outcome_under(&self, folder: &Path) -> bool {
        let is_under = |path: &Path| path.starts_with(folder);

        self.sources.iter().any(|source| is_under(&source.path))
            || self.failures.iter().any(|failure| is_under(failure.path()))
    }
}
