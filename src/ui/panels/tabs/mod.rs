//! The tabs under the timeline. Each tab has a file or a folder, and `strip` switches among them.

mod compare;
mod events;
mod kernels;
mod launcher;
mod neighbours;
mod notes;
mod now;
mod operations;
mod overview;
mod parts;
mod playground;
mod ranges;
mod ranks;
mod sharing;
mod sortable_table;
mod sources;
mod sql;
mod steps;
mod strip;
mod text_field;

use egui::Ui;

use super::sweep::sweep_tab_ui;
use crate::analysis::OperationKind;
use crate::model::Span;
use crate::ui::action::Action;
use crate::ui::tab::Tab;

pub use parts::TabParts;

pub fn tabs_ui(ui: &mut Ui, parts: TabParts, actions: &mut Vec<Action>) {
    let TabParts {
        trace,
        present,
        tabs,
        document,
        playground,
        console,
        sweeps,
    } = parts;

    ui.take_available_space();
    ui.horizontal(|ui| strip::strip_ui(ui, parts, actions));
    ui.add_space(4.0);

    if let Some(steps) = trace.analysis.timeline.overview_steps
        && tabs.open.needs_events()
    {
        overview::overview_ui(ui, trace, steps, document.has_live_view(), actions);
        return;
    }

    if let Some(range) = trace.selection.range()
        && !trace
            .analysis
            .timeline
            .within_memory(Span::ALL)
            .meets(range)
        && tabs.open.needs_events()
    {
        overview::far_selection_ui(ui, range, actions);
        return;
    }

    match tabs.open {
        Tab::Now => now::now_ui(ui, trace, present, tabs.process_sort, actions),
        Tab::Sharing => sharing::sharing_ui(ui, trace.derived, trace.lane_settings(), actions),
        Tab::Kernels => kernels::kernels_ui(ui, trace, tabs.kernel_sort, actions),
        Tab::Events => events::events_ui(ui, trace, tabs, actions),
        Tab::Sources => sources::sources_ui(ui, trace, document, actions),
        Tab::Notes => notes::notes_ui(ui, trace, actions),
        Tab::Neighbours => {
            neighbours::neighbours_ui(ui, trace, tabs.beside(trace.analysis), actions);
        }
        Tab::Ranges => ranges::ranges_ui(ui, trace, tabs, actions),
        Tab::Steps => steps::steps_ui(ui, trace, tabs.steps_of, document.declarations(), actions),
        Tab::Ranks => ranks::ranks_ui(ui, trace, actions),
        Tab::Calls => operations::operations_ui(ui, trace, OperationKind::Calls, actions),
        Tab::Copies => operations::operations_ui(ui, trace, OperationKind::Copies, actions),
        Tab::Sql => sql::sql_ui(ui, trace, console, actions),
        Tab::Compare if sweeps.on_timeline().is_some() => sweep_tab_ui(ui, sweeps, actions),
        Tab::Compare => compare::compare_ui(
            ui,
            trace,
            tabs.compare_view,
            document.declarations(),
            actions,
        ),
        Tab::Playground => playground::playground_ui(ui, trace, playground, actions),
    }
}
