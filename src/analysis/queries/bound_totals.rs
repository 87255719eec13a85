//! Sums a trace's kernel time by what bounds it, and the rest by why nothing is known.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::event_scope::EventScope;
use super::kernel_table::KernelRow;
use crate::analysis::activity::work_tracks;
use crate::analysis::bounds::{Bound, KernelMatch, Mismatch, ProfiledRef, UncheckedGpu};
use crate::analysis::durations::TimedEvent;
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::model::{EventRef, EventTypeId, NameId, Ns};

/// The executions of one kernel with one launch shape, in one process.
#[derive(Clone, Debug)]
pub struct TypeTime {
    pub place: Place,
    pub type_id: EventTypeId,
    /// Of the parts inside the range.
    pub time: Ns,
    pub longest: EventRef,
    pub outcome: Result<KernelMatch, Mismatch>,
}

/// The kernel time that is unmatched for one kind of reason.
pub struct Unmatched {
    pub time: Ns,
    /// The kernel with the most of that time, and its own reason.
    pub example: EventRef,
    pub mismatch: Mismatch,
}

/// What is known of a row of the Kernels table, which has all launch shapes of its kernel.
pub struct RowBound {
    /// Of the matched shape with the most time. With none, why the one with the most time is not.
    pub outcome: Result<KernelMatch, Mismatch>,
    pub matched: Ns,
    /// The part of `matched` that has the bound of `outcome`.
    pub with_bound: Ns,
}

/// Each list has the most time first.
#[derive(Default)]
pub struct KernelBounds {
    pub total: Ns,
    pub matched: Ns,
    /// The part of `matched` whose GPU went unchecked, and why that of its heaviest kernel did.
    pub unchecked: Ns,
    pub unchecked_gpu: Option<UncheckedGpu>,
    pub by_bound: Vec<(Bound, Ns)>,
    pub unmatched: Vec<Unmatched>,
    pub by_profiled: FxHashMap<ProfiledRef, Ns>,
    rows: FxHashMap<(Place, NameId), RowBound>,
}

impl TypeTime {
    /// The most time comes first. There are none where no report is open.
    pub fn of_process(analysis: &Analysis, place: Place, scope: &EventScope) -> Vec<Self> {
        let timeline = &analysis.timeline;
        if timeline.ncu_reports.is_empty() || timeline.is_overview() {
            return Vec::new();
        }

        let process = analysis.process(place);
        let range = timeline.within_extract_of(&timeline.gpus[place.gpu], scope.range);
        let mut by_type = FxHashMap::<EventTypeId, (Ns, TimedEvent)>::default();

        for track in work_tracks(timeline, process) {
            timeline.for_each_event(track, range, |found| {
                if !scope.admits(found.reference) {
                    return;
                }

                let execution = TimedEvent {
                    duration: found.span.duration(),
                    event: found.reference,
                };
                let (time, longest) = by_type.entry(found.type_id()).or_insert((0, execution));
                add_to(time, found.span.clipped(range).duration());
                *longest = execution.max(*longest);
            });
        }

        let matches = &analysis.kernel_matches;
        let mut types = Vec::new();
        for (type_id, (time, longest)) in by_type {
            if let Some(outcome) = matches.of_type(place.gpu, process.source(), type_id) {
                types.push(Self {
                    place,
                    type_id,
                    time,
                    longest: longest.event,
                    outcome: outcome.clone(),
                });
            }
        }
        types.sort_by_key(|kernel| (Reverse(kernel.time), kernel.longest));
        types
    }
}

impl KernelBounds {
    /// There are none where no report is open.
    pub fn new(analysis: &Analysis, scope: &EventScope) -> Option<Self> {
        let timeline = &analysis.timeline;
        if timeline.ncu_reports.is_empty() {
            return None;
        }

        let mut types = Vec::new();
        for (gpu, described) in timeline.gpus.iter_enumerated() {
            for process in described.processes.keys() {
                types.extend(TypeTime::of_process(
                    analysis,
                    Place { gpu, process },
                    scope,
                ));
            }
        }
        types.sort_by_key(|kernel| (Reverse(kernel.time), kernel.longest));

        let mut bounds = Self {
            by_bound: times_by_bound(&types),
            unmatched: times_by_mismatch(&types),
            ..Self::default()
        };
        for kernel in &types {
            bounds.add(kernel, timeline.event(kernel.longest).event_type.name);
        }
        Some(bounds)
    }

    pub fn of_row(&self, row: &KernelRow) -> Option<&RowBound> {
        let place = Place {
            gpu: row.gpu,
            process: row.process,
        };
        self.rows.get(&(place, row.name))
    }

    /// The kernels must come with the most time first.
    fn add(&mut self, kernel: &TypeTime, name: NameId) {
        add_to(&mut self.total, kernel.time);

        let row = self.rows.entry((kernel.place, name));
        let row = row.or_insert_with(|| RowBound {
            outcome: kernel.outcome.clone(),
            matched: 0,
            with_bound: 0,
        });
        let Ok(found) = kernel.outcome else {
            return;
        };

        if row.outcome.is_err() {
            row.outcome = Ok(found);
        }
        if row.bound() == Some(found.bound) {
            add_to(&mut row.with_bound, kernel.time);
        }
        if let Some(why) = found.unchecked_gpu {
            self.unchecked_gpu.get_or_insert(why);
            add_to(&mut self.unchecked, kernel.time);
        }
        add_to(&mut row.matched, kernel.time);
        add_to(&mut self.matched, kernel.time);
        add_to(
            self.by_profiled.entry(found.profiled).or_default(),
            kernel.time,
        );
    }
}

impl RowBound {
    pub fn bound(&self) -> Option<Bound> {
        Some(self.outcome.as_ref().ok()?.bound)
    }

    /// Whether it has a bound that holds for only part of the row's `total`.
    pub fn is_partial(&self, total: Ns) -> bool {
        self.outcome.is_ok() && self.with_bound < total
    }
}

fn times_by_bound(types: &[TypeTime]) -> Vec<(Bound, Ns)> {
    let mut times = IndexMap::<Bound, Ns>::new();
    for kernel in types {
        if let Ok(found) = kernel.outcome {
            add_to(times.entry(found.bound).or_default(), kernel.time);
        }
    }

    times.sort_by_key(|_, &time| Reverse(time));
    times.into_iter().collect()
}

fn times_by_mismatch(types: &[TypeTime]) -> Vec<Unmatched> {
    let mut by_kind = IndexMap::<&str, Unmatched>::new();
    for kernel in types {
        if let Err(mismatch) = &kernel.outcome {
            let unmatched = by_kind.entry(mismatch.key()).or_insert_with(|| Unmatched {
                time: 0,
                example: kernel.longest,
                mismatch: mismatch.clone(),
            });
            add_to(&mut unmatched.time, kernel.time);
        }
    }

    by_kind.sort_by_key(|_, unmatched| Reverse(unmatched.time));
    by_kind.into_values().collect()
}

fn add_to(total: &mut Ns, time: Ns) {
    *total = total.saturating_add(time);
}
