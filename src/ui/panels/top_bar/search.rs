//! The search field, with the buttons that step through its matches and their number.

use egui::{Key, Margin, Response, TextEdit, Ui};

use crate::analysis::Matches;
use crate::model::Direction;
use crate::text::count;
use crate::ui::action::{Action, Dialog, SelectAction};
use crate::ui::state::ShownTrace;
use crate::ui::widgets::{search_field_id, weak};

/// The field's share of the top bar's width.
const FIELD_SHARE: f32 = 0.27;

// In points.
const NARROWEST_FIELD: f32 = 150.0;
const WIDEST_FIELD: f32 = 420.0;
const LEAST_GAP_BEFORE_FIELD: f32 = 8.0;

/// The field is this far left of the bar's middle, to balance the buttons at its right.
const SHIFT_FROM_MIDDLE: f32 = 80.0;

pub fn search_ui(ui: &mut Ui, trace: ShownTrace, bar_width: f32, actions: &mut Vec<Action>) {
    let field_width = (FIELD_SHARE * bar_width).clamp(NARROWEST_FIELD, WIDEST_FIELD);
    let field_left = (bar_width - field_width) / 2.0 - SHIFT_FROM_MIDDLE;
    let gap = field_left - ui.cursor().left();

    ui.add_space(gap.max(LEAST_GAP_BEFORE_FIELD));
    field_ui(ui, trace.selection.typed_query(), field_width, actions);

    let query = trace.selection.query();
    if query.is_empty() {
        if ui.button(weak("Commands  Ctrl+K")).clicked() {
            actions.push(Action::ShowDialog(Some(Dialog::Palette)));
        }
        return;
    }

    match_buttons_ui(ui, actions);
    if trace.analysis.timeline.is_overview() {
        ui.label(weak("Zoom in to search"));
    }

    // With only reports open, the search narrows their table, and there are no events to count.
    if let Some(matches) = trace.derived.matches_of(query)
        && !trace.analysis.timeline.has_only_ncu_reports()
    {
        let mut text = matches_text(trace, matches);
        if trace.analysis.timeline.span_in_memory.is_some() {
            text += " near the view";
        }
        ui.label(weak(&text));
    }
}

fn field_ui(ui: &mut Ui, typed_query: &str, width: f32, actions: &mut Vec<Action>) {
    let mut query = typed_query.to_owned();
    let field = TextEdit::singleline(&mut query)
        .id(search_field_id())
        .hint_text("Search kernels and ranges")
        .desired_width(width)
        .margin(Margin::symmetric(10, 4))
        .return_key(None);

    let response = ui.add(field).accessible_name("Search");
    if response.changed() {
        actions.push(Action::Select(SelectAction::Search(query)));
    }

    if response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        let is_shift_held = ui.input(|input| input.modifiers.shift);
        let direction = if is_shift_held {
            Direction::Previous
        } else {
            Direction::Next
        };
        actions.push(Action::Select(SelectAction::Match(direction)));
    }
}

fn match_buttons_ui(ui: &mut Ui, actions: &mut Vec<Action>) {
    if symbol_button_ui(ui, "↑", "Previous match").clicked() {
        actions.push(Action::Select(SelectAction::Match(Direction::Previous)));
    }
    if symbol_button_ui(ui, "↓", "Next match").clicked() {
        actions.push(Action::Select(SelectAction::Match(Direction::Next)));
    }
    if symbol_button_ui(ui, "×", "Clear the search").clicked() {
        actions.push(Action::Select(SelectAction::Search(String::new())));
    }
}

fn symbol_button_ui(ui: &mut Ui, symbol: &str, name: &str) -> Response {
    ui.button(symbol).accessible_name(name).on_hover_text(name)
}

/// Which of the matches is selected, or else how many there are.
fn matches_text(trace: ShownTrace, matches: &Matches) -> String {
    if let Some(selected) = trace.selection.event {
        let start = trace.analysis.timeline.event(selected).span.start;
        if let Some(position) = matches.position(start, selected) {
            return format!("{} of {}", count(position + 1), count(matches.count));
        }
    }

    match matches.count {
        0 => "No matches".to_owned(),
        1 => "1 match".to_owned(),
        several => format!("{} matches", count(several)),
    }
}
