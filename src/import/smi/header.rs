//! What the columns of a log are, from nvidia-smi's header or one that a user wrote.

use crate::model::CounterKind;

#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    Time,
    Index,
    Name,
    Uuid,
    Bus,
    /// A label that may look like a number.
    Label,
    Measure {
        kind: CounterKind,
        name: String,
        unit: String,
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
        let delimiter = [b'|', b'\t', b';', b',']
            .into_iter()
            .max_by_key(|&mark| line.bytes().filter(|&byte| byte == mark).count())?;
        let cells = split(line, delimiter);
        // A shell command that lists the fields is no header, and neither is a log of processes or of another vendor.
        let is_foreign =
            |cell: &String| cell.contains('=') || cell.len() > 80 || ["pid", "DeviceId"].contains(&cell.as_str());
        if cells.iter().any(is_foreign) {
            return None;
        }
        let columns: Vec<_> = cells.iter().map(|cell| column(cell)).collect();
        let is_known = |column: &&Column| !matches!(column, Column::Measure { is_known: false, .. });
        let has_measure = columns.iter().any(|column| matches!(column, Column::Measure { is_known: true, .. }));
        let is_enough = columns.iter().filter(is_known).count() >= 2
            || cells.iter().all(|cell| cell.contains('.') && cell.ends_with(']'));
        (has_measure && is_enough).then_some(Self { delimiter, columns })
    }
}

pub fn split(line: &str, delimiter: u8) -> Vec<String> {
    let separator = char::from(delimiter);
    if !line.contains('"') {
        return line.split(separator).map(|cell| cell.trim().to_owned()).collect();
    }
    // A quote opens a field only straight after the delimiter.
    let line = line.replace(&format!("{separator} \""), &format!("{separator}\""));
    let mut reader = csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter).from_reader(line.as_bytes());
    let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
    record.iter().map(|cell| cell.trim().to_owned()).collect()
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
        .map_or((cell, ""), |(title, unit)| (title.trim(), unit.trim_end_matches([']', ')'])));
    let lowered = title.to_lowercase();
    let mut words: Vec<_> = lowered.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let unit_named = |word: &str| UNITS.iter().find(|unit| unit.0.eq_ignore_ascii_case(word)).map(|unit| unit.1);
    let suffix = words.pop_if(|word| unit_named(word).is_some()).and_then(unit_named);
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
        "timestamp" | "time" | "datetime" | "date time" | "ts" | "t unix" | "time unix" | "epoch" => {
            return Column::Time;
        }
        "index" | "gpu" | "gpu index" | "gpu id" | "gpu idx" => return Column::Index,
        "name" | "gpu name" => return Column::Name,
        "uuid" | "gpu uuid" => return Column::Uuid,
        "bus id pci" | "bus gpu id" | "bus id" | "bus pci" => return Column::Bus,
        "driver version" | "serial" | "gpu serial" | "count" | "cap compute" | "domain pci" | "device pci" => {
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
    let unit =
        if bracketed.is_empty() { suffix.unwrap_or(usual_unit) } else { unit_named(bracketed).unwrap_or(bracketed) };
    Column::Measure {
        kind,
        name: if name.is_empty() { title } else { name }.to_owned(),
        unit: unit.to_owned(),
        is_known: !name.is_empty(),
    }
}
