//! Zooming, panning, jumping and scrolling.

use crate::harmonize::Timeline;
use crate::model::{Ns, SECOND, Span, Viewport};
use crate::ui::action::Move;
use crate::ui::state::{Selection, WindowState};

/// The view zooms out to at most this many times the length of the timeline.
const WIDEST_VIEW_FACTOR: f64 = 3.9;

/// For zooming out, a timeline counts as at least this long.
const SHORTEST_TIMELINE: Ns = 10;

/// A recording that has just begun would leave no room to zoom out in, so it counts as this long.
const SHORTEST_LIVE_TIMELINE: Ns = 15 * SECOND;

// The room that is left around a span, as a share of its length.
const MARGIN_AROUND_SHOWN: f64 = 0.5;
const MARGIN_AROUND_SELECTION: f64 = 0.08;

impl WindowState {
    /// `now` is in seconds on egui's clock, and tells where one gesture ends.
    pub(super) fn move_view(&mut self, movement: Move, now: f64) {
        let Some(timeline) = self.document.timeline() else {
            return;
        };
        let bounds = self.reachable_time(timeline);
        let viewport = self.view.viewport();
        let navigation = &mut self.view.navigation;

        match movement {
            Move::Zoom { factor, at } => navigation.glide(zoom(viewport, factor, at, bounds), now),
            Move::Pan(fraction) => {
                navigation.glide(viewport.panned(fraction).kept_near(bounds), now);
            }
            Move::CenterOn(time) => navigation.glide(viewport.centered_on(time), now),
            Move::To(span) => navigation.jump(Viewport::fitted(span)),
            Move::ToSource(source, span) => {
                navigation.jump(Viewport::fitted(span));
                self.view.scroll_to_source(timeline, source);
            }
            Move::Show(span, lane) => {
                navigation.jump(with_surroundings(span, viewport));
                self.view.scroll_to_lane(lane);
            }
            Move::ToLane(span, lane) => {
                navigation.jump(Viewport::fitted(span));
                self.view.scroll_to_lane(lane);
            }
            Move::ScrollTo(lane) => self.view.scroll_to_lane(lane),
            Move::Fit => match fit_selection(&self.selection, timeline) {
                // Pressed again, it goes back out.
                Some(fitted) if fitted != viewport => navigation.jump(fitted),
                _ => navigation.jump(fit_nearest_work(timeline, viewport, bounds)),
            },
            Move::FitWork => navigation.jump(fit_nearest_work(timeline, viewport, bounds)),
            Move::FitAll => navigation.jump(Viewport::fitted(bounds)),
            Move::Back => navigation.go_back(),
            Move::Forward => navigation.go_forward(),
            Move::ScrollBy(distance) => self.view.scroll += distance,
            Move::Scrolled(scroll) => {
                self.view.scroll = scroll;
                self.view.is_revealing = false;
            }
        }
    }

    /// The time that the view has to stay near.
    fn reachable_time(&self, timeline: &Timeline) -> Span {
        let mut bounds = timeline.bounds;
        let Some(recording) = &self.recording else {
            return bounds;
        };

        // What the live view has forgotten is in the file.
        if recording.has_all_on_disk()
            && let Some(placed) = timeline.sources.get(&recording.source)
        {
            bounds.start = bounds.start.min(placed.start());
        }
        if recording.is_following {
            bounds.end = bounds.end.max(bounds.start + SHORTEST_LIVE_TIMELINE);
        }
        bounds
    }
}

fn zoom(viewport: Viewport, factor: f64, at: f64, bounds: Span) -> Viewport {
    let widest = WIDEST_VIEW_FACTOR * bounds.duration().max(SHORTEST_TIMELINE) as f64;
    let smallest_factor = viewport.length_ns() / widest;

    let zoomed = viewport.zoomed(factor.max(smallest_factor), at);
    zoomed.kept_near(bounds)
}

/// A moment has no length to fit, so the zoom stays as it is.
fn with_surroundings(span: Span, viewport: Viewport) -> Viewport {
    if span.duration() == 0 {
        viewport.centered_on(span.start)
    } else {
        Viewport::around(span, MARGIN_AROUND_SHOWN)
    }
}

fn fit_selection(selection: &Selection, timeline: &Timeline) -> Option<Viewport> {
    let span = match selection.range() {
        Some(range) => range,
        None => timeline.event(selection.event?).span,
    };
    Some(Viewport::around(span, MARGIN_AROUND_SELECTION))
}

/// Where sources lie far apart, fitting all of their work would show none of it.
fn fit_nearest_work(timeline: &Timeline, viewport: Viewport, bounds: Span) -> Viewport {
    let visible = viewport.span();
    let clusters = timeline.clusters.iter().map(|cluster| cluster.span);
    let nearest = clusters.min_by_key(|&span| gap_between(span, visible));

    Viewport::fitted(nearest.unwrap_or(bounds))
}

fn gap_between(first: Span, second: Span) -> Ns {
    let gap_before = first.start - second.end;
    let gap_after = second.start - first.end;
    gap_before.max(gap_after).max(0)
}
