//! Finds the turns of a process whose pid no context switch names, as happens in a container.
//!
//! A kernel can start and end only in a turn of its own context. So the process is the one in whose
//! turns the edges of its kernels lie.
//!
//! ```text
//! kernels of pid 1      [==]  [==============]      [=]
//! turns of pid 4711    [---------]       [-----]   [----]      all six edges: the same process
//! turns of pid 4800               [-----]       [-]            none
//! ```

use std::collections::{BTreeMap, BTreeSet};

use super::contexts::{ContextGroup, turns_in};
use super::kernels::{ProcessKernels, count_edges_in};
use crate::harmonize::timeline::{Gpu, PlacedSources};
use crate::model::{Evidence, Intervals, Ns, Span};

/// If no more than one edge in this many lies in a context's turns, the clocks may be to blame.
const STRAY_EDGES_ONE_IN: usize = 20;
/// The turns of a pid must hold more than one edge in this many to be taken for the process's.
const FITTING_EDGES_ONE_IN: usize = 3;

#[derive(Default)]
pub struct TimingOutcome {
    /// The positions of the groups that turned out to be those of traced processes.
    pub taken: BTreeSet<usize>,
    /// Whether some process has work on the GPU, but no turns and no kernel to tell them by.
    pub is_undecided: bool,
}

/// Gives each process that lacks the turns of its kernels those of `groups` that fit them.
pub fn give_by_timing(
    groups: &[ContextGroup],
    gpu: &mut Gpu,
    sources: &PlacedSources,
) -> TimingOutcome {
    let mut outcome = TimingOutcome::default();

    let turns_of_groups: Vec<Intervals> = groups
        .iter()
        .map(|group| turns_in(&group.tracks, sources))
        .collect();
    let Some(watched) = Span::hull_of(turns_of_groups.iter().filter_map(Intervals::bounds)) else {
        return outcome;
    };

    for process in &mut gpu.processes {
        if process.gpu_bounds.is_none() {
            continue;
        }

        // A part of a large source may have too few kernels to overrule what is known.
        let is_part = sources[&process.source()].source.part.is_some();
        if is_part && process.original.is_none() && !process.turns.tracks.is_empty() {
            continue;
        }

        // Having turns is not enough: those that an MPS client has while it starts do not say in
        // whose turns its kernels run.
        let kernels = ProcessKernels::of(process, sources);
        if kernels.overlap(&turns_in(&process.turns.tracks, sources)) {
            continue;
        }

        let edges = kernels.sample_edges(watched);
        let own_groups = match &process.original {
            Some(original) => (0..groups.len())
                .filter(|&position| groups[position].belonged_to(original, sources))
                .collect(),
            None => fitting_groups(groups, &turns_of_groups, &edges),
        };
        if own_groups.is_empty() && edges.is_empty() && process.turns.tracks.is_empty() {
            outcome.is_undecided = true;
        }

        for position in own_groups {
            let tracks = &groups[position].tracks;
            process.turns.add(tracks, Evidence::Inferred);
            outcome.taken.insert(position);
        }
    }
    outcome
}

/// How well the groups of one pid fit a process. Only the hidden pid has several groups.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct PidFit {
    edge_count: usize,
    group_positions: Vec<usize>,
}

/// The positions of the groups of the pid whose turns hold the most edges, if those are enough.
fn fitting_groups(
    groups: &[ContextGroup],
    turns_of_groups: &[Intervals],
    edges: &[Ns],
) -> Vec<usize> {
    let mut fit_by_pid = BTreeMap::<u32, PidFit>::new();
    for (position, group) in groups.iter().enumerate() {
        let edge_count = count_edges_in(&turns_of_groups[position], edges);

        if edge_count > edges.len() / STRAY_EDGES_ONE_IN {
            let fit = fit_by_pid.entry(group.pid).or_default();
            fit.edge_count += edge_count;
            fit.group_positions.push(position);
        }
    }

    match fit_by_pid.into_values().max() {
        Some(best) if best.edge_count > edges.len() / FITTING_EDGES_ONE_IN => best.group_positions,
        _ => Vec::new(),
    }
}
