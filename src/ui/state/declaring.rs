//! Writes what the user declares in the window into the workspace's declarations.

use crate::analysis::Analysis;
use crate::harmonize::Timeline;
use crate::model::{Declarations, GpuRef};
use crate::ui::action::Declaration;
use crate::workspace::Workspace;

/// Whether the declaration may move everything in time, so that the view has to be fitted anew.
pub fn moves_zero(declaration: &Declaration) -> bool {
    matches!(
        declaration,
        Declaration::AlignStarts
            | Declaration::Timing(..)
            | Declaration::Zone(..)
            | Declaration::Compare(_)
            | Declaration::Run(..)
    )
}

/// `shown` is the analysis that the user was looking at.
pub fn declare(workspace: &mut Workspace, shown: Option<&Analysis>, declaration: Declaration) {
    let declared = &mut workspace.declarations;

    match declaration {
        Declaration::Shift(source, shift) => {
            declared.shifts.insert(source, shift);
        }
        Declaration::AlignStarts => {
            if let Some(analysis) = shown {
                align_starts(declared, &analysis.timeline);
            }
        }
        Declaration::AlignRanks => {
            if let Some(analysis) = shown {
                workspace.align_ranks(analysis);
            }
        }
        Declaration::StepName(name) => declared.step_name = name,
        Declaration::StreamName(stream, name) if name.is_empty() => {
            declared.stream_names.remove(&stream);
        }
        Declaration::StreamName(stream, name) => {
            declared.stream_names.insert(stream, name);
        }
        Declaration::Timing(source, timing) => {
            declared.timings.insert(source, timing);
        }
        Declaration::Zone(sources, Some(zone)) => {
            for source in sources {
                declared.zones.insert(source, zone.clone());
            }
        }
        Declaration::Zone(sources, None) => {
            declared.zones.retain(|source, _| !sources.contains(source));
        }
        Declaration::SameGpu(first, second) => declared.same_gpus.push((first, second)),
        Declaration::SeparateGpus(members) => separate_gpus(workspace, &members),
        Declaration::Mps(process, Some(membership)) => {
            declared.mps.insert(process, membership);
        }
        Declaration::Mps(process, None) => {
            declared.mps.remove(&process);
        }
        Declaration::Compare(comparison) => {
            // One folder or one drop of several traces is a single run, with nothing to compare.
            if is_single_run(workspace) {
                workspace.make_each_source_a_run();
            }
            workspace.declarations.comparison = comparison;
        }
        Declaration::Run(source, name) => {
            declared.runs.insert(source, name);
        }
    }
}

/// Shifts each cluster of sources so that it starts with the first cluster.
fn align_starts(declared: &mut Declarations, timeline: &Timeline) {
    for cluster in &timeline.clusters {
        let distance = timeline.clusters[0].span.start - cluster.span.start;

        for id in &cluster.sources {
            let shift = timeline.sources[id].alignment.shift;
            declared.shifts.insert(*id, shift.saturating_add(distance));
        }
    }
}

fn separate_gpus(workspace: &mut Workspace, members: &[GpuRef]) {
    let same_gpus = &mut workspace.declarations.same_gpus;
    same_gpus.retain(|(first, _)| !members.contains(first));

    // A log's GPU is also joined to others by inference, which has to be forbidden.
    let mut in_logs = Vec::new();
    for &member in members {
        let source = workspace.sources().get(&member.source);
        if source.is_some_and(|source| source.is_log()) {
            in_logs.push(member);
        }
    }
    workspace.declarations.separate_gpus.extend(in_logs);
}

fn is_single_run(workspace: &Workspace) -> bool {
    let run_names = &workspace.declarations.runs;
    let mut runs = workspace.sources().keys().map(|id| run_names.get(id));

    let Some(first) = runs.next() else {
        return false;
    };
    runs.all(|run| run == first)
}
