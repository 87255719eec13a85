//! Copies the members of an event's `args` that have no place of their own in the model.

use memchr::memchr2;

use super::json::{JsonScanner, ScanResult, unescape};
use crate::import::environments::mentions_environment;
use crate::model::{ArgumentBuffer, CommonKey};

/// Copies the member's value, which the scanner is about to read, and moves past it.
#[inline(always)]
pub fn keep_argument(
    key: &[u8],
    scanner: &mut JsonScanner,
    buffer: &mut ArgumentBuffer,
) -> ScanResult<()> {
    let first_byte = scanner.peek()?;
    let value = scanner.value()?;

    if is_plain(first_byte, value)
        && let Some(common) = CommonKey::of(key)
    {
        buffer.push_common(common, value);
    } else if first_byte.is_ascii_digit() && !key.contains(&b'\\') {
        buffer.push(key, value);
    } else if !may_hold_environment(key, first_byte, value) {
        push_text(key, first_byte, value, buffer);
    }
    Ok(())
}

/// Most values are numbers, or lists that have no object and no line break.
#[inline(always)]
fn is_plain(first_byte: u8, value: &[u8]) -> bool {
    first_byte.is_ascii_digit() || (first_byte == b'[' && memchr2(b'{', b'\n', value).is_none())
}

/// The members of a whole `args` object that `is_wanted` accepts.
pub fn arguments_in(object: &[u8], is_wanted: impl Fn(&[u8]) -> bool) -> ArgumentBuffer {
    let mut buffer = ArgumentBuffer::default();
    if object.is_empty() {
        return buffer;
    }

    let outcome = JsonScanner::new(object).object(|scanner, key| {
        if is_wanted(key) {
            keep_argument(key, scanner, &mut buffer)
        } else {
            scanner.value().map(drop)
        }
    });
    debug_assert!(outcome.is_ok(), "the object was scanned before");
    buffer
}

fn push_text(key: &[u8], first_byte: u8, value: &[u8], buffer: &mut ArgumentBuffer) {
    let key = unescape(key).text;

    if first_byte == b'"' {
        buffer.push(&*key, &*unescape(value).text);
    } else if value.contains(&b'\n') {
        buffer.push(&*key, on_one_line(value));
    } else {
        buffer.push(&*key, value);
    }
}

/// A list that was saved with indentation, as it would be without.
fn on_one_line(value: &[u8]) -> Vec<u8> {
    let mut joined = Vec::new();
    for line in value.split(|&byte| byte == b'\n') {
        if joined.ends_with(b",") {
            joined.push(b' ');
        }
        joined.extend(line.trim_ascii());
    }
    joined
}

/// An environment may be the argument, or lie within it.
fn may_hold_environment(key: &[u8], first_byte: u8, value: &[u8]) -> bool {
    let is_nested = first_byte == b'{' || (first_byte == b'[' && value.contains(&b'{'));
    mentions_environment(key) || (is_nested && mentions_environment(value))
}
