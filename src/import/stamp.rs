//! Dates and times as logs and spreadsheets spell them.

use std::sync::LazyLock;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use regex::Regex;

use crate::model::{Clock, MILLISECOND, MINUTE, Ns, SECOND, Start, TIME_LIMIT, Zone, parse_scaled};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    /// Nanoseconds since 1970, in UTC where `is_utc` and otherwise on the wall clock.
    pub time: Ns,
    pub is_utc: bool,
    pub resolution: Ns,
}

impl Stamp {
    pub fn clock(self) -> Clock {
        if self.is_utc {
            Clock::Utc { anchor: 0 }
        } else {
            Clock::Local
        }
    }
}

/// How to read `03/04/2026`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// For patterns that are part of the program.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a valid literal")
}

static DATE_TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^([0-9]{1,4})([-/.])([0-9]{1,2})[-/.]([0-9]{1,4})[T_, ]+([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,9}))?)?",
        r" ?([AaPp][Mm])? ?(Z|UTC|[-+][0-9:]{2,5})?$",
    ))
});

pub fn parse(text: &str, order: DateOrder) -> Option<Stamp> {
    let Some(parts) = DATE_TIME.captures(text) else {
        return parse_unix(text).or_else(|| parse_worded(text));
    };
    let number = |group: usize| {
        parts
            .get(group)
            .map_or(Some(0), |digits| digits.as_str().parse::<i8>().ok())
    };
    let (year, month, day) = match (parts[1].len(), parts[4].len()) {
        (4, _) => (&parts[1], number(3)?, number(4)?),
        (_, 4) if order == DateOrder::DayFirst || &parts[2] == "." => {
            (&parts[4], number(3)?, number(1)?)
        }
        (_, 4) => (&parts[4], number(1)?, number(3)?),
        _ => return None,
    };
    let hour = match parts.get(9) {
        Some(half) => {
            number(5)? % 12
                + if half.as_str().starts_with(['P', 'p']) {
                    12
                } else {
                    0
                }
        }
        None => number(5)?,
    };
    let fraction = parts.get(8).map_or("", |digits| digits.as_str());
    let step = 10_i32.pow(9 - fraction.len() as u32);
    let civil = DateTime::new(
        year.parse().ok()?,
        month,
        day,
        hour,
        number(6)?,
        number(7)?,
        fraction.parse().unwrap_or(0) * step,
    );
    let wall = Ns::try_from(
        TimeZone::UTC
            .to_timestamp(civil.ok()?)
            .ok()?
            .as_nanosecond(),
    )
    .ok()?;
    let ahead = parts
        .get(10)
        .map(|zone| Zone::parse(zone.as_str()))
        .transpose()
        .ok()?
        .map(|zone| zone.offset_at(wall));
    let resolution = if parts.get(7).is_some() {
        step.into()
    } else {
        MINUTE
    };
    Some(Stamp {
        time: wall.checked_sub(ahead.unwrap_or(0))?,
        is_utc: ahead.is_some(),
        resolution,
    })
}

/// `Tue Oct 29 19:00:23 2024`, as nvidia-smi and `date` write it. Of the names of zones, only UTC's are unambiguous.
fn parse_worded(text: &str) -> Option<Stamp> {
    static WORDED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^[A-Z][a-z]{2}\s+([A-Z][a-z]{2})\s+([0-9]+)\s+([0-9:]{8}(?: [AP]M)?)\s+(?:(UTC|GMT)\s+|[-+A-Z0-9]{3,5}\s+)?([0-9]{4})$",
        )
    });
    let parts = WORDED.captures(text)?;
    let month = 1 + "JanFebMarAprMayJunJulAugSepOctNovDec".find(&parts[1])? / 3;
    parse(
        &format!(
            "{}-{month}-{} {}{}",
            &parts[5],
            &parts[2],
            &parts[3],
            parts.get(4).map_or("", |_| "Z")
        ),
        DateOrder::DayFirst,
    )
}

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their number of digits.
fn parse_unix(text: &str) -> Option<Stamp> {
    let text = text.replace(',', ".");
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let scale = [(10, 9), (13, 6), (16, 3), (19, 0)]
        .iter()
        .find(|entry| entry.0 == whole.len())?
        .1;
    let resolution = if scale == 9 && fraction.is_empty() {
        SECOND
    } else {
        MILLISECOND
    };
    Some(Stamp {
        time: parse_scaled(text.as_bytes(), scale)?,
        is_utc: true,
        resolution,
    })
}

/// When the user says that a log began.
pub fn parse_start(text: &str) -> Result<Start, String> {
    let [a, b] =
        [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| parse(text.trim(), order));
    let stamp = a.filter(|stamp| a == b && (0..TIME_LIMIT).contains(&stamp.time));
    stamp.map(|stamp| Start { time: stamp.time, is_utc: stamp.is_utc }).ok_or_else(|| {
        format!(
            "{text:?} is not a start; write it as 2026-03-20 14:00:00, with Z or +02:00 after it if you know the zone"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_time_agree() {
        for (text, is_utc) in [
            ("2024/03/20 14:00:00.250", false),
            ("20.03.2024 14:00:00,25", false),
            ("3/20/2024 2:00:00.250 PM", false),
            ("2024-03-20T16:00:00.250+02:00", true),
            ("1710943200.25", true),
            ("1710943200250", true),
        ] {
            let stamp = parse(text, DateOrder::MonthFirst).unwrap();
            assert_eq!(
                (stamp.time, stamp.is_utc),
                (1_710_943_200_250_000_000, is_utc),
                "{text}"
            );
        }
        assert_eq!(parse("2024/13/01 00:00:00", DateOrder::DayFirst), None);
    }
}
