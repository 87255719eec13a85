//! What would have to be recorded to answer the question.

use super::{Finding, Subject};
use crate::analysis::Verdict;
use crate::model::Evidence;
use crate::text::counted;

const RECORD_ALL: &str = "`gpulanes record -o run.gpulanes -- sh -c 'FIRST & SECOND; wait'`";

/// At most one for a GPU: the gap that matters most.
pub(super) fn missing_evidence(subject: &Subject) -> Vec<Finding> {
    let sharing = &subject.statistics.sharing;
    let present: Vec<_> = subject
        .processes()
        .filter(|(_, process, _)| !process.is_graphics_only)
        .filter_map(|(index, process, _)| Some((index, process, subject.stay_of(process)?)))
        .collect();
    let is_beside_another = |index, stay| {
        present
            .iter()
            .any(|&(other, _, theirs)| other != index && theirs.meets(stay))
    };
    let untraced: Vec<_> = present
        .iter()
        .filter(|&&(index, process, stay)| {
            process.gpu_bounds.is_none()
                && process.lost.is_empty()
                && is_beside_another(index, stay)
        })
        .collect();
    let overlap = sharing
        .pairs
        .first()
        .map_or(subject.statistics.whole, |pair| pair.overlap.longest);
    let (span, texts) = if sharing.verdict == Verdict::Unknown {
        let step = format!(
            "Record them together: {RECORD_ALL}, or `nsys profile --gpuctxsw=true ./both.sh`."
        );
        (
            overlap,
            [
                "Whether they ran together is not known".into(),
                sharing.headline.clone(),
                step,
            ],
        )
    } else if let Some(&&(_, first, stay)) = untraced.first() {
        let who = if untraced.len() == 1 {
            first.title.clone()
        } else {
            counted(untraced.len(), "process")
        };
        let detail =
            "Samples and logs do not show whether kernels ran together, filled the GPU or waited for the CPU.".into();
        (
            stay,
            [
                format!("There are no kernels for {who}"),
                detail,
                format!("Start the programs through the recorder: {RECORD_ALL}."),
            ],
        )
    } else if sharing.verdict == Verdict::Concurrent && sharing.evidence == Evidence::Inferred {
        let step = format!(
            "Open the logs in /var/log/nvidia-mps or $CUDA_MPS_LOG_DIRECTORY too, or record with {RECORD_ALL}."
        );
        (
            overlap,
            [
                "MPS membership is likely, but not recorded".into(),
                "A process that cannot reach the daemon runs without MPS, and reports no error."
                    .into(),
                step,
            ],
        )
    } else {
        let is_mostly_idle = |totals: &crate::analysis::ProcessStatistics| {
            totals.kernels.count > 0 && 2 * totals.busy < subject.statistics.whole.duration()
        };
        let mut working = subject
            .processes()
            .filter(|(_, _, totals)| present.len() > 1 && is_mostly_idle(totals));
        let Some((_, process, _)) =
            working.find(|(index, ..)| subject.activity.launches[*index].is_empty())
        else {
            return Vec::new();
        };
        let detail =
            "It is idle most of the time, and without its launch calls nothing says whether it waits for its CPU."
                .into();
        let step = format!("Record with launch calls: {RECORD_ALL}, without --no-calls.");
        (
            subject.statistics.whole,
            [
                format!("There are no launch calls for {}", process.title),
                detail,
                step,
            ],
        )
    };
    vec![subject.finding("missing-evidence", None, span, texts)]
}
