//! Opens an Nsight Systems report: directly, or through the user's `nsys` if that fails.

use std::path::Path;

use super::export;
use super::fallback::{ExportFailure, ReportCopy, cache};
use super::report::fault::ReportFault;
use super::report::version::NsysVersion;
use super::report::{ReportFailure, ReportFile, ReportHeader};
use crate::import::error::Cause;
use crate::import::final_checks::finish_source;
use crate::import::format::{BinaryFormat, FileContents, ReadContext, builder_for};
use crate::import::input::Input;
use crate::import::profiler_warning::ProfilerWarning;
use crate::import::sqlite::Database;
use crate::model::{Source, SourceBuilder};
use crate::platform::IS_BROWSER;

pub const REPORT_FORMAT: BinaryFormat = BinaryFormat {
    recognise: |head| ReportHeader::find(head).is_some(),
    read,
};

/// The name in `summary --json`.
const FORMAT_KEY: &str = crate::model::NSYS_REPORT_FORMAT;

fn read(input: &mut Input, context: ReadContext) -> Result<FileContents, Cause> {
    let header = ReportHeader::find(input.head()).ok_or(Cause::Unrecognised)?;
    let report = ReportFile::new(input.seekable()?, header);

    let outcome = match read_directly(input, &report) {
        Ok(source) => Ok(source),
        Err(ReportFailure::Final(cause)) => Err(cause),
        Err(ReportFailure::Fault(fault)) if IS_BROWSER => Err(needs_desktop(&report, fault)),
        Err(ReportFailure::Fault(fault)) => read_through_nsys(input, &report, fault, context.nsys),
    };
    input.progress().reach_fraction(1.0);

    match outcome {
        Ok(source) => Ok(source.into()),
        Err(Cause::NoRecords) => Err(no_gpu_work(&report)),
        Err(cause) => Err(cause),
    }
}

fn read_directly(input: &Input, report: &ReportFile) -> Result<Source, ReportFailure> {
    let mut builder = new_builder(input, report);
    report.read(&mut builder, input.progress())?;
    Ok(finish_source(builder, input)?)
}

/// `fault` is why the report could not be read directly.
fn read_through_nsys(
    input: &Input,
    report: &ReportFile,
    fault: ReportFault,
    chosen_nsys: Option<&Path>,
) -> Result<Source, Cause> {
    let progress = input.progress();
    let copy = ReportCopy::of(report, progress)?;
    if let Some(mut source) = cache::find(copy.key(), progress.overall()) {
        source.path = input.name().to_owned();
        source.saved_in = None;
        return Ok(source);
    }

    let exported = match copy.export(chosen_nsys, progress) {
        Ok(exported) => exported,
        Err(failure) => return Err(unreadable(input.name(), report.version, fault, &failure)),
    };
    let export_progress = progress.overall().add_file(exported.size());
    let database = Database::open(exported, export_progress)?;

    let mut builder = new_builder(input, report);
    export::read(&database, &mut builder)?;

    // A report has no checksum, so nsys exports damaged values as they are.
    if report.is_of_verified_version() {
        builder.warn(ProfilerWarning::ExportedDespiteFault(&fault));
    }

    let source = finish_source(builder, input)?;
    cache::keep(copy.key(), &source);
    Ok(source)
}

fn new_builder(input: &Input, report: &ReportFile) -> SourceBuilder {
    let mut builder = builder_for(input, FORMAT_KEY);
    if report.header.stray_bytes > 0 {
        builder.warn(ProfilerWarning::StrayBytesBeforeReport);
    }
    builder
}

fn no_gpu_work(report: &ReportFile) -> Cause {
    let mut message = String::from(
        "is a whole Nsight Systems report, but holds no GPU work: it has no kernels, copies, CUDA \
         calls, ranges or GPU metrics. Record with `nsys profile --trace cuda,nvtx PROGRAM`",
    );
    if !report.is_of_verified_version() {
        message.push_str(
            ". Its version is unverified, so if it should hold some, open the result of \
             `nsys export --type sqlite REPORT`",
        );
    }
    Cause::Other(message)
}

/// The error for a report that cannot be read directly, where no `nsys` can be run.
fn needs_desktop(report: &ReportFile, fault: ReportFault) -> Cause {
    let is_newer = report.version > Some(NsysVersion::NEWEST_VERIFIED);
    let guess = if is_newer && fault != ReportFault::CutOff {
        "Its version is newer than any verified one, so its format may have changed. Open"
    } else {
        "It is likely damaged, so copy it again. If the copy is whole, open"
    };

    Cause::Other(format!(
        "is an Nsight Systems report that {fault}. {guess} it in the gpulanes desktop app, which \
         can have nsys read it, or ask the sender for the result of `nsys export --type sqlite REPORT`"
    ))
}

/// The error for a report that neither way could read.
fn unreadable(
    name: &Path,
    version: Option<NsysVersion>,
    fault: ReportFault,
    export_failure: &ExportFailure,
) -> Cause {
    let file_name = name.file_name().unwrap_or_default().to_string_lossy();
    let needed_release = match version {
        Some(version) => format!(" {} or later", version.release()),
        None => String::new(),
    };
    let remedy = format!(
        "Nsight Systems{needed_release}, name its nsys with --nsys or in the File menu, or ask the \
         sender for the result of `nsys export --type sqlite {}`",
        shell_words::quote(&file_name)
    );

    let newest = NsysVersion::NEWEST_VERIFIED;
    if let Some(version) = version
        && version > newest
        && fault != ReportFault::CutOff
    {
        return Cause::Other(format!(
            "is a report of Nsight Systems {version} that {fault}, and {export_failure}. Its \
             format may have changed since {newest}, the newest verified version, or it is \
             damaged. Install {remedy}"
        ));
    }

    Cause::Other(format!(
        "is an Nsight Systems report that {fault}, and {export_failure}. It is likely damaged, so \
         copy it again. If the copy is whole, install {remedy}"
    ))
}
