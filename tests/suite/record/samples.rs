//! NVML's series and processes, and each way in which a query can fail.

use serde_json::json;

use super::*;

fn with_nvml(options: &str) -> Machine {
    Machine::new().with("FAKE_NVML", options)
}

/// Makes the fake NVML list a process. `entry` is its GPU, type, memory in MiB and name.
fn list_process(machine: &Machine, pid: i64, entry: &str) {
    machine.folder.write(&format!(".processes/{pid}"), entry);
}

fn min_and_max(owner: &Value, name: &str) -> Value {
    let series = counter(owner, name);
    json!([series["min"], series["max"]])
}

fn is_fully_sampled(gpu: &Value) -> bool {
    sample_count(gpu, "NVLink sent") > 0 && min_and_max(gpu, "Throttled") == json!([0, 100])
}

#[test]
fn every_series_of_every_gpu_is_sampled_in_its_unit() {
    let machine = with_nvml("gpus=2 throttled");

    let summary = machine.sample_until("all is sampled", |summary| {
        is_fully_sampled(&summary["gpus"][0]) && is_fully_sampled(&summary["gpus"][1])
    });

    let uuids = json!([
        "a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0",
        "a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1"
    ]);
    assert_eq!(column(&summary["gpus"], "uuid"), uuids);

    let gpu = &summary["gpus"][1];
    assert_eq!(gpu["sm_count"], 108);
    assert_eq!(gpu["kernel_count"], Value::Null);

    for (name, kind, unit, mean) in [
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
        let series = counter(gpu, name);
        assert_eq!(series["kind"], kind, "{name}");
        assert_eq!(series["unit"], unit, "{name}");
        assert_eq!(series["mean"], mean, "{name}");
    }

    assert_contains(&machine.stored_json(), r#""power_limit_milliwatts":700000"#);

    // One link alone would give a twelfth.
    assert!(counter(gpu, "NVLink sent")["max"].as_f64().unwrap() > 500.0);
    assert!(sample_count(gpu, "PCIe sent") < sample_count(gpu, "Power"));
    assert_eq!(warning(&summary, "truncated"), "");

    // A reading of 20 ms must not be shown for the second until the next one.
    let sql = "SELECT min(duration_ns) < 5e8 FROM samples WHERE name = 'PCIe sent' AND value > 0
        AND start_ns < (SELECT max(start_ns) FROM samples WHERE name = 'PCIe sent') - 5e8";
    assert_eq!(machine.folder.query(sql, FILE), ["1"]);
}

#[test]
fn time_busy_comes_from_the_buffer_on_either_clock_and_from_the_rates_call_otherwise() {
    // The buffer says 2 and the rates call 1.
    for (options, [min, max]) in [
        ("", [2, 2]),
        ("boot_clock", [2, 2]),
        ("buffer=3", [1, 1]),
        ("buffer=6", [1, 1]),
        ("stale", [1, 2]),
    ] {
        let machine = with_nvml(options);

        let summary = machine.sample_until(options, |summary| {
            let gpu = &summary["gpus"][0];
            sample_count(gpu, "GPU-Util") > 8 && counter(gpu, "GPU-Util")["min"] == min
        });

        let time_busy = min_and_max(&summary["gpus"][0], "GPU-Util");
        assert_eq!(time_busy, json!([min, max]), "{options}");

        // The buffer's five seconds of history are not part of the recording.
        let before_start = machine.folder.summary("run.gpulanes --to 0s");
        assert_eq!(sample_count(&before_start["gpus"][0], "GPU-Util"), 0);
    }
}

#[test]
fn each_query_fails_alone_with_its_reason() {
    let old_driver = fakes::BUILT.join("old");
    let machine = with_nvml("power=3 temperature=999 memory=3").with("LD_LIBRARY_PATH", old_driver);

    let summary = machine.sample_until("the rest is sampled", |summary| {
        sample_count(&summary["gpus"][0], "SM clock") > 3
    });

    let expected = [
        "GPU 0, List of MPS clients: this driver lacks the function",
        "GPU 0, Memory used: this GPU does not support it",
        "GPU 0, Power: this GPU does not support it",
        "GPU 0, SM activity and other GPM metrics: this driver lacks the function",
    ];
    assert_eq!(summary["sources"][0]["series_off"], json!(expected));
    assert_warns(&summary, "query-failed", "GPU 0, Temperature");

    let gpu = &summary["gpus"][0];
    assert!(counter(gpu, "Power").is_null());
    assert!(counter(gpu, "Temperature").is_null());
    assert!(counter(gpu, "System memory used")["min"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_lost_or_stuck_gpu_leaves_the_other_recording() {
    for (fault, warning_kind) in [("lost", "gpu-lost"), ("stuck", "query-failed")] {
        let machine = with_nvml(&format!("gpus=2 {fault}"));

        let summary = machine.sample_until(fault, |summary| {
            warning(summary, warning_kind).contains("GPU 1") && power_samples(summary) > 20
        });

        assert!(sample_count(&summary["gpus"][1], "Power") < 10);
        assert_eq!(warning(&summary, "truncated"), "");
    }
}

#[test]
fn mig_instances_are_gpus_of_their_own() {
    let machine = with_nvml("mig");

    let recorder = machine.start("", "FAKE_CUDA=gpu=11 program init kernels=3 await=go");
    machine.until("the instance is busy", |summary| {
        counter(&summary["gpus"][2], "SMs active")["max"] == 63
    });
    let summary = machine.release(recorder);

    let gpus = &summary["gpus"];
    let names = json!(["Fake GPU", "Fake GPU MIG 2g.10gb", "Fake GPU MIG 2g.10gb"]);
    assert_eq!(column(gpus, "name"), names);
    assert_eq!(column(gpus, "sm_count"), json!([108, 28, 28]));
    assert_eq!(column(gpus, "kernel_count"), json!([null, null, 3]));
    assert_eq!(counter(&gpus[1], "SMs active")["max"], 3);

    let series_off = summary["sources"][0]["series_off"].to_string();
    assert_contains(&series_off, "GPU 0 MIG 1, GPU-Util");

    let headings = ["GPU 0 MIG 0", "GPU 0 MIG 1", "2g.10gb · 28 SMs · exclusive"];
    assert_has(&machine.folder.figure_texts(FILE), &headings);
}

#[test]
fn processes_have_names_lifetimes_memory_and_time_shares() {
    let machine = Machine::new();
    list_process(&machine, 5_000_007, "0 G 100 /usr/lib/desktop");
    list_process(&machine, 5_000_008, "0 C 64 -");

    let recorder = machine.start("", "");
    machine.until("the first are listed", |summary| {
        processes(summary)[1].is_object()
    });

    let _worker = spawn(machine.command("program").args(["init", "await=go"]));
    machine.until("the worker has a share", |summary| {
        let all = processes(summary);
        sample_count(&all[0], "Time share") > 0 && all[2].is_object()
    });

    // A pid that /proc does not show leaves, and comes back as another process.
    std::fs::remove_file(machine.folder.path(".processes/5000008")).unwrap();
    machine.until("it has been gone a while", |summary| {
        let last_seen = |index: usize| processes(summary)[index]["last_seen_ns"].as_i64().unwrap();
        last_seen(1) - last_seen(2) > SECOND
    });
    list_process(&machine, 5_000_008, "0 C 32 again");
    machine.until("it is back", |summary| processes(summary)[3].is_object());
    let summary = machine.stop(recorder);

    let all = processes(&summary);
    let names = json!(["program", "desktop", null, "again"]);
    assert_eq!(column(all, "name"), names);

    let worker = &all[0];
    assert_eq!(min_and_max(worker, "Memory used"), json!([512, 512]));
    assert_eq!(min_and_max(worker, "Time share"), json!([40, 40]));
    assert_eq!(worker["outside_mps"], "recorded");
    assert_eq!(worker["kernel_count"], Value::Null);

    let desktop = &all[1];
    let departed = &all[2];
    let returned = &all[3];
    assert!(worker["first_seen_ns"].as_i64() > desktop["first_seen_ns"].as_i64());
    assert!(returned["first_seen_ns"].as_i64() > departed["last_seen_ns"].as_i64());
}

#[test]
fn a_process_with_an_impossible_pid_is_left_out_with_a_warning() {
    let machine = Machine::new();
    list_process(&machine, -1, "0 C 1 garbled");
    list_process(&machine, 5_000_008, "0 C 64 whole");

    let summary = machine.sample_until("both are seen", |summary| {
        let is_warned = warning(summary, "malformed").contains("impossible pid");
        processes(summary)[0].is_object() && is_warned
    });

    assert_eq!(column(processes(&summary), "name"), json!(["whole"]));
}

#[test]
fn an_idle_process_has_a_share_of_zero_unless_the_driver_does_not_know() {
    for (options, shares) in [
        ("follows_work", json!([0, 0])),
        ("no_shares", json!([null, null])),
    ] {
        let machine = with_nvml(options);
        list_process(&machine, 5_000_008, "0 C 64 worker");

        let summary = machine.sample_until("shares are due", |summary| {
            sample_count(&summary["gpus"][0], "NVLink sent") > 1
        });

        assert_eq!(min_and_max(&processes(&summary)[0], "Time share"), shares);
    }
}

#[test]
fn a_long_list_of_processes_is_read_whole() {
    let machine = Machine::new();
    for pid in 5_000_100..5_000_300 {
        list_process(&machine, pid, "0 G 1 window");
    }

    let summary = machine.sample_until("the list is read", |summary| {
        processes(summary)[0].is_object()
    });

    assert_eq!(processes(&summary).as_array().unwrap().len(), 200);
}

#[test]
fn a_traced_process_that_the_driver_lists_by_a_host_pid_shows_once() {
    let machine = with_nvml("gpus=2");
    list_process(&machine, 5_000_008, "0 C 64 earlier");
    let script = "FAKE_CUDA=host_pid=5000020 program init kernels=3 await=go &
        FAKE_CUDA='gpu=1 host_pid=5000021' program init kernels=4 await=go; wait";

    let recorder = machine.start("", script);
    machine.until("both have a share", |summary| {
        let first_on = |gpu: usize| &summary["gpus"][gpu]["processes"][0];
        let is_whole = |process: &Value| {
            sample_count(process, "Time share") > 0 && process["kernel_count"].is_number()
        };
        is_whole(first_on(0)) && is_whole(first_on(1))
    });
    let summary = machine.release(recorder);

    let names = json!(["program", "earlier"]);
    assert_eq!(column(processes(&summary), "name"), names);
    let on_second = &summary["gpus"][1]["processes"];
    assert_eq!(column(on_second, "kernel_count"), json!([4]));
    assert_eq!(min_and_max(&on_second[0], "Time share"), json!([40, 40]));
}

#[test]
fn a_host_pid_that_is_listed_only_after_the_first_kernels_is_joined_too() {
    let machine = Machine::new().with("FAKE_CUDA", "unlisted");

    let recorder = machine.start("", "program init kernels=3 await=go");
    machine.until("it is traced", |summary| kernel_count(summary) == 3);
    list_process(&machine, 5_000_020, "0 C 64 stranger");
    machine.until("it has memory", |summary| {
        sample_count(&processes(summary)[0], "Memory used") > 0
    });

    let summary = machine.release(recorder);
    assert_eq!(column(processes(&summary), "name"), json!(["program"]));
}

#[test]
fn a_host_pid_that_fits_two_traced_processes_is_joined_to_neither() {
    let machine = Machine::new().with("FAKE_CUDA", "unlisted");
    let script = "program init kernels=3 await=go & program init kernels=4 await=go; wait";

    let recorder = machine.start("", script);
    machine.until("both are traced", |summary| kernel_count(summary) == 7);
    list_process(&machine, 5_000_020, "0 C 64 stranger");
    machine.until("the stranger shows", |summary| {
        processes(summary)[2]["name"] == "stranger"
    });

    let summary = machine.release(recorder);
    assert_eq!(sample_count(&processes(&summary)[0], "Memory used"), 0);
}
