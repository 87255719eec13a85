//! The Export dialog.

use egui::{Button, DragValue, Grid, TextEdit, Ui};

use crate::export::FileKind;
use crate::model::Span;
use crate::text::duration;
use crate::ui::action::{Action, ExportAction};
use crate::ui::export_plan::{ExportPlan, ExportRange};
use crate::ui::widgets::{is_submitted, main_button, right_aligned, strong, weak};

fn describe(kind: FileKind) -> (&'static str, &'static str) {
    match kind {
        FileKind::Gpulanes => (
            "gpulanes",
            "One file that opens here as it is now, with notes, pins and the view.",
        ),
        FileKind::Json => (
            "Chrome JSON",
            "For Perfetto. It keeps events and counters, but no MPS evidence or notes.",
        ),
        FileKind::Csv => (
            "CSV",
            "A row for each event and sample, safe to open in a spreadsheet.",
        ),
        FileKind::Parquet => (
            "Parquet",
            "A row for each event and sample, for pandas, DuckDB or Spark.",
        ),
        FileKind::Svg => (
            "SVG",
            "The lanes as a figure with a legend, in which text stays text.",
        ),
        FileKind::Png => ("PNG", "The lanes as a picture with a legend."),
    }
}

/// The plan is kept in the state, so its changes go to `actions` while the dialog stays open.
pub fn export_ui(
    ui: &mut Ui,
    current: &ExportPlan,
    selected: Option<Span>,
    visible: Span,
    actions: &mut Vec<Action>,
) -> Option<Vec<Action>> {
    let mut plan = current.clone();
    ui.set_width(600.0_f32.min(ui.ctx().content_rect().width() - 60.0));
    ui.label(strong("Export", 17.0));
    Grid::new("export")
        .spacing([14.0, 8.0])
        .num_columns(2)
        .show(ui, |ui| {
            let mut row = |label: &str, contents: &mut dyn FnMut(&mut Ui)| {
                ui.label(weak(label));
                ui.horizontal(contents);
                ui.end_row();
            };
            row("Format", &mut |ui| kinds_ui(ui, &mut plan));
            row("", &mut |ui| drop(ui.label(weak(describe(plan.kind).1))));
            row("Time", &mut |ui| range_ui(ui, selected, visible, &mut plan));
            if plan.kind.is_picture() {
                row("Size", &mut |ui| size_ui(ui, &mut plan));
            }
            row("Privacy", &mut |ui| {
                drop(ui.checkbox(
                    &mut plan.anonymizes,
                    "Leave out host names, user names, paths and command lines",
                ))
            });
            row("File", &mut |ui| {
                let field = TextEdit::singleline(&mut plan.path)
                    .desired_width(ui.available_width() - 90.0)
                    .return_key(None);
                ui.add(field).accessible_name("File to export to");
                actions.extend(
                    ui.button("Browse…")
                        .clicked()
                        .then_some(Action::Export(ExportAction::ChoosePath)),
                );
            });
        });
    ui.add_space(8.0);
    let (file, is_entered) = (plan.file(), is_submitted(ui));
    let exists = file.as_ref().is_some_and(|file| file.exists());
    actions.extend((plan != *current).then_some(Action::Export(ExportAction::Plan(plan))));
    let buttons_ui = |ui: &mut Ui| {
        let main = ui.add_enabled(
            file.is_some(),
            main_button(
                ui,
                if exists {
                    "Replace the file"
                } else {
                    "Write the file"
                },
                13.0,
            ),
        );
        let cancel = ui.button("Cancel").clicked().then(Vec::new);
        (main.clicked() || (is_entered && file.is_some() && !exists))
            .then(|| vec![Action::Export(ExportAction::WriteFile)])
            .or(cancel)
    };
    ui.horizontal(|ui| right_aligned(ui, buttons_ui)).inner
}

fn kinds_ui(ui: &mut Ui, plan: &mut ExportPlan) {
    for kind in FileKind::ALL {
        if ui
            .add(Button::new(describe(kind).0).selected(plan.kind == kind))
            .accessible_name(format!("As {}", describe(kind).0))
            .clicked()
        {
            if let Some(stem) = plan
                .path
                .strip_suffix(&format!(".{}", plan.kind.extension()))
            {
                plan.path = format!("{stem}.{}", kind.extension());
            }
            plan.kind = kind;
        }
    }
}

fn range_ui(ui: &mut Ui, selected: Option<Span>, visible: Span, plan: &mut ExportPlan) {
    // A picture is always of some view.
    let is_view = plan.range == ExportRange::View
        || (plan.kind.is_picture() && plan.range == ExportRange::Everything);
    let choices = [
        (!plan.kind.is_picture()).then(|| (ExportRange::Everything, "Everything".to_owned())),
        selected.map(|range| {
            (
                ExportRange::Selection,
                format!("The selection, {}", duration(range.duration())),
            )
        }),
        Some((
            ExportRange::View,
            format!("What is in view, {}", duration(visible.duration())),
        )),
    ];
    for (range, name) in choices.into_iter().flatten() {
        if ui
            .radio(
                if is_view {
                    range == ExportRange::View
                } else {
                    range == plan.range
                },
                name,
            )
            .clicked()
        {
            plan.range = range;
        }
    }
}

fn size_ui(ui: &mut Ui, plan: &mut ExportPlan) {
    ui.add(
        DragValue::new(&mut plan.width)
            .range(400..=16_000)
            .speed(5.0)
            .suffix(" wide"),
    )
    .accessible_name("Width");
    if let Some(height) = &mut plan.height {
        ui.add(
            DragValue::new(height)
                .range(200..=16_000)
                .speed(5.0)
                .suffix(" high"),
        )
        .accessible_name("Height");
    }
    let mut fits = plan.height.is_none();
    if ui.checkbox(&mut fits, "All lanes").changed() {
        plan.height = (!fits).then_some(600);
    }
    if plan.kind == FileKind::Png {
        ui.add(
            DragValue::new(&mut plan.scale)
                .range(1..=8)
                .speed(0.05)
                .suffix("× pixels"),
        )
        .accessible_name("Pixels per point");
    }
    ui.checkbox(&mut plan.is_light, "Light theme");
}
