//! Reads the TOML files that people write, with errors that name the line.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;

use crate::platform;

const MOST_BYTES: usize = 256 << 10;

/// Puts before `cause` the number of the line that the byte at `offset` is on.
pub fn with_line(text: &str, offset: usize, cause: &str) -> String {
    let before = text.bytes().take(offset);
    let line = 1 + before.filter(|&byte| byte == b'\n').count();
    format!("line {line}: {cause}")
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        with_line(text, offset, error.message())
    })
}

pub fn read_text(path: &Path) -> Result<String, String> {
    require_plain_file(path)?;
    text_from(File::open(path).map_err(unreadable)?)
}

/// Opening a pipe would block.
pub fn require_plain_file(path: &Path) -> Result<(), String> {
    if platform::is_file(path) {
        return Ok(());
    }

    path.metadata().map_err(unreadable)?;
    Err("is not a plain file. Give the path of a TOML file".into())
}

pub fn unreadable(error: io::Error) -> String {
    let kind = error.kind();
    format!("cannot be read: {kind}. Check the path and its permissions")
}

/// Takes UTF-8, and UTF-16 with a byte order mark, as Windows editors may save it.
pub fn text_from(file: impl Read) -> Result<String, String> {
    let bytes = read_start(file).map_err(unreadable)?;
    if bytes.len() > MOST_BYTES {
        let cause =
            "the file passes 256 KiB here, which is the most. Use `repeat` in place of copies";
        let text = String::from_utf8_lossy(&bytes);
        return Err(with_line(&text, bytes.len(), cause));
    }

    String::from_utf8(bytes).map_err(|error| {
        let cause = "this is not UTF-8 text. Save the file as UTF-8";
        let text = String::from_utf8_lossy(error.as_bytes());
        with_line(&text, error.utf8_error().valid_up_to(), cause)
    })
}

/// Reads one byte more than is allowed, which shows whether the file is too long.
fn read_start(file: impl Read) -> io::Result<Vec<u8>> {
    let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(file);

    let mut bytes = Vec::new();
    decoded
        .take(MOST_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}
