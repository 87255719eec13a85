//! Adds the lanes of one process: its heading, its streams, and then all that yields to those.

use super::builder::{LaneBuilder, Parent};
use super::busiest_streams::busiest_streams;
use super::defaults::{counter_lane, plot_lanes, process_heading};
use super::folding::Processes;
use super::lane::{Fold, Lane};
use super::program_lanes::projection_lane;
use super::titles::ContextLabel;
use crate::harmonize::{Process, Timeline};
use crate::model::TrackKind;
use crate::scene::owner::LaneOwner;

impl LaneBuilder<'_> {
    pub(super) fn add_process(&mut self, owner: LaneOwner, process: &Process, parent: Parent) {
        let heading = process_heading(owner, process, self.settings, self.folding);
        let parent = self.add(heading, parent);
        if parent == Parent::Closed && self.settings.pinned.is_empty() {
            return;
        }

        let mut streams = Vec::new();
        let mut copies = Vec::new();
        let mut others = Vec::new();
        let context_label = context_label(owner.timeline(), process);
        for &track in &process.tracks {
            let list = match owner.timeline().track(track).key.kind {
                TrackKind::Work(_) => &mut streams,
                TrackKind::Transfers(_) => &mut copies,
                _ => &mut others,
            };
            list.push(self.track_lane(owner, track, context_label));
        }
        if process.is_untraced_neighbour {
            for &track in &process.turns.tracks {
                others.push(self.track_lane(owner, track, ContextLabel::Omitted));
            }
        }
        others.extend(process.counters.iter().map(|&id| counter_lane(owner, id)));

        let mut derived = plot_lanes(owner);
        derived.extend(projection_lane(owner, self.settings));

        let has_streams = !streams.is_empty();
        self.add_streams(owner, self.without_hidden(streams), parent);

        // The minor lanes of the only process push no kernels out of sight.
        let minor = [derived, copies, others].map(|lanes| self.without_hidden(lanes));
        let yields = self.folding.processes != Processes::Open && !self.has_one_process;
        let parent = if yields && has_streams {
            self.add_fold(owner, Fold::MinorLanes, &minor.concat(), parent)
        } else {
            parent
        };

        let [derived, copies, others] = minor;
        self.add_all(derived, parent);
        self.add_copies(owner, copies, parent);
        self.add_all(others, parent);
    }

    fn add_streams(&mut self, owner: LaneOwner, streams: Vec<Lane>, parent: Parent) {
        let most = self.folding.most_streams;
        if streams.len() <= most {
            self.add_all(streams, parent);
            return;
        }

        let in_fold = self.add_fold(owner, Fold::Streams, &streams, parent);
        if in_fold == Parent::Open {
            self.add_all(streams, parent);
            return;
        }

        // The row of all streams takes the place of one.
        let on_show = busiest_streams(owner.timeline(), streams.clone(), most - 1);
        for lane in streams {
            let is_on_show = on_show.iter().any(|shown| shown.key == lane.key);
            self.add(lane, if is_on_show { parent } else { in_fold });
        }
    }

    fn add_copies(&mut self, owner: LaneOwner, copies: Vec<Lane>, parent: Parent) {
        let parent = if copies.len() > self.folding.most_streams {
            self.add_fold(owner, Fold::Copies, &copies, parent)
        } else {
            parent
        };
        self.add_all(copies, parent);
    }
}

fn context_label(timeline: &Timeline, process: &Process) -> ContextLabel {
    let mut first_context = None;
    for &track in &process.tracks {
        if let TrackKind::Work(stream) = timeline.track(track).key.kind
            && stream.context != *first_context.get_or_insert(stream.context)
        {
            return ContextLabel::Shown;
        }
    }
    ContextLabel::Omitted
}
