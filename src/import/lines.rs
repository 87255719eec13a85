//! Text logs, line by line.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};
use std::sync::LazyLock;

use regex::Regex;

use super::stamp::pattern;
use super::{Cause, Input};
use crate::model::{SourceBuilder, WarningKind};

/// No record is this long; more is program output, such as a progress bar.
const LONGEST_LINE: usize = 1 << 20;

pub struct Line<'a> {
    pub number: u64,
    /// Trimmed, and never empty.
    pub text: &'a str,
    /// False for a last line without a line break, which may have been cut.
    pub is_terminated: bool,
}

impl Line<'_> {
    /// Rules and other decoration are no loss.
    pub fn skip(&self, builder: &mut SourceBuilder) {
        if self.text.contains(char::is_alphanumeric) {
            builder.warn_in_words(WarningKind::UnknownLine, || {
                format!("Line {} is no row of the log, and is skipped", self.number)
            });
        }
    }

    pub fn warn_of_possible_cut(&self, builder: &mut SourceBuilder) {
        builder.warn_in_words(WarningKind::Truncated, || {
            format!(
                "Line {}, the last, has no line break, so its last value may be cut",
                self.number
            )
        });
    }

    pub fn skip_as_cut(&self, builder: &mut SourceBuilder) {
        builder.warn_in_words(WarningKind::Truncated, || {
            format!("Line {}, the last, is cut off and is skipped", self.number)
        });
    }
}

/// Without the colour and cursor codes that a captured terminal leaves.
fn plain_text(bytes: &[u8]) -> String {
    static CODES: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\(B)"));
    let text = String::from_utf8_lossy(bytes).replace('\u{a0}', " ");
    if text.contains('\x1b') {
        CODES.replace_all(&text, "").into_owned()
    } else {
        text
    }
}

/// Those in which a format shows itself, trimmed.
pub fn first_lines(head: &[u8]) -> Vec<String> {
    let lines = head
        .split(|byte| b"\r\n".contains(byte))
        .filter(|line| !line.trim_ascii().is_empty() && line.len() < 1 << 16);
    lines
        .take(1_000)
        .map(|line| plain_text(line).replace('\u{feff}', " ").trim().to_owned())
        .collect()
}

/// The mark that a header line has most of.
pub fn delimiter_of(header: &str) -> u8 {
    [b'|', b'\t', b';', b',']
        .into_iter()
        .max_by_key(|&mark| header.bytes().filter(|&byte| byte == mark).count())
        .unwrap_or(b',')
}

/// The trimmed cells of one line. The csv crate allows no blank before a quote, and is slow to set up for each line.
pub fn split(line: &str, delimiter: u8) -> Vec<Cow<'_, str>> {
    let (mut cells, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for at in memchr::memchr2_iter(b'"', delimiter, line.as_bytes()).chain([line.len()]) {
        let cell = line[start..at].trim();
        if line.as_bytes().get(at) == Some(&b'"') {
            is_quoted = !is_quoted && (cell.is_empty() || cell.starts_with('"'));
        } else if !is_quoted || at == line.len() {
            let inner = cell
                .strip_prefix('"')
                .and_then(|cell| cell.strip_suffix('"'))
                .map(str::trim);
            cells.push(
                inner
                    .filter(|inner| inner.contains('"'))
                    .map_or(inner.unwrap_or(cell).into(), |inner| {
                        inner.replace("\"\"", "\"").into()
                    }),
            );
            start = at + 1;
        }
    }
    cells
}

pub fn for_each_line(
    input: &mut Input,
    builder: &mut SourceBuilder,
    mut visit: impl FnMut(Line, &mut SourceBuilder) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let line_break = if input.head().contains(&b'\n') {
        b'\n'
    } else {
        b'\r'
    };
    let (mut reader, mut bytes) = (BufReader::new(input), Vec::new());
    for number in 1.. {
        bytes.clear();
        if (&mut reader)
            .take(LONGEST_LINE as u64)
            .read_until(line_break, &mut bytes)?
            == 0
        {
            break;
        }
        let is_terminated = bytes.last() == Some(&line_break);
        if !is_terminated && bytes.len() == LONGEST_LINE {
            reader.skip_until(line_break)?;
            builder.warn_in_words(WarningKind::UnknownLine, || {
                format!("Line {number} is over 1 MiB long and is skipped")
            });
            continue;
        }
        let text = plain_text(&bytes);
        let text = text.trim_matches(|c: char| c.is_whitespace() && c != '\t' || c == '\u{feff}');
        if !text.trim().is_empty() {
            visit(
                Line {
                    number,
                    text,
                    is_terminated,
                },
                builder,
            )?;
            super::finish::check_limits(builder)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn cells_may_be_quoted_after_a_blank() {
        assert_eq!(
            super::split(r#"a, "b, ""c"", d",,5" e,"open, end"#, b','),
            ["a", r#"b, "c", d"#, "", "5\" e", "\"open, end"]
        );
    }
}
