//! HyperQueue: its exported journals, and the processes that its variables label.
//!
//! The lines here have the form that HyperQueue's source gives them. None is from a real server.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::export::{ENDINGS, plain_text};
use crate::fixtures::report::Report;
use crate::fixtures::*;

const MS: i64 = 1_000_000;
const SECRET: &str = "HQ_TOKEN=hush";

/// Times are milliseconds after the start of the nsys fixtures.
#[derive(Clone, Default)]
struct Journal(String);

impl Journal {
    fn add(&mut self, time: i64, event: Value) -> &mut Self {
        let since_1970 = nsys::SESSION_START / MS + time;
        let stamp = jiff::Timestamp::from_millisecond(since_1970).unwrap();

        let mut line = json!({"time": stamp.to_string()});
        line["event"] = event;
        self.0 += &format!("{line}\n");
        self
    }

    fn server(&mut self, time: i64, uid: &str) -> &mut Self {
        self.add(time, json!({"type": "server-start", "server_uid": uid}))
    }

    fn worker(&mut self, time: i64, id: u64, host: &str) -> &mut Self {
        let configuration = json!({"hostname": host, "extra": {"ProcessPid": "77"}});
        let event = json!({"type": "worker-connected", "id": id, "configuration": configuration});
        self.add(time, event)
    }

    fn lose(&mut self, time: i64, id: u64) -> &mut Self {
        let event = json!({"type": "worker-lost", "id": id, "reason": "HeartbeatLost"});
        self.add(time, event)
    }

    /// Submits ten tasks from `first` on to job 1, with a variant for each amount of GPUs.
    fn submit(&mut self, time: i64, first: u64, amounts: &[u64]) -> &mut Self {
        let variant = |amount| {
            json!({"n_nodes": 0, "resources": [
                {"resource": "cpus", "policy": "All"},
                {"resource": "gpus/nvidia", "policy": {"Compact": amount}},
            ]})
        };
        let tasks = json!({
            "ids": {"ranges": [{"start": first, "count": 10, "step": 1}]},
            "resources": {"variants": amounts.iter().map(variant).collect::<Vec<_>>()},
        });
        let event = json!({
            "type": "job-created", "job": 1, "job_desc": {"name": "fold"},
            "submit_desc": {"submit_dir": "/home/someone", "task_desc": tasks},
        });
        self.add(time, event)
    }

    fn start(&mut self, time: i64, task: u64, instance: u64, workers: &[u64]) -> &mut Self {
        let mut event = json!({"type": "task-started", "job": 1, "task": task});
        event["instance"] = json!(instance);
        match workers {
            [only] => event["worker"] = json!(only),
            several => event["workers"] = json!(several),
        }
        self.add(time, event)
    }

    fn finish(&mut self, time: i64, task: u64) -> &mut Self {
        self.add(
            time,
            json!({"type": "task-finished", "job": 1, "task": task}),
        )
    }

    fn cancel(&mut self, time: i64, tasks: &[u64]) -> &mut Self {
        let id = |task| json!({"job_id": 1, "job_task_id": task});
        let tasks: Vec<_> = tasks.iter().map(id).collect();
        self.add(time, json!({"type": "task-canceled", "tasks": tasks}))
    }

    /// A reading of the GPU at the address of the nsys fixtures' one.
    fn overview(&mut self, time: i64, worker: u64, utilization: f64) -> &mut Self {
        let gpu = json!({"id": "00000000:3B:00.0", "processor_usage": utilization, "mem_usage": 5});
        let state = json!({"state": {"nvidia_gpus": {"gpus": [gpu]}, "amd_gpus": null}});
        self.add(
            time,
            json!({"type": "worker-overview", "id": worker, "hw-state": state}),
        )
    }

    fn written(&self) -> Folder {
        let folder = Folder::new();
        folder.write("journal", &self.0);
        folder
    }
}

/// Two workers, and a task with each kind of end.
fn eventful_journal() -> Journal {
    let error = "Cannot execute \"run --key hush\": not found";

    let mut journal = Journal::default();
    journal
        .server(0, "abc")
        .worker(0, 1, "gpu-node-a.example.org")
        .worker(0, 2, "gpu-node-b.example.org")
        .submit(1, 0, &[2_500])
        .start(10, 0, 0, &[1])
        .start(20, 1, 0, &[1])
        .start(30, 2, 0, &[2])
        .start(40, 3, 0, &[2])
        .overview(45, 1, 80.0)
        .finish(50, 0)
        .add(
            60,
            json!({"type": "task-failed", "job": 1, "task": 2, "error": error}),
        )
        .cancel(70, &[3, 9])
        .lose(80, 1)
        .start(90, 1, 1, &[2])
        .overview(100, 2, 40.0);
    journal
}

/// Each bar as `worker name start end`, in milliseconds on the timeline.
fn bars(folder: &Folder, files: &str) -> Vec<String> {
    let sql =
        "select process, name, start_ns / 1000000, end_ns / 1000000 from ranges order by 3, 1";
    folder.query(sql, files)
}

fn arguments_of_tasks(folder: &Folder, file: &str) -> Vec<Value> {
    folder.stdout(&format!("export {file} -o tasks.csv --force"));

    let mut rows = csv_rows(&plain_text(folder, "tasks.csv"));
    rows.retain(|row| row["kind"] == "range");
    rows.sort_by_key(|row| row["start_ns"].parse::<i64>().unwrap());
    let arguments = rows.iter().map(|row| &row["arguments"]);
    arguments
        .map(|text| serde_json::from_str(text).unwrap())
        .collect()
}

// Journals.

#[test]
fn each_start_of_a_task_is_a_bar_under_its_worker() {
    let folder = eventful_journal().written();

    assert_eq!(
        bars(&folder, "journal"),
        [
            "worker-1 job 1 task 0 10 50",
            "worker-1 job 1 task 1 (worker-lost) 20 80",
            "worker-2 job 1 task 2 (failed) 30 60",
            "worker-2 job 1 task 3 (canceled) 40 70",
            "worker-2 job 1 task 1 (unfinished) 90 100",
        ]
    );

    let summary = folder.summary("journal");
    assert_eq!(summary["sources"][0]["format"], "hq-journal");
    assert_eq!(warnings(&summary, 0), [("not-drawn", 1), ("unfinished", 1)]);
    assert_eq!(
        summary["hyperqueue_workers"][0],
        json!({
            "id": 1, "host": "gpu-node-a.example.org", "first_seen_ns": 0, "last_seen_ns": 80 * MS,
            "departure": "heartbeat lost",
            "started": 2, "finished": 1, "failed": 0, "stopped": 1, "unfinished": 0,
        })
    );

    let texts = folder.figure_texts("journal");
    assert_has(&texts, &["HyperQueue workers", "worker-2", "job 1 task 0"]);
}

#[test]
fn a_task_that_lost_its_worker_has_the_colour_of_the_stopped_ones() {
    let picture_of = |ending: Value| {
        let mut journal = Journal::default();
        let start = json!({"type": "task-started", "job": 1, "task": 0, "workers": [1]});
        journal.worker(0, 1, "node").add(10, start).add(20, ending);

        let folder = journal.written();
        folder.stdout("render journal -o picture.svg");
        std::fs::read_to_string(folder.path("picture.svg")).unwrap()
    };
    let fills_of = |ending| {
        let picture = picture_of(ending);
        let fills = picture.split("fill=\"").skip(1);
        let mut colors: Vec<_> = fills.map(|rest| rest[..7].to_owned()).collect();
        colors.sort();
        colors
    };

    let lost = fills_of(json!({"type": "worker-lost", "id": 1, "reason": "HeartbeatLost"}));
    let stopped = fills_of(json!({"type": "server-stop"}));
    let failed = fills_of(json!({"type": "task-failed", "job": 1, "task": 0, "error": "no"}));

    assert_eq!(lost, stopped);
    assert_ne!(lost, failed);
}

#[test]
fn a_journal_is_not_told_to_mark_ranges() {
    let complaint = eventful_journal().written().complaint("ranges journal", 0);

    assert!(!complaint.contains("NVTX"), "{complaint}");
    assert_has(&[complaint], &["does not show its tasks' GPU work"]);
}

#[test]
fn a_task_has_its_job_and_request_but_no_command_line() {
    let arguments = arguments_of_tasks(&eventful_journal().written(), "journal");

    assert_eq!(
        arguments[2],
        json!({
            "task outcome": "failed", "error": "Cannot execute", "job": 1, "task": 2, "instance": 0,
            "job name": "fold", "resources requested": "all cpus, 0.25 gpus/nvidia",
        })
    );
    assert_eq!(arguments[4]["instance"], 1);
}

#[test]
fn an_error_ends_where_a_command_line_may_begin() {
    let by_signal = "Error: Program terminated with exit code -1. Received signal 9 (SIGKILL).";
    let cases = [
        (by_signal, by_signal),
        ("cannot run 'app --token hush'", "cannot run"),
        ("cannot run `app hush`", "cannot run"),
        ("cannot run “app hush”", "cannot run"),
        ("can't run app --token hush", "can't run app"),
        ("cannot run ./app hush", "cannot run"),
        ("cannot run: app hush", "cannot run"),
        ("failed with TOKEN=hush", "failed with"),
        ("failed\napp hush", "failed"),
    ];

    let mut journal = Journal::default();
    for (task, (error, _)) in (0..).zip(cases) {
        let failure = json!({"type": "task-failed", "job": 1, "task": task, "error": error});
        journal
            .start(task as i64, task, 0, &[1])
            .add(task as i64 + 1, failure);
    }

    let arguments = json!(arguments_of_tasks(&journal.written(), "journal"));
    assert_eq!(
        column(&arguments, "error"),
        json!(cases.map(|(_, kept)| kept))
    );
}

#[test]
fn a_request_is_that_of_the_tasks_own_submission_and_variant() {
    let second_variant = json!({
        "type": "task-started", "job": 1, "task": 12, "instance": 0, "worker": 1, "variant": 1,
    });
    let folder = Journal::default()
        .submit(0, 0, &[10_000])
        .submit(0, 10, &[20_000, 5_000])
        .start(1, 3, 0, &[1])
        .add(2, second_variant)
        .start(3, 20, 0, &[1])
        .written();

    let arguments = json!(arguments_of_tasks(&folder, "journal"));
    assert_eq!(
        column(&arguments, "resources requested"),
        json!(["all cpus, 1 gpus/nvidia", "all cpus, 0.5 gpus/nvidia", null])
    );
}

#[test]
fn a_task_of_several_workers_outlives_all_but_its_first() {
    let folder = Journal::default()
        .start(0, 0, 0, &[1, 2, 3])
        .lose(10, 2)
        .lose(20, 1)
        .written();

    assert_eq!(
        bars(&folder, "journal"),
        [
            "worker-1 job 1 task 0 (worker-lost) 0 20",
            "worker-2 job 1 task 0 (worker-lost) 0 10",
            "worker-3 job 1 task 0 (worker-lost) 0 20",
        ]
    );
}

#[test]
fn a_bar_does_not_grow_with_its_workers_or_the_name_of_its_job() {
    let workers: Vec<u64> = (1..=100).collect();
    let opening = json!({"type": "job-open", "job_id": 1, "name": "n".repeat(9_000)});
    let folder = Journal::default()
        .add(0, opening)
        .start(0, 0, 0, &workers)
        .finish(10, 0)
        .written();

    let arguments = arguments_of_tasks(&folder, "journal");
    assert_eq!(arguments.len(), 100);
    assert_eq!(
        arguments[0]["workers"],
        format!("{:?} and 84 more", &workers[..16])
    );
    assert_eq!(arguments[0]["job name"], "n".repeat(255));
}

#[test]
fn no_task_runs_on_while_the_server_is_down() {
    let folder = Journal::default()
        .start(0, 0, 0, &[1])
        .add(10, json!({"type": "server-stop"}))
        .server(500, "abc")
        .start(510, 0, 1, &[2])
        .worker(520, 3, "idle")
        .server(900, "abc")
        .start(910, 0, 2, &[4])
        .finish(920, 0)
        .written();

    assert_eq!(
        bars(&folder, "journal"),
        [
            "worker-1 job 1 task 0 (server-stopped) 0 10",
            "worker-2 job 1 task 0 (unfinished) 510 520",
            "worker-4 job 1 task 0 910 920",
        ]
    );
}

#[test]
fn a_task_whose_end_is_missing_does_not_outlast_its_job() {
    let folder = Journal::default()
        .start(0, 0, 0, &[1])
        .add(10, json!({"type": "job-completed", "job": 1}))
        .lose(60_000, 1)
        .written();

    let expected = ["worker-1 job 1 task 0 (unfinished) 0 10"];
    assert_eq!(bars(&folder, "journal"), expected);
}

#[test]
fn an_older_export_without_workers_still_has_its_tasks() {
    let folder = Journal::default()
        .add(
            0,
            json!({"type": "job-created", "job": 1, "desc": {"name": "old"}}),
        )
        .add(
            0,
            json!({"type": "task-started", "job": 1, "task": 4, "worker": -1}),
        )
        .add(9, json!({"type": "task-canceled", "job": 1, "task": 4}))
        .written();

    let expected = ["any-worker job 1 task 4 (canceled) 0 9"];
    assert_eq!(bars(&folder, "journal"), expected);
    assert_eq!(arguments_of_tasks(&folder, "journal")[0]["job name"], "old");
}

#[test]
fn lines_that_are_left_out_are_counted() {
    let mut journal = Journal::default();
    journal
        .start(0, 0, 0, &[1])
        .add(1, json!({"type": "task-finished"}))
        .add(2, json!({"type": "something-new"}))
        .add(3, json!({"type": "autoalloc-allocation-started"}))
        .add(4, json!({"task_id": {}, "worker_id": 1, "message": [104]}))
        .finish(5, 0);

    let summary = summary_of(journal.0 + r#"{"event": {"ty"#);
    assert_eq!(
        warnings(&summary, 0),
        [("malformed", 1), ("unknown-line", 1), ("truncated", 1)]
    );
}

#[test]
fn parts_of_events_in_an_unknown_form_are_counted() {
    let overview = |key: &str, state| json!({"type": "worker-overview", "id": 1, key: state});
    let request = json!({"ids": {"ranges": []}, "resources": "2 cpus"});
    let events = [
        overview("hw-state", Value::Null),
        overview("hw_state", json!({"state": {}})),
        overview("hw-state", json!({"state": {"nvidia_gpus": [1]}})),
        overview("hw-state", json!({"state": {"other_gpus": {"gpus": []}}})),
        json!({"type": "worker-connected", "id": 2, "host": "a"}),
        json!({"type": "job-created", "job": 1, "submit_desc": {"task_desc": request}}),
    ];

    let mut journal = Journal::default();
    journal.worker(0, 1, "a").start(0, 0, 0, &[1]).finish(1, 0);
    for event in events {
        journal.add(1, event);
    }

    let summary = journal.written().summary("journal");
    assert_eq!(warnings(&summary, 0), [("unknown-line", 5)]);
}

#[test]
fn what_is_no_export_is_named() {
    let lines = eventful_journal().0;
    let events: Vec<Value> = lines.lines().map(|line| line.parse().unwrap()).collect();

    let folder = Journal::default().server(0, "abc").written();
    folder.write("binary", b"hqjl0002\x1a\0\0\0\0\0");
    folder.write("indented", format!("{:#}", json!(events)));

    for (file, words) in [
        ("journal", "without any worker or started task"),
        ("binary", "`hq journal export"),
        ("indented", "as `hq journal export JOURNAL` wrote it"),
    ] {
        let complaint = folder.complaint(&format!("summary {file}"), 1);
        assert!(complaint.contains(words), "{complaint}");
    }
}

#[test]
fn a_journal_survives_saving_and_exporting() {
    let folder = eventful_journal().written();
    let original = folder.summary("journal");

    for name in ["out.gpulanes", "out.json"] {
        folder.stdout(&format!("export journal -o {name}"));
        let reopened = folder.summary(name);

        for key in ["hyperqueue_workers", "gpus"] {
            assert_eq!(reopened[key], original[key], "{name}");
        }
        let arguments = arguments_of_tasks(&folder, name);
        assert_eq!(arguments, arguments_of_tasks(&folder, "journal"), "{name}");
    }

    folder.stdout("export journal --from 85ms --to 95ms -o part.gpulanes");
    let part = folder.summary("part.gpulanes");
    assert_eq!(column(&part["hyperqueue_workers"], "started"), json!([1]));
}

#[test]
fn an_anonymous_journal_has_its_outcomes_but_no_names() {
    let folder = eventful_journal().written();

    for ending in ENDINGS {
        folder.stdout(&format!("export journal --anonymize -o out.{ending}"));
        let text = plain_text(&folder, &format!("out.{ending}"));
        assert!(!text.contains("gpu-node"), "{ending}");
    }

    let arguments = arguments_of_tasks(&folder, "out.gpulanes");
    assert_eq!(arguments[2]["task outcome"], "failed");
    assert_eq!(arguments[2]["job name"], "removed");
}

// Overviews.

#[test]
fn each_host_has_its_own_gpu_and_tasks_are_no_work_on_it() {
    let summary = eventful_journal().written().summary("journal");
    let gpus = &summary["gpus"];

    assert_eq!(gpus[0]["counters"][0]["mean"], 80.0);
    assert_eq!(gpus[1]["counters"][0]["mean"], 40.0);
    assert_eq!(column(gpus, "busy_ns"), json!([null, null]));
    assert_eq!(column(gpus, "processes"), json!([[], []]));
    assert_eq!(summary["findings"], json!([]));
}

#[test]
fn readings_that_are_always_zero_are_not_taken_for_an_idle_gpu() {
    let mut journal = Journal::default();
    journal
        .worker(0, 1, "a")
        .overview(1, 1, 0.0)
        .overview(2, 1, 0.0);

    let summary = summary_of(journal.0);
    let names = column(&summary["gpus"][0]["counters"], "name");
    assert_eq!(names, json!(["Share of memory used"]));
    assert_eq!(warnings(&summary, 0), [("missing-value", 1)]);
}

#[test]
fn readings_join_a_trace_only_on_its_own_host() {
    let folder = eventful_journal().written();
    folder.nsys("nowhere").kernel(5, 7, "k", MS, 2 * MS);
    folder
        .nsys("on-b")
        .kernel(5, 7, "k", MS, 2 * MS)
        .sql("INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', 'gpu-node-b')");

    let apart = folder.summary("nowhere journal");
    assert_eq!(
        column(&apart["gpus"], "kernel_count"),
        json!([1, null, null])
    );

    let joined = folder.summary("on-b journal");
    assert_eq!(column(&joined["gpus"], "kernel_count"), json!([1, null]));
    assert_eq!(joined["gpus"][0]["counters"][0]["mean"], 40.0);
    assert_eq!(joined["gpus"][0]["busy_ns"], MS);
}

// Labels.

fn variables(task: u64, instance: u64, request: &str) -> [String; 5] {
    [
        SECRET.into(),
        "HQ_JOB_ID=1".into(),
        format!("HQ_TASK_ID={task}"),
        format!("HQ_INSTANCE_ID={instance}"),
        format!("HQ_RESOURCE_REQUEST_gpus_nvidia={request}"),
    ]
}

/// An export of nsys that ran in task 1, with one kernel.
fn export_of_task(folder: &Folder, name: &str, instance: u64, start: i64) {
    let environment = variables(1, instance, "0.25 compact").join(";");
    let row = format!("('DeviceEnvironment', 'OLD_HQ_JOB_ID=8;{environment}')");

    folder
        .nsys(name)
        .process(5, "python")
        .kernel(5, 7, "k", start, start + MS)
        .sql(&format!("INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES {row}"));
}

fn task_of_first_process(summary: &Value) -> &Value {
    &summary["gpus"][0]["processes"][0]["hyperqueue_task"]
}

/// Two processes that take turns, each in the given task of job 1.
fn report_of_pair(tasks: [u64; 2], request: &str) -> Vec<u8> {
    let mut report = Report::new();
    for (pid, task) in [101, 102].into_iter().zip(tasks) {
        let variables = variables(task, 0, request);
        report.process_with_environment(pid, "python", &variables.each_ref().map(String::as_str));
    }

    report
        .kernel(101, 7, "k", 10 * MS, 40 * MS)
        .kernel(102, 7, "k", 20 * MS, 50 * MS)
        .turn(101, 10 * MS, 20 * MS)
        .turn(102, 20 * MS, 30 * MS)
        .turn(101, 30 * MS, 40 * MS)
        .turn(102, 40 * MS, 50 * MS);
    report.bytes()
}

#[test]
fn the_task_that_nsys_ran_in_labels_its_processes_and_nothing_else_is_taken() {
    let folder = Folder::new();
    export_of_task(&folder, "trace", 0, 30 * MS);
    let expected = json!({
        "job": 1, "task": 1, "instance": 0, "requested_gpus": 0.25, "worker": null, "outcome": null,
    });

    let summary = folder.summary("trace");
    assert_eq!(task_of_first_process(&summary), &expected);
    assert_eq!(summary["gpus"][0]["processes"][0]["mps"], Value::Null);
    assert!(
        folder
            .stdout("summary trace")
            .contains("python (job 1 task 1)")
    );

    let texts = folder.figure_texts("trace");
    assert_has(&texts, &["job 1 task 1", "asked for 0.25 of a GPU"]);

    for ending in ENDINGS {
        folder.stdout(&format!("export trace -o out.{ending}"));
        let text = plain_text(&folder, &format!("out.{ending}"));
        assert!(!text.contains("hush"), "{ending}");
    }
    for name in ["out.gpulanes", "out.json"] {
        assert_eq!(task_of_first_process(&folder.summary(name)), &expected);
    }
}

#[test]
fn quoted_variables_label_a_process_but_the_text_of_a_command_does_not() {
    let folder = Folder::new();
    folder.nsys("quoted").kernel(5, 7, "k", 1, 2).sql(
        r#"INSERT INTO META_DATA_CAPTURE VALUES
           ('PROCESS_0:ENVIRONMENT_VARIABLE', 'HQ_JOB_ID="3"'),
           ('PROCESS_0:ENVIRONMENT_VARIABLE', 'HQ_TASK_ID="7"')"#,
    );
    folder.nsys("script").kernel(5, 7, "k", 1, 2).sql(
        "INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:ARGUMENT_1', 'HQ_JOB_ID=3;HQ_TASK_ID=7')",
    );

    assert_eq!(task_of_first_process(&folder.summary("quoted"))["task"], 7);
    assert!(task_of_first_process(&folder.summary("script")).is_null());
}

#[test]
fn a_process_joins_the_bar_of_its_own_instance_at_its_own_time() {
    let folder = eventful_journal().written();

    for (instance, start, worker, outcome) in [
        (0, 30 * MS, json!(1), json!("worker-lost")),
        (1, 30 * MS, json!(2), json!("unfinished")),
        (2, 30 * MS, Value::Null, Value::Null),
        // The same numbers an hour later are those of another server.
        (0, 3_600 * SECOND, Value::Null, Value::Null),
    ] {
        let name = format!("trace-{instance}-{start}");
        export_of_task(&folder, &name, instance, start);

        let summary = folder.summary(&format!("{name} journal"));
        let task = task_of_first_process(&summary);
        assert_eq!((&task["worker"], &task["outcome"]), (&worker, &outcome));
    }
}

#[test]
fn fractional_tasks_that_take_turns_are_a_finding() {
    let finding_for = |tasks, request| {
        let summary = summary_of(report_of_pair(tasks, request));
        assert_eq!(sharing(&summary).0, "time-sliced");

        let mut findings = summary["findings"].as_array().unwrap().iter();
        findings
            .find(|it| it["kind"] == "fractional-tasks")
            .cloned()
    };

    let finding = finding_for([0, 1], "0.5 compact").unwrap();
    let message = finding["message"].as_str().unwrap();
    assert!(
        message.contains(
            "Job 1 task 0 asked for 0.5 and job 1 task 1 for 0.5. They were time-sliced for 20"
        ),
        "{message}"
    );

    assert_eq!(finding_for([0, 0], "0.5 compact"), None);
    assert_eq!(finding_for([0, 1], "1 compact"), None);
    assert_eq!(finding_for([0, 1], "all"), None);
}

#[cfg(feature = "gui")]
#[test]
fn the_inspector_leads_from_a_task_to_its_process() {
    let folder = eventful_journal().written();
    export_of_task(&folder, "trace", 1, 92 * MS);

    let mut window = window::Window::open(&folder, &["trace", "journal"]);
    let kernel = window.point("Stream 7 lane of python (job 1 task 1)", 0.0925);
    window.drag(egui::PointerButton::Primary, kernel, kernel);

    window.wait_for("Go to its task").click("Go to its task");
    window.wait_for("HyperQueue task · worker-2");
    window.wait_for("all cpus, 0.25 gpus/nvidia");
    assert!(window.shows("python (job 1 task 1), GPU 0"));
}

// Any journal.

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Start { task: u64, worker: u64 },
    Finish(u64),
    Cancel(u64),
    Lose(u64),
    StopServer,
}

fn any_steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        6 => (0..5_u64, 1..4_u64).prop_map(|(task, worker)| Step::Start { task, worker }),
        4 => (0..5_u64).prop_map(Step::Finish),
        1 => (0..5_u64).prop_map(Step::Cancel),
        1 => (1..4_u64).prop_map(Step::Lose),
        1 => Just(Step::StopServer),
    ];
    prop::collection::vec(step, 1..40)
}

/// Each step is a millisecond after the last, and a worker comes before them all.
fn journal_of(steps: &[Step]) -> Journal {
    let mut journal = Journal::default();
    journal.worker(0, 1, "a");

    for (time, &step) in (0..).zip(steps) {
        match step {
            Step::Start { task, worker } => journal.start(time, task, 0, &[worker]),
            Step::Finish(task) => journal.finish(time, task),
            Step::Cancel(task) => journal.cancel(time, &[task]),
            Step::Lose(worker) => journal.lose(time, worker),
            Step::StopServer => journal.add(time, json!({"type": "server-stop"})),
        };
    }
    journal
}

/// Looks ahead from each start for the first step that ends it.
fn bars_by_brute_force(steps: &[Step]) -> Vec<String> {
    let mut bars = Vec::new();

    for (start, &step) in steps.iter().enumerate() {
        let Step::Start { task, worker } = step else {
            continue;
        };

        let ending = |later: Step| match later {
            Step::Finish(other) if other == task => Some(""),
            Step::Cancel(other) if other == task => Some(" (canceled)"),
            Step::Start { task: other, .. } if other == task => Some(" (unfinished)"),
            Step::Lose(other) if other == worker => Some(" (worker-lost)"),
            Step::StopServer => Some(" (server-stopped)"),
            _ => None,
        };
        let found = (start + 1..steps.len()).find_map(|end| Some((end, ending(steps[end])?)));
        let (end, outcome) = found.unwrap_or((steps.len() - 1, " (unfinished)"));
        bars.push(format!(
            "worker-{worker} job 1 task {task}{outcome} {start} {end}"
        ));
    }
    bars
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn bars_are_those_that_brute_force_finds(steps in any_steps()) {
        let folder = journal_of(&steps).written();
        prop_assert_eq!(bars(&folder, "journal"), bars_by_brute_force(&steps));
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_cut_or_damaged_journal_never_gains_a_task(
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..6),
        cut in prop::option::of(any::<prop::sample::Index>()),
    ) {
        let mut bytes = eventful_journal().0.into_bytes();
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        if let Some(cut) = cut {
            bytes.truncate(cut.index(bytes.len()));
        }

        let folder = Folder::new();
        if let Ok(summary) = open(&folder.write("journal", bytes).path("journal")) {
            let workers = summary.hyperqueue_workers.iter();
            prop_assert!(workers.map(|worker| worker.started).sum::<usize>() <= 5);
        }
    }
}
