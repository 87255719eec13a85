//! Writes sources of any format, and the user's arrangement of them, as one file.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::chunk::{Chunk, Companion};
use super::facts::Facts;
use super::source_writer::SourceWriter;
use super::table::{ChunkTable, UnpublishedFile};
use super::write_error::{WriteCause, WriteError};
use crate::files::IfExists;
use crate::model::{Arrangement, Loss, OriginalProcess, Source, SourceId};

/// All that goes into a file.
#[derive(Default)]
pub struct ToSave<'a> {
    /// Of a source that is only partly in memory, the rest is read from its file.
    pub sources: Vec<(SourceId, &'a Source)>,
    pub shared_gpus: Vec<SharedGpu>,
    /// Whose each context's turns are, which a part of the source may be too short to tell.
    pub original_processes: BTreeMap<SourceId, Vec<OriginalProcess>>,
    pub arrangement: Arrangement,
    /// Is told how much of a large source is written, from 0 to 1.
    pub progress: Option<&'a dyn Fn(f32)>,
}

impl<'a> ToSave<'a> {
    pub fn only(source: &'a Source) -> Self {
        Self {
            sources: vec![(SourceId(0), source)],
            ..Self::default()
        }
    }
}

/// Says that `other` has work on a GPU of `source`.
pub struct SharedGpu {
    pub source: SourceId,
    pub other: SourceId,
    /// What `source` lacks if `other` is lost, on the clock of `source`.
    pub loss: Loss,
}

/// Either all of it appears at `path`, or nothing changes.
pub fn save(path: &Path, if_exists: IfExists, contents: ToSave) -> Result<(), WriteError> {
    let try_save = || {
        let mut file = UnpublishedFile::create(path)?;
        fill(&mut file.table, contents)?;
        file.publish(if_exists)
    };
    try_save().map_err(|cause| cause.at(path))
}

/// Lets a test have many chunks and blocks of the overview in a small file.
#[cfg(test)]
pub fn save_in_small_blocks(contents: ToSave, block_records: usize) -> io::Result<Vec<u8>> {
    let mut table = ChunkTable::in_memory()?;
    table.block_records = block_records;
    fill(&mut table, contents)?;
    Ok(table.into_bytes()?)
}

/// Gives the file that [`save`] would write, and needs no disk.
pub fn save_in_memory(contents: ToSave) -> io::Result<Vec<u8>> {
    let mut table = ChunkTable::in_memory()?;
    fill(&mut table, contents)?;
    Ok(table.into_bytes()?)
}

fn fill(table: &mut ChunkTable, contents: ToSave) -> Result<(), WriteCause> {
    let ToSave {
        sources,
        shared_gpus,
        mut original_processes,
        arrangement,
        progress,
    } = contents;
    let mut arrangement = Some(arrangement.renumbered(|id| number_in_file(id, &sources)));

    let names = names_in_file(&sources);
    for (number, (&(id, source), name)) in sources.iter().zip(names).enumerate() {
        let template = Chunk {
            source: number as u32,
            facts: Facts::of(source, name),
            processes: source.processes.clone().into_iter_enumerated().collect(),
            companions: companions_of(id, &sources, &shared_gpus),
            ..Chunk::default()
        };

        let writer = SourceWriter::new(table, source, template);
        let mut last_chunk = writer.write_all_but_last_chunk(progress.unwrap_or(&|_| {}))?;
        last_chunk.mps_records = source.mps_records.clone();
        last_chunk.original_processes = original_processes.remove(&id).unwrap_or_default();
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
