//! `gpulanes query`: its tables, its formats, and all that it must refuse.

use serde_json::{Value, json};

use crate::fixtures::torch::*;
use crate::fixtures::*;

fn training() -> Folder {
    Torch::new().training(0).written()
}

#[test]
fn a_kernel_joins_to_its_call_its_range_and_that_ranges_arguments() {
    let sql = "SELECT k.name, k.pid, k.gpu, k.stream, k.duration_ns, c.name, r.name, a.value \
        FROM kernels k JOIN calls c ON c.id = k.call_id JOIN ranges r ON r.id = k.range_id \
        JOIN arguments a ON a.event_id = r.id AND a.key = 'Input Dims' ORDER BY k.start_ns LIMIT 1";

    let rows = training().query(sql, "a");

    assert_eq!(
        rows,
        ["gemm 100 GPU 0 7 20000000 cudaLaunchKernel aten::mm [[64,512],[512,10]]"]
    );
}

#[test]
fn the_tables_hold_the_chosen_range_with_whole_events() {
    let rows = training().query(
        "SELECT name, duration_ns FROM kernels",
        "a --from 20ms --to 25ms",
    );

    assert_eq!(rows, ["gemm 20000000"]);
}

#[test]
fn samples_are_a_table_too() {
    let folder = Folder::new();
    folder.write("log", "timestamp, utilization.gpu [%]\n2026/01/05 10:00:00.000, 20 %\n2026/01/05 10:00:01.000, 60 %\n");

    assert_eq!(
        folder.query("SELECT count(*), avg(value) FROM samples", "log"),
        ["2 40"]
    );
}

#[test]
fn json_keeps_the_types_of_values() {
    let output = training().run_with([
        "query",
        "--json",
        "SELECT 1 AS a, 0.5 AS b, 'x' AS c, NULL AS d",
        "a",
    ]);

    let rows: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(rows, json!([{"a": 1, "b": 0.5, "c": "x", "d": null}]));
}

#[test]
fn a_query_can_only_read() {
    let folder = training();

    for (sql, complaint) in [
        ("DELETE FROM kernels", "kernels"),
        ("CREATE TABLE t (a)", "can only read"),
        ("ATTACH 'made.db' AS other", "can only read"),
        ("VACUUM INTO 'made.db'", "can only read"),
        ("PRAGMA writable_schema = 1", "can only read"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("SELECT nope FROM kernels", "no such column: nope"),
        ("SELECT \"nope\" FROM kernels", "no such column"),
        (" ", "empty"),
    ] {
        let output = folder.run_with(["query", sql, "a"]);

        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{sql}: {stderr}");
        assert!(stderr.contains(complaint), "{sql}: {stderr}");
    }
    assert!(!folder.path("made.db").exists());
}

#[test]
fn medians_and_percentiles_go_by_nearest_rank() {
    let sql = "SELECT median(duration_ns), percentile(duration_ns, 99), median(NULL) FROM kernels";

    assert_eq!(training().query(sql, "a"), ["20000000 40000000 "]);
}
