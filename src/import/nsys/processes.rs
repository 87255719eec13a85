//! The traced processes, and the names of all processes on the machine.

use rustc_hash::FxHashMap;

use super::records::{GlobalId, ListedProcess};
use crate::model::{ProcessInfo, Source, SourceBuilder, SourceProcessId};

/// The launched process may be listed as it was before it became the program.
const LAUNCHER_NAME: &str = "nsys-launcher";

#[derive(Default)]
pub struct ProcessLookup {
    /// `None` stands for the events that name no process.
    traced: FxHashMap<Option<GlobalId>, SourceProcessId>,
    listed_name_by_pid: FxHashMap<u32, String>,
    main_thread_name_by_pid: FxHashMap<u32, String>,
    rank_by_pid: FxHashMap<u32, u32>,
}

impl ProcessLookup {
    pub fn add_listed(&mut self, process: &ListedProcess) {
        if let Some(id) = process.id
            && let Some(name) = &process.name
            && name != LAUNCHER_NAME
        {
            let name = without_options(name).to_owned();
            self.listed_name_by_pid.insert(id.pid(), name);
        }
    }

    pub fn add_thread_name(&mut self, thread: GlobalId, name: &str) {
        let is_main_thread = thread.thread() == i64::from(thread.pid());
        if is_main_thread {
            let name = without_options(name).to_owned();
            self.main_thread_name_by_pid.insert(thread.pid(), name);
        }
    }

    /// Takes the MPI rank of the thread's process.
    pub fn add_rank(&mut self, thread: GlobalId, rank: u32) {
        self.rank_by_pid.insert(thread.pid(), rank);
    }

    /// The process of an event, by the id of its thread or process. A new one joins the source.
    #[inline]
    pub fn of_event(
        &mut self,
        id: Option<GlobalId>,
        builder: &mut SourceBuilder,
    ) -> SourceProcessId {
        let process = id.map(GlobalId::process);

        *self.traced.entry(process).or_insert_with(|| {
            builder.add_process(ProcessInfo {
                pid: process.map(GlobalId::pid),
                is_several_processes: process.is_none(),
                ..ProcessInfo::default()
            })
        })
    }

    /// Old exports have no process table, but a main thread bears its process's name.
    pub fn name_of(&self, pid: u32) -> Option<&String> {
        let listed = self.listed_name_by_pid.get(&pid);
        listed.or_else(|| self.main_thread_name_by_pid.get(&pid))
    }

    /// Gives each of the source's processes its name and rank.
    pub fn describe_processes(&self, source: &mut Source) {
        for process in &mut source.processes {
            if let Some(pid) = process.pid {
                process.name = self.name_of(pid).cloned();
                process.rank = self.rank_by_pid.get(&pid).copied();
            }
        }
    }
}

/// A program may make its whole command line its name. This cuts that at the first option, setting
/// or address, since those can hold secrets.
fn without_options(name: &str) -> &str {
    for (position, _) in name.match_indices(' ') {
        let word = name[position + 1..].split(' ').next().unwrap_or_default();
        if word.starts_with('-') || word.contains('=') || word.contains("://") {
            return &name[..position];
        }
    }
    name
}
