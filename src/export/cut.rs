//! Cuts a source down to a range.
//!
//! Figures over a range rest on a little of what lies outside it: the calls that launched its kernels, the turns next
//! to it, and who was traced at all. An extract that will be opened again keeps those.

use rustc_hash::FxHashSet;

use crate::harmonize::{Process, Timeline};
use crate::model::{
    Counter, EARLIEST_TIME, Extract, MpsStanding, Ns, OriginalProcess, ProcessKey, Row, Source,
    SourceId, Span, TIME_LIMIT, Track, TrackKind,
};

/// What to keep from outside the range.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    None,
    ForReopening,
}

/// A process's index in its source, and a correlation id.
type Launch = (Option<crate::model::SourceProcessId>, u32);

/// `range` is on the timeline's clock. Tracks and counters keep their indexes, so some come out empty.
pub fn cut(timeline: &Timeline, id: SourceId, range: Span, context: Context) -> Source {
    let source = timeline.source(id);
    let window = range.shifted(-timeline.offset(id));
    let extract = describe_original(timeline, id, window);

    // Who was an MPS client in the range follows from the lines before it.
    if !source.mps_records.is_empty() {
        let mut whole = source.clone();
        whole.coverage.extract = Some(extract);
        return whole;
    }

    let launches = if context == Context::ForReopening {
        launches_in(source, window)
    } else {
        FxHashSet::default()
    };
    let tracks = source
        .tracks
        .iter()
        .map(|track| cut_track(track, window, context, &launches))
        .collect();
    let counters = source
        .counters
        .iter()
        .map(|counter| cut_counter(counter, window))
        .collect();

    let mut part = source.with_tracks_and_counters(tracks, counters);
    part.scenario = None;
    part.coverage.kept = Some(clamped(window, source.covered_span()));
    part.coverage.extract = Some(extract);

    // A monitor's sighting of a process is evidence for traces at other times too.
    if source.is_recording() || !source.is_log() {
        forget_bystanders(&mut part, window);
    }
    part
}

fn clamped(span: Span, to: Span) -> Span {
    Span::new(
        span.start.clamp(to.start, to.end),
        span.end.clamp(to.start, to.end),
    )
}

fn launches_in(source: &Source, window: Span) -> FxHashSet<Launch> {
    let mut launches = FxHashSet::default();
    for track in source
        .tracks
        .iter()
        .filter(|track| track.key.kind.stream().is_some())
    {
        for row in track.rows() {
            for position in row.spans().touching(window) {
                let correlation = row.correlation(position);
                if correlation != 0 {
                    launches.insert((track.key.process, correlation));
                }
            }
        }
    }
    launches
}

fn cut_track(track: &Track, window: Span, context: Context, launches: &FxHashSet<Launch>) -> Track {
    let mut rows = Vec::new();
    for row in track.rows() {
        let inside = row.spans().touching(window);
        let count = row.len();

        let part = match (track.key.kind, context) {
            (TrackKind::Calls { .. }, Context::ForReopening) => {
                let is_launch =
                    |index: usize| launches.contains(&(track.key.process, row.correlation(index)));
                part_of(
                    row,
                    (0..count).filter(|&index| inside.contains(&index) || is_launch(index)),
                )
            }
            (TrackKind::Turns { .. }, Context::ForReopening) => part_of(
                row,
                inside.start.saturating_sub(1)..count.min(inside.end + 1),
            ),
            _ => part_of(row, inside),
        };
        if !part.is_empty() {
            rows.push(part);
        }
    }
    track.with_rows(rows)
}

fn part_of(row: &Row, indexes: impl Iterator<Item = usize>) -> Row {
    let mut part = Row::default();
    for index in indexes {
        part.push(row.event(index));
    }
    part
}

fn cut_counter(counter: &Counter, window: Span) -> Counter {
    let samples = counter
        .holds
        .touching(window)
        .map(|index| (counter.holds.get(index), counter.values[index]));
    Counter::with_holds(counter.info.clone(), samples.collect())
}

/// Traced processes and MPS clients stay, since findings count them.
fn forget_bystanders(source: &mut Source, window: Span) {
    for process in &mut source.processes {
        process.seen.take_if(|seen| {
            let is_client = matches!(seen.mps, Some(MpsStanding::Client(_)));
            !(seen.lifetime.meets(window) || seen.is_traced || is_client)
        });
    }
}

fn describe_original(timeline: &Timeline, id: SourceId, window: Span) -> Extract {
    let source = timeline.source(id);
    let earlier_range = source
        .coverage
        .extract
        .as_ref()
        .map(|extract| extract.range);
    let range = clamped(
        window,
        earlier_range.unwrap_or(Span::new(EARLIEST_TIME, TIME_LIMIT)),
    );

    let all_processes = timeline.gpus.iter().flat_map(|gpu| &gpu.processes);
    let own_processes = all_processes.filter(|process| process.source() == id);
    let processes = own_processes
        .filter_map(|process| describe_process(timeline, process, window))
        .collect();
    Extract {
        range,
        processes,
        traced_pids: source.traced_pids(),
    }
}

/// Gives nothing for a process with no event on a GPU.
fn describe_process(
    timeline: &Timeline,
    process: &Process,
    window: Span,
) -> Option<OriginalProcess> {
    let ProcessKey::Traced {
        source,
        process: index,
    } = process.key
    else {
        return None;
    };
    let tracks = || process.tracks.iter().map(|&track| timeline.track(track));
    let earlier = process.original.as_ref();

    let contexts = process
        .turns
        .tracks
        .iter()
        .map(|&track| timeline.track(track).key.kind)
        .collect();
    let work_rows = tracks()
        .filter(|track| track.is_work())
        .flat_map(|track| track.rows());
    let earlier_work_end = work_rows
        .filter_map(|row| last_end_before(row, window))
        .max();

    Some(OriginalProcess {
        process: index,
        gpu: tracks()
            .find_map(|track| track.key.gpu)
            .or(earlier.map(|earlier| earlier.gpu))?,
        bounds: process.gpu_bounds?.shifted(-timeline.offset(source)),
        earlier_work_end: earlier_work_end.or(earlier.and_then(|earlier| earlier.earlier_work_end)),
        contexts,
    })
}

fn last_end_before(row: &Row, window: Span) -> Option<Ns> {
    let last = row.spans().touching(window).start.checked_sub(1)?;
    Some(row.span(last).end)
}
