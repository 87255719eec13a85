//! Pairs the context switches of `--gpuctxsw` into the turns in which each context held the GPU.
//!
//! A turn lasts from when the GPU starts to restore a context until it has saved it again.
//!
//! ```text
//! context A   restore start [=========] save end             restore start [=====
//! context B                   restore start [=========] save end
//! ```

use super::gpu_lookup::GpuLookup;
use super::processes::ProcessLookup;
use super::records::{ContextSwitch, GlobalId};
use crate::import::profiler_warning::ProfilerWarning;
use crate::model::{
    Detail, EventKind, EventType, HIDDEN_PID, Ns, SourceBuilder, Span, TrackKey, TrackKind,
};

const SAVE_END_TAG: i64 = 7;
const RESTORE_START_TAG: i64 = 8;

#[derive(Default)]
pub struct ContextSwitches {
    edges: Vec<TurnEdge>,
}

/// The start or the end of a turn. The order of the fields sorts each context's edges by time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TurnEdge {
    context: SwitchedContext,
    time: Ns,
    sequence: Option<i64>,
    is_start: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SwitchedContext {
    gpu_id: u32,
    pid: u32,
    id: i64,
}

impl ContextSwitches {
    pub fn add(&mut self, switch: &ContextSwitch) {
        let is_start = match switch.tag {
            Some(RESTORE_START_TAG) => true,
            Some(SAVE_END_TAG) => false,
            _ => return,
        };
        let Some(time) = switch.time else {
            return;
        };

        self.edges.push(TurnEdge {
            context: SwitchedContext {
                gpu_id: switch.gpu_id.unwrap_or(0),
                pid: switch.process.map_or(HIDDEN_PID, GlobalId::pid),
                id: switch.context.unwrap_or(0),
            },
            time,
            sequence: switch.sequence,
            is_start,
        });
    }

    pub fn add_turns(
        mut self,
        gpus: &mut GpuLookup,
        processes: &ProcessLookup,
        builder: &mut SourceBuilder,
    ) {
        self.edges.sort_unstable();

        let mut unpaired = self.edges.len() as u64;
        for [first, second] in self.edges.array_windows() {
            if first.context == second.context && first.is_start && !second.is_start {
                let span = Span::new(first.time, second.time);
                add_turn(first.context, span, gpus, builder);
                name_process(first.context.pid, processes, builder);
                unpaired -= 2;
            }
        }

        let warnings = &mut builder.source.warnings;
        warnings.warn_many(ProfilerWarning::UnpairedContextSwitch, unpaired);
    }
}

fn add_turn(
    context: SwitchedContext,
    span: Span,
    gpus: &mut GpuLookup,
    builder: &mut SourceBuilder,
) {
    let gpu = gpus.with_id(context.gpu_id, builder);
    let track = builder.track(TrackKey {
        kind: TrackKind::Turns {
            pid: context.pid,
            context: context.id,
        },
        process: None,
        gpu: Some(gpu),
    });

    let name = format!("context {}", context.id);
    let name = builder.source.names.intern(&name);
    let type_id = builder.event_type(EventType {
        kind: EventKind::Turn,
        name,
        detail: Detail::None,
    });
    builder.add_event(track, span, type_id, 0);
}

/// A process with turns need not be traced, so its name is kept apart from the source's processes.
fn name_process(pid: u32, processes: &ProcessLookup, builder: &mut SourceBuilder) {
    if pid != HIDDEN_PID
        && let Some(name) = processes.name_of(pid)
    {
        let names = &mut builder.source.metadata.holder_names;
        names.entry(pid).or_insert_with(|| name.clone());
    }
}
