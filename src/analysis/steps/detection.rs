//! Chooses the ranges that are a program's steps. The first of these that exists is taken:
//!
//! 1. The ranges with the name that the user gave.
//! 2. PyTorch's `ProfilerStep`.
//! 3. Ranges that are named like steps, and launch most of the work.
//! 4. Ranges of any names that repeat in turn, such as `load`, `forward` and `backward`, and
//!    together launch most of the work. Of several such cycles, the outermost.
//! 5. A single range that is named like a step, and launches most of the work.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::meanings::{Role, Roles, is_operator};
use crate::analysis::programs::{LaunchedWork, NameGroups, Occurrence, ThreadId};
use crate::analysis::threshold::is_at_least;
use crate::harmonize::Timeline;
use crate::model::{EventRef, Ns, RangeKind, Span};
use crate::text::without_number;

const STEP_WORDS: [&str; 4] = ["step", "iter", "batch", "frame"];
/// Ranges with these in their names repeat within a step.
const PART_WORDS: [&str; 4] = ["optim", "norm", "layer", "block"];

/// The share of the GPU time that ranges must launch, if they are named like steps and if not.
const NAMED_PERCENT: Ns = 50;
const UNNAMED_PERCENT: Ns = 80;

const FEWEST_UNNAMED_STEPS: usize = 3;

/// The ranges that make up each step.
#[derive(Clone)]
pub struct Cycle {
    /// The labels of those that do not lie within another.
    pub names: Vec<String>,
    /// In order, and without overlap.
    pub rounds: Vec<Round>,
}

#[derive(Clone, Copy)]
pub struct Round {
    pub span: Span,
    /// The first range in it.
    pub range: EventRef,
}

impl Cycle {
    /// A range within another of its name is left out. Gives nothing if they overlap otherwise, as
    /// requests that are served at once do.
    fn of_group(same_name: &[Occurrence], name: String) -> Option<Self> {
        let mut rounds: Vec<Round> = Vec::new();

        for occurrence in same_name.iter().filter(|it| it.span.duration() > 0) {
            let last_end = rounds.last().map_or(Ns::MIN, |last| last.span.end);
            if occurrence.span.start >= last_end {
                rounds.push(Round {
                    span: occurrence.span,
                    range: occurrence.event,
                });
            } else if occurrence.span.end > last_end {
                return None;
            }
        }

        if rounds.is_empty() {
            return None;
        }
        Some(Self {
            names: vec![name],
            rounds,
        })
    }

    /// Whether the name of its first range tells each round from the others.
    pub fn is_numbered(&self, timeline: &Timeline) -> bool {
        let names = self
            .rounds
            .iter()
            .map(|round| timeline.event(round.range).event_type.name);
        names.collect::<BTreeSet<_>>().len() == self.rounds.len()
    }

    /// Widens each round by the other's, unless rounds would then overlap.
    fn absorb(&mut self, other: Self) {
        let mut widened = Vec::new();
        for (own, added) in self.rounds.iter().zip(&other.rounds) {
            let first = if added.span.start < own.span.start {
                added
            } else {
                own
            };
            widened.push(Round {
                span: own.span.hull(added.span),
                range: first.range,
            });
        }

        let is_in_order = widened.is_sorted_by(|a, b| a.span.end <= b.span.start);
        let is_wider = widened[0].span != self.rounds[0].span;
        if !is_in_order || !is_wider {
            return;
        }

        let comes_first = widened[0].range == other.rounds[0].range;
        let position = if comes_first { 0 } else { self.names.len() };
        self.names.splice(position..position, other.names);
        self.rounds = widened;
    }

    fn cpu_time(&self) -> Ns {
        self.rounds.iter().map(|round| round.span.duration()).sum()
    }

    /// Where the trace has no launch calls, nothing speaks against it.
    fn launches_at_least(&self, percent: Ns, whole: Ns, launched: &LaunchedWork) -> bool {
        let mut time: Ns = 0;
        for round in &self.rounds {
            time = time.saturating_add(launched.total_in(round.span).time());
        }

        whole == 0 || is_at_least(time, percent, whole)
    }

    fn is_named_like_step(&self, launched: &LaunchedWork) -> bool {
        let with_calls = launched.total.time() - launched.without_call.time();
        has_any_word(&self.names[0], &STEP_WORDS)
            && self.launches_at_least(NAMED_PERCENT, with_calls, launched)
    }
}

/// `ranges` are all of one program's, as `occurrences` lists them.
pub fn find_cycle(
    timeline: &Timeline,
    roles: &Roles,
    groups: &NameGroups,
    ranges: &[Occurrence],
    launched: &LaunchedWork,
    declared_name: Option<&str>,
) -> Option<Cycle> {
    let mut candidates = Vec::new();

    for same_name in ranges.chunk_by(|a, b| a.group == b.group) {
        let first = same_name[0];
        let label = groups.label(first.group);
        let event = timeline.event(first.event);

        let is_step = match declared_name {
            Some(name) => name == label || name == without_number(event.full_name()),
            None => roles[event.type_id] == Role::ProfilerStep,
        };
        if is_step {
            return Cycle::of_group(same_name, label);
        }

        if is_marked_by_user(groups.kind(first.group), roles[event.type_id], &label)
            && !has_any_word(&label, &PART_WORDS)
            && let Some(cycle) = Cycle::of_group(same_name, label)
        {
            candidates.push((first.thread, cycle));
        }
    }

    if declared_name.is_some() {
        return None;
    }
    candidates.sort_by_key(|(_, cycle)| Reverse(cycle.cpu_time()));

    let mut named = Vec::new();
    for (_, cycle) in &candidates {
        if cycle.is_named_like_step(launched) {
            named.push(cycle.clone());
        }
    }

    if let Some(position) = named.iter().position(|cycle| cycle.rounds.len() > 1) {
        return Some(named.swap_remove(position));
    }
    cycle_of_phases(candidates, launched).or(named.into_iter().next())
}

fn is_marked_by_user(kind: RangeKind, role: Role, label: &str) -> bool {
    let is_operator = is_operator(kind, label);
    matches!(kind, RangeKind::Nvtx | RangeKind::Annotation) && !is_operator && role != Role::Library
}

fn has_any_word(label: &str, words: &[&str]) -> bool {
    let label = label.to_lowercase();
    words.iter().any(|word| label.contains(word))
}

/// `candidates` come with the longest first, so a range within another adds nothing to it.
fn cycle_of_phases(candidates: Vec<(ThreadId, Cycle)>, launched: &LaunchedWork) -> Option<Cycle> {
    if launched.by_thread.is_empty() {
        return None;
    }

    let mut by_count_and_thread = BTreeMap::<(usize, ThreadId), Cycle>::new();
    for (thread, cycle) in candidates {
        let key = (cycle.rounds.len(), thread);
        match by_count_and_thread.get_mut(&key) {
            Some(longer) => longer.absorb(cycle),
            None => drop(by_count_and_thread.insert(key, cycle)),
        }
    }

    by_count_and_thread.into_values().find(|cycle| {
        cycle.rounds.len() >= FEWEST_UNNAMED_STEPS
            && cycle.launches_at_least(UNNAMED_PERCENT, launched.total.time(), launched)
    })
}
