//! What the colours of kernels stand for, and the legend that says so.

use super::paint::{Color, Theme};
use crate::analysis::Analysis;
use crate::model::{
    CategoryId, ColorBy, EventTypeId, LaneSettings, Ns, SourceId, Track, TrackKind,
};

/// Categories are worth the colours once none of them has more than this of the time.
const MOST_PERCENT_IN_ONE_CATEGORY: i128 = 95;
/// The same for the kernels that no rule classes.
const MOST_PERCENT_UNCLASSED: i128 = 50;

#[derive(PartialEq)]
pub struct LegendEntry {
    pub text: String,
    pub color: Color,
}

#[derive(Clone, Copy)]
pub struct Coloring<'a> {
    analysis: &'a Analysis,
    theme: &'a Theme,
    pub by: ColorBy,
}

impl<'a> Coloring<'a> {
    pub fn new(analysis: &'a Analysis, settings: &LaneSettings, theme: &'a Theme) -> Self {
        let mut by = settings.color_by.unwrap_or_else(|| most_telling(analysis));
        // An overview has no names of kernels.
        if analysis.timeline.is_overview() && by != ColorBy::Stream {
            by = ColorBy::Process;
        }

        Self {
            analysis,
            theme,
            by,
        }
    }

    /// The ribbon of a shared GPU needs the colours of processes, whatever those of kernels mean.
    pub fn tells_processes_apart(&self) -> bool {
        self.by == ColorBy::Process || self.analysis.has_shared_gpu()
    }

    /// Absent where the event has the colour of its lane.
    #[inline]
    pub fn of_event(&self, source: SourceId, track: &Track, type_id: EventTypeId) -> Option<Color> {
        let TrackKind::Work(stream) = track.key.kind else {
            return None;
        };
        let mix = self.analysis.kernel_mix();

        match self.by {
            ColorBy::Process => None,
            ColorBy::Category => {
                let category = self.analysis.meanings.category(source, type_id);
                Some(self.theme.category(category.unwrap_or(CategoryId::OTHER)))
            }
            ColorBy::Name => Some(self.of_position(mix.position_of_name(source, type_id))),
            ColorBy::Stream => Some(self.of_position(mix.position_of_stream(stream))),
        }
    }

    /// Colours are not repeated, so that each means one thing.
    fn of_position(&self, position: Option<usize>) -> Color {
        match position {
            Some(position) if position < Theme::KIND_COUNT => self.theme.kind(position),
            _ => self.theme.other(),
        }
    }

    /// The entry with the most time comes first. Processes have none, since their lanes name them.
    pub fn legend(&self) -> Vec<LegendEntry> {
        let mix = self.analysis.kernel_mix();
        let timeline = &self.analysis.timeline;

        match self.by {
            ColorBy::Process => Vec::new(),
            ColorBy::Category => self.category_legend(),
            ColorBy::Name => self.legend_of_first(mix.names.iter().cloned()),
            ColorBy::Stream => {
                let titles = mix
                    .streams
                    .iter()
                    .map(|&track| timeline.stream_title(track));
                self.legend_of_first(titles)
            }
        }
    }

    fn category_legend(&self) -> Vec<LegendEntry> {
        let mut entries = Vec::new();
        for &(category, _) in &self.analysis.kernel_mix().categories {
            entries.push(LegendEntry {
                text: self.analysis.meanings.categories.name(category).to_owned(),
                color: self.theme.category(category),
            });
        }
        entries
    }

    fn legend_of_first(&self, titles: impl Iterator<Item = String>) -> Vec<LegendEntry> {
        let mut entries = Vec::new();
        for (position, title) in titles.take(Theme::KIND_COUNT + 1).enumerate() {
            let text = if position < Theme::KIND_COUNT {
                title
            } else {
                "all others".into()
            };
            let color = self.of_position(Some(position));
            entries.push(LegendEntry { text, color });
        }
        entries
    }
}

/// Where processes meet, they are what matters. Otherwise it is what the one process does.
fn most_telling(analysis: &Analysis) -> ColorBy {
    let timeline = &analysis.timeline;
    let is_simulated = timeline.simulation_notice().is_some();
    if analysis.has_shared_gpu() || !timeline.runs.is_empty() || is_simulated {
        return ColorBy::Process;
    }

    let mix = analysis.kernel_mix();
    if do_categories_tell(&mix.categories) {
        ColorBy::Category
    } else if mix.names.len() > 1 {
        ColorBy::Name
    } else {
        ColorBy::Process
    }
}

fn do_categories_tell(times: &[(CategoryId, Ns)]) -> bool {
    let total: i128 = times.iter().map(|&(_, time)| i128::from(time)).sum();

    let is_one_of_several = |&(category, time): &(CategoryId, Ns)| {
        let most_percent = match category {
            CategoryId::OTHER => MOST_PERCENT_UNCLASSED,
            _ => MOST_PERCENT_IN_ONE_CATEGORY,
        };
        100 * i128::from(time) <= most_percent * total
    };
    times.len() > 1 && times.iter().all(is_one_of_several)
}
