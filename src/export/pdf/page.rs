//! Turns shapes into the operations of a page.

use std::collections::BTreeSet;

use pdf_writer::types::{LineJoinStyle, TextRenderingMode};
use pdf_writer::{Content, Name, Str};

use super::batches::{Batch, Batches};
use super::font::UsedFont;
use crate::scene::{Color, Figure, Point, Rect, Shape, Stroke, TextStyle, font};

pub const FONT_NAME: Name = Name(b"Inter");

/// Half the height of capitals, as a share of the font's size.
const HALF_CAPITAL_HEIGHT: f32 = 0.36;
/// What the font's bold weight adds to the width of a stroke, as a share of its size.
const BOLD_OUTLINE: f32 = 0.036;
/// How far from a corner the handles of a quarter circle lie, as a share of its radius.
const HANDLE_INSET: f32 = 0.4477;
/// A bar may reach far beyond a zoomed view, and beyond the numbers that a PDF may have.
const FARTHEST_COORDINATE: f32 = 32_000.0;

pub struct PaintedPage {
    pub operations: Vec<u8>,
    pub font: UsedFont,
    /// The page needs a graphics state for each, under its [`opacity_name`].
    pub alphas: BTreeSet<u8>,
}

pub fn opacity_name(alpha: u8) -> String {
    format!("A{alpha}")
}

pub struct PagePainter {
    content: Content,
    font: UsedFont,
    alphas: BTreeSet<u8>,
    fills: Batches,
}

impl PagePainter {
    pub fn paint(figure: &Figure) -> PaintedPage {
        let mut painter = Self {
            content: Content::new(),
            font: UsedFont::new(),
            alphas: BTreeSet::new(),
            fills: Batches::default(),
        };

        // On a page, y grows upwards.
        let zoom = figure.zoom;
        let flip = [zoom, 0.0, 0.0, -zoom, 0.0, figure.height];
        painter.content.transform(flip).save_state();

        for shape in &figure.list.shapes {
            painter.add(shape);
        }
        painter.paint_fills();
        painter.content.restore_state();

        PaintedPage {
            operations: painter.content.finish().into_vec(),
            font: painter.font,
            alphas: painter.alphas,
        }
    }

    fn add(&mut self, shape: &Shape) {
        if let Shape::Fill {
            rect,
            radius: 0.0,
            color,
        } = *shape
        {
            let rect = rounded_edges(rect);
            if !self.fills.can_take(rect) {
                self.paint_fills();
            }
            self.fills.add(rect, color);
        } else {
            self.paint_fills();
            self.paint_shape(shape);
        }
    }

    fn paint_fills(&mut self) {
        for Batch { color, rects } in self.fills.take() {
            self.set_fill(color);
            for rect in rects {
                self.trace_rect(rect, 0.0);
            }
            self.content.fill_nonzero();
        }
    }

    fn paint_shape(&mut self, shape: &Shape) {
        match *shape {
            Shape::Clip(rect) => {
                // A clip can only be narrowed, so the one before it has to be undone.
                self.content.restore_state().save_state();
                self.trace_rect(rect, 0.0);
                self.content.clip_nonzero().end_path();
            }
            Shape::Fill {
                rect,
                radius,
                color,
            } => {
                self.set_fill(color);
                self.trace_rect(rect, radius);
                self.content.fill_nonzero();
            }
            Shape::Outline {
                rect,
                radius,
                stroke,
            } => {
                self.set_stroke(stroke);
                self.trace_rect(rect, radius);
                self.content.stroke();
            }
            Shape::Line { points, stroke } => {
                self.set_stroke(stroke);
                self.trace_lines(&points);
                self.content.stroke();
            }
            Shape::Triangle { points, color } => {
                self.set_fill(color);
                self.trace_lines(&points);
                self.content.close_path().fill_nonzero();
            }
            Shape::Text {
                at,
                ref text,
                style,
            } => self.paint_text(at, text, style),
        }
    }

    /// Bold text is the regular weight with an outline, stretched to the width of the bold one.
    fn paint_text(&mut self, [x, middle]: Point, text: &str, style: TextStyle) {
        let regular = TextStyle {
            is_bold: false,
            ..style
        };
        let stretch = font::width(text, style) / font::width(text, regular).max(f32::EPSILON);
        let width = stretch * style.size * self.font.width(text);

        let left = style.align.left_edge(x, width);
        let baseline = middle + HALF_CAPITAL_HEIGHT * style.size;

        self.content.save_state();
        self.set_fill(style.color);
        if style.is_bold {
            self.set_stroke(Stroke::solid(BOLD_OUTLINE * style.size, style.color));
            self.content
                .set_line_join(LineJoinStyle::RoundJoin)
                .set_text_rendering_mode(TextRenderingMode::FillStroke);
        }

        let codes = self.font.encode(text);
        self.content
            .begin_text()
            .set_font(FONT_NAME, style.size)
            .set_text_matrix([stretch, 0.0, 0.0, -1.0, rounded(left), rounded(baseline)])
            .show(Str(&codes))
            .end_text()
            .restore_state();
    }

    fn set_fill(&mut self, color: Color) {
        let [red, green, blue] = self.set_opacity(color);
        self.content.set_fill_rgb(red, green, blue);
    }

    fn set_stroke(&mut self, stroke: Stroke) {
        let [red, green, blue] = self.set_opacity(stroke.color);
        let dashes: &[f32] = if stroke.is_dashed {
            &Stroke::DASHES
        } else {
            &[]
        };

        self.content
            .set_stroke_rgb(red, green, blue)
            .set_line_width(stroke.width)
            .set_dash_pattern(dashes.iter().copied(), 0.0);
    }

    /// Returns the other channels, from 0 to 1.
    fn set_opacity(&mut self, color: Color) -> [f32; 3] {
        let Color([red, green, blue, alpha]) = color;
        self.alphas.insert(alpha);
        self.content
            .set_parameters(Name(opacity_name(alpha).as_bytes()));

        [red, green, blue].map(|channel| (f32::from(channel) / 0.255).round() / 1_000.0)
    }

    fn trace_lines(&mut self, points: &[Point]) {
        for (position, &[x, y]) in points.iter().enumerate() {
            if position == 0 {
                self.content.move_to(rounded(x), rounded(y));
            } else {
                self.content.line_to(rounded(x), rounded(y));
            }
        }
    }

    fn trace_rect(&mut self, rect: Rect, radius: f32) {
        let rect = rounded_edges(rect);
        let [width, height] = [rect.width(), rect.height()].map(|side| rounded(side).max(0.0));
        let Rect {
            left,
            top,
            right,
            bottom,
        } = rect;

        let radius = radius.min(width / 2.0).min(height / 2.0);
        if radius <= 0.0 {
            self.content.rect(left, top, width, height);
            return;
        }

        let inner = rect.inset(radius, radius);
        let near = rect.inset(HANDLE_INSET * radius, HANDLE_INSET * radius);
        self.content
            .move_to(inner.left, top)
            .line_to(inner.right, top)
            .cubic_to(near.right, top, right, near.top, right, inner.top)
            .line_to(right, inner.bottom)
            .cubic_to(right, near.bottom, near.right, bottom, inner.right, bottom)
            .line_to(inner.left, bottom)
            .cubic_to(near.left, bottom, left, near.bottom, left, inner.bottom)
            .line_to(left, inner.top)
            .cubic_to(left, near.top, near.left, top, inner.left, top)
            .close_path();
    }
}

fn rounded_edges(rect: Rect) -> Rect {
    Rect {
        left: rounded(rect.left),
        top: rounded(rect.top),
        right: rounded(rect.right),
        bottom: rounded(rect.bottom),
    }
}

/// More digits would only make the file larger.
fn rounded(coordinate: f32) -> f32 {
    let within_limits = coordinate.clamp(-FARTHEST_COORDINATE, FARTHEST_COORDINATE);
    (within_limits * 100.0).round() / 100.0
}
