//! The tabs under the timeline: which question each answers, when it has something to say, and which
//! one a trace opens on.

use crate::analysis::Analysis;
pub use crate::model::Tab;

/// The tabs that answer one question.
pub struct TabGroup {
    pub question: &'static str,
    pub tabs: &'static [Tab],
}

/// From left to right.
pub const TAB_GROUPS: [TabGroup; 6] = [
    TabGroup {
        question: "What is running?",
        tabs: &[Tab::Now],
    },
    TabGroup {
        question: "What ran together?",
        tabs: &[Tab::Sharing, Tab::Neighbours],
    },
    TabGroup {
        question: "What held it up?",
        tabs: &[Tab::Steps, Tab::Ranks],
    },
    TabGroup {
        question: "What cost the most?",
        tabs: &[Tab::Ranges, Tab::Kernels, Tab::Copies, Tab::Calls],
    },
    TabGroup {
        question: "Where is it?",
        tabs: &[Tab::Events, Tab::Sql],
    },
    TabGroup {
        question: "What is open?",
        tabs: &[Tab::Compare, Tab::Sources, Tab::Notes, Tab::Playground],
    },
];

impl Tab {
    pub fn title(self) -> &'static str {
        match self {
            Self::Now => "Now",
            Self::Sharing => "Sharing",
            Self::Neighbours => "Neighbours",
            Self::Steps => "Steps",
            Self::Ranks => "Ranks",
            Self::Ranges => "Ranges",
            Self::Kernels => "Kernels",
            Self::Copies => "Copies",
            Self::Calls => "Calls",
            Self::Events => "Events",
            Self::Sql => "SQL",
            Self::Compare => "Compare",
            Self::Sources => "Sources",
            Self::Notes => "Notes",
            Self::Playground => "Playground",
        }
    }

    /// Whether the trace gives it something to say. Notes and scenarios are no part of the trace.
    pub fn applies_to(self, analysis: &Analysis) -> bool {
        let timeline = &analysis.timeline;
        let mut programs = analysis.programs.iter();
        let mut places = analysis.places();

        match self {
            Self::Now => timeline.live_edge().is_some(),
            Self::Sources => true,
            Self::Sharing | Self::Sql => !timeline.has_only_ncu_reports(),
            Self::Neighbours => analysis.has_shared_gpu() || has_overlapping_streams(analysis),
            Self::Steps => !analysis.structure().steps.is_empty(),
            Self::Ranks => !analysis.jobs().is_empty(),
            Self::Ranges => programs.any(|program| program.has_ranges()),
            Self::Kernels if analysis.has_only_profiled_kernels() => !timeline.sources.is_empty(),
            Self::Kernels => analysis.activity.iter().any(|gpu| gpu.has_work()),
            Self::Copies => places.any(|place| !analysis.own_work(place).copies.is_empty()),
            Self::Calls => programs.any(|program| program.has_calls()),
            Self::Events => timeline.tracks().next().is_some(),
            Self::Compare => timeline.sources.len() > 1,
            Self::Notes | Self::Playground => false,
        }
    }

    /// Whether its figures are of the events and samples in the selected time.
    pub fn needs_events(self) -> bool {
        !matches!(
            self,
            Self::Now | Self::Sources | Self::Notes | Self::Playground
        )
    }

    /// The tab with the most useful answer about a trace.
    pub fn first_for(analysis: &Analysis) -> Self {
        let structure = analysis.structure();
        let has_collectives = analysis
            .jobs()
            .iter()
            .any(|job| !job.collectives.is_empty());
        let has_steps = structure.steps.iter().any(|found| found.steps.len() > 1);

        if Self::Now.applies_to(analysis) {
            Self::Now
        } else if analysis.timeline.has_only_ncu_reports() {
            Self::Sources
        } else if !analysis.timeline.runs.is_empty() {
            Self::Compare
        } else if analysis.has_shared_gpu() || !Self::Kernels.applies_to(analysis) {
            Self::Sharing
        } else if !analysis.timeline.ncu_reports.is_empty() {
            Self::Kernels
        } else if has_collectives {
            Self::Ranks
        } else if has_steps {
            Self::Steps
        } else if has_notable_streams(analysis) {
            Self::Sharing
        } else if structure.projections.is_empty() {
            Self::Kernels
        } else {
            Self::Ranges
        }
    }
}

pub fn has_overlapping_streams(analysis: &Analysis) -> bool {
    analysis
        .places()
        .any(|place| !analysis.stream_overlap(place).is_empty())
}

/// Whether overlap, communication or copies come to a tenth of some process's compute.
fn has_notable_streams(analysis: &Analysis) -> bool {
    analysis.places().any(|place| {
        let work = analysis.own_work(place);
        let parts = [
            analysis.stream_overlap(place),
            &work.communication,
            &work.copies,
        ];
        parts
            .iter()
            .any(|part| part.total() > work.compute.total() / 10)
    })
}
