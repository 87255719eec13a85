//! Reads a process's files in /proc.

// The fields of `stat`, numbered from 1 as in proc(5).
const STATE_FIELD: usize = 3;
const GROUP_FIELD: usize = 5;
const SESSION_FIELD: usize = 6;
const START_TIME_FIELD: usize = 22;

const ZOMBIE_STATE: &str = "Z";

/// Gives nothing for a process that has gone, or a file that this user may not read.
pub fn read(pid: u32, file: &str) -> Option<Vec<u8>> {
    std::fs::read(format!("/proc/{pid}/{file}")).ok()
}

pub fn file_contains(pid: u32, file: &str, text: &[u8]) -> bool {
    read(pid, file).is_some_and(|bytes| memchr::memmem::find(&bytes, text).is_some())
}

pub fn all_pids() -> Option<impl Iterator<Item = u32>> {
    let entries = std::fs::read_dir("/proc").ok()?.flatten();
    Some(entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()))
}

pub fn is_running(pid: u32) -> bool {
    let Some(stat) = read(pid, "stat") else {
        return false;
    };
    stat_field(&stat, STATE_FIELD).is_some_and(|state| state != ZOMBIE_STATE)
}

pub fn session_of(pid: u32) -> Option<u32> {
    let stat = read(pid, "stat")?;
    stat_field(&stat, SESSION_FIELD)?.parse().ok()
}

/// Whether a process of this group, and of this program's session, still runs.
pub fn is_group_running(group: u32) -> bool {
    let own_session = session_of(std::process::id());

    all_pids().into_iter().flatten().any(|pid| {
        group_of(pid) == Some(group) && session_of(pid) == own_session && is_running(pid)
    })
}

fn group_of(pid: u32) -> Option<u32> {
    let stat = read(pid, "stat")?;
    stat_field(&stat, GROUP_FIELD)?.parse().ok()
}

/// In clock ticks since boot.
pub fn start_time_of(pid: u32) -> Option<u64> {
    start_time_in(&read(pid, "stat")?)
}

pub fn start_time_in(stat: &[u8]) -> Option<u64> {
    stat_field(stat, START_TIME_FIELD)?.parse().ok()
}

/// The second field is a name in brackets, which may hold anything, so counting starts after it.
fn stat_field(stat: &[u8], number: usize) -> Option<&str> {
    let name_end = memchr::memrchr(b')', stat)?;
    let after_name = std::str::from_utf8(&stat[name_end + 1..]).ok()?;
    after_name.split_whitespace().nth(number - STATE_FIELD)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_brackets_does_not_shift_the_start_time() {
        let stat = b"7 (a) b (c) S 1 7 7 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 4242 9 9";
        assert_eq!(start_time_in(stat), Some(4242));
    }
}
