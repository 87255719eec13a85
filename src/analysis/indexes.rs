//! The [`Analysis`]: a timeline, and all that is computed once for it.

use rayon::prelude::*;
use typed_index_collections::TiVec;

use super::activity::{CapStack, GpuActivity};
use super::process_labels::{ProcessLabels, process_labels};
use super::sharing::{Sharing, judge_gpu, judge_pairs, time_together};
use crate::harmonize::{Gpu, GpuId, Sources, Timeline, harmonize};
use crate::model::{Declarations, Span};

/// A timeline with the indexes that drawing and measuring it need.
pub struct Analysis {
    pub timeline: Timeline,
    pub activity: TiVec<GpuId, GpuActivity>,
    pub caps: TiVec<GpuId, CapStack>,
    /// The verdicts over the whole timeline.
    pub sharing: TiVec<GpuId, Sharing>,
    /// What each process is called in every run of a comparison. Empty without a comparison.
    pub process_labels: ProcessLabels,
}

impl Analysis {
    pub fn new(sources: &Sources, declarations: &Declarations) -> Self {
        let timeline = harmonize(sources, declarations);
        let gpus = &timeline.gpus.raw;

        let activity: Vec<_> = gpus
            .par_iter()
            .map(|gpu| activity_of(&timeline, gpu))
            .collect();
        let sharing: Vec<_> = gpus
            .par_iter()
            .zip(&activity)
            .map(|(gpu, activity)| overall_sharing(&timeline, gpu, activity))
            .collect();
        let caps = gpus.iter().map(CapStack::new).collect();

        let process_labels = if timeline.runs.is_empty() {
            ProcessLabels::new()
        } else {
            process_labels(&timeline)
        };

        Self {
            timeline,
            activity: activity.into(),
            caps,
            sharing: sharing.into(),
            process_labels,
        }
    }
}

/// The time together follows from the verdicts on pairs, which need the rest of the activity.
fn activity_of(timeline: &Timeline, gpu: &Gpu) -> GpuActivity {
    let mut activity = GpuActivity::new(timeline, gpu);
    let pairs = judge_pairs(timeline, gpu, &activity, Span::ALL);
    activity.together = time_together(gpu, &activity, &pairs);
    activity
}

fn overall_sharing(timeline: &Timeline, gpu: &Gpu, activity: &GpuActivity) -> Sharing {
    let range = timeline.within_extract_of(gpu, Span::ALL);
    judge_gpu(timeline, gpu, activity, range)
}
