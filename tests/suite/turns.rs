//! Who had the GPU, by its context switches.

use gpulanes::summary::UntracedSummary;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::findings::finding;
use crate::fixtures::*;

const MS: i64 = 1_000_000;

/// Process 100 runs one kernel from 10 to 28 ms. Turns of 2 ms go to `own_pid` and to `other_pid` in turn.
pub fn alternate(trace: &Nsys, own_pid: i64, other_pid: i64) {
    trace
        .process(100, "mine")
        .kernel(100, 7, "k", 10 * MS, 28 * MS);
    for turn in 0..12 {
        let holder = if turn % 2 == 1 { own_pid } else { other_pid };
        trace.turn(holder, (8 + 2 * turn) * MS, (10 + 2 * turn) * MS);
    }
}

fn summary_with(arguments: &str, write: impl FnOnce(&Nsys)) -> Value {
    let folder = Folder::new();
    write(&folder.nsys("a"));
    folder.summary(&format!("a {arguments}"))
}

#[test]
fn an_untraced_neighbour_counts_everywhere() {
    let folder = Folder::new();
    alternate(folder.nsys("a").process(200, "theirs"), 100, 200);
    folder.stdout("export a -o saved.gpulanes");
    folder.stdout("export a -o exported.json");

    for file in ["a", "saved.gpulanes", "exported.json"] {
        let summary = folder.summary(file);
        let gpu = &summary["gpus"][0];
        assert_eq!(sharing(&summary), ("time-sliced", "recorded"), "{file}");
        assert_eq!(
            gpu["untraced"],
            json!([{"pid": 200, "name": "theirs", "held_ns": 8 * MS}])
        );
        assert_eq!(column(&gpu["processes"], "alone_ns"), json!([10 * MS]));
        assert_eq!(column(&summary["findings"], "pid"), json!([200]));
        assert!(finding(&summary, "untraced-neighbour").contains("8.00 ms, 44 % of the time"));
    }

    let shown = [
        "time-sliced",
        "theirs",
        "not traced · held the GPU for 8.00 ms",
        "mine took turns with theirs",
    ];
    assert_has(&folder.figure_texts("a"), &shown);
    assert_eq!(
        folder.summary("a --from 0ms --to 8ms")["gpus"][0]["idle_ns"],
        0,
        "no switch is recorded before 8 ms"
    );
    assert_eq!(
        sharing(&folder.summary("a --from 10ms --to 12ms")),
        ("single", "recorded")
    );
}

#[test]
fn the_library_lists_an_untraced_neighbour() {
    let folder = Folder::new();
    alternate(folder.nsys("a").process(200, "theirs"), 100, 200);

    let summary = open(&folder.path("a")).unwrap();
    let neighbour: &UntracedSummary = &summary.gpus[0].untraced[0];

    assert_eq!(neighbour.pid, Some(200));
    assert_eq!(neighbour.name.as_deref(), Some("theirs"));
    assert_eq!(neighbour.held_ns, 8 * MS);
}

/// Ten kernels of 1 ms, 2 ms apart, with a turn of `program` after each.
fn turns_between_kernels(program: &str, length: i64) -> Value {
    summary_with("", |trace| {
        trace.process(200, program);
        for start in (0..10).map(|index| (10 + 2 * index) * MS) {
            trace
                .kernel(100, 7, "k", start, start + MS)
                .turn(100, start, start + MS);
            trace.turn(200, start + MS, start + MS + length);
        }
    })
}

#[test]
fn turns_between_kernels_are_not_idle_time() {
    let summary = turns_between_kernels("theirs", 900_000);
    let gpu = &summary["gpus"][0];
    assert_eq!(sharing(&summary).0, "time-sliced");
    assert_eq!(gpu["untraced"][0]["held_ns"], 9 * 900_000);
    assert_eq!(gpu["idle_ns"], 9 * 100_000);
    assert_eq!(
        gpu["longest_idle"],
        json!({"start_ns": 11_900_000, "end_ns": 12 * MS})
    );
}

#[test]
fn a_desktop_or_a_brief_holder_is_listed_but_leaves_the_verdict() {
    for (program, length) in [
        ("/usr/lib/xorg/Xorg", 900_000),
        ("dwm.exe", 900_000),
        ("theirs", 100_000),
    ] {
        let summary = turns_between_kernels(program, length);
        assert_eq!(sharing(&summary).0, "single", "{program}");
        assert_eq!(summary["gpus"][0]["untraced"][0]["held_ns"], 9 * length);
        assert_eq!(finding(&summary, "untraced-neighbour"), "");
    }

    let halved = summary_with("", |trace| alternate(trace.process(200, "Xorg"), 100, 200));
    assert_eq!(sharing(&halved).0, "time-sliced");
}

#[test]
fn a_process_in_a_container_is_not_its_own_neighbour() {
    let alone = summary_with("", |trace| alternate(trace, 54_321, 54_321));
    assert_eq!(sharing(&alone), ("single", "recorded"));
    assert_eq!(alone["gpus"][0]["untraced"], json!([]));

    let folder = Folder::new();
    alternate(&folder.nsys("a"), 54_321, 200);
    let summary = folder.summary("a");
    assert_eq!(sharing(&summary), ("time-sliced", "inferred"));
    assert_eq!(
        summary["gpus"][0]["untraced"],
        json!([{"pid": 200, "name": null, "held_ns": 8 * MS}])
    );

    // This range lies within one of the neighbour's turns, where timing would point at the wrong holder.
    folder.stdout("export a --from 12.5ms --to 13.5ms -o part.gpulanes");
    assert_eq!(
        column(
            &folder.summary("part.gpulanes")["gpus"][0]["untraced"],
            "pid"
        ),
        json!([200])
    );
}

#[test]
fn a_process_is_not_its_own_neighbour_with_only_copies_or_with_hidden_contexts() {
    let copies_only = summary_with("", |trace| {
        trace
            .copy(100, 10 * MS, 20 * MS)
            .turn(54_321, 9 * MS, 12 * MS);
    });
    let two_hidden_contexts = summary_with("", |trace| {
        trace
            .kernel(100, 7, "k", 10 * MS, 11 * MS)
            .turn(0, 10 * MS, 11 * MS);
        trace.sql("UPDATE GPU_CONTEXT_SWITCH_EVENTS SET contextId = 5");
        trace
            .kernel(100, 8, "k", 12 * MS, 13 * MS)
            .turn(0, 12 * MS, 13 * MS);
    });

    for summary in [copies_only, two_hidden_contexts] {
        assert_eq!(summary["gpus"][0]["untraced"], json!([]));
    }
}

#[test]
fn a_neighbour_within_one_long_kernel_is_not_taken_for_the_process_itself() {
    let summary = summary_with("", |trace| {
        trace
            .kernel(100, 7, "k", 10 * MS, 100 * MS)
            .process(200, "theirs")
            .turn(200, 11 * MS, 99 * MS);
    });
    assert_eq!(sharing(&summary), ("time-sliced", "inferred"));
}

#[test]
fn another_users_process_has_no_pid() {
    let folder = Folder::new();
    alternate(&folder.nsys("a"), 100, 0);
    assert_eq!(
        folder.summary("a")["gpus"][0]["untraced"],
        json!([{"pid": null, "name": null, "held_ns": 8 * MS}])
    );
    assert!(
        folder
            .stdout("summary a")
            .contains("mine took turns with another user's process")
    );
}

#[test]
fn an_mps_servers_turns_are_its_clients() {
    let write = |trace: &Nsys| {
        alternate(trace.mps_clues("").process(200, "theirs"), 91, 200);
        trace.kernel(101, 7, "k", 10 * MS, 28 * MS);
        // While they start.
        trace.turn(100, MS, 2 * MS).turn(101, 3 * MS, 4 * MS);
    };
    assert_eq!(
        sharing(&summary_with("--from 12ms --to 14ms", write)).0,
        "time-sliced"
    );

    let summary = summary_with("", write);
    let gpu = &summary["gpus"][0];
    assert_eq!(sharing(&summary), ("concurrent", "inferred"));
    assert_eq!(column(&gpu["untraced"], "pid"), json!([200]));
    assert_eq!(
        [&gpu["overlap_ns"], &gpu["together_ns"]],
        [18 * MS, 10 * MS]
    );
    assert_eq!(gpu["is_mixed"], true);
}

#[test]
fn turns_at_the_start_do_not_make_a_hidden_server_a_neighbour() {
    let summary = summary_with("", |trace| {
        alternate(trace.mps_clues("").process(200, "theirs"), 0, 200);
        trace.kernel(101, 7, "k", 10 * MS, 28 * MS);
        trace.turn(100, MS, 2 * MS).turn(101, 3 * MS, 4 * MS);
    });

    let gpu = &summary["gpus"][0];
    assert_eq!(sharing(&summary), ("concurrent", "inferred"));
    assert_eq!(column(&gpu["untraced"], "pid"), json!([200]));
    assert_eq!(gpu["together_ns"], 10 * MS);
}

#[test]
fn an_extract_knows_a_traced_process_that_gave_the_gpu_no_work() {
    let folder = Folder::new();
    alternate(folder.nsys("a").launch(200, MS, 2 * MS), 100, 200);
    folder.stdout("export a --from 5ms --to 30ms -o part.gpulanes");
    folder.stdout("export part.gpulanes --from 10ms --to 28ms -o smaller.gpulanes");

    for file in ["a", "part.gpulanes", "smaller.gpulanes"] {
        let summary = folder.summary(file);
        assert_eq!(sharing(&summary).0, "single", "{file}");
        assert_eq!(summary["gpus"][0]["untraced"], json!([]), "{file}");
    }
}

#[test]
fn an_extract_marks_the_time_into_which_only_its_long_kernel_reaches() {
    let folder = Folder::new();
    alternate(folder.nsys("a").process(200, "theirs"), 100, 200);
    folder.stdout("export a --from 16ms --to 20ms -o part.gpulanes");

    for (file, marks) in [("a", 0), ("part.gpulanes", 2)] {
        folder.stdout(&format!(
            "render {file} --from 10ms --to 28ms -o {file}.svg"
        ));
        let figure = std::fs::read_to_string(folder.path(&format!("{file}.svg"))).unwrap();
        assert_eq!(figure.matches("not exported").count(), marks, "{file}");
    }
}

#[test]
fn time_together_is_a_bound_before_the_switches_begin() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    trace.mps_clues("").process(3, "stray");
    for pid in 1..=3 {
        trace.kernel(pid, 7, "k", 10 * MS, 100 * MS);
    }
    trace.turn(91, 80 * MS, 90 * MS).turn(3, 90 * MS, 100 * MS);
    drop(trace);

    assert_has(
        &[folder.stdout("summary a")],
        &[
            "ran together for up to 80.0 ms",
            "only in their server's turns",
        ],
    );
    assert_has(
        &[folder.stdout("summary a --from 80ms")],
        &["ran together for 10.0 ms"],
    );
}

#[test]
fn a_desktop_neither_hides_the_real_neighbour_nor_is_called_brief() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    trace
        .process(100, "mine")
        .process(200, "theirs")
        .process(300, "Xorg");
    trace
        .kernel(100, 7, "k", 10 * MS, 100 * MS)
        .kernel(100, 7, "k", 990 * MS, 1_000 * MS);
    trace
        .turn(100, 10 * MS, 40 * MS)
        .turn(200, 40 * MS, 60 * MS)
        .turn(100, 60 * MS, 100 * MS);
    trace
        .turn(300, 200 * MS, 500 * MS)
        .turn(100, 990 * MS, 1_000 * MS);
    drop(trace);

    assert_eq!(
        column(&folder.summary("a")["findings"], "pid"),
        json!([200])
    );
    assert_has(
        &[folder.stdout("summary a")],
        &[
            "mine took turns with theirs,",
            "Xorg, not traced, held the GPU",
        ],
    );

    let beside_desktop = folder.stdout("summary a --from 60ms");
    assert!(
        beside_desktop.contains("for 300 ms. Without the desktop's turns between kernels,"),
        "{beside_desktop}"
    );
}

#[test]
fn switches_vouch_for_a_lone_process_only_where_they_were_recorded() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    trace
        .kernel(100, 7, "k", MS, 2 * MS)
        .kernel(100, 7, "k", 10 * MS, 12 * MS);
    trace
        .turn(100, 10 * MS, 12 * MS)
        .turn(200, 20 * MS, 22 * MS);
    drop(trace);

    for (range, reason) in [
        (
            "--from 0ms --to 5ms",
            "Processes that were not traced do not show here.",
        ),
        (
            "--from 10ms --to 15ms",
            "Context switches show no other process on the GPU.",
        ),
        (
            "",
            "Context switches cover part of this time, and show no other process on the GPU.",
        ),
    ] {
        assert_has(&[folder.stdout(&format!("summary a {range}"))], &[reason]);
    }
}

#[test]
fn two_clients_and_an_outsider_read_alike_whichever_pair_overlaps_most() {
    for (outsider_start, verdict) in [
        (SECOND, "time-sliced"),
        (2 * SECOND + 500 * MS, "concurrent"),
    ] {
        let folder = Folder::new();
        folder
            .nsys("a")
            .overlapping_pair()
            .process(103, "stray")
            .kernel(103, 7, "k", outsider_start, 3 * SECOND);
        folder.write("log", mps_log(crate::mps_logs::CONTROL));

        let summary = folder.summary("a log");
        assert_eq!(sharing(&summary).0, verdict);
        assert_eq!(summary["gpus"][0]["is_mixed"], true);
        assert_eq!(summary["gpus"][0]["together_ns"], SECOND);

        let groups =
            "train and serve ran together for up to 1.00 s, and stray likely took turns with them.";
        assert_has(
            &[folder.stdout("summary a log")],
            &["partly concurrent, partly time-sliced", groups],
        );
    }
}

#[test]
fn the_headline_speaks_of_all_processes() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    for pid in 1..=6 {
        trace.kernel(pid, 7, "k", pid * MS, (pid + 2) * MS);
    }
    trace.kernel(7, 7, "k", 20 * MS, 21 * MS);
    drop(trace);

    let caps: String = (1..=7).map(|pid| format!(" --mps-cap {pid}=10")).collect();
    for (arguments, headline) in [
        (
            format!("--to 10ms{caps}"),
            "All 6 processes ran together, two or more at once for 5.00 ms.",
        ),
        (
            caps.clone(),
            "6 of 7 processes ran together, two or more at once for 5.00 ms.",
        ),
        (
            String::new(),
            "6 of 7 processes had kernels in flight, two or more at once for 5.00 ms.",
        ),
    ] {
        assert_has(
            &[folder.stdout(&format!("summary a {arguments}"))],
            &[headline],
        );
    }
    assert_eq!(folder.summary("a")["gpus"][0]["together_ns"], Value::Null);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn time_together_matches_a_count(
        kernels in prop::collection::vec((1..=4_i64, 10..300_i64, 1..60_i64), 8..30),
        from in 0..200_i64,
        length in 1..200_i64,
    ) {
        const OUTSIDER: i64 = 4;
        const SERVER: i64 = 91;
        // Turns of 9 ns, with a nanosecond between them. The server has two of every three.
        let holder = |time: i64| if time / 10 % 3 == 2 { OUTSIDER } else { SERVER };

        let folder = Folder::new();
        let trace = folder.nsys("a");
        // A kernel within its own turn tells the outsider from a client.
        trace.mps_clues("").kernel(OUTSIDER, 7, "k", 381, 385);
        for &(pid, start, length) in &kernels {
            trace.kernel(pid, 7, "k", start, start + length);
        }
        for start in (0..410).step_by(10) {
            trace.turn(holder(start), start, start + 9);
        }
        drop(trace);

        let is_in_flight = |pid: i64, time: i64| {
            kernels.iter().any(|&(owner, start, length)| owner == pid && (start..start + length).contains(&time))
        };
        let is_together = |&time: &i64| {
            let clients = (1..OUTSIDER).filter(|&pid| is_in_flight(pid, time)).count();
            clients > 1 && holder(time) == SERVER && time % 10 != 9
        };
        let summary = folder.summary(&format!("a --from {from}ns --to {}ns", from + length));
        prop_assert_eq!(&summary["gpus"][0]["together_ns"], (from..from + length).filter(is_together).count());
    }
}
