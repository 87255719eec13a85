//! Rasterizes SVG with the bundled font, so it needs no display, GPU or installed fonts.

use anyhow::{Context, Result, ensure};
use resvg::{tiny_skia, usvg};

use crate::scene::font;

/// A gigabyte, at four bytes a pixel.
const MOST_PIXELS: f32 = 250e6;

pub fn pixels(svg: &str, scale: f32) -> Result<tiny_skia::Pixmap> {
    let tree = parse(svg)?;

    let width = (tree.size().width() * scale).round();
    let height = (tree.size().height() * scale).round();
    ensure!(
        width * height <= MOST_PIXELS,
        "the picture would be {width} by {height} pixels. Use --collapse, a smaller size, or SVG"
    );

    let mut pixels = tiny_skia::Pixmap::new(width as u32, height as u32)
        .context("the picture would be empty")?;
    let transform = tiny_skia::Transform::from_scale(scale, scale);
    resvg::render(&tree, transform, &mut pixels.as_mut());
    Ok(pixels)
}

fn parse(svg: &str) -> Result<usvg::Tree> {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(font::DATA.to_vec());

    let font_resolver = usvg::FontdbResolver::new(|| fonts);
    let resolvers = usvg::Resolvers {
        font: &font_resolver,
        ..usvg::Resolvers::default()
    };

    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers)?;
    Ok(tree)
}
