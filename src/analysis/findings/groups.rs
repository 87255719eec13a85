//! Gathers like findings, and orders them for a reader.
//!
//! A rule speaks once for each rank, process or GPU. In a large job it would say the same dozens of
//! times, and bury what only one of them has.

use std::mem::{Discriminant, discriminant};

use indexmap::IndexMap;

use super::facts::{FindingFacts, MissingEvidence, SmLimit};
use super::finding::Finding;
use crate::model::{Evidence, Ns};

/// Two like findings are as quickly read as one that stands for them.
const FEWEST_IN_GROUP: usize = 3;

/// One finding, or several that say the same of different processes or GPUs.
pub struct FindingGroup<'a> {
    /// The worst case, if the kind has a measure, and otherwise the first.
    pub first: &'a Finding,
    /// From the next worst down.
    pub others: Vec<&'a Finding>,
}

/// What findings must have in common for one sentence to hold for them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GroupKey {
    NotMpsClient {
        is_inferred: bool,
    },
    HeldByCap {
        limit: SmLimit,
        is_inferred: bool,
    },
    MissingEvidence(Discriminant<MissingEvidence>),
    /// For the other kinds, it is enough to be of one kind.
    Kind(Discriminant<FindingFacts>),
}

/// In the order in which they are shown.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// The GPU is not shared as the user meant it to be.
    Fault,
    LostTime,
    Background,
}

/// Among findings of one urgency, those that single something out come before those that hold for
/// many. Beyond that they keep the order of their rules.
pub fn grouped(findings: &[Finding]) -> Vec<FindingGroup<'_>> {
    let mut by_key = IndexMap::<GroupKey, Vec<&Finding>>::new();
    for finding in findings {
        let alike = by_key.entry(finding.group_key()).or_default();
        alike.push(finding);
    }

    let mut groups = Vec::new();
    for mut alike in by_key.into_values() {
        alike.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        // A wrong time stamp would make any case the worst.
        alike.sort_by_key(|finding| !finding.doubts.is_empty());

        if alike.len() >= FEWEST_IN_GROUP {
            let first = alike.remove(0);
            groups.push(FindingGroup {
                first,
                others: alike,
            });
        } else {
            groups.extend(alike.into_iter().map(FindingGroup::of_one));
        }
    }

    groups.sort_by_key(|group| (urgency(&group.first.facts), !group.others.is_empty()));
    groups
}

impl<'a> FindingGroup<'a> {
    fn of_one(first: &'a Finding) -> Self {
        Self {
            first,
            others: Vec::new(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &'a Finding> {
        std::iter::once(self.first).chain(self.others.iter().copied())
    }

    /// Whether the first is known to be worse than some, and no better than any.
    pub fn has_worst_case(&self) -> bool {
        let first = weight(self.first);
        let weights = || self.others.iter().map(|other| weight(other));
        weights().any(|other| other < first) && weights().all(|other| other <= first)
    }
}

impl Finding {
    pub fn group_key(&self) -> GroupKey {
        match &self.facts {
            FindingFacts::NotMpsClient(facts) => GroupKey::NotMpsClient {
                is_inferred: facts.evidence == Evidence::Inferred,
            },
            FindingFacts::HeldByCap(facts) => GroupKey::HeldByCap {
                limit: facts.limit,
                is_inferred: facts.is_inferred,
            },
            FindingFacts::MissingEvidence(missing) => {
                GroupKey::MissingEvidence(discriminant(missing))
            }
            other => GroupKey::Kind(discriminant(other)),
        }
    }
}

fn urgency(facts: &FindingFacts) -> Urgency {
    match facts {
        FindingFacts::MpsFault(_)
        | FindingFacts::MpsClientWaiting(_)
        | FindingFacts::NotMpsClient(_)
        | FindingFacts::UntracedNeighbour(_)
        | FindingFacts::FractionalTasks(_) => Urgency::Fault,

        FindingFacts::DramContention(_)
        | FindingFacts::HeldByCap(_)
        | FindingFacts::NoRoom(_)
        | FindingFacts::InputBound(_)
        | FindingFacts::Straggler(_)
        | FindingFacts::CommunicationExposed(_)
        | FindingFacts::CopyBound(_)
        | FindingFacts::SyncBound(_)
        | FindingFacts::LaunchBound(_)
        | FindingFacts::MpsCouldHelp(_)
        | FindingFacts::KernelBound(_)
        | FindingFacts::Throttled(_)
        | FindingFacts::CapsOversubscribed(_) => Urgency::LostTime,

        FindingFacts::SingleProcess(_)
        | FindingFacts::MissingEvidence(_)
        | FindingFacts::MpsLogsHealthy(_) => Urgency::Background,
    }
}

/// How bad a finding is among those of its kind: mostly the share of time that it states.
fn weight(finding: &Finding) -> f64 {
    let share = |part: Ns, whole: Ns| part as f64 / whole.max(1) as f64;

    match &finding.facts {
        FindingFacts::UntracedNeighbour(facts) => share(facts.held, facts.whole),
        FindingFacts::FractionalTasks(facts) => facts.overlap as f64,
        FindingFacts::HeldByCap(facts) => share(facts.held, facts.busy),
        FindingFacts::NoRoom(facts) => share(facts.full, facts.traced),
        FindingFacts::InputBound(facts) => share(facts.idle, facts.whole),
        FindingFacts::Straggler(facts) => facts.caused as f64,
        FindingFacts::CommunicationExposed(facts) => share(facts.exposed, facts.whole),
        FindingFacts::CopyBound(facts) => share(facts.copying - facts.hidden, facts.whole),
        FindingFacts::SyncBound(facts) => share(facts.idle, facts.whole),
        FindingFacts::LaunchBound(facts) => share(facts.starved, facts.working),
        FindingFacts::KernelBound(facts) => share(facts.time, facts.total),
        FindingFacts::Throttled(facts) => facts.percent_of_samples,
        FindingFacts::CapsOversubscribed(facts) => facts.total_percent,

        FindingFacts::MpsFault(_)
        | FindingFacts::MpsClientWaiting(_)
        | FindingFacts::NotMpsClient(_)
        | FindingFacts::DramContention(_)
        | FindingFacts::MpsCouldHelp(_)
        | FindingFacts::SingleProcess(_)
        | FindingFacts::MissingEvidence(_)
        | FindingFacts::MpsLogsHealthy(_) => 0.0,
    }
}
