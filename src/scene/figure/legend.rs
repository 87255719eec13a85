//! What the colours of a figure stand for.

use crate::analysis::Analysis;
use crate::model::LaneSettings;
use crate::scene::paint::{Color, Theme};

/// Colours repeat after that many, and lanes are labelled anyway.
const MOST_ENTRIES: usize = 20;

#[derive(PartialEq)]
pub struct LegendEntry {
    pub text: String,
    pub color: Color,
}

/// The colours of overlap and then those of the processes, each once.
pub fn legend_entries(
    analysis: &Analysis,
    settings: &LaneSettings,
    theme: &Theme,
) -> Vec<LegendEntry> {
    let mut entries = Vec::new();
    let mut add = |text: &str, color: Color| {
        let text = text.to_owned();
        let entry = LegendEntry { text, color };
        if entries.len() < MOST_ENTRIES && !entries.contains(&entry) {
            entries.push(entry);
        }
    };

    for (sharing, activity) in analysis.sharing.iter().zip(&analysis.activity) {
        let together = activity.together.time.total();
        if together > 0 {
            add(sharing.together_noun(), theme.together);
        }
        if activity.overlap.total() > together || !activity.together.disputed.is_empty() {
            add(sharing.contended_noun(), theme.contended);
        }
    }

    for process in analysis.timeline.gpus.iter().flat_map(|gpu| &gpu.processes) {
        if process.gpu_bounds.is_some() || process.is_untraced_neighbour {
            add(&process.title, theme.process(settings, process.key));
        }
    }

    entries
}
