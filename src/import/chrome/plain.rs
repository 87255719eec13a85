//! Chrome traces of other tools, whose events become plain lanes by process and thread.

use rustc_hash::FxHashMap;

use super::event::{Event, integer};
use super::json::unescape;
use crate::model::{
    Detail, EventKind, EventType, NameId, Ns, ProcessInfo, RangeKind, SourceBuilder,
    SourceProcessId, Span, TrackKey, TrackKind, WarningKind, parse_scaled,
};

/// Pids and tids may be any text.
type Id = Box<[u8]>;

#[derive(Default)]
pub struct PlainLanes {
    processes: FxHashMap<Id, SourceProcessId>,
    threads: FxHashMap<(SourceProcessId, Id), i64>,
    /// By pid, and for a thread also tid.
    names: FxHashMap<(Id, Option<Id>), String>,
    /// The events that have begun, by process and thread or id.
    open: FxHashMap<(SourceProcessId, Vec<u8>), Vec<Begun>>,
    latest: Option<Ns>,
}

struct Begun {
    key: TrackKey,
    name: NameId,
    start: Ns,
}

impl PlainLanes {
    pub fn note_name(&mut self, event: &Event) {
        if let b"process_name" | b"thread_name" = event.name {
            let thread = (event.name == b"thread_name").then(|| event.tid.into());
            self.names.insert(
                (event.pid.into(), thread),
                unescape(event.label).0.into_owned(),
            );
        }
    }

    /// Gives the span of an event that is now whole.
    pub fn add(
        &mut self,
        event: &Event,
        name: NameId,
        builder: &mut SourceBuilder,
    ) -> Option<Span> {
        let Some(start) = parse_scaled(event.start, 3) else {
            builder.count_untimed(1);
            return None;
        };
        let process = *self.processes.entry(event.pid.into()).or_insert_with(|| {
            builder.add_process(ProcessInfo {
                pid: integer(event.pid),
                ..ProcessInfo::default()
            })
        });
        let unnumbered = -1 - self.threads.len() as i64;
        let thread = *self
            .threads
            .entry((process, event.tid.into()))
            .or_insert_with(|| integer::<u32>(event.tid).map_or(unnumbered, i64::from));
        let key = TrackKey {
            kind: TrackKind::Ranges {
                kind: RangeKind::Other,
                thread,
            },
            process: Some(process),
            gpu: None,
        };
        let pairing = || {
            (
                process,
                if event.phase[0].is_ascii_uppercase() {
                    event.tid.to_vec()
                } else {
                    [b"\0", event.category, event.id].concat()
                },
            )
        };
        self.latest = self
            .latest
            .max(Some(start).filter(|&start| crate::model::is_plausible(start)));
        let (begun, end) = match event.phase {
            b"B" | b"b" => {
                self.open
                    .entry(pairing())
                    .or_default()
                    .push(Begun { key, name, start });
                return None;
            }
            b"E" | b"e" => (
                self.open.get_mut(&pairing()).and_then(Vec::pop),
                Some(start),
            ),
            b"X" => (
                Some(Begun { key, name, start }),
                event.span().map(|span| span.end),
            ),
            _ => (Some(Begun { key, name, start }), Some(start)),
        };
        let span = begun.zip(end).map(|(begun, end)| begun.add(end, builder));
        builder.count_untimed(span.is_none().into());
        span
    }

    pub fn finish(self, builder: &mut SourceBuilder) {
        for begun in self.open.into_values().flatten() {
            builder.warn_in_words(WarningKind::Unfinished, || {
                "Events that never ended are drawn to the end of the trace".into()
            });
            begun.add(self.latest.unwrap_or(0), builder);
        }
        let mut pids = FxHashMap::default();
        for (pid, &process) in &self.processes {
            let own = &mut builder.source.processes[process];
            let as_written =
                (own.pid.is_none() && !pid.is_empty()).then(|| unescape(pid).0.into_owned());
            own.name = self.names.get(&(pid.clone(), None)).cloned().or(as_written);
            pids.insert(process, pid);
        }
        for ((process, tid), thread) in self.threads {
            let as_written = (thread < 0).then(|| unescape(&tid).0.into_owned());
            let name = self
                .names
                .get(&(pids[&process].clone(), Some(tid)))
                .cloned()
                .or(as_written);
            builder.source.processes[process]
                .thread_names
                .extend(name.map(|name| {
                    (
                        thread,
                        if name.is_empty() {
                            "Events".into()
                        } else {
                            name
                        },
                    )
                }));
        }
    }
}

impl Begun {
    fn add(self, end: Ns, builder: &mut SourceBuilder) -> Span {
        let (track, span) = (builder.track(self.key), Span::new(self.start, end));
        let type_id = builder.event_type(EventType {
            kind: EventKind::Range,
            name: self.name,
            detail: Detail::None,
        });
        builder.add_event(track, span, type_id, 0);
        span
    }
}
