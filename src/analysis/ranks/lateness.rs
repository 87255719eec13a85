//! Adds up who waited for whom, in the collectives that touch a range. Each counts whole.

use std::collections::BTreeMap;

use super::job::Job;
use super::matching::Collective;
use crate::model::{EventRef, Ns, Span};

#[derive(Clone, Copy, Debug, Default)]
pub struct RankTotals {
    pub collective_count: u64,
    pub waiting: Ns,
    pub transfer: Ns,
    /// In how many collectives it came last.
    pub late_count: u64,
    /// How long the others waited in those, each on average.
    pub caused: Ns,
    /// Its part in the one of those with the longest wait, and that wait.
    pub latest: Option<(Ns, EventRef)>,
}

/// Who was waited for in one step.
#[derive(Clone, Debug)]
pub struct StepLateness {
    /// The position in the job's ranks of the rank that numbers the step.
    pub counted_on: usize,
    /// A position in that rank's steps.
    pub step: usize,
    /// The rank that caused the most waiting.
    pub late_rank: usize,
    pub caused: Ns,
    /// The waiting that all the ranks caused together.
    pub waiting: Ns,
}

pub struct Lateness {
    /// In the order of the job's ranks.
    pub ranks: Vec<RankTotals>,
    pub steps: Vec<StepLateness>,
    pub collective_count: u64,
    /// From the first start of those collectives to their last end.
    pub span: Option<Span>,
}

impl Lateness {
    /// The rank that caused the most waiting, if any did.
    pub fn latest_rank(&self) -> Option<usize> {
        let latest = (0..self.ranks.len()).min_by_key(|&rank| -self.ranks[rank].caused)?;
        (self.ranks[latest].caused > 0).then_some(latest)
    }

    pub fn total_caused(&self) -> Ns {
        self.ranks.iter().map(|rank| rank.caused).sum()
    }
}

/// The collectives of different groups begin with different ranks. They are joined by the position
/// of their step, which takes all the traces to begin with the same step.
struct WaitsInStep {
    counted_on: usize,
    caused_by_rank: BTreeMap<usize, Ns>,
}

pub fn lateness(job: &Job, range: Span) -> Lateness {
    let mut lateness = Lateness {
        ranks: vec![RankTotals::default(); job.ranks.len()],
        steps: Vec::new(),
        collective_count: 0,
        span: None,
    };
    let mut waits_by_step = BTreeMap::<usize, WaitsInStep>::new();

    for collective in &job.collectives {
        let spans = collective.members.iter().map(|member| member.span);
        if !spans.clone().any(|span| span.touches(range)) {
            continue;
        }
        lateness.collective_count += 1;
        lateness.span = Span::hull_of(spans.chain(lateness.span));

        let caused = add_collective(&mut lateness.ranks, collective);
        let first = collective.members[0];
        if let Some(step) = first.step {
            let waits = waits_by_step.entry(step).or_insert(WaitsInStep {
                counted_on: first.rank,
                caused_by_rank: BTreeMap::new(),
            });
            *waits
                .caused_by_rank
                .entry(collective.late().rank)
                .or_default() += caused;
        }
    }

    lateness.steps = late_rank_by_step(waits_by_step);
    lateness
}

/// Returns the mean wait of the members that were not last.
fn add_collective(totals: &mut [RankTotals], collective: &Collective) -> Ns {
    let late = collective.late();
    let transfer = collective.transfer();

    let mut waited: Ns = 0;
    for member in &collective.members {
        let wait = member.span.duration() - transfer;
        waited = waited.saturating_add(wait);

        let own = &mut totals[member.rank];
        own.collective_count += 1;
        own.transfer = own.transfer.saturating_add(transfer);
        own.waiting = own.waiting.saturating_add(wait);
    }

    let caused = waited / (collective.members.len() as Ns - 1);
    if caused > 0 {
        let own = &mut totals[late.rank];
        own.late_count += 1;
        own.caused = own.caused.saturating_add(caused);
        own.latest = own.latest.max(Some((caused, late.event)));
    }
    caused
}

fn late_rank_by_step(waits_by_step: BTreeMap<usize, WaitsInStep>) -> Vec<StepLateness> {
    let mut steps = Vec::new();

    for (step, waits) in waits_by_step {
        let latest = waits.caused_by_rank.iter().min_by_key(|&(_, &time)| -time);
        if let Some((&late_rank, &caused)) = latest
            && caused > 0
        {
            steps.push(StepLateness {
                counted_on: waits.counted_on,
                step,
                late_rank,
                caused,
                waiting: waits.caused_by_rank.values().sum(),
            });
        }
    }

    steps
}
