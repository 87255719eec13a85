//! How each GPU was shared in the time that a figure shows.

use typed_index_collections::TiVec;

use crate::analysis::{Analysis, Sharing};
use crate::harmonize::GpuId;
use crate::model::Span;

pub struct ShownVerdict {
    pub sharing: Sharing,
    /// The time that it is of. Absent for the whole of a trace.
    pub scope: Option<Span>,
}

pub fn shown_verdicts(analysis: &Analysis, view: Span) -> TiVec<GpuId, ShownVerdict> {
    let timeline = &analysis.timeline;

    let mut verdicts = TiVec::new();
    for (id, gpu) in timeline.gpus.iter_enumerated() {
        let known = timeline.within_extract_of(gpu, Span::ALL);
        let work = analysis.activity[id].span_in(known);

        let verdict = if work.is_none_or(|work| view.encloses(work)) {
            ShownVerdict {
                sharing: analysis.sharing[id].clone(),
                scope: (known != Span::ALL).then(|| known.closed_at(timeline.bounds)),
            }
        } else {
            let shown = view.clipped(known);
            ShownVerdict {
                sharing: analysis.sharing_in(id, shown),
                scope: Some(shown),
            }
        };
        verdicts.push(verdict);
    }
    verdicts
}
