//! Puts sources on one clock, and decides which of their GPUs and processes are the same.
//!
//! Sources are never changed or copied: a [`Timeline`] is a small structure over them, made anew for each declaration.

mod clock;
mod clusters;
mod coverage;
mod daemons;
mod gpus;
mod ids;
mod logged;
mod membership;
mod observed;
mod processes;
mod repeats;
mod replay;
mod runs;
mod server;
mod server_run;
mod timeline;
mod turns;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use clock::{Alignment, Method};
pub use clusters::Cluster;
pub use daemons::family_name;
pub use gpus::{could_be_same, same_gpu_pairs};
pub use ids::{GpuId, ProcessId, RunId, ServerId};
pub use membership::Membership;
pub use server::{Connection, Exit, Obstacle, Server, WaitingClient};
pub use timeline::{Event, FoundEvent, Gpu, Placed, Process, Timeline};
pub use turns::Turns;

use crate::model::{Declarations, Ns, Source, SourceId, Span};
use replay::Replay;

pub type Sources = BTreeMap<SourceId, Arc<Source>>;

pub fn harmonize(sources: &Sources, declarations: &Declarations) -> Timeline {
    let timed = |(id, source): (&SourceId, &Arc<Source>)| {
        let timing = declarations
            .timings
            .get(id)
            .filter(|_| source.takes_timing());
        (
            *id,
            timing.map_or_else(
                || source.clone(),
                |&timing| Arc::new(source.retimed(timing)),
            ),
        )
    };
    let sources = &sources.iter().map(timed).collect();
    match &declarations.comparison {
        Some(comparison) => runs::stack(sources, declarations, comparison),
        None => merge(sources, declarations, 0),
    }
}

/// Puts the sources on one clock, whose zero is `zero` after the start of the earliest.
fn merge(sources: &Sources, declarations: &Declarations, zero: Ns) -> Timeline {
    let (mut sources, wall_clock) = clock::align(sources, declarations, zero);
    let mut gpus = gpus::identify(&mut sources, declarations);
    processes::assign(&sources, &mut gpus);
    gpus.iter_mut()
        .for_each(|gpu| repeats::drop_repeats(&sources, gpu));
    let Replay {
        mut servers,
        waiting_clients,
    } = replay::replay(&sources);
    membership::assign(&mut sources, &mut gpus, &mut servers, declarations);
    gpus.retain(|gpu| gpu.key().is_some() || !gpu.processes.is_empty() || !gpu.servers.is_empty());
    for gpu in &mut gpus {
        turns::assign(&sources, gpu, &servers);
        coverage::assign(&sources, gpu);
        processes::give_titles(&sources, gpu);
    }
    clock::bound_uncertainty(&mut sources, &gpus, &servers);
    let clusters = clusters::find(&mut sources);
    let bounds = Span::hull_of(sources.values().map(Placed::bounds)).unwrap_or_default();
    Timeline {
        sources,
        wall_clock,
        gpus: gpus.into(),
        servers,
        waiting_clients,
        clusters,
        bounds,
        runs: Default::default(),
    }
}
