//! Waits for programs that the command started in the background, and that have yet to start CUDA.
//!
//! A script may start its programs and end at once. They have no agent until they start CUDA, so
//! the recorder would otherwise take the recording to be over.

use std::path::Path;
use std::time::{Duration, Instant};

use super::agent::wire;
use super::messages::{LoopMessage, LoopSender};
use super::procfs;
use crate::record::warnings::{RecordNotice, RecordWarning};

/// Long enough to import a framework, and short enough that a forgotten process holds up no job.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// The user is told of a wait that lasts longer than this.
const LONGEST_SILENT_WAIT: Duration = Duration::from_secs(1);
const SEARCH_PERIOD: Duration = Duration::from_millis(200);

/// Blocks, and ends by sending [`LoopMessage::NoCudaStartPending`].
pub fn await_cuda_starts(socket: &Path, sender: &LoopSender) {
    let began = Instant::now();
    let mut has_told_user = false;

    while let Some(pid) = find_descendant_without_agent(socket)
        && !sender.is_stopped()
    {
        if began.elapsed() > LONGEST_WAIT {
            sender.warn(RecordWarning::DescendantStartedNoCuda { pid });
            break;
        }

        if began.elapsed() > LONGEST_SILENT_WAIT && !has_told_user {
            has_told_user = true;
            let notice = RecordNotice::AwaitingCudaStart {
                pid,
                patience: LONGEST_WAIT,
            };
            sender.send(LoopMessage::Notice(notice));
        }
        std::thread::sleep(SEARCH_PERIOD);
    }
    sender.send(LoopMessage::NoCudaStartPending);
}

/// A descendant is known by the socket's path in its environment. NVTX also loads the agent, so
/// only the file that the agent maps shows that CUDA has started.
///
/// Daemons, which have left the session, are not waited for, and neither are the programs of MPS.
fn find_descendant_without_agent(socket: &Path) -> Option<u32> {
    let own_session = procfs::session_of(std::process::id());
    let socket = socket.as_os_str().as_encoded_bytes();

    procfs::all_pids()?.find(|&pid| {
        procfs::session_of(pid) == own_session
            && procfs::file_contains(pid, "environ", socket)
            && !procfs::file_contains(pid, "comm", b"nvidia-cuda-mps")
            && !procfs::file_contains(pid, "maps", wire::STARTED_FILE.as_bytes())
    })
}
