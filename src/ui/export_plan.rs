//! What the user has chosen in the Export dialog.

use std::path::PathBuf;

use super::paths::typed_path;
use crate::export::FileKind;

#[derive(Clone, Debug, PartialEq)]
pub struct ExportPlan {
    pub lesson: LessonChoice,
    pub kind: FileKind,
    /// As typed. [`ExportPlan::file`] makes a path of it.
    pub path: String,
    pub range: ExportRange,
    pub anonymizes: bool,
    /// Whether a picture has the light theme, whatever the window's is.
    pub is_light: bool,
    /// A picture's width, in points.
    pub width: u16,
    /// Without a height, a picture is as tall as its lanes.
    pub height: Option<u16>,
    /// Pixels per point.
    pub scale: u8,
    /// Why no web page can be written, if there is no viewer to put in one.
    pub missing_viewer: Option<String>,
}

/// Whether the lesson under way is exported, in place of the trace that it shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LessonChoice {
    NoLesson,
    /// The kind of file is then a web page.
    Lesson,
    ShownTrace,
}

/// The time that an export covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExportRange {
    Everything,
    Selection,
    View,
}

impl Default for ExportPlan {
    fn default() -> Self {
        Self {
            lesson: LessonChoice::NoLesson,
            kind: FileKind::Gpulanes,
            path: String::new(),
            range: ExportRange::Everything,
            anonymizes: false,
            is_light: true,
            width: 1_200,
            height: None,
            scale: 2,
            missing_viewer: None,
        }
    }
}

impl ExportPlan {
    /// Why the chosen kind of file cannot be written.
    pub fn obstacle(&self) -> Option<&str> {
        match self.kind {
            FileKind::Html => self.missing_viewer.as_deref(),
            _ => None,
        }
    }

    /// The file to write, with the extension of its kind. There is none while nothing is typed.
    pub fn file(&self) -> Option<PathBuf> {
        let path = typed_path(&self.path)?;

        if FileKind::of(&path) == Some(self.kind) {
            Some(path)
        } else {
            Some(path.with_added_extension(self.kind.extension()))
        }
    }
}
