//! The command's input, output, signals and exit status.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;

use serde_json::json;

use super::*;

#[test]
fn input_output_and_status_pass_through() {
    let script = r#"echo in | "$GPULANES" record -o run -- sh -c 'cat; echo err >&2; exit 42'"#;

    let output = Machine::new().shell(script);

    assert_eq!(text(&output.stdout), "in\n");
    assert!(text(&output.stderr).starts_with("err\n"));
    assert_exit_code(&output, 42);
}

#[test]
fn signals_reach_the_command_and_its_death_by_one_is_passed_back() {
    let machine = Machine::new();
    let script = "trap 'echo 1 >usr1' USR1; echo 1 >ready; while :; do sleep 0.05; done";
    let mut recorder = machine.start("", script);
    machine.read("ready");

    signal(recorder.0.id(), "USR1");
    machine.read("usr1");

    signal(recorder.0.id(), "TERM");
    assert_eq!(recorder.0.wait().unwrap().signal(), Some(SIGTERM));
    assert_eq!(warning(&machine.summary(), "truncated"), "");

    for number in [SIGKILL, SIGSEGV] {
        let script = format!("ulimit -c 0; exec program raise={number}");
        let status = machine.try_record("--force", &script).status;

        assert_eq!(status.signal(), Some(number));
        assert!(!status.core_dumped());
    }
}

#[test]
fn a_signal_ignored_under_nohup_stays_ignored() {
    let command = "kill -HUP $PPID $$; sleep 0.3; echo alive";
    let script = format!(r#"trap '' HUP; "$GPULANES" record -o run -- sh -c '{command}'"#);

    let output = Machine::new().shell(&script);

    assert_eq!(text(&output.stdout), "alive\n");
    assert_exit_code(&output, 0);
}

#[test]
fn after_the_duration_the_file_is_closed_and_the_command_runs_on_untraced() {
    let machine = Machine::new();
    let script = "program init kernels=2 await=turned-off await=go kernels=9 exit=5";

    let mut recorder = machine.start("--duration 3s", script);
    machine.until_recorder_says("The command runs on");

    let summary = machine.summary();
    assert_eq!(kernel_count(&summary), 2);
    assert_eq!(warning(&summary, "truncated"), "");

    machine.folder.write("go", "");
    assert_eq!(recorder.0.wait().unwrap().code(), Some(5));
}

#[test]
fn a_command_that_cannot_run_leaves_no_file() {
    let machine = Machine::new();

    let output = machine.shell(r#""$GPULANES" record -o run -- no-such-program"#);

    assert_exit_code(&output, 1);
    assert_stderr_has(&output, "no-such-program cannot be run");
    assert!(!machine.has_file("run"));
}

#[test]
fn the_agent_is_unpacked_to_a_private_folder_that_is_removed_afterwards() {
    let machine = Machine::new();
    let too_long_for_a_socket = machine.folder.path(&"x".repeat(120));
    std::fs::create_dir(&too_long_for_a_socket).unwrap();
    let machine = machine.with("TMPDIR", too_long_for_a_socket);
    let script = r#"dirname "$CUDA_INJECTION64_PATH" >place; program init kernels=1 await=go"#;

    let recorder = machine.start("", script);
    let agent_folder = PathBuf::from(machine.read("place").trim());
    let mode = agent_folder.metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o700);

    let summary = machine.release(recorder);
    assert_eq!(kernel_count(&summary), 1);
    assert!(!agent_folder.exists());
}

#[test]
#[ignore = "needs mount namespaces"]
fn a_noexec_temporary_folder_is_passed_over() {
    let machine = Machine::new();
    let mount = "mount -t tmpfs -o noexec none temp";
    let record = r#""$GPULANES" record -o run.gpulanes -- program init kernels=3 sync"#;
    let script = format!("mkdir temp; unshare -rm sh -c '{mount} && TMPDIR=$PWD/temp {record}'");

    let output = machine.shell(&script);

    assert_succeeded(&output);
    assert_eq!(kernel_count(&machine.summary()), 3);
}

#[test]
#[ignore = "needs Open MPI"]
fn the_ranks_of_mpirun_are_traced() {
    let machine = Machine::new()
        .with("OMPI_ALLOW_RUN_AS_ROOT", "1")
        .with("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    let script = "mpirun --oversubscribe -n 3 program init kernels=4 sync";

    let summary = machine.record("", script);

    let kernel_counts = column(processes(&summary), "kernel_count");
    assert_eq!(kernel_counts, json!([4, 4, 4]));
    let texts = machine.folder.figure_texts(FILE);
    assert_has(&texts, &["rank 0", "rank 1", "rank 2"]);
}

#[test]
fn bad_options_are_usage_errors() {
    for (arguments, complaint) in [
        ("record", "--output"),
        ("record -o f --interval 1ms", "from 10ms to 1h"),
        ("record -o f --duration 0s", "above zero"),
        ("record -o %q{NOT_SET_ANYWHERE}", "not set"),
        ("record -o f --cupti missing.so", "which is no file"),
    ] {
        let stderr = Folder::new().complaint(arguments, 2);
        assert_contains(&stderr, complaint);
    }
}

#[test]
fn an_interruption_during_start_up_keeps_the_command_from_running() {
    // The query of the daemon is the first thing that the recorder starts.
    let interrupter = "#!/bin/sh\nkill -INT $PPID; sleep 1";
    let machine = Machine::new();
    let folder = &machine.folder;
    folder.write(".pipe/control", "");
    folder.write("bin/nvidia-cuda-mps-control", interrupter);
    let record = r#""$GPULANES" record -o run -- touch ran"#;
    let script = format!("chmod +x bin/*; PATH=bin:$PATH exec env --default-signal {record}");

    let output = machine.shell(&script);

    assert_stderr_has(&output, "interrupted before");
    assert!(!machine.has_file("ran"), "{output:?}");
}

#[test]
fn the_status_is_kept_where_sigchld_is_ignored() {
    let script = r#"env --ignore-signal=CHLD "$GPULANES" record -o run -- sh -c 'exit 3'"#;

    let output = Machine::new().shell(script);

    assert_exit_code(&output, 3);
}
