//! What the ranges and collectives show of the programs: projected ranges, steps and ranks.
//!
//! It takes a walk over every launch, and many commands never ask, so it is made on first use.

use std::collections::BTreeMap;

use typed_index_collections::TiVec;

use super::activity::GpuActivity;
use super::meanings::Meanings;
use super::programs::{Grouping, LaunchedWork, Place, Program, ProgramId, occurrences};
use super::projection::{Projection, projections};
use super::ranks::Job;
use super::steps::{Steps, find_cycle, time_steps};
use crate::harmonize::{GpuId, Timeline};
use crate::model::{RangeKind, Span};

#[derive(Default)]
pub struct Structure {
    pub projections: BTreeMap<Place, Projection>,
    pub steps: Vec<Steps>,
    pub jobs: Vec<Job>,
}

impl Structure {
    /// Adds the projections and the steps of one program.
    pub(super) fn add_program(
        &mut self,
        timeline: &Timeline,
        activity: &TiVec<GpuId, GpuActivity>,
        meanings: &Meanings,
        (id, program): (ProgramId, &Program),
        step_name: Option<&str>,
    ) {
        let roles = meanings.roles(program.source);
        let groups = program.name_groups(timeline, Grouping::SimilarNames);
        let launched = LaunchedWork::new(timeline, activity, program, Span::ALL);

        // Python's frames are too many and too deep to be worth a lane, but one may be the step.
        let is_read = |kind| kind != RangeKind::Python || step_name.is_some();
        let mut ranges = occurrences(timeline, roles, program, groups, Span::ALL, is_read);

        if let Some(cycle) = find_cycle(timeline, roles, groups, &ranges, &launched, step_name) {
            for &place in &program.places {
                if !activity[place.gpu].processes[place.process].is_empty() {
                    self.steps
                        .push(time_steps(timeline, id, place, &cycle, &launched));
                }
            }
        }

        ranges.retain(|range| groups.kind(range.group) != RangeKind::Python);
        self.projections
            .extend(projections(timeline, program, &ranges, &launched));
    }

    pub fn steps_of(&self, place: Place) -> Option<&Steps> {
        self.steps.iter().find(|steps| steps.place == place)
    }
}
