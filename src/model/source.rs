//! Everything that was read from one file or recorded in one go, on its own clock.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use typed_index_collections::TiVec;

use super::chrome_metadata::ExportedNote;
use super::counter::Counter;
use super::coverage::{Coverage, Loss, LossScope};
use super::event::EventType;
use super::ids::{CounterId, EventTypeId, SourceProcessId, TrackId};
use super::metadata::{SourceMetadata, with_columns};
use super::mps::MpsRecord;
use super::names::Names;
use super::original_process::OriginalProcess;
use super::part::OverviewSteps;
use super::process::ProcessInfo;
use super::references::{EventRef, TrackRef};
use super::time::{Ns, Span};
use super::track::Track;
use super::warning::Warnings;

pub const ONNX_RUNTIME_FORMAT: &str = "onnxruntime";

/// The format of what gpulanes recorded itself.
pub const RECORDING_FORMAT: &str = "gpulanes";
/// The format of what gpulanes simulated.
pub const SIMULATION_FORMAT: &str = "simulation";
/// The format of a report of Nsight Systems.
pub const NSYS_REPORT_FORMAT: &str = "nsys-rep";
/// The format of a Chrome trace of no known profiler. Only those that gpulanes wrote have kernels.
pub const CHROME_JSON_FORMAT: &str = "chrome-json";

/// The path of a source that was piped in.
pub const STANDARD_INPUT: &str = "-";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Source {
    /// The path to show. A source that was saved with others has its own name below the path of
    /// the saved file, as in `saved.gpulanes/report.sqlite`.
    pub path: PathBuf,
    /// The saved file that holds it, where that differs from `path`.
    pub saved_in: Option<PathBuf>,
    /// From the first record to the last.
    pub bounds: Span,

    #[serde(with = "with_columns")]
    pub metadata: SourceMetadata,
    pub coverage: Coverage,
    /// Present if it is too large for memory, and the rest of it is in its file.
    #[serde(skip)]
    pub part: Option<Part>,
    pub warnings: Warnings,

    pub processes: TiVec<SourceProcessId, ProcessInfo>,
    pub names: Names,
    pub event_types: TiVec<EventTypeId, EventType>,
    pub tracks: TiVec<TrackId, Track>,
    pub counters: TiVec<CounterId, Counter>,
    /// In the order of time.
    pub mps_records: Vec<MpsRecord>,
    /// The notes in a Chrome JSON export, until the workspace takes them over.
    pub exported_notes: Vec<ExportedNote>,
}

/// A source that stays in its file. Times are on its own clock.
///
/// Reading never fails. What cannot be read is a loss with a warning, in that part and all later.
pub trait LargeSource: Debug + Send + Sync {
    /// About how many events and samples lie in the span. It is exact for all of time.
    fn record_count(&self, span: Span) -> u64;

    /// The source with every record that is in flight in the span, and a few around it.
    fn detail(self: Arc<Self>, span: Span) -> Source;

    /// The source with placeholders for the records in the span. `step` is a power of two.
    fn overview(self: Arc<Self>, span: Span, step: Ns) -> Source;
}

#[derive(Clone, Debug)]
pub struct Part {
    pub whole: Arc<dyn LargeSource>,
    /// The time for which the part speaks. It is open at an end of the source.
    pub span: Span,
    /// Present if the events and samples are only placeholders.
    pub overview: Option<OverviewSteps>,
    /// What the file remembers of its traced processes, if it was saved and not recorded.
    pub processes: Vec<OriginalProcess>,
    /// How many records of all sources the user allows in memory at once.
    pub most_records: u64,
}

impl Source {
    /// The file on disk that it was read from.
    pub fn file(&self) -> &Path {
        self.saved_in.as_ref().unwrap_or(&self.path)
    }

    pub fn file_name(&self) -> String {
        if self.path == Path::new(STANDARD_INPUT) {
            return "standard input".into();
        }

        let name = self.path.file_name().unwrap_or(self.path.as_os_str());
        name.to_string_lossy().into_owned()
    }

    /// Tells a saved source from its original, as in `report.sqlite in part.gpulanes`.
    pub fn name_with_container(&self) -> String {
        match self.saved_in.as_deref().and_then(Path::file_name) {
            Some(container) => format!("{} in {}", self.file_name(), container.display()),
            None => self.file_name(),
        }
    }

    pub fn event_type(&self, id: EventTypeId) -> &EventType {
        &self.event_types[id]
    }

    /// Whether its kernels have their operators as arguments, in place of launch calls.
    pub fn has_operators_as_arguments(&self) -> bool {
        self.metadata.format == ONNX_RUNTIME_FORMAT
    }

    pub fn is_recording(&self) -> bool {
        self.metadata.format == RECORDING_FORMAT
    }

    pub fn is_simulated(&self) -> bool {
        self.metadata.gpus.iter().any(|gpu| gpu.is_simulated)
    }

    /// Whether it is from Nsight Compute, and so has no place on a timeline.
    pub fn is_ncu_report(&self) -> bool {
        !self.metadata.profiled_kernels.is_empty()
    }

    /// Whether it has only samples, MPS lines or a scheduler's tasks, and so traces no process.
    pub fn is_log(&self) -> bool {
        let mut tracks = self.tracks.iter();
        tracks.all(|track| self.holds_tasks(track)) && self.original_processes().is_empty()
    }

    pub fn has_workers(&self) -> bool {
        let mut processes = self.processes.iter();
        processes.any(|process| process.worker.is_some())
    }

    /// Whether one of its tracks has the tasks of a HyperQueue worker.
    pub fn holds_tasks(&self, track: &Track) -> bool {
        let process = track.key.process.and_then(|id| self.processes.get(id));
        process.is_some_and(|process| process.worker.is_some())
    }

    /// The time that this source's own tool shows as zero.
    pub fn zero(&self) -> Ns {
        if self.metadata.counts_from_start {
            0
        } else {
            self.bounds.start
        }
    }

    pub fn event_count(&self) -> usize {
        self.tracks.iter().map(Track::event_count).sum()
    }

    /// The number of tracks and counters.
    pub fn lane_count(&self) -> usize {
        self.tracks.len() + self.counters.len()
    }

    /// The number of events and samples.
    pub fn record_count(&self) -> usize {
        let counters = self.counters.iter();
        let sample_count: usize = counters.map(|counter| counter.values.len()).sum();
        self.event_count() + sample_count
    }

    /// From the first kernel or graph to the last.
    pub fn work_bounds(&self) -> Option<Span> {
        let work = self.tracks.iter().filter(|track| track.is_work());
        Span::hull_of(work.filter_map(Track::bounds))
    }

    /// The time that it has kept, whether or not data is lost within it.
    pub fn covered_span(&self) -> Span {
        let whole = self.bounds.hull(Span::new(self.zero(), self.zero()));
        let kept = self.coverage.kept.unwrap_or(whole);
        let start = self.coverage.forgotten_before.unwrap_or(kept.start);
        Span::new(start.min(kept.end), kept.end)
    }

    /// All that is known to be missing, with the kernels that CUPTI had yet to hand to a recorder.
    pub fn losses(&self) -> impl Iterator<Item = Loss> + '_ {
        let processes = self.processes.iter_enumerated();
        let undelivered = processes.filter_map(|(id, process)| {
            Some(Loss {
                span: process.seen.as_ref()?.incomplete?,
                scope: LossScope::Process(id),
            })
        });
        self.coverage.losses.iter().copied().chain(undelivered)
    }

    /// The pids of the processes that have events, or had some in the original of an extract.
    pub fn traced_pids(&self) -> BTreeSet<u32> {
        let mut pids = BTreeSet::new();
        for track in &self.tracks {
            if let Some(process) = track.key.process
                && let Some(pid) = self.processes[process].pid
            {
                pids.insert(pid);
            }
        }

        if let Some(extract) = &self.coverage.extract {
            pids.extend(&extract.traced_pids);
        }
        pids
    }

    /// The traced processes of the source that this one is an extract or a part of.
    pub fn original_processes(&self) -> &[OriginalProcess] {
        match (&self.coverage.extract, &self.part) {
            (Some(extract), _) => &extract.processes,
            (None, Some(part)) => &part.processes,
            (None, None) => &[],
        }
    }

    /// Whether its events and samples are placeholders for those of a large file.
    pub fn is_overview(&self) -> bool {
        let part = self.part.as_ref();
        part.is_some_and(|part| part.overview.is_some())
    }

    /// Finds an event of an `earlier` snapshot of this source, in which its position may differ.
    pub fn find_again(&self, earlier: &Self, event: EventRef) -> Option<EventRef> {
        if self.is_overview() {
            return None;
        }

        let earlier_track = earlier.tracks.get(event.track.track)?;
        let earlier_row = earlier_track.rows().get(event.row as usize)?;
        let wanted = earlier_row.event(event.index as usize);

        let track_id = self
            .tracks
            .position(|track| track.key == earlier_track.key)?;
        let track = TrackRef {
            source: event.track.source,
            track: track_id,
        };

        for (row_position, row) in self.tracks[track_id].rows().iter().enumerate() {
            if let Some(position) = row.find(wanted.span, wanted.correlation) {
                return Some(EventRef {
                    track,
                    row: row_position as u32,
                    index: position as u32,
                });
            }
        }
        None
    }

    /// A copy with other events and samples, which spares copying its own.
    pub fn with_tracks_and_counters(
        &self,
        tracks: TiVec<TrackId, Track>,
        counters: TiVec<CounterId, Counter>,
    ) -> Self {
        Self {
            path: self.path.clone(),
            saved_in: self.saved_in.clone(),
            bounds: self.bounds,
            metadata: self.metadata.clone(),
            coverage: self.coverage.clone(),
            part: self.part.clone(),
            warnings: self.warnings.clone(),
            processes: self.processes.clone(),
            names: self.names.clone(),
            event_types: self.event_types.clone(),
            tracks,
            counters,
            mps_records: self.mps_records.clone(),
            exported_notes: self.exported_notes.clone(),
        }
    }
}
