//! The daemon's classic interface (v2): one command a line, and replies with no frame around them.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::control::{ControlProgram, DaemonError, DaemonQuery};
use super::state::{
    ClientTerms, DEFAULT_NAMESPACE, DaemonState, PolledClient, PolledPartition, PolledServer,
    uuid_start,
};
use crate::model::parse_cap;

/// Priority and memory limits take more queries and seldom change, so they are kept this long.
const SETTINGS_LIFETIME: Duration = Duration::from_secs(15);

/// Remembers what spares queries from one poll to the next.
#[derive(Default)]
pub struct ClassicInterface {
    settings_by_server: BTreeMap<u32, CachedSettings>,
    /// Whether the daemon is too old to know static partitions.
    lacks_partitions: bool,
}

struct CachedSettings {
    read_at: Instant,
    /// The server's clients at that time.
    clients: Vec<u32>,
    priority: Option<String>,
    memory_limit: Option<String>,
}

impl CachedSettings {
    fn read(
        control: &ControlProgram,
        server: u32,
        clients: &[u32],
        gpu_count: usize,
    ) -> Result<Self, DaemonError> {
        let priority = control.ask(DaemonQuery::DefaultPriority)?;
        let memory_limits = control.ask(DaemonQuery::MemoryLimits { server, gpu_count })?;

        Ok(Self {
            read_at: Instant::now(),
            clients: clients.to_vec(),
            priority: parse_priority(&priority),
            memory_limit: parse_memory_limits(&memory_limits),
        })
    }

    /// A client that has come since may have started under other settings.
    fn hold_for(&self, clients: &[u32]) -> bool {
        self.read_at.elapsed() < SETTINGS_LIFETIME
            && clients.iter().all(|client| self.clients.contains(client))
    }
}

impl ClassicInterface {
    pub fn ask_state(
        &mut self,
        control: &ControlProgram,
        gpu_count: usize,
    ) -> Result<DaemonState, DaemonError> {
        let reply = control.ask(DaemonQuery::DefaultCapAndServers)?;
        let (cap_line, server_lines) = reply.trim_start().split_once('\n').unwrap_or((&reply, ""));
        let default_cap = parse_cap(cap_line).map_err(|_| DaemonError::not_understood(&reply))?;

        let server_pids = parse_pids(server_lines);
        self.settings_by_server
            .retain(|pid, _| server_pids.contains(pid));

        let mut servers = Vec::new();
        for pid in server_pids {
            servers.push(self.ask_about_server(control, pid, gpu_count)?);
        }

        Ok(DaemonState {
            default_cap: Some(default_cap),
            servers,
            partitions: self.ask_partitions(control)?,
        })
    }

    fn ask_about_server(
        &mut self,
        control: &ControlProgram,
        server: u32,
        gpu_count: usize,
    ) -> Result<PolledServer, DaemonError> {
        let client_pids = parse_pids(&control.ask(DaemonQuery::Clients { server })?);
        let cap = parse_cap(&control.ask(DaemonQuery::Cap { server })?).ok();

        let cached = self.settings_by_server.get(&server);
        if !cached.is_some_and(|settings| settings.hold_for(&client_pids)) {
            let settings = CachedSettings::read(control, server, &client_pids, gpu_count)?;
            self.settings_by_server.insert(server, settings);
        }
        let settings = &self.settings_by_server[&server];
        let terms = ClientTerms {
            cap,
            priority: settings.priority.clone(),
            memory_limit: settings.memory_limit.clone(),
        };

        let status = control.ask(DaemonQuery::Status { server })?;
        let read_client = |pid| PolledClient::read(pid, DEFAULT_NAMESPACE);
        Ok(PolledServer {
            pid: server,
            terms_by_namespace: BTreeMap::from([(DEFAULT_NAMESPACE.into(), terms)]),
            is_faulty: status.contains("FAULT"),
            clients: client_pids.into_iter().map(read_client).collect(),
        })
    }

    fn ask_partitions(
        &mut self,
        control: &ControlProgram,
    ) -> Result<Vec<PolledPartition>, DaemonError> {
        if self.lacks_partitions {
            return Ok(Vec::new());
        }

        let reply = control.ask(DaemonQuery::Partitions)?;
        self.lacks_partitions = reply.contains("Unknown command");
        Ok(reply.lines().filter_map(parse_partition).collect())
    }
}

/// Lines such as `Server 7 not found` are no pids, and 0 stands for a pid in another container.
fn parse_pids(reply: &str) -> Vec<u32> {
    let numbers = reply.lines().filter_map(|line| line.trim().parse().ok());
    let mut pids: Vec<u32> = numbers.filter(|&pid| pid > 0).collect();
    pids.sort_unstable();
    pids.dedup();
    pids
}

fn parse_priority(reply: &str) -> Option<String> {
    let level: u8 = reply.trim().parse().ok()?;
    Some(level.to_string())
}

/// The reply has one line for each GPU.
fn parse_memory_limits(reply: &str) -> Option<String> {
    let lines = reply.lines().map(str::trim);
    let mut limits: Vec<&str> = lines.filter(|line| is_memory_limit(line)).collect();
    if limits.is_empty() {
        return None;
    }

    limits.dedup();
    Some(limits.join(", "))
}

/// A limit looks like `8G` or `512M`. A size of zero means that there is none.
fn is_memory_limit(line: &str) -> bool {
    let Some(size) = line.strip_suffix(['G', 'M']) else {
        return false;
    };
    size.parse::<u64>().is_ok_and(|size| size > 0)
}

fn parse_partition(line: &str) -> Option<PolledPartition> {
    let columns: Vec<&str> = line.split_whitespace().collect();
    let [gpu, id, _free_chunks, _used_chunks, _free_sms, used_sms, ..] = columns[..] else {
        return None;
    };

    // Each GPU also has a row of its own, with no partition.
    if id == "-" {
        return None;
    }

    Some(PolledPartition {
        gpu_uuid_start: uuid_start(gpu),
        id: id.into(),
        name: None,
        sm_count: used_sms.parse().ok()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_not_taken_for_values() {
        assert!(parse_pids("Server 99999 not found\n").is_empty());
        assert_eq!(parse_memory_limits("Server 7 not found\n0M\n\n"), None);
        assert_eq!(parse_partition("Unknown command \"lspart\""), None);
    }

    #[test]
    fn repeated_values_count_once() {
        assert_eq!(parse_pids("41\r\n7\n0\n41\n"), [7, 41]);
        assert_eq!(
            parse_memory_limits("8G\n8G\n512M\n").as_deref(),
            Some("8G, 512M")
        );
    }
}
