//! Reads times and durations from text.
//!
//! The digits never pass through a float, because a double steps by 256 ns at today's epoch.

use super::time::{Ns, TIME_LIMIT};

/// A `u64` holds every number with this many digits.
const MOST_PLAIN_DIGITS: usize = 19;

/// Digits are gathered until they reach this. Further decimals cannot change the rounded result.
const DIGITS_LIMIT: i128 = 10_i128.pow(30);

/// Reads a decimal number times `10^scale`, rounded to the nearest integer.
#[inline]
pub fn parse_scaled(text: &[u8], scale: i32) -> Option<i64> {
    parse_plain(text, scale).or_else(|| parse_any(text, scale))
}

/// The fast path. Nearly every number has no sign or exponent and needs no rounding, so 64 bits
/// are enough for it.
#[inline]
fn parse_plain(text: &[u8], scale: i32) -> Option<i64> {
    let mut digits = 0_u64;
    let mut point = None;
    for (position, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits.wrapping_mul(10).wrapping_add((byte - b'0').into()),
            b'.' if point.is_none() => point = Some(position),
            _ => return None,
        }
    }

    let digit_count = text.len() - usize::from(point.is_some());
    if !(1..=MOST_PLAIN_DIGITS).contains(&digit_count) {
        return None;
    }

    let decimals = point.map_or(0, |position| text.len() - 1 - position);
    let exponent = u32::try_from(scale - decimals as i32).ok()?;
    let scaled = digits.checked_mul(10_u64.checked_pow(exponent)?)?;
    scaled.try_into().ok()
}

/// The slow path, which also takes a sign, an exponent and any number of decimals.
fn parse_any(text: &[u8], scale: i32) -> Option<i64> {
    let (sign, text) = match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] => (1, rest),
        _ => (1, text),
    };

    let mut digits = 0_i128;
    let mut exponent = scale;
    let mut has_digit = false;
    let mut is_in_fraction = false;
    for (position, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' if digits < DIGITS_LIMIT => {
                has_digit = true;
                digits = digits * 10 + i128::from(byte - b'0');
                exponent -= i32::from(is_in_fraction);
            }
            b'0'..=b'9' if is_in_fraction => {}
            b'.' if !is_in_fraction => is_in_fraction = true,
            b'e' | b'E' => {
                let written = std::str::from_utf8(&text[position + 1..]).ok()?;
                exponent = exponent.checked_add(written.parse().ok()?)?;
                break;
            }
            _ => return None,
        }
    }
    if !has_digit {
        return None;
    }

    let magnitude = times_power_of_ten(digits, exponent)?;
    i64::try_from(sign * magnitude).ok()
}

/// Rounds to the nearest integer, and gives nothing on overflow.
fn times_power_of_ten(digits: i128, exponent: i32) -> Option<i128> {
    let power = 10_i128.checked_pow(exponent.unsigned_abs());
    if exponent >= 0 {
        return digits.checked_mul(power?);
    }

    match power {
        Some(divisor) => Some((digits + divisor / 2) / divisor),
        None => Some(0),
    }
}

/// Reads `1.5s`, `-20 ms` or `1h30m`. Only zero may go without a unit.
pub fn parse_duration(text: &str) -> Result<Ns, String> {
    let compact = text.replace(char::is_whitespace, "");
    let is_negative = compact.starts_with(['-', '−']);
    let unsigned = compact.strip_prefix(['-', '−', '+']).unwrap_or(&compact);

    match sum_of_terms(unsigned) {
        Some(total) if total <= TIME_LIMIT => Ok(if is_negative { -total } else { total }),
        _ => Err(format!(
            "{text:?} is not a duration; write it as 250us, 1.5s or 2h30m \
             (units: ns, us, ms, s, m, h, d)"
        )),
    }
}

/// Adds up one or more terms, each a number and its unit.
fn sum_of_terms(mut text: &str) -> Option<Ns> {
    if text == "0" {
        return Some(0);
    }

    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    let mut total: Ns = 0;
    loop {
        let number_length = text.find(|letter| !is_numeric(letter))?;
        let (number, rest) = text.split_at(number_length);
        let unit_length = rest.find(is_numeric).unwrap_or(rest.len());
        let (unit, rest) = rest.split_at(unit_length);

        total = total.checked_add(parse_term(number, unit)?)?;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
}

fn parse_term(number: &str, unit: &str) -> Option<Ns> {
    let scaled = |scale| parse_scaled(number.as_bytes(), scale);

    match unit {
        "ns" => scaled(0),
        "us" | "µs" | "μs" => scaled(3),
        "ms" => scaled(6),
        "s" => scaled(9),
        "m" | "min" => scaled(9)?.checked_mul(60),
        "h" => scaled(9)?.checked_mul(60 * 60),
        "d" => scaled(9)?.checked_mul(24 * 60 * 60),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::time::MINUTE;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(2_000))]

        #[test]
        fn plain_numbers_read_as_any_other(
            whole in 0..u64::MAX,
            shift in 0..64_u32,
            point in 0..25_usize,
            scale in 0..10,
        ) {
            let mut text = (whole >> shift).to_string();
            if point <= text.len() {
                text.insert(point, '.');
            }

            let text = text.as_bytes();
            prop_assert_eq!(parse_scaled(text, scale), parse_any(text, scale));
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
