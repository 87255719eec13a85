//! Measures the opening of a file in the window.
//!
//! The window runs in a process of its own, so that the peak of memory is its alone. That child is
//! this benchmark started again with `--window PATH [pan]`. It prints the seconds until the
//! timeline was drawn, and with `pan` a second line of frame times.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::measure::{Cost, measure};
use crate::window::{DIVES, Window};

pub const CHILD_FLAG: &str = "--window";

pub struct Opening {
    /// The time until the timeline is drawn, and the peak until every tab has its figures.
    pub cost: Cost,
    /// Empty unless the window was panned.
    pub frame_times: String,
}

pub fn open(path: &Path) -> Cost {
    measure_child(path, &[]).cost
}

pub fn open_and_pan(path: &Path) -> Opening {
    measure_child(path, &["pan"])
}

fn measure_child(path: &Path, options: &[&str]) -> Opening {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.arg(CHILD_FLAG).arg(path).args(options);
    let measured = measure(&child);

    let (seconds, frame_times) = measured.stdout.split_once('\n').unwrap();
    Opening {
        cost: Cost {
            seconds: seconds.parse().unwrap(),
            peak_mebibytes: measured.cost.peak_mebibytes,
        },
        frame_times: frame_times.trim().into(),
    }
}

pub fn run_as_child(path: &Path, options: &[String]) {
    let start = Instant::now();
    let window = Window::open(path);
    println!("{}", start.elapsed().as_secs_f64());

    let mut window = window.settled();
    let should_pan = !options.is_empty();
    if should_pan {
        for dive in 0..DIVES {
            window.dive(dive);
        }
        println!("{}", window.frame_times());
    }
}
