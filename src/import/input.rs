//! A file as a stream of bytes: unpacked, decoded where it has a byte-order mark, and with its head on view.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::Cause;
use super::progress::Share;

/// Room for the program output that job logs have above their first record.
const HEAD_BYTES: u64 = 1 << 20;

pub struct Input {
    /// The file itself, where its bytes are on disk as they are read.
    pub plain_path: Option<PathBuf>,
    pub share: Share,
    head: Cursor<Vec<u8>>,
    rest: Box<dyn Read>,
    damage: Rc<RefCell<Option<String>>>,
}

impl Input {
    pub fn open(path: &Path, share: Share) -> Result<Self, Cause> {
        share.check()?;
        let mut file = Metered {
            file: File::open(path)?,
            share: share.clone(),
            offset: 0,
        };
        let mut magic = Vec::new();
        (&mut file).take(4).read_to_end(&mut magic)?;
        let (is_gzip, is_zstd) = (magic.starts_with(b"\x1f\x8b"), magic == b"\x28\xb5\x2f\xfd");
        let (raw, damage) = (Cursor::new(magic).chain(file), Rc::default());
        let unpacked: Box<dyn Read> = if is_gzip {
            Box::new(Unpacking {
                decoder: MultiGzDecoder::new(raw),
                damage: Rc::clone(&damage),
            })
        } else if is_zstd {
            Box::new(Unpacking {
                decoder: zstd::Decoder::new(raw)?,
                damage: Rc::clone(&damage),
            })
        } else {
            Box::new(raw)
        };
        let mut rest = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(unpacked);
        let mut head = Vec::new();
        (&mut rest).take(HEAD_BYTES).read_to_end(&mut head)?;
        let plain_path = (!is_gzip && !is_zstd && path.is_file()).then(|| path.to_owned());
        let input = Self {
            plain_path,
            share,
            head: Cursor::new(head),
            rest: Box::new(rest),
            damage,
        };
        match input.damage() {
            Some(damage) if input.head().is_empty() => Err(Cause::Damaged(format!(
                "its compressed data is unreadable ({damage})"
            ))),
            _ => Ok(input),
        }
    }

    pub fn head(&self) -> &[u8] {
        self.head.get_ref()
    }

    /// Why the stream ended early, if it did.
    pub fn damage(&self) -> Option<String> {
        self.damage.borrow().clone()
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.head.read(buffer)? {
            0 if self.share.check().is_ok() => self.rest.read(buffer),
            count => Ok(count),
        }
    }
}

struct Metered {
    file: File,
    share: Share,
    offset: u64,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.offset += count as u64;
        self.share.reach_byte(self.offset);
        Ok(count)
    }
}

/// Ends at the first damage, so that readers keep all that came before.
struct Unpacking<R> {
    decoder: R,
    damage: Rc<RefCell<Option<String>>>,
}

impl<R: Read> Read for Unpacking<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.damage.borrow().is_some() {
            return Ok(0);
        }
        self.decoder.read(buffer).or_else(|error| {
            self.damage.replace(Some(error.to_string()));
            Ok(0)
        })
    }
}
