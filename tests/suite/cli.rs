//! What the command line promises: its JSON, its complaints and exit statuses, and its pictures.

use serde_json::{Value, json};

use crate::fixtures::*;

/// Adds the keys that a GPU and a process both have, for one kernel of 20 ns.
fn with_work(mut object: Value) -> Value {
    let work = json!({
        "kernel_count": 1, "kernel_sum_ns": 20, "busy_ns": 20,
        "graph_count": 0, "graph_sum_ns": 0,
        "copy_count": 0, "copy_sum_ns": 0,
        "memset_count": 0, "memset_sum_ns": 0,
    });
    for (key, value) in work.as_object().unwrap() {
        object[key] = value.clone();
    }
    object
}

#[test]
fn the_json_keys_are_as_promised() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(5, 7, "k", 10, 30)
        .process(5, "solver");

    let summary = folder.summary("a --mps-cap 5=25");

    let source = json!({
        "path": "a", "format": "nsys-sqlite", "simulated": false,
        "warnings": [], "series_off": [],
        "remote_clock_ahead_ns": null, "remote_clock_error_ns": null,
        "alignment": {"method": "wall-clock", "offset_ns": 0, "uncertainty_ns": 1},
    });
    let client = json!({
        "cap_percent": 25, "cap_sms": 20, "evidence": "declared", "cap_evidence": "declared",
    });
    let process = with_work(json!({
        "pid": 5, "name": "solver", "mps": client, "outside_mps": null, "counters": [],
        "communication_ns": 0, "exposed_communication_ns": 0,
        "alone_ns": 20, "copy_overlap_ns": 0, "stream_overlap_ns": 0, "streams": [],
        "switched_out_ns": null, "launch_wait_median_ns": null, "starved_ns": null,
        "demand_estimated_ns": null, "held_by_cap_ns": null, "maybe_held_by_cap_ns": null,
        "fills_gpu_ns": null, "slowdown": null,
        "first_seen_ns": null, "last_seen_ns": null,
    }));
    let gpu = with_work(json!({
        "name": "Synthetic GPU", "uuid": nsys::UUID, "sm_count": 80,
        "span_ns": 20, "overlap_ns": 0, "together_ns": 0, "idle_ns": 0, "lost_ns": 0,
        "copy_overlap_ns": 0, "longest_overlap": null, "longest_idle": null,
        "sharing": {"verdict": "single", "evidence": "recorded"}, "is_mixed": false,
        "untraced": [], "pairs": [], "counters": [],
        "processes": [process],
    }));
    let expected = json!({
        "schema": 1,
        "sources": [source],
        "gpus": [gpu],
        "mps_servers": [{"pid": null, "cap_percent": null, "clients": [5], "evidence": "declared"}],
        "findings": [],
    });
    assert_eq!(summary, expected);
}

#[test]
fn bad_files_are_named_with_a_remedy_and_the_others_still_open() {
    let folder = Folder::new();
    folder.nsys("good").overlapping_pair();
    let database = std::fs::read(folder.path("good")).unwrap();
    folder
        .write("empty", gzip(""))
        .write("report", "NVIDIA Tegra Profiler Report 1.")
        .write("prose", "hello")
        .write("cut", &database[..3_000])
        .write("other/readme", "hello");

    for (file, remedy) in [
        ("absent", "Check the path"),
        ("empty", "is empty"),
        ("report", "nsys export --type sqlite"),
        ("prose", "not in a known format"),
        ("cut", "cut off or corrupt"),
        ("other", "holds no trace or log"),
    ] {
        let command = format!("summary {file} good");

        let complaint = folder.complaint(&command, 1);
        assert_has(&[complaint], &[&format!("error: {file}: "), remedy]);

        let stdout = String::from_utf8(folder.run(&command).stdout).unwrap();
        assert_has(&[stdout], &["train and serve"]);
    }
}

#[test]
fn a_folder_skips_what_is_no_trace_and_opens_nothing_twice() {
    let trace = kineto_trace(1, &[kineto_kernel("k", "1", "1")]);
    let folder = Folder::new();
    folder.write("run/notes.txt", "hello");
    folder.write("run/deep/b", trace);

    let summary = folder.summary("run run/deep/b");
    assert_eq!(column(&summary["sources"], "path"), json!(["run/deep/b"]));

    let complaint = folder.complaint("summary run", 0);
    assert_has(&[complaint], &["skipped: run/notes.txt"]);
}

#[test]
fn bad_usage_exits_with_two() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();

    for (arguments, says) in [
        ("summary", "PATH"),
        ("summary a --from 5", "not a duration"),
        ("summary a --from 2s --to 1s", "earlier than"),
        ("summary a --offset b=1s", "not among the open files"),
        ("summary a --mps-cap 9=50", "pid 9"),
        ("summary a --mps-cap 101=150", "up to 100"),
        ("summary a --timezone Mars", "not a time zone"),
        ("render a -o a.eps", ".pdf, .svg or .png"),
    ] {
        assert!(folder.complaint(arguments, 2).contains(says), "{arguments}");
    }
}

#[test]
fn with_no_display_it_points_to_the_commands() {
    let complaint = Folder::new().complaint("", 1);

    assert!(complaint.contains("gpulanes summary"), "{complaint}");
    assert!(complaint.contains("gpulanes render"), "{complaint}");
}

#[test]
fn text_from_traces_stays_text() {
    // A spreadsheet's formula, XML's markup and a terminal's escapes.
    let name = "=cmd|\"x\",</text> & \u{1b}[2J\u{9b}";
    let folder = Folder::new();
    folder
        .nsys("a")
        .process(5, name)
        .kernel(5, 7, name, 10, 30)
        .range(5, &format!("{name}!"), 10, 30);

    let texts = folder.figure_texts("a");
    assert_has(&texts, &["=cmd|\"x\",</text> & \\u{1b}[2J"]);

    let csv = folder.stdout("kernels --csv a");
    assert_has(&[csv], &[",\"'=cmd|\"\"x\"\",</text>"]);

    for command in [
        "summary a",
        "summary --json a",
        "kernels a",
        "kernels --csv a",
    ] {
        let stdout = folder.stdout(command);
        assert!(!stdout.contains(['\u{1b}', '\u{9b}']), "{command}");
    }

    assert_eq!(folder.summary("a")["gpus"][0]["processes"][0]["name"], name);
}

#[test]
fn a_picture_has_the_chosen_size_and_its_text() {
    let folder = Folder::new();
    folder.nsys("trace.png").overlapping_pair();

    folder.stdout("render trace.png -o out.png --width 600 --height 500 --scale 2");

    let picture = resvg::tiny_skia::Pixmap::load_png(folder.path("out.png")).unwrap();
    assert_eq!(picture.width(), 1_200);
    assert_eq!(picture.height(), 1_000);

    // Text in the lane names shows that the bundled font was found.
    let is_dark = |x, y| picture.pixel(x, y).unwrap().red() < 60;
    assert!((0..400).any(|y| (60..200).any(|x| is_dark(x, y))));
}

#[test]
fn a_picture_never_replaces_an_input_and_says_where_it_cannot_be_written() {
    let folder = Folder::new();
    folder.nsys("trace.png").overlapping_pair();

    let over_input = folder.complaint("render trace.png -o trace.png", 1);
    assert_has(&[over_input], &["one of the inputs"]);

    let in_no_folder = folder.complaint("render trace.png -o absent/out.svg", 1);
    assert_has(&[in_no_folder], &["absent/out.svg: cannot be written"]);
}

#[test]
fn overlapping_kernels_of_one_stream_are_all_drawn() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(5, 7, "first", 100, 1_100)
        .kernel(5, 7, "second", 900, 1_600)
        .kernel(5, 7, "third", 950, 1_400);

    assert_has(&folder.figure_texts("a"), &["first", "second", "third"]);
}

#[test]
fn the_ruler_reads_at_any_depth() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();

    let nanoseconds = folder.figure_texts("a --from 2.0000001s --to 2.00000012s");
    assert_has(&nanoseconds, &["2 s +", "110 ns"]);

    let wall_clock = folder.figure_texts("a --wall-clock --to 20s");
    assert_has(&wall_clock, &["2025-06-15 UTC", "15:06:50"]);
}
