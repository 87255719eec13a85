//! The summary for a terminal: the sources, each GPU, the findings, and what was not sampled.

use std::collections::BTreeSet;

use super::gpu_text::gpu_text;
use super::profiled_kernels::profiled_text;
use super::table::text_table;
use super::workers_text::workers_text;
use crate::analysis::{Analysis, EventScope, Finding, KernelBounds, Results, grouped};
use crate::harmonize::Timeline;
use crate::model::Span;
use crate::text::{fine_duration, from_to, printable};

const MOST_PROFILED_KERNELS: usize = 20;

/// How a summary shows findings that say the same of many processes or GPUs.
#[derive(Clone, Copy, PartialEq)]
pub enum LikeFindings {
    Folded,
    EachInFull,
}

pub fn summary_text(analysis: &Analysis, results: &Results, like_findings: LikeFindings) -> String {
    let timeline = &analysis.timeline;
    let range = results.range;

    let mut blocks = Vec::new();
    if let Some(notice) = timeline.simulation_notice() {
        blocks.push(format!("{notice}\n"));
    }
    blocks.push(sources_block(timeline));

    for (gpu, gpu_statistics) in timeline.gpus.iter().zip(&results.statistics) {
        if gpu.holds_workers() {
            blocks.push(workers_text(gpu, range));
        } else {
            blocks.push(gpu_text(timeline, gpu, gpu_statistics));
        }
    }

    if !results.is_from_pieces()
        && let Some(block) = bounds_block(analysis, range)
    {
        blocks.push(block);
    }

    if !results.findings.is_empty() || results.is_from_pieces() {
        blocks.push(findings_block(timeline, results, like_findings));
    }
    if let Some(block) = unsampled_block(timeline) {
        blocks.push(block);
    }

    blocks.join("\n")
}

fn sources_block(timeline: &Timeline) -> String {
    let mut rows = Vec::new();
    for placed in timeline.sources.values() {
        let aligned = if placed.is_left_out {
            "left out, as a repeat".into()
        } else {
            placed.alignment.description()
        };

        rows.push(vec![
            placed.source.path.to_string_lossy().into_owned(),
            placed.source.metadata.format.clone(),
            fine_duration(placed.start()),
            aligned,
        ]);
    }
    for report in timeline.ncu_reports.values() {
        rows.push(vec![
            report.source.path.to_string_lossy().into_owned(),
            report.source.metadata.format.clone(),
            String::new(),
            "not at all, as it has no times".into(),
        ]);
    }

    let table = text_table(&["File", "Format", "Starts at", "Aligned"], 2..3, rows);
    format!("{}\n{table}", timeline.alignment_text())
}

fn bounds_block(analysis: &Analysis, range: Span) -> Option<String> {
    let mut text = String::from("Kernel bounds\n");
    if analysis.has_only_profiled_kernels() {
        return Some(text + &profiled_text(analysis, MOST_PROFILED_KERNELS));
    }

    let bounds = KernelBounds::new(analysis, &EventScope::within(range))?;
    for sentence in bounds.sentences(&analysis.timeline) {
        text += &format!("  {}\n", printable(&sentence));
    }
    Some(text)
}

fn findings_block(timeline: &Timeline, results: &Results, like_findings: LikeFindings) -> String {
    let mut text = match results.piece_of_findings {
        Some(piece) => format!(
            "Findings, of {} only. The rest of the time may have others.\n",
            from_to(piece)
        ),
        None => String::from("Findings\n"),
    };
    if results.findings.is_empty() {
        text += "  None.\n";
    }
    for group in grouped(&results.findings) {
        if group.others.is_empty() || like_findings == LikeFindings::EachInFull {
            for finding in group.all() {
                text += &entry(&finding.title(), &finding.detail(), finding);
            }
            continue;
        }

        let others = group.names_of_others(timeline);
        text += &entry(&group.title(timeline), &group.detail(), group.first);
        text += &format!(
            "    The others are {}. --all-findings prints each.\n",
            printable(&others)
        );
    }
    text
}

fn entry(title: &str, detail: &str, finding: &Finding) -> String {
    format!(
        "  {} [{}]\n    {}\n    Next: {}\n",
        printable(title),
        finding.kind(),
        printable(detail),
        printable(&finding.next_step())
    )
}

/// The series that recordings could not sample, each with its reason.
fn unsampled_block(timeline: &Timeline) -> Option<String> {
    let mut lines = BTreeSet::new();
    for placed in timeline.sources.values() {
        for series in &placed.source.metadata.observed.series_off {
            lines.insert(format!("  {}\n", printable(series)));
        }
    }

    if lines.is_empty() {
        return None;
    }

    let mut text = String::from("Not sampled\n");
    text.extend(lines);
    Some(text)
}
