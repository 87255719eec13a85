//! The findings of a running recording. They speak in the present tense, so they have to age.

use super::facts::{FindingFacts, MissingEvidence};
use super::finding::Finding;
use crate::analysis::indexes::Analysis;
use crate::model::{Ns, SECOND, Span};

/// The findings of a live view are of this much time before its edge.
pub const LIVE_FINDINGS_LENGTH: Ns = 20 * SECOND;

/// The time that findings are of while nothing is selected, if the timeline has a live view.
pub fn live_findings_range(analysis: &Analysis) -> Option<Span> {
    let edge = analysis.timeline.live_edge()?;

    // Figures of everything leave out the time before the first kernel, as those of a file do.
    if edge - analysis.timeline.bounds.start <= LIVE_FINDINGS_LENGTH {
        return Some(Span::ALL);
    }
    Some(Span::new(edge - LIVE_FINDINGS_LENGTH, edge))
}

/// Whether a finding has anything to tell someone who is watching.
pub fn matters_live(analysis: &Analysis, finding: &Finding) -> bool {
    let timeline = &analysis.timeline;

    // Whoever watches samples alone knows that they have no kernels.
    let is_about_no_kernels = matches!(
        finding.facts,
        FindingFacts::MissingEvidence(MissingEvidence::Kernels { .. })
    );
    if is_about_no_kernels && timeline.tracks().next().is_none() {
        return false;
    }

    match (finding.gpu, finding.process) {
        (Some(gpu), Some(process)) => {
            !timeline.has_left_live_view(&timeline.gpus[gpu].processes[process])
        }
        _ => true,
    }
}
