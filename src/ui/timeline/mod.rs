//! The timeline panel: paints the scene, and turns pointer and keys over it into actions.
//!
//! The scene is only a picture. Invisible widgets are laid over its parts, so that egui reports
//! clicks and drags on them and a screen reader can name them.

mod gestures;
mod headers;
mod lane_menu;
mod scrolling;
mod tooltips;

use egui::{Event, Response, Role, Sense, Ui, WidgetInfo};

use super::action::{Action, LaneAction, Move, TeachAction};
use super::paint::{from_egui, paint, to_egui};
use super::shown_legend::show_legend;
use super::state::{ActiveLesson, EventDetails, LiveRecording, Playground, ShownTrace};
use super::style::theme;
use crate::analysis::Analysis;
use crate::model::Span;
use crate::scene::{LessonPointer, Marks, Overview, Rect, Regions, Scene};
use crate::text::exact_duration;

/// In points.
const SCROLL_BAR_WIDTH: f32 = 9.0;

/// What the timeline reads.
#[derive(Clone, Copy)]
pub struct TimelineParts<'a> {
    pub trace: ShownTrace<'a>,
    /// An overview of all the time, where a file is too large for memory.
    pub whole: Option<&'a Analysis>,
    pub playground: &'a Playground,
    pub lesson: Option<&'a ActiveLesson>,
    pub recording: Option<&'a LiveRecording>,
    /// Whether held keys move the view. They do not while a dialog is open.
    pub takes_keys: bool,
}

pub fn timeline_ui(ui: &mut Ui, parts: TimelineParts, actions: &mut Vec<Action>) {
    let trace = parts.trace;
    let view = trace.view;

    let area = from_egui(ui.available_rect_before_wrap());
    let regions = regions_in(area, trace);
    let plot = plot_ui(ui, &regions, view.viewport().span());

    let mut scene = Scene {
        analysis: trace.analysis,
        whole: parts.whole,
        lanes: view.lanes(),
        settings: trace.lane_settings(),
        theme: theme(ui.ctx()),
        viewport: view.viewport(),
        regions,
        pixels_per_point: ui.pixels_per_point(),
        scroll: view.scroll,
        shows_wall_clock: trace.settings.shows_wall_clock,
        marks: marks(parts, &plot),
    };
    scene.scroll = scrolling::resting_scroll(&scene, view.is_revealing);
    let room = regions.lanes().height().floor();
    if view.room() != Some(room) && !is_dragging(ui) {
        tell_room(ui, room, view.room(), actions);
    } else if scene.scroll != view.scroll || view.is_revealing {
        actions.push(Action::Move(Move::Scrolled(scene.scroll)));
    }
    tell_sm_map_of_pointer(ui, &scene, parts.playground, actions);

    let (list, legend) = scene.draw_with_legend();
    paint(ui.painter(), list);
    show_legend(ui.ctx(), legend);

    headers::headers_ui(ui, &scene, view.density(), actions);
    gestures::read_plot_gestures(ui, &plot, &scene, actions);
    gestures::overview_ui(ui, &scene, actions);
    if parts.takes_keys {
        gestures::read_held_keys(ui, &scene, actions);
    }

    let scroll_bar = Rect {
        left: regions.whole.right,
        right: area.right,
        ..regions.body
    };
    scrolling::scroll_bar_ui(ui, &scene, scroll_bar, actions);
    tooltips::show_plot_tooltip(&plot, &scene);
}

/// While a panel's edge is dragged, the lanes stay as they are.
fn is_dragging(ui: &Ui) -> bool {
    ui.input(|input| input.pointer.any_down())
}

fn tell_room(ui: &Ui, room: f32, earlier: Option<f32>, actions: &mut Vec<Action>) {
    actions.push(Action::Lane(LaneAction::Room(room)));

    if earlier.is_none() {
        ui.ctx().request_discard("The lanes have yet to be fitted");
    }
}

/// Divides the panel among the parts of the scene, and leaves room for the scroll bar.
fn regions_in(area: Rect, trace: ShownTrace) -> Regions {
    let picture = Rect {
        right: area.right - SCROLL_BAR_WIDTH,
        ..area
    };
    let label_width = trace.settings.label_width;

    Regions::new(picture, label_width, trace.view.lanes(), Overview::Shown)
}

/// The widget over the ruler and the lanes' contents.
fn plot_ui(ui: &Ui, regions: &Regions, visible: Span) -> Response {
    let id = ui.scope_id().with("plot");
    let response = ui.interact(to_egui(regions.time_area()), id, Sense::click_and_drag());

    response.widget_info(|| {
        let start = exact_duration(visible.start);
        let end = exact_duration(visible.end);
        WidgetInfo::labeled(Role::Canvas, true, format!("Timeline, {start} to {end}"))
    });
    response
}

fn marks<'a>(parts: TimelineParts<'a>, plot: &Response) -> Marks<'a> {
    let trace = parts.trace;
    let selection = trace.selection;

    let cursor = if plot.dragged() {
        None
    } else {
        plot.hover_pos().map(Into::into)
    };
    // A selected event takes the place of the instant.
    let instant = match selection.event {
        Some(_) => None,
        None => selection.instant,
    };
    let details = selection
        .event
        .and_then(|event| trace.derived.details_of(event));

    Marks {
        cursor,
        range: selection.range(),
        instant,
        selected: selection.event,
        links: details.map(|details| &details.links),
        matches: trace.derived.latest_matches(),
        launched: details.and_then(EventDetails::highlighted),
        second: selection.second,
        pointed: parts.lesson.and_then(pointed_by),
        not_loaded: parts
            .recording
            .and_then(|recording| time_since_pause(recording, trace)),
    }
}

/// A paused view takes in nothing new, while its recording goes on.
fn time_since_pause(recording: &LiveRecording, trace: ShownTrace) -> Option<Span> {
    let placed = trace.analysis.timeline.sources.get(&recording.source)?;
    let loaded_until = placed.source.bounds.end;

    let is_behind = !recording.is_following && recording.now() > loaded_until;
    is_behind.then(|| Span::new(loaded_until, recording.now()).shifted(placed.alignment.offset))
}

/// The lane that the lesson's step points at, and the time in it.
fn pointed_by(lesson: &ActiveLesson) -> Option<LessonPointer> {
    let lane = lesson.pointed_lane()?;
    let span = lesson.step().mark.map_or(Span::ALL, |mark| mark.span());
    Some(LessonPointer { lane, span })
}

/// The SM map of a simulation shows the time under the pointer.
fn tell_sm_map_of_pointer(
    ui: &Ui,
    scene: &Scene,
    playground: &Playground,
    actions: &mut Vec<Action>,
) {
    // A pointer that only rests here must not take the map away from a lesson's instant.
    if playground.hovered.is_none() && !has_pointer_moved(ui) {
        return;
    }

    let shows_simulation = playground.shown_on(&scene.analysis.timeline).is_some();
    let hovered = match scene.marks.cursor {
        Some([x, _]) if shows_simulation => Some(scene.time_at(x)),
        _ => None,
    };
    if hovered != playground.hovered {
        actions.push(Action::Teach(TeachAction::Hover(hovered)));
    }
}

fn has_pointer_moved(ui: &Ui) -> bool {
    let is_move = |event: &Event| matches!(event, Event::PointerMoved(_));
    ui.input(|input| input.events.iter().any(is_move))
}
