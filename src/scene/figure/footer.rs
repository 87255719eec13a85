//! Lays out and draws what is below a figure's lanes: first the legend, and then the caption.

use super::label_layout::INDENT;
use super::wrapping::lines_of;
use crate::scene::legend::LegendItem;
use crate::scene::paint::{Color, DrawList, Point, Rect, TextStyle, Theme, font};
use crate::scene::swatch::Swatch;

/// The space above the first line and below the last.
const PADDING: f32 = 5.0;
const LINE_HEIGHT: f32 = 16.0;
const TEXT_SIZE: f32 = 11.5;
const SWATCH_WIDTH: f32 = 14.0;
const SWATCH_HEIGHT: f32 = 10.0;
const SPACE_AFTER_SWATCH: f32 = 5.0;
const SPACE_BETWEEN_ENTRIES: f32 = 14.0;
// Only names of hundreds of letters need more lines than these.
const MOST_LINES_IN_ENTRY: usize = 3;
const MOST_LINES_IN_PARAGRAPH: usize = 16;

/// Its parts are placed from its top left corner.
pub struct FigureFooter {
    width: f32,
    line_count: usize,
    swatches: Vec<PlacedSwatch>,
    texts: Vec<PlacedText>,
}

struct PlacedSwatch {
    at: Point,
    swatch: Swatch,
}

struct PlacedText {
    at: Point,
    text: String,
    style: TextStyle,
}

impl FigureFooter {
    pub fn empty(width: f32) -> Self {
        Self {
            width,
            line_count: 0,
            swatches: Vec::new(),
            texts: Vec::new(),
        }
    }

    /// Puts the entries side by side, on as many lines as they need.
    pub fn add_legend(&mut self, entries: &[LegendItem], theme: &Theme) {
        let style = TextStyle::new(TEXT_SIZE, theme.text);
        let right = self.width - INDENT;
        let before_text = SWATCH_WIDTH + SPACE_AFTER_SWATCH;

        let mut left = right;
        for entry in entries {
            let length = before_text + font::width(&entry.name, style);
            if left + length > right {
                left = INDENT;
                self.line_count += 1;
            }

            let at = [left, self.middle_of_last_line()];
            let room = right - INDENT - before_text;
            let lines = lines_of(&entry.name, style, room, MOST_LINES_IN_ENTRY);
            for (index, line) in lines.into_iter().enumerate() {
                if index > 0 {
                    self.line_count += 1;
                }
                self.add_to_last_line(left + before_text, line, style);
            }

            self.swatches.push(PlacedSwatch {
                at,
                swatch: entry.swatch,
            });
            left += length + SPACE_BETWEEN_ENTRIES;
        }
    }

    pub fn add_paragraph(&mut self, paragraph: &str, color: Color) {
        let style = TextStyle::new(TEXT_SIZE, color);
        let room = self.width - 2.0 * INDENT;

        for line in lines_of(paragraph, style, room, MOST_LINES_IN_PARAGRAPH) {
            self.line_count += 1;
            self.add_to_last_line(INDENT, line, style);
        }
    }

    fn add_to_last_line(&mut self, left: f32, text: String, style: TextStyle) {
        let at = [left, self.middle_of_last_line()];
        self.texts.push(PlacedText { at, text, style });
    }

    fn middle_of_last_line(&self) -> f32 {
        PADDING + (self.line_count as f32 - 0.5) * LINE_HEIGHT
    }

    pub fn height(&self) -> f32 {
        if self.line_count == 0 {
            return 0.0;
        }
        self.line_count as f32 * LINE_HEIGHT + 2.0 * PADDING
    }

    pub fn draw(&self, list: &mut DrawList, theme: &Theme, rect: Rect) {
        list.fill(rect, theme.canvas);
        list.fill(rect.top_part(1.0), theme.rule);

        for PlacedSwatch { at: [x, y], swatch } in &self.swatches {
            let top = rect.top + y - SWATCH_HEIGHT / 2.0;
            swatch.draw(
                list,
                Rect::sized(*x, top, SWATCH_WIDTH, SWATCH_HEIGHT),
                theme,
            );
        }
        for PlacedText {
            at: [x, y],
            text,
            style,
        } in &self.texts
        {
            list.text([*x, rect.top + y], text, *style, f32::INFINITY);
        }
    }
}
