//! The Sharing tab: for each GPU the verdict, how the time divides, and each process's totals.

mod matrix;
mod tables;

use egui::{Align2, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use crate::analysis::{Analysis, GpuStatistics, Verdict};
use crate::harmonize::{Gpu, GpuId, Process};
use crate::model::LaneSettings;
use crate::model::{LaneKey, Ns};
use crate::scene::{Color, TextStyle, font};
use crate::text::{duration, exact_duration, percent};
use crate::ui::action::{Action, Move};
use crate::ui::offscreen::if_in_sight;
use crate::ui::state::Derived;
use crate::ui::style::{bold, color, theme};
use crate::ui::tab::Tab;
use crate::ui::widgets::{plain, strong, weak, weak_with_code};

pub fn sharing_ui(
    ui: &mut Ui,
    derived: &Derived,
    lane_settings: &LaneSettings,
    actions: &mut Vec<Action>,
) {
    let Some(computed) = derived.figures() else {
        return drop(ui.label(weak("Counting…")));
    };
    ScrollArea::vertical()
        .id_salt("sharing")
        .auto_shrink(false)
        .show(ui, |ui| {
            for (index, statistics) in computed.value.gpus.iter_enumerated() {
                if_in_sight(ui, index, |ui| {
                    gpu_ui(
                        ui,
                        lane_settings,
                        &computed.analysis,
                        index,
                        statistics,
                        actions,
                    )
                });
                ui.add_space(14.0);
            }
        });
}

fn gpu_ui(
    ui: &mut Ui,
    lane_settings: &LaneSettings,
    analysis: &Analysis,
    index: GpuId,
    statistics: &GpuStatistics,
    actions: &mut Vec<Action>,
) {
    let (timeline, sharing) = (&analysis.timeline, &statistics.sharing);
    let gpu = &timeline.gpus[index];
    let prefix = if timeline.gpus.len() > 1 {
        format!("{}: ", gpu.title)
    } else {
        String::new()
    };
    let mixed = if sharing.is_mixed {
        "Partly concurrent, partly time-sliced: "
    } else {
        ""
    };
    ui.label(strong(
        &format!("{prefix}{mixed}{}", sharing.headline),
        16.0,
    ));
    ui.horizontal_wrapped(|ui| {
        ui.label(weak_with_code(ui, &sharing.reason.to_string()));
        if sharing.verdict == Verdict::Unknown && ui.link("Declare in Sources").clicked() {
            actions.push(Action::ShowTab(Tab::Sources));
        }
    });
    let whole = statistics.whole.duration();
    if whole > 0 && analysis.activity[index].has_work() {
        time_bar_ui(
            ui,
            &parts_of_time(ui, lane_settings, gpu, statistics),
            whole,
        );
        jumps_ui(ui, gpu, statistics, actions);
        tables::processes_ui(ui, lane_settings, gpu, statistics, whole);
        if_in_sight(ui, "matrix", |ui| {
            matrix::matrix_ui(ui, lane_settings, gpu, statistics, actions)
        });
        if !statistics.holders.is_empty() {
            ui.add_space(6.0);
            tables::holders_ui(ui, timeline, gpu, statistics);
        }
        for (index, (process, totals)) in
            gpu.processes.iter().zip(&statistics.processes).enumerate()
        {
            if_in_sight(ui, index, |ui| {
                tables::streams_ui(ui, timeline, process, totals)
            });
        }
    }
    if !gpu.counters.is_empty() {
        ui.add_space(6.0);
        tables::counters_ui(ui, timeline, gpu, statistics);
    }
}

fn jumps_ui(ui: &mut Ui, gpu: &Gpu, statistics: &GpuStatistics, actions: &mut Vec<Action>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 16.0;
        for (name, longest) in [
            ("overlap", statistics.longest_overlap),
            ("idle gap", statistics.idle.longest),
        ] {
            let chosen = longest.filter(|span| {
                ui.link(format!("Longest {name}, {}", duration(span.duration())))
                    .clicked()
            });
            actions
                .extend(chosen.map(|span| Action::Move(Move::Show(span, LaneKey::Gpu(gpu.key())))));
        }
        if statistics.copying > 0 {
            let (share, time) = (
                percent(statistics.copy_overlap, statistics.copying),
                duration(statistics.copying),
            );
            ui.label(weak(&format!(
                "Kernels ran during {share} of the {time} with a copy or memset in flight."
            )));
        }
    });
}

fn parts_of_time(
    ui: &Ui,
    lane_settings: &LaneSettings,
    gpu: &Gpu,
    statistics: &GpuStatistics,
) -> Vec<(String, Ns, Color)> {
    let theme = theme(ui.ctx());
    let sharing = &statistics.sharing;

    let together = sharing.together.unwrap_or(0);
    let mut parts = vec![
        (sharing.together_noun().to_owned(), together, theme.together),
        (
            sharing.contended_noun().to_owned(),
            statistics.overlap.unwrap_or(0) - together,
            theme.contended,
        ),
    ];

    let traced_count = gpu
        .processes
        .iter()
        .filter(|process| process.gpu_bounds.is_some())
        .count();
    let has_company = traced_count > 1 || !sharing.untraced.neighbours.is_empty();
    let ending = if has_company { " alone" } else { "" };
    let color_of = |process: &Process| theme.process(lane_settings, process.key);
    for (process, totals) in gpu.processes.iter().zip(&statistics.processes) {
        parts.push((
            format!("{}{ending}", process.title),
            totals.alone,
            color_of(process),
        ));
    }
    for neighbour in &sharing.untraced.neighbours {
        let process = &gpu.processes[neighbour.process];
        let outside_overlap = neighbour.held - neighbour.held_during_overlap;
        parts.push((
            format!("{}, not traced,", process.title),
            outside_overlap,
            color_of(process),
        ));
    }

    let idle = statistics.idle;
    let known: Ns = parts.iter().map(|(_, time, _)| time).sum();
    let uncovered = statistics.whole.duration() - known - idle.total - statistics.lost_of_whole;
    parts.extend([
        ("copies only".to_owned(), idle.copies_only, theme.busy),
        (
            "no kernel".to_owned(),
            idle.total - idle.copies_only,
            theme.idle,
        ),
        (
            "data lost".to_owned(),
            statistics.lost_of_whole,
            theme.header.mixed(theme.warning, 0.3),
        ),
        ("not traced".to_owned(), uncovered, theme.header),
    ]);
    parts.retain(|(_, time, _)| *time > 0);
    parts
}

fn time_bar_ui(ui: &mut Ui, parts: &[(String, Ns, Color)], whole: Ns) {
    let (bar, _) = ui.allocate_exact_size(vec2(ui.available_width() - 12.0, 26.0), Sense::hover());
    let (mut left, room) = (bar.left(), bar.width() - 3.0 * parts.len() as f32);
    for (index, (name, time, fill)) in parts.iter().enumerate() {
        let rect = Rect::from_min_size(
            [left, bar.top()].into(),
            vec2(
                2.0 + room * (*time as f64 / whole as f64) as f32,
                bar.height(),
            ),
        );
        let (share, style) = (
            percent(*time, whole),
            TextStyle::new(12.0, fill.ink()).bold(),
        );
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
        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::Meter,
                true,
                format!("{label}, {}", exact_duration(*time)),
            )
        });
        response.on_hover_text(plain(&format!(
            "{label}: {} of {}",
            exact_duration(*time),
            exact_duration(whole)
        )));
        left = rect.right() + 1.0;
    }
}
