//! The strip that tells how far a sweep has come, or which of its runs is on the timeline.

use std::time::Duration;

use egui::{Align, Label, Layout, ProgressBar, Ui};

use crate::model::Sweep;
use crate::ui::action::Action;
use crate::ui::panels::strip::strip_ui;
use crate::ui::state::{RunningSweep, Sweeps};
use crate::ui::style::{color, theme};
use crate::ui::sweep_action::SweepAction;
use crate::ui::text_size;
use crate::ui::widgets::{right_aligned, strong, weak};

/// The window may be drawn by the GPU that is measured, so it is drawn no more than it must be.
const REPAINT_INTERVAL: Duration = Duration::from_secs(1);

// In points.
const BAR_WIDTH: f32 = 160.0;
const BAR_HEIGHT: f32 = 8.0;

pub fn sweep_strip_ui(ui: &mut Ui, sweeps: &Sweeps, has_trace: bool, actions: &mut Vec<Action>) {
    let theme = theme(ui.ctx());
    let mut buttons = Vec::new();
    if has_trace {
        buttons.push(("Back to the result", SweepAction::ShowResult));
    }

    if let Some(running) = &sweeps.running {
        ui.ctx().request_repaint_after(REPAINT_INTERVAL);
        buttons.insert(0, ("Stop the sweep", SweepAction::Stop));

        let sweep = sweeps.open.as_ref().map(|open| &open.result.sweep);
        strip_ui(ui, "sweep", theme.error, |ui| {
            let mut details = progress_ui(ui, running, sweep);
            if let (Some(sweep), Some(run)) = (sweep, &sweeps.shown_run) {
                details += &format!(" · showing {}", sweep.plan.run_title(&run.key));
            }
            rest_ui(ui, &details, buttons, actions);
        });
    } else if sweeps.measuring.is_some() {
        strip_ui(ui, "sweep", theme.accent, |ui| {
            let cancel = vec![("Cancel", SweepAction::Stop)];
            rest_ui(ui, "Measuring the runs of the sweep…", cancel, actions);
        });
    } else if let (Some(open), Some(run)) = (&sweeps.open, &sweeps.shown_run) {
        strip_ui(ui, "sweep", theme.accent, |ui| {
            let title = open.result.sweep.plan.run_title(&run.key);
            ui.label(strong(&title, text_size::BODY));
            rest_ui(ui, &open.result.title(), buttons, actions);
        });
    }
}

/// Gives the text that follows the bar.
fn progress_ui(ui: &mut Ui, running: &RunningSweep, sweep: Option<&Sweep>) -> String {
    let headline = match (&running.host, sweep) {
        _ if running.is_stopping => "Stopping the sweep…".into(),
        (Some(host), None) => format!("Connecting to {host}…"),
        (None, None) => "Starting the sweep…".into(),
        (Some(host), Some(_)) => format!("Sweeping on {host}"),
        (None, Some(_)) => "Sweeping".into(),
    };
    ui.label(strong(&headline, text_size::BODY));

    let Some(sweep) = sweep else {
        return String::new();
    };
    let bar = ProgressBar::new(sweep.runs.len() as f32 / sweep.schedule().len() as f32)
        .desired_width(BAR_WIDTH)
        .desired_height(BAR_HEIGHT)
        .fill(color(theme(ui.ctx()).accent));
    ui.add(bar).accessible_name("Progress of the sweep");

    let seconds = running.run_began.elapsed().as_secs();
    let progress = sweep.progress_text();
    progress.map_or(String::new(), |text| format!("{text} · {seconds} s"))
}

/// The buttons are added from right to left, and the text takes the room that they leave.
fn rest_ui(ui: &mut Ui, text: &str, buttons: Vec<(&str, SweepAction)>, actions: &mut Vec<Action>) {
    right_aligned(ui, |ui| {
        for (label, action) in buttons {
            if ui.button(label).clicked() {
                actions.push(Action::Sweep(action));
            }
        }

        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(weak(text)).truncate());
        });
    });
}
