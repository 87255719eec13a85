use proptest::prelude::*;
use serde_json::json;

use crate::fixtures::*;
use crate::mps_logs::CONTROL;

#[test]
fn context_switches_beat_the_clues_to_mps() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    trace.overlapping_pair().mps_clues("");
    for (turn, start) in (0..40).map(|turn| (turn, SECOND + turn * SECOND / 10)) {
        trace.turn(101 + turn % 2, start, start + 90_000_000);
    }
    drop(trace);
    assert_eq!(sharing(&folder.summary("a")), ("time-sliced", "recorded"));
    assert_has(
        &folder.figure_texts("a"),
        &["On the GPU", "host pid 101", "host pid 102"],
    );
}

#[test]
fn the_verdict_follows_the_range_and_the_declarations() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    for (arguments, expected) in [
        ("", ("unknown", "none")),
        ("--mps-cap 101=70", ("unknown", "none")),
        (
            "--mps-cap 101=70 --mps-cap 102=30",
            ("concurrent", "declared"),
        ),
        ("--to 2s", ("single", "recorded")),
        ("--from 4s --to 4.5s", ("none", "none")),
    ] {
        assert_eq!(
            sharing(&folder.summary(&format!("a {arguments}"))),
            expected,
            "{arguments}"
        );
    }
}

#[test]
fn a_process_that_the_whole_log_omits_likely_took_turns() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair().mps_clues("");
    let summary = folder
        .write("log", mps_log(&CONTROL.replace("CLIENT 102", "CLIENT 555")))
        .summary("a log");
    assert_eq!(sharing(&summary), ("time-sliced", "inferred"));
    assert_eq!(summary["gpus"][0]["processes"][1]["mps"], json!(null));
}

#[test]
fn a_declared_cap_can_only_lower_the_servers() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    let summary = folder
        .write("log", mps_log(CONTROL))
        .summary("a log --mps-cap 101=90 --mps-cap 102=30");
    let clients = column(&summary["gpus"][0]["processes"], "mps");
    assert_eq!(
        (
            column(&clients, "cap_percent"),
            column(&clients, "cap_evidence")
        ),
        (json!([70, 30]), json!(["recorded", "declared"]))
    );
    assert_eq!(warnings(&summary, 0), [("declaration-ignored", 1)]);
}

#[test]
fn an_overlap_within_the_clock_error_is_undecided() {
    let folder = Folder::new();
    folder
        .write("a", kineto_trace(1, &[kineto_kernel("k", "10", "11")]))
        .write("b", kineto_trace(2, &[kineto_kernel("k", "20", "10")]));
    assert_eq!(
        sharing(&folder.summary("a b --same-gpu --mps-cap 1=50 --mps-cap 2=50")),
        ("unknown", "none")
    );
}

#[test]
fn overlap_is_green_only_if_everyone_in_it_is_a_client() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .overlapping_pair()
        .process(103, "stray")
        .kernel(103, 7, "k", SECOND, SECOND + SECOND / 2);
    let is_ribbon_green = |caps: &str| {
        folder.stdout(&format!(
            "render a -o out.png --mps-cap 101=50 --mps-cap 102=50 {caps}"
        ));
        let picture = resvg::tiny_skia::Pixmap::load_png(folder.path("out.png")).unwrap();
        let pixel = picture.pixel(330, 68).unwrap();
        [pixel.red(), pixel.green(), pixel.blue()] == [0x00, 0x9e, 0x73]
    };
    assert_eq!(
        (is_ribbon_green(""), is_ribbon_green("--mps-cap 103=50")),
        (false, true)
    );
    assert!(
        folder
            .stdout("summary a --mps-cap 101=50 --mps-cap 102=50")
            .contains("stray overlaps too")
    );
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn totals_equal_a_count_of_every_nanosecond(
        kernels in prop::collection::vec((1..5_i64, 7..9_i64, 1..200_i64, 0..40_i64), 1..40),
        from in 0..150_i64,
        length in 1..250_i64,
    ) {
        let folder = Folder::new();
        let nsys = folder.nsys("a");
        for &(pid, stream, start, length) in &kernels {
            nsys.kernel(pid, stream, "k", start, start + length);
        }
        drop(nsys);
        let (window, arguments) = (from..from + length, format!("a --from {from}ns --to {}ns", from + length));
        let in_flight = |time: i64| kernels.iter().filter(move |k| (k.2..k.2 + k.3).contains(&time));
        let runs = |pid: i64, time: i64| in_flight(time).any(|k| k.0 == pid);
        let time_when = |test: &dyn Fn(i64) -> bool| window.clone().filter(|&time| test(time)).count();
        let counted: Vec<_> = kernels.iter().filter(|k| window.contains(&k.2) || (k.2 < from && k.2 + k.3 > from)).collect();

        let summary = folder.summary(&arguments);
        let gpu = &summary["gpus"][0];
        let overlap = time_when(&|time| (1..5).filter(|&pid| runs(pid, time)).count() > 1);
        prop_assert_eq!(&gpu["kernel_count"], counted.len());
        prop_assert_eq!(&gpu["kernel_sum_ns"], window.clone().map(|time| in_flight(time).count()).sum::<usize>());
        prop_assert_eq!(&gpu["busy_ns"], time_when(&|time| in_flight(time).count() > 0));
        prop_assert_eq!(&gpu["overlap_ns"], overlap);
        for process in gpu["processes"].as_array().unwrap() {
            prop_assert_eq!(&process["busy_ns"], time_when(&|time| runs(process["pid"].as_i64().unwrap(), time)));
        }
        if overlap > 0 {
            let pairs = (1..5).flat_map(|a| (1..a).map(move |b| (a, b)));
            let most = pairs.map(|(a, b)| time_when(&|time| runs(a, time) && runs(b, time))).max().unwrap();
            let sentence = format!("in flight for {most} ns.");
            let text = folder.stdout(&format!("summary {arguments}"));
            prop_assert!(text.contains(&sentence), "{}", text);
        }
        for row in folder.stdout(&format!("kernels --csv {arguments}")).lines().skip(1) {
            let cells: Vec<_> = row.split(',').collect();
            let mut durations: Vec<_> = counted.iter().filter(|k| k.0.to_string() == cells[1]).map(|k| k.3).collect();
            durations.sort_unstable();
            let expected = [durations.len() as i64, durations[0], durations[(durations.len() - 1) / 2], durations[durations.len() - 1]];
            prop_assert_eq!([5, 8, 9, 11].map(|cell| cells[cell].parse::<i64>().unwrap()), expected);
        }
    }
}
