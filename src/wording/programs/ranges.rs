//! The words for ranges and what they launched.

use crate::analysis::RangeProfile;
use crate::harmonize::Timeline;
use crate::model::{RangeKind, Source};
use crate::text::{counted, percent};

const TIME_BY_OPERATOR: &str = "select value as operator, sum(duration_ns) as kernel_ns from kernels \
    join arguments on event_id = id where key = 'op_name' group by 1 order by 2 desc";

impl RangeKind {
    /// The name in tables, which scripts rely on.
    pub fn key(self) -> &'static str {
        match self {
            Self::GpuAnnotation => "gpu-annotation",
            Self::GpuSync => "gpu-sync",
            Self::Nvtx => "nvtx",
            Self::Mpi => "mpi",
            Self::Annotation => "annotation",
            Self::Operator => "operator",
            Self::Python => "python",
            Self::Other => "other",
        }
    }
}

impl RangeProfile {
    /// What the table cannot account for, if anything.
    pub fn unlinked_note(&self) -> Option<String> {
        let unlinked = self.without_call;
        if unlinked.count() == 0 {
            return None;
        }

        let mut note = format!(
            "The trace lacks the launch calls of {} of the GPU time ({}), so that is in no range.",
            percent(unlinked.time(), self.total.time()),
            counted(unlinked.count(), "event"),
        );
        if self.has_operators_as_arguments {
            note += &format!(" This query sums the kernels by operator: {TIME_BY_OPERATOR}");
        }
        Some(note)
    }
}

impl Timeline {
    /// What to do where there are no ranges, without a full stop.
    pub fn advice_on_ranges(&self) -> &'static str {
        let sources = || self.sources.values().map(|placed| &*placed.source);
        let traces: Vec<&Source> = sources().filter(|source| !source.is_log()).collect();

        if traces.is_empty() && sources().any(Source::has_workers) {
            "A journal does not show its tasks' GPU work. Open a trace of their programs beside it"
        } else if traces.is_empty() {
            "Only a trace has them, such as that of `gpulanes record -o run.gpulanes -- COMMAND`"
        } else if traces.iter().all(|trace| trace.is_from_amd()) {
            "Mark the program with ROCTx and trace it with `rocprofv3 --kernel-trace \
             --marker-trace -- PROGRAM`, or profile it with `ProfilerActivity.CPU`"
        } else if traces.iter().all(|trace| trace.is_nsys_table()) {
            "This CSV cannot hold any. Open the .nsys-rep that it was made from"
        } else {
            "Mark the program with NVTX, or profile it with `ProfilerActivity.CPU`"
        }
    }
}
