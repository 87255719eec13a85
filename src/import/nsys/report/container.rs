//! Finds a report's sections, and the frames within the largest of them.
//!
//! ```text
//! file:   header | section | section | ... | table of contents | its offset | U3w[END]
//! frames: QDTEXT00 | capture | counts | batch* ... | strings* | thread names | target | payloads*
//! ```
//!
//! A frame is a length and a protobuf message. Those with a star are compressed as well. Only its
//! position tells what a frame is. The batches are nearly all of a file, so they are only located
//! here, and read a few at a time.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use prost::Message;
use prost::bytes::Bytes;

use super::failure::ReportFailure;
use super::fault::{LayoutFault, ReportFault, require};
use super::messages::{CountsFrame, FrameOffsets, TableOfContents};
use super::unpack::PackedFrame;
use crate::import::byte_source::{ByteReader, ByteSource};

const CLOSING_BYTES: &[u8] = b"U3w[END]";
/// A download may have put a few bytes after the closing ones.
const CLOSING_SEARCH_BYTES: u64 = 64;
const FRAMES_MAGIC: &[u8] = b"QDTEXT00";
const LONGEST_VARINT: u64 = 10;

/// LZ4 cannot pack better, so a larger claim is damage, and must not be allocated.
const MOST_LZ4_RATIO: u64 = 255;
/// Real batches unpack to a few megabytes.
const MOST_BATCH_BYTES: u64 = 256 << 20;
const MOST_FRAME_BYTES: u64 = 2 << 30;

/// Offsets from the start of the file, with any stray bytes before the header.
type ByteRange = Range<u64>;

pub struct Container {
    file: ByteReader,
    sections: Vec<LocatedSection>,
}

struct LocatedSection {
    name: String,
    bytes: ByteRange,
}

/// Where a compressed frame is.
pub struct LocatedBlock {
    bytes: ByteRange,
    pub unpacked_size: u64,
}

/// The messages of the frames that are read whole, and where the batches are.
pub struct ReportFrames {
    pub capture: Bytes,
    pub counts: CountsFrame,
    pub batches: Vec<LocatedBlock>,
    pub strings: Bytes,
    pub thread_names: Bytes,
    pub target: Bytes,
}

impl Container {
    /// The report's own offsets count from its header, which is `header_at` bytes into the file.
    pub fn open(file: &ByteSource, header_at: u64) -> Result<Self, ReportFailure> {
        let mut container = Self {
            file: file.reader()?,
            sections: Vec::new(),
        };

        let contents_range = container.find_table_of_contents(file.size(), header_at)?;
        let sections_end = contents_range.start;
        let contents = TableOfContents::decode(container.read(contents_range)?)?;

        for section in contents.sections {
            let start = section.offset.saturating_add(header_at);
            let end = start.saturating_add(section.size);
            require(end <= sections_end, LayoutFault::SectionOutsideFile)?;

            container.sections.push(LocatedSection {
                name: section.name,
                bytes: start..end,
            });
        }
        Ok(container)
    }

    /// The message in the section of that name, if there is such a section.
    pub fn section<M: Message + Default>(
        &mut self,
        name: &str,
    ) -> Result<Option<M>, ReportFailure> {
        let Some(bytes) = self.range_of_section(name) else {
            return Ok(None);
        };
        Ok(Some(M::decode(self.read(bytes)?)?))
    }

    pub fn frames(&mut self) -> Result<ReportFrames, ReportFailure> {
        let no_sections = ReportFault::Layout(LayoutFault::NoEventSections);
        let offsets: FrameOffsets = self.section("Sampling Data Offsets")?.ok_or(no_sections)?;
        let rest = self
            .range_of_section("Raw Sampling Data")
            .ok_or(no_sections)?;
        require(
            offsets.compression == "lz4",
            LayoutFault::UnknownCompression,
        )?;

        let mut cursor = FrameCursor::after_magic(self, rest)?;
        let capture = cursor.plain_frame()?;
        let counts = CountsFrame::decode(cursor.plain_frame()?)?;

        let mut batches = Vec::new();
        while cursor.offset() < offsets.strings {
            batches.push(cursor.locate_block(MOST_BATCH_BYTES)?);
        }
        require(
            cursor.offset() == offsets.strings,
            LayoutFault::StringsMisplaced,
        )?;

        let strings = cursor.compressed_frame()?;
        let thread_names = match counts.thread_names {
            0 => Bytes::new(),
            _ => cursor.plain_frame()?,
        };
        let target = cursor.plain_frame()?;

        // NVTX payloads are not used, but must be whole.
        if let Some(payloads) = offsets.payloads {
            require(cursor.offset() == payloads, LayoutFault::PayloadsMisplaced)?;
            cursor.compressed_frame()?;
        }
        require(cursor.rest.is_empty(), LayoutFault::DataAfterLastFrame)?;

        Ok(ReportFrames {
            capture,
            counts,
            batches,
            strings,
            thread_names,
            target,
        })
    }

    pub fn read_block(&mut self, block: &LocatedBlock) -> Result<PackedFrame, ReportFailure> {
        Ok(PackedFrame {
            bytes: self.read(block.bytes.clone())?,
            unpacked_size: block.unpacked_size,
        })
    }

    fn find_table_of_contents(
        &mut self,
        file_size: u64,
        header_at: u64,
    ) -> Result<ByteRange, ReportFailure> {
        let tail_start = file_size.saturating_sub(CLOSING_SEARCH_BYTES);
        let tail = self.read(tail_start..file_size)?;

        let closing = memchr::memmem::rfind(&tail, CLOSING_BYTES).ok_or(ReportFault::CutOff)?;
        let before_closing = tail[..closing].split_last_chunk();
        let (before_offset, offset) = before_closing.ok_or(ReportFault::CutOff)?;

        let start = u64::from_le_bytes(*offset).saturating_add(header_at);
        let end = tail_start + before_offset.len() as u64;
        require(start < end, LayoutFault::ContentsOutsideFile)?;
        Ok(start..end)
    }

    fn range_of_section(&self, name: &str) -> Option<ByteRange> {
        let section = self.sections.iter().find(|section| section.name == name)?;
        Some(section.bytes.clone())
    }

    fn read(&mut self, bytes: ByteRange) -> Result<Bytes, ReportFailure> {
        let size = bytes.end - bytes.start;
        require(size <= MOST_FRAME_BYTES, LayoutFault::PartTooLarge)?;

        let mut buffer = vec![0; size as usize];
        self.file.seek(SeekFrom::Start(bytes.start))?;
        self.file.read_exact(&mut buffer)?;
        Ok(buffer.into())
    }
}

/// Steps through the frames of a section.
struct FrameCursor<'a> {
    container: &'a mut Container,
    first_frame_at: u64,
    /// The part of the section that is still to come.
    rest: ByteRange,
}

impl<'a> FrameCursor<'a> {
    fn after_magic(
        container: &'a mut Container,
        section: ByteRange,
    ) -> Result<Self, ReportFailure> {
        let magic_size = FRAMES_MAGIC.len() as u64;
        let mut cursor = Self {
            container,
            first_frame_at: section.start + magic_size,
            rest: section,
        };

        require(
            cursor.read(magic_size)? == FRAMES_MAGIC,
            LayoutFault::NoFramesMagic,
        )?;
        Ok(cursor)
    }

    /// How far it is from the first frame.
    fn offset(&self) -> u64 {
        self.rest.start - self.first_frame_at
    }

    fn plain_frame(&mut self) -> Result<Bytes, ReportFailure> {
        let size = self.varint()?;
        self.read(size)
    }

    fn compressed_frame(&mut self) -> Result<Bytes, ReportFailure> {
        let block = self.locate_block(MOST_FRAME_BYTES)?;
        Ok(self.container.read_block(&block)?.unpack()?)
    }

    /// Steps over a compressed frame.
    fn locate_block(&mut self, most_unpacked_bytes: u64) -> Result<LocatedBlock, ReportFailure> {
        let stored_size = self.varint()?;
        let unpacked_size = self.varint()?;

        let most_possible = stored_size.saturating_mul(MOST_LZ4_RATIO);
        let allowed_sizes = 1..=most_possible.min(most_unpacked_bytes);
        require(
            allowed_sizes.contains(&unpacked_size),
            LayoutFault::ImpossibleBlockSize,
        )?;

        Ok(LocatedBlock {
            bytes: self.step_over(stored_size)?,
            unpacked_size,
        })
    }

    fn varint(&mut self) -> Result<u64, ReportFailure> {
        let end = self.rest.end.min(self.rest.start + LONGEST_VARINT);
        let mut bytes = self.container.read(self.rest.start..end)?;

        let available = bytes.len();
        let value = prost::decode_length_delimiter(&mut bytes)?;
        self.rest.start += (available - bytes.len()) as u64;
        Ok(value as u64)
    }

    fn read(&mut self, size: u64) -> Result<Bytes, ReportFailure> {
        let bytes = self.step_over(size)?;
        self.container.read(bytes)
    }

    fn step_over(&mut self, size: u64) -> Result<ByteRange, ReportFault> {
        let start = self.rest.start;
        require(size <= self.rest.end - start, LayoutFault::FramePastSection)?;

        self.rest.start += size;
        Ok(start..self.rest.start)
    }
}
