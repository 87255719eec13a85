//! One file in the Sources tab: what it is, how it is aligned, and its warnings.

use egui::{CollapsingHeader, Ui};

use super::clock_fields::{offset_ui, timing_ui, zone_ui};
use crate::harmonize::{Alignment, AlignmentMethod, Placed};
use crate::import::TableColumns;
use crate::model::{Declarations, Observed, Source, SourceId, Viewport};
use crate::text::duration;
use crate::ui::action::{Action, FileAction, Move};
use crate::ui::panels::assign_columns::edit_columns;
use crate::ui::text_size;
use crate::ui::widgets::{plain, sentence, strong, warning_text, weak};

const UNCERTAINTY_HELP: &str = "On one host, the uncertainty is the step of the file's time \
                                stamps. No file says how far the clocks of two hosts differ.";

pub struct FileEntry<'a> {
    pub id: SourceId,
    pub placed: &'a Placed,
    /// The source before any declared timing was applied. There is none if it has just been closed.
    pub as_read: Option<&'a Source>,
    pub declarations: &'a Declarations,
    pub viewport: Viewport,
}

pub fn file_ui(ui: &mut Ui, entry: &FileEntry, actions: &mut Vec<Action>) {
    let placed = entry.placed;

    ui.horizontal_wrapped(|ui| heading_ui(ui, entry.id, placed, actions));
    if !placed.is_left_out {
        ui.horizontal_wrapped(|ui| alignment_ui(ui, &placed.alignment));
        clock_fields_ui(ui, entry, actions);
    }
    observed_ui(ui, &placed.source.metadata.observed);

    for warning in placed.warnings() {
        let text = warning_text(ui, &format!("{warning}."));
        ui.horizontal_wrapped(|ui| ui.label(text));
    }
}

fn heading_ui(ui: &mut Ui, id: SourceId, placed: &Placed, actions: &mut Vec<Action>) {
    let source = &placed.source;
    let name = source.file_name();
    let length = duration(source.bounds.duration());

    ui.label(strong(&name, text_size::BODY))
        .on_hover_text(plain(&source.path.to_string_lossy()));
    ui.label(weak(&format!("{} · {length}", source.metadata.format)));

    if ui.link("Show").clicked() {
        actions.push(Action::Move(Move::ToSource(id, placed.bounds())));
    }

    if !source.metadata.columns.is_empty() {
        let columns = ui.link("Columns…");
        if columns
            .accessible_name(format!("Columns of {name}"))
            .clicked()
        {
            actions.push(edit_columns(TableColumns {
                path: source.path.clone(),
                columns: source.metadata.columns.clone(),
            }));
        }
    }

    let close = ui.link("Close").accessible_name(format!("Close {name}"));
    if close.clicked() {
        actions.push(Action::File(FileAction::Close(id)));
    }
}

fn alignment_ui(ui: &mut Ui, alignment: &Alignment) {
    let uncertainty = match alignment.uncertainty {
        Some(error) => format!("±{}", duration(error)),
        None => "uncertainty not known".to_owned(),
    };

    let text = format!("Aligned {}; {uncertainty}.", alignment.description());
    ui.label(weak(&text)).on_hover_text(UNCERTAINTY_HELP);
}

fn clock_fields_ui(ui: &mut Ui, entry: &FileEntry, actions: &mut Vec<Action>) {
    let id = entry.id;
    let file_name = entry.placed.source.file_name();

    let shift = entry.declarations.shifts.get(&id).copied().unwrap_or(0);
    ui.horizontal_wrapped(|ui| {
        offset_ui(ui, id, &file_name, shift, entry.viewport, actions);
        if matches!(entry.placed.alignment.method, AlignmentMethod::Zoned { .. }) {
            zone_ui(ui, id, &file_name, actions);
        }
    });

    if let Some(log) = entry.as_read
        && log.takes_timing()
    {
        let timing = entry.declarations.timings.get(&id).copied();
        ui.horizontal_wrapped(|ui| timing_ui(ui, id, log, timing.unwrap_or_default(), actions));
    }
}

/// What the recorder noted about a recording.
fn observed_ui(ui: &mut Ui, observed: &Observed) {
    if let Some(command) = &observed.command {
        ui.horizontal_wrapped(|ui| ui.label(weak(&format!("Command: {command}"))));
    }

    if let Some(clock) = &observed.remote_clock {
        let text = format!(
            "Its host's clock was {} ahead of {}'s, ±{}.",
            duration(clock.ahead),
            clock.watcher,
            duration(clock.error)
        );
        ui.horizontal_wrapped(|ui| ui.label(weak(&text)));
    }

    if !observed.series_off.is_empty() {
        let title = format!("Not sampled: {} series", observed.series_off.len());
        CollapsingHeader::new(title).id_salt("off").show(ui, |ui| {
            for series in &observed.series_off {
                ui.label(sentence(ui, weak(series).small()));
            }
        });
    }
}
