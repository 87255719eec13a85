//! Reads the output of `dcgmi dmon`, which has no times:
//!
//! ```text
//! #Entity   GPUTL   SMACT
//! ID
//! GPU 0     97      0.412
//! ```
//!
//! This is all that a monitor's format takes: a [`TextFormat`] that recognises the top of the file, a
//! loop that turns lines into readings, and an entry in the table of formats.

use super::assemble::MonitorLog;
use super::reading::{Measure, MonitorReading};
use super::values::plain_number;
use crate::import::error::Cause;
use crate::import::format::TextFormat;
use crate::import::input::Input;
use crate::import::parse::lines::{TextLine, first_lines, for_each_line};
use crate::model::{CounterKind, SourceBuilder};

pub const FORMAT: TextFormat = TextFormat {
    key: "dcgmi-dmon",
    recognise: |head| first_header(head).is_some(),
    read,
};

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    // A log may begin with rows whose header comes later.
    let mut fields = first_header(input.head()).unwrap_or_default();
    let mut log = MonitorLog::default();
    let mut previous_row_length = 0;

    for_each_line(input, builder, |line, builder| {
        if let Some(header) = parse_header(line.text) {
            fields = header;
        } else if is_line_of_units(line.text) {
            // The fields say what their units are.
        } else if !line.is_terminated && line.text.len() < previous_row_length {
            line.skip_as_cut(builder);
        } else if let Some(reading) = parse_row(&line, &fields, builder) {
            previous_row_length = line.text.len();
            log.add(reading)?;
        } else {
            line.skip(builder);
        }
        Ok(())
    })?;

    log.finish(builder)
}

fn first_header(head: &[u8]) -> Option<Vec<String>> {
    first_lines(head).iter().find_map(|line| parse_header(line))
}

/// The short names of the fields.
fn parse_header(line: &str) -> Option<Vec<String>> {
    let titles = line.strip_prefix('#')?.trim_start();
    let fields = titles
        .strip_prefix("Entity ")
        .or(line.strip_prefix("#Entity\t"))?;
    Some(fields.split_whitespace().map(str::to_owned).collect())
}

fn is_line_of_units(line: &str) -> bool {
    matches!(line.split_whitespace().next(), Some("ID" | "Id"))
}

fn parse_row(
    line: &TextLine,
    fields: &[String],
    builder: &mut SourceBuilder,
) -> Option<MonitorReading> {
    let cells: Vec<_> = line.text.split_whitespace().collect();
    let ([entity, id], values) = cells.split_first_chunk()?;
    if values.len() != fields.len() {
        return None;
    }

    let mut reading = MonitorReading::in_line(line.number);
    match *entity {
        "GPU" => reading.gpu.index = Some(id.parse().ok()?),
        "GPU-I" => reading.gpu.instance = Some(id.parse().ok()?),
        _ => return None,
    }

    for (field, text) in fields.iter().zip(values) {
        let (measure, factor) = measure_of(field);
        let value = plain_number(text).map(|value| without_rounding_noise(value * factor));
        reading.add_or_warn(measure, value, text, builder);
    }
    Some(reading)
}

/// In floating point, 0.07 times 100 is 7.000000000000001.
fn without_rounding_noise(value: f64) -> f64 {
    (value * 1e9).round() / 1e9
}

/// What a field measures, and the factor that brings its values to the measure's unit.
fn measure_of(field: &str) -> (Measure, f64) {
    use CounterKind as Kind;

    let (kind, name, unit, factor) = match field {
        "GPUTL" => (Kind::GpuUtil, "GPU-Util", "%", 1.0),
        "MCUTL" => (Kind::MemoryUtil, "Memory active", "%", 1.0),
        "POWER" => (Kind::Power, "Power", "W", 1.0),
        "TOTEC" => (Kind::Other, "Energy since the driver loaded", "kJ", 1e-6),
        "FBUSD" => (Kind::MemoryUsed, "Memory used", "MiB", 1.0),
        "TMPTR" => (Kind::Temperature, "Temperature", "°C", 1.0),
        "MMTMP" => (Kind::Temperature, "Memory temperature", "°C", 1.0),
        "SMCLK" => (Kind::Clock, "SM clock", "MHz", 1.0),
        "MMCLK" => (Kind::Clock, "Memory clock", "MHz", 1.0),
        "PCITX" => (Kind::Pcie, "PCIe sent", "MB/s", 1e-6),
        "PCIRX" => (Kind::Pcie, "PCIe received", "MB/s", 1e-6),
        "NVLTX" => (Kind::Nvlink, "NVLink sent", "MB/s", 1e-6),
        "NVLRX" => (Kind::Nvlink, "NVLink received", "MB/s", 1e-6),

        // The profiling fields run from 0 to 1.
        "SMACT" => (Kind::SmActive, "SMs active", "%", 100.0),
        "GRACT" => (Kind::Other, "Graphics engine active", "%", 100.0),
        "SMOCC" => (Kind::Other, "SM occupancy", "%", 100.0),
        "TENSO" => (Kind::Other, "Tensor pipes active", "%", 100.0),
        "DRAMA" => (Kind::Other, "DRAM active", "%", 100.0),
        "FP64A" => (Kind::Other, "FP64 pipes active", "%", 100.0),
        "FP32A" => (Kind::Other, "FP32 pipes active", "%", 100.0),
        "FP16A" => (Kind::Other, "FP16 pipes active", "%", 100.0),

        _ => (Kind::Other, field, "", 1.0),
    };
    (Measure::new(kind, name, unit), factor)
}
