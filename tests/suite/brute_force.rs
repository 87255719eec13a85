//! Every figure about sharing, against a count of single nanoseconds.

use std::ops::Range;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fixtures::*;

const END: i64 = 400;
const SMS: i64 = 80;
/// Of process 1, under a cap of 50 %.
const CEILING: i64 = 40;

#[derive(Clone, Debug)]
struct Kernel {
    pid: i64,
    stream: i64,
    blocks: i64,
    span: Range<i64>,
    call: Range<i64>,
}

impl Kernel {
    /// As on a real GPU, where no kernel starts while its process is switched out.
    fn delay_into_own_turn(&mut self) {
        while Case::holder(self.span.start) != Some(self.pid) {
            self.span = self.span.start + 1..self.span.end + 1;
        }
    }
}

fn spans(most: usize) -> impl Strategy<Value = Vec<Range<i64>>> {
    prop::collection::vec(
        (30..END - 40, 1..30_i64).prop_map(|(start, length)| start..start + length),
        0..most,
    )
}

fn kernels() -> impl Strategy<Value = Vec<Kernel>> {
    let kernel = (
        1..=3_i64,
        1..=3_i64,
        prop::sample::select(vec![4, 100, 700]),
        30..END - 40,
        1..30_i64,
        1..20_i64,
        1..9_i64,
    );
    let build = |(pid, stream, blocks, start, length, lead, call)| Kernel {
        pid,
        stream,
        blocks,
        span: start..start + length,
        call: start - lead..start - lead + call,
    };
    prop::collection::vec(kernel.prop_map(build), 6..40)
}

fn percentile(mut values: Vec<i64>, percent: usize) -> Option<i64> {
    values.sort_unstable();
    values
        .get((values.len() * percent).div_ceil(100).max(1) - 1)
        .copied()
}

/// The first of the longest runs of nanoseconds.
fn longest(window: Range<i64>, holds: impl Fn(i64) -> bool) -> Value {
    let runs = window.clone().filter(|&time| holds(time)).map(|start| {
        start
            ..(start..window.end)
                .find(|&time| !holds(time))
                .unwrap_or(window.end)
    });
    runs.min_by_key(|run| run.start - run.end).map_or(
        Value::Null,
        |run| json!({"start_ns": run.start, "end_ns": run.end}),
    )
}

struct Case {
    kernels: Vec<Kernel>,
    /// Of process 1.
    copies: Vec<Range<i64>>,
    window: Range<i64>,
}

impl Case {
    fn at(&self, time: i64, pid: i64) -> impl Iterator<Item = &Kernel> {
        self.kernels
            .iter()
            .filter(move |kernel| kernel.pid == pid && kernel.span.contains(&time))
    }

    fn is_busy(&self, time: i64, pid: i64) -> bool {
        self.at(time, pid).next().is_some()
    }

    fn busy_count(&self, time: i64) -> usize {
        (1..=3).filter(|&pid| self.is_busy(time, pid)).count()
    }

    fn is_copying(&self, time: i64) -> bool {
        self.copies.iter().any(|copy| copy.contains(&time))
    }

    /// Turns of 10 ns go round the three, with a nanosecond between them.
    fn holder(time: i64) -> Option<i64> {
        (time % 10 != 9).then_some(1 + time / 10 % 3)
    }

    /// A holder without kernels is an untraced neighbour.
    fn untraced_holder(&self, time: i64) -> Option<i64> {
        Self::holder(time).filter(|&pid| self.kernels.iter().all(|kernel| kernel.pid != pid))
    }

    fn is_alone(&self, time: i64) -> bool {
        self.busy_count(time) == 1 && self.untraced_holder(time).is_none()
    }

    fn is_idle(&self, time: i64) -> bool {
        self.busy_count(time) == 0 && self.untraced_holder(time).is_none()
    }

    /// Copies divide a gap if they fill a tenth of it.
    fn is_in_idle_gap(&self, time: i64) -> bool {
        if !self.is_idle(time) {
            return false;
        }

        let before = (self.window.start..time)
            .rev()
            .take_while(|&time| self.is_idle(time));
        let after = (time..self.window.end).take_while(|&time| self.is_idle(time));
        let gap: Vec<_> = before.chain(after).collect();
        let copying = gap.iter().filter(|&&time| self.is_copying(time)).count();
        10 * copying < gap.len() || !self.is_copying(time)
    }

    fn count(&self, holds: impl Fn(i64) -> bool) -> usize {
        self.window.clone().filter(|&time| holds(time)).count()
    }

    fn in_window(&self, pid: i64) -> impl Iterator<Item = &Kernel> {
        self.kernels.iter().filter(move |kernel| {
            kernel.pid == pid
                && kernel.span.start < self.window.end
                && kernel.span.end > self.window.start
        })
    }

    /// Idle between two of its kernels, with the next one starting in the window and its call yet to return.
    fn is_starved(&self, time: i64, pid: i64) -> bool {
        let own = || self.kernels.iter().filter(|kernel| kernel.pid == pid);
        let next = own()
            .map(|kernel| kernel.span.start)
            .filter(|&start| start > time)
            .min()
            .filter(|&start| start < self.window.end);
        let launched = own()
            .filter(|kernel| Some(kernel.span.start) == next)
            .map(|kernel| kernel.call.end)
            .min();
        let is_between = !self.is_busy(time, pid) && own().any(|kernel| kernel.span.end <= time);
        is_between
            && launched.is_some_and(|launched| time < launched)
            && !(pid == 1 && self.is_copying(time))
    }

    fn process_figures(&self, pid: i64) -> Value {
        let packed = |time| {
            self.at(time, pid)
                .map(|kernel| (kernel.blocks + 7) / 8)
                .sum::<i64>()
                .min(SMS)
        };
        let spread = |time| {
            self.at(time, pid)
                .map(|kernel| kernel.blocks)
                .sum::<i64>()
                .min(SMS)
        };
        let stream_count = |time| {
            (1..=3)
                .filter(|&stream| self.at(time, pid).any(|kernel| kernel.stream == stream))
                .count()
        };
        let working =
            |holds: &dyn Fn(i64) -> bool| self.in_window(pid).next().map(|_| self.count(holds));
        json!({
            "alone_ns": self.count(|time| self.is_busy(time, pid) && self.is_alone(time)),
            "copy_overlap_ns": self.count(|time| pid == 1 && self.is_busy(time, pid) && self.is_copying(time)),
            "stream_overlap_ns": self.count(|time| stream_count(time) > 1),
            "switched_out_ns": self.count(|time| self.is_busy(time, pid) && Self::holder(time).is_some_and(|holder| holder != pid)),
            "launch_wait_median_ns": percentile(self.in_window(pid).map(|kernel| (kernel.span.start - kernel.call.end).max(0)).collect(), 50),
            "starved_ns": working(&|time| self.is_starved(time, pid)),
            "demand_estimated_ns": working(&|time| self.is_busy(time, pid)),
            "fills_gpu_ns": working(&|time| packed(time) == SMS),
            "held_by_cap_ns": working(&|time| packed(time) > CEILING).filter(|_| pid == 1),
            "maybe_held_by_cap_ns": working(&|time| packed(time) <= CEILING && spread(time) > CEILING).filter(|_| pid == 1),
        })
    }

    /// Each row of `kernels --neighbours`: pid, grid, neighbour, and then count, median and p99 alone and beside.
    fn neighbour_rows(&self) -> Vec<String> {
        let mut rows = Vec::new();
        for (pid, blocks, other) in (1..=3)
            .flat_map(|pid| [4, 100, 700].map(|blocks| (pid, blocks)))
            .flat_map(|(pid, blocks)| (1..=3).map(move |other| (pid, blocks, other)))
        {
            let figures = |is_counted: &dyn Fn(&Kernel) -> bool| {
                let runs = self
                    .in_window(pid)
                    .filter(|kernel| kernel.blocks == blocks && is_counted(kernel));
                let durations: Vec<_> = runs
                    .map(|kernel| kernel.span.end - kernel.span.start)
                    .collect();
                let [median, p99] = [50, 99].map(|percent| {
                    percentile(durations.clone(), percent)
                        .map_or(String::new(), |value| value.to_string())
                });
                format!("{} {median} {p99}", durations.len())
            };
            let alone = figures(&|kernel| kernel.span.clone().all(|time| self.is_alone(time)));
            let beside = figures(&|kernel| {
                let is_there = |&time: &i64| {
                    self.is_busy(time, other) || self.untraced_holder(time) == Some(other)
                };
                2 * kernel.span.clone().filter(is_there).count() >= kernel.span.clone().count()
            });
            rows.extend(
                (other != pid && !beside.starts_with("0 "))
                    .then(|| format!("{pid} {blocks}x1x1 {other} {alone} {beside}")),
            );
        }
        rows.retain(|_| {
            self.count(|time| self.busy_count(time) > 1 || self.untraced_holder(time).is_some()) > 0
        });
        rows.sort();
        rows
    }

    fn write(&self, folder: &Folder) {
        let trace = folder.nsys("a");
        trace.ampere();
        for kernel in &self.kernels {
            trace
                .kernel(
                    kernel.pid,
                    kernel.stream,
                    "k",
                    kernel.span.start,
                    kernel.span.end,
                )
                .blocks(kernel.blocks);
            trace.launch(kernel.pid, kernel.call.start, kernel.call.end);
        }
        for copy in &self.copies {
            trace.copy(1, copy.start, copy.end);
        }
        for start in (0..END + 10).step_by(10) {
            trace.turn(Self::holder(start).unwrap(), start, start + 9);
        }
    }
}

fn joined(csv: &str, columns: &str) -> Vec<String> {
    let line = |row: &std::collections::HashMap<_, String>| {
        columns
            .split(' ')
            .map(|column| &*row[column])
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut lines: Vec<_> = csv_rows(csv).iter().map(line).collect();
    lines.sort();
    lines
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_sharing_figure_matches_a_count(mut kernels in kernels(), copies in spans(5), from in 0..200_i64, length in 1..200_i64) {
        kernels[0].pid = 1;
        let (case, folder) = (Case { kernels, copies, window: from..from + length }, Folder::new());
        case.write(&folder);
        let arguments = format!("a --mps-cap 1=50 --from {from}ns --to {}ns", from + length);
        let summary = folder.summary(&arguments);
        let (gpu, processes) = (&summary["gpus"][0], summary["gpus"][0]["processes"].as_array().unwrap());
        prop_assert_eq!(&gpu["idle_ns"], &json!(case.count(|time| case.is_idle(time))));
        prop_assert_eq!(&gpu["copy_overlap_ns"], &json!(case.count(|time| case.busy_count(time) > 0 && case.is_copying(time))));
        prop_assert_eq!(&gpu["longest_idle"], &longest(case.window.clone(), |time| case.is_in_idle_gap(time)));
        prop_assert_eq!(&gpu["longest_overlap"], &longest(case.window.clone(), |time| case.busy_count(time) > 1));
        for neighbour in gpu["untraced"].as_array().unwrap() {
            prop_assert_eq!(&neighbour["held_ns"], &json!(case.count(|time| case.untraced_holder(time) == neighbour["pid"].as_i64())));
        }
        let pid = |index: usize| processes[index]["pid"].as_i64().unwrap();
        for (a, process) in processes.iter().enumerate() {
            for (key, expected) in case.process_figures(pid(a)).as_object().unwrap() {
                prop_assert_eq!(&process[key], expected, "{} of {}", key, pid(a));
            }
            for stream in process["streams"].as_array().unwrap() {
                prop_assert_eq!(&stream["busy_ns"], &json!(case.count(|time| case.at(time, pid(a)).any(|kernel| stream["id"] == kernel.stream))));
            }
            for b in a + 1..processes.len() {
                let listed = gpu["pairs"].as_array().unwrap().iter().find(|pair| pair["processes"] == json!([a, b]));
                let both = case.count(|time| case.is_busy(time, pid(a)) && case.is_busy(time, pid(b)));
                prop_assert_eq!(listed.map_or(json!(0), |pair| pair["overlap_ns"].clone()), json!(both));
            }
        }

        let columns = "pid grid neighbour_pid alone_count alone_median_ns alone_p99_ns beside_count beside_median_ns beside_p99_ns";
        prop_assert_eq!(joined(&folder.stdout(&format!("kernels --neighbours --csv {arguments}")), columns), case.neighbour_rows());
        let in_flight = case.kernels.iter().filter(|kernel| kernel.span.contains(&from));
        let times = |Kernel { pid, span, call, .. }: &Kernel| format!("{pid} {} {} {}", call.end - call.start, (span.start - call.end).max(0), span.end - span.start);
        let mut expected: Vec<_> = in_flight.map(times).collect();
        expected.sort();
        prop_assert_eq!(joined(&folder.stdout(&format!("kernels a --csv --at {from}ns")), "pid launch_ns wait_ns run_ns"), expected);
    }

    #[test]
    fn an_extract_gives_the_figures_of_its_range(mut kernels in kernels(), copies in spans(5), from in 0..300_i64, length in 1..100_i64) {
        kernels[0].pid = 1;
        for kernel in &mut kernels {
            kernel.delay_into_own_turn();
        }
        let folder = Folder::new();
        Case { kernels, copies, window: 0..0 }.write(&folder);
        let original = format!("a --mps-cap 1=50 --from {from}ns --to {}ns", from + length);
        folder.stdout(&format!("export {original} -o part.gpulanes"));

        // An extract has no lane for a stream without work in the range.
        let figures = |arguments: &str| {
            let mut summary = folder.summary(arguments);
            for process in summary["gpus"][0]["processes"].as_array_mut().unwrap() {
                process["streams"].take();
            }
            summary["sources"].take();
            summary
        };
        prop_assert_eq!(figures("part.gpulanes"), figures(&original));
        prop_assert_eq!(folder.stdout("kernels --csv part.gpulanes"), folder.stdout(&format!("kernels --csv {original}")));
    }

    #[test]
    fn compared_figures_match_a_count_and_are_each_runs_own(first in kernels(), second in kernels()) {
        let (folder, mut expected) = (Folder::new(), Vec::new());
        for (run, kernels) in [("one", first), ("two", second)] {
            for pid in 1..=3 {
                let own: Vec<_> = kernels.iter().filter(|kernel| kernel.pid == pid).collect();
                let extent = own.iter().map(|kernel| kernel.span.end).max().unwrap_or(0) - own.iter().map(|kernel| kernel.span.start).min().unwrap_or(0);
                for blocks in [0, 4, 100, 700] {
                    let runs = own.iter().filter(|kernel| blocks == 0 || kernel.blocks == blocks);
                    let durations: Vec<_> = runs.map(|kernel| kernel.span.end - kernel.span.start).collect();
                    let (Some(median), Some(p99)) = (percentile(durations.clone(), 50), percentile(durations.clone(), 99)) else { continue };
                    let (grid, rate) = (if blocks == 0 { String::new() } else { format!("{blocks}x1x1") }, durations.len() as f64 / (extent as f64 / 1e9));
                    expected.push(format!("{run} {grid} {} {median} {p99} {rate}", durations.len()));
                }
            }
            Case { kernels, copies: Vec::new(), window: 0..0 }.write(&folder);
            std::fs::rename(folder.path("a"), folder.path(run)).unwrap();
        }
        expected.sort();
        prop_assert_eq!(joined(&folder.stdout("compare one two --csv"), "run grid count median_ns p99_ns per_second"), expected);
    }
}
