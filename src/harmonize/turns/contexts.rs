//! Groups a GPU's tracks of turns, one for each context, by the process that the switches name.

use std::collections::BTreeMap;

use crate::harmonize::timeline::{Gpu, PlacedSources};
use crate::model::{HIDDEN_PID, Intervals, OriginalProcess, SourceId, TrackKind, TrackRef};

/// The contexts of one pid on the host. Their turns are given out together.
pub struct ContextGroup {
    /// The first source with turns of it.
    pub source: SourceId,
    pub pid: u32,
    /// The name that the trace lists for that pid.
    pub name: Option<String>,
    pub tracks: Vec<TrackRef>,
}

impl ContextGroup {
    /// Whether a process had one of these contexts in the original of an extract. The extract
    /// itself may have too few kernels left to tell by.
    pub fn belonged_to(&self, original: &OriginalProcess, sources: &PlacedSources) -> bool {
        let mut tracks = self.tracks.iter();
        tracks.any(|&track| original.contexts.contains(&kind_of(track, sources)))
    }
}

/// In the order of their pids.
pub fn group_contexts(gpu: &Gpu, sources: &PlacedSources) -> Vec<ContextGroup> {
    let mut groups = BTreeMap::new();

    for &track in &gpu.turn_tracks {
        let TrackKind::Turns { pid, context } = kind_of(track, sources) else {
            continue;
        };

        // Contexts with hidden pids stay apart. They may be those of several processes, one of
        // which is the traced one.
        let key = match pid {
            HIDDEN_PID => (pid, Some(context)),
            _ => (pid, None),
        };
        let group = groups.entry(key).or_insert_with(|| ContextGroup {
            source: track.source,
            pid,
            name: None,
            tracks: Vec::new(),
        });

        group.tracks.push(track);
        if group.name.is_none() {
            let names = &sources[&track.source].source.metadata.holder_names;
            group.name = names.get(&pid).cloned();
        }
    }
    groups.into_values().collect()
}

/// All the turns in those tracks, on the timeline's clock.
pub fn turns_in(tracks: &[TrackRef], sources: &PlacedSources) -> Intervals {
    let mut rows = Vec::new();
    for track in tracks {
        let placed = &sources[&track.source];
        for row in placed.source.tracks[track.track].rows() {
            rows.push((row.spans(), placed.alignment.offset));
        }
    }
    Intervals::union(&rows)
}

fn kind_of(track: TrackRef, sources: &PlacedSources) -> TrackKind {
    sources[&track.source].source.tracks[track.track].key.kind
}
