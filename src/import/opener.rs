//! Finds the files under some paths or within archives, and reads them in parallel.
//!
//! A file that the user named must open. One that was only found, in a folder or an archive, is
//! skipped if it is no trace or log.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::amd::rocprofv3_files;
use super::assigned_columns::{FileColumns, TableColumns};
use super::byte_source::ByteSource;
use super::error::{BrowserLimit, Cause, Error};
use super::format::{FileContents, ReadContext, UnpackedArchive};
use super::input::Input;
use super::known_formats;
use super::opened::Opened;
use super::progress::{FileProgress, Progress};
use crate::platform::{self, IS_BROWSER};
use crate::store::PartLimits;

/// A browser's worker has 4 GiB at most, and SQLite needs a copy of its file.
const LARGEST_FILE_IN_BROWSER: u64 = 2 << 30;

#[derive(Clone, Default)]
pub struct Opener {
    pub progress: Progress,
    /// The `nsys` that the user chose.
    pub nsys: Option<PathBuf>,
    pub columns: Vec<FileColumns>,
    /// Without these, even a large `.gpulanes` file is read whole.
    pub part_limits: Option<PartLimits>,
    /// How many archives the files are within.
    archive_depth: u8,
}

impl Opener {
    pub fn with_nsys(nsys: Option<PathBuf>) -> Self {
        Self {
            nsys,
            ..Self::default()
        }
    }

    pub fn with_columns(mut self, columns: &[FileColumns]) -> Self {
        self.columns = columns.to_vec();
        self
    }

    /// Reads files, and folders with all that they hold.
    pub fn open(&self, paths: &[PathBuf]) -> Opened {
        let mut opened = Opened::default();
        let mut files = Vec::new();
        for path in paths {
            if platform::is_folder(path) {
                files.extend(self.files_in_folder(path, &mut opened.failures));
            } else {
                files.push(ByteSource::named_by_user(path));
            }
        }

        let files = each_file_once(files, real_path);
        opened.append(self.read_all(&files, paths));

        for path in paths {
            if platform::is_folder(path) {
                opened.fail_if_nothing_under(path);
            }
        }
        opened.sum_up_skipped(paths);
        opened
    }

    /// Reads files that are in memory, by name. It needs no disk, unless `nsys` has to be run.
    pub fn open_bytes(&self, files: BTreeMap<PathBuf, Vec<u8>>) -> Opened {
        let names: Vec<PathBuf> = files.keys().cloned().collect();
        let files = each_file_once(ByteSource::group_in_memory(files), Path::to_owned);

        let mut opened = self.read_all(&files, &names);
        opened.sum_up_skipped(&names);
        opened
    }

    /// Reads one file, whose name need not be its path.
    pub fn open_file(&self, file: ByteSource) -> Opened {
        let name = file.name().to_owned();
        self.read_all(&[file], &[name])
    }

    fn files_in_folder(&self, folder: &Path, failures: &mut Vec<Error>) -> Vec<ByteSource> {
        let mut files = Vec::new();
        for found in platform::files_under(folder, is_hidden) {
            if self.progress.is_cancelled() {
                break;
            }

            match found {
                Ok(path) => files.push(ByteSource::on_disk(&path)),
                Err((path, error)) => failures.push(Error::new(&path, Cause::Io(error))),
            }
        }
        files
    }

    fn read_all(&self, files: &[ByteSource], named_by_user: &[PathBuf]) -> Opened {
        // The total is known before any file is read, so that the fraction does not jump back.
        let progresses: Vec<FileProgress> = files
            .iter()
            .map(|file| self.progress.add_file(file.size()))
            .collect();
        let is_named = |file: &ByteSource| named_by_user.iter().any(|path| path == file.name());
        let saved_bytes: u64 = files
            .iter()
            .filter(|it| is_saved(it))
            .map(ByteSource::size)
            .sum();
        let limits_of = |file: &ByteSource| {
            let share = file.size() as f64 / saved_bytes.max(1) as f64;
            Some(self.part_limits?.for_share(share.min(1.0)))
        };

        let outcomes: Vec<_> = files
            .par_iter()
            .zip(progresses)
            .map(|(file, progress)| self.read_file(file, limits_of(file), progress))
            .collect();

        let mut opened = Opened::default();
        for (file, outcome) in files.iter().zip(outcomes) {
            if let Err(Cause::Table(refusal)) = &outcome {
                opened.unread_tables.push(TableColumns {
                    path: file.name().to_owned(),
                    columns: refusal.columns.clone(),
                });
            }

            match outcome {
                Ok(mut contents) => {
                    // Only an archive can be read and give nothing. In a folder, one of other
                    // things is as harmless as those things would be.
                    if is_named(file) && contents.sources.is_empty() {
                        contents.fail_if_nothing_under(file.name());
                    }
                    opened.append(contents);
                }
                Err(cause) if !is_named(file) && cause.is_other_file() => {
                    opened.skipped.push(Error::new(file.name(), cause));
                }
                Err(cause) => opened.failures.push(Error::new(file.name(), cause)),
            }
        }
        opened
    }

    fn read_file(
        &self,
        file: &ByteSource,
        part_limits: Option<PartLimits>,
        progress: FileProgress,
    ) -> Result<Opened, Cause> {
        if IS_BROWSER && file.size() > LARGEST_FILE_IN_BROWSER {
            let limit = BrowserLimit::FileSize(LARGEST_FILE_IN_BROWSER);
            return Err(Cause::BeyondBrowser(limit));
        }

        let context = ReadContext {
            nsys: self.nsys.as_deref(),
            columns: &self.columns,
            part_limits,
            archive_depth: self.archive_depth,
        };
        let mut input = Input::new(file.clone(), progress)?;

        match known_formats::read(&mut input, context)? {
            FileContents::Sources {
                sources,
                arrangement,
            } => Ok(Opened {
                sources,
                arrangements: arrangement.map_or(Vec::new(), |saved| vec![*saved]),
                ..Opened::default()
            }),
            FileContents::Archive(archive) => Ok(self.read_members(file.name(), archive)),
        }
    }

    /// Opens an archive as the folder that it holds.
    fn read_members(&self, archive_name: &Path, archive: UnpackedArchive) -> Opened {
        let folder = archive.folder;
        let mut members = archive.members;
        members.retain(|member| !is_hidden_under(&folder, member.name()));
        let members = each_file_once(members, Path::to_owned);

        let inner_opener = Self {
            archive_depth: self.archive_depth + 1,
            ..self.clone()
        };
        let mut contents = inner_opener.read_all(&members, &[]);
        for source in &mut contents.sources {
            source.saved_in = Some(archive_name.to_owned());
        }

        let mut opened = Opened {
            failures: archive.failures,
            skipped: archive.skipped,
            ..Opened::default()
        };
        opened.append(contents);
        opened
    }
}

/// Leaves out the files that were listed before, and those that another file's reader will read.
///
/// Two names are of one file if `identity_of` gives the same for both.
fn each_file_once(
    mut files: Vec<ByteSource>,
    identity_of: fn(&Path) -> PathBuf,
) -> Vec<ByteSource> {
    let mut listed = HashSet::new();
    files.retain(|file| listed.insert(identity_of(file.name())));

    files.retain(|file| {
        let main_files = rocprofv3_files::main_files_of(file.name());
        let is_listed = |path: &PathBuf| listed.contains(&identity_of(path));
        !main_files.iter().any(is_listed)
    });
    files
}

fn real_path(path: &Path) -> PathBuf {
    platform::real_path(path).unwrap_or_else(|| path.to_owned())
}

fn is_hidden(file_name: &OsStr) -> bool {
    file_name.as_encoded_bytes().starts_with(b".")
}

/// Whether the file, or a folder between `folder` and the file, is hidden.
fn is_hidden_under(folder: &Path, file: &Path) -> bool {
    file.strip_prefix(folder)
        .is_ok_and(|within| within.iter().any(is_hidden))
}

/// Such files share the limit on records. The name is enough for that.
fn is_saved(file: &ByteSource) -> bool {
    let extension = file.name().extension();
    extension.is_some_and(|it| it.eq_ignore_ascii_case("gpulanes"))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::model::Source;

    const CHROME_TRACE: &[u8] =
        br#"[{"ph": "X", "cat": "kernel", "name": "k", "ts": 1, "dur": 1}]"#;
    const ROCPROF_KERNELS: &[u8] =
        b"Kernel_Name,Agent_Id,Correlation_Id,Start_Timestamp,End_Timestamp\nk,2,1,100,200\n";
    const ROCPROF_AGENTS: &[u8] = b"Node_Id,Agent_Type,Product_Name\n2,GPU,MI300X\n";

    /// Opens the files from disk and from memory, requires the same of both, and gives the sources.
    fn open_both_ways(files: &[(&str, &[u8])]) -> Vec<Source> {
        let folder = tempfile::tempdir().unwrap();
        let mut in_memory = BTreeMap::new();
        for (name, bytes) in files {
            let path = folder.path().join(name);
            std::fs::write(&path, bytes).unwrap();
            in_memory.insert(path, bytes.to_vec());
        }

        let paths: Vec<PathBuf> = in_memory.keys().cloned().collect();
        let from_disk = Opener::default().open(&paths);
        // Without the files, nothing can come from disk unnoticed.
        folder.close().unwrap();
        let from_memory = Opener::default().open_bytes(in_memory);

        assert_eq!(describe(&from_memory), describe(&from_disk));
        assert!(
            from_memory.failures.is_empty(),
            "{:?}",
            from_memory.failures
        );
        from_memory.sources
    }

    fn describe(opened: &Opened) -> String {
        format!("{:?}", (&opened.sources, &opened.failures, &opened.skipped))
    }

    fn nvprof_database(journal_mode: &str) -> Vec<u8> {
        let file = tempfile::NamedTempFile::new().unwrap();
        let statements = format!(
            "PRAGMA journal_mode = {journal_mode};
             CREATE TABLE StringTable (_id_ INTEGER PRIMARY KEY, value);
             INSERT INTO StringTable VALUES (1, 'k');
             CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, name);
             INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (100, 200, 1);"
        );

        let connection = rusqlite::Connection::open(file.path()).unwrap();
        connection.execute_batch(&statements).unwrap();
        connection.close().unwrap();
        std::fs::read(file.path()).unwrap()
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
        let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (name, bytes) in members {
            let options = zip::write::SimpleFileOptions::default();
            writer.start_file(*name, options).unwrap();
            writer.write_all(bytes).unwrap();
        }
        writer.finish().unwrap().into_inner()
    }

    #[test]
    fn a_text_format_opens_from_memory_as_from_disk() {
        let sources = open_both_ways(&[("trace.json", CHROME_TRACE)]);
        assert_eq!(sources.len(), 1);
    }

    #[test]
    fn a_reader_finds_the_files_beside_its_own_in_memory() {
        let sources = open_both_ways(&[
            ("1_kernel_trace.csv", ROCPROF_KERNELS),
            ("1_agent_info.csv", ROCPROF_AGENTS),
        ]);

        assert_eq!(sources.len(), 1);
        assert_eq!(
            sources[0].metadata.gpus.raw[0].name.as_deref(),
            Some("MI300X")
        );
    }

    #[test]
    fn a_database_opens_from_memory_as_from_disk() {
        let sources = open_both_ways(&[
            ("plain", &nvprof_database("DELETE")),
            ("packed", &gzip(&nvprof_database("DELETE"))),
            ("write-ahead", &nvprof_database("WAL")),
        ]);
        assert_eq!(sources.len(), 3);
    }

    #[test]
    fn a_gpulanes_file_opens_from_memory_as_from_disk() {
        let original = open_both_ways(&[("trace.json", CHROME_TRACE)]);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("saved.gpulanes");
        let to_save = crate::store::ToSave::only(&original[0]);
        crate::store::save(&path, crate::files::IfExists::Fail, to_save).unwrap();

        let sources = open_both_ways(&[("saved.gpulanes", &std::fs::read(path).unwrap())]);
        assert_eq!(sources.len(), 1);
    }

    #[test]
    fn an_archive_opens_from_memory_as_from_disk() {
        let archive = zip(&[
            ("run/trace.json", CHROME_TRACE),
            ("run/profile.gz", &gzip(&nvprof_database("DELETE"))),
            ("run/amd/1_kernel_trace.csv", ROCPROF_KERNELS),
            ("run/amd/1_agent_info.csv", ROCPROF_AGENTS),
            ("run/.hidden/trace.json", CHROME_TRACE),
            ("run/README", b"Hello"),
        ]);

        let sources = open_both_ways(&[("sent.zip", &archive)]);
        let names: Vec<String> = sources.iter().map(Source::file_name).collect();
        assert_eq!(names, ["1_kernel_trace.csv", "profile.gz", "trace.json"]);
    }

    #[test]
    fn progress_reaches_the_end_and_a_cancelled_load_gives_nothing() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, CHROME_TRACE).unwrap();
        let paths = [file.path().to_owned()];
        let opener = Opener::default();

        assert_eq!(opener.open(&paths).sources.len(), 1);
        assert_eq!(opener.progress.fraction(), 1.0);

        opener.progress.cancel();
        assert!(opener.open(&paths).sources.is_empty());
    }
}
