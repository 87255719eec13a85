//! The open sources, what the user says about them, and their analysis.
//!
//! Analysing takes time, so the analysis on show lags behind the sources. Every change makes a new
//! revision, and what has to happen when a change becomes visible, such as fitting the view, is
//! noted with its revision and waits for an analysis at least that new.
//!
//! ```text
//! revision   1         2 (refit)  3
//! analysing  [── 1 ─────────────────][── 3 ──────]
//! on show    none                    1            3, and the view is fitted
//! ```

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::declaring;
use crate::analysis::Analysis;
use crate::harmonize::{Sources, Timeline};
use crate::import::{Opened, TableColumns};
use crate::model::{
    Declarations, LaneSettings, Note, SavedView, Source, SourceId, Span, WarningKind,
};
use crate::store::EXTENSION;
use crate::text::counted;
use crate::ui::action::Declaration;
use crate::ui::background::{Background, Computation};
use crate::ui::jobs::Analysed;
use crate::ui::paths::suggested_beside;
use crate::workspace::{Options, Workspace};

/// Counts the changes to a document.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Revision(u64);

#[derive(Default)]
pub struct Document {
    workspace: Workspace,
    /// Messages about what did not open or start.
    pub problems: Vec<String>,
    /// Messages about the files in opened folders that are no traces or logs.
    skipped: Vec<String>,
    /// The tables that may open once their columns are assigned.
    unread_tables: Vec<TableColumns>,
    /// The notes that are in a file.
    saved_notes: Vec<Note>,
    /// The file that all open sources were last saved in.
    saved_as: Option<PathBuf>,
    /// The files and folders that the user chose.
    opened_paths: Vec<PathBuf>,
    /// A recording that is open as its live view, which may lack parts of its file.
    live_view: Option<SourceId>,

    revision: Revision,
    /// The last revision that did more than put other parts of large files in memory.
    arranged_at: Revision,
    analysing: Computation<Revision, Analysed>,
    shown: Option<Analysed>,
    shown_revision: Revision,

    /// The revision that moves time's zero and so needs a new view, and the command line's options.
    refit_at: Option<(Revision, Options)>,
    /// Takes the place of that new view.
    saved_view: Option<SavedView>,
    /// The revision from which on all sources are new ones.
    renewed_at: Option<Revision>,
}

/// An analysis that has just come on show, and what that calls for.
pub struct NewAnalysis {
    pub analysis: Arc<Analysis>,
    /// The analysis that was on show before.
    pub earlier: Option<Arc<Analysis>>,
    /// Whether none of its sources was in the earlier analysis.
    pub is_renewed: bool,
    pub refit: Option<Refit>,
}

/// The view has to be set anew.
pub struct Refit {
    /// The range that the command line chose.
    pub range: Option<Span>,
    pub saved_view: Option<SavedView>,
}

impl Document {
    pub fn sources(&self) -> &Sources {
        self.workspace.sources()
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn arranged_at(&self) -> Revision {
        self.arranged_at
    }

    pub fn declarations(&self) -> &Declarations {
        &self.workspace.declarations
    }

    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    pub fn unread_tables(&self) -> &[TableColumns] {
        &self.unread_tables
    }

    pub fn has(&self, source: SourceId) -> bool {
        self.sources().contains_key(&source)
    }

    pub fn has_live_view(&self) -> bool {
        self.live_view.is_some_and(|id| self.has(id))
    }

    /// Whether the note is on an open source and in no file.
    pub fn is_unsaved(&self, note: &Note) -> bool {
        self.has(note.source) && !self.saved_notes.contains(note)
    }

    pub fn note_save(&mut self, path: PathBuf, notes: Vec<Note>) {
        self.saved_as = Some(path);
        self.saved_notes = notes;
    }

    pub fn saved_as(&self) -> Option<&Path> {
        self.saved_as.as_deref()
    }

    /// The file of the last save, or else a path beside the first source, and under its name. A
    /// folder that was opened stands for its files, since a copy in it would open with them.
    pub fn suggested_save_path(&self) -> PathBuf {
        if let Some(path) = &self.saved_as {
            return path.clone();
        }
        let Some(first) = self.sources().values().next() else {
            return PathBuf::from("trace").with_extension(EXTENSION);
        };

        match self.opened_folder_with(first.file()) {
            Some(folder) => folder.with_added_extension(EXTENSION),
            None => suggested_beside(first.file()).with_extension(EXTENSION),
        }
    }

    fn opened_folder_with(&self, file: &Path) -> Option<PathBuf> {
        let holds_file = |path: &&PathBuf| *path != file && file.starts_with(path);
        let outermost = self.opened_paths.iter().filter(holds_file).min()?;

        // `/` and `..` have no name to give.
        let folder = suggested_beside(outermost);
        folder.file_name().is_some().then_some(folder)
    }

    /// The analysis on show. A newer one may be on its way.
    pub fn analysis(&self) -> Option<&Analysis> {
        Some(&self.shown.as_ref()?.analysis)
    }

    /// The analysis on show, for a task to keep.
    pub fn shared_analysis(&self) -> Option<Arc<Analysis>> {
        Some(self.shown.as_ref()?.analysis.clone())
    }

    /// The analysis on show, for a job to keep.
    pub fn analysed(&self) -> Option<Analysed> {
        self.shown.clone()
    }

    pub fn timeline(&self) -> Option<&Timeline> {
        self.analysis().map(|analysis| &analysis.timeline)
    }

    pub fn shown_revision(&self) -> Revision {
        self.shown_revision
    }

    /// Whether the analysis on show has all changes in it.
    pub fn is_up_to_date(&self) -> bool {
        self.shown_revision == self.revision
    }

    pub fn is_analysing(&self) -> bool {
        self.analysing.is_running()
    }

    pub fn new_source_id(&mut self) -> SourceId {
        self.workspace.new_id()
    }

    /// Takes in what opening `paths` gave, and returns whether a source was new.
    pub fn add(
        &mut self,
        opened: Opened,
        paths: &[PathBuf],
        options: Options,
        lanes: &mut LaneSettings,
    ) -> bool {
        self.problems = opened.failures.iter().map(ToString::to_string).collect();
        self.skipped
            .extend(opened.skipped.iter().map(ToString::to_string));
        self.unread_tables
            .retain(|table| !opened.unread_tables.contains(table));
        self.unread_tables
            .splice(0..0, opened.unread_tables.iter().cloned());

        let earlier_note_count = lanes.notes.len();
        let has_saved_file = !opened.arrangements.is_empty();
        let added = self.workspace.add(opened, paths, &options, lanes);

        if let Some(name) = added.already_open.first() {
            let files = counted(added.already_open.len(), "file");
            self.problems.push(format!(
                "{files} already open, such as {name}. Close a source in Sources to read it anew."
            ));
        }
        if added.new_source_count == 0 {
            return false;
        }

        self.saved_as = None;
        self.opened_paths.extend_from_slice(paths);
        if has_saved_file {
            self.saved_view = added.saved_view;
        }
        self.saved_notes
            .extend_from_slice(&lanes.notes[earlier_note_count..]);
        self.problems
            .extend(added.option_errors.iter().map(ToString::to_string));

        self.revise();
        self.refit_at = Some((self.revision, options));
        true
    }

    /// Takes the table at `path` from what opened, in the place of an earlier reading of it. Returns
    /// whether it opened.
    pub fn put_table(&mut self, path: &Path, opened: Opened) -> bool {
        let mut sources = opened.sources.into_iter();
        let Some(source) = sources.find(|source| source.path == path) else {
            self.problems = opened.failures.iter().map(ToString::to_string).collect();
            return false;
        };

        let earlier = self.sources().iter().find(|(_, open)| open.path == path);
        let id = match earlier {
            Some((&id, _)) => id,
            None => self.new_source_id(),
        };
        self.workspace.put(id, Arc::new(source));
        self.unread_tables.retain(|table| table.path != path);
        self.problems.clear();

        self.revise();
        self.refit_view();
        true
    }

    /// Adds or replaces the live view of a running recording.
    pub fn put_live_view(&mut self, id: SourceId, snapshot: Source) {
        self.workspace.put(id, Arc::new(snapshot));
        self.live_view = Some(id);
        self.revise();
    }

    /// Puts the file of a running recording in the place of the latest part, until the next snapshot.
    pub fn put_recording_so_far(&mut self, id: SourceId, mut source: Source) {
        // The file lacks its end only because that is still to come.
        source.warnings.remove(WarningKind::Truncated);
        self.put_live_view(id, source);
    }

    /// Puts other parts of the large sources in memory.
    pub fn put_parts(&mut self, parts: Sources) {
        for (id, mut source) in parts {
            if self.live_view == Some(id) {
                let warnings = &mut Arc::make_mut(&mut source).warnings;
                warnings.remove(WarningKind::Truncated);
            }
            self.workspace.put(id, source);
        }
        self.revision.0 += 1;
    }

    /// Puts the whole file of a finished recording in the place of its live view.
    pub fn complete_recording(&mut self, id: SourceId, whole: Source) {
        self.workspace.put(id, Arc::new(whole));
        self.live_view = None;
        self.revise();
    }

    /// Puts a simulation in the place of all that is open, to be shown from `visible`.
    ///
    /// The analysis on show stays until that of the simulation arrives, so that nothing flickers.
    pub fn begin_simulation(&mut self, source: Arc<Source>, visible: Span) -> SourceId {
        let shown = self.shown.take();
        self.close_all();
        self.shown = shown;

        let id = self.new_source_id();
        self.put_simulation(id, source);
        self.renewed_at = Some(self.revision);
        self.saved_view = Some(SavedView {
            visible,
            range: None,
            scroll: 0.0,
        });
        self.refit_view();
        id
    }

    /// Replaces a simulation with that of a changed scenario.
    pub fn put_simulation(&mut self, id: SourceId, source: Arc<Source>) {
        self.workspace.put(id, source);
        self.revise();
    }

    pub fn close(&mut self, id: SourceId) {
        self.workspace.close(id);
        self.saved_as = None;
        self.revise();
        self.refit_view();
    }

    /// Source ids and revisions count on, so that no old one is mistaken for a new one.
    pub fn close_all(&mut self) {
        let mut workspace = std::mem::take(&mut self.workspace);
        workspace.close_all();

        *self = Self {
            workspace,
            revision: self.revision,
            shown_revision: self.shown_revision,
            ..Self::default()
        };
    }

    pub fn declare(&mut self, declaration: Declaration) {
        let shown = self.shown.as_ref().map(|shown| &*shown.analysis);
        if declaration == Declaration::AlignStarts && shown.is_none() {
            return;
        }

        let moves_zero = declaring::moves_zero(&declaration);
        declaring::declare(&mut self.workspace, shown, declaration);

        self.revise();
        if moves_zero {
            self.refit_view();
        }
    }

    pub fn restore_declarations(&mut self, declarations: Declarations) {
        self.workspace.declarations = declarations;
        self.revise();
    }

    /// Has the view fitted anew once the last change is on show.
    pub fn refit_view(&mut self) {
        self.refit_at = Some((self.revision, Options::default()));
    }

    fn revise(&mut self) {
        self.revision.0 += 1;
        self.arranged_at = self.revision;
    }

    /// Keeps an analysis of the latest revision under way, and puts a finished one on show.
    pub fn poll_analysis(&mut self, background: &Background) -> Option<NewAnalysis> {
        if self.sources().is_empty() {
            return None;
        }

        self.analysing
            .follow(background, "Analysing", self.revision, |_| {
                let workspace = self.workspace.clone();
                move || {
                    let analysed = Analysed::from(workspace);
                    analysed.analysis.prepare_for_drawing();
                    analysed
                }
            });

        let &(revision, ref analysed) = self.analysing.latest()?;
        if revision == self.shown_revision {
            return None;
        }

        let analysis = analysed.analysis.clone();
        let earlier = self.shown.replace(analysed.clone());
        self.shown_revision = revision;
        let renewed_at = self.renewed_at.take_if(|due| *due <= revision);
        Some(NewAnalysis {
            earlier: earlier.map(|earlier| earlier.analysis),
            is_renewed: renewed_at.is_some(),
            refit: self.take_due_refit(&analysis.timeline),
            analysis,
        })
    }

    fn take_due_refit(&mut self, timeline: &Timeline) -> Option<Refit> {
        let shown = self.shown_revision;
        let (_, options) = self.refit_at.take_if(|(due, _)| *due <= shown)?;

        let range = if options.has_range() {
            Some(options.range_or(timeline.first_view()))
        } else {
            None
        };
        Some(Refit {
            range,
            saved_view: self.saved_view.take(),
        })
    }
}
