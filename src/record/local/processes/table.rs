//! The table of a recording's processes: gives each an id, writes it into chunks, and forgets it.
//!
//! `driver_lists.rs` and `daemon_polls.rs` feed the table with what the driver and the daemon say.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::process::{FirstSeen, TrackedProcess};
use super::servers::ServerTable;
use crate::model::{Ns, SECOND, SourceGpuId, SourceProcessId, Witness};
use crate::record::local::chunk_builder::ChunkBuilder;
use crate::record::local::identity::ProcessIdentity;
use crate::record::local::mps_poller::PollRequests;
use crate::store::Chunk;

/// A process that has gone is kept this long, for late news of it.
const REMEMBERED_FOR: Ns = 10 * SECOND;

pub struct ProcessTable {
    pub(super) processes: BTreeMap<SourceProcessId, TrackedProcess>,
    /// Includes the processes that have been forgotten, so that no id is used twice.
    process_count: usize,
    pub(super) servers: ServerTable,
    /// The GPUs whose processes the driver has listed at least once.
    pub(super) listed_gpus: BTreeSet<SourceGpuId>,
    /// Since when each listed pid has waited to be joined to a traced process. See `host_pids.rs`.
    pub(super) waiting_strangers: BTreeMap<(SourceGpuId, u32), Ns>,
    poll_requests: PollRequests,
    /// The processes that have been added since [`Self::take_newcomers`].
    newcomers: Vec<Arc<ProcessIdentity>>,
}

impl ProcessTable {
    pub fn new(poll_requests: PollRequests) -> Self {
        Self {
            processes: BTreeMap::new(),
            process_count: 0,
            servers: ServerTable::default(),
            listed_gpus: BTreeSet::new(),
            waiting_strangers: BTreeMap::new(),
            poll_requests,
            newcomers: Vec::new(),
        }
    }

    /// Gives nothing for a process that has been forgotten. One with an agent never is.
    pub fn get_mut(&mut self, id: SourceProcessId) -> Option<&mut TrackedProcess> {
        self.processes.get_mut(&id)
    }

    pub fn has_polled_mps(&self) -> bool {
        self.servers.has_polled()
    }

    /// Whether there is any sign of MPS: a daemon, a server or a client.
    pub fn has_mps(&self) -> bool {
        self.servers.has_daemon_or_server()
            || self.processes.values().any(TrackedProcess::is_client)
    }

    pub(super) fn find(&self, identity: &ProcessIdentity, time: Ns) -> Option<SourceProcessId> {
        let mut newest_first = self.processes.iter().rev();
        let (&id, _) = newest_first.find(|(_, process)| process.is_same_as(identity, time))?;
        Some(id)
    }

    /// Finds or adds the process, and notes that it was there at `time`.
    pub(super) fn see(
        &mut self,
        identity: &Arc<ProcessIdentity>,
        time: Ns,
        first_seen: FirstSeen,
    ) -> (SourceProcessId, &mut TrackedProcess) {
        let id = match self.find(identity, time) {
            Some(known) => known,
            None => {
                self.ask_daemon_about(identity);
                self.newcomers.push(identity.clone());
                self.new_id()
            }
        };

        let process = self
            .processes
            .entry(id)
            .or_insert_with(|| TrackedProcess::new(identity.clone(), time, first_seen));
        process.see_at(time);
        (id, process)
    }

    pub fn take_newcomers(&mut self) -> Vec<Arc<ProcessIdentity>> {
        std::mem::take(&mut self.newcomers)
    }

    fn new_id(&mut self) -> SourceProcessId {
        let id = SourceProcessId::new(self.process_count);
        self.process_count += 1;
        id
    }

    /// Finds or adds the process of an agent that has said hello.
    pub fn see_traced(&mut self, identity: ProcessIdentity, time: Ns) -> SourceProcessId {
        let identity = Arc::new(identity);
        self.ask_daemon_about(&identity);

        let (id, process) = self.see(&identity, time, FirstSeen::WhileRecording);
        // The agent knows the environment best, since it reads it from inside.
        process.identity = identity;
        process.is_known_from_inside = true;
        process.has_agent = true;
        process.is_known_only_to_daemon = false;
        id
    }

    pub fn see_client(&mut self, id: SourceProcessId, witness: Witness) {
        let Some(process) = self.processes.get_mut(&id) else {
            return;
        };

        let needs_daemon = process.see_client(witness);
        if needs_daemon {
            self.ask_daemon_about(&self.processes[&id].identity);
        }
    }

    pub(super) fn ask_daemon_about(&self, identity: &ProcessIdentity) {
        self.poll_requests.poll_soon(identity.pipe_directory());
    }

    /// The driver does not list every process, as under WSL, but its work shows where it is.
    fn see_on_gpus_of(&mut self, chunk: &Chunk) {
        for track in &chunk.tracks {
            if let (Some(id), Some(gpu)) = (track.key.process, track.key.gpu)
                && let Some(process) = self.processes.get_mut(&id)
            {
                process.seen.gpus.insert(gpu);
            }
        }
    }

    /// Adds the servers, and each process that is present or has news, to the chunk that is being
    /// filled. Forgets the processes that are long gone.
    pub fn write_into(&mut self, builder: &mut ChunkBuilder) {
        let now = builder.clock.now();
        self.servers.write_into(builder.observed_mut(), now);
        self.see_on_gpus_of(&builder.draft.chunk);

        self.processes.retain(|&id, process| {
            let is_present = process.is_present();
            if is_present || process.has_news {
                process.has_news = false;
                process.seen.has_ended = !is_present;
                process.apply_own_environment();
                builder.draft.chunk.processes.insert(id, process.info(now));
            }

            let is_kept = is_present || process.unseen_for(now) < REMEMBERED_FOR;
            if !is_kept {
                builder.forget_counters_of(id);
            }
            is_kept
        });
    }
}
