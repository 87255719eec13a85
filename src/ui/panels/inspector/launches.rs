//! What the selected range launched, and the ranges in which the selected work was launched.

use egui::{CursorIcon, Label, Sense, Sides, Ui};

use crate::analysis::Frame;
use crate::harmonize::Timeline;
use crate::model::{EventRef, RangeKind};
use crate::text::{counted, duration};
use crate::ui::action::{Action, Move, SelectAction};
use crate::ui::state::{EventDetails, Launched};
use crate::ui::tab::Tab;
use crate::ui::text_size;
use crate::ui::widgets::{plain, strong, weak};

const MOST_NAMES: usize = 6;

/// The stack's other frames show on request.
const MOST_FRAMES_AT_FIRST: usize = 6;

pub fn launched_ui(
    ui: &mut Ui,
    timeline: &Timeline,
    range: EventRef,
    launched: &Launched,
    actions: &mut Vec<Action>,
) {
    let work = &launched.work;
    ui.add_space(12.0);

    let Some(span) = work.span else {
        ui.label(weak("It launched no GPU work."));
        return;
    };

    let heading = format!(
        "Launched {}, {}",
        counted(work.totals.count(), "GPU event"),
        duration(work.totals.time())
    );
    ui.label(strong(&heading, text_size::BODY));
    if work.by_helpers.count() > 0 {
        let time = duration(work.by_helpers.time());
        ui.label(
            weak(&format!(
                "Of that, {time} was launched meanwhile by its other threads."
            ))
            .small(),
        );
    }

    for entry in launched.by_name.iter().take(MOST_NAMES) {
        let figures = format!(
            "{} in {}",
            duration(entry.tally.sum),
            counted(entry.tally.count, "run")
        );
        if event_link_ui(ui, timeline.event(entry.first).short_name(), &figures) {
            actions.push(Action::Select(SelectAction::Reveal(entry.first)));
        }
    }

    ui.horizontal_wrapped(|ui| {
        if ui.link("Zoom to its work").clicked() {
            actions.push(Action::Move(Move::To(span)));
        }
        if ui.link("List its kernels").clicked() {
            actions.push(Action::Select(SelectAction::Launcher(Some(range))));
            actions.push(Action::ShowTab(Tab::Kernels));
        }
    });
}

pub fn stack_ui(
    ui: &mut Ui,
    timeline: &Timeline,
    details: &EventDetails,
    actions: &mut Vec<Action>,
) {
    let stack = &details.stack;
    if stack.is_empty() {
        return;
    }

    ui.add_space(12.0);
    ui.label(strong("Launched in", text_size::BODY))
        .on_hover_text("The ranges that were open at the call, from the innermost outwards.");

    let whole_id = ui.scope_id().with("whole stack");
    let shows_all = ui.data(|data| data.get_temp(whole_id)).unwrap_or(false);
    let shown_count = if shows_all {
        stack.len()
    } else {
        MOST_FRAMES_AT_FIRST
    };

    for entry in stack.iter().take(shown_count) {
        let (name, remark) = frame_texts(timeline, &entry.frame);
        if event_link_ui(ui, name, remark) {
            actions.push(Action::Select(SelectAction::Reveal(entry.frame.event)));
        }

        if let Some(shapes) = &entry.shapes {
            ui.add(Label::new(weak(shapes).small()).truncate());
        }
    }

    if stack.len() > MOST_FRAMES_AT_FIRST {
        let text = if shows_all {
            "Show fewer".to_owned()
        } else {
            format!("Show all {}", stack.len())
        };
        if ui.link(plain(&text).small()).clicked() {
            ui.data_mut(|data| data.insert_temp(whole_id, !shows_all));
        }
    }
}

/// A Python frame's name ends with its function, which must not be what is cut off.
fn frame_texts<'a>(timeline: &'a Timeline, frame: &Frame) -> (&'a str, &'a str) {
    let name = timeline.event(frame.event).short_name();

    if frame.kind == RangeKind::Python
        && let Some((place, function)) = name.split_once(": ")
    {
        return (function, place.rsplit('/').next().unwrap_or(place));
    }
    (
        name,
        if frame.is_of_main_thread {
            "main thread"
        } else {
            ""
        },
    )
}

/// A name that is cut to leave room for a remark at the right. Returns whether it was clicked.
fn event_link_ui(ui: &mut Ui, name: &str, remark: &str) -> bool {
    let name_ui = |ui: &mut Ui| {
        let text = plain(name).color(ui.visuals().hyperlink_color);
        let label = ui.add(Label::new(text).truncate().sense(Sense::click()));
        label.on_hover_cursor(CursorIcon::PointingHand).clicked()
    };

    let sides = Sides::new()
        .shrink_left()
        .height(ui.text_style_height(&egui::TextStyle::Body));
    let (is_clicked, _) = sides.show(ui, name_ui, |ui| ui.label(weak(remark).small()));
    is_clicked
}
