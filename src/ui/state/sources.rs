//! Opening and closing sources, and declarations about them.

use std::sync::Arc;

use egui::{Context, ViewportCommand};

use super::State;
use crate::analysis::Analysis;
use crate::harmonize::{Placed, Sources};
use crate::import::Opened;
use crate::model::{LaneSettings, Note, SavedView, Source, SourceId, Span, Viewport};
use crate::text::counted;
use crate::ui::action::{Declaration, FileAction};
use crate::ui::derived::Derived;
use crate::ui::loader::{Purpose, Request};
use crate::ui::navigation::Navigation;
use crate::ui::task::Task;
use crate::workspace::{Options, Workspace};

/// The open sources and what the user says about them.
#[derive(Default)]
pub struct Document {
    pub workspace: Workspace,
    /// Messages about the paths that did not open.
    pub problems: Vec<String>,
    /// The files in opened folders that are no traces or logs.
    pub skipped: Vec<String>,
    revision: u64,
    analysis: Task<u64, Arc<Analysis>>,
    /// The revision that moves time's zero and so needs a new view, with the range that the command line chose.
    refit: Option<(u64, Options)>,
    /// Takes the place of that view.
    saved_view: Option<SavedView>,
    /// The notes that are in a file.
    pub saved_notes: Vec<Note>,
    /// A recording that is open as its live view, which may lack parts of its file.
    live_view: Option<SourceId>,
    /// The revision from which on the sources are all new. What was shown stays until then, so that nothing flickers.
    renewed_at: Option<u64>,
}

impl Document {
    pub fn sources(&self) -> &Sources {
        self.workspace.sources()
    }

    pub fn has(&self, source: SourceId) -> bool {
        self.sources().contains_key(&source)
    }

    pub(super) fn has_live_view(&self) -> bool {
        self.live_view.is_some_and(|id| self.has(id))
    }

    pub(super) fn new_id(&mut self) -> SourceId {
        self.workspace.new_id()
    }

    /// A newer state of a running recording.
    pub(super) fn put(&mut self, id: SourceId, source: Source) {
        self.workspace.put(id, Arc::new(source));
        self.live_view = Some(id);
        self.changed(None);
    }

    /// In place of an earlier run, or with no id in place of everything.
    pub(super) fn put_simulation(
        &mut self,
        id: Option<SourceId>,
        source: Arc<Source>,
        visible: Span,
    ) -> SourceId {
        if id.is_none() {
            let saved_view = Some(SavedView {
                visible,
                range: None,
                scroll: 0.0,
            });
            *self = Self {
                renewed_at: Some(self.revision + 1),
                saved_view,
                ..self.emptied()
            };
        }
        let own = id.unwrap_or_else(|| self.new_id());
        self.workspace.put(own, source);
        self.changed(id.is_none().then(Options::default));
        own
    }

    fn emptied(&self) -> Self {
        let mut workspace = self.workspace.clone();
        workspace.close_all();
        Self {
            workspace,
            revision: self.revision,
            ..Self::default()
        }
    }

    pub(super) fn is_shown_by(&self, revision: u64) -> bool {
        self.revision == revision
    }

    pub fn is_analysing(&self) -> bool {
        self.analysis.is_running()
    }

    fn changed(&mut self, refit: Option<Options>) {
        self.revision += 1;
        self.refit = refit
            .map(|options| (self.revision, options))
            .or(self.refit.take());
    }
}

impl State {
    pub(super) fn apply_file_action(&mut self, ctx: &Context, action: FileAction) {
        match action {
            FileAction::Choose { folders, replaces } => {
                self.loader.show_dialog(ctx, folders, replaces)
            }
            FileAction::ChooseSavePath if self.analysis.is_none() => {}
            FileAction::ChooseSavePath => self
                .loader
                .show_save_dialog(ctx, self.suggested_save_path()),
            FileAction::CancelLoading => self.loader.cancel(),
            // The panel lists a source until the analysis without it arrives.
            FileAction::Close(id) if !self.document.sources().contains_key(&id) => {}
            FileAction::Close(id) if self.document.sources().len() > 1 => {
                self.document.workspace.close(id);
                self.document.changed(Some(Options::default()));
            }
            FileAction::Close(_) | FileAction::CloseAll => {
                self.close_all();
                self.outcome = None;
                ctx.send_viewport_cmd(ViewportCommand::Title("gpulanes".into()));
            }
            FileAction::Quit => {
                self.is_quitting = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    pub(super) fn close_all(&mut self) {
        (self.document, self.playground, self.course) =
            (self.document.emptied(), Default::default(), None);
        (self.analysis, self.selected, self.range, self.scroll) = (None, None, None, 0.0);
        (self.derived, self.lane_settings) = (Derived::default(), LaneSettings::default());
        self.query.clear();
        self.instant = None;
    }

    pub(super) fn take_in(&mut self, ctx: &Context, request: Request, opened: Opened) {
        if let ([path], [failure]) = (&request.paths[..], &opened.failures[..])
            && failure.is_teaching_material()
            && failure.path() == path
        {
            return self.open_material(ctx, path.clone());
        }
        match request.purpose {
            Purpose::Lesson if self.course.is_none() => return,
            Purpose::Lesson => {
                let course = self.course.take();
                self.close_all();
                self.course = course;
            }
            Purpose::Complete { source, refits } => {
                return self.complete_recording(source, refits, opened);
            }
            // What is open stays if nothing comes to take its place, and so does a recording begun meanwhile.
            Purpose::Replace if !opened.sources.is_empty() && self.live.is_none() => {
                self.close_all();
                self.outcome = None;
            }
            _ => {}
        }
        let document = &mut self.document;
        document.problems = opened.failures.iter().map(ToString::to_string).collect();
        document
            .skipped
            .extend(opened.skipped.iter().map(ToString::to_string));
        for path in request.paths.iter().rev().filter(|path| {
            opened
                .sources
                .iter()
                .any(|source| source.path.starts_with(path))
        }) {
            self.settings.remember(path);
        }
        let noted = self.lane_settings.notes.len();
        let has_arrangement = !opened.arrangements.is_empty();
        let added = document.workspace.add(
            opened,
            &request.paths,
            &request.options,
            &mut self.lane_settings,
        );
        if let Some(name) = added.already_open.first() {
            document.problems.push(format!(
                "{} already open, such as {name}. Close a source in Sources to read it anew.",
                counted(added.already_open.len(), "file"),
            ));
        }
        if added.new_source_count == 0 {
            return;
        }
        if has_arrangement {
            document.saved_view = added.saved_view;
        }
        document
            .saved_notes
            .extend_from_slice(&self.lane_settings.notes[noted..]);
        document
            .problems
            .extend(added.option_errors.iter().map(ToString::to_string));
        document.changed(Some(request.options));
        self.dismissed.clear();
    }

    fn complete_recording(&mut self, id: SourceId, refits: bool, opened: Opened) {
        let document = &mut self.document;
        // Unless it has been closed meanwhile. One that ended at once never had a view.
        if document.has(id) || (document.sources().is_empty() && self.outcome.is_some()) {
            document
                .problems
                .extend(opened.failures.iter().map(ToString::to_string));
            for source in opened.sources.into_iter().take(1) {
                document.workspace.put(id, Arc::new(source));
                document.live_view = None;
                document.changed(refits.then(Options::default));
            }
        }
    }

    pub(super) fn follow_document(&mut self, ctx: &Context) {
        let document = &mut self.document;
        if document.sources().is_empty() {
            return;
        }
        document.analysis.follow(ctx, document.revision, |_| {
            let workspace = document.workspace.clone();
            move || Arc::new(workspace.analyse())
        });
        let Some((revision, analysis)) = document
            .analysis
            .latest()
            .filter(|(revision, _)| *revision != self.revision)
            .cloned()
        else {
            return;
        };
        let timeline = &analysis.timeline;
        if document
            .renewed_at
            .take_if(|renewed| *renewed <= revision)
            .is_some()
        {
            (self.lane_settings, self.selected, self.scroll) = (LaneSettings::default(), None, 0.0);
            self.query.clear();
        }
        let refit = document.refit.take_if(|(wanted, _)| *wanted <= revision);
        let mut first_shown = timeline
            .first_cluster()
            .filter(|_| refit.is_some() && timeline.clusters.len() > 1)
            .map(|cluster| cluster.sources[0]);
        if let Some((_, options)) = refit {
            self.instant = None;
            self.range = options
                .has_window()
                .then(|| options.window(timeline.first_view()));
            self.navigation = Navigation::starting_at(Viewport::fitted(
                self.range.unwrap_or(timeline.first_view()),
            ));
            if let Some(saved) = document.saved_view.take().filter(|_| self.range.is_none()) {
                (self.navigation, first_shown) =
                    (Navigation::starting_at(Viewport::new(saved.visible)), None);
                (self.range, self.scroll) = (
                    saved.range.filter(|range| range.duration() > 0),
                    saved.scroll.clamp(0.0, 1e9),
                );
            }
        }
        if let Some(earlier) = self.analysis.as_ref().map(|earlier| &earlier.timeline) {
            self.selected = self
                .selected
                .and_then(|event| timeline.find_again(earlier, event));
            if earlier.runs != timeline.runs {
                self.lane_settings.color_slots.clear();
            }
            let is_replaced = |(id, placed): (_, &Placed)| {
                earlier
                    .sources
                    .get(id)
                    .is_some_and(|old| !Arc::ptr_eq(&old.source, &placed.source))
            };
            if timeline.sources.iter().any(is_replaced) {
                self.derived.forget_events();
            }
        }
        let names: Vec<_> = timeline
            .sources
            .values()
            .take(3)
            .map(|placed| placed.source.file_name())
            .collect();
        ctx.send_viewport_cmd(ViewportCommand::Title(format!(
            "{} – gpulanes",
            crate::text::printable(&names.join(", "))
        )));
        (self.analysis, self.revision) = (Some(analysis), revision);
        self.rebuild_lanes();
        self.hide_secondary_lanes();
        first_shown
            .into_iter()
            .for_each(|source| self.scroll_to(source));
    }

    pub(super) fn declare(&mut self, declaration: Declaration) {
        let workspace = &mut self.document.workspace;
        let sources = workspace.sources().clone();
        if matches!(declaration, Declaration::Compare(_)) {
            // One folder or one drop of several traces is no comparison yet, so each file becomes a run.
            let mut runs = sources.keys().map(|id| workspace.declarations.runs.get(id));
            if runs
                .next()
                .is_some_and(|first| runs.all(|run| run == first))
            {
                workspace.make_each_source_a_run();
            }
        }
        let declared = &mut workspace.declarations;
        let moves_zero = matches!(
            declaration,
            Declaration::AlignStarts
                | Declaration::Timing(..)
                | Declaration::Zone(..)
                | Declaration::Compare(_)
                | Declaration::Run(..)
        );
        match declaration {
            Declaration::Shift(source, shift) => drop(declared.shifts.insert(source, shift)),
            Declaration::AlignStarts => {
                let Some(timeline) = self.analysis.as_ref().map(|analysis| &analysis.timeline)
                else {
                    return;
                };
                for cluster in &timeline.clusters {
                    let by = timeline.clusters[0].span.start - cluster.span.start;
                    declared.shifts.extend(
                        cluster.sources.iter().map(|id| {
                            (*id, timeline.sources[id].alignment.shift.saturating_add(by))
                        }),
                    );
                }
            }
            Declaration::Zone(sources, Some(zone)) => declared
                .zones
                .extend(sources.into_iter().map(|source| (source, zone.clone()))),
            Declaration::Zone(sources, None) => {
                declared.zones.retain(|source, _| !sources.contains(source))
            }
            Declaration::Compare(comparison) => {
                declared.comparison = comparison;
            }
            Declaration::Timing(source, timing) => drop(declared.timings.insert(source, timing)),
            Declaration::Run(source, name) => drop(declared.runs.insert(source, name)),
            Declaration::SameGpu(a, b) => declared.same_gpus.push((a, b)),
            Declaration::SeparateGpus(members) => {
                declared.same_gpus.retain(|(a, _)| !members.contains(a));
                let is_log = |source| sources.get(&source).is_some_and(|source| source.is_log());
                declared
                    .separate_gpus
                    .extend(members.into_iter().filter(|member| is_log(member.source)));
            }
            Declaration::Mps(process, Some(membership)) => {
                drop(declared.mps.insert(process, membership))
            }
            Declaration::Mps(process, None) => drop(declared.mps.remove(&process)),
        }
        self.document.changed(moves_zero.then(Options::default));
    }
}
