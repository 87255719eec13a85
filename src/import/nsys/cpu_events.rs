//! CUDA calls, NVTX ranges and MPI calls.

use super::{Reader, thread_of};
use crate::import::Cause;
use crate::import::sqlite::Value;
use crate::model::{Detail, EventKind, EventType, NameId, RangeKind, Span, TrackKey, TrackKind, WarningKind};

pub const CALLS: &str = "CUPTI_ACTIVITY_KIND_RUNTIME";
pub const NVTX: &str = "NVTX_EVENTS";
const MPI: [&str; 4] = ["MPI_P2P_EVENTS", "MPI_COLLECTIVES_EVENTS", "MPI_START_WAIT_EVENTS", "MPI_OTHER_EVENTS"];

const BACKTRACE_CLASS: i64 = 67;

/// NVTX event types. The others name threads, domains and the like.
const NVTX_MARKS: [i64; 2] = [34, 65];
const NVTX_RANGES: [i64; 4] = [59, 60, 70, 71];

impl Reader<'_> {
    pub(super) fn read_cpu_events(&mut self) -> Result<(), Cause> {
        let db = self.db;
        db.scan(
            CALLS,
            ["start", "end", "globalTid", "nameId", "correlationId", "eventClass"],
            |[start, end, thread, name, correlation, class]| {
                if class.int() == Some(BACKTRACE_CLASS) {
                    self.builder.warn(WarningKind::NotDrawn, || {
                        "CUDA backtraces, which repeat their calls, are not drawn".into()
                    });
                } else if let Some(span) = self.span(start, end) {
                    let event_type =
                        EventType { kind: EventKind::Call, name: self.name(name.int(), false), detail: Detail::None };
                    self.add_cpu_event(
                        thread,
                        |thread| TrackKind::Calls { thread },
                        span,
                        event_type,
                        correlation.int(),
                    );
                }
            },
        )?;
        db.scan(
            NVTX,
            ["start", "end", "globalTid", "eventType", "text", "textId"],
            |[start, end, thread, kind, text, text_id]| {
                let is_mark = kind.int().is_some_and(|kind| NVTX_MARKS.contains(&kind));
                if is_mark || kind.int().is_some_and(|kind| NVTX_RANGES.contains(&kind)) {
                    let name = match text.text() {
                        Some(text) => self.builder.source.names.intern(&text),
                        None => self.name(text_id.int(), false),
                    };
                    // Older exports have MPI calls as NVTX ranges.
                    let is_mpi = self.builder.source.names.full(name).starts_with("MPI_");
                    let kind = if is_mpi { RangeKind::Mpi } else { RangeKind::Nvtx };
                    self.add_range(kind, [start, if is_mark { start } else { end }, thread], name, Detail::None);
                }
            },
        )?;
        for table in MPI {
            db.scan(table, ["start", "end", "globalTid", "textId", "size"], |[place @ .., text_id, size]| {
                let detail = size.int().and_then(|bytes| bytes.try_into().ok()).map_or(Detail::None, Detail::Bytes);
                let name = self.name(text_id.int(), false);
                self.add_range(RangeKind::Mpi, place, name, detail);
            })?;
        }
        Ok(())
    }

    fn add_range(&mut self, kind: RangeKind, [start, end, thread]: [Value; 3], name: NameId, detail: Detail) {
        if end.int().is_none() {
            self.builder
                .warn(WarningKind::Unfinished, || "Ranges that never ended are drawn as ticks at their start".into());
        }
        if let Some(span) = self.span(start, if end.int().is_some() { end } else { start }) {
            let event_type = EventType { kind: EventKind::Range, name, detail };
            self.add_cpu_event(thread, |thread| TrackKind::Ranges { kind, thread }, span, event_type, None);
        }
    }

    fn add_cpu_event(
        &mut self,
        thread: Value,
        lane: impl Fn(i64) -> TrackKind,
        span: Span,
        event_type: EventType,
        correlation: Option<i64>,
    ) {
        let key = TrackKey {
            kind: lane(thread.int().map_or(0, thread_of)),
            process: Some(self.process(thread.int())),
            gpu: None,
        };
        let (track, type_id) = (self.builder.track(key), self.builder.event_type(event_type));
        self.builder.add_event(track, span, type_id, correlation.unwrap_or(0) as u32);
    }
}
