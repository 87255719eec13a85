//! The one list of the formats that can be read, and the choice among them.
//!
//! Users are told of them in `WHAT_IS_READ` of `error.rs`, on the window's welcome page and in
//! docs/formats.md. `unsupported/` names the formats that are known but not read.

use super::error::Cause;
use super::final_checks::finish_source;
use super::format::{BinaryFormat, FileContents, ReadContext, TextFormat, builder_for};
use super::input::Input;
use super::{
    amd, archive, chrome, databases, hyperqueue, monitors, mps_log, ncu, nsys, nvidia_tables,
    perfetto, saved, unsupported, web_page, xla,
};

enum KnownFormat {
    Binary(BinaryFormat),
    Text(TextFormat),
}

/// The first that recognises a file reads it.
static FORMATS: &[KnownFormat] = &[
    // A `.gpulanes` file is a database too, so it comes before the others.
    KnownFormat::Binary(saved::FORMAT),
    KnownFormat::Binary(archive::FORMAT),
    KnownFormat::Binary(web_page::FORMAT),
    KnownFormat::Binary(nsys::REPORT_FORMAT),
    KnownFormat::Binary(ncu::REPORT_FORMAT),
    KnownFormat::Binary(databases::FORMAT),
    KnownFormat::Binary(xla::FORMAT),
    KnownFormat::Binary(perfetto::FORMAT),
    KnownFormat::Text(amd::rocprofv3_json::FORMAT),
    KnownFormat::Text(hyperqueue::FORMAT),
    KnownFormat::Text(chrome::FORMAT),
    KnownFormat::Text(ncu::CSV_FORMAT),
    KnownFormat::Text(mps_log::FORMAT),
    KnownFormat::Text(nvidia_tables::gpu_trace::NSYS),
    KnownFormat::Text(nvidia_tables::launch_trace::FORMAT),
    KnownFormat::Text(nvidia_tables::api_trace::FORMAT),
    KnownFormat::Text(nvidia_tables::gpu_trace::NVPROF),
    KnownFormat::Text(nvidia_tables::nvprof_text::FORMAT),
    KnownFormat::Text(amd::rocprofv3::FORMAT),
    KnownFormat::Text(amd::rocprof::FORMAT),
    KnownFormat::Text(monitors::job_log::DMON),
    KnownFormat::Text(monitors::job_log::DCGMI),
    KnownFormat::Text(monitors::job_log::TEGRASTATS),
    KnownFormat::Text(monitors::job_log::TABLE),
    KnownFormat::Text(monitors::mps_replies::FORMAT),
    // This takes any table that looks like a GPU's, so it stays last.
    KnownFormat::Text(monitors::job_log::QUERY),
];

/// Reads a file of any format.
pub fn read(input: &mut Input, context: ReadContext) -> Result<FileContents, Cause> {
    let format = format_of(input);
    let outcome = match monitors::read_as_assigned(input, context.columns, format.as_ref().err()) {
        Some(outcome) => outcome.map(FileContents::from),
        None => format.and_then(|format| format.read(input, context)),
    };

    // A cancelled read looks like a file that ends early, and must not pass for one.
    input.progress().check_cancelled()?;
    outcome
}

fn format_of(input: &Input) -> Result<&'static KnownFormat, Cause> {
    let head = input.head();
    if let Some(cause) = unsupported::identify_workbook(input.name(), head) {
        return Err(cause);
    }

    let format = FORMATS.iter().find(|format| format.recognises(head));

    if matches!(format, None | Some(KnownFormat::Text(_)))
        && let Some(cause) = unsupported::identify_json(head)
    {
        return Err(cause);
    }
    if format.is_none_or(KnownFormat::takes_any_table) {
        let cause = unsupported::identify_binary(input.name(), head)
            .or_else(|| unsupported::identify_table(head));
        if let Some(cause) = cause {
            return Err(cause);
        }
    }
    format.ok_or_else(|| unsupported::identify_file(head))
}

impl KnownFormat {
    fn recognises(&self, head: &[u8]) -> bool {
        match self {
            Self::Binary(format) => (format.recognise)(head),
            Self::Text(format) => (format.recognise)(head),
        }
    }

    /// The last format takes any header that looks like a GPU's, even from another vendor's tool.
    fn takes_any_table(&self) -> bool {
        matches!(self, Self::Text(format) if format.key == monitors::job_log::QUERY.key)
    }

    fn read(&self, input: &mut Input, context: ReadContext) -> Result<FileContents, Cause> {
        match self {
            Self::Binary(format) => (format.read)(input, context),
            Self::Text(format) => {
                let mut builder = builder_for(input, format.key);
                (format.read)(input, &mut builder)?;
                Ok(finish_source(builder, input)?.into())
            }
        }
    }
}
