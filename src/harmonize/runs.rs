//! Comparing runs: each is harmonized alone and lined up at zero, and then they are stacked.

use super::ids::ServerId;
use super::{Cluster, Membership, Sources, Timeline, merge};
use crate::model::{Comparison, Declarations, EventKind, Ns, Span, TrackKind, WarningKind};
use crate::text::without_number;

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
            (gpu.title, gpu.run) = (format!("{name} · {}", gpu.title), stacked.runs.next_key());
            gpu.servers
                .iter_mut()
                .for_each(|server| *server = ServerId::new(server.index() + stacked.servers.len()));
            for process in &mut gpu.processes {
                if let Membership::Client(client) = &mut process.membership {
                    client.server = ServerId::new(client.server.index() + stacked.servers.len());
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
        timeline.for_each_event(track, Span::ALL, |event| {
            let event_type = source.event_type(event.type_id());
            let full = source.names.full(event_type.name);
            if event_type.kind == EventKind::Range && (full == name || without_number(full) == name)
            {
                first = first.into_iter().chain([event.span.start]).min();
            }
        });
    }
    first
}
