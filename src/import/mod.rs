//! Turns files into sources. A format is recognised by content, never by name.

mod amd;
mod bundle;
mod chrome;
mod csv_trace;
mod databases;
mod error;
mod finish;
mod gpu_trace_csv;
mod input;
mod lines;
mod look_alikes;
mod monitors;
mod mps_log;
mod nsys;
mod nvprof;
mod oddities;
mod progress;
mod reports;
mod scratch;
mod sqlite;
mod stamp;
mod stored;
mod work;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use error::{Cause, Error};
pub use progress::Progress;
pub use stamp::parse_start;

use crate::model::{Arrangement, Source, SourceBuilder, SourceId};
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
static FORMATS: [Format; 13] = [
    databases::FORMAT,
    chrome::FORMAT,
    mps_log::FORMAT,
    gpu_trace_csv::NSYS,
    gpu_trace_csv::NVPROF,
    amd::rocprofv3::FORMAT,
    amd::rocprof::FORMAT,
    monitors::dmon::FORMAT,
    monitors::dcgm::FORMAT,
    monitors::tegra::FORMAT,
    monitors::table::FORMAT,
    monitors::mps_replies::FORMAT,
    monitors::query::FORMAT,
];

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

impl Opened {
    fn absorb(&mut self, other: Self) {
        let first = self.sources.len() as u32;
        self.arrangements.extend(
            other
                .arrangements
                .into_iter()
                .map(|saved| saved.renumbered(|id| Some(SourceId(first + id.0)))),
        );
        self.sources.extend(other.sources);
        self.failures.extend(other.failures);
        self.skipped.extend(other.skipped);
    }
}

#[derive(Clone, Default)]
pub struct Opener {
    pub progress: Progress,
    /// The `nsys` that the user chose.
    pub nsys: Option<PathBuf>,
    /// How many archives the files are within.
    depth: u8,
}

impl Opener {
    pub fn with_nsys(nsys: Option<PathBuf>) -> Self {
        Self {
            nsys,
            ..Self::default()
        }
    }

    /// Reads files, and folders with all that they hold, in parallel.
    pub fn open(&self, paths: &[PathBuf]) -> Opened {
        let (mut opened, mut seen, mut files) = (Opened::default(), HashSet::new(), Vec::new());
        for path in paths {
            files.extend(files_under(path, &self.progress, &mut opened.failures));
        }
        let real = |file: &PathBuf| file.canonicalize().unwrap_or_else(|_| file.clone());
        files.retain(|file| seen.insert(real(file)));
        files.retain(|file| {
            amd::rocprofv3::main_file_of(file).is_none_or(|main| !seen.contains(&real(&main)))
        });
        let shares: Vec<_> = files
            .iter()
            .map(|file| self.progress.share_for(file))
            .collect();
        let results: Vec<_> = files
            .par_iter()
            .zip(shares)
            .map(|(file, share)| self.read_file(file, share))
            .collect();
        for (file, result) in files.iter().zip(results) {
            match result {
                Ok(mut contents) => {
                    // A bundle of other things is as harmless in a folder as they are.
                    if !paths.contains(file) {
                        contents.skipped.extend(
                            contents
                                .failures
                                .extract_if(.., |failure| failure.is_empty_folder()),
                        );
                    }
                    opened.absorb(contents);
                }
                Err(cause) if cause.is_other_file() && !paths.contains(file) => {
                    opened.skipped.push(Error::new(file, cause))
                }
                Err(cause) => opened.failures.push(Error::new(file, cause)),
            }
        }
        for folder in paths.iter().filter(|path| path.is_dir()) {
            let outcomes = opened
                .sources
                .iter()
                .map(|source| &*source.path)
                .chain(opened.failures.iter().map(Error::path));
            if !outcomes.into_iter().any(|file| file.starts_with(folder))
                && seen.insert(folder.join("."))
            {
                opened
                    .failures
                    .push(Error::new(folder, Cause::NothingInFolder));
            }
        }
        opened
    }

    fn read_file(&self, path: &Path, share: progress::Share) -> Result<Opened, Cause> {
        let mut input = Input::open(path, share.clone())?;
        if let Some(version) = store::version_of(input.head()) {
            let Contents {
                sources,
                arrangement,
            } = stored::read(path, &mut input, version)?;
            return Ok(Opened {
                sources,
                arrangements: Vec::from_iter(arrangement),
                ..Opened::default()
            });
        } else if bundle::is_bundle(input.head()) {
            return bundle::read(path, &mut input, self);
        }

        let outcome = match nsys::report::Header::find(input.head()) {
            Some(header) => reports::read(path, &mut input, header, self.nsys.as_deref()),
            None => read_listed_format(path, &mut input),
        };
        // A cancelled read looks like a file that ends early, and must not pass for one.
        share.check()?;
        Ok(Opened {
            sources: vec![outcome?],
            ..Opened::default()
        })
    }
}

fn read_listed_format(path: &Path, input: &mut Input) -> Result<Source, Cause> {
    let format = format_of(path, input.head())?;
    let mut builder = SourceBuilder::default();
    builder.source.path = path.to_owned();
    builder.source.format = format.key.into();

    (format.read)(input, &mut builder)?;
    input.share.check()?;
    finish::finish(builder, input)
}

fn format_of(path: &Path, head: &[u8]) -> Result<&'static Format, Cause> {
    let format = FORMATS.iter().find(|format| (format.recognise)(head));
    // The last of them takes any header that looks like a GPU's.
    if format.is_none_or(|format| format.key == monitors::query::FORMAT.key)
        && let Some(cause) = look_alikes::name_table(head)
    {
        return Err(cause);
    }
    format.ok_or_else(|| look_alikes::name_file(path, head))
}

fn files_under(path: &Path, progress: &Progress, failures: &mut Vec<Error>) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = walkdir::WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_visible);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn progress_reaches_the_end_and_a_cancelled_load_gives_nothing() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(
            &file,
            r#"[{"ph": "X", "cat": "kernel", "name": "k", "ts": 1, "dur": 1}]"#,
        )
        .unwrap();
        let (paths, opener) = ([file.path().to_owned()], Opener::default());
        assert_eq!(
            (
                opener.open(&paths).sources.len(),
                opener.progress.fraction()
            ),
            (1, 1.0)
        );
        opener.progress.cancel();
        assert!(opener.open(&paths).sources.is_empty());
    }
}
