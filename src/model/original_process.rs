//! What is remembered of a process by a source that has only some of its events.

use serde::{Deserialize, Serialize};

use super::ids::{SourceGpuId, SourceProcessId};
use super::time::{Ns, Span};
use super::track::TrackKind;

/// A traced process on one GPU, which may have no event in the range.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OriginalProcess {
    pub process: SourceProcessId,
    pub gpu: SourceGpuId,
    /// From its first event on that GPU to its last.
    pub bounds: Span,
    /// The end of its last kernel before the range.
    pub earlier_work_end: Option<Ns>,
    /// Whether it ran no kernel on that GPU, in the range or outside it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_no_kernels: bool,
    /// The contexts in whose turns its work ran.
    pub contexts: Vec<TrackKind>,
}
