//! Fills in the summary's top level: its sources, MPS servers and findings.

use std::collections::BTreeMap;

use super::bounds::kernel_bounds_summary;
use super::gpu::{gpu_summary, span_summary};
use super::hyperqueue::worker_summaries;
use super::types::{
    AlignmentSummary, CauseSummary, FindingSummary, ServerSummary, SourceSummary, Summary,
    WarningSummary,
};
use crate::analysis::{Analysis, Finding, Results};
use crate::harmonize::{Placed, Server, Timeline};
use crate::model::{Source, Warning};

impl Summary {
    pub(crate) fn new(analysis: &Analysis, results: &Results) -> Self {
        let timeline = &analysis.timeline;
        let range = results.range;

        let mut gpus = Vec::new();
        for (gpu, gpu_statistics) in timeline.gpus.iter().zip(&results.statistics) {
            if let Some(summary) = gpu_summary(timeline, gpu, gpu_statistics) {
                gpus.push(summary);
            }
        }

        Self {
            schema: 1,
            sources: source_summaries(timeline),
            gpus,
            mps_servers: timeline.servers.iter().map(server_summary).collect(),
            hyperqueue_workers: worker_summaries(timeline, range),
            findings: results.findings.iter().map(finding_summary).collect(),
            findings_of: results.piece_of_findings.map(span_summary),
            kernel_bounds: kernel_bounds_summary(analysis, range)
                .filter(|_| !results.is_from_pieces()),
        }
    }
}

fn source_summaries(timeline: &Timeline) -> Vec<SourceSummary> {
    let mut by_id = BTreeMap::new();
    for (&id, placed) in &timeline.sources {
        let alignment = alignment_summary(placed);
        by_id.insert(
            id,
            source_summary(&placed.source, alignment, placed.warnings()),
        );
    }

    for (&id, report) in &timeline.ncu_reports {
        let alignment = AlignmentSummary {
            method: "none".into(),
            offset_ns: 0,
            uncertainty_ns: None,
        };
        let warnings = report.source.warnings.all().iter();
        by_id.insert(id, source_summary(&report.source, alignment, warnings));
    }
    by_id.into_values().collect()
}

fn alignment_summary(placed: &Placed) -> AlignmentSummary {
    AlignmentSummary {
        method: placed.alignment.key().into(),
        offset_ns: placed.start(),
        uncertainty_ns: placed.alignment.uncertainty,
    }
}

fn source_summary<'a>(
    source: &Source,
    alignment: AlignmentSummary,
    warnings: impl Iterator<Item = &'a Warning>,
) -> SourceSummary {
    let remote_clock = source.metadata.observed.remote_clock.as_ref();

    SourceSummary {
        path: source.path.to_string_lossy().into_owned(),
        format: source.metadata.format.clone(),
        simulated: source.is_simulated(),
        alignment,
        warnings: warning_summaries(warnings),
        series_off: source
            .metadata
            .observed
            .series_off
            .iter()
            .cloned()
            .collect(),
        remote_clock_ahead_ns: remote_clock.map(|clock| clock.ahead),
        remote_clock_error_ns: remote_clock.map(|clock| clock.error),
    }
}

/// A source has a warning for each cause, and its summary has one for each kind.
fn warning_summaries<'a>(warnings: impl Iterator<Item = &'a Warning>) -> Vec<WarningSummary> {
    let mut summaries: Vec<WarningSummary> = Vec::new();

    for warning in warnings {
        let kind = warning.kind.key();
        let cause = CauseSummary {
            count: warning.count,
            message: warning.message.clone(),
        };

        match summaries.iter_mut().find(|summary| summary.kind == kind) {
            Some(summary) => {
                summary.count = summary.count.saturating_add(cause.count);
                summary.message = format!("{}. {}", summary.message, cause.message);
                summary.causes.push(cause);
            }
            None => summaries.push(WarningSummary {
                kind: kind.into(),
                count: cause.count,
                message: cause.message.clone(),
                causes: vec![cause],
            }),
        }
    }

    summaries
}

fn server_summary(server: &Server) -> ServerSummary {
    ServerSummary {
        pid: server.pid,
        cap_percent: server.cap_percent,
        clients: server.client_pids.clone(),
        evidence: server.evidence,
    }
}

fn finding_summary(finding: &Finding) -> FindingSummary {
    FindingSummary {
        kind: finding.kind().into(),
        message: format!("{}. {}", finding.title(), finding.detail()),
        next_step: finding.next_step(),
        pid: finding.pid,
        at: span_summary(finding.span),
    }
}
