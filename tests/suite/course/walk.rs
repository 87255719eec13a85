//! Goes through a lesson in the window, and lets no number in its text pass unchecked.

use std::fs;
use std::ops::Range;

use egui::Key;
use toml::Table;

use super::run::{Run, Scenario, milliseconds};
use crate::fixtures::Folder;
use crate::fixtures::window::Window;

pub const LESSONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/lessons");
const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-traces");

pub fn read_table(path: &str) -> Table {
    fs::read_to_string(path).unwrap().parse().unwrap()
}

pub fn steps_of(lesson: &Table) -> Vec<Table> {
    let steps = lesson["step"].as_array().unwrap().iter();
    steps.map(|step| step.as_table().unwrap().clone()).collect()
}

pub fn words_of(step: &Table) -> Vec<&str> {
    step["text"].as_str().unwrap().split_whitespace().collect()
}

pub struct Walk {
    window: Window,
    steps: Vec<Table>,
    position: usize,
    scenario: Scenario,
    /// The step's text, without the phrases that have been checked.
    unchecked: String,
    is_answer_checked: bool,
}

impl Walk {
    pub fn begin(name: &str) -> Self {
        let path = format!("{LESSONS}/{name}.toml");
        let mut walk = Self {
            window: Window::open(&Folder::new(), &[&path]),
            steps: steps_of(&read_table(&path)),
            position: 0,
            scenario: Scenario::default(),
            unchecked: String::new(),
            is_answer_checked: false,
        };
        walk.take_up_step();
        walk
    }

    fn step(&self) -> &Table {
        &self.steps[self.position]
    }

    fn take_up_step(&mut self) {
        let step = self.step().clone();
        if let Some(shown) = step.get("show").and_then(toml::Value::as_str) {
            let path = if shown.contains('/') {
                format!("{LESSONS}/{shown}")
            } else {
                format!("{SAMPLES}/{shown}.toml")
            };
            self.scenario = Scenario(read_table(&path));
        }
        if let Some(mode) = step.get("mode") {
            self.scenario = self.scenario().with("mode", mode.clone());
        }

        self.unchecked = words_of(&step).join(" ");
        self.is_answer_checked = !step.contains_key("answer");
        self.shows(&format!("Step {} of", self.position + 1));
    }

    #[track_caller]
    fn assert_step_is_checked(&self) {
        let number = self.position + 1;
        assert!(self.is_answer_checked, "the answer of step {number}");

        // Every other piece is code. A name such as worker-3 begins with a letter.
        let prose = self.unchecked.split('`').step_by(2);
        for word in prose.flat_map(str::split_whitespace) {
            let is_list_marker = word.len() == 2 && word.ends_with('.');
            let is_number = word.starts_with(|first: char| first.is_ascii_digit());
            assert!(!is_number || is_list_marker, "{word} in step {number}");
        }
    }

    #[track_caller]
    pub fn next(&mut self) {
        self.assert_step_is_checked();
        self.window.key(Key::ArrowRight);
        self.position += 1;
        self.take_up_step();
    }

    #[track_caller]
    pub fn end(self) {
        self.assert_step_is_checked();
        assert_eq!(self.position + 1, self.steps.len());
    }

    /// The step's text has this phrase, which the caller has checked or made from a run.
    #[track_caller]
    pub fn says(&mut self, phrase: &str) {
        assert!(self.unchecked.contains(phrase), "{phrase:?} is not said");
        self.unchecked = self.unchecked.replacen(phrase, " ", 1);
    }

    #[track_caller]
    pub fn shows(&self, label: &str) {
        assert!(self.window.shows(label), "{label:?} is not shown");
    }

    #[track_caller]
    pub fn hides(&self, label: &str) {
        assert!(!self.window.shows(label), "{label:?} is shown");
    }

    /// The text says what the SM map counts.
    #[track_caller]
    pub fn cites_idle_sms(&mut self, idle_of_all: &str) {
        self.says(idle_of_all);
        self.shows(&format!("{idle_of_all} idle"));
    }

    /// The text says the process's rate, and the Throughput panel shows it.
    #[track_caller]
    pub fn cites_rate(&mut self, run: &Run, process: &str) {
        let rate = run.pace(process).rate_text;
        self.says(&format!("{rate} steps a second"));
        self.shows(&format!("{rate}/s"));
    }

    /// The text says the times of the process's fastest and slowest steps, and the panel shows them.
    #[track_caller]
    pub fn cites_step_times(&mut self, run: &Run, process: &str) {
        let range = run.pace(process).range_text;
        self.says(&format!("from {range}"));
        self.shows(&range);
    }

    /// The text says the length of the selection, which is that of `span`.
    #[track_caller]
    pub fn cites_selection(&mut self, span: &Range<f64>) {
        self.assert_span("select", span);
        self.says(&format!("{:.2} ms", span.end - span.start));
    }

    #[track_caller]
    pub fn assert_span(&self, key: &str, expected: &Range<f64>) {
        let span = self.span(key);
        let error = (span.start - expected.start).abs() + (span.end - expected.end).abs();
        assert!(error < 0.01, "{key} should be {expected:?}");
    }

    #[track_caller]
    pub fn answer_is(&mut self, choice: &str) {
        let answer = self.step()["answer"].as_integer().unwrap() as usize;
        assert_eq!(self.step()["choices"][answer - 1].as_str(), Some(choice));
        self.is_answer_checked = true;
    }

    pub fn span(&self, key: &str) -> Range<f64> {
        let edge = |index: usize| milliseconds(self.step()[key][index].as_str().unwrap());
        edge(0)..edge(1)
    }

    /// The instant of the SM map, in milliseconds.
    pub fn instant(&self) -> f64 {
        milliseconds(self.step()["at"].as_str().unwrap())
    }

    pub fn scenario(&self) -> Scenario {
        self.scenario.clone()
    }

    pub fn run(&self) -> Run {
        self.scenario.run()
    }
}

/// Within 3 %, which is the simulator's jitter.
#[track_caller]
pub fn assert_near(value: f64, expected: f64) {
    let error = (value / expected - 1.0).abs();
    assert!(error < 0.03, "{value} is not near {expected}");
}
