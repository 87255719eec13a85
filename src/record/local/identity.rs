//! Who a process is, from /proc. Reading it can block, so the recorder's loop never does.

use std::path::PathBuf;

use super::agent::wire::{MPS_VARIABLES, RANK_VARIABLES};
use crate::model::parse_cap;

#[derive(Debug, Default, PartialEq)]
pub struct Identity {
    pub pid: u32,
    /// In clock ticks since boot, which tells reused pids apart. Absent for a pid that /proc does not show.
    pub started: Option<u64>,
    pub name: Option<String>,
    /// Absent where it cannot be read, as for another user's process.
    pub environment: Option<Environment>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Environment {
    pub cap: Option<f64>,
    pub priority: Option<String>,
    pub memory_limit: Option<String>,
    pub partition: Option<String>,
    pub pipe_directory: Option<PathBuf>,
    pub rank: Option<u32>,
}

fn proc_file(pid: u32, name: &str) -> Option<Vec<u8>> {
    std::fs::read(format!("/proc/{pid}/{name}")).ok()
}

pub fn start_of(pid: u32) -> Option<u64> {
    start_in(&proc_file(pid, "stat")?)
}

pub fn session_of(pid: u32) -> Option<u32> {
    stat_field(&proc_file(pid, "stat")?, 6)?.parse().ok()
}

pub fn is_running(pid: u32) -> bool {
    proc_file(pid, "stat")
        .is_some_and(|stat| stat_field(&stat, 3).is_some_and(|state| state != "Z"))
}

fn start_in(stat: &[u8]) -> Option<u64> {
    stat_field(stat, 22)?.parse().ok()
}

/// The second field is a name in brackets, which may hold anything.
fn stat_field(stat: &[u8], number: usize) -> Option<&str> {
    let after_name = &stat[memchr::memrchr(b')', stat)? + 1..];
    std::str::from_utf8(after_name)
        .ok()?
        .split_whitespace()
        .nth(number - 3)
}

impl Identity {
    pub fn read(pid: u32) -> Self {
        let [stat, command] =
            ["stat", "cmdline"].map(|name| proc_file(pid, name).unwrap_or_default());
        // A process that is ending has an empty one.
        Self::parse(
            pid,
            &stat,
            &command,
            proc_file(pid, "environ")
                .filter(|bytes| !bytes.is_empty())
                .as_deref(),
        )
    }

    pub fn parse(pid: u32, stat: &[u8], command: &[u8], environment: Option<&[u8]>) -> Self {
        Self {
            pid,
            started: start_in(stat),
            name: name_in(command),
            environment: environment.map(Environment::parse),
        }
    }

    pub fn is_mps_server(&self) -> bool {
        self.name.as_deref() == Some("nvidia-cuda-mps-server")
    }
}

/// The program, and for Python also its script or module. Other arguments may hold secrets.
pub fn name_in(command: &[u8]) -> Option<String> {
    let command = String::from_utf8_lossy(command);
    let mut words = command.split('\0').filter(|word| !word.is_empty());
    let last_part = |word: &str| {
        word.rsplit('/')
            .next()
            .unwrap_or(word)
            .chars()
            .take(80)
            .collect::<String>()
    };
    // Some programs rewrite their arguments as one text.
    let program = last_part(words.next()?.split(" -").next()?);
    if program.starts_with("python") {
        while let Some(word) = words.next().filter(|word| *word != "-c") {
            match word {
                "-W" | "-X" => drop(words.next()),
                option if option.starts_with('-') => {}
                script => return Some(format!("{program} {}", last_part(script))),
            }
        }
    }
    Some(program).filter(|program| !program.is_empty())
}

impl Environment {
    fn parse(bytes: &[u8]) -> Self {
        let value = |name: &str| {
            let mut entries = bytes.split(|&byte| byte == 0);
            let value = entries
                .find_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
            Some(String::from_utf8_lossy(value).into_owned()).filter(|value| !value.is_empty())
        };
        let [cap, priority, memory_limit, partition, pipe_directory] = MPS_VARIABLES.map(value);
        Self {
            cap: cap.and_then(|cap| parse_cap(&cap).ok()),
            priority,
            memory_limit,
            // It is written `GPU-…/id`, and ids may hold slashes.
            partition: partition
                .map(|text| text.split_once('/').map_or(&*text, |(_, id)| id).to_owned()),
            pipe_directory: pipe_directory.map(PathBuf::from),
            rank: RANK_VARIABLES
                .into_iter()
                .find_map(|name| value(name)?.parse().ok()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_say_what_runs_and_leave_out_arguments() {
        for (command, name) in [
            (
                "/usr/bin/python3\0-u\0-W\0ignore\0/work/train.py\0--token\0secret",
                "python3 train.py",
            ),
            ("python\0-m\0serve.api\0", "python serve.api"),
            ("python\0-c\0print('secret')\0", "python"),
            ("/opt/a b/browser --type=gpu --dir=/tmp/x", "browser"),
        ] {
            assert_eq!(name_in(command.as_bytes()).as_deref(), Some(name));
        }
        assert_eq!(name_in(b""), None);
    }

    #[test]
    fn a_name_with_brackets_does_not_shift_the_start_time() {
        assert_eq!(
            start_in(b"7 (a) b (c) S 1 7 7 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 4242 9 9"),
            Some(4242)
        );
    }
}
