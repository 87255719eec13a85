//! `gpulanes compare`.

use crate::fixtures::*;

const MS: i64 = 1_000_000;

/// Runs on one GPU at one time of day, so that merging them would show overlap.
pub fn write_runs(folder: &Folder) {
    for (run, length, warm_up) in [("alone", 2, 100), ("shared", 3, 300)] {
        let trace = folder.nsys(&format!("{run}.sqlite"));
        trace
            .ampere()
            .process(length, "serve")
            .kernel(length, 7, "warm_up", 0, MS);
        for request in 0..40 {
            let start = (warm_up + request * 2 * length) * MS;
            trace
                .kernel(length, 7, "conv", start, start + length * MS)
                .range(
                    length,
                    &format!("request {request}"),
                    start,
                    start + length * MS + 500,
                );
        }
        if run == "shared" {
            trace.process(9, "train").kernel(9, 7, "gemm", 0, SECOND);
        }
    }
}

#[test]
fn runs_are_matched_by_name_and_never_overlap_each_other() {
    let folder = Folder::new();
    write_runs(&folder);
    let rows = csv_rows(
        &folder.stdout("compare alone.sqlite shared.sqlite --csv --mps-cap 3=30 --mps-cap 9=70"),
    );
    let cells = |name: &str, run: &str, columns: &str| {
        let row = rows
            .iter()
            .find(|row| row["name"] == name && row["run"] == run)
            .unwrap();
        columns
            .split(' ')
            .map(|column| &*row[column])
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        cells("conv", "alone", "verdict median_ns baseline median_ratio"),
        "single 2000000  "
    );
    assert_eq!(
        cells(
            "conv",
            "shared",
            "verdict cap_percent cap_evidence grid baseline median_ratio"
        ),
        "concurrent 30 declared 864x1x1 alone 1.5"
    );
    assert_eq!(
        cells("request", "shared", "level count median_ns"),
        "range 40 3000500"
    );
    assert_eq!(
        cells("warm_up", "shared", "baseline median_ratio rate_ratio"),
        "alone  "
    );
    assert_eq!(cells("gemm", "shared", "baseline"), "");
}

#[test]
fn runs_line_up_at_a_range_and_the_figure_stacks_them() {
    let folder = Folder::new();
    write_runs(&folder);
    let arguments = [
        "compare",
        "alone.sqlite",
        "shared.sqlite",
        "--from",
        "0s",
        "--to",
        "24ms",
        "--csv",
        "-o",
        "runs.svg",
        "--align-at",
    ];
    let run = |marker| {
        program()
            .current_dir(folder.path(""))
            .args(arguments)
            .arg(marker)
            .output()
            .unwrap()
    };
    let rows = csv_rows(std::str::from_utf8(&run("request 0").stdout).unwrap());
    assert_eq!(
        rows.iter()
            .filter(|row| row["name"] == "conv")
            .map(|row| &*row["count"])
            .collect::<Vec<_>>(),
        ["6", "4"]
    );
    let figure = std::fs::read_to_string(folder.path("runs.svg")).unwrap();
    assert_has(
        &[figure],
        &["alone · GPU 0", "shared · GPU 0", "separate runs"],
    );
    assert!(
        String::from_utf8_lossy(&run("missing").stderr).contains("no range called \"missing\"")
    );
    assert!(
        folder
            .complaint("compare alone.sqlite", 2)
            .contains("two or more runs")
    );
}

#[test]
fn namesakes_are_matched_by_their_kernels_and_gpus_by_their_place() {
    let folder = Folder::new();
    for (run, pids) in [("alone", &[5][..]), ("both", &[3, 5])] {
        let trace = folder.nsys(run);
        for (&pid, start) in pids
            .iter()
            .flat_map(|pid| (1..=40).map(move |index| (pid, index * 10 * MS)))
        {
            trace.process(pid, "python").kernel(
                pid,
                7,
                &format!("k{pid}"),
                start,
                start + pid * MS,
            );
            trace
                .kernel(pid, 8, &format!("k{pid}"), start, start + MS)
                .range(pid, "step 1", start, start + 6 * MS);
        }
        trace
            .range(5, "epoch", 0, SECOND)
            .sql("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = 1 WHERE streamId = 8");
    }
    let rows =
        csv_rows(&folder.stdout("compare alone both --csv --align-at step --from 0s --to 500ms"));
    let changed: Vec<_> = rows
        .iter()
        .filter(|row| row["level"] == "process" && !row["baseline"].is_empty())
        .collect();
    assert_eq!(
        changed
            .iter()
            .map(|row| [&*row["process"], &row["median_ratio"]])
            .collect::<Vec<_>>(),
        [["python, GPU 0", "1"], ["python, GPU 1", "1"]]
    );
    assert!(rows.iter().any(|row| row["name"] == "step"));
    assert!(rows.iter().all(|row| row["name"] != "epoch"));
    assert!(
        folder
            .complaint("compare alone alone", 1)
            .contains("only one run")
    );
}
