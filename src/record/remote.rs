//! The near end of `--remote`: starts a recorder through the user's own `ssh`, and opens no port.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, channel, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};

use super::link::{self, Frame, Line};
use super::{CommandIo, Control, Ending, News, Plan, Sink, host_name, relay, wall_clock};
use crate::model::{Loss, LossScope, Ns, RemoteClock, Span, WarningKind};
use crate::store::{Chunk, VERSION, decode};

/// Replaces `ssh`, as `GIT_SSH_COMMAND` does for git.
const SSH_VARIABLE: &str = "GPULANES_SSH";
const PING_PERIOD: Duration = Duration::from_millis(100);
/// The recording is anchored at its start, so later pings would only add the clocks' drift.
const PING_COUNT: u32 = 50;
/// Chunks come four times a second.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);
const LONGEST_STOP: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq)]
pub struct Remote {
    pub host: String,
    /// The path of gpulanes there, if it is not found by itself.
    pub program: Option<String>,
}

enum Arrival {
    Greeting(u32),
    /// With the time at which it came.
    Frame(Frame, Ns),
    Closed,
    Control(Control),
}

pub(super) fn run(
    plan: &Plan,
    remote: &Remote,
    controls: Receiver<Control>,
    sink: Sink,
) -> Result<Ending> {
    let mut ssh = ssh_command(plan, remote)?
        .spawn()
        .context("ssh cannot be started. Install OpenSSH's client")?;
    let (arrivals, arrived) = sync_channel(16);
    let complaints = read_stderr(&mut ssh, &plan.command_io, !plan.command.is_empty());
    read_frames(&mut ssh, arrivals.clone());
    relay(controls, move |control| {
        arrivals.send(Arrival::Control(control)).is_ok()
    });
    let mut watcher = Watcher {
        remote,
        sink,
        clock: None,
        latest: None,
        gaps: Vec::new(),
        is_cancelled: false,
    };
    let outcome = watcher.follow(&mut ssh, &arrived);
    // The last output may still be on its way.
    drop(ssh.stdin.take());
    let complaint = complaints
        .recv_timeout(Duration::from_secs(1))
        .unwrap_or_default();
    let _ = ssh.kill();
    let _ = ssh.wait();
    outcome?.map_or_else(|| watcher.end_early(&complaint), Ok)
}

fn ssh_command(plan: &Plan, remote: &Remote) -> Result<Command> {
    let microseconds = |time: Duration| format!("{}us", time.as_micros());
    let mut words = vec![remote.program.clone().unwrap_or_else(|| "gpulanes".into())];
    words.extend(
        [
            "record",
            "--stream",
            "--interval",
            &microseconds(plan.interval),
        ]
        .map(String::from),
    );
    words.extend(
        plan.duration
            .map(|duration| format!("--duration={}", microseconds(duration))),
    );
    words.extend(
        plan.cupti
            .as_ref()
            .map(|path| format!("--cupti={}", path.display())),
    );
    let switches = [
        (plan.traces_kernels, "--no-kernels"),
        (plan.traces_calls, "--no-calls"),
        (plan.traces_nvtx, "--no-nvtx"),
    ];
    words.extend(
        switches
            .iter()
            .filter(|(is_on, _)| !is_on)
            .map(|(_, flag)| (*flag).to_owned()),
    );
    words.push("--".into());
    words.extend(
        plan.command
            .iter()
            .map(|word| word.to_string_lossy().into_owned()),
    );
    // A login that runs a command reads no profile, and its shell may be any.
    let script = r#"PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin"; exec "$@""#;
    let far_command = shell_words::join(
        ["sh", "-c", script, "sh"]
            .map(String::from)
            .into_iter()
            .chain(words),
    );
    let own = std::env::var(SSH_VARIABLE)
        .ok()
        .filter(|text| !text.trim().is_empty());
    let mut ssh = shell_words::split(own.as_deref().unwrap_or("ssh"))
        .map_err(|error| anyhow!("{SSH_VARIABLE}: {error}"))?;
    if cfg!(unix) {
        // Ctrl+C must reach the far recorder through the link, and not cut it.
        ssh.splice(
            ..0,
            ["sh", "-c", r#"trap '' INT; exec "$@""#, "sh"].map(String::from),
        );
    }
    let mut command = Command::new(
        ssh.first()
            .with_context(|| format!("{SSH_VARIABLE} names no program"))?,
    );
    command.args(&ssh[1..]).args([
        "-T",
        "-o",
        "ClearAllForwardings=yes",
        "-o",
        "ConnectTimeout=20",
        "--",
    ]);
    command
        .args([&remote.host, &far_command])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    Ok(command)
}

fn read_frames(ssh: &mut Child, arrivals: SyncSender<Arrival>) {
    let Some(mut input) = ssh.stdout.take().map(BufReader::new) else {
        return;
    };
    std::thread::spawn(move || {
        let greeting = link::await_greeting(&mut input).map(Arrival::Greeting);
        let is_greeted = greeting.is_some();
        let frames = std::iter::from_fn(|| {
            Some(Arrival::Frame(
                link::receive(&mut input).ok()?,
                wall_clock(),
            ))
        });
        let all = greeting
            .into_iter()
            .chain(frames.take_while(|_| is_greeted))
            .chain([Arrival::Closed]);
        all.map(|arrival| arrivals.send(arrival))
            .all(|outcome| outcome.is_ok())
    });
}

/// Passes on the command's output, and at the end gives the last lines.
fn read_stderr(ssh: &mut Child, io: &CommandIo, has_command: bool) -> Receiver<String> {
    let (sender, last_lines) = channel();
    let mut out: Box<dyn Write + Send> = match io {
        CommandIo::Logged(path) if has_command && let Ok(file) = File::create(path) => {
            Box::new(file)
        }
        _ if has_command => Box::new(std::io::stderr()),
        _ => Box::new(std::io::sink()),
    };
    let lines = ssh
        .stderr
        .take()
        .into_iter()
        .flat_map(|stderr| BufReader::new(stderr).split(b'\n').map_while(Result::ok));
    std::thread::spawn(move || {
        let mut last = VecDeque::new();
        for line in lines {
            let _ = out.write_all(&[&line[..], b"\n"].concat());
            last.drain(..last.len().saturating_sub(2));
            last.push_back(String::from_utf8_lossy(&line).trim().to_owned());
        }
        sender.send(Vec::from(last).join(" "))
    });
    last_lines
}

struct Watcher<'a, 'b> {
    remote: &'a Remote,
    sink: Sink<'b>,
    clock: Option<RemoteClock>,
    /// The last chunk, less its events and samples.
    latest: Option<Chunk>,
    gaps: Vec<Loss>,
    is_cancelled: bool,
}

impl Watcher<'_, '_> {
    /// Gives nothing if the link ends before the recorder does.
    fn follow(&mut self, ssh: &mut Child, arrived: &Receiver<Arrival>) -> Result<Option<Ending>> {
        let host = self.remote.host.as_str();
        // A link that is down shows on the reading side.
        let mut tell = |line| {
            ssh.stdin
                .as_mut()
                .map(|input| link::send(input, &Frame::Line(line)))
        };
        let (mut heard_at, mut patience, mut pings_left, mut pinged_at) =
            (None::<Instant>, LONGEST_SILENCE, 0, Instant::now());
        // Before the greeting, the user may be typing a password.
        while heard_at.is_none_or(|heard| heard.elapsed() < patience) {
            if pings_left > 0 && (pings_left == PING_COUNT || pinged_at.elapsed() >= PING_PERIOD) {
                (pings_left, pinged_at) = (pings_left - 1, Instant::now());
                tell(Line::Ping(wall_clock()));
            }
            match arrived.recv_timeout(PING_PERIOD) {
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) | Ok(Arrival::Closed) => break,
                Ok(Arrival::Greeting(version)) if version > VERSION => {
                    bail!(
                        "{host} has a newer gpulanes, with format version {version}. Install that version here too"
                    )
                }
                Ok(Arrival::Greeting(_)) => {
                    (heard_at, pings_left) = (Some(Instant::now()), PING_COUNT)
                }
                Ok(Arrival::Control(_)) if heard_at.is_none() => {
                    self.is_cancelled = true;
                    break;
                }
                Ok(Arrival::Control(Control::Stop)) => {
                    patience = LONGEST_STOP;
                    tell(Line::Stop);
                }
                Ok(Arrival::Control(Control::Signal {
                    number,
                    asks_to_end,
                    ..
                })) => {
                    tell(Line::Signal {
                        number,
                        asks_to_end,
                    });
                }
                Ok(Arrival::Frame(frame, at)) => {
                    if let Some(ending) = self.take(frame, at)? {
                        return Ok(Some(ending));
                    }
                    heard_at = Some(Instant::now());
                    // A command that outlasts the recording is waited for, however long it is silent.
                    if patience == LONGEST_SILENCE
                        && self.latest.as_ref().is_some_and(|chunk| chunk.is_last)
                    {
                        patience = Duration::MAX;
                    }
                }
            }
        }
        Ok(None)
    }

    fn take(&mut self, frame: Frame, at: Ns) -> Result<Option<Ending>> {
        match frame {
            Frame::Chunk(sealed) => {
                let Some(mut chunk) = decode(&sealed) else {
                    let host = &self.remote.host;
                    return (self.sink)(News::Warning(format!(
                        "A chunk from {host} cannot be read, and is left out"
                    )))
                    .map(|()| None);
                };
                chunk.facts.observed.remote_clock = self.clock.clone();
                self.note_unreadable_chunks(&mut chunk);
                let (facts, span) = (
                    chunk.facts.clone(),
                    Span::new(chunk.span.end, chunk.span.end),
                );
                self.latest = Some(Chunk {
                    facts,
                    span,
                    is_last: chunk.is_last,
                    ..Chunk::default()
                });
                (self.sink)(News::Chunk(Box::new(chunk)))?;
            }
            Frame::Line(Line::Pong { sent, remote }) => {
                self.clock = self
                    .clock
                    .take()
                    .into_iter()
                    .chain(estimate(sent, remote, at))
                    .min_by_key(|clock| clock.error);
            }
            Frame::Line(Line::Warning(text)) => (self.sink)(News::Warning(text))?,
            Frame::Line(Line::Status(text)) => (self.sink)(News::Status(text))?,
            Frame::Line(Line::Ended(exit)) => {
                return Ok(Some(Ending {
                    exit,
                    failure: None,
                }));
            }
            Frame::Line(Line::Failed(cause)) => bail!("on {}, {cause}", self.remote.host),
            Frame::Line(_) => {}
        }
        Ok(None)
    }

    /// One that was left out shows as a gap before the next.
    fn note_unreadable_chunks(&mut self, chunk: &mut Chunk) {
        let read_until = self.latest.as_ref().map_or(0, |latest| latest.span.end);
        if read_until < chunk.span.start {
            self.gaps.push(Loss {
                span: Span::new(read_until, chunk.span.start),
                scope: LossScope::Everything,
            });
        }

        chunk.facts.losses.extend(&self.gaps);
        chunk.facts.warnings.add_many(WarningKind::Malformed, self.gaps.len() as u64, || {
            "Chunks from the server could not be read, so their time is lost. Use one version on both machines".into()
        });
    }

    fn end_early(self, complaint: &str) -> Result<Ending> {
        let host = &self.remote.host;
        let said = if complaint.is_empty() {
            String::new()
        } else {
            format!(" ({complaint})")
        };
        let Some(mut last) = self.latest else {
            anyhow::ensure!(!self.is_cancelled, "the connection to {host} was cancelled");
            bail!(
                "no recorder answered on {host}{said}. Check that `ssh {host} gpulanes --version` works, or give its path there with --remote-program"
            );
        };
        let failure = format!("The link to {host} was lost{said}. What had arrived is kept");
        if !std::mem::replace(&mut last.is_last, true) {
            last.facts
                .warnings
                .add(WarningKind::LinkLost, || failure.clone());
            (self.sink)(News::Chunk(Box::new(last)))?;
        }
        Ok(Ending {
            exit: None,
            failure: Some(failure),
        })
    }
}

/// The far clock was read at some time during the round trip.
fn estimate(sent: Ns, remote: Ns, returned: Ns) -> Option<RemoteClock> {
    let error = returned.checked_sub(sent).filter(|&trip| trip >= 0)? / 2;
    Some(RemoteClock {
        watcher: host_name(),
        ahead: remote.checked_sub(sent + error)?,
        error,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_true_offset_is_within_the_error_however_lopsided_the_link() {
        for (there, back) in [(0, 800), (400, 400), (800, 0)] {
            let clock =
                super::estimate(1_000, 1_000 + there + 77_000, 1_000 + there + back).unwrap();
            assert!((clock.ahead - 77_000).abs() <= clock.error && clock.error == 400);
        }
    }
}
