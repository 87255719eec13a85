//! All that it takes to make one file of the open sources, as plain data.
//!
//! The file goes to a path or to memory. The second way needs no disk, thread or clock.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::destination::Destination;
use super::extract::Export;
use super::file_kind::FileKind;
use super::page::write_trace_page;
use super::picture::{figure_as, write_picture};
use super::records::Piece;
use super::viewer::Viewer;
use super::{chrome, parquet, records, saved};
use crate::analysis::Analysis;
use crate::files::IfExists;
use crate::harmonize::Timeline;
use crate::import::Progress;
use crate::model::{Source, Span};
use crate::scene::{Figure, FigureOptions};
use crate::workspace::LargeSources;

#[derive(Serialize, Deserialize)]
pub struct FileExport {
    pub contents: Export,
    pub format: ExportFormat,
    /// The time that data is cut to. A picture has its time in its options.
    pub range: Option<Span>,
    pub anonymizes: bool,
    /// It moves only while a large file is read in pieces.
    #[serde(skip)]
    pub progress: Progress,
}

/// A kind of file, with what only that kind needs.
#[derive(Serialize, Deserialize)]
pub enum ExportFormat {
    Gpulanes,
    Html(Viewer),
    Json,
    Csv,
    Parquet,
    Pdf(FigureOptions),
    Svg(FigureOptions),
    Png(FigureOptions),
}

impl ExportFormat {
    pub fn kind(&self) -> FileKind {
        match self {
            Self::Gpulanes => FileKind::Gpulanes,
            Self::Html(_) => FileKind::Html,
            Self::Json => FileKind::Json,
            Self::Csv => FileKind::Csv,
            Self::Parquet => FileKind::Parquet,
            Self::Pdf(_) => FileKind::Pdf,
            Self::Svg(_) => FileKind::Svg,
            Self::Png(_) => FileKind::Png,
        }
    }
}

impl FileExport {
    /// All of `contents` as it is, in a `.gpulanes` file.
    pub fn saving(contents: Export) -> Self {
        Self {
            contents,
            format: ExportFormat::Gpulanes,
            range: None,
            anonymizes: false,
            progress: Progress::default(),
        }
    }

    /// A caller that has the analysis of `contents` can give it, so that it is not made again.
    pub fn write(
        self,
        path: &Path,
        if_exists: IfExists,
        analysis: Option<&Analysis>,
    ) -> Result<()> {
        self.send_to(Destination::File(path, if_exists), analysis)
    }

    /// Gives what [`Self::write`] would put in the file.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.send_to(Destination::Memory(&mut bytes), None)?;
        Ok(bytes)
    }

    fn send_to(mut self, destination: Destination, mut analysis: Option<&Analysis>) -> Result<()> {
        let kind = self.format.kind();

        if self.contents.has_large_sources() {
            // It is of other parts.
            analysis = None;

            // Saving reads its own pieces, through the overviews that are left in `contents`.
            let still_to_read = self.read_large_sources()?;
            if let Some(large) = still_to_read
                && kind != FileKind::Gpulanes
            {
                let pieces = self
                    .contents
                    .pieces(&large, self.range, kind, &self.progress);
                return write_table(pieces, kind, destination);
            }
        }

        let mut contents = self.contents;
        if let Some(range) = self.range
            && !kind.is_picture()
        {
            cut(&mut contents, range, kind, analysis);
        }
        if self.anonymizes {
            contents.anonymize();
            // It has names in its titles.
            analysis = None;
        }

        match self.format {
            ExportFormat::Gpulanes => saved::save(&contents, destination, &self.progress),
            ExportFormat::Html(viewer) => write_trace_page(&contents, &viewer, destination),
            ExportFormat::Json => {
                let timeline = timeline_with_records(&contents, &destination)?;
                destination.fill(|out| chrome::write(&timeline, &contents.lanes.notes, out))
            }
            ExportFormat::Csv | ExportFormat::Parquet => {
                let everything = Piece {
                    timeline: timeline_with_records(&contents, &destination)?,
                    starts: Span::ALL,
                };
                write_table(std::iter::once(everything), kind, destination)
            }
            ExportFormat::Pdf(options)
            | ExportFormat::Svg(options)
            | ExportFormat::Png(options) => {
                let scale = options.pixels_per_point;
                let figure = figure_of(contents, kind, options, analysis)?;
                write_picture(&figure, kind, scale, destination)
            }
        }
    }

    /// Gives the sources that are still to be read, in pieces.
    fn read_large_sources(&mut self) -> Result<Option<LargeSources>> {
        if let ExportFormat::Pdf(options)
        | ExportFormat::Svg(options)
        | ExportFormat::Png(options) = &self.format
        {
            self.contents.read_for_picture(options);
            return Ok(None);
        }

        let range = self.range.unwrap_or(Span::ALL);
        let kind = self.format.kind();
        self.contents.read_for_file(range, kind, self.anonymizes)
    }
}

fn cut(contents: &mut Export, range: Span, kind: FileKind, analysis: Option<&Analysis>) {
    match analysis {
        Some(analysis) => contents.cut_to(range, &analysis.timeline, kind),
        None => contents.cut_to(range, &contents.timeline(), kind),
    }
}

fn figure_of(
    contents: Export,
    kind: FileKind,
    mut options: FigureOptions,
    analysis: Option<&Analysis>,
) -> Result<Figure> {
    // These have the notes as they may be shown.
    options.settings = contents.lanes;

    if let Some(analysis) = analysis {
        return figure_as(Some(kind), analysis, &options);
    }
    let analysis = Analysis::new(&contents.sources, &contents.declarations);
    figure_as(Some(kind), &analysis, &options)
}

fn write_table(
    pieces: impl Iterator<Item = Piece>,
    kind: FileKind,
    destination: Destination,
) -> Result<()> {
    destination.fill(|out| match kind {
        FileKind::Parquet => parquet::write(pieces, out),
        _ => records::write_csv(pieces, out),
    })
}

/// For the formats that hold only events and samples.
fn timeline_with_records(contents: &Export, destination: &Destination) -> Result<Timeline> {
    let mut sources = contents.sources.values();
    ensure!(
        sources.any(|source| has_events_or_samples(source)),
        "{} would be empty: there are no events or samples to write. Choose a wider range, or a \
         .gpulanes file, which also holds MPS logs and lists of processes",
        destination.name()
    );

    Ok(contents.timeline())
}

fn has_events_or_samples(source: &Source) -> bool {
    !source.tracks.is_empty() || !source.counters.is_empty()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::path::PathBuf;

    use super::*;
    use crate::import::Opener;
    use crate::model::{LaneSettings, Viewport};
    use crate::scene::{FigureChoices, Theme};
    use crate::workspace::{Options, Workspace};

    const SAMPLE: &[u8] = include_bytes!("../../sample-traces/mps-70-30.gpulanes");
    const VIEWER: &str = include_str!("../../tests/suite/fixtures/viewer.html");

    fn open(bytes: &[u8]) -> Export {
        let files = BTreeMap::from([(PathBuf::from("trace"), bytes.to_vec())]);
        let opened = Opener::default().open_bytes(files);
        assert!(opened.failures.is_empty(), "{:?}", opened.failures);

        let mut workspace = Workspace::default();
        let mut lanes = LaneSettings::default();
        workspace.add(opened, &[], &Options::default(), &mut lanes);
        Export {
            sources: workspace.sources().clone(),
            declarations: workspace.declarations,
            lanes,
            view: None,
        }
    }

    fn extract_as(kind: FileKind) -> FileExport {
        let range = Span::new(2_000_000, 9_000_000);
        let figure = FigureOptions {
            viewport: Viewport::new(range),
            theme: &Theme::LIGHT,
            width: 600.0,
            height: None,
            pixels_per_point: 1.0,
            shows_wall_clock: false,
            settings: LaneSettings::default(),
            starts_at: Vec::new(),
            choices: FigureChoices::default(),
        };
        let format = match kind {
            FileKind::Gpulanes => ExportFormat::Gpulanes,
            FileKind::Html => ExportFormat::Html(Viewer::Text(VIEWER.into())),
            FileKind::Json => ExportFormat::Json,
            FileKind::Csv => ExportFormat::Csv,
            FileKind::Parquet => ExportFormat::Parquet,
            FileKind::Pdf => ExportFormat::Pdf(figure),
            FileKind::Svg => ExportFormat::Svg(figure),
            FileKind::Png => ExportFormat::Png(figure),
        };

        FileExport {
            contents: open(SAMPLE),
            format,
            range: Some(range),
            anonymizes: false,
            progress: Progress::default(),
        }
    }

    #[test]
    fn every_kind_is_the_same_in_memory_as_on_disk() {
        let folder = tempfile::tempdir().unwrap();
        let whole = open(SAMPLE);
        let analysis = Analysis::new(&whole.sources, &whole.declarations);

        for kind in FileKind::ALL {
            let path = folder.path().join(kind.extension());
            let to_disk = extract_as(kind);
            to_disk
                .write(&path, IfExists::Fail, Some(&analysis))
                .unwrap();

            let on_disk = std::fs::read(path).unwrap();
            let in_memory = extract_as(kind).bytes().unwrap();

            // Only a database on disk counts its changes, in the first 100 bytes.
            let header = if kind == FileKind::Gpulanes { 100 } else { 0 };
            assert!(in_memory[header..] == on_disk[header..], "{kind:?}");
        }
    }

    #[test]
    fn a_file_and_a_page_from_memory_open_from_memory() {
        let event_count = |export: &Export| -> usize {
            let sources = export.sources.values();
            sources.map(|source| source.event_count()).sum()
        };

        for kind in [FileKind::Gpulanes, FileKind::Html] {
            let mut export = extract_as(kind);
            export.range = None;

            let reopened = open(&export.bytes().unwrap());
            assert_eq!(event_count(&reopened), event_count(&open(SAMPLE)));
            assert!(
                reopened
                    .sources
                    .values()
                    .all(|source| source.warnings.is_empty())
            );
        }
    }
}
