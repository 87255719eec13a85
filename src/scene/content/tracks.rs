//! The events of a track, as bars with their names.
//!
//! Each row gets up to three layers: all its events, hatching where kernels were switched out, and
//! the events that a search found or the selected range launched. Under those, the first layer is
//! dimmed.

use super::workers::task_color;
use crate::analysis::{Matches, SwitchedOut};
use crate::harmonize::Worker;
use crate::model::{ColorBy, EventKind, EventRef, Intervals, Ns, Track, TrackKind, TrackRef};
use crate::scene::canvas::Canvas;
use crate::scene::coloring::Coloring;
use crate::scene::data::Scene;
use crate::scene::dense::{ColumnColors, draw_intervals};
use crate::scene::hatching::hatch_columns;
use crate::scene::lanes::{Lane, TrackRows};
use crate::scene::named_bar::{CORNER_RADIUS, NAME_SIZE, NamedBar, shade_of};
use crate::scene::owner::LaneOwner;
use crate::scene::paint::{Color, Rect, Stroke, TextStyle, pill_width};

/// How far the other events fade into the background while some are highlighted.
const DIMMING: f32 = 0.75;

const LOWEST_BAR_WITH_PILL: f32 = 20.0;

/// Hatching has this many heights, so that columns can be joined to give its lines some width.
const HATCH_HEIGHTS: f32 = 4.0;

/// One row of a track, and where and in what colour it is drawn.
struct RowOnScreen<'a> {
    scene: &'a Scene<'a>,
    reference: TrackRef,
    track: &'a Track,
    /// Moves the track's times to the timeline's clock.
    offset: Ns,
    index: usize,
    rect: Rect,
    /// The colour of the events that `coloring` gives none.
    color: Color,
    coloring: Coloring<'a>,
    /// Present if the events are its tasks.
    worker: Option<&'a Worker>,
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
    let coloring = Coloring::new(scene.analysis, scene.settings, scene.theme);

    // A frame marks the stream of a green context, whose SMs are its own.
    if track.green_sms.is_some()
        && let Some(bounds) = track.bounds()
    {
        let frame = canvas
            .axis
            .bar(bounds.shifted(offset), plot.inset(0.0, 1.0));
        canvas.list.outline(frame, 0.0, Stroke::solid(1.5, color));
    }

    let rows = TrackRows::of(lane, track.rows());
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
            coloring,
            worker: owner.worker(),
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
        row.draw_highlighted(canvas);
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
fn switched_out_time(owner: LaneOwner<'_>) -> Option<&SwitchedOut> {
    let time = &owner.activity().switched_out[owner.process_id?];
    if time.is_empty() { None } else { Some(time) }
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

    /// The matches of a search, or else on a stream what the selected range launched.
    fn highlighted(&self) -> Option<&Matches> {
        let marks = &self.scene.marks;
        let is_stream = self.track.is_of_stream();
        marks.matches.or(marks.launched.filter(|_| is_stream))
    }

    fn color_at(&self, position: usize) -> Color {
        if let Some(worker) = self.worker
            && let Some(task) = worker.task(self.event(position as u32))
        {
            return task_color(task, self.scene.theme, self.scene.settings);
        }

        let type_id = self.track.rows()[self.index].type_id(position);
        let own = self
            .coloring
            .of_event(self.reference.source, self.track, type_id);
        own.unwrap_or(self.color)
    }

    fn column_colors<'c>(
        &self,
        usual: Color,
        color_at: &'c dyn Fn(usize) -> Color,
    ) -> ColumnColors<'c> {
        let colors_kernels = self.track.is_work() && self.coloring.by != ColorBy::Process;
        if colors_kernels || self.worker.is_some() {
            ColumnColors::Each(color_at)
        } else {
            ColumnColors::Same(usual)
        }
    }

    /// Draws all the row's events, and returns those that became bars.
    fn draw_events(&self, canvas: &mut Canvas) -> Vec<EventBar> {
        let theme = canvas.theme;
        let dimming = if self.highlighted().is_some() {
            DIMMING
        } else {
            0.0
        };
        let dimmed = |color: Color| color.mixed(theme.canvas, dimming);

        // Thin columns in the muted colour of calls and ranges would vanish.
        let usual = if self.track.is_work() {
            self.color
        } else {
            self.color.mixed(theme.weak, 0.5)
        };
        let color_at = |position| dimmed(self.color_at(position));
        let colors = self.column_colors(dimmed(usual), &color_at);

        let mut bars = Vec::new();
        let draw_bar = |canvas: &mut Canvas, position: usize, rect| {
            let event = self.event(position as u32);
            let bar = EventBar { event, rect };
            self.draw_bar(canvas, &bar, self.color_at(position), dimming);
            bars.push(bar);
        };
        draw_intervals(
            canvas,
            self.spans(),
            self.offset,
            self.rect,
            colors,
            draw_bar,
        );

        bars
    }

    fn draw_highlighted(&self, canvas: &mut Canvas) {
        let Some(highlighted) = self.highlighted() else {
            return;
        };
        let Some(matched) = highlighted.in_row(self.reference, self.index as u32) else {
            return;
        };

        let text_color = canvas.theme.text;
        let emphasis = if self.track.is_work() { 0.0 } else { 0.35 };
        let color_at = |number: usize| {
            let color = self.color_at(matched.index(number) as usize);
            color.mixed(text_color, emphasis)
        };
        let colors = self.column_colors(self.color.mixed(text_color, emphasis), &color_at);

        let draw_bar = |canvas: &mut Canvas, number: usize, rect| {
            let event = self.event(matched.index(number));
            self.draw_bar(canvas, &EventBar { event, rect }, color_at(number), 0.0);
        };
        draw_intervals(
            canvas,
            matched.spans(),
            self.offset,
            self.rect,
            colors,
            draw_bar,
        );
    }

    fn draw_bar(&self, canvas: &mut Canvas, bar: &EventBar, color: Color, dimming: f32) {
        let theme = canvas.theme;
        let event = self.scene.timeline().event(bar.event);
        let name = event.short_name();

        // A graph is pale with an outline, since the kernels inside it are not known.
        let is_graph = event.event_type.kind == EventKind::Graph;
        let shade = match self.worker {
            // The shade of a task says how it ended.
            Some(_) => 0.0,
            None if is_graph => 0.55,
            None => shade_of(name),
        };
        let fill = color.mixed(theme.canvas, shade);
        let ink = if dimming > 0.0 {
            theme.weak.faded(0.6)
        } else {
            fill.ink()
        };

        // A gap of one point parts the bar from the next.
        let rect = bar.rect.with_right(bar.rect.right - 1.0);
        let named = NamedBar {
            rect,
            fill: fill.mixed(theme.canvas, dimming),
            name,
            ink,
            is_bold: event.track.is_work(),
        };
        named.draw(canvas.list, self.scene.plot());

        if is_graph {
            let stroke = Stroke::solid(1.0, color.mixed(theme.canvas, dimming));
            canvas.list.outline(rect, CORNER_RADIUS, stroke);
        }
    }

    /// A name goes in the part of its bar that is not off either side of the plot.
    fn part_in_sight(&self, bar: Rect) -> Rect {
        let plot = self.scene.plot();
        bar.with_left(bar.left.max(plot.left))
            .with_right(bar.right.min(plot.right))
    }

    /// Where turns are too narrow to draw, the height is the share of the time switched out.
    fn hatch_switched_out(&self, canvas: &mut Canvas, switched_out: &SwitchedOut) {
        let axis = canvas.axis;
        let in_flight_shares = axis.covered_shares(self.spans(), self.offset);
        let switched_out_shares = axis.shares_by_totals(|time| switched_out.time_before(time));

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
        switched_out: &SwitchedOut,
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
