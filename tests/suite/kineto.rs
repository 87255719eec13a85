//! The traces of PyTorch's profiler, sound and broken.

use serde_json::{Value, json};

use crate::fixtures::*;

/// Kernels of 1, 2 and 4 µs. The middle one's name goes into the JSON as it is.
fn three_kernels(middle_name: &str) -> String {
    let kernels = [
        kineto_kernel("a", "10", "1"),
        kineto_kernel(middle_name, "20", "2"),
        kineto_kernel("c", "30", "4"),
    ];
    kineto_trace(42, &kernels)
}

#[test]
fn epoch_times_keep_their_nanoseconds() {
    let first = kineto_kernel("a", "1700000000000000.123", "0.100");
    let second = kineto_kernel("b", "1700000000000000.223", "5");
    let trace = format!(r#"{{"displayTimeUnit": "ns", "traceEvents": [{first},{second}]}}"#);

    let summary = summary_of(trace);

    let gpu = &summary["gpus"][0];
    assert_eq!(gpu["kernel_sum_ns"], 5_100);
    assert_eq!(gpu["busy_ns"], 5_100);
    assert_eq!(gpu["span_ns"], 5_100);
    assert_eq!(gpu["processes"][0]["name"], "file");
    assert_eq!(summary["sources"][0]["alignment"]["method"], "wall-clock");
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
    assert_eq!(gpu["name"], "AMD Synthetic");
    assert_eq!(gpu["sm_count"], 104);
    assert_eq!(gpu["busy_ns"], 5_000);
    assert_eq!(column(&gpu["processes"], "pid"), json!([77]));
    assert_eq!(column(&gpu["processes"], "name"), json!(["python3"]));
}

fn launch_call(pid: u32) -> String {
    format!(
        r#"{{"ph": "X", "cat": "cuda_runtime", "name": "launch", "pid": {pid}, "tid": 1, "ts": 1, "dur": 1}}"#
    )
}

#[test]
fn a_merged_file_cannot_tell_its_processes_apart() {
    let events = [launch_call(1), launch_call(2), kineto_kernel("k", "5", "5")];

    let summary = summary_of(kineto_trace(1, &events));

    assert_eq!(sharing(&summary), ("unknown", "none"));
    assert_eq!(summary["gpus"][0]["overlap_ns"], Value::Null);
}

#[test]
fn a_zero_is_untimed_only_among_far_later_times() {
    let zero = kineto_kernel("a", "0", "0");
    let far_later = kineto_kernel("b", "1600000000000000", "3");
    let soon_after = kineto_kernel("b", "9", "3");

    let epoch = summary_of(format!("[{zero},{far_later}]"));
    assert_eq!(epoch["gpus"][0]["span_ns"], 3_000);
    assert_eq!(warnings(&epoch, 0), [("untimed", 1)]);

    let relative = summary_of(format!("[{zero},{soon_after}]"));
    assert_eq!(relative["gpus"][0]["kernel_count"], 2);
    assert_eq!(warnings(&relative, 0), []);
}

#[track_caller]
fn assert_read_to_its_end(trace: impl AsRef<[u8]>, kernel_sum_ns: i64, wanted: &[(&str, u64)]) {
    let summary = summary_of(trace);

    assert_eq!(summary["gpus"][0]["kernel_sum_ns"], kernel_sum_ns);
    assert_eq!(warnings(&summary, 0), wanted);
    // The base time comes last in the file.
    assert_eq!(summary["sources"][0]["alignment"]["method"], "wall-clock");
}

#[test]
fn bad_names_are_repaired() {
    let mut not_utf8 = three_kernels("~").into_bytes();
    let tilde = not_utf8.iter().position(|&byte| byte == b'~').unwrap();
    not_utf8[tilde] = 0xb9;
    let control_character = three_kernels("a\u{1}b");
    let bare_backslashes = three_kernels(r"pkg\core\util.py");

    assert_read_to_its_end(not_utf8, 7_000, &[("repaired-text", 1)]);
    assert_read_to_its_end(control_character, 7_000, &[]);
    assert_read_to_its_end(bare_backslashes, 7_000, &[("repaired-text", 1)]);
}

#[test]
fn a_broken_event_costs_only_itself() {
    let bare_quotes = three_kernels(r#"{"k": "v"}(3): f"#);
    let escaped_closing_quote = three_kernels(r"folder\");

    assert_read_to_its_end(bare_quotes, 5_000, &[("malformed", 1)]);
    assert_read_to_its_end(escaped_closing_quote, 5_000, &[("malformed", 1)]);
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

        assert_eq!(summary["gpus"][0]["kernel_count"], 1, "{file}");
        assert_eq!(warnings(&summary, 0), [], "{file}");
    }
}

#[test]
fn a_file_cut_at_any_byte_keeps_its_whole_events() {
    let folder = Folder::new();
    let whole = three_kernels("b");

    for length in 0..whole.len() {
        let cut = &whole[..length];
        // Each kernel's text ends with its stream, 7.
        let whole_kernels = cut.matches("7}}").count() as u64;
        folder.write("cut", cut);

        let Ok(summary) = open(&folder.path("cut")) else {
            assert_eq!(whole_kernels, 0, "{cut}");
            continue;
        };

        let kernel_count = summary.gpus[0].work.kernel_count;
        assert_eq!(kernel_count, Some(whole_kernels), "{cut}");
        assert_eq!(summary.sources[0].warnings[0].kind, "truncated", "{cut}");
    }
}

#[test]
fn events_straddle_the_read_window_and_a_cut_gzip_keeps_the_rest() {
    let kernel_at = |start: i32| kineto_kernel("k", &start.to_string(), "1");
    let events: Vec<_> = (1..=60_000).map(kernel_at).collect();
    let packed = gzip(kineto_trace(1, &events));

    let whole = summary_of(&packed);
    assert_eq!(whole["gpus"][0]["busy_ns"], 60_000_000);
    assert_eq!(warnings(&whole, 0), []);

    let half = summary_of(&packed[..packed.len() / 2]);
    let kernel_count = half["gpus"][0]["kernel_count"].as_i64().unwrap();
    assert!((28_000..32_000).contains(&kernel_count), "{kernel_count}");
    assert_eq!(warnings(&half, 0), [("truncated", 1)]);
}

#[test]
fn stray_events_decide_nothing_and_a_second_trace_is_not_lost_in_silence() {
    let stray = r#"{"ph": "X", "cat": "cuda_runtime", "name": "call", "pid": 0, "tid": 0, "ts": 1700000000000000, "dur": 1}"#;
    let events = [
        kineto_kernel("a", "1", "1"),
        kineto_kernel("b", "3", "1"),
        stray.into(),
    ];
    let folder = Folder::new();
    folder.write("twice", kineto_trace(42, &events).repeat(2));
    folder.nsys("other").overlapping_pair();

    let summary = folder.summary("twice other");

    assert_eq!(summary["gpus"][0]["processes"][0]["pid"], 42);
    assert_eq!(summary["sources"][0]["alignment"]["offset_ns"], 1_000);
    assert_eq!(warnings(&summary, 0), [("not-drawn", 1)]);
}
