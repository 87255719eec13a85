//! `nvidia-smi dmon` and `pmon`: a line of names, a line of units, and rows parted by blanks.

use super::log::{Log, Measure, Reading, warn_of_gap};
use super::processes::Sighting;
use super::value::plain_number;
use crate::import::lines::{Line, first_lines, for_each_line};
use crate::import::stamp::{self, DateOrder};
use crate::import::{Cause, Format, Input};
use crate::model::{CounterKind, HOUR, Ns, SourceBuilder};

pub const FORMAT: Format = Format {
    key: "nvidia-smi-dmon",
    recognise: |head| first_header(head).is_some(),
    read,
};

fn words(line: &str) -> Vec<&str> {
    line.split(|c: char| c.is_whitespace() || ",;\"".contains(c))
        .filter(|word| !word.is_empty())
        .collect()
}

fn names_in(line: &str) -> Option<Vec<String>> {
    let names: Vec<_> = words(line.trim_start_matches('"').strip_prefix('#')?)
        .iter()
        .map(|name| name.to_lowercase())
        .collect();
    let gpu = names
        .iter()
        .position(|name| name != "date" && name != "time")?;
    let has_known = names.iter().any(|name| {
        measure(name, false).kind != CounterKind::Other || name == "pid" || name == "pviol"
    });
    (names[gpu] == "gpu" && has_known).then_some(names)
}

fn first_header(head: &[u8]) -> Option<Vec<String>> {
    first_lines(head).iter().find_map(|line| names_in(line))
}

fn measure(column: &str, is_of_process: bool) -> Measure {
    let (kind, name, unit) = match column {
        "sm" if is_of_process => (CounterKind::TimeShare, "Time share", "%"),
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

struct Reader {
    names: Vec<String>,
    log: Log,
    previous_length: usize,
    /// For times without a date: the last one, with the days that have passed added.
    clock: Ns,
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    // A log may begin with rows whose header comes later.
    let names = first_header(input.head()).unwrap_or_default();
    if names.iter().any(|name| name == "pid") {
        builder.source.format = "nvidia-smi-pmon".into();
    }
    let mut reader = Reader {
        names,
        log: Log::default(),
        previous_length: 0,
        clock: 0,
    };
    for_each_line(input, builder, |line, builder| {
        if let Some(names) = names_in(line.text) {
            reader.names = names;
        } else if !line.is_terminated && reader.is_short(line.text) {
            line.skip_as_cut(builder);
        } else if let Some(reading) = reader.parse_row(&line, builder) {
            reader.previous_length = line.text.len();
            reader.log.add(reading)?;
        } else if !line.text.starts_with('#') {
            line.skip(builder);
        }
        Ok(())
    })?;
    reader.log.finish(builder)
}

impl Reader {
    fn has(&self, column: &str) -> bool {
        self.names.iter().any(|name| name == column)
    }

    /// Only the commands of pmon make whole rows differ in length.
    fn is_short(&self, row: &str) -> bool {
        if self.has("pid") {
            words(row).len() < self.names.len()
        } else {
            row.len() < self.previous_length
        }
    }

    /// A spreadsheet's cells may be empty, or hold a decimal comma.
    fn cells<'a>(&self, row: &'a str) -> Vec<&'a str> {
        let cells: Vec<_> = row
            .split(if row.contains(';') { ';' } else { ',' })
            .map(|cell| cell.trim_matches([' ', '"']))
            .collect();
        if cells.len() == self.names.len() && !cells[0].is_empty() && !cells[0].contains(' ') {
            cells
        } else {
            words(row)
        }
    }

    fn parse_row(&mut self, line: &Line, builder: &mut SourceBuilder) -> Option<Reading> {
        let (cells, is_of_process) = (self.cells(line.text), self.has("pid"));
        let position = |column: &str| self.names.iter().position(|name| name == column);
        let cell = |column: &str| cells.get(position(column)?).copied();
        // A command may be missing, or hold blanks.
        let has_all = if is_of_process {
            cells.len() + 1 >= self.names.len()
        } else {
            cells.len() == self.names.len()
        };
        let mut reading = Reading {
            line: line.number,
            ..Reading::default()
        };
        reading.gpu.index = Some(cell("gpu").filter(|_| has_all)?.parse().ok()?);
        if let Some(time) = cell("time") {
            let date = cell("date").unwrap_or("19700101");
            let date = date
                .get(..4)
                .zip(date.get(4..6))
                .filter(|_| date.len() == 8)
                .map_or(date.into(), |(year, month)| {
                    format!("{year}-{month}-{}", &date[6..])
                });
            let stamps = [DateOrder::DayFirst, DateOrder::MonthFirst]
                .map(|order| stamp::parse(&format!("{date} {time}"), order));
            reading.stamps = Some(stamps).filter(|stamps| *stamps != [None; 2])?;
            if let Some(stamp) = stamps[0].filter(|_| position("date").is_none()) {
                self.clock += (stamp.time - self.clock + HOUR).rem_euclid(24 * HOUR) - HOUR;
                reading.stamps = [Some(stamp::Stamp {
                    time: self.clock,
                    ..stamp
                }); 2];
            }
        }
        if let Some(pid) = cell("pid") {
            if pid == "-" {
                return Some(reading);
            }
            let command = position("command")
                .and_then(|first| cells.get(first..))
                .map(|words| words.join(" "));
            let sighting = Sighting::listed(pid, command.as_deref(), cell("type").unwrap_or(""))?;
            reading.process = Some(Sighting {
                name_may_be_cut: !line.is_terminated,
                ..sighting
            });
            if !line.is_terminated {
                line.warn_of_possible_cut(builder);
            }
        }
        let is_value = |(name, _): &(&String, &&str)| {
            !["date", "time", "gpu", "pid", "type", "command"].contains(&name.as_str())
        };
        for (name, text) in self.names.iter().zip(&cells).filter(is_value) {
            let (measure, value) = (measure(name, is_of_process), plain_number(text));
            if value.is_none() {
                warn_of_gap(builder, &measure.name, text, line.number);
            }
            reading.values.push((measure, value));
        }
        Some(reading)
    }
}
