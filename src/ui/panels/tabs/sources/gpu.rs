//! Which GPUs of different files are one and the same, with the means to join and separate them.

use egui::Ui;

use crate::harmonize::{Gpu, Timeline, could_be_same};
use crate::model::Evidence;
use crate::text::counted;
use crate::ui::action::{Action, Declaration};
use crate::ui::text_size;
use crate::ui::widgets::{plain, strong, weak};

pub fn identity_ui(ui: &mut Ui, timeline: &Timeline, gpu: &Gpu, actions: &mut Vec<Action>) {
    ui.horizontal_wrapped(|ui| heading_ui(ui, timeline, gpu, actions));

    if let Some(evidence) = gpu.identity {
        ui.horizontal_wrapped(|ui| joined_ui(ui, gpu, evidence, actions));
    }
}

fn heading_ui(ui: &mut Ui, timeline: &Timeline, gpu: &Gpu, actions: &mut Vec<Action>) {
    ui.label(strong(&gpu.title, text_size::BODY));
    if let Some(name) = &gpu.info.name {
        ui.label(weak(name));
    }

    let mut candidates: Vec<&Gpu> = timeline.gpus.iter().collect();
    candidates.retain(|other| could_be_same(gpu, other));
    if !candidates.is_empty() {
        ui.menu_button("Same GPU as…", |ui| {
            candidates_ui(ui, gpu, &candidates, actions);
        });
    }
}

fn candidates_ui(ui: &mut Ui, gpu: &Gpu, candidates: &[&Gpu], actions: &mut Vec<Action>) {
    for other in candidates {
        let text = format!("{}  {}", other.title, other.description());

        if ui.button(plain(&text)).clicked()
            && let Some(own_key) = gpu.key()
            && let Some(other_key) = other.key()
        {
            actions.push(Action::Declare(Declaration::SameGpu(own_key, other_key)));
        }
    }
}

/// Says why the GPUs of several sources are taken for this one.
fn joined_ui(ui: &mut Ui, gpu: &Gpu, evidence: Evidence, actions: &mut Vec<Action>) {
    let sources = counted(gpu.members.len(), "source");
    let reason = match evidence {
        Evidence::Recorded => "by UUID, or host and bus address",
        Evidence::Declared => "as you declared",
        _ => "likely: it is the only one that fits",
    };
    ui.label(weak(&format!("One GPU in {sources}, {reason}.")));

    if evidence != Evidence::Recorded && ui.link("Separate").clicked() {
        let members = gpu.members.clone();
        actions.push(Action::Declare(Declaration::SeparateGpus(members)));
    }
}
