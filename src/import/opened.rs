//! What came of opening some files.

use std::path::Path;

use super::error::Error;
use crate::model::{Arrangement, Source, SourceId};

/// One bad file does not keep the others from opening, so there may be both sources and failures.
#[derive(Default)]
pub struct Opened {
    pub sources: Vec<Source>,
    /// What was saved with the sources. Its ids are positions in `sources`.
    pub arrangements: Vec<Arrangement>,
    pub failures: Vec<Error>,
    /// Files in an opened folder that are no trace or log.
    pub skipped: Vec<Error>,
}

impl Opened {
    pub(super) fn append(&mut self, later: Self) {
        let first_position = self.sources.len() as u32;
        for arrangement in later.arrangements {
            let moved = arrangement.renumbered(|id| Some(SourceId(first_position + id.0)));
            self.arrangements.push(moved);
        }

        self.sources.extend(later.sources);
        self.failures.extend(later.failures);
        self.skipped.extend(later.skipped);
    }

    /// Whether any file under `folder` gave a source or a failure.
    pub(super) fn has_outcome_under(&self, folder: &Path) -> bool {
        let is_under = |path: &Path| path.starts_with(folder);

        self.sources.iter().any(|source| is_under(&source.path))
            || self.failures.iter().any(|failure| is_under(failure.path()))
    }
}
