//! Hatching where data is lost or was not exported, since an empty lane would read as idle.

use crate::model::{Intervals, LaneKey, Span};
use crate::scene::canvas::Canvas;
use crate::scene::data::Scene;
use crate::scene::lanes::{Content, Lane};
use crate::scene::owner::LaneOwner;
use crate::scene::paint::{Rect, TextStyle, pill_width};

pub const FORGOTTEN: &str = "no longer in the live view";

const LABEL_MARGIN: f32 = 6.0;

pub fn draw_losses(canvas: &mut Canvas, scene: &Scene, lane: &Lane, plot: Rect) {
    let owner = scene.owner_of(lane);
    let view = scene.viewport.span();
    let in_memory = scene.timeline().within_memory(view);
    let is_labelled = matches!(lane.key, LaneKey::Sharing(_));
    let lost = lost_time(owner, lane);
    let shows_events = lost.is_some();

    if shows_events || is_plot_or_counter(lane) {
        if let Some(forgotten) = forgotten_time(owner, lane).filter(|span| span.meets(view)) {
            draw_unknown(canvas, forgotten, plot, is_labelled.then_some(FORGOTTEN));
        }
        let label = is_labelled.then_some("reading…");
        draw_unknown_around(canvas, in_memory, view, plot, label);
    }

    let Some(lost) = lost else {
        return;
    };
    for position in lost.touching(view) {
        let span = lost.get(position);
        draw_unknown(canvas, span, plot, loss_label(owner, lane, span));
    }

    let exported = owner.exported_range().clipped(view);
    let label = is_labelled.then_some("not exported");
    draw_unknown_around(canvas, exported, in_memory, plot, label);
}

/// Whether the lane is drawn from the overlap between sources, which an overview does not have.
pub fn needs_detail(owner: LaneOwner, lane: &Lane) -> bool {
    let is_of_kernels = match lane.content {
        Content::Plot(kind) => kind.is_of_kernels,
        _ => lane.shows_merged_activity(owner.analysis),
    };
    is_of_kernels && !owner.is_process() && owner.timeline().hides_overlap_on(owner.gpu())
}

pub fn draw_need_for_detail(canvas: &mut Canvas, plot: Rect) {
    let label = "not in the overview: zoom in";
    draw_unknown(canvas, canvas.axis.span(), plot, Some(label));
}

fn draw_unknown_around(
    canvas: &mut Canvas,
    known: Span,
    around: Span,
    plot: Rect,
    label: Option<&str>,
) {
    let known = Intervals::covering([known]);
    known.for_each_gap(around, |span| draw_unknown(canvas, span, plot, label));
}

fn draw_unknown(canvas: &mut Canvas, span: Span, plot: Rect, label: Option<&str>) {
    let theme = canvas.theme;
    let band = canvas.axis.bar(span, plot).within(plot);
    canvas.list.hatch(band, theme.weak.faded(0.45));

    let style = TextStyle::new(11.0, theme.text);
    if let Some(text) = label
        && band.width() > pill_width(text, style) + 2.0 * LABEL_MARGIN
    {
        let at = [band.left + LABEL_MARGIN, band.middle()];
        canvas
            .list
            .pill(at, text, style, theme.header, band.width());
    }
}

/// The time that a live view has dropped. A counter of another source has lost nothing.
pub fn forgotten_time(owner: LaneOwner, lane: &Lane) -> Option<Span> {
    if let Content::Counter(id) | Content::Counters(Some(id)) = lane.content
        && !owner.timeline().source(id.source).coverage.is_live
    {
        return None;
    }
    owner.forgotten_time()
}

pub fn is_plot_or_counter(lane: &Lane) -> bool {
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

fn loss_label(owner: LaneOwner, lane: &Lane, lost: Span) -> Option<&'static str> {
    let Content::Track(track) = lane.content else {
        return None;
    };

    let undelivered = owner.process().and_then(|process| process.incomplete);
    if undelivered != Some(lost) {
        Some("data lost")
    } else if owner.timeline().track(track).is_work() {
        Some("kernels not delivered")
    } else {
        None
    }
}
