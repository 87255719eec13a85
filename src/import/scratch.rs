//! Unpacking to disk, within a limit.

use std::io::{self, Read, Write};

use super::Cause;
use super::progress::Share;
use crate::text::bytes;

const LEAST_LIMIT: u64 = 1 << 30;
const MOST_LIMIT: u64 = 64 << 30;
/// Traces pack 5 to 30 times.
const MOST_RATIO: u64 = 200;

pub struct Allowance {
    pub limit: u64,
    used: u64,
    share: Share,
}

pub fn no_room(error: io::Error) -> Cause {
    Cause::Other(format!(
        "could not be unpacked ({error}). Set TMPDIR to a folder with room, or unpack it yourself"
    ))
}

impl Allowance {
    /// A pipe has no size.
    pub fn for_share(share: &Share) -> Self {
        let limit = if share.size == 0 {
            MOST_LIMIT
        } else {
            share
                .size
                .saturating_mul(MOST_RATIO)
                .clamp(LEAST_LIMIT, MOST_LIMIT)
        };
        Self {
            limit,
            used: 0,
            share: share.clone(),
        }
    }

    pub fn expect(&self, size: u64) -> Result<(), Cause> {
        if self.used.saturating_add(size) > self.limit {
            return Err(Cause::Other(format!(
                "unpacks to over {}, the limit for its size. If that is right, unpack it yourself",
                bytes(self.limit)
            )));
        }
        self.share.check()
    }

    /// Gives the error that ended the reading early, if one did.
    pub fn copy(
        &mut self,
        from: &mut impl Read,
        to: &mut impl Write,
    ) -> Result<Option<io::Error>, Cause> {
        let mut buffer = vec![0; 1 << 16];
        loop {
            let count = match from.read(&mut buffer) {
                Ok(0) => return self.share.check().map(|()| None),
                Ok(count) => count,
                Err(error) => return Ok(Some(error)),
            };
            self.expect(count as u64)?;
            self.used += count as u64;
            to.write_all(&buffer[..count]).map_err(no_room)?;
        }
    }
}
