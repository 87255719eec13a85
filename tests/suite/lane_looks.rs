//! How the timeline fits its lanes into the window, and what its legend says of them.

use egui::Key;

use crate::fixtures::window::Window;
use crate::fixtures::*;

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
fn kernels_come_before_the_copies_of_earlier_streams() {
    let folder = Folder::new();
    folder
        .nsys("trace")
        .copy(1, MS, 2 * MS)
        .kernel(1, 900, "gemm", 3 * MS, 9 * MS);
    let window = open_at(&folder, [1280.0, 720.0]);

    assert!(window.rect("Stream 900 lane").top() < window.rect("Copies, stream").top());
}
