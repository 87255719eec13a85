//! The one typeface and its widths, so that every painter cuts text in the same place.

use std::sync::LazyLock;

use skrifa::instance::Size;
use skrifa::{FontRef, MetadataProvider};

use super::style::TextStyle;
use crate::text::{ELLIPSIS, printable};

pub const FAMILY: &str = "Inter Variable";
pub const BOLD_WEIGHT: f32 = 600.0;
pub static DATA: &[u8] = damascene_fonts_inter::INTER_VARIABLE;

const REGULAR_WEIGHT: f32 = 400.0;
/// Up to here lie Latin, Greek, Cyrillic, punctuation and mathematics.
const LAST_MEASURED: char = '\u{22ff}';
/// In ems, for a character that is not measured or not in the font.
const ASSUMED_WIDTH: f32 = 1.0;
const MEASURING_SIZE: f32 = 1_000.0;
/// No line holds more, however long a name is.
const MOST_BYTES_IN_LINE: usize = 1_024;
const FEWEST_CHARACTERS_BEFORE_ELLIPSIS: usize = 3;

/// The width of each character in ems, by its code point.
struct CharacterWidths {
    regular: Vec<f32>,
    bold: Vec<f32>,
}

static WIDTHS: LazyLock<CharacterWidths> = LazyLock::new(|| CharacterWidths {
    regular: measure(REGULAR_WEIGHT),
    bold: measure(BOLD_WEIGHT),
});

fn measure(weight: f32) -> Vec<f32> {
    let font = FontRef::new(DATA).expect("the bundled font is valid");
    let glyphs = font.charmap();
    let location = font.axes().location([("wght", weight)]);
    let metrics = font.glyph_metrics(Size::new(MEASURING_SIZE), &location);

    let mut widths = Vec::new();
    for character in '\0'..=LAST_MEASURED {
        let glyph = glyphs.map(character);
        let width = glyph.and_then(|glyph| metrics.advance_width(glyph));
        widths.push(width.map_or(ASSUMED_WIDTH, |width| width / MEASURING_SIZE));
    }
    widths
}

fn advance(character: char, style: TextStyle) -> f32 {
    let widths = if style.is_bold {
        &WIDTHS.bold
    } else {
        &WIDTHS.regular
    };
    widths.get(character as usize).unwrap_or(&ASSUMED_WIDTH) * style.size
}

pub fn width(text: &str, style: TextStyle) -> f32 {
    text.chars()
        .map(|character| advance(character, style))
        .sum()
}

/// The printable text, cut with an ellipsis to fit, and its width.
///
/// Gives nothing if too little would be left to read.
pub fn fit(text: &str, style: TextStyle, room: f32) -> Option<(String, f32)> {
    let text = printable(&text[..text.floor_char_boundary(MOST_BYTES_IN_LINE)]);
    if text.is_empty() {
        return None;
    }

    let ellipsis = advance(ELLIPSIS, style);
    let mut used = 0.0;
    let mut latest_cut = None;
    let mut width_if_cut = 0.0;
    for (count, (offset, character)) in text.char_indices().enumerate() {
        if count >= FEWEST_CHARACTERS_BEFORE_ELLIPSIS && used + ellipsis <= room {
            latest_cut = Some(offset);
            width_if_cut = used + ellipsis;
        }

        used += advance(character, style);
        if used > room {
            let kept = &text[..latest_cut?];
            return Some((format!("{kept}{ELLIPSIS}"), width_if_cut));
        }
    }

    Some((text.into_owned(), used))
}
