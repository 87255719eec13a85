//! Lists the lanes of a timeline, and applies what the user has hidden, pinned, closed and resized.
//!
//! ```text
//! Notes
//! Ranks
//! GPU
//!   its plots, its counters, the turns of its contexts
//!   Process
//!     its streams, its plots, its projected ranges, its other tracks, its counters
//! ```
//!
//! The minor lanes of a GPU or a process may lie in a fold, below the lanes that stay on show.

use super::defaults::is_collapsed;
use super::folding::{Folding, has_kernels, traced_process_count};
use super::folds::fold_lane;
use super::heights::Heights;
use super::lane::{Content, Fold, Lane};
use super::leeway::heights_of;
use super::list::Lanes;
use super::program_lanes::ranks_lanes;
use super::rows::{THINNEST_ROW, TrackRows};
use super::titles::ContextLabel;
use super::track_lane::{starts_collapsed, track_lane};
use crate::analysis::Analysis;
use crate::harmonize::{GpuId, Process, Timeline};
use crate::model::{LaneKey, LaneSettings, Ns, SECOND, TrackRef};
use crate::scene::owner::LaneOwner;

const SHORTEST_LANE: f32 = 14.0;
const NOTES_HEIGHT: f32 = 28.0;
const LONG_GONE_AFTER: Ns = 15 * SECOND;

impl Lanes {
    /// The lanes at their usual heights, or at those that the user gave them.
    pub(super) fn folded(analysis: &Analysis, settings: &LaneSettings, folding: Folding) -> Self {
        let are_all_expanded = settings.all_collapsed == Some(false);
        let mut builder = LaneBuilder {
            analysis,
            settings,
            lanes: Self::default(),
            folding: if are_all_expanded {
                Folding::NOTHING
            } else {
                folding
            },
            has_kernels: has_kernels(analysis),
            has_one_process: traced_process_count(analysis) == 1,
        };
        builder.add_notes();
        for lane in ranks_lanes(analysis, settings) {
            builder.add(lane, Parent::Open);
        }
        for gpu in analysis.timeline.gpus.keys() {
            builder.add_gpu(LaneOwner::whole_gpu(analysis, gpu));
        }

        let mut lanes = builder.lanes;
        let order_of_pinning =
            |lane: &Lane| settings.pinned.iter().position(|&key| key == lane.key);
        lanes.pinned.sort_by_key(order_of_pinning);
        lanes.stack();
        lanes
    }
}

/// The state of the heading above a lane. Below a closed one, a lane shows only if it is pinned.
#[derive(Clone, Copy, PartialEq)]
pub enum Parent {
    Open,
    Closed,
}

pub struct LaneBuilder<'a> {
    analysis: &'a Analysis,
    pub settings: &'a LaneSettings,
    lanes: Lanes,
    pub folding: Folding,
    has_kernels: bool,
    pub has_one_process: bool,
}

impl LaneBuilder<'_> {
    /// Adds a lane to the lists in which it shows. Returns its state as the parent of others.
    pub(super) fn add(&mut self, mut lane: Lane, parent: Parent) -> Parent {
        if self.settings.hidden.contains(&lane.key) {
            return Parent::Closed;
        }

        if let Some(&height) = self.settings.heights.get(&lane.key) {
            lane.height = height.max(self.least_height(&lane)).round();
            lane.heights = Heights::fixed(lane.height);
        } else {
            lane.heights = heights_of(&lane, self.analysis);
        }
        lane.is_key = self.is_key(&lane);

        let is_pinned = self.settings.pinned.contains(&lane.key);
        if is_pinned {
            self.pin(lane.clone());
        }
        if parent == Parent::Closed {
            return Parent::Closed;
        }

        let as_parent = if lane.is_collapsed() {
            Parent::Closed
        } else {
            Parent::Open
        };
        // A pinned heading also stays in its place, above the lanes that it heads.
        let heads_others =
            lane.is_heading() || matches!(lane.content, Content::Counters(_) | Content::Fold(_));
        if heads_others || !is_pinned {
            self.lanes.scrolled.push(lane);
        }
        as_parent
    }

    /// A pinned lane is away from its heading, so its title says whose it is.
    fn pin(&mut self, mut lane: Lane) {
        if !lane.is_heading() {
            let owner = lane.owner(self.analysis);
            let whose = match owner.process() {
                Some(process) => &process.title,
                None => &owner.gpu().title,
            };
            lane.title_in_place = Some(lane.title.clone());
            lane.title = format!("{whose} · {}", lane.title);
        }

        lane.is_pinned = true;
        self.lanes.pinned.push(lane);
    }

    /// A track's rows get thin, but none is ever dropped.
    fn least_height(&self, lane: &Lane) -> f32 {
        let rows = TrackRows::shown_by(lane, self.analysis);
        let needed = rows.map_or(0.0, |rows| rows.lane_height(THINNEST_ROW));
        needed.max(SHORTEST_LANE)
    }

    /// The key lanes show kernels. Where there are none, they are the processes and the time busy.
    fn is_key(&self, lane: &Lane) -> bool {
        let owner = lane.owner(self.analysis);
        let process = owner.process();
        if process.is_some_and(|process| is_long_gone(owner.timeline(), process)) {
            return false;
        }

        if !self.has_kernels {
            return lane.is_heading() || matches!(lane.key, LaneKey::Busy(_));
        }
        match (lane.content, lane.process) {
            (Content::Gpu, _) => owner.activity().has_work(),
            (Content::Process, Some(id)) => !owner.activity().processes[id].is_empty(),
            (content, _) => {
                content == Content::Fold(Fold::Streams) || lane.is_stream(self.analysis)
            }
        }
    }

    /// Adds the row of a fold, and returns its state as the parent of the lanes in it.
    pub(super) fn add_fold(
        &mut self,
        owner: LaneOwner,
        fold: Fold,
        lanes: &[Lane],
        parent: Parent,
    ) -> Parent {
        // The fold's own row would save next to nothing.
        if lanes.len() <= 1 {
            return parent;
        }
        self.add(fold_lane(owner, fold, lanes, self.settings), parent)
    }

    pub(super) fn add_all(&mut self, lanes: Vec<Lane>, parent: Parent) {
        for lane in lanes {
            self.add(lane, parent);
        }
    }

    pub(super) fn without_hidden(&self, mut lanes: Vec<Lane>) -> Vec<Lane> {
        lanes.retain(|lane| !self.settings.hidden.contains(&lane.key));
        lanes
    }

    /// Notes are always at the top, since they are about all the lanes.
    fn add_notes(&mut self) {
        let timeline = &self.analysis.timeline;
        let notes = &self.settings.notes;
        let has_notes = notes.iter().any(|note| timeline.span_of(note).is_some());
        let is_hidden = self.settings.hidden.contains(&LaneKey::Notes);
        if !has_notes || is_hidden || timeline.gpus.is_empty() {
            return;
        }

        let owner = LaneOwner::whole_gpu(self.analysis, GpuId::FIRST);
        let mut lane = Lane::new(owner, LaneKey::Notes, Content::Notes, "Notes", NOTES_HEIGHT);
        lane.is_pinned = true;
        self.lanes.pinned.push(lane);
    }

    pub(super) fn track_lane(
        &self,
        owner: LaneOwner,
        track: TrackRef,
        context_label: ContextLabel,
    ) -> Lane {
        let key = LaneKey::Track(track);
        // The rows of a worker's tasks lie side by side, and are no levels that could be folded.
        let by_default = match owner.worker() {
            Some(_) => None,
            None => starts_collapsed(owner.timeline().track(track)),
        };
        let collapsed = by_default.map(|by_default| is_collapsed(self.settings, key, by_default));

        track_lane(owner, track, collapsed, context_label)
    }
}

/// In a live view, the empty lanes of past processes would push the present ones out of sight.
pub fn is_long_gone(timeline: &Timeline, process: &Process) -> bool {
    let (Some(edge), Some(lifetime)) = (timeline.live_edge(), process.lifetime) else {
        return false;
    };
    timeline.has_left_live_view(process) && edge - lifetime.end > LONG_GONE_AFTER
}
