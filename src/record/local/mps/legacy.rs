//! The classic control interface (v2): one command a line, and replies with no frame around them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::control::{Control, Failure, Query};
use super::{DEFAULT_NAMESPACE, DaemonState, Partition, Server, Terms, uuid_start};
use crate::model::parse_cap;
use crate::record::local::identity::Identity;

/// For priority and memory limits, which take more queries and seldom change.
const SETTINGS_PERIOD: Duration = Duration::from_secs(15);

/// What spares queries from one poll to the next.
#[derive(Default)]
pub struct Memory {
    /// By server, with the time and the clients at which they were read.
    settings: BTreeMap<u32, (Instant, Vec<u32>, Terms)>,
    lacks_partitions: bool,
}

impl Memory {
    pub fn state(&mut self, control: &Control, gpu_count: usize) -> Result<DaemonState, Failure> {
        let reply = control.ask(Query::DefaultCapAndServers)?;
        let (first, rest) = reply.trim_start().split_once('\n').unwrap_or((&reply, ""));
        let default_cap = parse_cap(first).map_err(|_| Failure::not_understood(&reply))?;
        let servers = pids(rest);
        self.settings.retain(|server, _| servers.contains(server));
        let servers = servers
            .into_iter()
            .map(|pid| self.server(control, pid, gpu_count))
            .collect::<Result<_, _>>()?;
        let listed = if self.lacks_partitions {
            String::new()
        } else {
            control.ask(Query::Partitions)?
        };
        self.lacks_partitions |= listed.contains("Unknown command");
        Ok(DaemonState {
            default_cap: Some(default_cap),
            servers,
            partitions: partitions(&listed),
        })
    }

    fn server(&mut self, control: &Control, pid: u32, gpu_count: usize) -> Result<Server, Failure> {
        let clients = pids(&control.ask(Query::Clients(pid))?);
        let cap = parse_cap(&control.ask(Query::Cap(pid))?).ok();
        let is_fresh = |(at, known, _): &&(Instant, Vec<u32>, Terms)| {
            at.elapsed() < SETTINGS_PERIOD && clients.iter().all(|client| known.contains(client))
        };
        if self.settings.get(&pid).filter(is_fresh).is_none() {
            let priority = control
                .ask(Query::DefaultPriority)?
                .trim()
                .parse::<u8>()
                .ok()
                .map(|level| level.to_string());
            let memory_limit = memory_limits(&control.ask(Query::MemoryLimits {
                server: pid,
                gpu_count,
            })?);
            self.settings.insert(
                pid,
                (
                    Instant::now(),
                    clients.clone(),
                    Terms {
                        cap: None,
                        priority,
                        memory_limit,
                    },
                ),
            );
        }
        let with_namespace = |pid| (Arc::new(Identity::read(pid)), DEFAULT_NAMESPACE.to_owned());
        Ok(Server {
            pid,
            terms: [(
                DEFAULT_NAMESPACE.into(),
                Terms {
                    cap,
                    ..self.settings[&pid].2.clone()
                },
            )]
            .into(),
            is_faulty: control.ask(Query::Status(pid))?.contains("FAULT"),
            clients: clients.into_iter().map(with_namespace).collect(),
        })
    }
}

/// Lines such as `Server 7 not found` are no pids, and 0 stands for one in another container.
fn pids(reply: &str) -> Vec<u32> {
    let mut pids: Vec<u32> = reply
        .lines()
        .filter_map(|line| line.trim().parse().ok())
        .filter(|&pid| pid > 0)
        .collect();
    pids.sort_unstable();
    pids.dedup();
    pids
}

/// One line for each GPU, such as `8G`.
fn memory_limits(reply: &str) -> Option<String> {
    let is_limit = |line: &&str| {
        line.strip_suffix(['G', 'M'])
            .is_some_and(|size| size.parse::<u64>().is_ok_and(|size| size > 0))
    };
    let mut limits: Vec<_> = reply.lines().map(str::trim).filter(is_limit).collect();
    limits.dedup();
    (!limits.is_empty()).then(|| limits.join(", "))
}

/// Columns: GPU, partition, free and used chunks, free and used SMs, clients. A GPU's own row has `-` as partition.
fn partitions(reply: &str) -> Vec<Partition> {
    let partition = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [gpu, id, _, _, _, sms, ..] if id != "-" => Some(Partition {
            gpu: uuid_start(gpu),
            id: id.into(),
            name: None,
            sm_count: sms.parse().ok()?,
        }),
        _ => None,
    };
    reply.lines().filter_map(partition).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_not_taken_for_values() {
        assert_eq!(pids("Server 99999 not found\n"), [0; 0]);
        assert_eq!(pids("41\r\n7\n0\n41\n"), [7, 41]);
        assert_eq!(memory_limits("Server 7 not found\n0M\n\n"), None);
        assert_eq!(memory_limits("8G\n8G\n512M\n").as_deref(), Some("8G, 512M"));
        assert_eq!(partitions("Unknown command \"lspart\"\n"), []);
    }
}
