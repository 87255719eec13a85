//! The recorder against fake NVIDIA libraries, which it loads as it would the real ones.

mod annotated;
mod command;
mod doctor;
mod file;
mod hardware_check;
mod kernels;
#[cfg(feature = "gui")]
mod live;
mod mps;
mod nvidia;
pub mod remote;
mod samples;
mod status_line;
mod sweep;
mod terminal;

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::fs::File;
use std::process::{Command, ExitStatus, Output, Stdio};

use serde_json::Value;

use crate::fakes;
use crate::fixtures::*;

/// The file that the recorder writes, in the machine's folder.
pub const FILE: &str = "run.gpulanes";

const SIGKILL: i32 = 9;
const SIGSEGV: i32 = 11;
const SIGTERM: i32 = 15;

/// A scratch folder on a machine with fake GPUs.
pub struct Machine {
    pub folder: Folder,
    variables: Vec<(&'static str, OsString)>,
}

impl Machine {
    pub fn new() -> Self {
        let folder = Folder::new();
        Self {
            variables: fakes::environment(&folder.path("")),
            folder,
        }
    }

    /// Sets an environment variable for all that runs on this machine.
    pub fn with(mut self, variable: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((variable, value.into()));
        self
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables.clone());
        command.env("GPULANES", program_path());
        command.current_dir(self.folder.path(""));
        command.stdin(Stdio::null());
        command
    }

    /// For tests of the window, which runs in the test's own process: runs this test again with the
    /// machine's variables and no desktop, and gives that run its folder.
    #[cfg(feature = "gui")]
    pub fn run_test_inside(self, test: impl FnOnce(&Folder)) {
        let is_inside = std::env::var_os("FAKE_PROCESSES").is_some();
        if is_inside {
            return test(&Folder::new());
        }

        let thread = std::thread::current();
        let test_name = thread.name().unwrap();
        let missing_bus = format!("unix:path={}", self.folder.path("no-bus").display());

        let mut again = self.command(std::env::current_exe().unwrap());
        again.args(["--exact", "--include-ignored", test_name]);
        again.env("DBUS_SESSION_BUS_ADDRESS", missing_bus);
        if let Some(corpus) = std::env::var_os("GPULANES_CORPUS") {
            again.env("GPULANES_CORPUS", std::path::absolute(corpus).unwrap());
        }

        let output = again.output().unwrap();
        let stdout = text(&output.stdout);
        let stderr = text(&output.stderr);
        assert!(stdout.contains("ok. 1 passed"), "{stdout}{stderr}");
    }

    /// Runs a script to its end. The script finds the program in `$GPULANES`.
    pub fn shell(&self, script: &str) -> Output {
        self.command("sh").args(["-c", script]).output().unwrap()
    }

    /// The command that records a shell script. With an empty script it records no command.
    pub fn recorder(&self, options: &str, script: &str) -> Command {
        let mut command = self.command(program_path());
        command.args(["record", "-o", FILE]);
        command.args(options.split_whitespace());
        if !script.is_empty() {
            command.args(["--", "sh", "-c", script]);
        }
        command
    }

    /// Records to the end, which may be a failure.
    fn try_record(&self, options: &str, script: &str) -> Output {
        self.recorder(options, script).output().unwrap()
    }

    /// Records to the end, which must be a success, and gives the summary.
    pub fn record(&self, options: &str, script: &str) -> Value {
        assert_succeeded(&self.try_record(options, script));
        self.summary()
    }

    /// Starts the recorder. Its messages go to the file `stderr`.
    pub fn start(&self, options: &str, script: &str) -> Running {
        let log = File::create(self.folder.path("stderr")).unwrap();
        let mut recorder = self.recorder(options, script);
        spawn(recorder.stdout(Stdio::null()).stderr(log))
    }

    pub fn summary(&self) -> Value {
        serde_json::to_value(open(&self.folder.path(FILE)).unwrap()).unwrap()
    }

    /// Reads the file while it is being written, until something holds of its summary.
    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || {
            let summary = open(&self.folder.path(FILE)).ok()?;
            let summary = serde_json::to_value(summary).ok()?;
            holds(&summary).then_some(summary)
        })
    }

    /// Waits for a started recorder to print `words`.
    #[track_caller]
    fn until_recorder_says(&self, words: &str) {
        let what = format!("the recorder says {words:?}");
        wait_until(&what, || self.read("stderr").contains(words));
    }

    /// Records samples until something holds, and then stops as Ctrl+C does.
    #[track_caller]
    pub fn sample_until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let recorder = self.start("", "");
        self.until(what, holds);
        self.stop(recorder)
    }

    pub fn stop(&self, recorder: Running) -> Value {
        signal(recorder.0.id(), "TERM");
        self.finish(recorder)
    }

    /// Lets programs that `await=go` go on.
    pub fn release(&self, recorder: Running) -> Value {
        self.folder.write("go", "");
        self.finish(recorder)
    }

    /// Waits for the recorder to end with success, and gives the summary.
    pub fn finish(&self, mut recorder: Running) -> Value {
        let status = wait_for_exit(&mut recorder);
        assert!(status.success(), "{}", self.read("stderr"));
        self.summary()
    }

    /// Waits for a file to have something in it, and gives its text.
    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        eventually(name, || {
            let contents = std::fs::read_to_string(self.folder.path(name)).ok();
            contents.filter(|text| !text.is_empty())
        })
    }

    fn has_file(&self, name: &str) -> bool {
        self.folder.path(name).exists()
    }

    /// The tables of each chunk of the recorded file, as the text of one JSON list.
    fn stored_json(&self) -> String {
        let tables = crate::stored::tables(&self.folder.path(FILE));
        serde_json::to_string(&tables).unwrap()
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn spawn(command: &mut Command) -> Running {
    Running(command.spawn().unwrap())
}

/// Fails if the recorder never ends, where `wait` would hang.
#[track_caller]
fn wait_for_exit(recorder: &mut Running) -> ExitStatus {
    eventually("the recorder ends", || recorder.0.try_wait().unwrap())
}

/// Sends a signal by its name, such as `TERM`.
pub fn signal(pid: impl Display, name: &str) {
    let script = format!("kill -{name} {pid}");
    let status = Command::new("sh").args(["-c", &script]).status().unwrap();
    assert!(status.success());
}

#[track_caller]
fn assert_succeeded(output: &Output) {
    let stdout = text(&output.stdout);
    let stderr = text(&output.stderr);
    assert!(output.status.success(), "{stdout}{stderr}");
}

#[track_caller]
fn assert_exit_code(output: &Output, code: i32) {
    assert_eq!(output.status.code(), Some(code), "{output:?}");
}

#[track_caller]
fn assert_stderr_has(output: &Output, words: &str) {
    assert_contains(&text(&output.stderr), words);
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

/// Asserts that the first source has a warning of that kind, with these words in it.
#[track_caller]
fn assert_warns(summary: &Value, kind: &str, words: &str) {
    let is_found = warning(summary, kind).contains(words);
    assert!(is_found, "no {kind} warning has {words:?}: {summary:#}");
}

/// A series of a GPU or a process, or null if it has none of that name.
pub fn counter<'a>(owner: &'a Value, name: &str) -> &'a Value {
    let Some(counters) = owner["counters"].as_array() else {
        return &Value::Null;
    };
    let found = counters.iter().find(|counter| counter["name"] == name);
    found.unwrap_or(&Value::Null)
}

pub fn sample_count(owner: &Value, name: &str) -> u64 {
    counter(owner, name)["samples"].as_u64().unwrap_or(0)
}

/// How often the first GPU's power was read, which shows how long sampling has gone on.
fn power_samples(summary: &Value) -> u64 {
    sample_count(&summary["gpus"][0], "Power")
}

/// The processes of the first GPU.
fn processes(summary: &Value) -> &Value {
    &summary["gpus"][0]["processes"]
}

/// The number of kernels on all GPUs.
pub fn kernel_count(summary: &Value) -> u64 {
    let gpus = summary["gpus"].as_array().unwrap();
    let counts = gpus.iter().filter_map(|gpu| gpu["kernel_count"].as_u64());
    counts.sum()
}

/// How often `words` occur anywhere in the JSON of a value.
fn mentions(value: &Value, words: &str) -> usize {
    value.to_string().matches(words).count()
}

/// The first source's warning of that kind, or an empty text.
pub fn warning<'a>(summary: &'a Value, kind: &str) -> &'a str {
    let warnings = summary["sources"][0]["warnings"].as_array().unwrap();
    match warnings.iter().find(|warning| warning["kind"] == kind) {
        Some(warning) => warning["message"].as_str().unwrap(),
        None => "",
    }
}
