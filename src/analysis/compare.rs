//! Runs side by side: throughput and latency of each process, range and kernel, against the first run that has it.

use crate::harmonize::{GpuId, ProcessId, RunId};
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Analysis, Distribution};
use crate::harmonize::Timeline;
use crate::model::{EventKind, EventRef, LaunchShape, Ns, RangeKind, SECOND, Span, TrackKind};
use crate::text::without_number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Level {
    /// All its kernels and whole graphs.
    Process,
    /// Ranges that differ only in a trailing number, such as `step 7`.
    Range,
    Kernel,
}

impl Level {
    pub fn key(self) -> &'static str {
        match self {
            Self::Process => "process",
            Self::Range => "range",
            Self::Kernel => "kernel",
        }
    }
}

/// What is matched between runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub level: Level,
    pub name: String,
    pub short_name: String,
    /// Without registers and shared memory, which a rebuild may change.
    pub shape: Option<LaunchShape>,
}

#[derive(Clone, Debug)]
pub struct ComparedRow {
    pub item: Item,
    /// What the process is called in every run.
    pub label: String,
    /// Indexes into the timeline's runs, its GPUs and that GPU's processes.
    pub run: RunId,
    pub gpu: GpuId,
    pub process: ProcessId,
    pub durations: Distribution,
    /// Over the time from the process's first work in the range to its last.
    pub per_second: f64,
    pub longest: EventRef,
    /// The run that it is set against, unless it is the first to have this item.
    pub baseline: Option<RunId>,
    /// Against the baseline, where both have enough runs.
    pub rate_ratio: Option<f64>,
    pub median_ratio: Option<f64>,
}

/// Processes, then ranges, then kernels; within each the most time first, and an item's runs together.
pub fn compare(analysis: &Analysis, window: Span) -> Vec<ComparedRow> {
    let (timeline, mut rows) = (&analysis.timeline, Vec::new());
    for (gpu, labels) in analysis.roles.iter_enumerated() {
        for (process, label) in labels.iter_enumerated() {
            rows.extend(rows_of(timeline, (gpu, process), label, window));
        }
    }
    let mut by_item = FxHashMap::<_, Vec<_>>::default();
    rows.iter()
        .enumerate()
        .for_each(|(index, row)| by_item.entry(row.item.clone()).or_default().push(index));
    let mut weights = FxHashMap::default();
    for (item, members) in by_item {
        let mut first_of_label = FxHashMap::default();
        for &index in &members {
            let own = *first_of_label
                .entry(rows[index].label.clone())
                .or_insert(index);
            // An equal kernel of a process with another name is the next best thing.
            let Some(base) = [own, members[0]]
                .into_iter()
                .map(|other| &rows[other])
                .find(|other| other.run < rows[index].run)
                .cloned()
            else {
                continue;
            };
            let row = &mut rows[index];
            row.median_ratio = row.durations.ratio_to(base.durations);
            (row.baseline, row.rate_ratio) = (
                Some(base.run),
                row.median_ratio.map(|_| row.per_second / base.per_second),
            );
        }
        let time = |&index: &usize| {
            rows[index]
                .durations
                .median
                .saturating_mul(rows[index].durations.count as Ns)
        };
        weights.insert(
            item,
            (
                members.iter().map(time).max().map(std::cmp::Reverse),
                members[0],
            ),
        );
    }
    rows.sort_by_cached_key(|row| {
        (
            row.item.level,
            weights[&row.item],
            row.label.clone(),
            row.run,
            row.gpu,
        )
    });
    rows
}

fn rows_of(
    timeline: &Timeline,
    (gpu, index): (GpuId, ProcessId),
    label: &str,
    window: Span,
) -> Vec<ComparedRow> {
    let window = timeline.within_extract_of(&timeline.gpus[gpu], window);
    let process = &timeline.gpus[gpu].processes[index];
    let (source, mut by_type, mut extent) = (
        timeline.source(process.source()),
        BTreeMap::new(),
        None::<Span>,
    );
    for &track in &process.tracks {
        let kind = timeline.track(track).key.kind;
        let has_ranges = matches!(
            kind,
            TrackKind::Ranges {
                kind: RangeKind::Nvtx | RangeKind::Annotation,
                ..
            }
        );
        if !has_ranges && !timeline.track(track).is_work() {
            continue;
        }
        timeline.for_each_event(track, window, |found| {
            let (event, span) = (found.reference, found.span);
            let type_id = found.type_id();
            if !has_ranges {
                extent = Span::hull_of(extent.into_iter().chain([span.clipped(window)]));
            }
            // A range that the window cuts would count as a whole one in the rate.
            if !has_ranges || (span.duration() > 0 && span.clipped(window) == span) {
                by_type
                    .entry(type_id)
                    .or_insert_with(Vec::new)
                    .push((span.duration(), event));
            }
        });
    }
    let mut items: Vec<(Item, Vec<Ns>, (Ns, EventRef))> = Vec::new();
    let mut positions = FxHashMap::default();
    for (type_id, runs) in by_type {
        let event_type = &source.event_types[type_id];
        let (name, short_name) = (
            source.names.full(event_type.name),
            source.names.short(event_type.name),
        );
        let plain = |level, name: &str| Item {
            level,
            name: name.into(),
            short_name: name.into(),
            shape: None,
        };
        let own = if event_type.kind != EventKind::Range {
            let shape = event_type.detail.shape().map(|shape| LaunchShape {
                registers: None,
                shared_bytes: None,
                ..shape
            });
            vec![
                plain(Level::Process, label),
                Item {
                    level: Level::Kernel,
                    name: name.into(),
                    short_name: short_name.into(),
                    shape,
                },
            ]
        } else {
            vec![plain(Level::Range, without_number(name))]
        };
        for (item, longest) in own
            .into_iter()
            .zip(std::iter::repeat(runs.iter().copied().max()).flatten())
        {
            let position = *positions.entry(item.clone()).or_insert_with(|| {
                items.push((item, Vec::new(), longest));
                items.len() - 1
            });
            items[position].1.extend(runs.iter().map(|run| run.0));
            items[position].2 = items[position].2.max(longest);
        }
    }
    let Some(seconds) = extent.map(|extent| extent.duration().max(1) as f64 / SECOND as f64) else {
        return Vec::new();
    };
    let row = |(item, mut durations, (_, longest)): (Item, Vec<Ns>, (Ns, EventRef))| {
        let (durations, run) = (Distribution::of(&mut durations)?, timeline.gpus[gpu].run);
        let (label, per_second) = (label.to_owned(), durations.count as f64 / seconds);
        Some(ComparedRow {
            item,
            label,
            run,
            gpu,
            process: index,
            durations,
            per_second,
            longest,
            baseline: None,
            rate_ratio: None,
            median_ratio: None,
        })
    };
    items.into_iter().filter_map(row).collect()
}
