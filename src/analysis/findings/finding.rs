//! One finding: what it states, and where on the timeline that shows.

use super::facts::FindingFacts;
use crate::analysis::bounds::UncheckedGpu;
use crate::analysis::gpu_kind::GpuKind;
use crate::harmonize::{GpuId, ProcessId};
use crate::model::Span;

/// Its title, detail and next step are worded in `wording/findings/`.
#[derive(Clone, Debug)]
pub struct Finding {
    pub facts: FindingFacts,
    /// Where it shows best.
    pub span: Span,
    pub gpu: Option<GpuId>,
    /// The GPU's title, where the finding has to tell that GPU from others.
    pub gpu_title: Option<String>,
    pub process: Option<ProcessId>,
    /// A process that is on no GPU is known only by its pid.
    pub pid: Option<u32>,
    pub doubts: Vec<Doubt>,
    pub gpu_kind: GpuKind,
    pub is_simulated: bool,
}

/// Why a finding may be wrong.
#[derive(Clone, Debug)]
pub enum Doubt {
    /// It rests on durations, and this file has one that is likely wrong.
    OverlongEvent { file: String },
    /// It rests on Nsight Compute, which may have profiled another model of GPU.
    UncheckedGpu(UncheckedGpu),
}

impl Finding {
    /// A finding that names no GPU or process yet.
    pub(super) fn new(facts: FindingFacts, span: Span) -> Self {
        Self {
            facts,
            span,
            gpu: None,
            gpu_title: None,
            process: None,
            pid: None,
            doubts: Vec::new(),
            gpu_kind: GpuKind::WholeGpu,
            is_simulated: false,
        }
    }

    pub fn kind(&self) -> &'static str {
        self.facts.kind()
    }
}
