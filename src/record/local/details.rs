//! Reads a process's user and command line for the live view.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::identity::ProcessIdentity;
use super::messages::{LoopMessage, LoopSender};
use super::procfs;
use super::surroundings::surroundings_of;
use crate::record::details::ProcessDetails;
use crate::record::host::host_name;

/// In characters.
const LONGEST_COMMAND_LINE: usize = 2_000;

/// Asking for a name may go to a directory server, so each is asked for only once.
static USER_NAMES: Mutex<BTreeMap<u32, Arc<OnceLock<String>>>> = Mutex::new(BTreeMap::new());

/// Each process gets a thread, since /proc stalls on one that is stuck.
pub fn read_in_background(identity: Arc<ProcessIdentity>, sender: &LoopSender) {
    let sender = sender.clone();
    std::thread::spawn(move || sender.send(LoopMessage::ProcessDetails(read(&identity))));
}

fn read(identity: &ProcessIdentity) -> ProcessDetails {
    let pid = identity.pid;
    let [status, command_line, cgroup, environment] = ["status", "cmdline", "cgroup", "environ"]
        .map(|file| procfs::read(pid, file).unwrap_or_default());

    // Another process may have the pid by now.
    if procfs::start_time_of(pid) != identity.start_time {
        return ProcessDetails {
            pid,
            ..ProcessDetails::default()
        };
    }

    let cgroup = String::from_utf8_lossy(&cgroup);
    ProcessDetails {
        pid,
        user: real_uid_in(&status).map(user_name),
        command_line: joined_words(&command_line),
        surroundings: surroundings_of(&cgroup, &environment, &host_name()),
    }
}

fn real_uid_in(status: &[u8]) -> Option<u32> {
    let status = String::from_utf8_lossy(status);
    let uids = status.lines().find_map(|line| line.strip_prefix("Uid:"))?;
    uids.split_whitespace().next()?.parse().ok()
}

fn user_name(uid: u32) -> String {
    let mut names = USER_NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let place = names.entry(uid).or_default().clone();
    // A server that hangs over one user must not hold up the names that are known.
    drop(names);

    let name = place.get_or_init(|| ask_for_user_name(uid).unwrap_or_else(|| uid.to_string()));
    name.clone()
}

/// A cluster's users are not in /etc/passwd, and `id` knows where else to look.
fn ask_for_user_name(uid: u32) -> Option<String> {
    let mut id = Command::new("id");
    id.arg("-nu").arg(uid.to_string()).stdin(Stdio::null());

    let output = id.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn joined_words(command_line: &[u8]) -> Option<String> {
    let line = String::from_utf8_lossy(command_line).replace('\0', " ");
    let line = line.trim();
    if line.is_empty() {
        return None;
    }

    let mut shown: String = line.chars().take(LONGEST_COMMAND_LINE).collect();
    if shown.len() < line.len() {
        shown.push('…');
    }
    Some(shown)
}
