//! The rows of the Ranges tab, and the shapes and kernels of one of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::figures::Computed;
use crate::analysis::{
    Analysis, Grouping, NameFilter, RangeBreakdown, RangeProfile, RangeRow, range_breakdown,
    range_profile,
};
use crate::model::Span;
use crate::ui::table_choices::{RangeName, RangeOrder, Sort};

/// Numbers the lists, so that a tree can tell that its nodes are new ones.
static LIST_COUNT: AtomicU64 = AtomicU64::new(0);

pub struct RangeList {
    pub serial: u64,
    pub span: Span,
    pub grouping: Grouping,
    pub profile: RangeProfile,
}

/// The rows of a list that match the search, in the chosen order.
pub struct RangeTable {
    pub list: Arc<Computed<RangeList>>,
    pub sort: Sort<RangeOrder>,
    pub rows: Vec<RangeRow>,
}

pub struct ChosenRange {
    pub row: RangeRow,
    pub breakdown: RangeBreakdown,
}

impl RangeList {
    pub fn new(analysis: &Analysis, span: Span, grouping: Grouping) -> Self {
        Self {
            serial: LIST_COUNT.fetch_add(1, Ordering::Relaxed),
            span,
            grouping,
            profile: range_profile(analysis, span, grouping),
        }
    }
}

impl RangeTable {
    pub fn new(
        list: Arc<Computed<RangeList>>,
        query: &str,
        sort: Option<Sort<RangeOrder>>,
    ) -> Self {
        let mut rows = list.value.profile.rows.clone();
        let sort = sort.unwrap_or_else(|| most_telling_order(&rows));

        let accepts = NameFilter::test_for(query);
        rows.retain(|row| accepts(&row.name, &row.name));
        sort_rows(&mut rows, sort);

        Self { list, sort, rows }
    }

    /// Takes the first row where the chosen one is not in the list.
    pub fn break_down(&self, chosen: Option<&RangeName>) -> Option<ChosenRange> {
        let Computed {
            analysis,
            value: list,
        } = &*self.list;
        let rows = &self.rows;

        let is_chosen = |row: &&RangeRow| {
            chosen.is_some_and(|chosen| {
                chosen.name == row.name && chosen.program == analysis.programs[row.program].key
            })
        };
        let row = rows.iter().find(is_chosen).or(rows.first())?;

        let is_wanted = |group| group == row.group;
        let mut found = range_breakdown(analysis, row.program, list.span, list.grouping, is_wanted);
        Some(ChosenRange {
            row: row.clone(),
            breakdown: found.pop()?,
        })
    }
}

/// Operators nest so deeply that by whole time the first rows would be wrappers of one another.
fn most_telling_order(rows: &[RangeRow]) -> Sort<RangeOrder> {
    let by = if rows.iter().all(|row| row.total.count() == 0) {
        RangeOrder::CpuTime
    } else if rows.iter().any(|row| row.is_operator) {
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
