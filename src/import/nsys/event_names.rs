//! The source's name for each of the file's strings that names an event, worked out once for each.

use rustc_hash::FxHashMap;

use super::records::{StringId, StringTable};
use crate::import::activity::UNNAMED;
use crate::model::{NameId, SourceBuilder};

/// A shorter number after `_v` is part of a function's real name.
const FEWEST_VERSION_DIGITS: usize = 4;

pub struct EventNames<'a> {
    strings: &'a StringTable,
    of_kernels: FxHashMap<Option<StringId>, NameId>,
    of_cpu_events: FxHashMap<Option<StringId>, NameId>,
}

impl<'a> EventNames<'a> {
    pub fn new(strings: &'a StringTable) -> Self {
        Self {
            strings,
            of_kernels: FxHashMap::default(),
            of_cpu_events: FxHashMap::default(),
        }
    }

    pub fn of_kernel(&mut self, id: Option<StringId>, builder: &mut SourceBuilder) -> NameId {
        *self.of_kernels.entry(id).or_insert_with(|| {
            let name = name_or_unnamed(self.strings, id);
            builder.source.names.intern_kernel(name)
        })
    }

    pub fn of_cpu_event(&mut self, id: Option<StringId>, builder: &mut SourceBuilder) -> NameId {
        *self.of_cpu_events.entry(id).or_insert_with(|| {
            let name = without_api_version(name_or_unnamed(self.strings, id));
            builder.source.names.intern(name)
        })
    }

    /// Whether some event has that string for its name.
    pub fn contains(&self, id: StringId) -> bool {
        self.of_kernels.contains_key(&Some(id)) || self.of_cpu_events.contains_key(&Some(id))
    }
}

fn name_or_unnamed(strings: &StringTable, id: Option<StringId>) -> &str {
    id.and_then(|id| strings.name(id)).unwrap_or(UNNAMED)
}

/// `cudaLaunchKernel_v7000` is how CUPTI spells `cudaLaunchKernel`.
///
/// The user's own names for ranges come this way too, so only CUDA's are shortened.
fn without_api_version(name: &str) -> &str {
    if name.starts_with("cuda")
        && let Some((function, version)) = name.rsplit_once("_v")
        && version.len() >= FEWEST_VERSION_DIGITS
        && version.parse::<u32>().is_ok()
    {
        return function;
    }
    name
}
