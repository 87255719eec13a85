//! The panel above the timeline that shows a lesson's step, and the buttons that lead through it.

use egui::{Align, Button, Label, Layout, ScrollArea, Ui, vec2};

use crate::lesson::position_in_course;
use crate::model::Direction;
use crate::ui::action::{Action, TeachAction};
use crate::ui::commands::OPEN_FILES;
use crate::ui::manual::{TextBlock, blocks_of_plain_text, with_term_links};
use crate::ui::state::ActiveLesson;
use crate::ui::style::{color, theme};
use crate::ui::text_size;
use crate::ui::widgets::{
    ProseStyle, list_item_ui, main_button, plain, right_aligned, runs_ui, sentence, strong,
    warning_text, weak,
};

const STEP_TEXT_SIZE: f32 = 15.0;
const ONWARD_BUTTON_WIDTH: f32 = 96.0;
const GAP_BETWEEN_PARAGRAPHS: f32 = 4.0;

/// Enough for most steps, so that the lanes stay where they are.
const USUAL_STEP_HEIGHT: f32 = 66.0;

/// A step that needs more of the window's height scrolls.
const LARGEST_STEP_SHARE: f32 = 0.4;

pub fn lesson_ui(
    ui: &mut Ui,
    active: &ActiveLesson,
    is_presenting: bool,
    actions: &mut Vec<Action>,
) {
    // The controls are added from right to left, and the title takes the room that they leave.
    ui.horizontal(|ui| {
        right_aligned(ui, |ui| {
            step_buttons_ui(ui, active, actions);
            ui.add_space(12.0);
            links_ui(ui, is_presenting, actions);
            if active.waits_for_own_trace() && ui.button("Open your trace…").clicked() {
                actions.push(OPEN_FILES);
            }
            if !active.is_staged() {
                ui.label(warning_text(ui, "Preparing this step…"));
            }
            title_ui(ui, active);
        });
    });

    let tallest = LARGEST_STEP_SHARE * ui.ctx().content_rect().height();
    ScrollArea::vertical()
        .id_salt(active.position())
        .max_height(tallest)
        .min_scrolled_height(tallest)
        .auto_shrink([false, true])
        .show(ui, |ui| step_ui(ui, active, actions));
}

fn step_buttons_ui(ui: &mut Ui, active: &ActiveLesson, actions: &mut Vec<Action>) {
    let text = onward_text(active);
    let size = vec2(ONWARD_BUTTON_WIDTH, 0.0);
    let onward_button = main_button(ui, text, text_size::BODY).min_size(size);
    if ui.add(onward_button).clicked() {
        actions.push(Action::Teach(active.way_onward()));
    }

    let can_go_back = active.can_go(Direction::Previous);
    let back = ui.add_enabled(can_go_back, Button::new("← Back"));
    if back.clicked() {
        actions.push(Action::Teach(TeachAction::Step(Direction::Previous)));
    }

    let number = active.position() + 1;
    let step_count = active.lesson().steps.len();
    ui.label(weak(&format!("Step {number} of {step_count}")));
}

fn onward_text(active: &ActiveLesson) -> &'static str {
    if !active.step().choices.is_empty() {
        "See →"
    } else if active.has_step(Direction::Next) {
        "Next →"
    } else if active.way_onward() == TeachAction::Leave {
        "Finish"
    } else {
        "Next lesson"
    }
}

fn links_ui(ui: &mut Ui, is_presenting: bool, actions: &mut Vec<Action>) {
    if ui.link("Leave").clicked() {
        actions.push(Action::Teach(TeachAction::Leave));
    }

    let text = if is_presenting {
        "Stop presenting"
    } else {
        "Present"
    };
    let present = ui
        .link(text)
        .on_hover_text("Large type, and steps by the arrow keys (F5)");
    if present.clicked() {
        actions.push(Action::Teach(TeachAction::TogglePresenting));
    }
}

fn title_ui(ui: &mut Ui, active: &ActiveLesson) {
    let lesson = active.lesson();
    let title = match position_in_course(lesson) {
        Some(position) => format!("{}. {}", position + 1, lesson.title),
        None => lesson.title.clone(),
    };

    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.add(Label::new(strong(&title, text_size::TITLE)).truncate());
    });
}

fn step_ui(ui: &mut Ui, active: &ActiveLesson, actions: &mut Vec<Action>) {
    ui.set_min_height(USUAL_STEP_HEIGHT);
    previous_answer_ui(ui, active);

    step_text_ui(ui, &active.step().text, actions);
    ui.horizontal_wrapped(|ui| choices_ui(ui, active, actions));

    if let Some(target) = active.missing_target() {
        let complaint = format!(
            "This step points at {target:?}, but no such lane is shown. \
             Check its `point` and `process`."
        );
        ui.label(warning_text(ui, &complaint));
    }
}

fn step_text_ui(ui: &mut Ui, text: &str, actions: &mut Vec<Action>) {
    let style = ProseStyle::plain(ui, STEP_TEXT_SIZE);

    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = GAP_BETWEEN_PARAGRAPHS;

        for block in blocks_of_plain_text(text) {
            if let TextBlock::ListItem { marker, runs, .. } = &block {
                list_item_ui(ui, marker, &with_term_links(runs), style, actions);
            } else if let TextBlock::Paragraph(runs) = &block {
                runs_ui(ui, &with_term_links(runs), style, actions);
            }
        }
    });
}

/// Gives the answer to the question of the step before, and says whether the user predicted it.
fn previous_answer_ui(ui: &mut Ui, active: &ActiveLesson) {
    let Some(previous_position) = active.position().checked_sub(1) else {
        return;
    };
    let previous_step = &active.lesson().steps[previous_position];
    let Some(answer_number) = previous_step.answer else {
        return;
    };

    // A lesson's file numbers the choices from one.
    let right_choice = answer_number - 1;
    let answer = &previous_step.choices[right_choice];

    let theme = theme(ui.ctx());
    let (text, tint) = match active.prediction_at(previous_position) {
        Some(choice) if choice == right_choice => {
            let text = format!("As you predicted: {answer}.");
            (text, theme.legible(theme.together))
        }
        Some(choice) => {
            let predicted = &previous_step.choices[choice];
            let text = format!("You predicted: {predicted}. The answer: {answer}.");
            (text, theme.warning)
        }
        None => (format!("The answer: {answer}."), theme.text),
    };
    let text = strong(&text, STEP_TEXT_SIZE).color(color(tint));
    ui.label(sentence(ui, text));
}

fn choices_ui(ui: &mut Ui, active: &ActiveLesson, actions: &mut Vec<Action>) {
    let prediction = active.prediction_at(active.position());

    for (position, choice) in active.step().choices.iter().enumerate() {
        let text = plain(&format!("{}  {choice}", position + 1)).size(STEP_TEXT_SIZE);
        let button = Button::new(sentence(ui, text)).selected(prediction == Some(position));

        if ui.add(button).clicked() {
            actions.push(Action::Teach(TeachAction::Predict(position)));
        }
    }
}
