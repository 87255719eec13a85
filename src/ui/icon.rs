//! The application's icon.

use eframe::egui::IconData;

pub fn icon() -> IconData {
    let png = crate::export::png(include_str!("../../assets/icon.svg"), 1.0).unwrap_or_default();
    eframe::icon_data::from_png_bytes(&png).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_icon_renders() {
        assert_eq!(super::icon().width, 128);
    }
}
