//! Numbers, times and untrusted strings as people read them.

use std::borrow::Cow;

use jiff::Timestamp;

use crate::model::{HOUR, MILLISECOND, MINUTE, Ns, SECOND};

/// Escapes what could move a terminal's cursor, reorder a line or break XML.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_unsafe(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// `1,204`
pub fn count(number: impl TryInto<u64>) -> String {
    let digits = number.try_into().unwrap_or_default().to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 kernel`, `1,204 kernels`
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = count(number);
    let ending = if number == "1" {
        ""
    } else if noun.ends_with('s') {
        "es"
    } else {
        "s"
    };
    format!("{number} {noun}{ending}")
}

/// `a`, `a and b`, `a, b and c`
pub fn listed(names: &[&str]) -> String {
    match names {
        [] => String::new(),
        [only] => (*only).to_owned(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// Three significant digits, or all that stand before the point.
fn significant(value: f64) -> String {
    let decimals = if value.abs() >= 99.95 {
        0
    } else if value.abs() >= 9.995 {
        1
    } else {
        2
    };
    format!("{value:.decimals$}")
}

/// `5.84 s`, `36 min 47 s`
pub fn duration(length: Ns) -> String {
    if length < 0 {
        return format!("−{}", duration(length.saturating_neg()));
    }
    let two_units = |big: Ns, big_name: &str, small: Ns, small_name: &str| {
        let rounded = length.saturating_add(small / 2);
        match rounded % big / small {
            0 => format!("{} {big_name}", count(rounded / big)),
            rest => format!("{} {big_name} {rest} {small_name}", count(rounded / big)),
        }
    };
    match length {
        0..1_000 => format!("{length} ns"),
        1_000..999_500 => format!("{} µs", significant(length as f64 / 1e3)),
        999_500..999_500_000 => format!("{} ms", significant(length as f64 / 1e6)),
        _ if length < 100 * SECOND => format!("{} s", significant(length as f64 / 1e9)),
        _ if length < HOUR => two_units(MINUTE, "min", SECOND, "s"),
        _ if length < 48 * HOUR => two_units(HOUR, "h", MINUTE, "min"),
        _ => two_units(24 * HOUR, "d", HOUR, "h"),
    }
}

/// `5.840275599 s`: every digit, in a form that [`super::parse_duration`] reads back.
pub fn exact_duration(length: Ns) -> String {
    let (sign, size) = (if length < 0 { "−" } else { "" }, length.saturating_abs());
    if size >= MINUTE {
        let parts = [(size / HOUR, "h"), (size % HOUR / MINUTE, "min")]
            .map(|(n, unit)| (n > 0).then(|| format!("{n} {unit}")));
        let seconds = (size % MINUTE > 0).then(|| format!("{} s", decimal(size % MINUTE, 9)));
        return format!(
            "{sign}{}",
            parts
                .into_iter()
                .chain([seconds])
                .flatten()
                .collect::<Vec<_>>()
                .join(" ")
        );
    }
    let (digits, unit) = match size {
        0 | SECOND.. => (9, "s"),
        MILLISECOND.. => (6, "ms"),
        1_000.. => (3, "µs"),
        _ => (0, "ns"),
    };
    format!("{sign}{} {unit}", decimal(size, digits))
}

fn decimal(value: Ns, digits: usize) -> String {
    let unit = 10_i64.pow(digits as u32);
    format!("{}.{:0digits$}", value / unit, value % unit)
        .trim_end_matches('0')
        .trim_end_matches('.')
        .to_owned()
}

/// A share that never rounds to none or all unless it is.
pub fn percent(part: Ns, whole: Ns) -> String {
    match 100.0 * part as f64 / whole.max(1) as f64 {
        _ if part == 0 => "0 %".into(),
        _ if part == whole => "100 %".into(),
        ..0.1 => "<0.1 %".into(),
        99.95..=100.0 => ">99.9 %".into(),
        share @ (..9.95 | 99.0..) => format!("{share:.1} %"),
        share => format!("{share:.0} %"),
    }
}

/// `22.9 W`, `13,873 MiB`
pub fn quantity(value: f64, unit: &str) -> String {
    let number = match value {
        1e15.. | ..-1e15 => format!("{value:.2e}"),
        999.5.. => count(value.round() as u64),
        _ if value.fract() == 0.0 => format!("{value:.0}"),
        _ => significant(value),
    };
    format!("{number} {}", printable(unit))
        .trim_end()
        .to_owned()
}

pub fn bytes(size: u64) -> String {
    let power = (size.max(1).ilog2() / 10).min(4);
    quantity(
        size as f64 / (1_u64 << (10 * power)) as f64,
        ["B", "KiB", "MiB", "GiB", "TiB"][power as usize],
    )
}

/// `UTC`, `UTC+05:30`
pub fn utc_offset(ahead: Ns) -> String {
    let minutes = ahead.abs() / MINUTE;
    let sign = if ahead < 0 { '−' } else { '+' };
    if ahead == 0 {
        "UTC".into()
    } else {
        format!("UTC{sign}{:02}:{:02}", minutes / 60, minutes % 60)
    }
}

/// `2024-11-04`, for nanoseconds since 1970 on some wall clock.
pub fn date(wall: Ns) -> String {
    Timestamp::from_nanosecond(wall.into())
        .unwrap_or_default()
        .strftime("%Y-%m-%d")
        .to_string()
}

/// `14:02:17.200`, with the decimals that `precision` needs.
pub fn time_of_day(wall: Ns, precision: Ns) -> String {
    let time = wall.rem_euclid(24 * HOUR);
    let clock = format!(
        "{:02}:{:02}:{:02}.{:09}",
        time / HOUR,
        time / MINUTE % 60,
        time / SECOND % 60,
        time % SECOND
    );
    let length = match precision {
        SECOND.. => 8,
        MILLISECOND.. => 12,
        1_000.. => 15,
        _ => 18,
    };
    clock[..length].to_owned()
}

/// `step` for `step 7`.
pub fn without_number(name: &str) -> &str {
    let stem = name
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .trim_end_matches([' ', '#', '_', '-', ':']);
    if stem.is_empty() { name } else { stem }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::parse_duration;

    #[test]
    fn durations_round_to_three_digits() {
        let shown = [
            999,
            999_700,
            5_840_275_599,
            2_207 * SECOND,
            3 * HOUR,
            -1_500,
        ]
        .map(duration);
        assert_eq!(
            shown,
            [
                "999 ns",
                "1.00 ms",
                "5.84 s",
                "36 min 47 s",
                "3 h",
                "−1.50 µs"
            ]
        );
    }

    #[test]
    fn exact_durations_read_back() {
        for length in [
            0,
            10,
            1_000,
            -13_713_102,
            100 * SECOND,
            5_840_275_599,
            7 * HOUR + 1,
            -90 * MINUTE,
        ] {
            assert_eq!(parse_duration(&exact_duration(length)), Ok(length));
        }
    }

    #[test]
    fn shares_do_not_round_to_nothing_or_everything() {
        assert_eq!(
            [1, 410_000, 997_400, 999_999].map(|part| percent(part, 1_000_000)),
            ["<0.1 %", "41 %", "99.7 %", ">99.9 %"]
        );
    }

    #[test]
    fn control_characters_are_shown_not_obeyed() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }
}
