//! Logs with very many clients, and very many logs.

use std::fmt::Write;
use std::path::Path;

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

const MPS_TIME: &str = "%Y-%m-%d %H:%M:%S%.3f";
const MONITOR_TIME: &str = "%Y/%m/%d %H:%M:%S%.3f";

fn time_at(milliseconds: usize) -> DateTime {
    date(2024, 3, 4).at(9, 0, 0, 0) + SignedDuration::from_millis(milliseconds as i64)
}

/// One of the two logs of MPS.
struct MpsLog {
    /// The name and the pid that each line has.
    writer: &'static str,
    text: String,
}

impl MpsLog {
    fn new(writer: &'static str) -> Self {
        let text = String::new();
        let mut log = Self { writer, text };
        log.add(0, "Start");
        log
    }

    fn add(&mut self, milliseconds: usize, message: &str) {
        let time = time_at(milliseconds).strftime(MPS_TIME);
        writeln!(self.text, "[{time} {}] {message}", self.writer).unwrap();
    }
}

/// One client after another, each for under a second.
pub fn mps_clients(folder: &Path, count: usize) {
    let mut control = MpsLog::new("Control 50");
    let mut server = MpsLog::new("Server 60");
    control.add(0, "Starting new server 60 for user 1000");
    control.add(5, "NEW SERVER 60: Ready");

    for pid in 1_000..1_000 + count {
        let start = (pid - 999) * 1_000;
        let client = format!("{{PID: {pid}, Context ID: 0}}");
        let arrival = format!("NEW CLIENT {pid} from user 1000: Server already exists");
        let failure = "Server failed to recevie command with status 806";

        control.add(start, &arrival);
        server.add(start, &format!("Client {client} connected"));
        server.add(
            start + 700,
            &format!("{failure}, assuming client {client} exit"),
        );
    }

    std::fs::write(folder.join("control.log"), control.text).unwrap();
    std::fs::write(folder.join("server.log"), server.text).unwrap();
}

/// A file for each minute, with three samples.
pub fn monitor_logs(folder: &Path, count: usize) {
    for minute in 0..count {
        let mut text = String::from("timestamp, index, utilization.gpu [%]\n");
        for second in [0, 20, 40] {
            let time = time_at((60 * minute + second) * 1_000).strftime(MONITOR_TIME);
            writeln!(text, "{time}, 0, 75 %").unwrap();
        }
        std::fs::write(folder.join(format!("minute-{minute:05}.csv")), text).unwrap();
    }
}
