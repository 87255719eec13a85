//! The words below a figure, for a reader who has the picture and not the program.

use crate::analysis::{Analysis, Verdict};
use crate::harmonize::Timeline;
use crate::text::from_to;

/// More would crowd out the picture. Each GPU's heading has its verdict in a badge anyway.
const MOST_VERDICTS: usize = 8;
const SEPARATE_RUNS: &str =
    "These are separate runs, lined up at zero. Nothing here is overlap between two of them.";
const KEY: &str = "Too narrow to draw: height is the share of time busy. Dashed: a ceiling. \
    Hatched: not known, over a cap, or switched out.";

/// What the figure shows, in paragraphs.
pub fn statements(analysis: &Analysis) -> Vec<String> {
    let timeline = &analysis.timeline;
    let mut statements = Vec::new();

    if let Some(notice) = timeline.simulation_notice() {
        statements.push(notice.to_string());
    }
    if !timeline.runs.is_empty() {
        statements.push(SEPARATE_RUNS.to_owned());
    }

    if let Some(steps) = timeline.overview_steps {
        statements.push(steps.caveat());
    }

    statements.extend(verdicts_of_shared_gpus(analysis));

    let clusters = timeline.clusters.len();
    if clusters > 1 {
        statements.push(format!(
            "The sources lie far apart, in {clusters} stretches. Choose one with --from and --to, \
             or move them with --offset."
        ));
    }
    statements
}

fn verdicts_of_shared_gpus(analysis: &Analysis) -> Vec<String> {
    let timeline = &analysis.timeline;
    let scope = match timeline.span_in_memory {
        Some(span) => from_to(span.closed_at(timeline.bounds)),
        None => "whole trace".into(),
    };

    let mut verdicts = Vec::new();
    for (gpu, sharing) in timeline.gpus.iter().zip(&analysis.sharing) {
        let is_shared = !matches!(sharing.verdict, Verdict::None | Verdict::Single);
        if is_shared && verdicts.len() < MOST_VERDICTS {
            verdicts.push(format!(
                "{}, {scope}: {} {}",
                gpu.title, sharing.headline, sharing.reason
            ));
        }
    }
    verdicts
}

/// How to read the marks, and which files the figure is made from.
pub fn key_text(timeline: &Timeline) -> String {
    let sources = timeline.sources.values();
    let files: Vec<String> = sources.map(|placed| placed.source.file_name()).collect();

    format!("{KEY} From {}.", files.join(", "))
}
