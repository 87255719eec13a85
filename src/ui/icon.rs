//! The application's icon, for the desktop and the welcome screen.

use egui::IconData;

use crate::export;

const ICON_SVG: &str = include_str!("../../assets/icon.svg");

/// The icon is empty if it cannot be rendered, which is no reason to have no window.
pub fn icon() -> IconData {
    match export::pixels(ICON_SVG, 1.0) {
        Ok(pixels) => IconData {
            width: pixels.width(),
            height: pixels.height(),
            rgba: pixels.take_demultiplied(),
        },
        Err(error) => {
            log::warn!("the icon cannot be rendered: {error:#}");
            IconData::default()
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_icon_renders() {
        assert_eq!(super::icon().width, 128);
    }
}
