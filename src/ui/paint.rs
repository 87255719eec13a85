//! Paints a draw list with egui.

use egui::{self, Align2, FontId, Mesh, Painter, Pos2, StrokeKind, pos2};

use super::style::{bold, color};
use crate::scene::{Align, Color, DrawList, Rect, Shape, Stroke};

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

pub fn paint(whole: &Painter, list: DrawList) {
    let (mut painter, mut shapes) = (whole.clone(), list.shapes.into_iter());
    loop {
        // Plain rectangles are most shapes by far, and go into one mesh for as long as nothing comes between them.
        let count = shapes
            .as_slice()
            .iter()
            .map_while(as_plain_rectangle)
            .count();
        if count > 0 {
            let mut mesh = Mesh::default();
            mesh.reserve_vertices(4 * count);
            mesh.reserve_triangles(2 * count);
            for (rect, fill) in shapes.as_slice().iter().map_while(as_plain_rectangle) {
                mesh.add_colored_rect(to_egui(rect), color(fill));
            }
            painter.add(mesh);
        }
        let Some(shape) = shapes.nth(count) else {
            return;
        };
        match shape {
            Shape::Clip(rect) => painter = whole.with_clip_rect(to_egui(rect)),
            Shape::Fill {
                rect,
                radius,
                color: fill,
            } => drop(painter.rect_filled(to_egui(rect), radius, color(fill))),
            Shape::Outline { rect, stroke, .. } if stroke.is_dashed => {
                let rect = to_egui(rect);
                line(
                    &painter,
                    &[
                        rect.left_top(),
                        rect.right_top(),
                        rect.right_bottom(),
                        rect.left_bottom(),
                        rect.left_top(),
                    ],
                    stroke,
                );
            }
            Shape::Outline {
                rect,
                radius,
                stroke,
            } => drop(painter.rect_stroke(
                to_egui(rect),
                radius,
                (stroke.width, color(stroke.color)),
                StrokeKind::Middle,
            )),
            Shape::Line { points, stroke } => line(&painter, &points.map(Pos2::from), stroke),
            Shape::Triangle {
                points,
                color: fill,
            } => drop(painter.add(egui::Shape::convex_polygon(
                points.map(Pos2::from).to_vec(),
                color(fill),
                egui::Stroke::NONE,
            ))),
            Shape::Text { at, text, style } => {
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
                painter.text(at.into(), anchor, text, font, color(style.color));
            }
        }
    }
}

fn as_plain_rectangle(shape: &Shape) -> Option<(Rect, Color)> {
    if let Shape::Fill {
        rect,
        radius: 0.0,
        color,
    } = *shape
    {
        Some((rect, color))
    } else {
        None
    }
}

fn line(painter: &Painter, points: &[Pos2], stroke: Stroke) {
    let (pen, [dash, gap]) = (
        egui::Stroke::new(stroke.width, color(stroke.color)),
        Stroke::DASHES,
    );
    if stroke.is_dashed {
        painter.extend(egui::Shape::dashed_line(points, pen, dash, gap));
    } else {
        painter.line(points.to_vec(), pen);
    }
}
