//! The bytes of one file, on disk or in memory. Readers take these in place of a path.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{self, Cursor, IsTerminal, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use prost::bytes::Bytes;

use crate::model::STANDARD_INPUT;
use crate::platform::{self, File, HAS_DISK};

/// A temporary file or folder, which is deleted when the last source within it is dropped.
pub type ScratchGuard = Arc<dyn Send + Sync>;

/// A file's name and its bytes. A clone shares the bytes.
#[derive(Clone)]
pub struct ByteSource {
    name: PathBuf,
    storage: Storage,
}

#[derive(Clone)]
enum Storage {
    /// In a browser, a file that was given to the page.
    Disk {
        path: PathBuf,
        scratch: Option<ScratchGuard>,
    },
    Memory {
        bytes: Bytes,
        /// All the files that came together with this one, by name.
        group: Arc<BTreeMap<PathBuf, Bytes>>,
    },
    StandardInput,
}

impl ByteSource {
    /// What a path means when the user gives it: `-` is standard input, unless a file has that name.
    pub fn named_by_user(path: &Path) -> Self {
        if path != Path::new(STANDARD_INPUT) || path.exists() || !HAS_DISK {
            return Self::on_disk(path);
        }

        Self {
            name: path.to_owned(),
            storage: Storage::StandardInput,
        }
    }

    pub fn on_disk(path: &Path) -> Self {
        Self {
            name: path.to_owned(),
            storage: Storage::Disk {
                path: path.to_owned(),
                scratch: None,
            },
        }
    }

    /// Bytes that were unpacked to `path`, and that the user knows as `name`.
    pub fn in_scratch(name: PathBuf, path: PathBuf, guard: ScratchGuard) -> Self {
        Self {
            name,
            storage: Storage::Disk {
                path,
                scratch: Some(guard),
            },
        }
    }

    pub fn in_memory(name: PathBuf, bytes: Vec<u8>) -> Self {
        Self {
            name,
            storage: Storage::Memory {
                bytes: bytes.into(),
                group: Arc::default(),
            },
        }
    }

    /// Files in memory that can find each other, in the order of their names.
    pub fn group_in_memory(files: BTreeMap<PathBuf, Vec<u8>>) -> Vec<Self> {
        let files = files.into_iter().map(|(name, bytes)| (name, bytes.into()));
        let group: Arc<BTreeMap<PathBuf, Bytes>> = Arc::new(files.collect());

        let mut sources = Vec::new();
        for (name, bytes) in group.iter() {
            sources.push(Self {
                name: name.clone(),
                storage: Storage::Memory {
                    bytes: bytes.clone(),
                    group: Arc::clone(&group),
                },
            });
        }
        sources
    }

    /// What the user calls the file. It need not be a path that can be opened.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Where the bytes lie on disk, for SQLite, which reads a file by itself.
    pub fn disk_path(&self) -> Option<&Path> {
        match &self.storage {
            Storage::Disk { path, .. } if HAS_DISK => Some(path),
            _ => None,
        }
    }

    /// Whether what is unpacked from it has to stay in memory, since there may be no disk.
    pub fn unpacks_to_memory(&self) -> bool {
        !HAS_DISK || matches!(self.storage, Storage::Memory { .. })
    }

    /// Zero where the size is unknown, as for a pipe.
    pub fn size(&self) -> u64 {
        match &self.storage {
            Storage::Disk { path, .. } => platform::file_size(path).unwrap_or(0),
            Storage::Memory { bytes, .. } => bytes.len() as u64,
            Storage::StandardInput => 0,
        }
    }

    /// Whether it can be read at an offset, and more than once. A pipe cannot.
    pub fn is_seekable(&self) -> bool {
        match &self.storage {
            Storage::Disk { path, .. } => platform::is_file(path),
            Storage::Memory { .. } => true,
            Storage::StandardInput => false,
        }
    }

    /// A reader at the first byte.
    pub fn reader(&self) -> io::Result<ByteReader> {
        match &self.storage {
            Storage::Disk { path, .. } => Ok(ByteReader::Disk(platform::open(path)?)),
            Storage::Memory { bytes, .. } => Ok(ByteReader::Memory(Cursor::new(bytes.clone()))),
            Storage::StandardInput if io::stdin().is_terminal() => {
                Err(io::Error::other("nothing is piped to standard input"))
            }
            Storage::StandardInput => Ok(ByteReader::StandardInput(io::stdin())),
        }
    }

    /// The file of that name in the same folder, if there is one.
    pub fn sibling(&self, file_name: &OsStr) -> Option<Self> {
        let name = self.name.with_file_name(file_name);
        let storage = match &self.storage {
            Storage::Disk { path, scratch } => Storage::Disk {
                path: path.with_file_name(file_name),
                scratch: scratch.clone(),
            },
            Storage::Memory { group, .. } => Storage::Memory {
                bytes: group.get(&name)?.clone(),
                group: Arc::clone(group),
            },
            Storage::StandardInput => return None,
        };

        let sibling = Self { name, storage };
        // On disk, only a file that exists is seekable.
        sibling.is_seekable().then_some(sibling)
    }
}

/// Reads a [`ByteSource`] in order, or at an offset.
pub enum ByteReader {
    Disk(File),
    Memory(Cursor<Bytes>),
    StandardInput(io::Stdin),
}

impl Read for ByteReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Disk(file) => file.read(buffer),
            Self::Memory(cursor) => cursor.read(buffer),
            Self::StandardInput(input) => input.read(buffer),
        }
    }
}

impl Seek for ByteReader {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        match self {
            Self::Disk(file) => file.seek(position),
            Self::Memory(cursor) => cursor.seek(position),
            Self::StandardInput(_) => Err(io::ErrorKind::NotSeekable.into()),
        }
    }
}
