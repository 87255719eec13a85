//! The tab strip under the timeline.

use egui::{Button, Ui};

use super::{compare, events, kernels, neighbours, notes, playground, sharing, sources};
use crate::analysis::Analysis;
use crate::text::{duration, exact_duration};
use crate::ui::action::{Action, Selection, SendAction, Tab};
use crate::ui::state::State;
use crate::ui::style::{color, theme};
use crate::ui::widgets::{right_aligned, strong, weak};

pub fn tabs_ui(ui: &mut Ui, state: &State, analysis: &Analysis, actions: &mut Vec<Action>) {
    ui.take_available_space();
    ui.horizontal(|ui| {
        ui.set_min_height(28.0);
        ui.spacing_mut().item_spacing.x = if ui.available_width() > 780.0 {
            24.0
        } else {
            10.0
        };
        for (tab, name) in [
            (Tab::Sharing, "Sharing"),
            (Tab::Kernels, "Kernels"),
            (Tab::Events, "Events"),
            (Tab::Sources, "Sources"),
            (Tab::Notes, "Notes"),
            (Tab::Neighbours, "Neighbours"),
            (Tab::Compare, "Compare"),
        ]
        .into_iter()
        .chain(
            state
                .playground
                .scenario
                .is_some()
                .then_some((Tab::Playground, "Playground")),
        ) {
            let response = ui.add(
                Button::new(if tab == state.tab {
                    strong(name, 13.0)
                } else {
                    strong(name, 13.0).weak()
                })
                .frame(false),
            );
            if tab == state.tab {
                ui.painter().hline(
                    response.rect.x_range(),
                    response.rect.center().y + 15.0,
                    (2.0, color(theme(ui.ctx()).accent)),
                );
            }
            actions.extend(response.clicked().then_some(Action::ShowTab(tab)));
        }
        ui.spacing_mut().item_spacing.x = 10.0;
        if ui.available_width() > 90.0 {
            right_aligned(ui, |ui| {
                let copy = ui
                    .link("Copy")
                    .on_hover_text("Copy this tab's figures (Shift+T)")
                    .accessible_name("Copy the table");
                actions.extend(
                    copy.clicked()
                        .then_some(Action::Send(SendAction::CopyTable)),
                );
                if ui.available_width() > 90.0 {
                    scope_ui(ui, state, actions);
                }
            });
        }
    });
    ui.add_space(4.0);
    match state.tab {
        Tab::Playground => playground::playground_ui(ui, state, actions),
        Tab::Sharing => sharing::sharing_ui(ui, state, actions),
        Tab::Kernels => kernels::kernels_ui(ui, state, actions),
        Tab::Events => events::events_ui(ui, state, actions),
        Tab::Neighbours => neighbours::neighbours_ui(ui, state, actions),
        Tab::Compare => compare::compare_ui(ui, state, analysis, actions),
        Tab::Notes => notes::notes_ui(ui, state, analysis, actions),
        Tab::Sources => sources::sources_ui(ui, state, analysis, actions),
    }
}

/// Says what the tab's figures are of.
fn scope_ui(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    match state.range {
        _ if matches!(state.tab, Tab::Sources | Tab::Notes | Tab::Playground) => return,
        Some(range) => {
            actions.extend(
                ui.link("Clear")
                    .clicked()
                    .then_some(Action::Select(Selection::Range(None))),
            );
            let exact = format!(
                "{} to {}, {}",
                exact_duration(range.start),
                exact_duration(range.end),
                exact_duration(range.duration())
            );
            ui.label(weak(&format!("Selection, {}", duration(range.duration()))))
                .on_hover_text(exact);
        }
        None if state
            .analysis
            .as_ref()
            .is_some_and(|analysis| analysis.timeline.is_partial()) =>
        {
            drop(ui.label(weak("Latest part")))
        }
        None => drop(ui.label(weak("Whole trace"))),
    }
    if state.tab != Tab::Sharing && !state.query.trim().is_empty() {
        ui.label(weak("Matches only ·"));
    }
    let mut gpu_only = state.lists_gpu_events_only;
    if state.tab == Tab::Events && ui.checkbox(&mut gpu_only, "GPU work only").changed() {
        actions.push(Action::ListGpuEventsOnly(gpu_only));
    }
}
