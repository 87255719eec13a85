//! `--remote`, through a stand-in for ssh and through a real sshd.

use std::net::{TcpListener, TcpStream};

use super::*;

const OPTIONS: &str = concat!(
    "--remote server --remote-program ",
    env!("CARGO_BIN_EXE_gpulanes")
);

/// A machine whose ssh prints a banner, and runs its last argument on the same machine.
pub fn with_stand_in() -> Machine {
    let ssh = r#"for last; do :; done; echo $$ >ssh-pid; printf 'Welcome!'; eval "exec $last""#;
    let machine = Machine::new().with("GPULANES_SSH", "sh ssh");
    machine.folder.write("ssh", ssh);
    machine
}

fn check_link(machine: &Machine, options: &str) {
    let command = "echo \"it's here\"; program init kernels=12 sleep=1000 exit=6";

    let output = machine.try_record(options, command);

    assert_exit_code(&output, 6);
    assert_stderr_has(&output, "it's here");

    let summary = machine.summary();
    assert_eq!(kernel_count(&summary), 12);
    assert_eq!(warning(&summary, "truncated"), "");

    // Both ends have the same clock here.
    let source = &summary["sources"][0];
    let ahead = source["remote_clock_ahead_ns"].as_i64().unwrap();
    let error = source["remote_clock_error_ns"].as_i64().unwrap();
    assert!(ahead.abs() <= error + 1, "{ahead} {error}");
}

fn check_dropped_link(machine: &Machine, options: &str) {
    let command = "program init kernels=5 await=turned-off";
    let mut recorder = machine.start(&format!("--force {options}"), command);
    machine.until("kernels arrive", |summary| kernel_count(summary) == 5);

    signal(machine.read("ssh-pid").trim(), "KILL");

    assert_eq!(recorder.0.wait().unwrap().code(), Some(1));
    let summary = machine.summary();
    assert_eq!(kernel_count(&summary), 5);
    assert_warns(&summary, "link-lost", "kept");
    assert_eq!(warning(&summary, "truncated"), "");
    wait_until("the far recorder is gone", || {
        machine.has_file("turned-off")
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
    machine.until("samples arrive", |summary| power_samples(summary) > 3);

    let summary = machine.stop(recorder);

    assert_eq!(warning(&summary, "link-lost"), "");
    assert_eq!(warning(&summary, "truncated"), "");
}

#[track_caller]
fn check_failure(machine: &Machine, options: &str, complaint: &str) {
    let output = machine.try_record(options, "");

    assert_exit_code(&output, 1);
    assert_stderr_has(&output, complaint);
    assert!(!machine.has_file(FILE));
}

#[test]
fn what_goes_wrong_on_the_far_side_is_told_here() {
    let without_driver = with_stand_in().with("FAKE_NVML", "init=9");
    let complaint = "on server, the NVIDIA driver is not loaded";
    check_failure(&without_driver, OPTIONS, complaint);

    let missing_program = "--remote server --remote-program /nowhere/gpulanes";
    let complaint = "not found). Check that `ssh server gpulanes --version`";
    check_failure(&with_stand_in(), missing_program, complaint);

    let newer_stream = "sh -c 'echo gpulanes stream, format 99; sleep 5'";
    let with_newer_program = Machine::new().with("GPULANES_SSH", newer_stream);
    check_failure(&with_newer_program, OPTIONS, "has a newer gpulanes");
}

/// Starts an sshd on loopback. The client's file `config` names it as the host `server`.
pub fn start_sshd(machine: &Machine, settings: &str) -> Running {
    let port = free_port();
    let make_keys = "for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done";
    assert_succeeded(&machine.shell(make_keys));
    write_ssh_configs(&machine.folder, port, settings);
    write_login_script(&machine.folder);

    let mut sshd = machine.command("/usr/sbin/sshd");
    let server = spawn(sshd.args(["-D", "-f"]).arg(machine.folder.path("sshd")));
    wait_until("sshd listens", || {
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    server
}

fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

fn write_ssh_configs(folder: &Folder, port: u16, server_settings: &str) {
    let here = folder.path("").display().to_string();

    let server = format!(
        "{server_settings}\
         ListenAddress 127.0.0.1:{port}\n\
         HostKey {here}/host\n\
         AuthorizedKeysFile {here}/user.pub\n\
         StrictModes no\n\
         PidFile none\n\
         PasswordAuthentication no\n\
         ForceCommand sh {here}/login\n"
    );
    folder.write("sshd", server);

    let client = format!(
        "Host server\n\
         HostName 127.0.0.1\n\
         Port {port}\n\
         IdentityFile {here}/user\n\
         UserKnownHostsFile {here}/known\n\
         StrictHostKeyChecking accept-new\n\
         BatchMode yes\n"
    );
    folder.write("config", client);
}

/// Every session goes through this script, which gives it the fake GPUs.
fn write_login_script(folder: &Folder) {
    let here = folder.path("");

    let mut script = String::new();
    for (name, value) in fakes::environment(&here) {
        script += &format!("export {name}={value:?}\n");
    }
    script += &format!("cd {}\n", here.display());
    script += "exec sh -c \"$SSH_ORIGINAL_COMMAND\"\n";
    folder.write("login", script);
}

#[test]
#[ignore = "needs OpenSSH's client and server"]
fn it_works_through_a_real_sshd_on_loopback() {
    let ssh = r#"sh -c 'echo $$ >ssh-pid; exec ssh -F config "$@"' ssh"#;
    let machine = Machine::new().with("GPULANES_SSH", ssh);
    let _server = start_sshd(&machine, "");

    check_link(&machine, OPTIONS);
    check_dropped_link(&machine, OPTIONS);
}

#[test]
fn a_remote_command_outlasts_both_the_recording_and_the_link() {
    let machine = with_stand_in();
    let chatty = "for n in 1 2 3 4 5 6 7 8; do echo $n; sleep 0.2; done";

    // The recording ends first.
    let options = format!("{OPTIONS} --duration 300ms");
    let output = machine.try_record(&options, &format!("{chatty}; exit 7"));
    assert_exit_code(&output, 7);
    assert_stderr_has(&output, "8\n");

    // The link ends first.
    let script = format!("echo 1 >begun; program await=go; {chatty}; echo 1 >done");
    let recorder = machine.start(&format!("{OPTIONS} --force"), &script);
    machine.read("begun");
    drop(recorder);
    machine.folder.write("go", "");
    assert_eq!(machine.read("done"), "1\n");
}

#[test]
fn a_remote_progress_bar_arrives_before_its_line_ends() {
    let machine = with_stand_in();
    let recorder = machine.start(OPTIONS, r"printf '\r10%%\r20%%'; program await=go");

    wait_until("it arrives", || machine.read("stderr") == "\r10%\r20%");
    machine.release(recorder);
}
