//! The GPU work of a program, by the thread and the time of the call that launched it.

use typed_index_collections::TiVec;

use super::program::{Place, Program, ThreadId};
use crate::analysis::activity::GpuActivity;
use crate::analysis::tally::Tally;
use crate::harmonize::{GpuId, Timeline};
use crate::model::{EventKind, EventRef, Ns, Span};

/// Running totals are kept after each this many launches.
const CHECKPOINT_SPACING: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// When the call began.
    pub called: Ns,
    pub work: EventRef,
    pub kind: EventKind,
    /// The part of the work that lies in the range that was asked for.
    pub span: Span,
    pub gpu: GpuId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WorkTotals {
    pub kernels: Tally,
    pub graphs: Tally,
    /// Memsets are among them.
    pub copies: Tally,
}

impl WorkTotals {
    /// The summed durations of all of it.
    pub fn time(&self) -> Ns {
        let running = self.kernels.sum.saturating_add(self.graphs.sum);
        running.saturating_add(self.copies.sum)
    }

    pub fn count(&self) -> u64 {
        self.kernels.count + self.graphs.count + self.copies.count
    }

    #[inline]
    pub fn add_work(&mut self, kind: EventKind, span: Span) {
        let tally = match kind {
            EventKind::Kernel => &mut self.kernels,
            EventKind::Graph => &mut self.graphs,
            _ => &mut self.copies,
        };
        tally.add(Tally::of_one(span.duration()));
    }

    pub fn add(&mut self, other: Self) {
        self.kernels.add(other.kernels);
        self.graphs.add(other.graphs);
        self.copies.add(other.copies);
    }

    fn without(self, earlier: Self) -> Self {
        Self {
            kernels: self.kernels.without(earlier.kernels),
            graphs: self.graphs.without(earlier.graphs),
            copies: self.copies.without(earlier.copies),
        }
    }
}

#[derive(Clone, Default)]
pub struct ThreadLaunches {
    /// In the order of their calls.
    launches: Vec<Launch>,
    checkpoints: Vec<WorkTotals>,
}

impl ThreadLaunches {
    pub fn all(&self) -> &[Launch] {
        &self.launches
    }

    /// The launches whose calls begin in `span`.
    pub fn called_in(&self, span: Span) -> &[Launch] {
        &self.launches[self.count_before(span.start)..self.count_before(span.end)]
    }

    pub fn total_in(&self, span: Span) -> WorkTotals {
        let earlier = self.total_before(span.start);
        self.total_before(span.end).without(earlier)
    }

    fn count_before(&self, time: Ns) -> usize {
        self.launches.partition_point(|launch| launch.called < time)
    }

    fn total_before(&self, time: Ns) -> WorkTotals {
        let count = self.count_before(time);
        let checkpoint = count / CHECKPOINT_SPACING;

        let mut total = self.checkpoints[checkpoint];
        for launch in &self.launches[checkpoint * CHECKPOINT_SPACING..count] {
            total.add_work(launch.kind, launch.span);
        }
        total
    }

    fn index(&mut self) {
        self.launches
            .sort_by_key(|launch| (launch.called, launch.span.start));

        let mut total = WorkTotals::default();
        self.checkpoints.push(total);
        for launches in self.launches.chunks(CHECKPOINT_SPACING) {
            for launch in launches {
                total.add_work(launch.kind, launch.span);
            }
            self.checkpoints.push(total);
        }
    }
}

/// The work that is in flight at some time in a range, whenever it was launched.
pub struct LaunchedWork {
    /// Only the threads that launched some of it.
    pub by_thread: Vec<(ThreadId, ThreadLaunches)>,
    /// The work whose call the trace does not have.
    pub without_call: WorkTotals,
    pub total: WorkTotals,
}

impl LaunchedWork {
    pub fn new(
        timeline: &Timeline,
        activity: &TiVec<GpuId, GpuActivity>,
        program: &Program,
        range: Span,
    ) -> Self {
        let mut threads = TiVec::from(vec![ThreadLaunches::default(); program.threads.len()]);
        let mut without_call = WorkTotals::default();
        let mut total = WorkTotals::default();
        let source = timeline.source(program.source);

        for &Place { gpu, process } in &program.places {
            let range = timeline.within_extract_of(&timeline.gpus[gpu], range);
            let mut calls = activity[gpu].launches[process].finder(timeline);

            for &track in &timeline.gpus[gpu].processes[process].tracks {
                if timeline.track(track).key.kind.stream().is_none() {
                    continue;
                }

                timeline.for_each_event(track, range, |found| {
                    let kind = source.event_type(found.type_id()).kind;
                    let span = found.span.clipped(range);
                    total.add_work(kind, span);

                    if let Some(call) = calls.find(found.correlation())
                        && let Some(thread) = program.thread_of(timeline, call.event.track)
                    {
                        let launches: &mut ThreadLaunches = &mut threads[thread];
                        launches.launches.push(Launch {
                            called: call.span.start,
                            work: found.reference,
                            kind,
                            span,
                            gpu,
                        });
                    } else {
                        without_call.add_work(kind, span);
                    }
                });
            }
        }

        let mut by_thread: Vec<_> = threads.into_iter_enumerated().collect();
        by_thread.retain(|(_, thread)| !thread.launches.is_empty());
        for (_, thread) in &mut by_thread {
            thread.index();
        }

        Self {
            by_thread,
            without_call,
            total,
        }
    }

    /// What the calls of all threads that begin in `span` launched.
    pub fn total_in(&self, span: Span) -> WorkTotals {
        let mut total = WorkTotals::default();
        for (_, thread) in &self.by_thread {
            total.add(thread.total_in(span));
        }
        total
    }

    /// From the first of the calls to just after the last.
    pub fn call_times(&self) -> Option<Span> {
        let launches = self.by_thread.iter().flat_map(|(_, thread)| thread.all());
        Span::hull_of(launches.map(|launch| Span::new(launch.called, launch.called + 1)))
    }
}
