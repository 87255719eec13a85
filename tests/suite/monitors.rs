//! The logs of dmon, pmon, dcgmi, tegrastats, plain nvidia-smi and the MPS control tool.

use serde_json::{Value, json};

use crate::fixtures::others::*;
use crate::fixtures::*;

/// Its samples, minimum and maximum.
fn series(owner: &Value, kind: &str) -> Value {
    let counter = owner["counters"]
        .as_array()
        .unwrap()
        .iter()
        .find(|counter| counter["kind"] == kind)
        .unwrap();
    json!([counter["samples"], counter["min"], counter["max"]])
}

#[test]
fn each_monitor_gives_its_series_in_their_units() {
    for (log, format, kind, expected) in [
        (DMON, "nvidia-smi-dmon", "gpu_util", json!([2, 40, 80])),
        (DMON, "nvidia-smi-dmon", "memory_used", json!([2, 900, 950])),
        (DCGM, "dcgmi-dmon", "gpu_util", json!([2, 40, 80])),
        (DCGM, "dcgmi-dmon", "sm_active", json!([1, 50, 50])),
        (DCGM, "dcgmi-dmon", "pcie", json!([2, 1, 3])),
        (TEGRA, "tegrastats", "gpu_util", json!([2, 40, 80])),
        (TEGRA, "tegrastats", "temperature", json!([2, 35.5, 36.5])),
        (TEGRA, "tegrastats", "power", json!([3, 1.5, 2.5])),
        (TABLE, "nvidia-smi-table", "gpu_util", json!([1, 60, 60])),
    ] {
        let summary = summary_of(log);
        assert_eq!(
            (
                &summary["sources"][0]["format"],
                series(&summary["gpus"][0], kind)
            ),
            (&json!(format), expected)
        );
    }
}

#[test]
fn marked_rows_are_mps_clients_and_an_unmarked_one_beside_them_is_not() {
    let summary = summary_of(PMON);
    let processes = &summary["gpus"][0]["processes"];
    assert_eq!(
        [column(processes, "name"), column(processes, "outside_mps")],
        [json!(["train", "my job"]), json!([null, "recorded"])]
    );
    assert_eq!(
        (
            series(&processes[0], "time_share"),
            &summary["mps_servers"][0]["clients"]
        ),
        (json!([2, 60, 80]), &json!([101]))
    );
    assert_eq!(summary["findings"][0]["kind"], "not-mps-client");
}

#[test]
fn a_pasted_table_or_reply_settles_a_traces_verdict() {
    let folder = Folder::new();
    folder
        .write("table", TABLE)
        .write("replies", REPLIES)
        .nsys("a")
        .overlapping_pair();
    for (log, pids, cap) in [
        ("table", json!([101, 102, 7]), Value::Null),
        ("replies", json!([101, 102]), json!(70)),
    ] {
        let summary = folder.summary(&format!("a {log}"));
        assert_eq!(
            (
                sharing(&summary),
                column(&summary["gpus"][0]["processes"], "pid")
            ),
            (("concurrent", "recorded"), pids),
            "{log}"
        );
        assert_eq!(
            summary["mps_servers"],
            json!([{"pid": 20, "cap_percent": cap, "clients": [101, 102], "evidence": "recorded"}])
        );
    }
    let partitions = "GPU           Partition  free    used    free  used  clients\n   chunks  chunks  SM    SM\nGPU-11111111  -  3  2  48  32  -\nGPU-11111111  abcdefgh  -  2  -  32  Yes\n";
    assert_has(
        &folder
            .write("lspart", partitions)
            .figure_texts("a lspart --from 0s"),
        &["abcdef · 32 SMs · exclusive"],
    );
}

#[test]
fn a_snapshots_values_show_for_a_second() {
    let folder = Folder::new();
    folder
        .write("table", TABLE)
        .stdout("export table -o out.csv");
    assert!(
        csv_rows(&std::fs::read_to_string(folder.path("out.csv")).unwrap())
            .iter()
            .all(|row| row["duration_ns"] == "1000000000")
    );
}

#[test]
fn a_reused_pid_is_another_process_and_an_impossible_one_is_none() {
    let summary = summary_of(APPS);
    let processes = &summary["gpus"][0]["processes"];
    assert_eq!(
        [column(processes, "pid"), column(processes, "name")],
        [json!([55, 101, 101]), json!([null, "train", "other"])]
    );
    assert_eq!(
        (
            series(&processes[1], "memory_used"),
            warnings(&summary, 0)[0]
        ),
        (json!([2, 800, 900]), ("unknown-line", 1))
    );
}

#[test]
fn csv_without_a_header_takes_its_columns_from_the_command_or_else_claims_little() {
    let rows = "0, NVIDIA A10G, 40 %, 812 MiB, 120.50 W\n0, NVIDIA A10G, 80 %, 900 MiB, 130.50 W\n";
    let told = summary_of(format!(
        "$ nvidia-smi --query-gpu=index,name,utilization.gpu,memory.used,power.draw --format=csv,noheader\n{rows}"
    ));
    assert_eq!(series(&told["gpus"][0], "gpu_util"), json!([2, 40, 80]));
    let guessed = summary_of(rows);
    assert_eq!(
        (
            column(&guessed["gpus"][0]["counters"], "kind"),
            warnings(&guessed, 0)[0].0
        ),
        (json!(["power", "other", "other"]), "guessed-columns")
    );
    assert_eq!(
        column(
            &summary_of("101, /bin/train, 800 MiB\n")["gpus"][0]["processes"],
            "pid"
        ),
        json!([101])
    );
}

#[test]
fn a_log_without_times_takes_the_interval_and_start_that_it_is_given() {
    let folder = Folder::new();
    folder.write("log", DCGM).nsys("a").overlapping_pair();
    assert!(warnings(&folder.summary("log"), 0).contains(&("assumed-interval", 1)));
    let given = "log a --interval 250ms --start log=2025-06-15T15:06:43Z";
    folder.stdout(&format!("export {given} -o saved.gpulanes"));
    for arguments in [given, "saved.gpulanes"] {
        let summary = folder.summary(&format!("{arguments} --from 3.25s --to 3.3s"));
        assert_eq!(
            (
                &summary["sources"][0]["alignment"]["offset_ns"],
                series(&summary["gpus"][0], "gpu_util")
            ),
            (&json!(3 * SECOND), json!([1, 80, 80]))
        );
        assert_eq!(warnings(&summary, 0), [("missing-value", 1)]);
    }
    assert!(
        folder
            .complaint("summary a --interval 1s", 2)
            .contains("only for logs without times")
    );
}

#[test]
fn times_of_day_run_on_past_midnight_and_rows_may_come_before_their_header() {
    let log = " 23:59:59 0 40\n#Time gpu sm\n#HH:MM:SS Idx %\n 00:00:01 0 80\n";
    let folder = Folder::new();
    assert_eq!(
        series(
            &folder.write("log", log).summary("log --from 2s --to 3s")["gpus"][0],
            "gpu_util"
        ),
        json!([1, 80, 80])
    );
}

#[test]
fn the_way_a_text_file_was_saved_changes_nothing() {
    let figures = |bytes: Vec<u8>| {
        let summary = summary_of(bytes);
        json!([summary["gpus"], summary["mps_servers"]])
    };
    for text in LOGS.into_iter().chain(TEXT_TRACES) {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for (index, variant) in [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.into_bytes(),
            format!(
                "Tuesday's run\nme@node:~$ cat log\n\n{}me@node:~$ \n",
                text.replace('\n', "\n\n")
            )
            .into_bytes(),
            text.trim_end().into(),
            zstd::encode_all(text.as_bytes(), 1).unwrap(),
        ]
        .into_iter()
        .enumerate()
        {
            assert_eq!(
                figures(variant),
                figures(text.into()),
                "variant {index} of\n{text}"
            );
        }
    }
    let german = NSYS_CSV
        .replace("(int, f", "(int& f")
        .replace(',', ";")
        .replace(['.', '&'], ",");
    assert_eq!(
        [
            figures(german.into()),
            figures(DCGM.replace('.', ",").into())
        ],
        [NSYS_CSV, DCGM].map(|text| figures(text.into()))
    );
}

#[test]
fn a_last_line_that_is_cut_anywhere_gives_no_wrong_value() {
    for text in [DMON, DCGM, TEGRA, crate::smi::LOG] {
        let folder = Folder::new();
        let extremes = |length: usize| {
            let summary = open(&folder.write("log", &text[..length]).path("log")).unwrap();
            summary
                .gpus
                .iter()
                .flat_map(|gpu| &gpu.counters)
                .map(|counter| (counter.samples, counter.min, counter.max))
                .collect::<Vec<_>>()
        };
        let start = text.trim_end().rfind('\n').unwrap() + 1;
        let (without, whole) = (extremes(start), extremes(text.len()));
        for length in start..text.len() {
            assert!(
                [&without, &whole].contains(&&extremes(length)),
                "{}",
                &text[start..length]
            );
        }
    }
}

#[test]
fn a_last_line_without_a_break_is_kept_only_if_it_may_be_whole_and_says_so() {
    let bare = "index, utilization.gpu [%]\n0, 40\n0, 80\n0, ";
    for (ending, expected) in [("9", json!([2, 40, 80])), ("90", json!([3, 40, 90]))] {
        let summary = summary_of(format!("{bare}{ending}"));
        assert_eq!(series(&summary["gpus"][0], "gpu_util"), expected);
        assert!(warnings(&summary, 0).contains(&("truncated", 1)));
    }
    let apps = "used_gpu_memory [MiB], pid, process_name\n5 MiB, 7, trainer\n6 MiB, 8, x";
    let pmon = "# gpu pid type sm command\n0 7 C 50 trainer\n0 7 C 60 trainer\n0 7 C 7";
    for (log, names) in [
        (apps, json!(["trainer", "x"])),
        (pmon, json!(["trainer"])),
        (&format!("{pmon}0 tra"), json!(["trainer"])),
    ] {
        let summary = summary_of(log);
        assert_eq!(column(&summary["gpus"][0]["processes"], "name"), names);
        assert!(warnings(&summary, 0).contains(&("truncated", 1)), "{log}");
    }
    assert_eq!(
        series(&summary_of(pmon)["gpus"][0]["processes"][0], "time_share"),
        json!([2, 50, 60])
    );
}

#[test]
fn a_process_ends_where_a_list_of_processes_falls_silent() {
    let rows = ["00", "01", "02", "50", "51"]
        .map(|second| format!("2025/06/15 15:06:{second}.000, 7, train, 5 MiB\n"));
    let summary = summary_of(format!(
        "timestamp, pid, process_name, used_gpu_memory [MiB]\n{}",
        rows.concat()
    ));
    assert_eq!(
        column(&summary["gpus"][0]["processes"], "last_seen_ns"),
        json!([3 * SECOND, 52 * SECOND])
    );
}

#[test]
fn a_table_takes_no_date_but_its_own_and_a_wordy_memory_cell_is_no_name() {
    let undated = TABLE
        .replace("Sun Jun 15", "dim. juin 15")
        .replace("60%", "90%");
    let summary = summary_of(format!(
        "{}{undated}",
        TABLE.replace("      N/A |", " Not Supported |")
    ));
    assert_eq!(series(&summary["gpus"][0], "gpu_util"), json!([1, 60, 60]));
    assert_eq!(summary["gpus"][0]["processes"][2]["name"], "serve");
    assert!(warnings(&summary, 0).contains(&("untimed", 5)));
}

#[test]
fn dmon_reads_from_a_spreadsheet_and_a_coloured_terminal() {
    for log in [
        "#gpu;pwr;gtemp;sm\n0;60,5;;40\n0;70,5;50;80\n",
        "\x1b[1m# gpu pwr sm\x1b[0m\n0 \x1b[32m60.5\x1b[0m 40\n0 70.5 80\n",
    ] {
        assert_eq!(
            series(&summary_of(log)["gpus"][0], "power"),
            json!([2, 60.5, 70.5]),
            "{log}"
        );
    }
}

#[test]
fn a_log_with_no_readable_row_names_the_first_line_at_fault() {
    assert!(
        Folder::new()
            .write("log", "# gpu pwr sm\n0 60\n")
            .complaint("summary log", 1)
            .contains("Line 2 is no row")
    );
}

#[test]
fn a_row_of_totals_is_no_kernel() {
    let summary = summary_of(format!(
        "{ROCPROF}2,Total,,,,,,,250000000010000,250000000025001,\n"
    ));
    assert_eq!(
        (
            column(&summary["gpus"], "kernel_count"),
            warnings(&summary, 0)[0]
        ),
        (json!([2]), ("unknown-line", 1))
    );
}
