//! Writes an invented run of two MPS clients, for trying the window and for the README's screenshot.
//!
//! Nothing in it was measured or modelled, and its GPU is named to say so.

#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../tests/suite/fixtures/nsys.rs"]
mod nsys;

use std::fmt::Write;
use std::path::PathBuf;

use nsys::Nsys;

const MS: i64 = 1_000_000;
const GPU: &str = "Synthetic GPU (invented data)";
const FORWARD: [(&str, i64); 3] = [("void attention<half, 128>(Params)", 11), ("gemm_128x64", 13), ("layer_norm", 2)];
const BACKWARD: [(&str, i64); 3] = [("void attention_grad<half, 128>(Params)", 16), ("gemm_64x64", 12), ("reduce", 3)];
const REQUEST: [(&str, i64); 4] = [("resize", 2), ("conv2d", 14), ("conv2d", 9), ("softmax", 2)];

struct Writer {
    trace: Nsys,
    busy: Vec<(i64, i64)>,
    noise: u64,
}

impl Writer {
    fn jitter(&mut self, most: i64) -> i64 {
        self.noise = self.noise.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.noise >> 33) as i64 % most
    }

    /// Returns when the phase ends.
    fn phase(&mut self, pid: i64, label: &str, kernels: &[(&str, i64)], start: i64) -> i64 {
        let mut now = start + MS;
        for (index, &(name, length)) in (0..).zip(kernels) {
            let (end, call) = (
                now + length * MS + self.jitter(length * MS / 5) + self.jitter(length * MS / 5),
                start + index * MS / 4,
            );
            self.trace.kernel(pid, 7, name, now, end).blocks(length * length * 4).launch(pid, call, call + MS / 8);
            self.busy.push((now, end));
            now = end + self.jitter(MS);
        }
        self.trace.range(pid, label, start, now);
        now
    }
}

fn stamp(time: i64) -> String {
    format!("15:06:{:02}.{:03}", 40 + time / (1_000 * MS), time / MS % 1_000)
}

fn main() -> std::io::Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).expect("give a folder that does not exist yet"));
    std::fs::create_dir(&folder)?;
    let mut writer = Writer { trace: Nsys::create(&folder.join("synthetic.sqlite")), busy: Vec::new(), noise: 1 };
    writer
        .trace
        .ampere()
        .sql(&format!("UPDATE TARGET_INFO_GPU SET name = '{GPU}', smCount = 108"))
        .process(4120, "train.py")
        .process(4188, "serve.py");
    let mut now = 300 * MS;
    while now < 9_000 * MS {
        writer.trace.copy(4120, now, now + 4 * MS);
        now = writer.phase(4120, "forward", &FORWARD, now + 4 * MS);
        now = writer.phase(4120, "backward", &BACKWARD, now + MS) + 10 * MS + writer.jitter(30 * MS);
    }
    now = 2_050 * MS;
    for request in 1..=110 {
        now = writer.phase(4188, &format!("request {request}"), &REQUEST, now) + 4 * MS + writer.jitter(45 * MS);
    }

    let log = [
        (0, "Control 200", "Cmd:set_default_active_thread_percentage 70"),
        (100, "Control 200", "Starting new server 217 for user 1000"),
        (200, "Server 217", "Client {PID: 4120, Context ID: 0} connected"),
        (1_500, "Control 200", "Cmd:set_active_thread_percentage 217 50"),
        (2_040, "Server 217", "Client {PID: 4188, Context ID: 0} connected"),
        (9_200, "Server 217", "Client process 4120 disconnected"),
        (9_300, "Server 217", "Client process 4188 disconnected"),
    ];
    let log: String =
        log.map(|(time, role, text)| format!("[2025-06-15 {} {role}] {text}\n", stamp(time * MS))).concat();
    std::fs::write(folder.join("synthetic-mps.log"), log)?;

    let mut samples = "timestamp, uuid, utilization.gpu [%], power.draw [W], memory.used [MiB]\n".to_owned();
    for time in (0..186).map(|sample| sample * 50 * MS) {
        let busy = (1..=100)
            .filter(|back| writer.busy.iter().any(|&(start, end)| (start..end).contains(&(time - back * MS))))
            .count();
        let (power, memory) =
            (80 + 2 * busy as i64 + writer.jitter(40), if time < 2_040 * MS { 9_216 } else { 12_800 });
        writeln!(samples, "2025/06/15 {}, GPU-{}, {busy} %, {power} W, {memory} MiB", stamp(time), nsys::UUID).unwrap();
    }
    std::fs::write(folder.join("synthetic-smi.csv"), samples)
}
