use serde_json::json;

use crate::fixtures::*;

#[test]
fn the_json_keys_are_as_promised() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(5, 7, "k", 10, 30)
        .process(5, "solver");
    let work = json!({"kernel_count": 1, "kernel_sum_ns": 20, "busy_ns": 20, "graph_count": 0, "graph_sum_ns": 0,
                      "copy_count": 0, "copy_sum_ns": 0, "memset_count": 0, "memset_sum_ns": 0});
    let with_work = |mut object: serde_json::Value| {
        object
            .as_object_mut()
            .unwrap()
            .extend(work.as_object().unwrap().clone());
        object
    };
    let client = json!({"cap_percent": 25, "cap_sms": 20, "evidence": "declared", "cap_evidence": "declared"});
    let process = with_work(
        json!({"pid": 5, "name": "solver", "mps": client, "counters": [],
        "alone_ns": 20, "copy_overlap_ns": 0, "stream_overlap_ns": 0, "streams": [],
        "switched_out_ns": null, "launch_wait_median_ns": null, "starved_ns": null,
        "demand_estimated_ns": null, "held_by_cap_ns": null, "maybe_held_by_cap_ns": null,
        "fills_gpu_ns": null, "slowdown": null,
        "outside_mps": null, "first_seen_ns": null, "last_seen_ns": null}),
    );
    let expected = json!({
        "schema": 1,
        "sources": [{"path": "a", "format": "nsys-sqlite", "simulated": false, "warnings": [],
                     "series_off": [], "remote_clock_ahead_ns": null, "remote_clock_error_ns": null,
                     "alignment": {"method": "wall-clock", "offset_ns": 0, "uncertainty_ns": 1}}],
        "gpus": [with_work(json!({"name": "Synthetic GPU", "uuid": nsys::UUID, "sm_count": 80, "span_ns": 20, "overlap_ns": 0,
                                  "together_ns": 0, "is_mixed": false, "untraced": [], "lost_ns": 0,
                                  "pairs": [], "idle_ns": 0, "copy_overlap_ns": 0, "longest_overlap": null, "longest_idle": null,
                                  "sharing": {"verdict": "single", "evidence": "recorded"}, "counters": [],
                                  "processes": [process]}))],
        "mps_servers": [{"pid": null, "cap_percent": null, "clients": [5], "evidence": "declared"}],
        "findings": [],
    });
    assert_eq!(folder.summary("a --mps-cap 5=25"), expected);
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
        .write("cut", &database[..3_000]);
    folder.write("other/readme", "hello");
    for (file, says) in [
        ("absent", "Check the path"),
        ("empty", "is empty"),
        ("report", "nsys export --type sqlite"),
        ("prose", "not in a known format"),
        ("cut", "cut off or corrupt"),
        ("other", "holds no trace or log"),
    ] {
        let complaint = folder.complaint(&format!("summary {file} good"), 1);
        assert!(
            complaint.contains(&format!("error: {file}: ")),
            "{complaint}"
        );
        assert!(complaint.contains(says), "{complaint}");
        assert!(
            String::from_utf8_lossy(&folder.run(&format!("summary {file} good")).stdout)
                .contains("train and serve")
        );
    }
}

#[test]
fn a_folder_skips_what_is_no_trace_and_opens_nothing_twice() {
    let folder = Folder::new();
    folder.write("run/notes.txt", "hello").write(
        "run/deep/b",
        kineto_trace(1, &[kineto_kernel("k", "1", "1")]),
    );
    assert_eq!(
        column(&folder.summary("run run/deep/b")["sources"], "path"),
        json!(["run/deep/b"])
    );
    assert!(
        folder
            .complaint("summary run", 0)
            .contains("skipped: run/notes.txt")
    );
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
        ("render a -o a.pdf", ".svg or .png"),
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
    let folder = Folder::new();
    let name = "=cmd|\"x\",</text> & \u{1b}[2J\u{9b}";
    folder
        .nsys("a")
        .process(5, name)
        .kernel(5, 7, name, 10, 30)
        .range(5, &format!("{name}!"), 10, 30);
    assert_has(
        &folder.figure_texts("a"),
        &["=cmd|\"x\",</text> & \\u{1b}[2J"],
    );
    assert!(
        folder
            .stdout("kernels --csv a")
            .contains(",\"'=cmd|\"\"x\"\",</text>")
    );
    for command in [
        "summary a",
        "summary --json a",
        "kernels a",
        "kernels --csv a",
    ] {
        assert!(
            !folder.stdout(command).contains(['\u{1b}', '\u{9b}']),
            "{command}"
        );
    }
    assert_eq!(folder.summary("a")["gpus"][0]["processes"][0]["name"], name);
}

#[test]
fn pictures_have_the_chosen_size_and_never_replace_an_input() {
    let folder = Folder::new();
    folder.nsys("trace.png").overlapping_pair();
    folder.stdout("render trace.png -o out.png --width 600 --height 500 --scale 2");
    let picture = resvg::tiny_skia::Pixmap::load_png(folder.path("out.png")).unwrap();
    assert_eq!((picture.width(), picture.height()), (1_200, 1_000));
    // Text in the lane names shows that the bundled font was found.
    assert!((0..400).any(|y| (60..200).any(|x| picture.pixel(x, y).unwrap().red() < 60)));
    assert!(
        folder
            .complaint("render trace.png -o trace.png", 1)
            .contains("one of the inputs")
    );
    assert!(
        folder
            .complaint("render trace.png -o absent/out.svg", 1)
            .contains("absent/out.svg: cannot be written")
    );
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
    assert_has(
        &folder.figure_texts("a --from 2.0000001s --to 2.00000012s"),
        &["2 s +", "110 ns"],
    );
    assert_has(
        &folder.figure_texts("a --wall-clock --to 20s"),
        &["2025-06-15 UTC", "15:06:50"],
    );
}
