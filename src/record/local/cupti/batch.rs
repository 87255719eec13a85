//! One of CUPTI's buffers, as the agent forwards it: records, and the names that they point to.

use std::borrow::Cow;

use crate::record::local::agent::layout::CuptiRecord;
use crate::record::local::agent::wire;

/// The payload of a [`wire::BATCH`] message.
pub struct RecordBatch(pub Vec<u8>);

pub struct ForwardedRecord<'a> {
    pub record: CuptiRecord<'a>,
    /// A position in the batch's names. It is past their end for a record without a name.
    pub name_number: usize,
}

impl RecordBatch {
    pub fn records(&self) -> impl Iterator<Item = ForwardedRecord<'_>> {
        wire::entries(&self.0)
            .filter(|entry| entry.label != wire::NAME)
            .map(|entry| ForwardedRecord {
                record: CuptiRecord(entry.bytes),
                name_number: entry.label as usize,
            })
    }

    pub fn names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        wire::entries(&self.0)
            .filter(|entry| entry.label == wire::NAME)
            .map(|entry| String::from_utf8_lossy(entry.bytes))
    }
}
