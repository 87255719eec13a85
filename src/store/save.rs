//! Writes sources of any format, and the user's arrangement of them, as one file.
//!
//! Each source's tracks and then its counters are written in their order, and cut into chunks
//! wherever one is full. That order is how a reader numbers them, and how the arrangement names
//! them.

use std::io;
use std::path::{Component, Path, PathBuf};

use typed_index_collections::{TiVec, ti_vec};

use super::chunk::{Chunk, Companion, IndexEntry, StoredEvent, StoredType};
use super::draft::Draft;
use super::facts::Facts;
use super::table::{ChunkTable, UnpublishedFile};
use super::write_error::{WriteCause, WriteError};
use crate::files::IfExists;
use crate::model::{Arrangement, EventTypeId, Loss, Source, SourceId, Span, TrackKey};

/// Says that `other` has work on a GPU of `source`.
pub struct SharedGpu {
    pub source: SourceId,
    pub other: SourceId,
    /// What `source` lacks if `other` is lost, on the clock of `source`.
    pub loss: Loss,
}

/// Either all of it appears at `path`, or nothing changes.
pub fn save(
    path: &Path,
    if_exists: IfExists,
    sources: &[(SourceId, &Source)],
    shared_gpus: &[SharedGpu],
    arrangement: Arrangement,
) -> Result<(), WriteError> {
    let try_save = || {
        let mut file = UnpublishedFile::create(path)?;
        fill(&mut file.table, sources, shared_gpus, arrangement)?;
        file.publish(if_exists)
    };
    try_save().map_err(|cause| cause.at(path))
}

/// Gives the file that [`save`] would write, and needs no disk.
pub fn save_in_memory(
    sources: &[(SourceId, &Source)],
    shared_gpus: &[SharedGpu],
    arrangement: Arrangement,
) -> io::Result<Vec<u8>> {
    let mut table = ChunkTable::in_memory()?;
    fill(&mut table, sources, shared_gpus, arrangement)?;
    Ok(table.into_bytes()?)
}

fn fill(
    table: &mut ChunkTable,
    sources: &[(SourceId, &Source)],
    shared_gpus: &[SharedGpu],
    arrangement: Arrangement,
) -> Result<(), WriteCause> {
    let mut arrangement = Some(arrangement.renumbered(|id| number_in_file(id, sources)));

    let names = names_in_file(sources);
    for (number, (&(id, source), name)) in sources.iter().zip(names).enumerate() {
        let template = Chunk {
            source: number as u32,
            facts: Facts::of(source, name),
            span: source.bounds,
            processes: source.processes.clone().into_iter_enumerated().collect(),
            companions: companions_of(id, sources, shared_gpus),
            ..Chunk::default()
        };

        let mut last_chunk = SourceWriter::new(table, source, template).write_full_chunks()?;
        last_chunk.mps_records = source.mps_records.clone();
        if number + 1 == sources.len() {
            last_chunk.is_last = true;
            last_chunk.arrangement = arrangement.take();
        }
        table.append(&last_chunk)?;
    }
    Ok(())
}

/// Within a file, a source's id is its position.
fn number_in_file(id: SourceId, sources: &[(SourceId, &Source)]) -> Option<SourceId> {
    let position = sources.iter().position(|&(saved, _)| saved == id)?;
    Some(SourceId(position as u32))
}

fn companions_of(
    id: SourceId,
    sources: &[(SourceId, &Source)],
    shared_gpus: &[SharedGpu],
) -> Vec<Companion> {
    let mut companions = Vec::new();
    for shared in shared_gpus {
        if shared.source == id
            && let Some(SourceId(number)) = number_in_file(shared.other, sources)
        {
            companions.push(Companion {
                source: number,
                loss: shared.loss,
            });
        }
    }
    companions
}

/// The parts of each source's path below the folder that all have in common. Folders are kept
/// because they say which MPS logs belong together.
fn names_in_file(sources: &[(SourceId, &Source)]) -> Vec<Vec<String>> {
    // A lone recording or simulation simply takes the name of the new file.
    if let [(_, only)] = sources
        && (only.is_recording() || only.is_simulated())
    {
        return vec![Vec::new()];
    }

    let mut paths = Vec::new();
    for (_, source) in sources {
        paths.push(std::path::absolute(&source.path).unwrap_or_else(|_| source.path.clone()));
    }

    let folder = common_folder(&paths).unwrap_or(Path::new(""));
    paths.iter().map(|path| parts_below(folder, path)).collect()
}

fn common_folder(paths: &[PathBuf]) -> Option<&Path> {
    let mut folders = paths.first()?.parent()?.ancestors();
    folders.find(|folder| paths.iter().all(|path| path.starts_with(folder)))
}

fn parts_below(folder: &Path, path: &Path) -> Vec<String> {
    let mut parts = Vec::new();
    for component in path.strip_prefix(folder).unwrap_or(path).components() {
        if let Component::Normal(part) = component {
            parts.push(part.to_string_lossy().into_owned());
        }
    }
    parts
}

/// Cuts one source into chunks.
struct SourceWriter<'a> {
    table: &'a mut ChunkTable,
    source: &'a Source,
    /// What every chunk of the source repeats.
    template: Chunk,
    draft: Draft,
    /// Where the draft has each event type, once it has been used there.
    type_positions: TiVec<EventTypeId, Option<u32>>,
}

impl<'a> SourceWriter<'a> {
    fn new(table: &'a mut ChunkTable, source: &'a Source, template: Chunk) -> Self {
        let mut draft = Draft::default();
        draft.chunk = template.clone();

        Self {
            table,
            source,
            template,
            draft,
            type_positions: ti_vec![None; source.event_types.len()],
        }
    }

    /// Returns the source's last chunk unwritten, so that the caller can add to it.
    fn write_full_chunks(mut self) -> Result<Chunk, WriteCause> {
        // The index goes into both the first chunk and the last, so that either may be lost.
        let index = index_of(self.source, self.table.next_sequence());
        self.draft.chunk.index = index.clone();

        self.write_events()?;
        self.write_samples()?;

        self.draft.chunk.index = index;
        Ok(self.draft.chunk)
    }

    fn write_events(&mut self) -> Result<(), WriteCause> {
        for track in &self.source.tracks {
            let mut arguments = track.arguments().reader();

            for event in track.rows().iter().flat_map(|row| row.events()) {
                self.make_room()?;

                let slot = self.draft.track(track.key, track.priority, track.green_sms);
                let list = arguments.list(event.arguments);
                let stored = StoredEvent {
                    span: event.span,
                    type_index: self.type_position(event.type_id),
                    correlation: event.correlation,
                    arguments: self.draft.add_arguments(slot, list),
                };
                self.draft.add_event(slot, stored);
            }
        }
        Ok(())
    }

    fn write_samples(&mut self) -> Result<(), WriteCause> {
        let has_holds = true;
        for (id, counter) in self.source.counters.iter_enumerated() {
            for sample in counter.held_values() {
                self.make_room()?;
                self.draft.add_sample(id, &counter.info, has_holds, sample);
            }
        }
        Ok(())
    }

    /// Writes the draft if it is full, and begins another.
    #[inline]
    fn make_room(&mut self) -> Result<(), WriteCause> {
        if self.draft.is_full() {
            self.table.append(&self.draft.chunk)?;

            self.draft = Draft::default();
            self.draft.chunk = self.template.clone();
            self.type_positions.fill(None);
        }
        Ok(())
    }

    #[inline]
    fn type_position(&mut self, id: EventTypeId) -> u32 {
        if let Some(position) = self.type_positions[id] {
            return position;
        }

        let event_type = self.source.event_type(id);
        let name = self.draft.name(self.source.names.full(event_type.name));
        let position = self.draft.event_type(StoredType {
            kind: event_type.kind,
            name,
            detail: event_type.detail,
        });

        self.type_positions[id] = Some(position);
        position
    }
}

/// Foresees where [`SourceWriter`] will put each track's events, since the first chunk needs that.
fn index_of(source: &Source, first_sequence: u64) -> Vec<IndexEntry> {
    let mut index = Vec::new();
    let mut written_count = 0;

    for track in &source.tracks {
        for row in track.rows() {
            let mut first = 0;
            while first < row.len() {
                let sequence = first_sequence + (written_count / Draft::FULL) as u64;
                let room = Draft::FULL - written_count % Draft::FULL;
                let end = row.len().min(first + room);

                let span = row.span(first).hull(row.span(end - 1));
                add_to_index(&mut index, sequence, track.key, span);

                written_count += end - first;
                first = end;
            }
        }
    }
    index
}

/// All the rows of a track that lie in one chunk share an entry.
fn add_to_index(index: &mut Vec<IndexEntry>, sequence: u64, track: TrackKey, span: Span) {
    match index.last_mut() {
        Some(last) if last.sequence == sequence && last.track == track => {
            last.span = last.span.hull(span);
        }
        _ => index.push(IndexEntry {
            sequence,
            track,
            span,
        }),
    }
}
