//! The Now tab: the processes that are on the GPUs at this moment.

use egui::{Color32, FontId, Margin, ScrollArea, Sense, Ui, Vec2, vec2};
use egui_extras::{Column, TableRow};

use super::sortable_table::{SortableColumn, header_ui};
use crate::analysis::PresentProcess;
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{GpuRef, LaneKey};
use crate::scene::Color;
use crate::ui::action::{Action, LaneAction, Move, TableAction};
use crate::ui::panels::gpu_cards::gpu_cards_ui;
use crate::ui::state::{NowTable, ShownPresent, ShownTrace};
use crate::ui::style::theme;
use crate::ui::table_choices::{NowColumn, Sort};
use crate::ui::text_size;
use crate::ui::widgets::{
    clickable_table, paint_sparkline, plain, right_aligned, row_response, side_by_side, text_cell,
    tinted, weak,
};

// In points.
const GPU_CARDS_WIDTH: f32 = 300.0;
const ROW_HEIGHT: f32 = 18.0;
const CELL_SPACING: Vec2 = vec2(12.0, 1.0);
const CELL_MARGIN: Margin = Margin::symmetric(7, 2);
const MEMORY_WIDTH: f32 = 62.0;
const TIME_SHARE_WIDTH: f32 = 100.0;
const WIDEST_TEXT: f32 = 170.0;
/// Long enough for a HyperQueue task in a Slurm job.
const WIDEST_SURROUNDINGS: f32 = 330.0;
const WIDEST_USER: f32 = 80.0;
const NARROWEST_COMMAND_LINE: f32 = 90.0;
const SPARKLINE_SIZE: Vec2 = vec2(52.0, 12.0);
const WIDEST_TOOLTIP: f32 = 560.0;

const UNKNOWN: &str = "–";
const SHARED_TIME_NOTE: &str =
    "The driver cannot tell MPS clients apart, so the time share is that of all of them together.";
const ROW_HELP: &str = "Time share is the part of the time in which it held the GPU, not a share \
    of the SMs. Click to go to its lanes.";

pub fn now_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    shown: Option<ShownPresent>,
    sort: Sort<NowColumn>,
    actions: &mut Vec<Action>,
) {
    let Some(shown) = shown else {
        return;
    };
    if trace.settings.shows_inspector {
        processes_ui(ui, trace, shown, sort, actions);
        return;
    }

    // The cards are usually in the inspector.
    let [mut left, mut right] = side_by_side(ui, GPU_CARDS_WIDTH / ui.available_width());
    ScrollArea::vertical()
        .auto_shrink(false)
        .show(&mut left, |ui| {
            gpu_cards_ui(ui, shown, &trace.analysis.timeline, actions);
        });
    processes_ui(&mut right, trace, shown, sort, actions);
}

fn processes_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    shown: ShownPresent,
    sort: Sort<NowColumn>,
    actions: &mut Vec<Action>,
) {
    let table = NowTable::new(shown, trace.selection.query(), sort);
    if shown.present.processes.is_empty() {
        ui.label(weak("The driver lists no process."));
    } else if table.rows.is_empty() {
        ui.label(weak("No process matches the search."));
    } else {
        ScrollArea::horizontal().show(ui, |ui| table_ui(ui, trace, &table, sort, actions));
    }
}

fn table_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    table: &NowTable,
    sort: Sort<NowColumn>,
    actions: &mut Vec<Action>,
) {
    // It is denser than the other tables, since nobody scrolls in what they only glance at.
    let style = ui.style_mut();
    style.override_font_id = Some(FontId::proportional(text_size::NOTE));
    style.spacing.item_spacing = CELL_SPACING;
    style.spacing.interact_size.y = ROW_HEIGHT;

    let columns = table.columns.iter();
    let sizes: Vec<Column> = columns.map(|&column| size_of(ui, column, table)).collect();
    let mut builder = clickable_table(ui)
        .cell_margin(CELL_MARGIN)
        .id_salt(("processes", sizes.len()));
    for size in sizes {
        builder = builder.column(size.clip(true));
    }

    let titles: Vec<_> = table.columns.iter().copied().map(title_of).collect();
    let with_header = builder.header(ROW_HEIGHT, |mut header| {
        if let Some(chosen) = header_ui(&mut header, &titles, sort) {
            actions.push(Action::Table(TableAction::SortProcesses(chosen)));
        }
    });

    with_header.body(|body| {
        body.rows(ROW_HEIGHT, table.rows.len(), |mut cells| {
            let process = table.rows[cells.index()];
            row_ui(&mut cells, trace, table, process, actions);
        });
    });
}

/// Columns of text are only as wide as they need be, which leaves the rest to the command line.
fn size_of(ui: &Ui, column: NowColumn, table: &NowTable) -> Column {
    let widest_text = match column {
        NowColumn::Memory => return Column::exact(MEMORY_WIDTH),
        NowColumn::TimeShare => return Column::exact(TIME_SHARE_WIDTH),
        NowColumn::CommandLine => return Column::remainder().at_least(NARROWEST_COMMAND_LINE),
        NowColumn::User => WIDEST_USER,
        NowColumn::Surroundings => WIDEST_SURROUNDINGS.min(ui.available_width() / 4.0),
        _ => WIDEST_TEXT,
    };

    let width_of = |text: String| {
        let font = FontId::proportional(text_size::NOTE);
        let galley = ui
            .painter()
            .layout_no_wrap(text, font, Color32::PLACEHOLDER);
        galley.size().x.ceil() + 1.0
    };

    let mut width = width_of(format!("{} ↑", column.title()));
    for process in &table.rows {
        let text = table.text(process, column).unwrap_or_default();
        width = width.max(width_of(text).min(widest_text));
    }
    Column::exact(width)
}

fn title_of(column: NowColumn) -> SortableColumn<NowColumn> {
    match column {
        NowColumn::Memory | NowColumn::TimeShare => {
            SortableColumn::of_numbers(column.title(), column)
        }
        _ => SortableColumn::of_text(column.title(), column),
    }
}

fn row_ui(
    cells: &mut TableRow,
    trace: ShownTrace,
    table: &NowTable,
    process: &PresentProcess,
    actions: &mut Vec<Action>,
) {
    let place = place_on_timeline(&trace.analysis.timeline, table.shown, process);

    for &column in &table.columns {
        cells.col(|ui| {
            let theme = theme(ui.ctx());
            let tint = match place {
                Some((_, own)) => theme.process(trace.lane_settings(), own.key),
                None => theme.text,
            };
            cell_ui(ui, table, process, column, tint);
        });
    }

    let name = format!("{}, pid {}", process.title(), process.pid);
    let response = row_response(cells, &name).on_hover_ui(|ui| tooltip_ui(ui, table, process));
    if response.clicked()
        && let Some((gpu, own)) = place
    {
        let lane = LaneKey::Process(gpu.key(), own.key);
        actions.push(Action::Lane(LaneAction::Collapse(
            LaneKey::Gpu(gpu.key()),
            false,
        )));
        actions.push(Action::Lane(LaneAction::Collapse(lane, false)));
        actions.push(Action::Move(Move::ScrollTo(lane)));
    }
}

/// A paused view lacks the processes that have come since.
fn place_on_timeline<'a>(
    timeline: &'a Timeline,
    shown: ShownPresent,
    process: &PresentProcess,
) -> Option<(&'a Gpu, &'a Process)> {
    let member = GpuRef {
        source: shown.source,
        gpu: shown.present.gpus[process.gpu].id,
    };
    let gpu = timeline
        .gpus
        .iter()
        .find(|gpu| gpu.members.contains(&member))?;
    let lifetime = process.lifetime.shifted(timeline.offset(shown.source));

    let own = gpu.processes.iter().find(|own| {
        own.pid == Some(process.pid) && own.lifetime.is_some_and(|seen| seen.meets(lifetime))
    })?;
    Some((gpu, own))
}

fn cell_ui(
    ui: &mut Ui,
    table: &NowTable,
    process: &PresentProcess,
    column: NowColumn,
    tint: Color,
) {
    let ShownPresent { present, now, .. } = table.shown;
    let is_stale = present.is_stale(process.lifetime.end, now);
    let is_memory_stale = || {
        let memory = process.memory.as_ref();
        memory.is_some_and(|memory| present.is_stale(memory.time, now))
    };

    let text = match (table.text(process, column), column) {
        (_, NowColumn::TimeShare) if is_stale => tinted(ui, "stale", theme(ui.ctx()).error),
        (None, _) => weak(UNKNOWN),
        (Some(text), NowColumn::Memory) if is_memory_stale() => weak(&text).strikethrough(),
        (Some(text), _) if is_stale => weak(&text),
        (Some(text), NowColumn::Name) => tinted(ui, &text, tint),
        (Some(text), NowColumn::CommandLine) => weak(&text),
        (Some(text), _) => plain(&text),
    };

    // A client has no history of its own.
    if column == NowColumn::TimeShare
        && process.membership.client().is_none()
        && let Some(share) = &process.time_share
    {
        let (rect, _) = ui.allocate_exact_size(SPARKLINE_SIZE, Sense::hover());
        paint_sparkline(ui, rect, &share.history, 100.0, tint);
    }

    if matches!(column, NowColumn::Memory | NowColumn::TimeShare) {
        right_aligned(ui, |ui| ui.label(text));
    } else {
        text_cell(ui, text);
    }
}

fn tooltip_ui(ui: &mut Ui, table: &NowTable, process: &PresentProcess) {
    let ShownPresent { present, now, .. } = table.shown;
    let details = &process.details;
    ui.set_max_width(WIDEST_TOOLTIP);

    ui.label(plain(
        details.command_line.as_ref().unwrap_or(&process.title()),
    ));

    let mut facts = vec![format!("pid {}", process.pid)];
    facts.extend(details.user.iter().map(|user| format!("user {user}")));
    facts.extend(details.surroundings.texts());
    ui.label(weak(&facts.join(" · ")));

    if let Some(staleness) = process.staleness_text(present, now) {
        ui.label(tinted(ui, &staleness, theme(ui.ctx()).error));
    }
    if present.has_mps()
        && let Some(membership) = process.membership.text(&present.gpus[process.gpu].info)
    {
        let reasons = process.membership.reasons().iter().map(ToString::to_string);
        ui.label(plain(&membership));
        ui.label(weak(&reasons.collect::<Vec<_>>().join(" ")));
    }
    if process.membership.client().is_some() {
        ui.label(weak(SHARED_TIME_NOTE));
    }
    ui.label(weak(ROW_HELP).small());
}
