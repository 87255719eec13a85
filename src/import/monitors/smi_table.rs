//! Reads the table that plain `nvidia-smi` prints, once or in a loop.
//!
//! It has a date, a box with two lines for each GPU, and a box with a line for each process. A
//! pasted table may lack the date or either box.
//!
//! ```text
//! Tue Oct 29 19:00:23 2024
//! | NVIDIA-SMI 550.54.15 ...                                                    |
//! |   0  Tesla T4            On   | 00000000:00:1E.0 Off |                    0 |
//! | N/A   41C    P0    26W /  70W |   1024MiB / 15360MiB |     37%      Default |
//! | Processes:                                                                  |
//! |    0   N/A  N/A      4321      C   python                           1020MiB |
//! ```

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::assemble::MonitorLog;
use super::reading::{Measure, MonitorReading, ReadingTime};
use super::sighting::Sighting;
use super::values::parse_value;
use super::warning::MonitorWarning;
use crate::import::error::Cause;
use crate::import::format::TextFormat;
use crate::import::input::Input;
use crate::import::parse::lines::{TextLine, for_each_line};
use crate::import::parse::pattern::pattern;
use crate::import::parse::timestamp::{DateOrder, Timestamp};
use crate::model::{BusAddress, CounterKind, GpuInfo, SourceBuilder};

pub const FORMAT: TextFormat = TextFormat {
    key: "nvidia-smi-table",
    recognise: |head| TITLE.is_match(&String::from_utf8_lossy(head)),
    read,
};

static TITLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\|\s*(?:NVIDIA-SMI\s[0-9]|Processes:\s|GPU\s+Name\s)"));

/// A GPU's first line. Captures its index, name and bus address.
static GPU_DESCRIPTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\|\s*([0-9]+)\s+(.+?)\s+(?:On|Off|N/A|WDDM|TCC|MCDM)\s*",
        r"\|\s*([0-9A-Fa-f]+:[0-9A-Fa-f]+:[0-9A-Fa-f]+\.[0-9])",
    ))
});

/// A GPU's second line. Captures its fan speed, temperature, power, memory and utilization.
static GPU_VALUES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\|\s*(\S+)\s+(\S+)\s+(?:P[0-9]+|N/A|ERR!)\s+([^\s/]+|N/A)\s*/[^|]*",
        r"\|\s*([^\s/]+|N/A|Not Supported)[^|]*",
        r"\|\s*(\S+)\s.*\|$",
    ))
});

/// Captures the index of the process's GPU, and its pid, type, name and memory.
static PROCESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\|\s*([0-9]+)\s+(?:\S+\s+\S+\s+)?([0-9]+)\s+([CGMO](?:\+[CGMO])*)\s+(.*?)",
        r"\s*(Not Supported|Insufficient Permissions|\S+)\s*\|$",
    ))
});

/// The lines of the boxes start and end with one of these.
const BORDERS: [char; 2] = ['|', '+'];

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let mut reader = SmiTableReader::default();
    let mut log = MonitorLog::default();

    for_each_line(input, builder, |line, builder| {
        match reader.parse_values(&line, builder) {
            Some(reading) => log.add(reading)?,
            None => reader.note_other_line(&line, builder),
        }
        Ok(())
    })?;

    log.finish(builder)
}

#[derive(Default)]
struct SmiTableReader {
    date: Option<Timestamp>,
    /// Whether a table has begun under that date. A date holds for one table only.
    is_date_taken: bool,
    gpus_by_index: FxHashMap<u32, GpuInfo>,
    /// The index of the GPU whose values are in the next line.
    awaited_gpu: Option<u32>,
}

impl SmiTableReader {
    /// Reads a line that has the values of a GPU or of a process.
    fn parse_values(
        &mut self,
        line: &TextLine,
        builder: &mut SourceBuilder,
    ) -> Option<MonitorReading> {
        let text = line.text.trim();
        if let Some(gpu) = self.awaited_gpu.take()
            && let Some(cells) = GPU_VALUES.captures(text)
        {
            let mut reading = self.empty_reading(line, gpu);
            add_gpu_values(&mut reading, cells.extract().1, builder);
            return Some(reading);
        }

        let (_, [gpu, pid, process_type, name, memory]) = PROCESS.captures(text)?.extract();
        let mut reading = self.empty_reading(line, gpu.parse().ok()?);
        reading.process = Some(Sighting::parse(pid, Some(name), process_type)?);
        reading.add_or_warn(memory_used(), value_of(memory), memory, builder);
        Some(reading)
    }

    fn empty_reading(&self, line: &TextLine, gpu_index: u32) -> MonitorReading {
        let mut reading = MonitorReading::in_line(line.number);
        reading.time = ReadingTime::certain(self.date);
        match self.gpus_by_index.get(&gpu_index) {
            Some(described) => reading.gpu = described.clone(),
            None => reading.gpu.index = Some(gpu_index),
        }
        reading
    }

    fn note_other_line(&mut self, line: &TextLine, builder: &mut SourceBuilder) {
        let text = line.text.trim();
        if let Some((index, gpu)) = parse_gpu_description(text) {
            self.gpus_by_index.insert(index, gpu);
            self.awaited_gpu = Some(index);
        } else if let Some(date) = Timestamp::parse(text, DateOrder::MonthFirst) {
            self.date = Some(date);
            self.is_date_taken = false;
        } else if text.starts_with('|') && text.contains("NVIDIA-SMI") {
            self.begin_table();
        } else if !text.starts_with(BORDERS) {
            line.skip(builder);
        } else if !line.is_terminated && !text.ends_with(BORDERS) {
            line.skip_as_cut(builder);
        } else if is_numbered_row(text) {
            builder.warn(MonitorWarning::RowOfAnotherKind { line: line.number });
        }
    }

    fn begin_table(&mut self) {
        if self.is_date_taken {
            self.date = None;
        }
        self.is_date_taken = true;
    }
}

fn parse_gpu_description(text: &str) -> Option<(u32, GpuInfo)> {
    let (_, [index, name, bus]) = GPU_DESCRIPTION.captures(text)?.extract();
    let index = index.parse().ok()?;

    let mut gpu = GpuInfo {
        index: Some(index),
        bus: BusAddress::parse(bus),
        ..GpuInfo::default()
    };
    // A name that is cut would keep this GPU from joining another source's.
    if !name.ends_with("...") {
        gpu.name = Some(name.to_owned());
    }
    Some((index, gpu))
}

fn is_numbered_row(text: &str) -> bool {
    let after_border = text[1..].trim_start();
    after_border.starts_with(|letter: char| letter.is_ascii_digit())
}

fn add_gpu_values(reading: &mut MonitorReading, cells: [&str; 5], builder: &mut SourceBuilder) {
    let [fan, temperature, power, memory, utilization] = cells;

    // Most data centre GPUs have no fan, so a gap in its speed is no cause for a warning.
    let fan_speed = Measure::new(CounterKind::Other, "Fan speed", "%");
    reading.values.push((fan_speed, value_of(fan)));

    let mut add = |measure, text| reading.add_or_warn(measure, value_of(text), text, builder);
    add(
        Measure::new(CounterKind::Temperature, "Temperature", "°C"),
        temperature,
    );
    add(Measure::new(CounterKind::Power, "Power", "W"), power);
    add(memory_used(), memory);
    add(
        Measure::new(CounterKind::GpuUtil, "GPU-Util", "%"),
        utilization,
    );
}

fn memory_used() -> Measure {
    Measure::new(CounterKind::MemoryUsed, "Memory used", "MiB")
}

fn value_of(text: &str) -> Option<f64> {
    parse_value(text, &[','])
}
