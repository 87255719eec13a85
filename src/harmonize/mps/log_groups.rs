//! Decides which MPS logs were written under one daemon.
//!
//! Pids cannot say, since every container numbers its processes alike. So logs are grouped by their
//! folders and names, and only a server.log that is left alone looks for its control.log by time.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::harmonize::timeline::PlacedSources;
use crate::model::{MINUTE, MpsRole, Ns, Source, SourceId, Span};

/// How far apart in time a control.log and the server.log that belongs to it may lie.
const LONGEST_GAP: Ns = MINUTE;

/// The logs of each daemon.
pub fn logs_by_daemon(sources: &PlacedSources) -> Vec<Vec<SourceId>> {
    let mut by_name = BTreeMap::<PathBuf, Vec<SourceId>>::new();
    for (&id, placed) in sources {
        if !placed.source.mps_records.is_empty() {
            let name = mps_log_family(&placed.source);
            by_name.entry(name).or_default().push(id);
        }
    }

    let (mut families, lone_servers): (Vec<_>, Vec<_>) = by_name
        .into_values()
        .map(|logs| LogFamily::new(logs, sources))
        .partition(|family| family.has_control_lines);

    // Logs that were renamed or filed apart pair up if only one family can be the other half.
    for server in lone_servers {
        let mut fitting = families.iter_mut().filter(|other| other.lacks(&server));
        match (fitting.next(), fitting.next()) {
            (Some(only), None) => only.logs.extend(server.logs),
            _ => families.push(server),
        }
    }

    families.into_iter().map(|family| family.logs).collect()
}

/// What the paths of one daemon's logs have in common. `n1-control.log`, `n1-server.log` and
/// `n1-server.log.2.gz` in one folder have the same family name.
pub fn mps_log_family(source: &Source) -> PathBuf {
    let name = source.file_name().to_lowercase();
    let stem = match name.rsplit_once(".log") {
        Some((stem, _rotation)) => stem,
        None => &name,
    };

    let shared_part = stem.replace("control", "").replace("server", "");
    // The dot keeps an empty name from standing for the folder itself.
    source.path.with_file_name(format!("{shared_part}."))
}

/// The logs with one family name.
struct LogFamily {
    logs: Vec<SourceId>,
    has_control_lines: bool,
    has_server_lines: bool,
    server_pids: BTreeSet<u32>,
    bounds: Span,
}

impl LogFamily {
    fn new(logs: Vec<SourceId>, sources: &PlacedSources) -> Self {
        let records = || logs.iter().flat_map(|id| &sources[id].source.mps_records);
        let bounds = Span::hull_of(logs.iter().map(|id| sources[id].bounds()));

        Self {
            has_control_lines: records().any(|record| record.role == MpsRole::Control),
            has_server_lines: records().any(|record| record.role == MpsRole::Server),
            server_pids: records().filter_map(|record| record.server).collect(),
            bounds: bounds.unwrap_or_default(),
            logs,
        }
    }

    /// Whether it has no server.log of its own, and `server` could be that.
    fn lacks(&self, server: &Self) -> bool {
        let do_pids_agree =
            self.server_pids.is_empty() || !self.server_pids.is_disjoint(&server.server_pids);
        let do_times_agree = self.bounds.padded(LONGEST_GAP).meets(server.bounds);

        !self.has_server_lines && do_pids_agree && do_times_agree
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn family_of(path: &str) -> PathBuf {
        mps_log_family(&Source {
            path: path.into(),
            ..Source::default()
        })
    }

    #[test]
    fn a_family_spans_both_logs_and_their_rotations() {
        let control = family_of("logs/n1-control.log");

        assert_eq!(family_of("logs/n1-server.log"), control);
        assert_eq!(family_of("logs/n1-server.log.2.gz"), control);
    }

    #[test]
    fn another_prefix_or_folder_is_another_family() {
        let control = family_of("logs/n1-control.log");

        assert_ne!(family_of("logs/n2-server.log"), control);
        assert_ne!(family_of("other/n1-server.log"), control);
    }
}
