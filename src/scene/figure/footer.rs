//! Lays out and draws what is below a figure's lanes: first the legend, and then the caption.

use super::caption::{key_text, statements};
use super::legend::legend_entries;
use crate::analysis::Analysis;
use crate::model::LaneSettings;
use crate::scene::coloring::LegendEntry;
use crate::scene::paint::{Color, DrawList, Rect, TextStyle, Theme, font};

const SIDE_MARGIN: f32 = 14.0;
/// The space above the first line and below the last.
const PADDING: f32 = 7.0;
const LINE_HEIGHT: f32 = 20.0;
const TEXT_SIZE: f32 = 12.0;
const SWATCH_WIDTH: f32 = 14.0;
const SWATCH_HEIGHT: f32 = 10.0;
const SPACE_AFTER_SWATCH: f32 = 5.0;
/// The space in a legend's entry, on both sides of its text together.
const SPACE_IN_ENTRY: f32 = 22.0;
// What a text leaves free of the width before it is cut short.
const ENTRY_MARGINS: f32 = 30.0;
const CAPTION_MARGINS: f32 = 20.0;
/// The rest is left out. Only a very narrow figure or a long list of files has more.
const MOST_LINES_IN_PARAGRAPH: usize = 4;

pub struct FigureFooter {
    legend: Vec<PlacedLegendEntry>,
    caption: Vec<CaptionLine>,
}

struct PlacedLegendEntry {
    entry: LegendEntry,
    left: f32,
    line: usize,
}

struct CaptionLine {
    text: String,
    style: TextStyle,
}

impl FigureFooter {
    pub fn new(analysis: &Analysis, settings: &LaneSettings, theme: &Theme, width: f32) -> Self {
        let mut footer = Self {
            legend: Vec::new(),
            caption: Vec::new(),
        };

        footer.add_legend(legend_entries(analysis, settings, theme), theme, width);
        for statement in statements(analysis) {
            footer.add_paragraph(&statement, theme.text, width);
        }
        footer.add_paragraph(&key_text(&analysis.timeline), theme.weak, width);
        footer
    }

    /// Puts the entries side by side, on as many lines as they need.
    fn add_legend(&mut self, entries: Vec<LegendEntry>, theme: &Theme, width: f32) {
        let style = TextStyle::new(TEXT_SIZE, theme.text);

        let mut left = SIDE_MARGIN;
        let mut line = 0;
        for entry in entries {
            let length = SWATCH_WIDTH + SPACE_IN_ENTRY + font::width(&entry.text, style);
            if left > SIDE_MARGIN && left + length > width {
                left = SIDE_MARGIN;
                line += 1;
            }

            self.legend.push(PlacedLegendEntry { entry, left, line });
            left += length;
        }
    }

    fn add_paragraph(&mut self, paragraph: &str, color: Color, width: f32) {
        let style = TextStyle::new(TEXT_SIZE, color);
        let lines = font::wrap(paragraph, style, width - 2.0 * SIDE_MARGIN);

        for text in lines.into_iter().take(MOST_LINES_IN_PARAGRAPH) {
            self.caption.push(CaptionLine { text, style });
        }
    }

    fn legend_lines(&self) -> usize {
        self.legend.last().map_or(0, |last| last.line + 1)
    }

    pub fn height(&self) -> f32 {
        let lines = self.legend_lines() + self.caption.len();
        lines as f32 * LINE_HEIGHT + 2.0 * PADDING
    }

    pub fn draw(&self, list: &mut DrawList, theme: &Theme, rect: Rect) {
        list.fill(rect, theme.panel);
        list.fill(rect.top_part(1.0), theme.rule);

        let middle_of = |line: usize| rect.top + PADDING + (line as f32 + 0.5) * LINE_HEIGHT;
        let legend_style = TextStyle::new(TEXT_SIZE, theme.text);
        for PlacedLegendEntry { entry, left, line } in &self.legend {
            let y = middle_of(*line);
            let swatch = Rect::sized(*left, y - SWATCH_HEIGHT / 2.0, SWATCH_WIDTH, SWATCH_HEIGHT);
            list.fill(swatch, entry.color);

            let room = rect.width() - left - ENTRY_MARGINS;
            list.text(
                [swatch.right + SPACE_AFTER_SWATCH, y],
                &entry.text,
                legend_style,
                room,
            );
        }

        for (index, line) in self.caption.iter().enumerate() {
            let at = [SIDE_MARGIN, middle_of(self.legend_lines() + index)];
            list.text(at, &line.text, line.style, rect.width() - CAPTION_MARGINS);
        }
    }
}
