//! The one typeface, and its widths, so that text is cut to fit in the same place by every painter.

use std::sync::LazyLock;

use skrifa::instance::Size;
use skrifa::{FontRef, MetadataProvider};

use super::TextStyle;
use crate::text::printable;

pub const FAMILY: &str = "Inter Variable";
pub const BOLD_WEIGHT: f32 = 600.0;
pub static DATA: &[u8] = damascene_fonts_inter::INTER_VARIABLE;

/// Latin, Greek, Cyrillic, punctuation and mathematics. Anything later is taken to be one em wide.
const MEASURED: char = '\u{22ff}';

/// Advance widths in ems, regular and bold.
static WIDTHS: LazyLock<[Vec<f32>; 2]> = LazyLock::new(|| {
    let font = FontRef::new(DATA).expect("the bundled font is valid");
    let characters = font.charmap();
    [400.0, BOLD_WEIGHT].map(|weight| {
        let location = font.axes().location([("wght", weight)]);
        let metrics = font.glyph_metrics(Size::new(1_000.0), &location);
        ('\0'..=MEASURED)
            .map(|c| {
                characters
                    .map(c)
                    .and_then(|glyph| metrics.advance_width(glyph))
                    .map_or(1.0, |w| w / 1_000.0)
            })
            .collect()
    })
});

fn advance(character: char, style: TextStyle) -> f32 {
    WIDTHS[usize::from(style.is_bold)]
        .get(character as usize)
        .unwrap_or(&1.0)
        * style.size
}

pub fn width(text: &str, style: TextStyle) -> f32 {
    text.chars()
        .map(|character| advance(character, style))
        .sum()
}

/// The printable text, cut with an ellipsis to fit, and its width. Nothing if too little would be left to read.
pub fn fit(text: &str, style: TextStyle, room: f32) -> Option<(String, f32)> {
    // No line holds more, however long the name.
    let text = printable(&text[..text.floor_char_boundary(1_024)]);
    let ellipsis = advance('…', style);
    let (mut used, mut cut) = (0.0, None);
    for (count, (at, character)) in text.char_indices().enumerate() {
        if count >= 3 && used + ellipsis <= room {
            cut = Some((at, used + ellipsis));
        }
        used += advance(character, style);
        if used > room {
            return cut.map(|(at, width)| (format!("{}…", &text[..at]), width));
        }
    }
    (!text.is_empty()).then(|| (text.into_owned(), used))
}

/// Breaks text into lines at spaces.
pub fn wrap(text: &str, style: TextStyle, room: f32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines
            .last_mut()
            .filter(|line| width(line, style) + advance(' ', style) + width(word, style) <= room)
        {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
