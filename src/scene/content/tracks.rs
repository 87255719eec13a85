//! The events of a track, as bars with their names.
//!
//! Each row gets up to three layers: all its events, a veil where kernels were switched out, and
//! the events that a search found or the selected range launched. Under those, the first layer is
//! dimmed.

use std::cell::{Cell, RefCell};

use super::switched_out::{draw_veil, switched_out_time};
use super::workers::{task_color, task_look};
use crate::analysis::{Matches, SwitchedOut};
use crate::harmonize::Worker;
use crate::model::{ColorBy, EventKind, EventRef, Intervals, Ns, Track, TrackKind, TrackRef};
use crate::scene::canvas::Canvas;
use crate::scene::coloring::{Coloring, Kind};
use crate::scene::data::Scene;
use crate::scene::dense::{ColumnColors, draw_intervals};
use crate::scene::lanes::{Lane, TrackRows};
use crate::scene::look::{Look, Looks, Mark};
use crate::scene::named_bar::{CORNER_RADIUS, NamedBar, shade_of};
use crate::scene::owner::LaneOwner;
use crate::scene::paint::{Color, Rect, Stroke};

/// How far the other events fade into the background while some are highlighted.
const DIMMING: f32 = 0.75;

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
    /// When the process's kernels stood still, if they ever did.
    switched_out: Option<&'a SwitchedOut>,
    /// A bit for each kind of kernel that has been drawn, since a set would be too slow.
    kinds_drawn: Cell<u128>,
    task_looks: RefCell<Looks>,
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
        if canvas.axis.is_visible(bounds.shifted(offset)) {
            canvas.note_mark(Mark::Partition);
        }
    }

    let rows = TrackRows::of(lane, track.rows());
    let in_sight = plot.within(scene.regions.lanes());
    for index in rows.row_at(plot, in_sight.top)..=rows.row_at(plot, in_sight.bottom) {
        let rect = rows.rect(plot, index);
        let switched_out = if track.is_work() {
            switched_out_time(owner)
        } else {
            None
        };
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
            switched_out,
            kinds_drawn: Cell::new(0),
            task_looks: RefCell::default(),
        };

        let bars = row.draw_events(canvas);
        row.veil(canvas, row.spans());
        row.name_veiled_bars(canvas, &bars, row.dimming());
        row.draw_highlighted(canvas);
        row.note_looks(canvas, owner);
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
            let look = task_look(task, self.scene.theme);
            self.task_looks.borrow_mut().insert(look);
            return task_color(task, self.scene.theme, self.scene.settings);
        }

        let type_id = self.track.rows()[self.index].type_id(position);
        let source = self.reference.source;
        let Some(kind) = self.coloring.kind_of(source, self.track, type_id) else {
            return self.color;
        };

        self.kinds_drawn.set(self.kinds_drawn.get() | bit_of(kind));
        self.coloring.color_of(kind)
    }

    fn note_looks(&self, canvas: &mut Canvas, owner: LaneOwner) {
        canvas.looks.append(&mut self.task_looks.borrow_mut());

        let mut kinds = self.kinds_drawn.get();
        while kinds != 0 {
            let kind = kinds.trailing_zeros() as Kind;
            canvas.note(Look::Kernels(kind));
            kinds &= !bit_of(kind);
        }

        let gpu = owner.gpu();
        let process = match self.track.key.kind {
            TrackKind::Work(_) if self.coloring.by == ColorBy::Process => owner.process_id,
            TrackKind::Turns { .. } => gpu.owner_of_turns(self.reference),
            _ => None,
        };
        if let Some(process) = process
            && canvas.tells_processes_apart
            && canvas.axis.shows_any(self.spans(), self.offset)
        {
            canvas.note_work_of(&gpu.processes[process]);
        }
    }

    fn dimming(&self) -> f32 {
        if self.highlighted().is_some() {
            DIMMING
        } else {
            0.0
        }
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
        let dimming = self.dimming();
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

        let mut bars = Vec::new();
        let draw_bar = |canvas: &mut Canvas, number: usize, rect| {
            let event = self.event(matched.index(number));
            let bar = EventBar { event, rect };
            self.draw_bar(canvas, &bar, color_at(number), 0.0);
            bars.push(bar);
        };
        draw_intervals(
            canvas,
            matched.spans(),
            self.offset,
            self.rect,
            colors,
            draw_bar,
        );

        self.veil(canvas, matched.spans());
        self.name_veiled_bars(canvas, &bars, 0.0);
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
            name: if self.is_veiled(bar) { "" } else { name },
            ink,
            is_bold: event.track.is_work(),
        };
        named.draw(canvas.list, self.scene.plot());

        if is_graph {
            let stroke = Stroke::solid(1.0, color.mixed(theme.canvas, dimming));
            canvas.list.outline(rect, CORNER_RADIUS, stroke);
            canvas.note_mark(Mark::Graph);
        }
    }

    fn is_veiled(&self, bar: &EventBar) -> bool {
        self.switched_out.is_some_and(|switched_out| {
            let span = self.scene.timeline().event(bar.event).span;
            switched_out.covered(span) > 0
        })
    }

    fn veil(&self, canvas: &mut Canvas, kernels: &Intervals) {
        if let Some(switched_out) = self.switched_out {
            draw_veil(canvas, switched_out, kernels, self.offset, self.rect);
        }
    }

    /// No one ink reads on both the solid and the hollow parts of a bar, so its name gets a plate.
    fn name_veiled_bars(&self, canvas: &mut Canvas, bars: &[EventBar], dimming: f32) {
        let theme = canvas.theme;

        for bar in bars.iter().filter(|bar| self.is_veiled(bar)) {
            let named = NamedBar {
                rect: bar.rect,
                fill: theme.range,
                name: self.scene.timeline().event(bar.event).short_name(),
                ink: theme.text.mixed(theme.canvas, dimming),
                is_bold: true,
            };
            named.draw_name_on_plate(canvas.list, self.scene.plot());
        }
    }
}

fn bit_of(kind: Kind) -> u128 {
    1_u128.checked_shl(kind as u32).unwrap_or(0)
}
