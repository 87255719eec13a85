//! The characters that a page uses, and the subset of the bundled font that draws them.
//!
//! Each character has a code of its own, even one that the font lacks, so that all text can be
//! searched for and copied. Only the regular weight is embedded. Making another weight of a variable
//! font takes far more code than the web page has room for.

use anyhow::{Result, anyhow};
use indexmap::IndexSet;
use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Filter, Name, Pdf, Rect, Ref, Str};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use subsetter::GlyphRemapper;

use super::stream::{deflated, write_stream};
use crate::scene::font;

/// A PDF measures glyphs in thousandths of the font's size.
const UNITS_PER_EM: f32 = 1_000.0;
/// The width of upright strokes. A viewer needs it only to choose a stand-in for a missing font.
const STEM_WIDTH: f32 = 88.0;
const TAG_LENGTH: u32 = 6;
const OWN_ORDERING: SystemInfo = SystemInfo {
    registry: Str(b"Adobe"),
    ordering: Str(b"Identity"),
    supplement: 0,
};

pub struct UsedFont {
    font: FontRef<'static>,
    /// The code of a character is its position, counted from 1.
    characters: IndexSet<char>,
}

impl UsedFont {
    pub fn new() -> Self {
        Self {
            font: FontRef::new(font::DATA).expect("the bundled font is valid"),
            characters: IndexSet::new(),
        }
    }

    /// Two bytes for each character. Code 0, the sign of a missing glyph, stands in once all are taken.
    pub fn encode(&mut self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        for character in text.chars() {
            let (position, _) = self.characters.insert_full(character);
            let code = u16::try_from(position + 1).unwrap_or(0);
            bytes.extend(code.to_be_bytes());
        }
        bytes
    }

    /// As a multiple of the font's size.
    pub fn width(&self, text: &str) -> f32 {
        let advances = text.chars().map(|character| self.advance(character));
        advances.sum::<f32>() / UNITS_PER_EM
    }

    fn glyph(&self, character: char) -> GlyphId {
        let glyph = self.font.charmap().map(character);
        glyph.unwrap_or(GlyphId::NOTDEF)
    }

    fn advance(&self, character: char) -> f32 {
        let size = Size::new(UNITS_PER_EM);
        let metrics = self.font.glyph_metrics(size, LocationRef::default());
        let advance = metrics.advance_width(self.glyph(character));
        advance.unwrap_or_default().round()
    }

    /// Returns the id by which a page refers to the font.
    pub fn write(&self, pdf: &mut Pdf, next_id: &mut Ref) -> Result<Ref> {
        let [font_id, glyphs_id, descriptor_id] = [(); 3].map(|()| next_id.bump());
        let [file_id, glyph_map_id, text_map_id] = [(); 3].map(|()| next_id.bump());

        let mut remapper = GlyphRemapper::new();
        let mut glyph_by_code = Vec::from(0_u16.to_be_bytes());
        let mut text_by_code = UnicodeCmap::new(Name(b"Text"), OWN_ORDERING);
        let mut widths = Vec::new();
        for (code, &character) in (1..=u16::MAX).zip(&self.characters) {
            let glyph = u16::try_from(self.glyph(character).to_u32())?;
            glyph_by_code.extend(remapper.remap(glyph).to_be_bytes());
            text_by_code.pair(code, character);
            widths.push(self.advance(character));
        }

        let file = subsetter::subset(font::DATA, 0, &remapper)
            .map_err(|error| anyhow!("the font cannot be embedded: {error}"))?;
        let name = subset_name(&file);
        let name = Name(name.as_bytes());

        pdf.type0_font(font_id)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(glyphs_id)
            .to_unicode(text_map_id);
        pdf.cid_font(glyphs_id)
            .subtype(CidFontType::Type2)
            .base_font(name)
            .system_info(OWN_ORDERING)
            .font_descriptor(descriptor_id)
            .cid_to_gid_map_stream(glyph_map_id)
            .widths()
            .consecutive(1, widths);
        self.write_descriptor(pdf, descriptor_id, name, file_id);

        write_stream(pdf, glyph_map_id, &glyph_by_code)?;
        write_stream(pdf, text_map_id, &text_by_code.finish())?;
        pdf.stream(file_id, &deflated(&file)?)
            .filter(Filter::FlateDecode)
            .pair(Name(b"Length1"), i32::try_from(file.len())?);
        Ok(font_id)
    }

    fn write_descriptor(&self, pdf: &mut Pdf, id: Ref, name: Name, file_id: Ref) {
        let size = Size::new(UNITS_PER_EM);
        let metrics = self.font.metrics(size, LocationRef::default());
        let bounds = metrics.bounds.unwrap_or_default();

        pdf.font_descriptor(id)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(
                bounds.x_min,
                bounds.y_min,
                bounds.x_max,
                bounds.y_max,
            ))
            .italic_angle(0.0)
            .ascent(metrics.ascent)
            .descent(metrics.descent)
            .cap_height(metrics.cap_height.unwrap_or(metrics.ascent))
            .stem_v(STEM_WIDTH)
            .font_file2(file_id);
    }
}

/// Six capitals tell this subset from those of the other figures in a paper.
fn subset_name(file: &[u8]) -> String {
    let checksum = crc32fast::hash(file);

    let mut name = String::new();
    for place in 0..TAG_LENGTH {
        let letter = checksum / 26_u32.pow(place) % 26;
        name.push(char::from(b'A' + letter as u8));
    }
    name + "+Inter-Regular"
}
