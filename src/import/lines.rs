//! Text logs, line by line.

use std::io::{BufRead, BufReader, Read};

use super::{Cause, Input};
use crate::model::{SourceBuilder, WarningKind};

/// No record is this long; more is program output, such as a progress bar.
const LONGEST_LINE: usize = 1 << 16;

pub struct Line<'a> {
    pub number: u64,
    /// Trimmed, and never empty.
    pub text: &'a str,
    /// False for a last line without a line break, which may have been cut.
    pub is_terminated: bool,
}

pub fn for_each_line(
    input: &mut Input,
    builder: &mut SourceBuilder,
    mut visit: impl FnMut(Line, &mut SourceBuilder) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let line_break = if input.head().contains(&b'\n') { b'\n' } else { b'\r' };
    let (mut reader, mut bytes) = (BufReader::new(input), Vec::new());
    for number in 1.. {
        bytes.clear();
        if (&mut reader).take(LONGEST_LINE as u64).read_until(line_break, &mut bytes)? == 0 {
            break;
        }
        let is_terminated = bytes.last() == Some(&line_break);
        if !is_terminated && bytes.len() == LONGEST_LINE {
            reader.skip_until(line_break)?;
            builder.warn(WarningKind::UnknownLine, || format!("Line {number} is over 64 KiB long and is skipped"));
            continue;
        }
        let text = String::from_utf8_lossy(&bytes).replace('\u{a0}', " ");
        let text = text.trim_matches(|c: char| c.is_whitespace() && c != '\t' || c == '\u{feff}');
        if !text.trim().is_empty() {
            visit(Line { number, text, is_terminated }, builder)?;
        }
    }
    Ok(())
}
