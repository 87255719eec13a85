//! Writes a parcel in the format that a file's name asks for.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow, bail};

use super::{Parcel, chrome, parquet, records, write_atomically_with};
use crate::harmonize::{Sources, Timeline, harmonize};
use crate::model::{Arrangement, Loss, LossScope, Span};
use crate::store::{self, SharedGpu};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Gpulanes,
    Json,
    Csv,
    Parquet,
    Svg,
    Png,
}

impl FileKind {
    pub const ALL: [Self; 6] = [
        Self::Gpulanes,
        Self::Json,
        Self::Csv,
        Self::Parquet,
        Self::Svg,
        Self::Png,
    ];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Gpulanes => store::EXTENSION,
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Parquet => "parquet",
            Self::Svg => "svg",
            Self::Png => "png",
        }
    }

    pub fn of(path: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| {
            path.extension()
                .is_some_and(|ending| ending.eq_ignore_ascii_case(kind.extension()))
        })
    }

    pub fn is_picture(self) -> bool {
        matches!(self, Self::Svg | Self::Png)
    }
}

pub fn refuse_input(path: &Path, sources: &Sources) -> Result<()> {
    let is_same = |file: &Path| {
        file.is_file() && path.is_file() && same_file::is_same_file(file, path).unwrap_or(false)
    };
    if sources.values().any(|source| is_same(source.file())) {
        bail!(
            "{} is one of the inputs. Choose another name",
            path.display()
        );
    }
    Ok(())
}

pub fn unwritable(path: &Path, error: &std::io::Error) -> anyhow::Error {
    anyhow!(
        "{}: cannot be written: {}. Check that its folder exists and has room",
        path.display(),
        error.kind()
    )
}

impl Parcel {
    /// A picture is no kind for this.
    pub fn write(&self, path: &Path, kind: FileKind) -> Result<()> {
        if kind == FileKind::Gpulanes {
            let listed: Vec<_> = self
                .sources
                .iter()
                .map(|(&id, source)| (id, &**source))
                .collect();
            let arrangement = Arrangement::capture(
                listed.iter().copied(),
                &self.declarations,
                &self.lanes,
                self.view,
            );
            let shared_gpus = shared_gpus(&harmonize(&self.sources, &self.declarations));
            return Ok(store::save(path, &listed, &shared_gpus, arrangement)?);
        }
        if self
            .sources
            .values()
            .all(|source| source.tracks.is_empty() && source.counters.is_empty())
        {
            bail!(
                "{} would be empty: there are no events or samples to write. Choose a wider range, or a .gpulanes file, which also holds MPS logs and lists of processes",
                path.display()
            );
        }
        let timeline = &harmonize(&self.sources, &self.declarations);
        let written = write_atomically_with(path, |out| match kind {
            FileKind::Json => chrome::write(timeline, out),
            FileKind::Parquet => parquet::write(timeline, out),
            _ => records::write_csv(timeline, out),
        });
        written.map_err(|error| unwritable(path, &error))
    }
}

/// A file that loses one source whole must not show the others as alone on their GPU.
fn shared_gpus(timeline: &Timeline) -> Vec<SharedGpu> {
    let mut shared = Vec::new();
    for gpu in &timeline.gpus {
        let mut work_by_source = BTreeMap::<_, Span>::new();
        for process in &gpu.processes {
            if let Some(work) = process.gpu_bounds {
                let known = work_by_source.entry(process.source()).or_insert(work);
                *known = known.hull(work);
            }
        }

        for member in &gpu.members {
            let covered = timeline.source(member.source).covered_span();
            for (&other, work) in work_by_source
                .iter()
                .filter(|(other, _)| **other != member.source)
            {
                let span = work
                    .shifted(-timeline.offset(member.source))
                    .clipped(covered);
                if span.duration() > 0 {
                    let loss = Loss {
                        span,
                        scope: LossScope::OtherSourceOn(member.gpu),
                    };
                    shared.push(SharedGpu {
                        source: member.source,
                        other,
                        loss,
                    });
                }
            }
        }
    }
    shared
}
