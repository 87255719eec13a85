//! What the name of each type of event says of it: a kernel's category, a call's or range's role.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;
use typed_index_collections::{TiSlice, TiVec};

use crate::harmonize::Timeline;
use crate::model::{Categories, CategoryId, EventKind, EventTypeId, RangeKind, Source, SourceId};

/// The first of these texts that a range's name contains, in any case, gives its role.
const RANGE_ROLES: [(&str, Role); 14] = [
    ("ProfilerStep", Role::ProfilerStep),
    ("DataLoader", Role::Input),
    ("data_load", Role::Input),
    ("data load", Role::Input),
    ("dataload", Role::Input),
    ("load_data", Role::Input),
    ("load data", Role::Input),
    ("load_batch", Role::Input),
    ("next_batch", Role::Input),
    ("get_batch", Role::Input),
    ("IteratorGetNext", Role::Input),
    ("autograd::", Role::Autograd),
    ("Backward", Role::Backward),
    ("nccl", Role::Library),
];

static RANGE_TEXTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let texts = RANGE_ROLES.map(|(text, _)| text);
    let built = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .build(texts);
    built.expect("the texts are few")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// A kernel.
    Kernel(CategoryId),
    /// A call that starts a kernel or a graph.
    Launch,
    /// A call that only waits for the GPU.
    Synchronization,
    /// A call that copies, and returns when the copy is done.
    BlockingCopy,
    /// The range that PyTorch's profiler puts around each step.
    ProfilerStep,
    /// A range in which the program fetches its next input.
    Input,
    /// A range of a backward pass.
    Backward,
    /// A range of the engine that runs PyTorch's backward pass, as a rule on a thread of its own.
    Autograd,
    /// A range that a communication library marks by itself.
    Library,
}

pub type Roles = TiSlice<EventTypeId, Role>;

pub struct Meanings {
    pub categories: Categories,
    roles: BTreeMap<SourceId, TiVec<EventTypeId, Role>>,
}

impl Meanings {
    pub fn new(timeline: &Timeline, categories: &Categories) -> Self {
        let mut roles = BTreeMap::new();
        for (&id, placed) in &timeline.sources {
            roles.insert(id, roles_in(&placed.source, categories));
        }

        Self {
            categories: categories.clone(),
            roles,
        }
    }

    pub fn roles(&self, source: SourceId) -> &Roles {
        &self.roles[&source]
    }

    /// Only a kernel has one.
    pub fn category(&self, source: SourceId, type_id: EventTypeId) -> Option<CategoryId> {
        match self.roles[&source][type_id] {
            Role::Kernel(category) => Some(category),
            _ => None,
        }
    }
}

impl Role {
    pub const COMMUNICATION: Self = Self::Kernel(CategoryId::COMMUNICATION);
}

fn roles_in(source: &Source, categories: &Categories) -> TiVec<EventTypeId, Role> {
    // One kernel has a type for each of its launch shapes.
    let mut category_by_name = FxHashMap::default();
    let mut roles = TiVec::with_capacity(source.event_types.len());

    for event_type in &source.event_types {
        let name = source.names.full(event_type.name);
        roles.push(match event_type.kind {
            EventKind::Kernel => {
                let known = category_by_name.entry(event_type.name);
                Role::Kernel(*known.or_insert_with(|| categories.of_kernel(name)))
            }
            EventKind::Call => role_of_call(name),
            EventKind::Range => role_of_range(name),
            _ => Role::Plain,
        });
    }
    roles
}

fn role_of_call(name: &str) -> Role {
    if name.contains("Synchronize") {
        Role::Synchronization
    } else if name.contains("Launch") {
        Role::Launch
    } else if name.contains("Memcpy") && !name.contains("Async") && !name.contains("Node") {
        Role::BlockingCopy
    } else {
        Role::Plain
    }
}

/// Under `emit_nvtx`, PyTorch's operators are NVTX ranges, and only their names say what they are.
pub fn is_operator(kind: RangeKind, name: &str) -> bool {
    kind == RangeKind::Operator || name.starts_with("aten::") || name.starts_with("autograd::")
}

fn role_of_range(mut name: &str) -> Role {
    // A Python frame goes by its function, since `bench_dataloader.py` does not only load data.
    if let Some((file, function)) = name.split_once("): ")
        && file.contains(".py(")
    {
        if function == "__next__" && file.contains("dataloader.py") {
            return Role::Input;
        }
        name = function;
    }

    let matches = RANGE_TEXTS.find_overlapping_iter(name);
    match matches.map(|found| found.pattern().as_usize()).min() {
        Some(position) => RANGE_ROLES[position].1,
        None => Role::Plain,
    }
}
