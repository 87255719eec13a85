//! Whole questions, answered in the window.

use eframe::egui::{Key, PointerButton};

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
    folder.nsys("one").process(101, "train").kernel(101, 7, "gemm", 1_000 * MS, 3_000 * MS).launch(
        101,
        900 * MS,
        901 * MS,
    );
    folder.nsys("two").process(102, "serve").kernel(102, 7, "conv", 2_000 * MS, 4_000 * MS).kernel(
        102,
        7,
        "conv",
        4_500 * MS,
        5_000 * MS,
    );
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
    click_at(&mut window, "Sharing lane", (zero + 2_500 * MS) as f64 / 1e9);
    assert!(window.shows("2 traced kernels in flight") && window.shows("launch 1.00 ms · wait 99.0 ms · run 2.00 s"));
    assert!(window.click("gemm").click("Go to its launch").shows("API call"));
}

#[test]
fn which_split_suits_inference_beside_training() {
    let folder = Folder::new();
    crate::compare::write_runs(&folder);
    let mut window = Window::open(&folder, &["alone.sqlite", "shared.sqlite"]);
    window.key(Key::Num7).click("Compare as separate runs");
    assert!(
        window.shows("2 runs side by side") && window.shows("1.50×") && window.shows("Row of Range request in shared")
    );
    assert!(window.key(Key::Num1).shows("alone · GPU 0: Only serve ran kernels."));
    assert!(window.key(Key::Num6).shows("Row of conv beside train") && window.shows("too few"));
    window.key(Key::Num7).click("Range to line up at").enter("request 0");
    assert!(window.view().start < -300 * MS);
    assert!(window.click("Back to one clock").shows("2 sources on one clock"));
}

#[test]
fn forty_eight_clients_get_a_matrix_and_findings_lead_to_their_place() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    trace.ampere().mps_clues("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=10");
    (1..=48).for_each(|pid| periodic(&trace, pid, 3, (pid * MS, 100 * MS), |_| if pid == 48 { 864 } else { 4 }));
    drop(trace);
    let mut window = Window::open(&folder, &["a"]);
    assert!(
        window.shows("Most: a 47 and a 48: 141 ms, concurrent (inferred)")
            && window.shows("a 48 is likely held back by its cap")
    );
    let (matrix, view) = (window.rect("Overlap matrix"), window.click("Show on timeline: held-by-cap").view());
    assert!(matrix.width() < 1_100.0 && view.end - view.start == 96 * MS && window.shows("Process a 48"));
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
        window
            .click("Run a command…")
            .settle()
            .enter(&format!("nvidia-cuda-mps-control -d; {full} & {starved} & {outsider}; wait"));
        for text in ["already fills the GPU", "The GPU waits for the CPU of", "is not using MPS"] {
            window.wait_for(text);
        }
        assert!(
            !window.shows("desktop is not using MPS")
                && window.shows("SM demand lane")
                && window.shows("SMs active lane")
        );
        window.click("End the command").wait_for("Recorded ");
    });
}
