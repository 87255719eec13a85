//! Whose each turn on the GPU is.
//!
//! A context switch names a pid on the host. That is a traced process's own pid, unless the process runs in a container
//! or is an MPS client, whose kernels run in its server's turns. What is left after those belongs to processes that
//! nobody traced, which join the GPU as neighbours.

use super::ids::ProcessId;
use super::ids::ServerId;
use std::collections::{BTreeMap, BTreeSet};
use typed_index_collections::TiSlice;

use super::timeline::PlacedSources;
use super::{Gpu, Membership, Process, Server};
use crate::model::{
    Evidence, Intervals, MPS_PROCESS_NAME, Ns, OriginalProcess, ProcessKey, Row, SourceId, Span,
    TrackKind, TrackRef,
};

/// Stands for any process of another user.
const HIDDEN_PID: u32 = 0;
/// The most kernels of one row that are compared with the turns.
const MOST_PROBED_KERNELS: usize = 500;
/// So few edges of kernels in a context's turns may be an error of the clocks.
const STRAY_EDGES_ONE_IN: usize = 20;

/// The turns in which a process's work could run.
#[derive(Clone, Debug)]
pub struct Turns {
    /// Among its GPU's turn_tracks. The clients of one server share the server's.
    pub tracks: Vec<TrackRef>,
    pub evidence: Evidence,
}

impl Turns {
    pub(super) const NONE: Self = Self {
        tracks: Vec::new(),
        evidence: Evidence::None,
    };

    fn add(&mut self, holder: &Holder, evidence: Evidence) {
        self.tracks.extend(&holder.tracks);
        self.evidence = self.evidence.max(evidence);
    }

    pub fn share_a_context_with(&self, other: &Self) -> bool {
        self.tracks.iter().any(|track| other.tracks.contains(track))
    }
}

/// The contexts of one pid.
struct Holder {
    source: SourceId,
    pid: u32,
    name: Option<String>,
    tracks: Vec<TrackRef>,
}

pub(super) fn assign(sources: &PlacedSources, gpu: &mut Gpu, servers: &TiSlice<ServerId, Server>) {
    let mut not_by_pid = Vec::new();
    for holder in holders_of(sources, gpu) {
        if !give_by_pid(&holder, gpu) {
            not_by_pid.push(holder);
        }
    }

    let mut strangers = Vec::new();
    for holder in not_by_pid {
        if !give_to_clients(&holder, gpu, servers, sources)
            && !is_traced_elsewhere(&holder, sources)
        {
            strangers.push(holder);
        }
    }

    let pids_agree = gpu
        .processes
        .iter()
        .any(|process| process.turns.evidence == Evidence::Recorded);
    let timing = give_by_timing(&strangers, gpu, sources);
    for (index, holder) in strangers.into_iter().enumerate() {
        // A holder with a name is in the trace's own list of processes, and so is not in disguise.
        let may_be_traced = timing.is_undecided && !pids_agree && holder.name.is_none();
        if !timing.taken.contains(&index) && !may_be_traced {
            add_neighbour(holder, gpu);
        }
    }
}

fn holders_of(sources: &PlacedSources, gpu: &Gpu) -> Vec<Holder> {
    let mut holders = BTreeMap::new();
    for &track in &gpu.turn_tracks {
        let source = &sources[&track.source].source;
        let TrackKind::Turns { pid, context } = source.tracks[track.track].key.kind else {
            continue;
        };

        // Hidden pids may be those of several processes, one of which is the traced one.
        let hidden_context = (pid == HIDDEN_PID).then_some(context);
        let new_holder = || Holder {
            source: track.source,
            pid,
            name: None,
            tracks: Vec::new(),
        };
        let holder = holders
            .entry((pid, hidden_context))
            .or_insert_with(new_holder);

        holder.tracks.push(track);
        if holder.name.is_none() {
            holder.name = source.holder_names.get(&pid).cloned();
        }
    }
    holders.into_values().collect()
}

/// Returns whether a process took the turns.
fn give_by_pid(holder: &Holder, gpu: &mut Gpu) -> bool {
    let mut is_taken = false;
    for process in &mut gpu.processes {
        let is_known_from_inside = process.is_traced || process.membership.client().is_some();
        if process.pid == Some(holder.pid) && is_known_from_inside {
            process.turns.add(holder, Evidence::Recorded);
            is_taken = true;
        }
    }
    is_taken
}

/// Returns whether a process took the turns.
fn give_to_clients(
    holder: &Holder,
    gpu: &mut Gpu,
    servers: &TiSlice<ServerId, Server>,
    sources: &PlacedSources,
) -> bool {
    let is_named_as_server = holder
        .name
        .as_ref()
        .is_some_and(|name| name.contains(MPS_PROCESS_NAME));

    let mut is_taken = false;
    for process in gpu.processes.iter_mut().filter(|process| process.is_traced) {
        let evidence = match &process.membership {
            Membership::Outside { .. } => continue,
            Membership::Client(client) if servers[client.server].pid == Some(holder.pid) => {
                client.evidence
            }
            _ if is_named_as_server => Evidence::Inferred,
            _ => continue,
        };

        // A client may have turns under its own pid while it starts. One whose kernels run in such turns is none.
        let is_client = match &process.original {
            Some(original) => is_remembered(holder, original, sources),
            None => !has_kernel_edge_in_own_turn(process, sources),
        };
        if evidence == Evidence::Recorded || is_client {
            process.turns.add(holder, evidence);
            is_taken = true;
        }
    }
    is_taken
}

/// A program may open a context on a GPU that it gives no work to.
fn is_traced_elsewhere(holder: &Holder, sources: &PlacedSources) -> bool {
    sources[&holder.source]
        .source
        .traced_pids()
        .contains(&holder.pid)
}

fn has_kernel_edge_in_own_turn(process: &Process, sources: &PlacedSources) -> bool {
    let turns = turns_in(&process.turns.tracks, sources);
    let Some(watched) = turns.bounds() else {
        return false;
    };
    hits(&kernel_edges(process, sources, watched), &turns) > 0
}

/// The turns that an MPS client has while it starts do not say in whose turns its kernels run.
fn has_turn_during_kernel(process: &Process, sources: &PlacedSources) -> bool {
    let offset = sources[&process.source()].alignment.offset;
    let turns = turns_in(&process.turns.tracks, sources);

    for row in work_rows(process, sources) {
        if turns
            .iter()
            .any(|turn| !row.spans().touching(turn.shifted(-offset)).is_empty())
        {
            return true;
        }
    }
    false
}

fn work_rows<'a>(
    process: &'a Process,
    sources: &'a PlacedSources,
) -> impl Iterator<Item = &'a Row> {
    let source = &sources[&process.source()].source;
    let tracks = process
        .tracks
        .iter()
        .map(|track| &source.tracks[track.track]);
    tracks
        .filter(|track| track.is_work())
        .flat_map(|track| track.rows())
}

#[derive(Default)]
struct Timing {
    /// Indexes of the holders that turned out to be traced processes.
    taken: BTreeSet<usize>,
    /// Whether a process has work on the GPU, but no turns and no kernel to tell them by.
    is_undecided: bool,
}

/// A kernel can start and end only in a turn of its own context. So a process in a container, whose pid no switch
/// names, is the holder whose turns its kernels keep to.
fn give_by_timing(holders: &[Holder], gpu: &mut Gpu, sources: &PlacedSources) -> Timing {
    let mut timing = Timing::default();
    let turns: Vec<_> = holders
        .iter()
        .map(|holder| turns_in(&holder.tracks, sources))
        .collect();
    let Some(watched) = Span::hull_of(turns.iter().filter_map(Intervals::bounds)) else {
        return timing;
    };

    for process in &mut gpu.processes {
        if process.gpu_bounds.is_none() || has_turn_during_kernel(process, sources) {
            continue;
        }

        let edges = kernel_edges(process, sources, watched);
        let own = match &process.original {
            Some(original) => (0..holders.len())
                .filter(|&index| is_remembered(&holders[index], original, sources))
                .collect(),
            None => fitting_holders(holders, &turns, &edges),
        };
        timing.is_undecided |=
            own.is_empty() && edges.is_empty() && process.turns.tracks.is_empty();

        for index in own {
            process.turns.add(&holders[index], Evidence::Inferred);
            timing.taken.insert(index);
        }
    }
    timing
}

/// An extract may have too few kernels left to tell by.
fn is_remembered(holder: &Holder, original: &OriginalProcess, sources: &PlacedSources) -> bool {
    let kind_of = |track: &TrackRef| sources[&track.source].source.tracks[track.track].key.kind;
    holder
        .tracks
        .iter()
        .any(|track| original.contexts.contains(&kind_of(track)))
}

/// The holder whose turns have the most edges, if that is over a third of them. Contexts with hidden pids are holders
/// of their own, so those count together.
fn fitting_holders(holders: &[Holder], turns: &[Intervals], edges: &[Ns]) -> Vec<usize> {
    let mut by_pid = BTreeMap::<u32, (usize, Vec<usize>)>::new();
    for (index, holder) in holders.iter().enumerate() {
        let count = hits(edges, &turns[index]);
        if count > edges.len() / STRAY_EDGES_ONE_IN {
            let (total, members) = by_pid.entry(holder.pid).or_default();
            *total += count;
            members.push(index);
        }
    }

    match by_pid.into_values().max() {
        Some((total, members)) if total > edges.len() / 3 => members,
        _ => Vec::new(),
    }
}

fn hits(edges: &[Ns], turns: &Intervals) -> usize {
    edges
        .iter()
        .filter(|&&time| turns.covered(Span::new(time, time + 1)) > 0)
        .count()
}

fn turns_in(tracks: &[TrackRef], sources: &PlacedSources) -> Intervals {
    let mut rows = Vec::new();
    for track in tracks {
        let placed = &sources[&track.source];
        for row in placed.source.tracks[track.track].rows() {
            rows.push((row.spans(), placed.alignment.offset));
        }
    }
    Intervals::union(&rows)
}

/// The first and last nanoseconds of some of its kernels, where they lie in `watched`.
fn kernel_edges(process: &Process, sources: &PlacedSources, watched: Span) -> Vec<Ns> {
    let offset = sources[&process.source()].alignment.offset;

    let mut edges = Vec::new();
    for row in work_rows(process, sources) {
        let kernels = row.spans().touching(watched.shifted(-offset));
        let step = kernels.len().div_ceil(MOST_PROBED_KERNELS).max(1);
        for index in kernels.step_by(step) {
            let kernel = row.span(index).shifted(offset);
            edges.extend([kernel.start, (kernel.end - 1).max(kernel.start)]);
        }
    }
    edges.retain(|&time| watched.contains(time));
    edges
}

fn add_neighbour(holder: Holder, gpu: &mut Gpu) {
    let pid = Some(holder.pid).filter(|&pid| pid != HIDDEN_PID);

    // A monitor may have listed it, and the contexts with hidden pids are shown as one process.
    let is_same =
        |process: &Process| process.pid == pid && (pid.is_some() || process.is_untraced_neighbour);
    let index = gpu.processes.position(is_same).unwrap_or_else(|| {
        let key = ProcessKey::Logged {
            source: holder.source,
            pid: holder.pid,
            joined: 0,
        };
        gpu.processes.push(Process::new(key, pid));
        ProcessId::new(gpu.processes.len() - 1)
    });

    let process = &mut gpu.processes[index];
    process.is_untraced_neighbour = true;
    process.turns.add(&holder, Evidence::Recorded);
    process.name = process.name.take().or(holder.name);
}

impl Gpu {
    /// The index of the process that a track of turns belongs to, unless it has none or several.
    pub fn holder_of(&self, track: TrackRef) -> Option<ProcessId> {
        let mut owners = self
            .processes
            .keys()
            .filter(|&index| self.processes[index].turns.tracks.contains(&track));
        let first = owners.next()?;
        owners.next().is_none().then_some(first)
    }
}
