//! What a summary states: the totals of a range, and its findings.

use typed_index_collections::TiVec;

use super::findings::{Finding, findings, findings_with_logs_of};
use super::indexes::Analysis;
use super::statistics::{GpuStatistics, StatisticsInPieces, statistics};
use crate::harmonize::GpuId;
use crate::model::Span;

pub struct Results {
    pub range: Span,
    pub statistics: TiVec<GpuId, GpuStatistics>,
    pub findings: Vec<Finding>,
    /// Present if the range was read in pieces. The findings are then of this piece, and there are
    /// no medians.
    pub piece_of_findings: Option<Span>,
}

impl Results {
    pub fn new(analysis: &Analysis, range: Span) -> Self {
        let statistics = statistics(analysis, range);
        Self {
            range,
            findings: findings(analysis, &statistics, range),
            statistics,
            piece_of_findings: None,
        }
    }

    pub fn is_from_pieces(&self) -> bool {
        self.piece_of_findings.is_some()
    }

    /// `totals` are of `range`, and `detail` has the records of `piece`.
    pub fn from_pieces(
        overview: &Analysis,
        range: Span,
        totals: StatisticsInPieces,
        detail: &Analysis,
        piece: Span,
    ) -> Self {
        let of_piece = statistics(detail, piece);
        Self {
            range,
            statistics: totals.finish(overview),
            findings: findings_with_logs_of(&overview.timeline, range, detail, &of_piece, piece),
            piece_of_findings: Some(piece.closed_at(overview.timeline.bounds)),
        }
    }
}
