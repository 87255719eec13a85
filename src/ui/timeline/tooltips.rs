//! What lanes and bars say about themselves under the pointer.

use egui::{PopupAnchor, Response, Tooltip, Ui};

use crate::analysis::{InFlight, in_flight_at};
use crate::harmonize::Server;
use crate::model::{CounterKind, EventRef, Evidence, LaneKey, Ns, Span, TrackKind};
use crate::scene::{Content, Lane, Scene, server_text};
use crate::text::{counted, duration, percent};
use crate::ui::widgets::{plain, strong, weak};

const WIDTH: f32 = 460.0;
const MOST_KERNELS: usize = 8;
/// More than this would not fit on a screen. The inspector has the rest.
const LONGEST_NAME: usize = 3_000;

pub fn plot_tooltip(plot: &Response, scene: &Scene) {
    let Some((cursor, placed)) = scene
        .marks
        .cursor
        .and_then(|cursor| Some((cursor, scene.lane_at(cursor)?)))
    else {
        return;
    };
    let (lane, column) = (placed.lane, scene.column_at(cursor[0]));
    let lines = match scene.event_at(cursor) {
        Some(event) => event_lines(scene, event, column),
        None => match lane.key {
            LaneKey::Sharing(_) => sharing_lines(scene, lane, column)
                .into_iter()
                .chain(instant_lines(scene, lane, scene.time_at(cursor[0])))
                .collect(),
            LaneKey::Servers(_) => {
                let servers = scene
                    .gpu(lane.gpu)
                    .servers
                    .iter()
                    .map(|&server| &scene.analysis.timeline.servers[server]);
                let near = column.padded(column.duration().saturating_mul(6));
                servers
                    .filter(|server| server.lifetime.meets(near))
                    .take(3)
                    .flat_map(|server| server_lines(server, near))
                    .collect()
            }
            LaneKey::Process(..) => membership_lines(scene, lane),
            _ => Vec::new(),
        },
    };
    if let Some((title, rest)) = lines.split_first() {
        Tooltip::always_open(
            plot.ctx.clone(),
            plot.layer_id,
            plot.id,
            PopupAnchor::Pointer,
        )
        .gap(16.0)
        .width(WIDTH)
        .show(|ui| {
            ui.set_max_width(WIDTH);
            ui.label(strong(title, 13.0));
            for (index, line) in rest.iter().enumerate() {
                ui.label(if index == 0 {
                    plain(line)
                } else {
                    weak(line).small()
                });
            }
        });
    }
}

fn event_lines(scene: &Scene, reference: EventRef, column: Span) -> Vec<String> {
    let timeline = &scene.analysis.timeline;
    let event = timeline.event(reference);
    let (short, full) = (event.short_name(), event.full_name());
    let mut lines = vec![
        short[..short.floor_char_boundary(200)].to_owned(),
        format!(
            "{} · {}",
            event.event_type.kind.label(),
            duration(event.span.duration())
        ),
    ];
    if full != lines[0] {
        lines.push(if full.len() > LONGEST_NAME {
            format!("{}…", &full[..full.floor_char_boundary(LONGEST_NAME)])
        } else {
            full.to_owned()
        });
    }
    let (row, local) = (
        event.track.rows()[reference.row as usize].spans(),
        column.shifted(-timeline.offset(reference.track.source)),
    );
    if let count @ 2.. = row.touching(local).len() {
        lines.push(format!(
            "One of {} in this pixel, which fill {} of it.",
            counted(count, "event"),
            percent(row.covered(local), local.duration())
        ));
    }
    lines
}

fn sharing_lines(scene: &Scene, lane: &Lane, column: Span) -> Vec<String> {
    let gpu = scene.gpu(lane.gpu);
    let activity = &scene.analysis.activity[lane.gpu];
    let sharing = &scene.analysis.sharing[lane.gpu];

    if !scene.exported_range(lane.gpu).meets(column) {
        return vec!["Outside the exported range".into()];
    }

    let mut names = Vec::new();
    for (index, process) in gpu.processes.iter_enumerated() {
        if activity.presence(gpu, index).covered(column) > 0 {
            names.push(process.title.as_str());
        }
    }
    let title = match names.len() {
        0 if gpu.lost.covered(column) > 0 => return vec!["Data is lost here".into()],
        0 => return vec!["No traced kernel in flight".into()],
        1..=6 => names.join(", "),
        count => counted(count, "process"),
    };

    let overlap = activity.overlap.covered(column);
    let together = activity.together.time.covered(column);
    let mut maybe_alone = 0;
    for process in gpu.processes.keys() {
        maybe_alone += activity.alone_while_others_are_lost(gpu, process, column);
    }

    let parts = [
        (together, sharing.together_noun()),
        (overlap - together, sharing.contended_noun()),
        (
            activity.neighbour_turns.covered(column),
            "held by an untraced process",
        ),
        (activity.alone.covered(column) - maybe_alone, "alone"),
        (maybe_alone, "beside lost data"),
    ];

    let mut shares = Vec::new();
    for (time, noun) in parts {
        if time > 0 {
            shares.push(format!("{} {noun}", percent(time, column.duration())));
        }
    }
    vec![title, format!("{} in this pixel", shares.join(", "))]
}

fn instant_lines(scene: &Scene, lane: &Lane, time: Ns) -> Vec<String> {
    let mut kernels = in_flight_at(scene.analysis, time);
    kernels.retain(|kernel| kernel.gpu == lane.gpu);
    let line = |kernel: &InFlight| {
        let name = scene.analysis.timeline.event(kernel.event).short_name();
        format!(
            "{} · {}: {}",
            scene.gpu(lane.gpu).processes[kernel.process].title,
            &name[..name.floor_char_boundary(40)],
            kernel.times_text()
        )
    };
    let more = (kernels.len() > MOST_KERNELS)
        .then(|| format!("Click for all {} kernels in flight.", kernels.len()));
    kernels
        .iter()
        .take(MOST_KERNELS)
        .map(line)
        .chain(more)
        .collect()
}

fn server_lines(server: &Server, near: Span) -> Vec<String> {
    let extent = match (
        server.evidence,
        server.is_start_logged,
        server.is_end_logged,
    ) {
        (Evidence::Recorded, true, true) => {
            format!("It ran for {}.", duration(server.lifetime.duration()))
        }
        (Evidence::Recorded, true, false) => {
            "Its end is not in the files; it is drawn as far as they show it.".into()
        }
        (Evidence::Recorded, false, _) => {
            "Its start is not in the files; it is drawn as far as they show it.".into()
        }
        _ => "No log gives its lifetime, so it is drawn over its clients' work.".into(),
    };
    let faults = server
        .faults
        .iter()
        .filter(|(time, _)| near.contains(*time))
        .take(4)
        .map(|(_, text)| format!("Fault: {text}"));
    let changes = server
        .changes
        .iter()
        .rev()
        .take(6)
        .rev()
        .map(|(time, text)| format!("From {}: {text}", duration(*time)));
    [server_text(server), extent]
        .into_iter()
        .chain(changes)
        .chain(faults)
        .collect()
}

fn membership_lines(scene: &Scene, lane: &Lane) -> Vec<String> {
    let Some(process) = scene.process_of(lane) else {
        return Vec::new();
    };
    if process.is_untraced_neighbour {
        return vec![
            scene.untraced_text(lane),
            "Context switches show its turns on the GPU, but not what it ran.".into(),
        ];
    }

    let membership = &process.membership;
    let stay = membership
        .client()
        .and_then(|client| client.connection_text());

    membership
        .text(&scene.gpu(lane.gpu).info)
        .into_iter()
        .chain(stay)
        .chain(membership.reasons().iter().map(ToString::to_string))
        .collect()
}

pub fn lane_tooltip_ui(ui: &mut Ui, scene: &Scene, lane: &Lane) {
    let (timeline, gpu) = (&scene.analysis.timeline, scene.gpu(lane.gpu));
    let lines: Vec<String> = match lane.content {
        Content::Gpu => gpu
            .info
            .uuid
            .iter()
            .map(|uuid| format!("UUID {uuid}"))
            .chain([scene.analysis.sharing[lane.gpu].headline.to_string()])
            .collect(),
        Content::Plot(plot) => vec![plot.explanation.into()],
        Content::Notes => vec!["The Notes tab lists and edits them.".into()],
        Content::Counters(_) => {
            vec![
                "Series that a monitor or profiler sampled. Gaps are times without a sample."
                    .into(),
            ]
        }
        Content::Counter(id) => {
            let counter = timeline.counter(id);
            let meaning = match counter.info.kind {
                CounterKind::SmActive => {
                    Some("The share of cycles in which an SM had work, averaged over all SMs.")
                }
                CounterKind::TimeShare => Some(
                    "The share of the driver's samples in which it held the GPU. This is no share of the SMs.",
                ),
                CounterKind::Throttle => Some("100 % while the clocks are held down."),
                _ => None,
            };
            let meaning = meaning.map(str::to_owned);
            meaning
                .into_iter()
                .chain([format!(
                    "{} from {}",
                    counted(counter.values.len(), "sample"),
                    timeline.source(id.source).file_name()
                )])
                .collect()
        }
        Content::Process => scene
            .process_of(lane)
            .map(|process| format!("From {}", timeline.source(process.source()).file_name()))
            .into_iter()
            .chain(membership_lines(scene, lane))
            .collect(),
        Content::Track(track) => {
            let track = timeline.track(track);
            let note = match track.key.kind {
                TrackKind::Turns { .. } => Some(
                    "When this context held the GPU, from context switches. In a container, the host's pid differs from the process's own.",
                ),
                TrackKind::Work(_) if track.green_sms.is_some() => {
                    Some("A green context has its own SMs within its process.")
                }
                TrackKind::Work(_) if track.priority.is_some_and(|priority| priority != 0) => {
                    Some("A lower priority number goes first.")
                }
                _ => None,
            };
            [format!(
                "{} in {}",
                counted(track.event_count(), "event"),
                counted(track.rows().len(), "row")
            )]
            .into_iter()
            .chain(note.map(str::to_owned))
            .collect()
        }
    };
    ui.set_max_width(360.0);
    ui.label(strong(
        format!("{}  {}", lane.title, lane.subtitle).trim_end(),
        13.0,
    ));
    for line in &lines {
        ui.label(plain(line));
    }
    ui.label(
        weak("Right-click or Shift+F10 to pin or hide. Drag the lower edge to resize.").small(),
    );
}
