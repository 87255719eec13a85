//! One GPU's part of the summary for a terminal: sentences, then its processes and counters.

use std::collections::BTreeMap;

use super::table::text_table;
use crate::analysis::{GpuStatistics, Pair, ProcessStatistics, Sharing, Slowdown, Verdict};
use crate::harmonize::{Gpu, Process, ProcessId, Server, Timeline};
use crate::model::{Evidence, Span};
use crate::scene::server_text;
use crate::text::{count, counted, duration, fine_duration, listed, percent, printable, quantity};

/// `--json` has all the pairs.
const MOST_PAIRS: usize = 10;
/// The window has all the clues.
const MOST_CLUE_LINES: usize = 6;

const PROCESSES_HEADER: [&str; 8] = [
    "Process",
    "Pid",
    "Kernels",
    "Busy",
    "Alone",
    "Copies",
    "Copy time",
    "MPS",
];
const COUNTERS_HEADER: [&str; 5] = ["Counter", "Samples", "Min", "Mean over time", "Max"];
const UNKNOWN: &str = "-";

pub fn gpu_text(timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) -> String {
    let mut text = String::new();

    push_line(&mut text, &format!("{}  {}", gpu.title, gpu.description()));
    for sentence in sentences(timeline, gpu, statistics) {
        push_line(&mut text, &format!("  {sentence}"));
    }

    if !gpu.processes.is_empty() {
        text.push('\n');
        text += &processes_table(gpu, statistics);
    }
    if !gpu.counters.is_empty() {
        text.push('\n');
        text += &counters_table(timeline, gpu, statistics);
    }

    text
}

/// A line with nothing to say is left out.
fn push_line(text: &mut String, line: &str) {
    let line = line.trim_end();
    if !line.is_empty() {
        text.push_str(&printable(line));
        text.push('\n');
    }
}

fn sentences(timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) -> Vec<String> {
    let sharing = &statistics.sharing;
    let mut lines = vec![verdict_line(sharing), sharing.reason.to_string()];

    if statistics.span.is_some() {
        lines.extend(busy_lines(statistics));
    }
    lines.push(longest_spans_line(statistics));
    if statistics.copying > 0 && statistics.busy > 0 {
        lines.push(copy_overlap_line(statistics));
    }

    // The verdict has said all about a single pair.
    if sharing.pairs.len() > 1 {
        for pair in sharing.pairs.iter().take(MOST_PAIRS) {
            lines.push(pair_line(gpu, pair));
        }
    }
    if sharing.pairs.len() > MOST_PAIRS {
        let others = counted(sharing.pairs.len() - MOST_PAIRS, "more pair");
        lines.push(format!("--json lists {others}."));
    }

    for (id, process) in gpu.processes.iter_enumerated() {
        let remarks = process_remarks(gpu, id, statistics);
        if !remarks.is_empty() {
            lines.push(format!("{}: {}.", process.title, remarks.join("; ")));
        }
    }

    for &server in &gpu.servers {
        lines.push(server_line(&timeline.servers[server]));
    }
    lines.extend(mps_clue_lines(gpu));

    lines
}

fn verdict_line(sharing: &Sharing) -> String {
    let headline = &sharing.headline;

    match sharing.verdict {
        Verdict::None => headline.to_string(),
        Verdict::Unknown if !sharing.is_mixed => format!("Sharing: unknown. {headline}"),
        _ => format!("Sharing: {}. {headline}", sharing.text()),
    }
}

fn busy_lines(statistics: &GpuStatistics) -> Vec<String> {
    let kernels = statistics.total(|process| process.kernels);
    let graphs = statistics.total(|process| process.graphs);
    let whole = statistics.whole.duration();

    let mut lines = vec![format!(
        "Busy for {}{} of {} ({}); {}, whose durations sum to {}.",
        statistics.bound_of_time(),
        duration(statistics.busy),
        duration(whole),
        percent(statistics.busy, whole),
        counted(kernels.count, "kernel"),
        duration(kernels.sum)
    )];

    if graphs.count > 0 {
        let count = counted(graphs.count, "whole graph");
        let sum = duration(graphs.sum);
        lines.push(format!(
            "Time busy also covers {count}, whose durations sum to {sum}."
        ));
    }
    lines
}

fn longest_spans_line(statistics: &GpuStatistics) -> String {
    let mut sentences = Vec::new();

    if let Some(overlap) = statistics.longest_overlap {
        sentences.push(longest_sentence("overlap", overlap));
    }
    if let Some(gap) = statistics.idle.longest
        && statistics.span.is_some()
    {
        sentences.push(longest_sentence(statistics.gap_noun(), gap));
        if statistics.lacks_copies {
            sentences.push(GpuStatistics::UNKNOWN_COPIES.into());
        }
    }

    sentences.join(" ")
}

fn longest_sentence(noun: &str, span: Span) -> String {
    let length = duration(span.duration());
    let start = fine_duration(span.start);
    format!("The longest {noun} is {length}, at {start}.")
}

fn copy_overlap_line(statistics: &GpuStatistics) -> String {
    let share = percent(statistics.copy_overlap, statistics.copying);
    let copying = duration(statistics.copying);
    format!("Kernels ran during {share} of the {copying} with a copy or memset in flight.")
}

fn pair_line(gpu: &Gpu, pair: &Pair) -> String {
    let [first, second] = pair.overlap.pair.map(|id| &gpu.processes[id].title);
    let overlap = duration(pair.overlap.total);
    let verdict = pair.verdict.label();
    let evidence = pair.evidence.label_on(&gpu.info);

    let mut line = format!("{first} and {second}: {overlap} of overlap, {verdict} ({evidence})");
    if pair.verdict == Verdict::Concurrent && !gpu.turn_tracks.is_empty() {
        line += " only in their server's turns";
    }
    line
}

/// What is known of a process beyond its row in the table.
fn process_remarks(gpu: &Gpu, id: ProcessId, statistics: &GpuStatistics) -> Vec<String> {
    let totals = &statistics.processes[id];
    let mut remarks = Vec::new();

    if totals.streams.overlap > 0 {
        let overlap = duration(totals.streams.overlap);
        remarks.push(format!("its streams overlap for {overlap}"));
    }

    if totals.communication > 0 {
        let exposed = duration(totals.exposed_communication);
        let communication = duration(totals.communication);
        remarks.push(format!(
            "{exposed} of its {communication} of communication is exposed"
        ));
    }

    let held = statistics.sharing.untraced.held_by(id);
    if held > 0 {
        remarks.push(format!("not traced; held the GPU for {}", duration(held)));
    }
    if let Some(time) = totals.switched_out {
        remarks.push(format!("switched out for {}", duration(time)));
    }
    if let Some(waits) = totals.waits {
        let wait = duration(waits.median_wait);
        remarks.push(format!("median launch wait {wait}"));
    }

    if let Some(demand) = totals.demand
        && gpu.processes[id].sm_ceiling(&gpu.info).is_some()
    {
        let held = demand.held_text(totals.busy);
        let limit = match gpu.processes[id].membership.client() {
            Some(client) if client.partition.is_some() => "partition",
            _ => "cap",
        };
        remarks.push(format!("held by its {limit} for an estimated {held}"));
    }
    if let Some(Slowdown { neighbour, ratio }) = totals.slowdown {
        let neighbour = &gpu.processes[neighbour].title;
        remarks.push(format!(
            "median kernel {ratio:.2}× as long beside {neighbour}"
        ));
    }

    remarks
}

fn server_line(server: &Server) -> String {
    let pids: Vec<String> = server.client_pids.iter().map(u32::to_string).collect();

    if pids.is_empty() {
        server_text(server)
    } else {
        format!("{}: {}", server_text(server), pids.join(", "))
    }
}

/// Why processes are taken for MPS clients, where no file says so.
///
/// Processes with the same clues share a line.
fn mps_clue_lines(gpu: &Gpu) -> Vec<String> {
    let mut titles_by_clues = BTreeMap::<Vec<String>, Vec<&str>>::new();
    for process in &gpu.processes {
        if let Some(client) = process.membership.client()
            && client.evidence == Evidence::Inferred
        {
            let clues = client.reasons.iter().map(ToString::to_string).collect();
            titles_by_clues
                .entry(clues)
                .or_default()
                .push(&process.title);
        }
    }

    let mut lines = Vec::new();
    for (clues, titles) in titles_by_clues.iter().take(MOST_CLUE_LINES) {
        let titles = listed(titles);
        lines.push(format!("Clues to MPS for {titles}: {}", clues.join(" ")));
    }
    lines
}

fn processes_table(gpu: &Gpu, statistics: &GpuStatistics) -> String {
    let mut rows = Vec::new();

    for (process, totals) in gpu.processes.iter().zip(&statistics.processes) {
        let name = process.with_task(process.name.as_deref().unwrap_or(UNKNOWN));
        let pid = process.pid.map_or(UNKNOWN.into(), |pid| pid.to_string());

        let mut cells = vec![name, pid];
        cells.extend(work_cells(process, totals));
        cells.push(membership_cell(gpu, process));
        rows.push(cells);
    }

    text_table(&PROCESSES_HEADER, 1..7, rows)
}

fn work_cells(process: &Process, totals: &ProcessStatistics) -> [String; 5] {
    if process.gpu_bounds.is_none() {
        return [UNKNOWN; 5].map(String::from);
    }

    let [copy_count, copy_time] = if totals.lacks_copies {
        [UNKNOWN; 2].map(String::from)
    } else {
        [count(totals.copies.count), duration(totals.copies.sum)]
    };

    [
        count(totals.kernels.count),
        duration(totals.busy),
        duration(totals.alone),
        copy_count,
        copy_time,
    ]
}

fn membership_cell(gpu: &Gpu, process: &Process) -> String {
    let Some(mut cell) = process.membership.text(&gpu.info) else {
        return UNKNOWN.into();
    };

    if let Some(client) = process.membership.client()
        && let Some(connection) = client.connection_text()
    {
        cell += &format!(" · {connection}");
    }
    cell
}

fn counters_table(timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) -> String {
    let mut rows = Vec::new();

    for (&counter, totals) in gpu.counters.iter().zip(&statistics.counters) {
        let info = &timeline.counter(counter).info;

        let mut cells = vec![info.name.clone()];
        match totals.shown {
            Some(shown) => cells.extend([
                count(shown.samples),
                quantity(shown.min, &info.unit),
                quantity(shown.mean, &info.unit),
                quantity(shown.max, &info.unit),
            ]),
            None => cells.extend(["0", UNKNOWN, UNKNOWN, UNKNOWN].map(String::from)),
        }
        rows.push(cells);
    }

    text_table(&COUNTERS_HEADER, 1..5, rows)
}
