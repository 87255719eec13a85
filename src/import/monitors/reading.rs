//! What one row of a monitor's log says, whichever tool wrote it.

use super::sighting::Sighting;
use super::warning::MonitorWarning;
use crate::import::parse::timestamp::{DateOrder, Timestamp};
use crate::model::{CounterKind, GpuInfo, SourceBuilder};

#[derive(Default)]
pub struct MonitorReading {
    pub line: u64,
    pub time: ReadingTime,
    /// As much as the row says of its GPU, which may be nothing.
    pub gpu: GpuInfo,
    /// The process that the values belong to. Without one they are the whole GPU's.
    pub process: Option<Sighting>,
    /// A measure without a value is drawn as a gap.
    pub values: Vec<(Measure, Option<f64>)>,
}

impl MonitorReading {
    pub fn in_line(line: u64) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }

    /// Adds the value that was read from `text`. If there is none, adds a gap and warns of it.
    pub fn add_or_warn(
        &mut self,
        measure: Measure,
        value: Option<f64>,
        text: &str,
        builder: &mut SourceBuilder,
    ) {
        if value.is_none() {
            builder.warn(MonitorWarning::GapInValues {
                measure: &measure.name,
                text,
                line: self.line,
            });
        }
        self.values.push((measure, value));
    }
}

/// Something that a tool measures. It becomes a counter for each GPU or process that has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    pub kind: CounterKind,
    pub name: String,
    pub unit: String,
}

impl Measure {
    pub fn new(kind: CounterKind, name: &str, unit: &str) -> Self {
        Self {
            kind,
            name: name.into(),
            unit: unit.into(),
        }
    }

    pub fn is_possible(&self, value: f64) -> bool {
        self.kind != CounterKind::GpuUtil || (0.0..=100.0).contains(&value)
    }
}

/// A row's time, read both day first and month first. Only the whole log can show which is meant.
#[derive(Clone, Copy, Default)]
pub struct ReadingTime {
    day_first: Option<Timestamp>,
    month_first: Option<Timestamp>,
}

impl ReadingTime {
    /// Gives nothing for a text that is no time in either order.
    pub fn parse(text: &str) -> Option<Self> {
        let time = Self {
            day_first: Timestamp::parse(text, DateOrder::DayFirst),
            month_first: Timestamp::parse(text, DateOrder::MonthFirst),
        };
        time.is_present().then_some(time)
    }

    /// For a tool whose order of day and month is known.
    pub fn certain(timestamp: Option<Timestamp>) -> Self {
        Self {
            day_first: timestamp,
            month_first: timestamp,
        }
    }

    pub fn is_present(self) -> bool {
        self.day_first.is_some() || self.month_first.is_some()
    }

    pub fn depends_on_order(self) -> bool {
        self.day_first != self.month_first
    }

    pub fn read_as(self, order: DateOrder) -> Option<Timestamp> {
        match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
        }
    }
}
