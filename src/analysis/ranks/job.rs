//! Finds the processes that are the ranks of one job.

use std::collections::{BTreeMap, BTreeSet};

use typed_index_collections::TiVec;

use super::matching::{Collective, match_collectives};
use super::operations::{Operation, operations_of};
use crate::analysis::activity::{GpuActivity, OwnWork};
use crate::analysis::meanings::Meanings;
use crate::analysis::programs::{Place, Program, ProgramId};
use crate::analysis::steps::Steps;
use crate::harmonize::{GpuId, ProcessId, RunId, Timeline};
use crate::model::{Intervals, MINUTE, Ns, Span};

/// No clocks are further apart than this, so traces that are cannot be of one job.
const WIDEST_CLOCK_GAP: Ns = MINUTE;

pub struct Job {
    /// Two or more, in the order of their numbers.
    pub ranks: Vec<Rank>,
    /// How many ranks the job had, if a trace says so.
    pub world_size: Option<u32>,
    pub collectives: Vec<Collective>,
    /// How many parts of collectives have no match on another rank.
    pub unmatched_count: usize,
}

pub struct Rank {
    pub program: ProgramId,
    pub place: Place,
    /// Absent where no file gives it, or where the process drives several GPUs.
    pub number: Option<u32>,
    /// When it had joined a collective that another rank had yet to join, and ran no other kernel.
    pub exposed_waiting: Intervals,
}

impl Job {
    /// How many of the job's ranks are not open.
    pub fn absent_rank_count(&self) -> usize {
        let world_size = self.world_size.unwrap_or(0) as usize;
        world_size.saturating_sub(self.ranks.len())
    }
}

/// Gives at most one job for each run.
pub fn jobs(
    timeline: &Timeline,
    activity: &TiVec<GpuId, GpuActivity>,
    own_work: &TiVec<GpuId, TiVec<ProcessId, OwnWork>>,
    meanings: &Meanings,
    programs: &TiVec<ProgramId, Program>,
    all_steps: &[Steps],
) -> Vec<Job> {
    let mut jobs = Vec::new();

    for mut ranks in ranks_by_run(timeline, own_work, programs).into_values() {
        ranks.sort_by_key(|rank| (rank.number, rank.place));
        if !could_be_one_job(timeline, programs, &ranks) {
            continue;
        }

        // Steps tell collectives apart only if every rank has them.
        let steps_of = |rank: &Rank| all_steps.iter().find(|steps| steps.place == rank.place);
        let has_all_steps = ranks.iter().all(|rank| steps_of(rank).is_some());

        let mut operations = Vec::new();
        for rank in &ranks {
            let program = &programs[rank.program];
            let roles = meanings.roles(program.source);
            let steps = steps_of(rank).filter(|_| has_all_steps);
            let activity = &activity[rank.place.gpu];
            operations.push(operations_of(
                timeline, activity, roles, program, rank.place, steps,
            ));
        }

        forget_unshared_step_names(&mut operations);

        let part_count: usize = operations.iter().map(Vec::len).sum();
        let collectives = match_collectives(operations, is_one_clock(timeline, programs, &ranks));
        let matched_count: usize = collectives.iter().map(|it| it.members.len()).sum();
        add_waiting(&mut ranks, &collectives, own_work);

        jobs.push(Job {
            world_size: world_size_of(timeline, &programs[ranks[0].program]),
            ranks,
            collectives,
            unmatched_count: part_count - matched_count,
        });
    }
    jobs
}

/// A rank has a number, or else communication kernels.
fn ranks_by_run(
    timeline: &Timeline,
    own_work: &TiVec<GpuId, TiVec<ProcessId, OwnWork>>,
    programs: &TiVec<ProgramId, Program>,
) -> BTreeMap<RunId, Vec<Rank>> {
    let mut by_run = BTreeMap::<RunId, Vec<Rank>>::new();

    for (id, program) in programs.iter_enumerated() {
        let work_of = |place: &Place| &own_work[place.gpu][place.process];
        let mut places = program.places.clone();
        places.retain(|place| !work_of(place).communication.is_empty());

        let first = program.places[0];
        let number = timeline.gpus[first.gpu].processes[first.process].rank;
        if places.is_empty() && number.is_some() {
            let all = program.places.iter();
            places.extend(all.max_by_key(|place| work_of(place).compute.total()));
        }

        for &place in &places {
            let ranks = by_run.entry(timeline.gpus[place.gpu].run).or_default();
            ranks.push(Rank {
                program: id,
                place,
                number: number.filter(|_| places.len() == 1),
                exposed_waiting: Intervals::default(),
            });
        }
    }
    by_run
}

/// Files of different runs are often opened together. Those repeat a rank, differ in the size of
/// their jobs, or lie far apart.
fn could_be_one_job(
    timeline: &Timeline,
    programs: &TiVec<ProgramId, Program>,
    ranks: &[Rank],
) -> bool {
    let numbers: Vec<_> = ranks.iter().filter_map(|rank| rank.number).collect();
    let has_repeat = numbers.windows(2).any(|pair| pair[0] == pair[1]);

    let mut world_sizes = BTreeSet::new();
    let mut last_start = Ns::MIN;
    let mut first_end = Ns::MAX;
    for rank in ranks {
        let program = &programs[rank.program];
        world_sizes.extend(world_size_of(timeline, program));

        let bounds = timeline.sources[&program.source].bounds();
        last_start = last_start.max(bounds.start);
        first_end = first_end.min(bounds.end);
    }

    let are_near = last_start.saturating_sub(first_end) <= WIDEST_CLOCK_GAP;
    ranks.len() > 1 && !has_repeat && world_sizes.len() <= 1 && are_near
}

fn world_size_of(timeline: &Timeline, program: &Program) -> Option<u32> {
    let place = program.places[0];
    timeline.gpus[place.gpu].processes[place.process].world_size
}

/// Whether the ranks are known to have been timed by one host.
fn is_one_clock(timeline: &Timeline, programs: &TiVec<ProgramId, Program>, ranks: &[Rank]) -> bool {
    let first = programs[ranks[0].program].source;
    let first_host = &timeline.source(first).metadata.host;

    ranks.iter().all(|rank| {
        let source = programs[rank.program].source;
        let alignment = &timeline.sources[&source].alignment;
        let is_same_host =
            first_host.is_some() && timeline.source(source).metadata.host == *first_host;
        source == first || (is_same_host && alignment.shift == 0 && !alignment.is_guess())
    })
}

/// A name such as `step 5 of rank 0` would keep every collective from its match.
fn forget_unshared_step_names(operations: &mut [Vec<Operation>]) {
    let names_of = |own: &[Operation]| -> BTreeSet<String> {
        own.iter()
            .filter_map(|it| it.key.step_name.clone())
            .collect()
    };

    let first = names_of(&operations[0]);
    if operations
        .iter()
        .any(|own| names_of(own).is_disjoint(&first))
    {
        for operation in operations.iter_mut().flatten() {
            operation.key.step_name = None;
        }
    }
}

fn add_waiting(
    ranks: &mut [Rank],
    collectives: &[Collective],
    own_work: &TiVec<GpuId, TiVec<ProcessId, OwnWork>>,
) {
    let mut waits = vec![Vec::new(); ranks.len()];
    for collective in collectives {
        let transfer = collective.transfer();
        for member in &collective.members {
            waits[member.rank].push(Span::new(member.span.start, member.span.end - transfer));
        }
    }

    for (rank, waits) in ranks.iter_mut().zip(waits) {
        let exposed = &own_work[rank.place.gpu][rank.place.process].exposed_communication;
        rank.exposed_waiting = Intervals::covering(waits).intersection(exposed);
    }
}
