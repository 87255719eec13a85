//! Every event and sample as a record of one wide table, for CSV and Parquet.

use std::io::{self, Write};

use super::arguments::json_object;
use super::table::text_cell;
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::{
    CounterRef, Detail, NO_CORRELATION, Ns, RowEvent, Source, Span, TrackKind, TrackRef,
};
use crate::scene::track_title;

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnType {
    Text,
    Integer,
    Real,
}

/// Scripts rely on these, so they are only ever added to. [`TableRecord::cells`] has their order.
pub const COLUMNS: [(&str, ColumnType); 25] = [
    ("source", ColumnType::Text),
    ("gpu", ColumnType::Text),
    ("pid", ColumnType::Integer),
    ("process", ColumnType::Text),
    ("kind", ColumnType::Text),
    ("lane", ColumnType::Text),
    ("stream", ColumnType::Integer),
    ("thread", ColumnType::Integer),
    ("name", ColumnType::Text),
    ("start_ns", ColumnType::Integer),
    ("end_ns", ColumnType::Integer),
    ("duration_ns", ColumnType::Integer),
    ("correlation", ColumnType::Integer),
    ("grid_x", ColumnType::Integer),
    ("grid_y", ColumnType::Integer),
    ("grid_z", ColumnType::Integer),
    ("block_x", ColumnType::Integer),
    ("block_y", ColumnType::Integer),
    ("block_z", ColumnType::Integer),
    ("registers", ColumnType::Integer),
    ("shared_bytes", ColumnType::Integer),
    ("bytes", ColumnType::Integer),
    ("value", ColumnType::Real),
    ("unit", ColumnType::Text),
    ("arguments", ColumnType::Text),
];

#[derive(Clone, Copy)]
pub enum TableCell<'a> {
    Empty,
    Text(&'a str),
    Integer(i64),
    Real(f64),
}

pub type RecordCells<'a> = [TableCell<'a>; COLUMNS.len()];

/// One event or sample. What does not apply to it is `None`, and becomes an empty cell.
#[derive(Clone, Copy, Default)]
struct TableRecord<'a> {
    source: &'a str,
    gpu: &'a str,
    pid: Option<u32>,
    process: Option<&'a str>,
    kind: &'a str,
    lane: &'a str,
    stream: Option<i64>,
    thread: Option<i64>,
    name: &'a str,
    span: Span,
    correlation: Option<u32>,
    grid: [Option<u32>; 3],
    block: [Option<u32>; 3],
    registers: Option<u32>,
    shared_bytes: Option<u32>,
    bytes: Option<u64>,
    value: Option<f64>,
    unit: Option<&'a str>,
    /// As a JSON object.
    arguments: Option<&'a str>,
}

impl<'a> TableRecord<'a> {
    /// What all the records of a process, or of a GPU itself, have in common.
    fn owned_by(gpu: &'a Gpu, process: Option<&'a Process>) -> Self {
        let mut record = Self {
            gpu: &gpu.title,
            ..Self::default()
        };

        if let Some(process) = process {
            record.pid = process.pid;
            record.process = process.name.as_deref();
        }
        record
    }

    fn with_event(mut self, event: RowEvent, source: &'a Source, offset: Ns) -> Self {
        let event_type = source.event_type(event.type_id);
        self.kind = event_type.kind.key();
        self.name = source.names.full(event_type.name);
        self.span = event.span.shifted(offset);

        if event.correlation != NO_CORRELATION {
            self.correlation = Some(event.correlation);
        }

        match event_type.detail {
            Detail::None => {}
            Detail::Bytes(bytes) => self.bytes = Some(bytes),
            Detail::Launch(shape) => {
                self.grid = shape.grid.map(Some);
                self.block = shape.block.map(Some);
                self.registers = shape.registers;
                self.shared_bytes = shape.shared_bytes;
            }
        }
        self
    }

    fn cells(&self) -> RecordCells<'a> {
        [
            TableCell::Text(self.source),
            TableCell::Text(self.gpu),
            integer(self.pid),
            self.process.map_or(TableCell::Empty, TableCell::Text),
            TableCell::Text(self.kind),
            TableCell::Text(self.lane),
            integer(self.stream),
            integer(self.thread),
            TableCell::Text(self.name),
            TableCell::Integer(self.span.start),
            TableCell::Integer(self.span.end),
            TableCell::Integer(self.span.duration()),
            integer(self.correlation),
            integer(self.grid[0]),
            integer(self.grid[1]),
            integer(self.grid[2]),
            integer(self.block[0]),
            integer(self.block[1]),
            integer(self.block[2]),
            integer(self.registers),
            integer(self.shared_bytes),
            integer(self.bytes),
            self.value.map_or(TableCell::Empty, TableCell::Real),
            self.unit.map_or(TableCell::Empty, TableCell::Text),
            self.arguments.map_or(TableCell::Empty, TableCell::Text),
        ]
    }
}

/// Empty also for a number that the column cannot hold.
fn integer(value: Option<impl TryInto<i64>>) -> TableCell<'static> {
    match value.map(TryInto::try_into) {
        Some(Ok(number)) => TableCell::Integer(number),
        _ => TableCell::Empty,
    }
}

/// The records of a timeline that start in a span. A large file is written in many of these.
pub struct Piece {
    pub timeline: Timeline,
    pub starts: Span,
}

pub fn for_each_record(
    pieces: impl Iterator<Item = Piece>,
    mut visit: impl FnMut(&RecordCells) -> io::Result<()>,
) -> io::Result<()> {
    for piece in pieces {
        visit_piece(&piece, &mut visit)?;
    }
    Ok(())
}

/// For each GPU, visits its own turns and samples, and then the events and samples of each process.
fn visit_piece(
    piece: &Piece,
    visit: &mut impl FnMut(&RecordCells) -> io::Result<()>,
) -> io::Result<()> {
    for gpu in &piece.timeline.gpus {
        let of_gpu = TableRecord::owned_by(gpu, None);
        for &track in &gpu.turn_tracks {
            visit_events(piece, track, of_gpu, visit)?;
        }
        for &counter in &gpu.counters {
            visit_samples(piece, counter, of_gpu, visit)?;
        }

        for process in &gpu.processes {
            let of_process = TableRecord::owned_by(gpu, Some(process));
            for &track in &process.tracks {
                visit_events(piece, track, of_process, visit)?;
            }
            for &counter in &process.counters {
                visit_samples(piece, counter, of_process, visit)?;
            }
        }
    }
    Ok(())
}

fn visit_events(
    Piece { timeline, starts }: &Piece,
    reference: TrackRef,
    owner: TableRecord,
    visit: &mut impl FnMut(&RecordCells) -> io::Result<()>,
) -> io::Result<()> {
    let source = timeline.source(reference.source);
    let offset = timeline.offset(reference.source);
    let track = timeline.track(reference);
    let file_name = source.file_name();
    let lane = track_title(track);

    let mut of_track = TableRecord {
        source: &file_name,
        lane: &lane,
        ..owner
    };
    match track.key.kind {
        TrackKind::Work(stream) | TrackKind::Transfers(stream) => {
            of_track.stream = stream.known_id();
        }
        TrackKind::Ranges { thread, .. } | TrackKind::Calls { thread } => {
            of_track.thread = Some(thread);
        }
        TrackKind::Turns { pid, .. } => of_track.pid = Some(pid),
    }

    let mut reader = track.arguments().reader();
    for row in track.rows() {
        for position in row.spans().starting_in(starts.shifted(-offset)) {
            let event = row.event(position);
            let arguments = json_object(reader.list(event.arguments));
            let mut record = of_track.with_event(event, source, offset);
            record.arguments = arguments.as_deref();
            visit(&record.cells())?;
        }
    }
    Ok(())
}

fn visit_samples(
    Piece { timeline, starts }: &Piece,
    reference: CounterRef,
    owner: TableRecord,
    visit: &mut impl FnMut(&RecordCells) -> io::Result<()>,
) -> io::Result<()> {
    let counter = timeline.counter(reference);
    let offset = timeline.offset(reference.source);
    let file_name = timeline.source(reference.source).file_name();
    // The lane of a sample is its counter's kind, spelled as in `summary --json`.
    let kind = serde_json::to_value(counter.info.kind)?;

    let mut record = TableRecord {
        source: &file_name,
        kind: "sample",
        lane: kind.as_str().unwrap_or_default(),
        name: &counter.info.name,
        unit: Some(&counter.info.unit),
        ..owner
    };

    for position in counter.holds.starting_in(starts.shifted(-offset)) {
        record.span = counter.holds.get(position).shifted(offset);
        record.value = Some(counter.values[position]);
        visit(&record.cells())?;
    }
    Ok(())
}

pub fn write_csv(pieces: impl Iterator<Item = Piece>, out: &mut impl Write) -> io::Result<()> {
    // Readers that guess the dialect from the first rows must see a quote there.
    let header = COLUMNS.map(|(name, _)| format!("\"{name}\""));
    writeln!(out, "{}", header.join(","))?;

    let mut writer = csv::Writer::from_writer(out);
    for_each_record(pieces, |cells| {
        writer.write_record(cells.iter().map(csv_text))?;
        Ok(())
    })?;
    writer.flush()
}

fn csv_text(cell: &TableCell) -> String {
    match *cell {
        TableCell::Empty => String::new(),
        TableCell::Text(text) => text_cell(text),
        TableCell::Integer(number) => number.to_string(),
        TableCell::Real(number) => number.to_string(),
    }
}
