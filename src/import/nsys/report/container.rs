//! A report's sections, and the frames within the largest of them.
//!
//! ```text
//! file:   header | section | section | ... | table of contents | its offset | U3w[END]
//! frames: QDTEXT00 | capture | counts | batch* ... | strings* | thread names | target | NVTX payloads*
//! ```
//!
//! A frame is a length and a protobuf message. Those with a star are compressed as well. Only its position tells what
//! a frame is. The batches are nearly all of a file, so they are only located here, and read a few at a time.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use prost::Message;
use prost::bytes::Bytes;
use prost::encoding::{DecodeContext, decode_key, skip_field};

use super::failure::{Failure, require};
use super::messages::{Contents, Counts, FrameOffsets};

const CLOSING_BYTES: &[u8] = b"U3w[END]";
/// A download may have put a few bytes after those.
const CLOSING_SEARCH_BYTES: u64 = 64;
const FRAMES_MAGIC: &[u8] = b"QDTEXT00";
const LONGEST_VARINT: u64 = 10;

/// LZ4 cannot pack better, so a larger claim is damage, and must not be allocated.
const MOST_LZ4_RATIO: u64 = 255;
/// Real batches unpack to a few megabytes.
const MOST_BATCH_BYTES: u64 = 256 << 20;
const MOST_FRAME_BYTES: u64 = 2 << 30;
/// A record that differs from the others takes over a byte when packed. Repeats take far less, but as much memory.
const MOST_REPEATED_RECORDS: usize = 1 << 16;

/// Offsets are from the start of the file, with any stray bytes before the header.
pub struct Container {
    file: File,
    sections: Vec<(String, Range<u64>)>,
}

/// Where a compressed frame's block is.
#[derive(Clone)]
pub struct Block {
    pub bytes: Range<u64>,
    pub unpacked_size: u64,
}

/// The messages of the frames that are read whole, and where the others are.
pub struct Frames {
    pub capture: Bytes,
    pub counts: Counts,
    pub batches: Vec<Block>,
    pub strings: Bytes,
    pub thread_names: Bytes,
    pub target: Bytes,
}

impl Container {
    /// The report's own offsets count from its header, which is `start` bytes into the file.
    pub fn open(path: &Path, start: u64) -> Result<Self, Failure> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let mut container = Self {
            file,
            sections: Vec::new(),
        };

        let tail_start = size.saturating_sub(CLOSING_SEARCH_BYTES);
        let tail = container.read(tail_start..size)?;
        let closing = memchr::memmem::rfind(&tail, CLOSING_BYTES).ok_or(Failure::CutOff)?;
        let (before, offset) = tail[..closing].split_last_chunk().ok_or(Failure::CutOff)?;

        let contents =
            u64::from_le_bytes(*offset).saturating_add(start)..tail_start + before.len() as u64;
        require(
            contents.start < contents.end,
            "its table of contents lies outside it",
        )?;

        for section in Contents::decode(container.read(contents.clone())?)?.sections {
            let first = section.offset.saturating_add(start);
            let bytes = first..first.saturating_add(section.size);
            require(bytes.end <= contents.start, "a section lies outside it")?;
            container.sections.push((section.name, bytes));
        }
        Ok(container)
    }

    pub fn section<M: Message + Default>(&mut self, name: &str) -> Result<Option<M>, Failure> {
        let Some(bytes) = self.place_of(name) else {
            return Ok(None);
        };
        Ok(Some(M::decode(self.read(bytes)?)?))
    }

    pub fn frames(&mut self) -> Result<Frames, Failure> {
        let offsets: Option<FrameOffsets> = self.section("Sampling Data Offsets")?;
        let (Some(offsets), Some(mut rest)) = (offsets, self.place_of("Raw Sampling Data")) else {
            return Err(Failure::layout("it lacks the sections that hold events"));
        };
        require(offsets.compression == "lz4", "its compression is not LZ4")?;

        let magic = take(&mut rest, FRAMES_MAGIC.len() as u64)?;
        require(
            self.read(magic)? == FRAMES_MAGIC,
            "its events do not begin as expected",
        )?;
        let origin = rest.start;

        let capture = self.plain_frame(&mut rest)?;
        let counts = Counts::decode(self.plain_frame(&mut rest)?)?;

        let mut batches = Vec::new();
        while rest.start - origin < offsets.strings {
            batches.push(self.block(&mut rest, MOST_BATCH_BYTES)?);
        }
        require(
            rest.start - origin == offsets.strings,
            "its events do not end where its strings begin",
        )?;

        let strings = self.compressed_frame(&mut rest)?;
        let thread_names = if counts.thread_names > 0 {
            self.plain_frame(&mut rest)?
        } else {
            Bytes::new()
        };
        let target = self.plain_frame(&mut rest)?;

        if let Some(payloads) = offsets.payloads {
            require(
                rest.start - origin == payloads,
                "its NVTX payloads do not begin where it says",
            )?;
            self.compressed_frame(&mut rest)?;
        }
        require(rest.is_empty(), "it has data after its last known frame")?;

        Ok(Frames {
            capture,
            counts,
            batches,
            strings,
            thread_names,
            target,
        })
    }

    pub fn read(&mut self, bytes: Range<u64>) -> Result<Bytes, Failure> {
        let size = bytes.end - bytes.start;
        require(size <= MOST_FRAME_BYTES, "one part of it is over 2 GiB")?;

        let mut buffer = vec![0; size as usize];
        self.file.seek(SeekFrom::Start(bytes.start))?;
        self.file.read_exact(&mut buffer)?;
        Ok(buffer.into())
    }

    fn place_of(&self, section: &str) -> Option<Range<u64>> {
        self.sections
            .iter()
            .find(|(name, _)| name == section)
            .map(|(_, bytes)| bytes.clone())
    }

    // Each of the following reads from the start of `rest`, and moves that start on.

    fn varint(&mut self, rest: &mut Range<u64>) -> Result<u64, Failure> {
        let mut bytes = self.read(rest.start..rest.end.min(rest.start + LONGEST_VARINT))?;
        let available = bytes.len();
        let value = prost::decode_length_delimiter(&mut bytes)?;
        rest.start += (available - bytes.len()) as u64;
        Ok(value as u64)
    }

    fn plain_frame(&mut self, rest: &mut Range<u64>) -> Result<Bytes, Failure> {
        let size = self.varint(rest)?;
        self.read(take(rest, size)?)
    }

    fn block(&mut self, rest: &mut Range<u64>, most_unpacked: u64) -> Result<Block, Failure> {
        let stored_size = self.varint(rest)?;
        let unpacked_size = self.varint(rest)?;
        let limit = stored_size
            .saturating_mul(MOST_LZ4_RATIO)
            .min(most_unpacked);
        require(
            (1..=limit).contains(&unpacked_size),
            "a compressed block claims an impossible size",
        )?;

        Ok(Block {
            bytes: take(rest, stored_size)?,
            unpacked_size,
        })
    }

    fn compressed_frame(&mut self, rest: &mut Range<u64>) -> Result<Bytes, Failure> {
        let block = self.block(rest, MOST_FRAME_BYTES)?;
        unpack(&self.read(block.bytes)?, block.unpacked_size)
    }
}

fn take(rest: &mut Range<u64>, size: u64) -> Result<Range<u64>, Failure> {
    require(
        size <= rest.end - rest.start,
        "a frame reaches past the end of its section",
    )?;
    rest.start += size;
    Ok(rest.start - size..rest.start)
}

/// Gives the message of the one plain frame that a block holds.
pub fn unpack(stored: &[u8], unpacked_size: u64) -> Result<Bytes, Failure> {
    let mut buffer = vec![0; unpacked_size as usize];
    let written = lz4_flex::block::decompress_into(stored, &mut buffer);
    require(
        written.is_ok_and(|size| size == buffer.len()),
        "a compressed block does not unpack to its stated size",
    )?;

    let mut frame = Bytes::from(buffer);
    let size = prost::decode_length_delimiter(&mut frame)?;
    require(
        size == frame.len(),
        "a compressed block does not hold exactly one frame",
    )?;

    let has_room = field_count(&frame)? <= stored.len() + MOST_REPEATED_RECORDS;
    require(
        has_room,
        "a compressed block holds more records than it has room for",
    )?;
    Ok(frame)
}

/// With the unknown fields, which decoding passes over.
pub fn field_count(mut message: &[u8]) -> Result<usize, Failure> {
    let mut count = 0;
    while !message.is_empty() {
        let (number, wire_type) = decode_key(&mut message)?;
        skip_field(wire_type, number, &mut message, DecodeContext::default())?;
        count += 1;
    }
    Ok(count)
}
