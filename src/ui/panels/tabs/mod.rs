//! The tabs under the timeline. Each tab has a file or a folder, and `strip` switches among them.

mod compare;
mod events;
mod kernels;
mod neighbours;
mod notes;
mod playground;
mod sharing;
mod sortable_table;
mod sources;
mod strip;
mod text_field;

use egui::Ui;

use crate::ui::action::Action;
use crate::ui::state::{Document, Playground, ShownTrace, Tabs};
use crate::ui::tab::Tab;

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
    let has_playground = playground.scenario().is_some();

    ui.take_available_space();
    ui.horizontal(|ui| strip::strip_ui(ui, trace, tabs, has_playground, actions));
    ui.add_space(4.0);

    match tabs.open {
        Tab::Sharing => sharing::sharing_ui(ui, trace.derived, trace.lane_settings(), actions),
        Tab::Kernels => kernels::kernels_ui(ui, trace, tabs.kernel_sort, actions),
        Tab::Events => events::events_ui(ui, trace, tabs.event_sort, actions),
        Tab::Sources => sources::sources_ui(ui, trace, document, actions),
        Tab::Notes => notes::notes_ui(ui, trace, actions),
        Tab::Neighbours => neighbours::neighbours_ui(ui, trace, actions),
        Tab::Compare => compare::compare_ui(ui, trace, document.declarations(), actions),
        Tab::Playground => playground::playground_ui(ui, trace, playground, actions),
    }
}
