//! Goes through a range that is too long for memory, one piece at a time.

use super::Workspace;
use super::large_sources::{LargeSources, Reading};
use crate::analysis::{Analysis, Results, StatisticsInPieces};
use crate::import::Progress;
use crate::model::{Ns, Span};

impl Workspace {
    /// The same workspace with other parts of its large sources.
    pub fn with_parts(&self, large: &LargeSources, reading: Reading) -> Self {
        let mut workspace = self.clone();
        workspace.sources.extend(large.read(reading));
        workspace
    }

    /// The exact totals of the range, and the overview whose ids they have.
    pub fn summarise_in_pieces(
        &self,
        large: &LargeSources,
        range: Span,
        progress: &Progress,
    ) -> (Analysis, Results) {
        let detail_of = |piece| self.with_parts(large, Reading::Detail(piece)).analyse();
        let pieces = large.pieces(range);

        let mut totals = StatisticsInPieces::new(range);
        let mut most_telling = (Use::default(), range);
        for (position, &piece) in pieces.iter().enumerate() {
            progress.set_fraction(position as f32 / pieces.len() as f32);
            let detail = detail_of(piece);
            totals.add(&detail, piece);

            let used = Use::of(&detail, piece);
            if position == 0 || used > most_telling.0 {
                most_telling = (used, piece);
            }
        }

        // This comes last, so that it has the damage that reading has found.
        let overview = self.with_parts(large, large.overview_of_all()).analyse();
        let (_, piece) = most_telling;
        let results = Results::from_pieces(&overview, range, totals, &detail_of(piece), piece);
        (overview, results)
    }
}

/// How much the GPUs were used in a piece. The fields are compared from first to last.
#[derive(Default, PartialEq, PartialOrd)]
struct Use {
    overlap: Ns,
    busy: Ns,
}

impl Use {
    fn of(analysis: &Analysis, piece: Span) -> Self {
        let mut used = Self::default();
        for activity in &analysis.activity {
            used.overlap = used.overlap.saturating_add(activity.overlap.covered(piece));
            used.busy = used.busy.saturating_add(activity.busy.covered(piece));
        }
        used
    }
}
