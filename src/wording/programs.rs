//! The words for what happens within one program: budgets, steps, ranks and streams.

use std::fmt::{self, Display, Formatter};

use crate::analysis::{
    Analysis, BudgetPart, ClockCorrection, Grouping, Job, Lateness, NeighbourCost, NodeLabel,
    OwnNeighbour, Place, ProgramId, RangeProfile, Step, StepTable, StreamsRemark,
};

use crate::harmonize::Timeline;
use crate::model::{EventRef, RangeKind, TrackRef};
use crate::text::{capitalized, count, counted, duration, listed, percent};

impl BudgetPart {
    pub fn label(self) -> &'static str {
        match self {
            Self::Compute => "Compute",
            Self::ExposedCommunication => "Exposed communication",
            Self::ExposedCopies => "Exposed copies",
            Self::Launches => "Idle: launches",
            Self::Synchronization => "Idle: synchronization",
            Self::Input => "Idle: input",
            Self::AnotherProcess => "Another process",
            Self::OtherIdle => "Idle: other",
            Self::Unknown => "Not traced",
        }
    }

    /// What the time goes to, within a sentence.
    fn cause(self) -> &'static str {
        match self {
            Self::Compute => "compute",
            Self::ExposedCommunication => "exposed communication",
            Self::ExposedCopies => "exposed copies",
            Self::Launches => "idle gaps between launches",
            Self::Synchronization => "idle gaps at synchronizations",
            Self::Input => "waiting for input",
            Self::AnotherProcess => "another process on the GPU",
            Self::OtherIdle => "idle time that no launch, wait or input explains",
            Self::Unknown => "time that is lost or not traced",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Compute => "A kernel other than communication was in flight.",
            Self::ExposedCommunication => "Only communication kernels were in flight.",
            Self::ExposedCopies => "Only copies or memsets were in flight.",
            Self::Launches => "A gap of under 1 ms, until the next launch reached the GPU.",
            Self::Synchronization => "The CPU waited for the GPU, and had queued nothing behind.",
            Self::Input => "The GPU was idle while the program fetched input.",
            Self::AnotherProcess => "Another process had the GPU.",
            Self::OtherIdle => {
                "A gap of 1 ms or more, in which the CPU did something else. In a trace without \
                 API calls, any gap."
            }
            Self::Unknown => "The data is lost, or no trace was running.",
        }
    }

    /// The column in `steps --csv`, which scripts rely on.
    pub fn column(self) -> &'static str {
        match self {
            Self::Compute => "compute_ns",
            Self::ExposedCommunication => "exposed_communication_ns",
            Self::ExposedCopies => "exposed_copies_ns",
            Self::Launches => "idle_launches_ns",
            Self::Synchronization => "idle_synchronization_ns",
            Self::Input => "idle_input_ns",
            Self::AnotherProcess => "another_process_ns",
            Self::OtherIdle => "idle_other_ns",
            Self::Unknown => "not_traced_ns",
        }
    }
}

impl RangeKind {
    /// The name in tables, which scripts rely on.
    pub fn key(self) -> &'static str {
        match self {
            Self::GpuAnnotation => "gpu-annotation",
            Self::GpuSync => "gpu-sync",
            Self::Nvtx => "nvtx",
            Self::Mpi => "mpi",
            Self::Annotation => "annotation",
            Self::Operator => "operator",
            Self::Python => "python",
            Self::Other => "other",
        }
    }
}

impl Display for StreamsRemark {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Communication { total, exposed } if exposed == total => {
                write!(f, "All {} of communication is exposed.", duration(total))
            }
            Self::Communication { exposed: 0, .. } => {
                write!(f, "All communication is hidden behind compute.")
            }
            Self::Communication { total, exposed } => write!(
                f,
                "{} of communication is hidden behind compute, and {} is exposed.",
                percent(total - exposed, total),
                duration(exposed)
            ),
            Self::Copies { total, hidden: 0 } => write!(
                f,
                "No kernel ran during the {} of copying.",
                duration(total)
            ),
            Self::Copies { total, hidden } => write!(
                f,
                "{} of copying is hidden behind kernels, and {} is exposed.",
                percent(hidden, total),
                duration(total - hidden)
            ),
            Self::SeveralStreams {
                stream_count,
                overlap: 0,
                ..
            } => write!(
                f,
                "{stream_count} streams ran kernels, but never two at once."
            ),
            Self::SeveralStreams {
                stream_count,
                overlap,
                busy,
            } => write!(
                f,
                "{stream_count} streams ran kernels, and overlap for {} of the busy time.",
                percent(overlap, busy)
            ),
            Self::OneStream => write!(f, "All kernels ran on one stream."),
        }
    }
}

impl Timeline {
    /// `Stream 7`, or the name that the user gave it.
    pub fn stream_title(&self, track: TrackRef) -> String {
        match (self.stream_name(track), self.track(track).key.kind.stream()) {
            (Some(name), _) => name.to_owned(),
            (None, Some(stream)) => format!("Stream {}", stream.id),
            (None, None) => String::new(),
        }
    }
}

impl NeighbourCost<OwnNeighbour> {
    pub fn own_neighbour_title(&self, timeline: &Timeline) -> String {
        match self.neighbour {
            OwnNeighbour::Stream(track) => timeline.stream_title(track),
            OwnNeighbour::Kernel(name) => {
                let source = timeline.source(self.longest.track.source);
                source.names.short(name).to_owned()
            }
        }
    }

    /// The title, with `and others` where the cost may be a third's.
    pub fn own_neighbour_text(&self, timeline: &Timeline) -> String {
        let title = self.own_neighbour_title(timeline);
        if self.may_be_due_to_others() {
            format!("{title} and others")
        } else {
            title
        }
    }
}

impl Analysis {
    /// A process by its rank, or else by its title, with its GPU where there are several.
    pub fn place_title(&self, place: Place) -> String {
        let mut ranks = self.jobs().iter().flat_map(|job| &job.ranks);
        match ranks.find(|rank| rank.place == place) {
            Some(rank) if self.timeline.runs.is_empty() => capitalized(&self.rank_name(rank)),
            _ => self
                .timeline
                .title_of(&self.timeline.gpus[place.gpu], self.process(place)),
        }
    }

    /// Empty for an event that is no kernel.
    pub fn category_name(&self, event: EventRef) -> &str {
        let type_id = self.timeline.event(event).type_id;
        let category = self.meanings.category(event.track.source, type_id);
        category.map_or("", |category| self.meanings.categories.name(category))
    }

    pub fn program_title(&self, program: ProgramId) -> String {
        match self.programs[program].places[..] {
            [only] => self.place_title(only),
            ref several => self.process(several[0]).title.clone(),
        }
    }

    pub fn node_title(&self, program: ProgramId, grouping: Grouping, label: NodeLabel) -> String {
        let described = &self.programs[program];
        match label {
            NodeLabel::Program => self.program_title(program),
            NodeLabel::Range(group) => described.name_groups(&self.timeline, grouping).label(group),
            NodeLabel::HelperThread => "(on another thread)".into(),
            NodeLabel::Work(name) => {
                let source = self.timeline.source(described.source);
                source.names.short(name).to_owned()
            }
        }
    }

    /// The name of the step's range, if that has a number. Otherwise its place among the steps.
    pub fn step_title(&self, step: &Step, position: usize) -> String {
        let name = self.timeline.event(step.range).full_name();
        if step.is_numbered {
            name.to_owned()
        } else {
            format!("Step {}", position + 1)
        }
    }
}

impl RangeProfile {
    /// What the table cannot account for, if anything.
    pub fn unlinked_note(&self) -> Option<String> {
        let unlinked = self.without_call;
        if unlinked.count() == 0 {
            return None;
        }

        Some(format!(
            "The trace lacks the launch calls of {} of the GPU time ({}), so that is in no range.",
            percent(unlinked.time(), self.total.time()),
            counted(unlinked.count(), "event"),
        ))
    }
}

impl StepTable {
    /// `3 steps of ProfilerStep#*, typically 70.1 ms each.`
    pub fn overview(&self) -> String {
        let names: Vec<&str> = self.names.iter().map(String::as_str).collect();
        let steps = counted(self.rows.len(), "step");
        let median = duration(self.durations.median);

        let mut text = if self.rows.len() == 1 {
            format!("{steps} of {}, which took {median}.", listed(&names))
        } else {
            format!("{steps} of {}, with a median of {median}.", listed(&names))
        };
        if 100 * self.between > self.total.total() {
            text += &format!(" Another {} lies between them.", duration(self.between));
        }
        text
    }

    /// Which step was slowest, and why.
    pub fn slowest_text(&self, analysis: &Analysis) -> Option<String> {
        let slowest = self.slowest?;
        let row = &self.rows[slowest.row];
        let excess = row.budget.total() - slowest.others_median;
        if excess <= 0 {
            return Some("No step was slower than the others.".into());
        }

        let others = if self.rows.len() == 2 {
            "the other"
        } else {
            "the median of the others"
        };
        Some(format!(
            "{} was slowest: {}, or {} more than {others}. It spent {} more on {}.",
            analysis.step_title(&row.step, row.position),
            duration(row.budget.total()),
            duration(excess),
            duration(slowest.cause_excess),
            slowest.cause.cause(),
        ))
    }
}

impl Lateness {
    /// Which rank is late.
    pub fn verdict(&self, analysis: &Analysis, job: &Job) -> String {
        if self.collective_count == 0 {
            return "No collective could be matched across the ranks here.".into();
        }
        let Some(position) = self.latest_rank() else {
            return "No rank waited for another.".into();
        };

        let totals = self.ranks[position];
        format!(
            "{} is waited for longest: {} of the {} of waiting. It joined {} of {} last.",
            capitalized(&analysis.rank_name(&job.ranks[position])),
            duration(totals.caused),
            duration(self.total_caused()),
            count(totals.late_count),
            counted(totals.collective_count, "collective"),
        )
    }
}

impl Job {
    /// What limits the figures about its ranks.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();

        if let Some(world_size) = self.world_size
            && self.absent_rank_count() > 0
        {
            caveats.push(format!(
                "Only {} of {world_size} ranks are open, so transfer includes the wait for the rest.",
                self.ranks.len()
            ));
        }
        if self.unmatched_count > 0 {
            let count = count(self.unmatched_count);
            caveats.push(format!(
                "Collectives with no match on another rank are left out: {count}."
            ));
        }
        caveats
    }
}

impl ClockCorrection {
    pub fn text(&self, timeline: &Timeline) -> String {
        let direction = if self.change < 0 { "earlier" } else { "later" };
        format!(
            "By the ends of {}, {} likely belongs {} {direction}, give or take {}.",
            counted(self.fit.collective_count, "collective"),
            timeline.source(self.source).file_name(),
            duration(self.change.abs()),
            duration(self.fit.error),
        )
    }
}
