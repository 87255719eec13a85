//! Whole questions, answered in the window.

use std::fs;
use std::path::Path;

use egui::{Event, Key, Modifiers, OutputCommand, PointerButton};
use serde_json::json;

use crate::export::plain_text;
use crate::findings::periodic;
use crate::fixtures::nsys::SESSION_START;
use crate::fixtures::window::Window;
use crate::fixtures::*;
#[cfg(target_os = "linux")]
use crate::record::{self, Machine};
use crate::{compare, mps_logs};

const MS: i64 = 1_000_000;

fn click_at(window: &mut Window, lane: &str, seconds: f64) {
    let point = window.point(lane, seconds);
    window.drag(PointerButton::Primary, point, point);
}

/// A trace for each of two jobs, whose kernels overlap from 2 s to 3 s.
fn folder_with_two_jobs() -> Folder {
    let folder = Folder::new();
    folder
        .nsys("one")
        .process(101, "train")
        .kernel(101, 7, "gemm", 1_000 * MS, 3_000 * MS)
        .launch(101, 900 * MS, 901 * MS);
    folder
        .nsys("two")
        .process(102, "serve")
        .kernel(102, 7, "conv", 2_000 * MS, 4_000 * MS)
        .kernel(102, 7, "conv", 4_500 * MS, 5_000 * MS);
    folder
}

#[test]
fn traces_alone_do_not_say_whether_two_jobs_ran_together() {
    let folder = folder_with_two_jobs();

    let window = Window::open(&folder, &["one", "two"]);

    assert!(window.shows("Whether they ran together is not known"));
}

#[test]
fn did_two_jobs_overlap_under_mps() {
    let folder = folder_with_two_jobs();
    folder.write("log", mps_log(mps_logs::CONTROL));

    let mut window = Window::open(&folder, &["one", "two", "log"]);
    assert!(window.shows("train and serve ran together for 1.00 s"));
    assert!(window.shows("together 25 %"));
    assert!(window.shows("no kernel 12"));
    assert!(window.shows("Longest idle gap, 500 ms"));
    assert!(window.shows("The MPS logs are healthy"));

    window.click("Longest overlap, 1.00 s");
    let view = window.view();
    assert_eq!(view.end - view.start, 2 * SECOND);

    let zero_of_traces = view.start - 1_500 * MS;
    let middle_of_overlap = zero_of_traces + 2_500 * MS;
    click_at(&mut window, "Sharing lane", middle_of_overlap as f64 / 1e9);
    assert!(window.shows("2 traced kernels in flight"));
    assert!(window.shows("launch 1.00 ms · wait 99.0 ms · run 2.00 s"));

    window.click("gemm").click("Go to its launch");
    assert!(window.shows("API call"));
}

#[test]
fn which_split_suits_inference_beside_training() {
    let folder = Folder::new();
    compare::write_runs(&folder);
    let mut window = Window::open(&folder, &["alone.sqlite", "shared.sqlite"]);

    window.key(Key::Num7).click("Compare as separate runs");
    assert!(window.shows("2 runs side by side"));
    assert!(window.shows("+50.0 %, worse"));

    window.click("In detail");
    assert!(window.shows("1.50×"));
    assert!(window.shows("Row of Range request in shared"));

    window.key(Key::Num1);
    assert!(window.shows("alone · GPU 0: All kernels ran on one stream."));

    window.key(Key::Num6);
    assert!(window.shows("Row of conv beside train"));
    assert!(window.shows("too few"));

    window.key(Key::Num7);
    window.click("Range to line up at").enter("request 0");
    assert!(window.view().start < -300 * MS);

    window.click("Back to one clock");
    assert!(window.shows("2 sources on one clock"));
}

#[test]
fn forty_eight_clients_get_a_matrix_and_findings_lead_to_their_place() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    trace.ampere();
    trace.mps_clues("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=10");
    for pid in 1..=48 {
        let blocks = if pid == 48 { 864 } else { 4 };
        periodic(&trace, pid, 3, (pid * MS, 100 * MS), |_| blocks);
    }
    drop(trace);

    let mut window = Window::open(&folder, &["a"]);
    assert!(window.shows("Most: a 47 and a 48: 141 ms, concurrent (inferred)"));
    assert!(window.shows("a 48 is likely held back by its cap"));
    assert!(window.rect("Overlap matrix").width() < 1_100.0);

    window.click("Show on timeline: held-by-cap");
    let view = window.view();
    assert_eq!(view.end - view.start, 96 * MS);
    assert!(window.shows("Process a 48"));
}

#[cfg(target_os = "linux")]
#[test]
fn why_mps_improved_nothing() {
    Machine::new().run_test_inside(|folder| {
        let processes = std::env::var("FAKE_PROCESSES").unwrap();
        fs::write(Path::new(&processes).join("5000007"), "0 G 9 desktop").unwrap();
        let full = "program init blocks=900 length=100000000 paced=1000";
        let starved = "program init length=1000 paced=100 await=end";
        let outsider = "CUDA_MPS_PIPE_DIRECTORY=/nowhere program init await=end";
        let command = format!("nvidia-cuda-mps-control -d; {full} & {starved} & {outsider}; wait");
        let mut window = Window::open(folder, &[]);

        window.click("Run a command…").settle().enter(&command);
        window.wait_for("already fills the GPU");
        window.wait_for("is not using MPS");
        assert!(!window.shows("desktop is not using MPS"));
        window.click("more lanes of program");
        assert!(window.shows("SM demand lane"));
        window.click("more lanes of GPU 0");
        assert!(window.shows("SMs active lane"));

        // Live findings age, and the starved program worked only at the start.
        window.click("End the command").wait_for("Recorded ");
        window.wait_for("Show on timeline: launch-bound");
    });
}

/// Fifty kernels on the rank's own GPU. Rank 2 has a wrong escape in its names, rank 5 has one
/// kernel to search for, and the file of rank 7 is cut off.
fn trace_of_rank(rank: u32) -> String {
    let mut kernels = Vec::new();
    for step in 0..50 {
        let name = match rank {
            2 => r"bad\qname",
            5 if step == 30 => "late_all_reduce",
            _ => "gemm",
        };
        let start = 1 + step * 100_000;
        kernels.push(kineto_kernel(name, &start.to_string(), "60000"));
    }

    let header = format!(
        r#"{{"host_name": "secret-node", "distributedInfo": {{"rank": {rank}}}, "baseTimeNanoseconds": {SESSION_START}, "#
    );
    let mut text = kineto_trace(100 + rank, &kernels)
        .replacen('{', &header, 1)
        .replace("\"device\": 0", &format!("\"device\": {rank}"));
    if rank == 7 {
        text.truncate(text.find("4000001").unwrap());
    }
    text
}

#[test]
fn a_colleagues_ranks_are_opened_and_an_extract_goes_back() {
    let folder = Folder::new();
    for rank in 0..8 {
        let file = format!("ranks/rank-{rank}.json.gz");
        folder.write(&file, gzip(trace_of_rank(rank)));
    }

    let mut window = Window::open(&folder, &["ranks"]);
    window.key(Key::Num4);
    assert!(window.shows("is cut off at byte"));
    assert!(window.shows("unknown escapes"));

    // Find the late kernel, pin its lane and leave a note.
    window.press(Modifiers::COMMAND, Key::F);
    window.enter("late").key(Key::Escape);
    window.lane_menu("Stream 7 lane of rank-5", "Pin to the top");
    window.press(Modifiers::SHIFT, Key::M);
    window.enter("Late on secret-node").key(Key::Home);

    // Export the time around it.
    let from = window.point("Notes lane", 2.05);
    let to = window.point("Notes lane", 4.03);
    window.drag(PointerButton::Primary, from, to).key(Key::F);
    window.press(Modifiers::COMMAND, Key::E);
    window.click("Leave out host names").key(Key::Enter);
    assert!(window.shows("Exported to"));

    let extract = "ranks-extract.gpulanes";
    let kernel_counts = column(&folder.summary(extract)["gpus"], "kernel_count");
    assert_eq!(kernel_counts, json!([21, 21, 21, 21, 21, 21, 21, 20]));
    assert!(!plain_text(&folder, extract).contains("secret-node"));

    let mut reopened = Window::open(&folder, &[extract]);
    assert_eq!(reopened.view(), window.view());
    assert!(reopened.shows("rank-5 · Stream 7"));

    reopened.key(Key::Num5);
    assert!(reopened.shows("Late on host-1"));
}

/// Records one process, then a second beside it, and then kills the recorder.
#[cfg(target_os = "linux")]
fn record_an_intruder_until_killed(machine: &Machine) {
    let power_samples =
        |summary: &serde_json::Value| record::sample_count(&summary["gpus"][0], "Power");
    let folder = &machine.folder;
    let recorder = machine.start("", "");

    folder.write(".processes/5000007", "0 C 900 steady");
    machine.until("the first has run alone", |summary| {
        power_samples(summary) > 15
    });

    folder.write(".processes/5000008", "0 C 64 intruder");
    machine.until("both have run", |summary| power_samples(summary) > 40);

    drop(recorder);
}

/// A trace of the intruder on the recorded GPU, begun 1.5 s ago.
#[cfg(target_os = "linux")]
fn write_capture_of_intruder(folder: &Folder) {
    let now = jiff::Timestamp::now().as_nanosecond();
    let capture = folder.nsys("capture");
    capture.process(5_000_008, "intruder");
    capture.kernel(5_000_008, 7, "hog", 100 * MS, 400 * MS);
    capture.sql(&format!(
        "UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = {now} - 1500000000;
         UPDATE TARGET_INFO_GPU SET uuid = 'a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0'"
    ));
}

#[cfg(target_os = "linux")]
#[test]
fn what_slowed_a_gpu_shows_in_a_killed_recording_with_a_capture_laid_over_it() {
    let machine = Machine::new().with("FAKE_NVML", "throttled");
    let folder = &machine.folder;
    record_an_intruder_until_killed(&machine);
    write_capture_of_intruder(folder);

    let mut window = Window::open(folder, &[record::FILE]);
    assert!(window.shows("Process intruder"));
    assert!(window.shows("clocks were held down"));

    window.key(Key::R).key(Key::Num4);
    assert!(window.shows("its recorder was killed"));

    window.press(Modifiers::COMMAND, Key::L);
    window.enter(folder.path("capture").to_str().unwrap());
    assert!(window.shows("2 sources on one clock"));
    assert!(window.shows("Stream 7 lane of intruder"));

    window.key(Key::Num1);
    assert!(window.shows("Only intruder ran kernels"));
    assert!(!window.shows("GPU 1"));
}

fn export_svg(window: &mut Window, path: &Path) {
    window.press(Modifiers::COMMAND, Key::E).click("As SVG");

    window.click("File to export to");
    window.press(Modifiers::COMMAND, Key::A);
    window.send(Event::Text(path.to_string_lossy().into()));

    window.click("Write the file");
}

#[test]
fn a_class_measures_the_overlap_of_each_sample_and_takes_a_figure_home() {
    let folder = Folder::new();
    let mut window = Window::open(&folder, &[]);

    for (sample, answer) in [
        ("Time slicing", "took turns"),
        ("MPS without caps", "ran together"),
        ("MPS at 70 and 30", "held back by its cap"),
        ("MPS at 70 and 70", "caps total 140"),
        ("MPS with no gain", "each fill the GPU"),
    ] {
        window.click(sample).key(Key::Num1);
        assert!(window.shows(answer), "{sample}");
        assert!(window.shows("Simulated"), "{sample}");

        window.key(Key::V);
        assert!(window.shows("several in flight"), "{sample}");

        let path = folder.path(&format!("{answer}.svg"));
        export_svg(&mut window, &path);
        let figure = fs::read_to_string(path).unwrap();
        assert!(figure.contains("Simulated"), "{sample}");

        window.press(Modifiers::COMMAND, Key::W);
    }
}

/// Presses Shift and the key, and gives what the window then asks of the clipboard. It goes frame
/// by frame, since a request lasts for one frame only.
fn copy_with(window: &mut Window, key: Key) -> OutputCommand {
    window.0.event(Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::SHIFT,
    });
    eventually("it is copied", || {
        window.0.step();
        window.0.output().platform_output.commands.first().cloned()
    })
}

#[test]
fn the_view_becomes_a_figure_and_tables_and_the_picture_are_copied() {
    let (folder, mut window) = Window::with_pair();

    window.press(Modifiers::COMMAND, Key::E);
    window.click("As SVG").click("As tall as the lanes");
    window.click("Write the file");
    let figure = fs::read_to_string(folder.path("pair-export.svg")).unwrap();
    assert!(figure.contains("width=\"1200\""));
    assert!(figure.contains("height=\"600\""));
    assert!(figure.contains(">several in flight<"));
    assert!(figure.contains("#ffffff"));

    window.press(Modifiers::COMMAND, Key::E);
    assert!(window.shows("Replace the file"));

    window.click("Cancel").key(Key::Num2);
    let OutputCommand::CopyText(table) = copy_with(&mut window, Key::T) else {
        panic!("the table was not copied as text");
    };
    assert!(table.contains("\tconv2d\t2\t"), "{table}");

    let OutputCommand::CopyImage(picture) = copy_with(&mut window, Key::P) else {
        panic!("the picture was not copied as an image");
    };
    assert_eq!(picture.resolution(), [2_400, 1_200]);
}

#[test]
fn a_log_without_times_is_given_them_in_the_window() {
    let folder = Folder::new();
    folder.write("log", others::DCGM);
    let mut window = Window::open(&folder, &["log"]);

    window.key(Key::Num4).click("Interval of log").enter("10s");
    assert!(window.view().end > 10 * SECOND);
    assert!(!window.shows("taken as 1 s apart"));

    window.click("Start of log").enter("2025-06-15 15:06:43Z");
    assert!(window.shows("by its wall-clock anchor"));
}
