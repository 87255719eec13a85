//! When each process and each GPU had kernels or graphs in flight. Rows overlap, so their totals cannot just be added.

use std::sync::Arc;

use rayon::prelude::*;

use super::sweep::sweep;
use crate::harmonize::{Gpu, Timeline};
use crate::model::{Intervals, Span, TrackKind, TrackRef};

#[derive(Default)]
pub struct GpuActivity {
    /// Parallel to the GPU's processes.
    pub processes: Vec<Arc<Intervals>>,
    pub busy: Arc<Intervals>,
    /// Two or more processes.
    pub overlap: Intervals,
    /// Exactly one process.
    pub alone: Arc<Intervals>,
    /// Whose each interval of `alone` is. One entry stands for all where only one process has work.
    owners: Vec<u32>,
}

impl GpuActivity {
    pub(super) fn new(timeline: &Timeline, gpu: &Gpu) -> Self {
        let is_work = |kind| matches!(kind, TrackKind::Work(_));
        let processes: Vec<_> =
            gpu.processes.par_iter().map(|process| Arc::new(union_of(timeline, &process.tracks, is_work))).collect();
        let working: Vec<_> = (0..processes.len()).filter(|&process| !processes[process].is_empty()).collect();
        if let [only] = working[..] {
            let busy = processes[only].clone();
            return Self {
                processes,
                alone: busy.clone(),
                busy,
                overlap: Intervals::default(),
                owners: vec![only as u32],
            };
        }
        let union = || Intervals::union(&processes.iter().map(|busy| (&**busy, 0)).collect::<Vec<_>>());
        let (mut overlap, mut alone, mut owners) = (Intervals::default(), Intervals::default(), Vec::new());
        let (busy, ()) = rayon::join(union, || {
            sweep(&processes, Span::ALL, |span, active| match *active {
                [only] => {
                    alone.push(span);
                    owners.push(only as u32);
                }
                _ => overlap.cover(span),
            });
        });
        Self { processes, busy: Arc::new(busy), overlap, alone: Arc::new(alone), owners }
    }

    /// The process that ran in an interval of `alone`.
    pub fn owner(&self, interval: usize) -> usize {
        self.owners[interval.min(self.owners.len() - 1)] as usize
    }

    pub fn has_work(&self) -> bool {
        !self.busy.is_empty()
    }
}

/// The time in which any of the chosen tracks has an event, on the timeline's clock.
pub(super) fn union_of(timeline: &Timeline, tracks: &[TrackRef], is_chosen: impl Fn(TrackKind) -> bool) -> Intervals {
    let chosen = tracks.iter().filter(|&&track| is_chosen(timeline.track(track).key.kind));
    let rows = chosen.flat_map(|&track| {
        timeline.track(track).rows.iter().map(move |row| (&row.spans, timeline.offset(track.source)))
    });
    Intervals::union(&rows.collect::<Vec<_>>())
}
