//! The files that the manual's commands name. They are made up, and small enough to read at once.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::pages::ROOT;
use crate::fixtures::ncu::{NcuLaunch, ncu_csv};
use crate::fixtures::report::Report;
use crate::fixtures::torch::{MS, Torch};
use crate::fixtures::{Folder, SECOND, mps_log, page};

/// How long the two jobs run.
const JOBS_END: i64 = 6 * SECOND;

/// A job that launches one kernel in each step.
#[derive(Clone, Copy)]
struct Job {
    pid: i64,
    name: &'static str,
    cap_percent: u32,
    step_name: &'static str,
    period: i64,
    kernel: &'static str,
    length: i64,
}

const TRAIN: Job = Job {
    pid: 4120,
    name: "train",
    cap_percent: 70,
    step_name: "step",
    period: 100 * MS,
    kernel: "gemm",
    length: 60 * MS,
};

const SERVE: Job = Job {
    pid: 4121,
    name: "serve",
    cap_percent: 30,
    step_name: "request",
    period: 25 * MS,
    kernel: "attention",
    length: 5 * MS,
};

const CONTROL_LOG: &str = "
    39.000 Control 4100 Starting control daemon using socket /tmp/nvidia-mps/control
    39.500 Control 4100 NEW CLIENT 4120 from user 1000: Server is not ready, push client to pending list
    39.500 Control 4110 Starting new server 4110 for user 1000
    39.700 Control 4100 NEW SERVER 4110: Ready
    39.700 Control 4100 NEW CLIENT 4120 from user 1000: Server already exists
    39.800 Control 4100 NEW CLIENT 4121 from user 1000: Server already exists
    47.000 Control 4100 Server 4110 exited with status 0";

const GPU_LOG: &str = "\
timestamp, index, utilization.gpu [%], power.draw [W]
2025/06/15 15:06:40.000, 0, 97 %, 251.30 W
2025/06/15 15:06:41.000, 0, 98 %, 254.10 W
2025/06/15 15:06:42.000, 0, 41 %, 140.70 W
2025/06/15 15:06:43.000, 0, 96 %, 249.90 W
";

/// A table whose titles do not say that it is of a GPU.
const HOME_MADE_LOG: &str = "\
when,load,p
2025-06-15T15:06:40Z,0.97,251300
2025-06-15T15:06:41Z,0.98,254100
2025-06-15T15:06:42Z,0.41,140700
2025-06-15T15:06:43Z,0.96,249900
";

const LESSON: &str = "\
title = 'Our own case'
[[step]]
show = 'scenario.toml'
text = 'One client.'
";

pub fn example_folder() -> Folder {
    let folder = Folder::new();
    folder.write(page::VIEWER_FILE, page::VIEWER);
    copy_samples(&folder);

    write_jobs(&folder);
    write_runs(&folder);
    write_ranks(&folder);
    write_sweep(&folder);
    write_journal(&folder);

    folder.write("gpu.csv", GPU_LOG);
    folder.write("log.csv", HOME_MADE_LOG);
    folder.write("lesson.toml", LESSON);
    folder.write("scenario.toml", page::SCENARIO);

    let gemm = NcuLaunch::new(TRAIN.kernel, [88.0, 45.0, 30.0]);
    folder.write("kernels.csv", ncu_csv(&[gemm]));

    // These stand for what `gpulanes record` writes.
    for name in ["night.gpulanes", "run.gpulanes"] {
        let sample = folder.path("sample-traces/missed-daemon.gpulanes");
        fs::copy(sample, folder.path(name)).unwrap();
    }
    folder
}

fn copy_samples(folder: &Folder) {
    for entry in fs::read_dir(Path::new(ROOT).join("sample-traces")).unwrap() {
        let path = entry.unwrap().path();
        let name = format!("sample-traces/{}", path.file_name().unwrap().display());
        folder.write(&name, fs::read(&path).unwrap());
    }
}

/// Adds a job whose kernels take `length_at` the time at which their step begins.
fn add_job(report: &mut Report, job: Job, length_at: impl Fn(i64) -> i64) {
    for number in 0..JOBS_END / job.period {
        let start = number * job.period;
        let end = start + MS + length_at(start);

        report.range(job.pid, &format!("{} {number}", job.step_name), start, end);
        report.kernel(job.pid, 7, job.kernel, start + MS, end);
        report.launch(job.pid, start, start + 10_000);
    }
}

/// A report of MPS clients. `serve` is slower while a kernel of `train` runs.
fn report_under_mps(jobs: &[Job]) -> Vec<u8> {
    let mut report = Report::new();
    for &job in jobs {
        let cap = format!("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE={}", job.cap_percent);
        report.process_with_environment(job.pid, job.name, &[&cap]);

        add_job(&mut report, job, |start| {
            let is_slowed = job.pid == SERVE.pid && start % TRAIN.period < TRAIN.length;
            if is_slowed { 7 * MS } else { job.length }
        });
    }
    report.bytes()
}

fn write_jobs(folder: &Folder) {
    folder.write("train.nsys-rep", report_under_mps(&[TRAIN]));
    folder.write("serve.nsys-rep", report_under_mps(&[SERVE]));

    let both = report_under_mps(&[TRAIN, SERVE]);
    for name in ["run.nsys-rep", "run/run.nsys-rep", "70-30/run.nsys-rep"] {
        folder.write(name, &both);
    }
    for name in ["mps-logs", "run", "70-30"] {
        folder.write(&format!("{name}/control.log"), mps_log(CONTROL_LOG));
    }
}

/// The same jobs without MPS. In turns, each takes longer.
fn write_runs(folder: &Folder) {
    let mut alone = Report::new();
    alone.process(SERVE.pid, SERVE.name);
    add_job(&mut alone, SERVE, |_| SERVE.length);
    folder.write("alone/run.nsys-rep", alone.bytes());

    let mut sliced = Report::new();
    for (job, length) in [(TRAIN, 75 * MS), (SERVE, 11 * MS)] {
        sliced.process(job.pid, job.name);
        add_job(&mut sliced, job, |_| length);
    }
    folder.write("sliced/run.nsys-rep", sliced.bytes());
}

/// Five steps of a second. Rank 2 computes for longest, and all wait for their input in step 4.
fn training_rank(rank: i64) -> Torch {
    let mut trace = Torch::of_rank(rank);
    let backward_end = if rank == 2 { 820 } else { 700 };

    let mut start = 0;
    for step in 1..=5 {
        let wait = if step == 4 { 250 * MS } else { 0 };
        let at = |ms: i64| start + wait + ms * MS;

        trace.annotation(&format!("ProfilerStep#{step}"), start..at(1_000));
        trace.annotation("DataLoader", start..at(10));
        trace.call("cudaMemcpyAsync", at(11)..at(12));
        trace.copy(200_000_000, at(12)..at(22));

        trace.annotation("forward", at(13)..at(20));
        trace.operator("aten::mm", at(14)..at(16));
        trace
            .with(json!({"Input Dims": [[64, 512], [512, 512]], "Input type": ["float", "float"]}));
        trace.launch(at(15)).compute("gemm", at(22)..at(300));

        trace.annotation("backward", at(21)..at(30));
        trace.launch(at(22));
        trace.compute("gemm_backward", at(300)..at(backward_end));
        trace.launch(at(23)).all_reduce(at(backward_end)..at(1_000));

        start = at(1_000);
    }
    trace
}

fn write_ranks(folder: &Folder) {
    for rank in 0..4 {
        training_rank(rank).write(folder, &format!("traces/rank-{rank}.json"));
    }
    training_rank(0).write(folder, "trace.json");
}

/// A sweep that measured each job alone, and both in turns.
fn write_sweep(folder: &Folder) {
    let runs = [
        ("1-alone-a/a", TRAIN, 60 * MS),
        ("1-alone-b/b", SERVE, 30 * MS),
        ("1-time-sliced/a", TRAIN, 120 * MS),
        ("1-time-sliced/b", SERVE, 60 * MS),
    ];
    for (name, job, period) in runs {
        let mut report = Report::new();
        report.process(job.pid, job.name);
        add_job(&mut report, Job { period, ..job }, |_| period - 2 * MS);
        folder.write(&format!("try/{name}.gpulanes"), report.bytes());
    }

    let run = |setting| json!({"setting": setting, "repeat": 1, "wall_times": [null, null]});
    let list = json!({
        "gpulanes_sweep": 1,
        "commands": ["python train.py", "python serve.py"],
        "caps": [],
        "repeats": 1,
        "has_mps": false,
        "runs": [run(json!({"alone": 0})), run(json!({"alone": 1})), run(json!("time_sliced"))],
    });
    folder.write("try/sweep.json", list.to_string());
    folder.write("try/logs/1-alone-a.a.txt", "");
}

/// HyperQueue's journal of one task.
fn write_journal(folder: &Folder) {
    let worker = json!({"hostname": "node01"});
    let events = [
        json!({"type": "server-start", "server_uid": "abc"}),
        json!({"type": "worker-connected", "id": 1, "configuration": worker}),
        json!({"type": "task-started", "job": 3, "task": 7, "instance": 0, "worker": 1}),
        json!({"type": "task-finished", "job": 3, "task": 7}),
    ];

    let mut journal = String::new();
    for (second, event) in (40..).zip(events) {
        let time = format!("2025-06-15T15:06:{second}Z");
        journal += &format!("{{\"time\":\"{time}\",\"event\":{event}}}\n");
    }
    folder.write("journal.jsonl", journal);
}
