//! The traces of nvprof, rocprof and `nsys stats`, other Chrome JSON, and times that cannot be right.

use serde_json::{Value, json};

use crate::fixtures::others::*;
use crate::fixtures::*;

fn totals(summary: &Value) -> Value {
    json!(["kernel_count", "kernel_sum_ns", "busy_ns"].map(|key| &summary["gpus"][0][key]))
}

#[test]
fn one_run_reads_alike_in_every_format() {
    let folder = Folder::new();
    for (bytes, format, pid, copies) in [
        (NSYS_CSV.into(), "nsys-csv", Value::Null, 2_250),
        (NVPROF_CSV.into(), "nvprof-csv", json!(101), 2_250),
        (nvprof_database(), "nvprof-sqlite", json!(101), 0),
        (ROCPROF.into(), "rocprof-v1", json!(101), 0),
        (ROCPROFV3.into(), "rocprofv3-csv", Value::Null, 0),
        (rocpd_database(), "rocpd", json!(101), 2_250),
    ] {
        let summary = folder.write("file", bytes).summary("file");
        let gpu = &summary["gpus"][0];
        assert_eq!(
            json!([
                summary["sources"][0]["format"],
                totals(&summary),
                gpu["processes"][0]["pid"],
                gpu["copy_sum_ns"]
            ]),
            json!([format, [2, 17_001, 15_001], pid, copies])
        );
        assert_eq!(
            sharing(&summary).0,
            if format == "nsys-csv" {
                "unknown"
            } else {
                "single"
            }
        );
        assert_eq!(
            csv_rows(&folder.stdout("kernels file --csv"))
                .iter()
                .map(|row| &*row["short_name"])
                .collect::<Vec<_>>(),
            ["a", "b"],
            "{format}"
        );
    }
}

#[test]
fn databases_give_their_gpus_calls_and_ranges_and_no_environment() {
    let folder = Folder::new();
    folder
        .write("nvprof", nvprof_database())
        .write("rocpd", rocpd_database());
    assert_has(
        &folder.figure_texts("nvprof --from 0s --to 30us"),
        &["80 SMs", "cudaLaunchKernel", "step"],
    );
    let texts = folder.figure_texts("rocpd --from 0s --to 30us");
    assert_has(&texts, &["304 CUs", "hipLaunchKernel", "step", "train"]);
    assert!(!texts.concat().contains("SECRET"));
    assert!(warnings(&folder.summary("nvprof"), 0) == [("untimed", 1)]);
    for file in ["nvprof", "rocpd"] {
        assert_eq!(
            folder.summary(file)["gpus"][0]["processes"][0]["launch_wait_median_ns"],
            1_000
        );
    }
}

#[test]
fn the_files_of_rocprofv3_open_as_one_source() {
    let folder = Folder::new();
    folder.write("run/9_kernel_trace.csv", ROCPROFV3);
    folder.write(
        "run/9_agent_info.csv",
        "Node_Id,Logical_Node_Id,Agent_Type,Cu_Count,Product_Name\n0,0,CPU,16,Host\n2,2,GPU,12,AMD Synthetic\n",
    );
    let columns = "Correlation_Id,Start_Timestamp,End_Timestamp";
    folder.write("run/9_memory_copy_trace.csv", format!("Direction,Source_Agent_Id,Destination_Agent_Id,{columns}\nMEMORY_COPY_DEVICE_TO_HOST,2,0,8,9000030000,9000031000\n"));
    folder.write("run/9_hip_api_trace.csv", format!("Domain,Function,Process_Id,Thread_Id,{columns}\nHIP_RUNTIME_API,hipLaunchKernel,9,9,6,9000001000,9000009000\n"));
    for path in ["run", "run/9_kernel_trace.csv"] {
        let summary = folder.summary(path);
        let (gpu, sources) = (
            &summary["gpus"][0],
            summary["sources"].as_array().unwrap().len(),
        );
        assert_eq!(
            json!([
                sources,
                gpu["sm_count"],
                gpu["copy_count"],
                gpu["processes"][0]["pid"]
            ]),
            json!([1, 12, 1, 9])
        );
    }
}

#[test]
fn another_tools_chrome_trace_opens_as_plain_lanes() {
    let folder = Folder::new();
    let summary = folder.write("file", CHROME).summary("file");
    assert_eq!(
        (&summary["sources"][0]["format"], warnings(&summary, 0)),
        (
            &json!("chrome-json"),
            vec![("not-drawn", 1), ("unfinished", 1), ("no-kernels", 1)]
        )
    );
    assert_has(
        &folder.figure_texts("file"),
        &[
            "Browser",
            "Main thread",
            "outer",
            "inner",
            "fetch",
            "endless",
        ],
    );
    folder.stdout("export file -o out.csv");
    let rows = csv_rows(&std::fs::read_to_string(folder.path("out.csv")).unwrap());
    let mut lengths: Vec<_> = rows
        .iter()
        .map(|row| format!("{} {}", row["name"], row["duration_ns"]))
        .collect();
    lengths.sort();
    assert_eq!(
        lengths,
        ["endless 30000", "fetch 40000", "inner 20000", "outer 50000"]
    );
}

#[test]
fn the_display_unit_changes_nothing_and_a_kernel_far_from_its_launch_is_flagged() {
    for (launch, flags) in [
        ("9", vec![]),
        ("1700000000000000", vec![("clocks-disagree", 1)]),
    ] {
        let kernel =
            kineto_kernel("k", "10", "5").replace("\"stream\"", "\"correlation\": 1, \"stream\"");
        let call = format!(
            r#"{{"ph": "X", "cat": "cuda_runtime", "name": "l", "pid": 1, "tid": 1, "ts": {launch}, "dur": 1, "args": {{"correlation": 1}}}}"#
        );
        let summary = summary_of(kineto_trace(1, &[kernel, call]).replacen(
            '{',
            r#"{"displayTimeUnit": "ns", "#,
            1,
        ));
        assert_eq!(
            (
                totals(&summary),
                summary["gpus"][0]["processes"][0]["launch_wait_median_ns"].is_null()
            ),
            (json!([1, 5_000, 5_000]), !flags.is_empty())
        );
        assert_eq!(
            warnings(&summary, 0)
                .into_iter()
                .filter(|warning| warning.0 != "malformed")
                .collect::<Vec<_>>(),
            flags
        );
    }
}

#[test]
fn kernels_that_overlap_in_one_stream_are_all_kept_and_an_overlong_one_is_flagged() {
    let folder = Folder::new();
    folder.write(
        "two",
        kineto_trace(
            1,
            &[
                kineto_kernel("first", "0", "10"),
                kineto_kernel("second", "8", "7"),
                kineto_kernel("tick", "8", "0"),
            ],
        ),
    );
    assert_eq!(
        (
            totals(&folder.summary("two")),
            warnings(&folder.summary("two"), 0)
        ),
        (json!([3, 17_000, 15_000]), vec![])
    );
    assert_has(&folder.figure_texts("two"), &["first", "second"]);
    for (covered, flags) in [(100, vec![]), (101, vec![("overlong", 1)])] {
        let later = (1..=covered).map(|index| kineto_kernel("k", &format!("{index}000"), "5"));
        let summary = summary_of(kineto_trace(
            1,
            &later
                .chain([kineto_kernel("late", "1", "1600000")])
                .collect::<Vec<_>>(),
        ));
        assert_eq!(
            (&summary["gpus"][0]["busy_ns"], warnings(&summary, 0)),
            (&json!(1_600_000_000), flags)
        );
    }
}

#[test]
fn ranks_with_equal_ids_stay_apart_and_each_gets_its_own_base() {
    let (folder, trace) = (
        Folder::new(),
        kineto_trace(1, &[kineto_kernel("k", "1000000", "5")]),
    );
    folder
        .write("a", &trace)
        .write("b", trace.replace("1750000000", "1750000002"));
    let summary = folder.summary("a b --same-gpu");
    assert_eq!(
        (
            column(&summary["gpus"][0]["processes"], "pid"),
            sharing(&summary).0
        ),
        (json!([1, 1]), "sequential")
    );
    assert_eq!(
        json!([
            summary["sources"][1]["alignment"]["method"],
            summary["sources"][1]["alignment"]["offset_ns"]
        ]),
        json!(["wall-clock", 2 * SECOND])
    );
}

#[test]
fn a_lone_kernel_in_the_old_spelling_opens_under_its_files_name() {
    let summary = summary_of(
        r#"[{"ph": "X", "cat": "Kernel", "name": "k", "pid": 0, "tid": "stream 7", "ts": 1, "dur": 2}]"#,
    );
    assert_eq!(
        (
            totals(&summary),
            &summary["gpus"][0]["processes"][0]["name"]
        ),
        (json!([1, 2_000, 2_000]), &json!("file"))
    );
}

#[test]
fn one_graph_launch_starts_many_kernels_whatever_the_order_of_rows_and_the_tables_name() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(1, 7, "k", 500, 600)
        .launch(1, 10, 100)
        .kernel(1, 7, "k", 100, 200)
        .kernel(1, 7, "k", 300, 400)
        .sql(
            "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET correlationId = 1; ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD extra;
         ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME TO CUPTI_ACTIVITY_KIND_KERNEL_V2; DROP TABLE NVTX_EVENTS",
        );
    let summary = folder.summary("a");
    assert_eq!(
        (
            totals(&summary),
            &summary["gpus"][0]["processes"][0]["launch_wait_median_ns"]
        ),
        (json!([3, 300, 300]), &json!(200))
    );
    folder
        .nsys("none")
        .range(1, "step", 1, 9)
        .sql("DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL");
    assert_eq!(warnings(&folder.summary("none"), 0), [("no-kernels", 1)]);
}

#[test]
#[ignore = "streams over 4 GiB, twice"]
fn a_trace_past_four_gibibytes_streams_in_little_memory() {
    use std::io::Write;

    let event = kineto_kernel("k", "1", "2").replace(
        "\"stream\"",
        &format!("\"padding\": \"{}\", \"stream\"", "x".repeat(1 << 20)),
    ) + ",";
    for pack in [<[u8]>::to_vec, |bytes: &[u8]| gzip(bytes)] {
        let mut command = std::process::Command::new("sh");
        command.args([
            "-c",
            "ulimit -d 1000000; exec \"$0\" summary --json /dev/stdin",
            env!("CARGO_BIN_EXE_gpulanes"),
        ]);
        let mut child = command
            .stdin(std::process::Stdio::piped())
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        let (mut pipe, packed) = (child.stdin.take().unwrap(), pack(event.as_bytes()));
        [&pack(b"[")]
            .into_iter()
            .chain([&packed; 4_200])
            .chain([&pack(b"{\"ph\": oops")])
            .for_each(|part| pipe.write_all(part).unwrap());
        drop(pipe);
        let summary: Value =
            serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(summary["gpus"][0]["kernel_count"], 4_200);
        assert!(
            summary["sources"]
                .to_string()
                .contains(&format!("at byte {}", 1 + 4_200 * event.len()))
        );
    }
}
