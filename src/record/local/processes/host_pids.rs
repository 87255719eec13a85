//! Joins a traced process to the pid by which the driver lists it.
//!
//! In a container, older drivers list the host's pids, which /proc does not show. A traced process
//! would then appear twice: with kernels under its own pid, and with memory under the host's.
//!
//! Nothing tells which host pid is whose. So the two are joined only where one fits: one such
//! stranger is new on a GPU, and one traced process has a context there that the list lacks.

use super::process::{FirstSeen, TrackedProcess};
use super::table::ProcessTable;
use crate::model::{Ns, SECOND, SourceGpuId};
use crate::record::local::messages::{DriverList, DriverListEntry};

/// CUPTI tells of a context a moment after the driver lists it.
const LONGEST_WAIT_FOR_CONTEXT: Ns = 2 * SECOND;

impl ProcessTable {
    /// The list's entries, with joined ones under their own pid, and without the strangers that may
    /// yet be joined.
    pub(super) fn entries_with_own_pids(
        &mut self,
        list: &DriverList,
        gpu: SourceGpuId,
        first_seen: FirstSeen,
    ) -> Vec<DriverListEntry> {
        let mut strangers = Vec::new();
        if first_seen == FirstSeen::WhileRecording {
            strangers = self.new_strangers(list);
        }
        self.join_sole_stranger(&strangers, list, gpu);
        self.waiting_strangers
            .retain(|&(other_gpu, pid), _| other_gpu != gpu || strangers.contains(&pid));

        let mut processes = self.processes.values();
        let may_join = processes.any(|process| process.is_missing_from(list, gpu));

        let mut entries = Vec::new();
        for entry in &list.processes {
            let pid = entry.identity.pid;
            let mut entry = entry.clone();

            if let Some(joined) = self.joined_to(pid) {
                entry.identity = joined.identity.clone();
            } else if may_join && strangers.contains(&pid) {
                let since = self.waiting_strangers.entry((gpu, pid));
                if list.time - *since.or_insert(list.time) < LONGEST_WAIT_FOR_CONTEXT {
                    continue;
                }
            }
            entries.push(entry);
        }
        entries
    }

    fn joined_to(&self, host_pid: u32) -> Option<&TrackedProcess> {
        let mut processes = self.processes.values();
        processes.find(|process| process.host_pid == Some(host_pid))
    }

    /// The pids that compute, that /proc does not show, and that no process of the table has.
    fn new_strangers(&self, list: &DriverList) -> Vec<u32> {
        let mut pids = Vec::new();
        for entry in &list.processes {
            let identity = &entry.identity;
            let is_stranger =
                entry.computes && identity.start_time.is_none() && !identity.is_mps_server();

            if is_stranger
                && self.joined_to(identity.pid).is_none()
                && self.find(identity, list.time).is_none()
            {
                pids.push(identity.pid);
            }
        }
        pids
    }

    fn join_sole_stranger(&mut self, strangers: &[u32], list: &DriverList, gpu: SourceGpuId) {
        let &[host_pid] = strangers else {
            return;
        };

        // A context that came after the list was read could not be in it.
        let mut fitting = self.processes.values_mut().filter(|process| {
            let known_since = process.contexts_since.get(&gpu);
            known_since.is_some_and(|&since| since < list.time)
                && process.is_missing_from(list, gpu)
        });
        if let Some(process) = fitting.next()
            && fitting.next().is_none()
        {
            process.host_pid = Some(host_pid);
        }
    }
}

impl TrackedProcess {
    /// Whether it is traced, and the driver has not named it on that GPU by any pid.
    fn is_missing_from(&self, list: &DriverList, gpu: SourceGpuId) -> bool {
        let mut pids = list.processes.iter().map(|entry| entry.identity.pid);
        let is_listed = pids.any(|pid| pid == self.identity.pid);
        let is_named = is_listed || self.ever_listed_on.contains(&gpu);

        self.has_agent && self.host_pid.is_none() && !is_named
    }
}
