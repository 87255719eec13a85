//! Writes a figure as PDF, SVG or PNG.

use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::destination::Destination;
use super::file_kind::FileKind;
use super::{pdf, png, svg};
use crate::analysis::Analysis;
use crate::files::IfExists;
use crate::scene::{Figure, FigureLayout, FigureOptions};

/// Every kind of picture but PNG is of vectors.
pub fn options_for(kind: Option<FileKind>, options: FigureOptions) -> FigureOptions {
    match kind {
        Some(FileKind::Png) => options,
        _ => options.for_vectors(),
    }
}

/// Draws the figure for a file of that kind. One with too many pixels is refused before it is drawn.
pub fn figure_as(
    kind: Option<FileKind>,
    analysis: &Analysis,
    options: &FigureOptions,
) -> Result<Figure> {
    let layout = FigureLayout::new(analysis, options)?;

    if kind == Some(FileKind::Png) {
        let scale = options.pixels_per_point;
        png::check_size(options.width * scale, layout.least_height() * scale)?;
    }
    Ok(layout.draw())
}

/// The file's name chooses the format.
pub fn write_figure(path: &Path, figure: &Figure, scale: f32) -> Result<()> {
    let kind = FileKind::of(path).unwrap_or(FileKind::Svg);
    write_picture(
        figure,
        kind,
        scale,
        Destination::File(path, IfExists::Replace),
    )
}

pub(super) fn write_picture(
    figure: &Figure,
    kind: FileKind,
    scale: f32,
    destination: Destination,
) -> Result<()> {
    let bytes = match kind {
        FileKind::Pdf => pdf::pdf(figure)?,
        FileKind::Png => png::pixels(&svg::svg(figure), scale)?.encode_png()?,
        _ => svg::svg(figure).into_bytes(),
    };

    destination.fill(|out| out.write_all(&bytes))
}
