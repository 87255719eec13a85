//! Findings from kernels, their launches and the GPU's clocks.

use super::{Finding, Subject};
use crate::analysis::distribution::is_at_least;
use crate::analysis::{ProcessStatistics, Verdict};
use crate::harmonize::Process;
use crate::harmonize::ProcessId;
use crate::model::{CounterKind, Evidence, Intervals, Ns, Span};
use crate::text::{counted, duration, percent, quantity};

const HELD_PERCENT: Ns = 20;
const FILLED_PERCENT: Ns = 70;
const FEWEST_FILLING_KERNELS: u64 = 20;
const FEWEST_STARVED_GAPS: u64 = 50;
/// Shorter gaps are the cost of launching, and longer ones the program's own work.
const LAUNCH_SIZED_GAP: Ns = 100_000;
const TURN_TAKING_PERCENT: Ns = 20;
const FEWEST_TURNS: usize = 20;
const SMALL_PERCENT: Ns = 50;
const THROTTLED_PERCENT: f64 = 5.0;
const FEWEST_THROTTLED_SAMPLES: f64 = 3.0;

pub(super) fn held_by_cap(subject: &Subject) -> Vec<Finding> {
    let rule = |(index, process, totals): (ProcessId, &Process, &ProcessStatistics)| {
        let (ceiling, client) = (
            process.sm_ceiling(&subject.gpu.info)?,
            process.membership.client()?,
        );
        let held = totals
            .demand
            .filter(|demand| is_at_least(demand.held, HELD_PERCENT, totals.busy))?
            .held;
        let is_guess = client.evidence == Evidence::Inferred
            || client
                .cap
                .is_some_and(|cap| cap.evidence == Evidence::Inferred);
        let (limit, step) = match client.cap {
            Some(_) => (
                "cap",
                "Raise its CUDA_MPS_ACTIVE_THREAD_PERCENTAGE, unless the cap is there to protect the others.",
            ),
            None => (
                "partition",
                "Give it a larger partition, unless the limit is there to protect the others.",
            ),
        };
        let texts = [
            format!(
                "{} is {}held back by its {limit}",
                process.title,
                if is_guess { "likely " } else { "" }
            ),
            format!(
                "By an estimate from launch shapes, its kernels could fill more than its {ceiling} SMs for {}{} of its busy time.",
                if totals.demand?.estimated < totals.busy {
                    "at least "
                } else {
                    ""
                },
                percent(held, totals.busy)
            ),
            step.into(),
        ];
        Some(
            subject.finding(
                "held-by-cap",
                Some(index),
                subject.activity.demand[index]
                    .held
                    .longest(subject.window)?,
                texts,
            ),
        )
    };
    subject.processes().filter_map(rule).collect()
}

pub(super) fn no_room(subject: &Subject) -> Option<Finding> {
    let (traced, sm_count, activity) = (
        subject.statistics.traced(),
        subject.gpu.info.sm_count?,
        subject.activity,
    );
    let fill_time = |totals: &ProcessStatistics| totals.demand.map_or(0, |demand| demand.filling);
    let fillers: Vec<_> = subject
        .processes()
        .filter(|(_, process, totals)| {
            process.sm_ceiling(&subject.gpu.info).is_none()
                && totals.kernels.count >= FEWEST_FILLING_KERNELS
                && is_at_least(fill_time(totals), FILLED_PERCENT, totals.busy)
        })
        .collect();
    if !is_at_least(
        fillers
            .iter()
            .map(|(.., totals)| fill_time(totals))
            .fold(0, Ns::saturating_add),
        FILLED_PERCENT,
        traced,
    ) {
        return None;
    }
    let union = |parts: Vec<Intervals>| Intervals::any_of(&parts);
    let filling = |index: ProcessId| activity.demand[index].filling(subject.window, sm_count);
    let mut full = union(
        fillers
            .iter()
            .map(|&(index, ..)| filling(index).without(&activity.switched_out[index]))
            .collect(),
    );
    if !subject.statistics.sharing.is_all_together() {
        // A bar fills nothing while it is switched out, which it may be whenever a smaller kernel is in flight.
        let smaller = |index: ProcessId| {
            activity.processes[index]
                .without(&filling(index))
                .without(&activity.switched_out[index])
        };
        full = full.without(&union(activity.processes.keys().map(smaller).collect()));
    }
    let most = fillers.iter().map(|(.., totals)| fill_time(totals)).max()?;
    let fillers: Vec<_> = fillers
        .into_iter()
        .filter(|(.., totals)| fill_time(totals) >= most / 10)
        .collect();
    let (title, whose, process) = match fillers[..] {
        [(index, only, _)] => (
            format!("{} already fills the GPU", only.title),
            "its",
            Some(index),
        ),
        [(_, a, _), (_, b, _)] => (
            format!("{} and {} each fill the GPU alone", a.title, b.title),
            "their",
            None,
        ),
        _ => (
            format!("{} processes each fill the GPU alone", fillers.len()),
            "their",
            None,
        ),
    };
    let detail = format!(
        "By an estimate from launch shapes, {whose} kernels can take all {sm_count} SMs for {} of the time, so MPS has little room to run anything beside them.",
        percent(full.total(), traced)
    );
    let step = "Expect little more throughput from sharing this GPU. Use caps if a process needs low latency.".into();
    let span = full
        .longest(subject.window)
        .filter(|_| is_at_least(full.total(), FILLED_PERCENT, traced))?;
    Some(subject.finding("no-room", process, span, [title, detail, step]))
}

pub(super) fn launch_bound(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, process, totals) in subject
        .processes()
        .filter(|(_, process, _)| !process.is_mixed)
    {
        let working = totals.busy + totals.copying - totals.copy_overlap;
        let Some(waits) = totals
            .waits
            .filter(|waits| waits.starved_gaps >= FEWEST_STARVED_GAPS && waits.starved > working)
        else {
            continue;
        };
        let step = if waits.median_gap < LAUNCH_SIZED_GAP {
            "Launch less often: fuse kernels, raise the batch size or use CUDA graphs. Tracing itself slows launches."
        } else {
            "Look at what its CPU does between launches, such as loading data or waiting for input."
        };
        let texts = [
            match 2 * subject.statistics.idle.total >= waits.starved {
                true => format!("The GPU waits for the CPU of {}", process.title),
                false => format!(
                    "{} waits for its own CPU, while others use the GPU",
                    process.title
                ),
            },
            format!(
                "In {} of typically {} it had launched nothing to run. That is {} in all, against {} of work on the GPU.",
                counted(waits.starved_gaps, "gap"),
                duration(waits.median_gap),
                duration(waits.starved),
                duration(working)
            ),
            step.into(),
        ];
        findings.extend(
            waits
                .longest_gap
                .map(|gap| subject.finding("launch-bound", Some(index), gap, texts)),
        );
    }
    findings
}

pub(super) fn mps_could_help(subject: &Subject) -> Vec<Finding> {
    let (processes, totals) = (&subject.gpu.processes, &subject.statistics.processes);
    // With a server there, `not-mps-client` says it better.
    let is_small_outsider = |index: ProcessId| {
        processes[index].membership.client().is_none()
            && !runs_beside_server(subject, &processes[index])
            && totals[index]
                .demand
                .is_some_and(|demand| is_at_least(demand.small, SMALL_PERCENT, totals[index].busy))
    };
    let pair = subject.statistics.sharing.pairs.iter().find(|pair| {
        let [a, b] = pair.overlap.pair;
        pair.verdict == Verdict::TimeSliced
            && is_small_outsider(a)
            && is_small_outsider(b)
            && is_at_least(
                pair.overlap.total,
                TURN_TAKING_PERCENT,
                totals[a].busy.min(totals[b].busy),
            )
    });
    let overlapping = pair.map(|pair| {
        (
            pair.overlap.pair,
            format!("for {}", duration(pair.overlap.total)),
            pair.overlap.longest,
        )
    });
    // Kernels much shorter than a turn are seldom cut by a switch, so their bars do not overlap.
    let alternating = || {
        let turns = |index: ProcessId| {
            subject.activity.resident[index]
                .touching(subject.window)
                .len()
        };
        let queues = |index: ProcessId| {
            totals[index].waits.is_none_or(|waits| {
                waits
                    .median_wait
                    .saturating_mul(totals[index].kernels.count as Ns)
                    > totals[index].busy
            })
        };
        let mut keen = processes.keys().filter(|&index| {
            turns(index) >= FEWEST_TURNS && is_small_outsider(index) && queues(index)
        });
        let a = keen.next()?;
        let both = |b: ProcessId| {
            Some(
                processes[a]
                    .gpu_bounds?
                    .clipped(processes[b].gpu_bounds?)
                    .clipped(subject.window),
            )
        };
        let (b, span) =
            keen.find_map(|b| Some((b, both(b).filter(|span| span.duration() > 0)?)))?;
        Some(([a, b], counted(turns(a) + turns(b), "time"), span))
    };
    let Some(([a, b], extent, span)) = overlapping.or_else(alternating) else {
        return Vec::new();
    };
    let slowdown = [a, b]
        .into_iter()
        .filter_map(|index| Some(totals[index].slowdown?.1))
        .reduce(f64::max);
    let cost = slowdown.map_or(String::new(), |ratio| {
        format!(" Kernels take up to {ratio:.2} times as long meanwhile.")
    });
    let (a, b) = (&processes[a].title, &processes[b].title);
    let detail = format!(
        "{a} and {b} take turns {extent}, though by an estimate their kernels mostly need at most half of the SMs.{cost}"
    );
    let next_step = "Run `nvidia-cuda-mps-control -d`, start both again as the same user, and compare the two runs.";
    let texts = [
        "MPS could let small kernels run together".into(),
        detail,
        next_step.into(),
    ];
    vec![subject.finding("mps-could-help", None, span, texts)]
}

fn runs_beside_server(subject: &Subject, process: &Process) -> bool {
    let Some(stay) = subject.stay_of(process) else {
        return false;
    };
    subject.gpu.servers.iter().any(|&server| {
        subject.timeline.servers[server]
            .lifetime
            .clipped(stay)
            .duration()
            > 0
    })
}

pub(super) fn throttled(subject: &Subject) -> Vec<Finding> {
    let all = subject
        .gpu
        .counters
        .iter()
        .zip(&subject.statistics.counters);
    let mut series: Vec<_> = all
        .filter_map(|(&id, totals)| Some((id, subject.timeline.counter(id), totals.taken?)))
        .filter(|(_, counter, totals)| {
            counter.info.kind == CounterKind::Throttle && totals.max > 0.0
        })
        .collect();
    let reasons: Vec<_> = series
        .iter()
        .filter_map(|(_, counter, _)| counter.info.name.split_once(": "))
        .map(|(_, reason)| reason)
        .collect();
    series.retain(|(_, counter, totals)| {
        !counter.info.name.contains(": ")
            && totals.mean >= THROTTLED_PERCENT
            && (totals.mean / 100.0 * totals.samples as f64).round() >= FEWEST_THROTTLED_SAMPLES
    });
    let finding = series.first().and_then(|&(id, counter, totals)| {
        let offset = subject.timeline.offset(id.source);
        let throttled = counter.holds.touching(subject.window.shifted(-offset)).filter(|&sample| counter.values[sample] > 0.0);
        let span = Span::hull_of(throttled.map(|sample| counter.holds.get(sample).shifted(offset)))?;
        let texts = [
            "The GPU's clocks were held down".into(),
            format!("It was throttled in {} of {} ({}).", quantity(totals.mean, "%"), counted(totals.samples, "sample"), reasons.join("; ")),
            "A kernel that is slow then may be so from clocks and not from sharing. `nvidia-smi -q -d PERFORMANCE,POWER,TEMPERATURE` shows the limits.".into(),
        ];
        Some(subject.finding("throttled", None, span, texts))
    });
    finding.into_iter().collect()
}
