//! Opens a large file by reading its overview.
//!
//! The chunks that no block lists are summarised here: the last ones of a killed recording, those
//! of small sources, and all those after a damaged block.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::chunk_file::{ChunkFile, Table};
use super::damage::FileDamage;
use super::stored_source::StoredSource;
use crate::model::{Arrangement, LargeSource, Ns, OverviewSteps, Source, SourceId, Span};
use crate::store::chunk::Chunk;
use crate::store::decoding::{DecodedChunk, decode_ahead};
use crate::store::load::Contents;
use crate::store::overview::{BLOCK_RECORDS, Grid, Summariser};

/// In real traces a record takes more than this, when packed.
const FEWEST_BYTES_IN_RECORD: u64 = 2;

/// When a file is read in parts, and how.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PartLimits {
    /// A file with no more events and samples than this is read whole.
    pub most_read_whole: u64,
    /// The most that the user allows in memory at once.
    pub most_records: u64,
    /// Of the first overview. A few are enough to place its source on the timeline.
    pub first_steps: usize,
}

impl PartLimits {
    /// For one of several files, which has this share of their bytes.
    pub fn for_share(self, share: f64) -> Self {
        let of_one_block = self.most_read_whole.min(BLOCK_RECORDS as u64);
        let own = (self.most_read_whole as f64 * share) as u64;
        Self {
            most_read_whole: own.max(of_one_block),
            ..self
        }
    }
}

/// Gives nothing for a file that is better read whole. Otherwise its large sources are overviews.
///
/// `proceed` is told how far the work is, from 0 to 1, and can stop it.
pub fn open_in_parts<E: From<io::Error>>(
    name: &Path,
    file: File,
    limits: PartLimits,
    mut proceed: impl FnMut(f64) -> Result<(), E>,
) -> Result<Option<Contents>, E> {
    let file = Arc::new(ChunkFile::new(file)?);
    let has_overview = file.count(Table::Overview) > 0;
    // Many sources can be large together, although none fills a block.
    let is_small = file.byte_count() / FEWEST_BYTES_IN_RECORD <= limits.most_read_whole;
    if !has_overview && is_small && limits.most_read_whole >= BLOCK_RECORDS as u64 {
        return Ok(None);
    }

    let mut opening = Opening {
        name,
        file,
        limits,
        sources: BTreeMap::new(),
        last_blocks: BTreeMap::new(),
        arrangement: None,
        is_closed: false,
        damage: FileDamage::default(),
    };
    opening.read_blocks(&mut proceed)?;
    opening.summarise_unlisted_chunks(&mut proceed)?;
    Ok(opening.into_contents())
}

struct Opening<'a> {
    name: &'a Path,
    file: Arc<ChunkFile>,
    limits: PartLimits,
    /// By each source's number in the file.
    sources: BTreeMap<u32, StoredSource>,
    last_blocks: BTreeMap<u32, LastBlock>,
    arrangement: Option<Arrangement>,
    /// Whether the chunk that ends the file was found.
    is_closed: bool,
    damage: FileDamage,
}

struct LastBlock {
    /// It has only the block's facts and span.
    tables: Chunk,
    end: Ns,
}

impl Opening<'_> {
    /// Reads up to the first block that is missing or damaged.
    fn read_blocks<E>(&mut self, proceed: &mut impl FnMut(f64) -> Result<(), E>) -> Result<(), E> {
        let file = self.file.clone();
        let numbers = 0..file.count(Table::Overview);
        let blocks = numbers.map_while(|number| file.get(Table::Overview, number));

        let mut is_unbroken = true;
        let take_in = |decoded: DecodedChunk| match decoded.chunk {
            Some(block) if is_unbroken => self.add_block(block),
            _ => is_unbroken = false,
        };
        decode_ahead(blocks, take_in, |_| proceed(0.0))
    }

    fn add_block(&mut self, mut block: Chunk) {
        let Some(figures) = &block.overview else {
            return;
        };
        let last = LastBlock {
            end: figures.span.end,
            tables: Chunk {
                source: block.source,
                facts: block.facts.clone(),
                span: block.span,
                ..Chunk::default()
            },
        };
        self.last_blocks.insert(block.source, last);

        self.is_closed |= block.is_last;
        if let Some(arrangement) = block.arrangement.take() {
            self.arrangement = Some(arrangement);
        }

        let most_records = self.limits.most_records;
        let new_source = || StoredSource::new(self.name, self.file.clone(), most_records);
        let source = self.sources.entry(block.source).or_insert_with(new_source);
        source.add_block(block);
    }

    fn summarise_unlisted_chunks<E>(
        &mut self,
        proceed: &mut impl FnMut(f64) -> Result<(), E>,
    ) -> Result<(), E> {
        let listed = self.sources.values().flat_map(StoredSource::chunks);
        let listed: BTreeSet<u64> = listed.map(|chunk| chunk.sequence).collect();
        let mut unlisted = self.file.sequences();
        unlisted.retain(|sequence| !listed.contains(sequence));

        let mut summarisers = self.resumed_summarisers();
        let mut blocks = Vec::new();
        let mut damage = FileDamage::default();
        let mut unread = unlisted.iter().copied();
        let take_in = |decoded: DecodedChunk| {
            let Some(chunk) = decoded.chunk else { return };
            let new_summariser = || Summariser::new(chunk.source, BLOCK_RECORDS);
            let summariser = summarisers.entry(chunk.source);
            let summariser = summariser.or_insert_with(new_summariser);

            let is_first = chunk
                .saved
                .is_some_and(|it| chunk.span.start <= it.source_bounds.start);
            for missing in unread.by_ref().take_while(|&it| it != decoded.sequence) {
                damage.has_broken_rows |= !self.file.lacks_chunk(missing);
                if is_first {
                    damage.stray_chunks.insert(missing);
                } else {
                    summariser.add_unwritten(missing, None);
                }
            }
            summariser.add(decoded.sequence, &chunk);
            blocks.extend(summariser.take_full_block());
        };

        let get = |&sequence: &u64| self.file.get(Table::Chunks, sequence);
        decode_ahead(unlisted.iter().filter_map(get), take_in, |count| {
            proceed(count as f64 / unlisted.len().max(1) as f64)
        })?;

        // What is left came after the last chunk that was read. Of a recording it was never whole.
        if self.is_closed || summarisers.values().any(|it| it.unreached_end().is_some()) {
            damage.stray_chunks.extend(unread);
        }
        for mut summariser in summarisers.into_values() {
            if let (Some(&stray), Some(end)) =
                (damage.stray_chunks.first(), summariser.unreached_end())
            {
                summariser.add_unwritten(stray, Some(end));
            }
            blocks.push(summariser.finish());
        }

        self.damage = damage;
        for block in blocks {
            self.add_block(block);
        }
        Ok(())
    }

    /// Each has what was still waiting when its source's last block was written.
    fn resumed_summarisers(&self) -> BTreeMap<u32, Summariser> {
        let mut summarisers = BTreeMap::new();

        for (&number, last) in &self.last_blocks {
            let source = &self.sources[&number];
            let reaches_on = |bounds: Option<Span>| bounds.is_some_and(|it| it.end >= last.end);

            let mut sequences = Vec::new();
            for chunk in source.chunks() {
                if reaches_on(chunk.events) || reaches_on(chunk.samples) {
                    sequences.push(chunk.sequence);
                }
            }

            let mut summariser = Summariser::after(&last.tables, last.end, BLOCK_RECORDS);
            source.read_chunks(&sequences, |chunk| summariser.add_rest_of(&chunk));
            summarisers.insert(number, summariser);
        }
        summarisers
    }

    fn into_contents(mut self) -> Option<Contents> {
        let sources = self.sources.values();
        let counts = sources.map(|source| source.record_count(Span::ALL));
        if counts.fold(0, u64::saturating_add) <= self.limits.most_read_whole {
            return None;
        }

        // The small sources together take no more than half of the room.
        let most_of_small = self.limits.most_read_whole / (2 * self.sources.len() as u64);
        self.damage.read_sources = self.sources.keys().copied().collect();

        let mut sources = Vec::new();
        let mut new_ids = BTreeMap::new();
        for (number, mut source) in self.sources {
            source.file_damage = self.damage.clone();
            if !self.is_closed {
                source.warn_of_missing_end();
            }
            new_ids.insert(SourceId(number), SourceId(sources.len() as u32));
            sources.push(first_part(source, most_of_small, self.limits.first_steps));
        }

        let new_id = |id| new_ids.get(&id).copied();
        Some(Contents {
            sources,
            arrangement: self.arrangement.map(|saved| saved.renumbered(new_id)),
        })
    }
}

fn first_part(source: StoredSource, most_of_small: u64, step_count: usize) -> Source {
    let source = Arc::new(source);
    if source.record_count(Span::ALL) <= most_of_small || source.needs_all_records() {
        return source.detail(Span::ALL);
    }

    let empty = source.empty_source();
    let step_count = step_count.min(OverviewSteps::most_for(empty.lane_count()));
    let step = Grid::covering(empty.bounds, step_count).step();
    source.overview(Span::ALL, step)
}
