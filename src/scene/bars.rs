//! Events as bars. Those too narrow to draw are shown by how much of each pixel column they fill, as height.

use super::axis::Axis;
use super::draw::pill_width;
use super::lanes::TRACK_PADDING;
use super::{Color, Content, DrawList, Lane, Placement, Point, Rect, Scene, Stroke, TextStyle};
use crate::harmonize::Process;
use crate::model::{EventKind, EventRef, Intervals, Ns, Span, Track, TrackKind, TrackRef};

/// In points. A bar this wide has room for the gap that parts it from the next.
const NARROWEST_BAR: f64 = 3.0;
const LOWEST_COLUMN: f32 = 1.5;
/// Activity after this many empty points gets a faint full-height line, or a lone short kernel would be a speck.
const LONELY_AFTER: f32 = 8.0;
const PICK_REACH: f64 = 3.0;

/// Draws the narrow intervals, and hands each wide one to `bar`.
pub(super) fn draw_intervals(
    list: &mut DrawList,
    axis: &Axis,
    (intervals, offset): (&Intervals, Ns),
    row: Rect,
    color: Color,
    mut bar: impl FnMut(&mut DrawList, usize, Rect),
) {
    let wide = ((NARROWEST_BAR * axis.ns_per_point()).ceil() as Ns).max(1);

    let (mut last_bar, mut last_narrow) = (None, None::<f32>);
    axis.for_each_column(intervals, offset, |mut column| {
        // A wide interval reaches over a column's edge, so it is the first or the last of those in it.
        let (first, last) = (column.touching.start, column.touching.end - 1);
        let mut narrow_count = column.touching.len();
        for index in [first, last].into_iter().take(narrow_count) {
            let span = intervals.get(index);
            if span.duration() >= wide {
                column.covered -= span.clipped(column.span).duration();
                narrow_count -= 1;
                if last_bar < Some(index) {
                    last_bar = Some(index);
                    bar(list, index, axis.bar(span.shifted(offset), row));
                }
            }
        }
        if narrow_count == 0 {
            return;
        }
        let full = axis.column_rect(column.index, row.top, row.bottom);
        if last_narrow
            .replace(full.left)
            .is_none_or(|previous| full.left - previous > LONELY_AFTER)
            && column.index > 0
        {
            list.fill(
                Rect {
                    right: full.left + 1.0 / axis.pixels_per_point,
                    ..full
                },
                color.faded(0.55),
            );
        }
        let height = (column.fraction() * row.height()).max(LOWEST_COLUMN.min(row.height()));
        // A column is never under a nanosecond, which at the deepest zoom is wider than a tick should be.
        list.column(
            Rect {
                top: axis.snap(row.bottom - height),
                right: full.right.min(full.left + NARROWEST_BAR as f32),
                ..full
            },
            color,
        );
    });
}

impl Scene<'_> {
    pub(super) fn row_rect(&self, lane: &Lane, track: &Track, plot: Rect, row: usize) -> Rect {
        let height = (plot.height() - 2.0 * TRACK_PADDING) / lane.row_count(track) as f32;
        let top = plot.top + TRACK_PADDING + row as f32 * height;
        Rect {
            top: top.round(),
            bottom: (top + height).round() - 1.0,
            ..plot
        }
    }

    fn track_color(&self, lane: &Lane, reference: TrackRef) -> Color {
        let track = self.analysis.timeline.track(reference);
        let (theme, own) = (
            self.theme,
            self.process_of(lane).map(|process| self.color_of(process)),
        );
        match (track.key.kind, own) {
            (TrackKind::Work(_), Some(own)) => own,
            (TrackKind::Transfers(_), Some(own)) => own.mixed(theme.weak, 0.6),
            (TrackKind::Calls { .. }, Some(own)) => theme.range.mixed(own, 0.22),
            (TrackKind::Turns { .. }, _) => {
                let gpu = self.gpu(lane.gpu);
                gpu.holder_of(reference)
                    .map_or(theme.busy, |holder| self.color_of(&gpu.processes[holder]))
            }
            _ => theme.range,
        }
    }

    pub(super) fn draw_track(
        &self,
        list: &mut DrawList,
        axis: &Axis,
        lane: &Lane,
        reference: TrackRef,
        plot: Rect,
    ) {
        let timeline = &self.analysis.timeline;
        let (track, offset) = (timeline.track(reference), timeline.offset(reference.source));
        let color = self.track_color(lane, reference);
        // Thin columns of a muted bar colour would vanish.
        let column_color = if track.is_work() {
            color
        } else {
            color.mixed(self.theme.weak, 0.5)
        };
        if let Some(bounds) = track.bounds().filter(|_| track.green_sms.is_some()) {
            list.outline(
                axis.bar(bounds.shifted(offset), plot.inset(0.0, 1.0)),
                0.0,
                Stroke::solid(1.5, color),
            );
        }
        let shown = plot.within(self.regions.lanes());
        let rows = self.row_at(lane, track, plot, shown.top)
            ..=self.row_at(lane, track, plot, shown.bottom);
        for index in rows {
            let (row, rect) = (
                &track.rows()[index],
                self.row_rect(lane, track, plot, index),
            );
            let event = |position: u32| EventRef {
                track: reference,
                row: index as u32,
                index: position,
            };
            let mut wide_bars = Vec::new();
            let dimming = if self.marks.matches.is_some() {
                0.75
            } else {
                0.0
            };
            draw_intervals(
                list,
                axis,
                (row.spans(), offset),
                rect,
                column_color.mixed(self.theme.canvas, dimming),
                |list, position, bar| {
                    self.draw_event(list, event(position as u32), bar, color, dimming);
                    wide_bars.push((event(position as u32), bar));
                },
            );
            if let Some(switched_out) = self.switched_out_in(lane).filter(|_| track.is_work()) {
                self.draw_switched_out(list, axis, switched_out, (row.spans(), offset), rect);
                for (event, bar) in wide_bars {
                    self.draw_name_over_hatching(list, event, bar, switched_out);
                }
            }
            if let Some(matched) = self
                .marks
                .matches
                .and_then(|matches| matches.in_row(reference, index as u32))
            {
                let color = if track.is_work() {
                    color
                } else {
                    color.mixed(self.theme.text, 0.35)
                };
                draw_intervals(
                    list,
                    axis,
                    (&matched.spans, offset),
                    rect,
                    color,
                    |list, position, bar| {
                        self.draw_event(list, event(matched.indexes[position]), bar, color, 0.0);
                    },
                );
            }
        }
    }

    fn draw_event(
        &self,
        list: &mut DrawList,
        event: EventRef,
        bar: Rect,
        color: Color,
        dimming: f32,
    ) {
        let event = self.analysis.timeline.event(event);
        let name = event.short_name();
        // A shade per name shows where one kernel gives way to another, and repeats from step to step.
        let shade = name.bytes().take(48).fold(0_u32, |hash, byte| {
            hash.wrapping_mul(31).wrapping_add(byte.into())
        }) % 4;
        let is_graph = event.event_type.kind == EventKind::Graph;
        let fill = color.mixed(
            self.theme.canvas,
            if is_graph { 0.55 } else { shade as f32 * 0.07 },
        );
        let bar = Rect {
            right: bar.right - 1.0,
            ..bar
        };
        list.rounded(
            bar,
            if bar.width() > 12.0 { 2.0 } else { 0.0 },
            fill.mixed(self.theme.canvas, dimming),
        );
        if is_graph {
            list.outline(
                bar,
                2.0,
                Stroke::solid(1.0, color.mixed(self.theme.canvas, dimming)),
            );
        }
        if bar.width() > 30.0 && bar.height() >= 13.0 {
            let style = TextStyle {
                is_bold: event.track.is_work(),
                ..TextStyle::new(
                    11.5,
                    if dimming > 0.0 {
                        self.theme.weak.faded(0.6)
                    } else {
                        fill.ink()
                    },
                )
            };
            let left = bar.left.max(self.regions.plot_left) + 5.0;
            list.text(
                [left, bar.middle()],
                name,
                style,
                bar.right.min(self.regions.whole.right) - left - 3.0,
            );
        }
    }

    fn draw_name_over_hatching(
        &self,
        list: &mut DrawList,
        event: EventRef,
        bar: Rect,
        switched_out: &Intervals,
    ) {
        let event = self.analysis.timeline.event(event);
        let left = bar.left.max(self.regions.plot_left);
        let room = bar.right.min(self.regions.whole.right) - left;

        let style = TextStyle::new(11.5, self.theme.text).bold();
        let leaves_bar_visible = 2.0 * pill_width(event.short_name(), style) < room;
        if leaves_bar_visible && bar.height() >= 20.0 && switched_out.covered(event.span) > 0 {
            list.pill(
                [left + 1.0, bar.middle()],
                event.short_name(),
                style,
                self.theme.header,
                room,
            );
        }
    }

    pub(super) fn shows_merged_activity(&self, lane: &Lane) -> bool {
        matches!(lane.content, Content::Gpu | Content::Process)
            && (lane.collapsed == Some(true) || lane.is_pinned)
            && self.process_of(lane).is_none_or(Process::has_events)
    }

    pub(super) fn draw_merged_activity(
        &self,
        list: &mut DrawList,
        axis: &Axis,
        lane: &Lane,
        plot: Rect,
    ) {
        if !self.shows_merged_activity(lane) {
            return;
        }
        let (Some(index), Some(process)) = (lane.process, self.process_of(lane)) else {
            return self.draw_ribbon(list, axis, lane.gpu, plot);
        };
        let work = self.analysis.activity[lane.gpu].presence(self.gpu(lane.gpu), index);
        let color = self.color_of(process);
        draw_intervals(
            list,
            axis,
            (work, 0),
            plot.inset(0.0, 4.0),
            color,
            |list, _, bar| list.fill(bar, color),
        );
    }

    fn row_at(&self, lane: &Lane, track: &Track, plot: Rect, y: f32) -> usize {
        let rows = lane.row_count(track);
        (((y - plot.top - TRACK_PADDING) / (plot.height() - 2.0 * TRACK_PADDING) * rows as f32)
            as usize)
            .min(rows - 1)
    }

    /// The event under a point, or one too narrow to hit that is close by.
    pub fn event_at(&self, point: Point) -> Option<EventRef> {
        let Placement { lane, rect, .. } = self
            .lane_at(point)
            .filter(|_| point[0] >= self.regions.plot_left)?;
        let Content::Track(reference) = lane.content else {
            return None;
        };
        let (timeline, plot) = (&self.analysis.timeline, self.regions.plot_of(rect));
        let track = timeline.track(reference);
        let row = self.row_at(lane, track, plot, point[1]);
        let time = self
            .time_at(point[0])
            .saturating_sub(timeline.offset(reference.source));
        let reach = PICK_REACH * self.viewport.length_ns() / f64::from(plot.width());
        let spans = track.rows()[row].spans();
        let index = spans.nearest(time, reach.ceil() as Ns)?;
        // An empty event at the start of another can be had by pointing at that start.
        let tick = index.checked_sub(1).filter(|&before| {
            spans.get(before) == Span::new(spans.get(index).start, spans.get(index).start)
        });
        let index = tick
            .filter(|&tick| ((time - spans.get(tick).start) as f64) < reach / 2.0)
            .unwrap_or(index);
        Some(EventRef {
            track: reference,
            row: row as u32,
            index: index as u32,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Viewport;
    use crate::scene::Shape;

    /// The shapes for `count` events that fill a twentieth of the time.
    fn one_in_twenty(count: Ns) -> Vec<Shape> {
        let (mut intervals, mut list, row) = (
            Intervals::default(),
            DrawList::default(),
            Rect::sized(0.0, 0.0, 500.0, 40.0),
        );
        (0..count).for_each(|event| intervals.push(Span::new(event * 100, event * 100 + 5)));
        let axis = Axis::new(Viewport::new(Span::new(0, count * 100)), row, 1.0);
        draw_intervals(
            &mut list,
            &axis,
            (&intervals, 0),
            row,
            Color::hex(0),
            |list, _, bar| list.fill(bar, Color::hex(0)),
        );
        list.shapes
    }

    #[test]
    fn a_lane_that_is_five_percent_busy_never_looks_full() {
        for count in [10, 50, 200, 1_000, 200_000] {
            let ink = |shape: &Shape| {
                if let Shape::Fill { rect, color, .. } = shape {
                    rect.width() * rect.height() * f32::from(color.0[3]) / 255.0
                } else {
                    0.0
                }
            };
            let share = one_in_twenty(count).iter().map(ink).sum::<f32>() / (500.0 * 40.0);
            assert!((0.04..0.11).contains(&share), "{count} events fill {share}");
        }
    }

    #[test]
    fn shapes_follow_the_width_not_the_events() {
        assert!(one_in_twenty(200_000).len() <= 501);
    }
}
