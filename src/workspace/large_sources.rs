//! Chooses and reads the parts of the sources that are too large for memory.
//!
//! All of them have the same span of the timeline in memory, and all in detail or all as overviews.

use std::sync::Arc;

use rayon::prelude::*;

use crate::harmonize::{Sources, Timeline};
use crate::model::{
    DEFAULT_MOST_RECORDS, LargeSource, MOST_RECORDS_AT_ONCE, Ns, OverviewSteps, SourceId, Span,
    cut_into_pieces,
};

/// A view is read in detail if this many like it would fit in memory. The part on show, the one on
/// its way and the tables' own then all do, and one is read in a moment.
const VIEWS_IN_MEMORY: u64 = 8;
/// A command that goes through everything takes pieces of which this many would fit.
const PIECES_IN_MEMORY: u64 = 12;
/// The same for the margin around detail, which is for panning and for the calls of queued kernels.
const MARGINS_IN_MEMORY: u64 = 24;

/// The columns of a wide screen.
pub const USUAL_COLUMNS: usize = 2_048;

/// What is read of the large sources. Times are on the timeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Detail(Span),
    Overview { span: Span, step: Ns },
}

#[derive(Clone)]
pub struct LargeSources {
    sources: Vec<PlacedLarge>,
    bounds: Span,
    lane_count: usize,
    /// How many records the user allows in memory at once.
    pub most_records: u64,
}

#[derive(Clone)]
struct PlacedLarge {
    id: SourceId,
    offset: Ns,
    whole: Arc<dyn LargeSource>,
}

impl PlacedLarge {
    fn on_own_clock(&self, span: Span) -> Span {
        span.shifted_unless_open(-self.offset)
    }
}

/// The most records that a picture draws one by one, where `most_records` are allowed in memory.
pub fn most_records_in_view(most_records: u64) -> u64 {
    most_records / VIEWS_IN_MEMORY
}

impl LargeSources {
    /// Absent where every source is whole.
    pub fn of(timeline: &Timeline) -> Option<Self> {
        let mut sources = Vec::new();
        let mut bounds = Vec::new();
        let mut lane_count = 0;
        let mut most_records = u64::MAX;

        for (&id, placed) in &timeline.sources {
            let source = &placed.source;
            let Some(part) = &source.part else {
                continue;
            };

            sources.push(PlacedLarge {
                id,
                offset: placed.alignment.offset,
                whole: part.whole.clone(),
            });
            bounds.push(placed.bounds());
            lane_count += source.lane_count();
            most_records = most_records.min(part.most_records);
        }

        Some(Self {
            sources,
            bounds: Span::hull_of(bounds)?,
            lane_count,
            most_records,
        })
    }

    /// For work that cannot be done in pieces. It gets more room, unless the user has set a limit.
    pub fn most_at_once(&self) -> u64 {
        match self.most_records {
            DEFAULT_MOST_RECORDS => MOST_RECORDS_AT_ONCE,
            chosen => chosen,
        }
    }

    /// About how many events and samples lie in the span.
    pub fn record_count(&self, span: Span) -> u64 {
        let sources = self.sources.iter();
        let counts = sources.map(|it| it.whole.record_count(it.on_own_clock(span)));
        counts.fold(0, u64::saturating_add)
    }

    pub fn read(&self, reading: Reading) -> Sources {
        let read_one = |large: &PlacedLarge| {
            let whole = large.whole.clone();
            let source = match reading {
                Reading::Detail(span) => whole.detail(large.on_own_clock(span)),
                Reading::Overview { span, step } => whole.overview(large.on_own_clock(span), step),
            };
            (large.id, Arc::new(source))
        };
        self.sources.par_iter().map(read_one).collect()
    }

    /// Pieces that fill the range, each of which is soon read.
    pub fn pieces(&self, range: Span) -> Vec<Span> {
        let most = (self.most_records / PIECES_IN_MEMORY).max(1);
        cut_into_pieces(range, most, |span| self.record_count(span))
    }

    pub fn fits_in_view(&self, span: Span) -> bool {
        self.record_count(span) <= most_records_in_view(self.most_records)
    }

    /// The longest span around an instant that a view has in detail.
    pub fn longest_view_around(&self, time: Ns) -> Span {
        let most = most_records_in_view(self.most_records);
        self.widened(Span::new(time, time), most)
    }

    /// The detail of a span, with a margin on each side.
    pub fn detail_around(&self, span: Span) -> Reading {
        if span == Span::ALL {
            return Reading::Detail(span);
        }

        let most = self.record_count(span) + self.most_records / MARGINS_IN_MEMORY;
        Reading::Detail(self.widened(span, most))
    }

    /// As wide as it can be, equally on both sides, with no more than `most` records.
    fn widened(&self, span: Span, most: u64) -> Span {
        let paddings = Span::new(0, span.closed_at(self.bounds).hull(self.bounds).duration());
        let mut fitting = paddings.start;
        let mut excessive = paddings.end.saturating_add(1);

        while fitting + 1 < excessive {
            let middle = fitting.midpoint(excessive);
            if self.record_count(span.padded(middle)) <= most {
                fitting = middle;
            } else {
                excessive = middle;
            }
        }
        span.padded(fitting)
    }

    /// An overview of `span` that is fine enough for a view of `view` in so many columns.
    pub fn overview(&self, span: Span, view: Span, columns: usize) -> Reading {
        let most_steps = OverviewSteps::most_for(self.lane_count) as u64;
        let for_lanes = span.clipped(self.bounds).duration() as u64 / most_steps;
        let for_view = view.duration() as u64 / (columns as u64).max(1);

        let shortest = for_lanes.max(for_view).min(self.bounds.duration() as u64);
        Reading::Overview {
            span,
            step: shortest.next_power_of_two() as Ns,
        }
    }

    /// The cheapest reading. It has no records, and all the warnings so far.
    pub fn warnings_alone(&self) -> Reading {
        self.overview(Span::default(), Span::ALL, 1)
    }

    pub fn overview_of_all(&self) -> Reading {
        self.overview(Span::ALL, self.bounds, USUAL_COLUMNS)
    }

    /// What a picture of the view needs. Where an overview would hide the overlap, it is worth
    /// all the memory that is allowed.
    pub fn reading_for_picture(&self, timeline: &Timeline, view: Span, columns: usize) -> Reading {
        let mut gpus = timeline.gpus.iter();
        let hides_overlap = gpus.any(|gpu| timeline.hides_overlap_on(gpu));
        let is_worth_memory = hides_overlap && self.record_count(view) <= self.most_records;

        if self.fits_in_view(view) || is_worth_memory {
            Reading::Detail(view)
        } else {
            self.overview(view, view, columns)
        }
    }

    /// What a window needs for its view, unless the timeline has that already.
    pub fn reading_for_window(&self, timeline: &Timeline, view: Span) -> Option<Reading> {
        let in_memory = timeline.span_in_memory.unwrap_or(Span::ALL);
        let has_view = in_memory.encloses(view);

        let steps = timeline.overview_steps;
        if has_view && steps.is_none() {
            return None;
        }
        if self.fits_in_view(view) {
            return Some(self.detail_around(view));
        }

        let wanted = self.overview(view.padded(view.duration()), view, USUAL_COLUMNS);
        match (steps, wanted) {
            (Some(steps), Reading::Overview { step, .. }) if has_view && steps.length <= step => {
                None
            }
            _ => Some(wanted),
        }
    }
}
