//! Keeps the names of hosts out of a figure, which is often published.

use std::collections::{BTreeMap, BTreeSet};

use super::replacing::Replacements;
use crate::harmonize::{Gpu, Process, Timeline};

pub struct HostNames {
    /// Empty if the user wants them shown.
    hidden: BTreeSet<String>,
    aliases: Replacements,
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
        self.aliases.apply(text)
    }

    /// Where there is one host, it tells no GPU from another.
    pub fn gpu_title(&self, gpu: &Gpu) -> String {
        if self.hidden.len() == 1
            && let Some(host) = self.hidden.first()
            && let Some(title) = gpu.title.strip_suffix(&format!(" on {host}"))
        {
            return self.numbered_in(title);
        }
        self.numbered_in(&gpu.title)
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

    /// A subtitle such as `A100 · 108 SMs · node01` without its host.
    pub fn subtitle(&self, subtitle: &str) -> String {
        let mut parts: Vec<&str> = subtitle.split(" · ").collect();
        parts.retain(|part| !self.hidden.contains(*part));
        self.numbered_in(&parts.join(" · "))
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
