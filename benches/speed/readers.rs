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
    let mut command = programs::gpulanes();
    command.args(["summary", "--json"]).arg(input.cached());
    let Measured { cost, stdout } = measure(&command);

    let summary: Value = serde_json::from_str(&stdout).unwrap();
    let gpu = &summary["gpus"][0];
    assert_eq!(gpu["kernel_count"], input.workload.kernel_count);
    assert_eq!(gpu["kernel_sum_ns"], input.workload.kernel_sum_ns());
    let launch_wait = &gpu["processes"][0]["launch_wait_median_ns"];
    assert!(launch_wait.is_number(), "the launch calls were read");

    cost
}

pub fn nsys_stats(input: &Input) -> Cost {
    let mut command = programs::nsys();
    command.args(["stats", "-q", "--report", "cuda_gpu_kern_sum"]);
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
