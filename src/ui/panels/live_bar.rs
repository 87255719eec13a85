//! The Record button, and the strip that shows while a recording runs.

use egui::{Button, Label, Sense, Ui, vec2};

use super::notices::strip;
use crate::harmonize::Timeline;
use crate::model::{MILLISECOND, Ns, SECOND};
use crate::text::{counted, duration};
use crate::ui::action::{Action, RecordAction};
use crate::ui::state::LiveRecording;
use crate::ui::style::{color, theme};
use crate::ui::widgets::{plain, right_aligned, strong, weak};

pub fn record_button_ui(ui: &mut Ui, is_recording: bool, actions: &mut Vec<Action>) {
    let (name, hint) = if is_recording {
        ("Stop", "Stop recording (Ctrl+R). A command runs on.")
    } else {
        (
            "Record",
            "Sample this machine's GPUs (Ctrl+R). For kernels, use Run a command.",
        )
    };
    let theme = theme(ui.ctx());
    let button = Button::new(format!("     {name}"))
        .fill(color(theme.idle))
        .frame_when_inactive(true);
    let response = ui
        .add(button)
        .accessible_name(format!("{name} button"))
        .on_hover_text(hint);
    let mark = egui::Rect::from_center_size(
        response.rect.left_center() + vec2(14.0, 0.0),
        vec2(10.0, 10.0),
    );
    ui.painter().rect_filled(
        mark,
        if is_recording { 1.5 } else { 5.0 },
        color(theme.error),
    );
    actions.extend(
        response
            .clicked()
            .then_some(Action::Record(RecordAction::Toggle)),
    );
}

pub fn live_bar_ui(
    ui: &mut Ui,
    live: &LiveRecording,
    timeline: Option<&Timeline>,
    actions: &mut Vec<Action>,
) {
    let theme = theme(ui.ctx());
    strip(ui, "live", theme.error, |ui| {
        let (dot, _) = ui.allocate_exact_size(vec2(10.0, 22.0), Sense::hover());
        ui.painter()
            .circle_filled(dot.center(), 4.5, color(theme.error));
        ui.label(strong(&headline(live), 13.0))
            .on_hover_text(plain(&live.path.to_string_lossy()));
        right_aligned(ui, |ui| {
            let follow = if live.is_following {
                "Pause the view"
            } else {
                "Follow live"
            };
            if ui
                .button(follow)
                .on_hover_text("L. The recording goes on either way.")
                .clicked()
            {
                actions.push(Action::Record(RecordAction::ToggleFollow));
            }
            if live.has_command
                && ui
                    .button("End the command")
                    .on_hover_text("Sends it SIGTERM.")
                    .clicked()
            {
                actions.push(Action::Record(RecordAction::EndCommand));
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.add(Label::new(weak(&details(timeline, live))).truncate());
            });
        });
    });
    if let Some(status) = live.status() {
        strip(ui, "live status", theme.warning, |ui| {
            drop(ui.add(Label::new(plain(&format!("{status}."))).wrap()))
        });
    }
}

fn headline(live: &LiveRecording) -> String {
    let place = live
        .remote_host
        .as_ref()
        .map_or(String::new(), |host| format!(" {host}"));
    let seconds = live.now() / SECOND;
    match live.has_started() {
        _ if live.is_stopping() => "Closing the recording…".into(),
        false if live.remote_host.is_some() => format!("Connecting to{place}…"),
        false => "Starting…".into(),
        true => format!(
            "Recording{place} {}:{:02}:{:02}",
            seconds / 3_600,
            seconds / 60 % 60,
            seconds % 60
        ),
    }
}

fn details(timeline: Option<&Timeline>, live: &LiveRecording) -> String {
    let Some(timeline) = timeline.filter(|timeline| timeline.sources.contains_key(&live.source))
    else {
        return String::new();
    };
    let source = timeline.source(live.source);
    let running = source
        .processes
        .iter()
        .flat_map(|process| &process.seen)
        .filter(|seen| !seen.has_ended);
    let lag: Option<Ns> = running
        .filter_map(|seen| Some(live.now() - seen.incomplete?.start))
        .max();
    let parts = [
        Some(if live.has_command {
            counted(live.kernel_count(), "kernel")
        } else {
            "samples only; Run a command adds kernels".into()
        }),
        lag.filter(|_| live.is_following).map(|lag| {
            format!(
                "lanes complete to {:.1} s ago",
                (lag / MILLISECOND) as f64 / 1e3
            )
        }),
        (!live.is_following).then(|| format!("view paused at {}", duration(source.bounds.end))),
        timeline
            .is_partial()
            .then(|| "showing the latest part; all of it opens when you stop".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
