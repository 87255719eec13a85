//! Turns options, which name files and pids, into declarations about the sources that opened.

use std::collections::BTreeMap;
use std::path::Path;

use super::options::{Options, ProcessCap, StreamName};
use crate::harmonize::{Sources, harmonize, same_gpu_pairs};
use crate::import::FileColumns;
use crate::model::{Declarations, MpsDeclaration, ProcessKey, Source, SourceId, StreamRef};
use crate::text::printable;

/// An option that matches nothing among the open sources.
#[derive(Debug, thiserror::Error)]
pub enum OptionError {
    #[error(
        "{flag} names {file}, which is not among the open files. Give its path or its file name"
    )]
    NoSuchFile { flag: &'static str, file: String },
    #[error("{flag} names {file}, and so are several open files called. Give more of its path")]
    AmbiguousFile { flag: &'static str, file: String },
    #[error(
        "{flag} is only for logs without times of their own, and applies to none here. Leave it out"
    )]
    NoUntimedLog { flag: &'static str },
    #[error(
        "--columns applies to no open table. Check the name of the file, and that it has the \
         columns that are listed"
    )]
    NoAssignedTable,
    #[error(
        "--mps-cap names pid {pid}, which no open file has. `gpulanes summary PATH` lists the pids"
    )]
    NoSuchPid { pid: u32 },
    #[error(
        "--stream-name: there is no stream {stream}. `gpulanes summary --json PATH` lists them"
    )]
    NoSuchStream { stream: i64 },
    #[error(
        "--align-ranks needs ranks on different clocks that share three or more collectives. Bring \
         them within a minute of each other with --offset first"
    )]
    NoClocksToAlign,
    #[error(
        "--align-ranks needs all the events in memory at once, and they are too many. Export a \
         shorter range first, or raise the limit with --most-records"
    )]
    TooLargeToAlign,
}

/// Adds to `declarations`. An option that matches nothing does not keep the others from applying.
pub fn declare(
    options: &Options,
    sources: &Sources,
    declarations: &mut Declarations,
) -> Vec<OptionError> {
    let mut errors = Vec::new();

    if options.zone.is_some() {
        declarations.default_zone = options.zone.clone();
    }
    if options.comparison.is_some() {
        declarations.comparison = options.comparison.clone();
    }
    if options.step_name.is_some() {
        declarations.step_name = options.step_name.clone();
    }

    if let Some(categories) = &options.categories {
        declarations.categories = categories.clone();
    }
    if options.same_gpu {
        join_gpus_within_each_run(sources, declarations);
    }

    for offset in &options.offsets {
        for id in or_report(sources_at("--offset", &offset.file, sources), &mut errors) {
            declarations.shifts.insert(id, offset.shift);
        }
    }

    for interval in &options.intervals {
        let logs = logs_for("--interval", interval.file.as_deref(), sources, lacks_times);
        for id in or_report(logs, &mut errors) {
            declarations.timings.entry(id).or_default().interval = Some(interval.value);
        }
    }

    for start in &options.starts {
        let logs = logs_for(
            "--start",
            start.file.as_deref(),
            sources,
            Source::takes_timing,
        );
        for id in or_report(logs, &mut errors) {
            declarations.timings.entry(id).or_default().start = Some(start.value);
        }
    }

    if !options.columns.iter().all(|own| was_applied(own, sources)) {
        errors.push(OptionError::NoAssignedTable);
    }

    for name in &options.stream_names {
        if let Err(error) = name_streams(name, sources, declarations) {
            errors.push(error);
        }
    }

    for &cap in &options.mps_caps {
        if let Err(error) = declare_client(cap, sources, declarations) {
            errors.push(error);
        }
    }

    errors
}

/// Columns are assigned while a file is read, so it only remains to see that some file took them.
fn was_applied(option: &FileColumns, sources: &Sources) -> bool {
    sources.values().any(|source| {
        let mut columns = source.metadata.columns.iter();
        let is_meant = option.file.is_none() || option.names(&source.path);
        is_meant && columns.any(|column| column.assigned_title.is_some())
    })
}

fn name_streams(
    option: &StreamName,
    sources: &Sources,
    declarations: &mut Declarations,
) -> Result<(), OptionError> {
    let stream = option.stream;
    let mut outcome = Err(OptionError::NoSuchStream { stream });

    for (&id, source) in sources {
        for track in &source.tracks {
            if let Some(process) = track.key.process
                && track.key.kind.stream().is_some_and(|own| own.id == stream)
                && (option.pid.is_none() || option.pid == source.processes[process].pid)
            {
                let process = ProcessKey::Traced {
                    source: id,
                    process,
                };
                declarations
                    .stream_names
                    .insert(StreamRef { process, stream }, option.name.clone());
                outcome = Ok(());
            }
        }
    }
    outcome
}

fn or_report(
    found: Result<Vec<SourceId>, OptionError>,
    errors: &mut Vec<OptionError>,
) -> Vec<SourceId> {
    match found {
        Ok(ids) => ids,
        Err(error) => {
            errors.push(error);
            Vec::new()
        }
    }
}

fn lacks_times(source: &Source) -> bool {
    source.metadata.assumed_interval.is_some()
}

/// The runs of a comparison never share a GPU. Without a comparison, all sources are one run.
fn join_gpus_within_each_run(sources: &Sources, declarations: &mut Declarations) {
    let mut sources_by_run = BTreeMap::<Option<&String>, Sources>::new();
    for (id, source) in sources {
        let run = match declarations.comparison {
            Some(_) => declarations.runs.get(id),
            None => None,
        };
        sources_by_run
            .entry(run)
            .or_default()
            .insert(*id, source.clone());
    }

    for members in sources_by_run.values() {
        declarations.same_gpus.extend(same_gpu_pairs(members));
    }
}

/// The sources that a path names: one file by its path or the end of it, or all under a folder.
fn sources_at(
    flag: &'static str,
    path: &Path,
    sources: &Sources,
) -> Result<Vec<SourceId>, OptionError> {
    let real_path = path.canonicalize().ok();

    let mut ids = Vec::new();
    let mut has_match_by_name_only = false;
    for (&id, source) in sources {
        if real_path
            .as_deref()
            .is_some_and(|real_path| lies_under(source, real_path))
        {
            ids.push(id);
        } else if source.path.ends_with(path) {
            ids.push(id);
            has_match_by_name_only = true;
        }
    }

    let file = printable(&path.to_string_lossy()).into_owned();
    if ids.is_empty() {
        return Err(OptionError::NoSuchFile { flag, file });
    }
    if ids.len() > 1 && has_match_by_name_only {
        return Err(OptionError::AmbiguousFile { flag, file });
    }
    Ok(ids)
}

fn lies_under(source: &Source, real_path: &Path) -> bool {
    source
        .file()
        .canonicalize()
        .is_ok_and(|file| file.starts_with(real_path))
}

/// The logs that an option applies to, among those at `path` or else among all sources.
fn logs_for(
    flag: &'static str,
    path: Option<&Path>,
    sources: &Sources,
    applies_to: fn(&Source) -> bool,
) -> Result<Vec<SourceId>, OptionError> {
    let mut ids = match path {
        Some(path) => sources_at(flag, path, sources)?,
        None => sources.keys().copied().collect(),
    };

    ids.retain(|id| applies_to(&sources[id]));
    if ids.is_empty() {
        return Err(OptionError::NoUntimedLog { flag });
    }
    Ok(ids)
}

fn declare_client(
    cap: ProcessCap,
    sources: &Sources,
    declarations: &mut Declarations,
) -> Result<(), OptionError> {
    // A client that only an MPS log knows becomes a process when the logs are replayed.
    let timeline = harmonize(sources, &Declarations::default());
    let client = MpsDeclaration::Client {
        cap_percent: Some(cap.percent),
    };

    let mut is_found = false;
    for process in timeline.gpus.iter().flat_map(|gpu| &gpu.processes) {
        if process.pid == Some(cap.pid) && !process.is_known_only_from_switches() {
            declarations.mps.insert(process.key, client);
            is_found = true;
        }
    }

    if !is_found {
        return Err(OptionError::NoSuchPid { pid: cap.pid });
    }
    Ok(())
}
