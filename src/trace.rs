//! The library's entry point.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::{Analysis, Summary};
use crate::harmonize::Sources;
use crate::import::{Error, Opener};
use crate::model::{Arrangement, Declarations, LaneSettings, Source, SourceId, Span};

/// Traces and logs on one timeline.
pub struct Trace {
    analysis: Analysis,
}

impl Trace {
    /// Reads files, and folders with all the traces and logs in them.
    ///
    /// # Errors
    /// The first path that cannot be read. Damage that leaves a file usable is a warning in the summary instead.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let paths: Vec<PathBuf> = paths
            .into_iter()
            .map(|path| path.as_ref().to_owned())
            .collect();
        let opened = Opener::default().open(&paths);
        if let Some(failure) = opened.failures.into_iter().next() {
            return Err(failure);
        }
        let (sources, declarations, _) = arranged(opened.sources, opened.arrangements);
        Ok(Self {
            analysis: Analysis::new(&sources, &declarations),
        })
    }

    /// What `gpulanes summary --json` prints.
    pub fn summary(&self) -> Summary {
        Summary::new(&self.analysis, Span::ALL)
    }
}

impl std::fmt::Debug for Trace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let paths: Vec<_> = self
            .analysis
            .timeline
            .sources
            .values()
            .map(|placed| &placed.source.path)
            .collect();
        f.debug_tuple("Trace").field(&paths).finish()
    }
}

/// Numbers the sources, and applies what was saved with them.
pub(crate) fn arranged(
    sources: Vec<Source>,
    saved: Vec<Arrangement>,
) -> (Sources, Declarations, LaneSettings) {
    let (mut declarations, mut lanes) = Default::default();
    saved
        .into_iter()
        .for_each(|arrangement| arrangement.apply(&mut declarations, &mut lanes));
    (
        (0..)
            .map(SourceId)
            .zip(sources.into_iter().map(Arc::new))
            .collect(),
        declarations,
        lanes,
    )
}
