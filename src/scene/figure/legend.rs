//! What the colours and marks of a figure stand for, with the figure's names for processes.

use std::collections::BTreeMap;

use super::names::{NameByGpu, Names};
use super::replacing::Replacements;
use crate::analysis::Analysis;
use crate::harmonize::GpuId;
use crate::scene::data::Scene;
use crate::scene::legend::{LegendItem, Topic};
use crate::scene::swatch::Swatch;

/// Without details, it leaves out the marks that their lanes' labels explain.
pub fn legend_items(scene: &Scene, names: &Names, shows_details: bool) -> Vec<LegendItem> {
    let is_explained =
        |item: &LegendItem| item.topic == Topic::Drawing && matches!(item.swatch, Swatch::Mark(_));

    let mut items = scene.legend().items;
    items.retain(|item| shows_details || !is_explained(item));

    let mut gpus: Vec<GpuId> = scene.lanes.all().map(|lane| lane.gpu).collect();
    gpus.dedup();

    let labels = renamed_labels(scene.analysis, names);
    for item in &mut items {
        item.name = match item.topic {
            Topic::Process if scene.timeline().runs.is_empty() => names.in_text(&item.name, &gpus),
            Topic::Process => {
                let label = labels.apply(&item.name, |name| name.on(&gpus));
                names.hosts.numbered_in(&label)
            }
            // It may name the file that samples are from.
            Topic::Drawing => names.hosts.numbered_in(&item.name),
            Topic::Kernels | Topic::State => continue,
        };
    }
    items
}

/// In a comparison, the legend calls a program by the label that it has in all runs.
fn renamed_labels(analysis: &Analysis, names: &Names) -> Replacements<NameByGpu> {
    let gpus = analysis.timeline.gpus.iter_enumerated();

    let mut new_by_old = BTreeMap::<String, NameByGpu>::new();
    for ((id, gpu), labels) in gpus.zip(&analysis.process_labels) {
        for (process, label) in gpu.processes.iter().zip(labels) {
            let renamed = names.new_name_of(gpu, process);
            let new = renamed.unwrap_or_else(|| label.clone());
            new_by_old.entry(label.clone()).or_default().insert(id, new);
        }
    }
    Replacements::new(new_by_old)
}
