//! Tells a part of a large source what its file has lost.

use std::collections::BTreeSet;

use crate::model::{Intervals, Loss, LossScope, Source};
use crate::store::block_figures::ListedChunk;
use crate::store::chunk::Companion;
use crate::store::warning::{MissingChunks, StoreWarning};

/// What opening the file has found, which may concern any of its sources.
#[derive(Clone, Default)]
pub struct FileDamage {
    /// A write that failed leaves only its number unused.
    pub has_broken_rows: bool,
    /// The unreadable chunks that lie between two sources, or after the last.
    pub stray_chunks: BTreeSet<u64>,
    /// The numbers of the sources of which any chunk was read.
    pub read_sources: BTreeSet<u32>,
}

/// What one source is known to lack.
pub struct SourceDamage<'a> {
    pub missing_chunks: Vec<&'a ListedChunk>,
    pub companions: &'a [Companion],
    /// Whether a recorder wrote it, and none of its chunks has turned out to be broken.
    pub is_sound_recording: bool,
}

impl FileDamage {
    /// Gives the source its losses and its warning.
    pub fn note_in(&self, source: &mut Source, own: &SourceDamage) {
        let mut sequences = self.stray_chunks.clone();
        let mut losses = Vec::new();
        for chunk in &own.missing_chunks {
            sequences.insert(chunk.sequence);
            losses.push(Loss {
                span: chunk.time,
                scope: LossScope::Everything,
            });
        }
        for companion in own.companions {
            if !self.read_sources.contains(&companion.source) {
                losses.push(companion.loss);
            }
        }

        let lost = Intervals::covering(losses.iter().map(|loss| loss.span));
        let source_count = self
            .read_sources
            .last()
            .map_or(0, |&last| u64::from(last) + 1);
        let missing = MissingChunks {
            count: sequences.len() as u64,
            lost_sources: source_count - self.read_sources.len() as u64,
            lost_time: lost.covered(source.bounds),
            may_be_of_other_sources: !self.stray_chunks.is_empty(),
        };

        let cause = if own.is_sound_recording && !self.has_broken_rows {
            StoreWarning::UnwrittenChunks(missing)
        } else {
            StoreWarning::DamagedChunks(missing)
        };
        source.warnings.warn_many(cause, missing.count);
        source.coverage.losses.extend(losses);
    }
}
