//! Tells which lanes, processes and GPUs the user means.

use glob::{MatchOptions, Pattern};

use super::hosts::HostNames;
use super::options::LaneSelector;
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::LaneKey;
use crate::scene::lanes::{Content, Lane, gpu_heading_key};

/// The name of every lane of kernels, whatever its stream.
const KERNELS: &str = "kernels";

const IN_ANY_CASE: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: false,
    require_literal_leading_dot: false,
};

pub struct Matcher<'a> {
    timeline: &'a Timeline,
    hosts: &'a HostNames,
}

impl<'a> Matcher<'a> {
    pub fn new(timeline: &'a Timeline, hosts: &'a HostNames) -> Self {
        Self { timeline, hosts }
    }

    /// The label that the lane has in its place, before any renaming.
    pub fn name_of(&self, lane: &Lane) -> String {
        match (lane.content, self.owners_of(lane)) {
            (Content::Gpu, (gpu, _)) => self.hosts.gpu_title(gpu).text(),
            (Content::Process, (_, Some(process))) => self.name_of_process(process),
            // A figure cannot be unfolded, so it names only the counter that it shows.
            (Content::Counters(Some(shown)), _) => self.timeline.counter(shown).info.name.clone(),
            _ => lane.title_in_place.as_ref().unwrap_or(&lane.title).clone(),
        }
    }

    pub fn name_of_process(&self, process: &Process) -> String {
        self.hosts.process_title(self.timeline, process)
    }

    /// Whether the lane itself is meant.
    pub fn selects_lane(&self, selector: &LaneSelector, lane: &Lane) -> bool {
        match selector {
            LaneSelector::Name(given) => self.names_lane(given, lane),
            LaneSelector::Keys(keys) => keys.contains(&lane.key),
        }
    }

    /// Whether the lane's process or GPU is meant.
    pub fn selects_owner(&self, selector: &LaneSelector, lane: &Lane) -> bool {
        if stands_above_all_gpus(lane) {
            return false;
        }

        let (gpu, process) = self.owners_of(lane);
        self.selects_gpu(selector, gpu)
            || self.selects_run_of(selector, gpu)
            || process.is_some_and(|process| self.selects_process(selector, gpu, process))
    }

    pub fn selects_gpu(&self, selector: &LaneSelector, gpu: &Gpu) -> bool {
        match selector {
            LaneSelector::Name(given) => self.names_gpu(given, gpu),
            LaneSelector::Keys(keys) => keys.contains(&gpu_heading_key(gpu)),
        }
    }

    pub fn selects_run_of(&self, selector: &LaneSelector, gpu: &Gpu) -> bool {
        matches!(selector, LaneSelector::Name(given) if self.names_run_of(given, gpu))
    }

    pub fn selects_process(&self, selector: &LaneSelector, gpu: &Gpu, process: &Process) -> bool {
        match selector {
            LaneSelector::Name(given) => self.names_process(given, gpu, process),
            LaneSelector::Keys(keys) => keys.contains(&LaneKey::Process(gpu.key(), process.key)),
        }
    }

    fn names_lane(&self, given: &str, lane: &Lane) -> bool {
        let (gpu, process) = self.owners_of(lane);
        let is_owner = |name: &str| {
            let is_process = process.is_some_and(|it| self.names_process(name, gpu, it));
            !stands_above_all_gpus(lane) && (is_process || self.names_gpu_or_run(name, gpu))
        };

        match (lane.content, process) {
            (Content::Gpu, _) => self.names_gpu_or_run(given, gpu),
            (Content::Process, Some(process)) => self.names_process(given, gpu, process),
            _ => fits_path(given, is_owner, |name| self.is_own_name(name, lane)),
        }
    }

    fn is_own_name(&self, given: &str, lane: &Lane) -> bool {
        match lane.content {
            Content::Track(track) if given.eq_ignore_ascii_case(KERNELS) => {
                self.timeline.track(track).is_work()
            }
            _ => fits(given, &self.name_of(lane)),
        }
    }

    fn names_process(&self, given: &str, gpu: &Gpu, process: &Process) -> bool {
        let is_own = |name: &str| {
            fits(name, &self.name_of_process(process))
                || process.short_name().is_some_and(|short| fits(name, short))
                || process.pid.is_some_and(|pid| name.parse() == Ok(pid))
        };
        fits_path(given, |name| self.names_gpu_or_run(name, gpu), is_own)
    }

    fn names_gpu_or_run(&self, given: &str, gpu: &Gpu) -> bool {
        self.names_gpu(given, gpu) || self.names_run_of(given, gpu)
    }

    fn names_gpu(&self, given: &str, gpu: &Gpu) -> bool {
        fits(given, &self.hosts.gpu_title(gpu).text()) || fits(given, &gpu.title)
    }

    fn names_run_of(&self, given: &str, gpu: &Gpu) -> bool {
        let run = self.timeline.runs.get(gpu.run);
        run.is_some_and(|name| fits(given, name))
    }

    pub fn owners_of(&self, lane: &Lane) -> (&'a Gpu, Option<&'a Process>) {
        let gpu = &self.timeline.gpus[lane.gpu];
        (gpu, lane.process.map(|process| &gpu.processes[process]))
    }
}

pub fn means_all_kernels(selector: &LaneSelector) -> bool {
    matches!(selector, LaneSelector::Name(given) if given.eq_ignore_ascii_case(KERNELS))
}

fn stands_above_all_gpus(lane: &Lane) -> bool {
    matches!(lane.content, Content::Notes | Content::Ranks(_))
}

/// Whether `given` is a thing's own name, alone or after its owner's as in `train.py/Stream 7`.
fn fits_path(given: &str, is_owner: impl Fn(&str) -> bool, is_own: impl Fn(&str) -> bool) -> bool {
    // Either half may have slashes of its own.
    let mut slashes = given.match_indices('/');
    is_own(given)
        || slashes.any(|(slash, _)| is_own(&given[slash + 1..]) && is_owner(&given[..slash]))
}

/// Only `*` is a wildcard, since names have brackets and question marks of their own.
fn fits(given: &str, name: &str) -> bool {
    if !given.contains('*') {
        return given.eq_ignore_ascii_case(name);
    }

    let literal_parts: Vec<String> = given.split('*').map(Pattern::escape).collect();
    let pattern = Pattern::new(&literal_parts.join("*"));
    pattern.is_ok_and(|pattern| pattern.matches_with(name, IN_ANY_CASE))
}
