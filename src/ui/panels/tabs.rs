//! The tab strip under the timeline.

use egui::{Button, Ui};

use super::{compare, events, kernels, neighbours, notes, playground, sharing, sources};

use crate::text::{duration, exact_duration};
use crate::ui::action::{Action, ExportAction, SelectAction};
use crate::ui::state::ShownTrace;
use crate::ui::state::{Document, Playground, Tabs};
use crate::ui::style::{color, theme};
use crate::ui::tab::Tab;
use crate::ui::widgets::{right_aligned, strong, weak};

/// What the tabs read.
#[derive(Clone, Copy)]
pub struct TabParts<'a> {
    pub trace: ShownTrace<'a>,
    pub tabs: &'a Tabs,
    pub document: &'a Document,
    pub playground: &'a Playground,
}

pub fn tabs_ui(ui: &mut Ui, parts: TabParts, actions: &mut Vec<Action>) {
    let TabParts {
        trace,
        tabs,
        document,
        playground,
    } = parts;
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
            playground
                .scenario()
                .is_some()
                .then_some((Tab::Playground, "Playground")),
        ) {
            let response = ui.add(
                Button::new(if tab == tabs.open {
                    strong(name, 13.0)
                } else {
                    strong(name, 13.0).weak()
                })
                .frame(false),
            );
            if tab == tabs.open {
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
                        .then_some(Action::Export(ExportAction::CopyTable)),
                );
                if ui.available_width() > 90.0 {
                    scope_ui(ui, trace, tabs, actions);
                }
            });
        }
    });
    ui.add_space(4.0);
    match tabs.open {
        Tab::Playground => playground::playground_ui(ui, trace, playground, actions),
        Tab::Sharing => sharing::sharing_ui(ui, trace.derived, trace.lane_settings(), actions),
        Tab::Kernels => kernels::kernels_ui(ui, trace, tabs.kernel_sort, actions),
        Tab::Events => events::events_ui(ui, trace, tabs.event_sort, actions),
        Tab::Neighbours => neighbours::neighbours_ui(ui, trace, actions),
        Tab::Compare => compare::compare_ui(ui, trace, document.declarations(), actions),
        Tab::Notes => notes::notes_ui(ui, trace, actions),
        Tab::Sources => sources::sources_ui(ui, trace, document, actions),
    }
}

/// Says what the tab's figures are of.
fn scope_ui(ui: &mut Ui, trace: ShownTrace, tabs: &Tabs, actions: &mut Vec<Action>) {
    match trace.selection.range() {
        _ if matches!(tabs.open, Tab::Sources | Tab::Notes | Tab::Playground) => return,
        Some(range) => {
            actions.extend(
                ui.link("Clear")
                    .clicked()
                    .then_some(Action::Select(SelectAction::Range(None))),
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
        None if trace.analysis.timeline.is_partial() => drop(ui.label(weak("Latest part"))),
        None => drop(ui.label(weak("Whole trace"))),
    }
    if tabs.open != Tab::Sharing && !trace.selection.query().is_empty() {
        ui.label(weak("Matches only ·"));
    }
    let mut gpu_only = tabs.lists_gpu_events_only;
    if tabs.open == Tab::Events && ui.checkbox(&mut gpu_only, "GPU work only").changed() {
        actions.push(Action::ListGpuEventsOnly(gpu_only));
    }
}
