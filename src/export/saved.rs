//! Writes an export as a `.gpulanes` file.

use std::collections::BTreeMap;

use anyhow::Result;

use super::cut::describe_processes;
use super::destination::Destination;
use super::extract::Export;
use crate::harmonize::{Gpu, Timeline, harmonize};
use crate::import::Progress;
use crate::model::{Arrangement, Loss, LossScope, OriginalProcess, Source, SourceId, Span};
use crate::store::{self, SharedGpu, ToSave};

pub(super) fn save(export: &Export, destination: Destination, progress: &Progress) -> Result<()> {
    let mut sources: Vec<(SourceId, &Source)> = Vec::new();
    for (&id, source) in &export.sources {
        sources.push((id, source));
    }

    let timeline = harmonize(&export.sources, &export.declarations);
    let arrangement = Arrangement::capture(
        sources.iter().copied(),
        &export.declarations,
        &export.lanes,
        export.view,
    );
    let contents = ToSave {
        sources,
        shared_gpus: shared_gpus(&timeline),
        original_processes: owners_of_turns(&timeline),
        arrangement,
        progress: Some(&|fraction| progress.set_fraction(fraction)),
    };

    match destination {
        Destination::File(path, if_exists) => store::save(path, if_exists, contents)?,
        Destination::Memory(bytes) => *bytes = store::save_in_memory(contents)?,
    }
    Ok(())
}

/// The processes of the sources that have context switches.
fn owners_of_turns(timeline: &Timeline) -> BTreeMap<SourceId, Vec<OriginalProcess>> {
    let mut by_source = BTreeMap::new();
    for track in timeline.gpus.iter().flat_map(|gpu| &gpu.turn_tracks) {
        let describe = || describe_processes(timeline, track.source, Span::ALL);
        by_source.entry(track.source).or_insert_with(describe);
    }
    by_source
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
