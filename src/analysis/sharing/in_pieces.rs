//! The verdict on a GPU whose work is too much for memory, from one piece of time after another.
//!
//! Each piece has a timeline of its own, so processes go by their keys here.

use std::collections::{BTreeMap, BTreeSet};

use super::gpu::Sharing;
use super::judge_gpu::{judge, survey};
use super::pair::Pair;
use super::situation::{SharedTimes, Situation};
use super::untraced::{Untraced, UntracedNeighbour};
use super::verdict::Verdict;
use crate::analysis::activity::GpuActivity;
use crate::analysis::overlaps::PairsLeftOut;
use crate::harmonize::{Gpu, ProcessId, Timeline};
use crate::model::{Ns, ProcessKey, Span};

#[derive(Default)]
pub struct SharingInPieces {
    working: BTreeSet<ProcessKey>,
    hides_processes: bool,
    pairs: BTreeMap<[ProcessKey; 2], PairInPieces>,
    /// Of the piece that left out most.
    pairs_left_out: Option<PairsLeftOut>,
    neighbours: BTreeMap<ProcessKey, UntracedNeighbour>,
    times: SharedTimes,
}

struct PairInPieces {
    overlap: Ns,
    /// As it was in the piece that says most about it.
    best_judged: Pair,
}

/// One GPU on one timeline.
#[derive(Clone, Copy)]
pub struct GpuOnTimeline<'a> {
    pub timeline: &'a Timeline,
    pub gpu: &'a Gpu,
    pub activity: &'a GpuActivity,
}

impl SharingInPieces {
    /// `whole` is the part of the piece that shares are of.
    pub fn add(&mut self, of: GpuOnTimeline, piece: Span, whole: Span) {
        let key_of = |process: ProcessId| of.gpu.processes[process].key;
        let situation = survey(of.timeline, of.gpu, of.activity, piece);

        self.working
            .extend(situation.working.into_iter().map(key_of));
        self.hides_processes |= situation.hides_processes;
        let left_out = situation.pairs_left_out.map(PairsLeftOut::count);
        self.pairs_left_out = self
            .pairs_left_out
            .max(left_out.map(PairsLeftOut::InPieces));
        self.times.add(of.activity, piece);

        for pair in situation.pairs {
            self.add_pair(pair.overlap.pair.map(key_of), pair);
        }
        for neighbour in Untraced::new(of.gpu, of.activity, whole).neighbours {
            self.add_neighbour(key_of(neighbour.process), neighbour);
        }
    }

    fn add_pair(&mut self, keys: [ProcessKey; 2], pair: Pair) {
        let known = self.pairs.entry(keys).or_insert_with(|| PairInPieces {
            overlap: 0,
            best_judged: pair.clone(),
        });
        known.overlap += pair.overlap.total;

        let weight = |pair: &Pair| (pair.verdict != Verdict::Unknown, pair.overlap.total);
        if weight(&pair) > weight(&known.best_judged) {
            known.best_judged = pair;
        }
    }

    fn add_neighbour(&mut self, key: ProcessKey, neighbour: UntracedNeighbour) {
        let add_to = |known: &mut UntracedNeighbour| {
            known.held += neighbour.held;
            known.held_during_kernels += neighbour.held_during_kernels;
            known.held_during_overlap += neighbour.held_during_overlap;
        };
        self.neighbours
            .entry(key)
            .and_modify(add_to)
            .or_insert(neighbour);
    }

    /// `of` is an overview of all the pieces. It names the processes, and says how much of the work
    /// lies in lost time. Every time that the verdict states is from the pieces.
    pub fn judge(self, of: GpuOnTimeline, range: Span, whole: Span, busy: Ns) -> Sharing {
        let processes = of.gpu.processes.iter_enumerated();
        let ids: BTreeMap<_, _> = processes.map(|(id, it)| (it.key, id)).collect();

        let mut working: Vec<_> = self.working.iter().filter_map(|key| ids.get(key)).collect();
        working.sort();

        let mut pairs = Vec::new();
        for (keys, known) in self.pairs {
            if let [Some(&first), Some(&second)] = keys.map(|key| ids.get(&key)) {
                let mut pair = known.best_judged;
                pair.overlap.pair = [first, second];
                pair.overlap.total = known.overlap;
                pairs.push(pair);
            }
        }
        pairs.sort_by_key(|pair| (-pair.overlap.total, pair.overlap.pair));

        let mut neighbours = Vec::new();
        for (key, neighbour) in self.neighbours {
            if let Some(&process) = ids.get(&key) {
                neighbours.push(UntracedNeighbour {
                    process,
                    ..neighbour
                });
            }
        }

        let mut sharing = judge(Situation {
            timeline: of.timeline,
            gpu: of.gpu,
            activity: of.activity,
            range,
            working: working.into_iter().copied().collect(),
            hides_processes: self.hides_processes,
            pairs,
            pairs_left_out: self.pairs_left_out,
            untraced: Untraced::among(neighbours, whole, busy),
            times: self.times,
        });

        if sharing.pairs_left_out.is_some() {
            sharing.name_no_pair_as_largest();
        }
        sharing
    }
}
