//! The words for what a comparison leads with.

use crate::analysis::{Change, Judgement, Measure, Outcome};
use crate::harmonize::{RunId, Timeline};
use crate::text::duration;

impl Measure {
    pub fn label(&self) -> String {
        match self {
            Self::Span => "Span of the work".into(),
            Self::TimePerKernel => "Span over the number of kernels".into(),
            Self::StepMedian => "Step time, median".into(),
            Self::StepP99 => "Step time, p99".into(),
            Self::RequestMedian(name) => format!("{name}, median"),
            Self::RequestP99(name) => format!("{name}, p99"),
        }
    }

    /// The name in tables that scripts read.
    pub fn key(&self) -> &'static str {
        match self {
            Self::Span => "span",
            Self::TimePerKernel => "time-per-kernel",
            Self::StepMedian => "step-median",
            Self::StepP99 => "step-p99",
            Self::RequestMedian(_) => "request-median",
            Self::RequestP99(_) => "request-p99",
        }
    }
}

impl Judgement {
    pub fn label(self) -> &'static str {
        match self {
            Self::Better => "better",
            Self::Same => "same",
            Self::Worse => "worse",
        }
    }
}

impl Change {
    /// `+12.0 %, worse`
    pub fn text(self) -> String {
        match (self, self.judgement()) {
            (Self::Ratio(ratio), Some(judgement)) => {
                format!("{:+.1} %, {}", 100.0 * (ratio - 1.0), judgement.label())
            }
            (Self::NotComparable, _) => "another amount of work".into(),
            _ => "base".into(),
        }
    }
}

impl Outcome {
    /// `Step time, median of train in after: 12.0 ms (+12.0 %, worse)`
    pub fn text(&self, timeline: &Timeline) -> String {
        let mut subject = self.measure.label();
        if let Some(label) = &self.label {
            subject += &format!(" of {label}");
        }

        let run = &timeline.runs[self.run];
        format!(
            "{subject} in {run}: {} ({})",
            duration(self.time),
            self.change.text()
        )
    }
}

impl Timeline {
    pub fn unrelated_run_note(&self, run: RunId) -> String {
        format!(
            "{} has none of the first run's kernels, so it may be another program",
            self.runs[run]
        )
    }
}
