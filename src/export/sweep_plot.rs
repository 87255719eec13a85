//! The trade-off of a sweep as a plot of characters: one program's throughput against the other's.

use crate::analysis::SweepResult;

/// The cells from 0 to the end of each axis. A character is about twice as tall as it is wide.
const COLUMNS: usize = 40;
const ROWS: usize = 12;

const MARKS: &str = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const SEVERAL_MARK: char = '*';
const EVEN_MARK: char = '·';

pub fn trade_off_plot(result: &SweepResult) -> String {
    let plan = &result.sweep.plan;
    let end = result.trade_off_end();
    let cell_of = |share: f64, cells: usize| {
        let cell = (share / end * cells as f64).round() as usize;
        cell.min(cells)
    };

    let mut grid = vec![[' '; COLUMNS + 1]; ROWS + 1];
    let other_count = (plan.commands.len() - 1) as f64;
    for (row, cells) in grid.iter_mut().enumerate() {
        let first = 1.0 - other_count * end * row as f64 / ROWS as f64;
        if first >= 0.0 {
            cells[cell_of(first, COLUMNS)] = EVEN_MARK;
        }
    }

    let mut legend = Vec::new();
    for (figures, mark) in result.shared_settings().zip(MARKS.chars().cycle()) {
        let [first, others] = figures.trade_off();
        let cell = &mut grid[cell_of(others, ROWS)][cell_of(first, COLUMNS)];
        let is_free = *cell == ' ' || *cell == EVEN_MARK;
        *cell = if is_free { mark } else { SEVERAL_MARK };

        let name = plan.setting_name(&figures.setting);
        legend.push(format!("{mark} {name} ({first:.2}, {others:.2})"));
    }
    if grid.iter().any(|cells| cells.contains(&SEVERAL_MARK)) {
        legend.push(format!("{SEVERAL_MARK} several of these"));
    }
    legend.push(format!("{EVEN_MARK} a total of 1.00×"));

    let [across, up] = plan.trade_off_axes();
    let body = with_axes(&grid, end, &legend);
    format!("Throughput against running alone: {across} across, {up} up\n{body}")
}

fn with_axes(grid: &[[char; COLUMNS + 1]], end: f64, legend: &[String]) -> String {
    let mut legend = legend.iter();
    let mut lines = Vec::new();

    for (row, cells) in grid.iter().enumerate().rev() {
        let axis = if row % (ROWS / 2) == 0 {
            format!("{:.2} ┤", end * row as f64 / ROWS as f64)
        } else {
            "│".into()
        };
        let cells = String::from_iter(cells);
        let entry = legend.next().map_or("", String::as_str);
        lines.push(format!("{axis:>8}{cells}   {entry}"));
    }

    let half = COLUMNS / 2;
    let rule = "─".repeat(half - 1);
    lines.push(format!("{:>8}┬{rule}┬{rule}┬", "└"));
    lines.push(format!("{:>11.2}{:>half$.2}{end:>half$.2}", 0.0, end / 2.0));
    lines.extend(legend.map(|entry| format!("  {entry}")));

    let mut text = String::new();
    for line in lines {
        text += line.trim_end();
        text.push('\n');
    }
    text
}
