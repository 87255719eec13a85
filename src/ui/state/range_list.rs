//! The rows of the Ranges tab, and the shapes and kernels of one of them.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::analysis::{
    Analysis, Grouping, NameFilter, RangeBreakdown, RangeProfile, RangeRow, range_breakdown,
    range_profile,
};
use crate::model::{RangeKind, Span};
use crate::ui::table_choices::{RangeName, RangeOrder, Sort};

/// Numbers the lists, so that a tree can tell that its nodes are new ones.
static LIST_COUNT: AtomicU64 = AtomicU64::new(0);

pub struct RangeList {
    pub serial: u64,
    pub span: Span,
    pub grouping: Grouping,
    pub sort: Sort<RangeOrder>,
    /// It has only the rows that match the search, in the chosen order.
    pub profile: RangeProfile,
}

pub struct ChosenRange {
    pub row: RangeRow,
    pub breakdown: RangeBreakdown,
}

impl RangeList {
    pub fn new(
        analysis: &Analysis,
        span: Span,
        query: &str,
        grouping: Grouping,
        sort: Option<Sort<RangeOrder>>,
    ) -> Self {
        let mut profile = range_profile(analysis, span, grouping);
        let sort = sort.unwrap_or_else(|| most_telling_order(&profile.rows));

        let accepts = NameFilter::test_for(query);
        profile.rows.retain(|row| accepts(&row.name, &row.name));
        sort_rows(&mut profile.rows, sort);

        Self {
            serial: LIST_COUNT.fetch_add(1, Ordering::Relaxed),
            span,
            grouping,
            sort,
            profile,
        }
    }

    /// Takes the first row where the chosen one is not in the list.
    pub fn break_down(
        &self,
        analysis: &Analysis,
        chosen: Option<&RangeName>,
    ) -> Option<ChosenRange> {
        let rows = &self.profile.rows;
        let is_chosen = |row: &&RangeRow| {
            chosen.is_some_and(|chosen| {
                chosen.name == row.name && chosen.program == analysis.programs[row.program].key
            })
        };
        let row = rows.iter().find(is_chosen).or(rows.first())?;

        let is_wanted = |group| group == row.group;
        let mut found = range_breakdown(analysis, row.program, self.span, self.grouping, is_wanted);
        Some(ChosenRange {
            row: row.clone(),
            breakdown: found.pop()?,
        })
    }
}

/// Operators nest so deeply that by whole time the first rows would be wrappers of one another.
fn most_telling_order(rows: &[RangeRow]) -> Sort<RangeOrder> {
    let is_operator =
        |row: &RangeRow| row.kind == RangeKind::Operator || row.name.starts_with("aten::");

    let by = if rows.iter().all(|row| row.total.count() == 0) {
        RangeOrder::CpuTime
    } else if rows.iter().any(is_operator) {
        RangeOrder::Direct
    } else {
        RangeOrder::GpuTime
    };
    Sort {
        by,
        is_descending: true,
    }
}

fn sort_rows(rows: &mut [RangeRow], sort: Sort<RangeOrder>) {
    // Equal rows end up in the order in which they came, which has the most GPU time first.
    if sort.is_descending {
        rows.reverse();
    }

    match sort.by {
        RangeOrder::Name => rows.sort_by_cached_key(|row| row.name.to_lowercase()),
        RangeOrder::Count => rows.sort_by_key(|row| row.count),
        RangeOrder::CpuTime => rows.sort_by_key(|row| row.cpu_covered),
        RangeOrder::GpuTime => rows.sort_by_key(|row| row.total.time()),
        RangeOrder::Direct => rows.sort_by_key(|row| row.direct.time()),
    }

    if sort.is_descending {
        rows.reverse();
    }
}
