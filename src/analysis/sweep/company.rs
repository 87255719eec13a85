//! Checks from a run's recordings that its commands shared one GPU, and had it to themselves.

use std::collections::BTreeSet;

use super::joining::untraced_processes;
use super::measured::{Caveat, Rejection};
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::harmonize::GpuId;
use crate::model::Span;

/// `commands` has the processes with GPU work of each command of the run.
pub fn check_shared_gpu(analysis: &Analysis, commands: &[Vec<Place>]) -> Result<(), Rejection> {
    let gpus_of = |places: &Vec<Place>| places.iter().map(|place| place.gpu).collect();
    let mut gpu_sets: Vec<BTreeSet<GpuId>> = commands.iter().map(gpus_of).collect();
    gpu_sets.retain(|gpus| !gpus.is_empty());

    let is_identified = |&gpu: &GpuId| analysis.timeline.gpus[gpu].info.uuid.is_some();
    if gpu_sets.iter().any(|gpus| gpus.is_disjoint(&gpu_sets[0]))
        && gpu_sets.iter().flatten().all(is_identified)
    {
        return Err(Rejection::SeparateGpus);
    }
    Ok(())
}

pub fn check_company(
    analysis: &Analysis,
    commands: &[Vec<Place>],
    stretch: Span,
) -> Option<Caveat> {
    let is_used = |gpu| commands.iter().flatten().any(|place| place.gpu == gpu);
    let mut strangers = untraced_processes(analysis, is_used);
    strangers.retain(|process| process.lifetime.is_some_and(|seen| seen.meets(stretch)));

    let has_others = strangers.len() > own_untraced_count(analysis, commands);
    has_others.then_some(Caveat::OthersOnGpu)
}

/// How many processes without kernels the run itself may account for.
fn own_untraced_count(analysis: &Analysis, commands: &[Vec<Place>]) -> usize {
    let untraced_commands = commands.iter().filter(|places| places.is_empty()).count();

    // In a container the driver may list a command's process under another pid. It then shows
    // twice: once with its kernels, and once with its samples. Its MPS server is not known either.
    let mut shown_twice = 0;
    let mut has_unknown_server = false;
    for &place in commands.iter().flatten() {
        let process = analysis.process(place);
        if process.counters.is_empty() {
            shown_twice += 1;
            has_unknown_server |= process.membership.client().is_some();
        }
    }
    untraced_commands + shown_twice + usize::from(has_unknown_server)
}
