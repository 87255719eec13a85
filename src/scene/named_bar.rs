//! One bar with its name in it.

use super::paint::{Color, DrawList, Rect, TextStyle, font};

const NAME_SIZE: f32 = 11.5;
pub const CORNER_RADIUS: f32 = 2.0;

const NARROWEST_NAMED_BAR: f32 = 30.0;
const LOWEST_NAMED_BAR: f32 = 13.0;
const NARROWEST_ROUNDED_BAR: f32 = 12.0;
const SPACE_BEFORE_NAME: f32 = 5.0;
const SPACE_AFTER_NAME: f32 = 3.0;
const PLATE_HEIGHT: f32 = 14.0;
/// A plate leaves the rest of its bar in sight.
const MOST_PLATE_SHARE: f32 = 0.7;

const SHADE_COUNT: u32 = 4;
const SHADE_STEP: f32 = 0.07;

pub struct NamedBar<'a> {
    pub rect: Rect,
    pub fill: Color,
    pub name: &'a str,
    pub ink: Color,
    pub is_bold: bool,
}

impl NamedBar<'_> {
    /// The name goes in the part of the bar that is not off either side of `plot`.
    pub fn draw(&self, list: &mut DrawList, plot: Rect) {
        let rect = self.rect;
        let radius = if rect.width() > NARROWEST_ROUNDED_BAR {
            CORNER_RADIUS
        } else {
            0.0
        };
        list.rounded(rect, radius, self.fill);

        if rect.width() > NARROWEST_NAMED_BAR && rect.height() >= LOWEST_NAMED_BAR {
            let left = rect.left.max(plot.left) + SPACE_BEFORE_NAME;
            let room = rect.right.min(plot.right) - left - SPACE_AFTER_NAME;
            list.text([left, rect.middle()], self.name, self.style(), room);
        }
    }

    /// Draws no bar, but only the name, on a small plate of the colour `fill`.
    pub fn draw_name_on_plate(&self, list: &mut DrawList, plot: Rect) {
        let left = self.rect.left.max(plot.left) + SPACE_BEFORE_NAME;
        let room = MOST_PLATE_SHARE * (self.rect.right.min(plot.right) - left);
        if self.rect.height() < LOWEST_NAMED_BAR {
            return;
        }
        let Some((name, width)) = font::fit(self.name, self.style(), room) else {
            return;
        };

        let y = self.rect.middle();
        let plate = Rect::sized(left, y - PLATE_HEIGHT / 2.0, width, PLATE_HEIGHT);
        list.rounded(
            plate.inset(-SPACE_AFTER_NAME, 0.0),
            CORNER_RADIUS,
            self.fill,
        );
        list.text([left, y], &name, self.style(), f32::INFINITY);
    }

    fn style(&self) -> TextStyle {
        let mut style = TextStyle::new(NAME_SIZE, self.ink);
        style.is_bold = self.is_bold;
        style
    }
}

/// A shade for each name shows where one event gives way to another, and repeats from step to
/// step. Returns how much of the background to mix in.
pub fn shade_of(name: &str) -> f32 {
    let mut hash = 0_u32;
    for byte in name.bytes().take(48) {
        hash = hash.wrapping_mul(31).wrapping_add(byte.into());
    }
    (hash % SHADE_COUNT) as f32 * SHADE_STEP
}
