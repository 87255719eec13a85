//! Rasterizes SVG with the bundled font, so it needs no display, GPU or installed fonts.

use anyhow::{Context, Result, ensure};
use resvg::{tiny_skia, usvg};

use crate::scene::font;

/// Drawing takes about 13 bytes a pixel, and many viewers refuse larger pictures.
const MOST_PIXELS: f32 = 80e6;

/// The width and the height are in pixels.
pub(super) fn check_size(width: f32, height: f32) -> Result<()> {
    ensure!(
        width * height <= MOST_PIXELS,
        "the picture would be {width:.0} by {height:.0} pixels. Use --collapse, a smaller size, or \
         SVG"
    );
    Ok(())
}

pub fn pixels(svg: &str, scale: f32) -> Result<tiny_skia::Pixmap> {
    let tree = parse(svg)?;

    let width = (tree.size().width() * scale).round();
    let height = (tree.size().height() * scale).round();
    check_size(width, height)?;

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
