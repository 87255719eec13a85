//! Resolves options, which name files and pids, against the sources that opened.

use std::path::Path;

use super::Sources;
use super::gpus::same_gpu_pairs;
use crate::model::text::printable;
use crate::model::{Declarations, MpsDeclaration, Options, ProcessKey, Source, SourceId};

/// Adds to `declarations`, and returns a complaint for each option that matches nothing.
pub fn declare(
    options: &Options,
    sources: &Sources,
    declarations: &mut Declarations,
) -> Vec<String> {
    let mut complaints = Vec::new();
    if options.zone.is_some() {
        declarations.default_zone = options.zone.clone();
    }
    declarations.comparison = options
        .comparison
        .clone()
        .or(declarations.comparison.take());
    if options.same_gpu {
        let run_of = |id| {
            declarations
                .comparison
                .as_ref()
                .and(declarations.runs.get(id))
        };
        for run in sources
            .keys()
            .map(run_of)
            .collect::<std::collections::BTreeSet<_>>()
        {
            let members = sources
                .iter()
                .filter(|(id, _)| run_of(id) == run)
                .map(|(&id, source)| (id, source.clone()));
            declarations
                .same_gpus
                .extend(same_gpu_pairs(&members.collect()));
        }
    }
    let mut named = |option: &str, file: Option<&Path>, is_fit: fn(&Source) -> bool| {
        sources_named(file, sources, is_fit).unwrap_or_else(|complaint| {
            complaints.push(format!("{option} {complaint}"));
            Vec::new()
        })
    };
    for (file, shift) in &options.offsets {
        declarations.shifts.extend(
            named("--offset", Some(file), |_| true)
                .into_iter()
                .map(|id| (id, *shift)),
        );
    }
    for (file, interval) in &options.intervals {
        let logs = named("--interval", file.as_deref(), |source| {
            source.assumed_interval.is_some()
        });
        logs.into_iter()
            .for_each(|id| declarations.timings.entry(id).or_default().interval = Some(*interval));
    }
    for (file, start) in &options.starts {
        named("--start", file.as_deref(), Source::takes_timing)
            .into_iter()
            .for_each(|id| declarations.timings.entry(id).or_default().start = Some(*start));
    }
    for &(pid, cap) in &options.mps_caps {
        let keys = processes_with(pid, sources);
        if keys.is_empty() {
            complaints
                .push(format!("--mps-cap names pid {pid}, which no open file has. `gpulanes summary` lists the pids"));
        }
        declarations.mps.extend(keys.into_iter().map(|key| {
            (
                key,
                MpsDeclaration::Client {
                    cap_percent: Some(cap),
                },
            )
        }));
    }
    complaints
}

/// Those of a file or under a folder, or without either all, that an option can apply to.
fn sources_named(
    file: Option<&Path>,
    sources: &Sources,
    is_fit: fn(&Source) -> bool,
) -> Result<Vec<SourceId>, String> {
    let real_path = file.and_then(|file| file.canonicalize().ok());
    let is_under = |source: &Source| {
        real_path
            .as_ref()
            .zip(source.file().canonicalize().ok())
            .is_some_and(|(named, path)| path.starts_with(named))
    };
    let named: Vec<_> = sources
        .iter()
        .filter(|(_, source)| {
            file.is_none_or(|file| source.path.ends_with(file) || is_under(source))
        })
        .collect();
    let (name, is_ambiguous) = (
        printable(&file.unwrap_or(Path::new("")).to_string_lossy()).into_owned(),
        file.is_some() && !named.iter().all(|(_, source)| is_under(source)),
    );
    let fitting: Vec<_> = named
        .iter()
        .filter(|(_, source)| is_fit(source))
        .map(|(id, _)| **id)
        .collect();
    match named.len() {
        0 => Err(format!(
            "names {name}, which is not among the open files. Give its path or its file name"
        )),
        2.. if is_ambiguous => Err(format!(
            "names {name}, and so are several open files called. Give more of its path"
        )),
        _ if fitting.is_empty() => Err(
            "is only for logs without times of their own, and applies to none here. Leave it out"
                .into(),
        ),
        _ => Ok(fitting),
    }
}

fn processes_with(pid: u32, sources: &Sources) -> Vec<ProcessKey> {
    // Clients that only logs know exist once the logs are replayed.
    let timeline = super::harmonize(sources, &Declarations::default());
    timeline
        .gpus
        .iter()
        .flat_map(|gpu| &gpu.processes)
        .filter(|process| process.pid == Some(pid) && !process.is_known_only_from_switches())
        .map(|process| process.key)
        .collect()
}
