//! Walks over the rows of one table that a query's conditions leave.
//!
//! Events lie in the rows of tracks and samples in counters, which are both called *series* here.
//! The starts and the ends of a series both ascend, so a bound on either is one search.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashMap;

use super::catalog::Catalog;
use super::tables::Table;
use crate::model::{ArgumentReader, EventKind, Intervals, Ns, TrackKind, TrackRef, search_from};

/// What is known of the wanted rows. It may let through more, since SQLite checks each again.
#[derive(Clone)]
pub struct Bounds {
    pub start: RangeInclusive<Ns>,
    pub end: RangeInclusive<Ns>,
    pub id: Option<i64>,
}

impl Default for Bounds {
    fn default() -> Self {
        Self {
            start: Ns::MIN..=Ns::MAX,
            end: Ns::MIN..=Ns::MAX,
            id: None,
        }
    }
}

pub struct Scan<'a> {
    pub catalog: &'a Catalog,
    pub table: Table,
    bounds: Bounds,
    /// The series that come after the present one.
    later_series: Range<usize>,
    /// A position in the catalog's rows, or for samples in its counters.
    pub series: usize,
    /// The first of these is the present event or sample.
    positions: Range<usize>,
    /// The present event's arguments that are still to come, with the present one last.
    arguments: Vec<(String, String)>,
    readers: FxHashMap<TrackRef, ArgumentReader<'a>>,
}

impl<'a> Scan<'a> {
    /// It has no rows until it is started.
    pub fn new(catalog: &'a Catalog, table: Table) -> Self {
        Self {
            catalog,
            table,
            bounds: Bounds::default(),
            later_series: 0..0,
            series: 0,
            positions: 0..0,
            arguments: Vec::new(),
            readers: FxHashMap::default(),
        }
    }

    pub fn start(&mut self, bounds: Bounds) {
        self.later_series = match (self.table, bounds.id) {
            (Table::Samples, _) => 0..self.catalog.counters.len(),
            (_, None) => 0..self.catalog.rows.len(),
            (_, Some(id)) => match self.catalog.locate(id) {
                Some((row, _)) => row..row + 1,
                None => 0..0,
            },
        };
        self.bounds = bounds;
        self.positions = 0..0;
        self.settle();
    }

    pub fn is_done(&self) -> bool {
        self.positions.is_empty()
    }

    pub fn position(&self) -> usize {
        self.positions.start
    }

    /// Only the table of arguments has one.
    pub fn argument(&self) -> Option<&(String, String)> {
        self.arguments.last()
    }

    /// Tells the present row from all others of the table.
    pub fn row_id(&self) -> i64 {
        const SERIES_SHIFT: u32 = 44;
        const POSITION_SHIFT: u32 = 12;

        let series = (self.series as i64) << SERIES_SHIFT;
        let position = (self.position() as i64) << POSITION_SHIFT;
        (series | position).wrapping_add(self.arguments.len() as i64)
    }

    pub fn advance(&mut self) {
        self.arguments.pop();
        if self.arguments.is_empty() {
            self.positions.start += 1;
            self.settle();
        }
    }

    /// Moves on to the first row of the table at or after the present place.
    fn settle(&mut self) {
        loop {
            while !self.positions.is_empty() {
                if self.takes_present() {
                    return;
                }
                self.positions.start += 1;
            }

            let Some(series) = self.later_series.next() else {
                return;
            };
            self.series = series;
            self.positions = self.positions_in_series();
        }
    }

    fn takes_present(&mut self) -> bool {
        if self.table == Table::Samples {
            return true;
        }

        let timeline = &self.catalog.analysis.timeline;
        let row = &self.catalog.rows[self.series];
        let events = self.catalog.events_of(row);
        if let Some(kind) = self.table.event_kind() {
            let type_id = events.type_id(self.position());
            return timeline.source(row.track.source).event_type(type_id).kind == kind;
        }

        let id = events.arguments(self.position());
        let known = self.readers.entry(row.track);
        let reader = known.or_insert_with(|| timeline.track(row.track).arguments().reader());

        let list = reader.list(id).iter();
        self.arguments = list.map(|it| (it.key.into(), it.value.into())).collect();
        self.arguments.reverse();
        !self.arguments.is_empty()
    }

    fn positions_in_series(&self) -> Range<usize> {
        let timeline = &self.catalog.analysis.timeline;
        if self.table == Table::Samples {
            let counter = self.catalog.counters[self.series].counter;
            let holds = &timeline.counter(counter).holds;
            return self.positions_within(holds, timeline.offset(counter.source));
        }

        let row = &self.catalog.rows[self.series];
        let track = timeline.track(row.track);
        let may_have_rows = match self.table.event_kind() {
            Some(kind) => holds(track.key.kind, kind),
            None => !track.arguments().is_empty(),
        };
        if !may_have_rows {
            return 0..0;
        }

        // An event that is asked for by its id is given wherever it lies, so that a kernel in the
        // range leads to a call from before it.
        if let Some((_, position)) = self.bounds.id.and_then(|id| self.catalog.locate(id)) {
            return position..position + 1;
        }
        let spans = self.catalog.events_of(row).spans();
        self.positions_within(spans, timeline.offset(row.track.source))
    }

    fn positions_within(&self, spans: &Intervals, offset: Ns) -> Range<usize> {
        let count_below = |is_below: &dyn Fn(Ns, Ns) -> bool| {
            search_from(0, spans.len(), |position| {
                let span = spans.get(position).shifted(offset);
                is_below(span.start, span.end)
            })
        };

        let Bounds { start, end, .. } = &self.bounds;
        let first = count_below(&|from, to| from < *start.start() || to < *end.start());
        let after_last = count_below(&|from, to| from <= *start.end() && to <= *end.end());

        let in_range = spans.touching(self.catalog.range.shifted(-offset));
        first.max(in_range.start)..after_last.min(in_range.end)
    }
}

fn holds(track: TrackKind, kind: EventKind) -> bool {
    match track {
        TrackKind::Work(_) => matches!(kind, EventKind::Kernel | EventKind::Graph),
        TrackKind::Transfers(_) => matches!(kind, EventKind::Copy | EventKind::Memset),
        TrackKind::Ranges { .. } => kind == EventKind::Range,
        TrackKind::Calls { .. } => kind == EventKind::Call,
        TrackKind::Turns { .. } => false,
    }
}
