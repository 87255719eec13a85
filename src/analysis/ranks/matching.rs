//! Matches each rank's part in a collective with the other ranks' parts.
//!
//! Every rank launches its collectives in the same order, so of those with one key the k-th goes
//! with the k-th. That fails where a trace begins or ends among them, or has only a sample of them,
//! and it then pairs parts that do not end together. So the order is trusted only where the ends bear
//! it out. Otherwise each part goes with the one that ends nearest to it, if those end together.
//!
//! Hosts' clocks may differ by any amount, so ends are compared after a rough correction of each.

use indexmap::IndexMap;

use super::operations::{Operation, OperationKey};
use crate::analysis::durations::percentile;
use crate::model::{EventRef, MILLISECOND, Ns, Span};

/// How far the clocks of two hosts may drift apart within a trace.
const CLOCK_DRIFT: Ns = MILLISECOND;

/// One rank's part in a matched collective.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// A position in the job's ranks.
    pub rank: usize,
    pub event: EventRef,
    pub span: Span,
    /// A position in that rank's steps.
    pub step: Option<usize>,
    /// Roughly what moves `span` to the clock of the first rank.
    clock_correction: Ns,
}

impl Member {
    fn corrected_span(&self) -> Span {
        self.span.shifted(self.clock_correction)
    }
}

/// The parts with one key: a list for each rank that has any, in the order of the ranks.
type PartsByRank = Vec<Vec<Member>>;

/// Whether two spans could be parts of one collective. They would be in flight at one time, and end
/// closer together than the shorter one lasts.
fn end_together(one: Span, other: Span, slack: Ns) -> bool {
    let shorter = one.duration().min(other.duration());
    (one.end - other.end).abs() <= shorter + slack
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

    fn ends_together(&self, slack: Ns) -> bool {
        let late = self.late().corrected_span();
        self.members
            .iter()
            .all(|member| end_together(member.corrected_span(), late, slack))
    }
}

/// `operations` has a list for each rank. The collectives come in the order of their first parts.
pub fn match_collectives(operations: Vec<Vec<Operation>>, is_one_clock: bool) -> Vec<Collective> {
    let rank_count = operations.len();
    let mut by_key = IndexMap::<OperationKey, PartsByRank>::new();

    for (rank, own) in operations.into_iter().enumerate() {
        for operation in own {
            let member = Member {
                rank,
                event: operation.event,
                span: operation.span,
                step: operation.step,
                clock_correction: 0,
            };

            let lists = by_key.entry(operation.key).or_default();
            match lists.last_mut() {
                Some(list) if list[0].rank == rank => list.push(member),
                _ => lists.push(vec![member]),
            }
        }
    }

    let mut groups: Vec<PartsByRank> = by_key
        .into_values()
        .filter(|lists| lists.len() > 1)
        .collect();
    let mut slack = 0;
    if !is_one_clock {
        correct_clocks(&mut groups, rank_count);
        slack = CLOCK_DRIFT;
    }

    let mut collectives = Vec::new();
    for lists in groups {
        let in_order = match_in_order(&lists)
            .filter(|matched| matched.iter().all(|it| it.ends_together(slack)));
        collectives.extend(in_order.unwrap_or_else(|| match_in_time(lists)));
    }

    collectives.sort_by_key(|collective| collective.members[0].span.start);
    collectives
}

/// Sets each rank against the earlier ones, whose clocks are corrected by then.
fn correct_clocks(groups: &mut [PartsByRank], rank_count: usize) {
    for rank in 1..rank_count {
        let mut pairs = Vec::new();
        for lists in groups.iter() {
            let first = &lists[0];
            if let Ok(position @ 1..) = lists.binary_search_by_key(&rank, |list| list[0].rank)
                && lists[position].len() == first.len()
            {
                let own = lists[position].iter().map(|member| member.span);
                pairs.extend(first.iter().map(Member::corrected_span).zip(own));
            }
        }

        let correction = likeliest_correction(&pairs);
        for list in groups
            .iter_mut()
            .flatten()
            .filter(|list| list[0].rank == rank)
        {
            for member in list {
                member.clock_correction = correction;
            }
        }
    }
}

/// The median difference of the pairs' ends, if moving their second spans by it makes most of them
/// end together, and more than do as they are. Otherwise zero.
fn likeliest_correction(pairs: &[(Span, Span)]) -> Ns {
    let agreeing_count = |correction: Ns| {
        let agrees =
            |(first, own): &&(Span, Span)| end_together(*first, own.shifted(correction), 0);
        pairs.iter().filter(agrees).count()
    };

    let mut differences: Vec<Ns> = pairs
        .iter()
        .map(|(first, own)| first.end - own.end)
        .collect();
    let median = percentile(&mut differences, 50).unwrap_or(0);

    let with_median = agreeing_count(median);
    if 2 * with_median > pairs.len() && with_median > agreeing_count(0) {
        median
    } else {
        0
    }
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

/// Each rank in turn looks for partners among the parts that the later ranks have left.
fn match_in_time(mut lists: PartsByRank) -> Vec<Collective> {
    for list in &mut lists {
        list.sort_by_key(|member| member.span.end);
    }

    let mut collectives = Vec::new();
    while lists.len() > 1 {
        let seekers = lists.remove(0).into_iter();
        let mut found: Vec<_> = seekers
            .map(|first| Collective {
                members: vec![first],
            })
            .collect();

        for list in &mut lists {
            *list = join_partners(&mut found, list);
        }
        collectives.extend(found.into_iter().filter(|it| it.members.len() > 1));
    }
    collectives
}

/// Adds to each collective the candidate that ends with its first part. No candidate is used twice,
/// and their order is kept. Returns those that are left.
fn join_partners(collectives: &mut [Collective], candidates: &[Member]) -> Vec<Member> {
    let mut left_over = Vec::new();
    let mut rest = candidates;

    for collective in collectives {
        if let Some(position) = nearest_partner(rest, collective.members[0].corrected_span()) {
            collective.members.push(rest[position]);
            left_over.extend(&rest[..position]);
            rest = &rest[position + 1..];
        }
    }

    left_over.extend(rest);
    left_over
}

/// `members` are in the order of their ends.
fn nearest_partner(members: &[Member], span: Span) -> Option<usize> {
    let span_at = |position: usize| members[position].corrected_span();
    let first_later = members.partition_point(|member| member.corrected_span().end < span.end);
    let around = first_later.saturating_sub(1)..members.len().min(first_later + 1);

    let possible = around.filter(|&position| end_together(span_at(position), span, 0));
    possible.min_by_key(|&position| span_at(position).end.abs_diff(span.end))
}
