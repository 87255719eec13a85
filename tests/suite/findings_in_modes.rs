//! Findings as a reader meets them: folded where they are alike, and sensible in every mode.

use crate::findings::periodic;
use crate::fixtures::*;
use crate::mps_logs::CONTROL;

const WORKLOADS: [&str; 7] = [
    "training",
    "inference",
    "small-kernels",
    "large-kernels",
    "memory-bound",
    "launch-bound",
    "two-streams",
];

/// A folder with the simulated trace `run.gpulanes`. Each process is given by its keys.
fn simulated(mode: &str, processes: &[String]) -> Folder {
    let mut scenario = format!("gpu = 'a100'\nmode = '{mode}'\nduration = '12ms'\n");
    for (number, keys) in processes.iter().enumerate() {
        scenario += &format!("[[process]]\nname = 'w{number}'\n{keys}\n");
    }

    let folder = Folder::new();
    folder.write("scenario.toml", scenario);
    folder.stdout("simulate scenario.toml -o run.gpulanes");
    folder
}

fn summary_in(mode: &str, processes: &[String]) -> String {
    simulated(mode, processes).stdout("summary run.gpulanes")
}

fn running(workload: &str, other_keys: &str) -> String {
    format!("workload = '{workload}'\n{other_keys}")
}

fn findings_of(summary: &str) -> &str {
    summary.split_once("\nFindings\n").unwrap_or_default().1
}

#[track_caller]
fn assert_lacks(text: &str, unwanted: &[&str]) {
    for unwanted in unwanted {
        assert!(!text.contains(unwanted), "{unwanted:?} is in {text}");
    }
}

#[test]
fn no_mode_gets_the_sentences_of_another() {
    for mode in ["time-sliced", "mps", "mps-caps", "partitions", "mig"] {
        let share = if mode == "mps-caps" { "share = 40" } else { "" };
        let mut casts = vec![Vec::from(WORKLOADS.map(|it| running(it, share)))];
        for workload in ["large-kernels", "small-kernels", "launch-bound"] {
            casts.push(vec![running(workload, share)]);
            casts.push(vec![running(workload, share); 2]);
        }

        for processes in casts {
            let summary = summary_in(mode, &processes);
            assert_lacks(&summary, &["recorded", " 0 clients", "Tracing itself"]);

            if matches!(mode, "partitions" | "mig") {
                assert_lacks(findings_of(&summary), &["MPS", " cap "]);
                assert_lacks(&summary, &["its cap"]);
            }
            if processes.len() == 1 {
                assert_lacks(&summary, &["protect the others", "takes turns"]);
            }
        }
    }
}

#[test]
fn a_process_outside_mps_takes_turns_only_with_clients_that_there_are() {
    let outsider = running("small-kernels", "missed_daemon = true");
    let client = running("small-kernels", "");

    let without_clients = summary_in("mps", &[outsider.clone(), outsider.clone()]);
    assert!(without_clients.contains("No client of MPS server 1000 is known"));
    assert_lacks(&without_clients, &["takes turns with"]);

    let with_one = summary_in("mps", &[outsider, client]);
    assert!(with_one.contains("takes turns with the client of MPS server 1000"));
}

#[test]
fn a_traced_process_that_launched_nothing_needs_no_tracing() {
    let root = env!("CARGO_MANIFEST_DIR");
    let scenario = format!("{root}/assets/lessons/scenarios/leak-and-server.toml");
    let folder = Folder::new();
    folder.run_with(["simulate", &scenario, "-o", "run.gpulanes"]);

    let summary = folder.stdout("summary run.gpulanes");

    assert!(summary.contains("serve.py"), "{summary}");
    assert_lacks(&summary, &["[missing-evidence]"]);
}

#[test]
fn a_higher_cap_is_not_advised_lightly_where_caps_total_over_100() {
    let capped = running("large-kernels", "share = 70");

    let summary = summary_in("mps-caps", &[capped.clone(), capped]);

    assert!(
        summary.contains("The caps total over 100 % already"),
        "{summary}"
    );
    assert_lacks(&summary, &["Raise its"]);
}

#[test]
fn like_findings_are_one_entry_below_the_one_that_stands_out() {
    let mut processes = vec![running("small-kernels", "share = 2\nsteps = 1"); 47];
    processes.push(running("small-kernels", "missed_daemon = true"));
    let folder = simulated("mps-caps", &processes);

    let summary = folder.stdout("summary run.gpulanes");

    let findings = findings_of(&summary);
    assert!(findings.starts_with("  w47 is not using MPS"), "{findings}");
    assert!(
        findings.contains("47 processes are held back by their caps"),
        "{findings}"
    );
    assert_eq!(findings.matches("[held-by-cap]").count(), 1);

    let in_full = folder.stdout("summary run.gpulanes --all-findings");
    assert_eq!(in_full.matches("[held-by-cap]").count(), 47);
    let json = folder.summary("run.gpulanes")["findings"].to_string();
    assert_eq!(json.matches("held-by-cap").count(), 47);
}

#[test]
fn a_group_states_its_worst_case() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    for (pid, period) in [(1, 30_000), (2, 80_000), (3, 50_000)] {
        periodic(&trace, pid, 60, (10_000, period), |_| 4);
    }
    drop(trace);

    let summary = folder.stdout("summary a");

    let findings = findings_of(&summary).to_owned();
    assert_has(
        &[findings],
        &[
            "3 processes wait for their own CPU",
            "The others are a 3 and a 1.",
        ],
    );
    let worst = summary.lines().find(|line| line.contains("The worst case"));
    assert!(worst.unwrap().contains("CPU of a 2"), "{summary}");
}

#[test]
fn a_server_without_a_pid_has_an_article() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    let clients = mps_log(CONTROL);
    let lines = clients.lines().filter(|line| line.contains("NEW CLIENT"));
    folder.write("log", lines.collect::<Vec<_>>().join("\n"));

    let summary = folder.stdout("summary a log");

    assert!(
        summary.contains("clients of the MPS server, so"),
        "{summary}"
    );
}

#[test]
fn a_gpu_of_amd_gets_no_advice_on_mps_or_nvidias_tools() {
    let folder = Folder::new();
    for pid in [1, 2] {
        let trace = kineto_trace(pid, &[kineto_kernel("k", &format!("100{pid}"), "500")]);
        let device = r#"{"deviceProperties": [{"id": 0, "name": "AMD Instinct MI210"}],"#;
        folder.write(&format!("{pid}.json"), trace.replacen('{', device, 1));
    }

    let summary = folder.stdout("summary 1.json 2.json --same-gpu");

    assert!(summary.contains("Sharing: unknown."), "{summary}");
    assert!(
        summary.contains("gpulanes compare ALONE TOGETHER"),
        "{summary}"
    );
    assert_lacks(
        &summary,
        &["MPS logs", "clients", "nsys", "gpulanes record"],
    );
}
