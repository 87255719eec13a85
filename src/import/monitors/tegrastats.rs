//! Reads the output of `tegrastats`, from Jetson boards.
//!
//! ```text
//! 03-20-2024 14:00:00 RAM 2210/7620MB (lfb 4x2MB) EMC_FREQ 3% GR3D_FREQ 43%@[305,0] GPU@41.5C
//! ```
//!
//! The words after the RAM vary by board, and older versions write no time.

use std::sync::LazyLock;

use regex::Regex;

use super::assemble::MonitorLog;
use super::reading::{Measure, MonitorReading, ReadingTime};
use super::values::plain_number;
use super::warning::MonitorWarning;
use crate::import::error::Cause;
use crate::import::format::TextFormat;
use crate::import::input::Input;
use crate::import::parse::lines::{TextLine, for_each_line};
use crate::import::parse::pattern::pattern;
use crate::import::parse::timestamp::{DateOrder, Timestamp};
use crate::model::{CounterKind, SourceBuilder};

pub const FORMAT: TextFormat = TextFormat {
    key: "tegrastats",
    recognise: |head| RAM.is_match(&String::from_utf8_lossy(head)),
    read,
};

/// Every row has this after its time. Captures the memory in use.
static RAM: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bRAM\s+([0-9]+)/[0-9]+MB\s+\(lfb"));

/// tegrastats writes the month first, wherever it runs.
const DATE_ORDER: DateOrder = DateOrder::MonthFirst;

/// A sensor that is off reads −256 °C.
const LOWEST_TRUE_TEMPERATURE: f64 = -200.0;

const RAIL_PREFIXES: [&str; 3] = ["VDD_", "POM_", "VIN"];

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let mut log = MonitorLog::default();
    let mut previous_length = RowLength::default();

    for_each_line(input, builder, |line, builder| {
        let words: Vec<_> = line.text.split_whitespace().collect();
        let length = RowLength::of(&words);

        if !line.is_terminated && length < previous_length {
            line.skip_as_cut(builder);
        } else if let Some(reading) = parse_row(&line, &words, builder) {
            previous_length = length;
            log.add(reading)?;
        } else if log.is_empty()
            && let Some(start) = Timestamp::parse(line.text, DATE_ORDER)
        {
            log.start = Some(start);
        } else {
            line.skip(builder);
        }
        Ok(())
    })?;

    log.finish(builder)
}

/// How long a row is, apart from its numbers. One that is shorter than the last has been cut.
#[derive(Default, PartialEq, PartialOrd)]
struct RowLength {
    words: usize,
    letters_in_last_word: usize,
}

impl RowLength {
    fn of(words: &[&str]) -> Self {
        let last_word = words.last().unwrap_or(&"");
        let letters = last_word.matches(|letter: char| !letter.is_ascii_digit() && letter != '.');
        Self {
            words: words.len(),
            letters_in_last_word: letters.count(),
        }
    }
}

fn parse_row(
    line: &TextLine,
    words: &[&str],
    builder: &mut SourceBuilder,
) -> Option<MonitorReading> {
    let ram = RAM.captures(line.text)?;
    let time = line.text[..ram.get(0)?.start()].trim();

    let mut reading = MonitorReading::in_line(line.number);
    reading.time = ReadingTime::certain(Timestamp::parse(time, DATE_ORDER));
    reading.gpu.index = Some(0);

    let values = &mut reading.values;
    let memory = Measure::new(
        CounterKind::MemoryUsed,
        "Memory used, with the CPU's",
        "MiB",
    );
    values.push((memory, plain_number(&ram[1])));
    for (position, word) in words.iter().enumerate() {
        let next_word = words.get(position + 1).unwrap_or(&"");
        add_values(word, next_word, values);
    }

    let has_load = values
        .iter()
        .any(|(measure, _)| measure.kind == CounterKind::GpuUtil);
    if !has_load {
        builder.warn(MonitorWarning::GapInValues {
            measure: "The load of GR3D_FREQ",
            text: "",
            line: line.number,
        });
        values.push((gpu_load(), None));
    }
    Some(reading)
}

/// Adds what `word` names, if it is about the GPU. Most words have their value in the next one.
fn add_values(word: &str, next_word: &str, values: &mut Vec<(Measure, Option<f64>)>) {
    if matches!(word, "GR3D_FREQ" | "GR3D") {
        if let Some(load) = percent_in(next_word) {
            values.push((gpu_load(), Some(load)));
        }
        let clock = Measure::new(CounterKind::Clock, "GPU clock", "MHz");
        values.push((clock, fastest_clock_in(next_word)));
    } else if matches!(word, "EMC_FREQ" | "EMC") {
        let memory_active = Measure::new(CounterKind::MemoryUtil, "Memory active", "%");
        values.push((memory_active, percent_in(next_word)));
    } else if let Some(("GPU" | "gpu", degrees)) = word.split_once('@') {
        let temperature = Measure::new(CounterKind::Temperature, "Temperature", "°C");
        values.push((temperature, temperature_in(degrees)));
    } else if let Some(power) = power_of_rail(word) {
        values.push((power, watts_in(next_word)));
    }
}

fn gpu_load() -> Measure {
    Measure::new(CounterKind::GpuUtil, "GPU load", "%")
}

/// The measure of a rail that feeds the GPU or the whole board.
fn power_of_rail(word: &str) -> Option<Measure> {
    if !RAIL_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
        return None;
    }

    let kind = if word.contains("GPU") {
        CounterKind::Power
    } else if word.ends_with("IN") {
        CounterKind::Other
    } else {
        return None;
    };
    Some(Measure::new(kind, &format!("Power, {word}"), "W"))
}

/// Reads the 43 of `43%@[305,0]`, where either part may be absent.
fn percent_in(word: &str) -> Option<f64> {
    let before_clocks = word.split('@').next()?;
    plain_number(before_clocks.strip_suffix('%')?)
}

/// Reads the 305 of `43%@[305,0]`.
fn fastest_clock_in(word: &str) -> Option<f64> {
    let (_, clocks) = word.split_once('@')?;
    let clocks = clocks.split(['[', ',', ']']).filter_map(plain_number);
    clocks.reduce(f64::max)
}

fn temperature_in(text: &str) -> Option<f64> {
    let degrees = plain_number(text.strip_suffix('C')?)?;
    (degrees > LOWEST_TRUE_TEMPERATURE).then_some(degrees)
}

/// Reads the first figure of `1530mW/1490mW`. The second is an average.
fn watts_in(word: &str) -> Option<f64> {
    let (present, _average) = word.split_once('/')?;
    let milliwatts = plain_number(present.trim_end_matches("mW"))?;
    (milliwatts >= 0.0).then_some(milliwatts / 1e3)
}
