//! `gpulanes compare`.

use std::collections::HashMap;
use std::process::Output;

use crate::fixtures::*;

const MS: i64 = 1_000_000;

type CsvRow = HashMap<String, String>;

/// A server that warms up and then handles 40 requests, each a kernel and as long a pause.
fn add_server(trace: &Nsys, pid: i64, first_request: i64, kernel_length: i64) {
    trace.ampere().process(pid, "serve");
    trace.kernel(pid, 7, "warm_up", 0, MS);

    for request in 0..40 {
        let start = first_request + request * 2 * kernel_length;
        let end = start + kernel_length;
        trace.kernel(pid, 7, "conv", start, end);
        trace.range(pid, &format!("request {request}"), start, end + 500);
    }
}

/// Writes `alone.sqlite` and `shared.sqlite`. They are runs on one GPU at one time of day, so that
/// merging them would show overlap.
pub fn write_runs(folder: &Folder) {
    let alone = folder.nsys("alone.sqlite");
    add_server(&alone, 2, 100 * MS, 2 * MS);

    let shared = folder.nsys("shared.sqlite");
    add_server(&shared, 3, 300 * MS, 3 * MS);
    shared.process(9, "train").kernel(9, 7, "gemm", 0, SECOND);
}

fn find_row<'a>(rows: &'a [CsvRow], name: &str, run: &str) -> &'a CsvRow {
    let is_wanted = |row: &&CsvRow| row["name"] == name && row["run"] == run;
    rows.iter().find(is_wanted).unwrap()
}

fn cells<'a>(rows: &'a [CsvRow], column: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[column].as_str()).collect()
}

#[test]
fn runs_are_matched_by_name_and_never_overlap_each_other() {
    let folder = Folder::new();
    write_runs(&folder);

    let command = "compare alone.sqlite shared.sqlite --csv --mps-cap 3=30 --mps-cap 9=70";
    let rows = csv_rows(&folder.stdout(command));

    let alone = find_row(&rows, "conv", "alone");
    assert_eq!(alone["verdict"], "single");
    assert_eq!(alone["median_ns"], "2000000");
    assert_eq!(alone["baseline"], "");
    assert_eq!(alone["median_ratio"], "");

    let shared = find_row(&rows, "conv", "shared");
    assert_eq!(shared["verdict"], "concurrent");
    assert_eq!(shared["cap_percent"], "30");
    assert_eq!(shared["cap_evidence"], "declared");
    assert_eq!(shared["grid"], "864x1x1");
    assert_eq!(shared["baseline"], "alone");
    assert_eq!(shared["median_ratio"], "1.5");

    let request = find_row(&rows, "request", "shared");
    assert_eq!(request["level"], "range");
    assert_eq!(request["count"], "40");
    assert_eq!(request["median_ns"], "3000500");

    let warm_up = find_row(&rows, "warm_up", "shared");
    assert_eq!(warm_up["baseline"], "alone");
    assert_eq!(warm_up["median_ratio"], "");
    assert_eq!(warm_up["rate_ratio"], "");

    assert_eq!(find_row(&rows, "gemm", "shared")["baseline"], "");
}

/// Compares the 24 ms from `marker` on, and draws `runs.svg`. The marker may have spaces in it.
fn compare_aligned_at(folder: &Folder, marker: &str) -> Output {
    let arguments = "compare alone.sqlite shared.sqlite --from 0s --to 24ms --csv -o runs.svg";

    let mut command = program();
    command.current_dir(folder.path(""));
    command.args(arguments.split(' '));
    command.args(["--align-at", marker]).output().unwrap()
}

#[test]
fn runs_line_up_at_a_range_and_the_figure_stacks_them() {
    let folder = Folder::new();
    write_runs(&folder);

    let output = compare_aligned_at(&folder, "request 0");

    let mut rows = csv_rows(std::str::from_utf8(&output.stdout).unwrap());
    rows.retain(|row| row["name"] == "conv");
    assert_eq!(cells(&rows, "count"), ["6", "4"]);

    let figure = std::fs::read_to_string(folder.path("runs.svg")).unwrap();
    let wanted = ["alone · GPU 0", "shared · GPU 0", "separate runs"];
    assert_has(&[figure], &wanted);
}

#[test]
fn runs_cannot_line_up_at_a_range_that_they_lack() {
    let folder = Folder::new();
    write_runs(&folder);

    let output = compare_aligned_at(&folder, "missing");

    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(stderr.contains("no range called \"missing\""), "{stderr}");
}

#[test]
fn one_run_is_no_comparison() {
    let folder = Folder::new();
    write_runs(&folder);

    let complaint = folder.complaint("compare alone.sqlite", 2);

    assert_has(&[complaint], &["two or more runs"]);
}

/// Processes that are all called "python", each with a kernel of its own on two GPUs.
fn add_namesakes(trace: &Nsys, pids: &[i64]) {
    for &pid in pids {
        let kernel_name = format!("k{pid}");
        for step in 1..=40 {
            let start = step * 10 * MS;
            trace
                .process(pid, "python")
                .kernel(pid, 7, &kernel_name, start, start + pid * MS)
                .kernel(pid, 8, &kernel_name, start, start + MS)
                .range(pid, "step 1", start, start + 6 * MS);
        }
    }

    trace.range(5, "epoch", 0, SECOND);
    trace.sql("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = 1 WHERE streamId = 8");
}

#[test]
fn namesakes_are_matched_by_their_kernels_and_gpus_by_their_place() {
    let folder = Folder::new();
    add_namesakes(&folder.nsys("alone"), &[5]);
    add_namesakes(&folder.nsys("both"), &[3, 5]);

    let command = "compare alone both --csv --align-at step --from 0s --to 500ms";
    let rows = csv_rows(&folder.stdout(command));

    let names = cells(&rows, "name");
    assert!(names.contains(&"step"));
    assert!(!names.contains(&"epoch"));

    let mut matched = rows;
    matched.retain(|row| row["level"] == "process" && !row["baseline"].is_empty());
    assert_eq!(
        cells(&matched, "process"),
        ["python, GPU 0", "python, GPU 1"]
    );
    assert_eq!(cells(&matched, "median_ratio"), ["1", "1"]);
}

#[test]
fn a_run_is_not_compared_with_itself() {
    let folder = Folder::new();
    add_namesakes(&folder.nsys("alone"), &[5]);

    let complaint = folder.complaint("compare alone alone", 1);

    assert_has(&[complaint], &["only one run"]);
}
