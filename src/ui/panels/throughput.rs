//! The throughput of each simulated process, beside what it would be under time slicing.
//!
//! A `process` is a position among the scenario's processes.

use egui::{Align, Label, Layout, Rect, Sense, Ui, vec2};

use super::scenario_colors::ScenarioColors;
use crate::scene::Color;
use crate::simulate::{Mode, Pace, SteadyPace};
use crate::text::{duration, quantity};
use crate::ui::state::Simulated;
use crate::ui::style::{color, theme};
use crate::ui::text_size;
use crate::ui::widgets::{plain, right_aligned, strong, tinted, weak};

/// A longer list of processes would push the inspector's findings out of sight.
pub const MOST_LISTED_PROCESSES: usize = 6;

// A process's own bar lies above the bar of its baseline. Sizes are in points.
const OWN_BAR_HEIGHT: f32 = 8.0;
const BASELINE_BAR_TOP: f32 = 9.0;
const BASELINE_BAR_HEIGHT: f32 = 4.0;
const BAR_ROUNDING: f32 = 1.5;

/// How much a label spells out.
#[derive(Clone, Copy)]
pub enum ThroughputWording {
    /// As in `120/s (1.50×) · 8 ms`.
    Brief,
    /// As in `120/s, 1.50× the time-sliced 80/s · 8 ms a step`.
    Full,
}

/// The inspector's section. With many processes it starts collapsed.
pub fn throughput_ui(ui: &mut Ui, colors: ScenarioColors, simulated: &Simulated) {
    if simulated.scenario.processes.len() > MOST_LISTED_PROCESSES {
        ui.collapsing("Throughput of each process", |ui| {
            process_list_ui(ui, colors, simulated);
        });
        ui.add_space(12.0);
    } else {
        process_list_ui(ui, colors, simulated);
    }
}

fn process_list_ui(ui: &mut Ui, colors: ScenarioColors, simulated: &Simulated) {
    ui.horizontal(|ui| {
        ui.label(strong("Throughput", text_size::SECTION));
        ui.add(Label::new(weak("grey: time-sliced").small()).truncate());
    });

    ui.spacing_mut().item_spacing.y = 0.0;
    for process in 0..simulated.scenario.processes.len() {
        let tint = colors.of(ui, process);
        ui.horizontal(|ui| {
            right_aligned(ui, |ui| name_and_label_ui(ui, simulated, process, tint));
        });
        throughput_bars_ui(ui, simulated, process, tint, ui.available_width());
    }
    ui.add_space(12.0);
}

/// The label is placed first, at the right, so that it is the name that is cut to fit.
fn name_and_label_ui(ui: &mut Ui, simulated: &Simulated, process: usize, tint: Color) {
    throughput_label_ui(ui, simulated, process, ThroughputWording::Brief);

    let name = &simulated.scenario.processes[process].name;
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.add(Label::new(tinted(ui, name, tint)).truncate());
    });
}

/// A bar for the process's throughput, and under it a grey one for its time-sliced throughput.
pub fn throughput_bars_ui(
    ui: &mut Ui,
    simulated: &Simulated,
    process: usize,
    tint: Color,
    width: f32,
) {
    let size = vec2(width, BASELINE_BAR_TOP + BASELINE_BAR_HEIGHT);
    let (area, _) = ui.allocate_exact_size(size, Sense::hover());

    let own_rate = simulated.paces[process]
        .steady
        .map_or(0.0, |pace| pace.steps_per_second);
    let baseline_rate = baseline_of(simulated, process).map_or(0.0, |pace| pace.steps_per_second);
    // The scale follows the baseline, which holds still while a slider moves.
    let full_rate = own_rate.max(2.0 * baseline_rate).max(f64::MIN_POSITIVE);

    let paint_bar = |rate: f64, top: f32, height: f32, fill: Color| {
        let length = width * (rate / full_rate) as f32;
        let bar = Rect::from_min_size(area.min + vec2(0.0, top), vec2(length, height));
        ui.painter().rect_filled(bar, BAR_ROUNDING, color(fill));
    };
    let grey = theme(ui.ctx()).busy;
    paint_bar(own_rate, 0.0, OWN_BAR_HEIGHT, tint);
    paint_bar(baseline_rate, BASELINE_BAR_TOP, BASELINE_BAR_HEIGHT, grey);
}

/// The process's steps per second, and how long a step takes.
pub fn throughput_label_ui(
    ui: &mut Ui,
    simulated: &Simulated,
    process: usize,
    wording: ThroughputWording,
) {
    let pace = &simulated.paces[process];
    let (Some(steady), None) = (pace.steady, pace.failure) else {
        let failure = pace.failure.map(|failure| failure.to_string());
        ui.label(plain(failure.as_deref().unwrap_or("too few steps")));
        return;
    };

    // A time-sliced scenario is its own baseline, so there is nothing to compare.
    let baseline = match simulated.scenario.mode {
        Mode::TimeSliced => None,
        _ => baseline_of(simulated, process),
    };

    ui.label(plain(&label_text(pace, steady, baseline, wording)))
        .on_hover_text(plain(&hover_text(pace, steady, baseline)));
}

fn baseline_of(simulated: &Simulated, process: usize) -> Option<SteadyPace> {
    let paces = simulated.baseline.as_ref()?;
    paces[process].steady
}

fn label_text(
    pace: &Pace,
    steady: SteadyPace,
    baseline: Option<SteadyPace>,
    wording: ThroughputWording,
) -> String {
    let mut text = rate_text(steady);

    if let Some(baseline) = baseline {
        let ratio = steady.steps_per_second / baseline.steps_per_second;
        let baseline_rate = rate_text(baseline);
        text += &match wording {
            ThroughputWording::Brief => format!(" ({ratio:.2}×)"),
            ThroughputWording::Full => format!(", {ratio:.2}× the time-sliced {baseline_rate}"),
        };
    }

    let step_time = duration(steady.median);
    match wording {
        ThroughputWording::Brief => format!("{text} · {step_time}"),
        ThroughputWording::Full => format!("{text} · {step_time} a {}", pace.step_name),
    }
}

fn hover_text(pace: &Pace, steady: SteadyPace, baseline: Option<SteadyPace>) -> String {
    let step_time = duration(steady.median);
    let mut text = format!("A {} takes {step_time} in the median.", pace.step_name);

    if let Some(baseline) = baseline {
        let baseline_rate = rate_text(baseline);
        let baseline_step_time = duration(baseline.median);
        text += &format!(" Time-sliced: {baseline_rate}, and {baseline_step_time}.");
    }
    text
}

fn rate_text(pace: SteadyPace) -> String {
    let number = quantity(pace.steps_per_second, "");
    format!("{}/s", number.trim())
}
