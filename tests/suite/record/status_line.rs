//! The status line of `gpulanes record`, on a pty that util-linux's `script` provides.

use std::io::Write;

use super::terminal::{COLUMNS, ROWS, Terminal};
use super::*;

const RECORD: &str = r#""$GPULANES" record -o run.gpulanes"#;
const CTRL_C: u8 = 3;
const CTRL_Z: u8 = 26;

/// A shell script that runs on a terminal. The terminal stays open after it.
struct Session {
    machine: Machine,
    script: Running,
}

impl Session {
    fn start(script: &str) -> Self {
        let machine = Machine::new().with("TERM", "xterm");
        let whole = format!(
            "stty rows {ROWS} cols {COLUMNS}; trap : INT; {script}; echo ended $?; read -r _"
        );
        let output = File::create(machine.folder.path("output")).unwrap();

        let mut command = machine.command("env");
        command.args(["--default-signal", "script", "-qc", &whole, "/dev/null"]);
        let script = spawn(command.stdin(Stdio::piped()).stdout(output));
        Self { machine, script }
    }

    fn output(&self) -> String {
        self.machine.read("output")
    }

    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn(&Terminal) -> bool) -> Terminal {
        eventually(what, || {
            Some(Terminal::after(&self.output())).filter(&holds)
        })
    }

    #[track_caller]
    fn until_status(&self, words: &str) -> Terminal {
        self.until(words, |terminal| terminal.last_row().contains(words))
    }

    #[track_caller]
    fn until_ended_and_clean(&self) -> Terminal {
        self.until("it has ended and the terminal is clean", |terminal| {
            terminal.is_clean() && terminal.lines().concat().contains("ended ")
        })
    }

    fn press(&mut self, key: u8) {
        self.script
            .0
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&[key])
            .unwrap();
    }
}

#[test]
fn the_status_stays_below_lines_unfinished_lines_and_progress_bars() {
    let command = [
        "program init kernels=5 await=more kernels=7 await=last kernels=1 await=end &",
        r#"printf "half a "; program await=more; echo line; seq 20;"#,
        r#"printf "\rbar 10"; program await=last; printf "\rbar 99\r"; wait"#,
    ];
    // The terminal is full before the recorder starts.
    let session = Session::start(&format!(
        "seq 10; {RECORD} -- sh -c '{}'",
        command.join(" ")
    ));

    let status = session.until_status("| 5 kernels |").last_row();
    assert!(status.starts_with(" gpulanes 0:0"), "{status}");
    session.until_status("GPU busy 98%");

    for (file, words) in [("more", "| 12 kernels |"), ("last", "| 13 kernels |")] {
        session.machine.folder.write(file, "");
        session.until_status(words);
    }
    session.machine.folder.write("end", "");

    let numbers = |count| (1..=count).map(|number: u32| number.to_string());
    let mut expected: Vec<String> = numbers(10).collect();
    expected.push("half a line".into());
    expected.extend(numbers(20));
    expected.push("bar 99".into());

    let lines = session.until_ended_and_clean().lines();
    let (output, last_words) = lines.split_at(expected.len());
    assert_eq!(output, expected);
    assert!(last_words[0].starts_with("gpulanes: Wrote"), "{lines:?}");
    assert_eq!(last_words[1..], ["ended 0"]);
}

#[test]
fn the_terminal_is_clean_after_an_interrupt() {
    for command in ["", "-- program await=never"] {
        let mut session = Session::start(&format!("{RECORD} {command}"));
        session.until_status("gpulanes 0:0");

        session.press(CTRL_C);
        session.until_ended_and_clean();
    }
}

#[test]
fn the_terminal_is_clean_after_the_recorder_is_killed() {
    let session = Session::start(&format!(
        "{RECORD} -- sh -c 'echo $PPID >pid; program await=end'"
    ));
    session.until_status("gpulanes 0:0");

    signal(session.machine.read("pid").trim(), "KILL");

    session.until_ended_and_clean();
    session.machine.folder.write("end", "");
}

#[test]
fn a_suspended_recorder_gives_the_row_back_until_it_goes_on() {
    let script =
        format!("set -m; {RECORD} -- program await=end; echo paused; program await=go; fg");
    let mut session = Session::start(&script);
    session.until_status("gpulanes 0:0");

    session.press(CTRL_Z);
    let paused = session.until("it stops", |terminal| {
        terminal.lines().concat().contains("paused")
    });
    assert!(paused.is_clean());

    session.machine.folder.write("go", "");
    session.until_status("gpulanes 0:0");
    session.machine.folder.write("end", "");
    session.until_ended_and_clean();
}

#[test]
fn it_steps_aside_for_a_command_that_reads_single_keys() {
    let command =
        "program await=raw; stty -icanon; program await=back; stty icanon; program await=end";
    let session = Session::start(&format!("{RECORD} -- sh -c '{command}'"));
    session.until_status("gpulanes 0:0");

    session.machine.folder.write("raw", "");
    session.until("it steps aside", Terminal::is_clean);

    session.machine.folder.write("back", "");
    session.until_status("gpulanes 0:0");
    session.machine.folder.write("end", "");
    session.until_ended_and_clean();
}

#[test]
fn there_is_none_where_it_is_not_wanted() {
    for script in [
        format!("{RECORD} --duration 1s 2>log; cat log"),
        format!("{RECORD} --duration 1s --no-status"),
        format!("TERM=dumb {RECORD} --duration 1s"),
        format!("set -m; {RECORD} --duration 1s & wait"),
    ] {
        let session = Session::start(&script);
        session.until_ended_and_clean();

        let output = session.output();
        assert_contains(&output, "Wrote run.gpulanes");
        assert!(!output.contains('\x1b'), "{script}: {output:?}");
    }
}
