//! Measures the opening of a file in the window.
//!
//! The window runs in a process of its own, so that the peak of memory is its alone. That child is
//! this benchmark started again with `--window PATH [explore]`. It prints the seconds until the
//! timeline was drawn, and with `explore` a second line on the time that detail and frames take.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::measure::{Cost, measure};
use crate::window::{DIVES, Window};

pub const CHILD_FLAG: &str = "--window";

pub struct Opening {
    /// The time until the timeline is drawn, and the peak until every tab has its figures.
    pub cost: Cost,
    /// Empty unless the trace was explored.
    pub details: String,
}

pub fn open(path: &Path) -> Cost {
    measure_child(path, &[]).cost
}

/// The time is that until every tab has its figures.
pub fn open_and_settle(path: &Path) -> Cost {
    measure(&child(path)).cost
}

pub fn open_and_explore(path: &Path) -> Opening {
    measure_child(path, &["explore"])
}

fn child(path: &Path) -> Command {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.arg(CHILD_FLAG).arg(path);
    child
}

fn measure_child(path: &Path, options: &[&str]) -> Opening {
    let measured = measure(child(path).args(options));

    let (seconds, details) = measured.stdout.split_once('\n').unwrap();
    Opening {
        cost: Cost {
            seconds: seconds.parse().unwrap(),
            peak_mebibytes: measured.cost.peak_mebibytes,
        },
        details: details.trim().into(),
    }
}

pub fn run_as_child(path: &Path, options: &[String]) {
    let start = Instant::now();
    let window = Window::open(path);
    println!("{}", start.elapsed().as_secs_f64());

    let mut window = window.settled();
    let should_explore = !options.is_empty();
    if should_explore {
        let detail_times = window.detail_times();
        for dive in 0..DIVES {
            window.dive(dive);
        }
        println!("detail {detail_times}; frames {}", window.frame_times());
    }
}
