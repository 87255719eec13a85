//! What the user chooses of a figure, and the sizes that follow from it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::model::{LaneKey, LaneSettings, Viewport};
use crate::scene::paint::Theme;

/// The size of the scene's ordinary text. A figure with other text is drawn larger or smaller.
const SCENE_TEXT_SIZE: u8 = 12;
/// About that of a paper's captions.
const PRINT_TEXT_SIZE: u8 = 8;
/// A page has no room for a wider figure, so one that is wider is meant for a screen.
const WIDEST_IN_PRINT: f32 = 599.0;
/// In the scene's units. Text that would leave less room than this is made smaller.
const NARROWEST_SCENE: f32 = 280.0;
/// About 300 to the inch.
const COLUMNS_PER_POINT_IN_PRINT: f32 = 4.0;

/// Where serde sees a reference, it would borrow from its input.
type StaticTheme = &'static Theme;

#[derive(Serialize, Deserialize)]
pub struct FigureOptions {
    pub viewport: Viewport,
    #[serde(with = "by_darkness")]
    pub theme: StaticTheme,
    pub width: f32,
    /// Without a height, the figure is as tall as its lanes need.
    pub height: Option<f32>,
    pub pixels_per_point: f32,
    pub shows_wall_clock: bool,
    pub settings: LaneSettings,
    /// The figure begins at the first of these lanes that it has, or else at its top.
    pub starts_at: Vec<LaneKey>,
    pub choices: FigureChoices,
}

/// Which lanes and words a figure has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FigureChoices {
    /// With none, the figure has the lanes that its settings show.
    pub lanes: Vec<LaneSelector>,
    pub hidden_lanes: Vec<LaneSelector>,
    pub renamings: Vec<Renaming>,
    /// In points. Without one, it follows from the width.
    pub text_size: Option<u8>,
    pub omits_legend: bool,
    pub omits_caption: bool,
    /// Pids, subtitles, the evidence for verdicts, how to read the marks, and the names of files.
    pub shows_details: bool,
    pub shows_hosts: bool,
}

/// Some lanes, processes or GPUs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LaneSelector {
    /// As the user typed it. It may be a label, a pid, a pattern or a path such as `GPU 1/train.py`.
    Name(String),
    /// Picked from a list. These hold whatever the lanes are called by the time they are drawn.
    Keys(BTreeSet<LaneKey>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Renaming {
    pub old: LaneSelector,
    pub new: String,
}

impl FigureOptions {
    // In points.
    pub const WIDTHS: RangeInclusive<u16> = 200..=16_000;
    pub const HEIGHTS: RangeInclusive<u16> = 100..=u16::MAX;
    pub const TEXT_SIZES: RangeInclusive<u8> = 5..=24;

    pub const PIXELS_PER_POINT: RangeInclusive<u8> = 1..=8;

    pub fn pixel_width(&self) -> usize {
        (self.width * self.pixels_per_point) as usize
    }

    fn is_for_print(&self) -> bool {
        self.width <= WIDEST_IN_PRINT
    }

    /// The same for a vector format. Its dense lanes are still drawn in columns, which a printer
    /// must not be able to show.
    pub fn for_vectors(mut self) -> Self {
        if self.is_for_print() {
            self.pixels_per_point = self.pixels_per_point.max(COLUMNS_PER_POINT_IN_PRINT);
        }
        self
    }

    /// In points, where the user has not chosen one.
    pub fn usual_text_size(width: f32) -> u8 {
        if width <= WIDEST_IN_PRINT {
            PRINT_TEXT_SIZE
        } else {
            SCENE_TEXT_SIZE
        }
    }

    /// How many points of the figure one unit of the scene takes.
    pub(super) fn zoom(&self) -> f32 {
        let usual_size = Self::usual_text_size(self.width);
        let text_size = self.choices.text_size.unwrap_or(usual_size);

        let zoom = f32::from(text_size) / f32::from(SCENE_TEXT_SIZE);
        zoom.min(self.width / NARROWEST_SCENE)
    }
}

/// There are only two themes, so one is serialised as whether it is dark.
mod by_darkness {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Theme;

    pub fn serialize<S: Serializer>(theme: &Theme, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bool(theme.is_dark)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<&'static Theme, D::Error> {
        let is_dark = bool::deserialize(deserializer)?;
        Ok(if is_dark { &Theme::DARK } else { &Theme::LIGHT })
    }
}
