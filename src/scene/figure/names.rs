//! What a figure calls its lanes, processes and GPUs, in labels and within sentences.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::hosts::HostNames;
use super::matching::Matcher;
use super::options::{FigureChoices, LaneSelector, Renaming};
use super::replacing::Replacements;
use crate::harmonize::{Gpu, GpuId, Process, Timeline};
use crate::scene::lanes::Lane;
use crate::text::SEPARATOR;

pub struct Names<'a> {
    timeline: &'a Timeline,
    renamings: &'a [Renaming],
    pub hosts: HostNames,
    /// From the timeline's titles of GPUs and processes to the figure's.
    titles: Replacements<NameByGpu>,
}

/// What one title becomes. A process may have been renamed on only one of its GPUs.
#[derive(Default)]
pub struct NameByGpu(BTreeMap<GpuId, String>);

impl NameByGpu {
    pub fn insert(&mut self, gpu: GpuId, name: String) {
        self.0.insert(gpu, name);
    }

    /// Its names on these GPUs, as in `A / B`. If it is on none of them, it has all its names.
    pub fn on(&self, gpus: &[GpuId]) -> String {
        let mut names: IndexSet<&String> = gpus.iter().filter_map(|gpu| self.0.get(gpu)).collect();
        if names.is_empty() {
            names.extend(self.0.values());
        }

        let names: Vec<&str> = names.into_iter().map(String::as_str).collect();
        names.join(" / ")
    }
}

impl<'a> Names<'a> {
    pub fn new(timeline: &'a Timeline, choices: &'a FigureChoices) -> Self {
        let mut names = Self {
            timeline,
            renamings: &choices.renamings,
            hosts: HostNames::new(timeline, choices.shows_hosts),
            titles: Replacements::new(BTreeMap::new()),
        };
        names.titles = Replacements::new(names.new_titles());
        names
    }

    fn new_titles(&self) -> BTreeMap<String, NameByGpu> {
        let mut titles = BTreeMap::<String, NameByGpu>::new();

        for (id, gpu) in self.timeline.gpus.iter_enumerated() {
            let mut add = |old: String, new| titles.entry(old).or_default().insert(id, new);
            let gpu_title = self.gpu_title(gpu);

            for process in &gpu.processes {
                let title = self.process_title(gpu, process);
                let with_gpu = self.timeline.title_of(gpu, process);
                if with_gpu != process.title {
                    add(with_gpu, format!("{title}, {gpu_title}"));
                }
                add(process.title.clone(), title);
            }
            add(gpu.title.clone(), gpu_title);
        }
        titles
    }

    pub fn matcher(&self) -> Matcher<'_> {
        Matcher::new(self.timeline, &self.hosts)
    }

    /// A text about these GPUs, with its GPUs and processes called as in the figure's labels.
    pub fn in_text(&self, text: &str, gpus: &[GpuId]) -> String {
        self.titles.apply(text, |name| name.on(gpus))
    }

    pub fn title(&self, lane: &Lane) -> String {
        let matcher = self.matcher();
        let (gpu, process) = matcher.owners_of(lane);

        let owner_title = || match process {
            Some(process) => self.process_title(gpu, process),
            None => self.gpu_title(gpu),
        };
        if lane.is_heading() {
            return owner_title();
        }
        if let Some(new) = self.new_name(|old| matcher.selects_lane(old, lane)) {
            return new;
        }

        // A lane that is pinned away from its heading says whose it is.
        let name = matcher.name_of(lane);
        match lane.title_in_place {
            Some(_) => [owner_title(), name].join(SEPARATOR),
            None => name,
        }
    }

    pub fn gpu_title(&self, gpu: &Gpu) -> String {
        let matcher = self.matcher();
        if let Some(new) = self.new_name(|old| matcher.selects_gpu(old, gpu)) {
            return new;
        }

        let mut title = self.hosts.gpu_title(gpu);
        match self.new_name(|old| matcher.selects_run_of(old, gpu)) {
            Some(run) if self.is_alone_in_run(gpu) => return run,
            Some(run) => title.run = Some(run),
            None => {}
        }
        title.text()
    }

    fn is_alone_in_run(&self, gpu: &Gpu) -> bool {
        let gpus = self.timeline.gpus.iter();
        gpus.filter(|other| other.run == gpu.run).count() == 1
    }

    pub fn process_title(&self, gpu: &Gpu, process: &Process) -> String {
        let renamed = self.new_name_of(gpu, process);
        renamed.unwrap_or_else(|| self.matcher().name_of_process(process))
    }

    pub fn new_name_of(&self, gpu: &Gpu, process: &Process) -> Option<String> {
        self.new_name(|old| self.matcher().selects_process(old, gpu, process))
    }

    /// The last renaming holds, so that one can follow another that has a wildcard.
    fn new_name(&self, is_meant: impl Fn(&LaneSelector) -> bool) -> Option<String> {
        let renaming = self.renamings.iter().rfind(|it| is_meant(&it.old))?;
        Some(renaming.new.clone())
    }
}
