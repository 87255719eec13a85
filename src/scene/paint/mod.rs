//! What a picture is made of: shapes, colours and text. Lengths are in points.

mod color;
mod draw_list;
pub mod font;
mod geometry;
mod style;
mod theme;

pub use color::Color;
pub use draw_list::{DrawList, PILL_RADIUS, Shape, pill_width};
pub use geometry::{Point, Rect};
pub use style::{Align, Stroke, TextStyle};
pub use theme::Theme;
