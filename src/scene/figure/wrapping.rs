//! Breaks text into lines of which none is too wide.

use crate::scene::paint::{TextStyle, font};
use crate::text::printable;

/// No label or caption has room for more, however long a name is.
const MOST_BYTES: usize = 2_000;
/// A word that is too long for a line is best broken after one of these.
const JOINTS: [char; 6] = ['_', '-', '.', '/', ':', ','];

/// Breaks at spaces, and within a word only if it is too long by itself. Text that needs more than
/// `most_lines` ends in an ellipsis.
pub fn lines_of(text: &str, style: TextStyle, room: f32, most_lines: usize) -> Vec<String> {
    let text = printable(&text[..text.floor_char_boundary(MOST_BYTES)]);

    let mut lines = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        if lines.len() + 1 == most_lines {
            lines.extend(font::fit(rest, style, room).map(|(line, _)| line));
            break;
        }

        let (line, after) = rest.split_at(end_of_line(rest, style, room));
        lines.push(line.trim_end().to_owned());
        rest = after.trim_start();
    }
    lines
}

/// Takes at least one character, so that any text comes to an end.
fn end_of_line(text: &str, style: TextStyle, room: f32) -> usize {
    let mut used = 0.0;
    let mut last_space = None;
    let mut last_joint = None;

    for (offset, character) in text.char_indices() {
        let end = offset + character.len_utf8();
        // A number stays on one line with its percent sign.
        if character == ' ' && !text[end..].starts_with('%') {
            last_space = Some(end);
        }

        used += font::width(&text[offset..end], style);
        if used > room && offset > 0 {
            return last_space.or(last_joint).unwrap_or(offset);
        }
        if JOINTS.contains(&character) {
            last_joint = Some(end);
        }
    }
    text.len()
}
