//! The timeline panel: paints the scene, and turns pointer and keys over it into actions.

mod gestures;
mod headers;
mod tooltips;

use egui::{Event, Role, Sense, Ui, WidgetInfo};

use super::action::{Action, Move, TeachAction};
use super::paint::{from_egui, paint, to_egui};
use super::state::{ActiveLesson, Playground, ShownTrace};
use super::style;

use crate::model::Span;
use crate::scene::{Marks, Rect, Regions, Scene};
use crate::text::exact_duration;

const SCROLL_BAR_WIDTH: f32 = 9.0;

/// What the timeline reads.
#[derive(Clone, Copy)]
pub struct TimelineParts<'a> {
    pub trace: ShownTrace<'a>,
    pub playground: &'a Playground,
    pub lesson: Option<&'a ActiveLesson>,
    /// Whether held keys move the view. They do not while an overlay is open.
    pub takes_keys: bool,
}

pub fn timeline_ui(ui: &mut Ui, parts: TimelineParts, actions: &mut Vec<Action>) {
    let TimelineParts {
        trace,
        playground,
        lesson,
        takes_keys,
    } = parts;
    let analysis = trace.analysis;
    let area = from_egui(ui.available_rect_before_wrap());
    let regions = Regions::new(
        Rect {
            right: area.right - SCROLL_BAR_WIDTH,
            ..area
        },
        trace.settings.label_width,
        trace.view.lanes(),
        true,
    );
    let plot = ui.interact(
        to_egui(regions.time_area()),
        ui.scope_id().with("plot"),
        Sense::click_and_drag(),
    );
    let (viewport, span) = (trace.view.viewport(), trace.view.viewport().span());
    plot.widget_info(|| {
        WidgetInfo::labeled(
            Role::Canvas,
            true,
            format!(
                "Timeline, {} to {}",
                exact_duration(span.start),
                exact_duration(span.end)
            ),
        )
    });
    let mut scene = Scene {
        analysis,
        lanes: trace.view.lanes(),
        settings: trace.lane_settings(),
        theme: style::theme(ui.ctx()),
        viewport,
        regions,
        pixels_per_point: ui.pixels_per_point(),
        scroll: trace.view.scroll,
        shows_wall_clock: trace.settings.shows_wall_clock,
        marks: Marks {
            cursor: plot.hover_pos().filter(|_| !plot.dragged()).map(Into::into),
            range: trace.selection.range(),
            instant: trace
                .selection
                .instant
                .filter(|_| trace.selection.event.is_none()),
            selected: trace.selection.event,
            links: trace
                .selection
                .event
                .and_then(|event| Some(&trace.derived.details_of(event)?.links)),
            matches: trace.derived.latest_matches(),
            pointed: lesson.and_then(|lesson| {
                Some((
                    lesson.pointed_lane()?,
                    lesson.step().mark.map_or(Span::ALL, |mark| mark.span()),
                ))
            }),
        },
    };
    scene.scroll = resting_scroll(&scene, trace);
    if scene.scroll != trace.view.scroll || trace.view.is_revealing {
        actions.push(Action::Move(Move::Scrolled(scene.scroll)));
    }
    let hovered = scene
        .marks
        .cursor
        .filter(|_| playground.shown_on(&analysis.timeline).is_some())
        .map(|[x, _]| scene.time_at(x));
    // A pointer that only rests here must not take the map away from a lesson's instant.
    let is_meant = playground.hovered.is_some()
        || ui.input(|input| {
            input
                .events
                .iter()
                .any(|event| matches!(event, Event::PointerMoved(_)))
        });
    actions.extend(
        (is_meant && hovered != playground.hovered)
            .then_some(Action::Teach(TeachAction::Hover(hovered))),
    );
    paint(ui.painter(), scene.draw());
    headers::headers_ui(ui, &scene, actions);
    gestures::plot_gestures(ui, &plot, &scene, actions);
    gestures::overview_gestures(ui, &scene, actions);
    if takes_keys {
        gestures::held_keys(ui, &scene, actions);
    }
    scroll_bar_ui(
        ui,
        &scene,
        Rect {
            left: regions.whole.right,
            right: area.right,
            ..regions.body
        },
        actions,
    );
    tooltips::plot_tooltip(&plot, &scene);
}

/// Within the lanes, and with a newly revealed event in view.
fn resting_scroll(scene: &Scene, trace: ShownTrace) -> f32 {
    let body = scene.regions.body;
    let row = trace
        .selection
        .event
        .filter(|_| trace.view.is_revealing)
        .and_then(|event| scene.row_of(event));
    let pointed = scene
        .marks
        .pointed
        .filter(|_| trace.view.is_revealing && trace.selection.event.is_none());
    if let Some(lane) = pointed.and_then(|(key, _)| {
        trace
            .view
            .lanes()
            .scrolled
            .iter()
            .find(|lane| lane.key == key)
    }) {
        return (lane.top + lane.height + 4.0 - body.height())
            .min(trace.view.lanes().scrolled_height() - body.height())
            .max(0.0);
    }
    let correction = match row {
        Some((row, clip)) if clip == body && (row.top < body.top || row.bottom > body.bottom) => {
            row.middle() - body.middle()
        }
        _ => 0.0,
    };
    (trace.view.scroll + correction)
        .min(trace.view.lanes().scrolled_height() - body.height())
        .max(0.0)
}

fn scroll_bar_ui(ui: &Ui, scene: &Scene, track: Rect, actions: &mut Vec<Action>) {
    let hidden = scene.lanes.scrolled_height() - track.height();
    if hidden <= 0.0 {
        return;
    }
    let response = ui.interact(
        to_egui(track),
        ui.scope_id().with("scroll bar"),
        Sense::DRAG,
    );
    response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, "Scroll lanes"));
    let length = (track.height() * track.height() / scene.lanes.scrolled_height()).max(24.0);
    let travel = (track.height() - length).max(1.0);
    let thumb = Rect::sized(
        track.left + 2.0,
        track.top + travel * scene.scroll / hidden,
        track.width() - 4.0,
        length,
    );
    let strength = if response.hovered() || response.dragged() {
        0.9
    } else {
        0.45
    };
    ui.painter().rect_filled(
        to_egui(thumb),
        3.0,
        style::color(scene.theme.weak.faded(strength)),
    );
    if let Some(pointer) = response.interact_pointer_pos() {
        let is_beside_thumb =
            response.drag_started() && !(thumb.top..thumb.bottom).contains(&pointer.y);
        let moved = if is_beside_thumb {
            pointer.y - thumb.middle()
        } else {
            response.drag_delta().y
        };
        actions.extend(
            (moved != 0.0).then_some(Action::Move(Move::ScrollBy(moved / travel * hidden))),
        );
    }
}
