//! A process's pace beside the one that it is compared with, and the words for both.

use crate::simulate::{FEWEST_STEPS, Mode, Pace, SteadyPace};
use crate::text::{count, counted, duration, quantity};
use crate::ui::state::{PinnedRun, Simulated};

const TOO_FEW: &str = "too few steps";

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
        self.reference?.steady
    }

    /// As in `120/s (1.50×)`.
    pub fn rate_text(self) -> String {
        let Some(steady) = self.pace.steady.filter(|_| self.pace.failure.is_none()) else {
            return without_rate(self.pace).to_owned();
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
        let steps = counted(self.pace.measured_steps, "step");

        let mut text = format!("Measured over {steps}, while the most processes ran.");
        match self.pace.steady {
            Some(SteadyPace { median, tail, .. }) => {
                text += &format!(" The median is {}.", duration(median));
                if let Some(tail) = tail {
                    text += &format!(" The p{} is {}.", tail.percentile, duration(tail.time));
                }
            }
            None => {
                let fewest = count(FEWEST_STEPS);
                text += &format!(" A rate needs {fewest}, so give the scenario a longer duration.");
            }
        }

        if let (Some(ReferenceKind::TimeSliced), Some(reference)) = (self.kind, self.reference) {
            text += &format!(" Time-sliced: {}.", pace_text(reference));
        }
        text
    }
}

fn without_rate(pace: &Pace) -> &'static str {
    match pace.failure {
        Some(_) => "failed",
        None => TOO_FEW,
    }
}

fn pace_text(pace: &Pace) -> String {
    match (pace.failure, pace.steady) {
        (Some(failure), _) => failure.to_string(),
        (None, Some(steady)) => format!("{}, {}", rate_text(steady), spread_text(steady)),
        (None, None) => TOO_FEW.to_owned(),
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
