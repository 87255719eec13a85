//! Recording from the window.

use std::path::{Path, PathBuf};

use egui::{Event, Key, Modifiers};

use super::*;
use crate::fixtures::window::Window;

/// The files that the window has recorded.
fn recordings() -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap();
    let folder = home.join(".local/share/gpulanes/recordings");

    let mut files = Vec::new();
    for entry in folder.read_dir().into_iter().flatten() {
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
fn the_view_scrolls_back_to_kernels_that_it_had_forgotten() {
    Machine::new().run_test_inside(|folder| {
        let mut window = Window::open_with_limit(folder, &[], 8_000);
        let command =
            "program init length=1000000 kernels=5 sleep=1500 name=later kernels=900 await=end";
        run_command(&mut window, command);
        window.wait_for("scroll back for the rest");

        // Only a figure can be made of a part, as the dialog says before anything is chosen.
        window.press(Modifiers::COMMAND, Key::E);
        assert!(window.shows("To export data, press Stop first"));
        assert!(window.shows("Pixels per point"));
        window.click("Cancel");

        window.go_to(0..SECOND);
        window.key(Key::Num2).wait_for("Row of saxpy");
        assert!(window.shows("5.00 ms"));

        window.key(Key::L).wait_for("scroll back for the rest");
        std::fs::write("end", "").unwrap();
        window.wait_for("Recorded ");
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
        window.wait_for("Stale: no reading for");

        window.click("Stop button");
        window.wait_for("Recorded ");
    });
}

/// A program on a GPU, which the recorder has not started.
fn bystander(variables: &[(&str, &str)], steps: &str) -> Running {
    let mut program = Command::new("program");
    program.envs(variables.iter().copied());
    spawn(program.arg("init").args(steps.split(' ')).arg("await=end"))
}

fn row_of(program: &Running) -> String {
    format!("Row of program, pid {}", program.0.id())
}

fn own_user_name() -> String {
    let output = Command::new("id").arg("-nu").output().unwrap();
    text(&output.stdout).trim().to_owned()
}

#[test]
fn watching_opens_on_the_gpus_and_their_processes() {
    let machine = Machine::new().with("FAKE_NVML", "gpus=4");
    machine.run_test_inside(|folder| {
        let task = [
            ("HQ_JOB_ID", "3"),
            ("HQ_TASK_ID", "7"),
            ("FAKE_CUDA", "gpu=3"),
        ];
        let on_last_gpu = bystander(&task, "name=--token=hunter2");
        let on_first_gpu = bystander(&[], "name=other");
        let mut window = Window::open(folder, &[]);
        window.0.set_size(egui::vec2(1280.0, 720.0));

        window.click("Watch the GPUs");
        window.wait_for("GPU 3 now, utilization 98 %, memory 2.0 / 40 GiB, 250");
        window.wait_for("GPU 1 now, utilization 2 %");
        assert!(window.rect("GPU 3 now").bottom() < 690.0);

        window.wait_for("program init name=--token=hunter2 await=end");
        window.wait_for("HyperQueue job 3 task 7");
        window.wait_for("40 %");
        assert!(window.shows(&own_user_name()));
        assert!(!window.shows("no kernel"));

        // The table sorts, and a row leads to the lanes of its process.
        let rows = [row_of(&on_first_gpu), row_of(&on_last_gpu)];
        window.wait_for(&rows[0]);
        assert!(window.rect(&rows[0]).top() < window.rect(&rows[1]).top());
        window.click("Sort by GPU");
        assert!(window.rect(&rows[0]).top() > window.rect(&rows[1]).top());

        window.click("GPU 3, ");
        assert!(!window.shows("Time busy lane of GPU 3"));
        window.click(&rows[1]).wait_for("Time busy lane of GPU 3");
        assert!(!window.shows("view paused"));

        // The present goes on while the view is paused.
        window.key(Key::L).wait_for("view paused");
        drop(on_last_gpu);
        window.wait_for("GPU 3 now, utilization 2 %");
        wait_until("its row goes", || !window.settle().shows(&rows[1]));
    });
}

#[test]
fn the_table_shows_clients_with_their_caps_until_they_leave() {
    Machine::new().run_test_inside(|folder| {
        let clients = "program cap=70 init await=go & program cap=30 init await=go";
        let outsider = "CUDA_MPS_PIPE_DIRECTORY=/nowhere program init await=go";
        let command =
            format!("nvidia-cuda-mps-control -d; {clients} & {outsider}; program await=end");
        let mut window = Window::open(folder, &[]);

        run_command(&mut window, &command);
        for words in ["cap 70 %", "cap 30 %", "not a client", "all clients"] {
            window.wait_for(words);
        }
        window
            .wait_for("2 clients now")
            .wait_for("is not using MPS");

        std::fs::write("go", "").unwrap();
        window
            .wait_for("no client now")
            .wait_for("lists no process");
        wait_until("nothing is said of those that left", || {
            window.settle();
            !window.shows("is not using MPS") && !window.shows("2 clients")
        });
        window.click("End the command").wait_for("Recorded ");
    });
}

#[test]
fn like_findings_of_a_live_view_share_a_card() {
    Machine::new().run_test_inside(|folder| {
        let outsiders = "CUDA_MPS_PIPE_DIRECTORY=/nowhere program init await=end & ".repeat(3);
        let command = format!("nvidia-cuda-mps-control -d; {outsiders} program init await=end");
        let mut window = Window::open(folder, &[]);

        run_command(&mut window, &command);

        window
            .wait_for("3 processes are not using MPS")
            .wait_for("Show the other 2: not-mps-client");
        window.click("End the command").wait_for("Recorded ");
    });
}

#[test]
fn a_traced_process_has_a_row_although_the_driver_does_not_list_it() {
    Machine::new().run_test_inside(|folder| {
        let mut window = Window::open(folder, &[]);
        run_command(
            &mut window,
            "FAKE_PROCESSES=. program init kernels=1 await=never",
        );

        window.wait_for("Row of program");
        window.click("End the command").wait_for("Recorded ");
    });
}

#[test]
fn watching_leaves_no_file_unless_it_is_kept() {
    Machine::new().run_test_inside(|folder| {
        let _program = bystander(&[("SLURM_JOB_ID", "424242")], "name=hunter2");
        let mut window = Window::open(folder, &[]);

        window.click("Watch the GPUs").wait_for("hunter2");
        window
            .press(Modifiers::COMMAND, Key::W)
            .wait_for("Record live");

        window.click("Watch the GPUs").wait_for("hunter2");
        window.click("Stop button").wait_for("unless you keep it.");
        window.wait_for("some kernel ran 9");
        window.click("Discard it").wait_for("Record live");
        assert_eq!(recordings().len(), 0);

        window.click("Watch the GPUs").wait_for("hunter2");
        window.click("Stop button").wait_for("unless you keep it.");
        window.click("Keep it").wait_for("Saved to");

        let file = &recordings()[0];
        let summary = open(file).unwrap();
        assert_eq!(summary.gpus[0].processes.len(), 1);
        assert!(summary.sources[0].warnings.is_empty());
        assert_has_no_details(file);
    });
}

#[test]
fn watching_scrolls_back_to_its_start_and_all_of_it_can_be_kept() {
    let temporary = tempfile::tempdir().unwrap();
    let machine = Machine::new().with("TMPDIR", temporary.path());

    machine.run_test_inside(|folder| {
        let _program = bystander(&[], "name=busy");
        let mut window = Window::open_with_limit(folder, &[], 1_600);
        window.click("Watch the GPUs");
        window.wait_for("scroll back for the rest");
        assert_eq!(histories().len(), 1);
        std::thread::sleep(std::time::Duration::from_secs(4));

        window.go_to(0..SECOND / 2);
        wait_until("the history is on show", || {
            !window.settle().shows("scroll back for the rest")
        });
        assert!(window.view().start <= 0);
        assert!(window.key(Key::Num1).settle().shows("Now"));

        window.key(Key::L).wait_for("scroll back for the rest");
        window.press(Modifiers::COMMAND, Key::S);
        window.wait_for("Press Stop first");

        window.click("Stop button").wait_for("unless you keep it.");
        assert_eq!(histories().len(), 0);
        window.click("Keep it").wait_for("Saved to");

        // The view has room for a hundred samples, which is about a second.
        let file = &recordings()[0];
        let length_sql = "SELECT max(start_ns) - min(start_ns) FROM samples";
        let rows = folder.query(length_sql, file.to_str().unwrap());
        assert!(rows[0].parse::<i64>().unwrap() > 3 * SECOND, "{rows:?}");
        assert!(open(file).unwrap().sources[0].warnings.is_empty());
    });
}

/// The temporary files of live views.
fn histories() -> Vec<PathBuf> {
    let folders = std::env::temp_dir().read_dir().unwrap();
    let files = folders.map(|folder| folder.unwrap().path().join("history"));
    files.filter(|file| file.exists()).collect()
}

#[track_caller]
fn assert_has_no_details(file: &Path) {
    let stored = serde_json::to_string(&crate::stored::tables(file)).unwrap();

    assert_contains(&stored, r#""name":"program""#);
    for secret in ["hunter2", "slurm", &format!("{:?}", own_user_name())] {
        assert!(!stored.contains(secret), "{secret} is in {stored}");
    }
}

#[test]
fn a_recording_keeps_no_details_and_can_be_discarded() {
    Machine::new().run_test_inside(|folder| {
        let _program = bystander(&[("SLURM_JOB_ID", "424242")], "name=hunter2");
        let mut window = Window::open(folder, &[]);

        window.click("Record button").wait_for("hunter2");
        window.click("Stop button").wait_for("Recorded ");
        assert_has_no_details(&recordings()[0]);

        window.click("Discard it…").click("Cancel");
        assert_eq!(recordings().len(), 1);
        window.click("Discard it…").click("Delete the file");
        window.wait_for("Record live");
        assert_eq!(recordings().len(), 0);

        window.click("Record button").wait_for("hunter2");
        window.press(Modifiers::COMMAND, Key::W);
        window.click("Stop and discard it").wait_for("Record live");
        assert_eq!(recordings().len(), 0);
    });
}

#[test]
fn after_stop_a_command_can_be_ended_and_then_killed() {
    Machine::new().run_test_inside(|folder| {
        let mut window = Window::open(folder, &[]);
        run_command(
            &mut window,
            "trap '' TERM; program init kernels=1 await=never",
        );
        window.wait_for("Stream 7");

        window.click("Stop button").wait_for("The command runs on");
        assert_eq!(
            open(&recordings()[0]).unwrap().gpus[0].work.kernel_count,
            Some(1)
        );

        window.click("End the command").wait_for("Kill the command");
        window
            .click("Kill the command")
            .wait_for("ended by signal 9");
    });
}

#[test]
fn programs_that_outlast_their_shell_can_be_ended_too() {
    Machine::new().run_test_inside(|folder| {
        let mut window = Window::open(folder, &[]);
        run_command(&mut window, "program init await=never &");
        window.wait_for("runs on. Recording until");

        window.click("Stop button").wait_for("The command runs on");
        window
            .click("End the command")
            .wait_for("The command has ended");

        window.click("Record button").wait_for("lists no process");
    });
}

#[test]
fn the_offer_to_keep_goes_with_what_was_watched() {
    Machine::new().run_test_inside(|folder| {
        let mut window = Window::open(folder, &[]);
        window.click("Watch the GPUs").wait_for("GPU 0 now");

        window
            .press(Modifiers::COMMAND, Key::G)
            .wait_for("Simulated");
        assert!(!window.shows("Keep it"));
    });
}

/// A machine whose ssh runs gpulanes on the same machine, with `filter` on its input.
fn with_remote_host(filter: &str) -> Machine {
    let path = r#"PATH=$(dirname "$GPULANES"):$PATH"#;
    let ssh = format!(r#"for last; do :; done; {path}; {filter} | eval "exec $last""#);

    let machine = Machine::new().with("GPULANES_SSH", "sh ssh");
    machine.folder.write("ssh", ssh);
    machine
}

fn run_remote_command(window: &mut Window, command: &str) {
    window.click("Run a command…").settle();
    window
        .send(Event::Text(command.into()))
        .key(Key::Tab)
        .enter("server");
}

#[test]
fn a_remote_host_shows_its_processes_and_its_command_can_be_ended_after_stop() {
    with_remote_host("cat").run_test_inside(|folder| {
        let mut window = Window::open(folder, &[]);
        run_remote_command(
            &mut window,
            "HQ_JOB_ID=3 HQ_TASK_ID=7 program init await=never",
        );

        window.wait_for("Recording server").wait_for("/ 40 GiB");
        window
            .wait_for("program init await=never")
            .wait_for("HyperQueue job 3 task 7");

        window
            .click("Stop button")
            .wait_for("The command runs on at server");
        window
            .click("End the command")
            .wait_for("ended by signal 15");
    });
}

#[test]
fn a_remote_release_that_cannot_wait_for_its_command_still_stops() {
    // Of the watcher's messages, only the one that such a release does not know has this letter.
    with_remote_host("stdbuf -o0 tr w _").run_test_inside(|folder| {
        let mut window = Window::open(folder, &[]);
        run_remote_command(&mut window, "program init await=end");
        window.wait_for("Row of program");

        window.click("Stop button").wait_for("too old to end it");
        std::fs::write("end", "").unwrap();
        assert!(window.shows("Recorded "));
    });
}
