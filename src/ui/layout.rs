//! Places the panels in the window, and hands each the parts of the state that it needs.
//!
//! ```text
//! top bar
//! strips: recording, notices, lesson
//! timeline                 │ inspector
//! tabs                     │
//! status bar
//! ```

use egui::{CentralPanel, Frame, Margin, Panel, Ui, Vec2};

use super::action::Action;
use super::commands::CommandContext;
use super::panels::{self, DialogParts, InspectorParts, NoticeParts, TabParts, TopBarParts};
use super::state::{ShownTrace, WindowState};
use super::style::{color, theme};
use super::tab::Tab;
use super::timeline::{self, TimelineParts};
use crate::lesson::PanelTarget;
use crate::model::SourceId;

// Sizes are in points, and shares are of the window's width or height.
const INSPECTOR_WIDTH: f32 = 320.0;
const NARROWEST_INSPECTOR: f32 = 230.0;
const LARGEST_INSPECTOR_SHARE: f32 = 0.3;

const TABS_SHARE: f32 = 0.3;
const LOWEST_TABS_AT_FIRST: f32 = 200.0;
const LOWEST_TABS: f32 = 110.0;
const LARGEST_TABS_SHARE: f32 = 0.65;

pub fn window_ui(ui: &mut Ui, state: &WindowState, actions: &mut Vec<Action>) {
    let window_size = ui.available_size();

    if !state.teaching.is_presenting {
        top_bar_ui(ui, state, actions);
    }
    strips_ui(ui, state, actions);

    if let Some(trace) = state.shown_trace()
        && trace.analysis.timeline.has_only_ncu_reports()
    {
        if state.shows_tabs() {
            tabs_ui(ui, window_size, state, trace, actions);
        }
        reports_page_ui(ui, trace, actions);
    } else if let Some(trace) = state.shown_trace() {
        status_bar_ui(ui, state, trace, actions);
        if state.shows_inspector() {
            inspector_ui(ui, window_size, state, trace, actions);
        }
        if state.shows_tabs() {
            tabs_ui(ui, window_size, state, trace, actions);
        }
        timeline_ui(ui, state, trace, actions);
    } else {
        empty_canvas_ui(ui, state, actions);
    }

    panels::manual_ui(ui, &state.help, actions);
    panels::paint_drop_hint(ui.ctx());
    dialog_ui(ui, state, actions);
}

fn top_bar_ui(ui: &mut Ui, state: &WindowState, actions: &mut Vec<Action>) {
    let parts = TopBarParts {
        commands: CommandContext::of(state),
        recent: &state.settings.recent,
        trace: state.shown_trace(),
    };

    Panel::top("top bar")
        .frame(panel_frame(ui, Margin::symmetric(8, 7)))
        .show(ui, |ui| panels::top_bar_ui(ui, parts, actions));
}

fn strips_ui(ui: &mut Ui, state: &WindowState, actions: &mut Vec<Action>) {
    if let Some(recording) = &state.recording {
        panels::live_bar_ui(ui, recording, state.document.timeline(), actions);
    }

    let has_trace = !state.document.sources().is_empty();
    panels::sweep_strip_ui(ui, &state.sweeps, has_trace, actions);

    let parts = NoticeParts {
        notices: &state.notices,
        loader: &state.loader,
        timeline: state.document.timeline(),
        problems: &state.document.problems,
        unread_tables: state.document.unread_tables(),
        is_analysing: state.document.is_analysing(),
        is_writing: state.is_writing(),
    };
    panels::notices_ui(ui, parts, actions);

    for left in &state.left_commands {
        panels::left_command_ui(ui, left, actions);
    }

    if let Some(lesson) = &state.teaching.lesson {
        let is_presenting = state.teaching.is_presenting;
        Panel::top("lesson")
            .frame(panel_frame(ui, Margin::symmetric(16, 8)))
            .show(ui, |ui| {
                panels::lesson_ui(ui, lesson, is_presenting, actions);
            });
    }
}

fn status_bar_ui(ui: &mut Ui, state: &WindowState, trace: ShownTrace, actions: &mut Vec<Action>) {
    let is_presenting = state.teaching.is_presenting;

    Panel::bottom("status bar")
        .frame(panel_frame(ui, Margin::symmetric(14, 2)))
        .show(ui, |ui| {
            panels::status_bar_ui(ui, trace, is_presenting, actions);
        });
}

fn inspector_ui(
    ui: &mut Ui,
    window_size: Vec2,
    state: &WindowState,
    trace: ShownTrace,
    actions: &mut Vec<Action>,
) {
    let parts = InspectorParts {
        trace,
        present: state.shown_present(),
        playground: &state.playground,
        lesson: state.teaching.lesson.as_ref(),
        shows_playground_tab: state.shows_tabs() && state.tabs.open == Tab::Playground,
    };
    let widest = (LARGEST_INSPECTOR_SHARE * window_size.x).max(NARROWEST_INSPECTOR);

    Panel::right("inspector")
        .default_size(INSPECTOR_WIDTH)
        .size_range(NARROWEST_INSPECTOR..=widest)
        .frame(panel_frame(ui, Margin::symmetric(16, 12)))
        .show(ui, |ui| {
            ui.push_id(opening_of(state), |ui| {
                panels::inspector_ui(ui, parts, actions);
            });
        });
}

/// Tells what is open from what was open before, so that egui keeps scroll positions apart.
fn opening_of(state: &WindowState) -> Option<SourceId> {
    state.document.sources().keys().next().copied()
}

fn tabs_ui(
    ui: &mut Ui,
    window_size: Vec2,
    state: &WindowState,
    trace: ShownTrace,
    actions: &mut Vec<Action>,
) {
    let parts = TabParts {
        trace,
        present: state.shown_present(),
        tabs: &state.tabs,
        document: &state.document,
        playground: &state.playground,
        console: &state.console,
        sweeps: &state.sweeps,
    };
    let lesson = state.teaching.lesson.as_ref();
    let first_height = (TABS_SHARE * window_size.y).max(LOWEST_TABS_AT_FIRST);
    let tallest = (LARGEST_TABS_SHARE * window_size.y).max(LOWEST_TABS);

    Panel::bottom("tabs")
        .resizable(true)
        .default_size(first_height)
        .size_range(LOWEST_TABS..=tallest)
        .frame(panel_frame(ui, Margin::symmetric(14, 4)))
        .show(ui, |ui| {
            panels::pointed_ui(ui, lesson, PanelTarget::Tab, |ui| {
                ui.push_id(opening_of(state), |ui| panels::tabs_ui(ui, parts, actions));
            });
        });
}

fn timeline_ui(ui: &mut Ui, state: &WindowState, trace: ShownTrace, actions: &mut Vec<Action>) {
    let parts = TimelineParts {
        trace,
        whole: state.parts.whole(),
        playground: &state.playground,
        lesson: state.teaching.lesson.as_ref(),
        recording: state.recording.as_ref(),
        takes_keys: state.dialogs.dialog.is_none(),
    };

    canvas(ui).show(ui, |ui| timeline::timeline_ui(ui, parts, actions));
}

fn reports_page_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    canvas(ui).show(ui, |ui| {
        let frame = Frame::new().inner_margin(Margin::symmetric(14, 12));
        frame.show(ui, |ui| {
            panels::reports_page_ui(ui, trace, actions);
        });
    });
}

/// The welcome screen, except while a lesson waits for its trace.
fn empty_canvas_ui(ui: &mut Ui, state: &WindowState, actions: &mut Vec<Action>) {
    let is_recording = state.recording.is_some();

    canvas(ui).show(ui, |ui| {
        if state.sweeps.has_page() {
            panels::sweep_page_ui(ui, &state.sweeps, actions);
        } else if state.teaching.lesson.is_none() {
            panels::welcome_ui(ui, &state.settings.recent, is_recording, actions);
        }
    });
}

fn dialog_ui(ui: &mut Ui, state: &WindowState, actions: &mut Vec<Action>) {
    let held_action = state.dialogs.held_action.as_ref();

    let parts = DialogParts {
        dialogs: &state.dialogs,
        closed_recording: held_action.and_then(|action| state.recording_closed_by(action)),
        ended_recording: state.notices.ended_recording(),
        commands: CommandContext::of(state),
        settings: &state.settings,
        document: &state.document,
        notes: &state.view.lane_settings().notes,
        visible_range: state.view.viewport().span(),
        selected_range: state.selection.range(),
        export_plan: &state.exports.plan,
        doctor: &state.doctor,
    };
    panels::dialog_ui(ui, parts, actions);
}

fn panel_frame(ui: &Ui, margin: Margin) -> Frame {
    let fill = color(theme(ui.ctx()).panel);
    Frame::new().fill(fill).inner_margin(margin)
}

fn canvas(ui: &Ui) -> CentralPanel {
    let fill = color(theme(ui.ctx()).canvas);
    CentralPanel::default().frame(Frame::new().fill(fill))
}
