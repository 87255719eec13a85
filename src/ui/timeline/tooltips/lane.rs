//! The tooltip over a lane's name, which says what the lane shows and where that comes from.

use egui::Ui;

use super::mps::membership_lines;
use crate::analysis::Analysis;
use crate::harmonize::{GpuId, Timeline, Worker};
use crate::model::{CounterKind, CounterRef, Track, TrackKind};
use crate::scene::{Content, Fold, Lane, Scene};
use crate::text::{counted, with_capital};
use crate::ui::text_size;
use crate::ui::widgets::{strong, weak, with_code};

// In points.
const WIDTH: f32 = 360.0;

const HELP: &str = "Right-click or Shift+F10 to pin or hide. Drag the lower edge to resize.";

const PROJECTION_EXPLANATION: &str = "Each range from the start of the first work that it launched \
    to the end of the last. Click one to highlight that work.";
const RANKS_EXPLANATION: &str = "A row for each rank, with its compute, its exposed communication, \
    and in red its waiting for another rank. The late rank is the one without red.";

pub fn lane_tooltip_ui(ui: &mut Ui, scene: &Scene, lane: &Lane) {
    ui.set_max_width(WIDTH);

    let title = format!("{}  {}", lane.title, lane.subtitle);
    ui.label(strong(title.trim_end(), text_size::BODY));

    for line in lane_lines(scene, lane) {
        ui.label(with_code(ui, &line, text_size::BODY));
    }
    ui.label(weak(HELP).small());
}

fn lane_lines(scene: &Scene, lane: &Lane) -> Vec<String> {
    let timeline = &scene.analysis.timeline;

    match lane.content {
        Content::Gpu => gpu_lines(scene.analysis, lane.gpu),
        Content::Plot(plot) => vec![plot.explanation.into()],
        Content::Notes => vec!["The Notes tab lists and edits them.".into()],
        Content::Counters(_) => vec![
            "Series that a monitor or profiler sampled. Gaps are times without a sample.".into(),
        ],
        Content::Counter(counter) => counter_lines(timeline, counter),
        Content::Process => process_lines(scene, lane),
        Content::Track(track) => track_lines(timeline.track(track)),
        Content::Projection => vec![PROJECTION_EXPLANATION.into()],
        Content::Fold(fold) => vec![fold_explanation(fold).into()],
        Content::Ranks(_) => vec![RANKS_EXPLANATION.into()],
    }
}

fn fold_explanation(fold: Fold) -> &'static str {
    match fold {
        Fold::MinorLanes | Fold::Copies => {
            "These lanes are folded away, to leave room for kernels. Click to show or fold them."
        }
        Fold::Streams => {
            "The kernels of all its streams in one row, above a few of those streams. Click to \
             give every stream a lane, or to fold them again."
        }
    }
}

fn gpu_lines(analysis: &Analysis, gpu: GpuId) -> Vec<String> {
    if analysis.timeline.gpus[gpu].holds_workers() {
        return vec![Worker::NO_GPU_REMARK.into()];
    }

    let mut lines = Vec::new();
    if let Some(uuid) = &analysis.timeline.gpus[gpu].info.uuid {
        lines.push(format!("UUID {uuid}"));
    }
    lines.push(analysis.sharing[gpu].headline.to_string());
    lines.extend(analysis.timeline.part_caveat());
    lines
}

fn counter_lines(timeline: &Timeline, reference: CounterRef) -> Vec<String> {
    let counter = timeline.counter(reference);

    let mut lines = Vec::new();
    if let Some(explanation) = counter_explanation(counter.info.kind) {
        lines.push(explanation.to_owned());
    }

    let samples = counted(counter.values.len(), "sample");
    let file_name = timeline.source(reference.source).file_name();
    lines.push(format!("{samples} from {file_name}"));
    lines
}

fn counter_explanation(kind: CounterKind) -> Option<&'static str> {
    match kind {
        CounterKind::SmActive => {
            Some("The share of cycles in which an SM had work, averaged over all SMs.")
        }
        CounterKind::TimeShare => Some(
            "The share of the driver's samples in which it held the GPU. \
             This is no share of the SMs.",
        ),
        CounterKind::Throttle => Some("100 % while the clocks are held down."),
        _ => None,
    }
}

fn process_lines(scene: &Scene, lane: &Lane) -> Vec<String> {
    let Some(process) = scene.process_of(lane) else {
        return Vec::new();
    };
    let source = scene.analysis.timeline.source(process.source());

    let mut lines = vec![format!("From {}", source.file_name())];
    if let Some(worker) = &process.worker {
        lines.push(with_capital(&worker.connection_text()));
        return lines;
    }

    if let (Some(task), Some(pid)) = (process.task, process.pid) {
        lines.push(format!("Pid {pid}, in HyperQueue's {task}"));
    }
    if let Some(fraction) = process.task.and_then(|task| task.fraction_text()) {
        lines.push(format!(
            "Its task {fraction}. HyperQueue does not enforce that."
        ));
    }
    lines.extend(membership_lines(scene, lane));
    lines
}

fn track_lines(track: &Track) -> Vec<String> {
    let events = counted(track.event_count(), "event");
    let rows = counted(track.rows().len(), "row");

    let mut lines = vec![format!("{events} in {rows}")];
    if let Some(explanation) = track_explanation(track) {
        lines.push(explanation.to_owned());
    }
    lines
}

fn track_explanation(track: &Track) -> Option<&'static str> {
    let has_priority = track.priority.is_some_and(|priority| priority != 0);

    match track.key.kind {
        TrackKind::Turns { .. } => Some(
            "When this context held the GPU, from context switches. \
             In a container, the host's pid differs from the process's own.",
        ),
        TrackKind::Work(_) if track.green_sms.is_some() => {
            Some("A green context has its own SMs within its process.")
        }
        TrackKind::Work(_) if has_priority => Some("A lower priority number goes first."),
        _ => None,
    }
}
