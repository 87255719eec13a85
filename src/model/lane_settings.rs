//! How the user has arranged and annotated the lanes. None of it changes the analysis.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::ids::CounterId;
use super::references::{GpuRef, ProcessKey, SourceId, TrackRef};
use super::time::Span;

/// Names a lane in a way that outlasts opening, closing and moving sources.
///
/// A GPU goes by its first description. `None` stands for the group of things on no known GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum LaneKey {
    Gpu(Option<GpuRef>),
    Sharing(Option<GpuRef>),
    Busy(Option<GpuRef>),
    Partition(Option<GpuRef>),
    Servers(Option<GpuRef>),
    Caps(Option<GpuRef>),
    Counters(Option<GpuRef>),
    Counter(SourceId, CounterId),
    Process(Option<GpuRef>, ProcessKey),
    Track(TrackRef),
    Notes,
    /// Any plot without a variant of its own, by its number. Files store the numbers, so none is
    /// ever used for another plot. 1 is SM demand, 2 the projected ranges, 3 the ranks, 4 the
    /// heading of HyperQueue's workers, 5 to 7 the folds, and 8 the waiting MPS clients.
    Plot(u16, Option<GpuRef>, Option<ProcessKey>),
}

/// The user's words on a moment or a range. It is on a source's clock, so it moves with the source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub source: SourceId,
    pub span: Span,
    pub text: String,
}

/// What the colour of a kernel stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColorBy {
    #[default]
    Process,
    Category,
    Name,
    Stream,
}

/// How tall the window's lanes are, and how many of them start folded away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Density {
    /// Whatever brings the kernels of all processes into view.
    #[default]
    Fit,
    Compact,
    Roomy,
}

impl Density {
    pub const ALL: [Self; 3] = [Self::Fit, Self::Compact, Self::Roomy];

    pub fn title(self) -> &'static str {
        match self {
            Self::Fit => "Fit",
            Self::Compact => "Compact",
            Self::Roomy => "Roomy",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LaneSettings {
    /// Lanes that the user opened (`false`) or closed (`true`).
    pub collapsed: BTreeMap<LaneKey, bool>,
    /// Overrides the default of lanes that are not in `collapsed`.
    pub all_collapsed: Option<bool>,
    pub hidden: BTreeSet<LaneKey>,
    pub pinned: Vec<LaneKey>,
    pub heights: BTreeMap<LaneKey, f32>,
    /// A process keeps its place in the palette for as long as the window is open.
    pub color_slots: BTreeMap<ProcessKey, usize>,
    pub notes: Vec<Note>,
    /// Without a choice, kernels are coloured in the way that tells most.
    pub color_by: Option<ColorBy>,
}

impl LaneSettings {
    /// Gives the lanes other keys, and drops what is set for a lane that gets none.
    pub fn rename(&mut self, new_key: impl Fn(LaneKey) -> Option<LaneKey>) {
        self.collapsed = with_new_keys(&self.collapsed, &new_key);
        self.heights = with_new_keys(&self.heights, &new_key);
        self.hidden = self.hidden.iter().copied().filter_map(&new_key).collect();
        self.pinned = self.pinned.iter().copied().filter_map(&new_key).collect();
    }
}

fn with_new_keys<T: Copy>(
    settings: &BTreeMap<LaneKey, T>,
    new_key: impl Fn(LaneKey) -> Option<LaneKey>,
) -> BTreeMap<LaneKey, T> {
    let mut renamed = BTreeMap::new();
    for (&key, &value) in settings {
        if let Some(key) = new_key(key) {
            renamed.insert(key, value);
        }
    }
    renamed
}
