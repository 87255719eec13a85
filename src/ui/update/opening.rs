//! Opening and closing files.

use std::path::PathBuf;

use egui::{Context, ViewportCommand};

use crate::import::Opened;
use crate::model::SourceId;
use crate::ui::action::FileAction;
use crate::ui::jobs::Loaded;
use crate::ui::state::{Derived, LoadPurpose, LoadRequest, Playground, Selection, WindowState};

impl WindowState {
    pub(super) fn open(&mut self, paths: Vec<PathBuf>, replaces: bool) {
        let purpose = if replaces {
            LoadPurpose::Replace
        } else {
            LoadPurpose::Add
        };
        self.loader.load(LoadRequest::new(paths, purpose));
    }

    pub(super) fn apply_file_action(&mut self, ctx: &Context, action: FileAction) {
        match action {
            FileAction::Choose { wanted, replaces } => {
                self.file_chooser
                    .choose_to_open(&self.background, wanted, replaces);
            }
            FileAction::ChooseSavePath => self.choose_save_path(),
            FileAction::CopyLink => self.copy_link(ctx),
            FileAction::CancelLoading => self.loader.cancel(),
            FileAction::Close(source) => self.close(ctx, source),
            FileAction::CloseAll => self.return_to_welcome(ctx),
            FileAction::Quit => {
                self.is_quitting = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    pub(super) fn close(&mut self, ctx: &Context, source: SourceId) {
        // The Sources tab lists a closed source until the analysis without it arrives.
        if !self.document.has(source) {
            return;
        }

        if self.document.sources().len() > 1 {
            self.document.close(source);
        } else {
            self.return_to_welcome(ctx);
        }
    }

    fn return_to_welcome(&mut self, ctx: &Context) {
        self.close_all();
        self.notices.outcome = None;
        ctx.send_viewport_cmd(ViewportCommand::Title("gpulanes".into()));
    }

    pub(super) fn close_all(&mut self) {
        self.close_sources();
        self.teaching.lesson = None;
    }

    /// A lesson goes on if it can be about the files.
    fn make_way_for_files(&mut self) {
        self.close_sources();
        self.notices.outcome = None;

        match &mut self.teaching.lesson {
            Some(active) if active.lesson().takes_own_trace => active.move_to_own_trace(),
            _ => self.teaching.lesson = None,
        }
    }

    /// Closes the sources, and forgets all that refers to them.
    fn close_sources(&mut self) {
        self.document.close_all();
        self.playground = Playground::default();
        self.selection = Selection::default();
        self.derived = Derived::default();
        self.console.forget_answer();
        self.tabs.forget_trace();
        self.view.forget_arrangement();
    }

    pub(super) fn receive_loaded_files(&mut self) {
        let nsys = self.settings.nsys.as_ref();
        let open = self.document.sources();
        let Some((request, loaded)) = self.loader.poll(&self.background, nsys, open) else {
            return;
        };

        match loaded {
            Loaded::Sources(opened) => self.receive_sources(request, opened),
            Loaded::Material(Ok(gathered)) => {
                self.teaching.start_checking(&self.background, gathered);
            }
            Loaded::Material(Err(complaint)) => {
                self.document.problems = vec![format!("{complaint}.")];
            }
        }
    }

    fn receive_sources(&mut self, request: LoadRequest, opened: Opened) {
        match request.purpose {
            LoadPurpose::Add => self.add_sources(request, opened),
            LoadPurpose::Replace => {
                // What is open stays if nothing comes to take its place, and so does a recording
                // that has begun meanwhile.
                if !opened.sources.is_empty() && self.recording.is_none() {
                    self.make_way_for_files();
                }
                self.add_sources(request, opened);
            }
            LoadPurpose::Lesson => {
                // The user may have left the lesson while its trace was read.
                if self.teaching.lesson.is_some() {
                    self.close_sources();
                    self.add_sources(request, opened);
                }
            }
            LoadPurpose::AssignedTable => self.receive_assigned_table(&request, opened),
            LoadPurpose::RecordingSoFar(source) => self.show_recording_so_far(source, opened),
            LoadPurpose::CompleteRecording {
                source,
                refits_view,
            } => self.complete_recording(source, refits_view, opened),
        }
    }

    fn add_sources(&mut self, request: LoadRequest, opened: Opened) {
        // In reverse, so that the first path comes first among the recent ones.
        for path in request.paths.iter().rev() {
            let mut sources = opened.sources.iter();
            if sources.any(|source| source.path.starts_with(path)) {
                self.settings.remember(path);
            }
        }

        let lanes = self.view.settings_for_next_analysis();
        let has_new_source = self
            .document
            .add(opened, &request.paths, request.options, lanes);
        if has_new_source {
            self.notices.ask_questions_again();
        }
    }

    fn complete_recording(&mut self, id: SourceId, refits_view: bool, opened: Opened) {
        let document = &mut self.document;

        // A recording that ended at once never had a live view. One that the user has closed
        // meanwhile has none either, but closing also took its outcome away.
        let ended_at_once = document.sources().is_empty() && self.notices.outcome.is_some();
        if !document.has(id) && !ended_at_once {
            return;
        }

        let failures = opened.failures.iter().map(ToString::to_string);
        document.problems.extend(failures);

        if let Some(whole) = opened.sources.into_iter().next() {
            document.complete_recording(id, whole);
            if refits_view {
                document.refit_view();
            }
        }
    }
}
