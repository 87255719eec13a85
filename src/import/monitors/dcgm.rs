//! `dcgmi dmon`.

use super::log::{Log, Measure, Reading, warn_of_gap};
use super::value::plain_number;
use crate::import::lines::{first_lines, for_each_line};
use crate::import::{Cause, Format, Input};
use crate::model::{CounterKind, SourceBuilder};

pub const FORMAT: Format = Format {
    key: "dcgmi-dmon",
    recognise: |head| first_header(head).is_some(),
    read,
};

fn fields_in(line: &str) -> Option<Vec<String>> {
    let rest = line
        .strip_prefix('#')?
        .trim_start()
        .strip_prefix("Entity ")
        .or(line.strip_prefix("#Entity\t"))?;
    Some(rest.split_whitespace().map(str::to_owned).collect())
}

fn first_header(head: &[u8]) -> Option<Vec<String>> {
    first_lines(head).iter().find_map(|line| fields_in(line))
}

/// With the factor that brings a value to that unit. The profiling fields run from 0 to 1.
fn measure(field: &str) -> (Measure, f64) {
    use CounterKind::*;
    let (kind, name, unit, factor) = match field {
        "GPUTL" => (GpuUtil, "GPU-Util", "%", 1.0),
        "MCUTL" => (MemoryUtil, "Memory active", "%", 1.0),
        "SMACT" => (SmActive, "SMs active", "%", 100.0),
        "GRACT" => (Other, "Graphics engine active", "%", 100.0),
        "SMOCC" => (Other, "SM occupancy", "%", 100.0),
        "TENSO" => (Other, "Tensor pipes active", "%", 100.0),
        "DRAMA" => (Other, "DRAM active", "%", 100.0),
        "FP64A" => (Other, "FP64 pipes active", "%", 100.0),
        "FP32A" => (Other, "FP32 pipes active", "%", 100.0),
        "FP16A" => (Other, "FP16 pipes active", "%", 100.0),
        "POWER" => (Power, "Power", "W", 1.0),
        "TOTEC" => (Other, "Energy since the driver loaded", "kJ", 1e-6),
        "FBUSD" => (MemoryUsed, "Memory used", "MiB", 1.0),
        "TMPTR" => (Temperature, "Temperature", "°C", 1.0),
        "MMTMP" => (Temperature, "Memory temperature", "°C", 1.0),
        "SMCLK" => (Clock, "SM clock", "MHz", 1.0),
        "MMCLK" => (Clock, "Memory clock", "MHz", 1.0),
        "PCITX" => (Pcie, "PCIe sent", "MB/s", 1e-6),
        "PCIRX" => (Pcie, "PCIe received", "MB/s", 1e-6),
        "NVLTX" => (Nvlink, "NVLink sent", "MB/s", 1e-6),
        "NVLRX" => (Nvlink, "NVLink received", "MB/s", 1e-6),
        _ => (Other, field, "", 1.0),
    };
    (Measure::new(kind, name, unit), factor)
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let (mut fields, mut log, mut previous_length) = (
        first_header(input.head()).unwrap_or_default(),
        Log::default(),
        0,
    );
    for_each_line(input, builder, |line, builder| {
        let (cells, mut reading) = (
            line.text.split_whitespace().collect::<Vec<_>>(),
            Reading {
                line: line.number,
                ..Reading::default()
            },
        );
        let is_cut = !line.is_terminated && line.text.len() < previous_length;
        match cells[..] {
            _ if let Some(named) = fields_in(line.text) => fields = named,
            ["ID" | "Id", ..] => {}
            _ if is_cut => line.skip_as_cut(builder),
            [entity @ ("GPU" | "GPU-I"), id, ref values @ ..]
                if values.len() == fields.len()
                    && let Ok(id) = id.parse() =>
            {
                *if entity == "GPU" {
                    &mut reading.gpu.index
                } else {
                    &mut reading.gpu.instance
                } = Some(id);
                for ((measure, factor), text) in
                    fields.iter().map(|field| measure(field)).zip(values)
                {
                    let value =
                        plain_number(text).map(|value| (value * factor * 1e9).round() / 1e9);
                    if value.is_none() {
                        warn_of_gap(builder, &measure.name, text, line.number);
                    }
                    reading.values.push((measure, value));
                }
                previous_length = line.text.len();
                log.add(reading)?;
            }
            _ => line.skip(builder),
        }
        Ok(())
    })?;
    log.finish(builder)
}
