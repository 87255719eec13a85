//! Every event and sample as a row of one table, for CSV and Parquet.

use std::io::{self, Write};

use super::text_cell;
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{Detail, EventRef, SourceId, Span, TrackKind};
use crate::scene::track_title;

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Text,
    Integer,
    Real,
}

/// Scripts rely on these, so they are only ever added to.
#[rustfmt::skip]
pub const COLUMNS: [(&str, Column); 24] = {
    use Column::*;
    [
        ("source", Text), ("gpu", Text), ("pid", Integer), ("process", Text), ("kind", Text), ("lane", Text),
        ("stream", Integer), ("thread", Integer), ("name", Text), ("start_ns", Integer), ("end_ns", Integer),
        ("duration_ns", Integer), ("correlation", Integer), ("grid_x", Integer), ("grid_y", Integer),
        ("grid_z", Integer), ("block_x", Integer), ("block_y", Integer), ("block_z", Integer),
        ("registers", Integer), ("shared_bytes", Integer), ("bytes", Integer), ("value", Real), ("unit", Text),
    ]
};

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Empty,
    Text(&'a str),
    Integer(i64),
    Real(f64),
}

pub type Record<'a> = [Cell<'a>; COLUMNS.len()];

fn integer(value: Option<impl TryInto<i64>>) -> Cell<'static> {
    value
        .and_then(|value| value.try_into().ok())
        .map_or(Cell::Empty, Cell::Integer)
}

/// The cells up to `duration_ns` that events and samples have alike.
fn record<'a>(
    file: &'a str,
    (gpu, process): (&'a Gpu, Option<&'a Process>),
    [kind, lane, name]: [&'a str; 3],
    span: Span,
) -> Record<'a> {
    let mut cells = [Cell::Empty; COLUMNS.len()];
    let (pid, program) = (
        integer(process.and_then(|process| process.pid)),
        process.and_then(|process| process.name.as_deref()),
    );
    cells[..6].copy_from_slice(&[
        Cell::Text(file),
        Cell::Text(&gpu.title),
        pid,
        program.map_or(Cell::Empty, Cell::Text),
        Cell::Text(kind),
        Cell::Text(lane),
    ]);
    cells[8..12].copy_from_slice(&[
        Cell::Text(name),
        Cell::Integer(span.start),
        Cell::Integer(span.end),
        Cell::Integer(span.duration()),
    ]);
    cells
}

fn event_record<'a>(
    timeline: &'a Timeline,
    reference: EventRef,
    owner: (&'a Gpu, Option<&'a Process>),
    [file, lane]: [&'a str; 2],
) -> Record<'a> {
    let event = timeline.event(reference);
    let mut cells = record(
        file,
        owner,
        [event.event_type.kind.key(), lane, event.full_name()],
        event.span,
    );
    match event.track.key.kind {
        TrackKind::Work(stream) | TrackKind::Transfers(stream) => {
            cells[6] = Cell::Integer(stream.id)
        }
        TrackKind::Ranges { thread, .. } | TrackKind::Calls { thread } => {
            cells[7] = Cell::Integer(thread)
        }
        TrackKind::Residency { pid, .. } => cells[2] = Cell::Integer(pid.into()),
    }
    cells[12] = integer(
        Some(event.track.rows[reference.row as usize].correlations[reference.index as usize])
            .filter(|&id| id != 0),
    );
    match event.event_type.detail {
        Detail::None => {}
        Detail::Bytes(bytes) => cells[21] = integer(Some(bytes)),
        Detail::Launch(shape) => {
            let values = shape
                .grid
                .into_iter()
                .chain(shape.block)
                .map(Some)
                .chain([shape.registers, shape.shared_bytes]);
            cells[13..21]
                .iter_mut()
                .zip(values)
                .for_each(|(cell, value)| *cell = integer(value));
        }
    }
    cells
}

pub fn for_each_record(
    timeline: &Timeline,
    mut visit: impl FnMut(&Record) -> io::Result<()>,
) -> io::Result<()> {
    let file = |source: SourceId| timeline.source(source).file_name();
    for gpu in &timeline.gpus {
        for process in [None].into_iter().chain(gpu.processes.iter().map(Some)) {
            let (tracks, counters) = process.map_or((&gpu.residencies, &gpu.counters), |process| {
                (&process.tracks, &process.counters)
            });
            for &track in tracks {
                let (file, lane) = (file(track.source), track_title(timeline.track(track)));
                for (row, own) in (0..).zip(&timeline.track(track).rows) {
                    for index in 0..own.spans.len() as u32 {
                        visit(&event_record(
                            timeline,
                            EventRef { track, row, index },
                            (gpu, process),
                            [&file, &lane],
                        ))?;
                    }
                }
            }
            for &id in counters {
                let (file, counter) = (file(id.0), timeline.counter(id));
                let kind = serde_json::to_value(counter.info.kind)?;
                for (hold, &value) in counter.holds.iter().zip(&counter.values) {
                    let texts = ["sample", kind.as_str().unwrap_or(""), &counter.info.name];
                    let mut cells = record(
                        &file,
                        (gpu, process),
                        texts,
                        hold.shifted(timeline.offset(id.0)),
                    );
                    cells[22..]
                        .copy_from_slice(&[Cell::Real(value), Cell::Text(&counter.info.unit)]);
                    visit(&cells)?;
                }
            }
        }
    }
    Ok(())
}

pub fn write_csv(timeline: &Timeline, out: &mut impl Write) -> io::Result<()> {
    // Readers that guess the dialect from the first rows must see a quote there.
    writeln!(
        out,
        "{}",
        COLUMNS.map(|(name, _)| format!("\"{name}\"")).join(",")
    )?;
    let mut writer = csv::Writer::from_writer(out);
    let text = |cell: &Cell| match *cell {
        Cell::Empty => String::new(),
        Cell::Text(text) => text_cell(text),
        Cell::Integer(number) => number.to_string(),
        Cell::Real(number) => number.to_string(),
    };
    for_each_record(timeline, |record| {
        Ok(writer.write_record(record.iter().map(text))?)
    })?;
    writer.flush()
}
