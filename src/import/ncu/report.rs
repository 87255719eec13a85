//! Opens a `.ncu-rep` by having the user's `ncu` print its raw page.
//!
//! A `.ncu-repz` is the same under zstd, and is unpacked before it gets here. A report can embed
//! source code and command lines, and the raw page has neither.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::csv;
use crate::files::PrivateFolder;
use crate::import::byte_source::ByteSource;
use crate::import::error::Cause;
use crate::import::final_checks::finish_source;
use crate::import::format::{BinaryFormat, FileContents, ReadContext, builder_for};
use crate::import::input::Input;
use crate::import::installed::{NCU, ToolFailure, ToolRun};
use crate::import::progress::FileProgress;
use crate::import::scratch::UnpackBudget;
use crate::platform::IS_BROWSER;

pub const REPORT_FORMAT: BinaryFormat = BinaryFormat {
    recognise: |head| head.starts_with(b"NVR\0"),
    read,
};

/// The name in `summary --json`.
const FORMAT_KEY: &str = "ncu-rep";

const NEEDS_DESKTOP: &str = "is an Nsight Compute report, which only ncu can read. Open it in the \
    gpulanes desktop app, or open the output of `ncu --import FILE --csv --page raw --print-units \
    base` here";

const PRINT_RAW_PAGE: [&str; 5] = ["--csv", "--page", "raw", "--print-units", "base"];

fn read(input: &mut Input, _: ReadContext) -> Result<FileContents, Cause> {
    if IS_BROWSER {
        return Err(Cause::NeedsNcu(NEEDS_DESKTOP.into()));
    }

    let candidates = NCU.candidates(None);
    if candidates.is_empty() {
        return Err(Cause::NeedsNcu(format!(
            "is an Nsight Compute report, and no ncu was found to read it. Install Nsight Compute, \
             {}",
            other_remedies(input.name())
        )));
    }

    // ncu goes by a file's extension, so it gets a copy with the right one.
    let folder = PrivateFolder::create().map_err(Cause::NoRoom)?;
    let report = folder.path().join("report.ncu-rep");
    let mut copy = File::create(&report).map_err(Cause::NoRoom)?;
    let mut budget = UnpackBudget::for_file(input.progress());
    budget.copy(input, &mut copy)?.require_whole()?;

    let page = ByteSource::on_disk(&print_with_any(&candidates, &report, input)?);
    let progress = input.progress().overall().add_file(page.size());

    let mut builder = builder_for(input, FORMAT_KEY);
    csv::read(&mut Input::new(page, progress)?, &mut builder)?;
    Ok(finish_source(builder, input)?.into())
}

/// Tries each ncu in turn, since an older one refuses a newer report.
fn print_with_any(candidates: &[PathBuf], report: &Path, input: &Input) -> Result<PathBuf, Cause> {
    let mut first_failure = None;
    for ncu in candidates {
        input.progress().check_cancelled()?;

        match print_raw_page(ncu, report, input.progress()) {
            Ok(page) => return Ok(page),
            Err(failure) => {
                first_failure
                    .get_or_insert(format!("{} could not read ({failure})", ncu.display()));
            }
        }
    }

    Err(Cause::Other(format!(
        "is an Nsight Compute report that {}. It is damaged, or newer than that ncu. Copy it \
         again, install a newer Nsight Compute, {}",
        first_failure.unwrap_or_default(),
        other_remedies(input.name())
    )))
}

/// Gives the path of the page, which is written beside `report`.
fn print_raw_page(
    ncu: &Path,
    report: &Path,
    progress: &FileProgress,
) -> Result<PathBuf, ToolFailure> {
    let page = report.with_file_name("raw-page.csv");

    // A relative path would change its meaning with the folder.
    let mut command = Command::new(ncu.canonicalize().unwrap_or_else(|_| ncu.to_owned()));
    command.arg("--import").arg(report).args(PRINT_RAW_PAGE);

    // ncu takes options, and other names for kernels, from files in the folder that it runs in.
    if let Some(folder) = report.parent() {
        command.current_dir(folder);
    }

    let run = ToolRun {
        report,
        log: &page,
        result: &page,
    };
    run.complete(command, progress)?;
    Ok(page)
}

fn other_remedies(report: &Path) -> String {
    let file_name = report.file_name().unwrap_or_default().to_string_lossy();

    format!(
        "name its ncu in {}, or open the file that this makes: `ncu --import {} {} > kernels.csv`",
        NCU.variable,
        shell_words::quote(&file_name),
        PRINT_RAW_PAGE.join(" ")
    )
}
