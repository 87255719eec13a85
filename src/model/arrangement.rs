//! All that the user has said and set, as it is saved with the sources.

use serde::{Deserialize, Serialize};

use super::{
    Clock, Comparison, Declarations, GpuRef, HOUR, LaneKey, LaneSettings, MpsDeclaration, Note, Ns,
    ProcessKey, Source, SourceId, Span, Timing, Zone, is_plausible,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrangement {
    shifts: Vec<(SourceId, Ns)>,
    /// As offsets from UTC, so that the file aligns alike where the zone's name is unknown.
    zones: Vec<(SourceId, Ns)>,
    same_gpus: Vec<(GpuRef, GpuRef)>,
    separate_gpus: Vec<GpuRef>,
    mps: Vec<(ProcessKey, MpsDeclaration)>,
    runs: Vec<(SourceId, String)>,
    comparison: Option<Comparison>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    timings: Vec<(SourceId, Timing)>,
    collapsed: Vec<(LaneKey, bool)>,
    all_collapsed: Option<bool>,
    hidden: Vec<LaneKey>,
    pinned: Vec<LaneKey>,
    heights: Vec<(LaneKey, f32)>,
    color_slots: Vec<(ProcessKey, usize)>,
    notes: Vec<Note>,
    pub view: Option<SavedView>,
}

/// On the timeline of the saved sources alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedView {
    pub visible: Span,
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
        let zone = |(id, source): (SourceId, &Source)| {
            let source = &declarations
                .timings
                .get(&id)
                .map_or(std::borrow::Cow::Borrowed(source), |&timing| {
                    std::borrow::Cow::Owned(source.retimed(timing))
                });
            let zone = declarations
                .zones
                .get(&id)
                .or(declarations.default_zone.as_ref())?;
            (source.clock == Clock::Local).then(|| (id, zone.offset_at(source.bounds.start)))
        };
        Self {
            shifts: declarations.shifts.clone().into_iter().collect(),
            zones: sources.into_iter().filter_map(zone).collect(),
            same_gpus: declarations.same_gpus.clone(),
            separate_gpus: declarations.separate_gpus.iter().copied().collect(),
            mps: declarations.mps.clone().into_iter().collect(),
            runs: declarations
                .runs
                .clone()
                .into_iter()
                .filter(|_| declarations.comparison.is_some())
                .collect(),
            comparison: declarations.comparison.clone(),
            timings: declarations.timings.clone().into_iter().collect(),
            collapsed: lanes.collapsed.clone().into_iter().collect(),
            all_collapsed: lanes.all_collapsed,
            hidden: lanes.hidden.iter().copied().collect(),
            pinned: lanes.pinned.clone(),
            heights: lanes.heights.clone().into_iter().collect(),
            color_slots: lanes.color_slots.clone().into_iter().collect(),
            notes: lanes.notes.clone(),
            view,
        }
    }

    /// Gives the sources other ids, and drops what refers to one that gets none.
    pub fn renumbered(mut self, new_id: impl Fn(SourceId) -> Option<SourceId>) -> Self {
        let source = |id: &mut SourceId| new_id(*id).map(|new| *id = new).is_some();
        let process = |key: &mut ProcessKey| {
            let (ProcessKey::Traced { source: id, .. } | ProcessKey::Logged { source: id, .. }) =
                key;
            source(id)
        };
        let gpu = |gpu: &mut Option<GpuRef>| gpu.as_mut().is_none_or(|gpu| source(&mut gpu.source));
        let lane = |key: &mut LaneKey| match key {
            LaneKey::Gpu(of)
            | LaneKey::Sharing(of)
            | LaneKey::Busy(of)
            | LaneKey::Partition(of)
            | LaneKey::Servers(of)
            | LaneKey::Caps(of)
            | LaneKey::Counters(of) => gpu(of),
            LaneKey::Counter(id, _) => source(id),
            LaneKey::Process(of, key) => gpu(of) && process(key),
            LaneKey::Plot(_, of, key) => gpu(of) && key.as_mut().is_none_or(process),
            LaneKey::Track(track) => source(&mut track.source),
            LaneKey::Notes => true,
        };
        self.shifts.retain_mut(|(id, _)| source(id));
        self.zones.retain_mut(|(id, _)| source(id));
        self.timings.retain_mut(|(id, _)| source(id));
        self.runs.retain_mut(|(id, _)| source(id));
        self.same_gpus
            .retain_mut(|(a, b)| source(&mut a.source) && source(&mut b.source));
        self.separate_gpus.retain_mut(|gpu| source(&mut gpu.source));
        self.mps.retain_mut(|(key, _)| process(key));
        self.collapsed.retain_mut(|(key, _)| lane(key));
        self.hidden.retain_mut(&lane);
        self.pinned.retain_mut(&lane);
        self.heights.retain_mut(|(key, _)| lane(key));
        self.color_slots.retain_mut(|(key, _)| process(key));
        self.notes.retain_mut(|note| source(&mut note.source));
        self
    }

    /// Adds to what is already set.
    pub fn apply(self, declarations: &mut Declarations, lanes: &mut LaneSettings) {
        declarations.shifts.extend(self.shifts);
        let zone =
            |(id, ahead): (SourceId, Ns)| (id, Zone::fixed(ahead.clamp(-24 * HOUR, 24 * HOUR)));
        declarations.zones.extend(self.zones.into_iter().map(zone));
        declarations.same_gpus.extend(self.same_gpus);
        declarations.separate_gpus.extend(self.separate_gpus);
        declarations.mps.extend(self.mps);
        declarations.timings.extend(self.timings);
        declarations.runs.extend(self.runs);
        declarations.comparison = declarations.comparison.take().or(self.comparison);
        lanes.collapsed.extend(self.collapsed);
        lanes.all_collapsed = lanes.all_collapsed.or(self.all_collapsed);
        lanes.hidden.extend(self.hidden);
        lanes.pinned.extend(self.pinned);
        lanes.heights.extend(
            self.heights
                .into_iter()
                .map(|(lane, height)| (lane, height.clamp(0.0, 2_000.0))),
        );
        // Beside other processes, the saved colours would be taken.
        if lanes.color_slots.is_empty() {
            lanes.color_slots.extend(self.color_slots);
        }
        let is_placeable =
            |note: &Note| is_plausible(note.span.start) && is_plausible(note.span.end);
        lanes
            .notes
            .extend(self.notes.into_iter().filter(is_placeable));
    }
}
