//! The strip that shows while a recording runs: its state, and the buttons that steer it.

use egui::{Align, Label, Layout, Sense, Ui, Vec2, vec2};

use super::notices::outcome_text_ui;
use super::strip::strip_ui;
use crate::harmonize::Timeline;
use crate::model::{MILLISECOND, Ns, SECOND, Source};
use crate::scene::Color;
use crate::text::{counted, duration, stopwatch, whole_seconds};
use crate::ui::action::{Action, RecordAction};
use crate::ui::state::{LeftCommand, LiveRecording, LiveStatus, log_beside};
use crate::ui::style::{color, theme};
use crate::ui::text_size;
use crate::ui::widgets::{plain, right_aligned, sentence, strong, weak};

// In points.
const DOT_AREA: Vec2 = vec2(10.0, 22.0);
const DOT_RADIUS: f32 = 4.5;

const OLD_STATUS_AGE: Ns = 10 * SECOND;
const LONGEST_USUAL_SILENCE: Ns = 3 * SECOND;

pub fn live_bar_ui(
    ui: &mut Ui,
    recording: &LiveRecording,
    timeline: Option<&Timeline>,
    actions: &mut Vec<Action>,
) {
    let theme = theme(ui.ctx());

    // Red is for what is being written down.
    let tint = match recording.path {
        Some(_) => theme.error,
        None => theme.accent,
    };

    strip_ui(ui, "live", tint, |ui| {
        headline_ui(ui, recording, tint);
        right_aligned(ui, |ui| {
            buttons_ui(ui, recording, actions);
            details_ui(ui, recording, timeline);
        });
    });

    if let Some(status) = recording.status() {
        strip_ui(ui, "live status", theme.warning, |ui| {
            let text = sentence(ui, plain(&status_text(status)));
            ui.add(Label::new(text).wrap());
        });
    }
}

/// The recorder does not say when something is over, so its old words say how old they are.
fn status_text(status: &LiveStatus) -> String {
    let text = &status.text;
    let age = status.said_at.elapsed().as_nanos() as Ns;

    if age < OLD_STATUS_AGE {
        format!("{text}.")
    } else {
        format!("{} ago: {text}.", whole_seconds(age))
    }
}

fn headline_ui(ui: &mut Ui, recording: &LiveRecording, tint: Color) {
    let (area, _) = ui.allocate_exact_size(DOT_AREA, Sense::hover());
    ui.painter()
        .circle_filled(area.center(), DOT_RADIUS, color(tint));

    let label = ui.label(strong(&headline(recording), text_size::BODY));
    if let Some(path) = &recording.path {
        label.on_hover_text(plain(&path.to_string_lossy()));
    }
}

fn headline(recording: &LiveRecording) -> String {
    if recording.is_stopping() {
        return "Stopping…".to_owned();
    }

    if !recording.has_started() {
        return match &recording.remote_host {
            Some(host) => format!("Connecting to {host}…"),
            None => "Starting…".to_owned(),
        };
    }

    let elapsed = stopwatch(recording.now());
    let verb = match recording.path {
        Some(_) => "Recording",
        None => "Watching",
    };
    match &recording.remote_host {
        Some(host) => format!("{verb} {host} {elapsed}"),
        None => format!("{verb} {elapsed}"),
    }
}

/// The buttons are added from right to left.
fn buttons_ui(ui: &mut Ui, recording: &LiveRecording, actions: &mut Vec<Action>) {
    let follow_text = if recording.is_following {
        "Pause the view"
    } else {
        "Follow live"
    };
    let follow = ui
        .button(follow_text)
        .on_hover_text("L. The recording goes on either way.");
    if follow.clicked() {
        actions.push(Action::Record(RecordAction::ToggleFollow));
    }

    if recording.has_command {
        end_button_ui(ui, recording, actions);
    }
}

fn end_button_ui(ui: &mut Ui, recording: &LiveRecording, actions: &mut Vec<Action>) {
    let button = if recording.has_command_ignored_its_end() {
        ui.button("Kill the command")
            .on_hover_text("It has not ended on SIGTERM. This sends SIGKILL.")
    } else {
        ui.button("End the command")
            .on_hover_text("Sends it SIGTERM.")
    };

    if button.clicked() {
        let source = Some(recording.source);
        actions.push(Action::Record(RecordAction::EndCommand(source)));
    }
}

/// The strip of a command that has outlasted its recording.
pub fn left_command_ui(ui: &mut Ui, left: &LeftCommand, actions: &mut Vec<Action>) {
    let recording = &left.recording;
    let theme = theme(ui.ctx());
    let tint = match &left.outcome {
        Some(outcome) if outcome.is_bad => theme.error,
        Some(_) => theme.accent,
        None => theme.warning,
    };

    strip_ui(ui, &format!("command {:?}", recording.source), tint, |ui| {
        right_aligned(ui, |ui| {
            let link = if left.outcome.is_some() {
                "Dismiss"
            } else {
                "Leave it running"
            };
            if ui.link(link).clicked() {
                actions.push(Action::Record(RecordAction::DismissCommand(
                    recording.source,
                )));
            }
            if left.outcome.is_none() {
                end_button_ui(ui, recording, actions);
            }

            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                if let Some(outcome) = &left.outcome {
                    ui.vertical(|ui| outcome_text_ui(ui, outcome));
                } else {
                    ui.add(Label::new(plain(&running_on_text(recording))).truncate());
                }
            });
        });
    });
}

fn running_on_text(recording: &LiveRecording) -> String {
    let mut text = "The command runs on".to_owned();
    if let Some(host) = &recording.remote_host {
        text += &format!(" at {host}");
    }

    match &recording.path {
        Some(path) if !recording.is_unwanted => {
            format!("{text}; its output goes to {}.", log_beside(path).display())
        }
        _ => format!("{text}."),
    }
}

/// Takes the room between the headline and the buttons.
fn details_ui(ui: &mut Ui, recording: &LiveRecording, timeline: Option<&Timeline>) {
    let text = match timeline {
        Some(timeline) if timeline.sources.contains_key(&recording.source) => {
            details_text(recording, timeline)
        }
        _ => String::new(),
    };

    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.add(Label::new(weak(&text)).truncate());
    });
}

fn details_text(recording: &LiveRecording, timeline: &Timeline) -> String {
    let silence = recording.silence().as_nanos() as Ns;
    if silence > LONGEST_USUAL_SILENCE {
        return format!("nothing has arrived for {}", whole_seconds(silence));
    }

    let source = timeline.source(recording.source);

    let mut text = if recording.has_command {
        counted(recording.kernel_count(), "kernel")
    } else if recording.path.is_none() {
        "you can keep it when you stop".to_owned()
    } else {
        "samples only; Run a command adds kernels".to_owned()
    };

    if !recording.is_following {
        text += &format!(" · view paused at {}", duration(source.bounds.end));
    } else if let Some(start) = first_incomplete_time(source) {
        let lag_ms = (recording.now() - start) / MILLISECOND;
        text += &format!(" · lanes complete to {:.1} s ago", lag_ms as f64 / 1e3);
    }

    if timeline.is_partial() {
        text += if recording.has_all_on_disk() {
            " · showing the latest part; scroll back for the rest"
        } else {
            " · only the latest part is left; Record keeps all"
        };
    }
    text
}

/// The earliest time from which some running process may have events yet to deliver.
fn first_incomplete_time(source: &Source) -> Option<Ns> {
    let seen = source.processes.iter().flat_map(|process| &process.seen);
    let running = seen.filter(|seen| !seen.has_ended);
    let incomplete_spans = running.filter_map(|seen| seen.incomplete);
    incomplete_spans.map(|span| span.start).min()
}
