//! Whole questions, answered in the window.

use egui::{Event, Key, Modifiers, OutputCommand, PointerButton};

use crate::findings::periodic;
use crate::fixtures::window::Window;
use crate::fixtures::*;

const MS: i64 = 1_000_000;

fn click_at(window: &mut Window, lane: &str, seconds: f64) {
    let point = window.point(lane, seconds);
    window.drag(PointerButton::Primary, point, point);
}

#[test]
fn did_two_jobs_overlap_under_mps() {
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
    folder.write("log", mps_log(crate::mps_logs::CONTROL));
    assert!(Window::open(&folder, &["one", "two"]).shows("Whether they ran together is not known"));

    let mut window = Window::open(&folder, &["one", "two", "log"]);
    for text in [
        "train and serve ran together for 1.00 s",
        "together 25 %",
        "no kernel 12",
        "Longest idle gap, 500 ms",
        "The MPS logs are healthy",
    ] {
        assert!(window.shows(text), "{text}");
    }
    let view = window.click("Longest overlap, 1.00 s").view();
    let zero = view.start - 1_500 * MS;
    assert_eq!(view.end - view.start, 2 * SECOND);
    click_at(
        &mut window,
        "Sharing lane",
        (zero + 2_500 * MS) as f64 / 1e9,
    );
    assert!(window.shows("2 traced kernels in flight"));
    assert!(window.shows("launch 1.00 ms · wait 99.0 ms · run 2.00 s"));
    assert!(
        window
            .click("gemm")
            .click("Go to its launch")
            .shows("API call")
    );
}

#[test]
fn which_split_suits_inference_beside_training() {
    let folder = Folder::new();
    crate::compare::write_runs(&folder);
    let mut window = Window::open(&folder, &["alone.sqlite", "shared.sqlite"]);
    window.key(Key::Num7).click("Compare as separate runs");
    assert!(window.shows("2 runs side by side"));
    assert!(window.shows("1.50×"));
    assert!(window.shows("Row of Range request in shared"));
    assert!(
        window
            .key(Key::Num1)
            .shows("alone · GPU 0: Only serve ran kernels.")
    );
    assert!(window.key(Key::Num6).shows("Row of conv beside train"));
    assert!(window.shows("too few"));
    window
        .key(Key::Num7)
        .click("Range to line up at")
        .enter("request 0");
    assert!(window.view().start < -300 * MS);
    assert!(
        window
            .click("Back to one clock")
            .shows("2 sources on one clock")
    );
}

#[test]
fn forty_eight_clients_get_a_matrix_and_findings_lead_to_their_place() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    trace
        .ampere()
        .mps_clues("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=10");
    (1..=48).for_each(|pid| {
        periodic(&trace, pid, 3, (pid * MS, 100 * MS), |_| {
            if pid == 48 { 864 } else { 4 }
        })
    });
    drop(trace);
    let mut window = Window::open(&folder, &["a"]);
    assert!(window.shows("Most: a 47 and a 48: 141 ms, concurrent (inferred)"));
    assert!(window.shows("a 48 is likely held back by its cap"));
    let (matrix, view) = (
        window.rect("Overlap matrix"),
        window.click("Show on timeline: held-by-cap").view(),
    );
    assert!(matrix.width() < 1_100.0);
    assert!(view.end - view.start == 96 * MS);
    assert!(window.shows("Process a 48"));
}

#[cfg(target_os = "linux")]
#[test]
fn why_mps_improved_nothing() {
    crate::record::Machine::new().run_test_inside(|folder| {
        std::fs::write(
            std::path::Path::new(&std::env::var("FAKE_PROCESSES").unwrap()).join("5000007"),
            "0 G 9 desktop",
        )
        .unwrap();
        let full = "program init blocks=900 length=100000000 paced=1000";
        let starved = "program init length=1000 paced=100 await=end";
        let outsider = "CUDA_MPS_PIPE_DIRECTORY=/nowhere program init await=end";
        let mut window = Window::open(folder, &[]);
        window.click("Run a command…").settle().enter(&format!(
            "nvidia-cuda-mps-control -d; {full} & {starved} & {outsider}; wait"
        ));
        for text in [
            "already fills the GPU",
            "The GPU waits for the CPU of",
            "is not using MPS",
        ] {
            window.wait_for(text);
        }
        assert!(!window.shows("desktop is not using MPS"));
        assert!(window.shows("SM demand lane"));
        assert!(window.shows("SMs active lane"));
        window.click("End the command").wait_for("Recorded ");
    });
}

#[test]
fn a_colleagues_ranks_are_opened_and_an_extract_goes_back() {
    let folder = Folder::new();
    for rank in 0..8 {
        let name = |step| {
            if (rank, step) == (5, 30) {
                "late_all_reduce"
            } else if rank == 2 {
                r"bad\qname"
            } else {
                "gemm"
            }
        };
        let kernels: Vec<_> = (0..50)
            .map(|step| kineto_kernel(name(step), &format!("{}", 1 + step * 100_000), "60000"))
            .collect();
        let header = format!(
            r#"{{"host_name": "secret-node", "distributedInfo": {{"rank": {rank}}}, "baseTimeNanoseconds": {}, "#,
            nsys::SESSION_START
        );
        let text = kineto_trace(100 + rank, &kernels)
            .replacen('{', &header, 1)
            .replace("\"device\": 0", &format!("\"device\": {rank}"));
        folder.write(
            &format!("ranks/rank-{rank}.json.gz"),
            gzip(
                &text[..if rank == 7 {
                    text.find("4000001").unwrap()
                } else {
                    text.len()
                }],
            ),
        );
    }
    let mut window = Window::open(&folder, &["ranks"]);
    assert!(window.key(Key::Num4).shows("is cut off at byte"));
    assert!(window.shows("unknown escapes"));
    window
        .press(Modifiers::COMMAND, Key::F)
        .enter("late")
        .key(Key::Escape)
        .lane_menu("Stream 7 lane of rank-5", "Pin to the top");
    window
        .press(Modifiers::SHIFT, Key::M)
        .enter("Late on secret-node")
        .key(Key::Home);
    let (from, to) = (
        window.point("Notes lane", 2.05),
        window.point("Notes lane", 4.03),
    );
    window
        .drag(PointerButton::Primary, from, to)
        .key(Key::F)
        .press(Modifiers::COMMAND, Key::E)
        .click("Leave out host names");
    assert!(window.key(Key::Enter).shows("Exported to"));

    let name = "ranks/rank-0.json-extract.gpulanes";
    assert_eq!(
        column(&folder.summary(name)["gpus"], "kernel_count"),
        serde_json::json!([21, 21, 21, 21, 21, 21, 21, 20])
    );
    assert!(!crate::export::plain_text(&folder, name).contains("secret-node"));
    let mut reopened = Window::open(&folder, &[name]);
    assert!(reopened.view() == window.view());
    assert!(reopened.shows("source-6 · Stream 7"));
    assert!(reopened.key(Key::Num5).shows("Late on host-1"));
}

#[cfg(target_os = "linux")]
#[test]
fn what_slowed_a_gpu_shows_in_a_killed_recording_with_a_capture_laid_over_it() {
    let machine = crate::record::Machine::new().with("FAKE_NVML", "throttled");
    let recorder = machine.start("", "");
    let has_samples = |count| {
        move |summary: &serde_json::Value| {
            crate::record::sample_count(&summary["gpus"][0], "Power") > count
        }
    };
    machine.folder.write(".processes/5000007", "0 C 900 steady");
    machine.until("the first has run alone", has_samples(15));
    machine
        .folder
        .write(".processes/5000008", "0 C 64 intruder");
    machine.until("both have run", has_samples(40));
    drop(recorder);
    let (folder, now) = (&machine.folder, jiff::Timestamp::now().as_nanosecond());
    let capture = folder.nsys("capture");
    capture
        .process(5_000_008, "intruder")
        .kernel(5_000_008, 7, "hog", 100 * MS, 400 * MS)
        .sql(&format!(
            "UPDATE TARGET_INFO_SESSION_START_TIME SET utcEpochNs = {now} - 1500000000;
         UPDATE TARGET_INFO_GPU SET uuid = 'a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0'"
        ));
    drop(capture);

    let mut window = Window::open(folder, &[crate::record::FILE]);
    assert!(window.shows("Process intruder"));
    assert!(window.shows("clocks were held down"));
    assert!(
        window
            .key(Key::R)
            .key(Key::Num4)
            .shows("its recorder was killed")
    );
    window
        .press(Modifiers::COMMAND, Key::L)
        .enter(folder.path("capture").to_str().unwrap());
    assert!(window.shows("2 sources on one clock"));
    assert!(window.shows("Stream 7 lane of intruder"));
    assert!(window.key(Key::Num1).shows("Only intruder ran kernels"));
    assert!(!window.shows("GPU 1"));
}

#[test]
fn a_class_measures_the_overlap_of_each_sample_and_takes_a_figure_home() {
    let (folder, mut window) = (Folder::new(), Window::open(&Folder::new(), &[]));
    for (sample, answer) in [
        ("Time slicing", "took turns"),
        ("MPS without caps", "ran together"),
        ("MPS at 70 and 30", "held back by its cap"),
        ("MPS at 70 and 70", "caps total 140"),
        ("MPS with no gain", "each fill the GPU"),
    ] {
        assert!(
            window.click(sample).key(Key::Num1).shows(answer),
            "{sample}"
        );
        assert!(window.shows("Simulated"), "{sample}");
        assert!(window.key(Key::V).shows("several in flight"), "{sample}");
        window
            .press(Modifiers::COMMAND, Key::E)
            .click("As SVG")
            .click("File to export to")
            .press(Modifiers::COMMAND, Key::A);
        window
            .send(Event::Text(
                folder
                    .path(&format!("{answer}.svg"))
                    .to_string_lossy()
                    .into(),
            ))
            .click("Write the file");
        assert!(
            std::fs::read_to_string(folder.path(&format!("{answer}.svg")))
                .unwrap()
                .contains("Simulated")
        );
        window.press(Modifiers::COMMAND, Key::W);
    }
}

#[test]
fn the_view_becomes_a_figure_and_tables_and_the_picture_are_copied() {
    let (folder, mut window) = Window::with_pair();
    window
        .press(Modifiers::COMMAND, Key::E)
        .click("As SVG")
        .click("All lanes")
        .click("Write the file");
    let figure = std::fs::read_to_string(folder.path("pair-export.svg")).unwrap();
    assert_has(
        &[figure],
        &[
            "width=\"1200\"",
            "height=\"600\"",
            ">several in flight<",
            "#ffffff",
        ],
    );
    assert!(
        window
            .press(Modifiers::COMMAND, Key::E)
            .shows("Replace the file")
    );
    window.click("Cancel").key(Key::Num2);
    let copied = [Key::T, Key::P].map(|key| {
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
    });
    assert!(
        matches!(&copied, [OutputCommand::CopyText(text), OutputCommand::CopyImage(image)] if text.contains("\tconv2d\t2\t") && image.resolution() == [2_400, 1_200])
    );
}

#[test]
fn a_log_without_times_is_given_them_in_the_window() {
    let folder = Folder::new();
    let mut window = Window::open(folder.write("log", others::DCGM), &["log"]);
    window.key(Key::Num4).click("Interval of log").enter("10s");
    assert!(window.view().end > 10 * SECOND);
    assert!(!window.shows("taken as 1 s apart"));
    assert!(
        window
            .click("Start of log")
            .enter("2025-06-15 15:06:43Z")
            .shows("by its wall-clock anchor")
    );
}
