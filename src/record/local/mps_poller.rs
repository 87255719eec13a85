//! The thread that polls the MPS daemons.
//!
//! Every query adds lines to a daemon's log, so polls are seconds apart. But a client's cap is
//! fixed as the client starts, so the loop asks for an early poll whenever a process appears.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use super::messages::{LoopMessage, LoopSender};
use super::mps::{self, DaemonError, MpsDaemon, MpsPoll};
use crate::record::plan::RecordingPlan;
use crate::record::warnings::RecordWarning;

const POLL_PERIOD: Duration = Duration::from_secs(5);
/// The pause between polls, however many are asked for.
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const MOST_DAEMONS: usize = 32;

/// The loop's handle on the poller.
pub struct PollRequests(Sender<PollRequest>);

struct PollRequest {
    /// A directory that a process names, where there may be a daemon that is not yet known.
    pipe_directory: Option<PathBuf>,
}

impl PollRequests {
    pub fn poll_soon(&self, pipe_directory: Option<PathBuf>) {
        // This fails only once the recording has ended, and the poller with it.
        let _ = self.0.send(PollRequest { pipe_directory });
    }
}

pub fn start(plan: &RecordingPlan, gpu_count: usize, sender: &LoopSender) -> PollRequests {
    let (request_sender, requests) = channel();
    let poller = MpsPoller {
        daemons: BTreeMap::new(),
        asks_other_daemons: plan.asks_other_daemons,
        gpu_count,
        sender: sender.clone(),
    };

    std::thread::spawn(move || poller.poll_until_end(&requests));
    PollRequests(request_sender)
}

struct MpsPoller {
    /// By pipe directory. A daemon need not be running to be here.
    daemons: BTreeMap<PathBuf, MpsDaemon>,
    asks_other_daemons: bool,
    gpu_count: usize,
    sender: LoopSender,
}

impl MpsPoller {
    fn poll_until_end(mut self, requests: &Receiver<PollRequest>) {
        self.watch_usual_directories();

        loop {
            let poll = self.poll();
            self.make_room(&poll);
            if !self.sender.send(LoopMessage::MpsPolled(poll)) {
                return;
            }

            std::thread::sleep(SHORTEST_PAUSE);
            match requests.recv_timeout(POLL_PERIOD) {
                Ok(request) => self.receive_request(request),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            for request in requests.try_iter() {
                self.receive_request(request);
            }
        }
    }

    /// Where each job brings a daemon of its own, the directories of past jobs must not keep out
    /// those of later ones. A process that names a dropped directory brings it back.
    fn make_room(&mut self, poll: &MpsPoll) {
        if self.daemons.len() <= MOST_DAEMONS / 2 {
            return;
        }

        self.daemons
            .retain(|directory, _| poll.daemons.contains_key(directory));
        self.watch_usual_directories();
    }

    fn watch_usual_directories(&mut self) {
        for directory in mps::usual_directories() {
            self.watch(&directory);
        }
    }

    fn receive_request(&mut self, request: PollRequest) {
        if let Some(named) = request.pipe_directory
            && named.is_absolute()
            && self.asks_other_daemons
        {
            self.watch(&mps::daemon_directory(&named));
        }
    }

    fn watch(&mut self, directory: &Path) {
        if self.daemons.len() < MOST_DAEMONS && !self.daemons.contains_key(directory) {
            self.daemons
                .insert(directory.to_owned(), MpsDaemon::new(directory));
        }
    }

    fn poll(&mut self) -> MpsPoll {
        let time = self.sender.clock.now();
        let mut daemons = BTreeMap::new();

        for (directory, daemon) in &mut self.daemons {
            let state = match daemon.ask_state(self.gpu_count) {
                Ok(state) => Some(state),
                Err(DaemonError::Absent) => continue,
                Err(error) => {
                    self.sender.warn(RecordWarning::DaemonUnreachable {
                        pipe_directory: directory.clone(),
                        error: error.into(),
                    });
                    None
                }
            };
            daemons.insert(directory.clone(), state);
        }
        MpsPoll { time, daemons }
    }
}
