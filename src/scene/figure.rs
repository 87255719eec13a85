//! The timeline as a picture of its own, with a caption that says what it shows.

use super::lanes::height_of;
use super::{
    Color, DrawList, Lanes, Marks, PINNED_SHARE, RULER_HEIGHT, Rect, Regions, Scene, TextStyle,
    Theme, font,
};
use crate::analysis::{Analysis, Verdict};
use crate::model::{LaneSettings, Viewport};

const LABEL_WIDTH: f32 = 250.0;
const SWATCH: f32 = 14.0;
/// Colours repeat after that, and lanes are labelled anyway.
const MOST_LEGEND_ENTRIES: usize = 20;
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
    pub scroll: f32,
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
        let (lanes, theme, width) = (
            Lanes::new(analysis, &mut options.settings),
            options.theme,
            options.width,
        );
        let styled = |(line, color): (String, _)| {
            let style = TextStyle::new(12.0, color);
            font::wrap(&line, style, width - 28.0)
                .into_iter()
                .take(4)
                .map(move |line| (line, style))
        };
        let (statements, key) = caption(analysis);
        let caption: Vec<_> = statements
            .into_iter()
            .map(|line| (line, theme.text))
            .chain([(key, theme.weak)])
            .flat_map(styled)
            .collect();
        let legend = legend(analysis, &options.settings, theme, width);
        let legend_lines = legend.last().map_or(0, |entry| entry.line + 1);
        let caption_height = (legend_lines + caption.len()) as f32 * CAPTION_LINE + 14.0;
        // Pinned lanes get at most part of the height.
        let pinned_height = height_of(&lanes.pinned);
        let lanes_height =
            (pinned_height + lanes.scrolled_height()).max(pinned_height / PINNED_SHARE);
        let height = options
            .height
            .unwrap_or(RULER_HEIGHT + lanes_height + caption_height + 4.0)
            .ceil();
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
            scroll: options.scroll,
            shows_wall_clock: options.shows_wall_clock,
            marks: Marks::default(),
        };
        let mut list = scene.draw();
        list.clip(whole);
        list.fill(footer, theme.panel);
        list.fill(footer.split_top(1.0).0, theme.rule);
        let middle = |line: usize| footer.top + 7.0 + (line as f32 + 0.5) * CAPTION_LINE;
        for LegendEntry {
            text,
            color,
            left,
            line,
        } in &legend
        {
            list.fill(
                Rect::sized(*left, middle(*line) - 5.0, SWATCH, 10.0),
                *color,
            );
            list.text(
                [left + SWATCH + 5.0, middle(*line)],
                text,
                TextStyle::new(12.0, theme.text),
                width - left - 30.0,
            );
        }
        for (index, (line, style)) in (legend_lines..).zip(&caption) {
            list.text([14.0, middle(index)], line, *style, width - 20.0);
        }
        let lanes_cut = lanes
            .scrolled
            .iter()
            .filter(|lane| lane.top + lane.height > scene.regions.body.height())
            .count();
        Self {
            list,
            width,
            height,
            lanes_cut,
        }
    }
}

struct LegendEntry {
    text: String,
    color: Color,
    left: f32,
    line: usize,
}

/// The colours of the processes and of overlap, wrapped to the width.
fn legend(
    analysis: &Analysis,
    settings: &LaneSettings,
    theme: &Theme,
    width: f32,
) -> Vec<LegendEntry> {
    let processes = analysis.timeline.gpus.iter().flat_map(|gpu| &gpu.processes);
    let processes =
        processes.filter(|process| process.gpu_bounds.is_some() || process.is_untraced_neighbour);

    let mut shared = Vec::new();
    for (sharing, activity) in analysis.sharing.iter().zip(&analysis.activity) {
        let together = activity.together.time.total();
        if together > 0 {
            shared.push((sharing.together_noun().to_owned(), theme.together));
        }
        if activity.overlap.total() > together || !activity.together.disputed.is_empty() {
            shared.push((sharing.contended_noun().to_owned(), theme.contended));
        }
    }

    let (mut entries, mut left, mut line) = (Vec::<LegendEntry>::new(), 14.0, 0);
    for (text, color) in shared.into_iter().chain(
        processes.map(|process| (process.title.clone(), theme.process(settings, process.key))),
    ) {
        let length = SWATCH + 22.0 + font::width(&text, TextStyle::new(12.0, theme.text));
        if entries.len() < MOST_LEGEND_ENTRIES
            && entries
                .iter()
                .all(|entry| (&entry.text, entry.color) != (&text, color))
        {
            (left, line) = if left > 14.0 && left + length > width {
                (14.0, line + 1)
            } else {
                (left, line)
            };
            entries.push(LegendEntry {
                text,
                color,
                left,
                line,
            });
            left += length;
        }
    }
    entries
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
        .map(|(gpu, sharing)| {
            format!(
                "{}, whole trace: {} {}",
                gpu.title, sharing.headline, sharing.reason
            )
        })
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
    let files: Vec<_> = timeline
        .sources
        .values()
        .map(|placed| placed.source.file_name())
        .collect();
    (lines, format!("{key} From {}.", files.join(", ")))
}
