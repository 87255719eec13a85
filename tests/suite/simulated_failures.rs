//! Simulated processes that fault, run out of memory or are refused, and whom that reaches.

use serde_json::Value;

use crate::fixtures::*;

struct Outcome {
    /// The lines that `simulate` prints about failures.
    failures: Vec<String>,
    summary: Value,
}

/// Simulates the processes a, b and c for 60 ms, each with its own further keys.
fn outcome(top: &str, own_keys: [&str; 3]) -> Outcome {
    let mut scenario = format!("gpu = 'a100'\nduration = '60ms'\n{top}\n");
    for (name, keys) in ["a", "b", "c"].into_iter().zip(own_keys) {
        scenario += &format!("[[process]]\nname = '{name}'\nworkload = 'small-kernels'\n{keys}\n");
    }

    let folder = Folder::new();
    let printed = folder.write("s", scenario).stdout("simulate s -o out");
    let summary = folder.summary("out");
    assert_eq!(warnings(&summary, 0), []);

    let failures = printed.lines().filter(|line| line.contains(": "));
    Outcome {
        failures: failures.map(String::from).collect(),
        summary,
    }
}

impl Outcome {
    fn who_failed(&self) -> String {
        self.failures.iter().map(|line| &line[..1]).collect()
    }

    fn has_finding(&self, kind: &str) -> bool {
        let findings = self.summary["findings"].as_array().unwrap();
        findings.iter().any(|it| it["kind"] == kind)
    }
}

#[test]
fn a_fault_reaches_other_processes_only_under_mps_without_partitions() {
    for (mode, who_fails) in [
        ("time-sliced", "b"),
        ("mps", "abc"),
        ("mps-caps", "abc"),
        ("partitions", "b"),
        ("mig", "b"),
    ] {
        let outcome = outcome(&format!("mode = '{mode}'"), ["", "fault_at = '20ms'", ""]);

        assert_eq!(outcome.who_failed(), who_fails, "{mode}");
        assert_eq!(
            outcome.has_finding("mps-fault"),
            who_fails == "abc",
            "{mode}"
        );
    }
}

#[test]
fn a_fault_spares_a_process_outside_mps_and_a_client_that_comes_later() {
    let keys = [
        "fault_at = '20ms'",
        "missed_daemon = true",
        "start = '30ms'",
    ];

    assert_eq!(outcome("mode = 'mps'", keys).who_failed(), "a");
}

#[test]
fn without_a_limit_whoever_asks_last_is_out_of_memory() {
    let keys = [
        "memory_gib = 60",
        "memory_gib = 30\nstart = '10ms'",
        "memory_gib = 20",
    ];

    let outcome = outcome("mode = 'mps'", keys);

    assert_eq!(outcome.failures, ["b: out of memory at 10.0 ms."]);
    let counters = outcome.summary["gpus"][0]["counters"].as_array().unwrap();
    let memory = counters.iter().find(|it| it["kind"] == "memory_used");
    assert_eq!(memory.unwrap()["max"], 80);
}

#[test]
fn memory_is_free_again_when_its_process_has_ended() {
    let keys = [
        "memory_gib = 60\nsteps = 2",
        "memory_gib = 30\nstart = '10ms'",
        "",
    ];

    assert_eq!(outcome("mode = 'mps'", keys).who_failed(), "");
}

#[test]
fn a_memory_limit_binds_only_a_client_and_stops_only_that_one() {
    let limited = "memory_gib = 10\ngrowth_gib = 1\nmemory_limit_gib = 12";
    let outsider = format!("{limited}\nmissed_daemon = true");

    let under_mps = outcome("mode = 'mps'", [limited, &outsider, ""]);
    assert_eq!(under_mps.who_failed(), "a");
    assert!(under_mps.failures[0].contains("over its memory limit"));

    let time_sliced = outcome("mode = 'time-sliced'", [limited, "", ""]);
    assert_eq!(time_sliced.who_failed(), "");
}

#[test]
fn a_mig_instance_has_only_its_own_memory() {
    let keys = ["memory_gib = 21", "memory_gib = 20", ""];

    assert_eq!(outcome("mode = 'mig'", keys).who_failed(), "a");
}

#[test]
fn an_exclusive_gpu_takes_the_first_context_and_refuses_the_others() {
    let who_fails = |mode: &str, keys| {
        let top = format!("mode = '{mode}'\ncompute_mode = 'exclusive-process'");
        outcome(&top, keys).who_failed()
    };
    let outside = "missed_daemon = true";

    assert_eq!(who_fails("mps", ["", "", ""]), "");
    assert_eq!(who_fails("mps", ["", "", outside]), "c");
    assert_eq!(who_fails("mps", [outside, "", ""]), "bc");
    assert_eq!(who_fails("time-sliced", ["", "", ""]), "bc");
    assert_eq!(
        who_fails("time-sliced", ["steps = 1", "", "start = '9ms'"]),
        "b"
    );
}

#[test]
fn a_refused_process_is_not_said_to_take_turns() {
    let keys = ["", "", "missed_daemon = true\nstart = '5ms'"];

    let admitted = outcome("mode = 'mps'", keys);
    let refused = outcome("mode = 'mps'\ncompute_mode = 'exclusive-process'", keys);

    assert!(admitted.has_finding("not-mps-client"));
    assert!(!refused.has_finding("not-mps-client"));
}

#[test]
fn a_run_in_which_nobody_gets_to_start_is_still_a_trace() {
    let outcome = outcome("mode = 'mps'", ["memory_gib = 81"; 3]);

    assert_eq!(outcome.who_failed(), "abc");
    assert_eq!(outcome.summary["sources"][0]["simulated"], true);
}
