//! MPS membership and caps, from a fake control program.

use serde_json::json;

use super::*;

fn with_daemon() -> Machine {
    let machine = Machine::new().with("FAKE_NVML", "growing");
    assert!(machine.shell("nvidia-cuda-mps-control -d").status.success());
    machine
}

fn processes(summary: &Value) -> &Value {
    &summary["gpus"][0]["processes"]
}

fn has_asked(machine: &Machine, command: &str, times: usize) -> bool {
    machine.read(".pipe/commands").matches(command).count() >= times
}

#[test]
fn a_cap_is_the_lower_of_the_servers_and_the_clients_and_outsiders_are_marked() {
    let machine = with_daemon();
    machine.folder.write(".pipe/cap", "60.0\n");
    let steps = "init await=go length=900000000 kernels=1 sync";
    let script = format!(
        "program cap=30 {steps} & CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=80 program {steps} &
        CUDA_MPS_PIPE_DIRECTORY=$PWD/none CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=10 program init await=go; wait"
    );
    let recorder = machine.start("", &script);
    let is_settled = |s: &Value| {
        processes(s)
            .to_string()
            .matches(r#""cap_evidence":"recorded""#)
            .count()
            == 2
            && sample_count(&processes(s)[2], "Time share") > 0
    };
    machine.until("all three are judged", is_settled);
    let summary = machine.release(recorder);
    let all = processes(&summary);
    assert_eq!(
        column(&column(all, "mps"), "cap_percent"),
        json!([30, 60, null])
    );
    assert_eq!(
        (column(all, "outside_mps"), sharing(&summary)),
        (json!([null, null, "recorded"]), ("concurrent", "recorded"))
    );
    let server = json!([{"pid": 5_000_001, "cap_percent": 60, "clients": [all[0]["pid"], all[1]["pid"]], "evidence": "recorded"}]);
    assert_eq!(summary["mps_servers"], server);
    assert!(counter(&all[0], "Time share").is_null());
    assert!(sample_count(&summary["gpus"][0], "Time share, all MPS clients") > 0);
    assert!(
        machine
            .read(".pipe/commands")
            .lines()
            .all(|line| line.starts_with("get_") || line.starts_with("lspart"))
    );

    let declared = machine
        .folder
        .summary(&format!("run.gpulanes --mps-cap {}=20", all[2]["pid"]));
    assert!(warning(&declared, "declaration-ignored").contains("stays outside MPS"));
    assert!(processes(&declared)[2]["mps"].is_null());
}

#[test]
fn a_client_keeps_the_cap_it_started_with_and_one_from_before_has_only_a_likely_cap() {
    let machine = with_daemon();
    machine.folder.write(".pipe/cap", "70.0\n");
    let start = |ready| {
        let worker = Running(
            machine
                .command("program")
                .env("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "90")
                .args(["init", &format!("touch={ready}"), "await=go"])
                .spawn()
                .unwrap(),
        );
        machine.read(ready);
        worker
    };
    let cap = |s: &Value, index: usize| {
        json!([
            processes(s)[index]["mps"]["cap_percent"],
            processes(s)[index]["mps"]["cap_evidence"]
        ])
    };
    let (_early, recorder) = (start("early"), machine.start("", ""));
    machine.until("the first has a cap", |s| cap(s, 0)[0] == 70);
    machine
        .folder
        .write(".pipe/cap", "25.0\n")
        .write(".pipe/status", "FAULT\n");
    machine.until("the change is seen", |s| {
        s["mps_servers"][0]["cap_percent"] == 25
    });
    let _late = start("late");
    machine.until("the daemon names the second", |s| {
        cap(s, 1)[1] == "recorded"
    });
    let summary = machine.stop(recorder);
    assert_eq!(
        [cap(&summary, 0), cap(&summary, 1)],
        [json!([70, "inferred"]), json!([25, "recorded"])]
    );
    assert_has(
        &machine.folder.figure_texts(FILE),
        &["MPS server 5000001 · cap 70 %, later 25 % · 2 clients"],
    );
    let stored = json!(crate::stored::tables(&machine.folder.path(FILE))).to_string();
    assert!(stored.contains("priority 0, memory limit 8G"));
    assert!(stored.contains("status as FAULT"));
}

#[test]
fn static_partitions_are_exclusive_and_replace_the_cap() {
    let machine = with_daemon();
    machine.folder.write(
        ".pipe/partitions",
        "GPU-a0a0a0a0  Dx4/AAAA  -  7  -  56  Yes\n",
    );
    let summary = machine.record(
        "",
        "CUDA_MPS_SM_PARTITION=GPU-a0a0a0a0-a0a0/Dx4/AAAA program cap=10 init length=500000000 kernels=1 sync",
    );
    assert!(processes(&summary)[0]["mps"]["cap_percent"].is_null());
    assert_has(
        &machine.folder.figure_texts(FILE),
        &[
            "SM partitions",
            "56 SMs · exclusive",
            "MPS client · exclusive partition of 56 SMs",
        ],
    );
}

#[test]
fn with_named_servers_a_client_gets_its_namespaces_terms() {
    let machine = with_daemon();
    machine.folder.write(".pipe/v3", "");
    let recorder = machine.start("", "program init await=go length=500000000 kernels=1 sync");
    machine.until("the daemon names it", |s| {
        processes(s)[0]["mps"]["cap_evidence"] == "recorded"
    });
    let summary = machine.release(recorder);
    assert_eq!(
        (
            &processes(&summary)[0]["mps"]["cap_percent"],
            column(&summary["mps_servers"], "cap_percent")
        ),
        (&json!(60), json!([20]))
    );
    let partitions: Vec<_> = machine
        .folder
        .figure_texts(FILE)
        .into_iter()
        .filter(|text| text.ends_with("exclusive"))
        .collect();
    assert_eq!(partitions, ["large · 34 SMs · exclusive"]);
    assert!(
        machine
            .read(".pipe/commands")
            .lines()
            .all(|line| line.is_empty() || line.contains(" list "))
    );
}

#[test]
fn a_daemon_in_a_private_folder_is_found_through_its_clients() {
    let machine = Machine::new();
    let script = "export CUDA_MPS_PIPE_DIRECTORY=$PWD/own; nvidia-cuda-mps-control -d; echo 45.0 >own/cap; program init await=go";
    let recorder = machine.start("", script);
    machine.until("its cap is read", |s| {
        processes(s)[0]["mps"]["cap_percent"] == 45
    });
    assert_eq!(
        machine.release(recorder)["mps_servers"][0]["pid"],
        5_000_001
    );
}

#[test]
fn a_hung_daemon_costs_only_the_caps() {
    let machine = with_daemon();
    machine.folder.write(".pipe/hang", "");
    let recorder = machine.start("", "program init kernels=2 await=go");
    machine.until("the query times out", |s| {
        warning(s, "mps-unreachable").contains("no answer in 3 s") && kernel_count(s) == 2
    });
    let client = processes(&machine.release(recorder))[0]["mps"].clone();
    assert_eq!(
        json!([client["evidence"], client["cap_percent"]]),
        json!(["recorded", null])
    );
}

#[test]
fn the_daemon_is_asked_far_less_often_than_the_gpu() {
    let machine = with_daemon();
    machine.sample_until("there are many samples", |s| {
        sample_count(&s["gpus"][0], "Power") > 25
    });
    let seconds = crate::stored::tables(&machine.folder.path(FILE))
        .last()
        .unwrap()["span"]["end"]
        .as_i64()
        .unwrap()
        / SECOND;
    assert!(has_asked(&machine, "get_server_list", 1));
    assert!(!has_asked(
        &machine,
        "get_server_list",
        4 + seconds as usize / 5
    ));
}

#[test]
fn the_hang_with_cooperative_launches_is_warned_of_before_hopper_only() {
    for (options, is_warned) in [("ampere", true), ("", false)] {
        let output = with_daemon()
            .with("FAKE_NVML", options)
            .recorder("", "echo begun >&2")
            .output()
            .unwrap();
        assert_eq!(
            text(&output.stderr)
                .split("begun")
                .next()
                .unwrap()
                .contains("cooperative launches"),
            is_warned
        );
    }
}

#[test]
fn an_untraced_client_may_have_capped_itself_unseen() {
    let machine = with_daemon();
    let recorder = machine.start("--no-kernels", "program cap=25 init await=go");
    machine.until("the daemon names it", |s| {
        processes(s)[0]["mps"]["cap_percent"] == 100
    });
    assert_eq!(
        processes(&machine.release(recorder))[0]["mps"]["cap_evidence"],
        "inferred"
    );
}
