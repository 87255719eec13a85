//! Recording from the window.

use std::path::PathBuf;

use egui::{Event, Key, Modifiers};

use super::*;
use crate::fixtures::window::Window;

/// The files that the window has recorded.
fn recordings() -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap();
    let folder = home.join(".local/share/gpulanes/recordings");

    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.extension().unwrap() == "gpulanes" {
            files.push(path);
        }
    }
    files
}

fn run_command(window: &mut Window, command: &str) {
    window.click("Run a command…").settle().enter(command);
}

#[test]
fn the_view_follows_pauses_and_becomes_the_whole_file() {
    Machine::new().run_test_inside(|folder| {
        let mut window = Window::open(folder, &[]);
        let command = "program init length=1000000 kernels=5 await=go kernels=6 await=end";
        run_command(&mut window, command);
        window.wait_for("Stream 7 lane of program");
        window.wait_for("lanes complete to");

        // A zoomed view still follows the recording.
        window.0.hover_at(window.point("Stream 7", 5.0));
        window.send(Event::Zoom(4.0));
        let zoomed = window.view();
        assert!(zoomed.end - zoomed.start < 3 * SECOND);
        wait_until("the zoomed view moves on", || {
            window.settle().view().end > zoomed.end + SECOND / 2
        });

        // A paused view stays where it is while more kernels arrive.
        window.key(Key::L).wait_for("view paused");
        let paused = window.view();
        std::fs::write("go", "").unwrap();
        window.wait_for("11 kernels");
        assert_eq!(window.view(), paused);

        window.key(Key::Num2).wait_for("Row of saxpy");
        assert!(window.shows("5.00 ms"));
        window.click("Row of saxpy").wait_for("5 runs");

        // The selection outlasts the change from the live view to the file.
        window.click("Stop button").wait_for("The command runs on");
        window.wait_for("11 runs");

        std::fs::write("end", "").unwrap();
        let summary = open(&recordings()[0]).unwrap();
        assert_eq!(summary.gpus[0].work.kernel_count, Some(11));
    });
}

#[test]
fn closing_a_recording_asks_first_and_keeps_it() {
    Machine::new().run_test_inside(|folder| {
        let mut window = Window::open(folder, &[]);
        window.click("Record button").wait_for("Time busy lane");

        window.press(Modifiers::COMMAND, Key::W);
        assert!(window.shows("Stop the recording?"));

        window.click("Cancel");
        assert!(window.shows("Stop button"));
        assert!(!window.shows("Stop the recording?"));

        window.press(Modifiers::COMMAND, Key::W);
        window.click("Stop and keep it").wait_for("Record live");

        let file = &recordings()[0];
        let file_name = file.file_name().unwrap().to_str().unwrap();
        assert!(window.shows(file_name), "it is among the recent files");
        assert!(open(file).unwrap().sources[0].warnings.is_empty());
    });
}

#[test]
fn a_command_can_be_ended_and_a_failed_one_shows_its_output() {
    Machine::new().run_test_inside(|folder| {
        let mut window = Window::open(folder, &[]);
        run_command(&mut window, "program init kernels=1 await=never");
        window.wait_for("Stream 7");

        window.click("End the command");
        window.wait_for("ended by signal 15");

        window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::R);
        window.press(Modifiers::COMMAND, Key::A);
        window.enter("program typo");
        window.wait_for("failed with status 64");
        assert!(window.shows("unknown step typo"));
        assert_eq!(recordings().len(), 2);
    });
}

#[test]
fn when_recording_cannot_start_the_checks_are_shown_and_the_open_trace_stays() {
    let machine = Machine::new().with("FAKE_NVML", "init=9");
    machine.run_test_inside(|folder| {
        folder.nsys("pair").overlapping_pair();
        let mut window = Window::open(folder, &["pair"]);

        window.click("Record button");
        window.wait_for("Recording cannot start");
        window.wait_for("the NVIDIA driver is not loaded");
        assert!(window.shows("Check that nvidia-smi works"));

        window.key(Key::Escape);
        assert!(window.shows("Stream 7"));
    });
}

#[test]
fn a_stuck_gpu_does_not_freeze_the_window() {
    let machine = Machine::new().with("FAKE_NVML", "stuck");
    machine.run_test_inside(|folder| {
        let mut window = Window::open(folder, &[]);

        window.click("Record button");
        window.wait_for("GPU 0 gave no answer");

        window.click("Stop button");
        window.wait_for("Recorded ");
    });
}
