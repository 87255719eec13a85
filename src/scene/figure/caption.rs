//! The words below a figure, for a reader who has the picture and not the program.

use indexmap::IndexMap;
use typed_index_collections::TiSlice;

use super::names::Names;
use super::verdicts::ShownVerdict;
use crate::analysis::Verdict;
use crate::harmonize::{GpuId, Timeline};
use crate::text::{count, counted, from_to, listed};

/// More are counted by their verdict. Each GPU's heading has its own in a badge anyway.
const MOST_VERDICT_SENTENCES: usize = 3;
const MOST_FILE_NAMES: usize = 4;
const SEPARATE_RUNS: &str = "These are separate runs, lined up at zero.";

/// What no figure may be shown without.
pub fn notices(timeline: &Timeline) -> Vec<String> {
    let mut notices = Vec::new();
    notices.extend(timeline.simulation_notice().map(str::to_owned));
    notices.extend(timeline.overview_steps.map(|steps| steps.caveat()));
    notices
}

pub struct Caption<'a> {
    pub timeline: &'a Timeline,
    pub names: &'a Names<'a>,
    pub verdicts: &'a TiSlice<GpuId, ShownVerdict>,
    /// Those that have a lane in the figure.
    pub gpus: Vec<GpuId>,
    pub shows_details: bool,
}

impl Caption<'_> {
    /// What the figure shows, in paragraphs.
    pub fn statements(&self) -> Vec<String> {
        let mut statements = Vec::new();
        if !self.timeline.runs.is_empty() {
            statements.push(SEPARATE_RUNS.to_owned());
        }

        let mut shared = self.gpus.clone();
        shared.retain(|&gpu| {
            let verdict = self.verdicts[gpu].sharing.verdict;
            !matches!(verdict, Verdict::None | Verdict::Single)
        });
        if shared.len() <= MOST_VERDICT_SENTENCES {
            statements.extend(shared.iter().map(|&gpu| self.verdict_sentence(gpu)));
        } else if self.timeline.runs.is_empty() {
            statements.push(self.tally_of_verdicts(&shared));
        }

        let clusters = self.timeline.clusters.len();
        if self.shows_details && clusters > 1 {
            statements.push(format!(
                "The sources lie far apart, in {clusters} stretches."
            ));
        }
        statements
    }

    fn verdict_sentence(&self, id: GpuId) -> String {
        let gpu = &self.timeline.gpus[id];
        let ShownVerdict { sharing, scope } = &self.verdicts[id];

        let title = self.names.gpu_title(gpu);
        let scope = scope.map_or("whole trace".into(), from_to);
        let mut verdict = sharing.headline.to_string();
        if self.shows_details {
            verdict += &format!(" {}", sharing.reason).replace('`', "");
        } else if sharing.verdict == Verdict::Unknown && !sharing.pairs.is_empty() {
            // Overlapping bars would otherwise pass for work at the same time.
            verdict += " Whether they ran at once is not known.";
        }

        format!("{title}, {scope}: {}", self.names.in_text(&verdict, &[id]))
    }

    /// `Of 8 GPUs that were shared, the verdict is “concurrent” for 6 and “time-sliced” for 2.`
    fn tally_of_verdicts(&self, shared: &[GpuId]) -> String {
        let mut counts = IndexMap::<String, usize>::new();
        for &gpu in shared {
            *counts.entry(self.verdicts[gpu].sharing.text()).or_default() += 1;
        }
        counts.sort_by(|_, a, _, b| b.cmp(a));

        let mut parts = Vec::new();
        for (verdict, gpu_count) in counts {
            parts.push(format!("“{verdict}” for {}", count(gpu_count)));
        }

        let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
        let gpus = counted(shared.len(), "GPU");
        format!(
            "Of {gpus} that were shared, the verdict is {}.",
            listed(&parts)
        )
    }

    /// Which files the figure is made from.
    pub fn origin(&self) -> String {
        let sources = &self.timeline.sources;

        let mut files = Vec::new();
        for placed in sources.values().take(MOST_FILE_NAMES) {
            files.push(self.names.hosts.numbered_in(&placed.source.file_name()));
        }
        if sources.len() > files.len() {
            files.push(counted(sources.len() - files.len(), "more file"));
        }

        let files: Vec<&str> = files.iter().map(String::as_str).collect();
        format!("From {}.", listed(&files))
    }
}
