//! How lines and text look.

use super::color::Color;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub width: f32,
    pub color: Color,
    pub is_dashed: bool,
}

impl Stroke {
    /// The lengths of a dash and of a gap.
    pub const DASHES: [f32; 2] = [5.0, 3.0];

    pub fn solid(width: f32, color: Color) -> Self {
        Self {
            width,
            color,
            is_dashed: false,
        }
    }

    pub fn dashed(width: f32, color: Color) -> Self {
        Self {
            width,
            color,
            is_dashed: true,
        }
    }
}

/// Which part of a line of text lies at its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Left,
    Center,
    Right,
}

impl Align {
    /// Where a line of that width begins, if its position is `x`.
    pub fn left_edge(self, x: f32, width: f32) -> f32 {
        match self {
            Self::Left => x,
            Self::Center => x - width / 2.0,
            Self::Right => x - width,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextStyle {
    pub size: f32,
    pub color: Color,
    pub is_bold: bool,
    pub align: Align,
}

impl TextStyle {
    pub fn new(size: f32, color: Color) -> Self {
        Self {
            size,
            color,
            is_bold: false,
            align: Align::Left,
        }
    }

    pub fn bold(self) -> Self {
        Self {
            is_bold: true,
            ..self
        }
    }

    pub fn aligned(self, align: Align) -> Self {
        Self { align, ..self }
    }
}
