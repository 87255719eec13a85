//! The recorder against fake NVIDIA libraries, which it loads as it would the real ones.

mod command;
mod doctor;
mod file;
mod kernels;
#[cfg(feature = "gui")]
mod live;
mod mps;
mod nvidia;
pub mod remote;
mod samples;

use std::process::{Command, Output, Stdio};

use serde_json::Value;

use crate::fakes;
use crate::fixtures::*;

pub const FILE: &str = "run.gpulanes";

/// A scratch folder on a machine with fake GPUs.
pub struct Machine {
    pub folder: Folder,
    variables: Vec<(&'static str, std::ffi::OsString)>,
}

impl Machine {
    pub fn new() -> Self {
        let folder = Folder::new();
        Self {
            variables: fakes::environment(&folder.path("")),
            folder,
        }
    }

    pub fn with(mut self, variable: &'static str, value: impl Into<std::ffi::OsString>) -> Self {
        self.variables.push((variable, value.into()));
        self
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(self.variables.clone())
            .env("GPULANES", program_path());
        command
            .current_dir(self.folder.path(""))
            .stdin(Stdio::null());
        command
    }

    /// For tests of the window, which runs in the test's own process: runs this test again with the machine's
    /// variables and no desktop, and gives that run its folder.
    #[cfg(feature = "gui")]
    pub fn run_test_inside(self, test: impl FnOnce(&Folder)) {
        if std::env::var_os("FAKE_PROCESSES").is_some() {
            return test(&Folder::new());
        }
        let (mut again, thread) = (
            self.command(std::env::current_exe().unwrap()),
            std::thread::current(),
        );
        again.env(
            "DBUS_SESSION_BUS_ADDRESS",
            format!("unix:path={}", self.folder.path("no-bus").display()),
        );
        again.envs(
            std::env::var_os("GPULANES_CORPUS")
                .map(|corpus| ("GPULANES_CORPUS", std::path::absolute(corpus).unwrap())),
        );
        let output = again
            .args(["--exact", "--include-ignored", thread.name().unwrap()])
            .output()
            .unwrap();
        assert!(
            text(&output.stdout).contains("ok. 1 passed"),
            "{}{}",
            text(&output.stdout),
            text(&output.stderr)
        );
    }

    /// The script finds the program in `$GPULANES`.
    pub fn shell(&self, script: &str) -> Output {
        self.command("sh").args(["-c", script]).output().unwrap()
    }

    /// An empty script records no command.
    pub fn recorder(&self, options: &str, script: &str) -> Command {
        let mut command = self.command(program_path());
        command
            .args(["record", "-o", FILE])
            .args(options.split_whitespace());
        command.args(
            ["--", "sh", "-c", script]
                .iter()
                .filter(|_| !script.is_empty()),
        );
        command
    }

    pub fn record(&self, options: &str, script: &str) -> Value {
        let output = self.recorder(options, script).output().unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));
        self.summary()
    }

    pub fn start(&self, options: &str, script: &str) -> Running {
        let log = std::fs::File::create(self.folder.path("stderr")).unwrap();
        Running(
            self.recorder(options, script)
                .stdout(Stdio::null())
                .stderr(log)
                .spawn()
                .unwrap(),
        )
    }

    pub fn summary(&self) -> Value {
        serde_json::to_value(open(&self.folder.path(FILE)).unwrap()).unwrap()
    }

    /// Reads the file while it is being written.
    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || {
            serde_json::to_value(open(&self.folder.path(FILE)).ok()?)
                .ok()
                .filter(&holds)
        })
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

    pub fn finish(&self, mut recorder: Running) -> Value {
        assert!(
            eventually("the recorder ends", || recorder.0.try_wait().unwrap()).success(),
            "{}",
            self.read("stderr")
        );
        self.summary()
    }

    /// Waits for the file to have something in it.
    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        eventually(name, || {
            std::fs::read_to_string(self.folder.path(name))
                .ok()
                .filter(|text| !text.is_empty())
        })
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub fn signal(pid: impl std::fmt::Display, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {pid}")])
            .status()
            .unwrap()
            .success()
    );
}

/// Null if a GPU or process has no such series.
pub fn counter<'a>(owner: &'a Value, name: &str) -> &'a Value {
    owner["counters"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|counter| counter["name"] == name)
        .unwrap_or(&Value::Null)
}

pub fn sample_count(owner: &Value, name: &str) -> u64 {
    counter(owner, name)["samples"].as_u64().unwrap_or(0)
}

pub fn kernel_count(summary: &Value) -> u64 {
    summary["gpus"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|gpu| gpu["kernel_count"].as_u64())
        .sum()
}

/// The first source's warning of that kind, or an empty text.
pub fn warning<'a>(summary: &'a Value, kind: &str) -> &'a str {
    let mut all = summary["sources"][0]["warnings"].as_array().unwrap().iter();
    all.find(|warning| warning["kind"] == kind)
        .map_or("", |warning| warning["message"].as_str().unwrap())
}
