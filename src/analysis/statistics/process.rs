//! The totals of one process on one GPU in a range of time.

use super::counters::{CounterStatistics, counter_statistics};
use super::neighbours::{NeighbourCost, Slowdown, neighbour_costs, worst_slowdown};
use super::streams::{StreamStatistics, stream_statistics};
use super::waits::{Waits, waits};
use crate::analysis::activity::DemandStatistics;
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::analysis::tally::Tally;
use crate::harmonize::{Process, Timeline};
use crate::model::{EventKind, Intervals, Ns, Span};

#[derive(Debug, Default)]
pub struct ProcessStatistics {
    pub kernels: Tally,
    pub graphs: Tally,
    pub copies: Tally,
    pub memsets: Tally,

    /// The time with a kernel or graph in flight.
    pub busy: Ns,
    /// The part of `busy` with no other process in flight, and no untraced one on the GPU.
    pub alone: Ns,
    /// The part of `busy` in another's turn. Absent where no turn is known to be its own.
    pub switched_out: Option<Ns>,
    /// The time with a communication kernel in flight.
    pub communication: Ns,
    /// The part of `communication` with no other kernel of its own in flight.
    pub exposed_communication: Ns,
    /// The time with a copy or memset in flight.
    pub copying: Ns,
    /// The part of `copying` in which its own kernels were in flight too.
    pub copy_overlap: Ns,
    /// Whether its file cannot say which copies ran.
    pub lacks_copies: bool,

    /// In the order of the process's counters.
    pub counters: Vec<CounterStatistics>,
    pub streams: StreamStatistics,
    pub demand: Option<DemandStatistics>,
    pub waits: Option<Waits>,
    pub neighbours: Vec<NeighbourCost>,
    /// The neighbour that costs most, and by what ratio.
    pub slowdown: Option<Slowdown>,
}

impl ProcessStatistics {
    /// Adds the totals of another range. It names every field, so that a new one does not compile
    /// until it is added here or left out.
    pub(super) fn add(&mut self, other: Self) {
        let Self {
            kernels,
            graphs,
            copies,
            memsets,
            busy,
            alone,
            switched_out,
            communication,
            exposed_communication,
            copying,
            copy_overlap,
            lacks_copies,
            streams,
            demand,
            // These cannot be added up.
            counters: _,
            waits: _,
            neighbours: _,
            slowdown: _,
        } = other;

        self.kernels.add(kernels);
        self.graphs.add(graphs);
        self.copies.add(copies);
        self.memsets.add(memsets);
        self.busy += busy;
        self.alone += alone;
        self.communication += communication;
        self.exposed_communication += exposed_communication;
        self.copying += copying;
        self.copy_overlap += copy_overlap;
        self.lacks_copies |= lacks_copies;
        self.streams.add(streams);

        if let Some(time) = switched_out {
            *self.switched_out.get_or_insert(0) += time;
        }
        if let Some(demand) = demand {
            self.demand.get_or_insert_default().add(demand);
        }
    }
}

/// Leaves `alone` at zero, since that is added up for all of a GPU's processes at once.
pub fn process_statistics(analysis: &Analysis, place: Place, range: Span) -> ProcessStatistics {
    let timeline = &analysis.timeline;
    let gpu = &timeline.gpus[place.gpu];
    let activity = &analysis.activity[place.gpu];
    let id = place.process;

    let not_starved = time_not_starved(analysis, place);
    let (totals, (waits, neighbours)) = rayon::join(
        || process_totals(analysis, place, range),
        || {
            let waits = waits(timeline, gpu, activity, id, &not_starved, range);
            (waits, neighbour_costs(timeline, gpu, activity, id, range))
        },
    );

    ProcessStatistics {
        counters: counter_statistics(timeline, &gpu.processes[id].counters, range),
        waits,
        slowdown: worst_slowdown(&neighbours),
        neighbours,
        ..totals
    }
}

/// Only the counts and times of its work, which can be added up over several ranges.
pub fn process_totals(analysis: &Analysis, place: Place, range: Span) -> ProcessStatistics {
    let timeline = &analysis.timeline;
    let gpu = &timeline.gpus[place.gpu];
    let activity = &analysis.activity[place.gpu];
    let id = place.process;
    let process = &gpu.processes[id];
    let busy = &activity.processes[id];
    let own_work = analysis.own_work(place);
    let copies = &own_work.copies;

    let has_own_turns = !process.turns.tracks.is_empty() && !process.is_untraced_neighbour;
    let switched_out = if has_own_turns {
        Some(activity.switched_out[id].covered(range))
    } else {
        None
    };

    let sm_count = gpu.info.sm_count.unwrap_or(0);
    let ceiling = process.sm_ceiling(&gpu.info);
    let mut totals = ProcessStatistics {
        busy: busy.covered(range),
        switched_out,
        communication: own_work.communication.covered(range),
        exposed_communication: own_work.exposed_communication.covered(range),
        copying: copies.covered(range),
        copy_overlap: copies.shared_time(busy, range),
        lacks_copies: timeline.source(process.source()).lacks_copies(),
        streams: stream_statistics(timeline, process, range),
        demand: activity.demand[id].statistics(range, sm_count, ceiling),
        ..ProcessStatistics::default()
    };
    tally_events(&mut totals, timeline, process, range);
    totals
}

pub fn tally_events(
    totals: &mut ProcessStatistics,
    timeline: &Timeline,
    process: &Process,
    range: Span,
) {
    for &track in &process.tracks {
        let is_on_cpu = timeline.track(track).key.gpu.is_none();
        if is_on_cpu {
            continue;
        }

        let source = timeline.source(track.source);
        timeline.for_each_event(track, range, |event| {
            let tally = match source.event_type(event.type_id()).kind {
                EventKind::Kernel => &mut totals.kernels,
                EventKind::Graph => &mut totals.graphs,
                EventKind::Copy => &mut totals.copies,
                EventKind::Memset => &mut totals.memsets,
                EventKind::Call | EventKind::Range | EventKind::Turn => return,
            };
            tally.add(Tally::of_one(event.span.clipped(range).duration()));
        });
    }
}

/// A process that copies, or waits for its own work on another GPU, is not waiting for its CPU. Nor
/// is it known to be where its data is lost.
fn time_not_starved(analysis: &Analysis, place: Place) -> Intervals {
    let process = analysis.process(place);
    let mut parts = vec![&analysis.own_work(place).copies, &process.lost];

    let all_places = analysis.program_at(place).map(|program| &program.places);
    for &other in all_places.into_iter().flatten() {
        if other != place {
            parts.push(&analysis.activity[other.gpu].processes[other.process]);
            parts.push(&analysis.process(other).lost);
        }
    }
    Intervals::any_of(parts)
}
