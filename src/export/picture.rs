//! Writes a figure as SVG or PNG.

use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::destination::Destination;
use super::file_kind::FileKind;
use super::{png, svg};
use crate::analysis::Analysis;
use crate::files::IfExists;
use crate::scene::{Figure, FigureOptions};

/// Draws the figure for a file of that kind.
pub fn figure_as(
    kind: Option<FileKind>,
    analysis: &Analysis,
    options: FigureOptions,
) -> Result<Figure> {
    match kind {
        Some(FileKind::Png) => png::figure_for_pixels(analysis, options),
        _ => Ok(Figure::new(analysis, options)),
    }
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
    let svg = svg::svg(figure);
    let bytes = match kind {
        FileKind::Png => png::pixels(&svg, scale)?.encode_png()?,
        _ => svg.into_bytes(),
    };

    destination.fill(|out| out.write_all(&bytes))
}
