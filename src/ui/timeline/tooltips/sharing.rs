//! The lines of the tooltip over a GPU's sharing lane: who had work there, and which kernels.

use super::event::cut_to;
use crate::analysis::{Analysis, in_flight_at};
use crate::harmonize::GpuId;
use crate::model::{Ns, Span};
use crate::scene::{Scene, shares_in_pixel, stream_lines};
use crate::text::counted;

const MOST_NAMED_PROCESSES: usize = 6;
const MOST_KERNELS: usize = 8;

/// In bytes.
const LONGEST_KERNEL_NAME: usize = 40;

/// `column` is the time that the pixel under the pointer stands for. Where data is missing there are
/// no lines, and the tooltip explains the hatching instead.
pub fn sharing_lines(scene: &Scene, gpu: GpuId, column: Span) -> Vec<String> {
    let timeline = &scene.analysis.timeline;
    if timeline.hides_overlap_on(scene.gpu(gpu)) || !timeline.within_memory(column).meets(column) {
        return Vec::new();
    }
    let is_loaded = scene
        .marks
        .not_loaded
        .is_none_or(|span| !span.meets(column));
    if !is_loaded || !scene.exported_range(gpu).meets(column) {
        return Vec::new();
    }

    if let Some(lines) = stream_lines(scene.analysis, gpu, column) {
        return lines;
    }

    let titles = present_processes(scene.analysis, gpu, column);
    if titles.is_empty() && scene.gpu(gpu).lost.covered(column) > 0 {
        return Vec::new();
    }
    if titles.is_empty() {
        return vec!["No traced kernel in flight".into()];
    }

    let title = if titles.len() <= MOST_NAMED_PROCESSES {
        titles.join(", ")
    } else {
        counted(titles.len(), "process")
    };
    vec![title, division_line(scene.analysis, gpu, column)]
}

/// The titles of the processes that were on the GPU at some time in `column`.
fn present_processes(analysis: &Analysis, gpu_id: GpuId, column: Span) -> Vec<&str> {
    let gpu = &analysis.timeline.gpus[gpu_id];
    let activity = &analysis.activity[gpu_id];

    let mut titles = Vec::new();
    for (id, process) in gpu.processes.iter_enumerated() {
        if activity.presence(gpu, id).covered(column) > 0 {
            titles.push(process.title.as_str());
        }
    }
    titles
}

/// Says how the time of `column` divides among the ways of sharing.
fn division_line(analysis: &Analysis, gpu_id: GpuId, column: Span) -> String {
    let gpu = &analysis.timeline.gpus[gpu_id];
    let activity = &analysis.activity[gpu_id];
    let sharing = &analysis.sharing[gpu_id];

    let overlap = activity.overlap.covered(column);
    let together = activity.together.time.covered(column);
    let held_by_untraced = activity.neighbour_turns.covered(column);
    let alone = activity.alone.covered(column);

    let mut maybe_alone = 0;
    for process in gpu.processes.keys() {
        maybe_alone += activity.alone_while_others_are_lost(gpu, process, column);
    }

    let times = [
        (together, sharing.together_noun()),
        (overlap - together, sharing.contended_noun()),
        (held_by_untraced, "held by an untraced process"),
        (alone - maybe_alone, "alone"),
        (maybe_alone, "beside lost data"),
    ];
    shares_in_pixel(times, column)
}

/// One line for each of the first kernels that are in flight on the GPU at `time`.
pub fn in_flight_lines(analysis: &Analysis, gpu: GpuId, time: Ns) -> Vec<String> {
    let timeline = &analysis.timeline;
    let mut kernels = in_flight_at(analysis, time);
    kernels.retain(|kernel| kernel.gpu == gpu);

    let mut lines = Vec::new();
    for kernel in kernels.iter().take(MOST_KERNELS) {
        let process = &timeline.gpus[gpu].processes[kernel.process].title;
        let event = timeline.event(kernel.event);
        let name = cut_to(event.short_name(), LONGEST_KERNEL_NAME);
        lines.push(format!("{process} · {name}: {}", kernel.times_text()));
    }

    let kernel_count = kernels.len();
    if kernel_count > MOST_KERNELS {
        lines.push(format!(
            "Click for all {} in flight.",
            counted(kernel_count, "kernel")
        ));
    }
    lines
}
