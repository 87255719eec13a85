//! The timeline as a picture of its own, above a legend and a caption that say what it shows.

mod caption;
mod footer;
mod legend;

use super::data::{Marks, Scene};
use super::lanes::{Lane, Lanes};
use super::paint::{DrawList, Rect, Theme};
use super::regions::{MOST_PINNED_SHARE, Overview, RULER_HEIGHT, Regions};
use crate::analysis::Analysis;
use crate::model::{LaneSettings, Viewport};
use footer::FigureFooter;
use serde::{Deserialize, Serialize};

const LABEL_WIDTH: f32 = 250.0;
const SPACE_BELOW_LANES: f32 = 4.0;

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
    pub scroll: f32,
}

impl FigureOptions {
    pub fn pixel_width(&self) -> usize {
        (self.width * self.pixels_per_point) as usize
    }
}

pub struct Figure {
    pub list: DrawList,
    pub width: f32,
    pub height: f32,
    /// The number of lanes that the chosen height has no room for.
    pub lanes_cut: usize,
}

impl Figure {
    /// The height that [`Self::new`] would give it, found without drawing anything.
    pub fn height_of(analysis: &Analysis, options: &FigureOptions) -> f32 {
        let mut settings = options.settings.clone();
        let lanes = Lanes::new(analysis, &mut settings);
        let footer = FigureFooter::new(analysis, &settings, options.theme, options.width);
        height(options, &lanes, &footer)
    }

    pub fn new(analysis: &Analysis, mut options: FigureOptions) -> Self {
        let width = options.width;
        let lanes = Lanes::new(analysis, &mut options.settings);
        let footer = FigureFooter::new(analysis, &options.settings, options.theme, width);

        let height = height(&options, &lanes, &footer);
        let whole = Rect::sized(0.0, 0.0, width, height);
        let timeline_height = (height - footer.height()).max(RULER_HEIGHT);
        let (timeline_rect, footer_rect) = whole.split_top(timeline_height);

        let scene = Scene {
            analysis,
            whole: None,
            lanes: &lanes,
            settings: &options.settings,
            theme: options.theme,
            viewport: options.viewport,
            regions: Regions::new(timeline_rect, LABEL_WIDTH, &lanes, Overview::Absent),
            pixels_per_point: options.pixels_per_point,
            scroll: options.scroll,
            shows_wall_clock: options.shows_wall_clock,
            marks: Marks::default(),
        };
        let mut list = scene.draw();
        list.clip(whole);
        footer.draw(&mut list, options.theme, footer_rect);

        let is_cut = |lane: &&Lane| lane.bottom() > scene.regions.body.height();
        let lanes_cut = lanes.scrolled.iter().filter(is_cut).count();
        Self {
            list,
            width,
            height,
            lanes_cut,
        }
    }
}

fn height(options: &FigureOptions, lanes: &Lanes, footer: &FigureFooter) -> f32 {
    let full_height = RULER_HEIGHT + room_for(lanes) + footer.height() + SPACE_BELOW_LANES;
    options.height.unwrap_or(full_height).ceil()
}

/// The height in which all lanes show, given that the pinned ones get only part of it.
fn room_for(lanes: &Lanes) -> f32 {
    let pinned = lanes.pinned_height();
    (pinned + lanes.scrolled_height()).max(pinned / MOST_PINNED_SHARE)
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
