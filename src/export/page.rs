//! Writes the viewer with contents inside. They are base64, so none of their text can be markup.

use std::io::Write;

use anyhow::{Result, ensure};
use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;

use super::destination::Destination;
use super::extract::Export;
use super::saved;
use super::viewer::{EmptyPage, Viewer};
use crate::import::Progress;
use crate::store::web_page::{MOST_CONTENTS_BYTES, MOST_RECORDS};
use crate::text::{bytes, count};

pub(super) const REMEDY_FOR_TRACE: &str =
    "Export a shorter range, or a .gpulanes file for the desktop app";

pub(super) fn write_trace_page(
    export: &Export,
    viewer: &Viewer,
    destination: Destination,
) -> Result<()> {
    let page = viewer.read()?;
    let contents = trace_for_page(export, REMEDY_FOR_TRACE)?;

    check_size(contents.len(), REMEDY_FOR_TRACE)?;
    write_page(&page, &contents, destination)
}

/// The export as a `.gpulanes` file, if a browser can open it. `remedy` is for when it cannot.
pub(super) fn trace_for_page(export: &Export, remedy: &str) -> Result<Vec<u8>> {
    let sources = export.sources.values();
    let record_count = sources.map(|source| source.record_count()).sum();
    check_record_count(record_count, remedy)?;

    let mut contents = Vec::new();
    saved::save(
        export,
        Destination::Memory(&mut contents),
        &Progress::default(),
    )?;
    Ok(contents)
}

pub(super) fn check_record_count(record_count: usize, remedy: &str) -> Result<()> {
    ensure!(
        record_count <= MOST_RECORDS,
        "a web page opens at most {} events and samples, and this has {}. {remedy}",
        count(MOST_RECORDS),
        count(record_count)
    );
    Ok(())
}

pub(super) fn check_size(size: usize, remedy: &str) -> Result<()> {
    ensure!(
        size <= MOST_CONTENTS_BYTES,
        "a web page holds at most {} of packed data, and this has {}. {remedy}",
        bytes(MOST_CONTENTS_BYTES as u64),
        bytes(size as u64)
    );
    Ok(())
}

pub(super) fn write_page(
    page: &EmptyPage,
    contents: &[u8],
    destination: Destination,
) -> Result<()> {
    destination.fill(|out| {
        out.write_all(page.before.as_bytes())?;

        let mut encoder = EncoderWriter::new(out, &BASE64_STANDARD);
        encoder.write_all(contents)?;
        let out = encoder.finish()?;

        out.write_all(page.after.as_bytes())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_no_browser_could_open_is_refused_with_the_remedy() {
        assert!(check_record_count(10_000_000, REMEDY_FOR_TRACE).is_ok());
        assert!(check_size(256 << 20, REMEDY_FOR_TRACE).is_ok());

        let too_many = check_record_count(10_000_001, REMEDY_FOR_TRACE).unwrap_err();
        assert_eq!(
            too_many.to_string(),
            "a web page opens at most 10,000,000 events and samples, and this has 10,000,001. \
             Export a shorter range, or a .gpulanes file for the desktop app"
        );

        let too_large = check_size(300 << 20, "Less").unwrap_err();
        assert_eq!(
            too_large.to_string(),
            "a web page holds at most 256 MiB of packed data, and this has 300 MiB. Less"
        );
    }
}
