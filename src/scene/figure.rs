//! The timeline as a picture of its own, with a caption that says what it shows.

use super::lanes::height_of;
use super::{DrawList, Lanes, Marks, PINNED_SHARE, RULER_HEIGHT, Rect, Regions, Scene, TextStyle, Theme, font};
use crate::analysis::{Analysis, Verdict};
use crate::model::{LaneSettings, Viewport};

const LABEL_WIDTH: f32 = 250.0;
const CAPTION_LINE: f32 = 20.0;
const MOST_CAPTION_LINES: usize = 8;

pub struct FigureOptions {
    pub viewport: Viewport,
    pub theme: &'static Theme,
    pub width: f32,
    /// Without one, the figure is as tall as its lanes.
    pub height: Option<f32>,
    pub pixels_per_point: f32,
    pub shows_wall_clock: bool,
    pub settings: LaneSettings,
}

pub struct Figure {
    pub list: DrawList,
    pub width: f32,
    pub height: f32,
    /// Lanes that the chosen height has no room for.
    pub lanes_cut: usize,
}

impl Figure {
    pub fn new(analysis: &Analysis, mut options: FigureOptions) -> Self {
        let (lanes, theme, width) = (Lanes::new(analysis, &mut options.settings), options.theme, options.width);
        let styled = |(line, color): (String, _)| {
            let style = TextStyle::new(12.0, color);
            font::wrap(&line, style, width - 28.0).into_iter().take(4).map(move |line| (line, style))
        };
        let (statements, key) = caption(analysis);
        let caption: Vec<_> =
            statements.into_iter().map(|line| (line, theme.text)).chain([(key, theme.weak)]).flat_map(styled).collect();
        let caption_height = caption.len() as f32 * CAPTION_LINE + 14.0;
        // Pinned lanes get at most part of the height.
        let pinned_height = height_of(&lanes.pinned);
        let lanes_height = (pinned_height + lanes.scrolled_height()).max(pinned_height / PINNED_SHARE);
        let height = options.height.unwrap_or(RULER_HEIGHT + lanes_height + caption_height + 4.0).ceil();
        let whole = Rect::sized(0.0, 0.0, width, height);
        let (timeline, footer) = whole.split_top((height - caption_height).max(RULER_HEIGHT));
        let scene = Scene {
            analysis,
            lanes: &lanes,
            settings: &options.settings,
            theme,
            viewport: options.viewport,
            regions: Regions::new(timeline, LABEL_WIDTH, &lanes, false),
            pixels_per_point: options.pixels_per_point,
            scroll: 0.0,
            shows_wall_clock: options.shows_wall_clock,
            marks: Marks::default(),
        };
        let mut list = scene.draw();
        list.clip(whole);
        list.fill(footer, theme.panel);
        list.fill(footer.split_top(1.0).0, theme.rule);
        for (index, (line, style)) in caption.iter().enumerate() {
            list.text([14.0, footer.top + 7.0 + (index as f32 + 0.5) * CAPTION_LINE], line, *style, width - 20.0);
        }
        let lanes_cut =
            lanes.scrolled.iter().filter(|lane| lane.top + lane.height > scene.regions.body.height()).count();
        Self { list, width, height, lanes_cut }
    }
}

/// What the figure shows, and its key.
fn caption(analysis: &Analysis) -> (Vec<String>, String) {
    let timeline = &analysis.timeline;
    let shared = timeline
        .gpus
        .iter()
        .zip(&analysis.sharing)
        .filter(|(_, sharing)| !matches!(sharing.verdict, Verdict::None | Verdict::Single));
    let mut lines: Vec<_> = shared
        .map(|(gpu, sharing)| format!("{}, whole trace: {} {}", gpu.title, sharing.headline, sharing.reason))
        .take(MOST_CAPTION_LINES)
        .collect();
    if !timeline.runs.is_empty() {
        lines.insert(
            0,
            "These are separate runs, lined up at zero. Nothing here is overlap between two of them.".into(),
        );
    }
    lines.splice(..0, timeline.simulation_notice().map(String::from));
    if timeline.clusters.len() > 1 {
        lines.push(format!(
            "The sources lie far apart, in {} stretches. Choose one with --from and --to, or move them with --offset.",
            timeline.clusters.len()
        ));
    }
    let key = "Too narrow to draw: height is the share of time busy. Dashed: a ceiling. Hatched: not known, over a cap, or switched out.";
    let files: Vec<_> = timeline.sources.values().map(|placed| placed.source.file_name()).collect();
    (lines, format!("{key} From {}.", files.join(", ")))
}
