//! The Compare tab: which sources are which run, where the runs are lined up, and their figures.

mod controls;
mod overall;
mod table;

use egui::Ui;

use crate::model::Declarations;
use crate::ui::action::{Action, TableAction};
use crate::ui::state::ShownTrace;
use crate::ui::table_choices::CompareView;
use crate::ui::widgets::{switch, weak};

const VIEWS: [(&str, CompareView); 2] = [
    ("Overall", CompareView::Overall),
    ("In detail", CompareView::InDetail),
];

pub fn compare_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    view: CompareView,
    declarations: &Declarations,
    actions: &mut Vec<Action>,
) {
    let Some(comparison) = &declarations.comparison else {
        controls::invitation_ui(ui, &trace.analysis.timeline, actions);
        return;
    };

    ui.horizontal_wrapped(|ui| {
        if let Some(chosen) = switch(ui, &VIEWS, view) {
            actions.push(Action::Table(TableAction::ViewComparison(chosen)));
        }
        ui.separator();
        controls::controls_ui(ui, trace, declarations, comparison, actions);
    });

    let Some(list) = trace.derived.comparison() else {
        ui.label(weak("Counting…"));
        return;
    };
    match view {
        CompareView::Overall => overall::overall_ui(ui, list),
        CompareView::InDetail => table::table_ui(ui, trace, list, actions),
    }
}
