//! Keeps the names of hosts out of a figure, which is often published.

use std::collections::{BTreeMap, BTreeSet};

use super::replacing::Replacements;
use crate::harmonize::{Gpu, GpuTitle, Process, Timeline};

pub struct HostNames {
    /// Empty if the user wants them shown.
    hidden: BTreeSet<String>,
    aliases: Replacements<String>,
}

impl HostNames {
    pub fn new(timeline: &Timeline, are_shown: bool) -> Self {
        let hidden = if are_shown {
            BTreeSet::new()
        } else {
            hosts_of(timeline)
        };

        // A file is often named after its host without the domain.
        let mut aliases = BTreeMap::new();
        for (number, host) in (1..).zip(&hidden) {
            let first_part = host.split('.').next().unwrap_or(host);
            let is_address = first_part.chars().all(|letter| letter.is_ascii_digit());

            aliases.insert(host.clone(), format!("host-{number}"));
            if !is_address {
                aliases.insert(first_part.to_owned(), format!("host-{number}"));
            }
        }

        Self {
            hidden,
            aliases: Replacements::new(aliases),
        }
    }

    /// The text with `host-1` and so on for the hosts.
    pub fn numbered_in(&self, text: &str) -> String {
        self.aliases.apply(text, String::clone)
    }

    pub fn gpu_title(&self, gpu: &Gpu) -> GpuTitle {
        let GpuTitle { run, name, host } = &gpu.title_parts;
        // Where there is one host, it tells no GPU from another.
        let host = if self.hidden.len() == 1 {
            None
        } else {
            host.as_ref()
        };

        GpuTitle {
            run: run.as_ref().map(|run| self.numbered_in(run)),
            name: self.numbered_in(name),
            host: host.map(|host| self.numbered_in(host)),
        }
    }

    pub fn gpu_subtitle(&self, gpu: &Gpu) -> String {
        if self.hidden.is_empty() {
            gpu.description()
        } else {
            gpu.description_without_host()
        }
    }

    /// A program keeps its name, even if a host has the same.
    pub fn process_title(&self, timeline: &Timeline, process: &Process) -> String {
        let name = process.short_name().unwrap_or_default();
        let is_named_after_file = name == timeline.source(process.source()).file_name();

        match process.title.strip_prefix(name) {
            Some(rest) if !is_named_after_file => format!("{name}{}", self.numbered_in(rest)),
            _ => self.numbered_in(&process.title),
        }
    }
}

fn hosts_of(timeline: &Timeline) -> BTreeSet<String> {
    let mut hosts = BTreeSet::new();
    for placed in timeline.sources.values() {
        hosts.extend(placed.source.metadata.host.clone());
    }

    for gpu in &timeline.gpus {
        hosts.extend(gpu.host.clone());
        for worker in gpu.processes.iter().filter_map(|it| it.worker.as_ref()) {
            hosts.extend(worker.host.clone());
        }
    }
    hosts
}
