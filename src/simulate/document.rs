//! Reading the TOML files that people write, with errors that name the line.

use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

const MOST_BYTES: u64 = 256 << 10;

/// The way to a value: keys, each with a position if it holds a list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place(Vec<(&'static str, Option<usize>)>);

impl Place {
    pub fn item(&self, list: &'static str, index: usize) -> Self {
        Self([&self.0[..], &[(list, Some(index))]].concat())
    }

    pub fn fault(&self, key: &'static str, cause: impl Into<String>) -> Fault {
        Fault {
            place: Self([&self.0[..], &[(key, None)]].concat()),
            cause: cause.into(),
        }
    }

    pub fn require(&self, key: &'static str, holds: bool, rule: &str) -> Result<(), Fault> {
        if holds {
            Ok(())
        } else {
            Err(self.fault(key, format!("`{key}` must be {rule}")))
        }
    }
}

/// Something wrong with a value that was read without trouble.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    place: Place,
    pub cause: String,
}

impl Fault {
    /// With the line of the value, or of the table that lacks it.
    pub fn located_in(&self, text: &str) -> String {
        let (root, mut offset) = (
            DeTable::parse(text)
                .ok()
                .map(|root| DeValue::Table(root.into_inner())),
            0,
        );
        let mut table = root.as_ref();
        for &(key, index) in &self.place.0 {
            let value = table.and_then(|table| table.get(key));
            let value = index.map_or(value, |index| value?.get_ref().get(index));
            (offset, table) = (
                value.map_or(offset, |value| value.span().start),
                value.map(|value| value.get_ref()),
            );
        }
        with_line(text, offset, &self.cause)
    }
}

fn with_line(text: &str, offset: usize, cause: &str) -> String {
    format!(
        "line {}: {cause}",
        1 + text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
    )
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        with_line(
            text,
            error.span().map_or(0, |span| span.start),
            error.message(),
        )
    })
}

/// Takes UTF-8, and UTF-16 with a byte order mark, as Windows editors may save it.
pub fn read_text(path: &Path) -> Result<String, String> {
    let unreadable = |error: std::io::Error| {
        format!(
            "cannot be read: {}. Check the path and its permissions",
            error.kind()
        )
    };
    if !path.metadata().map_err(unreadable)?.is_file() {
        return Err("is not a plain file. Give the path of a TOML file".into());
    }
    let (file, mut bytes) = (std::fs::File::open(path).map_err(unreadable)?, Vec::new());
    let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(file);
    decoded
        .take(MOST_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    if bytes.len() as u64 > MOST_BYTES {
        let cause =
            "the file passes 256 KiB here, which is the most. Use `repeat` in place of copies";
        return Err(with_line(
            &String::from_utf8_lossy(&bytes),
            bytes.len(),
            cause,
        ));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = error.utf8_error().valid_up_to();
        with_line(
            &String::from_utf8_lossy(error.as_bytes()),
            valid,
            "this is not UTF-8 text. Save the file as UTF-8",
        )
    })
}
