//! Notes, saving, and asking before a recording or unsaved notes are closed.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc::TryRecvError;

use egui::Context;

use super::{Outcome, State};
use crate::export::FileKind;
use crate::model::{Note, SourceId, Span, WarningKind};
use crate::store::{self, EXTENSION};
use crate::ui::action::{Action, FileAction, NoteAction, Overlay, RecordAction, TeachAction};
use crate::ui::task::spawn;

pub fn with_extension(path: PathBuf) -> PathBuf {
    if path.extension().is_some_and(|ending| ending == EXTENSION) {
        path
    } else {
        path.with_added_extension(EXTENSION)
    }
}

impl State {
    pub(super) fn edit_notes(&mut self, action: NoteAction) {
        let Some(timeline) = self.analysis.as_ref().map(|analysis| &analysis.timeline) else {
            return;
        };
        let notes = &mut self.lane_settings.notes;
        match action {
            NoteAction::Begin => self.overlay = Some(Overlay::Note(None)),
            NoteAction::Write(Some(index), text) => notes
                .get_mut(index)
                .into_iter()
                .for_each(|note| note.text.clone_from(&text)),
            NoteAction::Write(None, text) => {
                let middle = self.navigation.viewport.time_at(0.5);
                let event = self.selected.filter(|_| self.range.is_none());
                let span = self
                    .range
                    .or(event.map(|event| timeline.event(event).span))
                    .unwrap_or(Span::new(middle, middle));
                let there = timeline
                    .sources
                    .iter()
                    .find(|(_, placed)| placed.bounds().meets(span))
                    .map(|(&id, _)| id);
                let source = event.map(|event| event.track.source).or(there).or(timeline
                    .sources
                    .keys()
                    .next()
                    .copied());
                notes.extend(source.map(|source| Note {
                    source,
                    span: span.shifted(-timeline.offset(source)),
                    text,
                }));
            }
            NoteAction::Remove(index) if index < notes.len() => drop(notes.remove(index)),
            NoteAction::Remove(_) => {}
        }
        self.rebuild_lanes();
    }

    /// Beside the first source, and under its name.
    pub fn suggested_save_path(&self) -> PathBuf {
        let first = self
            .document
            .sources()
            .values()
            .next()
            .map(|source| source.file());
        let path = first.map_or("trace".into(), |file| {
            std::path::absolute(file).unwrap_or_else(|_| file.to_owned())
        });
        path.with_extension(EXTENSION)
    }

    pub(super) fn save(&mut self, ctx: &Context, path: PathBuf) {
        if let Some(obstacle) = self.obstacle_to_saving(&path) {
            self.pending = None;
            return self.outcome = Some(Outcome {
                text: format!("Not saved: {obstacle}."),
                output: String::new(),
                is_bad: true,
            });
        }
        let parcel = self.parcel();
        self.saving = Some(spawn(ctx, move || {
            parcel
                .write(&path, FileKind::Gpulanes)
                .map(|()| (path, parcel.lanes.notes))
                .map_err(|error| error.to_string())
        }));
    }

    fn obstacle_to_saving(&self, path: &Path) -> Option<String> {
        let (sources, name) = (self.document.sources(), path.display());
        let mut head = Vec::new();
        let _ = path.is_file().then(|| {
            std::fs::File::open(path).and_then(|file| file.take(100).read_to_end(&mut head))
        });
        let is_torn_original = |source: &std::sync::Arc<crate::model::Source>| {
            source.is_recording()
                && [WarningKind::Truncated, WarningKind::Malformed]
                    .iter()
                    .any(|&kind| source.warnings.has(kind))
                && path.canonicalize().is_ok_and(|target| {
                    source
                        .file()
                        .canonicalize()
                        .is_ok_and(|file| file == target)
                })
        };
        if self.live.is_some()
            || self.saving.is_some()
            || self.loader.is_busy()
            || sources.is_empty()
        {
            Some(
                "a recording, a load or another save is under way. Try again when it is done"
                    .into(),
            )
        } else if self.document.has_live_view() {
            Some("the recording was not read in whole. Open its file first".into())
        } else if !head.is_empty()
            && store::version_of(&head).is_none_or(|version| version > store::VERSION)
        {
            Some(format!(
                "{name} is a file of another kind or a newer version. Choose another name"
            ))
        } else if sources.values().any(is_torn_original) {
            Some(format!(
                "{name} is damaged or still being recorded, and is left as it is. Choose another name"
            ))
        } else {
            None
        }
    }

    pub(super) fn take_saved(&mut self, ctx: &Context) {
        let result = match self.saving.as_ref().map(|saving| saving.try_recv()) {
            None | Some(Err(TryRecvError::Empty)) => return,
            Some(result) => result.unwrap_or_else(|_| Err("saving stopped unexpectedly".into())),
        };
        self.saving = None;
        let (text, is_bad) = match result {
            Ok((path, notes)) => {
                self.settings.remember(&path);
                self.document.saved_notes = notes;
                (format!("Saved to {}.", path.display()), false)
            }
            Err(failure) => (format!("Not saved: {failure}."), true),
        };
        self.outcome = Some(Outcome {
            text,
            output: String::new(),
            is_bad,
        });
        if is_bad {
            self.pending = None
        } else {
            self.proceed(ctx)
        }
    }

    fn closes(&self, action: &Action, source: SourceId) -> bool {
        match action {
            Action::File(FileAction::Close(id)) => *id == source,
            Action::File(FileAction::CloseAll | FileAction::Quit)
            | Action::Open { replaces: true, .. } => true,
            Action::Record(RecordAction::Start(..))
            | Action::Teach(TeachAction::Simulate(..) | TeachAction::Begin(_)) => true,
            Action::Teach(TeachAction::Step { is_next }) => self
                .course
                .as_ref()
                .is_some_and(|course| course.changes_subject(*is_next)),
            Action::Record(RecordAction::Toggle) => self.live.is_none(),
            _ => false,
        }
    }

    pub fn closes_recording(&self, action: &Action) -> bool {
        self.live
            .as_ref()
            .is_some_and(|live| self.closes(action, live.source))
    }

    /// Whether the action must wait for the user's word, or for a save.
    pub(super) fn is_held_back(&mut self, action: &Action) -> bool {
        let is_closed = |source| self.closes(action, source);
        let is_unsaved = |note: &&Note| {
            self.document.has(note.source) && !self.document.saved_notes.contains(note)
        };
        let loses_notes = self
            .lane_settings
            .notes
            .iter()
            .filter(is_unsaved)
            .any(|note| is_closed(note.source));
        let cuts_export = !self.sending.is_empty() && *action == Action::File(FileAction::Quit);
        let is_saving = cuts_export
            || (self.saving.is_some()
                && self
                    .document
                    .sources()
                    .keys()
                    .any(|&source| is_closed(source)));
        let is_held = is_saving || loses_notes || self.closes_recording(action);
        if is_held {
            (self.pending, self.overlay) = (
                Some(action.clone()),
                (!is_saving).then_some(Overlay::Confirm),
            );
        }
        is_held
    }

    /// The user agrees to stop the recording, or else to lose the notes.
    pub(super) fn confirm(&mut self, ctx: &Context, action: Action) {
        let stops = self.closes_recording(&action);
        match self.live.as_mut().filter(|_| stops) {
            Some(live) => {
                live.stop();
                self.pending = Some(action);
            }
            None => self.carry_out(ctx, action),
        }
    }

    /// Tries the waiting action again, unless the question about it is still open.
    pub(super) fn proceed(&mut self, ctx: &Context) {
        if self.overlay == Some(Overlay::Confirm) {
            self.overlay = None;
            self.pending = None;
        }
        self.pending
            .take()
            .into_iter()
            .for_each(|action| self.apply(ctx, action));
    }
}
