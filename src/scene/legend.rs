//! Says what the colours and marks of one picture stand for.
//!
//! It is made from the looks that the lanes noted as they were drawn, so it lists nothing that is
//! out of sight. No two of its items have one colour.

use super::coloring::Coloring;
use super::counters::origin_of;
use super::data::Scene;
use super::look::{Look, Looks};
use super::swatch::Swatch;
use crate::analysis::Analysis;
use crate::model::ProcessKey;
use crate::text::counted;

/// More colours than this cannot be told apart in a list. The lanes name them.
const MOST_PROCESSES: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Legend {
    pub items: Vec<LegendItem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LegendItem {
    pub topic: Topic,
    pub name: String,
    /// A sentence, unless the name says it all.
    pub meaning: &'static str,
    pub swatch: Swatch,
}

/// What an item of a legend is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    /// The category, name or stream of kernels.
    Kernels,
    Process,
    /// A look that says what happened, such as switched out.
    State,
    /// A look that its lane's own text explains in part.
    Drawing,
}

impl LegendItem {
    pub fn is_color(&self) -> bool {
        matches!(self.swatch, Swatch::Color(_) | Swatch::ManyColors)
    }
}

impl Legend {
    pub(super) fn new(scene: &Scene, looks: &Looks) -> Self {
        let mut legend = Self::default();
        legend.add_kernels(scene, looks);
        legend.add_processes(scene, looks);

        for &look in looks {
            if let Some(item) = fixed_item(scene, look) {
                legend.add(item);
            }
        }
        legend
    }

    /// Things that have one swatch become one item.
    fn add(&mut self, item: LegendItem) {
        let mut items = self.items.iter_mut();
        let Some(same) = items.find(|known| known.swatch == item.swatch) else {
            self.items.push(item);
            return;
        };

        // "Exposed communication" is communication, and compute is any kernel.
        let is_special_case = match item.topic {
            Topic::State => item.name.ends_with(&same.name) || same.topic == Topic::Drawing,
            _ => item.name == same.name,
        };
        if !is_special_case {
            same.name = format!("{} or {}", same.name, item.name);
        }
    }

    fn add_kernels(&mut self, scene: &Scene, looks: &Looks) {
        let coloring = Coloring::new(scene.analysis, scene.settings, scene.theme);

        for named in coloring.kinds() {
            if looks.contains(&Look::Kernels(named.kind)) {
                self.add(LegendItem {
                    topic: Topic::Kernels,
                    name: named.name,
                    meaning: "",
                    swatch: Swatch::Color(coloring.color_of(named.kind)),
                });
            }
        }
    }

    fn add_processes(&mut self, scene: &Scene, looks: &Looks) {
        let mut items = Vec::new();
        for look in looks {
            let &Look::Process(key) = look else {
                continue;
            };
            let item = LegendItem {
                topic: Topic::Process,
                name: process_name(scene.analysis, key),
                meaning: "",
                swatch: Swatch::Color(scene.theme.process(scene.settings, key)),
            };

            // The runs of a comparison have the same programs.
            if !items.contains(&item) {
                items.push(item);
            }
            if items.len() > MOST_PROCESSES {
                self.add(many_processes_item(looks));
                return;
            }
        }

        items.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        for item in items {
            self.add(item);
        }
    }
}

fn many_processes_item(looks: &Looks) -> LegendItem {
    let processes = looks.iter().filter(|look| matches!(look, Look::Process(_)));

    LegendItem {
        topic: Topic::Process,
        name: counted(processes.count(), "process"),
        meaning: "Each has the colour that is beside its name.",
        swatch: Swatch::ManyColors,
    }
}

/// In a comparison a program has one colour in all runs, so it goes by one name too.
fn process_name(analysis: &Analysis, key: ProcessKey) -> String {
    let timeline = &analysis.timeline;

    for (gpu_id, gpu) in timeline.gpus.iter_enumerated() {
        let Some(id) = gpu.processes.position(|process| process.key == key) else {
            continue;
        };
        let process = &gpu.processes[id];

        let labels = analysis.process_labels.get(gpu_id);
        if let Some(label) = labels.and_then(|labels| labels.get(id)) {
            return label.clone();
        }

        let mut all = timeline.gpus.iter().flat_map(|gpu| &gpu.processes);
        let has_namesake = all.any(|other| other.title == process.title && other.key != key);
        return if has_namesake {
            timeline.title_of(gpu, process)
        } else {
            process.title.clone()
        };
    }
    String::new()
}

/// Nothing for the colours of kernels and processes, which depend on the trace.
fn fixed_item(scene: &Scene, look: Look) -> Option<LegendItem> {
    let item = |topic, name: &str, meaning, swatch| LegendItem {
        topic,
        name: name.to_owned(),
        meaning,
        swatch,
    };

    Some(match look {
        Look::Kernels(_) | Look::Process(_) => return None,
        Look::AnyKernel => item(
            Topic::Drawing,
            "kernels",
            "These lanes do not tell kernels apart by colour.",
            Swatch::Color(scene.theme.any_kernel),
        ),
        Look::Color(named) => item(
            Topic::State,
            named.name,
            named.meaning,
            Swatch::Color(named.color),
        ),
        Look::DriverLine(counter, color) => item(
            Topic::Drawing,
            &format!("GPU-Util, {}", origin_of(scene.timeline(), counter)),
            "The driver's samples of the time with any kernel running.",
            Swatch::Line(color),
        ),
        Look::Mark(mark) => {
            let topic = if mark.is_state() {
                Topic::State
            } else {
                Topic::Drawing
            };
            item(topic, mark.name(), mark.meaning(), Swatch::Mark(mark))
        }
    })
}
