//! Context switches from `--gpuctxsw`, paired into the stretches in which each context held the GPU.

use super::{Reader, pid_of};
use crate::import::Cause;
use crate::model::{Detail, EventKind, EventType, Span, TrackKey, TrackKind, WarningKind};

pub const SWITCHES: &str = "GPU_CONTEXT_SWITCH_EVENTS";
const SAVE_END: i64 = 7;
const RESTORE_START: i64 = 8;

impl Reader<'_> {
    pub(super) fn read_switches(&mut self) -> Result<(), Cause> {
        let mut switches = Vec::new();
        let columns = ["tag", "gpuId", "globalPid", "contextId", "timestamp", "seqNo"];
        self.db.scan(SWITCHES, columns, |[tag, gpu, global_pid, context, time, sequence]| {
            if let (Some(tag @ (SAVE_END | RESTORE_START)), Some(time)) = (tag.int(), time.int()) {
                let holder = (gpu.small().unwrap_or(0), global_pid.int().map_or(0, pid_of), context.int().unwrap_or(0));
                switches.push((holder, time, sequence.int(), tag));
            }
        })?;
        switches.sort_unstable();
        let mut paired = 0;
        for pair in switches.windows(2) {
            let [(holder, start, _, RESTORE_START), (next_holder, end, _, SAVE_END)] = *pair else { continue };
            if holder == next_holder {
                self.add_residency(holder, Span::new(start, end));
                paired += 2;
            }
        }
        self.builder.source.warnings.add_many(WarningKind::NotDrawn, switches.len() as u64 - paired, || {
            "Context switches whose counterpart lies outside the capture are left out".into()
        });
        Ok(())
    }

    fn add_residency(&mut self, (gpu, pid, context): (u32, u32, i64), span: Span) {
        let gpu = Some(self.devices.with_id(gpu, self.builder));
        let track = self.builder.track(TrackKey { kind: TrackKind::Residency { pid, context }, process: None, gpu });
        let name = self.builder.source.names.intern(&format!("context {context}"));
        let type_id = self.builder.event_type(EventType { kind: EventKind::Residency, name, detail: Detail::None });
        self.builder.add_event(track, span, type_id, 0);
    }
}
