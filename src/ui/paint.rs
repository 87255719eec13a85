//! Paints a scene's draw list with egui.

use egui::{Align2, FontId, Mesh, Painter, Pos2, StrokeKind, pos2};

use super::style::{bold, color};
use crate::scene::{Align, Color, DrawList, Rect, Shape, Stroke, TextStyle};

pub fn to_egui(rect: Rect) -> egui::Rect {
    egui::Rect::from_min_max(pos2(rect.left, rect.top), pos2(rect.right, rect.bottom))
}

pub fn from_egui(rect: egui::Rect) -> Rect {
    Rect {
        left: rect.left(),
        top: rect.top(),
        right: rect.right(),
        bottom: rect.bottom(),
    }
}

pub fn paint(unclipped: &Painter, list: DrawList) {
    let mut painter = unclipped.clone();
    let mut shapes = list.shapes.into_iter();

    loop {
        let painted_count = paint_leading_rectangles(&painter, shapes.as_slice());
        let Some(shape) = shapes.nth(painted_count) else {
            return;
        };

        match shape {
            Shape::Clip(rect) => painter = unclipped.with_clip_rect(to_egui(rect)),
            Shape::Fill {
                rect,
                radius,
                color: fill,
            } => {
                painter.rect_filled(to_egui(rect), radius, color(fill));
            }
            Shape::Outline {
                rect,
                radius,
                stroke,
            } => paint_outline(&painter, to_egui(rect), radius, stroke),
            Shape::Line { points, stroke } => paint_line(&painter, &points.map(Pos2::from), stroke),
            Shape::Triangle {
                points,
                color: fill,
            } => paint_polygon(&painter, &points.map(Pos2::from), fill),
            Shape::Text { at, text, style } => paint_text(&painter, at.into(), text, style),
        }
    }
}

/// Paints the plain rectangles that `shapes` begins with, and returns their number.
///
/// They are most shapes by far, so they go into one mesh for as long as nothing comes between them.
fn paint_leading_rectangles(painter: &Painter, shapes: &[Shape]) -> usize {
    let rectangles = shapes.iter().map_while(as_plain_rectangle);
    let count = rectangles.clone().count();
    if count == 0 {
        return 0;
    }

    let mut mesh = Mesh::default();
    mesh.reserve_vertices(4 * count);
    mesh.reserve_triangles(2 * count);
    for (rect, fill) in rectangles {
        mesh.add_colored_rect(to_egui(rect), color(fill));
    }

    painter.add(mesh);
    count
}

/// A plain rectangle is filled, and has square corners.
fn as_plain_rectangle(shape: &Shape) -> Option<(Rect, Color)> {
    match *shape {
        Shape::Fill {
            rect,
            radius: 0.0,
            color,
        } => Some((rect, color)),
        _ => None,
    }
}

fn paint_outline(painter: &Painter, rect: egui::Rect, radius: f32, stroke: Stroke) {
    if !stroke.is_dashed {
        painter.rect_stroke(rect, radius, pen(stroke), StrokeKind::Middle);
        return;
    }

    // egui dashes only lines.
    let corners = [
        rect.left_top(),
        rect.right_top(),
        rect.right_bottom(),
        rect.left_bottom(),
        rect.left_top(),
    ];
    paint_line(painter, &corners, stroke);
}

fn paint_line(painter: &Painter, points: &[Pos2], stroke: Stroke) {
    if stroke.is_dashed {
        let [dash, gap] = Stroke::DASHES;
        painter.extend(egui::Shape::dashed_line(points, pen(stroke), dash, gap));
    } else {
        painter.line(points.to_vec(), pen(stroke));
    }
}

fn paint_polygon(painter: &Painter, corners: &[Pos2], fill: Color) {
    let polygon = egui::Shape::convex_polygon(corners.to_vec(), color(fill), egui::Stroke::NONE);
    painter.add(polygon);
}

fn paint_text(painter: &Painter, at: Pos2, text: String, style: TextStyle) {
    let anchor = match style.align {
        Align::Left => Align2::LEFT_CENTER,
        Align::Center => Align2::CENTER_CENTER,
        Align::Right => Align2::RIGHT_CENTER,
    };
    let font = if style.is_bold {
        bold(style.size)
    } else {
        FontId::proportional(style.size)
    };

    painter.text(at, anchor, text, font, color(style.color));
}

fn pen(stroke: Stroke) -> egui::Stroke {
    egui::Stroke::new(stroke.width, color(stroke.color))
}
