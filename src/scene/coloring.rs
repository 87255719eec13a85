//! What the colours of kernels stand for, and the names of those colours.

use super::paint::{Color, Theme};
use crate::analysis::Analysis;
use crate::model::{
    CategoryId, ColorBy, EventTypeId, LaneSettings, Ns, SourceId, Track, TrackKind,
};

/// Categories are worth the colours once none of them has more than this of the time.
const MOST_PERCENT_IN_ONE_CATEGORY: i128 = 95;
/// The same for the kernels that no rule classes.
const MOST_PERCENT_UNCLASSED: i128 = 50;

/// What kernels of one colour have in common: the number of their category, or the place of their
/// name or stream in the order of time.
pub type Kind = usize;

/// The names or streams for which no colour is left.
const ALL_OTHERS: Kind = Theme::KIND_COUNT;

pub struct NamedKind {
    pub kind: Kind,
    pub name: String,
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

    /// Colours mean one thing at a time, so processes have theirs only if kernels do too.
    pub fn tells_processes_apart(&self) -> bool {
        self.by == ColorBy::Process
    }

    /// Absent where the event has the colour of its lane.
    #[inline]
    pub fn kind_of(&self, source: SourceId, track: &Track, type_id: EventTypeId) -> Option<Kind> {
        let TrackKind::Work(stream) = track.key.kind else {
            return None;
        };
        let mix = self.analysis.kernel_mix();

        match self.by {
            ColorBy::Process => None,
            ColorBy::Category => {
                let category = self.analysis.meanings.category(source, type_id);
                Some(category.unwrap_or(CategoryId::OTHER).into())
            }
            ColorBy::Name => Some(own_or_others(mix.position_of_name(source, type_id))),
            ColorBy::Stream => Some(own_or_others(mix.position_of_stream(stream))),
        }
    }

    #[inline]
    pub fn color_of(&self, kind: Kind) -> Color {
        match (self.by, kind) {
            (ColorBy::Category, _) => self.theme.category(kind.into()),
            (_, ALL_OTHERS) => self.theme.other(),
            _ => self.theme.kind(kind),
        }
    }

    /// The kind with the most time comes first. There are none where kernels go by process.
    pub fn kinds(&self) -> Vec<NamedKind> {
        let mix = self.analysis.kernel_mix();
        let timeline = &self.analysis.timeline;

        match self.by {
            ColorBy::Process => Vec::new(),
            ColorBy::Category => self.categories(),
            ColorBy::Name => first_kinds(mix.names.iter().cloned()),
            ColorBy::Stream => {
                let streams = mix.streams.iter();
                first_kinds(streams.map(|&track| timeline.stream_title(track)))
            }
        }
    }

    fn categories(&self) -> Vec<NamedKind> {
        let mut kinds = Vec::new();
        for &(category, _) in &self.analysis.kernel_mix().categories {
            kinds.push(NamedKind {
                kind: category.into(),
                name: self.analysis.meanings.categories.name(category).to_owned(),
            });
        }
        kinds
    }
}

/// Colours are not repeated, so that each means one thing.
fn own_or_others(position: Option<usize>) -> Kind {
    position.map_or(ALL_OTHERS, |position| position.min(ALL_OTHERS))
}

fn first_kinds(names: impl Iterator<Item = String>) -> Vec<NamedKind> {
    let mut kinds = Vec::new();
    for (kind, name) in names.take(ALL_OTHERS + 1).enumerate() {
        let name = match kind {
            ALL_OTHERS => "all others".into(),
            _ => name,
        };
        kinds.push(NamedKind { kind, name });
    }
    kinds
}

/// Where processes meet, they are what matters. Otherwise it is what the one process does.
fn most_telling(analysis: &Analysis) -> ColorBy {
    let timeline = &analysis.timeline;
    let is_simulated = timeline.simulation_notice().is_some();
    if analysis.has_shared_gpu() || !timeline.runs.is_empty() {
        return ColorBy::Process;
    }

    let mix = analysis.kernel_mix();
    if is_simulated {
        // These are the colours of its SM map.
        let is_of_streams = analysis.places().nth(1).is_none() && mix.streams.len() > 1;
        if is_of_streams {
            ColorBy::Stream
        } else {
            ColorBy::Process
        }
    } else if do_categories_tell(&mix.categories) {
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
