//! Hatching where data is lost or was not exported, since an empty lane would read as idle.

use crate::model::{Intervals, LaneKey, Span};
use crate::scene::canvas::Canvas;
use crate::scene::data::Scene;
use crate::scene::lanes::{Content, Lane};
use crate::scene::owner::LaneOwner;
use crate::scene::paint::{Rect, TextStyle, pill_width};

const LABEL_MARGIN: f32 = 6.0;

pub fn draw_losses(canvas: &mut Canvas, scene: &Scene, lane: &Lane, plot: Rect) {
    let owner = scene.owner_of(lane);
    let Some(lost) = lost_time(owner, lane) else {
        return;
    };

    let view = scene.viewport.span();
    for position in lost.touching(view) {
        let span = lost.get(position);
        draw_unknown(canvas, span, plot, loss_label(owner, lane, span));
    }

    let label = match lane.key {
        LaneKey::Sharing(_) => Some("not exported"),
        _ => None,
    };
    let exported = Intervals::covering([owner.exported_range().clipped(view)]);
    exported.for_each_gap(view, |span| draw_unknown(canvas, span, plot, label));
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
