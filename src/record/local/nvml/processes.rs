//! The driver's process lists, and its sampled time shares.

use std::collections::BTreeMap;
use std::sync::Arc;

use nvml_wrapper::Device;
use nvml_wrapper::enums::device::UsedGpuMemory;
use nvml_wrapper::error::NvmlError;
use nvml_wrapper::struct_wrappers::device::ProcessInfo;

use super::probe::Probe;
use crate::model::Ns;
use crate::model::WarningKind;
use crate::record::local::identity::{Identity, name_in, start_of};
use crate::record::local::report::{Listed, Listing, Report};

type Query = fn(&Device) -> Result<Vec<ProcessInfo>, NvmlError>;

const GRAPHICS_LIST: &str = "List of graphics processes";
const MPS_LIST: &str = "List of MPS clients";
/// The MPS list comes last, so that a client that starts meanwhile is not seen without it.
const LISTS: [(&str, Query); 3] = [
    ("List of compute processes", |device| {
        device.running_compute_processes()
    }),
    (GRAPHICS_LIST, |device| device.running_graphics_processes()),
    (MPS_LIST, |device| device.mps_running_compute_processes()),
];

#[derive(Default)]
pub struct Lists {
    known: BTreeMap<u32, Arc<Identity>>,
}

impl Lists {
    pub fn sample(&mut self, probe: &mut Probe, device: &Device) {
        let (time, mut listed) = (probe.now(), BTreeMap::new());
        for (name, query) in LISTS {
            let list = match probe.ask(name, || with_retries(query, device)) {
                Some(list) => list,
                None if probe.is_off(name) => continue,
                // Part of the lists would make the other processes seem to have left.
                None => return,
            };
            for process in list {
                if !(1..1 << 31).contains(&process.pid) {
                    probe.warn_once(
                        "pids",
                        WarningKind::Malformed,
                        "the driver lists a process with an impossible pid, which is left out",
                    );
                    continue;
                }
                let entry = listed.entry(process.pid).or_insert_with(|| Listed {
                    identity: self.identify(process.pid, device),
                    memory_bytes: None,
                    is_mps_client: false,
                    computes: false,
                });
                if let UsedGpuMemory::Used(bytes) = process.used_gpu_memory {
                    entry.memory_bytes = entry.memory_bytes.max(Some(bytes));
                }
                entry.is_mps_client |= name == MPS_LIST;
                entry.computes |= name != GRAPHICS_LIST;
            }
        }
        self.known = listed
            .iter()
            .map(|(&pid, listed)| (pid, listed.identity.clone()))
            .collect();
        let listing = Listing {
            time,
            processes: listed.into_values().collect(),
            knows_mps: !probe.is_off(MPS_LIST),
        };
        probe.reporter.send(Report::Processes(probe.slot, listing));
    }

    fn identify(&self, pid: u32, device: &Device) -> Arc<Identity> {
        // One that has just ended is gone from /proc before it is gone from the lists.
        let is_same = |known: &&Arc<Identity>| {
            start_of(pid).is_none_or(|started| Some(started) == known.started)
        };
        self.known
            .get(&pid)
            .filter(is_same)
            .cloned()
            .unwrap_or_else(|| {
                let mut identity = Identity::read(pid);
                let from_driver =
                    || name_in(device.nvml().sys_process_name(pid, 1_024).ok()?.as_bytes());
                identity.name = identity.name.take().or_else(from_driver);
                Arc::new(identity)
            })
    }
}

/// A list can grow between the call that sizes it and the one that fills it.
fn with_retries(query: Query, device: &Device) -> Result<Vec<ProcessInfo>, NvmlError> {
    let mut attempts = (0..4).map(|_| query(device));
    match attempts.find(|outcome| !matches!(outcome, Err(NvmlError::InsufficientSize(_)))) {
        Some(Err(NvmlError::NotFound)) => Ok(Vec::new()),
        outcome => outcome.unwrap_or(Err(NvmlError::InsufficientSize(None))),
    }
}

#[derive(Default)]
pub struct TimeShares {
    /// The driver's own stamp of the newest sample. Its clock is not known, and is not needed.
    cursor: u64,
    asked_at: Option<Ns>,
}

impl TimeShares {
    pub fn sample(&mut self, probe: &mut Probe, device: &Device) {
        let answer = probe.ask("Time share of processes", || {
            device.process_utilization_stats(self.cursor)
        });
        let (since, mut samples) = (
            self.asked_at.replace(probe.now()),
            answer.unwrap_or_default(),
        );
        samples.retain(|sample| {
            sample.timestamp > self.cursor && sample.sm_util <= 100 && sample.pid != 0
        });
        let Some(newest) = samples.iter().map(|sample| sample.timestamp).max() else {
            return;
        };
        self.cursor = newest;
        // The first answer is of the time before the recording.
        if let Some(since) = since {
            samples.sort_by_key(|sample| sample.timestamp);
            let shares: BTreeMap<_, _> = samples
                .iter()
                .map(|sample| (sample.pid, sample.sm_util.into()))
                .collect();
            probe.reporter.send(Report::TimeShares(
                probe.slot,
                since,
                shares.into_iter().collect(),
            ));
        }
    }
}
