//! The Sources tab: how each file is placed, what was wrong with it, and what only the user can
//! say. The files are in the left column, and the GPUs with their processes in the right one.

mod clock_fields;
mod file;
mod gpu;
mod membership;
mod ncu_report;

use egui::{ScrollArea, Ui};

use crate::model::Declarations;
use crate::platform::Wanted;
use crate::text::counted;
use crate::ui::action::{Action, FileAction};
use crate::ui::panels::assign_columns::unread_tables_ui;
use crate::ui::state::{Document, ShownTrace};
use crate::ui::widgets::{sentence, weak};

// In points.
const GAP_BETWEEN_LINES: f32 = 3.0;
const GAP_BETWEEN_ENTRIES: f32 = 10.0;

const MOST_TABLES_LISTED: usize = 200;
const MOST_FILES_IN_SIGHT: usize = 2;

pub fn sources_ui(ui: &mut Ui, trace: ShownTrace, document: &Document, actions: &mut Vec<Action>) {
    let area = ScrollArea::vertical().id_salt("sources").auto_shrink(false);
    area.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = GAP_BETWEEN_LINES;
        ui.columns_const(|[left, right]| {
            files_ui(left, trace, document, actions);
            gpus_ui(right, trace, document.declarations(), actions);
        });
    });
}

fn files_ui(ui: &mut Ui, trace: ShownTrace, document: &Document, actions: &mut Vec<Action>) {
    // The top bar's count of warnings leads here, and the tab shows only the first few files.
    let mut sources: Vec<_> = trace.analysis.timeline.sources.iter().collect();
    if sources.len() > MOST_FILES_IN_SIGHT {
        sources.sort_by_key(|(_, placed)| placed.source.warnings.all().is_empty());
    }

    for (&id, placed) in sources {
        let entry = file::FileEntry {
            id,
            placed,
            as_read: document.sources().get(&id).map(AsRef::as_ref),
            declarations: document.declarations(),
            viewport: trace.view.viewport(),
        };
        ui.push_id(id, |ui| file::file_ui(ui, &entry, actions));
        ui.add_space(GAP_BETWEEN_ENTRIES);
    }

    for (&id, report) in &trace.analysis.timeline.ncu_reports {
        ui.push_id(id, |ui| ncu_report::ncu_report_ui(ui, id, report, actions));
        ui.add_space(GAP_BETWEEN_ENTRIES);
    }

    ui.horizontal(|ui| add_files_ui(ui, actions));
    skipped_files_ui(ui, document.skipped());

    let tables = document.unread_tables();
    if !tables.is_empty() {
        let title = format!("Not read as logs: {}", counted(tables.len(), "table"));
        ui.collapsing(title, |ui| {
            unread_tables_ui(ui, tables, MOST_TABLES_LISTED, actions);
        });
    }
}

fn add_files_ui(ui: &mut Ui, actions: &mut Vec<Action>) {
    if ui.button("Add files…").clicked() {
        actions.push(Action::File(FileAction::Choose {
            wanted: Wanted::Files,
            replaces: false,
        }));
    }
}

fn skipped_files_ui(ui: &mut Ui, messages: &[String]) {
    for message in messages {
        let text = weak(&format!("Skipped: {message}")).small();
        ui.label(sentence(ui, text));
    }
}

fn gpus_ui(ui: &mut Ui, trace: ShownTrace, declarations: &Declarations, actions: &mut Vec<Action>) {
    let timeline = &trace.analysis.timeline;

    for (id, gpu) in timeline.gpus.iter_enumerated() {
        if gpu.holds_workers() {
            continue;
        }

        ui.push_id(id, |ui| {
            gpu::identity_ui(ui, timeline, gpu, actions);
            membership::memberships_ui(ui, trace.lane_settings(), declarations, gpu, actions);
        });
        ui.add_space(GAP_BETWEEN_ENTRIES);
    }
}
