//! Follows a remote recorder: passes its chunks and news on, sends it the caller's controls, and
//! ends the recording properly if the link is lost.

use std::io::BufReader;
use std::process::ChildStdout;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SendError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};

use super::clock_offset::{PING_PERIOD, Pinger};
use super::protocol::{self, LinkFrame, LinkMessage, STREAM_VERSION};
use super::ssh::Ssh;
use crate::model::{Loss, LossScope, Ns, Span};
use crate::record::control::{Control, relay_controls};
use crate::record::host::wall_clock;
use crate::record::news::{Ending, News, NewsSink};
use crate::record::plan::{RecordingPlan, Remote};
use crate::record::warnings::{RecordNotice, RecordWarning};
use crate::store::{Chunk, Sealed, decode};

/// Chunks come several times a second, so a link that is silent for this long is lost.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);
const LONGEST_SILENCE_AFTER_STOP: Duration = Duration::from_secs(5);
const MOST_WAITING_INPUTS: usize = 16;

/// What the watcher waits for, from the link and from the caller.
enum WatcherInput {
    Greeting { version: u32 },
    Frame { frame: LinkFrame, arrived_at: Ns },
    LinkClosed,
    Control(Control),
}

pub fn run(
    plan: &RecordingPlan,
    remote: &Remote,
    controls: Receiver<Control>,
    sink: NewsSink,
) -> Result<Ending> {
    let mut ssh = Ssh::start(plan, remote)?;

    let (sender, inputs) = sync_channel(MOST_WAITING_INPUTS);
    if let Some(stdout) = ssh.take_stdout() {
        let sender = sender.clone();
        std::thread::spawn(move || read_link(stdout, &sender));
    }
    relay_controls(controls, move |control| {
        sender.send(WatcherInput::Control(control)).is_ok()
    });

    let mut watcher = Watcher::new(&remote.host, sink);
    let outcome = watcher.follow(&mut ssh, &inputs);
    let last_output = ssh.close();

    match outcome? {
        Some(ending) => Ok(ending),
        None => watcher.end_without_link(last_output),
    }
}

/// An error means that the watcher has stopped listening.
fn read_link(
    stdout: ChildStdout,
    inputs: &SyncSender<WatcherInput>,
) -> Result<(), SendError<WatcherInput>> {
    let mut link = BufReader::new(stdout);

    let greeting = protocol::await_greeting(&mut link);
    if let Some(version) = greeting {
        inputs.send(WatcherInput::Greeting { version })?;
    }

    while let Ok(frame) = protocol::receive(&mut link)
        && greeting.is_some()
    {
        let arrived_at = wall_clock();
        inputs.send(WatcherInput::Frame { frame, arrived_at })?;
    }
    inputs.send(WatcherInput::LinkClosed)
}

struct Watcher<'a, 'b> {
    host: &'a str,
    sink: NewsSink<'b>,
    pinger: Pinger,
    /// When the remote recorder last sent anything. Absent before its greeting.
    heard_at: Option<Instant>,
    /// The last order to stop that was sent.
    stop: Option<Control>,
    /// The latest chunk without its events and samples, from which a last chunk can be made.
    latest: Option<Chunk>,
    /// The times of the chunks that could not be read.
    gaps: Vec<Loss>,
    is_cancelled: bool,
}

impl<'a, 'b> Watcher<'a, 'b> {
    fn new(host: &'a str, sink: NewsSink<'b>) -> Self {
        Self {
            host,
            sink,
            pinger: Pinger::default(),
            heard_at: None,
            stop: None,
            latest: None,
            gaps: Vec::new(),
            is_cancelled: false,
        }
    }

    /// Gives no ending if the link ends before the recorder does.
    fn follow(&mut self, ssh: &mut Ssh, inputs: &Receiver<WatcherInput>) -> Result<Option<Ending>> {
        // There is no limit before the greeting, since the user may be typing a password.
        while self
            .heard_at
            .is_none_or(|at| at.elapsed() < self.patience())
        {
            if self.pinger.take_due_ping() {
                ssh.send(LinkMessage::Ping(wall_clock()));
            }

            let input = match inputs.recv_timeout(PING_PERIOD) {
                Ok(input) => input,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            match input {
                WatcherInput::LinkClosed => break,
                WatcherInput::Greeting { version } => self.receive_greeting(version)?,
                WatcherInput::Control(_) if self.heard_at.is_none() => {
                    self.is_cancelled = true;
                    break;
                }
                WatcherInput::Control(control) => self.send_control(ssh, control),
                WatcherInput::Frame { frame, arrived_at } => {
                    if let Some(ending) = self.receive_frame(frame, arrived_at)? {
                        return Ok(Some(ending));
                    }
                }
            }
        }
        Ok(None)
    }

    /// How long the link may be silent.
    fn patience(&self) -> Duration {
        // A command that outlasts the recording is waited for, however long it is silent.
        let has_last_chunk = self.latest.as_ref().is_some_and(|chunk| chunk.is_last);
        if has_last_chunk && self.stop != Some(Control::Stop) {
            Duration::MAX
        } else if self.stop.is_some() {
            LONGEST_SILENCE_AFTER_STOP
        } else {
            LONGEST_SILENCE
        }
    }

    fn receive_greeting(&mut self, version: u32) -> Result<()> {
        if version > STREAM_VERSION {
            bail!(
                "{} has a newer gpulanes, with format version {version}. \
                 Install that version here too",
                self.host
            );
        }

        self.heard_at = Some(Instant::now());
        self.pinger.start();
        Ok(())
    }

    fn send_control(&mut self, ssh: &mut Ssh, control: Control) {
        match control {
            Control::Stop => {
                self.stop = Some(control);
                ssh.send(LinkMessage::Stop);
            }
            Control::StopAndAwaitCommand => {
                self.stop = Some(control);
                ssh.send(LinkMessage::AwaitCommandAfterStop);
                ssh.send(LinkMessage::Stop);
            }
            Control::Signal {
                number,
                asks_to_end,
                ..
            } => ssh.send(LinkMessage::Signal {
                number,
                asks_to_end,
            }),
        }
    }

    /// Gives an ending if the frame says that the recorder has ended.
    fn receive_frame(&mut self, frame: LinkFrame, arrived_at: Ns) -> Result<Option<Ending>> {
        match frame {
            LinkFrame::Chunk(sealed) => self.receive_chunk(&sealed)?,
            LinkFrame::Message(message) => match message {
                LinkMessage::Pong { sent, remote } => {
                    self.pinger.receive_pong(sent, remote, arrived_at);
                }
                LinkMessage::Warning(text) => (self.sink)(News::Warning(text))?,
                LinkMessage::Status(text) => (self.sink)(News::Status(text))?,
                LinkMessage::ProcessDetails(details) => {
                    (self.sink)(News::ProcessDetails(*details))?;
                }
                LinkMessage::Ended(exit) => {
                    return Ok(Some(Ending {
                        exit,
                        failure: None,
                    }));
                }
                LinkMessage::Failed(cause) => bail!("on {}, {cause}", self.host),
                LinkMessage::Ping(_)
                | LinkMessage::Stop
                | LinkMessage::AwaitCommandAfterStop
                | LinkMessage::Signal { .. } => {}
            },
        }
        self.heard_at = Some(Instant::now());
        Ok(None)
    }

    fn receive_chunk(&mut self, sealed: &Sealed) -> Result<()> {
        let Some(mut chunk) = decode(sealed) else {
            let notice = RecordNotice::ChunkLeftOut {
                host: self.host.to_owned(),
            };
            return (self.sink)(News::Warning(notice.to_string()));
        };

        chunk.facts.metadata.observed.remote_clock = self.pinger.best_estimate();
        self.note_unreadable_chunks(&mut chunk);

        self.latest = Some(Chunk {
            facts: chunk.facts.clone(),
            span: Span::new(chunk.span.end, chunk.span.end),
            is_last: chunk.is_last,
            ..Chunk::default()
        });
        (self.sink)(News::Chunk(Box::new(chunk)))
    }

    /// A chunk that was left out shows as a gap before the next one.
    fn note_unreadable_chunks(&mut self, chunk: &mut Chunk) {
        let read_until = self.latest.as_ref().map_or(0, |latest| latest.span.end);
        if read_until < chunk.span.start {
            self.gaps.push(Loss {
                span: Span::new(read_until, chunk.span.start),
                scope: LossScope::Everything,
            });
        }

        chunk.facts.losses.extend(&self.gaps);
        let warnings = &mut chunk.facts.warnings;
        warnings.warn_many(RecordWarning::UnreadableChunks, self.gaps.len() as u64);
    }

    /// Closes the recording with a last chunk of its own, so that what has arrived can be opened.
    fn end_without_link(mut self, last_output: String) -> Result<Ending> {
        let Some(mut last) = self.latest.take() else {
            return Err(self.why_nothing_arrived(&last_output));
        };

        let warning = RecordWarning::LinkLost {
            host: self.host.to_owned(),
            last_output,
        };
        let failure = warning.to_string();
        if !last.is_last {
            last.is_last = true;
            last.facts.warnings.warn(warning);
            (self.sink)(News::Chunk(Box::new(last)))?;
        }
        Ok(Ending {
            exit: None,
            failure: Some(failure),
        })
    }

    fn why_nothing_arrived(&self, last_output: &str) -> anyhow::Error {
        let host = self.host;
        if self.is_cancelled {
            return anyhow!("the connection to {host} was cancelled");
        }

        let aside = if last_output.is_empty() {
            String::new()
        } else {
            format!(" ({last_output})")
        };
        anyhow!(
            "no recorder answered on {host}{aside}. Check that `ssh {host} gpulanes --version` \
             works, or give its path there with --remote-program"
        )
    }
}
