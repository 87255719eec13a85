//! One block of a source's overview, as a reader keeps it.

use crate::model::Span;
use crate::store::block_figures::BlockFigures;
use crate::store::chunk::{Chunk, StoredCounter};

pub struct Block {
    pub figures: BlockFigures,
    /// The lowest and highest values of each counter.
    pub envelopes: Vec<StoredCounter>,
    /// The first and last samples of each counter that has no holds.
    pub outer_samples: Vec<StoredCounter>,
}

impl Block {
    /// Leaves the chunk with only its tables. Gives nothing for a chunk that is no block.
    pub fn take_from(chunk: &mut Chunk) -> Option<Self> {
        let mut block = Self {
            figures: chunk.overview.take()?,
            envelopes: Vec::new(),
            outer_samples: Vec::new(),
        };

        for counter in &mut chunk.counters {
            let samples = std::mem::take(&mut counter.samples);
            let taken = counter.with_samples(counter.has_holds, samples);
            if taken.has_holds {
                block.envelopes.push(taken);
            } else {
                block.outer_samples.push(taken);
            }
        }
        Some(block)
    }

    /// Takes its records to be spread evenly over its time.
    pub fn record_count_in(&self, span: Span) -> f64 {
        let own = self.figures.span;
        let share = if span.encloses(own) {
            1.0
        } else {
            span.clipped(own).duration() as f64 / own.duration().max(1) as f64
        };
        share * self.figures.record_count as f64
    }
}
