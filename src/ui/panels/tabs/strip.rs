//! The strip above the open tab: the tabs' names, what the figures are of, and the Copy link.

use egui::{Button, Ui};

use crate::model::Span;
use crate::text::{duration, exact_duration};
use crate::ui::action::{Action, ExportAction, SelectAction};
use crate::ui::state::{ShownTrace, Tabs};
use crate::ui::style::{color, theme};
use crate::ui::tab::Tab;
use crate::ui::text_size;
use crate::ui::widgets::{right_aligned, strong, weak};

/// These are always there. The Playground tab follows them while there is a scenario.
const PERMANENT_TABS: [Tab; 7] = [
    Tab::Sharing,
    Tab::Kernels,
    Tab::Events,
    Tab::Sources,
    Tab::Notes,
    Tab::Neighbours,
    Tab::Compare,
];

// In points.
const HEIGHT: f32 = 28.0;
const GAP: f32 = 10.0;
const WIDE_GAP: f32 = 24.0;
const ROOM_FOR_WIDE_GAPS: f32 = 780.0;
const UNDERLINE_BELOW_MIDDLE: f32 = 15.0;
const UNDERLINE_WIDTH: f32 = 2.0;

/// The Copy link and the scope are each left out unless more points than this are free.
const ROOM_FOR_EXTRA: f32 = 90.0;

pub fn strip_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    tabs: &Tabs,
    has_playground: bool,
    actions: &mut Vec<Action>,
) {
    ui.set_min_height(HEIGHT);

    let is_wide = ui.available_width() > ROOM_FOR_WIDE_GAPS;
    ui.spacing_mut().item_spacing.x = if is_wide { WIDE_GAP } else { GAP };
    for tab in PERMANENT_TABS {
        tab_button_ui(ui, tab, tabs.open, actions);
    }
    if has_playground {
        tab_button_ui(ui, Tab::Playground, tabs.open, actions);
    }

    ui.spacing_mut().item_spacing.x = GAP;
    if ui.available_width() > ROOM_FOR_EXTRA {
        right_aligned(ui, |ui| extras_ui(ui, trace, tabs, actions));
    }
}

fn title_of(tab: Tab) -> &'static str {
    match tab {
        Tab::Sharing => "Sharing",
        Tab::Kernels => "Kernels",
        Tab::Events => "Events",
        Tab::Sources => "Sources",
        Tab::Notes => "Notes",
        Tab::Neighbours => "Neighbours",
        Tab::Compare => "Compare",
        Tab::Playground => "Playground",
    }
}

fn tab_button_ui(ui: &mut Ui, tab: Tab, open: Tab, actions: &mut Vec<Action>) {
    let mut title = strong(title_of(tab), text_size::BODY);
    if tab != open {
        title = title.weak();
    }
    let button = ui.add(Button::new(title).frame(false));

    if tab == open {
        let y = button.rect.center().y + UNDERLINE_BELOW_MIDDLE;
        let stroke = (UNDERLINE_WIDTH, color(theme(ui.ctx()).accent));
        ui.painter().hline(button.rect.x_range(), y, stroke);
    }
    if button.clicked() {
        actions.push(Action::ShowTab(tab));
    }
}

/// The right end of the strip, from right to left.
fn extras_ui(ui: &mut Ui, trace: ShownTrace, tabs: &Tabs, actions: &mut Vec<Action>) {
    let copy = ui
        .link("Copy")
        .on_hover_text("Copy this tab's figures (Shift+T)")
        .accessible_name("Copy the table");
    if copy.clicked() {
        actions.push(Action::Export(ExportAction::CopyTable));
    }

    let follows_selection = !matches!(tabs.open, Tab::Sources | Tab::Notes | Tab::Playground);
    if follows_selection && ui.available_width() > ROOM_FOR_EXTRA {
        scope_ui(ui, trace, tabs, actions);
    }
}

/// Says what the tab's figures are of.
fn scope_ui(ui: &mut Ui, trace: ShownTrace, tabs: &Tabs, actions: &mut Vec<Action>) {
    if let Some(range) = trace.selection.range() {
        selected_range_ui(ui, range, actions);
    } else if trace.analysis.timeline.is_partial() {
        ui.label(weak("Latest part"));
    } else {
        ui.label(weak("Whole trace"));
    }

    if tabs.open != Tab::Sharing && !trace.selection.query().is_empty() {
        ui.label(weak("Matches only ·"));
    }

    if tabs.open == Tab::Events {
        let mut gpu_only = tabs.lists_gpu_events_only;
        if ui.checkbox(&mut gpu_only, "GPU work only").changed() {
            actions.push(Action::ListGpuEventsOnly(gpu_only));
        }
    }
}

fn selected_range_ui(ui: &mut Ui, range: Span, actions: &mut Vec<Action>) {
    if ui.link("Clear").clicked() {
        actions.push(Action::Select(SelectAction::Range(None)));
    }

    let start = exact_duration(range.start);
    let end = exact_duration(range.end);
    let length = exact_duration(range.duration());
    ui.label(weak(&format!("Selection, {}", duration(range.duration()))))
        .on_hover_text(format!("{start} to {end}, {length}"));
}
