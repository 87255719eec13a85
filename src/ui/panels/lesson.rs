//! A lesson's step, above the timeline.

use egui::{Button, Label, ScrollArea, StrokeKind, Ui};

use super::offers::lesson_offers;
use crate::ui::action::{Action, TeachAction};
use crate::ui::lesson::{PanelTarget, bundled};
use crate::ui::state::ActiveLesson;
use crate::ui::style::{color, theme};
use crate::ui::widgets::{main_button, plain, right_aligned, strong, weak, with_code};

const TEXT_SIZE: f32 = 15.0;
/// Enough for most steps, so that the lanes stay where they are.
const USUAL_HEIGHT: f32 = 66.0;

pub fn lesson_ui(
    ui: &mut Ui,
    active: &ActiveLesson,
    is_presenting: bool,
    actions: &mut Vec<Action>,
) {
    ui.horizontal(|ui| {
        right_aligned(ui, |ui| {
            controls_ui(ui, active, is_presenting, actions);
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.add(Label::new(strong(&active.lesson().title, 17.0)).truncate())
            });
        });
    });
    let most = 0.4 * ui.ctx().content_rect().height();
    ScrollArea::vertical()
        .id_salt(active.position())
        .max_height(most)
        .min_scrolled_height(most)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            ui.set_min_height(USUAL_HEIGHT);
            reveal_ui(ui, active);
            ui.label(with_code(ui, &active.step().text.split_whitespace().collect::<Vec<_>>().join(" "), TEXT_SIZE));
            ui.horizontal_wrapped(|ui| {
                for (index, choice) in active.step().choices.iter().enumerate() {
                    let is_chosen = active.prediction_at(active.position()) == Some(index);
                    let button =
                        Button::new(plain(&format!("{}  {choice}", index + 1)).size(TEXT_SIZE)).selected(is_chosen);
                    actions.extend(ui.add(button).clicked().then_some(Action::Teach(TeachAction::Predict(index))));
                }
            });
            if let Some(target) = active.missing_target() {
                let complaint = format!(
                    "This step points at {target:?}, but no such lane is shown. Check its `point` and `process`."
                );
                ui.colored_label(ui.visuals().warn_fg_color, plain(&complaint));
            }
        });
}

/// From right to left.
fn controls_ui(ui: &mut Ui, active: &ActiveLesson, is_presenting: bool, actions: &mut Vec<Action>) {
    let (count, teach) = (active.lesson().steps.len(), Action::Teach);
    let following = bundled()
        .iter()
        .position(|lesson| lesson == active.lesson())
        .and_then(|index| lesson_offers().get(index + 1));
    let (name, onward) = match following {
        _ if !active.step().choices.is_empty() => {
            ("See →", teach(TeachAction::Step { is_next: true }))
        }
        _ if active.position() + 1 < count => {
            ("Next →", teach(TeachAction::Step { is_next: true }))
        }
        Some(offer) => ("Next lesson", offer.action.clone()),
        None => ("Finish", teach(TeachAction::Leave)),
    };
    actions.extend(
        ui.add(main_button(ui, name, 13.0).min_size([96.0, 0.0].into()))
            .clicked()
            .then_some(onward),
    );
    let back = ui.add_enabled(active.position() > 0, Button::new("← Back"));
    actions.extend(
        back.clicked()
            .then_some(teach(TeachAction::Step { is_next: false })),
    );
    ui.label(weak(&format!("Step {} of {count}", active.position() + 1)));
    ui.add_space(12.0);
    actions.extend(
        ui.link("Leave")
            .clicked()
            .then_some(teach(TeachAction::Leave)),
    );
    let present = ui
        .link(if is_presenting {
            "Stop presenting"
        } else {
            "Present"
        })
        .on_hover_text("Large type, and steps by the arrow keys (F5)");
    actions.extend(
        present
            .clicked()
            .then_some(teach(TeachAction::TogglePresenting)),
    );
}

/// The answer to the question of the step before.
fn reveal_ui(ui: &mut Ui, active: &ActiveLesson) {
    let Some(asked) = active.position().checked_sub(1) else {
        return;
    };
    let (step, theme) = (&active.lesson().steps[asked], theme(ui.ctx()));
    let Some(answer) = step.answer.map(|number| number - 1) else {
        return;
    };
    let (text, tint) = match active.prediction_at(asked) {
        Some(choice) if choice == answer => (
            format!("As you predicted: {}.", step.choices[answer]),
            theme.legible(theme.together),
        ),
        Some(choice) => (
            format!(
                "You predicted: {}. The answer: {}.",
                step.choices[choice], step.choices[answer]
            ),
            theme.warning,
        ),
        None => (format!("The answer: {}.", step.choices[answer]), theme.text),
    };
    ui.label(strong(&text, TEXT_SIZE).color(color(tint)));
}

/// Frames the contents while a lesson points at `panel`.
pub fn pointed_ui(
    ui: &mut Ui,
    lesson: Option<&ActiveLesson>,
    panel: PanelTarget,
    contents: impl FnOnce(&mut Ui),
) {
    let rect = ui.scope(contents).response.rect;
    if lesson.is_some_and(|lesson| lesson.points_at(panel)) {
        let painter = ui
            .ctx()
            .layer_painter(ui.layer_id())
            .with_clip_rect(ui.clip_rect().expand(10.0));
        painter.rect_stroke(
            rect.expand2([6.0, 2.0].into()),
            6.0,
            (2.5, color(theme(ui.ctx()).error)),
            StrokeKind::Middle,
        );
    }
}
