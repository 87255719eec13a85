//! Real files that other people published, found through `GPULANES_CORPUS`. They are not part of the project.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::fixtures::*;

const MPS_CAPTURE: &str = "nsys-sqlite/mps-2procs-50pct-a10g/mps_profile.sqlite";

pub const KERNEL_FORMATS: [&str; 8] = [
    "nsys-sqlite",
    "kineto",
    "nsys-csv",
    "nvprof-csv",
    "nvprof-sqlite",
    "rocpd",
    "rocprof-v1",
    "rocprofv3",
];
/// For a `-` or an empty cell.
const UNKNOWABLE: i64 = -1;

/// A scratch folder in which `corpus` leads to the corpus.
pub fn corpus() -> Folder {
    let root = PathBuf::from(
        std::env::var_os("GPULANES_CORPUS").expect("set GPULANES_CORPUS to the corpus folder"),
    );
    let folder = Folder::new();
    std::os::unix::fs::symlink(root.canonicalize().unwrap(), folder.path("corpus")).unwrap();
    folder
}

/// The rows of a table of expected values whose file is in one of `formats`.
pub fn expected(folder: &Folder, table: &str, formats: &[&str]) -> Vec<(String, Vec<i64>)> {
    let text = std::fs::read_to_string(folder.path(&format!("corpus/{table}"))).unwrap();
    let rows = text.lines().filter(|line| {
        formats
            .iter()
            .any(|format| line.starts_with(&format!("{format}/")))
    });
    let rows: Vec<_> = rows
        .map(|row| row.split_once('\t').unwrap())
        .map(|(file, values)| {
            (
                format!("corpus/{file}"),
                values
                    .split('\t')
                    .map(|value| value.parse().unwrap_or(UNKNOWABLE))
                    .collect(),
            )
        })
        .collect();
    assert!(
        formats
            .iter()
            .all(|format| rows.iter().any(|row| row.0.contains(format)))
    );
    rows
}

fn list(value: &Value) -> &Vec<Value> {
    value.as_array().unwrap()
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn kernel_totals_match_exactly_and_every_file_draws() {
    let folder = corpus();
    for (file, values) in expected(&folder, "expected.tsv", &KERNEL_FORMATS) {
        let summary = folder.summary(&file);
        let gpus = list(&summary["gpus"]);
        let mut found = vec![
            gpus.len() as i64,
            gpus.iter()
                .map(|gpu| list(&gpu["processes"]).len() as i64)
                .sum(),
        ];
        found.extend(
            ["kernel_count", "kernel_sum_ns", "busy_ns", "overlap_ns"].map(|key| {
                gpus.iter()
                    .map(|gpu| gpu[key].as_i64().unwrap_or(0))
                    .sum::<i64>()
            }),
        );
        if values.contains(&UNKNOWABLE) {
            assert_eq!(
                (sharing(&summary).0, &gpus[0]["overlap_ns"]),
                ("unknown", &Value::Null),
                "{file}"
            );
            (found[1], found[5]) = (UNKNOWABLE, UNKNOWABLE);
        }
        assert_eq!(found, values, "{file}");
        let mut texts = folder.figure_texts(&format!("{file} --expand"));
        assert_has(&texts, &["Stream ", "Time busy"]);
        texts.extend([
            summary.to_string(),
            folder.stdout(&format!("kernels --csv {file}")),
        ]);
        assert!(
            texts
                .iter()
                .all(|text| !text.contains("canary-must-never-be-shown")),
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn utilization_samples_match_exactly() {
    let folder = corpus();
    for (file, values) in expected(
        &folder,
        "expected-logs.tsv",
        &["nvidia-smi-query", "nvidia-smi-dmon", "tegrastats"],
    ) {
        let summary = folder.summary(&file);
        let counters = || {
            list(&summary["gpus"])
                .iter()
                .flat_map(|gpu| list(&gpu["counters"]))
                .filter(|counter| counter["kind"] == "gpu_util")
        };
        let of = |key: &'static str| counters().map(move |counter| counter[key].as_i64().unwrap());
        assert_eq!(
            vec![
                list(&summary["gpus"]).len() as i64,
                of("samples").sum(),
                of("max").max().unwrap_or(UNKNOWABLE)
            ],
            values,
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn the_mps_capture_is_likely_concurrent_under_caps_of_half() {
    let (folder, file) = (corpus(), format!("corpus/{MPS_CAPTURE}"));
    assert_eq!(sharing(&folder.summary(&file)), ("concurrent", "inferred"));
    let texts = folder.figure_texts(&file);
    assert_has(
        &texts,
        &["NVIDIA A10G · 80 SMs", "likely ran together for 5.84 s"],
    );
    assert_eq!(
        texts
            .iter()
            .filter(|text| *text == "likely MPS client · cap 50 % ≈ 40 SMs")
            .count(),
        2
    );
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn the_mps_capture_split_in_two_overlaps_to_the_nanosecond() {
    let folder = corpus();
    for (name, pid, later) in [("a", 42157, 0), ("b", 42158, 123_456_789)] {
        folder.write(
            name,
            std::fs::read(folder.path(&format!("corpus/{MPS_CAPTURE}"))).unwrap(),
        );
        let database = rusqlite::Connection::open(folder.path(name)).unwrap();
        database
            .execute(
                "UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = utcEpochNs + ?",
                [later],
            )
            .unwrap();
        for (table, id) in [
            ("CUPTI_ACTIVITY_KIND_KERNEL", "globalPid"),
            ("CUPTI_ACTIVITY_KIND_RUNTIME", "globalTid"),
        ] {
            let edits = format!(
                "DELETE FROM {table} WHERE ({id} >> 24) & 0xFFFFFF != {pid}; UPDATE {table} SET start = start - {later}, end = end - {later}"
            );
            database.execute_batch(&edits).unwrap();
        }
    }
    let summary = folder.summary("a b");
    assert_eq!(
        (column(&summary["gpus"], "overlap_ns"), sharing(&summary)),
        (json!([5_840_275_599_i64]), ("concurrent", "inferred"))
    );
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn the_forum_logs_give_three_clients_and_do_not_say_who_left_when() {
    let (folder, logs) = (corpus(), "corpus/mps/2021-rtx3080-forum");
    let summary = folder.summary(logs);
    assert_eq!(
        summary["mps_servers"],
        json!([{"pid": 217, "cap_percent": 100, "clients": [46, 52, 58], "evidence": "recorded"}])
    );
    assert_eq!(
        [warnings(&summary, 0), warnings(&summary, 1)],
        [[("assumed-timezone", 1)]; 2]
    );
    // Processes leave at 01:42:23.611 and .693, which is 38 min 51.724 s and 51.806 s into control.log.
    let certain = |range| {
        folder
            .figure_texts(&format!("{logs} {range}"))
            .iter()
            .filter(|text| text.ends_with("100 % · recorded"))
            .count()
    };
    assert_eq!(
        (
            certain("--from 38m51.70s --to 38m51.72s"),
            certain("--from 38m51.73s --to 38m51.80s")
        ),
        (3, 0)
    );
    assert_eq!(
        folder
            .stdout(&format!("summary {logs}"))
            .matches("one of the unnamed exits")
            .count(),
        3
    );
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn the_other_mps_logs_are_understood() {
    let folder = corpus();
    let old = folder.summary("corpus/mps/2014-prevolta");
    assert_eq!(
        column(&old["mps_servers"], "clients"),
        json!([
            [11256, 11257, 11258, 16843, 16844, 16845],
            [31324, 31326, 31328]
        ])
    );
    let recent = folder.summary("corpus/mps/r580-t4-vllm corpus/other-csv/r580-t4-vllm");
    assert_eq!(
        recent["mps_servers"],
        json!([{"pid": 328, "cap_percent": null, "clients": [306, 552], "evidence": "recorded"}])
    );
    assert_eq!(
        recent["sources"][0]["alignment"]["method"],
        "inferred-timezone"
    );
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn findings_are_few_and_as_reviewed() {
    let folder = corpus();
    let traces = expected(&folder, "expected.tsv", &KERNEL_FORMATS)
        .into_iter()
        .map(|(file, _)| file);
    let logs = ["2014-prevolta", "2021-rtx3080-forum", "r580-t4-vllm"]
        .map(|name| format!("corpus/mps/{name}"));
    let mut found = Vec::new();
    for path in traces.chain(logs) {
        let (mut kinds, name) = (
            list(&column(&folder.summary(&path)["findings"], "kind")).clone(),
            path.split('/').nth(2).unwrap(),
        );
        kinds.dedup();
        found.extend(
            kinds
                .iter()
                .map(|kind| format!("{name} {}", kind.as_str().unwrap())),
        );
    }
    found.sort();
    found.dedup();
    let reviewed = [
        "2014-prevolta missing-evidence",
        "2014-prevolta mps-logs-healthy",
        "2021-rtx3080-forum missing-evidence",
        "2021-rtx3080-forum mps-logs-healthy",
        "2021.5-gputrace-mpi-2ranks missing-evidence",
        "2024-fractional-epoch-us no-room",
        "2024-nccl-baseTime launch-bound",
        "2024.5-cloverleaf-a100 no-room",
        "2025-h100-bert-expected-numbers launch-bound",
        "2025.5-rtx3090 launch-bound",
        "gpu-ctx-switch-2080ti no-room",
        "mps-2procs-50pct-a10g missing-evidence",
        "mps-2procs-reexported missing-evidence",
        "r580-t4-vllm mps-logs-healthy",
        "unversioned-oldest-schema no-room",
    ];
    assert_eq!(found, reviewed);
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn every_file_opens_or_is_named_for_what_it_is() {
    let output = corpus().run("summary --json corpus/");
    let (stderr, summary) = (
        String::from_utf8_lossy(&output.stderr),
        serde_json::from_slice::<Value>(&output.stdout).unwrap(),
    );
    let skipped: Vec<_> = stderr
        .lines()
        .filter(|line| {
            line.starts_with("skipped: ")
                && line.split(": ").nth(1).unwrap().matches('/').count() > 1
        })
        .collect();
    assert!(output.status.success(), "{skipped:?}");
    assert!(
        matches!(skipped[..], [only] if only.contains("Intel's xpu-smi")),
        "{skipped:?}"
    );
    for source in list(&summary["sources"]) {
        let (format, folder) = (
            source["format"].as_str().unwrap(),
            source["path"].as_str().unwrap().split('/').nth(1).unwrap(),
        );
        let renamed = [
            ("mps", "mps-log"),
            ("mps-commands", "mps-replies"),
            ("other-csv", "nvidia-smi-query"),
            ("rocprofv3", "rocprofv3-csv"),
        ];
        assert!(
            format == folder || renamed.contains(&(folder, format)),
            "{source}"
        );
    }
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn four_files_of_one_run_show_two_t4s_and_their_mps_clients_once() {
    let paths = ["mps", "other-csv", "nvidia-smi-apps", "nvidia-smi-table"]
        .map(|format| format!("corpus/{format}/r580-t4-vllm"));
    for paths in [
        paths.join(" "),
        paths.iter().rev().cloned().collect::<Vec<_>>().join(" "),
    ] {
        let (folder, pids) = (corpus(), |gpu: &Value| column(&gpu["processes"], "pid"));
        let summary = folder.summary(&paths);
        assert_eq!(
            column(&summary["gpus"], "name"),
            json!(["Tesla T4", "Tesla T4"])
        );
        assert_eq!(
            [pids(&summary["gpus"][0]), pids(&summary["gpus"][1])],
            [json!([306, 552]), json!([])]
        );
        assert_eq!(
            [
                column(&summary["mps_servers"], "pid"),
                column(&summary["mps_servers"], "clients")
            ],
            [json!([328]), json!([[306, 552]])]
        );
        assert!(
            list(&summary["gpus"][0]["counters"])
                .iter()
                .any(|counter| counter["kind"] == "gpu_util" && counter["samples"] == 37)
        );
        assert!(
            folder
                .stdout(&format!("summary {paths}"))
                .lines()
                .any(|line| line.contains("control-tail") && line.contains("likely UTC "))
        );
    }
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn the_csv_and_the_database_of_one_run_agree() {
    let totals = |path: &str| {
        [
            "kernel_count",
            "kernel_sum_ns",
            "busy_ns",
            "copy_count",
            "copy_sum_ns",
        ]
        .map(|key| column(&corpus().summary(&format!("corpus/{path}"))["gpus"], key))
    };
    assert_eq!(
        totals("nsys-csv/mps-2procs-reexported"),
        totals(MPS_CAPTURE)
    );
    assert_eq!(
        totals("nsys-csv/2021.5-gputrace-mpi-2ranks"),
        totals("nsys-sqlite/2021.5-mpi-2ranks")
    );
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn real_context_switches_name_the_neighbour_and_never_the_process_itself() {
    let folder = corpus();
    for (file, pid, held_ns) in [
        (
            "more-corpus/nsys-rep/2024.4-context-switches-2procs",
            30_398,
            1_231_690_394,
        ),
        (
            "more-corpus/nsys-rep/2024.4-unified-memory-copies",
            23_727,
            21_303_812,
        ),
        ("cases/untraced-neighbour.sqlite", 200, 8_000_000),
    ] {
        let summary = folder.summary(&format!("corpus/../{file}"));
        let untraced = &summary["gpus"][0]["untraced"];
        assert_eq!(sharing(&summary), ("time-sliced", "recorded"), "{file}");
        assert_eq!(
            [column(untraced, "pid"), column(untraced, "held_ns")],
            [json!([pid]), json!([held_ns])]
        );
        assert_eq!(
            column(&summary["findings"], "kind"),
            json!(["untraced-neighbour"])
        );
    }

    let in_container = folder.summary("corpus/nsys-sqlite/gpu-ctx-switch-2080ti");
    assert_eq!(sharing(&in_container).0, "single");
    assert_eq!(in_container["gpus"][0]["untraced"], json!([]));
}

#[test]
#[ignore = "needs the corpus in GPULANES_CORPUS"]
fn a_second_user_waits_and_an_uneven_log_has_its_mean_over_time() {
    let folder = corpus();
    let findings = &folder.summary("corpus/../cases/mps-second-user-waits.log")["findings"];
    assert_eq!(
        [column(findings, "kind"), column(findings, "pid")],
        [json!(["mps-client-waiting"]), json!([811])]
    );

    let summary = folder.summary("corpus/nvidia-smi-table/r550-loop-l40s");
    let counters = list(&summary["gpus"][0]["counters"]);
    let utilization = counters
        .iter()
        .find(|counter| counter["kind"] == "gpu_util")
        .unwrap();
    assert_eq!(
        format!("{:.1}", utilization["time_weighted_mean"].as_f64().unwrap()),
        "24.9"
    );
}
