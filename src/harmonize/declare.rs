//! Resolves options, which name files and pids, against the sources that opened.

use super::Sources;
use super::gpus::same_gpu_pairs;
use crate::model::text::printable;
use crate::model::{Declarations, MpsDeclaration, Options, ProcessKey, Source};

/// Adds to `declarations`, and returns a complaint for each option that matches nothing.
pub fn declare(options: &Options, sources: &Sources, declarations: &mut Declarations) -> Vec<String> {
    let mut complaints = Vec::new();
    if options.zone.is_some() {
        declarations.default_zone = options.zone.clone();
    }
    declarations.comparison = options.comparison.clone().or(declarations.comparison.take());
    if options.same_gpu {
        let run_of = |id| declarations.comparison.as_ref().and(declarations.runs.get(id));
        for run in sources.keys().map(run_of).collect::<std::collections::BTreeSet<_>>() {
            let members = sources.iter().filter(|(id, _)| run_of(id) == run).map(|(&id, source)| (id, source.clone()));
            declarations.same_gpus.extend(same_gpu_pairs(&members.collect()));
        }
    }
    for (file, shift) in &options.offsets {
        let real_path = file.canonicalize().ok();
        let is_under = |source: &Source| {
            real_path.as_ref().zip(source.path.canonicalize().ok()).is_some_and(|(named, path)| path.starts_with(named))
        };
        let named: Vec<_> = sources
            .iter()
            .filter(|(_, source)| source.path.ends_with(file) || is_under(source))
            .map(|(&id, _)| id)
            .collect();
        let name = printable(&file.to_string_lossy()).into_owned();
        match named.len() {
            0 => complaints.push(format!(
                "--offset names {name}, which is not among the open files. Give its path or its file name"
            )),
            2.. if !file.is_dir() => complaints
                .push(format!("--offset names {name}, and so are several open files called. Give more of its path")),
            _ => declarations.shifts.extend(named.into_iter().map(|id| (id, *shift))),
        }
    }
    for &(pid, cap) in &options.mps_caps {
        let keys = processes_with(pid, sources);
        if keys.is_empty() {
            complaints
                .push(format!("--mps-cap names pid {pid}, which no open file has. `gpulanes summary` lists the pids"));
        }
        declarations.mps.extend(keys.into_iter().map(|key| (key, MpsDeclaration::Client { cap_percent: Some(cap) })));
    }
    complaints
}

fn processes_with(pid: u32, sources: &Sources) -> Vec<ProcessKey> {
    // Clients that only logs know exist once the logs are replayed.
    let timeline = super::harmonize(sources, &Declarations::default());
    timeline
        .gpus
        .iter()
        .flat_map(|gpu| &gpu.processes)
        .filter(|process| process.pid == Some(pid))
        .map(|process| process.key)
        .collect()
}
