//! What HyperQueue's workers add to their lanes: the band of a heading, and the colours of tasks.

use crate::harmonize::{Worker, WorkerTask};
use crate::model::{LaneSettings, TaskOutcome};
use crate::scene::canvas::Canvas;
use crate::scene::dense::{ColumnColors, draw_intervals};
use crate::scene::lanes::Lane;
use crate::scene::look::{Look, NamedColor};
use crate::scene::paint::{Color, Rect, Theme};
use crate::scene::scale::band_area;

/// Draws when the worker was connected. A heading that stands alone also shows when it had tasks.
pub fn draw_worker(canvas: &mut Canvas, worker: &Worker, lane: &Lane, plot: Rect) {
    if !canvas.axis.is_visible(worker.connected) {
        return;
    }

    let color = canvas.theme.weak;
    let row = band_area(plot, 4.0);
    let band = canvas.axis.bar(worker.connected, row);
    canvas.list.fill(band, color.faded(0.15));

    if !lane.is_collapsed() && !lane.is_pinned {
        canvas.label_band(band, row, &worker.connection_text(), color);
        return;
    }

    let color = occupied_color(canvas.theme);
    if canvas.axis.shows_any(&worker.occupied, 0) {
        canvas.note(Look::Color(NamedColor {
            color,
            name: "has a task",
            meaning: "A collapsed worker was running at least one task.",
        }));
    }

    let fill_bar = |canvas: &mut Canvas, _, bar| canvas.list.fill(bar, color);
    let colors = ColumnColors::Same(color);
    draw_intervals(canvas, &worker.occupied, 0, row, colors, fill_bar);
}

/// A plain grey would be taken for that of contended time, or of a finished task.
fn occupied_color(theme: &Theme) -> Color {
    theme
        .counter
        .mixed(theme.accent, 0.25)
        .mixed(theme.canvas, 0.3)
}

/// A task has the colour of its process. Without one, it has that of its column in the workers' table.
pub fn task_color(task: &WorkerTask, theme: &Theme, settings: &LaneSettings) -> Color {
    match task.process {
        Some(process) => theme.process(settings, process),
        None => outcome_color(task.outcome, theme),
    }
}

pub fn task_look(task: &WorkerTask, theme: &Theme) -> Look {
    if let Some(process) = task.process {
        return Look::Process(process);
    }

    let name = match task.outcome {
        TaskOutcome::Finished => "finished task",
        TaskOutcome::Failed => "failed task",
        _ => "stopped or unfinished task",
    };
    Look::Color(NamedColor {
        color: outcome_color(task.outcome, theme),
        name,
        meaning: "",
    })
}

fn outcome_color(outcome: TaskOutcome, theme: &Theme) -> Color {
    let plain = theme.range.mixed(theme.weak, 0.35);
    match outcome {
        TaskOutcome::Finished => plain,
        TaskOutcome::Failed => plain.mixed(theme.error, 0.6),
        _ => plain.mixed(theme.canvas, 0.55),
    }
}
