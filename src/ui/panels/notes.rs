//! The Notes tab.

use egui::{ScrollArea, Ui};

use crate::scene::time_text;
use crate::text::duration;
use crate::ui::action::{Action, Move, NoteAction, Overlay};
use crate::ui::state::ShownTrace;
use crate::ui::widgets::{plain, weak};

pub fn notes_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    let timeline = &trace.analysis.timeline;
    let notes = trace.lane_settings().notes.iter().enumerate();
    let mut placed: Vec<_> = notes
        .filter_map(|(index, note)| Some((timeline.span_of(note)?, index, &note.text)))
        .collect();
    placed.sort_by_key(|(span, ..)| span.start);
    ScrollArea::vertical().id_salt("notes").auto_shrink(false).show(ui, |ui| {
        for (span, index, text) in placed {
            ui.horizontal_wrapped(|ui| {
                let start = time_text(timeline, trace.settings.shows_wall_clock, span.start, 1_000);
                let is_moment = span.duration() == 0;
                let go = if is_moment { Move::CenterOn(span.start) } else { Move::To(span) };
                let when = if is_moment { start } else { format!("{start}, for {}", duration(span.duration())) };
                actions.extend(
                    ui.link(when).accessible_name(format!("Go to note {text}")).clicked().then_some(Action::Move(go)),
                );
                ui.label(plain(text));
                actions.extend(ui.link("Edit").clicked().then_some(Action::Show(Some(Overlay::Note(Some(index))))));
                actions.extend(ui.link("Remove").clicked().then_some(Action::Note(NoteAction::Remove(index))));
            });
        }
        ui.horizontal_wrapped(|ui| {
            actions.extend(ui.button("Add a note…").clicked().then_some(Action::Note(NoteAction::Begin)));
            ui.label(weak(
                "It goes on the range, else the selected event, else the middle of the view. Ctrl+S saves notes.",
            ));
        });
    });
}
