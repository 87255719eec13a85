//! The throughput of each simulated process and the spread of its steps' times, beside those of a
//! pinned run or else of time slicing.

mod bars;
mod compared;

use egui::{Label, Ui};

use self::bars::bars_ui;
use self::compared::{ComparedPace, ReferenceKind};
use super::scenario_colors::ScenarioColors;
use crate::scene::Color;
use crate::ui::action::{Action, TeachAction};
use crate::ui::state::{PinnedRun, Simulated};
use crate::ui::text_size;
use crate::ui::widgets::{error_text, plain, right_aligned, strong, tinted, weak};

/// A longer list of processes would push the inspector's findings out of sight.
pub const MOST_LISTED_PROCESSES: usize = 6;

/// In points.
const GAP_BETWEEN_PROCESSES: f32 = 6.0;

/// A longer name is cut, which leaves room for the rate.
const MOST_NAME_SHARE: f32 = 0.55;

const BARS_HELP: &str = "The left bars are steps a second. The right ones reach from the fastest \
                         step to the slowest, with a mark at the median.";
const PIN_HELP: &str = "Keeps these figures, to compare them with whatever you change next.";

/// A simulation's results, and what they are compared with.
#[derive(Clone, Copy)]
pub struct Throughput<'a> {
    pub simulated: &'a Simulated,
    pub pinned: Option<&'a PinnedRun>,
}

impl<'a> Throughput<'a> {
    /// `process` is a position among the scenario's processes.
    fn of(self, process: usize) -> ComparedPace<'a> {
        ComparedPace::new(self.simulated, self.pinned, process)
    }
}

/// The inspector's section. With many processes it starts collapsed.
pub fn throughput_ui(
    ui: &mut Ui,
    colors: ScenarioColors,
    throughput: Throughput,
    actions: &mut Vec<Action>,
) {
    ui.horizontal(|ui| {
        ui.label(strong("Throughput", text_size::SECTION));
        right_aligned(ui, |ui| pin_buttons_ui(ui, throughput.pinned, actions));
    });

    ui.spacing_mut().item_spacing.y = 1.0;
    if throughput.simulated.paces.len() > MOST_LISTED_PROCESSES {
        ui.collapsing("Throughput of each process", |ui| {
            process_list_ui(ui, colors, throughput);
        });
    } else {
        process_list_ui(ui, colors, throughput);
    }
    ui.add_space(GAP_BETWEEN_PROCESSES);
}

/// The buttons are added from right to left.
fn pin_buttons_ui(ui: &mut Ui, pinned: Option<&PinnedRun>, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing.x = 3.0;

    if pinned.is_some() && ui.button("Unpin").clicked() {
        actions.push(Action::Teach(TeachAction::Unpin));
    }

    let text = if pinned.is_some() {
        "Pin anew"
    } else {
        "Pin as before"
    };
    if ui.button(text).on_hover_text(PIN_HELP).clicked() {
        actions.push(Action::Teach(TeachAction::Pin));
    }
}

fn process_list_ui(ui: &mut Ui, colors: ScenarioColors, throughput: Throughput) {
    if let Some(pinned) = throughput.pinned {
        ui.label(weak(&format!("Grey, and 1×, is before: {}.", pinned.setting)).small());
    } else if ReferenceKind::of(throughput.simulated, None).is_some() {
        let text = match throughput.simulated.paces.len() {
            1 => "Grey, and 1×, is the same with the whole GPU.",
            _ => "Grey, and 1×, is the same under time slicing.",
        };
        ui.label(weak(text).small());
    }

    captions_ui(ui);

    for (position, process) in throughput.simulated.scenario.processes.iter().enumerate() {
        process_ui(
            ui,
            &process.name,
            colors.of(ui, position),
            throughput.of(position),
        );
        ui.add_space(GAP_BETWEEN_PROCESSES);
    }
}

/// Names the two columns of bars.
fn captions_ui(ui: &mut Ui) {
    ui.add_space(GAP_BETWEEN_PROCESSES / 2.0);

    ui.columns_const(|[left, right]| {
        left.label(weak("Steps a second").small());
        right.label(weak("Spread of their times").small());
    });
}

fn process_ui(ui: &mut Ui, name: &str, tint: Color, compared: ComparedPace) {
    ui.spacing_mut().interact_size.y = 0.0;

    ui.horizontal(|ui| {
        ui.scope(|ui| {
            ui.set_max_width(MOST_NAME_SHARE * ui.available_width());
            ui.add(Label::new(tinted(ui, name, tint)).truncate());
        });
        rate_ui(ui, compared);
    });

    if let Some(failure) = compared.pace.failure {
        ui.label(error_text(ui, &failure.to_string()));
    } else if let Some(steady) = compared.pace.steady {
        bars_ui(ui, steady, compared.steady_reference(), tint).on_hover_text(BARS_HELP);
        ui.label(plain(&compared.times_text(steady)).small());
    }

    if let Some(before) = compared.before_text() {
        ui.label(weak(&before).small());
    }
}

/// The rate of the process at this position, for its row in the playground.
pub fn rate_of_process_ui(ui: &mut Ui, throughput: Throughput, process: usize) {
    rate_ui(ui, throughput.of(process));
}

fn rate_ui(ui: &mut Ui, compared: ComparedPace) {
    ui.label(plain(&compared.rate_text()))
        .on_hover_text(plain(&compared.details_text()));
}
