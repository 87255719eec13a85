//! The recorder against the fake libraries: its intake of kernels, and the cost and memory of sampling.
//!
//! `cargo bench --bench record -- [SECONDS]`

#![allow(clippy::unwrap_used)]

#[cfg(target_os = "linux")]
#[path = "../tests/fakes/mod.rs"]
mod fakes;

#[cfg(not(target_os = "linux"))]
fn main() {
    panic!("recording needs Linux");
}

#[cfg(target_os = "linux")]
fn main() {
    let seconds = std::env::args()
        .find_map(|argument| argument.parse().ok())
        .unwrap_or(20);
    for (options, rate) in [("--no-calls", 500_000), ("", 500_000), ("", 1_500_000)] {
        let run = Run::new(
            "",
            &format!("{options} -- program init length=100 rate={rate},{seconds} sync"),
        );
        let warnings = &run.summary.sources[0].warnings;
        let dropped = warnings
            .iter()
            .find(|warning| warning.kind == "dropped")
            .map_or(0, |warning| warning.count);
        let kernels = run.summary.gpus[0].work.kernel_count.unwrap();
        println!(
            "{} kernels/s {}: {kernels} of {} recorded, {dropped} records dropped; {run}",
            run.stdout.trim(),
            if options.is_empty() {
                "and as many calls"
            } else {
                "alone"
            },
            rate * seconds,
        );
    }
    let with_mps = "nvidia-cuda-mps-control -d; echo 0 M 512 a >$FAKE_PROCESSES/5000002; echo 0 M 512 b >$FAKE_PROCESSES/5000003";
    for (what, setup) in [
        ("one idle GPU", ""),
        ("one GPU with an MPS server and two clients", with_mps),
    ] {
        println!(
            "sampling at 10 Hz, {what}: {}",
            Run::new(setup, &format!("--duration {}s", 3 * seconds))
        );
    }
}

#[cfg(target_os = "linux")]
use measure::Run;

#[cfg(target_os = "linux")]
mod measure {
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

    pub struct Run {
        pub summary: gpulanes::summary::Summary,
        pub stdout: String,

        /// Of one core, with the MPS queries that it starts and without the traced program.
        cpu_share: f64,
        resident_kib: Vec<f64>,
    }

    impl Run {
        pub fn new(setup: &str, arguments: &str) -> Self {
            let folder = tempfile::tempdir().unwrap();
            let script = format!(
                "{setup}\nexec '{}' record -o run {arguments}",
                env!("CARGO_BIN_EXE_gpulanes")
            );
            let mut command = Command::new("sh");
            command
                .args(["-c", &script])
                .envs(super::fakes::environment(folder.path()))
                .current_dir(&folder);
            let (mut recorder, began) = (
                command
                    .stdout(Stdio::piped())
                    .stderr(Stdio::null())
                    .spawn()
                    .unwrap(),
                Instant::now(),
            );
            let (mut cpu_share, mut resident_kib) = (0.0, Vec::new());
            while recorder.try_wait().unwrap().is_none() {
                let stat =
                    std::fs::read_to_string(format!("/proc/{}/stat", recorder.id())).unwrap();
                let fields: Vec<f64> = stat
                    .split(' ')
                    .map(|field| field.parse().unwrap_or(0.0))
                    .collect();
                // A traced program is counted among the children when it ends.
                let ticks: f64 = fields[if arguments.contains("program") {
                    13..15
                } else {
                    13..17
                }]
                .iter()
                .sum();
                cpu_share = ticks / 100.0 / began.elapsed().as_secs_f64();
                resident_kib.push(fields[23] * 4.0);
                std::thread::sleep(Duration::from_millis(200));
            }
            let path = folder.path().join("run");
            Self {
                stdout: String::from_utf8(recorder.wait_with_output().unwrap().stdout).unwrap(),
                summary: gpulanes::Trace::open([&path]).unwrap().summary(),

                cpu_share,
                resident_kib,
            }
        }
    }

    impl std::fmt::Display for Run {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            let (first, second) = self.resident_kib.split_at(self.resident_kib.len() / 2);
            let [first, second] =
                [first, second].map(|half| half.iter().copied().fold(0.0, f64::max) / 1_024.0);
            write!(
                f,
                "recorder {:.2} % of a core, at most {first:.0} MiB in the first half and {second:.0} in the second",
                100.0 * self.cpu_share
            )
        }
    }
}
