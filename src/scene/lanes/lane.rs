//! One lane: a strip of the timeline on screen, with a label at its left.

use super::heights::Heights;
use crate::analysis::Analysis;
use crate::harmonize::{GpuId, Process, ProcessId, Timeline};
use crate::model::{CounterRef, LaneKey, TrackRef};
use crate::scene::owner::LaneOwner;
use crate::scene::plots::Plot;

/// What a lane shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// The heading of a GPU's lanes.
    Gpu,
    Plot(&'static Plot),
    /// The heading of the sampled counters, with the one that it previews while collapsed.
    Counters(Option<CounterRef>),
    Counter(CounterRef),
    /// The heading of a process's lanes.
    Process,
    Track(TrackRef),
    /// A process's ranges, each over the work that it launched.
    Projection,
    /// A thin row for each rank of the job at this position.
    Ranks(usize),
    Notes,
    /// The row that stands for other lanes, and opens to show them.
    Fold(Fold),
}

/// What a fold holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fold {
    /// The lanes of a GPU or a process that yield to kernels.
    MinorLanes,
    /// All of a process's many streams. While it is collapsed, it shows their work in one row.
    Streams,
    Copies,
}

#[derive(Clone, Debug)]
pub struct Lane {
    pub key: LaneKey,
    pub content: Content,
    pub gpu: GpuId,
    pub process: Option<ProcessId>,
    pub title: String,
    /// For a pinned lane whose title says whose it is, the title without that.
    pub title_in_place: Option<String>,
    pub subtitle: String,
    /// Measured from the top of the first lane in its list.
    pub top: f32,
    pub height: f32,
    /// Absent for a lane that cannot collapse.
    pub collapsed: Option<bool>,
    pub is_pinned: bool,
    /// For a fold, the lanes that it holds.
    pub folded: Vec<LaneKey>,
    pub(super) is_secondary: bool,
    /// Whether a fit has to bring it into view.
    pub(super) is_key: bool,
    pub(super) heights: Heights,
}

impl Lane {
    /// A lane that cannot collapse, and has no subtitle and no place yet.
    pub(super) fn new(
        owner: LaneOwner,
        key: LaneKey,
        content: Content,
        title: &str,
        height: f32,
    ) -> Self {
        Self {
            key,
            content,
            gpu: owner.gpu_id,
            process: owner.process_id,
            title: title.to_owned(),
            title_in_place: None,
            subtitle: String::new(),
            top: 0.0,
            height,
            collapsed: None,
            is_pinned: false,
            folded: Vec::new(),
            is_secondary: false,
            is_key: false,
            heights: Heights::fixed(height),
        }
    }

    pub fn owner<'a>(&self, analysis: &'a Analysis) -> LaneOwner<'a> {
        LaneOwner {
            analysis,
            gpu_id: self.gpu,
            process_id: self.process,
        }
    }

    pub fn bottom(&self) -> f32 {
        self.top + self.height
    }

    pub fn is_collapsed(&self) -> bool {
        self.collapsed == Some(true)
    }

    /// Whether the lane is the heading of a GPU or of a process.
    pub fn is_heading(&self) -> bool {
        matches!(self.content, Content::Gpu | Content::Process)
    }

    /// Whether the lane has the kernels of one stream.
    pub fn is_stream(&self, analysis: &Analysis) -> bool {
        matches!(self.content, Content::Track(track) if analysis.timeline.track(track).is_work())
    }

    /// Whether a view of how processes share the GPU can do without the lane: that of the MPS
    /// server, of API calls, or of the NVTX ranges of an unnamed thread, unless it is pinned.
    pub fn is_secondary(&self) -> bool {
        self.is_secondary && !self.is_pinned
    }

    /// A heading that is collapsed or pinned stands in for its lanes, and draws their work in one.
    /// So does a collapsed fold of streams.
    pub fn shows_merged_activity(&self, analysis: &Analysis) -> bool {
        if self.content == Content::Fold(Fold::Streams) {
            return self.is_collapsed();
        }

        let owner = self.owner(analysis);
        let stands_alone = self.is_heading() && (self.is_collapsed() || self.is_pinned);
        stands_alone
            && !owner.gpu().holds_workers()
            && owner.process().is_none_or(Process::has_events)
    }

    /// What a screen reader says, and what tests look for.
    pub fn accessible_label(&self, timeline: &Timeline) -> String {
        let gpu = &timeline.gpus[self.gpu];
        let process = self.process.map(|process| &gpu.processes[process]);

        match (self.content, process) {
            (Content::Gpu, _) => format!("{}, {}", self.title, self.subtitle),
            (Content::Process, Some(process)) => {
                let mut parts = vec![format!("Process {}", process.title)];
                if process.is_untraced_neighbour {
                    parts.push("not traced".into());
                }
                if let Some(membership) = process.membership.text(&gpu.info) {
                    parts.push(membership);
                }
                parts.join(", ")
            }
            (Content::Fold(_), Some(process)) => format!("{} of {}", self.title, process.title),
            (Content::Fold(_), None) => format!("{} of {}", self.title, gpu.title),
            (Content::Notes, _) => "Notes lane".into(),
            (Content::Ranks(_), _) => "Ranks lane".into(),
            (_, Some(process)) => format!("{} lane of {}", self.title, process.title),
            (_, None) => format!("{} lane of {}", self.title, gpu.title),
        }
    }
}
