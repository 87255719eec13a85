//! What plain `nvidia-smi` prints, once or in a loop. Pastes may lack the date or either box.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::log::{Log, Measure, Reading, warn_of_gap};
use super::processes::Sighting;
use super::value::parse_value;
use crate::import::lines::{Line, for_each_line};
use crate::import::stamp::{self, DateOrder, Stamp, pattern};
use crate::import::{Cause, Format, Input};
use crate::model::{BusAddress, CounterKind, GpuInfo, SourceBuilder, WarningKind};

pub const FORMAT: Format = Format {
    key: "nvidia-smi-table",
    recognise: |head| TITLE.is_match(&String::from_utf8_lossy(head)),
    read,
};

static TITLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\|\s*(?:NVIDIA-SMI\s[0-9]|Processes:\s|GPU\s+Name\s)"));
static GPU: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\|\s*([0-9]+)\s+(.+?)\s+(?:On|Off|N/A|WDDM|TCC|MCDM)\s*\|\s*([0-9A-Fa-f]+:[0-9A-Fa-f]+:[0-9A-Fa-f]+\.[0-9])",
    )
});
static VALUES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\|\s*(\S+)\s+(\S+)\s+(?:P[0-9]+|N/A|ERR!)\s+([^\s/]+|N/A)\s*/[^|]*\|\s*([^\s/]+|N/A|Not Supported)[^|]*\|\s*(\S+)\s.*\|$",
    )
});
static PROCESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\|\s*([0-9]+)\s+(?:\S+\s+\S+\s+)?([0-9]+)\s+([CGMO](?:\+[CGMO])*)\s+(.*?)\s*(Not Supported|Insufficient Permissions|\S+)\s*\|$",
    )
});

#[derive(Default)]
struct Reader {
    log: Log,
    date: Option<Stamp>,
    /// Whether a table has begun under that date already.
    is_date_taken: bool,
    gpus: FxHashMap<u32, GpuInfo>,
    /// The GPU whose values are in the next line.
    awaited: Option<u32>,
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let mut reader = Reader::default();
    for_each_line(input, builder, |line, builder| {
        reader
            .parse(&line, builder)
            .map_or(Ok(()), |reading| reader.log.add(reading))
    })?;
    reader.log.finish(builder)
}

impl Reader {
    fn parse(&mut self, line: &Line, builder: &mut SourceBuilder) -> Option<Reading> {
        let (text, awaited) = (line.text.trim(), self.awaited.take());
        let mut value = |kind, name, unit, text: &str| {
            let value = parse_value(text.trim_end_matches('%'), &[',']);
            // Most data centre GPUs have no fan.
            if value.is_none() && kind != CounterKind::Other {
                warn_of_gap(builder, name, text, line.number);
            }
            (Measure::new(kind, name, unit), value)
        };
        let (index, process, values) =
            if let Some((index, cells)) = awaited.zip(VALUES.captures(text)) {
                let values = vec![
                    value(CounterKind::Other, "Fan speed", "%", &cells[1]),
                    value(CounterKind::Temperature, "Temperature", "°C", &cells[2]),
                    value(CounterKind::Power, "Power", "W", &cells[3]),
                    value(CounterKind::MemoryUsed, "Memory used", "MiB", &cells[4]),
                    value(CounterKind::GpuUtil, "GPU-Util", "%", &cells[5]),
                ];
                (index, None, values)
            } else if let Some(cells) = PROCESS.captures(text)
                && let Some((index, process)) = cells[1].parse().ok().zip(Sighting::listed(
                    &cells[2],
                    Some(&cells[4]),
                    &cells[3],
                ))
            {
                (
                    index,
                    Some(process),
                    vec![value(
                        CounterKind::MemoryUsed,
                        "Memory used",
                        "MiB",
                        &cells[5],
                    )],
                )
            } else {
                self.note(line, text, builder);
                return None;
            };
        let gpu = self.gpus.get(&index).cloned().unwrap_or(GpuInfo {
            index: Some(index),
            ..GpuInfo::default()
        });
        Some(Reading {
            line: line.number,
            stamps: [self.date; 2],
            gpu,
            process,
            values,
        })
    }

    fn note(&mut self, line: &Line, text: &str, builder: &mut SourceBuilder) {
        if let Some((cells, index)) = GPU
            .captures(text)
            .and_then(|cells| cells[1].parse().ok().map(|index| (cells, index)))
        {
            // A name that is cut would keep this GPU from joining another source's.
            let name = Some(cells[2].to_owned()).filter(|name| !name.ends_with("..."));
            self.gpus.insert(
                index,
                GpuInfo {
                    index: Some(index),
                    name,
                    bus: BusAddress::parse(&cells[3]),
                    ..GpuInfo::default()
                },
            );
            self.awaited = Some(index);
        } else if let Some(date) = stamp::parse(text, DateOrder::MonthFirst) {
            (self.date, self.is_date_taken) = (Some(date), false);
        } else if text.starts_with('|') && text.contains("NVIDIA-SMI") {
            self.date = self.date.filter(|_| !self.is_date_taken);
            self.is_date_taken = true;
        } else if !text.starts_with(['|', '+']) {
            line.skip(builder);
        } else if !line.is_terminated && !text.ends_with(['|', '+']) {
            line.skip_as_cut(builder);
        } else if text[1..]
            .trim_start()
            .starts_with(|c: char| c.is_ascii_digit())
        {
            builder.warn_in_words(WarningKind::NotDrawn, || {
                format!(
                    "Line {} is a row of another kind, such as a MIG device's, and is skipped",
                    line.number
                )
            });
        }
    }
}
