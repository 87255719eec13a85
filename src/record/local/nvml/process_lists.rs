//! Reads the driver's three lists of the processes on a device, and joins them into one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use nvml_wrapper::Device;

use super::probe::Probe;
use super::raw::{self, ListedProcess, ProcessList};
use crate::record::labels::NvmlQuery;
use crate::record::local::identity::{ProcessIdentity, process_name};
use crate::record::local::messages::{DriverList, DriverListEntry, LoopMessage};
use crate::record::local::procfs;
use crate::record::warnings::RecordWarning;

/// The MPS list comes last, so that a client that starts meanwhile is not seen without it.
const LISTS: [(NvmlQuery, ProcessList); 3] = [
    (NvmlQuery::ComputeProcesses, ProcessList::Compute),
    (NvmlQuery::GraphicsProcesses, ProcessList::Graphics),
    (NvmlQuery::MpsClients, ProcessList::MpsClients),
];

const POSSIBLE_PIDS: Range<u32> = 1..1 << 31;
const LONGEST_NAME: usize = 1_024;

#[derive(Default)]
pub struct ProcessListSampler {
    /// The processes of the last list by pid, which spares reading them from /proc again.
    known: BTreeMap<u32, Arc<ProcessIdentity>>,
    has_warned_of_pid: bool,
}

impl ProcessListSampler {
    pub fn sample(&mut self, probe: &mut Probe, device: &Device) {
        let time = probe.now();
        let mut entries = BTreeMap::new();

        for (query, list) in LISTS {
            let processes = match probe.ask(query, || raw::list_processes(device, list)) {
                Some(processes) => processes,
                None if probe.is_off(query) => continue,
                // Sending only some lists would make the other processes seem to have left.
                None => return,
            };

            for process in processes {
                if !POSSIBLE_PIDS.contains(&process.pid) {
                    self.warn_of_impossible_pid(probe);
                    continue;
                }
                let entry = entries
                    .entry(process.pid)
                    .or_insert_with(|| self.new_entry(process.pid, device));
                add_listing(entry, query, &process);
            }
        }

        self.known = entries
            .iter()
            .map(|(&pid, entry)| (pid, entry.identity.clone()))
            .collect();

        let list = DriverList {
            time,
            processes: entries.into_values().collect(),
            knows_mps_clients: !probe.is_off(NvmlQuery::MpsClients),
        };
        probe
            .sender
            .send(LoopMessage::Processes(probe.device, list));
    }

    fn warn_of_impossible_pid(&mut self, probe: &Probe) {
        if !self.has_warned_of_pid {
            self.has_warned_of_pid = true;
            probe
                .sender
                .warn(RecordWarning::ImpossiblePid(probe.device));
        }
    }

    fn new_entry(&self, pid: u32, device: &Device) -> DriverListEntry {
        DriverListEntry {
            identity: self.identify(pid, device),
            memory_bytes: None,
            is_mps_client: false,
            computes: false,
        }
    }

    fn identify(&self, pid: u32, device: &Device) -> Arc<ProcessIdentity> {
        if let Some(known) = self.known.get(&pid) {
            // A process that has just ended is gone from /proc before it is gone from the lists.
            let start_time = procfs::start_time_of(pid);
            if start_time.is_none() || start_time == known.start_time {
                return known.clone();
            }
        }

        Arc::new(identify_listed(pid, device))
    }
}

/// The driver may know the name of a process that /proc does not show.
pub fn identify_listed(pid: u32, device: &Device) -> ProcessIdentity {
    let mut identity = ProcessIdentity::read(pid);
    if identity.name.is_none()
        && let Ok(path) = device.nvml().sys_process_name(pid, LONGEST_NAME)
    {
        identity.name = process_name(path.as_bytes());
    }
    identity
}

/// Adds what one of the lists says about a process.
fn add_listing(entry: &mut DriverListEntry, list: NvmlQuery, process: &ListedProcess) {
    entry.memory_bytes = entry.memory_bytes.max(process.memory_bytes);
    entry.is_mps_client |= list == NvmlQuery::MpsClients;
    entry.computes |= list != NvmlQuery::GraphicsProcesses;
}
