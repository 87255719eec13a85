//! The daemon's interface with named servers and namespaces (v3), which answers in CSV.
//!
//! The published sets of columns differ, so every cell is found by one of its possible titles.

use std::collections::BTreeMap;

use super::control::{ControlProgram, DaemonError, DaemonQuery};
use super::state::{
    ClientTerms, DEFAULT_NAMESPACE, DaemonState, PolledClient, PolledPartition, PolledServer,
    uuid_start,
};
use crate::model::parse_cap;

pub fn ask_state(control: &ControlProgram) -> Result<DaemonState, DaemonError> {
    let reply = control.ask(DaemonQuery::NamedServers)?;
    if !is_server_list(&reply) {
        return Err(DaemonError::not_understood(&reply));
    }

    // A server that is configured but not started has no pid.
    let mut server_rows = parse_rows(&reply);
    server_rows.retain(|row| row.pid().is_some());
    if server_rows.is_empty() {
        return Ok(DaemonState::default());
    }

    let client_rows = parse_rows(&control.ask(DaemonQuery::NamedClients)?);
    let namespace_rows = parse_rows(&control.ask(DaemonQuery::Namespaces)?);
    let servers = server_rows
        .iter()
        .filter_map(|row| read_server(row, &namespace_rows, &client_rows))
        .collect();

    let partition_rows = parse_rows(&control.ask(DaemonQuery::NamedPartitions)?);
    let partitions = partition_rows.iter().filter_map(read_partition).collect();

    Ok(DaemonState {
        default_cap: None,
        servers,
        partitions,
    })
}

/// The list is a table with a column of pids, or a sentence that says that there is no server.
fn is_server_list(reply: &str) -> bool {
    let first_line = reply.trim_start().lines().next().unwrap_or_default();
    let first_line = first_line.to_lowercase();
    first_line.split(',').any(|title| title.trim() == "pid") || first_line.starts_with("no ")
}

fn read_server(
    row: &ReplyRow,
    namespace_rows: &[ReplyRow],
    client_rows: &[ReplyRow],
) -> Option<PolledServer> {
    let pid = row.pid()?;
    let name = row.text(&["name", "server"]);
    // Other tables refer to a server by its name or by its pid.
    let is_of_this_server = |other: &&ReplyRow| {
        other.text(&["server"]) == name || other.number(&["server"]) == Some(pid)
    };

    let mut terms_by_namespace = BTreeMap::new();
    for namespace_row in namespace_rows.iter().filter(is_of_this_server) {
        if let Some(namespace) = namespace_row.text(&["name", "namespace"]) {
            terms_by_namespace.insert(namespace.to_owned(), read_terms(namespace_row));
        }
    }

    let own_client_rows = client_rows.iter().filter(is_of_this_server);
    let status = row.text(&["status"]).unwrap_or_default();
    Some(PolledServer {
        pid,
        terms_by_namespace,
        is_faulty: status.to_lowercase().contains("fault"),
        clients: own_client_rows.filter_map(read_client).collect(),
    })
}

fn read_terms(row: &ReplyRow) -> ClientTerms {
    let cap = row.text(&["activethreadpercentage"]);
    ClientTerms {
        cap: cap.and_then(|cap| parse_cap(cap).ok()),
        priority: row.text(&["clientpriority"]).map(str::to_owned),
        memory_limit: row.text(&["pinnedmemorylimit"]).map(str::to_owned),
    }
}

fn read_client(row: &ReplyRow) -> Option<PolledClient> {
    let namespace = row
        .text(&["mawsns", "namespace", "ns"])
        .unwrap_or(DEFAULT_NAMESPACE);
    Some(PolledClient::read(row.pid()?, namespace))
}

fn read_partition(row: &ReplyRow) -> Option<PolledPartition> {
    if let Some(status) = row.text(&["status"])
        && !status.eq_ignore_ascii_case("created")
    {
        return None;
    }

    Some(PolledPartition {
        gpu_uuid_start: uuid_start(row.text(&["device"])?),
        id: row.text(&["visibleuuid", "name"])?.to_owned(),
        name: row.text(&["name"]).map(str::to_owned),
        sm_count: row.number(&["smcount"])?,
    })
}

/// A row's cells by their plain titles. Blank cells and `-` are left out.
struct ReplyRow(BTreeMap<String, String>);

impl ReplyRow {
    /// The cell under the first of `titles` that has one.
    fn text(&self, titles: &[&str]) -> Option<&str> {
        let cell = titles.iter().find_map(|title| self.0.get(*title))?;
        Some(cell)
    }

    /// Zero counts as no value.
    fn number(&self, titles: &[&str]) -> Option<u32> {
        self.text(titles)?.parse().ok().filter(|&number| number > 0)
    }

    fn pid(&self) -> Option<u32> {
        self.number(&["pid"])
    }
}

fn parse_rows(reply: &str) -> Vec<ReplyRow> {
    let mut reader = csv::ReaderBuilder::new()
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(reply.as_bytes());
    let titles: Vec<String> = match reader.headers() {
        Ok(header) => header.iter().map(plain_title).collect(),
        Err(_) => Vec::new(),
    };

    let mut rows = Vec::new();
    for record in reader.records().flatten() {
        let mut cells = BTreeMap::new();
        for (title, cell) in titles.iter().zip(&record) {
            if !cell.is_empty() && cell != "-" {
                cells.insert(title.clone(), cell.to_owned());
            }
        }
        rows.push(ReplyRow(cells));
    }
    rows
}

/// Turns `SM Count` and `sm_count` alike into `smcount`.
fn plain_title(title: &str) -> String {
    let letters = title.chars().filter(char::is_ascii_alphabetic);
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}
