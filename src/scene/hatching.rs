//! Hatching over an area that is given as pixel columns.

use super::paint::{Color, DrawList, Rect};

/// Neighbouring columns of one height are joined first, since lines need some width to be lines.
pub fn hatch_columns(
    list: &mut DrawList,
    columns: impl IntoIterator<Item = Rect>,
    plate_color: Color,
    line_color: Color,
) {
    let mut plates: Vec<Rect> = Vec::new();
    for column in columns {
        if let Some(plate) = plates.last_mut()
            && plate.right == column.left
            && plate.top == column.top
        {
            plate.right = column.right;
        } else {
            plates.push(column);
        }
    }

    for plate in plates {
        list.fill(plate, plate_color);
        list.hatch(plate, line_color);
    }
}
