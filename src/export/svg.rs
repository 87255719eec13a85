//! Paints a draw list as SVG, one shape to a line.

use std::fmt::{self, Display, Write};

use crate::scene::{Align, Color, Figure, Point, Rect, Shape, Stroke, TextStyle, font};

const REGULAR_WEIGHT: f32 = 400.0;
/// Half the height of capitals, as a share of the font's size.
const HALF_CAPITAL_HEIGHT: f32 = 0.36;
/// A bar may start far to the left of a zoomed view, beyond the coordinates that viewers handle.
const LOWEST_COORDINATE: f32 = -1e6;

pub fn svg(figure: &Figure) -> String {
    let mut text = String::new();
    write_figure(&mut text, figure).expect("writing to a string cannot fail");
    text
}

fn write_figure(out: &mut String, figure: &Figure) -> fmt::Result {
    let Figure { width, height, .. } = figure;
    let inner_width = to_hundredths(width / figure.zoom);
    let inner_height = to_hundredths(height / figure.zoom);
    let family = font::FAMILY;

    write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" "#)?;
    write!(
        out,
        r#"width="{width}" height="{height}" viewBox="0 0 {inner_width} {inner_height}" "#
    )?;
    writeln!(
        out,
        r#"font-family="'{family}', Inter, 'Helvetica Neue', Arial, sans-serif"><g>"#
    )?;

    for (position, shape) in figure.list.shapes.iter().enumerate() {
        write_shape(out, shape, position)?;
    }

    writeln!(out, "</g></svg>")
}

/// `position` makes the id of a clip unique.
fn write_shape(out: &mut String, shape: &Shape, position: usize) -> fmt::Result {
    match *shape {
        Shape::Clip(rect) => {
            // A clip holds until the next one, so each ends a group and starts another.
            let geometry = geometry(rect, 0.0);
            write!(
                out,
                r#"</g><clipPath id="c{position}"><rect {geometry}/></clipPath>"#
            )?;
            writeln!(out, r#"<g clip-path="url(#c{position})">"#)
        }
        Shape::Fill {
            rect,
            radius,
            color,
        } => {
            let geometry = geometry(rect, radius);
            writeln!(out, "<rect {geometry} {}/>", paint("fill", color))
        }
        Shape::Outline {
            rect,
            radius,
            stroke,
        } => {
            let geometry = geometry(rect, radius);
            writeln!(out, r#"<rect {geometry} fill="none" {}/>"#, pen(stroke))
        }
        Shape::Line { points, stroke } => {
            let [from, to] = points.map(coordinates);
            writeln!(out, r#"<path d="M{from}L{to}" {}/>"#, pen(stroke))
        }
        Shape::Triangle { points, color } => {
            let [first, second, third] = points.map(coordinates);
            let fill = paint("fill", color);
            writeln!(out, r#"<path d="M{first}L{second}L{third}Z" {fill}/>"#)
        }
        Shape::Text {
            at,
            ref text,
            style,
        } => write_text(out, at, text, style),
    }
}

fn write_text(out: &mut String, [x, middle]: Point, text: &str, style: TextStyle) -> fmt::Result {
    // Not every viewer honours dominant-baseline, so the baseline is placed by hand.
    let baseline = (middle + HALF_CAPITAL_HEIGHT * style.size).round();
    let size = style.size;
    let weight = if style.is_bold {
        font::BOLD_WEIGHT
    } else {
        REGULAR_WEIGHT
    };
    let anchor = match style.align {
        Align::Left => "start",
        Align::Center => "middle",
        Align::Right => "end",
    };
    let fill = paint("fill", style.color);

    write!(
        out,
        r#"<text x="{x:.1}" y="{baseline}" font-size="{size}" font-weight="{weight}" "#
    )?;
    writeln!(
        out,
        r#"text-anchor="{anchor}" {fill}>{}</text>"#,
        escaped(text)
    )
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

fn coordinates([x, y]: Point) -> impl Display {
    fmt::from_fn(move |out| write!(out, "{x:.2} {y:.2}"))
}

fn geometry(rect: Rect, radius: f32) -> impl Display {
    let x = to_hundredths(rect.left);
    let y = to_hundredths(rect.top);
    let width = to_hundredths(rect.width()).max(0.0);
    let height = to_hundredths(rect.height()).max(0.0);

    fmt::from_fn(move |out| {
        write!(out, r#"x="{x}" y="{y}" width="{width}" height="{height}""#)?;
        if radius > 0.0 {
            write!(out, r#" rx="{radius}""#)?;
        }
        Ok(())
    })
}

fn to_hundredths(length: f32) -> f32 {
    (length.max(LOWEST_COORDINATE) * 100.0).round() / 100.0
}

/// `attribute` is `fill` or `stroke`.
fn paint(attribute: &str, color: Color) -> impl Display {
    let Color([red, green, blue, alpha]) = color;

    fmt::from_fn(move |out| {
        write!(out, r##"{attribute}="#{red:02x}{green:02x}{blue:02x}""##)?;
        if alpha < u8::MAX {
            let opacity = f32::from(alpha) / 255.0;
            write!(out, r#" {attribute}-opacity="{opacity:.2}""#)?;
        }
        Ok(())
    })
}

fn pen(stroke: Stroke) -> impl Display {
    let color = paint("stroke", stroke.color);

    fmt::from_fn(move |out| {
        write!(out, r#"{color} stroke-width="{}""#, stroke.width)?;
        if stroke.is_dashed {
            let [dash, gap] = Stroke::DASHES;
            write!(out, r#" stroke-dasharray="{dash} {gap}""#)?;
        }
        Ok(())
    })
}
