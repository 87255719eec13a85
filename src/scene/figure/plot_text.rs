//! Mends the text within a lane for a figure, in which nobody can point at a cut name to read it.

use crate::scene::paint::{Align, DrawList, Point, Rect, Shape, TextStyle, font};
use crate::text::{ELLIPSIS, LIKELY, SEPARATOR};

/// The space that a text keeps free around it.
const CLEARANCE: f32 = 4.0;
const PILL_CLEARANCE: f32 = 9.0;
/// A cut name with fewer characters than this tells nothing.
const FEWEST_TELLING_CHARACTERS: usize = 16;
/// A narrower plot is that of one column, which has whole names or none.
const NARROWEST_WITH_CUT_NAMES: f32 = 400.0;

pub fn rewrite_texts(list: &mut DrawList, rewritten: impl Fn(&str) -> String) {
    for shape in &mut list.shapes {
        // The text of a pill has to fit its plate.
        if let Shape::Text { text, style, .. } = shape
            && style.align != Align::Center
        {
            *text = rewritten(text);
        }
    }
}

/// A text that is cut, leaves `room` or runs into a later one loses its last parts, or is left out.
pub fn remove_unreadable_texts(list: &mut DrawList, room: Rect) {
    let mut taken: Vec<Rect> = Vec::new();

    let mut shapes = list.shapes.as_mut_slice();
    while let Some((shape, earlier)) = shapes.split_last_mut() {
        shapes = earlier;
        let Shape::Text { at, text, style } = shape else {
            continue;
        };

        // A pill is drawn as a whole, so it can only stay or go.
        if style.align == Align::Center {
            if versions_of(text, room).first() == Some(&text.as_str()) {
                taken.push(rect_of(*at, text, *style).inset(-PILL_CLEARANCE, -CLEARANCE));
            } else if let Some(Shape::Fill { rect: plate, .. }) = shapes.last_mut() {
                plate.right = plate.left;
                text.clear();
            }
            continue;
        }

        let is_readable = |text: &&str| {
            let rect = rect_of(*at, text, *style);
            let is_inside = rect.left >= room.left && rect.right <= room.right;
            is_inside && !taken.iter().any(|other| overlap(*other, rect))
        };
        let whole = rect_of(*at, text, *style);
        let readable = versions_of(text, room).into_iter().find(is_readable);
        *text = readable.unwrap_or_default().to_owned();

        let shown = rect_of(*at, text, *style);
        if let Some(Shape::Fill { rect, .. }) = shapes.last_mut() {
            shrink_if_plate(rect, whole, shown);
        }
        if !text.is_empty() {
            taken.push(shown.inset(-CLEARANCE, 0.0));
        }
    }

    list.shapes
        .retain(|shape| !matches!(shape, Shape::Text { text, .. } if text.is_empty()));
}

/// A plate fits its text closely and evenly, which a bar does not. It shrinks with the text.
fn shrink_if_plate(fill: &mut Rect, whole_text: Rect, shown_text: Rect) {
    let margin = whole_text.left - fill.left;
    let is_even = (fill.right - whole_text.right - margin).abs() < 0.1;
    if !is_even || !(0.0..=CLEARANCE).contains(&margin) {
        return;
    }

    fill.right = if shown_text.width() > 0.0 {
        shown_text.right + margin
    } else {
        fill.left
    };
}

/// What may be shown of a text, the longest first.
fn versions_of(text: &str, room: Rect) -> Vec<&str> {
    let is_cut = text.ends_with(ELLIPSIS);
    let separators = text.rmatch_indices(SEPARATOR);
    let mut versions: Vec<&str> = separators.map(|(end, _)| &text[..end]).collect();

    // A number must not outlast the "likely" behind it, which may be in the part that is cut.
    if is_cut || text.contains(LIKELY) {
        versions.drain(..versions.len().saturating_sub(1));
    }

    let is_long_name = versions.is_empty() && text.chars().count() >= FEWEST_TELLING_CHARACTERS;
    if !is_cut || (is_long_name && room.width() >= NARROWEST_WITH_CUT_NAMES) {
        versions.insert(0, text);
    }
    versions
}

fn rect_of([x, y]: Point, text: &str, style: TextStyle) -> Rect {
    let width = font::width(text, style);
    let left = style.align.left_edge(x, width);
    Rect::sized(left, y - style.size / 2.0, width, style.size)
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
}
