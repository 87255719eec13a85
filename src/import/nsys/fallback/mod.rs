//! Has the user's own `nsys` export a report that cannot be read directly.

pub mod cache;
mod tools;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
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
        let name = if report.header.version.is_some() { "report.nsys-rep" } else { "report.qdrep" };
        let path = folder.path().join(name);

        let mut original = File::open(report.file)?;
        original.seek(SeekFrom::Start(report.header.stray_bytes))?;
        let mut writer = flate2::CrcWriter::new(File::create(&path).map_err(no_room)?);
        if let Some(error) = Allowance::for_share(share).copy(&mut original, &mut writer)? {
            return Err(error.into());
        }

        let key = format!("{}-{:08x}", path.metadata()?.len(), writer.crc().sum());
        Ok(Self { path, key, _folder: folder })
    }

    /// Tries each nsys in turn, since an older one refuses a newer report. The error says why none would do.
    pub fn export(&self, chosen: Option<&Path>, share: &Share) -> Result<PathBuf, String> {
        let mut first_failure = None;
        for tool in tools::candidates(chosen).into_iter().take_while(|_| share.check().is_ok()) {
            match run(&tool, &self.path, share) {
                Ok(export) => return Ok(export),
                Err(said) => {
                    first_failure.get_or_insert(format!("{} could not export it ({said})", tool.display()));
                }
            }
        }
        Err(first_failure.unwrap_or_else(|| "no nsys was found to export it".into()))
    }
}

fn run(tool: &Path, report: &Path, share: &Share) -> Result<PathBuf, String> {
    let (export, log) = (report.with_file_name("export.sqlite"), report.with_file_name("nsys.log"));
    let spawn = || {
        let output = File::create(&log)?;
        let mut command = Command::new(tool);
        command.args(["export", "--type", "sqlite", "--force-overwrite", "true", "--output"]).args([&export, report]);
        command.stdin(Stdio::null()).stderr(output.try_clone()?).stdout(output).spawn()
    };
    // Exporting takes far longer than the copy did.
    let (mut child, part) =
        (spawn().map_err(|error| error.kind().to_string())?, share.progress.share_of(20 * share.size));
    let status = loop {
        if share.check().is_err() {
            let _ = child.kill();
        }
        match child.try_wait().map_err(|error| error.to_string())? {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(40)),
        }
        let said = ending_of(&log);
        let digits = said.rsplit_once('%').and_then(|(before, _)| before.rsplit(|c: char| !c.is_ascii_digit()).next());
        digits
            .and_then(|digits| digits.parse::<f64>().ok())
            .into_iter()
            .for_each(|percent| part.reach_fraction(percent / 100.0));
    };
    part.reach_fraction(1.0);
    if status.success() && export.metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(export);
    }
    let said = ending_of(&log).replace(&*report.to_string_lossy(), "the report");
    let lines: Vec<_> =
        said.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.ends_with(']')).collect();
    let telling = lines.iter().find(|line| ["version", "rror"].iter().any(|word| line.contains(word))).or(lines.last());
    Err(telling.map_or(status.to_string(), |line| line.trim_end_matches('.').chars().take(240).collect()))
}

fn ending_of(log: &Path) -> String {
    let mut bytes = Vec::new();
    if let Ok(mut file) = File::open(log) {
        let _ = file.seek(SeekFrom::End(-2_048));
        let _ = file.read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
