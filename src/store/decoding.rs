//! Decodes chunks in parallel, a little ahead of whoever takes them in.

use rayon::prelude::*;

use super::chunk::Chunk;
use super::codec::{Sealed, decode};

/// About this many unpacked bytes are decoded at a time.
const BATCH_BYTES: usize = 4 << 20;

pub struct DecodedChunk {
    pub sequence: u64,
    /// Absent if it contradicts itself.
    pub chunk: Option<Chunk>,
}

/// `take_in` gets the chunks in their order. `proceed` is told how many have been started on, and
/// can stop the work.
pub fn decode_ahead<E>(
    waiting: impl Iterator<Item = Sealed>,
    mut take_in: impl FnMut(DecodedChunk) + Send,
    mut proceed: impl FnMut(usize) -> Result<(), E>,
) -> Result<(), E> {
    let mut waiting = waiting.fuse();
    let mut started_count = 0;
    let mut decoded = Vec::new();

    // Each round takes in one batch while it decodes the next.
    loop {
        proceed(started_count)?;

        let batch = take_batch(&mut waiting);
        if batch.is_empty() && decoded.is_empty() {
            return Ok(());
        }
        started_count += batch.len();

        let take_in_all = || decoded.into_iter().for_each(&mut take_in);
        ((), decoded) = rayon::join(take_in_all, || decode_batch(&batch));
    }
}

fn take_batch(waiting: &mut impl Iterator<Item = Sealed>) -> Vec<Sealed> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    while bytes < BATCH_BYTES
        && let Some(sealed) = waiting.next()
    {
        bytes += sealed.unpacked_size();
        batch.push(sealed);
    }
    batch
}

fn decode_batch(batch: &[Sealed]) -> Vec<DecodedChunk> {
    let decode_one = |sealed: &Sealed| DecodedChunk {
        sequence: sealed.sequence(),
        chunk: decode(sealed),
    };
    batch.par_iter().map(decode_one).collect()
}
