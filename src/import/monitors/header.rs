//! What the columns of a log are, from nvidia-smi's header or one that a user wrote.

use super::log::Measure;
use crate::import::lines::{delimiter_of, split};
use crate::import::stamp::{self, DateOrder};
use crate::model::{BusAddress, CounterKind, normalize_uuid};

#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    Time,
    Index,
    Name,
    Uuid,
    Bus,
    /// A label that may look like a number.
    Label,
    Pid,
    ProcessName,
    Measure {
        measure: Measure,
        is_known: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub delimiter: u8,
    pub columns: Vec<Column>,
}

impl Header {
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.trim_start_matches(['#', ' ']);
        let delimiter = delimiter_of(line);
        let cells = split(line, delimiter);
        // A shell command that lists the fields is no header.
        if cells
            .iter()
            .any(|cell| cell.contains('=') || cell.len() > 80)
            || cells.len() > 1_024
        {
            return None;
        }
        let header = Self::new(delimiter, cells.iter().map(|cell| column(cell)).collect());
        let is_known = |column: &&Column| {
            !matches!(
                column,
                Column::Measure {
                    is_known: false,
                    ..
                }
            )
        };
        let has_data = header.columns.iter().any(|column| {
            matches!(
                column,
                Column::Measure { is_known: true, .. } | Column::ProcessName
            )
        });
        let is_enough = header.columns.iter().filter(is_known).count() >= 2
            || cells
                .iter()
                .all(|cell| cell.contains('.') && cell.ends_with(']'));
        (has_data && is_enough).then_some(header)
    }

    /// In a list of processes, `name` is the process's.
    fn new(delimiter: u8, mut columns: Vec<Column>) -> Self {
        if columns.contains(&Column::Pid)
            && !columns.contains(&Column::ProcessName)
            && let Some(name) = columns.iter_mut().rfind(|column| **column == Column::Name)
        {
            *name = Column::ProcessName;
        }
        Self { delimiter, columns }
    }

    /// From the command that a pasted log begins with.
    pub fn of_command(line: &str) -> Option<Self> {
        let (_, rest) = line
            .split_once("--query-gpu")
            .or_else(|| line.split_once("--query-compute-apps"))?;
        let fields = rest
            .split(['=', ' ', '"', '\''])
            .find(|word| !word.is_empty())?;
        Some(Self::new(b',', fields.split(',').map(column).collect()))
    }

    /// From a row as nvidia-smi writes it. Nothing in it says which percentage or which memory a column is.
    pub fn guess(line: &str) -> Option<Self> {
        let cells: Vec<_> = line.split(", ").take(1_025).collect();
        let is_whole = |cell: &str| cell.parse::<u32>().is_ok();
        let is_word = |cell: &str| {
            cell.starts_with(|c: char| c.is_alphabetic() || "/.".contains(c))
                && cell.len() > 2
                && !cell.contains("Active")
        };
        let is_gpu_name = |cell: &str| {
            ["NVIDIA ", "Tesla ", "GeForce ", "Quadro ", "TITAN "]
                .iter()
                .any(|brand| cell.starts_with(brand))
        };
        let names_process = |index: usize| {
            index > 0
                && is_whole(cells[index - 1])
                && cells.get(index).is_some_and(|cell| {
                    is_word(cell) && !is_gpu_name(cell) && normalize_uuid(cell).is_none()
                })
        };
        let guess = |(index, &cell): (usize, &&str)| {
            let (number, unit) = cell.split_once(' ').unwrap_or((cell, ""));
            let numbered = |kind| Column::Measure {
                measure: Measure::new(kind, &format!("Column {}", index + 1), unit),
                is_known: false,
            };
            match cell {
                _ if cell.len() == 23
                    && cell.contains('/')
                    && stamp::parse(cell, DateOrder::DayFirst).is_some() =>
                {
                    Column::Time
                }
                _ if cell.starts_with("GPU-") && normalize_uuid(cell).is_some() => Column::Uuid,
                _ if cell.len() == 16
                    && cell.starts_with("0000")
                    && BusAddress::parse(cell).is_some() =>
                {
                    Column::Bus
                }
                _ if is_gpu_name(cell) => Column::Name,
                _ if names_process(index + 1) => Column::Pid,
                _ if names_process(index) => Column::ProcessName,
                "0" if index < 2
                    && cells.iter().any(|cell| {
                        cell.ends_with(" %") || cell.ends_with(" MiB") || is_gpu_name(cell)
                    }) =>
                {
                    Column::Index
                }
                _ if number.parse::<f64>().is_err() && !cell.starts_with('[') => Column::Label,
                _ if unit == "W" => numbered(CounterKind::Power),
                _ if unit == "MiB" && index > 0 && names_process(index - 1) => {
                    column("memory.used")
                }
                _ if ["", "%", "MiB", "MHz"].contains(&unit) => numbered(CounterKind::Other),
                _ => Column::Label,
            }
        };
        let columns: Vec<_> = cells.iter().enumerate().map(guess).collect();
        let is_telling = |column: &&Column| match column {
            Column::Measure { measure, .. } => !measure.unit.is_empty(),
            _ => matches!(
                column,
                Column::Time | Column::Uuid | Column::Bus | Column::Name
            ),
        };
        let has_measure = columns
            .iter()
            .any(|column| matches!(column, Column::Measure { .. }));
        let is_prose = 2 * columns
            .iter()
            .filter(|column| **column == Column::Label)
            .count()
            >= columns.len();
        (has_measure
            && !is_prose
            && columns.len() > 1
            && columns.iter().any(|column| is_telling(&column)))
        .then_some(Self {
            delimiter: b',',
            columns,
        })
    }
}

const UNITS: [(&str, &str); 11] = [
    ("pct", "%"),
    ("percent", "%"),
    ("mib", "MiB"),
    ("mb", "MB"),
    ("gib", "GiB"),
    ("gb", "GB"),
    ("w", "W"),
    ("watts", "W"),
    ("mw", "mW"),
    ("mhz", "MHz"),
    ("c", "°C"),
];

fn column(cell: &str) -> Column {
    let (title, bracketed) = cell
        .split_once(['[', '('])
        .map_or((cell, ""), |(title, unit)| {
            (title.trim(), unit.trim_end_matches([']', ')']))
        });
    let lowered = title.to_lowercase();
    let mut words: Vec<_> = lowered
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let unit_named = |word: &str| {
        UNITS
            .iter()
            .find(|unit| unit.0.eq_ignore_ascii_case(word))
            .map(|unit| unit.1)
    };
    let suffix = words
        .pop_if(|word| unit_named(word).is_some())
        .and_then(unit_named);
    for word in &mut words {
        *word = match *word {
            "utilization" | "utilisation" => "util",
            "memory" => "mem",
            "temperature" => "temp",
            "clocks" => "clock",
            other => other,
        };
    }
    // With its words sorted, `utilization.gpu` and `gpu_util` are one name.
    words.retain(|word| *word != "current");
    words.sort_unstable();
    let (kind, name, usual_unit) = match words.join(" ").as_str() {
        "timestamp" | "time" | "datetime" | "date time" | "ts" | "t unix" | "time unix"
        | "epoch" => {
            return Column::Time;
        }
        "index" | "gpu" | "gpu index" | "gpu id" | "gpu idx" => return Column::Index,
        "name" | "gpu name" => return Column::Name,
        "pid" => return Column::Pid,
        "name process" | "process" | "command" => return Column::ProcessName,
        "uuid" | "gpu uuid" => return Column::Uuid,
        "bus id pci" | "bus gpu id" | "bus id" | "bus pci" => return Column::Bus,
        "driver version" | "serial" | "gpu serial" | "count" | "cap compute" | "domain pci"
        | "device pci" => {
            return Column::Label;
        }
        "gpu util" | "util" => (CounterKind::GpuUtil, "GPU-Util", "%"),
        "mem util" => (CounterKind::MemoryUtil, "Memory active", "%"),
        "mem used" | "gpu mem used" => (CounterKind::MemoryUsed, "Memory used", "MiB"),
        "free mem" => (CounterKind::Other, "Memory free", "MiB"),
        "mem total" => (CounterKind::Other, "Memory total", "MiB"),
        "mem reserved" => (CounterKind::Other, "Memory reserved", "MiB"),
        "draw power" | "power" => (CounterKind::Power, "Power", "W"),
        "average draw power" => (CounterKind::Power, "Power, average", "W"),
        "draw instant power" => (CounterKind::Power, "Power, instant", "W"),
        "limit power" => (CounterKind::Other, "Power limit", "W"),
        "gpu temp" | "temp" => (CounterKind::Temperature, "Temperature", "°C"),
        "mem temp" => (CounterKind::Temperature, "Memory temperature", "°C"),
        "clock graphics" | "clock gr" => (CounterKind::Clock, "Graphics clock", "MHz"),
        "clock sm" => (CounterKind::Clock, "SM clock", "MHz"),
        "clock mem" => (CounterKind::Clock, "Memory clock", "MHz"),
        "clock video" => (CounterKind::Clock, "Video clock", "MHz"),
        "fan speed" => (CounterKind::Other, "Fan speed", "%"),
        "pstate" => (CounterKind::Other, "P-state (0 is fastest)", ""),
        _ => (CounterKind::Other, "", ""),
    };
    let unit = if bracketed.is_empty() {
        suffix.unwrap_or(usual_unit)
    } else {
        unit_named(bracketed).unwrap_or(bracketed)
    };
    Column::Measure {
        measure: Measure::new(kind, if name.is_empty() { title } else { name }, unit),
        is_known: !name.is_empty(),
    }
}
