//! Paints a draw list as SVG.

use std::fmt::{self, Display, Write};

use crate::scene::{Align, Color, Figure, Rect, Shape, Stroke, TextStyle, font};

pub fn svg(figure: &Figure) -> String {
    let mut text = String::new();
    write_figure(&mut text, figure).expect("writing to a string cannot fail");
    text
}

fn write_figure(out: &mut String, figure: &Figure) -> fmt::Result {
    let (width, height, family) = (figure.width, figure.height, font::FAMILY);
    write!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" "#
    )?;
    writeln!(
        out,
        r#"font-family="'{family}', Inter, 'Helvetica Neue', Arial, sans-serif"><g>"#
    )?;
    for (index, shape) in figure.list.shapes.iter().enumerate() {
        match shape {
            Shape::Clip(rect) => writeln!(
                out,
                r#"</g><clipPath id="c{index}"><rect {}/></clipPath><g clip-path="url(#c{index})">"#,
                geometry(*rect, 0.0)
            ),
            Shape::Fill {
                rect,
                radius,
                color,
            } => {
                writeln!(
                    out,
                    "<rect {} {}/>",
                    geometry(*rect, *radius),
                    paint("fill", *color)
                )
            }
            Shape::Outline {
                rect,
                radius,
                stroke,
            } => {
                writeln!(
                    out,
                    r#"<rect {} fill="none" {}/>"#,
                    geometry(*rect, *radius),
                    pen(*stroke)
                )
            }
            Shape::Line {
                points: [[x1, y1], [x2, y2]],
                stroke,
            } => {
                writeln!(
                    out,
                    r#"<path d="M{x1:.2} {y1:.2}L{x2:.2} {y2:.2}" {}/>"#,
                    pen(*stroke)
                )
            }
            Shape::Triangle {
                points: [[x1, y1], [x2, y2], [x3, y3]],
                color,
            } => {
                writeln!(
                    out,
                    r#"<path d="M{x1:.2} {y1:.2}L{x2:.2} {y2:.2}L{x3:.2} {y3:.2}Z" {}/>"#,
                    paint("fill", *color)
                )
            }
            Shape::Text { at, text, style } => write_text(out, *at, text, *style),
        }?;
    }
    writeln!(out, "</g></svg>")
}

fn write_text(
    out: &mut String,
    [x, middle]: [f32; 2],
    text: &str,
    style: TextStyle,
) -> fmt::Result {
    // Half the height of capitals. Not every viewer honours dominant-baseline.
    let baseline = (middle + 0.36 * style.size).round();
    let anchor = match style.align {
        Align::Left => "start",
        Align::Center => "middle",
        Align::Right => "end",
    };
    let (size, weight) = (
        style.size,
        if style.is_bold {
            font::BOLD_WEIGHT
        } else {
            400.0
        },
    );
    let escaped = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    let fill = paint("fill", style.color);
    writeln!(
        out,
        r#"<text x="{x:.1}" y="{baseline}" font-size="{size}" font-weight="{weight}" text-anchor="{anchor}" {fill}>{escaped}</text>"#
    )
}

fn geometry(rect: Rect, radius: f32) -> impl Display {
    fmt::from_fn(move |f| {
        let [x, y, width, height] = [rect.left, rect.top, rect.width(), rect.height()]
            .map(|length| (length.max(-1e6) * 100.0).round() / 100.0);
        write!(
            f,
            r#"x="{x}" y="{y}" width="{}" height="{}""#,
            width.max(0.0),
            height.max(0.0)
        )?;
        if radius > 0.0 {
            write!(f, r#" rx="{radius}""#)
        } else {
            Ok(())
        }
    })
}

fn paint(attribute: &str, Color([red, green, blue, alpha]): Color) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, r##"{attribute}="#{red:02x}{green:02x}{blue:02x}""##)?;
        if alpha < 255 {
            write!(
                f,
                r#" {attribute}-opacity="{:.2}""#,
                f32::from(alpha) / 255.0
            )
        } else {
            Ok(())
        }
    })
}

fn pen(stroke: Stroke) -> impl Display {
    fmt::from_fn(move |f| {
        write!(
            f,
            r#"{} stroke-width="{}""#,
            paint("stroke", stroke.color),
            stroke.width
        )?;
        let [dash, gap] = Stroke::DASHES;
        if stroke.is_dashed {
            write!(f, r#" stroke-dasharray="{dash} {gap}""#)
        } else {
            Ok(())
        }
    })
}
