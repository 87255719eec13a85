//! A GPU's verdict in sentences. The headline speaks of all its processes, and the reason gives the evidence.

use crate::harmonize::ProcessId;
use std::collections::BTreeSet;

use super::together::concurrent_groups;
use super::untraced::UntracedNeighbour;
use super::verdict::has_verdict;
use super::{GpuActivity, Pair, Untraced, Verdict};
use crate::harmonize::{Gpu, Timeline};
use crate::model::{Evidence, Intervals, Ns, Span};
use crate::text::{counted, duration, listed};

/// More processes than this are counted, and not named.
const MOST_NAMES: usize = 3;

pub(super) struct Wording {
    pub headline: String,
    pub reason: String,
}

impl Wording {
    pub fn new(headline: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            headline: headline.into(),
            reason: reason.into(),
        }
    }

    fn add_reason(&mut self, sentence: &str) {
        if !self.reason.is_empty() {
            self.reason.push(' ');
        }
        self.reason.push_str(sentence);
    }
}

/// What happened on one GPU in a window. Processes are indexes into the GPU's.
pub(super) struct Situation<'a> {
    pub timeline: &'a Timeline,
    pub gpu: &'a Gpu,
    pub activity: &'a GpuActivity,
    pub window: Span,
    /// Those with kernels in the window.
    pub working: &'a [ProcessId],
    pub pairs: &'a [Pair],
    pub untraced: &'a Untraced,
}

impl Situation<'_> {
    pub fn is_mixed(&self) -> bool {
        let some_take_turns =
            has_verdict(self.pairs, Verdict::TimeSliced) || self.untraced.is_notable;
        has_verdict(self.pairs, Verdict::Concurrent) && some_take_turns
    }

    pub fn no_work(&self) -> Wording {
        let is_traced = self
            .gpu
            .processes
            .iter()
            .any(|process| process.gpu_bounds.is_some() || !process.lost.is_empty());
        let is_known =
            self.gpu.lost.covered(self.window) == 0 && self.gpu.traced.covered(self.window) > 0;

        if is_traced && !is_known {
            Wording::new("No kernel is known in this range.", "")
        } else if !self.untraced.neighbours.is_empty() {
            Wording::new("No traced kernel ran in this range.", "")
        } else if is_traced && self.window != Span::ALL {
            Wording::new("No kernel ran in this range.", "")
        } else {
            Wording::new(
                "There is no kernel data for this GPU.",
                "Samples and MPS logs cannot show whether kernels ran together. `gpulanes record -- COMMAND`, or an Nsight Systems or PyTorch trace, can.",
            )
        }
    }

    pub fn no_overlap(&self) -> Wording {
        let [only] = *self.working else {
            return Wording::new(
                format!(
                    "The {} processes never had kernels in flight at once.",
                    self.working.len()
                ),
                "",
            );
        };

        let process = &self.gpu.processes[only];
        if !self.untraced.neighbours.is_empty() {
            return Wording::new(format!("Only {} ran traced kernels.", process.title), "");
        }

        Wording::new(
            format!("Only {} ran kernels.", process.title),
            self.what_switches_say_of(only),
        )
    }

    /// For the only process with kernels, while no untraced one is known to have held the GPU.
    fn what_switches_say_of(&self, only: ProcessId) -> &'static str {
        const NOTHING: &str = "Processes that were not traced do not show here.";

        // A recorder sees the switches of its traced processes only, and an MPS server's turns hide its other clients.
        let process = &self.gpu.processes[only];
        if self.timeline.source(process.source()).is_recording()
            || process.membership.client().is_some()
        {
            return NOTHING;
        }

        let work = self.activity.span_in(self.window).unwrap_or_default();
        let own_time = self.activity.resident[only].covered(work);
        let all_turns = &self.activity.all_turns;
        if own_time == 0 || all_turns.covered(work) > own_time {
            return NOTHING;
        }

        let watched =
            Intervals::covering(all_turns.bounds()).without(&self.gpu.lost_turns_or_sources);
        if watched.covered(work) == work.duration() {
            "Context switches show no other process on the GPU."
        } else {
            "Context switches cover part of this time, and show no other process on the GPU."
        }
    }

    pub fn turns_with_untraced(&self, evidence: Evidence) -> Wording {
        let neighbours = self.untraced.main_neighbours();
        let headline = format!(
            "{} {}took turns with {}, which {} not traced and held the GPU for {}.",
            self.names(self.working),
            likely(evidence),
            self.neighbour_names(neighbours),
            if neighbours.len() == 1 { "was" } else { "were" },
            duration(held_by(neighbours))
        );

        let mut wording = Wording::new(
            headline,
            "Context switches show the GPU passing between them.",
        );
        match neighbours
            .iter()
            .map(|neighbour| neighbour.held_during_kernels)
            .fold(0, Ns::saturating_add)
        {
            0 => wording
                .add_reason("Those turns fell between the traced kernels, and are not idle time."),
            time => wording.add_reason(&format!(
                "The traced kernels' bars include {} of those turns.",
                duration(time)
            )),
        }
        if evidence == Evidence::Inferred {
            wording.add_reason("The switches name other pids than the trace, so they were matched by their timing.");
        }
        wording
    }

    /// `most` is the pair with the most overlap.
    pub fn overlapping(&self, most: &Pair) -> Wording {
        let mut wording = if self.is_mixed() {
            self.mixed()
        } else {
            self.alike(most)
        };

        let [a, b] = most
            .overlap
            .pair
            .map(|process| &self.gpu.processes[process]);
        let [shift_of_a, shift_of_b] =
            [a, b].map(|process| self.timeline.sources[&process.source()].alignment.shift);
        if most.verdict != Verdict::Unknown && shift_of_a != shift_of_b {
            wording.add_reason("The overlap rests on your offset.");
        }

        if has_verdict(self.pairs, Verdict::Concurrent) && !self.gpu.turn_tracks.is_empty() {
            wording.add_reason("Overlap while the server was switched out is not time together.");
        }
        if let Some(doubtful) = self.doubtful_process(most) {
            let doubt = match has_verdict(self.pairs, Verdict::Concurrent) {
                true => "is not known to share their server",
                false => "nothing says how",
            };
            wording.add_reason(&format!(
                "{} overlaps too, but {doubt}.",
                self.gpu.processes[doubtful].title
            ));
        }
        wording
    }

    /// Speaks of all the pairs that have the verdict of `most`.
    fn alike(&self, most: &Pair) -> Wording {
        let processes = self.processes_with(most.verdict);
        let subject = self.subject(&processes);
        let likely = likely(self.weakest_evidence(most.verdict));

        let is_pair = processes.len() == 2;
        let overlap = if is_pair {
            most.overlap.total
        } else {
            self.activity.overlap.covered(self.window)
        };
        let overlap = duration(overlap);
        let headline = match most.verdict {
            Verdict::Concurrent if is_pair => format!(
                "{subject} {likely}ran together for {}.",
                self.together_text()
            ),
            Verdict::Concurrent => {
                format!(
                    "{subject} {likely}ran together, two or more at once for {}.",
                    self.together_text()
                )
            }
            Verdict::TimeSliced => {
                format!("{subject} {likely}took turns, though their kernels overlap for {overlap}.")
            }
            _ if is_pair => format!("{subject} both had kernels in flight for {overlap}."),
            _ => format!("{subject} had kernels in flight, two or more at once for {overlap}."),
        };

        let mut wording = Wording::new(headline, "");
        if !is_pair {
            let names = self.names(&most.overlap.pair);
            wording.add_reason(&format!(
                "{names} overlap most, both in flight for {}.",
                duration(most.overlap.total)
            ));
        }
        wording.add_reason(&most.reason);
        wording
    }

    fn mixed(&self) -> Wording {
        let groups = concurrent_groups(self.pairs);
        let mut outsiders = self.processes_with(Verdict::TimeSliced);
        outsiders.retain(|process| groups.iter().all(|group| !group.contains(process)));
        if self.untraced.is_notable {
            outsiders.extend(
                self.untraced
                    .main_neighbours()
                    .iter()
                    .map(|neighbour| neighbour.process),
            );
        }

        let likely_together = likely(self.weakest_evidence(Verdict::Concurrent));
        let time = self.together_text();
        let together = match &groups[..] {
            [only] => format!(
                "{} {likely_together}ran together for {time}",
                self.names(only)
            ),
            _ => {
                let names: Vec<_> = groups.iter().map(|group| self.names(group)).collect();
                format!(
                    "{} groups ({}) {likely_together}ran together within each for {time}",
                    groups.len(),
                    names.join("; ")
                )
            }
        };

        let likely_in_turns = likely(self.weakest_evidence(Verdict::TimeSliced));
        let in_turns = match outsiders.is_empty() {
            true => format!("the groups {likely_in_turns}took turns"),
            false => format!(
                "{} {likely_in_turns}took turns with them",
                self.names(&outsiders)
            ),
        };

        let mut wording = Wording::new(format!("{together}, and {in_turns}."), "");
        for verdict in [Verdict::Concurrent, Verdict::TimeSliced] {
            if let Some(pair) = self.pairs.iter().find(|pair| pair.verdict == verdict) {
                wording.add_reason(&format!(
                    "{}: {}",
                    self.names(&pair.overlap.pair),
                    pair.reason
                ));
            }
        }
        wording
    }

    /// Adds what the headline leaves out, and what puts it in doubt.
    pub fn with_caveats(&self, mut wording: Wording, verdict: Verdict) -> Wording {
        let headline_names_neighbours = verdict == Verdict::TimeSliced && self.pairs.is_empty();
        let named_count = if headline_names_neighbours {
            self.untraced.main_neighbours().len()
        } else {
            0
        };
        let unnamed = &self.untraced.neighbours[named_count..];
        if !unnamed.is_empty() {
            let names = self.neighbour_names(unnamed);
            let held = duration(held_by(unnamed));
            let remark = self.why_neighbours_do_not_count();
            wording.add_reason(&format!(
                "{names}, not traced, held the GPU for {held}{remark}."
            ));
        }

        let lost = self.gpu.lost.covered(self.window);
        if lost > 0 {
            let has_survivors = self.gpu.lost.shared_time(&self.activity.busy, self.window) > 0;
            let extent = if has_survivors { "partly lost" } else { "lost" };
            wording.add_reason(&format!(
                "Data is {extent} for {}, which is not counted as idle.",
                duration(lost)
            ));
        }
        wording
    }

    /// Continues a sentence about their time.
    fn why_neighbours_do_not_count(&self) -> &'static str {
        if self.untraced.is_notable || self.working.is_empty() {
            ""
        } else if self.untraced.has_uncounted_turns() {
            ". Without the desktop's turns between kernels, that is too little to count as sharing"
        } else {
            ", too little to count as sharing"
        }
    }

    /// With an outsider in flight and no context switches, the clients had the GPU for only some of the time. With
    /// kernels lost, they may have had it for longer.
    fn together_text(&self) -> String {
        let together = &self.activity.together;
        let may_be_less = together.disputed.covered(self.window) > 0;
        let may_be_more = self
            .gpu
            .processes
            .iter()
            .any(|process| process.lost.covered(self.window) > 0);

        let bound = match (may_be_less, may_be_more) {
            (true, true) => "roughly ",
            (true, false) => "up to ",
            (false, true) => "at least ",
            (false, false) => "",
        };
        format!("{bound}{}", duration(together.time.covered(self.window)))
    }

    /// One that overlaps in a way that is not known, while the way of the pair with the most overlap is.
    fn doubtful_process(&self, most: &Pair) -> Option<ProcessId> {
        if most.verdict == Verdict::Unknown {
            return None;
        }
        let explained = self.processes_with(most.verdict);
        self.processes_with(Verdict::Unknown)
            .into_iter()
            .find(|process| !explained.contains(process))
    }

    fn processes_with(&self, verdict: Verdict) -> Vec<ProcessId> {
        let pairs = self.pairs.iter().filter(|pair| pair.verdict == verdict);
        let processes: BTreeSet<_> = pairs.flat_map(|pair| pair.overlap.pair).collect();
        processes.into_iter().collect()
    }

    fn weakest_evidence(&self, verdict: Verdict) -> Evidence {
        let pairs = self.pairs.iter().filter(|pair| pair.verdict == verdict);
        pairs
            .map(|pair| pair.evidence)
            .min()
            .unwrap_or(Evidence::Recorded)
    }

    /// `a and b`, `Of 5 processes, a and b`, `All 16 processes`, `9 of 16 processes`
    fn subject(&self, processes: &[ProcessId]) -> String {
        let all = self.working.len();
        match (processes.len() == all, processes.len() <= MOST_NAMES) {
            (true, true) => self.names(processes),
            (true, false) => format!("All {all} processes"),
            (false, true) => format!("Of {all} processes, {}", self.names(processes)),
            (false, false) => format!("{} of {all} processes", processes.len()),
        }
    }

    fn names(&self, processes: &[ProcessId]) -> String {
        if processes.len() > MOST_NAMES {
            return counted(processes.len(), "process");
        }
        let titles: Vec<_> = processes
            .iter()
            .map(|&process| self.gpu.processes[process].title.as_str())
            .collect();
        listed(&titles)
    }

    fn neighbour_names(&self, neighbours: &[UntracedNeighbour]) -> String {
        let processes: Vec<_> = neighbours
            .iter()
            .map(|neighbour| neighbour.process)
            .collect();
        self.names(&processes)
    }
}

fn held_by(neighbours: &[UntracedNeighbour]) -> Ns {
    neighbours
        .iter()
        .map(|neighbour| neighbour.held)
        .fold(0, Ns::saturating_add)
}

fn likely(evidence: Evidence) -> &'static str {
    if evidence == Evidence::Inferred {
        "likely "
    } else {
        ""
    }
}
