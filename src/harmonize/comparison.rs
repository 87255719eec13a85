//! Makes one timeline of several runs, so that they can be compared.
//!
//! Each run is harmonized alone and moved so that its marker, or else its first kernel, lies at
//! zero. The runs are then stacked, each with GPUs and MPS servers of its own.

use indexmap::IndexMap;

use super::ids::ServerId;
use super::merge::merge;
use super::mps::membership::Membership;
use super::timeline::{Cluster, Gpu, Placed, Sources, Timeline};
use super::warning::HarmonizeWarning;
use crate::model::{Comparison, Declarations, EventKind, Ns, Span, TrackKind};
use crate::text::without_number;

pub fn stack_runs(
    sources: &Sources,
    declarations: &Declarations,
    comparison: &Comparison,
) -> Timeline {
    let mut stacked = merge(&Sources::new(), declarations, 0);
    let mut first_views = Vec::new();
    for (name, members) in sources_by_run(sources, declarations) {
        let run = line_up(&members, declarations, comparison.marker.as_deref());
        first_views.push(run.first_view());
        append_run(&mut stacked, run, name);
    }

    let all_bounds = stacked.sources.values().map(Placed::bounds);
    stacked.bounds = Span::hull_of(all_bounds).unwrap_or_default();

    if let Some(span) = Span::hull_of(first_views) {
        stacked.clusters = vec![Cluster {
            span,
            has_work: true,
            sources: sources.keys().copied().collect(),
        }];
    }
    stacked
}

/// By name, in the order of their first sources. A source in no run is named after its file.
fn sources_by_run(sources: &Sources, declarations: &Declarations) -> IndexMap<String, Sources> {
    let mut runs = IndexMap::<String, Sources>::new();
    for (&id, source) in sources {
        let name = match declarations.runs.get(&id) {
            Some(name) => name.clone(),
            None => source.file_name(),
        };
        runs.entry(name).or_default().insert(id, source.clone());
    }
    runs
}

/// The timeline of one run, with zero at its first range called `marker` or at its first kernel.
fn line_up(sources: &Sources, declarations: &Declarations, marker: Option<&str>) -> Timeline {
    let unmoved = merge(sources, declarations, 0);
    let marker_start = marker.and_then(|marker| start_of_first_range(&unmoved, marker));
    let zero = marker_start.or_else(|| start_of_first_kernel(&unmoved));

    let mut run = merge(sources, declarations, zero.unwrap_or(0));

    if let Some(marker) = marker
        && marker_start.is_none()
        && let Some(first) = run.sources.values_mut().next()
    {
        let warning = if sources.values().any(|source| source.part.is_some()) {
            HarmonizeWarning::MarkerNotSought { marker }
        } else {
            HarmonizeWarning::MarkerNotFound { marker }
        };
        first.placement_warnings.warn(warning);
    }
    run
}

fn start_of_first_kernel(timeline: &Timeline) -> Option<Ns> {
    let mut starts = Vec::new();
    for reference in timeline.tracks() {
        let track = timeline.track(reference);
        if track.is_work()
            && let Some(bounds) = track.bounds()
        {
            starts.push(bounds.start + timeline.offset(reference.source));
        }
    }
    starts.into_iter().min()
}

/// A range that is numbered, such as a step, also goes by its name without the number.
fn start_of_first_range(timeline: &Timeline, name: &str) -> Option<Ns> {
    let mut first_start: Option<Ns> = None;

    for track in timeline.tracks() {
        if !matches!(timeline.track(track).key.kind, TrackKind::Ranges { .. }) {
            continue;
        }

        // The first range of one part is not that of the next.
        let source = timeline.source(track.source);
        if source.part.is_some() {
            continue;
        }

        timeline.for_each_event(track, Span::ALL, |event| {
            let event_type = source.event_type(event.type_id());
            let full_name = source.names.full(event_type.name);
            let is_marker = event_type.kind == EventKind::Range
                && (full_name == name || without_number(full_name) == name);

            if is_marker && first_start.is_none_or(|first| event.span.start < first) {
                first_start = Some(event.span.start);
            }
        });
    }
    first_start
}

fn append_run(stacked: &mut Timeline, mut run: Timeline, name: String) {
    for gpu in &mut run.gpus {
        let mut title = gpu.title_parts.clone();
        title.run = Some(name.clone());
        gpu.set_title(title);

        gpu.run = stacked.runs.next_key();
        renumber_servers(gpu, stacked.servers.len());
    }

    stacked.sources.extend(run.sources);
    stacked.gpus.extend(run.gpus);
    stacked.servers.extend(run.servers);
    stacked.waiting_clients.extend(run.waiting_clients);
    stacked.runs.push(name);
}

/// A run's servers come to lie after those of the runs before it.
fn renumber_servers(gpu: &mut Gpu, earlier_server_count: usize) {
    let renumbered = |server: ServerId| ServerId::new(earlier_server_count + server.index());

    for server in &mut gpu.servers {
        *server = renumbered(*server);
    }
    for process in &mut gpu.processes {
        if let Membership::Client(client) = &mut process.membership {
            client.server = renumbered(client.server);
        }
    }
}
