//! The rule for what would have to be recorded to tell how a GPU was shared.

use super::facts::{FindingFacts, MissingEvidence};
use super::finding::Finding;
use super::in_range::{GpuInRange, ProcessInRange};
use crate::analysis::sharing::Verdict;
use crate::model::{Evidence, Span};

/// A process that could run kernels, and when it was there within the range.
struct PresentProcess<'a> {
    subject: ProcessInRange<'a>,
    span: Span,
}

/// Only the gap that matters most is reported.
pub fn missing_evidence(scope: &GpuInRange) -> Option<Finding> {
    let finding = |missing, span| Some(scope.finding(FindingFacts::MissingEvidence(missing), span));
    let sharing = &scope.statistics.sharing;
    let whole = scope.statistics.whole;
    let overlap = sharing
        .pairs
        .first()
        .map_or(whole, |pair| pair.overlap.longest);

    if sharing.verdict == Verdict::Unknown {
        let headline = sharing.headline.clone();
        return finding(MissingEvidence::Verdict { headline }, overlap);
    }

    let present = present_processes(scope);
    let without_kernels: Vec<_> = present
        .iter()
        .filter(|own| lacks_kernels(own.subject) && is_beside_another(own, &present))
        .collect();
    if let Some(first) = without_kernels.first() {
        let processes = without_kernels
            .iter()
            .map(|own| own.subject.title())
            .collect();
        return finding(MissingEvidence::Kernels { processes }, first.span);
    }

    if sharing.verdict == Verdict::Concurrent && sharing.evidence == Evidence::Inferred {
        return finding(MissingEvidence::Membership, overlap);
    }

    if present.len() > 1
        && let Some(idle) = scope
            .processes()
            .find(|&own| is_idle_without_calls(scope, own))
    {
        let process = idle.title();
        return finding(MissingEvidence::LaunchCalls { process }, whole);
    }
    None
}

fn present_processes<'a>(scope: &GpuInRange<'a>) -> Vec<PresentProcess<'a>> {
    let mut present = Vec::new();
    for subject in scope.processes() {
        if !subject.process.is_graphics_only
            && let Some(span) = scope.time_present(subject.process)
        {
            present.push(PresentProcess { subject, span });
        }
    }
    present
}

/// Tracing is not what is missing where a traced process launched nothing, or its kernels are lost.
fn lacks_kernels(subject: ProcessInRange) -> bool {
    let process = subject.process;
    !process.is_traced && process.gpu_bounds.is_none() && process.lost.is_empty()
}

fn is_beside_another(own: &PresentProcess, all: &[PresentProcess]) -> bool {
    all.iter()
        .any(|other| other.subject.id != own.subject.id && other.span.meets(own.span))
}

fn is_idle_without_calls(scope: &GpuInRange, subject: ProcessInRange) -> bool {
    let totals = subject.totals;
    let is_mostly_idle =
        !totals.lacks_copies && 2 * totals.busy < scope.statistics.whole.duration();
    totals.kernels.count > 0 && is_mostly_idle && scope.activity.launches[subject.id].is_empty()
}
