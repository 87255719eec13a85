//! Reads a chunk in which a later release has stored variants of enums that this one lacks.
//!
//! Serde refuses a whole chunk over one unknown variant. Since every chunk repeats its source's
//! warnings, one new kind of warning would lose a whole file. So when a chunk is refused, its JSON
//! is read without types. Each enum in it that cannot be read is replaced by the nearest thing
//! that this release knows, or else left out, and the chunk gets a warning that says so.
//!
//! An enum that is added to the stored types needs its place here, and its row in the table of
//! docs/file-format.md.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::chunk::Chunk;
use super::warning::StoreWarning;
use crate::model::{
    Arrangement, Clock, CounterKind, Detail, EventKind, LossScope, MpsRecord, RangeKind,
    SeenMembership, TrackKind, WarningKind, Witness,
};

/// Parses a chunk's tables after serde has refused them as they are.
pub(super) fn parse_leniently(json: &[u8]) -> serde_json::Result<Chunk> {
    let mut tables: Value = serde_json::from_slice(json)?;

    adapt_facts(&mut tables);
    adapt_events_and_samples(&mut tables);
    adapt_losses(&mut tables);
    adapt_mps(&mut tables);
    adapt_arrangement(&mut tables);

    let mut chunk = Chunk::deserialize(&tables)?;
    let warnings = &mut chunk.facts.newer_warnings;
    warnings.warn(StoreWarning::ValuesOfNewerRelease);
    Ok(chunk)
}

/// A warning keeps its words and its count.
fn adapt_facts(tables: &mut Value) {
    replace_unknown::<Clock>(tables, "facts/clock", &json!(Clock::Unanchored));

    for path in ["facts/warnings/*/kind", "facts/newer_warnings/*/kind"] {
        replace_unknown::<WarningKind>(tables, path, &json!(WarningKind::NewerRelease));
    }
}

/// Types, tracks and counters are never left out, since the columns and the arrangement refer to
/// them by position.
fn adapt_events_and_samples(tables: &mut Value) {
    replace_unknown::<EventKind>(tables, "types/*/kind", &json!(EventKind::Range));
    replace_unknown::<Detail>(tables, "types/*/detail", &json!(Detail::None));
    replace_unknown::<CounterKind>(tables, "counters/*/info/kind", &json!(CounterKind::Other));

    for path in [
        "tracks/*/key/kind",
        "original_processes/*/contexts/*",
        "facts/losses/*/scope/Track/kind",
        "facts/extract/processes/*/contexts/*",
    ] {
        for kind in values_at(tables, path) {
            if !is_known::<TrackKind>(kind) {
                *kind = json!(plain_ranges_in_place_of(kind));
            }
        }
    }
}

/// Ranges count in no figure of a GPU's work. The made-up thread keeps different tracks apart, and
/// is the same in every chunk.
fn plain_ranges_in_place_of(unknown_kind: &Value) -> TrackKind {
    TrackKind::Ranges {
        kind: RangeKind::Other,
        thread: crc32fast::hash(unknown_kind.to_string().as_bytes()).into(),
    }
}

/// A loss of unknown scope could be anyone's, and lost time must never count as idle.
fn adapt_losses(tables: &mut Value) {
    for path in ["facts/losses/*/scope", "companions/*/loss/scope"] {
        replace_unknown::<LossScope>(tables, path, &json!(LossScope::Everything));
    }
}

fn adapt_mps(tables: &mut Value) {
    remove_unknown::<MpsRecord>(tables, "mps_records");

    // The witnesses go first, so that an unknown one does not cost the client its standing.
    remove_unknown::<Witness>(tables, "processes/*/seen/mps/Client/witnesses");
    replace_unknown::<Option<SeenMembership>>(tables, "processes/*/seen/mps", &Value::Null);
}

/// Leaves out each setting that could not be read even as the only one.
fn adapt_arrangement(tables: &mut Value) {
    let Some(Value::Object(arrangement)) = tables.get_mut("arrangement") else {
        return;
    };

    for (key, settings) in arrangement {
        if let Value::Array(settings) = settings {
            settings.retain(|setting| is_known::<Arrangement>(&json!({ key: [setting] })));
        }
    }
}

fn is_known<T: DeserializeOwned>(value: &Value) -> bool {
    T::deserialize(value).is_ok()
}

/// Puts `substitute` in place of each value at `path` that is no `T`.
fn replace_unknown<T: DeserializeOwned>(tables: &mut Value, path: &str, substitute: &Value) {
    for value in values_at(tables, path) {
        if !is_known::<T>(value) {
            *value = substitute.clone();
        }
    }
}

/// Removes what is no `T` from each list at `path`.
fn remove_unknown<T: DeserializeOwned>(tables: &mut Value, path: &str) {
    for list in values_at(tables, path) {
        if let Value::Array(items) = list {
            items.retain(is_known::<T>);
        }
    }
}

/// The values at a path of keys, in which `*` stands for every item of a list or an object.
fn values_at<'a>(tables: &'a mut Value, path: &str) -> Vec<&'a mut Value> {
    let mut found = vec![tables];

    for key in path.split('/') {
        let mut children = Vec::new();
        for parent in found {
            match (key, parent) {
                ("*", Value::Array(items)) => children.extend(items),
                ("*", Value::Object(items)) => children.extend(items.values_mut()),
                (key, parent) => {
                    if let Some(child) = parent.get_mut(key) {
                        children.push(child);
                    }
                }
            }
        }
        found = children;
    }
    found
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::model::{Declarations, LaneKey, LaneSettings, MpsEvent, SourceProcessId};
    use crate::store::assembler::Assembler;
    use crate::store::draft::Draft;

    /// Also checks that the tables need the lenient way, and that they get the warning.
    fn adapted(tables: &Value) -> Chunk {
        assert!(!is_known::<Chunk>(tables));

        let chunk = parse_leniently(tables.to_string().as_bytes()).unwrap();
        assert!(chunk.facts.newer_warnings.has(WarningKind::NewerRelease));
        chunk
    }

    #[test]
    fn unknown_facts_become_the_cautious_ones() {
        let chunk = adapted(&json!({ "facts": {
            "clock": { "Atomic": { "anchor": 5 } },
            "losses": [{ "span": { "start": 1, "end": 2 }, "scope": { "Host": 0 } }],
        }}));

        assert_eq!(chunk.facts.metadata.clock, Clock::Unanchored);
        assert_eq!(chunk.facts.losses[0].scope, LossScope::Everything);
    }

    #[test]
    fn unknown_types_tracks_and_counters_keep_their_positions() {
        let chunk = adapted(&json!({
            "types": [{ "kind": "Fault", "name": 0, "detail": { "Pages": 3 } }],
            "tracks": [
                { "key": { "kind": { "Faults": 1 } } },
                { "key": { "kind": { "Faults": 2 } } },
                { "key": { "kind": { "Calls": { "thread": 7 } } } },
            ],
            "counters": [{
                "id": 0,
                "info": { "gpu": 0, "kind": "fan", "name": "Fan", "unit": "%" },
                "has_holds": false,
            }],
        }));

        assert_eq!(chunk.types[0].kind, EventKind::Range);
        assert_eq!(chunk.types[0].detail, Detail::None);
        assert!(matches!(chunk.tracks[0].key.kind, TrackKind::Ranges { .. }));
        assert_ne!(chunk.tracks[0].key, chunk.tracks[1].key);
        assert_eq!(chunk.tracks[2].key.kind, TrackKind::Calls { thread: 7 });
        assert_eq!(chunk.counters[0].info.kind, CounterKind::Other);
    }

    #[test]
    fn unknown_mps_values_are_left_out() {
        let process = |mps| json!({ "is_mixed": false, "seen": { "mps": mps } });
        let chunk = adapted(&json!({
            "mps_records": [
                { "time": 1, "role": "Control", "event": "DaemonPaused" },
                { "time": 2, "role": "Control", "event": "DaemonExited" },
            ],
            "processes": {
                "0": process(json!({ "Client": { "witnesses": ["Daemon", "Scheduler"] } })),
                "1": process(json!("Waiting")),
            },
        }));

        assert_eq!(chunk.mps_records.len(), 1);
        assert_eq!(chunk.mps_records[0].event, MpsEvent::DaemonExited);

        let seen = |id| {
            chunk.processes[&SourceProcessId::new(id)]
                .seen
                .clone()
                .unwrap()
        };
        let Some(SeenMembership::Client(client)) = seen(0).mps else {
            panic!("the client lost its standing");
        };
        assert_eq!(client.witnesses, [Witness::Daemon].into());
        assert_eq!(seen(1).mps, None);
    }

    #[test]
    fn settings_of_unknown_lanes_are_left_out() {
        let chunk = adapted(&json!({ "arrangement": { "pinned": ["Bookmarks", "Notes"] } }));

        let mut lanes = LaneSettings::default();
        let arrangement = chunk.arrangement.unwrap();
        arrangement.apply(&mut Declarations::default(), &mut lanes);
        assert_eq!(lanes.pinned, [LaneKey::Notes]);
    }

    #[test]
    fn the_warning_outlasts_later_chunks_and_merging() {
        let chunk = adapted(&json!({ "facts": { "clock": "Atomic" } }));

        let mut merged = Draft::default();
        merged.absorb(chunk);
        merged.absorb(Chunk::default());

        let mut assembler = Assembler::new(Path::new("file"));
        assembler.add(merged.chunk);
        assembler.add(Chunk::default());
        assert!(
            assembler
                .builder
                .source
                .warnings
                .has(WarningKind::NewerRelease)
        );
    }

    #[test]
    fn tables_that_are_broken_elsewhere_are_still_refused() {
        assert!(parse_leniently(br#"{"span": "soon"}"#).is_err());
    }
}
