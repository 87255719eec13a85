//! The [`Analysis`]: a timeline, and all that is computed once for it.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

use super::activity::{CapStack, GpuActivity, OwnWork, time_with_several_streams};
use super::bounds::KernelMatches;
use super::kernel_mix::KernelMix;
use super::meanings::Meanings;
use super::process_labels::{ProcessLabels, process_labels};
use super::programs::{LaunchedWork, Place, Program, ProgramId, programs};
use super::ranks::{Job, Rank, jobs};
use super::sharing::{Sharing, judge_gpu, judge_pairs, time_together};
use super::structure::Structure;
use crate::harmonize::{Gpu, GpuId, Process, ProcessId, Sources, Timeline, harmonize};
use crate::model::{Declarations, Intervals, ProcessKey, Span, TrackRef};

/// A timeline with the indexes that drawing and measuring it need.
pub struct Analysis {
    pub timeline: Timeline,
    pub activity: TiVec<GpuId, GpuActivity>,
    pub caps: TiVec<GpuId, CapStack>,
    /// The verdicts over the whole timeline.
    pub sharing: TiVec<GpuId, Sharing>,
    /// What each process is called in every run of a comparison. Empty without a comparison.
    pub process_labels: ProcessLabels,
    pub meanings: Meanings,
    /// Empty without a report of Nsight Compute.
    pub kernel_matches: KernelMatches,
    pub programs: TiVec<ProgramId, Program>,
    program_ids: FxHashMap<ProcessKey, ProgramId>,
    own_work: TiVec<GpuId, TiVec<ProcessId, OwnWork>>,
    step_name: Option<String>,
    structure: OnceLock<Structure>,
    kernel_mix: OnceLock<KernelMix>,
}

impl Analysis {
    pub fn new(sources: &Sources, declarations: &Declarations) -> Self {
        let timeline = harmonize(sources, declarations);
        let gpus = &timeline.gpus.raw;

        let activity: Vec<_> = gpus
            .par_iter()
            .map(|gpu| activity_of(&timeline, gpu))
            .collect();
        let sharing: Vec<_> = gpus
            .par_iter()
            .zip(&activity)
            .map(|(gpu, activity)| overall_sharing(&timeline, gpu, activity))
            .collect();
        let caps = gpus.iter().map(CapStack::new).collect();

        let process_labels = if timeline.runs.is_empty() {
            ProcessLabels::new()
        } else {
            process_labels(&timeline)
        };

        let meanings = Meanings::new(&timeline, &declarations.categories);
        let (programs, own_work) = rayon::join(
            || programs(&timeline, &meanings),
            || own_work_of(&timeline, &meanings, &activity),
        );

        Self {
            kernel_matches: KernelMatches::new(&timeline),
            timeline,
            activity: activity.into(),
            caps,
            sharing: sharing.into(),
            process_labels,
            meanings,
            program_ids: programs
                .iter_enumerated()
                .map(|(id, it)| (it.key, id))
                .collect(),
            programs,
            own_work,
            step_name: declarations.step_name.clone(),
            structure: OnceLock::new(),
            kernel_mix: OnceLock::new(),
        }
    }

    /// Makes all that is otherwise made on first use, so that no frame of the window has to.
    pub fn prepare_for_drawing(&self) {
        self.structure();
        self.kernel_mix();
        for place in self.places() {
            self.stream_overlap(place);
        }
    }

    pub fn kernel_mix(&self) -> &KernelMix {
        self.kernel_mix
            .get_or_init(|| KernelMix::new(&self.timeline, &self.meanings))
    }

    /// The one process with work on a GPU, unless an untraced one has notable turns there.
    pub fn sole_worker(&self, gpu: GpuId) -> Option<Place> {
        let all = self.activity[gpu].processes.iter_enumerated();
        let mut workers = all.filter(|(_, busy)| !busy.is_empty());

        let (process, _) = workers.next()?;
        if workers.next().is_some() || self.sharing[gpu].untraced.is_notable {
            return None;
        }
        Some(Place { gpu, process })
    }

    /// Whether reports of Nsight Compute are open, and no trace with kernels to join them to.
    pub fn has_only_profiled_kernels(&self) -> bool {
        !self.timeline.ncu_reports.is_empty() && !self.activity.iter().any(GpuActivity::has_work)
    }

    /// Whether several processes, traced or not, used any one GPU.
    pub fn has_shared_gpu(&self) -> bool {
        let mut gpus = self.activity.iter_enumerated();
        gpus.any(|(gpu, activity)| activity.has_work() && self.sole_worker(gpu).is_none())
    }

    /// Every process that has events, on each GPU that it uses.
    pub fn places(&self) -> impl Iterator<Item = Place> + '_ {
        self.programs
            .iter()
            .flat_map(|program| &program.places)
            .copied()
    }

    pub fn process(&self, place: Place) -> &Process {
        &self.timeline.gpus[place.gpu].processes[place.process]
    }

    /// A process without events is no program.
    pub fn program_at(&self, place: Place) -> Option<&Program> {
        let id = self.program_ids.get(&self.process(place).key)?;
        Some(&self.programs[*id])
    }

    pub fn program_of(&self, track: TrackRef) -> Option<ProgramId> {
        let key = ProcessKey::Traced {
            source: track.source,
            process: self.timeline.track(track).key.process?,
        };
        self.program_ids.get(&key).copied()
    }

    pub fn own_work(&self, place: Place) -> &OwnWork {
        &self.own_work[place.gpu][place.process]
    }

    pub fn stream_overlap(&self, place: Place) -> &Intervals {
        let overlap = &self.own_work(place).stream_overlap;
        overlap.get_or_init(|| time_with_several_streams(&self.timeline, self.process(place)))
    }

    /// From the first start of a process's kernels and copies in the range to their last end.
    pub fn work_span(&self, place: Place, range: Span) -> Option<Span> {
        let busy = &*self.activity[place.gpu].processes[place.process];
        let parts = [busy, &self.own_work(place).copies];
        Span::hull_of(parts.iter().filter_map(|part| part.bounds_in(range)))
    }

    pub fn launched_work(&self, program: ProgramId, range: Span) -> LaunchedWork {
        LaunchedWork::new(
            &self.timeline,
            &self.activity,
            &self.programs[program],
            range,
        )
    }

    /// Nothing in here may wait for the thread pool, whose threads may be waiting for this.
    pub fn structure(&self) -> &Structure {
        self.structure.get_or_init(|| {
            let Self {
                timeline,
                activity,
                meanings,
                programs,
                ..
            } = self;

            let mut structure = Structure::default();
            if timeline.is_overview() {
                return structure;
            }

            for program in programs.iter_enumerated().filter(|(_, it)| it.has_ranges()) {
                let step_name = self.step_name.as_deref();
                structure.add_program(timeline, activity, meanings, program, step_name);
            }
            structure.jobs = jobs(
                timeline,
                activity,
                &self.own_work,
                meanings,
                programs,
                &structure.steps,
            );
            structure
        })
    }

    /// It costs nothing where no two processes could be ranks.
    pub fn jobs(&self) -> &[Job] {
        let mut possible_ranks = self.places().filter(|&place| {
            self.process(place).rank.is_some() || !self.own_work(place).communication.is_empty()
        });

        match possible_ranks.nth(1) {
            Some(_) => &self.structure().jobs,
            None => &[],
        }
    }

    /// `rank 3`, or the process with its GPU where no file gives the number.
    pub fn rank_name(&self, rank: &Rank) -> String {
        match rank.number {
            Some(number) => format!("rank {number}"),
            None => self.timeline.title_of(
                &self.timeline.gpus[rank.place.gpu],
                self.process(rank.place),
            ),
        }
    }

    /// The verdict on a GPU in a part of the time, without the cost of its statistics.
    pub fn sharing_in(&self, gpu: GpuId, range: Span) -> Sharing {
        let timeline = &self.timeline;
        judge_gpu(timeline, &timeline.gpus[gpu], &self.activity[gpu], range)
    }
}

/// The time together follows from the verdicts on pairs, which need the rest of the activity.
fn activity_of(timeline: &Timeline, gpu: &Gpu) -> GpuActivity {
    let mut activity = GpuActivity::new(timeline, gpu);
    let (pairs, _) = judge_pairs(timeline, gpu, &activity, Span::ALL);
    activity.together = time_together(timeline, gpu, &activity, &pairs);
    activity
}

fn overall_sharing(timeline: &Timeline, gpu: &Gpu, activity: &GpuActivity) -> Sharing {
    let range = timeline.within_extract_of(gpu, Span::ALL);
    judge_gpu(timeline, gpu, activity, range)
}

fn own_work_of(
    timeline: &Timeline,
    meanings: &Meanings,
    activity: &[GpuActivity],
) -> TiVec<GpuId, TiVec<ProcessId, OwnWork>> {
    let mut by_gpu = TiVec::new();
    for (gpu, activity) in timeline.gpus.iter().zip(activity) {
        let processes = gpu.processes.raw.par_iter().zip(&activity.processes.raw);
        let own_work: Vec<_> = processes
            .map(|(process, busy)| OwnWork::new(timeline, meanings, process, busy))
            .collect();
        by_gpu.push(own_work.into());
    }
    by_gpu
}
