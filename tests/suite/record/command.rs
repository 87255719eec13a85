//! The command's input, output, signals and exit status.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;

use super::*;

#[test]
fn input_output_and_status_pass_through() {
    let output = Machine::new()
        .shell(r#"echo in | "$GPULANES" record -o run -- sh -c 'cat; echo err >&2; exit 42'"#);
    assert_eq!(
        (text(&output.stdout), output.status.code()),
        ("in\n".into(), Some(42))
    );
    assert!(text(&output.stderr).starts_with("err\n"));
}

#[test]
fn signals_reach_the_command_and_its_death_by_one_is_passed_back() {
    let machine = Machine::new();
    let mut recorder = machine.start(
        "",
        "trap 'echo 1 >usr1' USR1; echo 1 >ready; while :; do sleep 0.05; done",
    );
    machine.read("ready");
    signal(recorder.0.id(), "USR1");
    machine.read("usr1");
    signal(recorder.0.id(), "TERM");
    assert_eq!(recorder.0.wait().unwrap().signal(), Some(15));
    assert_eq!(warning(&machine.summary(), "truncated"), "");
    for number in [9, 11] {
        let status = machine
            .recorder(
                "--force",
                &format!("ulimit -c 0; exec program raise={number}"),
            )
            .output()
            .unwrap()
            .status;
        assert_eq!(
            (status.signal(), status.core_dumped()),
            (Some(number), false)
        );
    }
}

#[test]
fn a_signal_ignored_under_nohup_stays_ignored() {
    let output = Machine::new()
        .shell(r#"trap '' HUP; "$GPULANES" record -o run -- sh -c 'kill -HUP $PPID $$; sleep 0.3; echo alive'"#);
    assert_eq!(
        (text(&output.stdout), output.status.code()),
        ("alive\n".into(), Some(0))
    );
}

#[test]
fn after_the_duration_the_file_is_closed_and_the_command_runs_on_untraced() {
    let machine = Machine::new();
    let mut recorder = machine.start(
        "--duration 3s",
        "program init kernels=2 await=unsubscribed await=go kernels=9 exit=5",
    );
    eventually("the recording ends", || {
        machine
            .read("stderr")
            .contains("The command runs on")
            .then_some(())
    });
    assert_eq!(
        (
            kernel_count(&machine.summary()),
            warning(&machine.summary(), "truncated")
        ),
        (2, "")
    );
    machine.folder.write("go", "");
    assert_eq!(recorder.0.wait().unwrap().code(), Some(5));
}

#[test]
fn a_command_that_cannot_run_leaves_no_file() {
    let machine = Machine::new();
    let output = machine.shell(r#""$GPULANES" record -o run -- no-such-program"#);
    assert!(output.status.code() == Some(1));
    assert!(text(&output.stderr).contains("no-such-program cannot be run"));
    assert!(!machine.folder.path("run").exists());
}

#[test]
fn the_agent_is_unpacked_to_a_private_folder_that_is_removed_afterwards() {
    let machine = Machine::new();
    // Too long for a socket's path.
    let long = machine.folder.path(&"x".repeat(120));
    std::fs::create_dir(&long).unwrap();
    let machine = machine.with("TMPDIR", long);
    let recorder = machine.start(
        "",
        r#"dirname "$CUDA_INJECTION64_PATH" >place; program init kernels=1 await=go"#,
    );
    let place = std::path::PathBuf::from(machine.read("place").trim());
    assert_eq!(
        place.metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
    assert_eq!(kernel_count(&machine.release(recorder)), 1);
    assert!(!place.exists());
}

#[test]
#[ignore = "needs mount namespaces"]
fn a_noexec_temporary_folder_is_passed_over() {
    let machine = Machine::new();
    let inside = r#"mount -t tmpfs -o noexec none temp && TMPDIR=$PWD/temp "$GPULANES" record -o run.gpulanes -- program init kernels=3 sync"#;
    let output = machine.shell(&format!("mkdir temp; unshare -rm sh -c '{inside}'"));
    assert!(output.status.success(), "{}", text(&output.stderr));
    assert_eq!(kernel_count(&machine.summary()), 3);
}

#[test]
#[ignore = "needs Open MPI"]
fn the_ranks_of_mpirun_are_traced() {
    let machine = Machine::new()
        .with("OMPI_ALLOW_RUN_AS_ROOT", "1")
        .with("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    let summary = machine.record(
        "",
        "mpirun --oversubscribe -n 3 program init kernels=4 sync",
    );
    assert_eq!(
        column(&summary["gpus"][0]["processes"], "kernel_count"),
        serde_json::json!([4, 4, 4])
    );
    assert_has(
        &machine.folder.figure_texts(FILE),
        &["rank 0", "rank 1", "rank 2"],
    );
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
        assert!(
            Folder::new().complaint(arguments, 2).contains(complaint),
            "{arguments}"
        );
    }
}

#[test]
fn an_interruption_during_start_up_keeps_the_command_from_running() {
    let machine = Machine::new();
    // The query of the daemon is the first thing that the recorder starts.
    machine.folder.write(".pipe/control", "").write(
        "bin/nvidia-cuda-mps-control",
        "#!/bin/sh\nkill -INT $PPID; sleep 1",
    );
    let output = machine
        .shell(r#"chmod +x bin/*; PATH=bin:$PATH exec env --default-signal "$GPULANES" record -o run -- touch ran"#);
    assert!(
        text(&output.stderr).contains("interrupted before"),
        "{output:?}"
    );
    assert!(!machine.folder.path("ran").exists(), "{output:?}");
}

#[test]
fn the_status_is_kept_where_sigchld_is_ignored() {
    assert_eq!(
        Machine::new()
            .shell(r#"env --ignore-signal=CHLD "$GPULANES" record -o run -- sh -c 'exit 3'"#)
            .status
            .code(),
        Some(3)
    );
}
