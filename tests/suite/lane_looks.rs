//! How the timeline fits its lanes into the window, and what its legend says of them.

use egui::{Event, Key, Modifiers, PointerButton, pos2};
use serde_json::json;

use crate::fixtures::window::Window;
use crate::fixtures::*;
use crate::{mps_logs, smi};

const MS: i64 = 1_000_000;

/// Each process has a stream of kernels, with launch calls, a range and a copy.
fn folder_with_processes(count: i64) -> Folder {
    let folder = Folder::new();
    let trace = folder.nsys("trace");
    for number in 0..count {
        let pid = 100 + number;
        trace
            .process(pid, &format!("worker{number}"))
            .kernel(pid, 7, "gemm", 10 * MS, 20 * MS)
            .launch(pid, MS, 2 * MS)
            .range(pid, "step", MS, 21 * MS)
            .copy(pid, 3 * MS, 4 * MS);
    }
    folder
}

fn open_at(folder: &Folder, size: [f32; 2]) -> Window {
    let mut window = Window::open(folder, &["trace"]);
    window.0.set_size(size.into());
    window.settle();
    window
}

/// A lane that is scrolled out of sight has no widget.
fn shows_all_lanes(window: &Window) -> bool {
    !window.shows("Scroll lanes")
}

#[test]
fn the_kernels_of_three_processes_fit_a_small_window() {
    let folder = folder_with_processes(3);
    let mut window = open_at(&folder, [1280.0, 720.0]);

    for number in 0..3 {
        let lane = window.rect(&format!("Stream 7 lane of worker{number}"));
        assert!(lane.height() >= 26.0, "{lane:?}");
    }
    assert!(!window.shows("API calls lane of worker0"));

    // Opening a fold moves nothing that is above it.
    let before = window.rect("Stream 7 lane of worker0");
    window.click("more lanes of worker0");
    assert!(window.shows("API calls lane of worker0"));
    assert_eq!(window.rect("Stream 7 lane of worker0"), before);
}

#[test]
fn forty_eight_processes_fit_a_small_and_a_large_window() {
    let folder = folder_with_processes(48);

    for (size, least_height) in [([1280.0, 720.0], 4.0), ([2560.0, 1440.0], 13.0)] {
        let window = open_at(&folder, size);

        assert!(shows_all_lanes(&window));
        assert!(window.rect("Process worker47").height() >= least_height);
    }
}

#[test]
fn a_large_window_folds_nothing_and_gives_kernels_its_room() {
    let folder = folder_with_processes(3);
    let window = open_at(&folder, [2560.0, 1440.0]);

    assert!(shows_all_lanes(&window));
    assert!(window.shows("API calls lane of worker2"));
    assert!(window.rect("Stream 7 lane of worker2").height() >= 48.0);
}

#[test]
fn a_height_that_the_user_gave_outlasts_a_change_of_density() {
    let folder = folder_with_processes(2);
    let mut window = open_at(&folder, [2560.0, 1440.0]);
    let [chosen, other] = ["Stream 7 lane of worker0", "Stream 7 lane of worker1"];

    window.lane_menu(chosen, "Make taller");
    let height = window.rect(chosen).height();
    window.lane_menu(other, "Compact");

    assert_eq!(window.rect(chosen).height(), height);
    assert!(window.rect(other).height() < 26.0);
    assert!(!window.shows("API calls lane"));

    window.lane_menu(other, "Roomy");
    assert!(window.rect(other).height() > 48.0);
    assert!(window.shows("API calls lane"));
}

#[test]
fn many_streams_open_as_one_row_and_the_busiest() {
    let folder = Folder::new();
    let trace = folder.nsys("trace");
    for stream in 1..=40 {
        trace.kernel(1, stream, "small", stream * MS, stream * MS + 1_000);
    }
    trace.kernel(1, 33, "large", 50 * MS, 90 * MS);
    drop(trace);
    let mut window = open_at(&folder, [1280.0, 720.0]);

    assert!(window.shows("All 40 streams"));
    assert!(window.shows("Stream 33 lane"));
    assert!(!window.shows("Stream 38 lane"));

    window.key(Key::E);
    assert!(!window.shows("All 40 streams"));
}

#[test]
fn going_to_an_event_opens_the_fold_that_it_is_in() {
    let folder = folder_with_processes(3);
    let mut window = open_at(&folder, [1280.0, 720.0]);
    assert!(!window.shows("NVTX ranges lane"));

    window.press(Modifiers::COMMAND, Key::F).enter("step");

    assert!(window.shows("NVTX ranges lane of worker0"));
}

#[test]
fn lanes_stay_while_a_panel_is_dragged_and_are_fitted_afterwards() {
    let folder = folder_with_processes(3);
    let mut window = open_at(&folder, [1280.0, 720.0]);
    let lane = "Stream 7 lane of worker1";
    let before = window.rect(lane);

    let edge = pos2(500.0, window.rect("Timeline,").bottom() + 1.0);
    let lower = pos2(edge.x, edge.y + 80.0);
    let button = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.send(Event::PointerMoved(edge));
    window.send(button(edge, true));
    window.send(Event::PointerMoved(lower));
    assert!(window.rect("Timeline,").bottom() > edge.y + 40.0);
    assert_eq!(window.rect(lane), before);

    window.send(button(lower, false));
    assert!(window.rect(lane).bottom() > before.bottom());
}

#[test]
fn kernels_come_before_the_copies_of_earlier_streams() {
    let folder = Folder::new();
    folder
        .nsys("trace")
        .copy(1, MS, 2 * MS)
        .kernel(1, 900, "gemm", 3 * MS, 9 * MS);
    let window = open_at(&folder, [1280.0, 720.0]);

    assert!(window.rect("Stream 900 lane").top() < window.rect("Copies, stream").top());
}

/// The legend's explanations, which only the inspector has.
const SWITCHED_OUT: &str = "Switched out. The kernel had started";
const NOT_KNOWN: &str = "Not known. Data is missing";

#[test]
fn the_legend_has_only_the_kernels_in_view() {
    let folder = Folder::new();
    folder
        .nsys("trace")
        .kernel(1, 7, "early_one", MS, 9 * MS)
        .kernel(1, 7, "late_one", 50 * MS, 60 * MS);
    let mut window = open_at(&folder, [1920.0, 1080.0]);
    window.key(Key::Num1);
    assert!(window.shows("early_one") && window.shows("late_one"));

    window.go_to(2 * MS..8 * MS);
    assert!(window.shows("early_one"));
    assert!(!window.shows("late_one"));

    window.lane_menu("Stream 7 lane", "Hide");
    assert!(!window.shows("early_one"));
}

#[test]
fn a_trace_without_mps_has_no_legend_of_it() {
    let folder = Folder::new();
    folder.write("trace", others::ROCPROF);
    let window = open_at(&folder, [1920.0, 1080.0]);

    assert!(window.shows("Reading the timeline"));
    for words in ["MPS client", "reserves nothing", "Exclusive"] {
        assert!(!window.shows(words), "{words}");
    }
}

fn folder_with_turns() -> Folder {
    let folder = Folder::new();
    folder
        .nsys("trace")
        .process(101, "train")
        .process(202, "neighbour")
        .kernel(101, 7, "gemm", MS, 19 * MS)
        .turn(101, MS, 5 * MS)
        .turn(202, 5 * MS, 9 * MS)
        .turn(101, 9 * MS, 19 * MS);
    folder
}

#[test]
fn switched_out_time_is_explained_while_it_is_in_view() {
    let folder = folder_with_turns();
    let mut window = open_at(&folder, [1920.0, 1440.0]);

    window.go_to(3 * MS..12 * MS);
    assert!(window.shows(SWITCHED_OUT));
    assert!(!window.shows(NOT_KNOWN));

    let pointer = window.point("Stream 7 lane", 0.006);
    window.send(Event::PointerMoved(pointer));
    assert!(window.shows("Switched out here."));

    window.go_to(12 * MS..16 * MS);
    assert!(!window.shows(SWITCHED_OUT));

    window.go_to(16 * MS..30 * MS);
    assert!(window.shows(NOT_KNOWN));
}

#[test]
fn a_collapsed_process_shows_where_it_was_switched_out() {
    let folder = Folder::new();
    folder.write(
        "trace",
        include_bytes!("../../sample-traces/time-sliced.gpulanes"),
    );
    let mut window = Window::open(&folder, &["trace"]);

    window.go_to(0..20 * MS).key(Key::C);

    assert!(!window.shows("Stream 7 lane"));
    assert!(window.shows(SWITCHED_OUT));
}

#[test]
fn a_pause_in_a_log_is_hatched() {
    let mut log = String::from("timestamp, name, power.draw [W]\n");
    for second in (0..10).chain(30..40) {
        log += &format!("2025/06/15 15:06:{second:02}.000, Synthetic GPU, 60 W\n");
    }
    let folder = Folder::new();
    folder.write("log", log);
    let mut window = Window::open(&folder, &["log"]);

    assert!(window.shows(NOT_KNOWN));

    window.go_to(0..9 * SECOND);
    assert!(!window.shows(NOT_KNOWN));
}

#[test]
fn a_caps_finding_unfolds_the_demand_that_it_speaks_of() {
    let folder = Folder::new();
    folder.write(
        "trace",
        include_bytes!("../../sample-traces/mps-70-30.gpulanes"),
    );
    let mut window = open_at(&folder, [1280.0, 720.0]);
    assert!(!window.shows("SM demand lane of train.py"));

    window.click("Show on timeline: held-by-cap");

    assert!(window.shows("SM demand lane of train.py"));
    assert!(window.shows("Process train.py"));
}

#[test]
fn counters_of_two_files_with_one_name_say_which_is_which() {
    let folder = Folder::new();
    folder.write("a/gpu.csv", smi::LOG);
    folder.write("b/gpu.csv", smi::LOG.replace("2025/", "2024/"));

    let texts = folder.figure_texts("a/gpu.csv b/gpu.csv --expand");

    assert_has(&texts, &["from a/gpu.csv", "from b/gpu.csv"]);
}

#[test]
fn the_files_of_a_folder_open_in_natural_order() {
    let folder = Folder::new();
    for number in [10, 2, 1] {
        let kernel = kineto_kernel("gemm", "10", "20");
        folder.write(&format!("runs/r{number}"), kineto_trace(number, &[kernel]));
    }

    let summary = folder.summary("runs");

    let paths = column(&summary["sources"], "path");
    assert_eq!(paths, json!(["runs/r1", "runs/r2", "runs/r10"]));
}

#[test]
fn a_client_that_waits_for_a_server_has_a_lane() {
    let log = format!(
        "{}
         45.000 Control 9 NEW CLIENT 300 from user 5: Server is not ready, push client to pending list
         58.000 Control 9 Cmd:get_server_list",
        mps_logs::CONTROL.rsplit_once('\n').unwrap().0
    );
    let folder = Folder::new();
    folder.write("log", mps_log(&log));

    let texts = folder.figure_texts("log");

    let label = "pid 300 · still waits behind another user's server";
    assert_has(&texts, &["Waiting for MPS", label]);
}

#[test]
fn a_simulated_cap_is_not_called_recorded() {
    let sample = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/sample-traces/mps-70-30.gpulanes"
    );
    let folder = Folder::new();
    folder.write("sample", std::fs::read(sample).unwrap());

    let texts = folder.figure_texts("sample");

    assert_has(&texts, &["SMs · simulated"]);
    assert!(!texts.iter().any(|text| text.ends_with("· recorded")));
}
