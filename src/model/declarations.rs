//! What the user says about the sources, where the files are silent.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};

use super::{GpuRef, Ns, ProcessKey, SECOND, SourceId};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Declarations {
    /// Added to a source's automatic place on the timeline.
    pub shifts: BTreeMap<SourceId, Ns>,
    pub zones: BTreeMap<SourceId, Zone>,
    /// The zone of every log without an entry in `zones`.
    pub default_zone: Option<Zone>,
    pub same_gpus: Vec<(GpuRef, GpuRef)>,
    /// GPUs of logs that are not to be joined to others by inference.
    pub separate_gpus: BTreeSet<GpuRef>,
    pub mps: BTreeMap<ProcessKey, MpsDeclaration>,
    /// The run that each source belongs to, by name. It matters only in a comparison.
    pub runs: BTreeMap<SourceId, String>,
    pub comparison: Option<Comparison>,
    pub timings: BTreeMap<SourceId, Timing>,
}

/// For a log that lacks times, or their date.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timing {
    pub interval: Option<Ns>,
    pub start: Option<Start>,
}

/// Nanoseconds since 1970, in UTC or else on the wall clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub time: Ns,
    pub is_utc: bool,
}

/// The sources are separate runs, shown one above another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparison {
    /// They are lined up at the first range with this name, or else at their first kernels.
    pub marker: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MpsDeclaration {
    Client { cap_percent: Option<f64> },
    NotClient,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Zone(TimeZone);

impl Zone {
    pub fn fixed(ahead_of_utc: Ns) -> Self {
        Self(TimeZone::fixed(
            Offset::from_seconds((ahead_of_utc / SECOND) as i32).unwrap_or(Offset::UTC),
        ))
    }

    /// Reads `UTC`, `local`, `+02:00`, `UTC-8` or `Europe/Berlin`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let offset = ["UTC", "utc", "GMT", "Z"]
            .iter()
            .find_map(|prefix| text.strip_prefix(prefix))
            .unwrap_or(text);
        match offset {
            "" if !text.is_empty() => Some(Self::fixed(0)),
            "local" => Some(Self(TimeZone::system())),
            _ => parse_offset(offset).map(Self::fixed).or_else(|| TimeZone::get(text).ok().map(Self)),
        }
        .ok_or_else(|| format!("{text:?} is not a time zone; write UTC, local, +02:00 or a name such as Europe/Berlin"))
    }

    /// How far the zone was ahead of UTC when its wall clocks showed `local`.
    pub fn offset_at(&self, local: Ns) -> Ns {
        let civil =
            TimeZone::UTC.to_datetime(Timestamp::from_nanosecond(local.into()).unwrap_or_default());
        self.0
            .to_zoned_datetime(civil)
            .map_or(0, |zoned| Ns::from(zoned.offset().seconds()) * SECOND)
    }
}

fn parse_offset(text: &str) -> Option<Ns> {
    let digits = text.strip_prefix(['+', '-', '−'])?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let (hours, minutes) = (
        hours.parse::<u8>().ok().filter(|&h| h <= 14)?,
        minutes.parse::<u8>().ok().filter(|&m| m < 60)?,
    );
    let sign = if text.starts_with('+') { 1 } else { -1 };
    Some(sign * (Ns::from(hours) * 60 + Ns::from(minutes)) * 60 * SECOND)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::MINUTE;

    #[test]
    fn offsets_read_in_their_usual_spellings() {
        for (text, minutes) in [
            ("UTC", 0),
            ("Z", 0),
            ("+02:00", 120),
            ("UTC-8", -480),
            ("+0545", 345),
        ] {
            assert_eq!(
                Zone::parse(text).unwrap().offset_at(0),
                minutes * MINUTE,
                "{text}"
            );
        }
        for bad in ["", "+25", "Mars/Olympus"] {
            assert!(Zone::parse(bad).is_err(), "{bad}");
        }
    }
}
