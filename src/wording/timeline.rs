//! The words for a timeline as a whole, for its GPUs, and for how its sources are aligned.

use std::fmt;

use crate::harmonize::{Alignment, AlignmentMethod, Gpu, Timeline};
use crate::model::{Evidence, Ns};
use crate::text::{counted, duration, utc_offset};

impl Timeline {
    /// What all of its time is called. An extract is not the whole of the trace that it came from.
    pub fn name_of_all_time(&self) -> &'static str {
        let mut sources = self.sources.values().peekable();
        let has_sources = sources.peek().is_some();

        if has_sources && sources.all(|placed| placed.source.coverage.extract.is_some()) {
            "Whole extract"
        } else {
            "Whole trace"
        }
    }

    /// What has to be said wherever simulated data shows.
    pub fn simulation_notice(&self) -> Option<&'static str> {
        let sources = self.sources.values();
        let simulated_count = sources
            .filter(|placed| placed.source.is_simulated())
            .count();

        if simulated_count == 0 {
            None
        } else if simulated_count == self.sources.len() {
            Some("Simulated: this comes from a teaching model, and was not measured.")
        } else {
            Some(
                "Simulated in part: the GPUs called so come from a teaching model, and were not \
                 measured.",
            )
        }
    }

    /// `3 sources on one clock, ±1.00 ms`
    pub fn alignment_text(&self) -> String {
        let reports = counted(self.ncu_reports.len(), "ncu report");

        if self.ncu_reports.is_empty() {
            self.placed_sources_text()
        } else if self.sources.is_empty() {
            reports
        } else {
            format!("{}; {reports}", self.placed_sources_text())
        }
    }

    fn placed_sources_text(&self) -> String {
        if !self.runs.is_empty() {
            return format!("{} side by side", counted(self.runs.len(), "run"));
        }

        let left_out = self
            .sources
            .values()
            .filter(|placed| placed.is_left_out)
            .count();
        let on_timeline = self.clock_text(self.sources.len() - left_out);
        if left_out == 0 {
            return on_timeline;
        }
        format!("{on_timeline}; {} left out", counted(left_out, "repeat"))
    }

    fn clock_text(&self, source_count: usize) -> String {
        let sources = counted(source_count, "source");
        if source_count == 1 {
            return sources;
        }

        match largest_uncertainty(self) {
            Some(error) => format!("{sources} on one clock, ±{}", duration(error)),
            None => format!("{sources}, clock error unknown"),
        }
    }
}

/// Absent if that of any source is unknown.
fn largest_uncertainty(timeline: &Timeline) -> Option<Ns> {
    let mut uncertainties = Vec::new();
    for placed in timeline.sources.values() {
        uncertainties.push(placed.alignment.uncertainty?);
    }
    Some(uncertainties.into_iter().max().unwrap_or(0))
}

impl Gpu {
    /// `NVIDIA A10G · 80 SMs · node01`
    pub fn description(&self) -> String {
        let is_host_in_title = self.info.host.is_some();
        if is_host_in_title {
            return self.description_without_host();
        }
        self.description_with(self.host.clone())
    }

    pub fn description_without_host(&self) -> String {
        self.description_with(None)
    }

    fn description_with(&self, host: Option<String>) -> String {
        let sm_noun = self.info.sm_noun();
        let sms = self.info.sm_count.map(|count| format!("{count} {sm_noun}"));

        let parts = [self.info.name.clone(), sms, host];
        let known_parts: Vec<String> = parts.into_iter().flatten().collect();
        known_parts.join(" · ")
    }
}

impl Alignment {
    /// How the source was placed, to follow the word "aligned": `by its wall-clock anchor`.
    pub fn description(&self) -> String {
        let mut text = self.method.to_string();

        if let Some(clock) = &self.correction {
            let ahead = duration(clock.ahead);
            let watcher = &clock.watcher;
            text += &format!(", less the {ahead} by which that clock was ahead of {watcher}'s");
        }
        if let Some(fit) = self.fit {
            let shift = duration(fit.shift);
            let error = duration(fit.error);
            text += &format!(
                ", then moved by {shift} so that its collectives end with the others' (inferred, give or take {error})"
            );
        } else if self.shift != 0 {
            text += ", then moved by hand";
        }
        text
    }
}

impl fmt::Display for AlignmentMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::WallClock => f.write_str("by its wall-clock anchor"),
            Self::Start => f.write_str("by its start, as it has no wall-clock anchor"),
            Self::Zoned {
                ahead_of_utc,
                evidence,
                ..
            } => {
                let zone = utc_offset(ahead_of_utc);
                match evidence {
                    Evidence::None => write!(f, "by its clock, assumed to be {zone}"),
                    Evidence::Inferred => {
                        write!(f, "by its clock, likely {zone} (from the other sources)")
                    }
                    Evidence::Declared | Evidence::Recorded => {
                        write!(f, "by its clock, declared as {zone}")
                    }
                }
            }
        }
    }
}
