//! Room for unpacked bytes, and the limit on how many one file may unpack to.
//!
//! What comes from disk is unpacked to a temporary file, since it may be larger than memory. What
//! comes from memory stays there, since there may be no disk.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::byte_source::ByteSource;
use super::error::Cause;
use super::progress::FileProgress;
use crate::files::PrivateFolder;

const SMALLEST_LIMIT: u64 = 1 << 30;
const LARGEST_LIMIT: u64 = 64 << 30;
/// Traces pack 5 to 30 times.
const MOST_PACKING_RATIO: u64 = 200;
const COPY_BUFFER_BYTES: usize = 1 << 16;

/// How many bytes one file may unpack to, so that a small one cannot fill the disk.
pub struct UnpackBudget {
    limit: u64,
    used: u64,
    progress: FileProgress,
}

/// How a copy ended. Both ways, all that could be read has been written.
#[must_use]
pub enum Copied {
    Whole,
    CutShort(io::Error),
}

impl Copied {
    pub fn require_whole(self) -> Result<(), Cause> {
        match self {
            Self::Whole => Ok(()),
            Self::CutShort(error) => Err(error.into()),
        }
    }
}

impl UnpackBudget {
    pub fn for_file(progress: &FileProgress) -> Self {
        let limit = match progress.size() {
            // A pipe has no size.
            0 => LARGEST_LIMIT,
            size => size
                .saturating_mul(MOST_PACKING_RATIO)
                .clamp(SMALLEST_LIMIT, LARGEST_LIMIT),
        };

        Self {
            limit,
            used: 0,
            progress: progress.clone(),
        }
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// Fails if `size` more bytes would pass the limit, or if loading was cancelled.
    pub fn check_room_for(&self, size: u64) -> Result<(), Cause> {
        if self.used.saturating_add(size) > self.limit {
            return Err(Cause::UnpacksTooLarge { limit: self.limit });
        }
        self.progress.check_cancelled()
    }

    pub fn copy(&mut self, from: &mut impl Read, to: &mut impl Write) -> Result<Copied, Cause> {
        let mut buffer = vec![0; COPY_BUFFER_BYTES];
        loop {
            let count = match from.read(&mut buffer) {
                Ok(count) => count,
                Err(error) => return Ok(Copied::CutShort(error)),
            };
            if count == 0 {
                // A cancelled input ends early.
                self.progress.check_cancelled()?;
                return Ok(Copied::Whole);
            }

            self.check_room_for(count as u64)?;
            self.used += count as u64;
            to.write_all(&buffer[..count]).map_err(Cause::NoRoom)?;
        }
    }
}

/// Keeps all of `contents`, which come from `origin`, where they can be read at any offset.
pub fn seekable_copy(
    origin: &ByteSource,
    contents: &mut impl Read,
    mut budget: UnpackBudget,
) -> Result<ByteSource, Cause> {
    let name = origin.name().to_owned();
    if origin.unpacks_to_memory() {
        let mut bytes = Vec::new();
        budget.copy(contents, &mut bytes)?.require_whole()?;
        return Ok(ByteSource::in_memory(name, bytes));
    }

    let folder = PrivateFolder::create().map_err(Cause::NoRoom)?;
    let path = folder.path().join("unpacked");
    let mut file = File::create_new(&path).map_err(Cause::NoRoom)?;

    budget.copy(contents, &mut file)?.require_whole()?;
    Ok(ByteSource::in_scratch(name, path, Arc::new(folder)))
}

/// Takes the members of an archive, by their paths within it.
pub enum ScratchFolder {
    Disk {
        folder: PrivateFolder,
        members: BTreeSet<PathBuf>,
    },
    Memory(BTreeMap<PathBuf, Vec<u8>>),
}

impl ScratchFolder {
    pub fn for_members_of(archive: &ByteSource) -> Result<Self, Cause> {
        if archive.unpacks_to_memory() {
            return Ok(Self::Memory(BTreeMap::new()));
        }

        Ok(Self::Disk {
            folder: PrivateFolder::create().map_err(Cause::NoRoom)?,
            members: BTreeSet::new(),
        })
    }

    /// Adds an empty file, unless that path is taken. `member` must be relative, without `..`.
    pub fn create(&mut self, member: &Path) -> io::Result<Box<dyn Write + '_>> {
        match self {
            Self::Disk { folder, members } => {
                let path = folder.path().join(member);
                std::fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
                let file = File::create_new(path)?;
                members.insert(member.to_owned());
                Ok(Box::new(file))
            }
            Self::Memory(members) => match members.entry(member.to_owned()) {
                Entry::Vacant(entry) => Ok(Box::new(entry.insert(Vec::new()))),
                Entry::Occupied(_) => Err(io::ErrorKind::AlreadyExists.into()),
            },
        }
    }

    /// The members in the order of their paths, each named by `name_of` its path.
    pub fn into_files(self, name_of: impl Fn(&Path) -> PathBuf) -> Vec<ByteSource> {
        match self {
            Self::Disk { folder, members } => {
                let folder = Arc::new(folder);
                let file_of = |member: &PathBuf| {
                    let path = folder.path().join(member);
                    ByteSource::in_scratch(name_of(member), path, folder.clone())
                };
                members.iter().map(file_of).collect()
            }
            Self::Memory(members) => {
                let named = members
                    .into_iter()
                    .map(|(member, bytes)| (name_of(&member), bytes));
                ByteSource::group_in_memory(named.collect())
            }
        }
    }
}
