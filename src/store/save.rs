//! Writes sources of any format, and the user's arrangement of them, as one file.

use std::path::{Component, Path, PathBuf};

use super::chunk::{Companion, IndexEntry};
use super::writer::{Unpublished, WriteCause};
use super::{Chunk, Draft, Facts, StoredEvent, StoredType, WriteError};
use crate::model::{Arrangement, Loss, Source, SourceId, WarningKind};

/// That `other` has work on a GPU of `source`, which `loss` describes on the clock of `source`.
pub struct SharedGpu {
    pub source: SourceId,
    pub other: SourceId,
    pub loss: Loss,
}

/// All of it appears at `path`, in place of what was there, or nothing changes.
pub fn save(
    path: &Path,
    sources: &[(SourceId, &Source)],
    shared_gpus: &[SharedGpu],
    arrangement: Arrangement,
) -> Result<(), WriteError> {
    try_save(path, sources, shared_gpus, arrangement).map_err(|cause| cause.at(path))
}

fn try_save(
    path: &Path,
    sources: &[(SourceId, &Source)],
    shared_gpus: &[SharedGpu],
    arrangement: Arrangement,
) -> Result<(), WriteCause> {
    let mut file = Unpublished::create(path)?;
    let number_of = |id| {
        Some(SourceId(
            sources.iter().position(|(known, _)| *known == id)? as u32,
        ))
    };
    let mut arrangement = Some(arrangement.renumbered(number_of));
    let names = names_of(
        &sources
            .iter()
            .map(|(_, source)| *source)
            .collect::<Vec<_>>(),
    );
    for (number, ((id, source), name)) in sources.iter().zip(names).enumerate() {
        let mut empty = empty_chunk(number as u32, source, name);
        for shared in shared_gpus.iter().filter(|shared| shared.source == *id) {
            empty
                .companions
                .extend(number_of(shared.other).map(|other| Companion {
                    source: other.0,
                    loss: shared.loss,
                }));
        }

        let mut last = write_all_but_last_chunk(&mut file, source, empty)?;
        last.mps_records = source.mps_records.clone();
        last.is_last = number + 1 == sources.len();
        last.arrangement = arrangement.take_if(|_| last.is_last);
        file.append(&last)?;
    }
    file.publish(true)
}

/// Each path below the folder that all have in common. Folders matter, since they say which MPS logs belong together.
fn names_of(sources: &[&Source]) -> Vec<Vec<String>> {
    if let [only] = sources
        && (only.is_recording() || only.is_simulated())
    {
        return vec![Vec::new()];
    }
    let absolute = |source: &&Source| {
        std::path::absolute(&source.path).unwrap_or_else(|_| source.path.clone())
    };
    let paths: Vec<PathBuf> = sources.iter().map(absolute).collect();
    let mut folders = paths
        .iter()
        .take(1)
        .flat_map(|first| first.ancestors().skip(1));
    let common = folders
        .find(|folder| paths.iter().all(|path| path.starts_with(folder)))
        .unwrap_or(Path::new(""));
    let parts = |path: &PathBuf| {
        let below = path.strip_prefix(common).unwrap_or(path).components();
        let names = below.filter(|part| matches!(part, Component::Normal(_)));
        names
            .map(|part| part.as_os_str().to_string_lossy().into_owned())
            .collect()
    };
    paths.iter().map(parts).collect()
}

fn empty_chunk(number: u32, source: &Source, name: Vec<String>) -> Chunk {
    let newer_warnings = source
        .warnings
        .of_kinds(WarningKind::is_after_first_release);
    let warnings = source
        .warnings
        .of_kinds(|kind| !kind.is_after_first_release());
    let facts = Facts {
        name,
        format: source.format.clone(),
        host: source.host.clone(),
        clock: source.clock,
        resolution: source.resolution,
        counts_from_start: source.counts_from_start,
        utc_offset: source.utc_offset,
        gpus: source.gpus.clone(),
        holder_names: source.holder_names.clone(),
        mps_clues: source.mps_clues.clone(),
        observed: source.observed.clone(),
        scenario: source.scenario.clone(),
        assumed_interval: source.assumed_interval,
        kept: source.coverage.kept,
        extract: source.coverage.extract.clone(),
        losses: source.coverage.losses.clone(),
        warnings,
        newer_warnings,
    };
    let processes = source.processes.clone().into_iter_enumerated().collect();
    Chunk {
        source: number,
        facts,
        span: source.bounds,
        processes,
        ..Chunk::default()
    }
}

/// Tracks and counters go in their order, which is how a reader numbers them and the arrangement names them.
fn write_all_but_last_chunk(
    file: &mut Unpublished,
    source: &Source,
    empty: Chunk,
) -> Result<Chunk, WriteCause> {
    let fresh = || {
        let mut draft = Draft::default();
        draft.chunk = empty.clone();
        (draft, vec![None; source.event_types.len()])
    };
    let index = index_of(source, file.next_sequence());
    let (mut draft, mut types) = fresh();
    draft.chunk.index = index.clone();

    for (track, row) in source
        .tracks
        .iter()
        .flat_map(|track| track.rows().iter().map(move |row| (track, row)))
    {
        for crate::model::RowEvent {
            span,
            type_id,
            correlation,
        } in row.events()
        {
            if draft.is_full() {
                file.append(&draft.chunk)?;
                (draft, types) = fresh();
            }
            let type_index = *types[type_id.index()].get_or_insert_with(|| {
                let event_type = source.event_type(type_id);
                let name = draft.name(source.names.full(event_type.name));
                draft.event_type(StoredType {
                    kind: event_type.kind,
                    name,
                    detail: event_type.detail,
                })
            });
            let slot = draft.track(track.key, track.priority, track.green_sms);
            draft.add_event(
                slot,
                StoredEvent {
                    span,
                    type_index,
                    correlation,
                },
            );
        }
    }
    for (id, counter) in source.counters.iter_enumerated() {
        for sample in counter.holds.iter().zip(counter.values.iter().copied()) {
            if draft.is_full() {
                file.append(&draft.chunk)?;
                draft = fresh().0;
            }
            draft.add_sample(id, &counter.info, true, sample);
        }
    }

    draft.chunk.index = index;
    Ok(draft.chunk)
}

/// Where [`write_all_but_last_chunk`] will put each track's events.
fn index_of(source: &Source, first_sequence: u64) -> Vec<IndexEntry> {
    let mut index: Vec<IndexEntry> = Vec::new();
    let mut written = 0;

    for (track, row) in source
        .tracks
        .iter()
        .flat_map(|track| track.rows().iter().map(move |row| (track, row)))
    {
        let mut first = 0;
        while first < row.len() {
            let room = Draft::FULL - written % Draft::FULL;
            let end = row.len().min(first + room);
            let sequence = first_sequence + (written / Draft::FULL) as u64;
            let span = row.span(first).hull(row.span(end - 1));

            match index
                .last_mut()
                .filter(|entry| entry.sequence == sequence && entry.track == track.key)
            {
                Some(entry) => entry.span = entry.span.hull(span),
                None => index.push(IndexEntry {
                    sequence,
                    track: track.key,
                    span,
                }),
            }
            written += end - first;
            first = end;
        }
    }
    index
}
