//! Statistics per kernel name and process.

use crate::harmonize::{GpuId, ProcessId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::distribution::percentile;
use crate::harmonize::Timeline;
use crate::model::{EventKind, EventRef, NameId, Ns, SourceId, Span};
use crate::text::duration;

/// `total` counts the parts inside the range. The other figures are of whole durations.
#[derive(Clone, Debug)]
pub struct KernelRow {
    /// Indexes into the timeline's GPUs and that GPU's processes.
    pub gpu: GpuId,
    pub process: ProcessId,
    pub source: SourceId,
    pub name: NameId,
    pub count: u64,
    pub total: Ns,
    /// Whether an end of the range cuts one of its runs.
    pub is_clipped: bool,
    pub mean: Ns,
    pub min: Ns,
    pub median: Ns,
    pub p99: Ns,
    pub max: Ns,
    pub longest: EventRef,
}

impl KernelRow {
    /// What a table says if the total of any row has the mark.
    pub const CLIPPED_NOTE: &str = "* The range cuts a run. The total counts only the part inside; the other figures are of whole runs.";

    pub fn total_text(&self) -> String {
        let mark = if self.is_clipped { "*" } else { "" };
        format!("{}{mark}", duration(self.total))
    }
}

struct Runs {
    durations: Vec<Ns>,
    inside: Ns,
    longest: (Ns, EventRef),
}

/// Largest total first.
pub fn kernel_rows(timeline: &Timeline, window: Span) -> Vec<KernelRow> {
    let places: Vec<_> = timeline
        .gpus
        .iter_enumerated()
        .flat_map(|(index, gpu)| gpu.processes.keys().map(move |process| (index, process)))
        .collect();
    let mut rows: Vec<_> = places
        .into_par_iter()
        .flat_map_iter(|(gpu, process)| rows_of(timeline, gpu, process, window))
        .collect();
    rows.sort_by_key(|row| (std::cmp::Reverse(row.total), row.longest));
    rows
}

fn rows_of(
    timeline: &Timeline,
    gpu: GpuId,
    index: ProcessId,
    window: Span,
) -> impl Iterator<Item = KernelRow> {
    let window = timeline.within_extract_of(&timeline.gpus[gpu], window);
    let process = &timeline.gpus[gpu].processes[index];
    let (id, source) = (process.source(), timeline.source(process.source()));
    let mut by_name = FxHashMap::default();
    for &track in process
        .tracks
        .iter()
        .filter(|&&track| timeline.track(track).is_work())
    {
        timeline.for_each_event(track, window, |found| {
            let (event, span) = (found.reference, found.span);
            let event_type = source.event_type(found.type_id());
            if event_type.kind == EventKind::Kernel {
                let runs = by_name.entry(event_type.name).or_insert_with(|| Runs {
                    durations: Vec::new(),
                    inside: 0,
                    longest: (0, event),
                });
                runs.durations.push(span.duration());
                runs.inside = runs.inside.saturating_add(span.clipped(window).duration());
                runs.longest = runs.longest.max((span.duration(), event));
            }
        });
    }
    by_name.into_iter().map(
        move |(
            name,
            Runs {
                mut durations,
                inside,
                longest,
            },
        )| {
            let count = durations.len();
            let sum: i128 = durations.iter().map(|&duration| i128::from(duration)).sum();
            let [min, median, p99] =
                [0, 50, 99].map(|percent| percentile(&mut durations, percent).unwrap_or(0));
            let mean = ((sum + count as i128 / 2) / count as i128) as Ns;
            KernelRow {
                gpu,
                process: index,
                source: id,
                name,
                count: count as u64,
                total: inside,
                is_clipped: i128::from(inside) < sum && inside < Ns::MAX,
                mean,
                min,
                median,
                p99,
                max: longest.0,
                longest: longest.1,
            }
        },
    )
}
