//! The `ssh` process that runs the remote recorder: its command line, its stderr and its end.
//!
//! Its stdin and stdout are the link between the two machines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::protocol::{self, LinkFrame, LinkMessage};
use crate::record::plan::{CommandIo, RecordingPlan, Remote};

/// Replaces `ssh`, as `GIT_SSH_COMMAND` does for git.
const SSH_VARIABLE: &str = "GPULANES_SSH";
const SSH_OPTIONS: [&str; 5] = [
    "-T",
    "-o",
    "ClearAllForwardings=yes",
    "-o",
    "ConnectTimeout=20",
];
/// Adds the folders that gpulanes is usually installed in, since a login that runs a command reads
/// no profile. It goes through `sh`, because the login's own shell may have another syntax.
const WITH_USUAL_PATH: &str = r#"PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin"; exec "$@""#;
/// Ctrl+C must reach the remote recorder through the link, and not cut the link.
const IGNORING_INTERRUPTS: &str = r#"trap '' INT; exec "$@""#;
/// How many of stderr's last lines explain a failure.
const KEPT_LINES: usize = 3;
const MOST_KEPT_BYTES: usize = 2_000;
const LONGEST_WAIT_FOR_OUTPUT: Duration = Duration::from_secs(1);

pub struct Ssh {
    child: Child,
    /// Gives the last lines of stderr, once that has closed.
    last_output: Receiver<String>,
}

impl Ssh {
    pub fn start(plan: &RecordingPlan, remote: &Remote) -> Result<Self> {
        Self::spawn(remote, recorder_arguments(plan), output_destination(plan))
    }

    /// Runs the far gpulanes with these arguments. Its stderr serves only to explain a failure.
    pub fn with_arguments(remote: &Remote, arguments: Vec<String>) -> Result<Self> {
        Self::spawn(remote, arguments, io::sink())
    }

    fn spawn(
        remote: &Remote,
        arguments: Vec<String>,
        destination: impl Write + Send + 'static,
    ) -> Result<Self> {
        let mut child = ssh_command(remote, arguments)?
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("ssh cannot be started. Install OpenSSH's client")?;

        let (sender, last_output) = channel();
        if let Some(stderr) = child.stderr.take() {
            std::thread::spawn(move || sender.send(forward_output(stderr, destination)));
        }
        Ok(Self { child, last_output })
    }

    pub fn take_stdout(&mut self) -> Option<ChildStdout> {
        self.child.stdout.take()
    }

    /// Returns no error, since a link that is down shows on the reading side.
    pub fn send(&mut self, message: LinkMessage) {
        if let Some(stdin) = &mut self.child.stdin
            && let Err(error) = protocol::send(stdin, &LinkFrame::Message(message))
        {
            log::debug!("a message to the remote recorder was not sent: {error}");
        }
    }

    /// Ends ssh, and gives the last lines of its stderr as one line.
    pub fn close(mut self) -> String {
        // The last output may still be on its way, so ssh gets a moment to end by itself.
        self.child.stdin = None;
        let last_output = self.last_output.recv_timeout(LONGEST_WAIT_FOR_OUTPUT);

        if let Err(error) = self.child.kill() {
            log::debug!("ssh was not killed: {error}");
        }
        if let Err(error) = self.child.wait() {
            log::debug!("ssh was not reaped: {error}");
        }
        last_output.unwrap_or_default()
    }
}

fn ssh_command(remote: &Remote, far_arguments: Vec<String>) -> Result<Command> {
    let mut words = ssh_words()?;
    if cfg!(unix) {
        words = through_shell(IGNORING_INTERRUPTS, words);
    }
    let (program, arguments) = words
        .split_first()
        .with_context(|| format!("{SSH_VARIABLE} names no program"))?;

    let mut far_words = vec![remote.program.clone().unwrap_or("gpulanes".into())];
    far_words.extend(far_arguments);
    let far_command = shell_words::join(through_shell(WITH_USUAL_PATH, far_words));

    let mut command = Command::new(program);
    command.args(arguments).args(SSH_OPTIONS);
    command.args(["--", &remote.host, &far_command]);
    Ok(command)
}

/// `ssh`, or what the user has put in its place.
fn ssh_words() -> Result<Vec<String>> {
    match std::env::var(SSH_VARIABLE) {
        Ok(text) if !text.trim().is_empty() => {
            shell_words::split(&text).map_err(|error| anyhow!("{SSH_VARIABLE}: {error}"))
        }
        _ => Ok(vec!["ssh".into()]),
    }
}

fn recorder_arguments(plan: &RecordingPlan) -> Vec<String> {
    let mut words = Vec::from(["record", "--stream", "--interval"].map(String::from));
    words.push(format!("{}us", plan.interval.as_micros()));

    if let Some(duration) = plan.duration {
        words.push(format!("--duration={}us", duration.as_micros()));
    }
    if let Some(cupti) = &plan.cupti {
        words.push(format!("--cupti={}", cupti.display()));
    }
    if !plan.traces_kernels {
        words.push("--no-kernels".into());
    }
    if !plan.traces_calls {
        words.push("--no-calls".into());
    }
    if !plan.traces_nvtx {
        words.push("--no-nvtx".into());
    }

    words.push("--".into());
    for word in &plan.command {
        words.push(word.to_string_lossy().into_owned());
    }
    words
}

/// The command line that runs `script` with `words` as its `"$@"`.
fn through_shell(script: &str, words: Vec<String>) -> Vec<String> {
    let mut all = Vec::from(["sh", "-c", script, "sh"].map(String::from));
    all.extend(words);
    all
}

/// Where the remote command's output goes. Without a command there is only ssh's own, which is
/// hidden.
fn output_destination(plan: &RecordingPlan) -> Box<dyn Write + Send> {
    if !plan.has_command() {
        return Box::new(io::sink());
    }

    if let CommandIo::Logged(path) = &plan.command_io {
        match File::create(path) {
            Ok(file) => return Box::new(file),
            Err(error) => log::debug!("{} cannot be written: {error}", path.display()),
        }
    }
    Box::new(io::stderr())
}

/// Passes on `stderr` until it closes, and gives its last lines as one line.
///
/// Nothing waits for the end of a line, since a progress bar has none.
fn forward_output(stderr: ChildStderr, mut destination: impl Write) -> String {
    let mut stderr = BufReader::new(stderr);
    let mut tail = Vec::new();

    loop {
        let bytes = match stderr.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok([]) | Err(_) => return last_lines(&tail),
            Ok(bytes) => bytes,
        };

        // Reading goes on after a failure, or the remote command would block on a full pipe.
        if let Err(error) = destination.write_all(bytes) {
            log::debug!("some of the remote command's output is lost: {error}");
        }
        tail.extend_from_slice(bytes);
        tail.drain(..tail.len().saturating_sub(MOST_KEPT_BYTES));

        let length = bytes.len();
        stderr.consume(length);
    }
}

fn last_lines(output: &[u8]) -> String {
    let output = String::from_utf8_lossy(output);
    let lines: Vec<&str> = output.lines().map(str::trim).collect();
    lines[lines.len().saturating_sub(KEPT_LINES)..].join(" ")
}
