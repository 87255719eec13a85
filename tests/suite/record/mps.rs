//! MPS membership and caps, from a fake control program.

use serde_json::json;

use super::*;
use crate::stored::tables;

const SERVER_PID: u32 = 5_000_001;

fn with_daemon() -> Machine {
    let machine = Machine::new().with("FAKE_NVML", "growing");
    assert_succeeded(&machine.shell("nvidia-cuda-mps-control -d"));
    machine
}

/// What the summary says of a process of the first GPU as an MPS client.
fn client(summary: &Value, index: usize) -> &Value {
    &processes(summary)[index]["mps"]
}

/// Every command that the fake daemon has received, one to a line.
fn daemon_commands(machine: &Machine) -> String {
    machine.read(".pipe/commands")
}

#[test]
fn a_cap_is_the_lower_of_the_servers_and_the_clients_and_outsiders_are_marked() {
    let machine = with_daemon();
    machine.folder.write(".pipe/cap", "60.0\n");
    let steps = "init await=go length=900000000 kernels=1 sync";
    let low_client = format!("program cap=30 {steps}");
    let high_client = format!("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=80 program {steps}");
    let outsider = "CUDA_MPS_PIPE_DIRECTORY=$PWD/none CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=10 \
        program init await=go";
    let script = format!("{low_client} & {high_client} & {outsider}; wait");

    let recorder = machine.start("", &script);
    machine.until("all three are judged", |summary| {
        let all = processes(summary);
        let recorded_caps = mentions(all, r#""cap_evidence":"recorded""#);
        recorded_caps == 2 && sample_count(&all[2], "Time share") > 0
    });
    let summary = machine.release(recorder);

    let all = processes(&summary);
    let caps = column(&column(all, "mps"), "cap_percent");
    assert_eq!(caps, json!([30, 60, null]));
    assert_eq!(column(all, "outside_mps"), json!([null, null, "recorded"]));
    assert_eq!(sharing(&summary), ("concurrent", "recorded"));

    let server = json!({
        "pid": SERVER_PID,
        "cap_percent": 60,
        "clients": [all[0]["pid"], all[1]["pid"]],
        "evidence": "recorded",
    });
    assert_eq!(summary["mps_servers"], json!([server]));

    assert!(counter(&all[0], "Time share").is_null());
    assert!(sample_count(&summary["gpus"][0], "Time share, all MPS clients") > 0);

    for command in daemon_commands(&machine).lines() {
        let is_query = command.starts_with("get_") || command.starts_with("lspart");
        assert!(is_query, "{command:?}");
    }

    // A cap that the user declares does not make a client of the outsider.
    let arguments = format!("run.gpulanes --mps-cap {}=20", all[2]["pid"]);
    let declared = machine.folder.summary(&arguments);
    assert_warns(&declared, "declaration-ignored", "stays outside MPS");
    assert!(client(&declared, 2).is_null());
}

/// Starts a client that asks for 90 % of the threads, and waits until it has connected.
fn start_client(machine: &Machine, ready_file: &str) -> Running {
    let mut program = machine.command("program");
    program.env("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "90");
    program.args(["init", &format!("touch={ready_file}"), "await=go"]);

    let running = spawn(&mut program);
    machine.read(ready_file);
    running
}

#[test]
fn a_client_keeps_the_cap_it_started_with_and_one_from_before_has_only_a_likely_cap() {
    let machine = with_daemon();
    machine.folder.write(".pipe/cap", "70.0\n");
    let _early = start_client(&machine, "early");

    let recorder = machine.start("", "");
    machine.until("the first has a cap", |summary| {
        client(summary, 0)["cap_percent"] == 70
    });

    machine.folder.write(".pipe/cap", "25.0\n");
    machine.folder.write(".pipe/status", "FAULT\n");
    machine.until("the change is seen", |summary| {
        summary["mps_servers"][0]["cap_percent"] == 25
    });

    let _late = start_client(&machine, "late");
    machine.until("the daemon names the second", |summary| {
        client(summary, 1)["cap_evidence"] == "recorded"
    });
    let summary = machine.stop(recorder);

    assert_eq!(client(&summary, 0)["cap_percent"], 70);
    assert_eq!(client(&summary, 0)["cap_evidence"], "inferred");
    assert_eq!(client(&summary, 1)["cap_percent"], 25);
    assert_eq!(client(&summary, 1)["cap_evidence"], "recorded");

    let heading = "MPS server 5000001 · cap 70 %, later 25 % · 2 clients";
    assert_has(&machine.folder.figure_texts(FILE), &[heading]);

    let stored = machine.stored_json();
    assert_contains(&stored, "priority 0, memory limit 8G");
    assert_contains(&stored, "status as FAULT");
}

#[test]
fn static_partitions_are_exclusive_and_replace_the_cap() {
    let machine = with_daemon();
    let partition = "GPU-a0a0a0a0  Dx4/AAAA  -  7  -  56  Yes\n";
    machine.folder.write(".pipe/partitions", partition);
    let script = "CUDA_MPS_SM_PARTITION=GPU-a0a0a0a0-a0a0/Dx4/AAAA \
        program cap=10 init length=500000000 kernels=1 sync";

    let summary = machine.record("", script);

    assert!(client(&summary, 0)["cap_percent"].is_null());
    let wanted = [
        "SM partitions",
        "56 SMs · exclusive",
        "MPS client · exclusive partition of 56 SMs",
    ];
    assert_has(&machine.folder.figure_texts(FILE), &wanted);
}

#[test]
fn with_named_servers_a_client_gets_its_namespaces_terms() {
    let machine = with_daemon();
    machine.folder.write(".pipe/v3", "");

    let recorder = machine.start("", "program init await=go length=500000000 kernels=1 sync");
    machine.until("the daemon names it", |summary| {
        client(summary, 0)["cap_evidence"] == "recorded"
    });
    let summary = machine.release(recorder);

    assert_eq!(client(&summary, 0)["cap_percent"], 60);
    assert_eq!(column(&summary["mps_servers"], "cap_percent"), json!([20]));

    let mut partitions = machine.folder.figure_texts(FILE);
    partitions.retain(|text| text.ends_with("exclusive"));
    assert_eq!(partitions, ["large · 34 SMs · exclusive"]);

    for command in daemon_commands(&machine).lines() {
        let is_harmless = command.is_empty() || command.contains(" list ");
        assert!(is_harmless, "{command:?}");
    }
}

#[test]
fn a_daemon_in_a_private_folder_is_found_through_its_clients() {
    let machine = Machine::new();
    let script = "export CUDA_MPS_PIPE_DIRECTORY=$PWD/own; \
        nvidia-cuda-mps-control -d; \
        echo 45.0 >own/cap; \
        program init await=go";

    let recorder = machine.start("", script);
    machine.until("its cap is read", |summary| {
        client(summary, 0)["cap_percent"] == 45
    });
    let summary = machine.release(recorder);

    assert_eq!(summary["mps_servers"][0]["pid"], SERVER_PID);
}

#[test]
fn a_hung_daemon_costs_only_the_caps() {
    let machine = with_daemon();
    machine.folder.write(".pipe/hang", "");

    let recorder = machine.start("", "program init kernels=2 await=go");
    machine.until("the query times out", |summary| {
        let has_timed_out = warning(summary, "mps-unreachable").contains("no answer in 3 s");
        has_timed_out && kernel_count(summary) == 2
    });
    let summary = machine.release(recorder);

    assert_eq!(client(&summary, 0)["evidence"], "recorded");
    assert!(client(&summary, 0)["cap_percent"].is_null());
}

#[test]
fn the_daemon_is_asked_far_less_often_than_the_gpu() {
    let machine = with_daemon();

    machine.sample_until("there are many samples", |summary| {
        power_samples(summary) > 25
    });

    let chunks = tables(&machine.folder.path(FILE));
    let end = chunks.last().unwrap()["span"]["end"].as_i64().unwrap();
    let seconds = (end / SECOND) as usize;
    let queries = daemon_commands(&machine).matches("get_server_list").count();
    assert!(queries >= 1);
    assert!(queries < 4 + seconds / 5, "{queries} in {seconds} s");
}

#[test]
fn the_hang_with_cooperative_launches_is_warned_of_before_hopper_only() {
    for (options, is_warned) in [("ampere", true), ("", false)] {
        let machine = with_daemon().with("FAKE_NVML", options);

        let output = machine.try_record("", "echo begun >&2");

        let stderr = text(&output.stderr);
        let before_command = stderr.split("begun").next().unwrap();
        assert_eq!(before_command.contains("cooperative launches"), is_warned);
    }
}

#[test]
fn an_untraced_client_may_have_capped_itself_unseen() {
    let machine = with_daemon();

    let recorder = machine.start("--no-kernels", "program cap=25 init await=go");
    machine.until("the daemon names it", |summary| {
        client(summary, 0)["cap_percent"] == 100
    });
    let summary = machine.release(recorder);

    assert_eq!(client(&summary, 0)["cap_evidence"], "inferred");
}
