use serde_json::json;

use crate::fixtures::*;

fn three_kernels(middle_name: &str) -> String {
    kineto_trace(
        42,
        &[
            kineto_kernel("a", "10", "1"),
            kineto_kernel(middle_name, "20", "2"),
            kineto_kernel("c", "30", "4"),
        ],
    )
}

#[test]
fn epoch_times_keep_their_nanoseconds() {
    let events = [
        kineto_kernel("a", "1700000000000000.123", "0.100"),
        kineto_kernel("b", "1700000000000000.223", "5"),
    ];
    let summary = summary_of(format!(
        r#"{{"displayTimeUnit": "ns", "traceEvents": [{}]}}"#,
        events.join(",")
    ));
    assert_eq!(
        ["kernel_sum_ns", "busy_ns", "span_ns"]
            .map(|key| summary["gpus"][0][key].as_i64().unwrap()),
        [5_100; 3]
    );
    assert_eq!(summary["sources"][0]["alignment"]["method"], "wall-clock");
    assert_eq!(summary["gpus"][0]["processes"][0]["name"], "file");
}

#[test]
fn the_process_is_the_caller_and_the_pid_of_a_kernel_is_its_device() {
    let summary = summary_of(
        r#"{"roctracer_version": 4.1, "deviceProperties": [{"id": 1, "name": "AMD Synthetic", "numSms": 104.0}], "traceEvents": [
            {"ph": "X", "cat": "Kernel", "name": "k", "pid": 1, "tid": "stream 0", "ts": 10, "dur": 5},
            {"ph": "X", "cat": "cuda_sync", "name": "wait", "pid": 1, "tid": 0, "ts": 0, "dur": 50},
            {"ph": "X", "cat": "gpu_user_annotation", "name": "step", "pid": 1, "tid": 0, "ts": 0, "dur": 50},
            {"ph": "X", "cat": "cuda_runtime", "name": "hipLaunchKernel", "pid": 77, "tid": 77, "ts": 1, "dur": 2},
            {"ph": "M", "name": "process_name", "pid": 77, "args": {"name": "python3"}}]}"#,
    );
    let gpu = &summary["gpus"][0];
    assert_eq!(
        (&gpu["name"], &gpu["sm_count"], &gpu["busy_ns"]),
        (&json!("AMD Synthetic"), &json!(104), &json!(5_000))
    );
    assert_eq!(
        (
            column(&gpu["processes"], "pid"),
            column(&gpu["processes"], "name")
        ),
        (json!([77]), json!(["python3"]))
    );
}

#[test]
fn a_merged_file_cannot_tell_its_processes_apart() {
    let call = |pid| {
        format!(
            r#"{{"ph": "X", "cat": "cuda_runtime", "name": "launch", "pid": {pid}, "tid": 1, "ts": 1, "dur": 1}}"#
        )
    };
    let summary = summary_of(kineto_trace(
        1,
        &[call(1), call(2), kineto_kernel("k", "5", "5")],
    ));
    assert_eq!(
        (sharing(&summary), &summary["gpus"][0]["overlap_ns"]),
        (("unknown", "none"), &json!(null))
    );
}

#[test]
fn a_zero_is_untimed_only_among_far_later_times() {
    let with = |start| {
        summary_of(format!(
            "[{},{}]",
            kineto_kernel("a", "0", "0"),
            kineto_kernel("b", start, "3")
        ))
    };
    let (epoch, relative) = (with("1600000000000000"), with("9"));
    assert_eq!(
        (&epoch["gpus"][0]["span_ns"], warnings(&epoch, 0)),
        (&json!(3_000), vec![("untimed", 1)])
    );
    assert_eq!(
        (&relative["gpus"][0]["kernel_count"], warnings(&relative, 0)),
        (&json!(2), vec![])
    );
}

#[test]
fn bad_names_are_repaired_and_a_broken_event_costs_only_itself() {
    let not_utf8: Vec<u8> = three_kernels("~")
        .bytes()
        .map(|byte| if byte == b'~' { 0xb9 } else { byte })
        .collect();
    for (file, sum, expected) in [
        (not_utf8, 7_000, vec![("repaired-text", 1)]),
        (three_kernels("a\u{1}b").into(), 7_000, vec![]),
        (
            three_kernels(r"pkg\core\util.py").into(),
            7_000,
            vec![("repaired-text", 1)],
        ),
        (
            three_kernels(r#"{"k": "v"}(3): f"#).into(),
            5_000,
            vec![("malformed", 1)],
        ),
        (
            three_kernels(r"folder\").into(),
            5_000,
            vec![("malformed", 1)],
        ),
    ] {
        let summary = summary_of(file);
        assert_eq!(
            (
                summary["gpus"][0]["kernel_sum_ns"].as_i64().unwrap(),
                warnings(&summary, 0)
            ),
            (sum, expected)
        );
        assert_eq!(summary["sources"][0]["alignment"]["method"], "wall-clock");
    }
}

#[test]
fn harmless_oddities_give_no_warning() {
    let kernel = kineto_kernel("k", "1", "1");
    let object = format!(r#"{{"traceEvents": [{kernel}], "traceName": "a[b]c",}}"#);
    for file in [
        format!("[{kernel},]"),
        format!("[{kernel},{{}}]"),
        format!("[{kernel},\n"),
        format!("\u{feff}{object}"),
        object,
    ] {
        let summary = summary_of(&file);
        assert_eq!(
            (&summary["gpus"][0]["kernel_count"], warnings(&summary, 0)),
            (&json!(1), vec![]),
            "{file}"
        );
    }
}

#[test]
fn a_file_cut_at_any_byte_keeps_its_whole_events() {
    let (folder, whole) = (Folder::new(), three_kernels("b"));
    for length in 0..whole.len() {
        let expected = whole[..length].matches("7}}").count() as u64;
        match open(&folder.write("cut", &whole[..length]).path("cut")) {
            Ok(summary) => assert_eq!(
                (
                    summary.gpus[0].work.kernel_count,
                    &*summary.sources[0].warnings[0].kind
                ),
                (Some(expected), "truncated")
            ),
            Err(_) => assert_eq!(expected, 0),
        }
    }
}

#[test]
fn events_straddle_the_read_window_and_a_cut_gzip_keeps_the_rest() {
    let events: Vec<_> = (1..=60_000)
        .map(|start| kineto_kernel("k", &start.to_string(), "1"))
        .collect();
    let packed = gzip(kineto_trace(1, &events));
    let (whole, cut) = (summary_of(&packed), summary_of(&packed[..packed.len() / 2]));
    assert_eq!(
        (&whole["gpus"][0]["busy_ns"], warnings(&whole, 0)),
        (&json!(60_000_000), vec![])
    );
    assert!((28_000..32_000).contains(&cut["gpus"][0]["kernel_count"].as_i64().unwrap()));
    assert_eq!(warnings(&cut, 0), [("truncated", 1)]);
}

#[test]
fn stray_events_decide_nothing_and_a_second_trace_is_not_lost_in_silence() {
    let stray = r#"{"ph": "X", "cat": "cuda_runtime", "name": "call", "pid": 0, "tid": 0, "ts": 1700000000000000, "dur": 1}"#;
    let trace = kineto_trace(
        42,
        &[
            kineto_kernel("a", "1", "1"),
            kineto_kernel("b", "3", "1"),
            stray.into(),
        ],
    );
    let folder = Folder::new();
    folder
        .write("twice", trace.repeat(2))
        .nsys("other")
        .overlapping_pair();
    let summary = folder.summary("twice other");
    assert_eq!(
        (
            &summary["gpus"][0]["processes"][0]["pid"],
            warnings(&summary, 0)
        ),
        (&json!(42), vec![("not-drawn", 1)])
    );
    assert_eq!(summary["sources"][0]["alignment"]["offset_ns"], 1_000);
}
