//! Says where all of a span of time went, for one process on one GPU.
//!
//! Each nanosecond goes to the first of these parts that fits it:
//!
//! ```text
//! work in flight    another process (switched out) > compute > communication > copies
//! nothing in flight not traced > another process > input > synchronization > the rest of the gap
//! ```
//!
//! The rest of a short gap is the cost of getting the next launch out: it goes to synchronization
//! if the program waited for the GPU in that gap, and else to launches. The rest of a long gap is
//! other work on the CPU, as is any gap in a trace without calls.

use std::ops::{Index, IndexMut};

use strum::VariantArray;

use super::activity::SwitchedOut;
use super::indexes::Analysis;
use super::programs::{Place, Program};
use crate::model::{Intervals, MILLISECOND, Ns, Span};

/// A gap of this length is more than a framework needs between two launches.
pub const LONG_GAP: Ns = MILLISECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum BudgetPart {
    Compute,
    ExposedCommunication,
    ExposedCopies,
    Launches,
    Synchronization,
    Input,
    AnotherProcess,
    OtherIdle,
    /// Lost or not traced, which is never idle.
    Unknown,
}

impl BudgetPart {
    pub const ALL: &[Self] = Self::VARIANTS;
}

/// Its parts add up to the span that it is of.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget([Ns; BudgetPart::ALL.len()]);

impl Budget {
    pub fn total(&self) -> Ns {
        self.0.iter().sum()
    }

    pub fn add(&mut self, other: &Self) {
        for &part in BudgetPart::ALL {
            self[part] += other[part];
        }
    }
}

impl Index<BudgetPart> for Budget {
    type Output = Ns;

    fn index(&self, part: BudgetPart) -> &Ns {
        &self.0[part as usize]
    }
}

impl IndexMut<BudgetPart> for Budget {
    fn index_mut(&mut self, part: BudgetPart) -> &mut Ns {
        &mut self.0[part as usize]
    }
}

/// Makes the budgets of one process. Making it takes a walk over all the process's work.
pub struct Budgeter<'a> {
    program: &'a Program,
    has_calls: bool,
    compute: &'a Intervals,
    exposed_communication: &'a Intervals,
    switched_out: &'a SwitchedOut,
    busy: &'a Intervals,
    /// When it had a kernel, graph, copy or memset in flight.
    working: Intervals,
    traced: &'a Intervals,
    /// When any process had the GPU.
    occupied: &'a Intervals,
}

impl<'a> Budgeter<'a> {
    pub fn new(analysis: &'a Analysis, program: &'a Program, place: Place) -> Self {
        let activity = &analysis.activity[place.gpu];
        let own_work = analysis.own_work(place);
        let busy = &*activity.processes[place.process];

        Self {
            program,
            has_calls: program.has_calls(),
            compute: &own_work.compute,
            exposed_communication: &own_work.exposed_communication,
            switched_out: &activity.switched_out[place.process],
            busy,
            working: Intervals::any_of([busy, &own_work.copies]),
            traced: &analysis.timeline.gpus[place.gpu].traced,
            occupied: &activity.occupied,
        }
    }

    pub fn budget(&self, span: Span) -> Budget {
        let running =
            |work: &Intervals| work.covered(span) - self.switched_out.shared_time(work, span);

        let mut budget = Budget::default();
        budget[BudgetPart::Compute] = running(self.compute);
        budget[BudgetPart::ExposedCommunication] = running(self.exposed_communication);
        budget[BudgetPart::AnotherProcess] = self.switched_out.shared_time(self.busy, span);
        budget[BudgetPart::ExposedCopies] = self.working.covered(span) - self.busy.covered(span);

        // A gap that the span cuts is still judged by its whole length.
        let reach = span.padded(LONG_GAP);
        self.working.for_each_gap(reach, |gap| {
            self.add_idle(gap.clipped(span), self.cause_of_rest(gap), &mut budget);
        });
        budget
    }

    fn cause_of_rest(&self, gap: Span) -> BudgetPart {
        if !self.has_calls || gap.duration() >= LONG_GAP {
            BudgetPart::OtherIdle
        } else if self.program.waiting.covered(gap) > 0 {
            BudgetPart::Synchronization
        } else {
            BudgetPart::Launches
        }
    }

    fn add_idle(&self, idle: Span, cause_of_rest: BudgetPart, budget: &mut Budget) {
        if idle.duration() == 0 {
            return;
        }
        budget[BudgetPart::Unknown] += idle.duration() - self.traced.covered(idle);

        for traced in self.traced.clipped(idle) {
            let mut taken = traced.duration();
            self.occupied.for_each_gap(traced, |free| {
                taken -= free.duration();
                self.add_free(free, cause_of_rest, budget);
            });
            budget[BudgetPart::AnotherProcess] += taken;
        }
    }

    /// Adds a span in which nobody used the GPU.
    fn add_free(&self, free: Span, cause_of_rest: BudgetPart, budget: &mut Budget) {
        budget[BudgetPart::Input] += self.program.fetching.covered(free);

        self.program.fetching.for_each_gap(free, |rest| {
            let waiting = self.program.waiting.covered(rest);
            budget[BudgetPart::Synchronization] += waiting;
            budget[cause_of_rest] += rest.duration() - waiting;
        });
    }
}
