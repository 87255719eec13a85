//! Runs the recorder once, and watches its processor time and memory through `/proc`.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use gpulanes::Trace;
use gpulanes::summary::Summary;

use crate::fakes;

const POLL_PERIOD: Duration = Duration::from_millis(200);

// Positions of fields in `/proc/PID/stat`, and their units.
const OWN_TICKS: Range<usize> = 13..15;
const OWN_AND_CHILDREN_TICKS: Range<usize> = 13..17;
const RESIDENT_PAGES: usize = 23;
const TICKS_PER_SECOND: f64 = 100.0;
const KIB_PER_PAGE: f64 = 4.0;

/// A finished recording.
pub struct Recording {
    pub summary: Summary,
    /// What the traced program printed.
    pub stdout: String,
    pub usage: Usage,
}

/// What the recorder took of the machine.
#[derive(Default)]
pub struct Usage {
    /// The share of one core, with the MPS queries that the recorder starts and without the traced
    /// program.
    cpu_share: f64,
    /// One reading for each poll.
    resident_kib: Vec<f64>,
}

impl Recording {
    /// Runs the shell commands of `setup`, and then `gpulanes record` with `arguments`.
    pub fn measure(setup: &str, arguments: &str) -> Self {
        // A traced program is counted among the children when it ends.
        let counted_ticks = if arguments.contains("-- ") {
            OWN_TICKS
        } else {
            OWN_AND_CHILDREN_TICKS
        };

        let folder = tempfile::tempdir().unwrap();
        let mut recorder = start_recorder(folder.path(), setup, arguments);
        let usage = watch_until_exit(&mut recorder, counted_ticks);

        let output = recorder.wait_with_output().unwrap();
        let trace = Trace::open([folder.path().join("run")]).unwrap();
        Self {
            summary: trace.summary(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            usage,
        }
    }
}

fn start_recorder(folder: &Path, setup: &str, arguments: &str) -> Child {
    let gpulanes = env!("CARGO_BIN_EXE_gpulanes");
    let script = format!("{setup}\nexec '{gpulanes}' record -o run {arguments}");

    let mut shell = Command::new("sh");
    shell.args(["-c", &script]);
    shell.envs(fakes::environment(folder)).current_dir(folder);
    shell.stdout(Stdio::piped()).stderr(Stdio::null());
    shell.spawn().unwrap()
}

fn watch_until_exit(recorder: &mut Child, counted_ticks: Range<usize>) -> Usage {
    let start = Instant::now();
    let mut usage = Usage::default();

    while recorder.try_wait().unwrap().is_none() {
        let stat = read_stat(recorder.id());
        let ticks: f64 = stat[counted_ticks.clone()].iter().sum();
        usage.cpu_share = ticks / TICKS_PER_SECOND / start.elapsed().as_secs_f64();
        usage.resident_kib.push(stat[RESIDENT_PAGES] * KIB_PER_PAGE);
        std::thread::sleep(POLL_PERIOD);
    }
    usage
}

/// The fields of `/proc/PID/stat`, with 0 for those that are not numbers.
fn read_stat(pid: u32) -> Vec<f64> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let fields = stat.split(' ');
    fields.map(|field| field.parse().unwrap_or(0.0)).collect()
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cpu_percent = 100.0 * self.cpu_share;
        let (first_half, second_half) = self.resident_kib.split_at(self.resident_kib.len() / 2);
        let first_peak = peak_mebibytes(first_half);
        let second_peak = peak_mebibytes(second_half);
        write!(
            f,
            "recorder {cpu_percent:.2} % of a core, \
             at most {first_peak:.0} MiB in the first half and {second_peak:.0} in the second"
        )
    }
}

fn peak_mebibytes(readings_kib: &[f64]) -> f64 {
    readings_kib.iter().copied().fold(0.0, f64::max) / 1_024.0
}
