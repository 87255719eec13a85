//! The result of a sweep, for a terminal or as CSV.

use super::sweep_plot::trade_off_plot;
use super::table::{csv_table, number_cell, text_cell, text_table};
use crate::analysis::{Basis, MeasuredRun, ProgramFigures, SettingFigures, SweepResult};
use crate::model::{Ns, command_letter};
use crate::store::run_name;
use crate::text::{duration, printable, quantity};

pub const SWEEP_TITLES: [&str; 11] = [
    "Setting",
    "Program",
    "Throughput",
    "vs alone",
    "Latency",
    "vs alone",
    "p99",
    "vs alone",
    "Total",
    "Stretch",
    "Runs",
];

const CSV_HEADER: [&str; 15] = [
    "run",
    "setting",
    "repeat",
    "program",
    "command",
    "cap_percent",
    "basis",
    "count",
    "per_second",
    "median_ns",
    "p99_ns",
    "start_ns",
    "end_ns",
    "not_counted",
    "simulated",
];

/// A row under [`SWEEP_TITLES`] for each program. The first also has the setting's own cells.
pub fn sweep_cells(result: &SweepResult, figures: &SettingFigures) -> Vec<Vec<String>> {
    let is_alone = figures.setting.is_alone();
    let mut rows = Vec::new();

    for program in &figures.programs {
        let mut row = vec![String::new()];
        row.extend(program_cells(result, program));
        row.resize(SWEEP_TITLES.len(), String::new());
        rows.push(row);
    }

    if let Some([setting, .., total, stretch, runs]) = rows.first_mut().map(Vec::as_mut_slice) {
        if is_alone {
            *setting = "Alone".into();
        } else {
            *setting = result.sweep.plan.setting_name(&figures.setting);
            *total = figures.total.ratio_text();
        }
        *stretch = duration(figures.stretch.mean as Ns);
        *runs = figures.total.count.to_string();
    }
    rows
}

fn program_cells(result: &SweepResult, program: &ProgramFigures) -> Vec<String> {
    let noun = result.basis_of(program.command).map_or("", Basis::noun);
    let mut cells = vec![
        result.sweep.plan.program_name(program.command),
        quantity(program.per_second.mean, &format!("{noun}s/s")),
        program.per_second.against_alone.ratio_text(),
    ];

    for latency in [Some(program.median), program.p99].into_iter().flatten() {
        cells.push(duration(latency.mean as Ns));
        cells.push(latency.against_alone.ratio_text());
    }
    cells
}

pub fn sweep_text(result: &SweepResult) -> String {
    let plan = &result.sweep.plan;
    let mut text = result.title() + "\n";
    for (command, line) in plan.commands.iter().enumerate() {
        let letter = command_letter(command);
        let method = result.method_text(command);
        text += &format!("  {letter}: {}\n     {method}\n", printable(line));
    }

    if !result.settings.is_empty() {
        let settings = result.settings.iter();
        let rows = settings.flat_map(|figures| sweep_cells(result, figures));
        let table = text_table(&SWEEP_TITLES, 2..SWEEP_TITLES.len(), rows.collect());
        text += &format!("\n{table}\n{}\n", SweepResult::LEGEND);
    }
    if result.shared_settings().next().is_some() {
        text += &format!("\n{}", trade_off_plot(result));
    }

    let mut notes = Vec::from_iter(result.unfinished_note());
    notes.extend(result.notes());
    for (title, sentences) in [
        ("Notes", notes),
        ("Recommendation", result.recommendation()),
    ] {
        if !sentences.is_empty() {
            text += &format!("\n{title}\n  {}\n", sentences.join("\n  "));
        }
    }
    text
}

/// A row for each command of each run, with its own figures and no means.
pub fn sweep_csv(result: &SweepResult) -> csv::Result<Vec<u8>> {
    let mut rows = Vec::new();
    for run in &result.runs {
        for command in result.sweep.plan.commands_in(&run.key.setting) {
            rows.push(csv_row(result, run, command));
        }
    }
    csv_table(&CSV_HEADER, rows)
}

fn csv_row(result: &SweepResult, run: &MeasuredRun, command: usize) -> Vec<String> {
    let plan = &result.sweep.plan;
    let figures = run.outcome.as_ref().ok();
    let speed = figures.and_then(|it| it.speeds.iter().find(|speed| speed.command == command));
    let rejection = run.outcome.as_ref().err().map(|it| it.text(plan));

    vec![
        run_name(&run.key),
        text_cell(&plan.setting_name(&run.key.setting)),
        run.key.repeat.to_string(),
        command_letter(command).to_string(),
        text_cell(&plan.commands[command]),
        number_cell(run.key.setting.cap_of(command)),
        number_cell(result.basis_of(command).map(Basis::key)),
        number_cell(speed.map(|speed| speed.latency.count)),
        number_cell(speed.map(|speed| speed.per_second)),
        number_cell(speed.map(|speed| speed.latency.median)),
        number_cell(speed.map(|speed| speed.latency.p99)),
        number_cell(figures.map(|figures| figures.stretch.start)),
        number_cell(figures.map(|figures| figures.stretch.end)),
        text_cell(&rejection.unwrap_or_default()),
        result.is_simulated.to_string(),
    ]
}
