//! Matches each rank's part in a collective with the other ranks' parts.
//!
//! Every rank launches its collectives in the same order, so of those with one key the k-th goes
//! with the k-th. That fails where a trace begins or ends among them. Then each goes with the one
//! that ends nearest to it, if the two overlap in time.

use indexmap::IndexMap;

use super::operations::{Operation, OperationKey};
use crate::model::{EventRef, Ns, Span};

/// One rank's part in a matched collective.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// A position in the job's ranks.
    pub rank: usize,
    pub event: EventRef,
    pub span: Span,
    /// A position in that rank's steps.
    pub step: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Collective {
    /// Two or more, in the order of the ranks.
    pub members: Vec<Member>,
}

impl Collective {
    /// The member that joined last.
    pub fn late(&self) -> &Member {
        let members = self.members.iter();
        let shortest = members.min_by_key(|member| member.span.duration());
        shortest.unwrap_or(&self.members[0])
    }

    pub fn transfer(&self) -> Ns {
        self.late().span.duration()
    }

    /// Whether all its parts were in flight at one time, as they must be on one clock.
    fn is_simultaneous(&self) -> bool {
        let last_start = self.members.iter().map(|it| it.span.start).max();
        let first_end = self.members.iter().map(|it| it.span.end).min();
        last_start <= first_end
    }
}

/// `operations` has a list for each rank. The collectives come in the order of their first parts.
pub fn match_collectives(operations: Vec<Vec<Operation>>, is_one_clock: bool) -> Vec<Collective> {
    let mut by_key = IndexMap::<OperationKey, Vec<Vec<Member>>>::new();

    for (rank, own) in operations.into_iter().enumerate() {
        for operation in own {
            let member = Member {
                rank,
                event: operation.event,
                span: operation.span,
                step: operation.step,
            };

            let lists = by_key.entry(operation.key).or_default();
            match lists.last_mut() {
                Some(list) if list[0].rank == rank => list.push(member),
                _ => lists.push(vec![member]),
            }
        }
    }

    let mut collectives = Vec::new();
    for lists in by_key.into_values().filter(|lists| lists.len() > 1) {
        let in_order = match_in_order(&lists)
            .filter(|matched| !is_one_clock || matched.iter().all(Collective::is_simultaneous));
        collectives.extend(in_order.unwrap_or_else(|| match_in_time(lists)));
    }

    collectives.sort_by_key(|collective| collective.members[0].span.start);
    collectives
}

fn match_in_order(lists: &[Vec<Member>]) -> Option<Vec<Collective>> {
    let count = lists[0].len();
    if lists.iter().any(|list| list.len() != count) {
        return None;
    }

    let collective_at = |position: usize| Collective {
        members: lists.iter().map(|list| list[position]).collect(),
    };
    Some((0..count).map(collective_at).collect())
}

fn match_in_time(mut lists: Vec<Vec<Member>>) -> Vec<Collective> {
    for list in &mut lists {
        list.sort_by_key(|member| member.span.end);
    }
    lists.sort_by_key(Vec::len);
    let (shortest, others) = lists.split_at(1);

    // What is left of each list. No member is matched twice, and the order is kept.
    let mut unmatched: Vec<&[Member]> = others.iter().map(Vec::as_slice).collect();
    let mut collectives = Vec::new();

    for &first in &shortest[0] {
        let mut members = vec![first];
        for rest in &mut unmatched {
            if let Some(position) = nearest_overlapping(rest, first.span) {
                members.push(rest[position]);
                *rest = &rest[position + 1..];
            }
        }

        if members.len() > 1 {
            members.sort_by_key(|member| member.rank);
            collectives.push(Collective { members });
        }
    }
    collectives
}

/// `members` are in the order of their ends.
fn nearest_overlapping(members: &[Member], span: Span) -> Option<usize> {
    let first_later = members.partition_point(|member| member.span.end < span.end);
    let around = first_later.saturating_sub(1)..members.len().min(first_later + 1);

    let overlapping = around.filter(|&position| members[position].span.meets(span));
    overlapping.min_by_key(|&position| members[position].span.end.abs_diff(span.end))
}
