//! A part of the timeline that holds data. `harmonize/clusters.rs` finds these.

use crate::model::{SourceId, Span};

/// Sources that lie near enough to one another for one view to show them all.
#[derive(Clone, Debug)]
pub struct Cluster {
    /// The span of their GPU work, or of all their data if they have no work.
    pub span: Span,
    pub has_work: bool,
    pub sources: Vec<SourceId>,
}
