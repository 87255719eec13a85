//! What the window remembers. Stored as JSON: fields may be added, and none is ever renamed.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub const STORAGE_KEY: &str = "settings";
const MOST_RECENT: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ThemeChoice {
    System,
    Dark,
    Light,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub theme: ThemeChoice,
    pub scale: f32,
    pub shows_wall_clock: bool,
    pub shows_inspector: bool,
    #[serde(rename = "shows_tables")]
    pub shows_tabs: bool,
    pub label_width: f32,
    /// Newest first.
    pub recent: Vec<PathBuf>,
    /// The one to export reports with, in place of any that would be found.
    pub nsys: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            theme: ThemeChoice::System,
            scale: 1.0,
            shows_wall_clock: false,
            shows_inspector: true,
            shows_tabs: true,
            label_width: 250.0,
            recent: Vec::new(),
            nsys: None,
        }
    }
}

impl Settings {
    pub fn from_stored(stored: Option<&str>) -> Self {
        let mut settings: Self = stored
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or_default();
        settings.set_scale(settings.scale);
        settings.set_label_width(settings.label_width);
        settings
    }

    pub fn to_stored(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn set_scale(&mut self, scale: f32) {
        self.scale = (scale.clamp(0.6, 2.5) * 10.0).round() / 10.0;
    }

    pub fn set_label_width(&mut self, width: f32) {
        self.label_width = width.clamp(140.0, 600.0);
    }

    pub fn remember(&mut self, path: &std::path::Path) {
        // JSON cannot hold a path that is not Unicode.
        if let Some(path) = std::path::absolute(path)
            .ok()
            .map(|path| path.canonicalize().unwrap_or(path))
            .filter(|path| path.to_str().is_some())
        {
            self.recent.retain(|known| *known != path);
            self.recent.insert(0, path);
            self.recent.truncate(MOST_RECENT);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_of_the_first_release_still_load() {
        let stored = r#"{"theme":"light","scale":1.2,"shows_wall_clock":true,"shows_inspector":false,"shows_tables":false,"label_width":300.0,"recent":["/a.json"]}"#;
        let expected = Settings {
            theme: ThemeChoice::Light,
            scale: 1.2,
            shows_wall_clock: true,
            shows_inspector: false,
            shows_tabs: false,
            label_width: 300.0,
            recent: vec!["/a.json".into()],
            nsys: None,
        };
        assert_eq!(Settings::from_stored(Some(stored)), expected);
        assert_eq!(Settings::from_stored(Some(&expected.to_stored())), expected);
        assert_eq!(Settings::from_stored(Some("not json")), Settings::default());
    }
}
