//! No record says who used MPS. What hints at it is the process list, one variable, and the SMs that a process sees.
//!
//! This is the only code that looks into environments and command lines, and it keeps nothing but that variable.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::capture::Capture;
use super::records::{ListedProcess, Strings};
use crate::import::stamp::pattern;
use crate::model::{MPS_PROCESS_NAME, MpsClues};

const CAP_ENTRY: &str = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=";

static CAP_IN_COMMAND: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r#"\b{CAP_ENTRY}["']?([0-9]+(?:\.[0-9]+)?)?"#)));

#[derive(Default)]
pub struct Clues {
    mps_processes: usize,
    command_caps: Vec<f64>,
    /// One value that a script computes makes the others no guide.
    has_computed_cap: bool,
    /// By pid, for each process whose environment is in the file.
    own_caps: BTreeMap<u32, Option<f64>>,
}

impl Clues {
    pub fn see_process(&mut self, process: &ListedProcess, strings: &Strings) {
        if process
            .name
            .as_ref()
            .is_some_and(|name| name.starts_with(MPS_PROCESS_NAME))
        {
            self.mps_processes += 1;
        }

        let environment = process.environment.and_then(|id| strings.get(&id));
        if let (Some(id), Some(environment)) = (process.id, environment) {
            self.own_caps
                .insert(id.pid(), cap_in_environment(environment));
        }
    }
}

impl Capture<'_> {
    /// Takes a part of the traced command, or of the environment that nsys gave it.
    pub fn add_launch_text(&mut self, text: &str) {
        for found in CAP_IN_COMMAND.captures_iter(text) {
            match found.get(1).and_then(|value| value.as_str().parse().ok()) {
                Some(cap) => self.clues.command_caps.push(cap),
                None => self.clues.has_computed_cap = true,
            }
        }
    }

    pub(super) fn add_mps_clues(&mut self) {
        let clues = std::mem::take(&mut self.clues);
        let source = &mut self.builder.source;
        let traced_pids: BTreeSet<u32> = source
            .processes
            .iter()
            .filter_map(|process| process.pid)
            .collect();

        let mut cap_values = if clues.has_computed_cap {
            Vec::new()
        } else {
            clues.command_caps
        };
        cap_values.retain(|&cap| is_cap(cap));
        cap_values.sort_by(f64::total_cmp);
        cap_values.dedup();

        let mut own_caps = clues.own_caps;
        own_caps.retain(|pid, _| traced_pids.contains(pid));
        // Environments without any cap may be from before the command set one, and then the command is the better guide.
        if own_caps.values().all(Option::is_none) {
            own_caps.clear();
        }

        let mut reduced_sms = std::mem::take(&mut self.devices.reduced_sms);
        reduced_sms.retain(|pid, _| traced_pids.contains(pid));

        source.mps_clues = MpsClues {
            mps_processes: clues.mps_processes,
            cap_values,
            own_caps,
            reduced_sms,
            alarming_lines: 0,
        };
    }
}

/// Its entries end with a zero byte, as in `/proc/PID/environ`.
fn cap_in_environment(environment: &str) -> Option<f64> {
    let value = environment
        .split('\0')
        .find_map(|entry| entry.strip_prefix(CAP_ENTRY))?;
    value.trim().parse().ok().filter(|&cap| is_cap(cap))
}

fn is_cap(percent: f64) -> bool {
    percent > 0.0 && percent <= 100.0
}
