//! Names the runs of a comparison after the files and folders that were opened.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::harmonize::Sources;
use crate::model::SourceId;

/// In the order in which they are taken off, so that `a.pt.trace.json.gz` becomes `a`.
const ENDINGS: [&str; 7] = [
    ".gz",
    ".json",
    ".pt.trace",
    ".sqlite",
    ".gpulanes",
    ".html",
    ".htm",
];

/// Makes a run of each opened file or folder, for the sources that have none yet.
pub fn name_runs(opened: &[PathBuf], sources: &Sources, runs: &mut BTreeMap<SourceId, String>) {
    for path in opened {
        let name = unused_name(path, runs);

        for (&id, source) in sources {
            if is_deepest_holder(path, &source.path, opened) {
                runs.entry(id).or_insert_with(|| name.clone());
            }
        }
    }
}

/// When a folder and something in it were both opened, a file belongs to the inner one.
fn is_deepest_holder(path: &Path, file: &Path, opened: &[PathBuf]) -> bool {
    let is_deeper_holder =
        |other: &PathBuf| other != path && other.starts_with(path) && file.starts_with(other);

    file.starts_with(path) && !opened.iter().any(is_deeper_holder)
}

/// `trace`, or if that is taken `folder/trace`, or else `trace 2`.
fn unused_name(path: &Path, runs: &BTreeMap<SourceId, String>) -> String {
    let is_unused = |name: &str| !runs.values().any(|taken| taken == name);

    let name = name_without_endings(path);
    if is_unused(&name) {
        return name;
    }

    if let Some(folder) = path.parent().and_then(Path::file_name) {
        let with_folder = format!("{}/{name}", folder.to_string_lossy());
        if is_unused(&with_folder) {
            return with_folder;
        }
    }

    let mut number = 2;
    while !is_unused(&format!("{name} {number}")) {
        number += 1;
    }
    format!("{name} {number}")
}

fn name_without_endings(path: &Path) -> String {
    let file_name = path
        .file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy();

    let mut name = file_name.as_ref();
    for ending in ENDINGS {
        if let Some(stem) = name.strip_suffix(ending)
            && !stem.is_empty()
        {
            name = stem;
        }
    }
    name.to_owned()
}
