//! Has the user's own `nsys` export a report that cannot be read directly.

pub mod cache;
mod tools;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use super::report::Report;
use crate::import::Cause;
use crate::import::progress::Share;
use crate::import::scratch::{Allowance, no_room};

/// nsys goes by the extension, and may write beside its input, so it gets a copy. The export goes when this does.
pub struct ScratchCopy {
    path: PathBuf,
    /// Tells this report from others.
    pub key: String,
    _folder: TempDir,
}

impl ScratchCopy {
    pub fn of(report: &Report, share: &Share) -> Result<Self, Cause> {
        let folder = tempfile::tempdir().map_err(no_room)?;
        let name = if report.header.version.is_some() {
            "report.nsys-rep"
        } else {
            "report.qdrep"
        };
        let path = folder.path().join(name);

        let mut original = File::open(report.file)?;
        original.seek(SeekFrom::Start(report.header.stray_bytes))?;
        let mut writer = flate2::CrcWriter::new(File::create(&path).map_err(no_room)?);
        if let Some(error) = Allowance::for_share(share).copy(&mut original, &mut writer)? {
            return Err(error.into());
        }

        let key = format!("{}-{:08x}", path.metadata()?.len(), writer.crc().sum());
        Ok(Self {
            path,
            key,
            _folder: folder,
        })
    }

    /// Tries each nsys in turn, since an older one refuses a newer report. The error says why none would do.
    pub fn export(&self, chosen: Option<&Path>, share: &Share) -> Result<PathBuf, String> {
        let mut first_failure = None;
        for tool in tools::candidates(chosen)
            .into_iter()
            .take_while(|_| share.check().is_ok())
        {
            match run(&tool, &self.path, share) {
                Ok(export) => return Ok(export),
                Err(said) => {
                    first_failure
                        .get_or_insert(format!("{} could not export it ({said})", tool.display()));
                }
            }
        }
        Err(first_failure.unwrap_or_else(|| "no nsys was found to export it".into()))
    }
}

fn run(tool: &Path, report: &Path, share: &Share) -> Result<PathBuf, String> {
    let export = report.with_file_name("export.sqlite");
    let log = report.with_file_name("nsys.log");

    let child = spawn(tool, report, &export, &log).map_err(|error| error.kind().to_string())?;
    let status = wait_for(child, &log, share).map_err(|error| error.to_string())?;
    if status.success() && export.metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(export);
    }

    let said = ending_of(&log).replace(&*report.to_string_lossy(), "the report");
    Err(telling_line(&said).unwrap_or_else(|| status.to_string()))
}

fn spawn(tool: &Path, report: &Path, export: &Path, log: &Path) -> std::io::Result<Child> {
    let output = File::create(log)?;
    let mut command = Command::new(tool);
    command
        .args([
            "export",
            "--type",
            "sqlite",
            "--force-overwrite",
            "true",
            "--output",
        ])
        .args([export, report]);
    command
        .stdin(Stdio::null())
        .stderr(output.try_clone()?)
        .stdout(output)
        .spawn()
}

/// Passes on the progress in the log, and ends the child if loading is cancelled.
fn wait_for(mut child: Child, log: &Path, share: &Share) -> std::io::Result<ExitStatus> {
    // Exporting takes far longer than the copy did.
    let part = share.progress.share_of(20 * share.size);
    loop {
        if share.check().is_err() {
            let _ = child.kill();
        }
        if let Some(status) = child.try_wait()? {
            part.reach_fraction(1.0);
            return Ok(status);
        }

        std::thread::sleep(Duration::from_millis(40));
        if let Some(percent) = last_percentage(&ending_of(log)) {
            part.reach_fraction(percent / 100.0);
        }
    }
}

fn last_percentage(said: &str) -> Option<f64> {
    let (before, _) = said.rsplit_once('%')?;
    before
        .rsplit(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

/// The line that most likely says why nsys failed.
fn telling_line(said: &str) -> Option<String> {
    let is_progress_bar = |line: &str| line.ends_with(']');
    let lines: Vec<_> = said
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !is_progress_bar(line))
        .collect();

    let complaint = lines
        .iter()
        .find(|line| line.contains("version") || line.contains("rror"));
    let line = complaint.or(lines.last())?;
    Some(line.trim_end_matches('.').chars().take(240).collect())
}

fn ending_of(log: &Path) -> String {
    let mut bytes = Vec::new();
    if let Ok(mut file) = File::open(log) {
        let _ = file.seek(SeekFrom::End(-2_048));
        let _ = file.read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
