//! Small pieces that several panels use.

mod controls;
mod prose;
mod sparkline;
mod table;
mod text;

pub use controls::{
    card, fact, is_submitted, main_button, right_aligned, search_field_id, side_by_side, swatch,
    switch,
};
pub use prose::{ProseStyle, explained_ui, list_item_ui, runs_ui};
pub use sparkline::paint_sparkline;
pub use table::{
    clickable_table, figures_table, number_cell, row_response, sort_header, text_cell, text_row_ui,
    with_titles,
};
pub use text::{
    error_text, fits, plain, sentence, strong, tinted, warning_text, weak, weak_with_code,
    with_code,
};
