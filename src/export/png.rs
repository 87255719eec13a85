//! Rasterizes SVG with the bundled font, so it needs no display, GPU or installed fonts.

use anyhow::{Context, Result, ensure};
use resvg::{tiny_skia, usvg};

use crate::scene::font;

const MOST_PIXELS: f32 = 250e6;

pub fn pixels(svg: &str, scale: f32) -> Result<tiny_skia::Pixmap> {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(font::DATA.to_vec());
    let fonts = usvg::FontdbResolver::new(|| fonts);
    let tree = usvg::Tree::from_str(
        svg,
        &usvg::Options::default(),
        &usvg::Resolvers {
            font: &fonts,
            ..usvg::Resolvers::default()
        },
    )?;
    let (width, height) = (
        (tree.size().width() * scale).round(),
        (tree.size().height() * scale).round(),
    );
    ensure!(
        width * height <= MOST_PIXELS,
        "the picture would be {width} by {height} pixels. Use --collapse, a smaller size, or SVG"
    );
    let mut pixels = tiny_skia::Pixmap::new(width as u32, height as u32)
        .context("the picture would be empty")?;
    resvg::render(
        &tree,
        tiny_skia::Transform::from_scale(scale, scale),
        &mut pixels.as_mut(),
    );
    Ok(pixels)
}
