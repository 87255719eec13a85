//! Cuts a source down to a range, which makes it an extract.
//!
//! Figures over a range rest on a little of what lies outside it: the calls that launched its
//! kernels and the ranges around those, the turns next to it, and who was traced at all.
//! An extract that will be opened again
//! keeps those too, so that it gives the figures of its original.
//!
//! ```text
//! range                    |--------------------|
//! kernels      ....     ######   ####   ####  #####    ....         # is kept
//! calls       .       #        #      #     #         .
//! turns      ...  ####  ######   ####   ####  #####  ####  ....
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::harmonize::{Process, Timeline};
use crate::model::{
    Counter, Extract, NO_CORRELATION, Ns, OriginalProcess, ProcessKey, Row, SeenMembership, Source,
    SourceId, SourceProcessId, Span, Track, TrackKind,
};

/// What to keep from outside the range.
#[derive(Clone, Copy, PartialEq)]
pub enum Surroundings {
    Dropped,
    KeptForReopening,
}

/// Ties work on a GPU to the call that launched it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LaunchKey {
    process: Option<SourceProcessId>,
    correlation: u32,
}

struct KeptLaunches {
    keys: FxHashSet<LaunchKey>,
    /// For each process, when the calls of those launches began, in order.
    call_starts: BTreeMap<Option<SourceProcessId>, Vec<Ns>>,
}

impl KeptLaunches {
    fn has_call_in(&self, process: Option<SourceProcessId>, span: Span) -> bool {
        let starts = self
            .call_starts
            .get(&process)
            .map_or(&[][..], Vec::as_slice);
        let first = starts.partition_point(|&start| start < span.start);
        starts.get(first).is_some_and(|&start| start < span.end)
    }
}

/// `range` is on the timeline's clock. Tracks and counters keep their ids, so some come out empty.
pub fn cut(timeline: &Timeline, id: SourceId, range: Span, surroundings: Surroundings) -> Source {
    let source = timeline.source(id);

    // From here on, times are on the source's own clock.
    let range = range.shifted(-timeline.offset(id));
    let original = describe_original(timeline, id, range);

    // An MPS log stays whole: who was a client in the range follows from the lines before it.
    let mut extract = if source.mps_records.is_empty() {
        part_in(source, range, surroundings)
    } else {
        source.clone()
    };
    extract.coverage.extract = Some(original);

    // The detail of a large source has all that the extract needs. An overview is cut when saved.
    if !source.is_overview() {
        extract.part = None;
    }

    // A monitor's sighting of a process is evidence for traces at other times too.
    let is_monitor_log = source.is_log() && !source.is_recording();
    if source.mps_records.is_empty() && !is_monitor_log {
        forget_bystanders(&mut extract, range);
    }
    extract
}

fn part_in(source: &Source, range: Span, surroundings: Surroundings) -> Source {
    let launches = match surroundings {
        Surroundings::KeptForReopening => launches_in(source, range),
        Surroundings::Dropped => FxHashSet::default(),
    };

    let launches = KeptLaunches {
        call_starts: call_starts(source, &launches),
        keys: launches,
    };

    let tracks = source.tracks.iter();
    let tracks = tracks.map(|track| cut_track(track, range, surroundings, &launches));
    let counters = source.counters.iter();
    let counters = counters.map(|counter| cut_counter(counter, range));

    let mut part = source.with_tracks_and_counters(tracks.collect(), counters.collect());
    part.coverage.kept = Some(clamped(range, source.covered_span()));
    // A scenario describes the whole simulation, and not a part of it.
    part.metadata.scenario = None;
    part
}

/// Unlike [`Span::clipped`], the result lies within `limits` even where the two do not meet.
fn clamped(span: Span, limits: Span) -> Span {
    let clamp = |time: Ns| time.clamp(limits.start, limits.end);
    Span::new(clamp(span.start), clamp(span.end))
}

/// The launches of the kernels and copies that reach into the range.
fn launches_in(source: &Source, range: Span) -> FxHashSet<LaunchKey> {
    let mut launches = FxHashSet::default();

    let is_stream = |track: &&Track| track.is_of_stream();
    for track in source.tracks.iter().filter(is_stream) {
        for row in track.rows() {
            for position in row.spans().touching(range) {
                let launch = launch_key(track, row, position);
                if launch.correlation != NO_CORRELATION {
                    launches.insert(launch);
                }
            }
        }
    }
    launches
}

fn call_starts(
    source: &Source,
    launches: &FxHashSet<LaunchKey>,
) -> BTreeMap<Option<SourceProcessId>, Vec<Ns>> {
    let mut by_process = BTreeMap::<_, Vec<Ns>>::new();

    let has_calls = |track: &&Track| track.is_calls();
    for track in source.tracks.iter().filter(has_calls) {
        let starts = by_process.entry(track.key.process).or_default();
        for row in track.rows() {
            let is_kept = |&position: &usize| launches.contains(&launch_key(track, row, position));
            starts.extend(
                (0..row.len())
                    .filter(is_kept)
                    .map(|position| row.span(position).start),
            );
        }
        starts.sort_unstable();
    }
    by_process
}

fn launch_key(track: &Track, row: &Row, position: usize) -> LaunchKey {
    LaunchKey {
        process: track.key.process,
        correlation: row.correlation(position),
    }
}

fn cut_track(
    track: &Track,
    range: Span,
    surroundings: Surroundings,
    launches: &KeptLaunches,
) -> Track {
    let mut rows = Vec::new();

    for row in track.rows() {
        let inside = row.spans().touching(range);
        let part = match (track.key.kind, surroundings) {
            (TrackKind::Calls { .. }, Surroundings::KeptForReopening) => {
                let is_kept = |&position: &usize| {
                    inside.contains(&position)
                        || launches.keys.contains(&launch_key(track, row, position))
                };
                part_of(row, (0..row.len()).filter(is_kept))
            }
            (TrackKind::Ranges { .. }, Surroundings::KeptForReopening)
                if track.key.gpu.is_none() =>
            {
                let is_kept = |&position: &usize| {
                    inside.contains(&position)
                        || launches.has_call_in(track.key.process, row.span(position))
                };
                part_of(row, (0..row.len()).filter(is_kept))
            }
            (TrackKind::Turns { .. }, Surroundings::KeptForReopening) => {
                let with_neighbours = inside.start.saturating_sub(1)..row.len().min(inside.end + 1);
                part_of(row, with_neighbours)
            }
            _ => part_of(row, inside),
        };

        if !part.is_empty() {
            rows.push(part);
        }
    }
    track.with_rows(rows)
}

fn part_of(row: &Row, positions: impl Iterator<Item = usize>) -> Row {
    let mut part = Row::default();
    for position in positions {
        part.push(row.event(position));
    }
    part
}

fn cut_counter(counter: &Counter, range: Span) -> Counter {
    let positions = counter.holds.touching(range);
    let samples = positions.map(|position| (counter.holds.get(position), counter.values[position]));
    Counter::with_holds(counter.info.clone(), samples.collect())
}

/// Forgets the processes that were seen only outside the range. Traced processes and MPS clients
/// stay, since findings count them.
fn forget_bystanders(source: &mut Source, range: Span) {
    for process in &mut source.processes {
        let Some(seen) = &process.seen else {
            continue;
        };

        let is_client = matches!(seen.mps, Some(SeenMembership::Client(_)));
        let is_kept = seen.lifetime.meets(range) || seen.is_traced || is_client;
        if !is_kept {
            process.seen = None;
        }
    }
}

/// What the extract has to remember of the source.
fn describe_original(timeline: &Timeline, id: SourceId, range: Span) -> Extract {
    let source = timeline.source(id);

    // An extract of an extract cannot reach further than the first.
    let limits = match &source.coverage.extract {
        Some(earlier) => earlier.range,
        None => Span::PLAUSIBLE,
    };

    Extract {
        range: clamped(range, limits),
        processes: describe_processes(timeline, id, range),
        traced_pids: source.traced_pids(),
    }
}

/// The source's traced processes. `range` is on its own clock.
pub fn describe_processes(timeline: &Timeline, id: SourceId, range: Span) -> Vec<OriginalProcess> {
    let mut processes = Vec::new();
    for process in timeline.gpus.iter().flat_map(|gpu| &gpu.processes) {
        if process.source() == id
            && let Some(original) = describe_process(timeline, process, range)
        {
            processes.push(original);
        }
    }
    processes
}

/// Gives nothing for a process with no event on a GPU.
fn describe_process(
    timeline: &Timeline,
    process: &Process,
    range: Span,
) -> Option<OriginalProcess> {
    let ProcessKey::Traced {
        source,
        process: id,
    } = process.key
    else {
        return None;
    };
    let tracks: Vec<&Track> = process
        .tracks
        .iter()
        .map(|&track| timeline.track(track))
        .collect();

    let mut gpu = tracks.iter().find_map(|track| track.key.gpu);
    let mut earlier_work_end = work_end_before(&tracks, range);
    if timeline.source(source).is_overview() {
        earlier_work_end = None;
    }

    let mut has_no_kernels = !tracks.iter().any(|track| track.is_work());

    // If the source is an extract already, it may only remember these.
    if let Some(remembered) = &process.original {
        gpu = gpu.or(Some(remembered.gpu));
        earlier_work_end = earlier_work_end.or(remembered.earlier_work_end);
        has_no_kernels &= remembered.has_no_kernels;
    }

    let turn_tracks = process.turns.tracks.iter();
    let contexts = turn_tracks.map(|&track| timeline.track(track).key.kind);
    Some(OriginalProcess {
        process: id,
        gpu: gpu?,
        bounds: process.gpu_bounds?.shifted(-timeline.offset(source)),
        earlier_work_end,
        has_no_kernels,
        contexts: contexts.collect(),
    })
}

/// When the last kernel or graph that lies wholly before the range ended.
fn work_end_before(tracks: &[&Track], range: Span) -> Option<Ns> {
    let last_end_before = |row: &Row| {
        let last = row.spans().touching(range).start.checked_sub(1)?;
        Some(row.span(last).end)
    };

    let work = tracks.iter().filter(|track| track.is_work());
    work.flat_map(|track| track.rows())
        .filter_map(last_end_before)
        .max()
}
