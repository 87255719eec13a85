//! Turns the CSV of `nvidia-smi --query-gpu` or `--query-compute-apps` into readings.
//!
//! A log may end in the middle of a row. Such a row is called cut, and is left out if that shows.

use super::column::QueryColumn;
use super::guess::guess_header;
use super::header::QueryHeader;
use crate::import::error::Cause;
use crate::import::format::TextFormat;
use crate::import::input::Input;
use crate::import::monitors::assemble::MonitorLog;
use crate::import::monitors::reading::{MonitorReading, ReadingTime};
use crate::import::monitors::sighting::Sighting;
use crate::import::monitors::values::parse_cell;
use crate::import::monitors::warning::MonitorWarning;
use crate::import::parse::cells::CellSplitter;
use crate::import::parse::lines::{TextLine, first_lines, for_each_line};
use crate::model::{BusAddress, SourceBuilder, normalize_uuid};

pub const FORMAT: TextFormat = TextFormat {
    key: "nvidia-smi-query",
    recognise,
    read,
};

fn recognise(head: &[u8]) -> bool {
    let mut splitter = CellSplitter::default();
    first_lines(head).iter().any(|line| {
        QueryHeader::from_titles(line, &mut splitter).is_some() || guess_header(line).is_some()
    })
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let mut reader = QueryReader::default();
    reader.is_header_near = first_lines(input.head())
        .iter()
        .any(|line| QueryHeader::from_titles_or_command(line, &mut reader.splitter).is_some());

    for_each_line(input, builder, |line, builder| {
        reader.add_line(&line, builder)
    })?;

    if reader.log.is_empty()
        && let Some(UnreadableTime { line, text }) = reader.first_unreadable_time
    {
        return Err(Cause::UnreadableTime { line, text });
    }

    // A list of processes is read alike, but has a format name of its own.
    if let Some(header) = &reader.header
        && header.columns.contains(&QueryColumn::Pid)
    {
        builder.source.metadata.format = "nvidia-smi-apps".into();
    }
    reader.log.finish(builder)
}

#[derive(Default)]
struct QueryReader {
    splitter: CellSplitter,
    header: Option<QueryHeader>,
    /// Whether a header or a command names the columns near the top, so that none are guessed.
    is_header_near: bool,
    log: MonitorLog,
    /// The last cell of the last row, which shows what a whole one looks like.
    previous_ending: String,
    first_unreadable_time: Option<UnreadableTime>,
}

struct UnreadableTime {
    line: u64,
    text: String,
}

impl QueryReader {
    fn add_line(&mut self, line: &TextLine, builder: &mut SourceBuilder) -> Result<(), Cause> {
        if self.header.is_none()
            && !self.is_header_near
            && let Some(guessed) = guess_header(line.text)
        {
            self.header = Some(guessed);
            builder.warn(MonitorWarning::ColumnsGuessed);
        }

        if let Some(reading) = self.parse_row(line, builder) {
            return self.log.add(reading);
        }

        if let Some(header) = QueryHeader::from_titles_or_command(line.text, &mut self.splitter) {
            self.header = Some(header);
        } else if !line.is_terminated && !self.log.is_empty() {
            line.skip_as_cut(builder);
        } else {
            line.skip(builder);
        }
        Ok(())
    }

    fn parse_row(
        &mut self,
        line: &TextLine,
        builder: &mut SourceBuilder,
    ) -> Option<MonitorReading> {
        let header = self.header.as_ref()?;
        let row = QueryRow::split(line, header, &mut self.splitter)?;
        if row.is_cut(&self.previous_ending) {
            return None;
        }

        let mut reading = MonitorReading::in_line(line.number);
        if let Some(text) = row.cell(&QueryColumn::Time) {
            let Some(time) = ReadingTime::parse(text) else {
                self.first_unreadable_time.get_or_insert(UnreadableTime {
                    line: line.number,
                    text: text.into(),
                });
                return None;
            };
            reading.time = time;
        }
        if let Some(pid) = row.cell(&QueryColumn::Pid) {
            reading.process = Some(row.sighting(pid)?);
        }

        if row.may_hide_a_cut() {
            line.warn_of_possible_cut(builder);
        }
        row.add_gpu_and_values(&mut reading, builder);
        row.ending().clone_into(&mut self.previous_ending);
        Some(reading)
    }
}

/// A line with a cell for each column.
struct QueryRow<'a> {
    header: &'a QueryHeader,
    cells: Vec<&'a str>,
    is_terminated: bool,
}

impl<'a> QueryRow<'a> {
    fn split(
        line: &TextLine,
        header: &'a QueryHeader,
        splitter: &'a mut CellSplitter,
    ) -> Option<Self> {
        let width = header.columns.len();
        let cells = splitter.split_row(line.text, header.delimiter, width);
        // A repeated header has the right width too, but neither a number nor an `[N/A]`.
        let starts_value = |letter: char| letter.is_ascii_digit() || letter == '[';
        if cells.len() != width || !cells.iter().any(|cell| cell.starts_with(starts_value)) {
            return None;
        }

        Some(Self {
            header,
            cells,
            is_terminated: line.is_terminated,
        })
    }

    fn cell(&self, column: &QueryColumn) -> Option<&str> {
        Some(self.cells[self.header.position(column)?])
    }

    fn ending(&self) -> &str {
        self.cells.last().unwrap_or(&"")
    }

    /// Whether neither a line break nor a closing bracket shows that the row is whole.
    fn is_open_ended(&self) -> bool {
        !self.is_terminated && !self.ending().contains(']')
    }

    fn ends_in_process_name(&self) -> bool {
        self.header.columns.last() == Some(&QueryColumn::ProcessName)
    }

    /// A cut row has lost some of its last unit, or where there are no units, some digits.
    fn is_cut(&self, previous_ending: &str) -> bool {
        if !self.is_open_ended() || self.ends_in_process_name() {
            return false;
        }

        match unit_length(previous_ending) {
            0 => self.ending().len() < previous_ending.len(),
            whole_unit => unit_length(self.ending()) < whole_unit,
        }
    }

    /// A name or a bare number looks whole wherever it is cut.
    fn may_hide_a_cut(&self) -> bool {
        self.is_open_ended() && (unit_length(self.ending()) == 0 || self.ends_in_process_name())
    }

    fn sighting(&self, pid: &str) -> Option<Sighting> {
        let name = self.cell(&QueryColumn::ProcessName);
        let mut sighting = Sighting::parse(without_zero_fraction(pid), name, "")?;
        sighting.name_may_be_cut = self.is_open_ended();
        Some(sighting)
    }

    fn add_gpu_and_values(&self, reading: &mut MonitorReading, builder: &mut SourceBuilder) {
        for (column, &cell) in self.header.columns.iter().zip(&self.cells) {
            let gpu = &mut reading.gpu;
            match column {
                QueryColumn::GpuIndex => gpu.index = without_zero_fraction(cell).parse().ok(),
                QueryColumn::GpuName if cell.is_empty() => gpu.name = None,
                QueryColumn::GpuName => gpu.name = Some(cell.to_owned()),
                QueryColumn::Uuid => gpu.uuid = normalize_uuid(cell),
                QueryColumn::Bus => gpu.bus = BusAddress::parse(cell),
                _ => {}
            }

            let Some(measure) = column.measure() else {
                continue;
            };
            let value = parse_cell(cell, &measure.unit, self.header.delimiter)
                .filter(|&value| measure.is_possible(value));
            // A column that is not known may simply hold words.
            if matches!(column, QueryColumn::Known(_)) || cell.starts_with('[') {
                reading.add_or_warn(measure.clone(), value, cell, builder);
            } else {
                reading.values.push((measure.clone(), value));
            }
        }
    }
}

/// The length of what follows a cell's number.
fn unit_length(cell: &str) -> usize {
    let unit = cell.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    unit.len()
}

/// A log that has been through a data frame may have `3.0` for a whole number.
fn without_zero_fraction(cell: &str) -> &str {
    cell.trim_end_matches(".0")
}
