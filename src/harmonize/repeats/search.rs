//! Decides which sources repeat others, and which of those are left out.

use std::collections::{BTreeMap, BTreeSet};

use super::precedence::Precedence;
use super::sample::SampledTrace;
use crate::harmonize::timeline::Sources;
use crate::model::{Declarations, Ns, Source, SourceId};

/// A few equal kernels in one format may be two runs of one small test.
const FEWEST_FOR_A_COPY: usize = 8;

/// The sources whose events are also in others.
pub struct Repeats(pub(super) BTreeMap<SourceId, Repeat>);

pub(super) struct Repeat {
    /// The sources that hold its events or some of them, each with what turns its times into theirs.
    pub originals: BTreeMap<SourceId, Ns>,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    LeftOut,
    /// The originals hold only some of its events.
    KeptForOwnEvents,
    /// The originals hold all its events, but it may be wanted beside them.
    KeptAsWanted,
}

impl Repeats {
    pub fn find(sources: &Sources, declarations: &Declarations) -> Self {
        let mut repeats = Self(BTreeMap::new());
        if sources.len() < 2 {
            return repeats;
        }

        let traces = most_dispensable_first(sources);
        for (id, trace) in &traces {
            let Some(mut repeat) = repeats.compare_with_others(*id, trace, &traces) else {
                continue;
            };

            if repeat.fate == Fate::LeftOut
                && may_be_wanted(*id, trace, &repeat, sources, declarations)
            {
                repeat.fate = Fate::KeptAsWanted;
            }
            repeats.0.insert(*id, repeat);
        }
        repeats
    }

    fn compare_with_others(
        &self,
        id: SourceId,
        trace: &SampledTrace,
        traces: &[(SourceId, SampledTrace)],
    ) -> Option<Repeat> {
        let mut originals = BTreeMap::new();
        let mut found = BTreeSet::new();
        let mut room = 0;

        for (other_id, other) in traces {
            let is_whole_repeat = matches!(
                self.fate_of(*other_id),
                Some(Fate::LeftOut | Fate::KeptAsWanted)
            );
            if *other_id == id || is_whole_repeat {
                continue;
            }

            if let Some(in_other) = trace.match_in(other) {
                originals.insert(*other_id, in_other.offset);
                found.extend(in_other.found);
                room += trace.room_in(other);
            }
        }
        if originals.is_empty() {
            return None;
        }

        let is_whole = found.len() == trace.sample_count() && room >= trace.main_event_count;
        let fate = if is_whole {
            Fate::LeftOut
        } else {
            Fate::KeptForOwnEvents
        };

        Some(Repeat { originals, fate })
    }

    fn fate_of(&self, id: SourceId) -> Option<Fate> {
        Some(self.0.get(&id)?.fate)
    }

    pub(super) fn is_left_out(&self, id: SourceId) -> bool {
        self.fate_of(id) == Some(Fate::LeftOut)
    }

    pub fn counted_among(&self, sources: &Sources) -> Sources {
        let mut counted = sources.clone();
        counted.retain(|&id, _| !self.is_left_out(id));
        counted
    }
}

/// People move a copy, or put it on the GPU of its original, to see two such runs together.
fn may_be_wanted(
    id: SourceId,
    trace: &SampledTrace,
    repeat: &Repeat,
    sources: &Sources,
    declarations: &Declarations,
) -> bool {
    if declarations
        .shifts
        .get(&id)
        .is_some_and(|&shift| shift != 0)
    {
        return true;
    }

    let is_plain_copy = |original| is_same_form(&sources[original], trace.source);
    if !repeat.originals.keys().all(is_plain_copy) {
        return false;
    }

    let mut joined_gpus = declarations.same_gpus.iter();
    let is_on_shared_gpu =
        joined_gpus.any(|(first, second)| first.source == id || second.source == id);
    is_on_shared_gpu || trace.main_event_count < FEWEST_FOR_A_COPY
}

fn is_same_form(first: &Source, second: &Source) -> bool {
    first.metadata.format == second.metadata.format
        && first.saved_in.is_some() == second.saved_in.is_some()
        && first.event_count() == second.event_count()
}

fn most_dispensable_first(sources: &Sources) -> Vec<(SourceId, SampledTrace<'_>)> {
    let mut traces = Vec::new();
    for (&id, source) in sources {
        // A part may be found in another source where the next part is not.
        if source.part.is_none()
            && let Some(trace) = SampledTrace::of(source)
        {
            traces.push((id, trace));
        }
    }

    traces.sort_by_cached_key(|(id, trace)| Precedence::of(*id, trace));
    traces
}
