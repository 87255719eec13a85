//! Turns files into sources. A format is recognised by content, never by name.

mod error;
mod input;
mod kineto;
mod lines;
mod mps_log;
mod nsys;
mod progress;
mod smi;
mod sqlite;
mod stamp;
mod stored;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use error::{Cause, Error};
pub use progress::Progress;

use crate::model::{Arrangement, Source, SourceBuilder, SourceId, WarningKind};
use crate::store::{self, Contents};
use input::Input;

struct Format {
    /// The name in `summary --json`.
    key: &'static str,
    /// Judges the first bytes, which are unpacked and, for text, UTF-8.
    recognise: fn(&[u8]) -> bool,
    read: fn(&mut Input, &mut SourceBuilder) -> Result<(), Cause>,
}

/// The first that recognises a file reads it.
const FORMATS: [Format; 4] = [nsys::FORMAT, kineto::FORMAT, mps_log::FORMAT, smi::FORMAT];

/// What came of opening some paths. One bad file does not keep the others from opening.
#[derive(Default)]
pub struct Opened {
    pub sources: Vec<Source>,
    /// Those that were saved with sources. Their ids are indexes into `sources`.
    pub arrangements: Vec<Arrangement>,
    pub failures: Vec<Error>,
    /// Files in an opened folder that are no trace or log.
    pub skipped: Vec<Error>,
}

/// Reads files, and folders with all that they hold, in parallel.
pub fn open(paths: &[PathBuf], progress: &Progress) -> Opened {
    let mut opened = Opened::default();
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    for path in paths {
        files.extend(files_under(path, progress, &mut opened.failures));
    }
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    let shares: Vec<_> = files.iter().map(|file| progress.share_for(file)).collect();
    let results: Vec<_> = files.par_iter().zip(shares).map(|(file, share)| read_file(file, share)).collect();
    for (file, result) in files.iter().zip(results) {
        match result {
            Ok(Contents { sources, arrangement }) => {
                let first = opened.sources.len() as u32;
                opened
                    .arrangements
                    .extend(arrangement.map(|saved| saved.renumbered(|id| Some(SourceId(first + id.0)))));
                opened.sources.extend(sources);
            }
            Err(cause) if cause.is_other_file() && !paths.contains(file) => {
                opened.skipped.push(Error::new(file, cause))
            }
            Err(cause) => opened.failures.push(Error::new(file, cause)),
        }
    }
    for folder in paths.iter().filter(|path| path.is_dir()) {
        let outcomes = opened.sources.iter().map(|source| &*source.path).chain(opened.failures.iter().map(Error::path));
        if !outcomes.into_iter().any(|file| file.starts_with(folder)) && seen.insert(folder.join(".")) {
            opened.failures.push(Error::new(folder, Cause::NothingInFolder));
        }
    }
    opened
}

fn files_under(path: &Path, progress: &Progress, failures: &mut Vec<Error>) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let walk = walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible);
    let mut files = Vec::new();
    for entry in walk.take_while(|_| !progress.is_cancelled()) {
        match entry {
            // Pipes and sockets, which MPS keeps beside its logs, would block.
            Ok(entry) if entry.path().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                let place = error.path().unwrap_or(path).to_owned();
                failures.push(Error::new(&place, Cause::Io(error.into())));
            }
        }
    }
    files
}

fn read_file(path: &Path, share: progress::Share) -> Result<Contents, Cause> {
    let mut input = Input::open(path, share.clone())?;
    if let Some(version) = store::version_of(input.head()) {
        return stored::read(path, &mut input, version);
    }
    let format = FORMATS
        .iter()
        .find(|format| (format.recognise)(input.head()))
        .ok_or_else(|| Cause::for_unread(input.head()))?;
    let mut builder = SourceBuilder::default();
    builder.source.path = path.to_owned();
    builder.source.format = format.key.into();
    let outcome = (format.read)(&mut input, &mut builder);
    // A cancelled read looks like a file that ends early, and must not pass for one.
    share.check()?;
    outcome?;
    if let Some(damage) = input.damage() {
        builder.warn(WarningKind::Truncated, || {
            format!("The gzip data is cut off or damaged ({damage}); what came before is kept")
        });
    }
    Ok(Contents { sources: vec![builder.finish().ok_or(Cause::NoRecords)?], arrangement: None })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn progress_reaches_the_end_and_a_cancelled_load_gives_nothing() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, r#"[{"ph": "X", "cat": "kernel", "name": "k", "ts": 1, "dur": 1}]"#).unwrap();
        let (paths, progress) = ([file.path().to_owned()], Progress::default());
        assert_eq!((open(&paths, &progress).sources.len(), progress.fraction()), (1, 1.0));
        progress.cancel();
        assert!(open(&paths, &progress).sources.is_empty());
    }
}
