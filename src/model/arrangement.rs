//! All that the user has declared and set, in the form in which it is saved with the sources.
//!
//! Maps are kept as lists of pairs, since the keys of a JSON object can only be strings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::declarations::{ClockFit, Comparison, Declarations, MpsDeclaration, Timing};
use super::lane_settings::{ColorBy, LaneKey, LaneSettings, Note};
use super::references::{GpuRef, ProcessKey, SourceId, StreamRef};
use super::source::Source;
use super::time::{Clock, DAY, Ns, Span, is_plausible};
use super::zone::Zone;

// A file may hold any number, so what is read from one is kept within these.
const LARGEST_ZONE_OFFSET: Ns = DAY;
const TALLEST_LANE: f32 = 2_000.0;

/// The fields are those of [`Declarations`] and [`LaneSettings`], and the view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrangement {
    shifts: Vec<(SourceId, Ns)>,
    /// As offsets from UTC, so that the file aligns alike where the zone's name is unknown. The
    /// default zone is saved here too, for each source that it applies to.
    zones: Vec<(SourceId, Ns)>,
    same_gpus: Vec<(GpuRef, GpuRef)>,
    separate_gpus: Vec<GpuRef>,
    mps: Vec<(ProcessKey, MpsDeclaration)>,
    runs: Vec<(SourceId, String)>,
    comparison: Option<Comparison>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    timings: Vec<(SourceId, Timing)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    clock_fits: Vec<(SourceId, ClockFit)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step_name: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stream_names: Vec<(StreamRef, String)>,

    collapsed: Vec<(LaneKey, bool)>,
    all_collapsed: Option<bool>,
    hidden: Vec<LaneKey>,
    pinned: Vec<LaneKey>,
    heights: Vec<(LaneKey, f32)>,
    color_slots: Vec<(ProcessKey, usize)>,
    notes: Vec<Note>,
    #[serde(skip_serializing_if = "Option::is_none")]
    color_by: Option<ColorBy>,

    pub view: Option<SavedView>,
}

/// Where the window stood. Its times are on the timeline of the saved sources alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedView {
    pub visible: Span,
    /// The range that the user had chosen.
    pub range: Option<Span>,
    pub scroll: f32,
}

impl Arrangement {
    pub fn capture<'a>(
        sources: impl IntoIterator<Item = (SourceId, &'a Source)>,
        declarations: &Declarations,
        lanes: &LaneSettings,
        view: Option<SavedView>,
    ) -> Self {
        let mut zones = Vec::new();
        for (id, source) in sources {
            if let Some(offset) = declared_utc_offset(id, source, declarations) {
                zones.push((id, offset));
            }
        }

        let runs = match declarations.comparison {
            Some(_) => pairs(&declarations.runs),
            None => Vec::new(),
        };

        Self {
            shifts: pairs(&declarations.shifts),
            zones,
            same_gpus: declarations.same_gpus.clone(),
            separate_gpus: declarations.separate_gpus.iter().copied().collect(),
            mps: pairs(&declarations.mps),
            runs,
            comparison: declarations.comparison.clone(),
            timings: pairs(&declarations.timings),
            clock_fits: pairs(&declarations.clock_fits),
            step_name: declarations.step_name.clone(),
            stream_names: pairs(&declarations.stream_names),
            collapsed: pairs(&lanes.collapsed),
            all_collapsed: lanes.all_collapsed,
            hidden: lanes.hidden.iter().copied().collect(),
            pinned: lanes.pinned.clone(),
            heights: pairs(&lanes.heights),
            color_slots: pairs(&lanes.color_slots),
            notes: lanes.notes.clone(),
            color_by: lanes.color_by,
            view,
        }
    }

    /// Gives the sources other ids, and drops whatever refers to a source that gets none.
    pub fn renumbered(mut self, new_id: impl Fn(SourceId) -> Option<SourceId>) -> Self {
        let renumber = Renumbering { new_id: &new_id };

        self.shifts.retain_mut(|(id, _)| renumber.source(id));
        self.zones.retain_mut(|(id, _)| renumber.source(id));
        self.timings.retain_mut(|(id, _)| renumber.source(id));
        self.clock_fits.retain_mut(|(id, _)| renumber.source(id));
        self.stream_names
            .retain_mut(|(stream, _)| renumber.process(&mut stream.process));
        self.runs.retain_mut(|(id, _)| renumber.source(id));
        self.same_gpus
            .retain_mut(|(first, second)| renumber.gpu(first) && renumber.gpu(second));
        self.separate_gpus.retain_mut(|gpu| renumber.gpu(gpu));
        self.mps.retain_mut(|(key, _)| renumber.process(key));

        self.collapsed.retain_mut(|(key, _)| renumber.lane(key));
        self.hidden.retain_mut(|key| renumber.lane(key));
        self.pinned.retain_mut(|key| renumber.lane(key));
        self.heights.retain_mut(|(key, _)| renumber.lane(key));
        self.color_slots
            .retain_mut(|(key, _)| renumber.process(key));
        self.notes
            .retain_mut(|note| renumber.source(&mut note.source));
        self
    }

    /// Adds it to what is already declared and set.
    pub fn apply(self, declarations: &mut Declarations, lanes: &mut LaneSettings) {
        declarations.shifts.extend(self.shifts);
        declarations.same_gpus.extend(self.same_gpus);
        declarations.separate_gpus.extend(self.separate_gpus);
        declarations.mps.extend(self.mps);
        declarations.timings.extend(self.timings);
        declarations.clock_fits.extend(self.clock_fits);
        declarations.stream_names.extend(self.stream_names);
        declarations.step_name = declarations.step_name.take().or(self.step_name);
        declarations.runs.extend(self.runs);
        declarations.comparison = declarations.comparison.take().or(self.comparison);
        for (id, offset) in self.zones {
            let offset = offset.clamp(-LARGEST_ZONE_OFFSET, LARGEST_ZONE_OFFSET);
            declarations.zones.insert(id, Zone::fixed(offset));
        }

        lanes.collapsed.extend(self.collapsed);
        lanes.all_collapsed = lanes.all_collapsed.or(self.all_collapsed);
        lanes.color_by = lanes.color_by.or(self.color_by);
        lanes.hidden.extend(self.hidden);
        lanes.pinned.extend(self.pinned);
        for (lane, height) in self.heights {
            lanes.heights.insert(lane, height.clamp(0.0, TALLEST_LANE));
        }

        // Processes that are open already may have taken the saved colours.
        if lanes.color_slots.is_empty() {
            lanes.color_slots.extend(self.color_slots);
        }

        for note in self.notes {
            if is_plausible(note.span.start) && is_plausible(note.span.end) {
                lanes.notes.push(note);
            }
        }
    }
}

fn pairs<K: Clone, V: Clone>(map: &BTreeMap<K, V>) -> Vec<(K, V)> {
    map.clone().into_iter().collect()
}

/// How far the declared zone was ahead of UTC at the start of a source that is in local time.
fn declared_utc_offset(id: SourceId, source: &Source, declarations: &Declarations) -> Option<Ns> {
    let own_zone = declarations.zones.get(&id);
    let zone = own_zone.or(declarations.default_zone.as_ref())?;

    let source = match declarations.timings.get(&id) {
        Some(&timing) => &source.retimed(timing),
        None => source,
    };
    if source.metadata.clock != Clock::Local {
        return None;
    }
    Some(zone.offset_at(source.bounds.start))
}

/// Each method changes the source ids in a value, and returns whether all of them got a new one.
struct Renumbering<'a> {
    new_id: &'a dyn Fn(SourceId) -> Option<SourceId>,
}

impl Renumbering<'_> {
    fn source(&self, id: &mut SourceId) -> bool {
        let Some(new_id) = (self.new_id)(*id) else {
            return false;
        };
        *id = new_id;
        true
    }

    fn gpu(&self, gpu: &mut GpuRef) -> bool {
        self.source(&mut gpu.source)
    }

    fn process(&self, key: &mut ProcessKey) -> bool {
        let (ProcessKey::Traced { source, .. } | ProcessKey::Logged { source, .. }) = key;
        self.source(source)
    }

    fn lane(&self, key: &mut LaneKey) -> bool {
        let group = |gpu: &mut Option<GpuRef>| gpu.as_mut().is_none_or(|gpu| self.gpu(gpu));

        match key {
            LaneKey::Gpu(gpu)
            | LaneKey::Sharing(gpu)
            | LaneKey::Busy(gpu)
            | LaneKey::Partition(gpu)
            | LaneKey::Servers(gpu)
            | LaneKey::Caps(gpu)
            | LaneKey::Counters(gpu)
            | LaneKey::Plot(_, gpu, None) => group(gpu),
            LaneKey::Process(gpu, process) | LaneKey::Plot(_, gpu, Some(process)) => {
                group(gpu) && self.process(process)
            }
            LaneKey::Counter(id, _) => self.source(id),
            LaneKey::Track(track) => self.source(&mut track.source),
            LaneKey::Notes => true,
        }
    }
}
