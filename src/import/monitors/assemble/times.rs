//! Gives each row of a monitor's log its time, and sets the source's clock to match.

use rustc_hash::{FxHashMap, FxHashSet};

use super::gpus::GpuDescriptions;
use super::row::MonitorRow;
use crate::import::error::Cause;
use crate::import::monitors::warning::MonitorWarning;
use crate::import::parse::timestamp::{DateOrder, Timestamp};
use crate::model::{Clock, MINUTE, Ns, SECOND, SourceBuilder, SourceGpuId};

/// The year 2000. An earlier time is a time of day alone, or from a clock that was never set.
const EARLIEST_DATE: Ns = 946_684_800 * SECOND;

/// A longer step back is a change of the clock, such as the end of summer time.
const LONGEST_STEP_BACK: Ns = 20 * MINUTE;

/// The time between rounds in a log that does not give it.
const ASSUMED_INTERVAL: Ns = SECOND;

/// Each row's time as written, or nothing if no row has one. Otherwise rows without are removed.
pub fn written(
    rows: &mut Vec<MonitorRow>,
    builder: &mut SourceBuilder,
) -> Result<Option<Vec<Ns>>, Cause> {
    if !rows.iter().any(|row| row.time.is_present()) {
        return Ok(None);
    }

    let order = date_order(rows)?;
    let all_rows = rows.len();
    rows.retain(|row| row.time.read_as(order).is_some());
    builder.count_untimed((all_rows - rows.len()) as u64);

    let timestamps = rows.iter().filter_map(|row| row.time.read_as(order));
    set_clock(timestamps.clone(), builder);

    let times: Vec<_> = timestamps.map(|timestamp| timestamp.time).collect();
    for later in 1..times.len() {
        if times[later] < times[later - 1].saturating_sub(LONGEST_STEP_BACK) {
            let line = rows[later].line;
            builder.warn(MonitorWarning::ClockStepsBack { line });
        }
    }
    Ok(Some(times))
}

/// The order in which more of the dates can be read.
fn date_order(rows: &[MonitorRow]) -> Result<DateOrder, Cause> {
    let count_readable = |order| {
        rows.iter()
            .filter_map(|row| row.time.read_as(order))
            .count()
    };
    let day_first = count_readable(DateOrder::DayFirst);
    let month_first = count_readable(DateOrder::MonthFirst);

    if day_first == month_first
        && let Some(row) = rows.iter().find(|row| row.time.depends_on_order())
    {
        return Err(Cause::AmbiguousDate { line: row.line });
    }

    if month_first > day_first {
        Ok(DateOrder::MonthFirst)
    } else {
        Ok(DateOrder::DayFirst)
    }
}

fn set_clock(timestamps: impl Iterator<Item = Timestamp>, builder: &mut SourceBuilder) {
    let mut has_date = false;
    let mut is_all_utc = true;
    let mut resolution = Ns::MAX;
    for timestamp in timestamps {
        has_date |= timestamp.time >= EARLIEST_DATE;
        is_all_utc &= timestamp.is_utc;
        resolution = resolution.min(timestamp.resolution);
    }

    builder.source.metadata.resolution = resolution;
    if !has_date {
        builder.source.metadata.clock = Clock::Unanchored;
        builder.warn(MonitorWarning::TimesWithoutDate);
    } else if is_all_utc {
        builder.source.metadata.clock = Clock::Utc { anchor: 0 };
    } else {
        builder.source.metadata.clock = Clock::Local;
    }
}

/// Parts the rounds that came faster than their timestamps can show. They share the time up to the
/// next timestamp evenly.
pub fn spread_equal(
    times: &mut [Ns],
    rows: &[MonitorRow],
    gpus: &[Option<SourceGpuId>],
    builder: &mut SourceBuilder,
) {
    let resolution = builder.source.metadata.resolution;
    if resolution < SECOND {
        return;
    }

    let mut first = 0;
    for equal_times in times.chunk_by_mut(|earlier, later| earlier == later) {
        let end = first + equal_times.len();
        let rounds = count_earlier_reports(&rows[first..end], &gpus[first..end]);
        let round_count = rounds.iter().max().map_or(1, |last| last + 1);
        for (time, round) in equal_times.iter_mut().zip(&rounds) {
            *time = time.saturating_add(round * (resolution / round_count));
        }

        let moved = rounds.iter().filter(|&&round| round > 0).count();
        let line = rows[first].line;
        let warning = MonitorWarning::RoundsShareTimestamp { line };
        builder.source.warnings.warn_many(warning, moved as u64);
        first = end;
    }
}

/// For each row, how many of the rows before it are about the same GPU and process.
fn count_earlier_reports(rows: &[MonitorRow], gpus: &[Option<SourceGpuId>]) -> Vec<i64> {
    let mut reports = FxHashMap::default();
    let mut counts = Vec::with_capacity(rows.len());
    for (row, gpu) in rows.iter().zip(gpus) {
        let count = reports.entry((gpu, row.pid())).or_insert(0);
        counts.push(*count);
        *count += 1;
    }
    counts
}

/// Times for a log that has none. A round ends where a GPU or process is reported a second time.
pub fn assumed(
    rows: &[MonitorRow],
    start: Option<Timestamp>,
    gpus: &GpuDescriptions,
    builder: &mut SourceBuilder,
) -> Vec<Ns> {
    let start_time = start.map_or(0, |start| start.time);
    let mut round = 0;
    let mut reported_in_round = FxHashSet::default();
    let mut times = Vec::with_capacity(rows.len());
    for row in rows {
        let subject = (row.gpu, row.pid());
        if !reported_in_round.insert(subject) {
            round += 1;
            reported_in_round = FxHashSet::from_iter([subject]);
        }
        times.push(start_time.saturating_add(round * ASSUMED_INTERVAL));
    }

    builder.source.metadata.resolution = ASSUMED_INTERVAL;
    builder.source.metadata.assumed_interval = Some(ASSUMED_INTERVAL);
    builder.source.metadata.clock = start.map_or(Clock::Unanchored, Timestamp::clock);

    if round == 0 {
        builder.warn(MonitorWarning::SnapshotWithoutTime);
    } else if gpus.any_is_identified() {
        builder.warn(MonitorWarning::RowsWithoutTimes);
    } else {
        builder.warn(MonitorWarning::RowsWithoutTimesOrGpus);
    }
    times
}
