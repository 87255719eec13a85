//! What the window remembers between sessions.
//!
//! It is stored as JSON, which every later release reads: keys may be added, but never renamed.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::Density;
use crate::platform::IS_BROWSER;

const MOST_RECENT_PATHS: usize = 10;

const SMALLEST_SCALE: f32 = 0.6;
const LARGEST_SCALE: f32 = 2.5;

// In points.
const NARROWEST_LABELS: f32 = 140.0;
const WIDEST_LABELS: f32 = 600.0;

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
    /// The size of the whole interface, where 1 is normal.
    pub scale: f32,
    /// Whether times are times of day. Otherwise they count from the timeline's zero.
    pub shows_wall_clock: bool,
    pub shows_inspector: bool,
    #[serde(rename = "shows_tables")]
    pub shows_tabs: bool,
    /// The width of the lanes' names, in points.
    pub label_width: f32,
    pub density: Density,
    /// The paths that were last opened or saved, newest first.
    pub recent: Vec<PathBuf>,
    /// The `nsys` program to export reports with, in place of any that would be found.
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
            density: Density::default(),
            recent: Vec::new(),
            nsys: None,
        }
    }
}

impl Settings {
    /// Gives the defaults if nothing readable is stored.
    pub fn from_stored(stored: Option<&str>) -> Self {
        let Some(json) = stored else {
            return Self::default();
        };
        let mut settings: Self = serde_json::from_str(json).unwrap_or_else(|error| {
            log::warn!("the stored settings cannot be read: {error}");
            Self::default()
        });

        // The stored text may have been edited, and the setters bring values within their limits.
        settings.set_scale(settings.scale);
        settings.set_label_width(settings.label_width);
        settings
    }

    pub fn to_stored(&self) -> String {
        serde_json::to_string(self).unwrap_or_else(|error| {
            log::warn!("the settings cannot be stored: {error}");
            String::new()
        })
    }

    /// The scale is rounded to tenths, so that steps up and down lead back to exactly 1.
    pub fn set_scale(&mut self, scale: f32) {
        let limited = scale.clamp(SMALLEST_SCALE, LARGEST_SCALE);
        self.scale = (limited * 10.0).round() / 10.0;
    }

    pub fn set_label_width(&mut self, width: f32) {
        self.label_width = width.clamp(NARROWEST_LABELS, WIDEST_LABELS);
    }

    /// Puts the path first among the recent ones.
    pub fn remember(&mut self, path: &Path) {
        // A page cannot open a file again unless it is given the file again.
        if IS_BROWSER {
            return;
        }

        let Ok(absolute) = std::path::absolute(path) else {
            return;
        };
        let path = absolute.canonicalize().unwrap_or(absolute);

        // JSON cannot hold a path that is not Unicode.
        if path.to_str().is_none() {
            return;
        }

        self.recent.retain(|known| *known != path);
        self.recent.insert(0, path);
        self.recent.truncate(MOST_RECENT_PATHS);
    }

    /// Takes the path out of the recent ones. Call this while its file still exists.
    pub fn forget(&mut self, path: &Path) {
        if let Ok(path) = path.canonicalize() {
            self.recent.retain(|known| *known != path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_of_the_first_release_still_load() {
        let stored = r#"{
            "theme": "light",
            "scale": 1.2,
            "shows_wall_clock": true,
            "shows_inspector": false,
            "shows_tables": false,
            "label_width": 300.0,
            "recent": ["/a.json"]
        }"#;
        let expected = Settings {
            theme: ThemeChoice::Light,
            scale: 1.2,
            shows_wall_clock: true,
            shows_inspector: false,
            shows_tabs: false,
            label_width: 300.0,
            density: Density::Fit,
            recent: vec!["/a.json".into()],
            nsys: None,
        };

        assert_eq!(Settings::from_stored(Some(stored)), expected);
        assert_eq!(Settings::from_stored(Some(&expected.to_stored())), expected);
    }

    #[test]
    fn unreadable_settings_give_the_defaults() {
        assert_eq!(Settings::from_stored(Some("not json")), Settings::default());
    }
}
