//! One page of the manual: its headings, paragraphs, lists, code and tables.

use egui::{Align, Frame, Label, Margin, RichText, Ui};

use crate::ui::action::Action;
use crate::ui::manual::{TableRow, TextBlock, TextRun, text_of};
use crate::ui::style::{color, theme};
use crate::ui::text_size;
use crate::ui::widgets::{ProseStyle, list_item_ui, runs_ui, strong};

// In points.
const PAGE_TITLE_SIZE: f32 = 21.0;
const TEXT_SIZE: f32 = 14.0;
const GAP_BETWEEN_BLOCKS: f32 = 8.0;
const INDENT: f32 = 20.0;

/// However short its cells, a column is given the room of so many letters.
const FEWEST_LETTERS_IN_COLUMN: usize = 8;

/// Scrolls to the heading with `wanted_anchor`, if there is one.
pub fn page_ui(
    ui: &mut Ui,
    blocks: &[TextBlock],
    wanted_anchor: Option<&str>,
    actions: &mut Vec<Action>,
) {
    ui.spacing_mut().item_spacing.y = GAP_BETWEEN_BLOCKS;
    let style = ProseStyle::plain(ui, TEXT_SIZE);

    for block in blocks {
        match block {
            TextBlock::Heading {
                level,
                text,
                anchor,
            } => {
                ui.add_space(GAP_BETWEEN_BLOCKS);
                let heading = ui.label(strong(text, heading_size(*level)));
                if wanted_anchor == Some(anchor) {
                    heading.scroll_to_me(Some(Align::TOP));
                }
            }
            TextBlock::Paragraph(runs) => runs_ui(ui, runs, style, actions),
            TextBlock::ListItem {
                marker,
                depth,
                runs,
            } => {
                ui.horizontal_top(|ui| {
                    ui.add_space(INDENT * *depth as f32);
                    list_item_ui(ui, marker, runs, style, actions);
                });
            }
            TextBlock::Code(code) => code_ui(ui, code),
            TextBlock::Table(rows) => table_ui(ui, rows, actions),
        }
    }
}

fn heading_size(level: usize) -> f32 {
    match level {
        1 => PAGE_TITLE_SIZE,
        2 => text_size::TITLE,
        _ => text_size::SECTION,
    }
}

fn code_ui(ui: &mut Ui, code: &str) {
    let frame = Frame::new()
        .fill(color(theme(ui.ctx()).panel))
        .corner_radius(4)
        .inner_margin(Margin::same(8));

    frame.show(ui, |ui| {
        ui.take_available_width();
        let text = RichText::new(code).monospace().size(text_size::NOTE);
        ui.add(Label::new(text).wrap().selectable(true));
    });
}

fn table_ui(ui: &mut Ui, rows: &[TableRow], actions: &mut Vec<Action>) {
    let widths = column_widths(ui, rows);

    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;

        for (position, row) in rows.iter().enumerate() {
            let style = match position {
                0 => ProseStyle::weak(ui, text_size::BODY),
                _ => ProseStyle::plain(ui, text_size::BODY),
            };
            ui.horizontal_top(|ui| {
                for (cell, &width) in row.iter().zip(&widths) {
                    cell_ui(ui, cell, width, style, actions);
                }
            });
            ui.separator();
        }
    });
}

fn cell_ui(
    ui: &mut Ui,
    cell: &[TextRun],
    width: f32,
    style: ProseStyle,
    actions: &mut Vec<Action>,
) {
    ui.vertical(|ui| {
        ui.set_width(width);
        runs_ui(ui, cell, style, actions);
    });
}

/// A column's share grows with the root of its longest cell, which keeps the rows about lowest.
fn column_widths(ui: &Ui, rows: &[TableRow]) -> Vec<f32> {
    let column_count = rows.first().map_or(0, Vec::len);

    let mut weights = Vec::new();
    for column in 0..column_count {
        let cells = rows.iter().filter_map(|row| row.get(column));
        let longest = cells.map(|cell| text_of(cell).len()).max().unwrap_or(0);
        weights.push((longest.max(FEWEST_LETTERS_IN_COLUMN) as f32).sqrt());
    }

    let room = ui.available_width() - ui.spacing().item_spacing.x * column_count as f32;
    let total: f32 = weights.iter().sum();
    weights.iter().map(|weight| room * weight / total).collect()
}
