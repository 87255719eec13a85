//! The verdict on how processes shared a GPU, and the totals that it rests on.

use std::ops::Range;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::mps_logs::CONTROL;

#[test]
fn context_switches_beat_the_clues_to_mps() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    trace.overlapping_pair().mps_clues("");
    for turn in 0..40 {
        let start = SECOND + turn * SECOND / 10;
        trace.turn(101 + turn % 2, start, start + 90_000_000);
    }
    drop(trace);

    assert_eq!(sharing(&folder.summary("a")), ("time-sliced", "recorded"));

    let texts = folder.figure_texts("a");
    assert_has(&texts, &["On the GPU", "host pid 101", "host pid 102"]);
}

#[test]
fn the_verdict_follows_the_range_and_the_declarations() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();

    let undeclared = folder.summary("a");
    assert_eq!(sharing(&undeclared), ("unknown", "none"));

    let one_client = folder.summary("a --mps-cap 101=70");
    assert_eq!(sharing(&one_client), ("unknown", "none"));

    let two_clients = folder.summary("a --mps-cap 101=70 --mps-cap 102=30");
    assert_eq!(sharing(&two_clients), ("concurrent", "declared"));

    let before_overlap = folder.summary("a --to 2s");
    assert_eq!(sharing(&before_overlap), ("single", "recorded"));

    let idle = folder.summary("a --from 4s --to 4.5s");
    assert_eq!(sharing(&idle), ("none", "none"));
}

#[test]
fn a_process_that_the_whole_log_omits_likely_took_turns() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair().mps_clues("");
    folder.write("log", mps_log(&CONTROL.replace("CLIENT 102", "CLIENT 555")));

    let summary = folder.summary("a log");

    assert_eq!(sharing(&summary), ("time-sliced", "inferred"));
    assert_eq!(summary["gpus"][0]["processes"][1]["mps"], json!(null));
}

#[test]
fn a_declared_cap_can_only_lower_the_servers() {
    let folder = Folder::new();
    folder.nsys("a").overlapping_pair();
    folder.write("log", mps_log(CONTROL));

    let summary = folder.summary("a log --mps-cap 101=90 --mps-cap 102=30");

    let clients = column(&summary["gpus"][0]["processes"], "mps");
    assert_eq!(column(&clients, "cap_percent"), json!([70, 30]));
    assert_eq!(
        column(&clients, "cap_evidence"),
        json!(["recorded", "declared"])
    );
    assert_eq!(warnings(&summary, 0), [("declaration-ignored", 1)]);
}

#[test]
fn an_overlap_within_the_clock_error_is_undecided() {
    let folder = Folder::new();
    folder.write("a", kineto_trace(1, &[kineto_kernel("k", "10", "11")]));
    folder.write("b", kineto_trace(2, &[kineto_kernel("k", "20", "10")]));

    let summary = folder.summary("a b --same-gpu --mps-cap 1=50 --mps-cap 2=50");

    assert_eq!(sharing(&summary), ("unknown", "none"));
}

/// The colour of the figure's sharing lane early in the trace, where `stray` overlaps `train`.
fn color_of_overlap(folder: &Folder, caps: &str) -> [u8; 3] {
    folder.stdout(&format!("render a -o out.png {caps}"));
    let picture = resvg::tiny_skia::Pixmap::load_png(folder.path("out.png")).unwrap();
    let pixel = picture.pixel(230, 68).unwrap();
    [pixel.red(), pixel.green(), pixel.blue()]
}

#[test]
fn overlap_is_green_only_if_everyone_in_it_is_a_client() {
    const GREEN: [u8; 3] = [0x00, 0x9e, 0x73];
    let folder = Folder::new();
    folder
        .nsys("a")
        .overlapping_pair()
        .process(103, "stray")
        .kernel(103, 7, "k", SECOND, SECOND + SECOND / 2);
    let two_clients = "--mps-cap 101=50 --mps-cap 102=50";
    let three_clients = format!("{two_clients} --mps-cap 103=50");

    assert_ne!(color_of_overlap(&folder, two_clients), GREEN);
    assert_eq!(color_of_overlap(&folder, &three_clients), GREEN);

    let text = folder.stdout(&format!("summary a {two_clients}"));
    assert!(text.contains("stray overlaps too"), "{text}");
}

// Totals, against a count of every nanosecond.

const PIDS: Range<i64> = 1..5;

#[derive(Debug)]
struct RandomKernel {
    pid: i64,
    stream: i64,
    span: Range<i64>,
}

fn any_kernel() -> impl Strategy<Value = RandomKernel> {
    (PIDS, 7..9_i64, 1..200_i64, 0..40_i64).prop_map(|(pid, stream, start, length)| RandomKernel {
        pid,
        stream,
        span: start..start + length,
    })
}

/// Works out the figures of a time range by looking at each of its nanoseconds.
struct NanosecondCount {
    kernels: Vec<RandomKernel>,
    range: Range<i64>,
}

impl NanosecondCount {
    fn in_flight(&self, time: i64) -> impl Iterator<Item = &RandomKernel> {
        self.kernels
            .iter()
            .filter(move |kernel| kernel.span.contains(&time))
    }

    fn is_busy(&self, pid: i64, time: i64) -> bool {
        self.in_flight(time).any(|kernel| kernel.pid == pid)
    }

    fn time_when(&self, holds: impl Fn(i64) -> bool) -> usize {
        self.range.clone().filter(|&time| holds(time)).count()
    }

    /// The kernels that start in the range or reach into it.
    fn kernels_in_range(&self) -> impl Iterator<Item = &RandomKernel> {
        self.kernels.iter().filter(|kernel| {
            self.range.contains(&kernel.span.start) || kernel.span.contains(&self.range.start)
        })
    }

    fn kernel_sum(&self) -> usize {
        let times = self.range.clone();
        times.map(|time| self.in_flight(time).count()).sum()
    }

    fn busy(&self) -> usize {
        self.time_when(|time| self.in_flight(time).count() > 0)
    }

    fn overlap(&self) -> usize {
        self.time_when(|time| PIDS.filter(|&pid| self.is_busy(pid, time)).count() > 1)
    }

    fn most_overlap_of_a_pair(&self) -> usize {
        let mut most = 0;
        for one in PIDS {
            for other in PIDS.start..one {
                let are_both_busy = |time| self.is_busy(one, time) && self.is_busy(other, time);
                most = most.max(self.time_when(are_both_busy));
            }
        }
        most
    }

    fn sorted_durations(&self, pid: i64) -> Vec<i64> {
        let mut durations = Vec::new();
        for kernel in self.kernels_in_range() {
            if kernel.pid == pid {
                durations.push(kernel.span.end - kernel.span.start);
            }
        }
        durations.sort_unstable();
        durations
    }
}

fn assert_totals_match(gpu: &Value, count: &NanosecondCount) {
    assert_eq!(gpu["kernel_count"], count.kernels_in_range().count());
    assert_eq!(gpu["kernel_sum_ns"], count.kernel_sum());
    assert_eq!(gpu["busy_ns"], count.busy());
    assert_eq!(gpu["overlap_ns"], count.overlap());

    for process in gpu["processes"].as_array().unwrap() {
        let pid = process["pid"].as_i64().unwrap();
        let busy = count.time_when(|time| count.is_busy(pid, time));
        assert_eq!(process["busy_ns"], busy, "pid {pid}");
    }
}

fn assert_kernel_table_matches(csv: &str, count: &NanosecondCount) {
    const PID: usize = 1;
    const COUNT: usize = 5;
    const SHORTEST: usize = 8;
    const MEDIAN: usize = 9;
    const LONGEST: usize = 11;

    for row in csv.lines().skip(1) {
        let cells: Vec<_> = row.split(',').collect();
        let number = |column: usize| cells[column].parse::<i64>().unwrap();
        let durations = count.sorted_durations(number(PID));
        let last = durations.len() - 1;

        assert_eq!(number(COUNT), durations.len() as i64);
        assert_eq!(number(SHORTEST), durations[0]);
        assert_eq!(number(MEDIAN), durations[last / 2]);
        assert_eq!(number(LONGEST), durations[last]);
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn totals_equal_a_count_of_every_nanosecond(
        kernels in prop::collection::vec(any_kernel(), 1..40),
        from in 0..150_i64,
        length in 1..250_i64,
    ) {
        let folder = Folder::new();
        let trace = folder.nsys("a");
        for kernel in &kernels {
            trace.kernel(kernel.pid, kernel.stream, "k", kernel.span.start, kernel.span.end);
        }
        drop(trace);
        let to = from + length;
        let arguments = format!("a --from {from}ns --to {to}ns");
        let count = NanosecondCount { kernels, range: from..to };

        let summary = folder.summary(&arguments);
        assert_totals_match(&summary["gpus"][0], &count);

        if count.overlap() > 0 {
            let text = folder.stdout(&format!("summary {arguments}"));
            let sentence = format!("in flight for {} ns.", count.most_overlap_of_a_pair());
            prop_assert!(text.contains(&sentence), "{}", text);
        }

        let table = folder.stdout(&format!("kernels --csv {arguments}"));
        assert_kernel_table_matches(&table, &count);
    }
}
