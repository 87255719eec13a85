//! The strip that shows while a recording runs: its state, and the buttons that steer it.

use egui::{Align, Label, Layout, Sense, Ui, Vec2, vec2};

use super::strip::strip_ui;
use crate::harmonize::Timeline;
use crate::model::{HOUR, MILLISECOND, MINUTE, Ns, SECOND, Source};
use crate::text::{counted, duration};
use crate::ui::action::{Action, RecordAction};
use crate::ui::state::LiveRecording;
use crate::ui::style::{color, theme};
use crate::ui::text_size;
use crate::ui::widgets::{plain, right_aligned, strong, weak};

// In points.
const DOT_AREA: Vec2 = vec2(10.0, 22.0);
const DOT_RADIUS: f32 = 4.5;

pub fn live_bar_ui(
    ui: &mut Ui,
    recording: &LiveRecording,
    timeline: Option<&Timeline>,
    actions: &mut Vec<Action>,
) {
    let theme = theme(ui.ctx());

    strip_ui(ui, "live", theme.error, |ui| {
        headline_ui(ui, recording);
        right_aligned(ui, |ui| {
            buttons_ui(ui, recording, actions);
            details_ui(ui, recording, timeline);
        });
    });

    if let Some(status) = recording.status() {
        strip_ui(ui, "live status", theme.warning, |ui| {
            ui.add(Label::new(plain(&format!("{status}."))).wrap());
        });
    }
}

fn headline_ui(ui: &mut Ui, recording: &LiveRecording) {
    let (area, _) = ui.allocate_exact_size(DOT_AREA, Sense::hover());
    let red = color(theme(ui.ctx()).error);
    ui.painter().circle_filled(area.center(), DOT_RADIUS, red);

    ui.label(strong(&headline(recording), text_size::BODY))
        .on_hover_text(plain(&recording.path.to_string_lossy()));
}

fn headline(recording: &LiveRecording) -> String {
    if recording.is_stopping() {
        return "Closing the recording…".to_owned();
    }

    if !recording.has_started() {
        return match &recording.remote_host {
            Some(host) => format!("Connecting to {host}…"),
            None => "Starting…".to_owned(),
        };
    }

    let elapsed = stopwatch_text(recording.now());
    match &recording.remote_host {
        Some(host) => format!("Recording {host} {elapsed}"),
        None => format!("Recording {elapsed}"),
    }
}

fn stopwatch_text(elapsed: Ns) -> String {
    let hours = elapsed / HOUR;
    let minutes = elapsed % HOUR / MINUTE;
    let seconds = elapsed % MINUTE / SECOND;
    format!("{hours}:{minutes:02}:{seconds:02}")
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
        let end = ui
            .button("End the command")
            .on_hover_text("Sends it SIGTERM.");
        if end.clicked() {
            actions.push(Action::Record(RecordAction::EndCommand));
        }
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
    let source = timeline.source(recording.source);

    let mut text = if recording.has_command {
        counted(recording.kernel_count(), "kernel")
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
        text += " · showing the latest part; all of it opens when you stop";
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
