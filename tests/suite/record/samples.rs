//! NVML's series and processes, and each way in which a query can fail.

use serde_json::json;

use super::*;

fn machine(options: &str) -> Machine {
    Machine::new().with("FAKE_NVML", options)
}

fn range(owner: &Value, name: &str) -> Value {
    json!([counter(owner, name)["min"], counter(owner, name)["max"]])
}

#[test]
fn every_series_of_every_gpu_is_sampled_in_its_unit() {
    let has_all = |gpu: &Value| {
        sample_count(gpu, "NVLink sent") > 0 && range(gpu, "Throttled") == json!([0, 100])
    };
    let summary = machine("gpus=2 throttled").sample_until("all is sampled", |s| {
        has_all(&s["gpus"][0]) && has_all(&s["gpus"][1])
    });
    assert_eq!(
        column(&summary["gpus"], "uuid"),
        json!([
            "a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0",
            "a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1"
        ])
    );
    let gpu = &summary["gpus"][1];
    assert_eq!(
        (&gpu["sm_count"], &gpu["kernel_count"]),
        (&json!(108), &Value::Null)
    );
    for (name, kind, unit, value) in [
        ("Power", "power", "W", 61),
        ("Memory used", "memory_used", "MiB", 2_048),
        ("Temperature", "temperature", "°C", 55),
        ("SM clock", "clock", "MHz", 1_410),
        ("Memory clock", "clock", "MHz", 1_593),
        ("PCIe sent", "pcie", "MB/s", 500),
        ("PCIe received", "pcie", "MB/s", 3_000),
        ("SMs active", "sm_active", "%", 3),
        ("Throttled: power cap", "throttle", "%", 100),
    ] {
        let counter = counter(gpu, name);
        assert_eq!(
            json!([counter["kind"], counter["unit"], counter["mean"]]),
            json!([kind, unit, value]),
            "{name}"
        );
    }
    // One link alone would give a twelfth.
    assert!(counter(gpu, "NVLink sent")["max"].as_f64().unwrap() > 500.0);
    assert!(sample_count(gpu, "PCIe sent") < sample_count(gpu, "Power"));
    assert_eq!(warning(&summary, "truncated"), "");
}

#[test]
fn time_busy_comes_from_the_buffer_on_either_clock_and_from_the_rates_call_otherwise() {
    // The buffer says 2 and the rates call 1.
    for (options, expected) in [
        ("", [2, 2]),
        ("boot_clock", [2, 2]),
        ("buffer=3", [1, 1]),
        ("buffer=6", [1, 1]),
        ("stale", [1, 2]),
    ] {
        let is_enough = |s: &Value| {
            sample_count(&s["gpus"][0], "GPU-Util") > 8
                && counter(&s["gpus"][0], "GPU-Util")["min"] == expected[0]
        };
        let machine = machine(options);
        let summary = machine.sample_until(options, is_enough);
        assert_eq!(
            range(&summary["gpus"][0], "GPU-Util"),
            json!(expected),
            "{options}"
        );
        // The buffer's five seconds of history are not part of the recording.
        assert_eq!(
            sample_count(
                &machine.folder.summary("run.gpulanes --to 0s")["gpus"][0],
                "GPU-Util"
            ),
            0
        );
    }
}

#[test]
fn each_query_fails_alone_with_its_reason() {
    let machine = machine("power=3 temperature=999 memory=3")
        .with("LD_LIBRARY_PATH", fakes::BUILT.join("old"));
    let summary = machine.sample_until("the rest is sampled", |s| {
        sample_count(&s["gpus"][0], "SM clock") > 3
    });
    let expected = [
        "GPU 0, List of MPS clients: this driver lacks the function",
        "GPU 0, Memory used: this GPU does not support it",
        "GPU 0, Power: this GPU does not support it",
        "GPU 0, SM activity and other GPM metrics: this driver lacks the function",
    ];
    assert_eq!(summary["sources"][0]["series_off"], json!(expected));
    assert!(warning(&summary, "query-failed").contains("GPU 0, Temperature"));
    let gpu = &summary["gpus"][0];
    assert!(counter(gpu, "Power").is_null());
    assert!(counter(gpu, "Temperature").is_null());
    assert!(counter(gpu, "System memory used")["min"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_lost_or_stuck_gpu_leaves_the_other_recording() {
    for (fault, kind) in [("lost", "gpu-lost"), ("stuck", "query-failed")] {
        let goes_on = |s: &Value| {
            warning(s, kind).contains("GPU 1") && sample_count(&s["gpus"][0], "Power") > 20
        };
        let summary = machine(&format!("gpus=2 {fault}")).sample_until(fault, goes_on);
        assert!(sample_count(&summary["gpus"][1], "Power") < 10);
        assert!(warning(&summary, "truncated").is_empty());
    }
}

#[test]
fn mig_instances_are_gpus_of_their_own() {
    let machine = machine("mig");
    let recorder = machine.start("", "FAKE_CUDA=gpu=11 program init kernels=3 await=go");
    machine.until("the instance is busy", |s| {
        counter(&s["gpus"][2], "SMs active")["max"] == 63
    });
    let summary = machine.release(recorder);
    assert_eq!(
        column(&summary["gpus"], "name"),
        json!(["Fake GPU", "Fake GPU MIG 2g.10gb", "Fake GPU MIG 2g.10gb"])
    );
    assert_eq!(column(&summary["gpus"], "sm_count"), json!([108, 28, 28]));
    assert_eq!(
        column(&summary["gpus"], "kernel_count"),
        json!([null, null, 3])
    );
    assert_eq!(counter(&summary["gpus"][1], "SMs active")["max"], 3);
    assert!(
        summary["sources"][0]["series_off"]
            .to_string()
            .contains("GPU 0 MIG 1, GPU-Util")
    );
    assert_has(
        &machine.folder.figure_texts(FILE),
        &["GPU 0 MIG 0", "GPU 0 MIG 1", "2g.10gb · 28 SMs · exclusive"],
    );
}

#[test]
fn processes_have_names_lifetimes_memory_and_time_shares() {
    let machine = Machine::new();
    machine
        .folder
        .write(".processes/5000007", "0 G 100 /usr/lib/desktop")
        .write(".processes/5000008", "0 C 64 -");
    let recorder = machine.start("", "");
    let processes = |s: &Value| s["gpus"][0]["processes"].clone();
    machine.until("the first are listed", |s| processes(s)[1].is_object());
    let _worker = Running(
        machine
            .command("program")
            .args(["init", "await=go"])
            .spawn()
            .unwrap(),
    );
    machine.until("the worker has a share", |s| {
        sample_count(&processes(s)[0], "Time share") > 0 && processes(s)[2].is_object()
    });
    // A pid that /proc does not show leaves, and comes back as another process.
    std::fs::remove_file(machine.folder.path(".processes/5000008")).unwrap();
    let last_seen = |s: &Value, index: usize| processes(s)[index]["last_seen_ns"].as_i64().unwrap();
    machine.until("it has been gone a while", |s| {
        last_seen(s, 1) - last_seen(s, 2) > SECOND
    });
    machine.folder.write(".processes/5000008", "0 C 32 again");
    machine.until("it is back", |s| processes(s)[3].is_object());
    let all = processes(&machine.stop(recorder));
    assert_eq!(
        column(&all, "name"),
        json!(["program", "desktop", null, "again"])
    );
    assert_eq!(
        (range(&all[0], "Memory used"), range(&all[0], "Time share")),
        (json!([512, 512]), json!([40, 40]))
    );
    assert_eq!(
        (&all[0]["outside_mps"], &all[0]["kernel_count"]),
        (&json!("recorded"), &Value::Null)
    );
    assert!(all[0]["first_seen_ns"].as_i64() > all[1]["first_seen_ns"].as_i64());
    assert!(all[3]["first_seen_ns"].as_i64() > all[2]["last_seen_ns"].as_i64());
}

#[test]
fn a_process_with_an_impossible_pid_is_left_out_with_a_warning() {
    let machine = Machine::new();
    machine
        .folder
        .write(".processes/-1", "0 C 1 garbled")
        .write(".processes/5000008", "0 C 64 whole");
    let is_listed = |s: &Value| {
        s["gpus"][0]["processes"][0].is_object()
            && warning(s, "malformed").contains("impossible pid")
    };
    assert_eq!(
        column(
            &machine.sample_until("both are seen", is_listed)["gpus"][0]["processes"],
            "name"
        ),
        json!(["whole"])
    );
}
