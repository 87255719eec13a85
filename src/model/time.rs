//! Times, ranges of time, and the clocks that they are on. Every time is in whole nanoseconds.

use serde::{Deserialize, Serialize};

/// A time or a duration in nanoseconds.
pub type Ns = i64;

pub const MICROSECOND: Ns = 1_000;
pub const MILLISECOND: Ns = 1_000 * MICROSECOND;
pub const SECOND: Ns = 1_000 * MILLISECOND;
pub const MINUTE: Ns = 60 * SECOND;
pub const HOUR: Ns = 60 * MINUTE;
pub const DAY: Ns = 24 * HOUR;

/// September 2001. Clocks that count from boot or from a base time never come near it.
pub const EARLIEST_EPOCH_TIME: Ns = 1_000_000_000 * SECOND;

/// No time lies further from zero, so the difference of any two fits in `Ns`. Counted from 1970,
/// it is the year 2096.
pub const TIME_LIMIT: Ns = 4_000_000_000 * SECOND;

/// Captures begin near zero or later. An earlier time is a missing one, written as zero, from
/// which an epoch was subtracted.
pub const EARLIEST_TIME: Ns = -1_000 * HOUR;

/// Whether a real capture could hold this time.
#[inline]
pub fn is_plausible(time: Ns) -> bool {
    (EARLIEST_TIME..=TIME_LIMIT).contains(&time)
}

/// How a source's times relate to the wall clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Clock {
    /// Adding `anchor` gives nanoseconds since 1970 in UTC.
    Utc { anchor: Ns },
    /// Nanoseconds since 1970 on a wall clock whose time zone is not given.
    Local,
    /// Nothing ties the times to a wall clock.
    #[default]
    Unanchored,
}

/// A range of time that includes its start and excludes its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: Ns,
    pub end: Ns,
}

impl Span {
    pub const ALL: Self = Self::new(Ns::MIN, Ns::MAX);

    /// All the times that a real capture could hold.
    pub const PLAUSIBLE: Self = Self::new(EARLIEST_TIME, TIME_LIMIT);

    pub const fn new(start: Ns, end: Ns) -> Self {
        Self { start, end }
    }

    /// The span between two times, whichever is earlier.
    pub fn between(a: Ns, b: Ns) -> Self {
        Self::new(a.min(b), a.max(b))
    }

    pub fn duration(self) -> Ns {
        self.end.saturating_sub(self.start)
    }

    /// Whether it runs forwards, between times that a real capture could hold.
    #[inline]
    pub fn is_plausible(self) -> bool {
        self.start <= self.end && is_plausible(self.start) && is_plausible(self.end)
    }

    pub fn shifted(self, by: Ns) -> Self {
        Self::new(self.start.saturating_add(by), self.end.saturating_add(by))
    }

    /// An end that is the furthest possible time stays so.
    pub fn shifted_unless_open(self, by: Ns) -> Self {
        let shift = |time: Ns| match time {
            Ns::MIN | Ns::MAX => time,
            _ => time.saturating_add(by),
        };
        Self::new(shift(self.start), shift(self.end))
    }

    /// An end that is the furthest possible time stops at that end of `limits`.
    pub fn closed_at(self, limits: Self) -> Self {
        let mut closed = self;
        if self.start == Ns::MIN {
            closed.start = limits.start.min(self.end);
        }
        if self.end == Ns::MAX {
            closed.end = limits.end.max(self.start);
        }
        closed
    }

    /// Widened at both ends.
    pub fn padded(self, by: Ns) -> Self {
        Self::new(self.start.saturating_sub(by), self.end.saturating_add(by))
    }

    pub fn contains(self, time: Ns) -> bool {
        self.start <= time && time < self.end
    }

    pub fn encloses(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Whether the two overlap or touch.
    pub fn meets(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    /// Whether it is in flight at some time in `range`. An empty span counts where it starts.
    pub fn touches(self, range: Self) -> bool {
        range.contains(self.start) || (self.start < range.start && range.start < self.end)
    }

    /// The part that the two share, which is empty where there is none.
    pub fn clipped(self, to: Self) -> Self {
        let start = self.start.max(to.start);
        let end = self.end.min(to.end).max(start);
        Self::new(start, end)
    }

    /// The shortest span that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    /// The shortest span that holds them all, if there are any.
    pub fn hull_of(spans: impl IntoIterator<Item = Self>) -> Option<Self> {
        spans.into_iter().reduce(Self::hull)
    }
}
