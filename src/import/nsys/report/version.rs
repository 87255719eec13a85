//! The version of Nsight Systems that wrote a report.

use std::fmt;

/// The three numbers lie within this many bytes of a version's start.
const SEARCHED_BYTES: usize = 24;

/// Such as 2024.6.1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NsysVersion {
    year: u16,
    release: u16,
    update: u16,
}

impl NsysVersion {
    pub const OLDEST_VERIFIED: Self = Self {
        year: 2019,
        release: 6,
        update: 0,
    };
    pub const NEWEST_VERIFIED: Self = Self {
        year: 2026,
        release: 1,
        update: 3,
    };

    /// Reads the start of `2024@6@1@90-…` or of `2020.3.2.6-…`.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let start = String::from_utf8_lossy(&text[..text.len().min(SEARCHED_BYTES)]);
        let mut parts = start.trim_start().split(['@', '.']);

        Some(Self {
            year: parts.next()?.parse().ok()?,
            release: parts.next()?.parse().ok()?,
            update: parts.next()?.parse().ok()?,
        })
    }

    /// Whether its reports are known to be read exactly.
    pub fn is_verified(self) -> bool {
        (Self::OLDEST_VERIFIED..=Self::NEWEST_VERIFIED).contains(&self)
    }

    /// The version without its update, such as `2024.6`.
    pub fn release(self) -> String {
        format!("{}.{}", self.year, self.release)
    }
}

impl fmt::Display for NsysVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.year, self.release, self.update)
    }
}
