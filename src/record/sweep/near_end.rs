//! The near end of `sweep --remote`: starts the sweep on the host, and writes its runs to the
//! folder here as they end.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::Path;
use std::process::ChildStdout;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};

use super::link::{self, RunFile, SweepMessage};
use super::request::{SweepEnding, SweepRequest, SweepWatcher, await_interruption};
use crate::model::{Sweep, cap_sets_text};
use crate::record::control::Control;
use crate::record::plan::Remote;
use crate::record::remote::Ssh;
use crate::record::remote::protocol::{self, LinkMessage};
use crate::store::SweepFolder;

/// The far end says every second that it is alive.
const LONGEST_SILENCE: Duration = Duration::from_secs(20);
const POLL_PERIOD: Duration = Duration::from_millis(50);
const MOST_WAITING_MESSAGES: usize = 64;

type Messages = Receiver<(SweepMessage, Vec<u8>)>;

/// The sweep on this side. It is there once the far end has begun.
struct ArrivingSweep {
    folder: SweepFolder,
    sweep: Sweep,
}

struct Follower<'a, 'b> {
    request: &'a SweepRequest,
    host: &'a str,
    path: &'a Path,
    watch: SweepWatcher<'b>,
    arriving: Option<ArrivingSweep>,
    interruption: Option<Control>,
}

pub fn run(
    request: &SweepRequest,
    remote: &Remote,
    path: &Path,
    controls: &Receiver<Control>,
    watch: SweepWatcher,
) -> Result<SweepEnding> {
    let mut ssh = Ssh::with_arguments(remote, far_arguments(request))?;
    let messages = read_in_background(ssh.take_stdout());

    let mut follower = Follower {
        request,
        host: &remote.host,
        path,
        watch,
        arriving: None,
        interruption: None,
    };
    let outcome = follower.follow(&mut ssh, &messages, controls);
    let last_output = ssh.close();

    outcome?.ok_or_else(|| follower.lost_link(&last_output))
}

fn far_arguments(request: &SweepRequest) -> Vec<String> {
    let plan = &request.plan;
    let mut arguments = vec![
        "sweep".into(),
        "--stream".into(),
        format!("--caps={}", cap_sets_text(&plan.caps)),
        format!("--repeat={}", plan.repeats),
    ];

    for command in &plan.commands {
        arguments.push(format!("--run={command}"));
    }
    if let Some(duration) = plan.duration {
        arguments.push(format!("--duration={duration}ns"));
    }
    if let Some(step) = &plan.step {
        arguments.push(format!("--step={step}"));
    }
    if let Some(cupti) = &request.cupti {
        arguments.push(format!("--cupti={}", cupti.display()));
    }
    if let Some(gpu) = request.gpu {
        arguments.push(format!("--gpu={gpu}"));
    }
    if request.allows_busy {
        arguments.push("--allow-busy".into());
    }
    arguments
}

/// The channel closes with the link.
fn read_in_background(stdout: Option<ChildStdout>) -> Messages {
    let (sender, messages) = sync_channel(MOST_WAITING_MESSAGES);
    let Some(mut link) = stdout.map(BufReader::new) else {
        return messages;
    };

    std::thread::spawn(move || {
        let mut is_open = protocol::await_greeting(&mut link).is_some();
        while is_open {
            is_open = link::receive(&mut link).is_ok_and(|message| sender.send(message).is_ok());
        }
    });
    messages
}

impl Follower<'_, '_> {
    /// Gives no ending if the link ends before the sweep does.
    fn follow(
        &mut self,
        ssh: &mut Ssh,
        messages: &Messages,
        controls: &Receiver<Control>,
    ) -> Result<Option<SweepEnding>> {
        // There is no limit before the first message, since the user may be typing a password.
        let mut heard_at: Option<Instant> = None;

        while heard_at.is_none_or(|at| at.elapsed() < LONGEST_SILENCE) {
            if self.interruption.is_none()
                && let Some(control) = await_interruption(controls, Duration::ZERO)
            {
                if heard_at.is_none() {
                    return Ok(Some(SweepEnding::Interrupted(control)));
                }
                self.interruption = Some(control);
                ssh.send(LinkMessage::Stop);
            }

            let (message, bytes) = match messages.recv_timeout(POLL_PERIOD) {
                Ok(received) => received,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => break,
            };
            match message {
                SweepMessage::Alive => ssh.send(LinkMessage::Ping(0)),
                SweepMessage::Piece { file, .. } => self.receive_piece(file, &bytes)?,
                SweepMessage::Progress(sweep) => self.receive_progress(sweep)?,
                SweepMessage::Ended => return self.ending().map(Some),
                SweepMessage::Failed(cause) => bail!("on {}, {cause}", self.host),
            }
            heard_at = Some(Instant::now());
        }
        Ok(None)
    }

    fn receive_piece(&self, file: RunFile, bytes: &[u8]) -> Result<()> {
        let Some(ArrivingSweep { folder, sweep }) = &self.arriving else {
            return Err(self.not_understood());
        };
        let key = sweep.next_run().ok_or_else(|| self.not_understood())?;

        let path = file.path(folder, &key);
        fs::create_dir_all(folder.run_folder(&key))
            .and_then(|()| append(&path, bytes))
            .with_context(|| format!("{} cannot be written", path.display()))
    }

    fn receive_progress(&mut self, sweep: Sweep) -> Result<()> {
        if sweep.plan != self.request.plan || !sweep.is_consistent() {
            return Err(self.not_understood());
        }

        let folder = match self.arriving.take() {
            Some(earlier) => earlier.folder,
            None => SweepFolder::create(self.path)?,
        };
        let ArrivingSweep { folder, sweep } = self.arriving.insert(ArrivingSweep { folder, sweep });

        folder.write(sweep)?;
        (self.watch)(folder, sweep)
    }

    fn ending(&self) -> Result<SweepEnding> {
        let arriving = self.arriving.as_ref();
        if arriving.is_some_and(|it| it.sweep.next_run().is_none()) {
            return Ok(SweepEnding::Complete);
        }

        match self.interruption {
            Some(control) => Ok(SweepEnding::Interrupted(control)),
            None => bail!("the sweep was interrupted on {}", self.host),
        }
    }

    fn not_understood(&self) -> anyhow::Error {
        let host = self.host;
        anyhow!("what {host} sends is not understood. Install the same gpulanes on both machines")
    }

    fn lost_link(&self, last_output: &str) -> anyhow::Error {
        let host = self.host;
        let aside = match last_output {
            "" => String::new(),
            output => format!(" ({output})"),
        };

        if self.arriving.is_some() {
            return anyhow!("the link to {host} was lost{aside}. The runs that had ended are kept");
        }
        anyhow!(
            "no sweep answered on {host}{aside}. Check that `ssh {host} gpulanes sweep --help` \
             works, or give its path there with --remote-program"
        )
    }
}

fn append(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().create(true).append(true).open(path)?;
    file.write_all(bytes)
}
