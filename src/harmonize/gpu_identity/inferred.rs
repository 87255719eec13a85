//! Infers which GPU a log is about, where the log does not record that for certain.
//!
//! The log's GPU is compared with those of the kernel traces, and only if no clue points to any of
//! them, with those of the other logs. The strongest clue that points to just one GPU decides.

use std::collections::BTreeSet;

use super::recorded::{could_be_same, same_bus, same_name, same_uuid_start, share_a_source};
use crate::harmonize::timeline::{Gpu, PlacedSources};
use crate::model::{Declarations, MpsEvent, is_same_host};

/// Something that two descriptions of one GPU would have in common.
#[derive(Clone, Copy)]
enum IdentityClue {
    /// The bus address, or the start of the UUID.
    Address,
    Pid,
    Index,
    Name,
}

const STRONGEST_CLUE_FIRST: [IdentityClue; 4] = [
    IdentityClue::Address,
    IdentityClue::Pid,
    IdentityClue::Index,
    IdentityClue::Name,
];

/// The positions of the first log's GPU that fits just one other GPU, and of that GPU.
pub fn find_inferred_pair(
    gpus: &[Gpu],
    sources: &PlacedSources,
    declarations: &Declarations,
) -> Option<(usize, usize)> {
    let mut in_traces = Vec::new();
    let mut only_in_logs = Vec::new();
    for (position, gpu) in gpus.iter().enumerate() {
        let is_kept_apart = |member| declarations.separate_gpus.contains(member);
        if gpu.members.iter().any(is_kept_apart) {
            continue;
        }

        if is_known_only_from_logs(gpu, sources) {
            only_in_logs.push(position);
        } else {
            in_traces.push(position);
        }
    }

    for &position in &only_in_logs {
        let logged = LoggedGpu::new(&gpus[position], gpus, sources);

        let mut fits = logged.fits_by_clue(&in_traces, gpus);
        if fits.iter().all(Vec::is_empty) {
            fits = logged.fits_by_clue(&only_in_logs, gpus);
        }

        if let Some(sole_fit) = fits.iter().find(|fitting| fitting.len() == 1) {
            return Some((position, sole_fit[0]));
        }
    }
    None
}

fn is_known_only_from_logs(gpu: &Gpu, sources: &PlacedSources) -> bool {
    let mut members = gpu.members.iter();
    members.all(|member| sources[&member.source].source.is_log())
}

/// A GPU that only logs describe, with the clues that they give.
struct LoggedGpu<'a> {
    gpu: &'a Gpu,
    sources: &'a PlacedSources,
    pids: BTreeSet<u32>,
    /// A name is no clue if the log has several GPUs that are called so.
    is_name_shared: bool,
}

impl<'a> LoggedGpu<'a> {
    fn new(gpu: &'a Gpu, all_gpus: &[Gpu], sources: &'a PlacedSources) -> Self {
        let mut pids = mps_client_pids(gpu, sources);
        pids.extend(pids_on(gpu, sources));

        let mut members = gpu.members.iter();
        let has_other_gpus = members.any(|it| sources[&it.source].source.metadata.gpus.len() > 1);
        let is_namesake = |other: &&Gpu| {
            share_a_source(gpu, other) && same_name(&gpu.info, &other.info) == Some(true)
        };
        Self {
            gpu,
            sources,
            pids,
            is_name_shared: has_other_gpus && all_gpus.iter().filter(is_namesake).count() > 1,
        }
    }

    /// For each clue, strongest first, the `candidates` that it points to: positions in `gpus`. It
    /// stops at two, which are as useless as thousands.
    fn fits_by_clue(&self, candidates: &[usize], gpus: &[Gpu]) -> [Vec<usize>; 4] {
        STRONGEST_CLUE_FIRST.map(|clue| {
            if !self.has(clue) {
                return Vec::new();
            }

            let fits = |&position: &usize| {
                let other = &gpus[position];
                self.shares(clue, other) && self.is_compatible_with(other)
            };
            candidates.iter().copied().filter(fits).take(2).collect()
        })
    }

    fn has(&self, clue: IdentityClue) -> bool {
        let info = &self.gpu.info;

        match clue {
            IdentityClue::Address => {
                info.bus.is_some() || info.uuid.is_some() || info.uuid_start.is_some()
            }
            IdentityClue::Pid => !self.pids.is_empty(),
            IdentityClue::Index => info.index.is_some(),
            IdentityClue::Name => info.name.is_some() && !self.is_name_shared,
        }
    }

    fn is_compatible_with(&self, other: &Gpu) -> bool {
        // A log that names no MIG instance is about a whole card.
        let is_other_part = is_known_only_from_logs(other, self.sources)
            && self.gpu.info.instance != other.info.instance;

        !is_other_part
            && could_be_same(self.gpu, other)
            && do_hosts_allow(self.gpu, other)
            && same_bus(&self.gpu.info, &other.info) != Some(false)
            && same_name(&self.gpu.info, &other.info) != Some(false)
    }

    fn shares(&self, clue: IdentityClue, other: &Gpu) -> bool {
        let ours = &self.gpu.info;
        let theirs = &other.info;

        match clue {
            IdentityClue::Address => {
                same_bus(ours, theirs) == Some(true) || same_uuid_start(ours, theirs) == Some(true)
            }
            IdentityClue::Pid => !self.pids.is_disjoint(&pids_on(other, self.sources)),
            IdentityClue::Index => {
                let is_same_part = ours.instance.is_none() || ours.instance == theirs.instance;
                ours.index == theirs.index && is_same_part
            }
            IdentityClue::Name => same_name(ours, theirs) == Some(true),
        }
    }
}

/// Hosts of one kind have GPUs that are alike in every clue. So a GPU from a file of several hosts
/// fits only one that is known to be on its own host.
fn do_hosts_allow(a: &Gpu, b: &Gpu) -> bool {
    if a.info.host.is_none() && b.info.host.is_none() {
        return true;
    }

    let hosts = a.host.as_ref().zip(b.host.as_ref());
    hosts.is_some_and(|(a, b)| is_same_host(a, b))
}

/// The clients in all MPS logs that lie beside one which names the GPU. It is server.log that names
/// the GPU, and control.log that names the clients.
fn mps_client_pids(gpu: &Gpu, sources: &PlacedSources) -> BTreeSet<u32> {
    let mut folders = Vec::new();
    for member in &gpu.members {
        let source = &sources[&member.source].source;
        if !source.mps_records.is_empty() {
            folders.push(source.path.parent());
        }
    }

    let mut pids = BTreeSet::new();
    if folders.is_empty() {
        return pids;
    }

    for placed in sources.values() {
        if !folders.contains(&placed.source.path.parent()) {
            continue;
        }

        for record in &placed.source.mps_records {
            if let MpsEvent::ClientArrived { pid: Some(pid), .. } = record.event {
                pids.insert(pid);
            }
        }
    }
    pids
}

/// The pids of the processes that have events on the GPU, or were seen on it.
fn pids_on(gpu: &Gpu, sources: &PlacedSources) -> BTreeSet<u32> {
    let mut pids = BTreeSet::new();

    for member in &gpu.members {
        let source = &sources[&member.source].source;

        for track in &source.tracks {
            if track.key.gpu == Some(member.gpu)
                && let Some(process) = track.key.process
                && let Some(pid) = source.processes[process].pid
            {
                pids.insert(pid);
            }
        }

        for process in &source.processes {
            if let (Some(pid), Some(seen)) = (process.pid, &process.seen)
                && seen.gpus.contains(&member.gpu)
            {
                pids.insert(pid);
            }
        }
    }
    pids
}
