//! `gpulanes simulate`, and the sample traces.

use std::fs;

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::stored::{VERSION_1, bodies};

// The samples.

/// A copy of the folder `sample-traces`.
fn samples() -> Folder {
    let folder = Folder::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sample-traces")).unwrap() {
        let entry = entry.unwrap();
        let contents = fs::read(entry.path()).unwrap();
        folder.write(entry.file_name().to_str().unwrap(), contents);
    }
    folder
}

/// A row of the table in the samples' README.
struct SampleClaim<'a> {
    name: &'a str,
    verdict: &'a str,
    findings: &'a str,
}

fn claims_in(readme: &str) -> Vec<SampleClaim<'_>> {
    let table = readme.lines().filter(|line| line.starts_with("| "));

    let mut claims = Vec::new();
    for row in table.skip(1) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        claims.push(SampleClaim {
            name: cells[1],
            verdict: cells[3],
            findings: cells[4],
        });
    }
    claims
}

/// The kinds of the findings, as the README lists them.
fn kinds_of_findings(summary: &Value) -> String {
    let mut kinds = Vec::new();
    for finding in summary["findings"].as_array().unwrap() {
        kinds.push(finding["kind"].as_str().unwrap());
    }
    kinds.dedup();
    kinds.join(", ")
}

#[test]
fn samples_match_their_scenarios_and_the_ordinary_analysis_reaches_their_claims() {
    let folder = samples();
    let readme = fs::read_to_string(folder.path("README.md")).unwrap();
    let readme = readme.replace('`', "");
    let claims = claims_in(&readme);

    // Besides the README, there is a scenario and a trace for each of its rows.
    let file_count = fs::read_dir(folder.path("")).unwrap().count();
    assert_eq!(file_count, 2 * claims.len() + 1);

    for claim in claims {
        let name = claim.name;
        folder.stdout(&format!("simulate {name}.toml -o fresh"));

        let fresh = bodies(&folder.path("fresh"));
        let shipped = bodies(&folder.path(&format!("{name}.gpulanes")));
        assert!(
            fresh == shipped,
            "remake {name}.gpulanes as its README says"
        );

        let summary = folder.summary("fresh");
        assert_eq!(sharing(&summary).0, claim.verdict, "{name}");
        assert_eq!(kinds_of_findings(&summary), claim.findings, "{name}");
        assert_eq!(warnings(&summary, 0), [], "{name}");
    }
}

#[test]
fn samples_are_long_enough_for_rates_neighbours_and_comparisons() {
    let folder = samples();
    let readme = fs::read_to_string(folder.path("README.md")).unwrap();

    // It has the processes of most samples, and is a repeat of none.
    let other = fs::read_to_string(folder.path("time-sliced.toml")).unwrap();
    folder.write("other.toml", format!("seed = 2\n{other}"));
    folder.stdout("simulate other.toml -o other.gpulanes");

    for claim in claims_in(&readme.replace('`', "")) {
        let name = claim.name;
        let file = format!("{name}.gpulanes");
        let paces = folder.stdout(&format!("simulate {name}.toml -o fresh"));
        let neighbours = folder.stdout(&format!("kernels --neighbours {file}"));
        let comparison = folder.stdout(&format!("compare {file} other.gpulanes"));
        for output in [&paces, &neighbours, &comparison] {
            assert!(!output.contains("too few"), "{name}: {output}");
        }

        // The kernels of the two solvers overlap only at their ends.
        if claim.verdict != "single" && name != "mps-no-gain" {
            assert!(neighbours.contains('×'), "{name}: {neighbours}");
        }
        if neighbours.contains("train.py") {
            assert!(!neighbours.contains("few alone"), "{name}: {neighbours}");
        }
    }
}

#[test]
fn simulated_data_says_so_everywhere() {
    let folder = samples();
    let file = "mps-70-30.gpulanes";

    assert_eq!(folder.summary(file)["sources"][0]["simulated"], true);

    for command in [
        "summary",
        "kernels",
        "kernels --csv",
        "kernels --neighbours --csv",
        "kernels --at 1ms",
        "compare mig.gpulanes",
    ] {
        let output = folder.stdout(&format!("{command} {file}"));
        assert!(output.contains("Simulated"), "{command}");
    }

    let texts = folder.figure_texts(file);
    assert_has(&texts, &["Simulated GPU 0"]);
    assert_has(&texts, &["Simulated: this comes from a teaching model"]);
}

#[test]
fn simulated_data_joins_no_real_gpu() {
    let folder = samples();
    folder.nsys("real").overlapping_pair();

    let both = folder.summary("real mps-70-30.gpulanes --same-gpu");

    assert_eq!(column(&both["sources"], "simulated"), json!([false, true]));
    assert_eq!(column(&both["gpus"], "sm_count"), json!([80, 108]));
}

// Paces.

/// The table that `simulate` prints for equal processes that take turns.
fn paces_of_equals(count: usize, duration: &str) -> String {
    let top = format!("gpu = 'a100'\nmode = 'time-sliced'\nduration = '{duration}'\n");
    let process = "[[process]]\nname = 'p'\nworkload = 'training'\n";

    let folder = Folder::new();
    folder.write("s", top + &process.repeat(count));
    folder.stdout("simulate s -o out")
}

fn rates_in(table: &str) -> Vec<f64> {
    let rows = table.lines().skip(1);
    rows.map(|row| row.split_whitespace().nth(1).unwrap().parse().unwrap())
        .collect()
}

#[test]
fn equal_processes_get_equal_rates_whatever_their_order() {
    let long_run = rates_in(&paces_of_equals(16, "10s"))[0];

    let rates = rates_in(&paces_of_equals(16, "1s"));

    assert_eq!(rates.len(), 16);
    for rate in rates {
        assert!((rate / long_run - 1.0).abs() < 0.05, "{rate}, {long_run}");
    }
}

#[test]
fn a_short_run_gets_no_rates_but_the_remedy() {
    let table = paces_of_equals(16, "120ms");

    assert_eq!(table.matches("too few steps").count(), 16, "{table}");
    assert!(table.contains("a larger duration"), "{table}");
}

#[test]
fn a_pace_leaves_out_the_time_in_which_a_process_ran_alone() {
    let table = samples().stdout("simulate shared-bandwidth.toml -o out");

    // Alone, as each is at one end of the run, a stencil takes 340 steps a second.
    assert_eq!(rates_in(&table), [170.0, 170.0]);
}

#[test]
fn the_tail_is_the_highest_percentile_that_the_number_of_steps_allows() {
    assert!(!paces_of_equals(1, "100ms").contains("p9"));
    assert!(paces_of_equals(1, "300ms").contains("p95"));
    assert!(paces_of_equals(1, "1s").contains("p99"));
}

// Scenario files.

const SMALL: &str = "\
gpu = 'toy'
mode = 'mps'
duration = '5ms'

[[process]]
name = 'a'
[[process.phase]]
kernels = [
  { name = 'k', blocks = 9, time = '90us' },
]
";

const GREEDY_PROCESS: &str = "\
[[process]]
name = 'b'
workload = 'training'
share = 100";

#[track_caller]
fn assert_refused(scenario: &str, line_and_cause: &str) {
    let folder = Folder::new();
    folder.write("s.toml", scenario);

    let said = folder.complaint("simulate s.toml -o out", 1);

    let expected = format!("s.toml: {line_and_cause}");
    assert!(said.contains(&expected), "{said}");
    assert!(!folder.path("out").exists(), "{said}");
}

#[test]
fn a_wrong_gpu_mode_or_duration_gets_its_line_and_the_cause() {
    assert_refused(
        &SMALL.replace("toy", "a9"),
        "line 1: there is no GPU \"a9\". Use one of v100, a100, a10g, a5000, rtx4090, h100, toy",
    );
    assert_refused(
        &SMALL.replace("'mps'", "'mpi'"),
        "line 2: unknown variant `mpi`",
    );
    assert_refused(
        &SMALL.replace("'mps'", "'mig'").replace("toy", "a10g"),
        "line 2: the A10G has no MIG",
    );
    assert_refused(&SMALL.replace("'5ms'", "'5'"), "line 3: ");
    assert_refused(
        &SMALL.replace("'5ms'", "'5h'"),
        "line 3: `duration` must be from 1.00 µs to 60 s",
    );
}

#[test]
fn a_wrong_process_gets_its_line_and_the_cause() {
    assert_refused(
        &SMALL.replace("name = 'a'", "nmae = 'a'"),
        "line 6: unknown field `nmae`",
    );
    assert_refused(
        &SMALL.replace("'a'", "'a'\nshare = nan"),
        "line 7: `share` must be a percentage",
    );
    assert_refused(
        &SMALL.replace("kernels =", "repeat = 4000000000\nkernels ="),
        "line 8: `repeat` must be",
    );
    assert_refused(
        &SMALL.replace("= 9,", "= 0,"),
        "line 9: `blocks` must be from 1 to 1,000,000",
    );
    assert_refused(
        &SMALL.replace("= 9,", "= 9, compute = 101,"),
        "line 9: `compute` must be from 0 to 100",
    );
    assert_refused(
        &SMALL.replace("'a'", "'a'\ngrowth_gib = nan"),
        "line 7: `growth_gib` must be from 0 to 1,024",
    );
    assert_refused(
        &SMALL.replace("'a'", "'a'\nfault_at = '-1ms'"),
        "line 7: `fault_at` must be from",
    );
    assert_refused(
        &format!("{SMALL}[[process]]\nname = 'b'\nworkload = 'nap'"),
        "line 13: there is no workload \"nap\"",
    );
}

#[test]
fn what_does_not_fit_on_the_gpu_gets_its_line_and_the_cause() {
    assert_refused(
        &SMALL.replace("= 9,", "= 9, threads = 1024, registers = 200,"),
        "line 9: one block does not fit on an SM",
    );

    let crowded = format!("{SMALL}{GREEDY_PROCESS}");
    assert_refused(
        &crowded.replace("'mps'", "'partitions'"),
        "line 14: a partition of 8 SMs does not fit in the 7",
    );
    assert_refused(
        &crowded.replace("'mps'", "'mig'"),
        "line 14: a MIG instance of 7g does not fit",
    );
}

/// An A100 in that mode, with `count` processes that each have a share of 1 %.
fn tiny_shares(mode: &str, count: usize) -> String {
    let mut scenario = format!("gpu = 'a100'\nmode = '{mode}'\nduration = '1ms'\n");
    for index in 0..count {
        let process =
            format!("[[process]]\nname = 'p{index}'\nworkload = 'inference'\nshare = 1\n");
        scenario.push_str(&process);
    }
    scenario
}

#[test]
fn a_share_below_the_smallest_mig_instance_gets_that_instance() {
    let folder = Folder::new();
    folder.write("s", tiny_shares("mig", 7));
    folder.stdout("simulate s -o out");

    let summary = folder.summary("out");
    assert_eq!(summary["gpus"].as_array().unwrap().len(), 7);
    assert_eq!(summary["gpus"][0]["sm_count"], 14);
}

#[test]
fn more_processes_than_any_shares_would_fit_are_told_the_most() {
    assert_refused(
        &tiny_shares("mig", 8),
        "line 33: the A100 holds at most 7 MIG instances",
    );
    assert_refused(
        &tiny_shares("partitions", 28),
        "line 113: the A100 holds at most 27 static partitions",
    );
}

#[test]
fn a_process_that_fails_before_its_first_kernel_is_not_taken_for_untraced() {
    let folder = Folder::new();
    folder.write("s", tiny_shares("mps", 2) + "memory_gib = 200");
    let printed = folder.stdout("simulate s -o out");
    assert!(printed.contains("p1: out of memory"), "{printed}");

    let summary = folder.summary("out");
    assert_eq!(crate::findings::finding(&summary, "missing-evidence"), "");
}

#[test]
fn too_large_a_scenario_gets_its_line_and_the_cause() {
    let many_kernels = SMALL.replace("'5ms'", "'60s'").replace("90us", "1us");
    assert_refused(&many_kernels, "line 3: the scenario is too large");

    let many_processes = SMALL.to_owned() + &format!("{GREEDY_PROCESS}\n").repeat(48);
    assert_refused(&many_processes, "line 200: a scenario needs from 1 to 48");

    let long_comment = SMALL.to_owned() + &"#".repeat(300_000);
    assert_refused(&long_comment, "line 11: the file passes 256 KiB");

    let deep_nesting = format!("x = {}", "[".repeat(100_000));
    assert_refused(&deep_nesting, "line 1: ");
}

#[test]
fn a_scenario_given_as_a_trace_points_to_simulate() {
    let folder = Folder::new();
    folder.write("s.toml", SMALL);

    let said = folder.complaint("summary s.toml", 1);

    assert!(said.contains("gpulanes simulate"), "{said}");
}

#[test]
fn a_scenario_reads_alike_however_an_editor_saved_it() {
    let folder = Folder::new();
    let simulate = |bytes: &[u8]| folder.write("s", bytes).stdout("simulate s -o out");
    let windows_text = format!("\u{feff}{}", SMALL.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows_text
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();

    let expected = simulate(SMALL.as_bytes());

    assert_eq!(simulate(windows_text.as_bytes()), expected);
    assert_eq!(simulate(&utf16), expected);
}

#[test]
fn only_an_earlier_simulation_is_replaced_without_force() {
    let folder = Folder::new();
    folder.write("s", SMALL).write("kept", VERSION_1);

    let over_a_trace = folder.complaint("simulate s -o kept", 1);
    assert!(over_a_trace.contains("--force"), "{over_a_trace}");

    let over_its_scenario = folder.complaint("simulate s -o s --force", 1);
    assert!(over_its_scenario.contains("itself"), "{over_its_scenario}");
    assert_eq!(fs::read(folder.path("kept")).unwrap(), VERSION_1);

    folder.stdout("simulate s -o kept --force");
    let over_a_simulation = folder.stdout("simulate s -o kept");
    assert!(over_a_simulation.contains("Steps per second"));
}
