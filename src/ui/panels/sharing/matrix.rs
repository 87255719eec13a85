//! Overlap for each two processes. Cells shrink to squares with a tooltip, so 48 clients still fit.

use egui::{Align2, FontId, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, pos2, vec2};

use crate::analysis::{GpuStatistics, Pair, Verdict};
use crate::harmonize::Gpu;
use crate::model::LaneSettings;
use crate::model::{Evidence, LaneKey};
use crate::scene::{TextStyle, font};
use crate::text::{duration, percent, printable};
use crate::ui::action::{Action, Move};
use crate::ui::style::{color, theme};
use crate::ui::widgets::{strong, weak, with_code};

const NAME_WIDTH: f32 = 170.0;
const HEADER_HEIGHT: f32 = 16.0;

fn describe(gpu: &Gpu, pair: &Pair) -> String {
    let [a, b] = pair
        .overlap
        .pair
        .map(|process| &gpu.processes[process].title);
    let evidence = if pair.evidence == Evidence::None {
        String::new()
    } else {
        format!(" ({})", pair.evidence.label())
    };
    format!(
        "{a} and {b}: {}, {}{evidence}",
        duration(pair.overlap.total),
        pair.verdict.label()
    )
}

pub fn matrix_ui(
    ui: &mut Ui,
    lane_settings: &LaneSettings,
    gpu: &Gpu,
    statistics: &GpuStatistics,
    actions: &mut Vec<Action>,
) {
    let working: Vec<_> = gpu
        .processes
        .keys()
        .filter(|&process| statistics.processes[process].busy > 0)
        .collect();
    let (pairs, theme, count) = (
        &statistics.sharing.pairs,
        theme(ui.ctx()),
        working.len() as f32,
    );
    if working.len() < 3 || pairs.is_empty() {
        return;
    }
    ui.add_space(6.0);
    ui.label(
        weak("Overlap, as a share of the row's busy time. Green: together. Amber: in turns. Grey: not known.").small(),
    );
    let cell = vec2(
        ((ui.available_width() - NAME_WIDTH - 12.0) / count)
            .clamp(4.0, 64.0)
            .floor(),
        if count > 16.0 { 13.0 } else { 20.0 },
    );
    let (area, response) = ui.allocate_exact_size(
        vec2(NAME_WIDTH + count * cell.x, HEADER_HEIGHT + count * cell.y),
        Sense::click(),
    );
    response.widget_info(|| {
        WidgetInfo::labeled(
            Role::Image,
            true,
            format!(
                "Overlap matrix. Most: {}",
                printable(&describe(gpu, &pairs[0]))
            ),
        )
    });
    let (origin, small) = (
        area.min + vec2(NAME_WIDTH, HEADER_HEIGHT),
        FontId::proportional(10.5),
    );
    let rect = |row: usize, column: usize| {
        Rect::from_min_size(origin + vec2(column as f32, row as f32) * cell, cell).shrink(0.5)
    };
    for (place, process) in working
        .iter()
        .map(|&process| &gpu.processes[process])
        .enumerate()
    {
        let own = theme.process(lane_settings, process.key);
        let name = format!("{}  {}", place + 1, printable(&process.title));
        let shown = font::fit(&name, TextStyle::new(10.5, own), NAME_WIDTH - 8.0)
            .map_or(String::new(), |(text, _)| text);
        ui.painter().text(
            pos2(area.left(), rect(place, 0).center().y),
            Align2::LEFT_CENTER,
            shown,
            small.clone(),
            color(theme.legible(own)),
        );
        if cell.x >= 15.0 || place % 5 == 4 {
            ui.painter().text(
                pos2(rect(0, place).center().x, area.top()),
                Align2::CENTER_TOP,
                place + 1,
                small.clone(),
                color(theme.weak),
            );
        }
        ui.painter().rect_filled(
            rect(place, 0).union(rect(place, working.len() - 1)),
            0.0,
            color(theme.canvas),
        );
        ui.painter()
            .rect_filled(rect(place, place), 0.0, color(theme.header));
    }
    let mut hovered = None;
    for pair in pairs {
        let [Ok(a), Ok(b)] = pair
            .overlap
            .pair
            .map(|process| working.binary_search(&process))
        else {
            continue;
        };
        let tint = match pair.verdict {
            Verdict::Concurrent => theme.together,
            Verdict::TimeSliced => theme.warning,
            _ => theme.contended,
        };
        for (row, column) in [(a, b), (b, a)] {
            let (rect, busy) = (rect(row, column), statistics.processes[working[row]].busy);
            let fill = theme.canvas.mixed(
                tint,
                0.15 + 0.85 * (pair.overlap.total as f64 / busy as f64) as f32,
            );
            ui.painter().rect_filled(rect, 0.0, color(fill));
            if cell.x >= 44.0 {
                ui.painter().text(
                    rect.center(),
                    Align2::CENTER_CENTER,
                    percent(pair.overlap.total, busy),
                    small.clone(),
                    color(fill.ink()),
                );
            }
            if response
                .hover_pos()
                .is_some_and(|pointer| rect.expand(0.5).contains(pointer))
            {
                ui.painter()
                    .rect_stroke(rect, 0.0, (1.0, color(theme.text)), StrokeKind::Inside);
                hovered = Some(pair);
            }
        }
    }
    let Some(pair) = hovered else { return };
    actions.extend(response.clicked().then_some(Action::Move(Move::Show(
        pair.overlap.longest,
        LaneKey::Gpu(gpu.key()),
    ))));
    response.on_hover_ui_at_pointer(|ui| {
        ui.label(strong(&describe(gpu, pair), 13.0));
        ui.label(with_code(ui, &pair.reason.to_string(), 13.0));
        ui.label(weak("Click to go to their longest overlap.").small());
    });
}
