//! Which lanes there are, in what order and how tall: by GPU, then process, then stream and thread.

use super::plots::{Heading, PLOTS, Plot, driver_samples};
use crate::analysis::Analysis;
use crate::harmonize::{Gpu, Process, Timeline};
use crate::harmonize::{GpuId, ProcessId};
use crate::model::CounterRef;
use crate::model::{CounterKind, LaneKey, LaneSettings, RangeKind, Track, TrackKind, TrackRef};
use crate::text::counted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Gpu,
    Plot(&'static Plot),
    /// The heading of the sampled counters, with the one that it previews while collapsed.
    Counters(Option<CounterRef>),
    Counter(CounterRef),
    Process,
    Track(TrackRef),
    Notes,
}

#[derive(Clone, Debug)]
pub struct Lane {
    pub key: LaneKey,
    pub content: Content,
    /// Indexes into the timeline's GPUs and that GPU's processes.
    pub gpu: GpuId,
    pub process: Option<ProcessId>,
    pub title: String,
    pub subtitle: String,
    pub top: f32,
    pub height: f32,
    /// Absent for a lane that cannot collapse.
    pub collapsed: Option<bool>,
    pub is_pinned: bool,
    is_secondary: bool,
}

#[derive(Default)]
pub struct Lanes {
    pub pinned: Vec<Lane>,
    pub scrolled: Vec<Lane>,
    /// Kept here because lanes are made anew whenever the data changes.
    pub(super) overview: super::overview::StripCache,
}

pub(super) fn height_of(lanes: &[Lane]) -> f32 {
    lanes.last().map_or(0.0, |lane| lane.top + lane.height)
}

pub(super) const TRACK_PADDING: f32 = 3.0;
const SHORTEST_LANE: f32 = 14.0;
const THINNEST_ROW: f32 = 3.0;
/// With more, processes start collapsed so that they all fit on a screen.
const MOST_OPEN_PROCESSES: usize = 8;

impl Lanes {
    /// Also gives new processes their colours.
    pub fn new(analysis: &Analysis, settings: &mut LaneSettings) -> Self {
        let processes = || analysis.timeline.gpus.iter().flat_map(|gpu| &gpu.processes);
        // In a comparison, a program has one colour in every run.
        let (labels, mut slots) = (
            analysis.roles.iter().flatten().collect::<Vec<_>>(),
            rustc_hash::FxHashMap::default(),
        );
        for (index, process) in processes().enumerate() {
            let next = slots.len();
            let slot = labels
                .get(index)
                .map_or(settings.color_slots.len(), |label| {
                    *slots.entry(label).or_insert(next)
                });
            settings.color_slots.entry(process.key).or_insert(slot);
        }
        let is_crowded = processes()
            .filter(|process| !process.tracks.is_empty())
            .count()
            > MOST_OPEN_PROCESSES
            || !labels.is_empty();
        let mut builder = Builder {
            analysis,
            settings,
            lanes: Self::default(),
            gpu: GpuId::FIRST,
            process: None,
            is_crowded,
        };
        builder.add_notes();
        analysis
            .timeline
            .gpus
            .keys()
            .for_each(|gpu| builder.add_gpu(gpu));
        let mut lanes = builder.lanes;
        lanes
            .pinned
            .sort_by_key(|lane| settings.pinned.iter().position(|&key| key == lane.key));
        for list in [&mut lanes.pinned, &mut lanes.scrolled] {
            let mut top = 0.0;
            list.iter_mut()
                .for_each(|lane| (lane.top, top) = (top, top + lane.height));
        }
        lanes
    }

    pub fn scrolled_height(&self) -> f32 {
        height_of(&self.scrolled)
    }

    pub fn all(&self) -> impl Iterator<Item = &Lane> {
        self.pinned.iter().chain(&self.scrolled)
    }
}

struct Builder<'a> {
    analysis: &'a Analysis,
    settings: &'a LaneSettings,
    lanes: Lanes,
    gpu: GpuId,
    process: Option<ProcessId>,
    is_crowded: bool,
}

impl Builder<'_> {
    fn lane(
        &self,
        key: LaneKey,
        content: Content,
        title: &str,
        subtitle: &str,
        height: f32,
    ) -> Lane {
        let (title, subtitle) = (title.to_owned(), subtitle.to_owned());
        Lane {
            key,
            content,
            gpu: self.gpu,
            process: self.process,
            title,
            subtitle,
            top: 0.0,
            height,
            collapsed: None,
            is_pinned: false,
            is_secondary: matches!(key, LaneKey::Servers(_)),
        }
    }

    fn is_collapsed(&self, key: LaneKey, by_default: bool) -> bool {
        self.settings
            .collapsed
            .get(&key)
            .copied()
            .or(self.settings.all_collapsed)
            .unwrap_or(by_default)
    }

    /// Returns whether the lanes under it are shown. A pinned lane shows even where its parent is closed.
    fn add(&mut self, mut lane: Lane, is_shown: bool) -> bool {
        let is_hidden = self.settings.hidden.contains(&lane.key);
        let shows_children = is_shown && !is_hidden && lane.collapsed != Some(true);
        if let Some(&height) = self.settings.heights.get(&lane.key) {
            lane.height = height
                .max(SHORTEST_LANE)
                .max(self.least_height(&lane))
                .round();
        }
        let is_pinned = self.settings.pinned.contains(&lane.key) && !is_hidden;
        let is_heading = matches!(
            lane.content,
            Content::Gpu | Content::Process | Content::Counters(_)
        );
        if is_pinned {
            let (gpu, mut pinned) = (
                &self.analysis.timeline.gpus[self.gpu],
                Lane {
                    is_pinned,
                    ..lane.clone()
                },
            );
            if !matches!(lane.content, Content::Gpu | Content::Process) {
                pinned.title = format!(
                    "{} · {}",
                    lane.process
                        .map_or(&gpu.title, |process| &gpu.processes[process].title),
                    lane.title
                );
            }
            self.lanes.pinned.push(pinned);
        }
        if is_shown && !is_hidden && (is_heading || !is_pinned) {
            self.lanes.scrolled.push(lane);
        }
        shows_children
    }

    /// Rows get thin, but none is ever dropped.
    fn least_height(&self, lane: &Lane) -> f32 {
        match lane.content {
            Content::Track(track) => {
                lane.row_count(self.analysis.timeline.track(track)) as f32 * THINNEST_ROW
                    + 2.0 * TRACK_PADDING
            }
            _ => 0.0,
        }
    }

    /// Always at the top, since notes are about all the lanes.
    fn add_notes(&mut self) {
        let timeline = &self.analysis.timeline;
        let has_notes = self
            .settings
            .notes
            .iter()
            .any(|note| timeline.span_of(note).is_some());
        if has_notes && !timeline.gpus.is_empty() && !self.settings.hidden.contains(&LaneKey::Notes)
        {
            self.lanes.pinned.push(Lane {
                is_pinned: true,
                ..self.lane(LaneKey::Notes, Content::Notes, "Notes", "", 28.0)
            });
        }
    }

    fn add_gpu(&mut self, index: GpuId) {
        (self.gpu, self.process) = (index, None);
        let (timeline, activity) = (&self.analysis.timeline, &self.analysis.activity[index]);
        let (gpu, key) = (&timeline.gpus[index], timeline.gpus[index].key());
        let collapsed = Some(
            self.settings
                .collapsed
                .get(&LaneKey::Gpu(key))
                .copied()
                .unwrap_or(false),
        );
        let is_open = self.add(
            Lane {
                collapsed,
                ..self.lane(
                    LaneKey::Gpu(key),
                    Content::Gpu,
                    &gpu.title,
                    &gpu.description(),
                    28.0,
                )
            },
            true,
        );
        // Several runs have to fit on a screen.
        let is_brief = !timeline.runs.is_empty()
            && activity.has_work()
            && self.settings.all_collapsed != Some(false);
        for lane in self
            .plots()
            .into_iter()
            .filter(|lane| !is_brief || lane.key == LaneKey::Sharing(key))
        {
            self.add(lane, is_open);
        }
        self.add_counters(gpu, is_open && !is_brief);

        for &track in &gpu.turn_tracks {
            if gpu
                .holder_of(track)
                .is_none_or(|holder| !gpu.processes[holder].is_untraced_neighbour)
            {
                self.add_track(track, false, is_open);
            }
        }

        // Neighbours have few lanes, which would be out of sight below those of a traced process.
        let mut order: Vec<_> = gpu.processes.keys().collect();
        order.sort_by_key(|&process| !self.is_notable_neighbour(process));
        for process in order {
            self.process = Some(process);
            self.add_process(gpu, &gpu.processes[process], is_open);
        }
    }

    fn is_notable_neighbour(&self, process: ProcessId) -> bool {
        let untraced = &self.analysis.sharing[self.gpu].untraced;
        untraced.is_notable
            && untraced
                .main_neighbours()
                .iter()
                .any(|neighbour| neighbour.process == process)
    }

    /// Those of the current process, or else of the current GPU.
    fn plots(&self) -> Vec<Lane> {
        let gpu = &self.analysis.timeline.gpus[self.gpu];
        let lane = |plot: &'static Plot| {
            let Heading {
                title,
                subtitle,
                height,
            } = (plot.heading)(self.analysis, self.gpu, self.process)?;
            let height = if self.settings.is_compact && !subtitle.is_empty() {
                (0.6 * height).clamp(38.0, 56.0).round()
            } else {
                height
            };
            let key = (plot.key)(
                gpu.key(),
                self.process.map(|process| gpu.processes[process].key),
            );
            Some(self.lane(key, Content::Plot(plot), title, subtitle, height))
        };
        PLOTS.iter().filter_map(lane).collect()
    }

    fn add_counters(&mut self, gpu: &Gpu, is_shown: bool) {
        let timeline = &self.analysis.timeline;
        let kind = |id| timeline.counter(id).info.kind;
        let others = gpu
            .counters
            .iter()
            .copied()
            .filter(|&id| kind(id) != CounterKind::GpuUtil);
        let (prominent, grouped): (Vec<_>, Vec<_>) =
            others.partition(|&id| kind(id) == CounterKind::SmActive);
        prominent
            .into_iter()
            .for_each(|id| self.add_counter(id, is_shown));
        let Some(&first) = grouped.first() else {
            return;
        };
        let key = LaneKey::Counters(gpu.key());
        // A recording has a dozen of these, which would push its processes out of sight.
        let has_more_to_show = self.analysis.activity[self.gpu].has_work()
            || timeline.source(first.source).is_recording();
        let has_samples = driver_samples(self.analysis, self.gpu).next().is_some();
        let is_collapsed = self.is_collapsed(
            key,
            has_more_to_show || (has_samples && timeline.gpus.len() > 4),
        );
        let shown = if is_collapsed {
            format!("showing {}", timeline.counter(first).info.name)
        } else {
            String::new()
        };
        let height = if is_collapsed { 38.0 } else { 22.0 };
        let heading = self.lane(
            key,
            Content::Counters(is_collapsed.then_some(first)),
            &counted(grouped.len(), "sampled counter"),
            &shown,
            height,
        );
        let is_open = self.add(
            Lane {
                collapsed: Some(is_collapsed),
                ..heading
            },
            is_shown,
        );
        grouped
            .into_iter()
            .for_each(|id| self.add_counter(id, is_open));
    }

    fn add_counter(&mut self, id: CounterRef, is_shown: bool) {
        let name = &self.analysis.timeline.counter(id).info.name;
        let (timeline, gpu) = (
            &self.analysis.timeline,
            &self.analysis.timeline.gpus[self.gpu],
        );
        let siblings = self
            .process
            .map_or(&gpu.counters, |process| &gpu.processes[process].counters);
        let origin = if siblings.iter().all(|other| other.source == id.source) {
            String::new()
        } else {
            timeline.source(id.source).file_name()
        };
        let height = if self.process.is_some() { 30.0 } else { 42.0 };
        self.add(
            self.lane(
                LaneKey::Counter(id.source, id.counter),
                Content::Counter(id),
                name,
                &origin,
                height,
            ),
            is_shown,
        );
    }

    fn add_process(&mut self, gpu: &Gpu, process: &Process, is_shown: bool) {
        let key = LaneKey::Process(gpu.key(), process.key);
        let pid = process
            .pid
            .filter(|_| process.name.is_some())
            .map(|pid| format!("pid {pid}"));
        let rank = process.rank.map(|rank| format!("rank {rank}"));
        let is_notable = self
            .process
            .is_some_and(|process| self.is_notable_neighbour(process));
        let untraced =
            (process.is_untraced_neighbour && !is_notable).then(|| "not traced".to_owned());
        let subtitle = [rank, pid, untraced]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" · ");

        // Beside kernel lanes, or on a busy desktop, a process that was only sampled needs just its band.
        let is_minor = process.tracks.is_empty()
            && !is_notable
            && (self.analysis.activity[self.gpu].has_work() || gpu.processes.len() > 4);
        let has_lanes = process.has_events() || !process.counters.is_empty();
        let collapsed = has_lanes.then(|| self.is_collapsed(key, self.is_crowded || is_minor));
        let title = process.short_name().unwrap_or(&process.title);
        let is_open = self.add(
            Lane {
                collapsed,
                ..self.lane(key, Content::Process, title, &subtitle, 26.0)
            },
            is_shown,
        );
        let tracks = || {
            process
                .tracks
                .iter()
                .map(|&track| self.analysis.timeline.track(track).key.kind)
        };
        let mut contexts = tracks().filter_map(|kind| {
            if let TrackKind::Work(stream) = kind {
                Some(stream.context)
            } else {
                None
            }
        });
        let has_several_contexts = contexts
            .next()
            .is_some_and(|first| contexts.any(|context| context != first));
        self.plots()
            .into_iter()
            .for_each(|lane| _ = self.add(lane, is_open));
        process
            .tracks
            .iter()
            .for_each(|&track| self.add_track(track, has_several_contexts, is_open));
        if process.is_untraced_neighbour {
            process
                .turns
                .tracks
                .iter()
                .for_each(|&track| self.add_track(track, false, is_open));
        }
        process
            .counters
            .iter()
            .for_each(|&id| self.add_counter(id, is_open));
    }

    fn add_track(&mut self, reference: TrackRef, names_context: bool, is_shown: bool) {
        let (key, track) = (
            LaneKey::Track(reference),
            self.analysis.timeline.track(reference),
        );
        let rows = track.rows().len();
        let is_nested = matches!(track.key.kind, TrackKind::Ranges { .. }) && rows > 1;
        // Ranges that a person wrote are few and telling; operators and stack frames are neither.
        let is_users = !matches!(
            track.key.kind,
            TrackKind::Ranges {
                kind: RangeKind::Operator | RangeKind::Python,
                ..
            }
        );
        let collapsed =
            is_nested.then(|| self.is_collapsed(key, rows > if is_users { 5 } else { 1 }));
        let mut lane = Lane {
            collapsed,
            ..self.lane(
                key,
                Content::Track(reference),
                &track_title(track),
                &track_subtitle(track, names_context),
                0.0,
            )
        };
        lane.is_secondary = matches!(
            track.key.kind,
            TrackKind::Calls { .. }
                | TrackKind::Ranges {
                    kind: RangeKind::Nvtx,
                    ..
                }
        );
        if let (TrackKind::Ranges { thread, .. }, Some(process)) =
            (track.key.kind, track.key.process)
            && let Some(name) = self.analysis.timeline.source(reference.source).processes[process]
                .thread_names
                .get(&thread)
        {
            (lane.title, lane.subtitle) = (name.clone(), String::new());
            lane.is_secondary = false;
        }
        if let Some(subtitle) = self.context_subtitle(reference) {
            lane.subtitle = subtitle;
        }
        let usual_row = if track.is_work() { 24.0 } else { 19.0 };
        let row_height = if is_nested {
            usual_row
        } else {
            (8.0 * usual_row / rows as f32)
                .clamp(THINNEST_ROW, usual_row)
                .floor()
        };
        lane.height = lane.row_count(track) as f32 * row_height + 2.0 * TRACK_PADDING;
        if track.green_sms.is_some() {
            lane.height = lane.height.max(38.0);
        }
        self.add(lane, is_shown);
    }

    /// For a lane of turns whose pid has several.
    fn context_subtitle(&self, reference: TrackRef) -> Option<String> {
        let timeline = &self.analysis.timeline;
        let pid_of = |track: TrackRef| match timeline.track(track).key.kind {
            TrackKind::Turns { pid, .. } => Some(pid),
            _ => None,
        };
        let pid = pid_of(reference).filter(|&pid| pid != 0)?;

        let contexts: Vec<_> = timeline.gpus[self.gpu]
            .turn_tracks
            .iter()
            .filter(|&&track| pid_of(track) == Some(pid))
            .collect();
        let position = contexts.iter().position(|&&track| track == reference)?;
        (contexts.len() > 1).then(|| format!("pid {pid}, context {}", position + 1))
    }
}

impl Lane {
    /// Whether a view of how processes share the GPU can do without the lane.
    pub fn is_secondary(&self) -> bool {
        self.is_secondary && !self.is_pinned
    }

    /// Collapsed ranges show their outermost level.
    pub(super) fn row_count(&self, track: &Track) -> usize {
        if self.collapsed == Some(true) {
            1
        } else {
            track.rows().len()
        }
    }

    /// What a screen reader says, and what tests look for.
    pub fn accessible_label(&self, timeline: &Timeline) -> String {
        let gpu = &timeline.gpus[self.gpu];
        match (
            self.content,
            self.process.map(|process| &gpu.processes[process]),
        ) {
            (Content::Gpu, _) => format!("{}, {}", self.title, self.subtitle),
            (Content::Process, Some(process)) => {
                let untraced = process
                    .is_untraced_neighbour
                    .then(|| "not traced".to_owned());
                [
                    Some(format!("Process {}", process.title)),
                    untraced,
                    process.membership.text(&gpu.info),
                ]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(", ")
            }
            (Content::Notes, _) => "Notes lane".into(),
            (_, Some(process)) => format!("{} lane of {}", self.title, process.title),
            _ => format!("{} lane of {}", self.title, gpu.title),
        }
    }
}

pub fn track_title(track: &Track) -> String {
    match track.key.kind {
        TrackKind::Work(stream) => format!("Stream {}", stream.id),
        TrackKind::Transfers(stream) => format!("Copies, stream {}", stream.id),
        TrackKind::Calls { .. } => "API calls".into(),
        TrackKind::Turns { .. } => "On the GPU".into(),
        TrackKind::Ranges { kind, .. } => match kind {
            RangeKind::GpuAnnotation => "GPU annotations",
            RangeKind::GpuSync => "Synchronization",
            RangeKind::Nvtx => "NVTX ranges",
            RangeKind::Mpi => "MPI calls",
            RangeKind::Annotation => "Annotations",
            RangeKind::Operator => "Operators",
            RangeKind::Python => "Python stack",
            RangeKind::Other => "Events",
        }
        .into(),
    }
}

fn track_subtitle(track: &Track, names_context: bool) -> String {
    match track.key.kind {
        TrackKind::Work(stream) => {
            let green = track
                .green_sms
                .map(|sms| format!("green context, {sms} SMs"))
                .or(stream.green_context.map(|_| "green context".into()));
            let context = green.or(names_context.then(|| format!("context {}", stream.context)));
            let priority = track
                .priority
                .filter(|&priority| priority != 0)
                .map(|priority| format!("priority {priority}"));
            [context, priority]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" · ")
        }
        TrackKind::Transfers(_)
        | TrackKind::Ranges {
            kind: RangeKind::GpuSync,
            ..
        } => String::new(),
        TrackKind::Ranges {
            kind: RangeKind::GpuAnnotation,
            thread,
        } => format!("stream {thread}"),
        TrackKind::Ranges { thread, .. } | TrackKind::Calls { thread } => {
            format!("thread {}", thread as u32)
        }
        TrackKind::Turns { pid: 0, .. } => "another user".into(),
        TrackKind::Turns { pid, .. } => format!("host pid {pid}"),
    }
}
