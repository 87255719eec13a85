//! A program's ranges as one list, in which those of one group lie together.

use std::cmp::Reverse;

use super::name_groups::{GroupId, NameGroups};
use super::program::{Program, ThreadId};
use crate::analysis::meanings::Roles;
use crate::harmonize::Timeline;
use crate::model::{EventRef, Ns, RangeKind, Span};

/// One range.
#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub group: GroupId,
    pub span: Span,
    pub event: EventRef,
    pub thread: ThreadId,
    /// Whether it also takes the launches of helper threads.
    pub includes_helpers: bool,
}

impl Occurrence {
    /// Whether what a thread launches meanwhile counts for it.
    pub fn takes_launches_of(&self, program: &Program, thread: ThreadId) -> bool {
        thread == self.thread || (self.includes_helpers && program.threads[thread].is_helper)
    }
}

/// The ranges of the accepted kinds that touch `span`: by group, then by start, outer ones first.
pub fn occurrences(
    timeline: &Timeline,
    roles: &Roles,
    program: &Program,
    groups: &NameGroups,
    span: Span,
    accepts: impl Fn(RangeKind) -> bool,
) -> Vec<Occurrence> {
    let mut all = Vec::new();

    for (thread, described) in program.threads.iter_enumerated() {
        for ranges in &described.range_tracks {
            if !accepts(ranges.kind) {
                continue;
            }

            timeline.for_each_event(ranges.track, span, |found| {
                all.push(Occurrence {
                    group: groups.of_type(found.type_id()),
                    span: found.span,
                    event: found.reference,
                    thread,
                    includes_helpers: program.includes_helpers(
                        thread,
                        ranges.kind,
                        roles[found.type_id()],
                    ),
                });
            });
        }
    }

    all.sort_unstable_by_key(|it| (it.group, it.span.start, Reverse(it.span.end), it.event));
    all
}

/// Gives each range of one group the part of its span that no earlier one has. So a launch counts
/// once for the group, even where a function calls itself.
pub fn claimed_spans<'a>(
    group: impl IntoIterator<Item = &'a Occurrence>,
) -> impl Iterator<Item = (&'a Occurrence, Span)> {
    let mut claimed_until = Ns::MIN;

    group.into_iter().filter_map(move |occurrence| {
        let start = occurrence.span.start.max(claimed_until);
        if occurrence.span.end <= start {
            return None;
        }
        claimed_until = occurrence.span.end;
        Some((occurrence, Span::new(start, claimed_until)))
    })
}
