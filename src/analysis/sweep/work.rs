//! The steps and kernels of one command in one run, from all its processes.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::model::{Intervals, NameId, SourceId, Span};

pub struct CommandWork {
    /// In the order of their starts. Empty if the processes with steps ran few of the kernels.
    pub steps: Vec<Span>,
    /// The ranges that make up a step.
    pub step_names: Vec<String>,
    /// In the order of their starts.
    pub kernels: Vec<Span>,
    /// How often each kernel ran, by its name.
    pub kernel_counts: FxHashMap<String, usize>,
    /// When some of its work may be missing.
    pub lost: Intervals,
}

impl CommandWork {
    pub fn of(analysis: &Analysis, places: &[Place]) -> Self {
        let mut work = Self {
            steps: Vec::new(),
            step_names: Vec::new(),
            kernels: Vec::new(),
            kernel_counts: FxHashMap::default(),
            lost: Intervals::any_of(places.iter().map(|&place| &analysis.process(place).lost)),
        };

        let mut kernels_with_steps = 0;
        let mut programs_with_steps = BTreeSet::new();
        for &place in places {
            let kernel_count = work.add_kernels(analysis, place);
            let Some(steps) = analysis.structure().steps_of(place) else {
                continue;
            };
            kernels_with_steps += kernel_count;

            // A program on several GPUs has the same steps on each.
            if programs_with_steps.insert(steps.program) {
                work.steps.extend(steps.steps.iter().map(|step| step.span));
                work.step_names.clone_from(&steps.names);
            }
        }

        if 2 * kernels_with_steps < work.kernels.len() {
            work.steps.clear();
        }
        work.steps.sort_by_key(|span| span.start);
        work.kernels.sort_by_key(|span| span.start);
        work
    }

    /// Says how many there were.
    fn add_kernels(&mut self, analysis: &Analysis, place: Place) -> usize {
        let timeline = &analysis.timeline;
        let mut counts = FxHashMap::<(SourceId, NameId), usize>::default();

        for &track in &analysis.process(place).tracks {
            if !timeline.track(track).is_work() {
                continue;
            }

            let source = timeline.source(track.source);
            timeline.for_each_event(track, Span::ALL, |event| {
                let name = source.event_type(event.type_id()).name;
                *counts.entry((track.source, name)).or_default() += 1;
                self.kernels.push(event.span);
            });
        }

        for (&(source, name), count) in &counts {
            let name = timeline.source(source).names.full(name);
            *self.kernel_counts.entry(name.to_owned()).or_default() += count;
        }
        counts.values().sum()
    }
}
