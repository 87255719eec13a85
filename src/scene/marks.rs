//! What lies over the lanes: the range, the selected event with its launch arrow, and the cursor with its readings.

use super::axis::Axis;
use super::draw::pill_width;
use super::{Content, DrawList, Lane, Placement, Point, Rect, Scene, Stroke, TextStyle};
use crate::model::{EventRef, Span};

/// A graph launch can start thousands of kernels, whose arrows would hide them.
const MOST_ARROWS: usize = 32;

impl<'a> Scene<'a> {
    pub(super) fn draw_marks(&self, list: &mut DrawList, axis: &Axis) {
        let lanes = self.regions.plot_of(self.regions.lanes());
        list.clip(lanes);
        self.draw_selection(list, axis);
        list.clip(lanes);
        if let Some(range) = self.marks.range.filter(|&range| axis.is_visible(range)) {
            self.draw_range(list, axis, range, lanes);
        }
        if let Some(x) = self.marks.instant.map(|time| axis.x(time)) {
            list.fill(
                Rect {
                    left: x,
                    right: x + 1.0,
                    ..lanes
                },
                self.theme.accent,
            );
        }
        self.draw_pointer(list, axis);
        list.clip(lanes);
        if let Some(x) = self.cursor_x() {
            self.draw_cursor(list, axis.snap(x), lanes);
        }
    }

    fn draw_pointer(&self, list: &mut DrawList, axis: &Axis) {
        let Some((key, span)) = self.marks.pointed else {
            return;
        };
        if let Some(Placement { rect, clip, .. }) =
            self.visible_lanes().find(|placed| placed.lane.key == key)
        {
            let frame = if span == Span::ALL {
                rect.inset(3.0, 0.0)
            } else {
                axis.bar(span, self.regions.plot_of(rect)).inset(-3.0, -1.0)
            };
            list.clip(if span == Span::ALL {
                clip
            } else {
                self.regions.plot_of(clip)
            });
            list.outline(frame, 6.0, Stroke::solid(2.5, self.theme.error));
        }
    }

    pub(super) fn cursor_x(&self) -> Option<f32> {
        self.marks
            .cursor
            .filter(|&cursor| self.regions.time_area().contains(cursor))
            .map(|[x, _]| x)
    }

    fn draw_range(&self, list: &mut DrawList, axis: &Axis, range: Span, lanes: Rect) {
        let (theme, band) = (self.theme, axis.bar(range, lanes));
        list.fill(band, theme.text.faded(0.06));
        for x in [band.left, band.right] {
            list.fill(
                Rect {
                    left: x,
                    right: x + 1.0,
                    ..band
                },
                theme.text.faded(0.7),
            );
        }
    }

    fn draw_cursor(&self, list: &mut DrawList, x: f32, lanes: Rect) {
        let (theme, column) = (self.theme, self.column_at(x));
        list.fill(
            Rect {
                left: x,
                right: x + 1.0,
                ..lanes
            },
            theme.text.faded(0.3),
        );
        for Placement { lane, rect, clip } in self.visible_lanes() {
            if let Some(text) = self.reading(lane, column) {
                let style = TextStyle::new(11.0, theme.text);
                let width = pill_width(&text, style);
                list.clip(self.regions.plot_of(clip));
                list.pill(
                    [
                        if x + width + 8.0 < rect.right {
                            x + 6.0
                        } else {
                            x - width - 6.0
                        },
                        rect.middle(),
                    ],
                    &text,
                    style,
                    theme.header.faded(0.94),
                    f32::INFINITY,
                );
            }
        }
    }

    /// The lane that shows an event: its own, or else the collapsed heading above it.
    pub fn lane_of(&self, event: EventRef) -> Option<&'a Lane> {
        let own = self
            .lanes
            .all()
            .find(|lane| lane.content == Content::Track(event.track));
        own.or_else(|| {
            self.lanes.all().find(|lane| {
                self.shows_merged_activity(lane)
                    && self
                        .process_of(lane)
                        .is_some_and(|process| process.tracks.contains(&event.track))
            })
        })
    }

    /// The event's row, and the region in which that is visible.
    pub fn row_of(&self, event: EventRef) -> Option<(Rect, Rect)> {
        let Placement { lane, rect, clip } = self.place(self.lane_of(event)?);
        let (track, plot) = (
            self.analysis.timeline.track(event.track),
            self.regions.plot_of(rect),
        );
        let row = match lane.content {
            Content::Track(_) => self.row_rect(
                lane,
                track,
                plot,
                (event.row as usize).min(lane.row_count(track) - 1),
            ),
            _ => plot.inset(0.0, 4.0),
        };
        Some((row, clip))
    }

    fn draw_selection(&self, list: &mut DrawList, axis: &Axis) {
        let timeline = &self.analysis.timeline;
        let links = self.marks.links.and_then(|links| {
            Some((
                links.call?,
                &links.launched[..links.launched.len().min(MOST_ARROWS)],
            ))
        });
        if let Some((call, launched)) = links
            && let Some((from, _)) = self.row_of(call)
        {
            for (&work, (to, _)) in launched
                .iter()
                .filter_map(|work| Some((work, self.row_of(*work)?)))
            {
                let (from_y, to_y) = if from.top > to.top {
                    (from.top, to.bottom + 1.0)
                } else {
                    (from.bottom, to.top - 1.0)
                };
                self.draw_arrow(
                    list,
                    [axis.x(timeline.event(call).span.start), from_y],
                    [axis.x(timeline.event(work).span.start), to_y],
                );
            }
        }
        let linked = links
            .into_iter()
            .flat_map(|(call, launched)| launched.iter().copied().chain([call]))
            .map(|event| (event, 1.0));
        let hovered = self
            .marks
            .cursor
            .and_then(|cursor| self.event_at(cursor))
            .map(|event| (event, 1.0));
        for (event, width) in linked
            .chain(hovered)
            .chain(self.marks.selected.map(|event| (event, 2.0)))
        {
            let span = timeline.event(event).span;
            if let Some((row, clip)) = self.row_of(event).filter(|_| axis.is_visible(span)) {
                list.clip(self.regions.plot_of(clip));
                list.outline(
                    axis.bar(span, row).inset(-0.5, -0.5),
                    2.0,
                    Stroke::solid(width, self.theme.text),
                );
            }
        }
    }

    fn draw_arrow(&self, list: &mut DrawList, from: Point, to: Point) {
        let length = (to[0] - from[0]).hypot(to[1] - from[1]).max(1.0);
        let [dx, dy] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
        let neck = [to[0] - 8.0 * dx, to[1] - 8.0 * dy];
        list.line(from, neck, Stroke::solid(1.5, self.theme.text));
        list.triangle(
            [
                to,
                [neck[0] - 4.0 * dy, neck[1] + 4.0 * dx],
                [neck[0] + 4.0 * dy, neck[1] - 4.0 * dx],
            ],
            self.theme.text,
        );
    }
}
