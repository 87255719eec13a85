//! The steps that turn the sources of one run into a timeline. Each relies on those before it.

use std::collections::BTreeMap;

use typed_index_collections::TiVec;

use super::repeats::{self, Repeats};
use super::timeline::{Placed, Sources, Timeline};
use super::{
    clock, clusters, coverage, duplicates, gpu_identity, mig_processes, mps, processes, titles,
    turns, workers,
};
use crate::model::{Declarations, Ns, Span};

/// Puts the sources on one clock, whose zero lies `zero` after the start of the earliest.
pub fn merge(all_sources: &Sources, declarations: &Declarations, zero: Ns) -> Timeline {
    let repeats = Repeats::find(all_sources, declarations);
    let counted = repeats.counted_among(all_sources);

    let placement = clock::place_sources(&counted, declarations, zero);
    let mut sources = placement.sources;

    let mut gpus = gpu_identity::identify_gpus(&mut sources, declarations);
    processes::assign_to_gpus(&sources, &mut gpus);
    mig_processes::move_to_instances(&mut gpus);
    for gpu in &mut gpus {
        duplicates::merge_duplicates(&sources, gpu);
    }

    let logs = mps::replay_logs(&sources);
    let mut servers = logs.servers;
    mps::assign_membership(&mut sources, &mut gpus, &mut servers, declarations);

    // The group for things on no known GPU stays only if something was put there.
    gpus.retain(|gpu| gpu.key().is_some() || !gpu.processes.is_empty() || !gpu.servers.is_empty());

    for gpu in &mut gpus {
        turns::assign_turns(&sources, gpu, &servers);
        coverage::set_lost_and_traced_time(&sources, gpu);
        titles::give_process_titles(&sources, gpu);
    }
    workers::add_workers(&sources, &mut gpus);

    clock::bound_uncertainty(&mut sources, &gpus, &servers);
    let clusters = clusters::find_clusters(&sources);
    clusters::warn_of_gaps(&clusters, &mut sources);
    let bounds = Span::hull_of(sources.values().map(Placed::bounds)).unwrap_or_default();
    repeats::report(&repeats, all_sources, &mut sources);

    Timeline {
        sources,
        ncu_reports: BTreeMap::new(),
        wall_clock: placement.wall_clock,
        gpus,
        servers,
        waiting_clients: logs.waiting_clients,
        clusters,
        bounds,
        runs: TiVec::new(),
        stream_names: declarations.stream_names.clone(),
        span_in_memory: None,
        overview_steps: None,
    }
}
