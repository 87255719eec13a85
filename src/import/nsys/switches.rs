//! Context switches from `--gpuctxsw`, paired into the turns in which each context held the GPU.

use super::capture::Capture;
use super::records::{GlobalId, Switch};
use crate::model::{Detail, EventKind, EventType, Ns, Span, TrackKey, TrackKind, WarningKind};

const SAVE_END: i64 = 7;
const RESTORE_START: i64 = 8;

#[derive(Default)]
pub struct Switches(Vec<Edge>);

/// The order of the fields sorts each context's switches by time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    holder: Holder,
    time: Ns,
    sequence: Option<i64>,
    is_start: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Holder {
    gpu_id: u32,
    pid: u32,
    context: i64,
}

impl Capture<'_> {
    pub fn add_switch(&mut self, switch: &Switch) {
        let (Some(tag @ (SAVE_END | RESTORE_START)), Some(time)) = (switch.tag, switch.time) else {
            return;
        };

        let holder = Holder {
            gpu_id: switch.gpu_id.unwrap_or(0),
            pid: switch.process.map_or(0, GlobalId::pid),
            context: switch.context.unwrap_or(0),
        };
        self.switches.0.push(Edge {
            holder,
            time,
            sequence: switch.sequence,
            is_start: tag == RESTORE_START,
        });
    }

    pub(super) fn add_turns(&mut self) {
        let mut edges = std::mem::take(&mut self.switches.0);
        edges.sort_unstable();

        let mut unpaired = edges.len() as u64;
        for [first, second] in edges.array_windows() {
            if first.holder == second.holder && first.is_start && !second.is_start {
                self.add_turn(first.holder, Span::new(first.time, second.time));
                unpaired -= 2;
            }
        }
        self.builder
            .source
            .warnings
            .add_many(WarningKind::NotDrawn, unpaired, || {
                "Context switches whose counterpart lies outside the capture are left out".into()
            });
    }

    fn add_turn(
        &mut self,
        Holder {
            gpu_id,
            pid,
            context,
        }: Holder,
        span: Span,
    ) {
        let gpu = Some(self.devices.with_id(gpu_id, self.builder));
        let track = self.builder.track(TrackKey {
            kind: TrackKind::Turns { pid, context },
            process: None,
            gpu,
        });
        let name = self
            .builder
            .source
            .names
            .intern(&format!("context {context}"));
        let type_id = self.builder.event_type(EventType {
            kind: EventKind::Turn,
            name,
            detail: Detail::None,
        });
        self.builder.add_event(track, span, type_id, 0);

        // Pid 0 stands for any other user's process.
        if pid != 0
            && let Some(name) = self.processes.name_of(pid)
        {
            self.builder
                .source
                .holder_names
                .entry(pid)
                .or_insert_with(|| name.clone());
        }
    }
}
