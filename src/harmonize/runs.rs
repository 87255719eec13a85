//! Comparing runs: each is harmonized alone and lined up at zero, and then they are stacked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Cluster, Membership, Sources, Timeline, merge};
use crate::model::text::without_number;
use crate::model::{
    Comparison, Declarations, EventKind, Ns, SourceId, Span, TrackKind, WarningKind,
};

/// Makes a run of each opened file or folder, for the sources that have none yet.
pub fn name_runs(opened: &[PathBuf], sources: &Sources, runs: &mut BTreeMap<SourceId, String>) {
    for path in opened {
        let is_in_deeper = |file: &Path| {
            opened
                .iter()
                .any(|other| other != path && other.starts_with(path) && file.starts_with(other))
        };
        let is_own = |file: &Path| file.starts_with(path) && !is_in_deeper(file);
        let own: Vec<_> = sources
            .iter()
            .filter(|(id, source)| !runs.contains_key(id) && is_own(&source.path))
            .collect();
        let name = unused_name(path, runs);
        runs.extend(own.into_iter().map(|(&id, _)| (id, name.clone())));
    }
}

fn unused_name(path: &Path, runs: &BTreeMap<SourceId, String>) -> String {
    let last = |path: &Path| {
        path.file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy()
            .into_owned()
    };
    let mut name = last(path);
    for ending in [".gz", ".json", ".pt.trace", ".sqlite", ".gpulanes"] {
        name.truncate(
            name.strip_suffix(ending)
                .filter(|stem| !stem.is_empty())
                .map_or(name.len(), str::len),
        );
    }
    let with_folder = path
        .parent()
        .filter(|folder| folder.file_name().is_some())
        .map(|folder| format!("{}/{name}", last(folder)));
    let mut candidates = [name.clone()]
        .into_iter()
        .chain(with_folder)
        .chain((2..).map(|number| format!("{name} {number}")));
    candidates
        .find(|candidate| runs.values().all(|taken| taken != candidate))
        .unwrap_or_default()
}

pub(super) fn stack(
    sources: &Sources,
    declarations: &Declarations,
    comparison: &Comparison,
) -> Timeline {
    let mut runs: Vec<(String, Sources)> = Vec::new();
    for (&id, source) in sources {
        let name = declarations
            .runs
            .get(&id)
            .cloned()
            .unwrap_or_else(|| source.file_name());
        match runs.iter_mut().find(|(known, _)| *known == name) {
            Some((_, members)) => drop(members.insert(id, source.clone())),
            None => runs.push((name, [(id, source.clone())].into())),
        }
    }
    let mut stacked = merge(&Sources::new(), declarations, 0);
    let mut first_views = Vec::new();
    for (name, members) in runs {
        let mut run = lined_up(&members, declarations, comparison);
        first_views.push(run.first_view());
        for gpu in &mut run.gpus {
            (gpu.title, gpu.run) = (format!("{name} · {}", gpu.title), stacked.runs.len());
            gpu.servers
                .iter_mut()
                .for_each(|server| *server += stacked.servers.len());
            for process in &mut gpu.processes {
                if let Membership::Client(client) = &mut process.membership {
                    client.server += stacked.servers.len();
                }
            }
        }
        stacked.sources.extend(run.sources);
        stacked.gpus.extend(run.gpus);
        stacked.servers.extend(run.servers);
        stacked.waiting_clients.extend(run.waiting_clients);
        stacked.runs.push(name);
    }
    stacked.bounds =
        Span::hull_of(stacked.sources.values().map(|placed| placed.bounds())).unwrap_or_default();
    let cluster = |span| Cluster {
        span,
        has_work: true,
        sources: sources.keys().copied().collect(),
    };
    stacked.clusters = Span::hull_of(first_views)
        .map(cluster)
        .into_iter()
        .collect();
    stacked
}

fn lined_up(sources: &Sources, declarations: &Declarations, comparison: &Comparison) -> Timeline {
    let plain = merge(sources, declarations, 0);
    let marked = comparison
        .marker
        .as_ref()
        .and_then(|marker| first_range(&plain, marker));
    let work = plain.tracks().filter(|&track| plain.track(track).is_work());
    let first_kernel = work
        .filter_map(|track| Some(plain.track(track).bounds()?.start + plain.offset(track.source)))
        .min();
    let mut run = merge(sources, declarations, marked.or(first_kernel).unwrap_or(0));
    if let Some((marker, placed)) = comparison
        .marker
        .as_ref()
        .filter(|_| marked.is_none())
        .zip(run.sources.values_mut().next())
    {
        placed
            .placement_warnings
            .add(WarningKind::DeclarationIgnored, || {
                format!(
                    "Its run has no range called {marker:?}, so it is lined up at its first kernel"
                )
            });
    }
    run
}

fn first_range(timeline: &Timeline, name: &str) -> Option<Ns> {
    let mut first = None::<Ns>;
    for track in timeline
        .tracks()
        .filter(|&track| matches!(timeline.track(track).key.kind, TrackKind::Ranges { .. }))
    {
        let source = timeline.source(track.source);
        timeline.for_each_event(track, Span::ALL, |event, row, span| {
            let event_type = source.event_type(row.types[event.index as usize]);
            let full = source.names.full(event_type.name);
            if event_type.kind == EventKind::Range && (full == name || without_number(full) == name)
            {
                first = first.into_iter().chain([span.start]).min();
            }
        });
    }
    first
}
