//! Time is whole nanoseconds. It is parsed from digits, because a double steps by 256 ns at today's epoch.

use serde::{Deserialize, Serialize};

pub type Ns = i64;

pub const MILLISECOND: Ns = 1_000_000;
pub const SECOND: Ns = 1_000 * MILLISECOND;
pub const MINUTE: Ns = 60 * SECOND;
pub const HOUR: Ns = 60 * MINUTE;

/// No time lies further from zero (the year 2096 as an epoch), so the difference of any two fits in `Ns`.
pub const TIME_LIMIT: Ns = 4_000_000_000 * SECOND;

/// A half-open interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: Ns,
    pub end: Ns,
}

impl Span {
    pub const ALL: Self = Self::new(Ns::MIN, Ns::MAX);

    pub const fn new(start: Ns, end: Ns) -> Self {
        Self { start, end }
    }

    pub fn between(a: Ns, b: Ns) -> Self {
        Self::new(a.min(b), a.max(b))
    }

    pub fn duration(self) -> Ns {
        self.end.saturating_sub(self.start)
    }

    pub fn shifted(self, by: Ns) -> Self {
        Self::new(self.start.saturating_add(by), self.end.saturating_add(by))
    }

    pub fn padded(self, by: Ns) -> Self {
        Self::new(self.start.saturating_sub(by), self.end.saturating_add(by))
    }

    pub fn contains(self, time: Ns) -> bool {
        self.start <= time && time < self.end
    }

    /// Whether the two overlap or touch.
    pub fn meets(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    /// The shared part, which is empty where there is none.
    pub fn clipped(self, to: Self) -> Self {
        let start = self.start.max(to.start);
        Self::new(start, self.end.min(to.end).max(start))
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn hull_of(spans: impl IntoIterator<Item = Self>) -> Option<Self> {
        spans.into_iter().reduce(Self::hull)
    }
}

/// Reads a decimal number times `10^scale`, rounded to the nearest integer.
#[inline]
pub fn parse_scaled(text: &[u8], scale: i32) -> Option<i64> {
    parse_plain(text, scale).or_else(|| parse_any(text, scale))
}

/// Nearly every number has no sign or exponent and needs no rounding, which 64 bits can do.
#[inline]
fn parse_plain(text: &[u8], scale: i32) -> Option<i64> {
    let (mut digits, mut point) = (0_u64, None);
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits.wrapping_mul(10).wrapping_add((byte - b'0').into()),
            b'.' if point.is_none() => point = Some(at),
            _ => return None,
        }
    }
    let has_room = (1..=19).contains(&(text.len() - usize::from(point.is_some())));
    let exponent = u32::try_from(scale - point.map_or(0, |at| text.len() - 1 - at) as i32)
        .ok()
        .filter(|_| has_room)?;
    digits
        .checked_mul(10_u64.checked_pow(exponent)?)?
        .try_into()
        .ok()
}

fn parse_any(text: &[u8], scale: i32) -> Option<i64> {
    let (negative, text) = match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    };
    let (mut digits, mut exponent, mut seen_digit, mut in_fraction) = (0_i128, scale, false, false);
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => {
                seen_digit = true;
                if digits < 10_i128.pow(30) {
                    digits = digits * 10 + i128::from(byte - b'0');
                    exponent -= i32::from(in_fraction);
                } else if !in_fraction {
                    return None;
                }
            }
            b'.' if !in_fraction => in_fraction = true,
            b'e' | b'E' => {
                exponent = exponent
                    .checked_add(std::str::from_utf8(&text[at + 1..]).ok()?.parse().ok()?)?;
                break;
            }
            _ => return None,
        }
    }
    let magnitude = match (exponent, 10_i128.checked_pow(exponent.unsigned_abs())) {
        (0.., power) => digits.checked_mul(power?)?,
        (_, Some(power)) => (digits + power / 2) / power,
        (_, None) => 0,
    };
    i64::try_from(if negative { -magnitude } else { magnitude })
        .ok()
        .filter(|_| seen_digit)
}

/// Reads `1.5s`, `-20 ms` or `1h30m`. Only zero may go without a unit.
pub fn parse_duration(text: &str) -> Result<Ns, String> {
    let compact: String = text.chars().filter(|c| !c.is_whitespace()).collect();
    let sign = if compact.starts_with(['-', '−']) {
        -1
    } else {
        1
    };
    let unsigned = compact.strip_prefix(['-', '−', '+']).unwrap_or(&compact);
    sum_of_terms(unsigned).filter(|&total| total <= TIME_LIMIT).map(|total| sign * total).ok_or_else(|| {
        format!("{text:?} is not a duration; write it as 250us, 1.5s or 2h30m (units: ns, us, ms, s, m, h, d)")
    })
}

fn sum_of_terms(mut text: &str) -> Option<Ns> {
    if text == "0" {
        return Some(0);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total: Ns = 0;
    loop {
        let (number, rest) = text.split_at(text.find(|c| !is_numeric(c))?);
        let (unit, rest) = rest.split_at(rest.find(is_numeric).unwrap_or(rest.len()));
        let (scale, factor) = match unit {
            "ns" => (0, 1),
            "us" | "µs" | "μs" => (3, 1),
            "ms" => (6, 1),
            "s" => (9, 1),
            "m" | "min" => (9, 60),
            "h" => (9, 3_600),
            "d" => (9, 86_400),
            _ => return None,
        };
        total = total.checked_add(parse_scaled(number.as_bytes(), scale)?.checked_mul(factor)?)?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(2_000))]

        #[test]
        fn plain_numbers_read_as_any_other(whole in 0..u64::MAX, shift in 0..64_u32, point in 0..25_usize, scale in 0..10) {
            let mut text = (whole >> shift).to_string();
            if point <= text.len() {
                text.insert(point, '.');
            }
            proptest::prop_assert_eq!(parse_scaled(text.as_bytes(), scale), parse_any(text.as_bytes(), scale));
        }
    }

    #[test]
    fn microseconds_keep_every_digit() {
        assert_eq!(
            parse_scaled(b"1712195495519689.047", 3),
            Some(1_712_195_495_519_689_047)
        );
        assert_eq!(parse_scaled(b"1.7e15", 3), Some(1_700_000_000_000_000_000));
        assert_eq!(parse_scaled(b"-0.0015", 3), Some(-2));
        assert_eq!(parse_scaled(b"1e-99", 3), Some(0));
        for bad in ["", ".", "1e99", "1x", "1.2.3", "99999999999999999999"] {
            assert_eq!(parse_scaled(bad.as_bytes(), 3), None, "{bad}");
        }
    }

    #[test]
    fn durations_need_units() {
        assert_eq!(parse_duration("1h30m"), Ok(90 * MINUTE));
        assert_eq!(parse_duration("-13.713102 ms"), Ok(-13_713_102));
        assert_eq!(parse_duration("0"), Ok(0));
        for bad in ["", "5", "ms", "1s5", "1 parsec", "99999999d"] {
            assert!(parse_duration(bad).is_err(), "{bad}");
        }
    }
}
