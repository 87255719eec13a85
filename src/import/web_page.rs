//! Reads the web pages that gpulanes exports. One opens like the `.gpulanes` file inside it.

use std::io::{self, Read};

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use memchr::{memchr, memmem};

use super::byte_source::ByteSource;
use super::error::{Cause, Damage};
use super::format::{BinaryFormat, FileContents, ReadContext};
use super::input::Input;
use super::progress::Progress;
use super::saved;
use crate::store::version_of;
use crate::store::web_page::{CONTENTS_START, LESSON_MAGIC, MOST_CONTENTS_BYTES, is_page};
use crate::text::bytes;

pub const FORMAT: BinaryFormat = BinaryFormat {
    recognise: is_page,
    read,
};

/// Text that is cut off may end within a byte.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
const DIGITS_IN_GROUP: usize = 4;
const BLOCK_BYTES: usize = 1 << 16;

/// In the progress, decoding the trace counts this many times as much as reading the page.
const TRACE_WEIGHT: u64 = 4;

fn read(input: &mut Input, context: ReadContext) -> Result<FileContents, Cause> {
    let page_progress = input.progress().clone();
    let trace_size = page_progress.size().saturating_mul(TRACE_WEIGHT);
    let trace_progress = page_progress.overall().add_file(trace_size);

    let contents = read_contents(input)?;
    page_progress.reach_fraction(1.0);

    if contents.starts_with(LESSON_MAGIC) {
        return Err(Cause::TeachingPage);
    }
    if version_of(&contents).is_none() {
        return Err(Damage::WebPage.into());
    }

    let trace = ByteSource::in_memory(input.name().to_owned(), contents);
    match (saved::FORMAT.read)(&mut Input::new(trace, trace_progress)?, context) {
        // Their advice is for recordings.
        Err(Cause::EveryChunkDamaged | Cause::NoChunkWritten) => Err(Damage::WebPage.into()),
        outcome => outcome,
    }
}

/// What a page holds, or `None` if the file is no page. The error follows the file's name.
pub fn page_contents(file: ByteSource) -> Result<Option<Vec<u8>>, String> {
    let try_read = || {
        let progress = Progress::default().add_file(file.size());
        let mut input = Input::new(file, progress)?;
        if !is_page(input.head()) {
            return Ok(None);
        }
        read_contents(&mut input).map(Some)
    };

    try_read().map_err(|cause| cause.to_string().trim_end_matches('.').to_owned())
}

/// The decoded contents, or as much of them as a page that is cut off has left.
fn read_contents(input: &mut Input) -> Result<Vec<u8>, Cause> {
    let Some(element) = memmem::find(input.head(), CONTENTS_START.as_bytes()) else {
        return Err(Damage::WebPage.into());
    };
    let start = element + CONTENTS_START.len();
    let is_empty = input.head()[start..].trim_ascii_start().starts_with(b"<");
    if is_empty {
        return Err(Cause::Unsupported {
            what: "the gpulanes viewer, with no trace inside",
            remedy: "Open it in a browser, and drop a trace on it",
        });
    }

    io::copy(&mut input.take(start as u64), &mut io::sink())?;
    decode_until_tag(input, MOST_CONTENTS_BYTES)
}

/// Only digits count, since editors and mail programs break long lines and mark the breaks. The
/// contents have checksums, which tell if anything was lost.
fn decode_until_tag(text: &mut impl Read, most_bytes: usize) -> Result<Vec<u8>, Cause> {
    let mut decoded = Vec::new();
    let mut digits = Vec::new();
    let mut buffer = vec![0; BLOCK_BYTES];

    let mut has_ended = false;
    while !has_ended {
        let length = text.read(&mut buffer)?;
        let tag = memchr(b'<', &buffer[..length]);
        has_ended = length == 0 || tag.is_some();

        let block = &buffer[..tag.unwrap_or(length)];
        digits.extend(block.iter().filter(|&&byte| is_digit(byte)));

        // A group's rest waits for the next block. At the very end, one digit alone is no byte.
        let rest = digits.len() % DIGITS_IN_GROUP;
        let ready = if has_ended && rest > 1 {
            digits.len()
        } else {
            digits.len() - rest
        };
        BASE64
            .decode_vec(&digits[..ready], &mut decoded)
            .map_err(|_| Damage::WebPage)?;
        digits.drain(..ready);

        if decoded.len() > most_bytes {
            let most = bytes(most_bytes as u64);
            return Err(Cause::Other(format!(
                "holds over {most}, which is more than gpulanes puts in a page. Export it again"
            )));
        }
    }
    Ok(decoded)
}

fn is_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/'
}

#[cfg(test)]
mod tests {
    use base64::prelude::BASE64_STANDARD;

    use super::*;

    #[test]
    fn text_that_is_split_or_cut_anywhere_gives_all_its_whole_bytes() {
        for length in 0..20 {
            let original: Vec<u8> = (0..length).map(|place| 255 - 13 * place).collect();
            let text = BASE64_STANDARD.encode(&original);

            for place in 0..=text.len() {
                let (first, second) = text.as_bytes().split_at(place);

                let mut split = first
                    .chain(&b"!\r\n "[..])
                    .chain(second)
                    .chain(&b"</x>"[..]);
                assert_eq!(decode_until_tag(&mut split, 100).unwrap(), original);

                let whole_bytes = (place * 6 / 8).min(original.len());
                let cut = decode_until_tag(&mut &first[..], 100).unwrap();
                assert_eq!(cut, original[..whole_bytes]);
            }
        }
    }

    #[test]
    fn endless_contents_are_refused_at_the_limit() {
        let cause = decode_until_tag(&mut io::repeat(b'A'), 1 << 20).unwrap_err();
        assert!(cause.to_string().starts_with("holds over 1"), "{cause}");
    }
}
