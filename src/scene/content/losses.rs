//! The times for which a lane has no data, and why. An empty lane would read as idle.

use crate::model::{CounterRef, Intervals, LaneKey, Ns, Span, search_from};
use crate::scene::data::Scene;
use crate::scene::lanes::{Content, Lane};
use crate::scene::look::Explanation;
use crate::scene::owner::LaneOwner;

const VIEW_TO_MARGIN_RATIO: Ns = 30;
const VIEW_TO_NARROWEST_PAUSE: Ns = 60;

#[derive(Clone, Copy)]
pub struct Gap {
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    NotInOverview,
    Forgotten,
    NotLoaded,
    BeingRead,
    Undelivered,
    Lost,
    NotExported,
    NotTraced,
    NotSampled,
}

impl Cause {
    pub fn explanation(self) -> Explanation {
        let (name, meaning) = match self {
            Self::NotInOverview => (
                "not in the overview: zoom in",
                "An overview does not know when the work of different files overlapped.",
            ),
            Self::Forgotten => (
                "no longer in the live view",
                "The live view keeps only the latest part in memory.",
            ),
            Self::NotLoaded => (
                "not loaded while paused",
                "The recording goes on. Press L to follow it again.",
            ),
            Self::BeingRead => ("reading…", "This part of the file is not in memory yet."),
            Self::Undelivered => (
                "kernels not delivered",
                "The process has not handed over its kernels for this time.",
            ),
            Self::Lost => (
                "data lost",
                "Events are known to be missing here, so this is no idle time.",
            ),
            Self::NotExported => (
                "not exported",
                "This lies outside the range of the extract.",
            ),
            Self::NotSampled => (
                "no samples",
                "Nothing was sampled here, so this is no zero.",
            ),
            Self::NotTraced => (
                "not traced",
                "No kernel trace was running, so the GPU may have been busy.",
            ),
        };
        Explanation { name, meaning }
    }
}

/// The lane's gaps that meet `view`. Where they overlap, the first says most.
pub fn gaps_in(scene: &Scene, lane: &Lane, view: Span) -> Vec<Gap> {
    let owner = scene.owner_of(lane);
    if needs_detail(owner, lane) {
        let cause = Cause::NotInOverview;
        return vec![Gap { span: view, cause }];
    }

    let mut gaps = Vec::new();
    let mut add = |span: Span, cause| {
        if span.meets(view) {
            gaps.push(Gap { span, cause });
        }
    };

    let in_memory = scene.timeline().within_memory(view);
    let lost = lost_time(owner, lane);
    if lost.is_some() || is_plot_or_counter(lane) {
        if let Some(span) = forgotten_time(owner, lane) {
            add(span, Cause::Forgotten);
        }
        if let Some(span) = scene.marks.not_loaded {
            add(span, Cause::NotLoaded);
        }
        Intervals::covering([in_memory]).for_each_gap(view, |span| add(span, Cause::BeingRead));
    }

    if let Some(lost) = lost {
        let undelivered = owner.process().and_then(|process| process.incomplete);
        for span in lost.touching(view).map(|position| lost.get(position)) {
            if Some(span) == undelivered {
                add(span, Cause::Undelivered);
            } else {
                add(span, Cause::Lost);
            }
        }

        let exported = Intervals::covering([owner.exported_range().clipped(view)]);
        exported.for_each_gap(in_memory, |span| add(span, Cause::NotExported));
    }

    if matches!(lane.key, LaneKey::Busy(_)) && owner.activity().has_work() {
        let gpu = owner.gpu();
        for span in gpu.lost.clipped(view) {
            add(span, Cause::Lost);
        }
        gpu.traced.for_each_gap(view, |span| {
            if !is_in_margin(scene, span) {
                add(span, Cause::NotTraced);
            }
        });
    }

    if let (Content::Counter(id), None) = (lane.content, lane.process) {
        for span in pauses_of_sampling(scene, id, view) {
            add(span, Cause::NotSampled);
        }
    }
    gaps
}

/// The pauses between a counter's samples that are wide enough to hatch. There may be millions of
/// narrow ones, so the view is probed at steps of the narrowest width.
fn pauses_of_sampling(scene: &Scene, id: CounterRef, view: Span) -> Vec<Span> {
    let timeline = scene.timeline();
    let holds = &timeline.counter(id).holds;
    let offset = timeline.offset(id.source);
    let narrowest = (scene.viewport.span().duration() / VIEW_TO_NARROWEST_PAUSE).max(1);

    let mut pauses = Vec::new();
    let mut time = view.start;
    while time < view.end {
        let next = search_from(0, holds.len(), |hold| holds.start(hold) + offset <= time);
        if next > 0 && next < holds.len() {
            let pause = Span::new(holds.get(next - 1).end, holds.start(next)).shifted(offset);
            if pause.duration() >= narrowest && pauses.last() != Some(&pause) {
                pauses.push(pause);
            }
        }
        time = time.saturating_add(narrowest);
    }
    pauses
}

/// A fitted view has a margin at each end of the trace, in which nobody looks for data.
fn is_in_margin(scene: &Scene, span: Span) -> bool {
    let view = scene.viewport.span();
    let bounds = scene.timeline().bounds;
    let widest_margin = view.duration() / VIEW_TO_MARGIN_RATIO;

    let is_before =
        span.end <= bounds.start && bounds.start.saturating_sub(view.start) < widest_margin;
    let is_after = span.start >= bounds.end && view.end.saturating_sub(bounds.end) < widest_margin;
    is_before || is_after
}

/// A plot or a counter has no value in a column whose data is not in memory.
pub fn has_reading(scene: &Scene, lane: &Lane, column: Span) -> bool {
    let is_absent = |gap: &Gap| match gap.cause {
        Cause::NotInOverview => true,
        Cause::Forgotten | Cause::NotLoaded | Cause::BeingRead => gap.span.encloses(column),
        _ => false,
    };
    is_plot_or_counter(lane) && !gaps_in(scene, lane, column).iter().any(is_absent)
}

/// Whether the lane is drawn from the overlap between sources, which an overview does not have.
pub fn needs_detail(owner: LaneOwner, lane: &Lane) -> bool {
    let is_of_kernels = match lane.content {
        Content::Plot(kind) => kind.is_of_kernels,
        _ => lane.shows_merged_activity(owner.analysis),
    };
    is_of_kernels && !owner.is_process() && owner.timeline().hides_overlap_on(owner.gpu())
}

/// The time that a live view has dropped. A counter of another source has lost nothing.
fn forgotten_time(owner: LaneOwner, lane: &Lane) -> Option<Span> {
    if let Content::Counter(id) | Content::Counters(Some(id)) = lane.content
        && !owner.timeline().source(id.source).coverage.is_live
    {
        return None;
    }
    owner.forgotten_time()
}

fn is_plot_or_counter(lane: &Lane) -> bool {
    matches!(
        lane.content,
        Content::Plot(_) | Content::Counter(_) | Content::Counters(Some(_))
    )
}

/// The time in which a lane's events are missing. Nothing for a lane that draws no events.
fn lost_time(owner: LaneOwner, lane: &Lane) -> Option<Intervals> {
    if let Content::Track(track) = lane.content {
        return Some(owner.timeline().lost_on(track));
    }
    if !stands_for_work(owner, lane) {
        return None;
    }

    match owner.process() {
        Some(process) => Some(process.lost.clone()),
        None => Some(owner.gpu().lost.clone()),
    }
}

/// Whether a lane that has no track is read as showing when kernels ran.
fn stands_for_work(owner: LaneOwner, lane: &Lane) -> bool {
    if lane.shows_merged_activity(owner.analysis) {
        return true;
    }

    match lane.content {
        // The heading of a process without events is its only lane.
        Content::Process => owner.process().is_some_and(|process| !process.has_events()),
        Content::Plot(_) => owner.is_process() || matches!(lane.key, LaneKey::Sharing(_)),
        _ => false,
    }
}
