//! Times that are possible but suspect. They are kept, and pointed out.

use rustc_hash::FxHashMap;

use crate::model::{MILLISECOND, MINUTE, Ns, Source, Track, TrackKind, WarningKind};
use crate::text::duration;

/// Profilers map GPU time to the host's only to within microseconds.
const CLOCK_SLACK: Ns = MILLISECOND;
const SAMPLED_PER_ROW: usize = 256;
const FEWEST_COVERED: usize = 100;

pub fn point_out(source: &mut Source) {
    // Joining every kernel to its call takes time and memory, so a sample decides whether to.
    if disagreement(&waits(source, SAMPLED_PER_ROW)).is_some()
        && let Some((count, how)) = disagreement(&waits(source, usize::MAX))
    {
        source.warnings.add_many(WarningKind::ClocksDisagree, count as u64, || format!("Kernels start {how} their launch, so its GPU and CPU clocks disagree, and no launch waits are summed up"));
    }
    let overlong = source
        .tracks
        .iter()
        .filter(|track| track.is_work())
        .map(overlong_in)
        .sum::<usize>();
    source.warnings.add_many(WarningKind::Overlong, overlong as u64, || {
        format!("A kernel covers over {FEWEST_COVERED} later ones of its own stream. Its end may be stamped late, which inflates sums and time busy")
    });
}

/// How many kernels show it, and how.
fn disagreement(waits: &[Ns]) -> Option<(usize, String)> {
    match *waits.iter().min()? {
        least if least < -CLOCK_SLACK => Some((
            waits.iter().filter(|&&wait| wait < -CLOCK_SLACK).count(),
            format!("up to {} before", duration(-least)),
        )),
        least if least > 10 * MINUTE => {
            Some((waits.len(), format!("at least {} after", duration(least))))
        }
        _ => None,
    }
}

/// From the start of each call to that of its kernel, for about `most` of each row.
fn waits(source: &Source, most: usize) -> Vec<Ns> {
    let (mut starts, mut calls) = (
        FxHashMap::<_, Vec<Ns>>::default(),
        FxHashMap::<_, Ns>::default(),
    );
    let is_one_process = |track: &&Track| {
        track
            .key
            .process
            .is_some_and(|process| !source.processes[process].is_mixed)
    };
    let rows = |is_chosen: fn(&&Track) -> bool| {
        source
            .tracks
            .iter()
            .filter(is_one_process)
            .filter(is_chosen)
            .flat_map(|track| track.rows().iter().map(|row| (track.key.process, row)))
    };
    for (process, row) in rows(|track| track.is_work()) {
        for index in (0..row.len())
            .step_by(row.len() / most + 1)
            .filter(|&index| row.correlation(index) != 0)
        {
            starts
                .entry((process, row.correlation(index)))
                .or_default()
                .push(row.span(index).start);
        }
    }
    for (process, row) in rows(|track| matches!(track.key.kind, TrackKind::Calls { .. })) {
        for (index, id) in row
            .correlations()
            .enumerate()
            .filter(|&(_, id)| starts.contains_key(&(process, id)))
        {
            let start = row.span(index).start;
            calls
                .entry((process, id))
                .and_modify(|first| *first = start.min(*first))
                .or_insert(start);
        }
    }
    calls
        .iter()
        .flat_map(|(key, call)| starts[key].iter().map(move |start| start - call))
        .collect()
}

fn overlong_in(track: &Track) -> usize {
    // What such a kernel covers lands in the next few rows.
    let rows = &track.rows()[..track.rows().len().min(4)];
    let spans = rows
        .iter()
        .filter(|_| rows.len() > 1)
        .flat_map(|row| row.spans().iter())
        .filter(|span| span.duration() > MILLISECOND);
    spans
        .filter(|&span| {
            rows.iter()
                .map(|row| row.spans().touching(span).len())
                .sum::<usize>()
                > 1 + FEWEST_COVERED
        })
        .count()
}
