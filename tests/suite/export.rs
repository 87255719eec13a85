//! `gpulanes export`.

use std::ops::Range;
use std::path::Path;

use parquet::file::reader::{FileReader, SerializedFileReader};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::mps_logs::CONTROL;
use crate::smi::LOG;

const MS: i64 = 1_000_000;

/// The endings of the files that can be exported.
pub const ENDINGS: [&str; 4] = ["gpulanes", "json", "csv", "parquet"];

/// The totals of a GPU or of a process.
fn work_totals(owner: &Value) -> Value {
    let keys = [
        "pid",
        "name",
        "kernel_count",
        "kernel_sum_ns",
        "busy_ns",
        "graph_sum_ns",
        "copy_sum_ns",
        "memset_sum_ns",
        "overlap_ns",
    ];
    json!(keys.map(|key| &owner[key]))
}

/// What has to survive any export that can be read back.
pub fn totals(summary: &Value) -> Value {
    let mut gpus = Vec::new();
    for gpu in summary["gpus"].as_array().unwrap() {
        let processes = gpu["processes"].as_array().unwrap();
        let process_totals: Value = processes.iter().map(work_totals).collect();
        gpus.push(json!([work_totals(gpu), process_totals, gpu["counters"]]));
    }
    Value::Array(gpus)
}

/// The unpacked chunks of a `.gpulanes` file, followed by the file itself.
fn saved_file_text(path: &Path) -> String {
    let mut bytes = crate::stored::bodies(path).concat();
    bytes.extend(std::fs::read(path).unwrap());
    String::from_utf8_lossy(&bytes).into()
}

/// A line for each row, with all its cells.
fn parquet_text(path: &Path) -> String {
    let reader = SerializedFileReader::try_from(path).unwrap();
    let rows = reader.get_row_iter(None).unwrap();
    rows.map(|row| format!("{}\n", row.unwrap())).collect()
}

/// All that an exported file holds, as text that can be searched.
pub fn plain_text(folder: &Folder, name: &str) -> String {
    let path = folder.path(name);
    match path.extension().unwrap().to_str().unwrap() {
        "gpulanes" => saved_file_text(&path),
        "parquet" => parquet_text(&path),
        _ => std::fs::read_to_string(path).unwrap(),
    }
}

#[derive(Debug)]
struct Kernel {
    pid: i64,
    stream: i64,
    span: Range<i64>,
}

fn random_kernels() -> impl Strategy<Value = Vec<Kernel>> {
    let parts = (1..4_i64, 1..3_i64, 1..300_i64, 0..40_i64);
    let kernel = parts.prop_map(|(pid, stream, start, length)| Kernel {
        pid,
        stream,
        span: start..start + length,
    });
    prop::collection::vec(kernel, 1..40)
}

/// Adds each kernel with its launch and a copy, and a range over them all.
fn add_work(trace: &Nsys, kernels: &[Kernel]) {
    for kernel in kernels {
        let Range { start, end } = kernel.span;
        trace
            .process(kernel.pid, "job")
            .kernel(kernel.pid, kernel.stream, "k\"<é", start, end)
            .launch(kernel.pid, start - 9, start - 1)
            .copy(kernel.pid, start + 3, start + 9);
    }
    trace.range(1, "all", 0, 400);
}

fn check_whole_exports(folder: &Folder) {
    let original = totals(&folder.summary("a"));

    for name in ["all.json", "all.gpulanes"] {
        folder.stdout(&format!("export a -o {name}"));
        assert_eq!(totals(&folder.summary(name)), original, "{name}");
    }
}

fn check_extract(folder: &Folder, range: &str) {
    let figure = |summary: &Value, key: &str| summary["gpus"][0][key].as_i64().unwrap_or(0);
    folder.stdout(&format!("export a -o part.gpulanes {range}"));

    let original = folder.summary(&format!("a {range}"));
    let extract = folder.summary(&format!("part.gpulanes {range}"));
    for key in ["kernel_count", "kernel_sum_ns", "busy_ns", "overlap_ns"] {
        assert_eq!(figure(&extract, key), figure(&original, key), "{key}");
    }

    let whole_extract = folder.summary("part.gpulanes");
    let kernel_count = figure(&whole_extract, "kernel_count");
    assert_eq!(kernel_count, figure(&original, "kernel_count"));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn exports_read_back_alike_and_an_extract_matches_its_range(
        kernels in random_kernels(),
        from in 0..200_i64,
        length in 1..200_i64,
    ) {
        let folder = Folder::new();
        add_work(&folder.nsys("a"), &kernels);

        check_whole_exports(&folder);
        check_extract(&folder, &format!("--from {from}ns --to {}ns", from + length));
    }
}

#[test]
fn an_extract_keeps_its_mps_evidence_and_claims_no_idleness_outside_its_range() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    folder.write("log", mps_log(CONTROL)).write("csv", LOG);

    folder.stdout("export a log csv --from 2.2s --to 13s --anonymize -o part.gpulanes");

    let summary = folder.summary("part.gpulanes --from 0s --to 20s");
    assert_eq!(sharing(&summary), ("concurrent", "recorded"));
    assert_eq!(summary["gpus"][0]["kernel_count"], 2);
    assert_eq!(summary["gpus"][0]["idle_ns"], 1_000 * MS);
}

/// The files in `jdoe-runs` name a user, a host, paths and a token from the environment.
fn folder_with_secrets() -> Folder {
    let folder = Folder::new();
    folder.write("jdoe-runs/control.log", mps_log(CONTROL));
    folder.write("jdoe-runs/table", others::TABLE);

    let trace = folder.nsys("jdoe-runs/jdoe.sqlite");
    trace.overlapping_pair().mps_clues("TOKEN=hunter2 ./run");
    trace.range(101, "load /home/jdoe/data/x.bin on gpu-node-7", 1, 9);
    trace.string("TOKEN=hunter2");
    trace.sql(
        "INSERT INTO TARGET_INFO_SYSTEM_ENV
         VALUES ('Hostname', 'gpu-node-7'), ('DeviceEnvironment', 'TOKEN=hunter2')",
    );
    drop(trace);

    folder
}

#[test]
fn no_export_has_an_environment() {
    let folder = folder_with_secrets();

    for ending in ENDINGS {
        folder.stdout(&format!("export jdoe-runs -o open.{ending}"));

        let text = plain_text(&folder, &format!("open.{ending}"));
        assert!(text.contains("/home/jdoe"), "{ending}");
        assert!(!text.contains("hunter2"), "{ending}");
    }
}

#[test]
fn an_anonymous_export_names_no_host_user_or_path() {
    let folder = folder_with_secrets();

    for ending in ENDINGS {
        folder.stdout(&format!("export jdoe-runs -o hidden.{ending} --anonymize"));

        let text = plain_text(&folder, &format!("hidden.{ending}"));
        assert!(text.contains("load x.bin on host-1"), "{ending}");
        for secret in ["jdoe", "gpu-node-7", "hunter2", "/usr/lib"] {
            assert!(!text.contains(secret), "{secret} in {ending}");
        }
    }

    assert!(!plain_text(&folder, "hidden.gpulanes").contains("\"user\":4000000000"));
    assert_eq!(
        folder.summary("hidden.gpulanes")["mps_servers"],
        folder.summary("jdoe-runs")["mps_servers"]
    );
}

#[test]
fn csv_is_safe_in_a_spreadsheet_and_parquet_has_the_same_rows() {
    let folder = Folder::new();
    folder.write("log", others::DMON);
    folder
        .nsys("a")
        .process(1, "@evil")
        .kernel(1, 7, "=cmd()\n", 5, 9);

    folder.stdout("export a log -o out.csv");
    folder.stdout("export a log -o out.parquet");

    let rows = csv_rows(&plain_text(&folder, "out.csv"));
    let kernel = rows.iter().find(|row| row["kind"] == "kernel").unwrap();
    assert_eq!(kernel["process"], "'@evil");
    assert_eq!(kernel["name"], "'=cmd()\\n");
    assert_eq!(kernel["duration_ns"], "4");
    assert_eq!(kernel["grid_x"], "864");

    let mut utilization = rows.iter().filter(|row| row["lane"] == "gpu_util");
    let sample = utilization.find(|row| row["value"] == "80").unwrap();
    assert_eq!(sample["unit"], "%");

    let parquet = plain_text(&folder, "out.parquet");
    assert_eq!(parquet.matches("{source").count(), rows.len());
    assert!(parquet.contains("process: \"@evil\""));
}

#[test]
fn an_export_replaces_nothing_unasked_and_never_an_input() {
    let folder = Folder::new();
    folder.write("log.csv", LOG).write("old.csv", "old");

    let unasked = folder.complaint("export log.csv -o old.csv", 1);
    assert_has(&[unasked], &["--force"]);

    let over_input = folder.complaint("export log.csv -o log.csv --force", 1);
    assert_has(&[over_input], &["one of the inputs"]);

    folder.stdout("export log.csv -o old.csv --force");
    let about_the_new_file = folder.complaint("summary old.csv", 1);
    assert_has(&[about_the_new_file], &["a table that gpulanes exported"]);
}

#[test]
fn an_unknown_ending_is_answered_with_the_known_ones() {
    let folder = Folder::new();
    folder.write("log.csv", LOG);

    let complaint = folder.complaint("export log.csv -o out.txt", 2);

    assert_has(&[complaint], &[".parquet"]);
}

#[test]
fn an_extract_keeps_the_evidence_of_a_table_from_another_time() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    folder.write("table", others::TABLE.replace("15:06:42", "15:06:40"));

    folder.stdout("export a table --from 2.2s --to 13s -o part.gpulanes");

    let part = folder.summary("part.gpulanes --from 2.2s --to 13s");
    let whole = folder.summary("a table --from 2.2s --to 13s");
    assert_eq!(sharing(&part), sharing(&whole));
    assert_eq!(part["mps_servers"], whole["mps_servers"]);
}

#[test]
fn the_times_of_kernels_stay_what_they_were() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();

    folder.stdout("export a -o a.json");

    let copy = &folder.summary("a.json")["gpus"][0]["longest_overlap"];
    let original = &folder.summary("a")["gpus"][0]["longest_overlap"];
    assert!(copy.is_object(), "{copy} {original}");
    assert_eq!(copy, original);
}

#[test]
fn a_declared_interval_is_not_applied_twice() {
    let folder = Folder::new();
    folder.write("log", others::DCGM);

    folder.stdout("export log --interval 250ms --from 0s --to 1s -o part.gpulanes");
    folder.stdout("export part.gpulanes --interval 250ms -o part.csv");

    let rows = csv_rows(&plain_text(&folder, "part.csv"));
    assert_eq!(rows[1]["start_ns"], "250000000");
}

#[test]
fn an_export_that_would_be_empty_is_refused() {
    let folder = Folder::new();
    folder.write("log", mps_log(CONTROL));

    // Only a `.gpulanes` file, the first of the endings, can hold an MPS log.
    for ending in &ENDINGS[1..] {
        let complaint = folder.complaint(&format!("export log -o out.{ending}"), 1);
        assert_has(&[complaint], &["would be empty"]);
    }
}
