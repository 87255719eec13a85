//! The claims of the lessons on what goes wrong.

use super::walk::{Walk, assert_near};

#[test]
fn missed_daemon() {
    let mut lesson = Walk::begin("12-missed-daemon");
    lesson.says("default compute mode");
    lesson.answer_is("It runs outside MPS, with no cap");

    lesson.next();
    let run = lesson.run();
    let summary = run.summary();
    let clients = summary["mps_servers"][0]["clients"].as_array().unwrap();
    assert!(run.failures().is_empty());
    lesson.says(&format!("{} clients", clients.len()));
    assert!(summary["gpus"][0]["processes"][2]["mps"].is_null());

    let tiny_cap = lesson.scenario().with_key_of("worker-3", "share", 2).run();
    assert_near(tiny_cap.pace("worker-3").rate, run.pace("worker-3").rate);

    lesson.next();
    lesson.shows("worker-3: 24 blocks");
    lesson.shows("worker-1: 0 blocks");
    lesson.cites_rate(&run, "worker-1");

    let all_clients = lesson.scenario();
    let all_clients = all_clients
        .with_key_of("worker-3", "missed_daemon", false)
        .run();
    let full_rate = all_clients.pace("worker-1").rate;
    lesson.says("half of");
    for worker in ["worker-1", "worker-2", "worker-3"] {
        assert_near(run.pace(worker).rate, full_rate / 2.0);
    }

    lesson.next();
    lesson.shows("worker-3 is not using MPS");

    lesson.next();
    let exclusive = lesson.run();
    let default_mode = lesson.scenario().with("compute_mode", "default").run();
    assert_eq!(exclusive.who_failed(), ["worker-3"]);
    assert_eq!(exclusive.summary()["mps_servers"], summary["mps_servers"]);
    assert!(default_mode.failures().is_empty());
    assert_near(exclusive.pace("worker-1").rate, full_rate);
    lesson.shows("the GPU is exclusive");
    lesson.end();
}

#[test]
fn faults() {
    let mut lesson = Walk::begin("13-faults");
    assert_eq!(lesson.run().who_failed(), ["replica-2"]);

    lesson.next();
    lesson.answer_is("All three");

    lesson.next();
    let all = ["replica-1", "replica-2", "replica-3"];
    let capped = lesson.scenario().with("mode", "mps-caps");
    let capped = capped.with_key_of("replica-2", "share", 30);
    let sound = lesson.scenario().with_key_of("replica-2", "fault_at", "1s");
    assert_eq!(lesson.run().who_failed(), all);
    assert_eq!(capped.run().who_failed(), all);
    assert!(sound.run().failures().is_empty());
    lesson.shows("by another client's fault");

    // The version is that in NVIDIA's guide to MPS, under Common Tasks.
    lesson.next();
    lesson.says("driver 610");
    assert_eq!(lesson.run().who_failed(), ["replica-2"]);
    lesson.shows("by its own fault");

    lesson.next();
    assert_eq!(lesson.run().who_failed(), ["replica-2"]);
    lesson.hides("by another client's fault");
    lesson.end();
}

#[test]
fn memory_limits() {
    let mut lesson = Walk::begin("14-memory-limits");
    let now = lesson.instant();
    let held = lesson.run().counter("Memory used", now..now + 0.1);
    lesson.says("cap of 70 %");
    lesson.shows("cap 70 %");
    lesson.says(&format!("holds {held:.0} GiB"));

    let filling = |gib: i64| {
        let scenario = lesson.scenario().with_key_of("train.py", "growth_gib", 0);
        scenario.with_key_of("train.py", "memory_gib", gib).run()
    };
    assert!(filling(80).failures().is_empty());
    assert_eq!(filling(81).who_failed(), ["train.py"]);
    let total = lesson.run().counter("Memory total", now..now + 0.1);
    lesson.says(&format!("of the {total:.0} GiB"));

    // A lane's scale ends at its highest value, so the two lanes have one scale only if this holds.
    assert_eq!(lesson.run().counter("Memory used", 200.0..201.0), total);

    lesson.next();
    lesson.says("cap of 30 %");
    lesson.says("under 30 % of the memory");
    lesson.answer_is("serve.py gets an error");

    lesson.next();
    let without_leak = lesson.scenario().with_key_of("train.py", "growth_gib", 0);
    assert_eq!(lesson.scenario().value_of("serve.py", "share"), 30.into());
    let unlimited = lesson.run();
    let failed_at = unlimited.kernels("serve.py").last().unwrap().span.end;
    assert_eq!(unlimited.who_failed(), ["serve.py"]);
    assert!(without_leak.run().failures().is_empty());
    lesson.shows("out of memory at");
    lesson.shows("cap 30 %");

    lesson.next();
    let limited = lesson.run();
    let limit = lesson.scenario().value_of("train.py", "memory_limit_gib");
    lesson.says(&format!("`CUDA_MPS_PINNED_DEVICE_MEM_LIMIT=0={limit}G`"));
    lesson.says(&format!("at most {limit} GiB"));
    assert_eq!(limited.who_failed(), ["train.py"]);
    lesson.shows("over its memory limit");

    let requests = limited.kernels("serve.py");
    let leak_ends = limited.kernels("train.py").last().unwrap().span.end;
    assert_near(lesson.span("mark").start, leak_ends);
    assert!(requests[0].span.start < leak_ends);
    assert!(requests.last().unwrap().span.start > failed_at + 40.0);
    assert!(limited.counter("Memory used", 163.0..164.0) < 0.3 * total);

    lesson.next();
    let outside_mps = lesson.scenario().with("mode", "time-sliced");
    let squeezed = lesson.scenario().with_key_of("serve.py", "growth_gib", 0);
    let squeezed = squeezed.with_key_of("serve.py", "memory_gib", 39);
    assert!(outside_mps.run().failures()[0].contains("out of memory"));
    assert!(squeezed.run().failures()[0].starts_with("train.py: out of memory"));
    lesson.end();
}
