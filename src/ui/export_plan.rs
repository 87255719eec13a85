//! What the user has chosen in the Export dialog.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::paths::typed_path;
use crate::export::FileKind;
use crate::model::LaneKey;
use crate::scene::{FigureChoices, LaneSelector, LanesByName, Renaming};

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
    /// In points. Without one, it follows from the width.
    pub text_size: Option<u8>,
    pub shows_legend: bool,
    pub shows_caption: bool,
    pub shows_details: bool,
    pub shows_hosts: bool,
    pub lanes: Vec<PlannedLane>,
    /// Whether only the latest part of a recording is in memory, of which only a figure can be made.
    pub is_partial: bool,
    /// Why no web page can be written, if there is no viewer to put in one.
    pub missing_viewer: Option<String>,
}

/// All the lanes of a figure that have one name.
#[derive(Clone, Debug, PartialEq)]
pub struct PlannedLane {
    pub name: String,
    /// The figure is told these, since the name depends on what is said of hosts.
    pub keys: BTreeSet<LaneKey>,
    pub is_shown: bool,
    /// Empty if they keep their name.
    pub new_name: String,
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

impl ExportRange {
    /// What a suggested name has before its extension.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Everything => "-export",
            Self::Selection | Self::View => "-extract",
        }
    }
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
            width: Self::FIRST_WIDTH,
            height: None,
            scale: 2,
            text_size: None,
            shows_legend: true,
            shows_caption: true,
            shows_details: false,
            shows_hosts: false,
            lanes: Vec::new(),
            is_partial: false,
            missing_viewer: None,
        }
    }
}

impl ExportPlan {
    pub const FIRST_WIDTH: u16 = 1_200;

    /// Why the chosen kind of file cannot be written.
    pub fn obstacle(&self) -> Option<&str> {
        match self.kind {
            FileKind::Html => self.missing_viewer.as_deref(),
            _ => None,
        }
    }

    /// A path that ends in the extension of the kind so far gets that of `kind`.
    pub fn change_kind(&mut self, kind: FileKind) {
        let ending = format!(".{}", self.kind.extension());
        if let Some(stem) = self.path.strip_suffix(&ending) {
            self.path = format!("{stem}.{}", kind.extension());
        }
        self.kind = kind;
    }

    /// A path that ends as it was suggested goes on saying whether it holds everything.
    pub fn change_range(&mut self, range: ExportRange) {
        let extension = self.kind.extension();
        let ending = format!("{}.{extension}", self.range.suffix());
        if let Some(stem) = self.path.strip_suffix(&ending) {
            self.path = format!("{stem}{}.{extension}", range.suffix());
        }
        self.range = range;
    }

    /// Lists these lanes, and keeps what was chosen for any of their names before.
    pub fn offer_lanes(&mut self, lanes: LanesByName) {
        let mut chosen = std::mem::take(&mut self.lanes);
        chosen.retain(|lane| !lane.is_shown || !lane.new_name.is_empty());

        for (name, keys) in lanes {
            let earlier = chosen.iter().find(|lane| lane.name == name);
            let new_name = earlier.map(|lane| lane.new_name.clone());

            self.lanes.push(PlannedLane {
                name,
                keys,
                is_shown: earlier.is_none_or(|lane| lane.is_shown),
                new_name: new_name.unwrap_or_default(),
            });
        }
    }

    pub fn figure_choices(&self) -> FigureChoices {
        let mut choices = FigureChoices {
            text_size: self.text_size,
            omits_legend: !self.shows_legend,
            omits_caption: !self.shows_caption,
            shows_details: self.shows_details,
            shows_hosts: self.shows_hosts,
            ..FigureChoices::default()
        };

        for lane in &self.lanes {
            let selector = LaneSelector::Keys(lane.keys.clone());
            let new_name = lane.new_name.trim();

            if !lane.is_shown {
                choices.hidden_lanes.push(selector);
            } else if !new_name.is_empty() {
                choices.renamings.push(Renaming {
                    old: selector,
                    new: new_name.to_owned(),
                });
            }
        }
        choices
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
