//! Adds the lanes of one GPU: its heading, its summaries, and its processes in their order.

use super::builder::{LaneBuilder, Parent, is_long_gone};
use super::defaults::{
    counter_lane, counters_heading, gpu_heading, is_notable_neighbour, plot_lanes,
};
use super::lane::{Content, Fold, Lane};
use super::titles::ContextLabel;
use crate::harmonize::ProcessId;
use crate::model::{CounterKind, CounterRef, LaneKey};
use crate::scene::owner::LaneOwner;

impl LaneBuilder<'_> {
    pub(super) fn add_gpu(&mut self, owner: LaneOwner) {
        let gpu = owner.gpu();
        let heading = gpu_heading(owner, self.settings, self.folding);
        let parent = self.add(heading, Parent::Open);

        let mut order: Vec<ProcessId> = gpu.processes.keys().collect();
        if !gpu.holds_workers() {
            self.add_summaries(owner, parent);

            // Notable neighbours come first. Their few lanes would be out of sight below those of
            // a traced process.
            order.sort_by_key(|&id| {
                let process = &gpu.processes[id];
                let is_gone = is_long_gone(owner.timeline(), process);
                let is_notable = is_notable_neighbour(owner.with_process(id));
                (is_gone, !is_notable, !process.is_traced)
            });
        }

        for id in order {
            self.add_process(owner.with_process(id), &gpu.processes[id], parent);
        }
    }

    /// The lanes of the whole GPU: its plots, its counters and the turns of its contexts.
    fn add_summaries(&mut self, owner: LaneOwner, parent: Parent) {
        let has_work = owner.activity().has_work();
        let mut lanes = plot_lanes(owner);

        let mut grouped = Vec::new();
        for &id in &owner.gpu().counters {
            match owner.timeline().counter(id).info.kind {
                // The plot of time busy draws these.
                CounterKind::GpuUtil => {}
                CounterKind::SmActive => lanes.push(counter_lane(owner, id)),
                _ => grouped.push(id),
            }
        }
        if !grouped.is_empty() {
            lanes.push(counters_heading(
                owner,
                &grouped,
                self.settings,
                self.folding,
            ));
        }

        // The runs of a comparison have to fit on one screen, so each shows only its ribbon.
        let is_brief = !owner.timeline().runs.is_empty()
            && has_work
            && self.settings.all_collapsed != Some(false);
        if is_brief {
            let is_ribbon = |lane: &Lane| matches!(lane.key, LaneKey::Sharing(_));
            let left_out;
            (lanes, left_out) = lanes.into_iter().partition(is_ribbon);
            self.add_with_counters(owner, left_out, &grouped, Parent::Closed);
        }
        lanes.extend(self.turn_lanes(owner));

        let summaries = self.folding.summaries;
        let (kept, minor): (Vec<_>, Vec<_>) = self
            .without_hidden(lanes)
            .into_iter()
            .partition(|lane| summaries.keeps(owner, lane.key));

        self.add_with_counters(owner, kept, &grouped, parent);
        let in_fold = self.add_fold(owner, Fold::MinorLanes, &minor, parent);
        self.add_with_counters(owner, minor, &grouped, in_fold);
    }

    /// Adds the lanes, and the `counters` below their heading if that is one of them.
    fn add_with_counters(
        &mut self,
        owner: LaneOwner,
        lanes: Vec<Lane>,
        counters: &[CounterRef],
        parent: Parent,
    ) {
        for lane in lanes {
            let heads_counters = matches!(lane.content, Content::Counters(_));
            let as_parent = self.add(lane, parent);

            if heads_counters {
                let lanes = counters.iter().map(|&id| counter_lane(owner, id));
                self.add_all(lanes.collect(), as_parent);
            }
        }
    }

    /// The turns of an untraced neighbour go under that process instead.
    fn turn_lanes(&self, owner: LaneOwner) -> Vec<Lane> {
        let gpu = owner.gpu();

        let mut lanes = Vec::new();
        for &track in &gpu.turn_tracks {
            let holder = gpu.owner_of_turns(track);
            if holder.is_none_or(|holder| !gpu.processes[holder].is_untraced_neighbour) {
                lanes.push(self.track_lane(owner, track, ContextLabel::Omitted));
            }
        }
        lanes
    }
}
