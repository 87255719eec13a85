//! The CSV of `nvidia-smi --query-gpu` and `--query-compute-apps`, with its own header, a user's or none.

use super::header::{Column, Header};
use super::log::{Log, Reading, warn_of_gap};
use super::processes::Sighting;
use super::value::parse_cell;
use crate::import::lines::{Line, first_lines, for_each_line, split};
use crate::import::stamp::{self, DateOrder};
use crate::import::{Cause, Format, Input};
use crate::model::{BusAddress, CounterKind, SourceBuilder, WarningKind, normalize_uuid};

pub const FORMAT: Format = Format {
    key: "nvidia-smi-query",
    recognise,
    read,
};

fn recognise(head: &[u8]) -> bool {
    first_lines(head).iter().any(|line| {
        Header::parse(line)
            .or_else(|| Header::guess(line))
            .is_some()
    })
}

#[derive(Default)]
struct Reader {
    header: Option<Header>,
    /// Whether a header or a command that names the columns comes anywhere near the top.
    is_header_near: bool,
    log: Log,
    /// The last cell of the last row, which shows what a whole one looks like.
    previous_ending: String,
    /// With its line.
    first_bad_time: Option<(u64, String)>,
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let lines = first_lines(input.head());
    let is_header_near = lines.iter().any(|line| {
        Header::parse(line)
            .or_else(|| Header::of_command(line))
            .is_some()
    });
    let mut reader = Reader {
        is_header_near,
        ..Reader::default()
    };
    for_each_line(input, builder, |line, builder| {
        reader.add_line(&line, builder)
    })?;
    if let Some((line, text)) = reader
        .first_bad_time
        .as_ref()
        .filter(|_| reader.log.is_empty())
    {
        return Err(Cause::Other(format!(
            "line {line} has the time \"{text}\", which is not a full date and time. Write it as 2024/03/20 14:00:00.250"
        )));
    }
    if reader
        .header
        .is_some_and(|header| header.columns.contains(&Column::Pid))
    {
        builder.source.format = "nvidia-smi-apps".into();
    }
    reader.log.finish(builder)
}

impl Reader {
    fn add_line(&mut self, line: &Line, builder: &mut SourceBuilder) -> Result<(), Cause> {
        if self.header.is_none() && !self.is_header_near {
            self.header = Header::guess(line.text);
            builder.source.warnings.add_many(WarningKind::GuessedColumns, self.header.is_some().into(), || {
                "It has no header, so its columns are known only by their units. Put the query's fields in a first line".into()
            });
        }
        if let Some(reading) = self.parse_row(line, builder) {
            self.log.add(reading)?;
        } else if let Some(header) =
            Header::parse(line.text).or_else(|| Header::of_command(line.text))
        {
            self.header = Some(header);
        } else if !line.is_terminated && !self.log.is_empty() {
            line.skip_as_cut(builder);
        } else {
            line.skip(builder);
        }
        Ok(())
    }

    fn parse_row(&mut self, line: &Line, builder: &mut SourceBuilder) -> Option<Reading> {
        let header = self.header.as_ref()?;
        let mut cells = split(line.text, header.delimiter);
        while cells.len() > header.columns.len() && cells.pop_if(|cell| cell.is_empty()).is_some() {
        }
        let ending = cells.last().cloned().unwrap_or_default();
        let unit_of = |cell: &str| {
            cell.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.')
                .len()
        };
        let (previous, last) = (&self.previous_ending, header.columns.last());
        let is_open = !line.is_terminated && !ending.contains(']');
        let is_shorter = unit_of(&ending) < unit_of(previous)
            || (unit_of(previous) == 0 && ending.len() < previous.len());
        let is_cut = is_open && is_shorter && last != Some(&Column::ProcessName);
        let has_data = cells
            .iter()
            .any(|cell| cell.starts_with(|c: char| c.is_ascii_digit() || c == '['));
        if cells.len() != header.columns.len() || is_cut || !has_data {
            return None;
        }
        let mut reading = Reading {
            line: line.number,
            ..Reading::default()
        };
        let cell_of = |wanted: Column| {
            header
                .columns
                .iter()
                .position(|column| *column == wanted)
                .map(|index| &*cells[index])
        };
        if let Some(time) = cell_of(Column::Time) {
            reading.stamps =
                [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| stamp::parse(time, order));
            if reading.stamps == [None; 2] {
                self.first_bad_time
                    .get_or_insert((line.number, time.into()));
                return None;
            }
        }
        if let Some(pid) = cell_of(Column::Pid) {
            let sighting =
                Sighting::listed(pid.trim_end_matches(".0"), cell_of(Column::ProcessName), "")?;
            reading.process = Some(Sighting {
                name_may_be_cut: is_open,
                ..sighting
            });
        }
        if is_open && (unit_of(&ending) == 0 || last == Some(&Column::ProcessName)) {
            line.warn_of_possible_cut(builder);
        }
        for (column, cell) in header.columns.iter().zip(&cells) {
            match column {
                Column::Time | Column::Label | Column::Pid | Column::ProcessName => {}
                Column::Index => reading.gpu.index = cell.trim_end_matches(".0").parse().ok(),
                Column::Name => {
                    reading.gpu.name = Some(cell.to_string()).filter(|name| !name.is_empty())
                }
                Column::Uuid => reading.gpu.uuid = normalize_uuid(cell),
                Column::Bus => reading.gpu.bus = BusAddress::parse(cell),
                Column::Measure { measure, is_known } => {
                    let value =
                        parse_cell(cell, &measure.unit, header.delimiter).filter(|&value| {
                            measure.kind != CounterKind::GpuUtil || (0.0..=100.0).contains(&value)
                        });
                    if value.is_none() && (*is_known || cell.starts_with('[')) {
                        warn_of_gap(builder, &measure.name, cell, line.number);
                    }
                    reading.values.push((measure.clone(), value));
                }
            }
        }
        self.previous_ending = ending.into_owned();
        Some(reading)
    }
}
