//! Takes in what the driver says about processes: which are on a GPU, their memory and their time.

use std::collections::BTreeSet;

use super::process::FirstSeen;
use super::table::ProcessTable;
use crate::model::{
    CounterKind, Evidence, Ns, SeenOutsideReason, SourceGpuId, SourceProcessId, Witness,
};
use crate::record::labels::SampledDevice;
use crate::record::local::chunk_builder::ChunkBuilder;
use crate::record::local::messages::{DriverList, DriverListEntry, TimeShares};
use crate::record::local::series::{MEMORY_USED, SampledSeries, mebibytes};

const TIME_SHARE: SampledSeries = SampledSeries::new(CounterKind::TimeShare, "Time share", "%");
const MPS_TIME_SHARE: SampledSeries =
    SampledSeries::new(CounterKind::TimeShare, "Time share, all MPS clients", "%");

/// What holds for every entry of one list.
struct ListFacts {
    gpu: SourceGpuId,
    time: Ns,
    first_seen: FirstSeen,
    /// How well it shows that a process is outside MPS, if it lacks the process among the clients.
    evidence_of_outside: Option<Evidence>,
}

impl ProcessTable {
    pub fn receive_driver_list(
        &mut self,
        builder: &mut ChunkBuilder,
        device: SampledDevice,
        list: &DriverList,
    ) {
        let Some(gpu) = builder.gpus.id_of(device) else {
            return;
        };

        let is_first_list = self.listed_gpus.insert(gpu);
        let first_seen = FirstSeen::in_answer(is_first_list);
        let entries = self.entries_with_own_pids(list, gpu, first_seen);
        let (servers, others): (Vec<_>, Vec<_>) = entries
            .iter()
            .partition(|entry| entry.identity.is_mps_server());
        let facts = ListFacts {
            gpu,
            time: list.time,
            first_seen,
            evidence_of_outside: evidence_of_outside(list, &servers, &others),
        };
        self.see_listed_servers(&servers, &facts);

        let mut listed = BTreeSet::new();
        for entry in others {
            let id = self.see_listed_process(entry, &facts);
            listed.insert(id);

            if let Some(bytes) = entry.memory_bytes {
                let sample = MEMORY_USED.sample(list.time, mebibytes(bytes));
                builder.add_sample(gpu, Some(id), sample);
            }
        }
        self.see_unlisted_leave(builder, &listed, &facts);
    }

    fn see_listed_servers(&mut self, servers: &[&DriverListEntry], facts: &ListFacts) {
        for server in servers {
            if !self.servers.is_running(server.identity.pid) {
                self.ask_daemon_about(&server.identity);
            }
        }

        let pids: Vec<u32> = servers.iter().map(|server| server.identity.pid).collect();
        self.servers
            .see_listed_by_driver(facts.gpu, &pids, facts.time, facts.first_seen);
    }

    fn see_listed_process(
        &mut self,
        entry: &DriverListEntry,
        facts: &ListFacts,
    ) -> SourceProcessId {
        let (id, process) = self.see(&entry.identity, facts.time, facts.first_seen);
        let was_listed_before = !process.listed_on.insert(facts.gpu);
        process.ever_listed_on.insert(facts.gpu);
        process.is_known_only_to_daemon = false;

        let seen = &mut process.seen;
        let has_never_computed = seen.is_graphics_only || seen.gpus.is_empty();
        seen.is_graphics_only = has_never_computed && !entry.computes;
        seen.gpus.insert(facts.gpu);

        // The first list that has a process may be from a moment before it joined MPS.
        if entry.is_mps_client {
            self.see_client(id, Witness::Driver);
        } else if was_listed_before && let Some(evidence) = facts.evidence_of_outside {
            process.see_outside(evidence, SeenOutsideReason::NotAmongDriversClients);
        }
        id
    }

    /// Ends the counters of the processes that were on the GPU and are no longer listed.
    fn see_unlisted_leave(
        &mut self,
        builder: &mut ChunkBuilder,
        listed: &BTreeSet<SourceProcessId>,
        facts: &ListFacts,
    ) {
        for (&id, process) in &mut self.processes {
            if listed.contains(&id) || !process.listed_on.contains(&facts.gpu) {
                continue;
            }

            process.listed_on.remove(&facts.gpu);
            process.has_news = true;
            for series in [MEMORY_USED, TIME_SHARE] {
                builder.add_sample(facts.gpu, Some(id), series.sample(facts.time, f64::NAN));
            }
        }
    }

    /// Under MPS the driver charges one pid with the work of all. So no client gets a share of its
    /// own, and the shares of servers and clients are added up.
    pub fn receive_time_shares(
        &mut self,
        builder: &mut ChunkBuilder,
        device: SampledDevice,
        shares: &TimeShares,
    ) {
        let Some(gpu) = builder.gpus.id_of(device) else {
            return;
        };

        let server_pids = self.servers.pids_on(gpu);
        let mut mps_percents: Vec<f64> = server_pids.map(|pid| shares.percent_of(pid)).collect();

        for (&id, process) in &mut self.processes {
            if !process.listed_on.contains(&gpu) {
                continue;
            }

            let percent = shares.percent_of(process.host_pid.unwrap_or(process.identity.pid));
            let may_prove_a_client =
                process.seen.mps.is_none() && self.servers.has_daemon_or_server();
            if process.is_client() {
                mps_percents.push(percent);
            } else if !may_prove_a_client {
                process.has_news = true;
                let since = shares.since.max(process.seen.lifetime.start);
                builder.add_sample(gpu, Some(id), TIME_SHARE.sample(since, percent));
            }
        }

        if !mps_percents.is_empty() {
            let total = mps_percents.iter().sum::<f64>().min(100.0);
            builder.add_sample(gpu, None, MPS_TIME_SHARE.sample(shares.since, total));
        }
    }
}

fn evidence_of_outside(
    list: &DriverList,
    servers: &[&DriverListEntry],
    others: &[&DriverListEntry],
) -> Option<Evidence> {
    if !list.knows_mps_clients {
        return None;
    }

    // Some containers get an empty list of clients whatever runs, so an empty one beside a running
    // server is in doubt.
    let has_client = others.iter().any(|entry| entry.is_mps_client);
    if servers.is_empty() || has_client {
        Some(Evidence::Recorded)
    } else {
        Some(Evidence::Inferred)
    }
}
