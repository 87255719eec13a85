//! What programs, ranks, steps and the nodes of a tree are called.

use crate::analysis::{Analysis, Grouping, NodeLabel, Place, ProgramId, Step};
use crate::model::EventRef;
use crate::text::capitalized;

impl Analysis {
    /// A process by its rank, or else by its title, with its GPU where there are several.
    pub fn place_title(&self, place: Place) -> String {
        let mut ranks = self.jobs().iter().flat_map(|job| &job.ranks);
        match ranks.find(|rank| rank.place == place) {
            Some(rank) if self.timeline.runs.is_empty() => capitalized(&self.rank_name(rank)),
            _ => self
                .timeline
                .title_of(&self.timeline.gpus[place.gpu], self.process(place)),
        }
    }

    /// Empty for an event that is no kernel.
    pub fn category_name(&self, event: EventRef) -> &str {
        let type_id = self.timeline.event(event).type_id;
        let category = self.meanings.category(event.track.source, type_id);
        category.map_or("", |category| self.meanings.categories.name(category))
    }

    pub fn program_title(&self, program: ProgramId) -> String {
        match self.programs[program].places[..] {
            [only] => self.place_title(only),
            ref several => self.process(several[0]).title.clone(),
        }
    }

    pub fn node_title(&self, program: ProgramId, grouping: Grouping, label: NodeLabel) -> String {
        let described = &self.programs[program];
        match label {
            NodeLabel::Program => self.program_title(program),
            NodeLabel::Range(group) => described.name_groups(&self.timeline, grouping).label(group),
            NodeLabel::HelperThread => "(on another thread)".into(),
            NodeLabel::Work(name) => {
                let source = self.timeline.source(described.source);
                source.names.short(name).to_owned()
            }
        }
    }

    /// The name of the step's range, if that has a number. Otherwise its place among the steps.
    pub fn step_title(&self, step: &Step, position: usize) -> String {
        let name = self.timeline.event(step.range).full_name();
        if step.is_numbered {
            name.to_owned()
        } else {
            format!("Step {}", position + 1)
        }
    }
}
