//! What the user calls a lane in order to choose it, and what the figure then calls it.

use std::collections::BTreeMap;

use glob::{MatchOptions, Pattern};

use super::hosts::HostNames;
use super::options::{FigureChoices, Renaming};
use super::replacing::Replacements;
use crate::harmonize::{Gpu, Process, Timeline};
use crate::scene::lanes::{Content, Lane};

/// The name of every lane of kernels, whatever its stream.
pub const KERNELS: &str = "kernels";

const IN_ANY_CASE: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: false,
    require_literal_leading_dot: false,
};

pub struct Names<'a> {
    timeline: &'a Timeline,
    renamings: &'a [Renaming],
    pub hosts: HostNames,
    /// From the timeline's titles of GPUs and processes to the figure's.
    titles: Replacements,
}

impl<'a> Names<'a> {
    pub fn new(timeline: &'a Timeline, choices: &'a FigureChoices) -> Self {
        let mut names = Self {
            timeline,
            renamings: &choices.renamings,
            hosts: HostNames::new(timeline, choices.shows_hosts),
            titles: Replacements::new(BTreeMap::new()),
        };

        let mut titles = BTreeMap::new();
        for gpu in &timeline.gpus {
            titles.insert(gpu.title.clone(), names.gpu_title(gpu));
            for process in &gpu.processes {
                titles.insert(process.title.clone(), names.process_title(process));
            }
        }
        titles.retain(|old, new| old != new);
        names.titles = Replacements::new(titles);
        names
    }

    /// The text with its GPUs and processes called as in the figure's labels.
    pub fn in_text(&self, text: &str) -> String {
        self.titles.apply(text)
    }

    /// The lane's label before any renaming.
    pub fn usual_title(&self, lane: &Lane) -> String {
        match (lane.content, self.process_of(lane)) {
            (Content::Gpu, _) => self.hosts.gpu_title(&self.timeline.gpus[lane.gpu]),
            (Content::Process, Some(process)) => self.hosts.process_title(self.timeline, process),
            // A figure cannot be unfolded, so it names only the counter that it shows.
            (Content::Counters(Some(shown)), _) => self.timeline.counter(shown).info.name.clone(),
            _ => lane.title.clone(),
        }
    }

    pub fn title(&self, lane: &Lane) -> String {
        match (lane.content, self.process_of(lane)) {
            (Content::Gpu, _) => self.gpu_title(&self.timeline.gpus[lane.gpu]),
            (Content::Process, Some(process)) => self.process_title(process),
            _ => match self.new_name(|old| self.names_lane(old, lane)) {
                Some(new) => new,
                // The title of a pinned lane says whose it is.
                None if lane.is_pinned => self.in_text(&self.usual_title(lane)),
                None => self.usual_title(lane),
            },
        }
    }

    pub fn gpu_title(&self, gpu: &Gpu) -> String {
        let title = self.hosts.gpu_title(gpu);

        if let Some(new) = self.new_name(|old| fits(old, &title) || fits(old, &gpu.title)) {
            return new;
        }
        let of_run = self.new_name(|old| self.names_run(old, gpu));
        match (of_run, title.rsplit_once(" · ")) {
            (Some(run), Some((_, own))) if self.has_company_in_run(gpu) => format!("{run} · {own}"),
            (Some(run), _) => run,
            (None, _) => title,
        }
    }

    fn has_company_in_run(&self, gpu: &Gpu) -> bool {
        let gpus = self.timeline.gpus.iter();
        gpus.filter(|other| other.run == gpu.run).count() > 1
    }

    pub fn process_title(&self, process: &Process) -> String {
        let renamed = self.new_name_of(process);
        renamed.unwrap_or_else(|| self.hosts.process_title(self.timeline, process))
    }

    pub fn new_name_of(&self, process: &Process) -> Option<String> {
        self.new_name(|old| self.names_process(old, process))
    }

    /// The last renaming holds, so that one can follow another that has a wildcard.
    fn new_name(&self, is_meant: impl Fn(&str) -> bool) -> Option<String> {
        let renaming = self.renamings.iter().rfind(|it| is_meant(&it.old))?;
        Some(renaming.new.clone())
    }

    /// Whether `given` is a name of the lane itself, alone or as in `train.py/Stream 7`.
    pub fn names_lane(&self, given: &str, lane: &Lane) -> bool {
        if self.is_own_name(given, lane) {
            return true;
        }

        // Either half may have slashes of its own.
        given.match_indices('/').any(|(slash, _)| {
            self.names_heading_above(&given[..slash], lane)
                && self.is_own_name(&given[slash + 1..], lane)
        })
    }

    /// Whether `given` is a name of the lane's process or GPU.
    pub fn names_heading_above(&self, given: &str, lane: &Lane) -> bool {
        // These stand above all GPUs.
        if matches!(lane.content, Content::Notes | Content::Ranks(_)) {
            return false;
        }

        let process = self.process_of(lane);
        self.names_gpu(given, &self.timeline.gpus[lane.gpu])
            || process.is_some_and(|process| self.names_process(given, process))
    }

    fn is_own_name(&self, given: &str, lane: &Lane) -> bool {
        match (lane.content, self.process_of(lane)) {
            (Content::Gpu, _) => self.names_gpu(given, &self.timeline.gpus[lane.gpu]),
            (Content::Process, Some(process)) => self.names_process(given, process),
            (Content::Track(track), _) if given.eq_ignore_ascii_case(KERNELS) => {
                self.timeline.track(track).is_work()
            }
            _ => {
                let title = self.usual_title(lane);
                let unpinned = title.rsplit_once(" · ").filter(|_| lane.is_pinned);
                fits(given, &title) || unpinned.is_some_and(|(_, own)| fits(given, own))
            }
        }
    }

    fn names_gpu(&self, given: &str, gpu: &Gpu) -> bool {
        fits(given, &self.hosts.gpu_title(gpu))
            || fits(given, &gpu.title)
            || self.names_run(given, gpu)
    }

    fn names_run(&self, given: &str, gpu: &Gpu) -> bool {
        let run = self.timeline.runs.get(gpu.run);
        run.is_some_and(|name| fits(given, name))
    }

    fn names_process(&self, given: &str, process: &Process) -> bool {
        fits(given, &self.hosts.process_title(self.timeline, process))
            || process.short_name().is_some_and(|name| fits(given, name))
            || process.pid.is_some_and(|pid| given.parse() == Ok(pid))
    }

    fn process_of(&self, lane: &Lane) -> Option<&'a Process> {
        Some(&self.timeline.gpus[lane.gpu].processes[lane.process?])
    }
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
