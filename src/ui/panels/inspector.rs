//! The right-hand panel: the selected event or instant, the findings, and with no event a guide to the trace.

use egui::{Label, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::findings::findings_ui;
use super::guide::guide_ui;
use super::histogram::{paint_alone_and_beside, paint_bins};
use super::instant::instant_ui;
use super::lesson::pointed_ui;
use super::pace::{ScenarioColors, paces_ui};
use super::sm_map::sm_map_ui;
use crate::analysis::{Analysis, Distribution, Links, NeighbourCost, Runs, SmDemand};
use crate::harmonize::{Event, Timeline};
use crate::model::{Detail, EventKind, EventRef};
use crate::scene::{Color, time_text, track_title};
use crate::text::{bytes, count, counted, duration, exact_duration, percent, quantity};
use crate::ui::action::{Action, Move, SelectAction};
use crate::ui::lesson::PanelTarget;
use crate::ui::state::ShownTrace;
use crate::ui::state::{ActiveLesson, Playground};

use crate::ui::style::theme;
use crate::ui::widgets::{fact, right_aligned, strong, tinted, weak};

/// What the inspector reads.
#[derive(Clone, Copy)]
pub struct InspectorParts<'a> {
    pub trace: ShownTrace<'a>,
    pub playground: &'a Playground,
    pub lesson: Option<&'a ActiveLesson>,
    /// That tab shows the throughput too.
    pub shows_playground_tab: bool,
}

pub fn inspector_ui(ui: &mut Ui, parts: InspectorParts, actions: &mut Vec<Action>) {
    let InspectorParts {
        trace,
        playground,
        lesson,
        ..
    } = parts;
    let analysis = trace.analysis;
    let selected = trace.selection.event;
    let points_at_findings = lesson.is_some_and(|lesson| lesson.points_at(PanelTarget::Findings));

    ScrollArea::vertical()
        .id_salt((selected.is_some(), lesson.map(ActiveLesson::position)))
        .auto_shrink(false)
        .show(ui, |ui| {
            if selected.is_none() && !points_at_findings {
                simulation_ui(ui, parts, actions);
            }

            // In a lesson, or while it plays, the instant is there for the map.
            let lists_instant = lesson.is_none() && !playground.is_playing;
            if let Some(event) = selected {
                event_ui(ui, trace, analysis, event, actions);
                ui.add_space(14.0);
            } else if lists_instant && let Some(time) = trace.selection.instant {
                instant_ui(ui, trace, time, actions);
            }

            // They would give away a lesson's answers.
            if lesson.is_none() || points_at_findings {
                pointed_ui(ui, lesson, PanelTarget::Findings, |ui| {
                    findings_ui(ui, trace.derived, trace.lane_settings(), actions);
                });
            }
            if selected.is_none() && lesson.is_none() {
                guide_ui(ui, trace.lane_settings(), analysis);
            }
        });
}

fn simulation_ui(ui: &mut Ui, parts: InspectorParts, actions: &mut Vec<Action>) {
    let InspectorParts {
        trace,
        playground,
        lesson,
        ..
    } = parts;
    let Some(shown) = playground.shown_on(&trace.analysis.timeline) else {
        return;
    };
    let colors = ScenarioColors::new(playground, trace.lane_settings());
    let time = playground.map_time(trace.selection.instant, trace.view.viewport());

    pointed_ui(ui, lesson, PanelTarget::SmMap, |ui| {
        sm_map_ui(ui, colors, shown, time, playground.is_playing, actions);
    });
    if !parts.shows_playground_tab {
        pointed_ui(ui, lesson, PanelTarget::Throughput, |ui| {
            paces_ui(ui, colors, shown.simulated);
        });
    }
}

fn event_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    analysis: &Analysis,
    reference: EventRef,
    actions: &mut Vec<Action>,
) {
    let timeline = &analysis.timeline;
    let (event, owner) = (
        timeline.event(reference),
        timeline
            .owner_of(reference.track)
            .map(|(_, process)| process),
    );
    let details = trace.derived.details_of(reference);
    ui.label(strong(
        &event.short_name()[..event.short_name().floor_char_boundary(120)],
        16.0,
    ));
    let place = [
        Some(event.event_type.kind.label().to_owned()),
        owner.map(|process| process.title.clone()),
        Some(track_title(event.track)),
    ];
    ui.label(weak(
        &place.into_iter().flatten().collect::<Vec<_>>().join(" · "),
    ));
    ui.add_space(8.0);
    ui.spacing_mut().item_spacing.y = 1.0;
    fact(ui, "Duration", &exact_duration(event.span.duration()));
    fact(
        ui,
        "Start",
        &time_text(
            timeline,
            trace.settings.shows_wall_clock,
            event.span.start,
            1,
        ),
    );
    let launch = details.and_then(|details| launch_ui(ui, timeline, &event, &details.links));
    detail_ui(ui, &event);
    if let Some((gpu, process)) = timeline.owner_of(reference.track)
        && let Some(demand) = event
            .event_type
            .detail
            .shape()
            .and_then(|shape| SmDemand::of(shape, &gpu.info))
    {
        let cap = process
            .sm_ceiling(&gpu.info)
            .map_or(String::new(), |sms| format!("; capped at {sms}"));
        fact(ui, "Could fill", &format!("≈ {}{cap}", demand.text())).on_hover_text(
            "An estimate from its launch shape: from every SM packed full, to one block on each.",
        );
    }
    neighbours_ui(ui, analysis, reference, &event);
    ui.spacing_mut().item_spacing.y = 5.0;
    ui.add_space(8.0);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 14.0;
        actions.extend(
            ui.link("Zoom to it")
                .clicked()
                .then_some(Action::Move(Move::To(event.span))),
        );
        if let Some((name, other)) = launch {
            actions.extend(
                ui.link(name)
                    .clicked()
                    .then_some(Action::Select(SelectAction::Reveal(other))),
            );
        }
        actions.extend(
            ui.link("Find all").clicked().then(|| {
                Action::Select(SelectAction::Search(format!("\"{}\"", event.full_name())))
            }),
        );
    });
    if let Some(runs) = details
        .map(|details| &details.runs)
        .filter(|runs| runs.count > 1)
    {
        let theme = theme(ui.ctx());
        runs_ui(
            ui,
            runs,
            owner.map_or(theme.busy, |process| {
                theme.process(trace.lane_settings(), process.key)
            }),
        );
    }
    costs_ui(ui, trace, analysis, reference);
    ui.add_space(12.0);
    ui.horizontal(|ui| {
        ui.label(strong("Full name", 13.0));
        if right_aligned(ui, |ui| ui.link("Copy").clicked()) {
            ui.ctx().copy_text(event.full_name().to_owned());
        }
    });
    ui.add(Label::new(weak(event.full_name()).monospace().size(11.0)).selectable(true));
}

/// Returns the other end of the launch, and what to call going there.
fn launch_ui(
    ui: &mut Ui,
    timeline: &Timeline,
    event: &Event,
    links: &Links,
) -> Option<(&'static str, EventRef)> {
    let (call, &first) = (links.call?, links.launched.first()?);
    let wait = timeline.event(first).span.start - timeline.event(call).span.start;
    if event.event_type.kind == EventKind::Call {
        fact(
            ui,
            "Launched",
            &if links.launched.len() == 1 {
                timeline.event(first).short_name().to_owned()
            } else {
                counted(links.launched.len(), "GPU event")
            },
        );
        fact(
            ui,
            "Which started",
            &format!(
                "{} {}",
                duration(wait.abs()),
                if wait < 0 { "earlier" } else { "later" }
            ),
        );
        return Some(("Go to its work", first));
    }
    let when = if wait < 0 {
        format!("{} later: clocks differ", duration(-wait))
    } else {
        format!("{} earlier", duration(wait))
    };
    fact(ui, "Launched", &when)
        .on_hover_text("From the start of the call on the CPU to the start on the GPU.");
    fact(ui, "By", timeline.event(call).short_name());
    Some(("Go to its launch", call))
}

fn detail_ui(ui: &mut Ui, event: &Event) {
    match event.event_type.detail {
        Detail::Launch(shape) => {
            for (name, size) in [("Grid", shape.grid), ("Block", shape.block)] {
                let used = size.iter().rposition(|&length| length != 1).unwrap_or(0) + 1;
                fact(
                    ui,
                    name,
                    &size[..used]
                        .iter()
                        .map(|&length| count(length))
                        .collect::<Vec<_>>()
                        .join(" × "),
                );
            }
            shape
                .registers
                .into_iter()
                .for_each(|registers| drop(fact(ui, "Registers per thread", &count(registers))));
            shape
                .shared_bytes
                .into_iter()
                .for_each(|size| drop(fact(ui, "Shared memory", &bytes(size.into()))));
        }
        Detail::Bytes(size) => {
            fact(ui, "Size", &bytes(size));
            if event.span.duration() > 0 && event.event_type.kind == EventKind::Copy {
                fact(
                    ui,
                    "Rate",
                    &quantity(size as f64 / event.span.duration() as f64, "GB/s"),
                );
            }
        }
        Detail::None => {}
    }
    event
        .track
        .priority
        .filter(|&priority| priority != 0)
        .into_iter()
        .for_each(|priority| drop(fact(ui, "Stream priority", &priority.to_string())));
}

/// The other processes with work in flight meanwhile.
fn neighbours_ui(ui: &mut Ui, analysis: &Analysis, reference: EventRef, event: &Event) {
    let gpus = analysis.timeline.gpus.iter().zip(&analysis.activity);
    for (gpu, activity) in gpus.filter(|(gpu, _)| {
        event.track.is_work()
            && gpu
                .processes
                .iter()
                .any(|process| process.tracks.contains(&reference.track))
    }) {
        let mut overlaps = Vec::new();
        for (index, process) in gpu.processes.iter_enumerated() {
            let time = activity.presence(gpu, index).covered(event.span);
            if time > 0 && !process.tracks.contains(&reference.track) {
                overlaps.push((time, &process.title));
            }
        }
        overlaps.sort_by_key(|overlap| -overlap.0);
        for (position, (time, title)) in overlaps.iter().take(4).enumerate() {
            fact(
                ui,
                if position == 0 {
                    "In flight beside"
                } else {
                    ""
                },
                &format!("{title}, {}", percent(*time, event.span.duration())),
            );
        }
        if overlaps.len() > 4 {
            fact(ui, "", &format!("and {} more", overlaps.len() - 4));
        }
    }
}

fn runs_ui(ui: &mut Ui, runs: &Runs, fill: Color) {
    ui.add_space(12.0);
    ui.label(strong(
        &format!(
            "{}, median {}",
            counted(runs.count, "run"),
            duration(runs.median)
        ),
        13.0,
    ));
    let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 60.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Histogram of durations"));
    response.on_hover_text(
        "Durations on a logarithmic axis. The selected one is in the highlighted bar.",
    );
    paint_bins(ui, area, &runs.bins, |bin| {
        if bin == runs.own_bin {
            theme(ui.ctx()).text
        } else {
            fill
        }
    });
    ui.horizontal(|ui| {
        ui.label(weak(&duration(runs.extent.0)).small());
        right_aligned(ui, |ui| ui.label(weak(&duration(runs.extent.1)).small()));
    });
}

/// The kernel's runs with this launch shape, alone and beside its commonest neighbours.
fn costs_ui(ui: &mut Ui, trace: ShownTrace, analysis: &Analysis, selected: EventRef) {
    let Some(computed) = trace.derived.figures() else {
        return;
    };
    let (timeline, event) = (
        &computed.analysis.timeline,
        analysis.timeline.event(selected),
    );
    let is_same_process = |cost: &NeighbourCost| {
        let other = timeline.track(cost.longest.track).key;
        cost.longest.track.source == selected.track.source
            && (other.process, other.gpu) == (event.track.key.process, event.track.key.gpu)
    };
    let is_same_kernel = |cost: &&NeighbourCost| {
        let other = timeline.event(cost.longest);
        (other.event_type.detail, other.full_name()) == (event.event_type.detail, event.full_name())
    };
    let mut processes = timeline
        .gpus
        .iter()
        .zip(&computed.value.gpus)
        .flat_map(|(gpu, totals)| {
            totals
                .processes
                .iter()
                .map(move |totals| (gpu, &totals.neighbours))
        });
    let Some((gpu, costs)) =
        processes.find(|(_, costs)| costs.first().is_some_and(is_same_process))
    else {
        return;
    };
    for cost in costs.iter().filter(is_same_kernel).take(3) {
        let neighbour = &gpu.processes[cost.neighbour];
        let tint = theme(ui.ctx()).process(trace.lane_settings(), neighbour.key);
        let slowdown = cost
            .slowdown()
            .map_or("too few runs to say".into(), |ratio| {
                format!("{ratio:.2}× as long")
            });
        ui.add_space(12.0);
        ui.label(strong(
            &format!("Beside {}: {slowdown}", neighbour.title),
            13.0,
        ));
        let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 44.0), Sense::hover());
        paint_alone_and_beside(ui, area, cost, tint);
        let text = |name, runs: Distribution| {
            format!(
                "{name} {} ({})",
                duration(runs.median),
                counted(runs.count, "run")
            )
        };
        ui.horizontal_wrapped(|ui| {
            ui.label(
                weak(
                    &cost
                        .alone
                        .map_or("never alone".into(), |runs| text("alone", runs)),
                )
                .small(),
            );
            ui.label(tinted(ui, &text("beside", cost.beside), tint).small());
        });
    }
}
