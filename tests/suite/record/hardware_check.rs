//! The hardware check of tests/hardware, on the fakes, so that no time on a real GPU is lost to it.

use super::*;

/// `-S` hides the packages of the machine's Python, which may have PyTorch.
fn run_check(machine: &Machine, options: &str) -> Output {
    let check = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hardware/check.py");
    machine.shell(&format!(
        r#"python3 -B -S {check:?} --gpulanes "$GPULANES" --keep out --scale 0.1 {options}"#
    ))
}

#[test]
#[ignore = "needs Python"]
fn the_hardware_check_passes_on_the_fakes_and_leaves_its_files() {
    let machine = Machine::new().with("FAKE_NVML", "follows_work");

    assert_succeeded(&run_check(&machine, ""));

    let report = machine.read("out/report.txt");
    assert_contains(&report, "ok   mps: verdict: concurrent");
    assert_contains(&report, "skip pytorch: this Python has no PyTorch");
    assert!(machine.has_file("out/samples/time-sliced.gpulanes"));
    assert!(machine.has_file("out/fixtures/cupti-records.jsonl"));
    assert!(!machine.has_file(".processes/5000001"), "a daemon is left");
}

#[test]
#[ignore = "needs Python"]
fn the_hardware_check_skips_mps_where_there_is_none() {
    let machine = Machine::new();
    let tools = "mkdir bin; cp $(command -v sh) $(command -v python3) bin";
    assert_succeeded(&machine.shell(tools));
    let search_path = machine.folder.path("bin");
    let machine = machine.with("PATH", search_path);

    let output = run_check(&machine, "--only mps caps records");

    assert_succeeded(&output);
    assert_contains(&text(&output.stdout), "0 failed, 3 skipped");
}

#[test]
#[ignore = "needs Python"]
fn the_hardware_check_fails_without_kernels_and_when_its_time_is_up() {
    let without_kernels = Machine::new().with("FAKE_CUPTI", "taken");
    let output = run_check(&without_kernels, "--only time-sliced");
    assert_exit_code(&output, 1);
    assert_contains(&text(&output.stdout), "has kernels on 0 GPUs");

    let output = run_check(&Machine::new(), "--only sampling mps --minutes 0.02");
    assert_exit_code(&output, 1);
    assert_contains(&text(&output.stdout), "FAIL mps: the time is up");
}
