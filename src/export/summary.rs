//! The summary for a terminal.

use std::collections::BTreeMap;

use super::table;
use crate::analysis::{Analysis, GpuStatistics, Insight, Verdict, findings, statistics};
use crate::harmonize::{Gpu, Timeline};
use crate::model::text::{
    count, counted, duration, exact_duration, listed, percent, printable, quantity,
};
use crate::model::{Evidence, Span};
use crate::scene::server_text;

/// `--json` has them all.
const MOST_PAIRS: usize = 10;
/// The window has them all.
const MOST_CLUES: usize = 6;

pub fn summary_text(analysis: &Analysis, window: Span) -> String {
    let (timeline, statistics) = (&analysis.timeline, &statistics(analysis, window));
    let sources = timeline.sources.values().map(|placed| {
        let start = exact_duration(placed.start());
        vec![
            placed.source.path.to_string_lossy().into_owned(),
            placed.source.format.clone(),
            start,
            placed.alignment.description(),
        ]
    });
    let mut blocks = vec![format!(
        "{}{}\n{}",
        timeline
            .simulation_notice()
            .map_or(String::new(), |notice| format!("{notice}\n\n")),
        timeline.alignment_text(),
        table(&["File", "Format", "Starts at", "Aligned"], 2..3, sources)
    )];
    blocks.extend(
        timeline
            .gpus
            .iter()
            .zip(statistics)
            .map(|(gpu, statistics)| gpu_text(timeline, gpu, statistics)),
    );
    let found = findings(analysis, statistics, window);
    let describe = |insight: &Insight| {
        let [title, detail, step] =
            [&insight.title, &insight.detail, &insight.next_step].map(|text| printable(text));
        format!(
            "  {title} [{}]\n    {detail}\n    Next: {step}\n",
            insight.kind
        )
    };
    blocks.extend((!found.is_empty()).then(|| {
        format!(
            "Findings\n{}",
            found.iter().map(describe).collect::<String>()
        )
    }));
    let off: Vec<_> = timeline
        .sources
        .values()
        .flat_map(|placed| &placed.source.observed.series_off)
        .collect();
    if !off.is_empty() {
        let lines: std::collections::BTreeSet<_> = off
            .iter()
            .map(|line| format!("  {}\n", printable(line)))
            .collect();
        blocks.push(format!(
            "Not sampled\n{}",
            lines.into_iter().collect::<String>()
        ));
    }
    blocks.join("\n")
}

fn gpu_text(timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) -> String {
    let sharing = &statistics.sharing;
    let mut lines = vec![format!("{}  {}", gpu.title, gpu.description())];
    let verdict = if sharing.verdict == Verdict::None {
        String::new()
    } else {
        format!("Sharing: {}. ", sharing.text())
    };
    lines.extend([
        format!("  {verdict}{}", sharing.headline),
        format!("  {}", sharing.reason),
    ]);
    if statistics.span.is_some() {
        let kernels = statistics.total(|process| process.kernels);
        let graphs = statistics.total(|process| process.graphs);
        let whole = statistics.whole.duration();
        lines.push(format!(
            "  Busy for {}{} of {} ({}); {}, whose durations sum to {}.",
            statistics.bound_of_time(),
            duration(statistics.busy),
            duration(whole),
            percent(statistics.busy, whole),
            counted(kernels.count, "kernel"),
            duration(kernels.sum)
        ));
        if graphs.count > 0 {
            let count = counted(graphs.count, "whole graph");
            lines.push(format!(
                "  Time busy also covers {count}, whose durations sum to {}.",
                duration(graphs.sum)
            ));
        }
    }
    let longest = [
        ("overlap", statistics.longest_overlap),
        (
            "idle gap",
            statistics
                .idle
                .longest
                .filter(|_| statistics.span.is_some()),
        ),
    ];
    let longest = longest.into_iter().filter_map(|(name, span)| {
        Some(format!(
            "The longest {name} is {}, at {}.",
            duration(span?.duration()),
            exact_duration(span?.start)
        ))
    });
    lines.push(format!("  {}", longest.collect::<Vec<_>>().join(" ")));
    if statistics.copying > 0 && statistics.busy > 0 {
        lines.push(format!(
            "  Kernels ran during {} of the {} with a copy or memset in flight.",
            percent(statistics.copy_overlap, statistics.copying),
            duration(statistics.copying)
        ));
    }
    for pair in sharing
        .pairs
        .iter()
        .take(MOST_PAIRS)
        .filter(|_| sharing.pairs.len() > 1)
    {
        let [a, b] = pair
            .overlap
            .pair
            .map(|process| &gpu.processes[process].title);
        let has_switched_server =
            pair.verdict == Verdict::Concurrent && !gpu.residencies.is_empty();
        let condition = if has_switched_server {
            " only in their server's turns"
        } else {
            ""
        };
        lines.push(format!(
            "  {a} and {b}: {} of overlap, {} ({}){condition}",
            duration(pair.overlap.total),
            pair.verdict.label(),
            pair.evidence.label()
        ));
    }
    for (index, (process, totals)) in gpu.processes.iter().zip(&statistics.processes).enumerate() {
        let parts = [
            (totals.streams.overlap > 0).then(|| {
                format!(
                    "its streams overlap for {}",
                    duration(totals.streams.overlap)
                )
            }),
            Some(sharing.untraced.held_by(index))
                .filter(|&held| held > 0)
                .map(|held| format!("not traced; held the GPU for {}", duration(held))),
            totals
                .switched_out
                .map(|time| format!("switched out for {}", duration(time))),
            totals
                .waits
                .map(|waits| format!("median launch wait {}", duration(waits.median_wait))),
            totals
                .demand
                .filter(|_| process.sm_ceiling(&gpu.info).is_some())
                .map(|demand| {
                    format!(
                        "held by its cap for an estimated {}",
                        demand.held_text(totals.busy)
                    )
                }),
            totals.slowdown.map(|(other, ratio)| {
                format!("{ratio:.2}× as slow beside {}", gpu.processes[other].title)
            }),
        ];
        lines.extend(
            parts
                .into_iter()
                .flatten()
                .reduce(|a, b| format!("{a}; {b}"))
                .map(|text| format!("  {}: {text}.", process.title)),
        );
    }
    for server in gpu.servers.iter().map(|&server| &timeline.servers[server]) {
        let pids: Vec<_> = server.client_pids.iter().map(u32::to_string).collect();
        lines.push(format!(
            "  {}{}{}",
            server_text(server),
            if pids.is_empty() { "" } else { ": " },
            pids.join(", ")
        ));
    }
    lines.extend(
        mps_clues(gpu)
            .into_iter()
            .take(MOST_CLUES)
            .map(|clue| format!("  {clue}")),
    );

    let mut text: String = lines
        .iter()
        .map(|line| line.trim_end())
        .filter(|line| !line.is_empty())
        .map(|line| format!("{}\n", printable(line)))
        .collect();
    if !gpu.processes.is_empty() {
        let rows = gpu
            .processes
            .iter()
            .zip(&statistics.processes)
            .map(|(process, totals)| {
                let figures = [
                    count(totals.kernels.count),
                    duration(totals.busy),
                    duration(totals.alone),
                    count(totals.copies.count),
                    duration(totals.copies.sum),
                ];
                let mut cells = vec![
                    process.name.clone().unwrap_or("-".into()),
                    process.pid.map_or("-".into(), |pid| pid.to_string()),
                ];
                cells.extend(figures.map(|figure| {
                    if process.gpu_bounds.is_some() {
                        figure
                    } else {
                        "-".into()
                    }
                }));
                let stay = process
                    .membership
                    .client()
                    .and_then(|client| client.stay_text())
                    .map_or(String::new(), |stay| format!(" · {stay}"));
                cells.push(
                    process
                        .membership
                        .text(&gpu.info)
                        .map_or("-".into(), |text| text + &stay),
                );
                cells
            });
        text += &format!(
            "\n{}",
            table(
                &[
                    "Process",
                    "Pid",
                    "Kernels",
                    "Busy",
                    "Alone",
                    "Copies",
                    "Copy time",
                    "MPS"
                ],
                1..7,
                rows
            )
        );
    }
    if !gpu.counters.is_empty() {
        let rows = gpu
            .counters
            .iter()
            .zip(&statistics.counters)
            .map(|(&id, totals)| {
                let info = &timeline.counter(id).info;
                let totals = totals.shown;
                let figures = totals.map_or(["-"; 3].map(String::from), |totals| {
                    [totals.min, totals.mean, totals.max].map(|value| quantity(value, &info.unit))
                });
                [
                    info.name.clone(),
                    count(totals.map_or(0, |totals| totals.samples)),
                ]
                .into_iter()
                .chain(figures)
                .collect()
            });
        text += &format!(
            "\n{}",
            table(
                &["Counter", "Samples", "Min", "Mean over time", "Max"],
                1..5,
                rows
            )
        );
    }
    text
}

/// Why processes are taken for MPS clients, where no file says so. Those with the same clues share a line.
fn mps_clues(gpu: &Gpu) -> Vec<String> {
    let mut titles_by_clues = BTreeMap::<_, Vec<&str>>::new();
    for process in &gpu.processes {
        if let Some(client) = process
            .membership
            .client()
            .filter(|client| client.evidence == Evidence::Inferred)
        {
            titles_by_clues
                .entry(&client.reasons)
                .or_default()
                .push(&process.title);
        }
    }

    let mut lines = Vec::new();
    for (clues, titles) in titles_by_clues {
        lines.push(format!(
            "Clues to MPS for {}: {}",
            listed(&titles),
            clues.join(" ")
        ));
    }
    lines
}
