//! MPS servers and static partitions through time, from the driver's lists and the daemons' answers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::model::{GpuInfo, Ns, Observed, SeenServer, SmPartition, Span};
use crate::model::{PartitionId, SeenServerId, SourceGpuId};
use crate::record::local::mps::{DEFAULT_NAMESPACE, DaemonState, Poll, Server, Terms};

struct Running {
    seen: SeenServer,
    listed_on: BTreeSet<SourceGpuId>,
    /// The pipe directory of the daemon that lists it.
    daemon: Option<PathBuf>,
    is_faulty: bool,
}

#[derive(Default)]
pub struct Servers {
    /// By their key in the source. Those that have ended stay until they are written.
    servers: BTreeMap<SeenServerId, Running>,
    /// With whether they still exist.
    partitions: BTreeMap<PartitionId, (SmPartition, bool)>,
    key_count: usize,
    /// The last answer of each daemon.
    earlier: BTreeMap<PathBuf, DaemonState>,
    pub has_polled: bool,
}

impl Servers {
    pub fn has_any(&self) -> bool {
        !self.servers.is_empty() || !self.earlier.is_empty()
    }

    fn key_of(&self, pid: u32) -> Option<SeenServerId> {
        self.servers
            .iter()
            .find(|(_, server)| server.seen.pid == pid && !server.seen.is_end_seen)
            .map(|(&key, _)| key)
    }

    pub fn is_running(&self, pid: u32) -> bool {
        self.key_of(pid).is_some()
    }

    pub fn pids_on(&self, gpu: SourceGpuId) -> impl Iterator<Item = u32> {
        self.servers
            .values()
            .filter(move |server| server.listed_on.contains(&gpu))
            .map(|server| server.seen.pid)
    }

    pub fn gpus_of(&self, key: SeenServerId) -> BTreeSet<SourceGpuId> {
        self.servers
            .get(&key)
            .map(|server| server.seen.gpus.clone())
            .unwrap_or_default()
    }

    fn see(&mut self, pid: u32, time: Ns, is_start_seen: bool) -> (SeenServerId, &mut Running) {
        let key = self
            .key_of(pid)
            .unwrap_or(SeenServerId::new(self.key_count));
        self.key_count = self.key_count.max(key.index() + 1);
        let server = self.servers.entry(key).or_insert_with(|| Running {
            seen: SeenServer {
                pid,
                lifetime: Span::new(time, time),
                is_start_seen,
                ..SeenServer::default()
            },
            listed_on: BTreeSet::new(),
            daemon: None,
            is_faulty: false,
        });
        server.seen.lifetime.end = server.seen.lifetime.end.max(time);
        (key, server)
    }

    pub fn see_listed(&mut self, gpu: SourceGpuId, time: Ns, is_first: bool, pids: Vec<u32>) {
        for &pid in &pids {
            let (_, server) = self.see(pid, time, !is_first);
            server.listed_on.insert(gpu);
            server.seen.gpus.insert(gpu);
        }
        for server in self
            .servers
            .values_mut()
            .filter(|server| !pids.contains(&server.seen.pid))
        {
            server.seen.is_end_seen |= server.listed_on.remove(&gpu) && server.listed_on.is_empty();
        }
    }

    /// Gives its key.
    pub fn see_served(&mut self, directory: &Path, served: &Server, time: Ns) -> SeenServerId {
        // The answer may be from before the driver showed its end.
        let ended = self
            .servers
            .iter()
            .find(|(_, known)| known.seen.pid == served.pid && known.seen.is_end_seen);
        if let Some((&key, _)) = ended {
            return key;
        }
        let (key, server) = self.see(served.pid, time, self.has_polled);
        server.daemon = Some(directory.to_owned());
        let seen = &mut server.seen;
        note_change(
            &mut seen.caps,
            time,
            served
                .terms
                .get(DEFAULT_NAMESPACE)
                .and_then(|terms| terms.cap),
        );
        note_change(&mut seen.settings, time, settings_text(&served.terms));
        if !std::mem::replace(&mut server.is_faulty, served.is_faulty) && served.is_faulty {
            seen.faults
                .push((time, "The daemon reports its status as FAULT".into()));
        }
        key
    }

    /// What a client would have got at the poll before this one.
    pub fn earlier_cap(&self, directory: &Path, server: u32, namespace: &str) -> Option<f64> {
        let state = self.earlier.get(directory)?;
        let server = state.servers.iter().find(|known| known.pid == server);
        server.map_or(state.default_cap, |server| server.terms.get(namespace)?.cap)
    }

    pub fn finish_poll(
        &mut self,
        gpus: &typed_index_collections::TiSlice<SourceGpuId, GpuInfo>,
        poll: Poll,
    ) {
        self.has_polled = true;
        self.earlier
            .retain(|directory, _| poll.daemons.contains_key(directory));
        self.earlier.extend(
            poll.daemons
                .into_iter()
                .filter_map(|(directory, state)| Some((directory, state?))),
        );
        for server in self.servers.values_mut() {
            let lists_it = |state: &DaemonState| {
                state
                    .servers
                    .iter()
                    .any(|served| served.pid == server.seen.pid)
            };
            let is_dropped = server
                .daemon
                .take_if(|daemon| !self.earlier.get(daemon).is_some_and(lists_it))
                .is_some();
            server.seen.is_end_seen |= is_dropped && server.listed_on.is_empty();
        }
        let mut listed: Vec<_> = self
            .earlier
            .values()
            .flat_map(|state| &state.partitions)
            .collect();
        for (partition, exists) in self.partitions.values_mut().filter(|(_, exists)| *exists) {
            let uuid = gpus[partition.gpu].uuid.as_deref().unwrap_or_default();
            let position = listed
                .iter()
                .position(|other| other.id == partition.id && uuid.starts_with(&other.gpu));
            *exists = position.map(|position| listed.remove(position)).is_some();
        }
        for new in listed {
            let has_uuid = |gpu: &GpuInfo| {
                gpu.uuid
                    .as_ref()
                    .is_some_and(|uuid| uuid.starts_with(&new.gpu))
            };
            let Some(gpu) = gpus.position(has_uuid) else {
                continue;
            };
            let (id, name, span) = (
                new.id.clone(),
                new.name.clone(),
                Span::new(poll.time, poll.time),
            );
            self.partitions.insert(
                PartitionId::new(self.key_count),
                (
                    SmPartition {
                        gpu,
                        id,
                        name,
                        sm_count: new.sm_count,
                        span,
                    },
                    true,
                ),
            );
            self.key_count += 1;
        }
    }

    /// Those that last are drawn up to now. One that has ended is kept for one more poll, and then forgotten.
    pub fn write_into(&mut self, observed: &mut Observed, now: Ns) {
        for server in self
            .servers
            .values_mut()
            .filter(|server| !server.seen.is_end_seen)
        {
            server.seen.lifetime.end = now;
        }
        self.partitions
            .values_mut()
            .filter(|(_, exists)| *exists)
            .for_each(|(partition, _)| partition.span.end = now);
        observed.servers = self
            .servers
            .iter()
            .map(|(&key, server)| (key, server.seen.clone()))
            .collect();
        observed.partitions = self
            .partitions
            .iter()
            .map(|(&key, (partition, _))| (key, partition.clone()))
            .collect();
        self.servers
            .retain(|_, server| !server.seen.is_end_seen || server.daemon.is_some());
        self.partitions.retain(|_, (_, exists)| *exists);
    }
}

fn note_change<T: PartialEq>(history: &mut Vec<(Ns, T)>, time: Ns, value: Option<T>) {
    let changed = value.filter(|value| history.last().is_none_or(|(_, last)| last != value));
    history.extend(changed.map(|value| (time, value)));
}

/// `priority 1, memory limit 8G; namespace fast: cap 70 %`
fn settings_text(namespaces: &BTreeMap<String, Terms>) -> Option<String> {
    let describe = |(name, terms): (&String, &Terms)| {
        let is_default = name == DEFAULT_NAMESPACE;
        let parts = [
            terms
                .cap
                .filter(|_| !is_default)
                .map(|cap| format!("cap {cap} %")),
            terms
                .priority
                .as_ref()
                .map(|priority| format!("priority {priority}")),
            terms
                .memory_limit
                .as_ref()
                .map(|limit| format!("memory limit {limit}")),
        ];
        let text = parts
            .into_iter()
            .flatten()
            .reduce(|a, b| format!("{a}, {b}"))?;
        Some(if is_default {
            text
        } else {
            format!("namespace {name}: {text}")
        })
    };
    namespaces
        .iter()
        .filter_map(describe)
        .reduce(|a, b| format!("{a}; {b}"))
}
