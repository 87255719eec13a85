//! Adding, rewriting and removing the user's notes.

use crate::harmonize::Timeline;
use crate::model::{Note, SourceId, Span};
use crate::ui::action::{Dialog, NoteAction};
use crate::ui::state::WindowState;

impl WindowState {
    pub(super) fn edit_notes(&mut self, action: NoteAction) {
        let Some(analysis) = self.document.analysis() else {
            return;
        };

        let mut notes = self.view.lane_settings().notes.clone();
        match action {
            NoteAction::Begin => self.dialogs.dialog = Some(Dialog::Note(None)),
            NoteAction::Write(None, text) => {
                if let Some(note) = self.new_note(&analysis.timeline, text) {
                    notes.push(note);
                }
            }
            NoteAction::Write(Some(position), text) => {
                if let Some(note) = notes.get_mut(position) {
                    note.text = text;
                }
            }
            NoteAction::Remove(position) => {
                if position < notes.len() {
                    notes.remove(position);
                }
            }
        }

        self.view
            .change_lanes(Some(analysis), |settings| settings.notes = notes);
    }

    /// A note goes on the range, else the selected event, else the middle of the view.
    ///
    /// It is kept on the clock of a source, so that it moves with that source.
    fn new_note(&self, timeline: &Timeline, text: String) -> Option<Note> {
        let (span, source) = if let Some(range) = self.selection.range() {
            (range, source_at(timeline, range)?)
        } else if let Some(event) = self.selection.event {
            (timeline.event(event).span, event.track.source)
        } else {
            let middle = self.view.viewport().time_at(0.5);
            let moment = Span::new(middle, middle);
            (moment, source_at(timeline, moment)?)
        };

        Some(Note {
            source,
            span: span.shifted(-timeline.offset(source)),
            text,
        })
    }
}

/// The first source that reaches into the span, or else the first of all.
fn source_at(timeline: &Timeline, span: Span) -> Option<SourceId> {
    for (&id, placed) in &timeline.sources {
        if placed.bounds().meets(span) {
            return Some(id);
        }
    }
    timeline.sources.keys().next().copied()
}
