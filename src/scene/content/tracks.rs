//! The events of a track, as bars with their names.
//!
//! Each row gets up to three layers: all its events, hatching where kernels were switched out, and
//! the events that a search found. While there is a search, the first layer is dimmed.

use crate::model::{EventKind, EventRef, Intervals, Ns, Track, TrackKind, TrackRef};
use crate::scene::canvas::Canvas;
use crate::scene::data::Scene;
use crate::scene::dense::draw_intervals;
use crate::scene::hatching::hatch_columns;
use crate::scene::lanes::{Lane, TrackRows};
use crate::scene::owner::LaneOwner;
use crate::scene::paint::{Color, Rect, Stroke, TextStyle, pill_width};

/// How far events fade into the background while a search is on.
const SEARCH_DIMMING: f32 = 0.75;
const NAME_SIZE: f32 = 11.5;
const NARROWEST_NAMED_BAR: f32 = 30.0;
const LOWEST_NAMED_BAR: f32 = 13.0;
const LOWEST_BAR_WITH_PILL: f32 = 20.0;
const NARROWEST_ROUNDED_BAR: f32 = 12.0;
const CORNER_RADIUS: f32 = 2.0;
/// Hatching has this many heights, so that columns can be joined to give its lines some width.
const HATCH_HEIGHTS: f32 = 4.0;
const SPACE_BEFORE_NAME: f32 = 5.0;
const SPACE_AFTER_NAME: f32 = 3.0;
const SHADE_COUNT: u32 = 4;
const SHADE_STEP: f32 = 0.07;

/// One row of a track, and where and in what colour it is drawn.
struct RowOnScreen<'a> {
    scene: &'a Scene<'a>,
    reference: TrackRef,
    track: &'a Track,
    /// Moves the track's times to the timeline's clock.
    offset: Ns,
    index: usize,
    rect: Rect,
    color: Color,
}

/// An event that was wide enough to be drawn as a bar.
struct EventBar {
    event: EventRef,
    rect: Rect,
}

pub fn draw_track(
    canvas: &mut Canvas,
    scene: &Scene,
    lane: &Lane,
    reference: TrackRef,
    plot: Rect,
) {
    let owner = scene.owner_of(lane);
    let track = scene.timeline().track(reference);
    let offset = scene.timeline().offset(reference.source);
    let color = track_color(canvas, owner, reference);

    // A frame marks the stream of a green context, whose SMs are its own.
    if track.green_sms.is_some()
        && let Some(bounds) = track.bounds()
    {
        let frame = canvas
            .axis
            .bar(bounds.shifted(offset), plot.inset(0.0, 1.0));
        canvas.list.outline(frame, 0.0, Stroke::solid(1.5, color));
    }

    let rows = TrackRows::of(lane, track);
    let in_sight = plot.within(scene.regions.lanes());
    for index in rows.row_at(plot, in_sight.top)..=rows.row_at(plot, in_sight.bottom) {
        let rect = rows.rect(plot, index);
        let row = RowOnScreen {
            scene,
            reference,
            track,
            offset,
            index,
            rect,
            color,
        };

        let bars = row.draw_events(canvas);
        if track.is_work()
            && let Some(switched_out) = switched_out_time(owner)
        {
            row.hatch_switched_out(canvas, switched_out);
            for bar in &bars {
                row.draw_name_over_hatching(canvas, bar, switched_out);
            }
        }
        row.draw_matches(canvas);
    }
}

fn track_color(canvas: &Canvas, owner: LaneOwner, reference: TrackRef) -> Color {
    let theme = canvas.theme;
    let process_color = owner.process().map(|process| canvas.color_of(process));

    match (owner.timeline().track(reference).key.kind, process_color) {
        (TrackKind::Work(_), Some(color)) => color,
        (TrackKind::Transfers(_), Some(color)) => color.mixed(theme.weak, 0.6),
        (TrackKind::Calls { .. }, Some(color)) => theme.range.mixed(color, 0.22),
        (TrackKind::Turns { .. }, _) => match owner.gpu().owner_of_turns(reference) {
            Some(holder) => canvas.color_of(&owner.gpu().processes[holder]),
            None => theme.busy,
        },
        _ => theme.range,
    }
}

/// The time in which a process's kernels stood still, if there is any.
fn switched_out_time(owner: LaneOwner<'_>) -> Option<&Intervals> {
    let time = &owner.activity().switched_out[owner.process_id?];
    if time.is_empty() { None } else { Some(time) }
}

/// A shade for each name shows where one kernel gives way to another, and repeats from step to
/// step. Returns how much of the background to mix in.
fn shade_of(name: &str) -> f32 {
    let mut hash = 0_u32;
    for byte in name.bytes().take(48) {
        hash = hash.wrapping_mul(31).wrapping_add(byte.into());
    }
    (hash % SHADE_COUNT) as f32 * SHADE_STEP
}

impl RowOnScreen<'_> {
    fn spans(&self) -> &Intervals {
        self.track.rows()[self.index].spans()
    }

    fn event(&self, position: u32) -> EventRef {
        EventRef {
            track: self.reference,
            row: self.index as u32,
            index: position,
        }
    }

    /// Draws all the row's events, and returns those that became bars.
    fn draw_events(&self, canvas: &mut Canvas) -> Vec<EventBar> {
        let theme = canvas.theme;
        let is_searching = self.scene.marks.matches.is_some();
        let dimming = if is_searching { SEARCH_DIMMING } else { 0.0 };

        // Thin columns in the muted colour of calls and ranges would vanish.
        let column_color = if self.track.is_work() {
            self.color
        } else {
            self.color.mixed(theme.weak, 0.5)
        };
        let column_color = column_color.mixed(theme.canvas, dimming);

        let mut bars = Vec::new();
        let draw_bar = |canvas: &mut Canvas, position: usize, rect| {
            let event = self.event(position as u32);
            let bar = EventBar { event, rect };
            self.draw_bar(canvas, &bar, self.color, dimming);
            bars.push(bar);
        };
        draw_intervals(
            canvas,
            self.spans(),
            self.offset,
            self.rect,
            column_color,
            draw_bar,
        );
        bars
    }

    fn draw_matches(&self, canvas: &mut Canvas) {
        let Some(matches) = self.scene.marks.matches else {
            return;
        };
        let Some(matched) = matches.in_row(self.reference, self.index as u32) else {
            return;
        };

        let color = if self.track.is_work() {
            self.color
        } else {
            self.color.mixed(canvas.theme.text, 0.35)
        };
        let draw_bar = |canvas: &mut Canvas, position: usize, rect| {
            let event = self.event(matched.indexes[position]);
            self.draw_bar(canvas, &EventBar { event, rect }, color, 0.0);
        };
        draw_intervals(
            canvas,
            &matched.spans,
            self.offset,
            self.rect,
            color,
            draw_bar,
        );
    }

    fn draw_bar(&self, canvas: &mut Canvas, bar: &EventBar, color: Color, dimming: f32) {
        let theme = canvas.theme;
        let event = self.scene.timeline().event(bar.event);
        let name = event.short_name();
        // A gap of one point parts the bar from the next.
        let rect = bar.rect.with_right(bar.rect.right - 1.0);

        // A graph is pale with an outline, since the kernels inside it are not known.
        let is_graph = event.event_type.kind == EventKind::Graph;
        let shade = if is_graph { 0.55 } else { shade_of(name) };
        let fill = color.mixed(theme.canvas, shade);
        let radius = if rect.width() > NARROWEST_ROUNDED_BAR {
            CORNER_RADIUS
        } else {
            0.0
        };
        canvas
            .list
            .rounded(rect, radius, fill.mixed(theme.canvas, dimming));
        if is_graph {
            let stroke = Stroke::solid(1.0, color.mixed(theme.canvas, dimming));
            canvas.list.outline(rect, CORNER_RADIUS, stroke);
        }

        if rect.width() > NARROWEST_NAMED_BAR && rect.height() >= LOWEST_NAMED_BAR {
            let ink = if dimming > 0.0 {
                theme.weak.faded(0.6)
            } else {
                fill.ink()
            };
            let mut style = TextStyle::new(NAME_SIZE, ink);
            style.is_bold = event.track.is_work();

            let in_sight = self.part_in_sight(rect);
            let left = in_sight.left + SPACE_BEFORE_NAME;
            let room = in_sight.right - left - SPACE_AFTER_NAME;
            canvas.list.text([left, rect.middle()], name, style, room);
        }
    }

    /// A name goes in the part of its bar that is not off either side of the plot.
    fn part_in_sight(&self, bar: Rect) -> Rect {
        let plot = self.scene.plot();
        bar.with_left(bar.left.max(plot.left))
            .with_right(bar.right.min(plot.right))
    }

    /// Where turns are too narrow to draw, the height is the share of the time switched out.
    fn hatch_switched_out(&self, canvas: &mut Canvas, switched_out: &Intervals) {
        let axis = canvas.axis;
        let in_flight_shares = axis.covered_shares(self.spans(), self.offset);
        let switched_out_shares = axis.covered_shares(switched_out, 0);

        let mut columns = Vec::new();
        for (column, &in_flight) in in_flight_shares.iter().enumerate() {
            let exact_share = switched_out_shares[column].min(in_flight);
            let share = (exact_share * HATCH_HEIGHTS).round() / HATCH_HEIGHTS;
            if share > 0.0 && in_flight > 0.5 {
                columns.push(axis.column_rect(column, self.rect.y_at(share), self.rect.bottom));
            }
        }

        let theme = canvas.theme;
        hatch_columns(canvas.list, columns, theme.canvas.faded(0.7), theme.weak);
    }

    /// Hatching makes a bar's name hard to read, so the name is drawn again on a plate.
    fn draw_name_over_hatching(
        &self,
        canvas: &mut Canvas,
        bar: &EventBar,
        switched_out: &Intervals,
    ) {
        let event = self.scene.timeline().event(bar.event);
        let name = event.short_name();
        let style = TextStyle::new(NAME_SIZE, canvas.theme.text).bold();
        let rect = self.part_in_sight(bar.rect);

        let leaves_bar_visible = 2.0 * pill_width(name, style) < rect.width();
        let has_room = leaves_bar_visible && rect.height() >= LOWEST_BAR_WITH_PILL;
        if has_room && switched_out.covered(event.span) > 0 {
            let at = [rect.left + 1.0, rect.middle()];
            canvas
                .list
                .pill(at, name, style, canvas.theme.header, rect.width());
        }
    }
}
