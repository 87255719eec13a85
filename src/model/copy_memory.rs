//! The kinds of memory at the two ends of a copy, as arguments that several formats share.

use super::arguments::ArgumentBuffer;

/// In CUPTI's order.
const MEMORY_KINDS: [&str; 7] = [
    "Pageable",
    "Pinned",
    "Device",
    "Array",
    "Managed",
    "Device static",
    "Managed static",
];

/// An end is `None` where the trace does not tell.
#[derive(Clone, Copy)]
pub struct CopyMemories<'a> {
    source: Option<&'a str>,
    destination: Option<&'a str>,
}

impl<'a> CopyMemories<'a> {
    /// A known kind gets its usual spelling, and any other stays as it is written.
    pub fn from_names(source: Option<&'a str>, destination: Option<&'a str>) -> Self {
        Self {
            source: source.map(usual_spelling),
            destination: destination.map(usual_spelling),
        }
    }

    /// Nsight Systems counts the kinds from 0.
    pub fn from_nsys(source: Option<u32>, destination: Option<u32>) -> Self {
        let name_of = |kind: Option<u32>| MEMORY_KINDS.get(kind? as usize).copied();
        Self {
            source: name_of(source),
            destination: name_of(destination),
        }
    }

    /// CUPTI counts them from 1, and its 0 is an unknown kind.
    pub fn from_cupti(source: Option<u32>, destination: Option<u32>) -> Self {
        let from_zero = |kind: Option<u32>| kind?.checked_sub(1);
        Self::from_nsys(from_zero(source), from_zero(destination))
    }

    pub fn to_arguments(self) -> ArgumentBuffer {
        let mut arguments = ArgumentBuffer::default();
        arguments.push_known("source memory", self.source);
        arguments.push_known("destination memory", self.destination);
        arguments
    }
}

fn usual_spelling(written: &str) -> &str {
    let mut kinds = MEMORY_KINDS.into_iter();
    let known = kinds.find(|kind| kind.eq_ignore_ascii_case(written));
    known.unwrap_or(written)
}
