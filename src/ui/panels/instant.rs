//! Every kernel in flight at the chosen instant.

use egui::{Label, Ui};

use crate::analysis::in_flight_at;
use crate::model::Ns;
use crate::scene::{time_text, track_title};
use crate::text::counted;
use crate::ui::action::{Action, SelectAction};
use crate::ui::state::ShownTrace;
use crate::ui::style::theme;
use crate::ui::widgets::{card, plain, strong, weak};

pub fn instant_ui(ui: &mut Ui, trace: ShownTrace, time: Ns, actions: &mut Vec<Action>) {
    let analysis = trace.analysis;
    let (timeline, kernels) = (&analysis.timeline, in_flight_at(analysis, time));
    ui.label(strong(
        &format!(
            "At {}",
            time_text(timeline, trace.settings.shows_wall_clock, time, 1)
        ),
        16.0,
    ));
    ui.label(weak(&format!("{} in flight", counted(kernels.len(), "traced kernel")))).on_hover_text(
        "Launch: the call on the CPU. Wait: from its return to the kernel's start. Run: from that start to the end.",
    );
    for kernel in kernels {
        let (gpu, event) = (&timeline.gpus[kernel.gpu], timeline.event(kernel.event));
        let process = &gpu.processes[kernel.process];
        card(
            ui,
            theme(ui.ctx()).process(trace.lane_settings(), process.key),
            |ui| {
                let name = &event.short_name()[..event.short_name().floor_char_boundary(120)];
                actions.extend(
                    ui.link(strong(name, 13.0))
                        .clicked()
                        .then_some(Action::Select(SelectAction::Reveal(kernel.event))),
                );
                ui.add(Label::new(
                    weak(&format!(
                        "{} · {}",
                        timeline.title_of(gpu, process),
                        track_title(event.track)
                    ))
                    .size(12.0),
                ));
                // A line breaks only between the times.
                let times = kernel
                    .times_text()
                    .replace(' ', "\u{a0}")
                    .replace("·\u{a0}", "· ");
                ui.label(plain(&times).size(12.0))
                    .accessible_name(kernel.times_text());
            },
        );
    }
    ui.add_space(14.0);
}
