//! What is listed about streams and contexts: their priorities, and the SMs of green contexts.

use rustc_hash::FxHashMap;

use super::records::CaptureSetup;
use crate::model::{Source, TrackKind};

/// The ids of streams and contexts count within one process.
#[derive(PartialEq, Eq, Hash)]
struct IdInProcess {
    pid: Option<u32>,
    id: Option<i64>,
}

#[derive(Default)]
pub struct StreamDetails {
    priority_by_stream: FxHashMap<IdInProcess, i32>,
    sms_by_green_context: FxHashMap<IdInProcess, u32>,
}

impl StreamDetails {
    pub fn new(setup: &CaptureSetup) -> Self {
        let mut details = Self::default();

        for stream in &setup.streams {
            if let Some(priority) = stream.priority {
                let key = IdInProcess {
                    pid: stream.pid,
                    id: stream.id,
                };
                details.priority_by_stream.insert(key, priority as i32);
            }
        }

        for context in &setup.contexts {
            if context.is_green
                && let Some(sm_count @ 1..) = context.sm_count
            {
                let key = IdInProcess {
                    pid: context.pid,
                    id: context.id,
                };
                details.sms_by_green_context.insert(key, sm_count);
            }
        }
        details
    }

    /// Gives each track of kernels its priority and its green context's SMs.
    pub fn describe_tracks(&self, source: &mut Source) {
        for track in &mut source.tracks {
            let (TrackKind::Work(stream), Some(process)) = (track.key.kind, track.key.process)
            else {
                continue;
            };

            let pid = source.processes[process].pid;
            let key = |id| IdInProcess { pid, id: Some(id) };
            let context = stream.green_context.unwrap_or(stream.context);
            track.priority = self.priority_by_stream.get(&key(stream.id)).copied();
            track.green_sms = self.sms_by_green_context.get(&key(context)).copied();
        }
    }
}
