//! Which MPS logs belong to one daemon. Pids cannot say, since every container numbers its processes alike.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::timeline::PlacedSources;
use crate::model::{MINUTE, MpsRole, Source, SourceId, Span};

struct Family {
    logs: Vec<SourceId>,
    has_control: bool,
    has_server: bool,
    server_pids: BTreeSet<u32>,
    bounds: Span,
}

pub(super) fn group_logs(sources: &PlacedSources) -> Vec<Vec<SourceId>> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (&id, placed) in sources
        .iter()
        .filter(|(_, placed)| !placed.source.mps_records.is_empty())
    {
        by_name
            .entry(family_name(&placed.source))
            .or_default()
            .push(id);
    }
    let (mut groups, lone_servers): (Vec<_>, Vec<_>) = by_name
        .into_values()
        .map(|logs| Family::new(logs, sources))
        .partition(|family| family.has_control);
    // Logs that were renamed or filed apart pair up where only one control log can be the other half.
    for server in lone_servers {
        let fits = |control: &Family| {
            let shares_a_server = control.server_pids.is_empty()
                || !control.server_pids.is_disjoint(&server.server_pids);
            !control.has_server
                && shares_a_server
                && control.bounds.padded(MINUTE).meets(server.bounds)
        };
        match (0..groups.len())
            .filter(|&group| fits(&groups[group]))
            .collect::<Vec<_>>()[..]
        {
            [only] => groups[only].logs.extend(server.logs),
            _ => groups.push(server),
        }
    }
    groups.into_iter().map(|family| family.logs).collect()
}

/// `n1-control.log`, `n1-server.log` and `n1-server.log.2.gz` have the same one.
pub fn family_name(source: &Source) -> PathBuf {
    let name = source.file_name().to_lowercase();
    let stem = name
        .rsplit_once(".log")
        .map_or(&*name, |(stem, _rotation)| stem);
    source.path.with_file_name(format!(
        "{}.",
        stem.replace("control", "").replace("server", "")
    ))
}

impl Family {
    fn new(logs: Vec<SourceId>, sources: &PlacedSources) -> Self {
        let records = || logs.iter().flat_map(|id| &sources[id].source.mps_records);
        Self {
            has_control: records().any(|record| record.role == MpsRole::Control),
            has_server: records().any(|record| record.role == MpsRole::Server),
            server_pids: records().filter_map(|record| record.server).collect(),
            bounds: Span::hull_of(logs.iter().map(|id| sources[id].bounds())).unwrap_or_default(),
            logs,
        }
    }
}
