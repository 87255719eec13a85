//! A scenario of a lesson, to be changed into a control, and what comes of running it.

use std::ops::Range;

use serde_json::Value;
use toml::Table;

use crate::fixtures::*;

#[derive(Clone, Default)]
pub struct Scenario(pub Table);

impl Scenario {
    pub fn with(mut self, key: &str, value: impl Into<toml::Value>) -> Self {
        self.0.insert(key.into(), value.into());
        self
    }

    fn processes(&mut self) -> &mut Vec<toml::Value> {
        self.0["process"].as_array_mut().unwrap()
    }

    fn process(&mut self, name: &str) -> &mut Table {
        let mut tables = self.processes().iter_mut();
        let found = tables.find(|table| table["name"].as_str() == Some(name));
        found.unwrap().as_table_mut().unwrap()
    }

    pub fn value_of(mut self, process: &str, key: &str) -> toml::Value {
        self.process(process)[key].clone()
    }

    pub fn with_key_of(mut self, process: &str, key: &str, value: impl Into<toml::Value>) -> Self {
        self.process(process).insert(key.into(), value.into());
        self
    }

    pub fn with_only(mut self, process: &str) -> Self {
        self.processes()
            .retain(|table| table["name"].as_str() == Some(process));
        self
    }

    /// The program's complaint about a scenario that cannot run.
    pub fn complaint(&self) -> String {
        let folder = Folder::new();
        folder.write("s", self.0.to_string());
        folder.complaint("simulate s -o out", 1)
    }

    pub fn run(&self) -> Run {
        let folder = Folder::new();
        folder.write("s", self.0.to_string());
        let printed = folder.stdout("simulate s -o out");
        Run { folder, printed }
    }
}

pub struct Run {
    /// Holds the trace as the file `out`.
    folder: Folder,
    printed: String,
}

/// A process's row in what `simulate` prints, which rounds as the window does.
pub struct Pace {
    pub rate_text: String,
    pub rate: f64,
    pub median_text: String,
    /// As in `2.39 ms to 2.47 ms`.
    pub range_text: String,
    /// The slowest step's time over the fastest's.
    pub spread: f64,
}

/// A kernel, call, range or turn. Times are in milliseconds.
pub struct Event {
    pub name: String,
    pub span: Range<f64>,
    pub blocks: Option<u32>,
}

impl Event {
    pub fn length(&self) -> f64 {
        self.span.end - self.span.start
    }
}

impl Run {
    pub fn pace(&self, process: &str) -> Pace {
        let mut rows = self.printed.lines().map(str::trim);
        let row = rows.find(|row| row.starts_with(process)).unwrap();
        let cells = row.split("  ").map(str::trim);
        let cells: Vec<&str> = cells.filter(|cell| !cell.is_empty()).collect();

        let (fastest, slowest) = (cells[3], cells[5]);
        Pace {
            rate_text: cells[1].into(),
            rate: cells[1].parse().unwrap(),
            median_text: cells[2].into(),
            range_text: format!("{fastest} to {slowest}"),
            spread: milliseconds(slowest) / milliseconds(fastest),
        }
    }

    /// The lines about processes that failed.
    pub fn failures(&self) -> Vec<&str> {
        let lines = self.printed.lines();
        lines.filter(|line| line.contains(": ")).collect()
    }

    pub fn who_failed(&self) -> Vec<&str> {
        let lines = self.failures().into_iter();
        lines.map(|line| line.split_once(':').unwrap().0).collect()
    }

    /// A process's events of one `kind`, by their starts.
    pub fn events(&self, process: &str, kind: &str) -> Vec<Event> {
        let path = self.folder.path("events.csv");
        if !path.exists() {
            self.folder.stdout("export out -o events.csv");
        }

        let mut events = Vec::new();
        for row in csv_rows(&std::fs::read_to_string(path).unwrap()) {
            let owner = if kind == "turn" { "name" } else { "process" };
            if row["kind"] == kind && row[owner] == process {
                let time = |column: &str| row[column].parse::<f64>().unwrap() / 1e6;
                events.push(Event {
                    name: row["name"].clone(),
                    span: time("start_ns")..time("end_ns"),
                    blocks: row["grid_x"].parse().ok(),
                });
            }
        }
        events.sort_by(|one, other| one.span.start.total_cmp(&other.span.start));
        events
    }

    pub fn kernels(&self, process: &str) -> Vec<Event> {
        self.events(process, "kernel")
    }

    pub fn kernel_at(&self, process: &str, time: f64) -> Option<Event> {
        let mut kernels = self.kernels(process).into_iter();
        kernels.find(|kernel| kernel.span.contains(&time))
    }

    pub fn summary(&self) -> Value {
        self.folder.summary("out")
    }

    /// The mean of one of the first GPU's counters within a span of milliseconds.
    pub fn counter(&self, name: &str, span: Range<f64>) -> f64 {
        let Range { start, end } = span;
        let summary = self
            .folder
            .summary(&format!("out --from {start}ms --to {end}ms"));

        let counters = summary["gpus"][0]["counters"].as_array().unwrap();
        let counter = counters.iter().find(|it| it["name"] == name).unwrap();
        counter["time_weighted_mean"].as_f64().unwrap()
    }
}

pub fn milliseconds(text: &str) -> f64 {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap());
    let per_millisecond = match unit {
        "ms" => 1.0,
        "µs" => 1e3,
        _ => panic!("{text}"),
    };
    number.trim().parse::<f64>().unwrap() / per_millisecond
}
