//! `tegrastats`, from Jetson boards. Its tokens vary by board.

use std::sync::LazyLock;

use regex::Regex;

use super::log::{Log, Measure, Reading, warn_of_gap};
use super::value::plain_number;
use crate::import::lines::for_each_line;
use crate::import::stamp::{self, DateOrder, pattern};
use crate::import::{Cause, Format, Input};
use crate::model::{CounterKind, GpuInfo, SourceBuilder};

pub const FORMAT: Format = Format {
    key: "tegrastats",
    recognise: |head| ROW.is_match(&String::from_utf8_lossy(head)),
    read,
};

static ROW: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bRAM\s+([0-9]+)/[0-9]+MB\s+\(lfb"));

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let (mut log, mut previous_ending) = (Log::default(), (0, 0));
    for_each_line(input, builder, |line, builder| {
        let words: Vec<_> = line.text.split_whitespace().collect();
        let ending = (
            words.len(),
            words.last().map_or(0, |word| {
                word.chars()
                    .filter(|c| !c.is_ascii_digit() && *c != '.')
                    .count()
            }),
        );
        match ROW
            .captures(line.text)
            .and_then(|row| Some((row.get(0)?.start(), plain_number(&row[1]))))
        {
            _ if !line.is_terminated && ending < previous_ending => line.skip_as_cut(builder),
            Some((start, memory)) => {
                // It writes the month first, wherever it runs.
                let stamp = stamp::parse(line.text[..start].trim(), DateOrder::MonthFirst);
                let mut values = vec![(
                    Measure::new(
                        CounterKind::MemoryUsed,
                        "Memory used, with the CPU's",
                        "MiB",
                    ),
                    memory,
                )];
                words.iter().enumerate().for_each(|(index, word)| {
                    add_values(word, words.get(index + 1).unwrap_or(&""), &mut values)
                });
                if values
                    .iter()
                    .all(|(measure, value)| measure.kind != CounterKind::GpuUtil || value.is_none())
                {
                    warn_of_gap(builder, "The load of GR3D_FREQ", "", line.number);
                    values.push((load(), None));
                }
                let gpu = GpuInfo {
                    index: Some(0),
                    ..GpuInfo::default()
                };
                previous_ending = ending;
                log.add(Reading {
                    line: line.number,
                    stamps: [stamp; 2],
                    gpu,
                    process: None,
                    values,
                })?;
            }
            None if log.is_empty()
                && let Some(start) = stamp::parse(line.text, DateOrder::MonthFirst) =>
            {
                log.start = Some(start)
            }
            None => line.skip(builder),
        }
        Ok(())
    })?;
    log.finish(builder)
}

fn load() -> Measure {
    Measure::new(CounterKind::GpuUtil, "GPU load", "%")
}

fn add_values(word: &str, next: &str, values: &mut Vec<(Measure, Option<f64>)>) {
    // As in `43%@[305,0]`, where either part may be absent.
    let (percent, clock) = next.split_once('@').unwrap_or((next, ""));
    let percent = percent.strip_suffix('%').and_then(plain_number);
    match word {
        "GR3D_FREQ" | "GR3D" => {
            let fastest = clock
                .split(['[', ',', ']'])
                .filter_map(plain_number)
                .reduce(f64::max);
            values.extend(percent.map(|percent| (load(), Some(percent))));
            values.push((
                Measure::new(CounterKind::Clock, "GPU clock", "MHz"),
                fastest,
            ));
        }
        "EMC_FREQ" | "EMC" => values.push((
            Measure::new(CounterKind::MemoryUtil, "Memory active", "%"),
            percent,
        )),
        _ if let Some(degrees) = word.strip_prefix("GPU@").or(word.strip_prefix("gpu@")) => {
            // A sensor that is off reads −256.
            let degrees = degrees
                .strip_suffix('C')
                .and_then(plain_number)
                .filter(|&degrees| degrees > -200.0);
            values.push((
                Measure::new(CounterKind::Temperature, "Temperature", "°C"),
                degrees,
            ));
        }
        _ if ["VDD_", "POM_", "VIN"]
            .iter()
            .any(|rail| word.starts_with(rail))
            && (word.contains("GPU") || word.ends_with("IN")) =>
        {
            let now = next
                .split_once('/')
                .and_then(|(now, _average)| plain_number(now.trim_end_matches("mW")));
            let kind = if word.contains("GPU") {
                CounterKind::Power
            } else {
                CounterKind::Other
            };
            values.push((
                Measure::new(kind, &format!("Power, {word}"), "W"),
                now.filter(|&now| now >= 0.0).map(|now| now / 1e3),
            ));
        }
        _ => {}
    }
}
