//! Takes in what the MPS daemons say about their servers and clients.

use std::path::Path;

use super::membership::DaemonListing;
use super::process::FirstSeen;
use super::table::ProcessTable;
use crate::model::{Ns, SeenServerId, SourceProcessId};
use crate::record::local::gpu_table::GpuTable;
use crate::record::local::mps::{MpsPoll, PolledClient, PolledServer};

impl ProcessTable {
    pub fn receive_poll(&mut self, gpus: &GpuTable, poll: MpsPoll) {
        // While a daemon does not answer, a client that is missing from the poll may be its own.
        let have_all_answered = poll.daemons.values().all(Option::is_some);
        if have_all_answered {
            self.clear_daemon_listings();
        }

        for (directory, state) in &poll.daemons {
            let Some(state) = state else { continue };
            for server in &state.servers {
                self.see_polled_server(gpus, directory, server, poll.time);
            }
        }

        // This comes last, since `earlier_cap` must still see the poll before this one.
        self.servers.finish_poll(gpus.all(), poll);
    }

    fn clear_daemon_listings(&mut self) {
        for process in self.processes.values_mut() {
            if process.is_listed_by_daemon {
                process.is_listed_by_daemon = false;
                process.has_news = true;
            }
        }
    }

    fn see_polled_server(
        &mut self,
        gpus: &GpuTable,
        directory: &Path,
        server: &PolledServer,
        time: Ns,
    ) {
        let server_id = self.servers.see_listed_by_daemon(directory, server, time);

        for client in &server.clients {
            let Some(id) = self.find_or_add_client(gpus, client, server_id, time) else {
                continue;
            };

            let namespace = &client.namespace;
            let terms = server.terms_by_namespace.get(namespace);
            let listing = DaemonListing {
                time,
                server: server_id,
                terms: terms.cloned().unwrap_or_default(),
                earlier_cap: self.servers.earlier_cap(directory, server.pid, namespace),
            };
            if let Some(process) = self.processes.get_mut(&id) {
                process.see_listed_by_daemon(listing);
            }
        }
    }

    /// A client that only the daemon knows is also noted as still alive at `time`.
    fn find_or_add_client(
        &mut self,
        gpus: &GpuTable,
        client: &PolledClient,
        server: SeenServerId,
        time: Ns,
    ) -> Option<SourceProcessId> {
        let known = self.find(&client.identity, time);
        let is_known_to_driver_or_agent =
            known.is_some_and(|id| !self.processes[&id].is_known_only_to_daemon);
        // The daemon's pids may be another container's, so it adds only what /proc shows too.
        let is_in_proc = client.identity.start_time.is_some();
        if is_known_to_driver_or_agent || !is_in_proc {
            return known;
        }

        let gpu = self.servers.sole_gpu_of(server).or(gpus.sole());
        let first_seen = FirstSeen::in_answer(!self.servers.has_polled());

        let (id, process) = self.see(&client.identity, time, first_seen);
        process.is_known_only_to_daemon = true;
        if let Some(gpu) = gpu {
            process.seen.gpus.insert(gpu);
        }
        Some(id)
    }
}
