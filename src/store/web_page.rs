//! The web page that holds the viewer and, as base64 in one element, a trace or a lesson.
//!
//! docs/file-format.md describes it. `build.rs` compiles this file too, so it uses only `std`.

const GENERATOR_TAG: &str = r#"<meta name="generator" content="gpulanes">"#;
/// The viewer has that tag in its first 512 bytes. A browser that saves a page adds some before it.
const GENERATOR_WITHIN_BYTES: usize = 4096;

pub const CONTENTS_START: &str =
    r#"<script id="gpulanes-contents" type="application/octet-stream">"#;
const CONTENTS_END: &str = "</script>";

/// Their base64 has to fit in one string of a browser, which holds about 500 MB.
pub const MOST_CONTENTS_BYTES: usize = 256 << 20;
/// Of events and samples together. The page indexes them on its own thread, and in 4 GiB at most.
pub const MOST_RECORDS: usize = 10_000_000;

/// A lesson's contents are a zip.
pub const LESSON_MAGIC: &[u8] = b"PK";

/// Whether these are the first bytes of the viewer, with or without contents.
pub fn is_page(head: &[u8]) -> bool {
    let top = &head[..head.len().min(GENERATOR_WITHIN_BYTES)];

    top.trim_ascii_start().starts_with(b"<") && String::from_utf8_lossy(top).contains(GENERATOR_TAG)
}

/// The viewer's text before and after its contents, which are left out.
pub fn around_contents(page: &str) -> Option<(&str, &str)> {
    if !is_page(page.as_bytes()) {
        return None;
    }

    let start = page.find(CONTENTS_START)? + CONTENTS_START.len();
    let (before, rest) = page.split_at(start);
    let after = &rest[rest.find(CONTENTS_END)?..];

    let is_cut_within_script = after.rfind("<script") > after.rfind(CONTENTS_END);
    if is_cut_within_script {
        return None;
    }
    Some((before, after))
}
