//! Fills in the public summary.

use super::counters::CounterStatistics;
use super::statistics::Tally;
use super::summary::*;
use super::{Analysis, GpuStatistics, Insight, ProcessStatistics, findings, statistics};
use crate::harmonize::{Membership, Placed, Process, Server, Timeline};
use crate::model::{Evidence, SourceId, Span, TrackRef, sms_under_cap};

impl Summary {
    pub(crate) fn new(analysis: &Analysis, window: Span) -> Self {
        let (timeline, statistics) = (&analysis.timeline, statistics(analysis, window));
        let gpus = statistics
            .iter()
            .enumerate()
            .filter_map(|(gpu, statistics)| gpu_summary(analysis, gpu, statistics));
        Self {
            schema: 1,
            sources: timeline.sources.values().map(source_summary).collect(),
            gpus: gpus.collect(),
            mps_servers: timeline.servers.iter().map(server_summary).collect(),
            findings: findings(analysis, &statistics, window)
                .into_iter()
                .map(finding)
                .collect(),
        }
    }
}

fn source_summary(placed: &Placed) -> SourceSummary {
    let (source, alignment) = (&placed.source, &placed.alignment);
    SourceSummary {
        path: source.path.to_string_lossy().into_owned(),
        format: source.format.clone(),
        simulated: placed.source.is_simulated(),
        alignment: AlignmentSummary {
            method: alignment.key().into(),
            offset_ns: placed.start(),
            uncertainty_ns: alignment.uncertainty,
        },
        warnings: warning_summaries(placed),
        series_off: source.observed.series_off.iter().cloned().collect(),
        remote_clock_ahead_ns: source
            .observed
            .remote_clock
            .as_ref()
            .map(|clock| clock.ahead),
        remote_clock_error_ns: source
            .observed
            .remote_clock
            .as_ref()
            .map(|clock| clock.error),
    }
}

/// One for each kind.
fn warning_summaries(placed: &Placed) -> Vec<WarningSummary> {
    let mut summaries: Vec<WarningSummary> = Vec::new();
    for warning in placed.warnings() {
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

fn gpu_summary(
    analysis: &Analysis,
    index: usize,
    statistics: &GpuStatistics,
) -> Option<GpuSummary> {
    let (timeline, gpu) = (&analysis.timeline, &analysis.timeline.gpus[index]);
    let is_traced = gpu
        .processes
        .iter()
        .any(|process| process.gpu_bounds.is_some());
    if !is_traced
        && gpu.lost.is_empty()
        && gpu.counters.is_empty()
        && gpu
            .processes
            .iter()
            .all(|process| process.lifetime.is_none())
    {
        return None;
    }
    let process_summary = |(process, totals): (&Process, &ProcessStatistics)| ProcessSummary {
        pid: process.pid,
        name: process.name.clone(),
        work: work_summary(process.gpu_bounds.is_some(), totals.busy, |of| of(totals)),
        usage: match process.gpu_bounds {
            Some(_) => use_summary(timeline, totals, process.sm_ceiling(&gpu.info).is_some()),
            None => UseSummary::default(),
        },
        mps: process.membership.client().map(|client| ClientSummary {
            cap_percent: client.cap.map(|cap| cap.percent),
            cap_sms: gpu
                .info
                .sm_count
                .zip(client.cap)
                .map(|(total, cap)| sms_under_cap(total, cap.percent)),
            evidence: client.evidence,
            cap_evidence: client.cap.map_or(Evidence::None, |cap| cap.evidence),
        }),
        outside_mps: if let Membership::Outside { evidence, .. } = process.membership {
            Some(evidence)
        } else {
            None
        },
        first_seen_ns: process.lifetime.map(|lifetime| lifetime.start),
        last_seen_ns: process.lifetime.map(|lifetime| lifetime.end),
        counters: counter_summaries(timeline, &process.counters, &totals.counters),
    };

    let mut untraced = Vec::new();
    for neighbour in &statistics.sharing.untraced.neighbours {
        let process = &gpu.processes[neighbour.process];
        untraced.push(UntracedSummary {
            pid: process.pid,
            name: process.name.clone(),
            held_ns: neighbour.held,
        });
    }

    // Such processes come last, so leaving them out moves no index in `pairs`.
    let listed = gpu.processes.iter().zip(&statistics.processes);
    let listed = listed.filter(|(process, _)| !process.is_known_only_from_switches());

    Some(GpuSummary {
        name: gpu.info.name.clone(),
        uuid: gpu.info.uuid.clone(),
        sm_count: gpu.info.sm_count,
        work: work_summary(is_traced, statistics.busy, |of| statistics.total(of)),
        span_ns: is_traced.then(|| statistics.span.map_or(0, |span| span.duration())),
        overlap_ns: statistics.overlap.filter(|_| is_traced),
        sharing: SharingSummary {
            verdict: statistics.sharing.verdict,
            evidence: statistics.sharing.evidence,
        },
        together_ns: statistics.sharing.together.filter(|_| is_traced),
        is_mixed: statistics.sharing.is_mixed,
        untraced,
        pairs: (statistics.sharing.pairs.iter())
            .map(|pair| PairSummary {
                processes: pair.overlap.pair,
                overlap_ns: pair.overlap.total,
                sharing: SharingSummary {
                    verdict: pair.verdict,
                    evidence: pair.evidence,
                },
            })
            .collect(),
        idle_ns: is_traced.then_some(statistics.idle.total),
        lost_ns: statistics.lost,
        copy_overlap_ns: is_traced.then_some(statistics.copy_overlap),
        longest_overlap: statistics.longest_overlap.map(stretch),
        longest_idle: statistics.idle.longest.filter(|_| is_traced).map(stretch),
        processes: listed.map(process_summary).collect(),
        counters: counter_summaries(timeline, &gpu.counters, &statistics.counters),
    })
}

fn counter_summaries(
    timeline: &Timeline,
    ids: &[(SourceId, usize)],
    totals: &[CounterStatistics],
) -> Vec<CounterSummary> {
    let mut summaries = Vec::new();
    for (&id, CounterStatistics { taken, shown }) in ids.iter().zip(totals) {
        let info = timeline.counter(id).info.clone();
        summaries.push(CounterSummary {
            kind: info.kind,
            name: info.name,
            unit: info.unit,
            samples: taken.map_or(0, |taken| taken.samples),
            min: taken.map(|taken| taken.min),
            mean: taken.map(|taken| taken.mean),
            max: taken.map(|taken| taken.max),
            time_weighted_mean: shown.map(|shown| shown.mean),
        });
    }
    summaries
}

fn work_summary(
    is_traced: bool,
    busy: i64,
    total: impl Fn(fn(&ProcessStatistics) -> Tally) -> Tally,
) -> WorkSummary {
    if !is_traced {
        return WorkSummary::default();
    }
    let [kernels, graphs, copies, memsets] = [
        total(|p| p.kernels),
        total(|p| p.graphs),
        total(|p| p.copies),
        total(|p| p.memsets),
    ];
    WorkSummary {
        kernel_count: Some(kernels.count),
        kernel_sum_ns: Some(kernels.sum),
        busy_ns: Some(busy),
        graph_count: Some(graphs.count),
        graph_sum_ns: Some(graphs.sum),
        copy_count: Some(copies.count),
        copy_sum_ns: Some(copies.sum),
        memset_count: Some(memsets.count),
        memset_sum_ns: Some(memsets.sum),
    }
}

fn server_summary(server: &Server) -> ServerSummary {
    ServerSummary {
        pid: server.pid,
        cap_percent: server.cap_percent,
        clients: server.client_pids.clone(),
        evidence: server.evidence,
    }
}

fn stretch(span: Span) -> Stretch {
    Stretch {
        start_ns: span.start,
        end_ns: span.end,
    }
}

fn finding(insight: Insight) -> Finding {
    Finding {
        kind: insight.kind.into(),
        message: format!("{}. {}", insight.title, insight.detail),
        next_step: insight.next_step,
        pid: insight.pid,
        at: stretch(insight.span),
    }
}

fn use_summary(timeline: &Timeline, totals: &ProcessStatistics, has_ceiling: bool) -> UseSummary {
    let stream = |&(track, busy_ns): &(TrackRef, i64)| {
        let track = timeline.track(track);
        Some(StreamSummary {
            id: track.key.kind.stream()?.id,
            priority: track.priority,
            busy_ns,
        })
    };
    let capped = totals.demand.filter(|_| has_ceiling);
    UseSummary {
        alone_ns: Some(totals.alone),
        copy_overlap_ns: Some(totals.copy_overlap),
        stream_overlap_ns: Some(totals.streams.overlap),
        streams: totals.streams.streams.iter().filter_map(stream).collect(),
        switched_out_ns: totals.switched_out,
        launch_wait_median_ns: totals.waits.map(|waits| waits.median_wait),
        starved_ns: totals.waits.map(|waits| waits.starved),
        demand_estimated_ns: totals.demand.map(|demand| demand.estimated),
        held_by_cap_ns: capped.map(|demand| demand.held),
        maybe_held_by_cap_ns: capped.map(|demand| demand.maybe_held),
        fills_gpu_ns: totals.demand.map(|demand| demand.filling),
        slowdown: totals.slowdown.map(|(_, ratio)| ratio),
    }
}
