//! Unpacks zip and tar archives, whose members the opener then reads like a folder's files.

use std::io::{BufReader, Read};
use std::path::{Component, Path, PathBuf};

use super::byte_source::ByteSource;
use super::error::{Cause, Damage, Error};
use super::format::{BinaryFormat, FileContents, ReadContext, UnpackedArchive};
use super::input::Input;
use super::scratch::{Copied, ScratchFolder, UnpackBudget};

pub const FORMAT: BinaryFormat = BinaryFormat {
    recognise: |head| head.starts_with(ZIP_MAGIC) || is_tar(head),
    read,
};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const MOST_MEMBERS: u64 = 20_000;
const MOST_NESTED_ARCHIVES: u8 = 2;
/// What a tar may take for its headers and padding, beyond its members' bytes.
const MOST_TAR_OVERHEAD: u64 = 64 << 20;

fn is_tar(head: &[u8]) -> bool {
    head.get(257..262) == Some(b"ustar")
}

fn read(input: &mut Input, context: ReadContext) -> Result<FileContents, Cause> {
    if context.archive_depth >= MOST_NESTED_ARCHIVES {
        return Err(Cause::Unsupported {
            what: "an archive within two others",
            remedy: "Unpack it, and open the folder",
        });
    }

    let mut unpacker = Unpacker {
        archive_name: input.name().to_owned(),
        scratch: input.scratch_folder()?,
        budget: UnpackBudget::for_file(input.progress()),
        member_count: 0,
        failures: Vec::new(),
        skipped: Vec::new(),
    };
    if input.head().starts_with(b"PK") {
        unpacker.unzip(input)?;
    } else {
        unpacker.untar(input)?;
    }
    Ok(FileContents::Archive(unpacker.finish()))
}

struct Unpacker {
    archive_name: PathBuf,
    scratch: ScratchFolder,
    budget: UnpackBudget,
    member_count: u64,
    failures: Vec<Error>,
    skipped: Vec<Error>,
}

impl Unpacker {
    fn unzip(&mut self, input: &mut Input) -> Result<(), Cause> {
        let file = input.seekable()?;
        let Ok(mut archive) = zip::ZipArchive::new(BufReader::new(file.reader()?)) else {
            return self.unzip_from_front(&file);
        };

        let stated_size = archive.decompressed_size().unwrap_or(0);
        self.budget
            .check_room_for(stated_size.try_into().unwrap_or(u64::MAX))?;

        for index in 0..archive.len() {
            let fraction = index as f64 / archive.len() as f64;
            input.progress().reach_fraction(fraction);

            let path = match archive.name_for_index(index) {
                Some(Ok(name)) => path_in_zip(&name),
                _ => PathBuf::new(),
            };
            match archive.by_index(index) {
                Ok(member) if member.is_dir() => {}
                Ok(mut member) if member.is_file() => self.add_file(&path, &mut member)?,
                Ok(_) => self.skip_special_file(&path)?,
                Err(error) => self.fail_member(&path, Cause::MemberNotUnpacked(error.to_string())),
            }
        }
        Ok(())
    }

    /// A zip that is cut off has lost its index, but each member has a header of its own.
    fn unzip_from_front(&mut self, file: &ByteSource) -> Result<(), Cause> {
        let mut reader = BufReader::new(file.reader()?);
        while let Ok(Some(mut member)) = zip::read::read_zipfile_from_stream(&mut reader) {
            if !member.is_dir() {
                let path = path_in_zip(&String::from_utf8_lossy(member.name_raw()));
                self.add_file(&path, &mut member)?;
            }
        }

        self.fail_archive(Damage::Zip);
        Ok(())
    }

    fn untar(&mut self, input: &mut Input) -> Result<(), Cause> {
        // The tar reader holds a long name in memory, so the stream as a whole is bounded too.
        let bounded = input.take(self.budget.limit() + MOST_TAR_OVERHEAD);

        let mut tar_damage = None;
        for member in tar::Archive::new(bounded).entries()? {
            match member {
                Ok(member) => self.add_tar_member(member)?,
                Err(error) => {
                    tar_damage = Some(error.kind().to_string());
                    break;
                }
            }
        }

        if let Some(damage) = input.damage().or(tar_damage.as_deref()) {
            self.fail_archive(Damage::Tar(damage.to_owned()));
        }
        Ok(())
    }

    fn add_tar_member(&mut self, mut member: tar::Entry<impl Read>) -> Result<(), Cause> {
        self.budget.check_room_for(member.size())?;

        let path = member.path().unwrap_or_default().into_owned();
        let kind = member.header().entry_type();
        if kind.is_dir() || kind.is_pax_global_extensions() {
            Ok(())
        } else if kind.is_file() || kind.is_gnu_sparse() {
            self.add_file(&path, &mut member)
        } else {
            self.skip_special_file(&path)
        }
    }

    fn add_file(&mut self, listed_path: &Path, contents: &mut impl Read) -> Result<(), Cause> {
        self.count_member()?;

        let path = plain_parts(listed_path);
        let failure = match self.scratch.create(&path) {
            Ok(mut file) => match self.budget.copy(contents, &mut file)? {
                Copied::Whole => return Ok(()),
                Copied::CutShort(error) => Damage::ArchiveMember(error).into(),
            },
            Err(error) => Cause::MemberNotUnpacked(error.kind().to_string()),
        };
        self.fail_member(&path, failure);
        Ok(())
    }

    /// A link is never made, since a later member could be written through it.
    fn skip_special_file(&mut self, listed_path: &Path) -> Result<(), Cause> {
        self.count_member()?;

        let name = self.archive_name.join(plain_parts(listed_path));
        let cause = Cause::Unsupported {
            what: "a link or a device",
            remedy: "Pack the file itself",
        };
        self.skipped.push(Error::new(&name, cause));
        Ok(())
    }

    fn count_member(&mut self) -> Result<(), Cause> {
        self.member_count += 1;
        if self.member_count > MOST_MEMBERS {
            return Err(Cause::TooManyMembers {
                limit: MOST_MEMBERS,
            });
        }
        Ok(())
    }

    fn fail_member(&mut self, path: &Path, cause: Cause) {
        let name = name_within(&self.archive_name, path);
        self.failures.push(Error::new(&name, cause));
    }

    fn fail_archive(&mut self, damage: Damage) {
        self.fail_member(Path::new(""), damage.into());
    }

    fn finish(self) -> UnpackedArchive {
        let name_of = |path: &Path| name_within(&self.archive_name, path);

        UnpackedArchive {
            folder: name_of(Path::new("")),
            members: self.scratch.into_files(name_of),
            failures: self.failures,
            skipped: self.skipped,
        }
    }
}

/// Some Windows tools part the folders in a zip with backslashes.
fn path_in_zip(name: &str) -> PathBuf {
    name.replace('\\', "/").into()
}

/// Without a root or `..`, so that nothing can land outside the scratch folder.
fn plain_parts(path: &Path) -> PathBuf {
    path.components()
        .filter(|part| matches!(part, Component::Normal(_)))
        .collect()
}

/// What the user is shown for a member. Unlike `join`, it adds no slash for an empty path.
fn name_within(archive: &Path, member: &Path) -> PathBuf {
    archive.iter().chain(member).collect()
}
