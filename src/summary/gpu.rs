//! Fills in the summary of one GPU and of its processes.

use super::hyperqueue::task_summary;
use super::types::{
    ClientSummary, CounterSummary, GpuSummary, PairSummary, ProcessSummary, SharingSummary,
    SpanSummary, StreamSummary, UntracedSummary, UseSummary, WorkSummary,
};
use crate::analysis::{
    CounterStatistics, GpuStatistics, Pair, PairsLeftOut, ProcessStatistics, Sharing, Tally,
};
use crate::harmonize::{Gpu, Membership, Process, ProcessId, Timeline};
use crate::model::{CounterRef, Evidence, Ns, Span, sms_under_cap};

/// Gives nothing for a GPU of which no source has any work, loss, sample or process.
pub fn gpu_summary(
    timeline: &Timeline,
    gpu: &Gpu,
    statistics: &GpuStatistics,
) -> Option<GpuSummary> {
    let is_traced = gpu
        .processes
        .iter()
        .any(|process| process.gpu_bounds.is_some());
    let has_seen_process = gpu
        .processes
        .iter()
        .any(|process| process.lifetime.is_some());
    if !is_traced && !has_seen_process && gpu.lost.is_empty() && gpu.counters.is_empty() {
        return None;
    }

    let sharing = &statistics.sharing;
    let mut summary = GpuSummary {
        name: gpu.info.name.clone(),
        uuid: gpu.info.uuid.clone(),
        sm_count: gpu.info.sm_count,
        sharing: SharingSummary {
            verdict: sharing.verdict,
            evidence: sharing.evidence,
        },
        is_mixed: sharing.is_mixed,
        untraced: untraced_summaries(gpu, sharing),
        pairs: sharing.pairs.iter().map(pair_summary).collect(),
        pairs_left_out: sharing.pairs_left_out.map(PairsLeftOut::count),
        lost_ns: statistics.lost,
        longest_overlap: statistics.longest_overlap.map(span_summary),
        processes: process_summaries(timeline, gpu, statistics),
        counters: counter_summaries(timeline, &gpu.counters, &statistics.counters),
        work: WorkSummary::default(),
        span_ns: None,
        overlap_ns: None,
        together_ns: None,
        idle_ns: None,
        copy_overlap_ns: None,
        longest_idle: None,
        lacks_copies: statistics.lacks_copies,
    };

    // Without a kernel trace these figures are unknown, which is not the same as zero.
    if is_traced {
        summary.work = work_summary(statistics.busy, |tally_of| statistics.total(tally_of));
        summary.span_ns = Some(statistics.span.map_or(0, Span::duration));
        summary.overlap_ns = statistics.overlap;
        summary.together_ns = sharing.together;
        summary.idle_ns = Some(statistics.idle.total);
        summary.copy_overlap_ns = Some(statistics.copy_overlap);
        summary.longest_idle = statistics.idle.longest.map(span_summary);
    }

    Some(summary)
}

pub fn span_summary(span: Span) -> SpanSummary {
    SpanSummary {
        start_ns: span.start,
        end_ns: span.end,
    }
}

fn untraced_summaries(gpu: &Gpu, sharing: &Sharing) -> Vec<UntracedSummary> {
    let mut summaries = Vec::new();
    for neighbour in &sharing.untraced.neighbours {
        let process = &gpu.processes[neighbour.process];
        summaries.push(UntracedSummary {
            pid: process.pid,
            name: process.name.clone(),
            held_ns: neighbour.held,
        });
    }
    summaries
}

fn pair_summary(pair: &Pair) -> PairSummary {
    PairSummary {
        processes: pair.overlap.pair.map(ProcessId::index),
        overlap_ns: pair.overlap.total,
        sharing: SharingSummary {
            verdict: pair.verdict,
            evidence: pair.evidence,
        },
    }
}

fn process_summaries(
    timeline: &Timeline,
    gpu: &Gpu,
    statistics: &GpuStatistics,
) -> Vec<ProcessSummary> {
    let mut summaries = Vec::new();
    for (process, totals) in gpu.processes.iter().zip(&statistics.processes) {
        // Such processes come last, so leaving them out moves no index in `pairs`.
        if !process.is_known_only_from_switches() {
            summaries.push(process_summary(timeline, gpu, process, totals));
        }
    }
    summaries
}

fn process_summary(
    timeline: &Timeline,
    gpu: &Gpu,
    process: &Process,
    totals: &ProcessStatistics,
) -> ProcessSummary {
    let outside_mps = match process.membership {
        Membership::Outside { evidence, .. } => Some(evidence),
        _ => None,
    };

    let mut summary = ProcessSummary {
        pid: process.pid,
        name: process.name.clone(),
        work: WorkSummary::default(),
        hyperqueue_task: task_summary(timeline, process),
        usage: UseSummary::default(),
        mps: client_summary(gpu, process),
        outside_mps,
        first_seen_ns: process.lifetime.map(|lifetime| lifetime.start),
        last_seen_ns: process.lifetime.map(|lifetime| lifetime.end),
        counters: counter_summaries(timeline, &process.counters, &totals.counters),
    };

    if process.gpu_bounds.is_some() {
        summary.work = work_summary(totals.busy, |tally_of| tally_of(totals));
        summary.usage = use_summary(timeline, gpu, process, totals);
    }

    summary
}

fn client_summary(gpu: &Gpu, process: &Process) -> Option<ClientSummary> {
    let client = process.membership.client()?;

    let mut summary = ClientSummary {
        cap_percent: None,
        cap_sms: None,
        evidence: client.evidence,
        cap_evidence: Evidence::None,
    };
    if let Some(cap) = client.cap {
        summary.cap_percent = Some(cap.percent);
        summary.cap_sms = gpu
            .info
            .sm_count
            .map(|total| sms_under_cap(total, cap.percent));
        summary.cap_evidence = cap.evidence;
    }

    Some(summary)
}

/// Picks one kind of work from a process's statistics.
type TallyOf = fn(&ProcessStatistics) -> Tally;

/// `total` sums one kind of work over the processes that the summary is of.
fn work_summary(busy: Ns, total: impl Fn(TallyOf) -> Tally) -> WorkSummary {
    let kernels = total(|process| process.kernels);
    let graphs = total(|process| process.graphs);
    let copies = total(|process| process.copies);
    let memsets = total(|process| process.memsets);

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

fn use_summary(
    timeline: &Timeline,
    gpu: &Gpu,
    process: &Process,
    totals: &ProcessStatistics,
) -> UseSummary {
    let has_ceiling = process.sm_ceiling(&gpu.info).is_some();
    let capped_demand = if has_ceiling { totals.demand } else { None };

    UseSummary {
        alone_ns: Some(totals.alone),
        copy_overlap_ns: Some(totals.copy_overlap),
        stream_overlap_ns: (!totals.streams.is_unknown).then_some(totals.streams.overlap),
        communication_ns: Some(totals.communication),
        exposed_communication_ns: Some(totals.exposed_communication),
        streams: stream_summaries(timeline, totals),
        switched_out_ns: totals.switched_out,
        launch_wait_median_ns: totals.waits.map(|waits| waits.median_wait),
        starved_ns: totals.waits.map(|waits| waits.starved),
        demand_estimated_ns: totals.demand.map(|demand| demand.estimated),
        held_by_cap_ns: capped_demand.map(|demand| demand.held),
        maybe_held_by_cap_ns: capped_demand.map(|demand| demand.maybe_held),
        fills_gpu_ns: totals.demand.map(|demand| demand.filling),
        slowdown: totals.slowdown.map(|slowdown| slowdown.ratio),
    }
}

fn stream_summaries(timeline: &Timeline, totals: &ProcessStatistics) -> Vec<StreamSummary> {
    let mut summaries = Vec::new();
    for total in &totals.streams.streams {
        let track = timeline.track(total.track);
        if let Some(stream) = track.key.kind.stream() {
            summaries.push(StreamSummary {
                id: stream.id,
                priority: track.priority,
                busy_ns: total.busy,
            });
        }
    }
    summaries
}

fn counter_summaries(
    timeline: &Timeline,
    counters: &[CounterRef],
    statistics: &[CounterStatistics],
) -> Vec<CounterSummary> {
    let mut summaries = Vec::new();

    for (&counter, CounterStatistics { taken, shown }) in counters.iter().zip(statistics) {
        let info = &timeline.counter(counter).info;
        summaries.push(CounterSummary {
            kind: info.kind,
            name: info.name.clone(),
            unit: info.unit.clone(),
            samples: taken.map_or(0, |taken| taken.samples),
            min: taken.map(|taken| taken.min),
            mean: taken.map(|taken| taken.mean),
            max: taken.map(|taken| taken.max),
            time_weighted_mean: shown.map(|shown| shown.mean),
        });
    }

    summaries
}
