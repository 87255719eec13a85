//! Chrome trace JSON. Perfetto drops events that overlap within a thread, so each row of a lane is a thread of its own.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;

use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{
    CounterInfo, Detail, EventType, Loss, LossScope, Ns, Outline, ProcessInfo, ProcessKey, Source,
    SourceId, Span, Stream, TrackKey, TrackKind, TrackRef,
};
use crate::scene::track_title;

/// Stands for the streams of which no event is left.
const UNKNOWN_STREAM: Stream = Stream {
    id: -1,
    context: 0,
    green_context: None,
};

/// What Chrome calls a process: a GPU, or one process on it.
struct Group {
    title: String,
    /// Each with its index in the outline.
    tracks: Vec<(usize, TrackRef)>,
    counters: Vec<(usize, (SourceId, usize))>,
}

/// Exact, where a float would round.
struct Microseconds(Ns);

impl std::fmt::Display for Microseconds {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1_000, self.0 % 1_000)
    }
}

pub fn write(timeline: &Timeline, out: &mut impl Write) -> io::Result<()> {
    let (mut outline, groups) = arrange(timeline);
    // Perfetto also drops what lies before zero.
    let zero = timeline
        .sources
        .values()
        .map(|placed| placed.source.bounds.start + placed.alignment.offset)
        .fold(0, Ns::min);
    for loss in &mut outline.losses {
        loss.span = loss.span.shifted(-zero);
    }

    write!(out, "{{\"displayTimeUnit\": \"ns\", ")?;
    if let Some(utc) = timeline
        .wall_clock
        .filter(|_| timeline.runs.is_empty())
        .and_then(|clock| Some(clock.at_zero - clock.ahead_of_utc?))
    {
        write!(
            out,
            "\"baseTimeNanoseconds\": {}, ",
            utc.saturating_add(zero)
        )?;
    }
    write!(out, "\"gpulanes\": {},\n\"traceEvents\": [", json!(outline))?;
    let mut threads = groups.len()..;
    for (pid, group) in (1..).zip(&groups) {
        let name =
            json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": group.title}});
        write!(out, "{}\n{name}", if pid == 1 { "" } else { "," })?;
        for &(lane, reference) in &group.tracks {
            let (track, offset) = (
                timeline.track(reference),
                timeline.offset(reference.source) - zero,
            );
            let (source, mut texts) = (timeline.source(reference.source), BTreeMap::new());
            for ((number, row), tid) in (1..)
                .zip(&track.rows)
                .zip(threads.by_ref().map(|thread| thread + 1))
            {
                let title = if number == 1 {
                    track_title(track)
                } else {
                    format!("{}, row {number}", track_title(track))
                };
                write!(
                    out,
                    ",\n{}",
                    json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": title}})
                )?;
                for ((span, type_id), correlation) in
                    row.spans.iter().zip(&row.types).zip(&row.correlations)
                {
                    let text = texts
                        .entry(type_id.0)
                        .or_insert_with(|| type_text(source, source.event_type(*type_id)));
                    write!(
                        out,
                        ",\n{{\"ph\":\"X\",\"pid\":{pid},\"tid\":{tid},\"lane\":{lane},{},{text}\"correlation\":{correlation}}}}}",
                        times(span, offset)
                    )?;
                }
            }
        }
        for &(lane, id) in &group.counters {
            let (counter, offset) = (timeline.counter(id), timeline.offset(id.0) - zero);
            let name = json!(format!("{} {}", counter.info.name, counter.info.unit).trim());
            for (hold, value) in counter.holds.iter().zip(&counter.values) {
                write!(
                    out,
                    ",\n{{\"ph\":\"C\",\"pid\":{pid},\"lane\":{lane},{},\"name\":{name},\"args\":{{\"value\":{value}}}}}",
                    times(hold, offset)
                )?;
            }
        }
    }
    writeln!(out, "\n]}}")
}

fn times(span: Span, offset: Ns) -> String {
    format!(
        "\"ts\":{},\"dur\":{}",
        Microseconds(span.start + offset),
        Microseconds(span.duration())
    )
}

/// From the category to within the arguments, which are named as PyTorch names them.
fn type_text(source: &Source, event_type: &EventType) -> String {
    let optional = |key, value: Option<u32>| {
        value.map_or(String::new(), |value| format!("\"{key}\":{value},"))
    };
    let arguments = match event_type.detail {
        Detail::None => String::new(),
        Detail::Bytes(bytes) => format!("\"bytes\":{bytes},"),
        Detail::Launch(shape) => {
            let (registers, shared) = (
                optional("registers per thread", shape.registers),
                optional("shared memory", shape.shared_bytes),
            );
            format!(
                "\"grid\":{:?},\"block\":{:?},{registers}{shared}",
                shape.grid, shape.block
            )
        }
    };
    format!(
        "\"cat\":\"{}\",\"name\":{},\"args\":{{{arguments}",
        event_type.kind.key(),
        json!(source.names.full(event_type.name))
    )
}

fn arrange(timeline: &Timeline) -> (Outline, Vec<Group>) {
    let (mut outline, mut groups, mut numbers) = (Outline::default(), Vec::new(), BTreeMap::new());
    for (index, gpu) in timeline.gpus.iter().enumerate() {
        outline.gpus.push(gpu.info.clone());
        for &track in &gpu.residencies {
            outline
                .holder_names
                .extend(timeline.source(track.source).holder_names.clone());
        }

        let listed = gpu
            .processes
            .iter()
            .filter(|process| !process.is_known_only_from_switches());
        for owner in [None].into_iter().chain(listed.map(Some)) {
            let (tracks, counters) = owner.map_or((&gpu.residencies, &gpu.counters), |process| {
                (&process.tracks, &process.counters)
            });
            let process = owner.map(|process| {
                *numbers.entry(process.key).or_insert_with(|| {
                    outline.processes.push(describe(timeline, process));
                    outline.processes.len() - 1
                })
            });
            let pid = owner
                .and_then(|process| process.pid)
                .map_or(String::new(), |pid| format!(" (pid {pid})"));
            let title = owner.map_or(gpu.title.clone(), |process| {
                format!("{}{pid} · {}", process.title, gpu.title)
            });
            groups.push(Group {
                title,
                tracks: (outline.lanes.len()..)
                    .zip(tracks.iter().copied())
                    .collect(),
                counters: (outline.counters.len()..)
                    .zip(counters.iter().copied())
                    .collect(),
            });
            let lane = |track: &crate::model::Track| {
                (
                    TrackKey {
                        process,
                        gpu: track.key.gpu.and(Some(index)),
                        ..track.key
                    },
                    track.priority,
                )
            };
            for &track in tracks {
                let (key, priority) = lane(timeline.track(track));
                outline.lanes.push((key, priority));

                let scope = LossScope::Track(key);
                outline.losses.extend(
                    timeline
                        .lost_on(track)
                        .iter()
                        .map(|span| Loss { span, scope }),
                );
            }
            outline.losses.extend(losses_without_lane(
                timeline,
                (gpu, index),
                owner.zip(process),
            ));
            outline
                .counters
                .extend(counters.iter().map(|&id| CounterInfo {
                    gpu: index,
                    process,
                    ..timeline.counter(id).info.clone()
                }));
        }
    }
    (outline, groups)
}

/// What is lost of a process, or else of the GPU itself, beyond the losses of the lanes that are left.
/// Each comes with its index in the outline.
fn losses_without_lane(
    timeline: &Timeline,
    (gpu, gpu_index): (&Gpu, usize),
    owner: Option<(&Process, usize)>,
) -> Vec<Loss> {
    let (lost, tracks, scope) = match owner {
        Some((process, process_index)) => {
            let kind = TrackKind::Work(UNKNOWN_STREAM);
            let lane = TrackKey {
                process: Some(process_index),
                gpu: Some(gpu_index),
                kind,
            };
            (&process.lost, &process.tracks, LossScope::Track(lane))
        }
        None => (
            &gpu.lost_turns_or_sources,
            &gpu.residencies,
            LossScope::OtherSourceOn(gpu_index),
        ),
    };

    let mut rest = lost.clone();
    for &track in tracks {
        let kind = timeline.track(track).key.kind;
        if matches!(
            kind,
            TrackKind::Work(_) | TrackKind::Transfers(_) | TrackKind::Residency { .. }
        ) {
            rest = rest.without(&timeline.lost_on(track));
        }
    }
    rest.iter().map(|span| Loss { span, scope }).collect()
}

fn describe(timeline: &Timeline, process: &Process) -> ProcessInfo {
    let thread_names = match process.key {
        ProcessKey::Traced { source, process } => timeline.source(source).processes[process]
            .thread_names
            .clone(),
        ProcessKey::Logged { .. } => BTreeMap::new(),
    };
    ProcessInfo {
        pid: process.pid,
        name: process.name.clone(),
        rank: process.rank,
        is_mixed: process.is_mixed,
        seen: None,
        thread_names,
    }
}
