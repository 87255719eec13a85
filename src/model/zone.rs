//! The time zone that the user declares for a log whose times are on a local wall clock.

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Serialize};

use super::time::{HOUR, MINUTE, Ns, SECOND};

const UTC_SPELLINGS: [&str; 4] = ["UTC", "utc", "GMT", "Z"];
/// No zone is more whole hours from UTC.
const MOST_HOURS: u8 = 14;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zone(#[serde(with = "jiff::fmt::serde::tz::required")] TimeZone);

impl Zone {
    /// A zone without summer time.
    pub fn fixed(ahead_of_utc: Ns) -> Self {
        let seconds = (ahead_of_utc / SECOND) as i32;
        let offset = Offset::from_seconds(seconds).unwrap_or(Offset::UTC);
        Self(TimeZone::fixed(offset))
    }

    /// Reads `UTC`, `local`, `+02:00`, `UTC-8` or `Europe/Berlin`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if UTC_SPELLINGS.contains(&text) {
            return Ok(Self::fixed(0));
        }

        let after_utc = UTC_SPELLINGS.iter().find_map(|utc| text.strip_prefix(utc));
        let rest = after_utc.unwrap_or(text);
        if rest == "local" {
            return Ok(Self(TimeZone::system()));
        }
        if let Some(offset) = parse_offset(rest) {
            return Ok(Self::fixed(offset));
        }

        match TimeZone::get(text) {
            Ok(zone) => Ok(Self(zone)),
            Err(_) => Err(format!(
                "{text:?} is not a time zone; write UTC, local, +02:00 or a name such as \
                 Europe/Berlin"
            )),
        }
    }

    /// How far the zone was ahead of UTC when its wall clocks showed `local`.
    pub fn offset_at(&self, local: Ns) -> Ns {
        let as_if_utc = Timestamp::from_nanosecond(local.into()).unwrap_or_default();
        let wall_clock = TimeZone::UTC.to_datetime(as_if_utc);

        match self.0.to_zoned_datetime(wall_clock) {
            Ok(zoned) => Ns::from(zoned.offset().seconds()) * SECOND,
            Err(_) => 0,
        }
    }
}

/// Reads `+02:00`, `+0545` or `-8`.
fn parse_offset(text: &str) -> Option<Ns> {
    let digits = text.strip_prefix(['+', '-', '−'])?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };

    let hours: u8 = hours.parse().ok()?;
    let minutes: u8 = minutes.parse().ok()?;
    if hours > MOST_HOURS || minutes >= 60 {
        return None;
    }

    let size = Ns::from(hours) * HOUR + Ns::from(minutes) * MINUTE;
    Some(if text.starts_with('+') { size } else { -size })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_read_in_their_usual_spellings() {
        let offset = |text| Zone::parse(text).unwrap().offset_at(0);

        assert_eq!(offset("UTC"), 0);
        assert_eq!(offset("Z"), 0);
        assert_eq!(offset("+02:00"), 2 * HOUR);
        assert_eq!(offset("UTC-8"), -8 * HOUR);
        assert_eq!(offset("+0545"), 5 * HOUR + 45 * MINUTE);
    }

    #[test]
    fn other_text_is_no_zone() {
        for bad in ["", "+25", "Mars/Olympus"] {
            assert!(Zone::parse(bad).is_err(), "{bad}");
        }
    }
}
