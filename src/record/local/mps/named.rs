//! The interface with named servers and namespaces (v3). Published column sets differ, so all is read by header.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::control::{Control, Failure, Query};
use super::{DEFAULT_NAMESPACE, DaemonState, Partition, Server, Terms, uuid_start};
use crate::model::parse_cap;
use crate::record::local::identity::Identity;

/// By column, in lower case and with letters only. Blank cells and `-` are left out.
struct Row(BTreeMap<String, String>);

impl Row {
    fn get(&self, names: &[&str]) -> Option<&str> {
        names
            .iter()
            .find_map(|name| self.0.get(*name))
            .map(String::as_str)
    }

    fn number(&self, names: &[&str]) -> Option<u32> {
        self.get(names)?.parse().ok().filter(|&number| number > 0)
    }
}

fn rows(reply: &str) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new()
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(reply.as_bytes());
    let plain = |title: &str| {
        title
            .chars()
            .filter(char::is_ascii_alphabetic)
            .collect::<String>()
            .to_lowercase()
    };
    let titles: Vec<_> = reader.headers().into_iter().flatten().map(plain).collect();
    let row = |record: csv::StringRecord| {
        let cells = titles.iter().cloned().zip(record.iter().map(str::to_owned));
        Row(cells
            .filter(|(_, cell)| !["", "-"].contains(&cell.as_str()))
            .collect())
    };
    reader.records().flatten().map(row).collect()
}

pub fn state(control: &Control) -> Result<DaemonState, Failure> {
    let reply = control.ask(Query::NamedServers)?;
    let header = reply
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default()
        .to_lowercase();
    if !header.split(',').any(|title| title.trim() == "pid") && !header.starts_with("no ") {
        return Err(Failure::not_understood(&reply));
    }
    // One that is configured but not started has no pid.
    let running: Vec<_> = rows(&reply)
        .into_iter()
        .filter_map(|row| Some((row.number(&["pid"])?, row)))
        .collect();
    if running.is_empty() {
        return Ok(DaemonState::default());
    }
    let table = |query| control.ask(query).map(|reply| rows(&reply));
    let (clients, namespaces) = (table(Query::NamedClients)?, table(Query::Namespaces)?);
    Ok(DaemonState {
        default_cap: None,
        servers: running
            .iter()
            .map(|(pid, row)| server(*pid, row, &namespaces, &clients))
            .collect(),
        partitions: table(Query::NamedPartitions)?
            .iter()
            .filter_map(partition)
            .collect(),
    })
}

fn server(pid: u32, row: &Row, namespaces: &[Row], clients: &[Row]) -> Server {
    let is_ours = |other: &&Row| {
        other.get(&["server"]) == row.get(&["name", "server"])
            || other.number(&["server"]) == Some(pid)
    };
    let terms = |namespace: &Row| {
        let cap = namespace
            .get(&["activethreadpercentage"])
            .and_then(|cap| parse_cap(cap).ok());
        let text = |name| namespace.get(&[name]).map(str::to_owned);
        let terms = Terms {
            cap,
            priority: text("clientpriority"),
            memory_limit: text("pinnedmemorylimit"),
        };
        Some((namespace.get(&["name", "namespace"])?.to_owned(), terms))
    };
    let client = |client: &Row| {
        let namespace = client
            .get(&["mawsns", "namespace", "ns"])
            .unwrap_or(DEFAULT_NAMESPACE);
        Some((
            Arc::new(Identity::read(client.number(&["pid"])?)),
            namespace.to_owned(),
        ))
    };
    Server {
        pid,
        terms: namespaces
            .iter()
            .filter(is_ours)
            .filter_map(terms)
            .collect(),
        is_faulty: row
            .get(&["status"])
            .is_some_and(|status| status.to_lowercase().contains("fault")),
        clients: clients.iter().filter(is_ours).filter_map(client).collect(),
    }
}

fn partition(row: &Row) -> Option<Partition> {
    row.get(&["status"])
        .is_none_or(|status| status.eq_ignore_ascii_case("created"))
        .then_some(())?;
    Some(Partition {
        gpu: uuid_start(row.get(&["device"])?),
        id: row.get(&["visibleuuid", "name"])?.to_owned(),
        name: row.get(&["name"]).map(str::to_owned),
        sm_count: row.number(&["smcount"])?,
    })
}
