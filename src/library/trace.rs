//! Open traces, and their summary.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::errors::{InvalidOption, OpenError};
use super::read_options::ReadOptions;
use crate::analysis::{Analysis, Results};
use crate::import::{Error, Opener};
use crate::model::{LaneSettings, Span};
use crate::summary::Summary;
use crate::workspace::{Added, Options, Workspace};

/// Traces and logs on one timeline.
pub struct Trace {
    analysis: Analysis,
}

impl Trace {
    /// Reads files, and folders with all the traces and logs in them.
    ///
    /// # Errors
    /// The first path that cannot be read. Damage that leaves a file usable is a warning in the
    /// summary instead.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let mut workspace = Workspace::default();
        read_into(&mut workspace, paths, &Options::default())?;

        Ok(Self {
            analysis: workspace.analyse(),
        })
    }

    /// Reads as [`Trace::open`] does, with offsets, caps and the other reading options.
    ///
    /// # Errors
    /// The first path that cannot be read, or the first option that cannot be applied.
    pub fn open_with(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        options: &ReadOptions,
    ) -> Result<Self, OpenError> {
        let mut workspace = Workspace::default();
        let added = read_into(&mut workspace, paths, options.checked()?)?;

        if let Some(error) = added.option_errors.first() {
            return Err(InvalidOption {
                message: error.to_string(),
            }
            .into());
        }
        Ok(Self {
            analysis: workspace.analyse(),
        })
    }

    /// What `gpulanes summary --json` prints.
    pub fn summary(&self) -> Summary {
        Summary::new(&self.analysis, &Results::new(&self.analysis, Span::ALL))
    }

    /// What it prints with `--from` and `--to`: nanoseconds after the start of the earliest source.
    ///
    /// `i64::MIN` and `i64::MAX` leave an end open. A range that ends before it starts is empty.
    pub fn summary_of_range(&self, range: Range<i64>) -> Summary {
        let end = range.end.max(range.start);

        let results = Results::new(&self.analysis, Span::new(range.start, end));
        Summary::new(&self.analysis, &results)
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sources = self.analysis.timeline.open_sources();
        let paths: Vec<_> = sources.map(|source| &source.path).collect();

        formatter.debug_tuple("Trace").field(&paths).finish()
    }
}

fn read_into(
    workspace: &mut Workspace,
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    options: &Options,
) -> Result<Added, Error> {
    let paths: Vec<PathBuf> = paths
        .into_iter()
        .map(|path| path.as_ref().to_owned())
        .collect();

    let mut opened = Opener::with_nsys(options.nsys.clone())
        .with_columns(&options.columns)
        .open(&paths);
    if !opened.failures.is_empty() {
        return Err(opened.failures.remove(0));
    }

    // The library draws no lanes, so their saved settings are dropped.
    Ok(workspace.add(opened, &paths, options, &mut LaneSettings::default()))
}
