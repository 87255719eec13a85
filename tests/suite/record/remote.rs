//! `--remote`, through a stand-in for ssh and through a real sshd.

use super::*;

const OPTIONS: &str = concat!(
    "--remote server --remote-program ",
    env!("CARGO_BIN_EXE_gpulanes")
);

/// Its ssh prints a banner, and runs the last argument here.
pub fn with_stand_in() -> Machine {
    let machine = Machine::new().with("GPULANES_SSH", "sh ssh");
    machine.folder.write(
        "ssh",
        r#"for last; do :; done; echo $$ >ssh-pid; printf 'Welcome!'; eval "exec $last""#,
    );
    machine
}

fn check_link(machine: &Machine, options: &str) {
    let command = "echo \"it's here\"; program init kernels=12 sleep=1000 exit=6";
    let output = machine.recorder(options, command).output().unwrap();
    assert!(output.status.code() == Some(6), "{output:?}");
    assert!(text(&output.stderr).contains("it's here"), "{output:?}");
    let summary = machine.summary();
    assert_eq!(
        (kernel_count(&summary), warning(&summary, "truncated")),
        (12, "")
    );
    // Both ends have the same clock here.
    let [ahead, error] = ["ahead", "error"].map(|key| {
        summary["sources"][0][format!("remote_clock_{key}_ns")]
            .as_i64()
            .unwrap()
    });
    assert!(ahead.abs() <= error + 1, "{ahead} {error}");
}

fn check_dropped_link(machine: &Machine, options: &str) {
    let mut recorder = machine.start(
        &format!("--force {options}"),
        "program init kernels=5 await=unsubscribed",
    );
    machine.until("kernels arrive", |s| kernel_count(s) == 5);
    signal(machine.read("ssh-pid").trim(), "KILL");
    assert_eq!(recorder.0.wait().unwrap().code(), Some(1));
    let summary = machine.summary();
    assert!(kernel_count(&summary) == 5);
    assert!(warning(&summary, "link-lost").contains("kept"));
    assert!(warning(&summary, "truncated").is_empty());
    eventually("the far recorder is gone", || {
        machine.folder.path("unsubscribed").exists().then_some(())
    });
}

#[test]
fn a_remote_command_is_recorded_and_a_dropped_link_keeps_what_arrived() {
    let machine = with_stand_in();
    check_link(&machine, OPTIONS);
    check_dropped_link(&machine, OPTIONS);
}

#[test]
fn a_remote_recording_stops_cleanly() {
    let machine = with_stand_in();
    let recorder = machine.start(OPTIONS, "");
    machine.until("samples arrive", |s| {
        sample_count(&s["gpus"][0], "Power") > 3
    });
    let summary = machine.stop(recorder);
    assert_eq!(
        (
            warning(&summary, "link-lost"),
            warning(&summary, "truncated")
        ),
        ("", "")
    );
}

#[test]
fn what_goes_wrong_on_the_far_side_is_told_here() {
    for (machine, options, complaint) in [
        (
            with_stand_in().with("FAKE_NVML", "init=9"),
            OPTIONS,
            "on server, the NVIDIA driver is not loaded",
        ),
        (
            with_stand_in(),
            "--remote server --remote-program /nowhere/gpulanes",
            "not found). Check that `ssh server gpulanes --version`",
        ),
        (
            Machine::new().with(
                "GPULANES_SSH",
                "sh -c 'echo gpulanes stream, format 99; sleep 5'",
            ),
            OPTIONS,
            "has a newer gpulanes",
        ),
    ] {
        let output = machine.recorder(options, "").output().unwrap();
        assert!(output.status.code() == Some(1), "{output:?}");
        assert!(text(&output.stderr).contains(complaint), "{output:?}");
        assert!(!machine.folder.path(FILE).exists());
    }
}

/// On loopback, as the host `server` of the file `config`.
pub fn start_sshd(machine: &Machine, settings: &str) -> Running {
    let (here, port) = (
        machine.folder.path(""),
        std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port(),
    );
    assert!(
        machine
            .shell("for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done")
            .status
            .success()
    );
    let exports: String = fakes::environment(&here)
        .iter()
        .map(|(name, value)| format!("export {name}={value:?}\n"))
        .collect();
    let here = here.display();
    let server = format!(
        "{settings}ListenAddress 127.0.0.1:{port}\nHostKey {here}/host\nAuthorizedKeysFile {here}/user.pub\nStrictModes no\nPidFile none\n\
        PasswordAuthentication no\nForceCommand sh {here}/login\n"
    );
    let client = format!(
        "Host server\nHostName 127.0.0.1\nPort {port}\nIdentityFile {here}/user\nUserKnownHostsFile {here}/known\n\
        StrictHostKeyChecking accept-new\nBatchMode yes\n"
    );
    machine.folder.write("sshd", server).write("config", client);
    machine.folder.write(
        "login",
        format!("{exports}cd {here}\nexec sh -c \"$SSH_ORIGINAL_COMMAND\"\n"),
    );
    let server = Running(
        machine
            .command("/usr/sbin/sshd")
            .args(["-D", "-f", &format!("{here}/sshd")])
            .spawn()
            .unwrap(),
    );
    eventually("sshd listens", || {
        std::net::TcpStream::connect(("127.0.0.1", port)).ok()
    });
    server
}

#[test]
#[ignore = "needs OpenSSH's client and server"]
fn it_works_through_a_real_sshd_on_loopback() {
    let machine = Machine::new().with(
        "GPULANES_SSH",
        r#"sh -c 'echo $$ >ssh-pid; exec ssh -F config "$@"' ssh"#,
    );
    let _server = start_sshd(&machine, "");
    check_link(&machine, OPTIONS);
    check_dropped_link(&machine, OPTIONS);
}

#[test]
fn a_remote_command_outlasts_both_the_recording_and_the_link() {
    let (machine, chatty) = (
        with_stand_in(),
        "for n in 1 2 3 4 5 6 7 8; do echo $n; sleep 0.2; done",
    );
    let output = machine
        .recorder(
            &format!("{OPTIONS} --duration 300ms"),
            &format!("{chatty}; exit 7"),
        )
        .output()
        .unwrap();
    assert!(output.status.code() == Some(7), "{output:?}");
    assert!(text(&output.stderr).contains("8\n"), "{output:?}");
    let recorder = machine.start(
        &format!("{OPTIONS} --force"),
        &format!("echo 1 >begun; program await=go; {chatty}; echo 1 >done"),
    );
    machine.read("begun");
    drop(recorder);
    machine.folder.write("go", "");
    assert_eq!(machine.read("done"), "1\n");
}
