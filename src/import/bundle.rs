//! zip and tar bundles, which open as the folder that they hold.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use super::scratch::{Allowance, no_room};
use super::sqlite::OnDisk;
use super::{Cause, Error, Input, Opened, Opener};

const MOST_MEMBERS: usize = 20_000;
const DEEPEST: u8 = 2;

pub fn is_bundle(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.get(257..262) == Some(b"ustar")
}

struct Unpacker<'a> {
    bundle: &'a Path,
    folder: &'a Path,
    allowance: Allowance,
    members: usize,
    opened: Opened,
}

pub fn read(path: &Path, input: &mut Input, opener: &Opener) -> Result<Opened, Cause> {
    if opener.depth >= DEEPEST {
        return Err(Cause::Unsupported {
            what: "an archive within two others",
            remedy: "Unpack it, and open the folder",
        });
    }
    let scratch = tempfile::tempdir().map_err(no_room)?;
    let allowance = Allowance::for_share(&input.share);
    let mut unpacker = Unpacker {
        bundle: path,
        folder: scratch.path(),
        allowance,
        members: 0,
        opened: Opened::default(),
    };
    if input.head().starts_with(b"PK") {
        unpacker.unzip(input)?
    } else {
        unpacker.untar(input)?
    }
    let mut opened = unpacker.opened;
    let mut inner = Opener {
        depth: opener.depth + 1,
        ..opener.clone()
    }
    .open(&[scratch.path().to_owned()]);
    // What is shown is where a file was in the bundle.
    let moved = |inner: &Path| {
        path.iter()
            .chain(inner.strip_prefix(scratch.path()).unwrap_or(inner))
            .collect::<PathBuf>()
    };
    for source in &mut inner.sources {
        (source.path, source.saved_in) = (moved(&source.path), Some(path.to_owned()));
    }
    inner
        .failures
        .iter_mut()
        .chain(&mut inner.skipped)
        .for_each(|error| error.move_to(moved(error.path())));
    opened.absorb(inner);
    Ok(opened)
}

impl Unpacker<'_> {
    fn unzip(&mut self, input: &mut Input) -> Result<(), Cause> {
        let file = OnDisk::of(input)?;
        let mut archive =
            match zip::ZipArchive::new(std::io::BufReader::new(File::open(file.path())?)) {
                Ok(archive) => archive,
                Err(_) => return self.unzip_from_front(File::open(file.path())?),
            };
        self.allowance.expect(
            archive
                .decompressed_size()
                .map_or(0, |size| size.try_into().unwrap_or(u64::MAX)),
        )?;
        for index in 0..archive.len() {
            input
                .share
                .reach_fraction(index as f64 / archive.len() as f64);
            let listed = archive
                .name_for_index(index)
                .and_then(Result::ok)
                .map(|name| name.replace('\\', "/"))
                .unwrap_or_default();
            match archive.by_index(index) {
                Ok(member) if member.is_dir() => {}
                Ok(mut member) => self.add(Path::new(&listed), member.is_file(), &mut member)?,
                Err(error) => self.fail(
                    Path::new(&listed),
                    Cause::Other(format!("cannot be unpacked ({error}). Unpack it yourself")),
                ),
            }
        }
        Ok(())
    }

    /// A zip that is cut off has lost its index, but each member has a header of its own.
    fn unzip_from_front(&mut self, file: File) -> Result<(), Cause> {
        let mut reader = std::io::BufReader::new(file);
        while let Ok(Some(mut member)) = zip::read::read_zipfile_from_stream(&mut reader) {
            let name = String::from_utf8_lossy(member.name_raw()).replace('\\', "/");
            if !member.is_dir() {
                self.add(Path::new(&name), true, &mut member)?;
            }
        }
        self.fail(
            Path::new(""),
            Cause::Damaged("the zip is cut off, so files may be missing".into()),
        );
        Ok(())
    }

    fn untar(&mut self, input: &mut Input) -> Result<(), Cause> {
        let mut damage = None;
        // The tar reader holds a long name in memory, so the stream as a whole is bounded too.
        for member in tar::Archive::new(input.take(self.allowance.limit + (64 << 20))).entries()? {
            let Ok(mut member) =
                member.inspect_err(|error| damage = Some(error.kind().to_string()))
            else {
                break;
            };
            let (name, kind) = (
                member
                    .path()
                    .map(|name| name.into_owned())
                    .unwrap_or_default(),
                member.header().entry_type(),
            );
            self.allowance.expect(member.size())?;
            if !kind.is_dir() && !kind.is_pax_global_extensions() {
                self.add(&name, kind.is_file() || kind.is_gnu_sparse(), &mut member)?;
            }
        }
        if let Some(damage) = input.damage().or(damage) {
            self.fail(
                Path::new(""),
                Cause::Damaged(format!(
                    "the tar is cut off or corrupt ({damage}), so files may be missing"
                )),
            );
        }
        Ok(())
    }

    /// Only plain files are made, and only from the plain parts of their names, so nothing can land outside the folder.
    fn add(&mut self, name: &Path, is_file: bool, contents: &mut impl Read) -> Result<(), Cause> {
        self.members += 1;
        if self.members > MOST_MEMBERS {
            return Err(Cause::Other(
                "holds over 20,000 files. Unpack it, and open those that you need".into(),
            ));
        }
        let name: PathBuf = name
            .components()
            .filter(|part| matches!(part, Component::Normal(_)))
            .collect();
        let target = self.folder.join(&name);
        if !is_file {
            let cause = Cause::Unsupported {
                what: "a link or a device",
                remedy: "Pack the file itself",
            };
            self.opened
                .skipped
                .push(Error::new(&self.bundle.join(name), cause));
            return Ok(());
        }
        match std::fs::create_dir_all(target.parent().unwrap_or(self.folder))
            .and_then(|()| File::create_new(&target))
        {
            Err(error) => self.fail(
                &name,
                Cause::Other(format!(
                    "cannot be unpacked ({}). Unpack it yourself",
                    error.kind()
                )),
            ),
            Ok(mut file) => {
                if let Some(error) = self.allowance.copy(contents, &mut file)? {
                    self.fail(
                        &name,
                        Cause::Damaged(format!("its packed data is cut off or corrupt ({error})")),
                    );
                }
            }
        }
        Ok(())
    }

    fn fail(&mut self, name: &Path, cause: Cause) {
        self.opened.failures.push(Error::new(
            &self.bundle.iter().chain(name).collect::<PathBuf>(),
            cause,
        ));
    }
}
