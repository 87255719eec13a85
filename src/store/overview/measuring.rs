//! Measures, in each step, how long each track and process was busy, and who had a GPU alone.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::grid::Grid;
use crate::model::{
    Intervals, Ns, SourceGpuId, SourceProcessId, Span, TrackKey, TrackKind, for_each_edge,
};
use crate::store::block_figures::{GpuState, Measure, Series};

/// `tracks` has the time in which each had any event in flight.
pub fn measure(tracks: &[(TrackKey, Intervals)], grid: Grid) -> Vec<Series> {
    let mut meter = Meter {
        grid,
        times: FxHashMap::default(),
    };
    let mut gpus = BTreeMap::<SourceGpuId, GpuTracks>::new();

    for (key, busy) in tracks {
        match (key.kind, key.gpu, key.process) {
            (TrackKind::Turns { .. }, Some(gpu), _) => {
                gpus.entry(gpu).or_default().turns.push((*key, busy));
            }
            (TrackKind::Work(_), Some(gpu), Some(process)) => {
                let work = &mut gpus.entry(gpu).or_default().work;
                work.entry(process).or_default().push(busy);
                meter.add(Measure::Track(*key), busy.iter());
            }
            _ => meter.add(Measure::Track(*key), busy.iter()),
        }
    }

    for (gpu, tracks) in gpus {
        meter.add_gpu(gpu, tracks);
    }
    meter.into_series()
}

#[derive(Default)]
struct GpuTracks<'a> {
    work: BTreeMap<SourceProcessId, Vec<&'a Intervals>>,
    turns: Vec<(TrackKey, &'a Intervals)>,
}

struct Meter {
    grid: Grid,
    times: FxHashMap<Measure, Vec<Ns>>,
}

impl Meter {
    #[inline]
    fn add(&mut self, measure: Measure, spans: impl IntoIterator<Item = Span>) {
        let grid = self.grid;
        let times = self.times.entry(measure);
        let times = times.or_insert_with(|| vec![0; grid.step_count]);

        for span in spans {
            grid.divide(span, |position, part| times[position] += part.duration());
        }
    }

    fn add_gpu(&mut self, gpu: SourceGpuId, tracks: GpuTracks) {
        let mut processes = Vec::new();
        let mut busy_by_process = Vec::new();
        for (process, streams) in tracks.work {
            let busy = Intervals::any_of(streams);
            self.add(Measure::Busy(gpu, process), busy.iter());
            processes.push(process);
            busy_by_process.push(busy);
        }

        // The sets of the walk are first the processes, and then the tracks of turns.
        let mut sets: Vec<&Intervals> = busy_by_process.iter().collect();
        sets.extend(tracks.turns.iter().map(|&(_, turns)| turns));

        let mut in_flight = InFlight::default();
        let mut holders: Vec<TrackKey> = Vec::new();
        let mut since = Ns::MIN;
        for_each_edge(&sets, Span::ALL, |edge| {
            let span = Span::new(since, edge.time);
            since = edge.time;
            self.add_state(gpu, in_flight.state(&processes), &holders, span);

            match edge.set.checked_sub(processes.len()) {
                None => in_flight.change(edge.set, edge.is_start),
                Some(track) if edge.is_start => holders.push(tracks.turns[track].0),
                Some(track) => holders.retain(|&key| key != tracks.turns[track].0),
            }
        });
    }

    #[inline]
    fn add_state(&mut self, gpu: SourceGpuId, state: GpuState, holders: &[TrackKey], span: Span) {
        // Idle time is what the other states leave.
        if state != GpuState::Idle {
            self.add(Measure::Gpu(gpu, state), [span]);
        }
        for &track in holders {
            self.add(Measure::Turns(track, state), [span]);
        }
    }

    /// Leaves out the empty steps at both ends of each series.
    fn into_series(self) -> Vec<Series> {
        let mut all = Vec::new();
        for (measure, times) in self.times {
            let has_time = |&time: &Ns| time > 0;
            let first = times.iter().position(has_time);
            let last = times.iter().rposition(has_time);

            if let (Some(first), Some(last)) = (first, last) {
                all.push(Series {
                    measure,
                    start: self.grid.span_of(first).start,
                    step: self.grid.step(),
                    times: times[first..=last].to_vec(),
                });
            }
        }

        all.sort_by_key(|series| series.measure);
        all
    }
}

/// The processes with work in flight, by their positions in a list.
#[derive(Default)]
struct InFlight {
    count: isize,
    /// The XOR of their positions. Where there is just one, this is its position.
    sole_position: usize,
}

impl InFlight {
    fn change(&mut self, position: usize, is_start: bool) {
        self.count += if is_start { 1 } else { -1 };
        self.sole_position ^= position;
    }

    fn state(&self, processes: &[SourceProcessId]) -> GpuState {
        match self.count {
            0 => GpuState::Idle,
            1 => GpuState::Alone(processes[self.sole_position]),
            _ => GpuState::Overlap,
        }
    }
}
