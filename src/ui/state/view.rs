//! Moving through time, and arranging lanes.

use super::State;
use crate::harmonize::Gpu;
use crate::model::{SECOND, SourceId, Span, Viewport};
use crate::scene::Lanes;
use crate::ui::action::{LaneAction, Move};

impl State {
    pub(super) fn move_view(&mut self, movement: Move, now: f64) {
        let Some(timeline) = self.analysis.as_ref().map(|analysis| &analysis.timeline) else {
            return;
        };
        let is_following = self.is_following();
        let (navigation, bounds) = (&mut self.navigation, timeline.bounds);
        let view = navigation.viewport;
        // A recording that has just begun would leave no room to zoom out in.
        let bounds = if is_following {
            bounds.hull(Span::new(bounds.start, bounds.start + 15 * SECOND))
        } else {
            bounds
        };
        let distance = |span: Span| {
            (span.start - view.span().end)
                .max(view.span().start - span.end)
                .max(0)
        };
        let nearest_work = timeline
            .clusters
            .iter()
            .map(|cluster| cluster.span)
            .min_by_key(|&span| distance(span))
            .unwrap_or(bounds);
        match movement {
            Move::Zoom { factor, at } => navigation.glide(
                view.zoomed(
                    factor.max(view.length_ns() / (3.9 * bounds.duration().max(10) as f64)),
                    at,
                )
                .kept_near(bounds),
                now,
            ),
            Move::Pan(fraction) => navigation.glide(view.panned(fraction).kept_near(bounds), now),
            Move::CenterOn(time) => navigation.glide(view.centered_on(time), now),
            Move::To(span) => navigation.jump(Viewport::fitted(span)),
            Move::ToSource(source, span) => {
                navigation.jump(Viewport::fitted(span));
                self.scroll_to(source);
            }
            Move::Show(span, key) => {
                let is_moment = span.duration() == 0;
                navigation.jump(if is_moment {
                    view.centered_on(span.start)
                } else {
                    Viewport::around(span, 0.5)
                });
                let lane = self.lanes.scrolled.iter().find(|lane| lane.key == key);
                self.scroll = lane.map_or(self.scroll, |lane| lane.top);
            }
            Move::Fit => {
                let chosen = self
                    .range
                    .or(self.selected.map(|event| timeline.event(event).span))
                    .map(|span| Viewport::around(span, 0.08));
                // Pressed again, it goes back out.
                navigation.jump(
                    chosen
                        .filter(|&chosen| chosen != view)
                        .unwrap_or(Viewport::fitted(nearest_work)),
                );
            }
            Move::FitWork => navigation.jump(Viewport::fitted(nearest_work)),
            Move::FitAll => navigation.jump(Viewport::fitted(bounds)),
            Move::Back => navigation.step(false),
            Move::Forward => navigation.step(true),
            Move::ScrollBy(distance) => self.scroll += distance,
            Move::Scrolled(scroll) => (self.scroll, self.is_revealing) = (scroll, false),
        }
    }

    pub(super) fn scroll_to(&mut self, source: SourceId) {
        let Some(timeline) = self.analysis.as_ref().map(|analysis| &analysis.timeline) else {
            return;
        };
        let is_from_source = |gpu: &Gpu| {
            gpu.members.iter().any(|member| member.source == source)
                || gpu
                    .processes
                    .iter()
                    .any(|process| process.source() == source)
        };
        let gpu = timeline.gpus.position(is_from_source);
        self.scroll = self
            .lanes
            .scrolled
            .iter()
            .find(|lane| Some(lane.gpu) == gpu)
            .map_or(self.scroll, |lane| lane.top);
    }

    pub(super) fn arrange_lanes(&mut self, action: LaneAction) {
        self.shows_all_lanes |= matches!(action, LaneAction::Hide(_) | LaneAction::ShowHidden);
        let settings = &mut self.lane_settings;
        match action {
            LaneAction::Collapse(lane, is_collapsed) => {
                drop(settings.collapsed.insert(lane, is_collapsed))
            }
            LaneAction::CollapseAll(is_collapsed) => {
                settings.collapsed.clear();
                settings.all_collapsed = Some(is_collapsed);
            }
            LaneAction::TogglePin(lane) if settings.pinned.contains(&lane) => {
                settings.pinned.retain(|&pinned| pinned != lane)
            }
            LaneAction::TogglePin(lane) => settings.pinned.push(lane),
            LaneAction::Hide(lane) => drop(settings.hidden.insert(lane)),
            LaneAction::ShowHidden => settings.hidden.clear(),
            LaneAction::Resize(lane, Some(height)) => {
                drop(settings.heights.insert(lane, height.min(2_000.0)))
            }
            LaneAction::Resize(lane, None) => drop(settings.heights.remove(&lane)),
        }
        self.rebuild_lanes();
    }

    pub(super) fn rebuild_lanes(&mut self) {
        self.lanes = self
            .analysis
            .as_ref()
            .map_or_else(Lanes::default, |analysis| {
                Lanes::new(analysis, &mut self.lane_settings)
            });
    }
}
