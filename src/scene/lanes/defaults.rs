//! The title, height and first state of the lanes of GPUs, processes, plots and counters.

use super::folding::{Folding, MOST_OPEN_PROCESSES, Processes, Summaries, has_kernels};
use super::lane::{Content, Lane};
use crate::harmonize::{Gpu, Process};
use crate::model::{CounterRef, LaneKey, LaneSettings};
use crate::scene::counters::origin_of;
use crate::scene::owner::LaneOwner;
use crate::scene::plots::{PLOTS, Plot};
use crate::text::counted;

const GPU_HEIGHT: f32 = 28.0;
const PROCESS_HEIGHT: f32 = 26.0;
const OPEN_COUNTERS_HEIGHT: f32 = 22.0;
const COLLAPSED_COUNTERS_HEIGHT: f32 = 38.0;
const GPU_COUNTER_HEIGHT: f32 = 42.0;
const PROCESS_COUNTER_HEIGHT: f32 = 30.0;

// With more than these, lanes start collapsed so that they all fit on a screen.
const MOST_OPEN_SAMPLED_PROCESSES: usize = 4;
const MOST_GPUS_WITH_OPEN_COUNTERS: usize = 4;

const WORKERS_NUMBER: u16 = 4;

pub fn gpu_heading_key(gpu: &Gpu) -> LaneKey {
    if gpu.holds_workers() {
        LaneKey::Plot(WORKERS_NUMBER, None, None)
    } else {
        LaneKey::Gpu(gpu.key())
    }
}

pub fn gpu_heading(owner: LaneOwner, settings: &LaneSettings, folding: Folding) -> Lane {
    let gpu = owner.gpu();
    let key = gpu_heading_key(gpu);
    let mut lane = Lane::new(owner, key, Content::Gpu, &gpu.title, GPU_HEIGHT);
    lane.subtitle = gpu.description();

    // A GPU that was only sampled yields to those with kernels.
    let is_idle = !owner.activity().has_work() && owner.has_driver_samples();
    let yields = is_idle && has_kernels(owner.analysis) && folding.summaries != Summaries::All;
    let by_default = yields || folding.summaries == Summaries::None;

    // Collapsing all lanes leaves the GPUs open.
    let chosen = settings.collapsed.get(&key).copied();
    lane.collapsed = Some(chosen.unwrap_or(by_default));
    lane
}

/// The user's choice for the lane, or else for all lanes, or else the default.
pub fn is_collapsed(settings: &LaneSettings, key: LaneKey, by_default: bool) -> bool {
    let chosen = settings.collapsed.get(&key).copied();
    chosen.or(settings.all_collapsed).unwrap_or(by_default)
}

pub fn plot_lanes(owner: LaneOwner) -> Vec<Lane> {
    let plots = PLOTS.iter();
    plots.filter_map(|plot| plot_lane(owner, plot)).collect()
}

fn plot_lane(owner: LaneOwner, plot: &'static Plot) -> Option<Lane> {
    let heading = (plot.heading)(owner)?;
    let height = heading.height;

    let process_key = owner.process().map(|process| process.key);
    let key = (plot.key)(owner.gpu().key(), process_key);
    let mut lane = Lane::new(owner, key, Content::Plot(plot), heading.title, height);
    lane.subtitle = heading.subtitle.to_owned();
    lane.is_secondary = matches!(key, LaneKey::Servers(_));
    Some(lane)
}

/// The heading of `counters`, of which there is at least one.
pub fn counters_heading(
    owner: LaneOwner,
    counters: &[CounterRef],
    settings: &LaneSettings,
    folding: Folding,
) -> Lane {
    let timeline = owner.timeline();
    let key = LaneKey::Counters(owner.gpu().key());
    let first = counters[0];

    // A recording has a dozen counters, which would push its processes out of sight.
    let has_more_to_show =
        owner.activity().has_work() || timeline.source(first.source).is_recording();
    let is_one_of_many =
        owner.has_driver_samples() && timeline.gpus.len() > MOST_GPUS_WITH_OPEN_COUNTERS;
    let lacks_room = folding.summaries != Summaries::All;
    let by_default = has_more_to_show || is_one_of_many || lacks_room;
    let is_collapsed = is_collapsed(settings, key, by_default);

    let title = counted(counters.len(), "sampled counter");
    let mut lane = Lane::new(
        owner,
        key,
        Content::Counters(None),
        &title,
        OPEN_COUNTERS_HEIGHT,
    );
    lane.collapsed = Some(is_collapsed);
    if is_collapsed {
        lane.content = Content::Counters(Some(first));
        lane.subtitle = format!("showing {}", timeline.counter(first).info.name);
        lane.height = COLLAPSED_COUNTERS_HEIGHT;
    }
    lane
}

pub fn process_heading(
    owner: LaneOwner,
    process: &Process,
    settings: &LaneSettings,
    folding: Folding,
) -> Lane {
    let gpu = owner.gpu();
    let key = LaneKey::Process(gpu.key(), process.key);
    let title = process.short_name().unwrap_or(&process.title);
    let mut lane = Lane::new(owner, key, Content::Process, title, PROCESS_HEIGHT);
    lane.subtitle = process_subtitle(owner, process);

    // Beside kernel lanes, or on a busy desktop, a process that was only sampled needs just its
    // band.
    let has_more_to_show =
        owner.activity().has_work() || gpu.processes.len() > MOST_OPEN_SAMPLED_PROCESSES;
    let is_minor = has_more_to_show && process.tracks.is_empty() && !is_notable_neighbour(owner);
    let is_one_of_many_workers =
        process.worker.is_some() && gpu.processes.len() > MOST_OPEN_PROCESSES;
    let is_compared = process.worker.is_none() && !owner.timeline().runs.is_empty();
    let is_crowded =
        folding.processes == Processes::Collapsed || is_one_of_many_workers || is_compared;
    if process.has_events() || !process.counters.is_empty() {
        lane.collapsed = Some(is_collapsed(settings, key, is_crowded || is_minor));
    }
    lane
}

pub fn counter_lane(owner: LaneOwner, id: CounterRef) -> Lane {
    let timeline = owner.timeline();
    let key = LaneKey::Counter(id.source, id.counter);
    let name = &timeline.counter(id).info.name;
    let height = if owner.is_process() {
        PROCESS_COUNTER_HEIGHT
    } else {
        GPU_COUNTER_HEIGHT
    };
    let mut lane = Lane::new(owner, key, Content::Counter(id), name, height);
    lane.subtitle = origin_of(timeline, id);
    lane
}

pub fn is_notable_neighbour(owner: LaneOwner) -> bool {
    let untraced = &owner.sharing().untraced;
    if !untraced.is_notable {
        return false;
    }

    let neighbours = untraced.main_neighbours();
    neighbours
        .iter()
        .any(|neighbour| Some(neighbour.process) == owner.process_id)
}

fn process_subtitle(owner: LaneOwner, process: &Process) -> String {
    let mut parts = Vec::new();
    if let Some(worker) = &process.worker {
        parts.extend(worker.host.clone());
    }
    // Without a name, its title has the task.
    if let Some(task) = process.task
        && process.name.is_some()
    {
        parts.push(task.to_string());
    }
    if let Some(rank) = process.rank {
        parts.push(format!("rank {rank}"));
    }
    // A process without a name has its pid as its title. Beside a task there is no room for one.
    if let Some(pid) = process.pid
        && process.name.is_some()
        && process.task.is_none()
    {
        parts.push(format!("pid {pid}"));
    }
    if process.is_untraced_neighbour && !is_notable_neighbour(owner) {
        parts.push("not traced".into());
    }
    parts.join(" · ")
}
