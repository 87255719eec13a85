//! A process's pace beside the one that it is compared with, and the words for both.

use crate::simulate::{Mode, Pace, SteadyPace};
use crate::text::{counted, duration, quantity};
use crate::ui::state::{PinnedRun, Simulated};

#[derive(Clone, Copy, PartialEq)]
pub enum ReferenceKind {
    Pinned,
    TimeSliced,
}

impl ReferenceKind {
    /// A time-sliced scenario has nothing to be compared with, unless a run is pinned.
    pub fn of(simulated: &Simulated, pinned: Option<&PinnedRun>) -> Option<Self> {
        if pinned.is_some() {
            return Some(Self::Pinned);
        }

        let is_time_sliced = simulated.scenario.mode == Mode::TimeSliced;
        (!is_time_sliced && simulated.baseline.is_some()).then_some(Self::TimeSliced)
    }
}

#[derive(Clone, Copy)]
pub struct ComparedPace<'a> {
    pub pace: &'a Pace,
    kind: Option<ReferenceKind>,
    /// Absent also for a process that was added after the run was pinned.
    reference: Option<&'a Pace>,
}

impl<'a> ComparedPace<'a> {
    pub fn new(simulated: &'a Simulated, pinned: Option<&'a PinnedRun>, process: usize) -> Self {
        let kind = ReferenceKind::of(simulated, pinned);

        let reference = match (pinned, &simulated.baseline) {
            (Some(pinned), _) => pinned.pace_of(&simulated.scenario.processes[process].name),
            (None, Some(baseline)) if kind.is_some() => baseline.get(process),
            (None, _) => None,
        };
        Self {
            pace: &simulated.paces[process],
            kind,
            reference,
        }
    }

    pub fn steady_reference(self) -> Option<SteadyPace> {
        self.reference?.lasting()
    }

    /// As in `120/s (1.50×)`.
    pub fn rate_text(self) -> String {
        let Some(steady) = self.pace.lasting() else {
            return self.pace.lack_of_rate().to_owned();
        };

        let rate = rate_text(steady);
        match self.steady_reference() {
            Some(reference) => {
                let ratio = steady.steps_per_second / reference.steps_per_second;
                format!("{rate} ({ratio:.2}×)")
            }
            None => rate,
        }
    }

    /// As in `Each step: 8.00 ms (7.50 ms to 9.10 ms)`.
    pub fn times_text(self, steady: SteadyPace) -> String {
        format!("Each {}: {}", self.pace.step_name, spread_text(steady))
    }

    /// There is none unless a run is pinned.
    pub fn before_text(self) -> Option<String> {
        if self.kind != Some(ReferenceKind::Pinned) {
            return None;
        }

        match self.reference {
            Some(reference) => Some(format!("Before: {}", pace_text(reference))),
            None => Some("It was not there before.".to_owned()),
        }
    }

    pub fn details_text(self) -> String {
        let mut text = match (self.pace.failure, self.pace.steady) {
            (Some(failure), _) => format!("It has no rate: {failure}."),
            (None, Some(steady)) => method_text(self.pace.measured_steps, steady),
            (None, None) => Pace::remedy_for_too_few_steps(),
        };

        if let (Some(ReferenceKind::TimeSliced), Some(reference)) = (self.kind, self.reference) {
            text += &format!(" Time-sliced: {}.", pace_text(reference));
        }
        text
    }
}

fn method_text(measured_steps: usize, steady: SteadyPace) -> String {
    let steps = counted(measured_steps, "step");
    let median = duration(steady.median);

    let mut text =
        format!("Measured over {steps}, while the most processes ran. The median is {median}.");
    if let Some(tail) = steady.tail {
        text += &format!(" The p{} is {}.", tail.percentile, duration(tail.time));
    }
    text
}

fn pace_text(pace: &Pace) -> String {
    match (pace.failure, pace.steady) {
        (Some(failure), _) => failure.to_string(),
        (None, Some(steady)) => format!("{}, {}", rate_text(steady), spread_text(steady)),
        (None, None) => pace.lack_of_rate().to_owned(),
    }
}

fn rate_text(steady: SteadyPace) -> String {
    format!("{}/s", quantity(steady.steps_per_second, ""))
}

/// The median, and then the fastest and the slowest.
fn spread_text(steady: SteadyPace) -> String {
    let [median, fastest, slowest] = [steady.median, steady.fastest, steady.slowest].map(duration);
    format!("{median} ({fastest} to {slowest})")
}
