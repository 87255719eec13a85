//! The figures of a sweep, from a folder whose traces are written here with known paces.

use serde_json::json;

use crate::fixtures::torch::{MS, Torch};
use crate::fixtures::*;

/// So many steps, one every so many milliseconds.
type Phase = (i64, i64);

/// A program that loads its weights, falls silent, and then goes through `phases`.
fn program(rank: i64, marks_steps: bool, phases: &[Phase]) -> Torch {
    let mut trace = Torch::of_rank(rank);
    trace.device = 0;
    for time in 1..=5 {
        trace.launch(time * MS);
        trace.compute("load", time * MS + 10..time * MS + 1_000);
    }

    let mut start = 2_000 * MS;
    for &(count, period) in phases {
        for _ in 0..count {
            let end = start + period * MS / 2;
            if marks_steps {
                trace.annotation("step", start..end);
            }
            trace.launch(start + 1).compute("gemm", start + 10..end);
            start += period * MS;
        }
    }
    trace
}

/// A trainer with steps and a solver with only kernels. Alone they take 10 ms and 4 ms.
fn written_sweep(trainer_together: &[Phase], solver_together: &[Phase]) -> Folder {
    let folder = Folder::new();
    let trainer_alone = program(0, true, &[(3, 500), (400, 10)]);
    let solver_alone = program(1, false, &[(10, 210), (2_000, 4)]);
    trainer_alone.write(&folder, "out/1-alone-a/a.gpulanes");
    solver_alone.write(&folder, "out/1-alone-b/b.gpulanes");
    program(0, true, trainer_together).write(&folder, "out/1-time-sliced/a.gpulanes");
    program(1, false, solver_together).write(&folder, "out/1-time-sliced/b.gpulanes");

    let run = |setting| json!({"setting": setting, "repeat": 1, "wall_times": [null, null]});
    let list = json!({
        "gpulanes_sweep": 1,
        "commands": ["python train.py", "./solver \u{1b}[2J"],
        "caps": [],
        "repeats": 1,
        "has_mps": false,
        "runs": [run(json!({"alone": 0})), run(json!({"alone": 1})), run(json!("time_sliced"))],
    });
    folder.write("out/sweep.json", list.to_string());
    folder.write("out/logs/1-alone-a.a.txt", "");
    folder
}

/// The trainer is alone for its first 60 steady steps, and the solver for most of its kernels.
fn overlapping_sweep() -> Folder {
    written_sweep(
        &[(3, 500), (60, 10), (340, 25)],
        &[(10, 210), (850, 10), (1_150, 4)],
    )
}

#[test]
fn start_up_warm_up_and_time_without_the_other_are_left_out() {
    let folder = overlapping_sweep();

    let rows = csv_rows(&folder.stdout("compare out --csv"));

    let expected = [
        ("steps", 100.0, 5 * MS),
        ("kernels", 250.0, 2 * MS - 10),
        ("steps", 40.0, 25 * MS / 2),
        ("kernels", 100.0, 5 * MS - 10),
    ];
    assert_eq!(rows.len(), expected.len());
    for (row, (basis, per_second, median)) in rows.iter().zip(expected) {
        let measured: f64 = row["per_second"].parse().unwrap();
        assert_eq!(row["basis"], basis);
        assert!((measured / per_second - 1.0).abs() < 0.002, "{row:?}");
        assert_eq!(row["median_ns"], median.to_string());
    }
}

#[test]
fn the_printed_result_reads_as_it_should() {
    insta::assert_snapshot!(overlapping_sweep().stdout("compare out"));
}

#[test]
fn the_step_that_a_sweep_was_given_holds_whenever_it_is_read() {
    let folder = overlapping_sweep();
    let list = std::fs::read_to_string(folder.path("out/sweep.json")).unwrap();
    folder.write(
        "out/sweep.json",
        list.replacen('{', r#"{"step":"other","#, 1),
    );

    let basis = |options| csv_rows(&folder.stdout(options))[0]["basis"].clone();
    assert_eq!(basis("compare out --csv"), "kernels");
    assert_eq!(basis("compare out --csv --step step"), "steps");
}

#[test]
fn commands_that_miss_each_other_are_not_compared() {
    let folder = written_sweep(&[(3, 500), (400, 10)], &[(10, 900), (2_000, 4)]);

    let report = folder.stdout("compare out");

    assert!(report.contains("one command had ended before another had warmed up"));
    assert!(report.contains("There is no recommendation"));
}

#[test]
fn a_missing_recording_costs_only_its_run_and_a_damaged_list_is_named() {
    let folder = overlapping_sweep();
    std::fs::remove_file(folder.path("out/1-time-sliced/b.gpulanes")).unwrap();

    let rows = csv_rows(&folder.stdout("compare out/sweep.json --csv"));
    assert_eq!(rows[0]["not_counted"], "");
    assert!(rows[3]["not_counted"].contains("b.gpulanes"));

    let list = std::fs::read_to_string(folder.path("out/sweep.json")).unwrap();
    for (damaged, complaint) in [
        (list[..40].to_owned(), "sweep.json is damaged"),
        (
            list.replace(r#""alone":1"#, r#""alone":9"#),
            "do not fit its plan",
        ),
        (
            list.replace(r#"sweep":1"#, r#"sweep":2"#),
            "from a newer gpulanes",
        ),
    ] {
        folder.write("out/sweep.json", damaged);
        assert!(folder.complaint("compare out", 1).contains(complaint));
    }
}

#[cfg(feature = "gui")]
mod in_the_window {
    use egui::{Key, Modifiers};

    use super::*;
    use crate::fixtures::window::Window;

    #[test]
    fn a_sweeps_folder_opens_on_its_result_and_a_run_is_a_click_away() {
        let folder = overlapping_sweep();
        let mut window = Window::open(&folder, &["out"]);
        assert!(window.shows("with a total throughput of 0.80×"));
        assert!(window.shows("Point of Time slicing"));
        assert!(!window.app().shows_trace());

        window.click("Timeline of Time slicing").settle();
        assert!(window.app().shows_trace());
        assert!(window.shows("Selection, 8.12 s"));
        assert!(window.shows("40 steps/s"));

        window.click("Back to the result").settle();
        assert!(!window.app().shows_trace());

        window.click("Close the sweep").settle();
        assert!(window.shows("Open files…"));
    }

    #[test]
    fn the_sample_sweep_is_labelled_and_gives_way_to_another_trace() {
        let mut window = Window::open(&Folder::new(), &[]);

        window.click("A sweep of MPS splits").settle();
        assert!(window.shows("Simulated sweep on A100, 3 repeats"));
        assert!(window.shows("Use uncapped MPS"));
        assert!(window.shows("If serve.py matters most, use MPS at 30/70"));

        window.click("Point of MPS 70/30").settle();
        assert!(window.shows("MPS 70/30, repeat 1"));
        assert!(window.shows("Simulated sweep on A100"));

        window
            .press(Modifiers::COMMAND, Key::K)
            .enter("MIG instances")
            .settle();
        assert!(window.app().shows_trace());
        assert!(!window.shows("Back to the result"));
    }
}
