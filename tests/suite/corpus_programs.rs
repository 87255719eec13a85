//! Ranges, communication and findings on real traces, against values that were worked out apart.

use std::collections::HashMap;

use crate::corpus_reports::Reports;
use crate::findings::finding;
use crate::fixtures::*;

const RANGE_COLUMNS: [&str; 4] = [
    "kernel_count",
    "kernel_sum_ns",
    "any_thread_kernel_count",
    "any_thread_kernel_sum_ns",
];

fn expected_rows(folder: &Folder, table: &str) -> Vec<HashMap<String, String>> {
    let path = folder.path(&format!("more-corpus/{table}"));
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .from_path(path)
        .unwrap();

    let rows: Vec<_> = reader.deserialize().map(Result::unwrap).collect();
    assert!(!rows.is_empty(), "{table}");
    rows
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn the_kernels_of_each_range_are_as_expected() {
    let folder = Reports::new().folder;
    let rows = expected_rows(&folder, "expected-ranges.tsv");

    for of_file in rows.chunk_by(|a, b| a["file"] == b["file"]) {
        let file = &of_file[0]["file"];
        let found =
            csv_rows(&folder.stdout(&format!("ranges more-corpus/{file} --csv --exact-names")));

        for expected in of_file {
            let name = &expected["name"];
            for column in RANGE_COLUMNS {
                let of_name = found.iter().filter(|row| row["name"] == *name);
                let sum: i64 = of_name.map(|row| row[column].parse::<i64>().unwrap()).sum();
                assert_eq!(
                    sum.to_string(),
                    expected[column],
                    "{column} of {name} in {file}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn communication_is_as_expected() {
    let folder = Reports::new().folder;

    for expected in expected_rows(&folder, "expected-communication.tsv") {
        let summary = folder.summary(&format!("more-corpus/{}", expected["file"]));

        let process = &summary["gpus"][0]["processes"][0];
        for key in ["communication_ns", "exposed_communication_ns"] {
            assert_eq!(process[key].to_string(), expected[key], "{expected:?}");
        }
    }
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn findings_speak_where_an_expert_would() {
    let folder = Reports::new().folder;

    for (path, kind, words) in [
        (
            "nsys-sqlite/2026.2-2procs-2gpus-trimmed",
            "copy-bound",
            "at 921 ms",
        ),
        (
            "nsys-sqlite/2024.5-cloverleaf-a100",
            "sync-bound",
            "1,312 synchronizations for 1,312 launches",
        ),
        (
            "kineto/2023-two-ranks-one-run",
            "communication-exposed",
            "337 ms of its 396 ms",
        ),
        (
            "kineto/2023-two-ranks-one-run",
            "straggler",
            "4 of 5 collectives last, and kept the other waiting for 32.0 ms",
        ),
        ("kineto/2020-bare-array", "input-bound", "283 ms"),
    ] {
        let summary = folder.summary(&format!("corpus/{path}"));

        let message = finding(&summary, kind);
        assert!(message.contains(words), "{path}: {message}");
    }
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn short_names_tell_kernels_apart() {
    let folder = Reports::new().folder;

    let cloverleaf = "corpus/nsys-sqlite/2024.5-cloverleaf-a100";
    let counts = folder.query(
        "SELECT count(DISTINCT name) - count(DISTINCT short_name) FROM kernels",
        cloverleaf,
    );
    assert_eq!(counts, ["0"]);

    let names = folder.query(
        "SELECT DISTINCT short_name FROM kernels ORDER BY 1",
        "corpus/nvprof-sqlite/v18-coscheduled-streams",
    );
    assert_eq!(names, ["matrix_mul", "sqrt_pow"]);
}
