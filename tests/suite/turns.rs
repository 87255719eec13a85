//! Who had the GPU, by its context switches.

use std::ops::Range;

use gpulanes::summary::UntracedSummary;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::findings::finding;
use crate::fixtures::*;

const MS: i64 = 1_000_000;

/// Process 100 runs one kernel from 10 to 28 ms. Turns of 2 ms alternate between `other_pid` and
/// `own_pid`.
pub fn alternate(trace: &Nsys, own_pid: i64, other_pid: i64) {
    trace
        .process(100, "mine")
        .kernel(100, 7, "k", 10 * MS, 28 * MS);
    for turn in 0..12 {
        let holder = if turn % 2 == 1 { own_pid } else { other_pid };
        trace.turn(holder, (8 + 2 * turn) * MS, (10 + 2 * turn) * MS);
    }
}

/// The summary of a trace that `write` fills.
fn summary_with(arguments: &str, write: impl FnOnce(&Nsys)) -> Value {
    let folder = Folder::new();
    write(&folder.nsys("a"));
    folder.summary(&format!("a {arguments}"))
}

/// Holds the trace `a`, in which `mine` takes turns with `theirs`, which is not traced.
fn folder_with_untraced_neighbour() -> Folder {
    let folder = Folder::new();
    alternate(folder.nsys("a").process(200, "theirs"), 100, 200);
    folder
}

#[track_caller]
fn assert_says(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}

#[test]
fn an_untraced_neighbour_counts_in_the_trace_and_in_its_exports() {
    let folder = folder_with_untraced_neighbour();
    folder.stdout("export a -o saved.gpulanes");
    folder.stdout("export a -o exported.json");

    for file in ["a", "saved.gpulanes", "exported.json"] {
        let summary = folder.summary(file);

        let gpu = &summary["gpus"][0];
        let neighbour = json!({"pid": 200, "name": "theirs", "held_ns": 8 * MS});
        assert_eq!(sharing(&summary), ("time-sliced", "recorded"), "{file}");
        assert_eq!(gpu["untraced"], json!([neighbour]));
        assert_eq!(column(&gpu["processes"], "alone_ns"), json!([10 * MS]));

        let message = finding(&summary, "untraced-neighbour");
        assert_says(message, "8.00 ms, 44 % of the time");
        assert_eq!(column(&summary["findings"], "pid"), json!([200]));
    }
}

#[test]
fn an_untraced_neighbour_is_drawn() {
    let folder = folder_with_untraced_neighbour();

    let texts = folder.figure_texts("a");

    let shown = [
        "time-sliced",
        "theirs",
        "not traced · held the GPU for 8.00 ms",
        "mine took turns with theirs",
    ];
    assert_has(&texts, &shown);
}

#[test]
fn an_untraced_neighbour_counts_only_in_ranges_with_its_turns() {
    let folder = folder_with_untraced_neighbour();

    let before_first_switch = folder.summary("a --from 0ms --to 8ms");
    assert_eq!(before_first_switch["gpus"][0]["idle_ns"], 0);

    let own_turn = folder.summary("a --from 10ms --to 12ms");
    assert_eq!(sharing(&own_turn), ("single", "recorded"));
}

#[test]
fn the_library_lists_an_untraced_neighbour() {
    let folder = folder_with_untraced_neighbour();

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
        for index in 0..10 {
            let start = (10 + 2 * index) * MS;
            let end = start + MS;
            trace.kernel(100, 7, "k", start, end).turn(100, start, end);
            trace.turn(200, end, end + length);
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

    let first_gap = json!({"start_ns": 11_900_000, "end_ns": 12 * MS});
    assert_eq!(gpu["longest_idle"], first_gap);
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
}

#[test]
fn a_desktop_that_takes_half_of_a_kernels_time_changes_the_verdict() {
    let summary = summary_with("", |trace| alternate(trace.process(200, "Xorg"), 100, 200));

    assert_eq!(sharing(&summary).0, "time-sliced");
}

/// The pid that the host knows process 100 by, when that runs in a container.
const HOST_PID: i64 = 54_321;

#[test]
fn a_process_in_a_container_is_not_its_own_neighbour() {
    let summary = summary_with("", |trace| alternate(trace, HOST_PID, HOST_PID));

    assert_eq!(sharing(&summary), ("single", "recorded"));
    assert_eq!(summary["gpus"][0]["untraced"], json!([]));
}

#[test]
fn a_process_in_a_container_is_told_from_its_neighbour_even_in_an_extract() {
    let folder = Folder::new();
    alternate(&folder.nsys("a"), HOST_PID, 200);

    let summary = folder.summary("a");
    let neighbour = json!({"pid": 200, "name": null, "held_ns": 8 * MS});
    assert_eq!(sharing(&summary), ("time-sliced", "inferred"));
    assert_eq!(summary["gpus"][0]["untraced"], json!([neighbour]));

    // This range lies within a turn of the neighbour, where timing would point at the wrong holder.
    folder.stdout("export a --from 12.5ms --to 13.5ms -o part.gpulanes");
    let extract = folder.summary("part.gpulanes");
    assert_eq!(column(&extract["gpus"][0]["untraced"], "pid"), json!([200]));
}

#[test]
fn a_process_with_only_copies_is_not_its_own_neighbour() {
    let summary = summary_with("", |trace| {
        trace.copy(100, 10 * MS, 20 * MS);
        trace.turn(HOST_PID, 9 * MS, 12 * MS);
    });

    assert_eq!(summary["gpus"][0]["untraced"], json!([]));
}

#[test]
fn a_process_with_two_hidden_contexts_is_not_its_own_neighbour() {
    let summary = summary_with("", |trace| {
        trace.kernel(100, 7, "k", 10 * MS, 11 * MS);
        trace.turn(0, 10 * MS, 11 * MS);
        trace.sql("UPDATE GPU_CONTEXT_SWITCH_EVENTS SET contextId = 5");

        trace.kernel(100, 8, "k", 12 * MS, 13 * MS);
        trace.turn(0, 12 * MS, 13 * MS);
    });

    assert_eq!(summary["gpus"][0]["untraced"], json!([]));
}

#[test]
fn a_neighbour_within_one_long_kernel_is_not_taken_for_the_process_itself() {
    let summary = summary_with("", |trace| {
        trace.kernel(100, 7, "k", 10 * MS, 100 * MS);
        trace.process(200, "theirs").turn(200, 11 * MS, 99 * MS);
    });

    assert_eq!(sharing(&summary), ("time-sliced", "inferred"));
}

#[test]
fn another_users_process_has_no_pid() {
    let folder = Folder::new();
    alternate(&folder.nsys("a"), 100, 0);

    let summary = folder.summary("a");
    let neighbour = json!({"pid": null, "name": null, "held_ns": 8 * MS});
    assert_eq!(summary["gpus"][0]["untraced"], json!([neighbour]));

    let text = folder.stdout("summary a");
    assert_says(&text, "mine took turns with another user's process");
}

/// Two MPS clients, whose server takes turns with `theirs`.
fn clients_beside_a_neighbour(trace: &Nsys, server_pid: i64) {
    trace.mps_clues("").process(200, "theirs");
    alternate(trace, server_pid, 200);
    trace.kernel(101, 7, "k", 10 * MS, 28 * MS);

    // Each client has a turn of its own while it starts.
    trace.turn(100, MS, 2 * MS).turn(101, 3 * MS, 4 * MS);
}

#[test]
fn an_mps_servers_turns_are_its_clients() {
    let write = |trace: &Nsys| clients_beside_a_neighbour(trace, 91);

    let neighbours_turn = summary_with("--from 12ms --to 14ms", write);
    assert_eq!(sharing(&neighbours_turn).0, "time-sliced");

    let summary = summary_with("", write);
    let gpu = &summary["gpus"][0];
    assert_eq!(sharing(&summary), ("concurrent", "inferred"));
    assert_eq!(column(&gpu["untraced"], "pid"), json!([200]));
    assert_eq!(gpu["overlap_ns"], 18 * MS);
    assert_eq!(gpu["together_ns"], 10 * MS);
    assert_eq!(gpu["is_mixed"], true);
}

#[test]
fn turns_at_the_start_do_not_make_a_hidden_server_a_neighbour() {
    let summary = summary_with("", |trace| clients_beside_a_neighbour(trace, 0));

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
    let folder = folder_with_untraced_neighbour();
    folder.stdout("export a --from 16ms --to 20ms -o part.gpulanes");

    for (file, marks) in [("a", 0), ("part.gpulanes", 2)] {
        let svg = format!("{file}.svg");
        folder.stdout(&format!("render {file} --from 10ms --to 28ms -o {svg}"));

        let figure = std::fs::read_to_string(folder.path(&svg)).unwrap();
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

    let whole = folder.stdout("summary a");
    assert_says(&whole, "ran together for up to 80.0 ms");
    assert_says(&whole, "only in their server's turns");

    let with_switches = folder.stdout("summary a --from 80ms");
    assert_says(&with_switches, "ran together for 10.0 ms");
}

#[test]
fn a_desktop_neither_hides_the_real_neighbour_nor_is_called_brief() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .process(100, "mine")
        .process(200, "theirs")
        .process(300, "Xorg")
        .kernel(100, 7, "k", 10 * MS, 100 * MS)
        .kernel(100, 7, "k", 990 * MS, 1_000 * MS)
        .turn(100, 10 * MS, 40 * MS)
        .turn(200, 40 * MS, 60 * MS)
        .turn(100, 60 * MS, 100 * MS)
        .turn(300, 200 * MS, 500 * MS)
        .turn(100, 990 * MS, 1_000 * MS);

    let summary = folder.summary("a");
    assert_eq!(column(&summary["findings"], "pid"), json!([200]));

    let whole = folder.stdout("summary a");
    assert_says(&whole, "mine took turns with theirs,");
    assert_says(&whole, "Xorg, not traced, held the GPU");

    let beside_desktop = folder.stdout("summary a --from 60ms");
    assert_says(
        &beside_desktop,
        "for 300 ms. Without the desktop's turns between kernels,",
    );
}

#[test]
fn switches_vouch_for_a_lone_process_only_where_they_were_recorded() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(100, 7, "k", MS, 2 * MS)
        .kernel(100, 7, "k", 10 * MS, 12 * MS)
        .turn(100, 10 * MS, 12 * MS)
        .turn(200, 20 * MS, 22 * MS);

    let before = folder.stdout("summary a --from 0ms --to 5ms");
    assert_says(&before, "Processes that were not traced do not show here.");

    let during = folder.stdout("summary a --from 10ms --to 15ms");
    assert_says(
        &during,
        "Context switches show no other process on the GPU.",
    );

    let whole = folder.stdout("summary a");
    assert_says(
        &whole,
        "Context switches cover part of this time, and show no other process on the GPU.",
    );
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

        let text = folder.stdout("summary a log");
        assert_says(&text, "partly concurrent, partly time-sliced");
        assert_says(
            &text,
            "train and serve ran together for up to 1.00 s, and stray likely took turns with them.",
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

    let six_clients = folder.stdout(&format!("summary a --to 10ms{caps}"));
    assert_says(
        &six_clients,
        "All 6 processes ran together, two or more at once for 5.00 ms.",
    );

    let seven_clients = folder.stdout(&format!("summary a {caps}"));
    assert_says(
        &seven_clients,
        "6 of 7 processes ran together, two or more at once for 5.00 ms.",
    );

    let undeclared = folder.stdout("summary a");
    assert_says(
        &undeclared,
        "6 of 7 processes had kernels in flight, two or more at once for 5.00 ms.",
    );
    assert_eq!(folder.summary("a")["gpus"][0]["together_ns"], Value::Null);
}

// Time together, against a count of every nanosecond.

/// The pids below this one are MPS clients.
const OUTSIDER: i64 = 4;
const SERVER: i64 = 91;

#[derive(Debug)]
struct KernelOfPid {
    pid: i64,
    span: Range<i64>,
}

fn any_kernel() -> impl Strategy<Value = KernelOfPid> {
    (1..=OUTSIDER, 10..300_i64, 1..60_i64).prop_map(|(pid, start, length)| {
        let span = start..start + length;
        KernelOfPid { pid, span }
    })
}

/// Turns last 9 ns, with a nanosecond between them. The server has two of every three.
fn holder_at(time: i64) -> Option<i64> {
    if time % 10 == 9 {
        None
    } else if time / 10 % 3 == 2 {
        Some(OUTSIDER)
    } else {
        Some(SERVER)
    }
}

fn are_clients_together(kernels: &[KernelOfPid], time: i64) -> bool {
    let is_busy = |pid: i64| {
        kernels
            .iter()
            .any(|kernel| kernel.pid == pid && kernel.span.contains(&time))
    };
    let busy_clients = (1..OUTSIDER).filter(|&pid| is_busy(pid)).count();
    busy_clients > 1 && holder_at(time) == Some(SERVER)
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn time_together_matches_a_count(
        kernels in prop::collection::vec(any_kernel(), 8..30),
        from in 0..200_i64,
        length in 1..200_i64,
    ) {
        let folder = Folder::new();
        let trace = folder.nsys("a");
        // A kernel within its own turn tells the outsider from a client.
        trace.mps_clues("").kernel(OUTSIDER, 7, "k", 381, 385);
        for kernel in &kernels {
            trace.kernel(kernel.pid, 7, "k", kernel.span.start, kernel.span.end);
        }
        for start in (0..410).step_by(10) {
            trace.turn(holder_at(start).unwrap(), start, start + 9);
        }
        drop(trace);
        let to = from + length;

        let summary = folder.summary(&format!("a --from {from}ns --to {to}ns"));

        let together = (from..to).filter(|&time| are_clients_together(&kernels, time));
        prop_assert_eq!(&summary["gpus"][0]["together_ns"], together.count());
    }
}
