//! The release of Nsight Systems that wrote a report.

/// Year, release and update, as in 2024.6.1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u16; 3]);

impl Version {
    pub const OLDEST_VERIFIED: Self = Self([2019, 6, 0]);
    pub const NEWEST_VERIFIED: Self = Self([2026, 1, 3]);

    /// Reads the start of `2024@6@1@90-…` or of `2020.3.2.6-…`.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let start = String::from_utf8_lossy(&text[..text.len().min(24)]);
        let mut numbers = start
            .trim_start()
            .split(['@', '.'])
            .map(|number| number.parse().ok());
        Some(Self([numbers.next()??, numbers.next()??, numbers.next()??]))
    }

    /// Whether the format is known to be the same in it.
    pub fn is_verified(self) -> bool {
        (Self::OLDEST_VERIFIED..=Self::NEWEST_VERIFIED).contains(&self)
    }

    /// `2024.6`
    pub fn release(self) -> String {
        format!("{}.{}", self.0[0], self.0[1])
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.release(), self.0[2])
    }
}
