//! Small pieces that several panels use.

mod controls;
mod table;
mod text;

pub use controls::{card, fact, is_submitted, main_button, right_aligned, search_field_id};
pub use table::{
    clickable_table, figures_table, number_cell, row_response, sort_header, text_cell,
};
pub use text::{plain, strong, tinted, weak, weak_with_code, with_code};
