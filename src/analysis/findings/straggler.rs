//! The rule for a rank that keeps the others waiting.

use super::facts::{FindingFacts, Straggler};
use super::finding::Finding;
use crate::analysis::indexes::Analysis;
use crate::analysis::ranks::{Job, lateness};
use crate::analysis::threshold::is_at_least;
use crate::model::{Ns, Span};

/// The share of the collectives' span for which one rank must have kept the others waiting.
const WAITING_PERCENT: Ns = 2;

pub fn straggler(analysis: &Analysis, job: &Job, range: Span) -> Option<Finding> {
    let lateness = lateness(job, analysis.timeline.within_extract(range));
    let position = lateness.latest_rank()?;
    let totals = lateness.ranks[position];
    if !is_at_least(totals.caused, WAITING_PERCENT, lateness.span?.duration()) {
        return None;
    }

    let steps = &lateness.steps;
    let rank = &job.ranks[position];
    let facts = FindingFacts::Straggler(Straggler {
        rank: analysis.rank_name(rank),
        late_count: totals.late_count,
        collective_count: totals.collective_count,
        caused: totals.caused,
        caused_by_others: lateness.total_caused() - totals.caused,
        late_step_count: steps.iter().filter(|it| it.late_rank == position).count(),
        step_count: steps.len(),
        open_rank_count: job.ranks.len(),
        absent_rank_count: job.absent_rank_count(),
    });

    // The others' wait ends where the late rank's kernel begins.
    let (wait, event) = totals.latest?;
    let kernel = analysis.timeline.event(event).span;
    let mut finding = Finding::new(facts, Span::new(kernel.start - wait, kernel.end));
    finding.gpu = Some(rank.place.gpu);
    finding.process = Some(rank.place.process);
    finding.pid = analysis.process(rank.place).pid;
    Some(finding)
}
