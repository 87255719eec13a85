//! Opens an Nsight Systems report: directly, or through the user's `nsys` if that fails.

use std::path::Path;

use super::finish::finish;
use super::nsys::report::{Failure, Header, Report, Version};
use super::nsys::{export, fallback};
use super::sqlite::{Database, OnDisk};
use super::{Cause, Input};
use crate::model::{Source, SourceBuilder, WarningKind};

/// The name in `summary --json`.
const FORMAT: &str = "nsys-rep";

pub fn read(
    path: &Path,
    input: &mut Input,
    header: Header,
    nsys: Option<&Path>,
) -> Result<Source, Cause> {
    let file = OnDisk::of(input)?;
    let report = Report::new(file.path(), header);

    let mut builder = new_builder(path, header);
    let outcome = match report.read(&mut builder, &input.share) {
        Ok(()) => finish(builder, input),
        Err(Failure::Final(cause)) => Err(cause),
        Err(failure) => {
            drop(builder);
            read_through_nsys(path, input, &report, &failure, nsys)
        }
    };

    input.share.reach_fraction(1.0);
    match outcome {
        Err(Cause::NoRecords) => Err(no_gpu_work(&report)),
        other => other,
    }
}

fn no_gpu_work(report: &Report) -> Cause {
    let mut sentences = String::from(
        "is a whole Nsight Systems report, but holds no GPU work: it has no kernels, copies, CUDA calls, ranges or \
         GPU metrics. Record with `nsys profile --trace cuda,nvtx`",
    );
    if !report.is_of_verified_version() {
        sentences.push_str(
            ". Its version is unverified, so if it should hold some, open the result of `nsys export --type sqlite`",
        );
    }
    Cause::Other(sentences)
}

fn new_builder(path: &Path, header: Header) -> SourceBuilder {
    let mut builder = SourceBuilder::default();
    builder.source.path = path.to_owned();
    builder.source.format = FORMAT.into();
    if header.stray_bytes > 0 {
        builder.warn_in_words(WarningKind::RepairedValue, || {
            "Stray bytes before the report's first line are left out".into()
        });
    }
    builder
}

fn read_through_nsys(
    path: &Path,
    input: &Input,
    report: &Report,
    failure: &Failure,
    nsys: Option<&Path>,
) -> Result<Source, Cause> {
    let copy = fallback::ScratchCopy::of(report, &input.share)?;
    if let Some(source) = fallback::cache::find(&copy.key, &input.share) {
        return Ok(Source {
            path: path.to_owned(),
            saved_in: None,
            ..source
        });
    }

    let exported = copy
        .export(nsys, &input.share)
        .map_err(|why| refusal(path, report, failure, &why))?;
    let database = Database::open_file(&exported, input.share.progress.share_for(&exported))?;
    let mut builder = new_builder(path, report.header);
    export::read(&database, &mut builder)?;

    // A report has no checksum, so nsys exports damaged values as they are.
    if report.is_of_verified_version() {
        builder.warn_in_words(WarningKind::Malformed, || {
            format!("It {failure}, so it is likely damaged. Your nsys exported it, but its figures may be wrong. Copy it again")
        });
    }

    let source = finish(builder, input)?;
    fallback::cache::keep(&copy.key, &source);
    Ok(source)
}

fn refusal(path: &Path, report: &Report, failure: &Failure, why_no_export: &str) -> Cause {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let release = report.version.map_or(String::new(), |version| {
        format!(" {} or later", version.release())
    });
    let remedy = format!(
        "Nsight Systems{release}, name its nsys with --nsys or in the File menu, or ask the sender for the result of \
         `nsys export --type sqlite {}`",
        shell_words::quote(&name)
    );

    let is_newer = report
        .version
        .is_some_and(|version| version > Version::NEWEST_VERIFIED);
    Cause::Other(match (report.version, failure) {
        (Some(version), Failure::Layout(_) | Failure::Contents(_)) if is_newer => format!(
            "is a report of Nsight Systems {version} that {failure}, and {why_no_export}. Its format may have changed since {}, \
             the newest verified version, or it is damaged. Install {remedy}",
            Version::NEWEST_VERIFIED
        ),
        _ => format!(
            "is an Nsight Systems report that {failure}, and {why_no_export}. It is likely damaged, so copy it again. \
             If the copy is whole, install {remedy}"
        ),
    })
}
