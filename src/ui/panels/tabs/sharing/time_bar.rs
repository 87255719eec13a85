//! The bar that shows how a GPU's time divides: shared, used by one process, idle, or not known.

use egui::{Align2, Id, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::grid::ROOM_FOR_SCROLL_BAR;
use crate::analysis::{BudgetPart, GpuStatistics, ProcessStatistics};
use crate::harmonize::Gpu;
use crate::model::{LaneSettings, Ns};
use crate::scene::{Color, TextStyle, Theme, font};
use crate::text::{fine_duration, percent};
use crate::ui::style::{bold, color, theme};
use crate::ui::widgets::plain;

// In points.
const HEIGHT: f32 = 26.0;
const NARROWEST_PART: f32 = 2.0;
const GAP_BETWEEN_PARTS: f32 = 1.0;
const CORNER_RADIUS: f32 = 3.0;
const TEXT_SIZE: f32 = 12.0;
const TEXT_INDENT: f32 = 8.0;
const ROOM_AROUND_TEXT: f32 = 14.0;

/// How much of the warning colour the part for lost data has.
const LOST_TINT: f32 = 0.3;

struct PartOfTime {
    name: String,
    time: Ns,
    fill: Color,
}

impl PartOfTime {
    fn new(name: impl Into<String>, time: Ns, fill: Color) -> Self {
        let name = name.into();
        Self { name, time, fill }
    }
}

pub fn time_bar_ui(
    ui: &mut Ui,
    lane_settings: &LaneSettings,
    gpu: &Gpu,
    statistics: &GpuStatistics,
) {
    let parts = parts_of_time(theme(ui.ctx()), lane_settings, gpu, statistics);
    let whole = statistics.whole.duration();

    let size = vec2(ui.available_width() - ROOM_FOR_SCROLL_BAR, HEIGHT);
    let (bar, _) = ui.allocate_exact_size(size, Sense::hover());

    // Even the smallest part can be seen, so only the rest of the width is shared out by time.
    let shared_width = bar.width() - (NARROWEST_PART + GAP_BETWEEN_PARTS) * parts.len() as f32;

    let mut left = bar.left();
    for (position, part) in parts.iter().enumerate() {
        let fraction = (part.time as f64 / whole as f64) as f32;
        let width = NARROWEST_PART + shared_width * fraction;
        let rect = Rect::from_min_size(pos2(left, bar.top()), vec2(width, bar.height()));

        part_ui(ui, ui.scope_id().with(position), rect, part, whole);
        left = rect.right() + GAP_BETWEEN_PARTS;
    }
}

/// The parts from left to right, without the empty ones.
fn parts_of_time(
    theme: &Theme,
    lane_settings: &LaneSettings,
    gpu: &Gpu,
    statistics: &GpuStatistics,
) -> Vec<PartOfTime> {
    let mut parts = Vec::from(overlap_parts(theme, statistics));
    parts.extend(process_parts(theme, lane_settings, gpu, statistics));

    let busy = parts.iter().map(|part| part.time).sum();
    parts.extend(remaining_parts(theme, statistics, busy));

    parts.retain(|part| part.time > 0);
    parts
}

/// The time in which several processes had kernels in flight.
fn overlap_parts(theme: &Theme, statistics: &GpuStatistics) -> [PartOfTime; 2] {
    let sharing = &statistics.sharing;
    let together = sharing.together.unwrap_or(0);
    let contended = statistics.overlap.unwrap_or(0) - together;

    [
        PartOfTime::new(sharing.together_noun(), together, theme.together),
        PartOfTime::new(sharing.contended_noun(), contended, theme.contended),
    ]
}

/// The time that each process had to itself, traced or not.
fn process_parts(
    theme: &Theme,
    lane_settings: &LaneSettings,
    gpu: &Gpu,
    statistics: &GpuStatistics,
) -> Vec<PartOfTime> {
    let untraced = &statistics.sharing.untraced.neighbours;
    let traced = gpu
        .processes
        .iter()
        .filter(|process| process.gpu_bounds.is_some());
    let has_company = traced.count() > 1 || !untraced.is_empty();
    let ending = if has_company { " alone" } else { "" };

    let mut parts = Vec::new();
    for (process, totals) in gpu.processes.iter().zip(&statistics.processes) {
        let has_several_streams = totals.communication > 0 || totals.streams.overlap > 0;
        if !has_company && has_several_streams && totals.alone == totals.busy {
            parts.extend(own_parts(theme, totals));
            continue;
        }

        parts.push(PartOfTime {
            name: format!("{}{ending}", process.title),
            time: totals.alone,
            fill: theme.process(lane_settings, process.key),
        });
    }

    for neighbour in untraced {
        let process = &gpu.processes[neighbour.process];
        parts.push(PartOfTime {
            name: format!("{}, not traced,", process.title),
            time: neighbour.held - neighbour.held_during_overlap,
            fill: theme.process(lane_settings, process.key),
        });
    }
    parts
}

/// The busy time of a process that has the GPU to itself.
fn own_parts(theme: &Theme, totals: &ProcessStatistics) -> Vec<PartOfTime> {
    let hidden = totals.communication - totals.exposed_communication;
    let compute_fill = theme.budget_part(BudgetPart::Compute);
    let exposed_fill = theme.budget_part(BudgetPart::ExposedCommunication);

    if totals.communication == 0 {
        let overlap = totals.streams.overlap;
        return vec![
            PartOfTime::new("one stream", totals.busy - overlap, compute_fill),
            PartOfTime::new("several streams", overlap, theme.together),
        ];
    }

    vec![
        PartOfTime::new(
            "compute only",
            totals.busy - totals.communication,
            compute_fill,
        ),
        PartOfTime::new("hidden communication", hidden, theme.together),
        PartOfTime::new(
            "exposed communication",
            totals.exposed_communication,
            exposed_fill,
        ),
    ]
}

/// The time in which no kernel is known to have been in flight. `busy` is all the other time.
fn remaining_parts(theme: &Theme, statistics: &GpuStatistics, busy: Ns) -> [PartOfTime; 4] {
    let idle = statistics.idle;
    let lost = statistics.lost_of_whole;
    let not_traced = statistics.whole.duration() - busy - idle.total - lost;
    let lost_fill = theme.header.mixed(theme.warning, LOST_TINT);

    [
        PartOfTime::new(
            "copies only",
            idle.copies_only,
            theme.budget_part(BudgetPart::ExposedCopies),
        ),
        PartOfTime::new("no kernel", idle.total - idle.copies_only, theme.idle),
        PartOfTime::new("data lost", lost, lost_fill),
        PartOfTime::new("not traced", not_traced, theme.header),
    ]
}

fn part_ui(ui: &Ui, id: Id, rect: Rect, part: &PartOfTime, whole: Ns) {
    let share = percent(part.time, whole);
    let label = format!("{} {share}", part.name);

    ui.painter()
        .rect_filled(rect, CORNER_RADIUS, color(part.fill));

    // A bare share on a grey part would be read as that of the process before it.
    let theme = theme(ui.ctx());
    let is_grey = [theme.idle, theme.header].contains(&part.fill);
    let short_label = if is_grey { &part.name } else { &share };
    paint_first_that_fits(ui, rect, &[&label, short_label], part.fill.ink());

    let time = fine_duration(part.time);
    let response = ui.interact(rect, id, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Meter, true, format!("{label}, {time}")));

    let tooltip = format!("{label}: {time} of {}", fine_duration(whole));
    response.on_hover_text(plain(&tooltip));
}

fn paint_first_that_fits(ui: &Ui, rect: Rect, texts: &[&str], ink: Color) {
    let style = TextStyle::new(TEXT_SIZE, ink).bold();
    let room = rect.width() - ROOM_AROUND_TEXT;

    if let Some(text) = texts.iter().find(|text| font::width(text, style) < room)
        && let Some((fitted, _)) = font::fit(text, style, rect.width())
    {
        let start = rect.left_center() + vec2(TEXT_INDENT, 0.0);
        let painter = ui.painter();
        painter.text(
            start,
            Align2::LEFT_CENTER,
            fitted,
            bold(TEXT_SIZE),
            color(ink),
        );
    }
}
