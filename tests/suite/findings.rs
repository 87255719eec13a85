//! Each rule, where it fires and where it only just must not.

use serde_json::Value;

use crate::fixtures::*;
use crate::mps_logs::{CONTROL, SERVER_2021};

const MS: i64 = 1_000_000;

/// The message of the finding of that kind, or an empty text.
pub fn finding<'a>(summary: &'a Value, kind: &str) -> &'a str {
    let found = summary["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["kind"] == kind);
    assert!(found.is_none_or(|found| found["next_step"].as_str().unwrap().len() > 20));
    found.map_or("", |found| found["message"].as_str().unwrap())
}

/// `count` kernels of one process, from 1 s on, each launched just before it starts.
pub fn periodic(
    trace: &Nsys,
    pid: i64,
    count: i64,
    (length, period): (i64, i64),
    blocks: impl Fn(i64) -> i64,
) {
    for (index, start) in (0..count).map(|index| (index, SECOND + index * period)) {
        trace
            .kernel(pid, 7, "k", start, start + length)
            .blocks(blocks(index))
            .launch(pid, start - 9_000, start - 1_000);
    }
}

fn found(kind: &str, options: &str, write: impl FnOnce(&Nsys)) -> String {
    let folder = Folder::new();
    write(folder.nsys("a").ampere());
    finding(&folder.summary(&format!("a {options}")), kind).to_owned()
}

#[test]
fn held_by_cap_needs_packed_demand_over_the_cap_for_a_fifth_of_the_time() {
    // 40 SMs hold 320 blocks.
    let with = |large, blocks| {
        found("held-by-cap", "--mps-cap 1=50", |trace| {
            periodic(trace, 1, 100, (MS, MS), |index| {
                if index < large { blocks } else { 4 }
            })
        })
    };
    assert!(with(20, 321).contains("more than its 40 SMs for 20 % of its busy time"));
    assert_eq!([with(19, 321), with(100, 320)], ["", ""]);
}

#[test]
fn no_room_needs_an_uncapped_process_that_fills_the_gpu_most_of_the_time() {
    let with = |options, count, length, blocks| {
        found("no-room", options, |trace| {
            periodic(trace, 1, count, (length * MS, 100 * MS), |_| blocks)
        })
    };
    assert!(with("", 20, 70, 633).contains("all 80 SMs for 71 %"));
    assert_eq!(
        [
            with("", 20, 68, 633),
            with("", 20, 99, 632),
            with("", 19, 99, 633),
            with("--mps-cap 1=50", 20, 99, 633)
        ],
        [""; 4]
    );
}

#[test]
fn launch_bound_needs_many_short_gaps_in_which_nothing_was_launched() {
    let with = |count, timing| {
        found("launch-bound", "", |trace| {
            periodic(trace, 1, count, timing, |_| 4)
        })
    };
    assert!(with(51, (10_000, 22_000)).contains("In 50 gaps of typically 11.0 µs"));
    assert_eq!(
        [
            with(50, (10_000, 22_000)),
            with(99, (10_000, 21_000)),
            with(99, (MS, 102 * MS))
        ],
        [""; 3]
    );
    let queued_early = |trace: &Nsys| {
        for index in 0..99 {
            trace
                .kernel(1, 7, "k", SECOND + index * MS, SECOND + index * MS + 9)
                .launch(1, 10 * index, 10 * index + 5);
        }
    };
    assert_eq!(found("launch-bound", "", queued_early), "");
}

#[test]
fn mps_could_help_needs_small_kernels_that_are_known_to_take_turns() {
    let with = |blocks, has_switches: bool| {
        found("mps-could-help", "", |trace| {
            [1, 2]
                .into_iter()
                .for_each(|pid| periodic(trace, pid, 9, (MS, MS), |_| blocks));
            if has_switches {
                trace
                    .turn(1, SECOND, SECOND + MS)
                    .turn(2, SECOND + MS, SECOND + 2 * MS);
            }
        })
    };
    assert!(with(40, true).contains("take turns for 9.00 ms"));
    assert_eq!([with(41, true), with(40, false)], ["", ""]);
}

#[test]
fn caps_are_oversubscribed_only_if_they_are_caps_and_hold_at_once() {
    let with = |caps: [i64; 2], range| {
        found(
            "caps-oversubscribed",
            &format!(
                "--mps-cap 101={} --mps-cap 102={} {range}",
                caps[0], caps[1]
            ),
            |trace| _ = trace.overlapping_pair(),
        )
    };
    assert!(with([70, 31], "").contains("total 101 %"));
    assert_eq!(
        [
            with([70, 30], ""),
            with([100, 100], ""),
            with([70, 70], "--from 3s")
        ],
        [""; 3]
    );
}

fn with_log(log: &str) -> Value {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    folder.write("log", mps_log(log)).summary("a log")
}

#[test]
fn a_process_that_the_server_never_had_is_pointed_out() {
    let summary = with_log(&CONTROL.replace("CLIENT 102", "CLIENT 555"));
    assert!(finding(&summary, "not-mps-client").contains("serve is likely not using MPS"));
    assert!(summary["findings"][0]["pid"] == 102);
    assert_eq!(finding(&with_log(CONTROL), "not-mps-client"), "");
}

#[test]
fn a_single_process_must_be_known_to_be_the_only_client() {
    assert!(
        finding(
            &with_log(&CONTROL.replace("CLIENT 102", "CLIENT 101")),
            "single-process"
        )
        .contains("train is the only client")
    );
    assert_eq!(
        finding(
            &with_log(&CONTROL.replace("CLIENT 102", "CLIENT 555")),
            "single-process"
        ),
        ""
    );
    assert_eq!(
        found("single-process", "", |trace| _ =
            trace.mps_clues("").kernel(1, 7, "k", 5, 9)),
        ""
    );
}

#[test]
fn logs_are_healthy_despite_routine_failures_but_not_with_a_fault_or_an_unknown_line() {
    let kinds = |last_line| {
        let summary = with_log(&format!(
            "{CONTROL}\n50.000 Control 200 User did not send valid credentials\n{last_line}"
        ));
        [
            finding(&summary, "mps-logs-healthy"),
            finding(&summary, "mps-fault"),
        ]
        .map(str::to_owned)
    };
    let [healthy, fault] = kinds("");
    assert!(healthy.contains("“credentials” or “failed”"), "{healthy}");
    assert!(fault.is_empty(), "{healthy}");
    let [healthy, fault] = kinds("51.000 Server 217 Client 101 encountered a fatal GPU error");
    assert!(healthy.is_empty());
    assert!(fault.contains("fatal GPU error"));
    assert_eq!(kinds("51.000 Server 217 Something new happened"), ["", ""]);
}

#[test]
fn missing_evidence_names_the_command_that_would_record_it() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    folder
        .write("log/control", mps_log(CONTROL))
        .write("log/server", mps_log(SERVER_2021));
    for (paths, gap, command) in [
        ("a", "ran together is not known", "--gpuctxsw=true"),
        ("log", "no kernels for 2 processes", "gpulanes record -o"),
    ] {
        let summary = folder.summary(paths);
        assert!(
            finding(&summary, "missing-evidence").contains(gap),
            "{summary:#}"
        );
        assert!(
            summary["findings"].to_string().contains(command),
            "{summary:#}"
        );
    }
    assert_eq!(finding(&folder.summary("a log"), "missing-evidence"), "");
    assert_eq!(
        finding(&folder.summary("a --to 2s"), "missing-evidence"),
        ""
    );
}

#[test]
fn a_slowdown_is_claimed_from_thirty_runs_a_side() {
    for (alone, expected) in [(30, serde_json::json!(1.5)), (29, Value::Null)] {
        let folder = Folder::new();
        let trace = folder.nsys("a");
        periodic(&trace, 1, alone, (2 * MS, 4 * MS), |_| 864);
        for start in (0..30).map(|index| 2 * SECOND + index * 4 * MS) {
            trace.kernel(1, 7, "k", start, start + 3 * MS);
        }
        trace.kernel(2, 7, "neighbour", 2 * SECOND, 3 * SECOND);
        drop(trace);
        assert_eq!(
            folder.summary("a")["gpus"][0]["processes"][0]["slowdown"],
            expected
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn throttling_is_found_where_it_happened_and_idleness_is_none() {
    use crate::record::{Machine, sample_count};

    let machine = Machine::new().with("FAKE_NVML", "throttled");
    let summary = machine.sample_until("it is throttled", |s| {
        sample_count(&s["gpus"][0], "Throttled: power cap") >= 3
    });
    assert!(finding(&summary, "throttled").contains("(power cap)"));
    let began = summary["findings"][0]["at"]["start_ns"].as_i64().unwrap();
    assert_eq!(
        finding(
            &machine
                .folder
                .summary(&format!("run.gpulanes --to {}ns", began + 1)),
            "throttled"
        ),
        ""
    );
}

#[test]
fn a_bar_that_may_be_switched_out_fills_nothing_and_two_large_jobs_fill_together() {
    let with = |blocks, options| {
        found("no-room", options, |trace| {
            periodic(trace, 1, 30, (MS, MS), |_| 864);
            periodic(trace, 2, 30, (MS, MS), |_| blocks);
        })
    };
    assert_eq!(with(4, ""), "");
    assert!(with(4, "--mps-cap 1=100 --mps-cap 2=100").contains("already fills"));
    assert!(with(864, "--from 1s --to 100s").contains("each fill the GPU alone"));
}

#[test]
fn a_process_that_waits_for_another_gpu_is_not_launch_bound() {
    let with = |pid, device| {
        found("launch-bound", "", |trace| {
            periodic(trace, 1, 60, (10_000, 30_000), |_| 4);
            (0..60)
                .map(|index| SECOND + index * 30_000)
                .for_each(|start| _ = trace.kernel(pid, 8, "k", start + 10_000, start + 30_000));
            trace.sql(&format!(
                "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = {device} WHERE streamId = 8"
            ));
        })
    };
    assert_eq!(with(1, 1), "");
    assert!(with(2, 0).contains("waits for its own CPU, while others use the GPU"));
}

#[test]
fn short_kernels_in_alternating_turns_could_use_mps() {
    let with = |turns, wait| {
        found("mps-could-help", "", |trace| {
            for (pid, start) in (0..turns).map(|turn| (1 + turn % 2, SECOND + turn * MS)) {
                trace
                    .turn(pid, start, start + MS)
                    .kernel(pid, 7, "k", start, start + 9_000)
                    .blocks(4)
                    .launch(pid, start - MS, start - wait);
            }
        })
    };
    assert!(with(40, 10_000).contains("take turns 40 times"));
    assert_eq!([with(39, 10_000), with(40, 8_000)], ["", ""]);
}

#[test]
fn a_range_within_one_turn_is_still_time_sliced() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(1, 7, "long", MS, 9 * MS)
        .kernel(2, 7, "short", 4 * MS, 5 * MS)
        .turn(1, 0, 3 * MS)
        .turn(2, 3 * MS, 6 * MS)
        .turn(1, 6 * MS, 9 * MS);
    for options in ["a", "a --from 4.1ms --to 4.2ms"] {
        assert_eq!(
            sharing(&folder.summary(options)),
            ("time-sliced", "recorded")
        );
    }
}

#[test]
fn a_third_process_is_not_blamed_on_an_innocent_neighbour() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    for (index, start) in (0..100).map(|index| (index, SECOND + index * 10 * MS)) {
        trace.kernel(
            1,
            7,
            "k",
            start,
            start + if index < 60 { MS } else { 3 * MS },
        );
    }
    trace
        .process(2, "innocent")
        .kernel(2, 7, "n", SECOND + 300 * MS, 2 * SECOND);
    trace
        .process(3, "costly")
        .kernel(3, 7, "n", SECOND + 600 * MS, 2 * SECOND);
    drop(trace);
    let rows = csv_rows(&folder.stdout("kernels a --neighbours --csv"));
    let own = rows.iter().filter(|row| row["pid"] == "1").map(|row| {
        [
            &*row["neighbour"],
            &row["slowdown"],
            &row["with_others_count"],
        ]
    });
    assert_eq!(
        own.collect::<Vec<_>>(),
        [["costly", "3", "40"], ["innocent", "1", "0"]]
    );
}
