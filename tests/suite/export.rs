//! `gpulanes export`.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fixtures::*;

const MS: i64 = 1_000_000;

/// What has to survive any export that can be read back.
pub fn totals(summary: &Value) -> Value {
    let work = |of: &Value| {
        json!(
            [
                "pid",
                "name",
                "kernel_count",
                "kernel_sum_ns",
                "busy_ns",
                "graph_sum_ns",
                "copy_sum_ns",
                "memset_sum_ns",
                "overlap_ns"
            ]
            .map(|key| &of[key])
        )
    };
    let gpu = |gpu: &Value| {
        json!([
            work(gpu),
            gpu["processes"]
                .as_array()
                .unwrap()
                .iter()
                .map(work)
                .collect::<Value>(),
            gpu["counters"]
        ])
    };
    summary["gpus"]
        .as_array()
        .unwrap()
        .iter()
        .map(gpu)
        .collect()
}

/// With a `.gpulanes` file's chunks unpacked, and each Parquet cell.
pub fn plain_text(folder: &Folder, name: &str) -> String {
    use parquet::file::reader::{FileReader, SerializedFileReader};

    let path = folder.path(name);
    match path.extension().unwrap().to_str().unwrap() {
        "gpulanes" => String::from_utf8_lossy(
            &[
                crate::stored::bodies(&path).concat(),
                std::fs::read(&path).unwrap(),
            ]
            .concat(),
        )
        .into(),
        "parquet" => SerializedFileReader::try_from(&*path)
            .unwrap()
            .get_row_iter(None)
            .unwrap()
            .map(|row| format!("{}\n", row.unwrap()))
            .collect(),
        _ => std::fs::read_to_string(path).unwrap(),
    }
}

pub const ENDINGS: [&str; 4] = ["gpulanes", "json", "csv", "parquet"];

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn exports_read_back_alike_and_an_extract_matches_its_range(kernels in prop::collection::vec((1..4_i64, 1..3_i64, 1..300_i64, 0..40_i64), 1..40), from in 0..200_i64, length in 1..200_i64) {
        let folder = Folder::new();
        let trace = folder.nsys("a");
        for &(pid, stream, start, length) in &kernels {
            trace.process(pid, "job").kernel(pid, stream, "k\"<é", start, start + length).launch(pid, start - 9, start - 1).copy(pid, start + 3, start + 9);
        }
        trace.range(1, "all", 0, 400);
        drop(trace);
        let range = format!("--from {from}ns --to {}ns", from + length);
        for (name, options) in [("all.json", ""), ("all.gpulanes", ""), ("part.gpulanes", &range)] {
            folder.stdout(&format!("export a -o {name} {options}"));
        }
        for name in ["all.json", "all.gpulanes"] {
            prop_assert_eq!(totals(&folder.summary(name)), totals(&folder.summary("a")));
        }
        let inside = |file: &str| {
            let gpu = &folder.summary(&format!("{file} {range}"))["gpus"][0];
            ["kernel_count", "kernel_sum_ns", "busy_ns", "overlap_ns"].map(|key| gpu[key].as_i64().unwrap_or(0))
        };
        prop_assert_eq!(inside("part.gpulanes"), inside("a"));
        prop_assert_eq!(folder.summary("part.gpulanes")["gpus"][0]["kernel_count"].as_i64().unwrap_or(0), inside("a")[0]);
    }
}

#[test]
fn an_extract_keeps_its_mps_evidence_and_claims_no_idleness_outside_its_range() {
    let folder = Folder::new();
    folder
        .write("log", mps_log(crate::mps_logs::CONTROL))
        .write("csv", crate::smi::LOG)
        .nsys("a")
        .overlapping_pair();
    folder.stdout("export a log csv --from 2.2s --to 13s --anonymize -o part.gpulanes");
    let summary = folder.summary("part.gpulanes --from 0s --to 20s");
    assert_eq!(
        (sharing(&summary), &summary["gpus"][0]["kernel_count"]),
        (("concurrent", "recorded"), &json!(2))
    );
    assert_eq!(summary["gpus"][0]["idle_ns"], 1_000 * MS);
}

#[test]
fn no_export_has_an_environment_and_an_anonymous_one_names_no_host_user_or_path() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("jdoe-runs")).unwrap();
    let trace = folder.nsys("jdoe-runs/jdoe.sqlite");
    trace
        .overlapping_pair()
        .mps_clues("TOKEN=hunter2 ./run")
        .range(101, "load /home/jdoe/data/x.bin on gpu-node-7", 1, 9)
        .string("TOKEN=hunter2");
    trace.sql(
        "INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', 'gpu-node-7'), ('DeviceEnvironment', 'TOKEN=hunter2')",
    );
    drop(trace);
    folder
        .write("jdoe-runs/control.log", mps_log(crate::mps_logs::CONTROL))
        .write("jdoe-runs/table", others::TABLE);
    for ending in ENDINGS {
        folder.stdout(&format!("export jdoe-runs -o open.{ending}"));
        folder.stdout(&format!("export jdoe-runs -o hidden.{ending} --anonymize"));
        let [open, hidden] =
            ["open", "hidden"].map(|name| plain_text(&folder, &format!("{name}.{ending}")));
        assert!(open.contains("/home/jdoe"), "{ending}");
        assert!(!open.contains("hunter2"), "{ending}");
        assert!(hidden.contains("load x.bin on host-1"), "{ending}");
        for secret in ["jdoe", "gpu-node-7", "hunter2", "/usr/lib"] {
            assert!(!hidden.contains(secret), "{secret} in {ending}");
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
    folder
        .write("log", others::DMON)
        .nsys("a")
        .process(1, "@evil")
        .kernel(1, 7, "=cmd()\n", 5, 9);
    folder.stdout("export a log -o out.csv");
    folder.stdout("export a log -o out.parquet");
    let (rows, table) = (
        csv_rows(&plain_text(&folder, "out.csv")),
        plain_text(&folder, "out.parquet"),
    );
    let kernel = rows.iter().find(|row| row["kind"] == "kernel").unwrap();
    assert_eq!(
        ["process", "name", "duration_ns", "grid_x"].map(|column| &*kernel[column]),
        ["'@evil", "'=cmd()\\n", "4", "864"]
    );
    assert!(
        rows.iter()
            .any(|row| [&row["lane"], &row["value"], &row["unit"]] == ["gpu_util", "80", "%"])
    );
    assert!(table.matches("{source").count() == rows.len());
    assert!(table.contains("process: \"@evil\""));
}

#[test]
fn an_export_replaces_nothing_unasked_and_never_an_input() {
    let folder = Folder::new();
    folder
        .write("log.csv", crate::smi::LOG)
        .write("old.csv", "old");
    assert!(
        folder
            .complaint("export log.csv -o old.csv", 1)
            .contains("--force")
    );
    assert!(
        folder
            .complaint("export log.csv -o log.csv --force", 1)
            .contains("one of the inputs")
    );
    assert!(
        folder
            .complaint("export log.csv -o out.txt", 2)
            .contains(".parquet")
    );
    folder.stdout("export log.csv -o old.csv --force");
    assert!(
        folder
            .complaint("summary old.csv", 1)
            .contains("a table that gpulanes exported")
    );
}

#[test]
fn an_extract_keeps_the_evidence_of_a_table_from_another_time() {
    let folder = Folder::new();
    folder
        .write("table", others::TABLE.replace("15:06:42", "15:06:40"))
        .nsys("a")
        .overlapping_pair();
    folder.stdout("export a table --from 2.2s --to 13s -o part.gpulanes");
    let [part, whole] = ["part.gpulanes", "a table"]
        .map(|files| folder.summary(&format!("{files} --from 2.2s --to 13s")));
    assert_eq!(
        (sharing(&part), &part["mps_servers"]),
        (sharing(&whole), &whole["mps_servers"])
    );
}

#[test]
fn times_stay_what_they_were() {
    let folder = Folder::new();
    folder
        .write("log", others::DCGM)
        .nsys("a")
        .overlapping_pair();
    folder.stdout("export a -o a.json");
    let [copy, original] =
        ["a.json", "a"].map(|file| folder.summary(file)["gpus"][0]["longest_overlap"].clone());
    assert!(copy.is_object(), "{copy} {original}");
    assert!(copy == original, "{copy} {original}");
    folder.stdout("export log --interval 250ms --from 0s --to 1s -o part.gpulanes");
    folder.stdout("export part.gpulanes --interval 250ms -o part.csv");
    assert_eq!(
        csv_rows(&plain_text(&folder, "part.csv"))[1]["start_ns"],
        "250000000"
    );
}

#[test]
fn an_export_that_would_be_empty_is_refused() {
    let folder = Folder::new();
    folder.write("log", mps_log(crate::mps_logs::CONTROL));
    for ending in &ENDINGS[1..] {
        assert!(
            folder
                .complaint(&format!("export log -o out.{ending}"), 1)
                .contains("would be empty")
        );
    }
}
