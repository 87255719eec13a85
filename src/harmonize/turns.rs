//! Whose each turn on the GPU is.
//!
//! A context switch names a pid on the host. That is a traced process's own pid, unless the process runs in a container
//! or is an MPS client, whose kernels run in its server's turns. What is left after those belongs to processes that
//! nobody traced, which join the GPU as neighbours.

use std::collections::BTreeMap;

use super::timeline::PlacedSources;
use super::{Gpu, Membership, Process, Server};
use crate::model::{Evidence, Intervals, MPS_PROCESS_NAME, Ns, ProcessKey, SourceId, Span, TrackKind, TrackRef};

/// Stands for any process of another user.
const HIDDEN_PID: u32 = 0;
/// The most kernels of one row that are compared with the turns.
const MOST_PROBED_KERNELS: usize = 500;

/// The turns in which a process's work could run.
#[derive(Clone, Debug)]
pub struct Turns {
    /// Among its GPU's residencies. The clients of one server share the server's.
    pub tracks: Vec<TrackRef>,
    pub evidence: Evidence,
}

impl Turns {
    pub(super) const NONE: Self = Self { tracks: Vec::new(), evidence: Evidence::None };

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

impl Holder {
    fn has_any_of(&self, contexts: &[TrackKind], sources: &PlacedSources) -> bool {
        let kind_of = |track: &TrackRef| sources[&track.source].source.tracks[track.track as usize].key.kind;
        self.tracks.iter().any(|track| contexts.contains(&kind_of(track)))
    }
}

pub(super) fn assign(sources: &PlacedSources, gpu: &mut Gpu, servers: &[Server]) {
    let mut holders = holders_of(sources, gpu);

    holders.retain(|holder| !give_by_pid(holder, gpu));
    holders.retain(|holder| !give_to_clients(holder, gpu, servers));
    holders.retain(|holder| !is_traced_elsewhere(holder, sources));
    give_by_timing(&mut holders, gpu, sources);

    for holder in holders {
        add_neighbour(holder, gpu);
    }
}

fn holders_of(sources: &PlacedSources, gpu: &Gpu) -> Vec<Holder> {
    let mut holders = BTreeMap::new();
    for &track in &gpu.residencies {
        let source = &sources[&track.source].source;
        let TrackKind::Residency { pid, context } = source.tracks[track.track as usize].key.kind else { continue };

        // Hidden pids may be those of several processes, one of which is the traced one.
        let hidden_context = (pid == HIDDEN_PID).then_some(context);
        let new_holder = || Holder { source: track.source, pid, name: None, tracks: Vec::new() };
        let holder = holders.entry((pid, hidden_context)).or_insert_with(new_holder);

        holder.tracks.push(track);
        if holder.name.is_none() {
            holder.name = source.holder_names.get(&pid).cloned();
        }
    }
    holders.into_values().collect()
}

// Each of the following returns whether a process took the turns.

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

fn give_to_clients(holder: &Holder, gpu: &mut Gpu, servers: &[Server]) -> bool {
    let is_named_as_server = holder.name.as_ref().is_some_and(|name| name.contains(MPS_PROCESS_NAME));

    let mut is_taken = false;
    for process in gpu.processes.iter_mut().filter(|process| process.is_traced) {
        // One with turns under its own pid is no client, whatever the clues say.
        let may_be_client = process.turns.evidence != Evidence::Recorded;

        let evidence = match &process.membership {
            Membership::Outside { .. } => continue,
            Membership::Client(client) if servers[client.server].pid == Some(holder.pid) => client.evidence,
            _ if is_named_as_server => Evidence::Inferred,
            _ => continue,
        };
        if evidence == Evidence::Recorded || may_be_client {
            process.turns.add(holder, evidence);
            is_taken = true;
        }
    }
    is_taken
}

/// A program may open a context on a GPU that it gives no work to.
fn is_traced_elsewhere(holder: &Holder, sources: &PlacedSources) -> bool {
    let source = &sources[&holder.source].source;
    let with_events = source.tracks.iter().filter_map(|track| track.key.process);
    let mut traced = with_events.chain(source.original_processes().iter().map(|original| original.process));
    traced.any(|process| source.processes[process].pid == Some(holder.pid))
}

/// A kernel can start and end only in a turn of its own context. So a process in a container, whose pid no switch
/// names, is the holder whose turns its kernels keep to.
fn give_by_timing(holders: &mut Vec<Holder>, gpu: &mut Gpu, sources: &PlacedSources) {
    let turns: Vec<_> = holders.iter().map(|holder| turns_of(holder, sources)).collect();
    let Some(watched) = Span::hull_of(turns.iter().filter_map(Intervals::bounds)) else { return };

    let mut is_taken = vec![false; holders.len()];
    for process in gpu.processes.iter_mut().filter(|process| process.turns.tracks.is_empty()) {
        let own = match &process.original {
            Some(original) => holders.iter().position(|holder| holder.has_any_of(&original.contexts, sources)),
            None => best_fit(&probe_times(process, sources, watched), &turns),
        };
        if let Some(own) = own {
            process.turns.add(&holders[own], Evidence::Inferred);
            is_taken[own] = true;
        }
    }

    let mut is_taken = is_taken.into_iter();
    holders.retain(|_| is_taken.next() == Some(false));
}

fn turns_of(holder: &Holder, sources: &PlacedSources) -> Intervals {
    let mut rows = Vec::new();
    for track in &holder.tracks {
        let placed = &sources[&track.source];
        for row in &placed.source.tracks[track.track as usize].rows {
            rows.push((&row.spans, placed.alignment.offset));
        }
    }
    Intervals::union(&rows)
}

/// The first, middle and last nanosecond of some of its kernels. The middle helps where the two clocks are a little off.
fn probe_times(process: &Process, sources: &PlacedSources, watched: Span) -> Vec<Ns> {
    let placed = &sources[&process.source()];
    let offset = placed.alignment.offset;
    let tracks = process.tracks.iter().map(|track| &placed.source.tracks[track.track as usize]);

    let mut times = Vec::new();
    for row in tracks.filter(|track| track.is_work()).flat_map(|track| &track.rows) {
        let kernels = row.spans.touching(watched.shifted(-offset));
        let step = kernels.len().div_ceil(MOST_PROBED_KERNELS).max(1);
        for index in kernels.step_by(step) {
            let kernel = row.spans.get(index).shifted(offset);
            times.extend([kernel.start, kernel.start.midpoint(kernel.end), (kernel.end - 1).max(kernel.start)]);
        }
    }
    times.retain(|&time| watched.contains(time));
    times
}

/// The holder whose turns have the most of the times, if that is over a third of them.
fn best_fit(times: &[Ns], turns: &[Intervals]) -> Option<usize> {
    let mut best = None;
    let mut most_hits = times.len() / 3;
    for (holder, turns) in turns.iter().enumerate() {
        let hits = times.iter().filter(|&&time| turns.covered(Span::new(time, time + 1)) > 0).count();
        if hits > most_hits {
            most_hits = hits;
            best = Some(holder);
        }
    }
    best
}

fn add_neighbour(holder: Holder, gpu: &mut Gpu) {
    let pid = Some(holder.pid).filter(|&pid| pid != HIDDEN_PID);

    // A monitor may have listed it, and the contexts with hidden pids are shown as one process.
    let is_same = |process: &Process| process.pid == pid && (pid.is_some() || process.is_untraced_neighbour);
    let index = gpu.processes.iter().position(is_same).unwrap_or_else(|| {
        let key = ProcessKey::Logged { source: holder.source, pid: holder.pid, joined: 0 };
        gpu.processes.push(Process::new(key, pid));
        gpu.processes.len() - 1
    });

    let process = &mut gpu.processes[index];
    process.is_untraced_neighbour = true;
    process.turns.add(&holder, Evidence::Recorded);
    process.name = process.name.take().or(holder.name);
}

impl Gpu {
    /// The index of the process that a track of turns belongs to, unless it has none or several.
    pub fn holder_of(&self, track: TrackRef) -> Option<usize> {
        let mut owners = (0..self.processes.len()).filter(|&index| self.processes[index].turns.tracks.contains(&track));
        let first = owners.next()?;
        owners.next().is_none().then_some(first)
    }
}
