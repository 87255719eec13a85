//! Nsight Systems reports. Their format is private, so the user's own `nsys` exports them, into a cache.

mod cache;
mod tools;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::progress::Share;
use super::scratch::{Allowance, no_room};
use super::sqlite::Database;
use super::{Cause, Input, nsys};
use crate::model::{SourceBuilder, WarningKind};

pub const KEY: &str = "nsys-rep";
const MAGIC: &[u8] = b"NVIDIA Tegra Profiler Report";

/// Where the report begins. A download may have put a few bytes before it.
pub fn start_in(head: &[u8]) -> Option<usize> {
    memchr::memmem::find(&head[..head.len().min(MAGIC.len() + 16)], MAGIC)
}

pub fn read(input: &mut Input, builder: &mut SourceBuilder, chosen: Option<&Path>) -> Result<(), Cause> {
    let (share, stray) = (input.share.clone(), start_in(input.head()).unwrap_or(0));
    if stray > 0 {
        builder.warn(WarningKind::RepairedValue, || "Stray bytes before the report's first line are left out".into());
    }
    let version = version_in(&input.head()[stray + MAGIC.len()..]);
    // nsys goes by the extension, and may write beside its input, so it gets a copy.
    let scratch = tempfile::tempdir().map_err(no_room)?;
    let copy = scratch.path().join(if version.is_some() { "report.nsys-rep" } else { "report.qdrep" });
    input.read_exact(&mut vec![0; stray])?;
    let mut writer = flate2::CrcWriter::new(File::create(&copy).map_err(no_room)?);
    Allowance::for_share(&share).copy(input, &mut writer)?.map_or(Ok(()), Err)?;
    let key = format!("{}-{:08x}", copy.metadata()?.len(), writer.crc().sum());
    let cached = cache::find(&key);
    let export = match cached {
        Some(export) => export,
        None => {
            let name = shell_words::quote(&builder.source.file_name()).into_owned();
            let export = export(&copy, chosen, &share).map_err(|why| {
                let newest = version.map_or(String::new(), |version| format!(" {version} or later"));
                Cause::Other(format!(
                    "is an Nsight Systems report, and {why}. Install Nsight Systems{newest}, name its nsys with --nsys or in the File menu, \
                     or ask the sender for the result of `nsys export --type sqlite {name}`"
                ))
            })?;
            cache::keep(&key, export)
        }
    };
    nsys::read(&Database::open_file(&export, share.progress.share_for(&export))?, builder)
}

/// `2024.6` from ` 2024@6@1@90-…`. Reports of before 2021 have another form.
fn version_in(rest: &[u8]) -> Option<String> {
    let line = String::from_utf8_lossy(&rest[..rest.len().min(24)]).into_owned();
    let mut numbers = line.trim_start().split('@').map(|number| number.parse::<u16>().ok());
    Some(format!("{}.{}", numbers.next()??, numbers.next()??))
}

/// Tries each nsys in turn, since an older one refuses a newer report. The error says why none would do.
fn export(report: &Path, chosen: Option<&Path>, share: &Share) -> Result<PathBuf, String> {
    let mut first_failure = None;
    for tool in tools::candidates(chosen).into_iter().take_while(|_| share.check().is_ok()) {
        match run(&tool, report, share) {
            Ok(export) => return Ok(export),
            Err(said) => _ = first_failure.get_or_insert(format!("{} could not export it ({said})", tool.display())),
        }
    }
    Err(first_failure.unwrap_or_else(|| "no nsys was found to export it".into()))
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
