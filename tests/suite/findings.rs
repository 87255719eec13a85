//! Each rule, where it fires and where it only just must not.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::mps_logs::{CONTROL, SERVER_2021};

const MS: i64 = 1_000_000;

/// The message of the finding of that kind, or an empty text. A finding must have a next step.
pub fn finding<'a>(summary: &'a Value, kind: &str) -> &'a str {
    let findings = summary["findings"].as_array().unwrap();
    let Some(found) = findings.iter().find(|finding| finding["kind"] == kind) else {
        return "";
    };

    assert!(found["next_step"].as_str().unwrap().len() > 20, "{found}");
    found["message"].as_str().unwrap()
}

/// Adds `count` kernels of one process, from 1 s on, each launched just before it starts. `blocks`
/// gives a kernel's size from its index.
pub fn periodic(
    trace: &Nsys,
    pid: i64,
    count: i64,
    (length, period): (i64, i64),
    blocks: impl Fn(i64) -> i64,
) {
    for index in 0..count {
        let start = SECOND + index * period;
        trace
            .kernel(pid, 7, "k", start, start + length)
            .blocks(blocks(index))
            .launch(pid, start - 9_000, start - 1_000);
    }
}

/// The message of the finding of that kind in the trace that `write` fills, or an empty text.
fn finding_in_trace(kind: &str, options: &str, write: impl FnOnce(&Nsys)) -> String {
    let folder = Folder::new();
    write(folder.nsys("a").ampere());

    let summary = folder.summary(&format!("a {options}"));
    finding(&summary, kind).to_owned()
}

/// The summary of two overlapping processes and an MPS log.
fn summary_with_log(log: &str) -> Value {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    folder.write("log", mps_log(log));
    folder.summary("a log")
}

#[test]
fn held_by_cap_needs_packed_demand_over_the_cap_for_a_fifth_of_the_time() {
    let message = |large_count, large_blocks| {
        let blocks = |index| if index < large_count { large_blocks } else { 4 };
        finding_in_trace("held-by-cap", "--mps-cap 1=50", |trace| {
            periodic(trace, 1, 100, (MS, MS), blocks);
        })
    };

    // 40 SMs hold 320 blocks.
    assert!(message(20, 321).contains("more than its 40 SMs for 20 % of its busy time"));
    assert_eq!(message(19, 321), "", "too seldom");
    assert_eq!(message(100, 320), "", "the blocks fit");
}

#[test]
fn no_room_needs_an_uncapped_process_that_fills_the_gpu_most_of_the_time() {
    let message = |options, count, length_ms, blocks| {
        finding_in_trace("no-room", options, |trace| {
            periodic(trace, 1, count, (length_ms * MS, 100 * MS), |_| blocks);
            trace.kernel(2, 7, "neighbour", SECOND - 1, SECOND);
        })
    };

    assert!(message("", 20, 70, 633).contains("all 80 SMs for 71 %"));
    assert_eq!(message("", 20, 68, 633), "", "too little of the time");
    assert_eq!(message("", 20, 99, 632), "", "an SM is left");
    assert_eq!(message("", 19, 99, 633), "", "too few kernels");
    assert_eq!(message("--mps-cap 1=50", 20, 99, 633), "", "capped");
}

#[test]
fn no_room_says_nothing_of_a_gpu_that_nobody_shares() {
    let message = finding_in_trace("no-room", "", |trace| {
        periodic(trace, 1, 20, (99 * MS, 100 * MS), |_| 633);
    });

    assert_eq!(message, "");
}

#[test]
fn a_bar_that_may_be_switched_out_fills_nothing_and_two_large_jobs_fill_together() {
    let message = |neighbour_blocks, options| {
        finding_in_trace("no-room", options, |trace| {
            periodic(trace, 1, 30, (MS, MS), |_| 864);
            periodic(trace, 2, 30, (MS, MS), |_| neighbour_blocks);
        })
    };

    assert_eq!(message(4, ""), "");
    assert!(message(4, "--mps-cap 1=100 --mps-cap 2=100").contains("already fills"));
    assert!(message(864, "--from 1s --to 100s").contains("each fill the GPU alone"));
}

#[test]
fn no_room_says_that_processes_which_alternate_fill_the_gpu_between_them() {
    let message = finding_in_trace("no-room", "", |trace| {
        for index in 0..40 {
            let start = SECOND + index * MS;
            trace
                .kernel(1 + index % 2, 7, "k", start, start + MS)
                .blocks(864);
        }
    });

    assert!(message.contains("for 100 % of the time one or another of them can take all 80 SMs"));
}

#[test]
fn launch_bound_needs_many_short_gaps() {
    let message = |count, length, period| {
        finding_in_trace("launch-bound", "", |trace| {
            periodic(trace, 1, count, (length, period), |_| 4);
        })
    };

    assert!(message(51, 10_000, 22_000).contains("In 50 gaps of typically 11.0 µs"));
    assert_eq!(message(50, 10_000, 22_000), "", "too few gaps");
    assert_eq!(message(99, 10_000, 21_000), "", "too little of the time");
    assert_eq!(message(99, MS, 102 * MS), "", "the gaps are too long");
}

#[test]
fn a_process_that_queued_its_kernels_early_is_not_launch_bound() {
    let message = finding_in_trace("launch-bound", "", |trace| {
        for index in 0..99 {
            let start = SECOND + index * MS;
            trace.kernel(1, 7, "k", start, start + 9);
            trace.launch(1, 10 * index, 10 * index + 5);
        }
    });

    assert_eq!(message, "");
}

/// Process 1 has gaps on GPU 0, and during each of them `pid` runs a kernel on `device`.
fn add_gaps_filled_by(trace: &Nsys, pid: i64, device: i64) {
    periodic(trace, 1, 60, (10_000, 30_000), |_| 4);

    for index in 0..60 {
        let start = SECOND + index * 30_000;
        trace.kernel(pid, 8, "k", start + 10_000, start + 30_000);
    }
    trace.sql(&format!(
        "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = {device} WHERE streamId = 8"
    ));
}

#[test]
fn a_process_that_waits_for_another_gpu_is_not_launch_bound() {
    let message = finding_in_trace("launch-bound", "", |trace| add_gaps_filled_by(trace, 1, 1));

    assert_eq!(message, "");
}

#[test]
fn a_process_whose_gaps_another_fills_is_still_launch_bound() {
    let message = finding_in_trace("launch-bound", "", |trace| add_gaps_filled_by(trace, 2, 0));

    assert!(message.contains("waits for its own CPU, while others use the GPU"));
}

#[test]
fn mps_could_help_needs_small_kernels_that_are_known_to_take_turns() {
    let add_kernels = |trace: &Nsys, blocks| {
        periodic(trace, 1, 9, (MS, MS), |_| blocks);
        periodic(trace, 2, 9, (MS, MS), |_| blocks);
    };
    let with_turns = |blocks| {
        finding_in_trace("mps-could-help", "", |trace| {
            add_kernels(trace, blocks);
            trace.turn(1, SECOND, SECOND + MS);
            trace.turn(2, SECOND + MS, SECOND + 2 * MS);
        })
    };
    let without_turns = finding_in_trace("mps-could-help", "", |trace| add_kernels(trace, 40));

    assert!(with_turns(40).contains("take turns for 9.00 ms"));
    assert_eq!(with_turns(41), "", "the kernels are too large");
    assert_eq!(without_turns, "");
}

#[test]
fn the_cost_of_turns_is_the_time_switched_out_though_most_kernels_are_not_slowed() {
    // Each turn ends in the middle of its last kernel, which goes on in the process's next turn.
    let message = finding_in_trace("mps-could-help", "", |trace| {
        for turn in 0..20 {
            let pid = 1 + turn % 2;
            let start = SECOND + turn * 10 * MS;
            trace.turn(pid, start, start + 10 * MS);

            for index in 1..9 {
                let kernel_start = start + index * MS;
                trace
                    .kernel(pid, 7, "k", kernel_start, kernel_start + MS)
                    .blocks(4);
            }
            if turn < 18 {
                trace
                    .kernel(pid, 7, "k", start + 9 * MS, start + 21 * MS)
                    .blocks(4);
            }
        }
    });

    // That is 90 ms of 188 ms.
    assert!(
        message.contains("is switched out for 48 % of its busy time"),
        "{message}"
    );
}

/// Two processes alternate, with a short kernel in each turn that has waited `wait` ns to start.
fn add_alternating_turns(trace: &Nsys, count: i64, wait: i64) {
    for turn in 0..count {
        let pid = 1 + turn % 2;
        let start = SECOND + turn * MS;
        trace
            .turn(pid, start, start + MS)
            .kernel(pid, 7, "k", start, start + 9_000)
            .blocks(4)
            .launch(pid, start - MS, start - wait);
    }
}

#[test]
fn short_kernels_in_alternating_turns_could_use_mps() {
    let message = |turn_count, wait| {
        finding_in_trace("mps-could-help", "", |trace| {
            add_alternating_turns(trace, turn_count, wait);
        })
    };

    assert!(message(40, 10_000).contains("take turns 40 times"));
    assert!(message(40, 10_000).contains("each waits while another holds the GPU"));
    assert_eq!(message(39, 10_000), "", "too few turns");
    assert_eq!(message(40, 8_000), "", "the waits are too short");
}

#[test]
fn caps_are_oversubscribed_only_if_they_are_caps_and_hold_at_once() {
    let message = |first_cap: i64, second_cap: i64, range: &str| {
        let options = format!("--mps-cap 101={first_cap} --mps-cap 102={second_cap} {range}");
        finding_in_trace("caps-oversubscribed", &options, |trace| {
            trace.overlapping_pair();
        })
    };

    assert!(message(70, 31, "").contains("total 101 %"));
    assert_eq!(message(70, 30, ""), "", "the caps fit");
    assert_eq!(message(100, 100, ""), "", "100 % is no cap");
    assert_eq!(message(70, 70, "--from 3s"), "", "one client is left");
}

#[test]
fn a_process_that_the_server_never_had_is_pointed_out() {
    let outside = summary_with_log(&CONTROL.replace("CLIENT 102", "CLIENT 555"));
    assert!(finding(&outside, "not-mps-client").contains("serve is likely not using MPS"));
    assert_eq!(outside["findings"][0]["pid"], 102);

    let both_clients = summary_with_log(CONTROL);
    assert_eq!(finding(&both_clients, "not-mps-client"), "");
}

#[test]
fn a_single_process_must_be_known_to_be_the_only_client() {
    let one_client = summary_with_log(&CONTROL.replace("CLIENT 102", "CLIENT 101"));
    assert!(finding(&one_client, "single-process").contains("train is the only client"));

    let untraced_client = summary_with_log(&CONTROL.replace("CLIENT 102", "CLIENT 555"));
    assert_eq!(finding(&untraced_client, "single-process"), "");

    let without_log = finding_in_trace("single-process", "", |trace| {
        trace.mps_clues("").kernel(1, 7, "k", 5, 9);
    });
    assert_eq!(without_log, "");
}

fn summary_with_routine_failure_and(last_line: &str) -> Value {
    let failure = "50.000 Control 200 User did not send valid credentials";
    summary_with_log(&format!("{CONTROL}\n{failure}\n{last_line}"))
}

#[test]
fn logs_are_healthy_despite_routine_failures() {
    let summary = summary_with_routine_failure_and("");

    let healthy = finding(&summary, "mps-logs-healthy");
    assert!(healthy.contains("“credentials” or “failed”"), "{healthy}");
    assert_eq!(finding(&summary, "mps-fault"), "");
}

#[test]
fn logs_with_a_fault_are_not_healthy() {
    let fault = "51.000 Server 217 Client 101 encountered a fatal GPU error";

    let summary = summary_with_routine_failure_and(fault);

    assert_eq!(finding(&summary, "mps-logs-healthy"), "");
    assert!(finding(&summary, "mps-fault").contains("fatal GPU error"));
}

#[test]
fn logs_with_an_unknown_line_are_neither_healthy_nor_faulty() {
    let summary = summary_with_routine_failure_and("51.000 Server 217 Something new happened");

    assert_eq!(finding(&summary, "mps-logs-healthy"), "");
    assert_eq!(finding(&summary, "mps-fault"), "");
}

#[test]
fn missing_evidence_names_the_command_that_would_record_it() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    folder.write("log/control", mps_log(CONTROL));
    folder.write("log/server", mps_log(SERVER_2021));

    for (path, gap, command) in [
        ("a", "ran together is not known", "--gpuctxsw=true"),
        ("log", "no kernels for 2 processes", "gpulanes record -o"),
    ] {
        let summary = folder.summary(path);

        let message = finding(&summary, "missing-evidence");
        assert!(message.contains(gap), "{summary:#}");
        assert_has(&[summary["findings"].to_string()], &[command]);
    }

    let with_both = folder.summary("a log");
    assert_eq!(finding(&with_both, "missing-evidence"), "");

    let before_the_overlap = folder.summary("a --to 2s");
    assert_eq!(finding(&before_the_overlap, "missing-evidence"), "");
}

/// The slowdown of a kernel that takes 2 ms alone, and 3 ms on 30 occasions beside a neighbour.
fn slowdown(count_alone: i64) -> Value {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    periodic(&trace, 1, count_alone, (2 * MS, 4 * MS), |_| 864);
    for index in 0..30 {
        let start = 2 * SECOND + index * 4 * MS;
        trace.kernel(1, 7, "k", start, start + 3 * MS);
    }
    trace.kernel(2, 7, "neighbour", 2 * SECOND, 3 * SECOND);
    drop(trace);

    folder.summary("a")["gpus"][0]["processes"][0]["slowdown"].clone()
}

#[test]
fn a_slowdown_is_claimed_from_thirty_runs_a_side() {
    assert_eq!(slowdown(30), json!(1.5));
    assert_eq!(slowdown(29), Value::Null);
}

#[cfg(target_os = "linux")]
#[test]
fn throttling_is_found_where_it_happened_and_idleness_is_none() {
    use crate::record::{Machine, sample_count};

    let machine = Machine::new().with("FAKE_NVML", "throttled");

    let summary = machine.sample_until("it is throttled", |summary| {
        sample_count(&summary["gpus"][0], "Throttled: power cap") >= 3
    });
    assert!(finding(&summary, "throttled").contains("(power cap)"));

    let began = summary["findings"][0]["at"]["start_ns"].as_i64().unwrap();
    let until_it_began = format!("run.gpulanes --to {}ns", began + 1);
    let earlier = machine.folder.summary(&until_it_began);
    assert_eq!(finding(&earlier, "throttled"), "");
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

    let whole = folder.summary("a");
    let within_one_turn = folder.summary("a --from 4.1ms --to 4.2ms");

    assert_eq!(sharing(&whole), ("time-sliced", "recorded"));
    assert_eq!(sharing(&within_one_turn), ("time-sliced", "recorded"));
}

#[test]
fn a_third_process_is_not_blamed_on_an_innocent_neighbour() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    for index in 0..100 {
        let start = SECOND + index * 10 * MS;
        let length = if index < 60 { MS } else { 3 * MS };
        trace.kernel(1, 7, "k", start, start + length);
    }
    trace.process(2, "innocent").process(3, "costly");
    trace.kernel(2, 7, "n", SECOND + 300 * MS, 2 * SECOND);
    trace.kernel(3, 7, "n", SECOND + 600 * MS, 2 * SECOND);
    drop(trace);

    let mut rows = csv_rows(&folder.stdout("kernels a --neighbours --csv"));
    rows.retain(|row| row["pid"] == "1");

    assert_eq!(rows.len(), 2);

    assert_eq!(rows[0]["neighbour"], "costly");
    assert_eq!(rows[0]["slowdown"], "3");
    assert_eq!(rows[0]["with_others_count"], "40");

    assert_eq!(rows[1]["neighbour"], "innocent");
    assert_eq!(rows[1]["slowdown"], "1");
    assert_eq!(rows[1]["with_others_count"], "0");
}
