//! Sets the runs of a comparison side by side.
//!
//! Each process gives rows for itself, its ranges and its kernels. The rows of one item in all runs
//! are brought together, and each is set against the first run that has the item.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::compared_row::{ComparedItem, ComparedLevel, ComparedRow, rows_of_process};
use crate::analysis::indexes::Analysis;
use crate::analysis::threshold::is_at_least;
use crate::harmonize::RunId;
use crate::model::{Ns, Span};

/// The share of each run's kernel time that must be in kernels that the other has too.
const LIKE_KERNELS_PERCENT: Ns = 90;

/// Processes come first, then ranges, then kernels. Within each level the item with the most time
/// comes first, and an item's rows stay together.
pub fn compare(analysis: &Analysis, range: Span) -> Vec<ComparedRow> {
    let timeline = &analysis.timeline;

    let mut rows = Vec::new();
    for (gpu, labels) in analysis.process_labels.iter_enumerated() {
        for (process, label) in labels.iter_enumerated() {
            rows.extend(rows_of_process(timeline, gpu, process, label, range));
        }
    }

    let mut positions_by_item = FxHashMap::<ComparedItem, Vec<usize>>::default();
    for (position, row) in rows.iter().enumerate() {
        let positions = positions_by_item.entry(row.item.clone()).or_default();
        positions.push(position);
    }

    let mut item_order = FxHashMap::default();
    for (item, positions) in positions_by_item {
        set_baselines(&mut rows, &positions);

        let times = positions
            .iter()
            .map(|&row| rows[row].durations.typical_total());
        let order = (item.level, Reverse(times.max()), positions[0]);
        item_order.insert(item, order);
    }

    withdraw_ratios_of_other_kernels(&mut rows);

    rows.sort_by_cached_key(|row| (item_order[&row.item], row.label.clone(), row.run, row.gpu));
    rows
}

/// Sets each of one item's rows, which lie at `positions`, against a row of an earlier run.
fn set_baselines(rows: &mut [ComparedRow], positions: &[usize]) {
    let first_of_all = positions[0];
    let mut first_by_label = FxHashMap::default();

    for &position in positions {
        let label = rows[position].label.clone();
        let first_of_label = *first_by_label.entry(label).or_insert(position);

        // An equal kernel of a process with another label is the next best thing.
        let candidates = [first_of_label, first_of_all];
        let is_earlier = |&other: &usize| rows[other].run < rows[position].run;
        if let Some(baseline) = candidates.into_iter().find(is_earlier) {
            let baseline = rows[baseline].clone();
            set_against(&mut rows[position], &baseline);
        }
    }
}

fn set_against(row: &mut ComparedRow, baseline: &ComparedRow) {
    row.baseline = Some(baseline.run);
    row.median_ratio = row.durations.ratio_to(baseline.durations);

    // Too few executions to compare the medians are too few to compare the rates.
    if row.median_ratio.is_some() {
        row.rate_ratio = Some(row.per_second / baseline.per_second);
    }
}

/// A run that cuts its kernels into slices launches more of them, and is no faster for that.
fn withdraw_ratios_of_other_kernels(rows: &mut [ComparedRow]) {
    let mut kernels = FxHashMap::<(String, RunId), FxHashMap<ComparedItem, Ns>>::default();
    for row in rows
        .iter()
        .filter(|row| row.item.level == ComparedLevel::Kernel)
    {
        let own = kernels.entry((row.label.clone(), row.run)).or_default();
        own.insert(row.item.clone(), row.durations.typical_total());
    }

    for row in rows
        .iter_mut()
        .filter(|row| row.item.level == ComparedLevel::Process)
    {
        if let Some(baseline) = row.baseline
            && let Some(own) = kernels.get(&(row.label.clone(), row.run))
            && let Some(base) = kernels.get(&(row.label.clone(), baseline))
            && !(is_mostly_among(own, base) && is_mostly_among(base, own))
        {
            row.has_other_kernels = true;
            row.rate_ratio = None;
            row.median_ratio = None;
        }
    }
}

fn is_mostly_among(own: &FxHashMap<ComparedItem, Ns>, other: &FxHashMap<ComparedItem, Ns>) -> bool {
    let mut whole: Ns = 0;
    let mut shared: Ns = 0;
    for (item, &time) in own {
        whole = whole.saturating_add(time);
        if other.contains_key(item) {
            shared = shared.saturating_add(time);
        }
    }
    is_at_least(shared, LIKE_KERNELS_PERCENT, whole)
}
