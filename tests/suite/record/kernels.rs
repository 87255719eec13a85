//! The agent in fake CUDA programs.

use serde_json::json;

use super::*;
use crate::stored::tables;

const EVERYTHING: &str = "program push=early init push=step name=_Z5saxpyfPf length=2000 kernels=3000 copy peer memset mark=tick \
    in sleep=1 out green stream=13 name=scan length=500 kernels=2 sync sleep=20 pop pop";

/// Records one of everything, and checks every field that the decoder reads.
pub fn check_every_record(machine: &Machine, options: &str, missing: &[&str]) {
    let summary = machine.record(options, EVERYTHING);
    let gpu = &summary["gpus"][0];
    let totals = [
        "kernel_count",
        "kernel_sum_ns",
        "copy_count",
        "copy_sum_ns",
        "memset_count",
    ]
    .map(|key| gpu[key].clone());
    assert_eq!(
        json!(totals),
        json!([3_002, 6_001_000, 2, 4_000, 1]),
        "{summary:#}"
    );
    assert_eq!(
        (
            summary["gpus"].as_array().unwrap().len(),
            column(&gpu["processes"], "name")
        ),
        (1, json!(["program"]))
    );
    assert_eq!(
        warning(&summary, "not-drawn"),
        "Ranges that began before CUDA started are left out"
    );
    let stored = json!(tables(&machine.folder.path(FILE))).to_string();
    let shape = r#"{"block":[32,4,5],"grid":[64,2,3],"registers":40,"shared_bytes":3072}"#;
    for wanted in [
        shape,
        r#"{"Bytes":4096}"#,
        r#"{"Bytes":8192}"#,
        r#"{"Bytes":256}"#,
        "cudaLaunchKernel\"",
        "cudaMemcpyAsync\"",
    ] {
        assert!(stored.contains(wanted), "{wanted} is not in {stored}");
    }
    assert!(!stored.contains("cudaGetDevice"));
    let texts = machine.folder.figure_texts(FILE);
    let mut wanted = vec![
        "Stream 7",
        "Copies, stream 7",
        "step",
        "API calls",
        "On the GPU",
        "green context, 16 SMs",
        "priority -2",
    ];
    wanted.retain(|text| !missing.contains(text));
    assert_has(&texts, &wanted);
    assert!(
        machine
            .folder
            .stdout("kernels run.gpulanes --csv")
            .contains("_Z5saxpyfPf,saxpy,3000,6000000,")
    );
}

#[test]
fn every_kind_of_record_arrives_whole() {
    for options in ["", "whole_kinds", "late_device"] {
        check_every_record(&Machine::new().with("FAKE_CUPTI", options), "", &[]);
    }
}

#[test]
fn calls_and_ranges_can_be_turned_off() {
    let machine = Machine::new();
    assert_eq!(
        kernel_count(&machine.record("--no-calls --no-nvtx", EVERYTHING)),
        3_002
    );
    assert!(
        !machine
            .folder
            .figure_texts(FILE)
            .iter()
            .any(|text| text.contains("API calls") || text.contains("NVTX"))
    );
    assert_eq!(
        kernel_count(&machine.record("--force --no-kernels", EVERYTHING)),
        0
    );
}

#[test]
fn descendants_are_traced_and_joined_to_their_gpus_by_uuid() {
    let machine = Machine::new().with("FAKE_NVML", "gpus=2");
    let script = "RANK=4 program init kernels=5 sync & sh -c 'FAKE_CUDA=gpu=1 program init kernels=7 sync' & wait
        FAKE_CUDA=gpu=1 FAKE_CUPTI=late_device program init kernels=1 sleep=400 kernels=1 sync
        program init touch=ready await=go kernels=20 sync &
        until [ -s ready ]; do sleep 0.05; done";
    let recorder = machine.start("", script);
    eventually("the recorder waits for the last", || {
        machine.read("stderr").contains("runs on").then_some(())
    });
    let summary = machine.release(recorder);
    assert_eq!(column(&summary["gpus"], "kernel_count"), json!([25, 9]));
    assert_has(&machine.folder.figure_texts(FILE), &["rank 4"]);
}

#[test]
fn events_of_a_device_that_is_never_described_are_not_put_on_a_guess() {
    let machine = Machine::new()
        .with("FAKE_NVML", "gpus=2")
        .with("FAKE_CUPTI", "no_device");
    let summary = machine.record("", "program init kernels=4 sync");
    let has_kernels = |gpu: &&Value| gpu["kernel_count"] == 4;
    assert!(
        summary["gpus"]
            .as_array()
            .unwrap()
            .iter()
            .find(has_kernels)
            .unwrap()["uuid"]
            .is_null()
    );
    assert_ne!(warning(&summary, "unknown-gpu"), "");
}

#[test]
fn processes_on_different_cupti_clocks_line_up_and_take_turns_without_mps() {
    let machine = Machine::new();
    let steps = "init await=both length=3000000000 kernels=1 sync";
    let recorder = machine.start(
        "",
        &format!("program {steps} & FAKE_CUPTI=raw_clock program {steps}; wait"),
    );
    machine.until("both are listed", |s| {
        s["gpus"][0]["processes"]
            .to_string()
            .matches("recorded")
            .count()
            == 2
    });
    machine.folder.write("both", "");
    let summary = machine.finish(recorder);
    assert!(summary["gpus"][0]["overlap_ns"].as_i64().unwrap() > SECOND);
    assert_eq!(sharing(&summary), ("time-sliced", "recorded"));
}

#[test]
fn without_cupti_the_program_runs_on_and_the_user_is_told_why() {
    let not_cupti = fakes::BUILT.join("lib/tear.so");
    for (variable, value, options, reason) in [
        (
            "FAKE_CUPTI",
            "taken",
            String::new(),
            "another profiler holds CUPTI",
        ),
        ("FAKE_CUPTI", "broken", String::new(), "CUPTI error 15"),
        (
            "FAKE_CUPTI",
            "",
            format!("--cupti {}", not_cupti.display()),
            "has no cuptiActivityRegisterCallbacks",
        ),
        (
            "CUDA_INJECTION64_PATH",
            "/nowhere/other.so",
            String::new(),
            "another profiler is set to load",
        ),
    ] {
        let machine = Machine::new().with(variable, value);
        let output = machine
            .recorder(&options, "program init kernels=5 sync exit=3")
            .output()
            .unwrap();
        let summary = machine.summary();
        assert_eq!((output.status.code(), kernel_count(&summary)), (Some(3), 0));
        assert!(
            warning(&summary, "not-traced").contains(reason),
            "{summary:#}"
        );
        assert!(text(&output.stderr).contains(reason), "{summary:#}");
        assert!(sample_count(&summary["gpus"][0], "Power") > 0);
    }
    assert!(
        warning(&Machine::new().record("", "true"), "no-kernels")
            .contains("started no CUDA program")
    );
}

#[test]
fn dropped_and_unfinished_records_are_counted() {
    let machine = Machine::new().with("FAKE_CUPTI", "dropping=7");
    let summary = machine.record(
        "",
        "program init kernels=4 sync length=60000000000 kernels=2",
    );
    assert_eq!(kernel_count(&summary), 4);
    assert!(warnings(&summary, 0).contains(&("dropped", 7)));
    assert!(warnings(&summary, 0).contains(&("untimed", 2)));
    assert!(summary["gpus"][0]["lost_ns"].as_i64().unwrap() > 0);
}

#[test]
fn kernels_show_while_the_program_runs_and_a_withheld_stretch_is_marked() {
    let machine = Machine::new();
    let script = "program init kernels=9 await=long length=600000000000 kernels=1 touch=pid await=never; true";
    let recorder = machine.start("", script);
    machine.until("the first kernels are in the file", |s| {
        kernel_count(s) == 9
    });
    machine.folder.write("long", "");
    let pid = machine.read("pid");
    let is_marked = || {
        machine
            .folder
            .figure_texts("run.gpulanes --from 0s --to 8s")
            .contains(&"kernels not delivered".into())
    };
    eventually("the stretch is marked", || is_marked().then_some(()));
    signal(pid, "KILL");
    let summary = machine.finish(recorder);
    assert!(warning(&summary, "incomplete").contains("was killed"));
    assert!(kernel_count(&summary) == 9);
    assert!(is_marked());
}

#[test]
fn forks_signals_and_descriptors_stay_the_programs_own() {
    let summary = Machine::new().record(
        "",
        "program init kernels=5 fork=10 reap sigwait kernels=5 sync",
    );
    assert_eq!(
        (kernel_count(&summary), warning(&summary, "incomplete")),
        (10, "")
    );
    Machine::new().record("", "program init kernels=5 sleep=400 descriptors");

    // A child that lives on does not keep the recording open.
    let machine = Machine::new();
    let mut recorder = machine.start("", "exec program init fork=100000 kernels=1 sync");
    assert!(eventually("the recorder ends", || recorder.0.try_wait().unwrap()).success());
    assert!(!machine.read("stderr").contains("runs on"));
}

#[test]
fn a_stopped_recorder_does_not_hold_the_program_up_and_what_is_dropped_is_counted() {
    let machine = Machine::new();
    let recorder = machine.start(
        "--no-calls",
        "program init touch=ready await=flood length=1 kernels=900000 touch=done await=go sync",
    );
    machine.read("ready");
    signal(recorder.0.id(), "STOP");
    machine.folder.write("flood", "");
    machine.read("done");
    signal(recorder.0.id(), "CONT");
    eventually("the recorder has caught up", || {
        machine.read("stderr").contains("dropped").then_some(())
    });
    let summary = machine.release(recorder);
    let dropped = warnings(&summary, 0)
        .into_iter()
        .find(|warning| warning.0 == "dropped")
        .unwrap()
        .1;
    assert_eq!(kernel_count(&summary) + dropped, 900_000);
}

#[test]
fn when_the_recorder_dies_tracing_is_turned_off_and_the_program_ends_well() {
    let machine = Machine::new();
    let recorder = machine.start(
        "",
        "program init kernels=3 await=unsubscribed kernels=100000; echo $? >status",
    );
    machine.until("kernels arrive", |s| kernel_count(s) == 3);
    drop(recorder);
    assert_eq!(machine.read("status"), "0\n");
    assert!(warning(&machine.summary(), "truncated").contains("killed"));
    assert!(kernel_count(&machine.summary()) == 3);
}

#[test]
fn a_program_that_a_script_leaves_in_the_background_is_traced() {
    assert_eq!(
        kernel_count(&Machine::new().record("", "program sleep=700 init kernels=8 sync &")),
        8
    );
}

#[test]
fn a_last_flush_that_hangs_or_leaves_buffers_out_ends_the_program_and_is_reported() {
    for fault in ["hangs_at_exit", "taken_later"] {
        let summary = Machine::new()
            .with("FAKE_CUPTI", fault)
            .record("", "program init length=60000000000 kernels=1");
        assert!(
            warning(&summary, "incomplete").contains("may be missing"),
            "{fault}"
        );
    }
}
