//! Works out the size of a figure and of its parts, and then draws it.

use std::collections::BTreeSet;

use anyhow::Result;
use typed_index_collections::TiVec;

use super::caption::{Caption, notices};
use super::drawing::{Drawing, Labels, label_key};
use super::footer::FigureFooter;
use super::label_layout::{Columns, Label, comfortable_width};
use super::label_words::LabelWriter;
use super::lane_choice::chosen_lanes;
use super::legend::legend_items;
use super::names::Names;
use super::options::FigureOptions;
use super::verdicts::{ShownVerdict, shown_verdicts};
use crate::analysis::Analysis;
use crate::harmonize::GpuId;
use crate::model::{LaneKey, LaneSettings};
use crate::scene::data::{Marks, Scene};
use crate::scene::lanes::{Lane, Lanes};
use crate::scene::paint::{DrawList, Rect};
use crate::scene::regions::{MOST_PINNED_SHARE, Overview, RULER_HEIGHT, Regions};

/// The corner of the ruler needs this much.
const NARROWEST_LABELS: f32 = 92.0;
const WIDEST_LABELS: f32 = 250.0;
const MOST_LABEL_SHARE: f32 = 0.26;
const SPACE_BELOW_LANES: f32 = 4.0;

pub struct Figure {
    /// In the scene's units.
    pub list: DrawList,
    /// How many points one of those units is.
    pub zoom: f32,
    /// The width and the height are in points.
    pub width: f32,
    pub height: f32,
    /// The number of lanes that the chosen height has no room for.
    pub lanes_cut: usize,
}

/// A figure before it is drawn, which is the costly part. Its lengths are in the scene's units.
pub struct FigureLayout<'a> {
    analysis: &'a Analysis,
    options: &'a FigureOptions,
    /// Those of the options, with a colour for each process.
    settings: LaneSettings,
    names: Names<'a>,
    lanes: Lanes,
    labels: Labels,
    columns: Columns,
    verdicts: TiVec<GpuId, ShownVerdict>,
}

impl<'a> FigureLayout<'a> {
    /// Fails if the options name a lane that there is not, or leave none.
    pub fn new(analysis: &'a Analysis, options: &'a FigureOptions) -> Result<Self> {
        let width = options.width / options.zoom();
        let mut settings = options.settings.clone();
        let names = Names::new(&analysis.timeline, &options.choices);
        let lanes = chosen_lanes(analysis, &mut settings, &options.choices, &names.matcher())?;

        let mut layout = Self {
            analysis,
            options,
            settings,
            names,
            lanes,
            labels: Labels::new(),
            columns: Columns {
                plot_left: NARROWEST_LABELS,
                whole: width,
            },
            verdicts: shown_verdicts(analysis, options.viewport.span()),
        };

        layout.place_labels();
        layout.stack_lanes();
        Ok(layout)
    }

    fn place_labels(&mut self) {
        let theme = self.options.theme;
        let scene = self.scene(Rect::sized(0.0, 0.0, self.columns.whole, RULER_HEIGHT));
        let writer = LabelWriter::new(&scene, &self.names, self.options.choices.shows_details);

        let mut wanted_width = NARROWEST_LABELS;
        let mut worded = Vec::new();
        for lane in self.lanes.all() {
            let words = writer.words(lane, &self.verdicts[lane.gpu]);
            wanted_width = wanted_width.max(comfortable_width(&words, lane, theme));
            worded.push((lane, words));
        }

        let widest = (MOST_LABEL_SHARE * self.columns.whole).clamp(NARROWEST_LABELS, WIDEST_LABELS);
        self.columns.plot_left = wanted_width.min(widest).round();

        for (lane, words) in worded {
            let label = Label::new(&words, lane, theme, self.columns);
            self.labels.insert(label_key(lane), label);
        }
    }

    /// Makes each lane as tall as its label needs.
    fn stack_lanes(&mut self) {
        for lane in self.lanes.pinned.iter_mut().chain(&mut self.lanes.scrolled) {
            lane.height = self.labels[&label_key(lane)].height;
        }
        self.lanes.stack();
    }

    /// Where a chosen height has no room for all of it, the footer has only the notices.
    fn fitting_footer(&self) -> FigureFooter {
        let footer = self.whole_footer();
        let Some(height) = self.options.height else {
            return footer;
        };
        if 2.0 * RULER_HEIGHT + footer.height() <= height / self.options.zoom() {
            return footer;
        }

        let mut footer = FigureFooter::empty(self.columns.whole);
        self.add_notices(&mut footer);
        footer
    }

    fn whole_footer(&self) -> FigureFooter {
        let FigureOptions { theme, choices, .. } = self.options;
        let mut footer = FigureFooter::empty(self.columns.whole);

        let mut legend = Vec::new();
        if !choices.omits_legend {
            let all_lanes = Rect::sized(0.0, 0.0, self.columns.whole, self.height_of_timeline());
            legend = legend_items(&self.scene(all_lanes), &self.names, choices.shows_details);
            footer.add_legend(&legend, theme);
        }

        self.add_notices(&mut footer);
        if choices.omits_caption {
            return footer;
        }

        let gpus: BTreeSet<GpuId> = self.lanes.all().map(|lane| lane.gpu).collect();
        let caption = Caption {
            timeline: &self.analysis.timeline,
            names: &self.names,
            verdicts: &self.verdicts,
            gpus: gpus.into_iter().collect(),
            shows_details: choices.shows_details,
        };
        for statement in caption.statements() {
            footer.add_paragraph(&statement, theme.text);
        }
        if choices.shows_details {
            for item in legend.iter().filter(|item| !item.meaning.is_empty()) {
                footer.add_paragraph(&format!("“{}”: {}", item.name, item.meaning), theme.weak);
            }
            footer.add_paragraph(&caption.origin(), theme.weak);
        }
        footer
    }

    fn add_notices(&self, footer: &mut FigureFooter) {
        for notice in notices(&self.analysis.timeline) {
            footer.add_paragraph(&notice, self.options.theme.text);
        }
    }

    /// In points. The footer is left out, since its legend is known only by drawing the lanes.
    pub fn least_height(&self) -> f32 {
        self.height_with(0.0)
    }

    fn height_with(&self, footer_height: f32) -> f32 {
        let in_points = (self.height_of_timeline() + footer_height) * self.options.zoom();
        self.options.height.unwrap_or(in_points).ceil()
    }

    /// The height in which all lanes show, given that the pinned ones get only part of it.
    fn height_of_timeline(&self) -> f32 {
        let pinned = self.lanes.pinned_height();
        let lanes = (pinned + self.lanes.scrolled_height()).max(pinned / MOST_PINNED_SHARE);
        RULER_HEIGHT + lanes + SPACE_BELOW_LANES
    }

    pub fn draw(&self) -> Figure {
        let zoom = self.options.zoom();
        let footer = self.fitting_footer();
        let height = self.height_with(footer.height());

        let whole = Rect::sized(0.0, 0.0, self.columns.whole, height / zoom);
        let above_footer = (whole.height() - footer.height()).max(0.0);
        let (timeline_rect, footer_rect) = whole.split_top(above_footer);

        let scene = self.scene(timeline_rect);
        let drawing = Drawing {
            scene: &scene,
            labels: &self.labels,
            names: &self.names,
        };
        let mut list = drawing.draw();
        list.clip(whole);
        footer.draw(&mut list, self.options.theme, footer_rect);

        let is_cut = |lane: &&Lane| lane.bottom() > scene.regions.body.height();
        Figure {
            list,
            zoom,
            width: self.options.width,
            height,
            lanes_cut: self.lanes.scrolled.iter().filter(is_cut).count(),
        }
    }

    fn top_of_first_lane(&self) -> f32 {
        let top_of = |key: &LaneKey| {
            let lane = self.lanes.scrolled.iter().find(|lane| lane.key == *key)?;
            Some(lane.top)
        };
        let top = self.options.starts_at.iter().find_map(top_of);
        top.unwrap_or(0.0)
    }

    fn scene(&self, rect: Rect) -> Scene<'_> {
        let options = self.options;
        let regions = Regions::new(rect, self.columns.plot_left, &self.lanes, Overview::Absent);

        // Lanes above the first fill the room that those below it would leave empty.
        let most_scroll = (self.lanes.scrolled_height() - regions.body.height()).max(0.0);
        Scene {
            analysis: self.analysis,
            whole: None,
            lanes: &self.lanes,
            settings: &self.settings,
            theme: options.theme,
            viewport: options.viewport,
            regions,
            pixels_per_point: options.pixels_per_point * options.zoom(),
            scroll: self.top_of_first_lane().min(most_scroll),
            shows_wall_clock: options.shows_wall_clock,
            marks: Marks::default(),
        }
    }
}
