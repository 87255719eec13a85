//! Reads the output of `nvidia-smi dmon`, which lists GPUs, and of `pmon`, which lists processes.
//!
//! ```text
//! #Date       Time        gpu    pwr     sm
//! #YYYYMMDD   HH:MM:SS    Idx      W      %
//!  20240320   14:00:00      0     61     40
//! ```
//!
//! The date and the time are there only if they were asked for.

use super::assemble::MonitorLog;
use super::reading::{Measure, MonitorReading, ReadingTime};
use super::sighting::Sighting;
use super::values::plain_number;
use crate::import::error::Cause;
use crate::import::format::TextFormat;
use crate::import::input::Input;
use crate::import::parse::lines::{TextLine, first_lines, for_each_line};
use crate::import::parse::timestamp::DateOrder;
use crate::model::{CounterKind, DAY, HOUR, Ns, SourceBuilder};

pub const FORMAT: TextFormat = TextFormat {
    key: "nvidia-smi-dmon",
    recognise: |head| first_header(head).is_some(),
    read,
};

/// The columns that say when and of what a row is. All others hold values.
const LABEL_COLUMNS: [&str; 6] = ["date", "time", "gpu", "pid", "type", "command"];

/// Stands in for the date in a log that has only times of day.
const FIRST_DAY: &str = "19700101";

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    // A log may begin with rows whose header comes later.
    let mut header = first_header(input.head()).unwrap_or_default();
    if header.lists_processes() {
        builder.source.metadata.format = "nvidia-smi-pmon".into();
    }

    let mut log = MonitorLog::default();
    let mut days = DayCounter::default();
    let mut previous_row_length = 0;
    for_each_line(input, builder, |line, builder| {
        if let Some(later_header) = DmonHeader::parse(line.text) {
            header = later_header;
        } else if !line.is_terminated && header.is_short(line.text, previous_row_length) {
            line.skip_as_cut(builder);
        } else if let Some(reading) = parse_row(&line, &header, &mut days, builder) {
            previous_row_length = line.text.len();
            log.add(reading)?;
        } else if !line.text.starts_with('#') {
            line.skip(builder);
        }
        Ok(())
    })?;

    log.finish(builder)
}

fn first_header(head: &[u8]) -> Option<DmonHeader> {
    let lines = first_lines(head);
    lines.iter().find_map(|line| DmonHeader::parse(line))
}

#[derive(Default)]
struct DmonHeader {
    /// In lower case.
    columns: Vec<String>,
}

impl DmonHeader {
    fn parse(line: &str) -> Option<Self> {
        let titles = line.trim_start_matches('"').strip_prefix('#')?;
        let columns: Vec<_> = words(titles).map(str::to_lowercase).collect();

        let first_after_time = columns
            .iter()
            .find(|column| *column != "date" && *column != "time")?;
        if first_after_time != "gpu" || !columns.iter().any(|column| is_typical(column)) {
            return None;
        }
        Some(Self { columns })
    }

    fn position(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|own| own == column)
    }

    fn lists_processes(&self) -> bool {
        self.position("pid").is_some()
    }

    /// Whole rows all have one length, except that the commands of pmon differ.
    fn is_short(&self, row: &str, previous_row_length: usize) -> bool {
        if self.lists_processes() {
            words(row).count() < self.columns.len()
        } else {
            row.len() < previous_row_length
        }
    }

    /// Gives nothing for a line that lacks some of the columns.
    fn split<'a>(&'a self, line: &'a str) -> Option<DmonRow<'a>> {
        let cells = self
            .spreadsheet_cells(line)
            .unwrap_or_else(|| words(line).collect());

        // A command may be missing, or hold blanks.
        let has_all = if self.lists_processes() {
            cells.len() + 1 >= self.columns.len()
        } else {
            cells.len() == self.columns.len()
        };
        has_all.then_some(DmonRow {
            header: self,
            cells,
        })
    }

    /// A spreadsheet's cells may be empty or hold a decimal comma, so they are not simply words.
    fn spreadsheet_cells<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        let delimiter = if line.contains(';') { ';' } else { ',' };
        let cells: Vec<_> = line
            .split(delimiter)
            .map(|cell| cell.trim_matches([' ', '"']))
            .collect();

        let starts_with_word = !cells[0].is_empty() && !cells[0].contains(' ');
        (cells.len() == self.columns.len() && starts_with_word).then_some(cells)
    }
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| letter.is_whitespace() || ",;\"".contains(letter))
        .filter(|word| !word.is_empty())
}

/// Whether a column shows that its header is that of dmon or pmon.
fn is_typical(column: &str) -> bool {
    gpu_measure(column).kind != CounterKind::Other || column == "pid" || column == "pviol"
}

struct DmonRow<'a> {
    header: &'a DmonHeader,
    cells: Vec<&'a str>,
}

impl DmonRow<'_> {
    fn cell(&self, column: &str) -> Option<&str> {
        self.cells.get(self.header.position(column)?).copied()
    }

    /// The command is the last column, and takes all the words that are left.
    fn command(&self) -> Option<String> {
        let words = self.cells.get(self.header.position("command")?..)?;
        Some(words.join(" "))
    }
}

fn parse_row(
    line: &TextLine,
    header: &DmonHeader,
    days: &mut DayCounter,
    builder: &mut SourceBuilder,
) -> Option<MonitorReading> {
    let row = header.split(line.text)?;
    let mut reading = MonitorReading::in_line(line.number);
    reading.gpu.index = Some(row.cell("gpu")?.parse().ok()?);
    if let Some(time_of_day) = row.cell("time") {
        reading.time = parse_time(&row, time_of_day, days)?;
    }

    if let Some(pid) = row.cell("pid") {
        // This is the row of a GPU without processes.
        if pid == "-" {
            return Some(reading);
        }

        let process_type = row.cell("type").unwrap_or("");
        let mut sighting = Sighting::parse(pid, row.command().as_deref(), process_type)?;
        if !line.is_terminated {
            sighting.name_may_be_cut = true;
            line.warn_of_possible_cut(builder);
        }
        reading.process = Some(sighting);
    }

    let lists_processes = header.lists_processes();
    for (column, text) in header.columns.iter().zip(&row.cells) {
        if LABEL_COLUMNS.contains(&column.as_str()) {
            continue;
        }
        let measure = if lists_processes {
            process_measure(column)
        } else {
            gpu_measure(column)
        };
        reading.add_or_warn(measure, plain_number(text), text, builder);
    }
    Some(reading)
}

fn parse_time(row: &DmonRow, time_of_day: &str, days: &mut DayCounter) -> Option<ReadingTime> {
    let date = with_dashes(row.cell("date").unwrap_or(FIRST_DAY));
    let time = ReadingTime::parse(&format!("{date} {time_of_day}"))?;
    if row.header.position("date").is_some() {
        return Some(time);
    }

    let mut timestamp = time.read_as(DateOrder::DayFirst)?;
    timestamp.time = days.advance_to(timestamp.time);
    Some(ReadingTime::certain(Some(timestamp)))
}

/// Makes `2024-03-20` of `20240320`. A date that a spreadsheet has respelled stays as it is.
fn with_dashes(date: &str) -> String {
    match (date.get(..4), date.get(4..6), date.get(6..)) {
        (Some(year), Some(month), Some(day)) if day.len() == 2 => format!("{year}-{month}-{day}"),
        _ => date.to_owned(),
    }
}

/// Counts the midnights in a log that has only times of day.
#[derive(Default)]
struct DayCounter {
    /// Since the first day began.
    latest: Ns,
}

impl DayCounter {
    /// A step back of up to an hour is a change of the clock, and a longer one is the next day.
    fn advance_to(&mut self, time_of_day: Ns) -> Ns {
        self.latest += (time_of_day - self.latest + HOUR).rem_euclid(DAY) - HOUR;
        self.latest
    }
}

fn process_measure(column: &str) -> Measure {
    match column {
        "sm" => Measure::new(CounterKind::TimeShare, "Time share", "%"),
        _ => gpu_measure(column),
    }
}

fn gpu_measure(column: &str) -> Measure {
    let (kind, name, unit) = match column {
        "sm" => (CounterKind::GpuUtil, "GPU-Util", "%"),
        "mem" => (CounterKind::MemoryUtil, "Memory active", "%"),
        // The header says MB, but the figures are the driver's MiB.
        "fb" => (CounterKind::MemoryUsed, "Memory used", "MiB"),
        "bar1" => (CounterKind::Other, "BAR1 memory used", "MiB"),
        "ccpm" => (CounterKind::Other, "Protected memory used", "MiB"),
        "pwr" => (CounterKind::Power, "Power", "W"),
        "temp" | "gtemp" => (CounterKind::Temperature, "Temperature", "°C"),
        "mtemp" => (CounterKind::Temperature, "Memory temperature", "°C"),
        "mclk" => (CounterKind::Clock, "Memory clock", "MHz"),
        "pclk" => (CounterKind::Clock, "Graphics clock", "MHz"),
        "rxpci" => (CounterKind::Pcie, "PCIe received", "MB/s"),
        "txpci" => (CounterKind::Pcie, "PCIe sent", "MB/s"),
        "smutil" => (CounterKind::SmActive, "SMs active", "%"),
        "enc" => (CounterKind::Other, "Encoder", "%"),
        "dec" => (CounterKind::Other, "Decoder", "%"),
        "jpg" => (CounterKind::Other, "JPEG decoder", "%"),
        "ofa" => (CounterKind::Other, "Optical flow", "%"),
        "pviol" => (CounterKind::Other, "Time over the power limit", "%"),
        "tviol" => (CounterKind::Other, "Over the thermal limit", ""),
        _ => (CounterKind::Other, column, ""),
    };
    Measure::new(kind, name, unit)
}
