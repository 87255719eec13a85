//! The Sharing tab: for each GPU the verdict, how the time divides, and each process's totals.

use eframe::egui::{Align2, Grid, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use crate::analysis::{Analysis, GpuStatistics, Verdict};
use crate::harmonize::{Gpu, Timeline};
use crate::model::text::{count, duration, exact_duration, percent, quantity};
use crate::model::{Evidence, Ns, Span};
use crate::scene::{Color, TextStyle, font};
use crate::ui::action::{Action, Tab};
use crate::ui::state::State;
use crate::ui::style::{bold, color, theme};
use crate::ui::widgets::{number_cell, plain, right_aligned, strong, tinted, weak};

pub fn sharing_ui(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let Some((scope, computed)) = state.derived.statistics.latest() else { return drop(ui.label(weak("Counting…"))) };
    ScrollArea::vertical().id_salt("sharing").auto_shrink(false).show(ui, |ui| {
        for (index, statistics) in computed.value.iter().enumerate() {
            ui.push_id(index, |ui| gpu_ui(ui, state, &computed.analysis, index, statistics, scope.range, actions));
            ui.add_space(14.0);
        }
    });
}

fn gpu_ui(
    ui: &mut Ui,
    state: &State,
    analysis: &Analysis,
    index: usize,
    statistics: &GpuStatistics,
    range: Option<Span>,
    actions: &mut Vec<Action>,
) {
    let (timeline, sharing) = (&analysis.timeline, &statistics.sharing);
    let gpu = &timeline.gpus[index];
    let prefix = if timeline.gpus.len() > 1 { format!("{}: ", gpu.title) } else { String::new() };
    ui.label(strong(&format!("{prefix}{}", sharing.headline), 16.0));
    ui.horizontal_wrapped(|ui| {
        ui.label(weak(&sharing.reason));
        if sharing.verdict == Verdict::Unknown && ui.link("Declare in Sources").clicked() {
            actions.push(Action::ShowTab(Tab::Sources));
        }
    });
    if let Some(window) = range.or(statistics.span).filter(|_| analysis.activity[index].has_work()) {
        // Time outside the traces is not known to be idle.
        let (traced, busy, whole) = (timeline.traced_time(gpu), &analysis.activity[index].busy, window.duration());
        let idle = traced.clipped(window).map(|span| span.duration() - busy.covered(span)).sum();
        time_bar_ui(ui, &parts_of_time(ui, state, gpu, statistics, idle, whole), whole);
        ui.add_space(4.0);
        processes_ui(ui, state, gpu, statistics, whole);
    }
    if !gpu.counters.is_empty() {
        ui.add_space(6.0);
        counters_ui(ui, timeline, gpu, statistics);
    }
}

fn parts_of_time(
    ui: &Ui,
    state: &State,
    gpu: &Gpu,
    statistics: &GpuStatistics,
    idle: Ns,
    whole: Ns,
) -> Vec<(String, Ns, Color)> {
    let (theme, sharing) = (theme(ui.ctx()), &statistics.sharing);
    let overlap = (sharing.overlap_noun().to_owned(), statistics.overlap.unwrap_or(0), theme.overlap(sharing));
    let ending =
        if gpu.processes.iter().filter(|process| process.gpu_bounds.is_some()).count() > 1 { " alone" } else { "" };
    let alone = gpu.processes.iter().zip(&statistics.processes).map(|(process, totals)| {
        (format!("{}{ending}", process.title), totals.alone, theme.process(&state.lane_settings, process.key))
    });
    let rest = [
        ("no kernel".to_owned(), idle, theme.idle),
        ("not traced".to_owned(), whole - statistics.busy - idle, theme.header),
    ];
    [overlap].into_iter().chain(alone).chain(rest).filter(|part| part.1 > 0).collect()
}

fn time_bar_ui(ui: &mut Ui, parts: &[(String, Ns, Color)], whole: Ns) {
    let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width() - 12.0, 26.0), Sense::hover());
    let (mut left, room) = (bar.left(), bar.width() - 3.0 * parts.len() as f32);
    for (index, (name, time, fill)) in parts.iter().enumerate() {
        let rect = Rect::from_min_size(
            [left, bar.top()].into(),
            vec2(2.0 + room * (*time as f64 / whole as f64) as f32, bar.height()),
        );
        let (share, style) = (percent(*time, whole), TextStyle::new(12.0, fill.ink()).bold());
        let label = format!("{name} {share}");
        ui.painter().rect_filled(rect, 3.0, color(*fill));
        if let Some((text, _)) = [&label, &share]
            .into_iter()
            .find(|text| font::width(text, style) < rect.width() - 14.0)
            .and_then(|text| font::fit(text, style, rect.width()))
        {
            ui.painter().text(
                rect.left_center() + vec2(8.0, 0.0),
                Align2::LEFT_CENTER,
                text,
                bold(12.0),
                color(style.color),
            );
        }
        let response = ui.interact(rect, ui.scope_id().with(index), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Meter, true, format!("{label}, {}", exact_duration(*time))));
        response.on_hover_text(plain(&format!("{label}: {} of {}", exact_duration(*time), exact_duration(whole))));
        left = rect.right() + 1.0;
    }
}

/// A table whose first column is a name and whose others are numbers.
fn table_ui(ui: &mut Ui, columns: &[(&str, &str)], rows: impl FnOnce(&mut Ui)) {
    let width = (ui.available_width() - 12.0) / columns.len() as f32 - 8.0;
    Grid::new(columns[0].0).min_col_width(width).max_col_width(width).min_row_height(19.0).show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Truncate);
        ui.label(weak(columns[0].0).small());
        for &(title, meaning) in &columns[1..] {
            right_aligned(ui, |ui| ui.label(weak(title).small()).on_hover_text(meaning));
        }
        ui.end_row();
        rows(ui);
    });
}

fn processes_ui(ui: &mut Ui, state: &State, gpu: &Gpu, statistics: &GpuStatistics, whole: Ns) {
    let columns = [
        ("Process", ""),
        ("Kernels", "Those in flight at some time in the range."),
        ("Summed", "Their durations added up. Kernels that overlap count twice."),
        ("Busy", "Time with any of its kernels or graphs in flight."),
        ("Share", "Busy time over the range, or over the GPU's work from first start to last end."),
        ("Copies", "The summed duration of copies and memsets, which busy time leaves out."),
        ("MPS cap", "The most of the GPU that it may use."),
    ];
    table_ui(ui, &columns, |ui| {
        for (process, totals) in
            gpu.processes.iter().zip(&statistics.processes).filter(|(process, _)| process.gpu_bounds.is_some())
        {
            ui.label(tinted(ui, &process.title, theme(ui.ctx()).process(&state.lane_settings, process.key)));
            let time_cell = |ui: &mut Ui, time| {
                drop(right_aligned(ui, |ui| ui.label(duration(time)).on_hover_text(exact_duration(time))))
            };
            number_cell(ui, &count(totals.kernels.count));
            time_cell(ui, totals.kernels.sum);
            time_cell(ui, totals.busy);
            number_cell(ui, &percent(totals.busy, whole));
            time_cell(ui, totals.copies.sum.saturating_add(totals.memsets.sum));
            let cap = process.membership.client().and_then(|client| client.cap);
            number_cell(
                ui,
                &cap.map_or("–".into(), |cap| {
                    format!(
                        "{}{}",
                        if cap.evidence == Evidence::Inferred { "likely " } else { "" },
                        quantity(cap.percent, "%")
                    )
                }),
            );
            ui.end_row();
        }
    });
}

fn counters_ui(ui: &mut Ui, timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) {
    let columns = [
        ("Counter", ""),
        ("Samples", "Real values taken in the range."),
        ("Min", "The lowest sample."),
        ("Mean", "Each sample weighs the same."),
        ("Max", "The highest sample."),
    ];
    table_ui(ui, &columns, |ui| {
        for (&id, totals) in gpu.counters.iter().zip(&statistics.counters) {
            let info = &timeline.counter(id).info;
            ui.label(plain(&info.name));
            number_cell(ui, &count(totals.map_or(0, |totals| totals.samples)));
            for value in totals.map_or([None; 3], |totals| [totals.min, totals.mean, totals.max].map(Some)) {
                number_cell(ui, &value.map_or("–".into(), |value| quantity(value, &info.unit)));
            }
            ui.end_row();
        }
    });
}
