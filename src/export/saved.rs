//! Writes an export as a `.gpulanes` file.

use std::collections::BTreeMap;

use anyhow::Result;

use super::destination::Destination;
use super::extract::Export;
use crate::harmonize::{Gpu, Timeline, harmonize};
use crate::model::{Arrangement, Loss, LossScope, Source, SourceId, Span};
use crate::store::{self, SharedGpu};

pub(super) fn save(export: &Export, destination: Destination) -> Result<()> {
    let mut sources: Vec<(SourceId, &Source)> = Vec::new();
    for (&id, source) in &export.sources {
        sources.push((id, source));
    }

    let shared = shared_gpus(&harmonize(&export.sources, &export.declarations));
    let arrangement = Arrangement::capture(
        sources.iter().copied(),
        &export.declarations,
        &export.lanes,
        export.view,
    );

    match destination {
        Destination::File(path, if_exists) => {
            store::save(path, if_exists, &sources, &shared, arrangement)?;
        }
        Destination::Memory(bytes) => {
            *bytes = store::save_in_memory(&sources, &shared, arrangement)?;
        }
    }
    Ok(())
}

/// For each source, when the others had work on its GPUs.
///
/// The file keeps this, so that if damage takes one source whole, the others are not shown as
/// alone on their GPU.
fn shared_gpus(timeline: &Timeline) -> Vec<SharedGpu> {
    let mut shared = Vec::new();

    for gpu in &timeline.gpus {
        let work_by_source = work_by_source(gpu);

        for member in &gpu.members {
            let covered = timeline.source(member.source).covered_span();
            let offset = timeline.offset(member.source);

            for (&other, work) in &work_by_source {
                let span = work.shifted(-offset).clipped(covered);
                if other == member.source || span.duration() <= 0 {
                    continue;
                }

                let loss = Loss {
                    span,
                    scope: LossScope::OtherSourceOn(member.gpu),
                };
                shared.push(SharedGpu {
                    source: member.source,
                    other,
                    loss,
                });
            }
        }
    }

    shared
}

/// From each source's first event on the GPU to its last.
fn work_by_source(gpu: &Gpu) -> BTreeMap<SourceId, Span> {
    let mut spans = BTreeMap::<SourceId, Span>::new();
    for process in &gpu.processes {
        if let Some(work) = process.gpu_bounds {
            let known = spans.entry(process.source()).or_insert(work);
            *known = known.hull(work);
        }
    }
    spans
}
