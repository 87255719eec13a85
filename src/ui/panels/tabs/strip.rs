//! The strip above the open tab: the tabs' names, what the figures are of, and the Copy link.

use egui::{Button, Sense, TextWrapMode, Ui, vec2};

use super::parts::TabParts;
use crate::harmonize::Timeline;
use crate::model::Span;
use crate::text::{duration, fine_duration, from_to};
use crate::ui::action::{Action, ExportAction, SelectAction, TableAction};
use crate::ui::state::{ShownTrace, Tabs};
use crate::ui::style::{color, theme};
use crate::ui::tab::{TAB_GROUPS, Tab, TabGroup};
use crate::ui::text_size;
use crate::ui::widgets::{fits, right_aligned, strong, weak};

// In points.
const HEIGHT: f32 = 28.0;
const GAP: f32 = 10.0;
const WIDE_GAP: f32 = 16.0;
const ROOM_PER_TAB_FOR_WIDE_GAPS: f32 = 95.0;
const DIVIDER_HEIGHT: f32 = 14.0;
const UNDERLINE_BELOW_MIDDLE: f32 = 15.0;
const UNDERLINE_WIDTH: f32 = 2.0;

// The Copy link and the scope are each left out unless more points than these are free.
const ROOM_FOR_COPY: f32 = 45.0;
const ROOM_FOR_SCOPE: f32 = 90.0;

/// With fewer points than this, a selection goes by its length alone.
const ROOM_FOR_NAMED_SELECTION: f32 = 120.0;

pub fn strip_ui(ui: &mut Ui, parts: TabParts, actions: &mut Vec<Action>) {
    let TabParts { trace, tabs, .. } = parts;
    ui.set_min_height(HEIGHT);

    let shown = shown_tabs(parts);
    let is_wide = ui.available_width() > ROOM_PER_TAB_FOR_WIDE_GAPS * shown.len() as f32;
    ui.spacing_mut().item_spacing.x = if is_wide { WIDE_GAP } else { GAP };

    for (position, of_question) in shown.chunk_by(|a, b| a.question == b.question).enumerate() {
        if position > 0 {
            divider_ui(ui);
        }

        for &tab in of_question {
            tab_button_ui(ui, tab, tabs.open, actions);
        }
    }

    ui.spacing_mut().item_spacing.x = GAP;
    if ui.available_width() > ROOM_FOR_COPY {
        right_aligned(ui, |ui| extras_ui(ui, trace, tabs, actions));
    }
}

#[derive(Clone, Copy)]
struct ShownTab {
    tab: Tab,
    question: &'static str,
}

/// Those with something to say, and the open one, which a key may have opened regardless.
fn shown_tabs(parts: TabParts) -> Vec<ShownTab> {
    let trace = parts.trace;
    let mut shown = Vec::new();

    for TabGroup { question, tabs } in TAB_GROUPS {
        for &tab in tabs {
            let applies = match tab {
                Tab::Notes => !trace.lane_settings().notes.is_empty(),
                Tab::Playground => parts.playground.scenario().is_some(),
                // A recording that is scrolled back has no live edge, and still has a present.
                Tab::Now if parts.present.is_some() => true,
                _ => tab.applies_to(trace.analysis),
            };

            if applies || tab == parts.tabs.open {
                shown.push(ShownTab { tab, question });
            }
        }
    }

    shown
}

fn divider_ui(ui: &mut Ui) {
    let (place, _) = ui.allocate_exact_size(vec2(0.0, DIVIDER_HEIGHT), Sense::hover());
    let stroke = (1.0, color(theme(ui.ctx()).weak.faded(0.45)));
    ui.painter().vline(place.left(), place.y_range(), stroke);
}

fn tab_button_ui(ui: &mut Ui, shown: ShownTab, open: Tab, actions: &mut Vec<Action>) {
    let ShownTab { tab, question } = shown;
    let mut title = strong(tab.title(), text_size::BODY);
    if tab != open {
        title = title.weak();
    }
    let button = ui
        .add(Button::new(title).frame(false))
        .on_hover_text(question);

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

    let has_figures = tabs.open.needs_events() && !trace.analysis.timeline.is_overview();
    if has_figures && ui.available_width() > ROOM_FOR_SCOPE {
        scope_ui(ui, trace, tabs, actions);
    }
}

/// Says what the tab's figures are of.
fn scope_ui(ui: &mut Ui, trace: ShownTrace, tabs: &Tabs, actions: &mut Vec<Action>) {
    ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
    let lists_launches =
        trace.selection.launcher.is_some() && matches!(tabs.open, Tab::Kernels | Tab::Events);

    if lists_launches {
        ui.label(weak("Launched in a range"));
    } else if let Some(range) = trace.selection.range() {
        selected_range_ui(ui, &trace.analysis.timeline, range, actions);
    } else if let Some(part) = trace.analysis.timeline.part_in_detail() {
        ui.label(weak(&format!("Only {}", from_to(part))))
            .on_hover_text("The file is large, so only the part around the view is in memory.");
    } else if trace.analysis.timeline.is_partial() {
        ui.label(weak("Latest part"));
    } else {
        ui.label(weak(trace.analysis.timeline.name_of_all_time()));
    }

    let follows_search = !matches!(tabs.open, Tab::Sharing | Tab::Steps | Tab::Ranks | Tab::Sql);
    let is_searching = !trace.selection.query().is_empty();
    let matches_only = weak("Matches only ·");
    if follows_search && is_searching && fits(ui, &matches_only) {
        ui.label(matches_only);
    }

    if tabs.open == Tab::Events && !is_searching {
        let mut gpu_only = tabs.lists_gpu_events_only;
        if ui.checkbox(&mut gpu_only, "GPU work only").changed() {
            actions.push(Action::Table(TableAction::ListGpuEventsOnly(gpu_only)));
        }
    }
}

fn selected_range_ui(ui: &mut Ui, timeline: &Timeline, range: Span, actions: &mut Vec<Action>) {
    if ui.link("Clear").clicked() {
        actions.push(Action::Select(SelectAction::Range(None)));
    }

    let length = fine_duration(range.duration());

    let in_memory = timeline.within_memory(range);
    let text = if in_memory == range && ui.available_width() < ROOM_FOR_NAMED_SELECTION {
        duration(range.duration())
    } else if in_memory == range {
        format!("Selection, {}", duration(range.duration()))
    } else if in_memory.duration() == 0 {
        "Selection".to_owned()
    } else {
        format!("Only {} of the selection", from_to(in_memory))
    };
    ui.label(weak(&text))
        .on_hover_text(format!("{}, {length}", from_to(range)));
}
