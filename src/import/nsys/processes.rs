//! The traced processes, and the names of all processes on the machine.

use rustc_hash::FxHashMap;

use super::capture::Capture;
use super::records::{GlobalId, ListedProcess, StringId, name_in};
use crate::model::ProcessInfo;
use crate::model::SourceProcessId;

#[derive(Default)]
pub struct Processes {
    /// Indexes into the source's processes. `None` stands for the events that name no process.
    traced: FxHashMap<Option<GlobalId>, SourceProcessId>,
    listed_names: FxHashMap<u32, String>,
    main_thread_names: FxHashMap<u32, String>,
    ranks: FxHashMap<u32, u32>,
}

impl Processes {
    /// Old exports have no process table, but a main thread bears its process's name.
    pub fn name_of(&self, pid: u32) -> Option<&String> {
        self.listed_names
            .get(&pid)
            .or(self.main_thread_names.get(&pid))
    }
}

impl Capture<'_> {
    pub fn add_listed_process(&mut self, process: ListedProcess) {
        self.clues.see_process(&process, self.strings);

        // The launched process may be listed as it was before it became the program.
        if let (Some(id), Some(name)) = (process.id, process.name)
            && name != "nsys-launcher"
        {
            self.processes
                .listed_names
                .insert(id.pid(), without_options(&name).to_owned());
        }
    }

    pub fn add_thread_name(&mut self, thread: GlobalId, name: StringId) {
        if thread.thread() == i64::from(thread.pid())
            && let Some(name) = name_in(self.strings, name)
        {
            self.processes
                .main_thread_names
                .insert(thread.pid(), without_options(name).to_owned());
        }
    }

    pub fn add_rank(&mut self, thread: GlobalId, rank: u32) {
        self.processes.ranks.insert(thread.pid(), rank);
    }

    /// The index of the process that an event belongs to.
    #[inline]
    pub(super) fn traced_process(&mut self, id: Option<GlobalId>) -> SourceProcessId {
        *self
            .processes
            .traced
            .entry(id.map(GlobalId::process))
            .or_insert_with(|| {
                let info = ProcessInfo {
                    pid: id.map(GlobalId::pid),
                    is_mixed: id.is_none(),
                    ..ProcessInfo::default()
                };
                self.builder.add_process(info)
            })
    }

    pub(super) fn describe_processes(&mut self) {
        for process in &mut self.builder.source.processes {
            if let Some(pid) = process.pid {
                process.name = self.processes.name_of(pid).cloned();
                process.rank = self.processes.ranks.get(&pid).copied();
            }
        }
    }
}

/// A program may make its whole command line its name, and options, settings and addresses can hold secrets.
fn without_options(name: &str) -> &str {
    for (position, _) in name.match_indices(' ') {
        let word = name[position + 1..].split(' ').next().unwrap_or_default();
        if word.starts_with('-') || word.contains('=') || word.contains("://") {
            return &name[..position];
        }
    }
    name
}
