//! The selected event: its name, its facts, where to go from it, and how its duration compares.

use egui::{Label, Ui};

use super::arguments::arguments_ui;
use super::bounds::selected_bound_ui;
use super::durations::{neighbour_costs_ui, similar_events_ui};
use super::event_facts::{Launch, event_facts_ui};
use super::launches::{launched_ui, stack_ui};
use super::measure::measure_ui;
use super::task::task_links_ui;
use crate::harmonize::{Event, Process, Timeline};
use crate::model::{EventKind, EventRef, demangled};
use crate::scene::lane_title;
use crate::ui::action::{Action, Move, SelectAction};
use crate::ui::state::ShownTrace;
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{right_aligned, strong, weak};

/// In bytes.
const LONGEST_HEADING: usize = 120;

const FULL_NAME_SIZE: f32 = 11.0;

pub fn event_ui(ui: &mut Ui, trace: ShownTrace, selected: EventRef, actions: &mut Vec<Action>) {
    let timeline = &trace.analysis.timeline;
    let event = timeline.event(selected);
    let owner = timeline
        .owner_of(selected.track)
        .map(|(_, process)| process);

    // A task finds the details, so they are missing for a moment after a click.
    let details = trace.derived.details_of(selected);
    let launch = details.and_then(|details| Launch::of(&details.links));

    if let Some(second) = trace.selection.second {
        measure_ui(ui, timeline, [selected, second]);
    }

    ui.label(strong(event_heading(&event), text_size::SELECTION));
    ui.label(weak(&place_text(timeline, selected, owner)));
    ui.add_space(8.0);

    ui.spacing_mut().item_spacing.y = 1.0;
    event_facts_ui(ui, trace, selected, launch);
    ui.spacing_mut().item_spacing.y = 5.0;

    ui.add_space(8.0);
    ui.horizontal_wrapped(|ui| links_ui(ui, &event, launch, actions));
    if let Some(owner) = owner {
        task_links_ui(ui, timeline, selected, owner, actions);
    }
    selected_bound_ui(ui, trace.analysis, selected);

    if let Some(details) = details {
        if let Some(launched) = &details.launched {
            launched_ui(ui, timeline, selected, launched, actions);
        }
        stack_ui(ui, timeline, details, actions);
        arguments_ui(ui, &details.arguments);

        let theme = theme(ui.ctx());
        let fill = match owner {
            Some(process) => theme.process(trace.lane_settings(), process.key),
            None => theme.busy,
        };
        similar_events_ui(ui, &details.similar, fill);
        if let Some(caveat) = trace.analysis.timeline.part_caveat() {
            ui.label(weak(&caveat).small());
        }
    }
    if let Some(figures) = trace.derived.figures() {
        neighbour_costs_ui(ui, figures, trace.lane_settings(), selected, &event);
    }

    ui.add_space(12.0);
    full_name_ui(ui, event.full_name());
    ui.add_space(14.0);
}

/// The event's short name, cut to a length that suits a heading.
pub fn event_heading<'a>(event: &Event<'a>) -> &'a str {
    let name = event.short_name();
    &name[..name.floor_char_boundary(LONGEST_HEADING)]
}

/// The event's kind, process and track.
fn place_text(timeline: &Timeline, event: EventRef, owner: Option<&Process>) -> String {
    let kind = timeline.event(event).kind_label();
    let track = lane_title(timeline, event.track);

    match owner {
        Some(process) => format!("{kind} · {} · {track}", process.title),
        None => format!("{kind} · {track}"),
    }
}

fn links_ui(ui: &mut Ui, event: &Event, launch: Option<Launch>, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing.x = 14.0;

    if ui.link("Zoom to it").clicked() {
        actions.push(Action::Move(Move::To(event.span)));
    }

    if let Some(launch) = launch {
        let (text, other_end) = match event.event_type.kind {
            EventKind::Call => ("Go to its work", launch.first_work),
            _ => ("Go to its launch", launch.call),
        };
        if ui.link(text).clicked() {
            actions.push(Action::Select(SelectAction::Reveal(other_end)));
        }
    }

    if ui.link("Find all").clicked() {
        let quoted_name = format!("\"{}\"", event.full_name());
        actions.push(Action::Select(SelectAction::Search(quoted_name)));
    }
}

fn full_name_ui(ui: &mut Ui, full_name: &str) {
    ui.horizontal(|ui| {
        ui.label(strong("Full name", text_size::BODY));
        let copy_link = right_aligned(ui, |ui| ui.link("Copy"));
        if copy_link.clicked() {
            ui.ctx().copy_text(full_name.to_owned());
        }
    });

    let readable = demangled(full_name);
    if readable != full_name {
        ui.add(Label::new(weak(&readable).monospace().size(FULL_NAME_SIZE)).selectable(true));
    }

    let text = weak(full_name).monospace().size(FULL_NAME_SIZE);
    ui.add(Label::new(text).selectable(true));
}
