//! The bottom line: the main keys, and what is out of sight.

use egui::{Align, Label, Layout, Ui};

use crate::analysis::{Analysis, GpuActivity};
use crate::model::{Ns, Span};
use crate::text::{counted, duration, percent};
use crate::ui::action::{Action, LaneAction};
use crate::ui::state::ShownTrace;
use crate::ui::widgets::{plain, right_aligned, strong, weak};

pub fn status_bar_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    is_presenting: bool,
    actions: &mut Vec<Action>,
) {
    ui.horizontal(|ui| {
        right_aligned(ui, |ui| {
            ui.label(
                weak(&format!(
                    "{} in view",
                    duration(trace.view.viewport().length_ns().round() as i64)
                ))
                .small(),
            );
            if let Some(range) = trace.selection.range() {
                ui.separator();
                ui.label(
                    plain(&range_text(
                        trace.analysis,
                        range,
                        trace.derived.is_counting(),
                    ))
                    .small(),
                );
                ui.separator();
            }
            let hidden = trace.lane_settings().hidden.len();
            if hidden > 0
                && ui
                    .link(plain(&format!("Show {}", counted(hidden, "hidden lane"))).small())
                    .clicked()
            {
                actions.push(Action::Lane(LaneAction::ShowHidden));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                keys_ui(ui, trace.analysis, is_presenting)
            });
        });
    });
}

fn keys_ui(ui: &mut Ui, analysis: &Analysis, is_presenting: bool) {
    if let Some(notice) = analysis.timeline.simulation_notice() {
        ui.label(strong("Simulated", 12.0).color(ui.visuals().warn_fg_color))
            .on_hover_text(notice);
    }
    let keys = if is_presenting {
        "← →: steps     1 to 4: predict     P: play the SM map     T: theme     Esc: stop presenting"
    } else {
        "W/S or wheel: zoom     A/D or Shift+drag: pan     drag: select a range     F: fit     ?: all keys"
    };
    ui.add(Label::new(weak(keys).small()).truncate());
}

/// What the indexes answer at once, however long the tabs take over the rest.
fn range_text(analysis: &Analysis, selection: Span, is_counting: bool) -> String {
    let range = analysis.timeline.within_extract(selection);
    let working: Vec<_> = analysis
        .activity
        .iter()
        .filter(|activity| activity.has_work())
        .collect();
    let mean = |of: &dyn Fn(&GpuActivity) -> Ns| {
        let time = working
            .iter()
            .map(|gpu| of(gpu) / working.len() as Ns)
            .sum();
        format!("{} ({})", duration(time), percent(time, range.duration()))
    };
    let mut text = format!("{} selected", duration(selection.duration()));
    if range != selection {
        text += &format!(", {} of it exported", duration(range.duration()));
    }
    if !working.is_empty() && range.duration() > 0 {
        let whose = if working.len() > 1 {
            format!(", mean of {} GPUs", working.len())
        } else {
            String::new()
        };
        let is_lost = analysis
            .timeline
            .gpus
            .iter()
            .any(|gpu| gpu.lost.covered(range) > 0);
        let bound = if is_lost { "at least " } else { "" };
        text += &format!(
            "{whose}: busy {bound}{}",
            mean(&|gpu| gpu.busy.covered(range))
        );

        if working.iter().any(|gpu| !gpu.overlap.is_empty()) {
            text += &format!(
                ", several in flight {}",
                mean(&|gpu| gpu.overlap.covered(range))
            );
        }
    }
    if is_counting {
        format!("Counting… {text}")
    } else {
        text
    }
}
