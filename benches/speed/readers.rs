//! What it costs each program to read an input. Answers are checked, so that no program is fast by
//! skipping work.

use std::process::Command;

use serde_json::Value;

use crate::inputs::Input;
use crate::measure::{Cost, Measured, measure};
use crate::programs;

// Columns of nsys's report `cuda_gpu_kern_sum`.
const TOTAL_TIME_COLUMN: usize = 1;
const INSTANCES_COLUMN: usize = 2;

pub fn summary(input: &Input) -> Cost {
    let (cost, summary) = checked_summary(input);

    let launch_wait = &summary["gpus"][0]["processes"][0]["launch_wait_median_ns"];
    assert!(launch_wait.is_number(), "the launch calls were read");
    cost
}

/// Its totals are those of the generator.
pub fn checked_summary(input: &Input) -> (Cost, Value) {
    let mut command = programs::gpulanes();
    command.args(["summary", "--json"]).arg(input.cached());
    let Measured { cost, stdout } = measure(&command);

    let summary: Value = serde_json::from_str(&stdout).unwrap();
    let gpu = &summary["gpus"][0];
    assert_eq!(gpu["kernel_count"], input.workload.kernel_count);
    assert_eq!(gpu["kernel_sum_ns"], input.workload.kernel_sum_ns());

    (cost, summary)
}

pub fn render(input: &Input) -> Cost {
    let folder = tempfile::tempdir().unwrap();
    let mut command = programs::gpulanes();
    command.arg("render").arg(input.cached());
    command.arg("-o").arg(folder.path().join("figure.svg"));
    measure(&command).cost
}

pub fn nsys_stats(input: &Input) -> Cost {
    let mut command = programs::nsys();
    command.args(["stats", "-q", "--report", "cuda_gpu_kern_sum"]);
    // Otherwise it would use the export that it made of a report the last time.
    if input.path().extension().is_some_and(|it| it == "nsys-rep") {
        command.arg("--force-export=true");
    }
    command.args(["--format", "csv"]).arg(input.cached());
    let Measured { cost, stdout } = measure(&command);

    let kernel_count = column_sum(&stdout, INSTANCES_COLUMN);
    let kernel_sum_ns = column_sum(&stdout, TOTAL_TIME_COLUMN);
    assert_eq!(kernel_count, input.workload.kernel_count as i64, "{stdout}");
    assert_eq!(kernel_sum_ns, input.workload.kernel_sum_ns(), "{stdout}");

    cost
}

/// Lines with no number in that column, such as the header, are passed over.
fn column_sum(csv: &str, column: usize) -> i64 {
    let cells = csv.lines().filter_map(|line| line.split(',').nth(column));
    cells.filter_map(|cell| cell.parse::<i64>().ok()).sum()
}

pub fn perfetto(input: &Input) -> Cost {
    let mut command = programs::perfetto();
    command.arg(input.cached());
    command.arg("select count(*) || ' kernels' from slice where category = 'kernel'");
    let Measured { cost, stdout } = measure(&command);

    let expected = format!("{} kernels", input.workload.kernel_count);
    assert!(stdout.contains(&expected), "{stdout}");

    cost
}

/// Only unpacks the input.
pub fn gunzip(input: &Input) -> Cost {
    let mut command = Command::new("sh");
    command.args(["-c", r#"exec gzip -dc "$0" >/dev/null"#]);
    command.arg(input.cached());
    measure(&command).cost
}
