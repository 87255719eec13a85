//! The application's icon.

use egui::IconData;

pub fn icon() -> IconData {
    let pixels = crate::export::pixels(include_str!("../../assets/icon.svg"), 1.0);
    pixels.map_or(IconData::default(), |pixels| IconData {
        width: pixels.width(),
        height: pixels.height(),
        rgba: pixels.take_demultiplied(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_icon_renders() {
        assert_eq!(super::icon().width, 128);
    }
}
