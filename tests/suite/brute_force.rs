//! Every figure about sharing, against a count of single nanoseconds.
//!
//! The traces are random and only 400 ns long. A figure's definition is written here as a question
//! about one nanosecond, and the expected value is the number of nanoseconds that answer yes.

use std::ops::{Range, RangeInclusive};

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fixtures::*;

const END: i64 = 400;
const PIDS: RangeInclusive<i64> = 1..=3;
const STREAMS: RangeInclusive<i64> = 1..=3;
/// The numbers of blocks that a kernel may have.
const GRIDS: [i64; 3] = [4, 100, 700];
const SMS: i64 = 80;
const BLOCKS_PER_SM: i64 = 8;
/// The SMs that process 1 may use, under its cap of 50 %.
const CEILING: i64 = 40;

#[derive(Clone, Debug)]
struct Kernel {
    pid: i64,
    stream: i64,
    blocks: i64,
    span: Range<i64>,
    /// The call that launched it.
    call: Range<i64>,
}

impl Kernel {
    fn duration(&self) -> i64 {
        self.span.end - self.span.start
    }

    fn launch_wait(&self) -> i64 {
        (self.span.start - self.call.end).max(0)
    }

    /// As on a real GPU, where no kernel starts while its process is switched out.
    fn delay_into_own_turn(&mut self) {
        while holder(self.span.start) != Some(self.pid) {
            self.span = self.span.start + 1..self.span.end + 1;
        }
    }
}

fn random_spans(most: usize) -> impl Strategy<Value = Vec<Range<i64>>> {
    let span = (30..END - 40, 1..30_i64).prop_map(|(start, length)| start..start + length);
    prop::collection::vec(span, 0..most)
}

fn random_kernels() -> impl Strategy<Value = Vec<Kernel>> {
    let blocks = prop::sample::select(GRIDS.to_vec());
    let start = 30..END - 40;
    let length = 1..30_i64;
    let lead = 1..20_i64;
    let call_length = 1..9_i64;
    let parts = (PIDS, STREAMS, blocks, start, length, lead, call_length);

    let build = |(pid, stream, blocks, start, length, lead, call_length)| Kernel {
        pid,
        stream,
        blocks,
        span: start..start + length,
        call: start - lead..start - lead + call_length,
    };
    prop::collection::vec(parts.prop_map(build), 6..40)
}

/// The process whose turn it is. Turns of 10 ns go round the three, with a nanosecond between them.
fn holder(time: i64) -> Option<i64> {
    (time % 10 != 9).then_some(1 + time / 10 % 3)
}

/// Writes a trace with everybody's turns. The copies belong to process 1.
fn write_trace(trace: &Nsys, kernels: &[Kernel], copies: &[Range<i64>]) {
    trace.ampere();
    for kernel in kernels {
        let Range { start, end } = kernel.span;
        trace
            .kernel(kernel.pid, kernel.stream, "k", start, end)
            .blocks(kernel.blocks)
            .launch(kernel.pid, kernel.call.start, kernel.call.end);
    }
    for copy in copies {
        trace.copy(1, copy.start, copy.end);
    }
    for start in (0..END + 10).step_by(10) {
        trace.turn(holder(start).unwrap(), start, start + 9);
    }
}

/// The count, the median and the p99, as cells with spaces between them.
fn duration_cells(kernels: &[&Kernel]) -> String {
    let durations: Vec<_> = kernels.iter().map(|kernel| kernel.duration()).collect();
    let cell = |percent| match percentile(&durations, percent) {
        Some(duration) => duration.to_string(),
        None => String::new(),
    };
    format!("{} {} {}", durations.len(), cell(50), cell(99))
}

/// A trace, and the range of it that the program is asked about.
struct Case {
    kernels: Vec<Kernel>,
    /// The copies of process 1.
    copies: Vec<Range<i64>>,
    range: Range<i64>,
}

impl Case {
    fn new(mut kernels: Vec<Kernel>, copies: Vec<Range<i64>>, range: Range<i64>) -> Self {
        // A cap can be declared only for a process that is in the trace.
        kernels[0].pid = 1;
        Self {
            kernels,
            copies,
            range,
        }
    }

    /// A folder that holds the trace as the file `a`.
    fn written(&self) -> Folder {
        let folder = Folder::new();
        write_trace(&folder.nsys("a"), &self.kernels, &self.copies);
        folder
    }

    fn arguments(&self) -> String {
        let Range { start, end } = self.range;
        format!("a --mps-cap 1=50 --from {start}ns --to {end}ns")
    }

    fn kernels_of(&self, pid: i64) -> impl Iterator<Item = &Kernel> {
        self.kernels.iter().filter(move |kernel| kernel.pid == pid)
    }

    fn kernels_at(&self, time: i64, pid: i64) -> impl Iterator<Item = &Kernel> {
        self.kernels_of(pid)
            .filter(move |kernel| kernel.span.contains(&time))
    }

    fn kernels_in_range(&self, pid: i64) -> impl Iterator<Item = &Kernel> {
        let Range { start, end } = self.range;
        self.kernels_of(pid)
            .filter(move |kernel| kernel.span.start < end && kernel.span.end > start)
    }

    /// The number of nanoseconds in the range for which `holds` is true.
    fn count(&self, holds: impl Fn(i64) -> bool) -> usize {
        self.range.clone().filter(|&time| holds(time)).count()
    }

    /// The first of the longest spans throughout which `holds` is true.
    fn longest(&self, holds: impl Fn(i64) -> bool) -> Value {
        let mut longest = Value::Null;
        let mut longest_length = 0;
        for start in self.range.clone() {
            let first_false = (start..self.range.end).find(|&time| !holds(time));
            let end = first_false.unwrap_or(self.range.end);
            if end - start > longest_length {
                longest = json!({"start_ns": start, "end_ns": end});
                longest_length = end - start;
            }
        }
        longest
    }
}

// Questions about one nanosecond.
impl Case {
    fn is_busy(&self, time: i64, pid: i64) -> bool {
        self.kernels_at(time, pid).next().is_some()
    }

    fn is_stream_busy(&self, time: i64, pid: i64, stream: i64) -> bool {
        self.kernels_at(time, pid)
            .any(|kernel| kernel.stream == stream)
    }

    fn busy_processes(&self, time: i64) -> usize {
        PIDS.filter(|&pid| self.is_busy(time, pid)).count()
    }

    fn busy_streams(&self, time: i64, pid: i64) -> usize {
        STREAMS
            .filter(|&stream| self.is_stream_busy(time, pid, stream))
            .count()
    }

    fn is_copying(&self, time: i64, pid: i64) -> bool {
        pid == 1 && self.has_copy(time)
    }

    fn has_copy(&self, time: i64) -> bool {
        self.copies.iter().any(|copy| copy.contains(&time))
    }

    fn is_switched_out(&self, time: i64, pid: i64) -> bool {
        self.is_busy(time, pid) && holder(time).is_some_and(|holder| holder != pid)
    }

    /// A holder without kernels is an untraced neighbour.
    fn untraced_holder(&self, time: i64) -> Option<i64> {
        holder(time).filter(|&pid| self.kernels_of(pid).next().is_none())
    }

    fn is_shared(&self, time: i64) -> bool {
        self.busy_processes(time) > 1 || self.untraced_holder(time).is_some()
    }

    fn is_alone(&self, time: i64) -> bool {
        self.busy_processes(time) == 1 && self.untraced_holder(time).is_none()
    }

    fn is_idle(&self, time: i64) -> bool {
        self.busy_processes(time) == 0 && self.untraced_holder(time).is_none()
    }

    /// Copies divide a gap if they fill a tenth of it.
    fn is_in_idle_gap(&self, time: i64) -> bool {
        if !self.is_idle(time) {
            return false;
        }

        let is_idle = |&time: &i64| self.is_idle(time);
        let before = (self.range.start..time).rev().take_while(is_idle);
        let after = (time..self.range.end).take_while(is_idle);
        let gap: Vec<_> = before.chain(after).collect();

        let copying = gap.iter().filter(|&&time| self.has_copy(time)).count();
        10 * copying < gap.len() || !self.has_copy(time)
    }

    /// The process is idle between two of its kernels, and the next one starts in the range, but
    /// the call that launches it has yet to return.
    fn is_starved(&self, time: i64, pid: i64) -> bool {
        let has_run = self.kernels_of(pid).any(|kernel| kernel.span.end <= time);
        if !has_run || self.is_busy(time, pid) || self.is_copying(time, pid) {
            return false;
        }

        let later = self
            .kernels_of(pid)
            .filter(|kernel| kernel.span.start > time);
        let next = later.min_by_key(|kernel| (kernel.span.start, kernel.call.end));
        next.is_some_and(|next| next.span.start < self.range.end && time < next.call.end)
    }

    /// The SMs that the process needs if its blocks are packed tightly.
    fn packed_sms(&self, time: i64, pid: i64) -> i64 {
        let sms = |kernel: &Kernel| (kernel.blocks + BLOCKS_PER_SM - 1) / BLOCKS_PER_SM;
        self.kernels_at(time, pid).map(sms).sum::<i64>().min(SMS)
    }

    /// The SMs that the process takes if each block has one to itself.
    fn spread_sms(&self, time: i64, pid: i64) -> i64 {
        let blocks = self.kernels_at(time, pid).map(|kernel| kernel.blocks);
        blocks.sum::<i64>().min(SMS)
    }

    fn is_held_by_cap(&self, time: i64, pid: i64) -> bool {
        self.packed_sms(time, pid) > CEILING
    }

    fn may_be_held_by_cap(&self, time: i64, pid: i64) -> bool {
        !self.is_held_by_cap(time, pid) && self.spread_sms(time, pid) > CEILING
    }
}

// What the program should print.
impl Case {
    fn gpu_figures(&self) -> Value {
        json!({
            "idle_ns": self.count(|time| self.is_idle(time)),
            "copy_overlap_ns": self.count(|time| self.busy_processes(time) > 0 && self.has_copy(time)),
            "longest_idle": self.longest(|time| self.is_in_idle_gap(time)),
            "longest_overlap": self.longest(|time| self.busy_processes(time) > 1),
        })
    }

    fn process_figures(&self, pid: i64) -> Value {
        let waits: Vec<_> = self
            .kernels_in_range(pid)
            .map(Kernel::launch_wait)
            .collect();
        let is_working = self.kernels_in_range(pid).next().is_some();
        let is_capped = is_working && pid == 1;

        let alone = self.count(|time| self.is_busy(time, pid) && self.is_alone(time));
        let copying = self.count(|time| self.is_busy(time, pid) && self.is_copying(time, pid));
        let starved = self.count(|time| self.is_starved(time, pid));
        let busy = self.count(|time| self.is_busy(time, pid));
        let filling = self.count(|time| self.packed_sms(time, pid) == SMS);
        let held = self.count(|time| self.is_held_by_cap(time, pid));
        let maybe_held = self.count(|time| self.may_be_held_by_cap(time, pid));

        json!({
            "alone_ns": alone,
            "copy_overlap_ns": copying,
            "stream_overlap_ns": self.count(|time| self.busy_streams(time, pid) > 1),
            "switched_out_ns": self.count(|time| self.is_switched_out(time, pid)),
            "launch_wait_median_ns": percentile(&waits, 50),
            "starved_ns": is_working.then_some(starved),
            "demand_estimated_ns": is_working.then_some(busy),
            "fills_gpu_ns": is_working.then_some(filling),
            "held_by_cap_ns": is_capped.then_some(held),
            "maybe_held_by_cap_ns": is_capped.then_some(maybe_held),
        })
    }

    fn ran_alone(&self, kernel: &Kernel) -> bool {
        kernel.span.clone().all(|time| self.is_alone(time))
    }

    /// The neighbour was there for at least half of the kernel's time.
    fn ran_beside(&self, kernel: &Kernel, neighbour: i64) -> bool {
        let is_there = |&time: &i64| {
            self.is_busy(time, neighbour) || self.untraced_holder(time) == Some(neighbour)
        };
        let together = kernel.span.clone().filter(is_there).count() as i64;
        2 * together >= kernel.duration()
    }

    /// The pid, the grid, the neighbour, and then the count, median and p99 alone and beside it.
    fn neighbour_row(&self, pid: i64, blocks: i64, neighbour: i64) -> Option<String> {
        let mut alone = Vec::new();
        let mut beside = Vec::new();
        for kernel in self.kernels_in_range(pid) {
            if kernel.blocks != blocks {
                continue;
            }
            if self.ran_alone(kernel) {
                alone.push(kernel);
            }
            if self.ran_beside(kernel, neighbour) {
                beside.push(kernel);
            }
        }
        if beside.is_empty() {
            return None;
        }

        let alone = duration_cells(&alone);
        let beside = duration_cells(&beside);
        Some(format!("{pid} {blocks}x1x1 {neighbour} {alone} {beside}"))
    }

    /// The sorted rows of `kernels --neighbours`.
    fn neighbour_rows(&self) -> Vec<String> {
        if self.count(|time| self.is_shared(time)) == 0 {
            return Vec::new();
        }

        let mut rows = Vec::new();
        for pid in PIDS {
            for neighbour in PIDS.filter(|&other| other != pid) {
                let row = |&blocks: &i64| self.neighbour_row(pid, blocks, neighbour);
                rows.extend(GRIDS.iter().filter_map(row));
            }
        }
        rows.sort();
        rows
    }

    /// The sorted rows of `kernels --at`: the pid, and the times to launch, to wait and to run.
    fn in_flight_rows(&self, time: i64) -> Vec<String> {
        let mut rows = Vec::new();
        for pid in PIDS {
            for kernel in self.kernels_at(time, pid) {
                let launch = kernel.call.end - kernel.call.start;
                let wait = kernel.launch_wait();
                rows.push(format!("{pid} {launch} {wait} {}", kernel.duration()));
            }
        }
        rows.sort();
        rows
    }
}

fn check_gpu(case: &Case, gpu: &Value) {
    for (key, expected) in case.gpu_figures().as_object().unwrap() {
        assert_eq!(&gpu[key], expected, "{key}");
    }

    for neighbour in gpu["untraced"].as_array().unwrap() {
        let pid = neighbour["pid"].as_i64();
        let held = case.count(|time| case.untraced_holder(time) == pid);
        assert_eq!(neighbour["held_ns"], held);
    }
}

fn check_process(case: &Case, process: &Value) {
    let pid = process["pid"].as_i64().unwrap();
    for (key, expected) in case.process_figures(pid).as_object().unwrap() {
        assert_eq!(&process[key], expected, "{key} of {pid}");
    }

    for stream in process["streams"].as_array().unwrap() {
        let id = stream["id"].as_i64().unwrap();
        let busy = case.count(|time| case.is_stream_busy(time, pid, id));
        assert_eq!(stream["busy_ns"], busy, "stream {id} of {pid}");
    }
}

/// A pair that is not listed must have no overlap.
fn check_pairs(case: &Case, gpu: &Value) {
    let processes = gpu["processes"].as_array().unwrap();
    let pairs = gpu["pairs"].as_array().unwrap();
    let is_busy =
        |time, index: usize| case.is_busy(time, processes[index]["pid"].as_i64().unwrap());

    for first in 0..processes.len() {
        for second in first + 1..processes.len() {
            let indexes = json!([first, second]);
            let listed = pairs.iter().find(|pair| pair["processes"] == indexes);
            let overlap = listed.map_or(json!(0), |pair| pair["overlap_ns"].clone());

            let expected = case.count(|time| is_busy(time, first) && is_busy(time, second));
            assert_eq!(overlap, expected, "{indexes}");
        }
    }
}

fn check_summary(case: &Case, folder: &Folder) {
    let summary = folder.summary(&case.arguments());
    let gpu = &summary["gpus"][0];

    check_gpu(case, gpu);
    for process in gpu["processes"].as_array().unwrap() {
        check_process(case, process);
    }
    check_pairs(case, gpu);
}

fn check_neighbours(case: &Case, folder: &Folder) {
    let csv = folder.stdout(&format!("kernels --neighbours --csv {}", case.arguments()));

    let columns = "pid grid neighbour_pid alone_count alone_median_ns alone_p99_ns \
                   beside_count beside_median_ns beside_p99_ns";
    assert_eq!(sorted_rows(&csv, columns), case.neighbour_rows());
}

fn check_kernels_in_flight(case: &Case, folder: &Folder) {
    let time = case.range.start;
    let csv = folder.stdout(&format!("kernels a --csv --at {time}ns"));

    let rows = sorted_rows(&csv, "pid launch_ns wait_ns run_ns");
    assert_eq!(rows, case.in_flight_rows(time));
}

/// Leaves out the sources, and the streams: an extract has no track for a stream without work in
/// its range.
fn figures_that_an_extract_keeps(folder: &Folder, arguments: &str) -> Value {
    let mut summary = folder.summary(arguments);
    summary["sources"] = Value::Null;
    for process in summary["gpus"][0]["processes"].as_array_mut().unwrap() {
        process["streams"] = Value::Null;
    }
    summary
}

fn check_extract(case: &Case) {
    let folder = case.written();
    let original = case.arguments();

    folder.stdout(&format!("export {original} -o part.gpulanes"));

    assert_eq!(
        figures_that_an_extract_keeps(&folder, "part.gpulanes"),
        figures_that_an_extract_keeps(&folder, &original)
    );
    assert_eq!(
        folder.stdout("kernels --csv part.gpulanes"),
        folder.stdout(&format!("kernels --csv {original}"))
    );
}

/// The rows of `compare` for one process: one for all its kernels, and one for each grid.
fn compared_rows(run: &str, kernels: &[Kernel], pid: i64) -> Vec<String> {
    let own: Vec<_> = kernels.iter().filter(|kernel| kernel.pid == pid).collect();
    if own.is_empty() {
        return Vec::new();
    }

    let start = own.iter().map(|kernel| kernel.span.start).min().unwrap();
    let end = own.iter().map(|kernel| kernel.span.end).max().unwrap();
    let seconds = (end - start) as f64 / 1e9;
    let row = |grid: &str, kernels: &[&Kernel]| {
        let per_second = kernels.len() as f64 / seconds;
        format!("{run} {grid} {} {per_second}", duration_cells(kernels))
    };

    let mut rows = vec![row("", &own)];
    for blocks in GRIDS {
        let mut of_grid = own.clone();
        of_grid.retain(|kernel| kernel.blocks == blocks);
        if !of_grid.is_empty() {
            rows.push(row(&format!("{blocks}x1x1"), &of_grid));
        }
    }
    rows
}

fn check_comparison(first: &[Kernel], second: &[Kernel]) {
    let folder = Folder::new();
    let mut expected = Vec::new();
    for (run, kernels) in [("one", first), ("two", second)] {
        write_trace(&folder.nsys(run), kernels, &[]);
        for pid in PIDS {
            expected.extend(compared_rows(run, kernels, pid));
        }
    }
    expected.sort();

    let csv = folder.stdout("compare one two --csv");

    let rows = sorted_rows(&csv, "run grid count median_ns p99_ns per_second");
    assert_eq!(rows, expected);
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_sharing_figure_matches_a_count(
        kernels in random_kernels(),
        copies in random_spans(5),
        from in 0..200_i64,
        length in 1..200_i64,
    ) {
        let case = Case::new(kernels, copies, from..from + length);
        let folder = case.written();

        check_summary(&case, &folder);
        check_neighbours(&case, &folder);
        check_kernels_in_flight(&case, &folder);
    }

    #[test]
    fn an_extract_gives_the_figures_of_its_range(
        kernels in random_kernels(),
        copies in random_spans(5),
        from in 0..300_i64,
        length in 1..100_i64,
    ) {
        let mut case = Case::new(kernels, copies, from..from + length);
        for kernel in &mut case.kernels {
            kernel.delay_into_own_turn();
        }

        check_extract(&case);
    }

    #[test]
    fn compared_figures_match_a_count_and_are_each_runs_own(
        first in random_kernels(),
        second in random_kernels(),
    ) {
        check_comparison(&first, &second);
    }
}
