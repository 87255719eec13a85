//! Numbers, times and untrusted strings as people read them.

use std::borrow::Cow;

use jiff::Timestamp;

use crate::model::{DAY, HOUR, MICROSECOND, MILLISECOND, MINUTE, Ns, SECOND, Span};

/// What stands between the parts of a label such as `train.py · 70 % ≈ 74 SMs · recorded`.
pub const SEPARATOR: &str = " · ";
/// The mark of what is inferred. A label that is shortened must not keep a number and lose this.
pub const LIKELY: &str = "likely";
/// What a text ends in if it was cut.
pub const ELLIPSIS: char = '…';

const BYTE_UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];

/// Escapes what could move a terminal's cursor, reorder a line or break XML.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(needs_escape) {
        return text.into();
    }

    let mut escaped = String::new();
    for letter in text.chars() {
        if needs_escape(letter) {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped.into()
}

fn needs_escape(letter: char) -> bool {
    let breaks_or_reorders = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_illegal_in_xml = matches!(letter, '\u{fffe}' | '\u{ffff}');
    letter.is_control() || breaks_or_reorders || is_illegal_in_xml
}

/// A stretch of a sentence: code, which stood between backticks, or words.
#[derive(Debug, PartialEq)]
pub struct SentencePart<'a> {
    pub text: &'a str,
    pub is_code: bool,
}

/// Splits a sentence at its pairs of backticks. A lone one, as in a demangled name, is text.
pub fn code_parts(sentence: &str) -> Vec<SentencePart<'_>> {
    let mut parts = Vec::new();
    let mut rest = sentence;

    while let Some((words, from_code)) = rest.split_once('`')
        && let Some((code, after)) = from_code.split_once('`')
    {
        parts.push(SentencePart {
            text: words,
            is_code: false,
        });
        parts.push(SentencePart {
            text: code,
            is_code: true,
        });
        rest = after;
    }

    parts.push(SentencePart {
        text: rest,
        is_code: false,
    });
    parts.retain(|part| !part.text.is_empty());
    parts
}

/// The text as it starts a sentence. Only `rank 3` changes, since other names are the user's.
pub fn capitalized(text: &str) -> String {
    match text.strip_prefix("rank ") {
        Some(number) => format!("Rank {number}"),
        None => text.to_owned(),
    }
}

/// For the program's own words, as they start a sentence.
pub fn with_capital(words: &str) -> String {
    let mut letters = words.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}

/// An estimate, rounded to two digits, as in `1,200`.
pub fn rough_count(number: u64) -> String {
    let unit = 10_u64.pow(number.max(1).ilog10().saturating_sub(1));
    count(number.saturating_add(unit / 2) / unit * unit)
}

/// A whole number with its thousands marked, as in `1,204`.
pub fn count(number: impl TryInto<u64>) -> String {
    let digits = number.try_into().unwrap_or_default().to_string();

    let mut grouped = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// A number with its noun, as in `1 kernel` or `1,204 kernels`.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number: u64 = number.try_into().unwrap_or_default();
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", count(number))
}

/// A list in a sentence, as in `a`, `a and b` or `a, b and c`.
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

/// A rounded duration, as in `5.84 s` or `36 min 47 s`.
pub fn duration(length: Ns) -> String {
    if length < 0 {
        return format!("−{}", duration(length.saturating_neg()));
    }

    // A unit ends where three digits would round up to 1000.
    match length {
        0..1_000 => format!("{length} ns"),
        1_000..999_500 => format!("{} µs", significant(length as f64 / 1e3)),
        999_500..999_500_000 => format!("{} ms", significant(length as f64 / 1e6)),
        _ if length < 100 * SECOND => format!("{} s", significant(length as f64 / 1e9)),
        _ if length < HOUR => in_two_units(length, MINUTE, "min", SECOND, "s"),
        _ if length < 2 * DAY => in_two_units(length, HOUR, "h", MINUTE, "min"),
        _ => in_two_units(length, DAY, "d", HOUR, "h"),
    }
}

/// Rounds to the small unit, and leaves that out where its number is zero.
fn in_two_units(length: Ns, big: Ns, big_name: &str, small: Ns, small_name: &str) -> String {
    let rounded = length.saturating_add(small / 2);
    let big_count = count(rounded / big);

    match rounded % big / small {
        0 => format!("{big_count} {big_name}"),
        small_count => format!("{big_count} {big_name} {small_count} {small_name}"),
    }
}

/// A measured duration to six digits, as in `5.84028 s` or `2 min 36.065 s`.
pub fn fine_duration(length: Ns) -> String {
    let unit = unit_of_sixth_digit(length).min(SECOND);
    let half = length.signum() * (unit / 2);
    exact_duration(length.saturating_add(half) / unit * unit)
}

/// How finely a time on the timeline is written: to six digits, and at least to the microsecond.
pub fn start_precision(time: Ns) -> Ns {
    unit_of_sixth_digit(time).min(MICROSECOND)
}

fn unit_of_sixth_digit(length: Ns) -> Ns {
    let digit_count = length.unsigned_abs().max(1).ilog10() + 1;
    10_i64.pow(digit_count.saturating_sub(6))
}

/// A duration with every digit, for fields and files. [`crate::model::parse_duration`] reads it
/// back.
pub fn exact_duration(length: Ns) -> String {
    if length < 0 {
        return format!("−{}", exact_duration(length.saturating_neg()));
    }

    match length {
        MINUTE.. => exact_long_duration(length),
        0 | SECOND.. => format!("{} s", decimal(length, SECOND)),
        MILLISECOND.. => format!("{} ms", decimal(length, MILLISECOND)),
        MICROSECOND.. => format!("{} µs", decimal(length, MICROSECOND)),
        _ => format!("{length} ns"),
    }
}

/// In hours, minutes and seconds, without the parts that are zero.
fn exact_long_duration(length: Ns) -> String {
    let hours = length / HOUR;
    let minutes = length % HOUR / MINUTE;
    let rest = length % MINUTE;

    let mut parts = Vec::new();
    if hours > 0 {
        parts.push(format!("{hours} h"));
    }
    if minutes > 0 {
        parts.push(format!("{minutes} min"));
    }
    if rest > 0 {
        parts.push(format!("{} s", decimal(rest, SECOND)));
    }
    parts.join(" ")
}

/// Writes `length / unit` exactly, without trailing zeros. The unit is a power of ten.
fn decimal(length: Ns, unit: Ns) -> String {
    let decimals = unit.ilog10() as usize;
    let padded = format!("{}.{:0decimals$}", length / unit, length % unit);
    padded
        .trim_end_matches('0')
        .trim_end_matches('.')
        .to_owned()
}

/// Its two ends, as exact as its length needs: `1.20 s to 1.35 s`.
pub fn from_to(span: Span) -> String {
    let precision = 10_i64.pow(span.duration().max(1).ilog10().saturating_sub(2));
    let rounded = |time: Ns| exact_duration(time - time % precision);
    format!("{} to {}", rounded(span.start), rounded(span.end))
}

/// A share that never rounds to none or all unless it is.
pub fn percent(part: Ns, whole: Ns) -> String {
    if part == 0 {
        return "0 %".into();
    }
    if part == whole {
        return "100 %".into();
    }

    let share = 100.0 * part as f64 / whole.max(1) as f64;
    match share {
        ..0.1 => "<0.1 %".into(),
        99.95..=100.0 => ">99.9 %".into(),
        ..9.95 | 99.0.. => format!("{share:.1} %"),
        _ => format!("{share:.0} %"),
    }
}

/// A measured value with its unit, as in `22.9 W` or `13,873 MiB`.
pub fn quantity(value: f64, unit: &str) -> String {
    let number = match value {
        1e15.. | ..-1e15 => format!("{value:.2e}"),
        999.5.. => count(value.round() as u64),
        _ if value.fract() == 0.0 => format!("{value:.0}"),
        -0.0001..0.0001 => format!("{value:.2e}"),
        -0.01..0.01 => format!("{value:.5}"),
        _ => significant(value),
    };

    let text = format!("{number} {}", printable(unit));
    text.trim_end().to_owned()
}

/// A size in the largest unit that it fills, as in `1.50 MiB`.
pub fn bytes(size: u64) -> String {
    let power_of_1024 = size.max(1).ilog2() as usize / 10;
    let unit = power_of_1024.min(BYTE_UNITS.len() - 1);
    let unit_bytes = 1_u64 << (10 * unit);
    quantity(size as f64 / unit_bytes as f64, BYTE_UNITS[unit])
}

/// A part of a size, as in `2.5 / 40 GiB`, or the part alone where the whole is not known.
pub fn sizes(part: u64, whole: Option<u64>) -> String {
    const GIBIBYTE: f64 = (1 << 30) as f64;

    match whole {
        Some(whole) if whole > 0 => {
            let whole = quantity(whole as f64 / GIBIBYTE, "GiB");
            format!("{:.1} / {whole}", part as f64 / GIBIBYTE)
        }
        _ => bytes(part),
    }
}

/// A duration that is counting up, whose decimals would flicker.
pub fn whole_seconds(length: Ns) -> String {
    match length / SECOND {
        seconds @ ..100 => format!("{seconds} s"),
        seconds => duration(seconds * SECOND),
    }
}

/// The time on a stopwatch, as in `0:02:17`.
pub fn stopwatch(elapsed: Ns) -> String {
    let hours = elapsed / HOUR;
    let minutes = elapsed % HOUR / MINUTE;
    let seconds = elapsed % MINUTE / SECOND;
    format!("{hours}:{minutes:02}:{seconds:02}")
}

/// A time zone by its offset, as in `UTC` or `UTC+05:30`.
pub fn utc_offset(ahead: Ns) -> String {
    if ahead == 0 {
        return "UTC".into();
    }

    let sign = if ahead < 0 { '−' } else { '+' };
    let minutes = ahead.abs() / MINUTE;
    format!("UTC{sign}{:02}:{:02}", minutes / 60, minutes % 60)
}

/// The date, as in `2024-11-04`, of nanoseconds since 1970 on some wall clock.
pub fn date(wall: Ns) -> String {
    let timestamp = Timestamp::from_nanosecond(wall.into()).unwrap_or_default();
    timestamp.strftime("%Y-%m-%d").to_string()
}

/// The time of day, as in `14:02:17.200`, with the decimals that `precision` needs.
pub fn time_of_day(wall: Ns, precision: Ns) -> String {
    let time = wall.rem_euclid(DAY);
    let hours = time / HOUR;
    let minutes = time / MINUTE % 60;
    let seconds = time / SECOND % 60;
    let clock = format!("{hours:02}:{minutes:02}:{seconds:02}");

    let fraction = time % SECOND;
    match precision {
        SECOND.. => clock,
        MILLISECOND.. => format!("{clock}.{:03}", fraction / MILLISECOND),
        MICROSECOND.. => format!("{clock}.{:06}", fraction / MICROSECOND),
        _ => format!("{clock}.{fraction:09}"),
    }
}

/// A name without the number at its end, as in `step` for `step 7`.
pub fn without_number(name: &str) -> &str {
    let without_digits = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let stem = without_digits.trim_end_matches([' ', '#', '_', '-', ':']);
    if stem.is_empty() { name } else { stem }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::parse_duration;

    #[test]
    fn durations_round_to_three_digits() {
        assert_eq!(duration(999), "999 ns");
        assert_eq!(duration(999_700), "1.00 ms");
        assert_eq!(duration(5_840_275_599), "5.84 s");
        assert_eq!(duration(2_207 * SECOND), "36 min 47 s");
        assert_eq!(duration(3 * HOUR), "3 h");
        assert_eq!(duration(-1_500), "−1.50 µs");
    }

    #[test]
    fn fine_durations_keep_six_digits() {
        assert_eq!(fine_duration(0), "0 s");
        assert_eq!(fine_duration(123_456), "123.456 µs");
        assert_eq!(fine_duration(5_840_275_599), "5.84028 s");
        assert_eq!(fine_duration(156_064_940_293), "2 min 36.065 s");
        assert_eq!(fine_duration(-13_713_162), "−13.7132 ms");
    }

    #[test]
    fn only_pairs_of_backticks_mark_code() {
        let parts = code_parts("Run `a b` on `anonymous namespace'");
        let texts: Vec<_> = parts.iter().map(|part| (part.text, part.is_code)).collect();

        let expected = [
            ("Run ", false),
            ("a b", true),
            (" on `anonymous namespace'", false),
        ];
        assert_eq!(texts, expected);
    }

    #[test]
    fn exact_durations_read_back() {
        let short = [0, 10, 1_000, -13_713_102, 5_840_275_599];
        let long = [100 * SECOND, 7 * HOUR + 1, -90 * MINUTE];

        for length in short.into_iter().chain(long) {
            assert_eq!(parse_duration(&exact_duration(length)), Ok(length));
        }
    }

    #[test]
    fn shares_do_not_round_to_nothing_or_everything() {
        assert_eq!(percent(1, 1_000_000), "<0.1 %");
        assert_eq!(percent(410_000, 1_000_000), "41 %");
        assert_eq!(percent(997_400, 1_000_000), "99.7 %");
        assert_eq!(percent(999_999, 1_000_000), ">99.9 %");
    }

    #[test]
    fn control_characters_are_shown_not_obeyed() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }
}
