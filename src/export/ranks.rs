//! Who waited for whom among the ranks of a job, for a terminal or as CSV.

use super::table::{csv_table, number_cell, text_cell, text_table};
use crate::analysis::{
    Analysis, Job, Lateness, RankTotals, StepLateness, clock_corrections, lateness,
};
use crate::model::Span;
use crate::text::{count, duration, printable};

pub const RANK_TITLES: [&str; 6] = [
    "Rank",
    "Collectives",
    "Transfer",
    "Waiting",
    "Came last",
    "Waited for",
];

pub const STEP_LATENESS_TITLES: [&str; 4] = ["Step", "Late rank", "Waited for", "All waits"];

const CSV_HEADER: [&str; 9] = [
    "gpu",
    "pid",
    "process",
    "rank",
    "collective_count",
    "transfer_ns",
    "waiting_ns",
    "late_count",
    "caused_waiting_ns",
];

/// The cells under [`RANK_TITLES`].
pub fn rank_cells(analysis: &Analysis, job: &Job, rank: usize, totals: &RankTotals) -> Vec<String> {
    vec![
        analysis.place_title(job.ranks[rank].place),
        count(totals.collective_count),
        duration(totals.transfer),
        duration(totals.waiting),
        count(totals.late_count),
        duration(totals.caused),
    ]
}

/// The cells under [`STEP_LATENESS_TITLES`].
pub fn step_lateness_cells(analysis: &Analysis, job: &Job, step: &StepLateness) -> Vec<String> {
    let steps = analysis
        .structure()
        .steps_of(job.ranks[step.counted_on].place);
    let title = steps.map(|steps| analysis.step_title(&steps.steps[step.step], step.step));

    vec![
        title.unwrap_or_default(),
        analysis.place_title(job.ranks[step.late_rank].place),
        duration(step.caused),
        duration(step.waiting),
    ]
}

pub fn ranks_text(analysis: &Analysis, range: Span) -> String {
    let mut blocks = Vec::new();
    for job in analysis.jobs() {
        let lateness = lateness(job, range);
        blocks.push(sentences(analysis, job, &lateness));

        let ranks = lateness.ranks.iter().enumerate();
        let rows = ranks.map(|(rank, totals)| rank_cells(analysis, job, rank, totals));
        blocks.push(text_table(&RANK_TITLES, 1..6, rows.collect()));

        if !lateness.steps.is_empty() {
            let steps = lateness.steps.iter();
            let rows = steps.map(|step| step_lateness_cells(analysis, job, step));
            blocks.push(text_table(&STEP_LATENESS_TITLES, 2..4, rows.collect()));
        }
    }
    blocks.join("\n")
}

fn sentences(analysis: &Analysis, job: &Job, lateness: &Lateness) -> String {
    let mut lines = vec![lateness.verdict(analysis, job)];
    lines.extend(rank_caveats(analysis, job));

    lines
        .iter()
        .map(|line| format!("{}\n", printable(line)))
        .collect()
}

/// What a reader has to know before blaming a rank.
pub fn rank_caveats(analysis: &Analysis, job: &Job) -> Vec<String> {
    let mut caveats = job.caveats();

    for correction in clock_corrections(&analysis.timeline, job) {
        if correction.is_significant() {
            let text = correction.text(&analysis.timeline);
            caveats.push(format!("{text} `--align-ranks` moves it there."));
        }
    }
    caveats
}

pub fn ranks_csv(analysis: &Analysis, range: Span) -> csv::Result<Vec<u8>> {
    let mut rows = Vec::new();
    for job in analysis.jobs() {
        for (rank, totals) in job.ranks.iter().zip(lateness(job, range).ranks) {
            let process = analysis.process(rank.place);
            rows.push(vec![
                text_cell(&analysis.timeline.gpus[rank.place.gpu].title),
                number_cell(process.pid),
                text_cell(process.name.as_deref().unwrap_or_default()),
                number_cell(rank.number),
                totals.collective_count.to_string(),
                totals.transfer.to_string(),
                totals.waiting.to_string(),
                totals.late_count.to_string(),
                totals.caused.to_string(),
            ]);
        }
    }
    csv_table(&CSV_HEADER, rows)
}
