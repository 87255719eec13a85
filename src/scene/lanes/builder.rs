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

use super::busiest_streams::busiest_streams;
use super::defaults::{
    counter_lane, counters_heading, gpu_heading, is_collapsed, is_notable_neighbour, plot_lanes,
    process_heading,
};
use super::folding::{Folding, Processes, has_kernels, traced_process_count};
use super::folds::fold_lane;
use super::heights::Heights;
use super::lane::{Content, Fold, Lane};
use super::leeway::heights_of;
use super::list::Lanes;
use super::program_lanes::{projection_lane, ranks_lanes};
use super::rows::{THINNEST_ROW, TrackRows};
use super::titles::ContextLabel;
use super::track_lane::{starts_collapsed, track_lane};
use crate::analysis::Analysis;
use crate::harmonize::{GpuId, Process, ProcessId, Timeline};
use crate::model::{
    CounterKind, CounterRef, LaneKey, LaneSettings, Ns, SECOND, TrackKind, TrackRef,
};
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
enum Parent {
    Open,
    Closed,
}

struct LaneBuilder<'a> {
    analysis: &'a Analysis,
    settings: &'a LaneSettings,
    lanes: Lanes,
    folding: Folding,
    has_kernels: bool,
    has_one_process: bool,
}

impl LaneBuilder<'_> {
    /// Adds a lane to the lists in which it shows. Returns its state as the parent of others.
    fn add(&mut self, mut lane: Lane, parent: Parent) -> Parent {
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
    fn add_fold(&mut self, owner: LaneOwner, fold: Fold, lanes: &[Lane], parent: Parent) -> Parent {
        // The fold's own row would save next to nothing.
        if lanes.len() <= 1 {
            return parent;
        }
        self.add(fold_lane(owner, fold, lanes, self.settings), parent)
    }

    fn add_all(&mut self, lanes: Vec<Lane>, parent: Parent) {
        for lane in lanes {
            self.add(lane, parent);
        }
    }

    fn without_hidden(&self, mut lanes: Vec<Lane>) -> Vec<Lane> {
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

    fn add_gpu(&mut self, owner: LaneOwner) {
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
            .partition(|lane| summaries.keeps(lane.key, has_work));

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

    fn add_process(&mut self, owner: LaneOwner, process: &Process, parent: Parent) {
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

    fn track_lane(&self, owner: LaneOwner, track: TrackRef, context_label: ContextLabel) -> Lane {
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
fn is_long_gone(timeline: &Timeline, process: &Process) -> bool {
    let (Some(edge), Some(lifetime)) = (timeline.live_edge(), process.lifetime) else {
        return false;
    };
    timeline.has_left_live_view(process) && edge - lifetime.end > LONG_GONE_AFTER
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
