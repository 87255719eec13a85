//! Exports sources that are only partly in memory: what fits is read, and the rest goes in pieces.

use anyhow::{Result, bail};

use super::extract::Export;
use super::file_kind::FileKind;
use super::page::{REMEDY_FOR_TRACE, check_record_count};
use super::records::Piece;
use crate::harmonize::{Timeline, harmonize};
use crate::import::Progress;
use crate::model::Span;
use crate::scene::FigureOptions;
use crate::wording::large_files::{SHORTER_RANGE, too_many_records};
use crate::workspace::{LargeSources, Reading};

impl Export {
    pub(super) fn timeline(&self) -> Timeline {
        harmonize(&self.sources, &self.declarations)
    }

    pub(super) fn has_large_sources(&self) -> bool {
        let mut sources = self.sources.values();
        sources.any(|source| source.part.is_some())
    }

    pub(super) fn read_for_picture(&mut self, options: &FigureOptions) {
        let timeline = self.timeline();
        let Some(large) = LargeSources::of(&timeline) else {
            return;
        };

        let view = options.viewport.span();
        let reading = large.reading_for_picture(&timeline, view, options.pixel_width());
        self.sources.extend(large.read(reading));
    }

    /// Reads all the records of the range. Where it is better written in pieces, this leaves only
    /// overviews instead, and returns the sources to read the pieces from.
    pub(super) fn read_for_file(
        &mut self,
        range: Span,
        kind: FileKind,
        anonymizes: bool,
    ) -> Result<Option<LargeSources>> {
        let Some(large) = LargeSources::of(&self.timeline()) else {
            return Ok(None);
        };
        let record_count = large.record_count(range);

        // A name that one piece shows to be a user's would stay in the pieces before it.
        let is_of_pieces = matches!(kind, FileKind::Gpulanes | FileKind::Csv | FileKind::Parquet);
        if is_of_pieces && !anonymizes && record_count > large.most_records {
            self.sources.extend(large.read(large.overview_of_all()));
            return Ok(Some(large));
        }

        if kind == FileKind::Html {
            check_record_count(record_count as usize, REMEDY_FOR_TRACE)?;
        }
        let most = large.most_at_once();
        if record_count > most {
            bail!(too_many_records(record_count, most, SHORTER_RANGE));
        }

        self.sources.extend(large.read(large.detail_around(range)));
        Ok(None)
    }

    /// Each record of the range is in just one of the pieces.
    pub(super) fn pieces<'a>(
        &'a self,
        large: &'a LargeSources,
        range: Option<Span>,
        kind: FileKind,
        progress: &'a Progress,
    ) -> impl Iterator<Item = Piece> + 'a {
        let pieces = large.pieces(range.unwrap_or(Span::ALL));
        let piece_count = pieces.len();

        pieces
            .into_iter()
            .enumerate()
            .map(move |(position, piece)| {
                progress.set_fraction(position as f32 / piece_count as f32);

                let mut contents = self.clone();
                contents.sources.extend(large.read(Reading::Detail(piece)));
                if let Some(range) = range {
                    contents.cut_to(range, &contents.timeline(), kind);
                }

                // The first piece also has the records that reach into the range.
                let mut starts = piece;
                if position == 0 {
                    starts.start = Span::ALL.start;
                }
                Piece {
                    timeline: contents.timeline(),
                    starts,
                }
            })
    }
}
