//! The kernels in flight at the selected instant, each on a card.

use egui::Ui;

use super::event::event_heading;
use crate::analysis::{InFlight, in_flight_at};
use crate::harmonize::Timeline;
use crate::model::Ns;
use crate::scene::lane_title;
use crate::text::counted;
use crate::ui::action::{Action, SelectAction};
use crate::ui::state::ShownTrace;
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{card, plain, strong, weak};

const TIMES_EXPLANATION: &str = "Launch: the call on the CPU. \
    Wait: from its return to the kernel's start. \
    Run: from that start to the end.";

pub fn instant_ui(ui: &mut Ui, trace: ShownTrace, time: Ns, actions: &mut Vec<Action>) {
    let timeline = &trace.analysis.timeline;
    let kernels = in_flight_at(trace.analysis, time);

    let when = trace.time_text(timeline, time);
    ui.label(strong(&format!("At {when}"), text_size::SELECTION));

    let how_many = counted(kernels.len(), "traced kernel");
    ui.label(weak(&format!("{how_many} in flight")))
        .on_hover_text(TIMES_EXPLANATION);

    for kernel in &kernels {
        let process = &timeline.gpus[kernel.gpu].processes[kernel.process];
        let edge = theme(ui.ctx()).process(trace.lane_settings(), process.key);
        card(ui, edge, |ui| kernel_ui(ui, timeline, kernel, actions));
    }
    ui.add_space(14.0);
}

fn kernel_ui(ui: &mut Ui, timeline: &Timeline, kernel: &InFlight, actions: &mut Vec<Action>) {
    let event = timeline.event(kernel.event);
    let name_link = ui.link(strong(event_heading(&event), text_size::BODY));
    if name_link.clicked() {
        actions.push(Action::Select(SelectAction::Reveal(kernel.event)));
    }

    let gpu = &timeline.gpus[kernel.gpu];
    let process_title = timeline.title_of(gpu, &gpu.processes[kernel.process]);
    let place = format!(
        "{process_title} · {}",
        lane_title(timeline, kernel.event.track)
    );
    ui.label(weak(&place).size(text_size::NOTE));

    let times = kernel.times_text();
    ui.label(plain(&breaking_only_after_dots(&times)).size(text_size::NOTE))
        .accessible_name(times);
}

/// Makes all other spaces non-breaking, so that a line breaks only between two times.
fn breaking_only_after_dots(times: &str) -> String {
    times.replace(' ', "\u{a0}").replace("·\u{a0}", "· ")
}
