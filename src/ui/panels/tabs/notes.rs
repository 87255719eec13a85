//! The Notes tab: the user's notes in order of time, with links to visit, edit and remove them.

use egui::{ScrollArea, Ui};

use crate::harmonize::Timeline;
use crate::model::{Note, Ns, Span};
use crate::scene::time_text;
use crate::text::duration;
use crate::ui::action::{Action, Dialog, Move, NoteAction};
use crate::ui::state::ShownTrace;
use crate::ui::widgets::{plain, weak};

const START_PRECISION: Ns = 1_000;

const ADDING_HELP: &str = "It goes on the range, else the selected event, else the middle of the \
                           view. Ctrl+S saves notes.";

struct ListedNote<'a> {
    /// Its position among all notes, by which actions name it.
    position: usize,
    /// On the timeline's clock.
    span: Span,
    text: &'a str,
}

pub fn notes_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    let notes = in_order_of_time(&trace.analysis.timeline, &trace.lane_settings().notes);

    let area = ScrollArea::vertical().id_salt("notes").auto_shrink(false);
    area.show(ui, |ui| {
        for note in &notes {
            ui.horizontal_wrapped(|ui| note_ui(ui, trace, note, actions));
        }
        ui.horizontal_wrapped(|ui| add_note_ui(ui, actions));
    });
}

/// Leaves out the notes whose source is not on the timeline.
fn in_order_of_time<'a>(timeline: &Timeline, notes: &'a [Note]) -> Vec<ListedNote<'a>> {
    let mut listed = Vec::new();
    for (position, note) in notes.iter().enumerate() {
        if let Some(span) = timeline.span_of(note) {
            listed.push(ListedNote {
                position,
                span,
                text: &note.text,
            });
        }
    }

    listed.sort_by_key(|note| note.span.start);
    listed
}

fn note_ui(ui: &mut Ui, trace: ShownTrace, note: &ListedNote, actions: &mut Vec<Action>) {
    let link = ui
        .link(time_of(trace, note.span))
        .accessible_name(format!("Go to note {}", note.text));
    if link.clicked() {
        actions.push(Action::Move(move_to(note.span)));
    }

    ui.label(plain(note.text));

    if ui.link("Edit").clicked() {
        actions.push(Action::ShowDialog(Some(Dialog::Note(Some(note.position)))));
    }
    if ui.link("Remove").clicked() {
        actions.push(Action::Note(NoteAction::Remove(note.position)));
    }
}

fn time_of(trace: ShownTrace, span: Span) -> String {
    let timeline = &trace.analysis.timeline;
    let wall_clock = trace.settings.shows_wall_clock;
    let start = time_text(timeline, wall_clock, span.start, START_PRECISION);

    match span.duration() {
        0 => start,
        length => format!("{start}, for {}", duration(length)),
    }
}

/// A note on an instant has no length to zoom to.
fn move_to(span: Span) -> Move {
    if span.duration() == 0 {
        Move::CenterOn(span.start)
    } else {
        Move::To(span)
    }
}

fn add_note_ui(ui: &mut Ui, actions: &mut Vec<Action>) {
    if ui.button("Add a note…").clicked() {
        actions.push(Action::Note(NoteAction::Begin));
    }
    ui.label(weak(ADDING_HELP));
}
