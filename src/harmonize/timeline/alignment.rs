//! Where a source lies on the timeline, how that is known, and how far it can be trusted.

use crate::model::{ClockFit, Evidence, Ns, RemoteClock};

#[derive(Clone, Debug, PartialEq)]
pub struct Alignment {
    pub method: AlignmentMethod,
    /// Added to the source's times to give the timeline's. It includes `shift`.
    pub offset: Ns,
    /// The part of the offset that the user gave.
    pub shift: Ns,
    /// Present where that part was inferred from collectives.
    pub fit: Option<ClockFit>,
    /// The measurement that corrects its host's clock, where the sources are from several hosts.
    pub correction: Option<RemoteClock>,
    /// How far off it may be. Absent where nothing bounds that, as between two hosts' clocks.
    pub uncertainty: Option<Ns>,
}

/// How a source's automatic place was found.
#[derive(Clone, Debug, PartialEq)]
pub enum AlignmentMethod {
    /// The file ties its times to UTC.
    WallClock,
    /// The file has wall-clock times, in a zone that it does not give.
    Zoned {
        ahead_of_utc: Ns,
        evidence: Evidence,
        /// Where there is no evidence, the zones in which it would meet the other sources.
        candidates: Vec<Ns>,
    },
    /// The file has no anchor, so its start is put at the timeline's.
    Start,
}

impl Alignment {
    /// The method's name in `summary --json`.
    pub fn key(&self) -> &'static str {
        if self.fit.is_some() {
            return "collectives";
        }
        if self.shift != 0 {
            return "manual";
        }

        match self.method {
            AlignmentMethod::WallClock => "wall-clock",
            AlignmentMethod::Zoned { evidence, .. } => match evidence {
                Evidence::None => "assumed-timezone",
                Evidence::Inferred => "inferred-timezone",
                Evidence::Declared | Evidence::Recorded => "declared-timezone",
            },
            AlignmentMethod::Start => "start",
        }
    }

    /// Whether its place rests on nothing but a default.
    pub fn is_guess(&self) -> bool {
        let is_unmoved = self.shift == 0 && self.fit.is_none();
        is_unmoved && (self.method == AlignmentMethod::Start || self.is_zone_assumed())
    }

    /// Whether it is read as UTC only because nothing gives its zone.
    pub(in crate::harmonize) fn is_zone_assumed(&self) -> bool {
        matches!(self.method, AlignmentMethod::Zoned { evidence, .. } if evidence == Evidence::None)
    }
}

/// Ties the timeline's times to the time of day.
#[derive(Clone, Copy, Debug)]
pub struct WallClock {
    /// What the traced host's clock showed at time zero, in nanoseconds since 1970.
    pub at_zero: Ns,
    /// Absent where no source or declaration gives the zone.
    pub ahead_of_utc: Option<Ns>,
}
