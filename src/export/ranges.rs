//! GPU time by range, as a table or a tree, for a terminal or as CSV.

use rustc_hash::FxHashMap;

use super::table::{csv_table, number_cell, text_cell, text_table};
use crate::analysis::{
    Analysis, Grouping, LaunchTree, NodeId, ProgramId, RangeBreakdown, RangeProfile, RangeRow,
    WorkTotals,
};
use crate::model::Ns;
use crate::text::{count, duration, percent};

/// The tree leaves out what has under this fraction of its program's time.
const SMALLEST_BRANCH_DIVISOR: Ns = 200;

const TEXT_HEADER: [&str; 9] = [
    "GPU time", "Share", "Direct", "Kernels", "Count", "CPU time", "Kind", "Process", "Range",
];

const IDENTITY_HEADER: [&str; 4] = ["pid", "process", "name", "kind"];

const FIGURES_HEADER: [&str; 13] = [
    "count",
    "cpu_ns",
    "kernel_count",
    "kernel_sum_ns",
    "any_thread_kernel_count",
    "any_thread_kernel_sum_ns",
    "graph_count",
    "graph_sum_ns",
    "copy_count",
    "copy_sum_ns",
    "gpu_ns",
    "direct_gpu_ns",
    "cpu_covered_ns",
];

/// The breakdowns of all rows, by the program that they are of.
pub type Breakdowns = Vec<(ProgramId, Vec<RangeBreakdown>)>;

pub fn ranges_text(analysis: &Analysis, profile: &RangeProfile) -> String {
    let mut rows = Vec::new();
    for row in &profile.rows {
        rows.push(vec![
            duration(row.total.time()),
            percent(row.total.time(), profile.time_of(row.program)),
            duration(row.direct.time()),
            count(row.total.kernels.count),
            count(row.count),
            duration(row.cpu_covered),
            row.kind.key().into(),
            analysis.program_title(row.program),
            row.name.clone(),
        ]);
    }

    text_table(&TEXT_HEADER, 0..6, rows)
        + "\nGPU time is that of the kernels, graphs and copies that a range launched. Direct is \
           the part that no range within it launched.\n"
}

pub fn ranges_csv(analysis: &Analysis, rows: &[RangeRow]) -> csv::Result<Vec<u8>> {
    let mut lines = Vec::new();
    for row in rows {
        let own = row.on_thread;

        let mut cells = identity_cells(analysis, row);
        cells.extend([row.count.to_string(), row.cpu_sum.to_string()]);
        for tally in [
            own.kernels,
            row.on_any_thread.kernels,
            own.graphs,
            own.copies,
        ] {
            cells.extend([tally.count.to_string(), tally.sum.to_string()]);
        }
        for time in [row.total.time(), row.direct.time(), row.cpu_covered] {
            cells.push(time.to_string());
        }
        lines.push(cells);
    }

    csv_table(&[&IDENTITY_HEADER[..], &FIGURES_HEADER].concat(), lines)
}

fn identity_cells(analysis: &Analysis, row: &RangeRow) -> Vec<String> {
    let process = analysis.process(analysis.programs[row.program].places[0]);
    vec![
        number_cell(process.pid),
        text_cell(process.name.as_deref().unwrap_or_default()),
        text_cell(&row.name),
        row.kind.key().into(),
    ]
}

/// One name with one combination of input shapes and types.
struct ShapesLine<'a> {
    row: &'a RangeRow,
    shapes: &'a str,
    types: &'a str,
    count: u64,
    totals: WorkTotals,
}

/// The line with the most GPU time comes first. Ranges without shapes have none.
fn shapes_lines<'a>(profile: &'a RangeProfile, breakdowns: &'a Breakdowns) -> Vec<ShapesLine<'a>> {
    let rows = profile.rows.iter();
    let rows: FxHashMap<_, _> = rows.map(|row| ((row.program, row.group), row)).collect();

    let mut lines = Vec::new();
    for (program, of_program) in breakdowns {
        for breakdown in of_program {
            for part in &breakdown.by_inputs {
                let Some(shapes) = &part.inputs.shapes else {
                    continue;
                };
                lines.push(ShapesLine {
                    row: rows[&(*program, breakdown.group)],
                    shapes,
                    types: part.inputs.types.as_deref().unwrap_or_default(),
                    count: part.count,
                    totals: part.totals,
                });
            }
        }
    }

    lines.sort_by_key(|line| -line.totals.time());
    lines
}

pub fn shapes_text(analysis: &Analysis, profile: &RangeProfile, breakdowns: &Breakdowns) -> String {
    let header = [
        "GPU time",
        "Kernels",
        "Count",
        "Process",
        "Range",
        "Input shapes and types",
    ];

    let mut rows = Vec::new();
    for line in shapes_lines(profile, breakdowns) {
        rows.push(vec![
            duration(line.totals.time()),
            count(line.totals.kernels.count),
            count(line.count),
            analysis.program_title(line.row.program),
            line.row.name.clone(),
            format!("{} {}", line.shapes, line.types),
        ]);
    }
    text_table(&header, 0..3, rows)
}

pub fn shapes_csv(
    analysis: &Analysis,
    profile: &RangeProfile,
    breakdowns: &Breakdowns,
) -> csv::Result<Vec<u8>> {
    let figures = ["shapes", "types", "count", "kernel_count", "gpu_ns"];

    let mut rows = Vec::new();
    for line in shapes_lines(profile, breakdowns) {
        let mut cells = identity_cells(analysis, line.row);
        cells.extend([
            text_cell(line.shapes),
            text_cell(line.types),
            line.count.to_string(),
            line.totals.kernels.count.to_string(),
            line.totals.time().to_string(),
        ]);
        rows.push(cells);
    }
    csv_table(&[&IDENTITY_HEADER[..], &figures].concat(), rows)
}

pub fn tree_text(analysis: &Analysis, profile: &RangeProfile, grouping: Grouping) -> String {
    let mut rows = Vec::new();
    for tree in &profile.trees {
        let whole = tree.whole_time;

        for (id, depth) in branches_in_order(tree, whole / SMALLEST_BRANCH_DIVISOR) {
            let node = &tree.nodes[id];
            let title = analysis.node_title(tree.program, grouping, node.label);
            rows.push(vec![
                duration(node.totals.time()),
                percent(node.totals.time(), whole),
                count(node.totals.kernels.count),
                format!("{}{title}", "· ".repeat(depth)),
            ]);
        }
    }

    text_table(&["GPU time", "Share", "Kernels", "Launched in"], 0..3, rows)
        + "\nBranches with under 0.5 % of the time are left out.\n"
}

/// Each node with its depth, and after it the nodes below it.
fn branches_in_order(tree: &LaunchTree, least_time: Ns) -> Vec<(NodeId, usize)> {
    let mut listed = Vec::new();
    let mut pending = vec![(NodeId::FIRST, 0)];

    while let Some((id, depth)) = pending.pop() {
        listed.push((id, depth));
        for &child in tree.nodes[id].children.iter().rev() {
            if tree.nodes[child].totals.time() >= least_time {
                pending.push((child, depth + 1));
            }
        }
    }
    listed
}
