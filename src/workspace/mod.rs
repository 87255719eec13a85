//! The one way from opened files to an analysis, under the window, the command line and the
//! library.
//!
//! ```text
//! Opener::open ──> Opened ──> Workspace::add ──> Workspace::analyse ──> Analysis
//!                  sources    ids, what was saved
//!                             with them, options
//! ```

mod category_rules;
mod declare;
mod in_pieces;
mod large_sources;
mod options;
mod run_names;
mod sweep;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

pub use category_rules::read_categories;
pub use declare::OptionError;
pub use large_sources::{LargeSources, Reading, USUAL_COLUMNS, most_records_in_view};
pub use options::{FileOffset, ForLogs, Options, ProcessCap, StreamName};
pub use sweep::SweepOrigin;

use serde::{Deserialize, Serialize};

use crate::analysis::{Analysis, clock_corrections};
use crate::harmonize::Sources;
use crate::import::Opened;
use crate::model::{Declarations, LaneSettings, Note, SavedView, Source, SourceId};
use crate::platform;

/// The open sources, and what the user has declared about them. A clone shares the sources' data.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Workspace {
    sources: Sources,
    pub declarations: Declarations,
    next_id: u32,
}

/// What came of adding files to a workspace.
#[derive(Default)]
pub struct Added {
    pub new_source_count: usize,
    /// The file names of the sources that were left out, since their files were open before.
    pub already_open: Vec<String>,
    /// Where the window stood when the file was saved, if that file is now all that is open.
    pub saved_view: Option<SavedView>,
    pub option_errors: Vec<OptionError>,
}

impl Workspace {
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Takes in what opening `paths` gave, and applies first what was saved with it and then the
    /// options.
    ///
    /// Saved notes and lane settings go to `lanes`, since changing those needs no new analysis.
    pub fn add(
        &mut self,
        opened: Opened,
        paths: &[PathBuf],
        options: &Options,
        lanes: &mut LaneSettings,
    ) -> Added {
        let mut added = Added::default();
        let earlier_files = self.real_paths();

        // What was saved names each source by its position among those opened.
        let mut id_by_position = BTreeMap::new();
        for (position, mut source) in opened.sources.into_iter().enumerate() {
            if real_path(&source).is_some_and(|path| earlier_files.contains(&path)) {
                added.already_open.push(source.file_name());
                continue;
            }

            let id = self.new_id();
            for note in std::mem::take(&mut source.exported_notes) {
                lanes.notes.push(Note {
                    source: id,
                    span: note.span,
                    text: note.text,
                });
            }
            self.put(id, Arc::new(source));
            id_by_position.insert(SourceId(position as u32), id);
        }

        added.new_source_count = id_by_position.len();
        if added.new_source_count == 0 {
            return added;
        }

        let is_all_that_is_open =
            self.sources.len() == added.new_source_count && self.is_from_one_file();
        for saved in opened.arrangements {
            if is_all_that_is_open {
                added.saved_view = saved.view;
            }

            let saved = saved.renumbered(|position| id_by_position.get(&position).copied());
            saved.apply(&mut self.declarations, lanes);
        }

        run_names::name_runs(paths, &self.sources, &mut self.declarations.runs);
        added.option_errors = declare::declare(options, &self.sources, &mut self.declarations);
        let has_parts = self.sources.values().any(|source| source.part.is_some());
        if options.aligns_ranks && has_parts {
            added.option_errors.push(OptionError::TooLargeToAlign);
        } else if options.aligns_ranks && !self.align_ranks(&self.analyse()) {
            added.option_errors.push(OptionError::NoClocksToAlign);
        }
        added
    }

    pub fn analyse(&self) -> Analysis {
        Analysis::new(&self.sources, &self.declarations)
    }

    /// Moves sources so that their collectives end together. Says whether any could be measured.
    pub fn align_ranks(&mut self, analysis: &Analysis) -> bool {
        let mut has_corrections = false;
        for job in analysis.jobs() {
            for correction in clock_corrections(&analysis.timeline, job) {
                if correction.is_significant() {
                    self.declarations
                        .accept_fit(correction.source, correction.fit);
                }
                has_corrections = true;
            }
        }
        has_corrections
    }

    /// An id that no source of this workspace has had.
    pub fn new_id(&mut self) -> SourceId {
        let id = SourceId(self.next_id);
        self.next_id += 1;
        id
    }

    /// Adds or replaces a source that comes from no file, such as a running recording or a
    /// simulation.
    pub fn put(&mut self, id: SourceId, source: Arc<Source>) {
        self.sources.insert(id, source);
    }

    pub fn close(&mut self, id: SourceId) {
        self.sources.remove(&id);
    }

    /// Ids are not used again, so nothing that still holds one can mistake a new source for a
    /// closed one.
    pub fn close_all(&mut self) {
        self.sources.clear();
        self.declarations = Declarations {
            categories: self.declarations.categories.clone(),
            ..Declarations::default()
        };
    }

    /// Makes each source a run of its own, for a comparison of files that were opened as one
    /// folder.
    pub fn make_each_source_a_run(&mut self) {
        let paths: Vec<PathBuf> = self
            .sources
            .values()
            .map(|source| source.path.clone())
            .collect();

        self.declarations.runs.clear();
        run_names::name_runs(&paths, &self.sources, &mut self.declarations.runs);
    }

    fn real_paths(&self) -> BTreeSet<PathBuf> {
        self.sources
            .values()
            .filter_map(|source| real_path(source))
            .collect()
    }

    fn is_from_one_file(&self) -> bool {
        let files: BTreeSet<_> = self.sources.values().map(|source| source.file()).collect();
        files.len() == 1
    }
}

fn real_path(source: &Source) -> Option<PathBuf> {
    platform::real_path(source.file())
}
