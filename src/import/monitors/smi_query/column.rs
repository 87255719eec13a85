//! What a column holds, by its title in nvidia-smi's header or in one that a user wrote.

use crate::import::monitors::reading::Measure;
use crate::model::CounterKind;

#[derive(Clone, Debug, PartialEq)]
pub enum QueryColumn {
    Time,
    GpuIndex,
    GpuName,
    Uuid,
    Bus,
    /// Text that is not read, though it may look like a number.
    Label,
    Pid,
    ProcessName,
    Known(Measure),
    /// It is drawn under its title, if it turns out to hold numbers.
    Unknown(Measure),
}

/// The ways to spell a unit in a title, each with the unit as it is shown.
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

impl QueryColumn {
    /// Reads a title such as `utilization.gpu [%]`, `GPU util (pct)` or `gpu_util_pct`.
    pub fn from_title(cell: &str) -> Self {
        let title = ColumnTitle::parse(cell);
        if let Some(column) = column_without_values(&title.key) {
            return column;
        }

        let Some(mut measure) = known_measure(&title.key) else {
            let unit = title.unit.unwrap_or("");
            return Self::Unknown(Measure::new(CounterKind::Other, title.name, unit));
        };
        if let Some(unit) = title.unit {
            measure.unit = unit.into();
        }
        Self::Known(measure)
    }

    pub fn measure(&self) -> Option<&Measure> {
        match self {
            Self::Known(measure) | Self::Unknown(measure) => Some(measure),
            _ => None,
        }
    }
}

struct ColumnTitle<'a> {
    /// As written, without a unit in brackets.
    name: &'a str,
    /// The name's words, shortened and sorted, so that `utilization.gpu` and `gpu_util` are alike.
    key: String,
    unit: Option<&'a str>,
}

impl<'a> ColumnTitle<'a> {
    fn parse(cell: &'a str) -> Self {
        let (name, in_brackets) = match cell.split_once(['[', '(']) {
            Some((name, unit)) => (name.trim(), unit.trim_end_matches([']', ')'])),
            None => (cell, ""),
        };

        let lowered = name.to_lowercase();
        let mut words: Vec<_> = lowered
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(shortened)
            .collect();

        let mut unit = words.last().and_then(|word| unit_spelled(word));
        if unit.is_some() {
            words.pop();
        }
        if !in_brackets.is_empty() {
            unit = unit_spelled(in_brackets).or(Some(in_brackets));
        }

        words.retain(|word| *word != "current");
        words.sort_unstable();
        let key = words.join(" ");
        Self { name, key, unit }
    }
}

fn shortened(word: &str) -> &str {
    match word {
        "utilization" | "utilisation" => "util",
        "memory" => "mem",
        "temperature" => "temp",
        "clocks" => "clock",
        other => other,
    }
}

fn unit_spelled(word: &str) -> Option<&'static str> {
    let (_, unit) = UNITS
        .iter()
        .find(|(spelling, _)| spelling.eq_ignore_ascii_case(word))?;
    Some(unit)
}

fn column_without_values(key: &str) -> Option<QueryColumn> {
    Some(match key {
        "timestamp" | "time" | "datetime" | "date time" | "ts" | "t unix" | "time unix"
        | "epoch" => QueryColumn::Time,
        "index" | "gpu" | "gpu index" | "gpu id" | "gpu idx" => QueryColumn::GpuIndex,
        "name" | "gpu name" => QueryColumn::GpuName,
        "pid" => QueryColumn::Pid,
        "name process" | "process" | "command" => QueryColumn::ProcessName,
        "uuid" | "gpu uuid" => QueryColumn::Uuid,
        "bus id pci" | "bus gpu id" | "bus id" | "bus pci" => QueryColumn::Bus,
        "driver version" | "serial" | "gpu serial" | "count" | "cap compute" | "domain pci"
        | "device pci" => QueryColumn::Label,
        _ => return None,
    })
}

/// The measure has the unit that nvidia-smi gives it.
fn known_measure(key: &str) -> Option<Measure> {
    let (kind, name, unit) = match key {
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
        _ => return None,
    };
    Some(Measure::new(kind, name, unit))
}
