//! Every figure about what happens within a program, against its definition written out plainly.

use std::collections::BTreeMap;
use std::ops::Range;

use proptest::prelude::*;

use crate::fixtures::torch::*;
use crate::fixtures::*;

const END: i64 = 400;
const RANGE_NAMES: [&str; 3] = ["aten::a", "aten::b", "aten::c"];
const KERNEL_NAMES: [&str; 3] = ["gemm", "relu", ALL_REDUCE];
const STEPS: [Range<i64>; 3] = [10..120, 120..230, 260..380];

#[derive(Clone, Debug)]
struct Kernel {
    name: &'static str,
    stream: i64,
    thread: i64,
    called: i64,
    span: Range<i64>,
}

#[derive(Clone, Debug)]
struct Marked {
    name: &'static str,
    thread: i64,
    span: Range<i64>,
}

#[derive(Clone, Debug)]
struct Program {
    kernels: Vec<Kernel>,
    operators: Vec<Marked>,
    copies: Vec<Range<i64>>,
    synchronizations: Vec<Range<i64>>,
    fetches: Vec<Range<i64>>,
}

fn random_span(longest: i64) -> impl Strategy<Value = Range<i64>> {
    (30..END - 40, 1..longest).prop_map(|(start, length)| start..start + length)
}

fn random_program() -> impl Strategy<Value = Program> {
    use prop::collection::vec;
    use prop::sample::select;

    let kernel = (
        select(&KERNEL_NAMES[..]),
        1..=3_i64,
        1..=2_i64,
        1..28_i64,
        random_span(30),
    );
    let kernel = kernel.prop_map(|(name, stream, thread, lead, span)| Kernel {
        name,
        stream,
        thread,
        called: span.start - lead,
        span,
    });
    let operator = (select(&RANGE_NAMES[..]), 1..=2_i64, random_span(90));
    let operator = operator.prop_map(|(name, thread, span)| Marked { name, thread, span });
    let spans = || vec(random_span(25), 0..5);

    let parts = (
        vec(kernel, 4..24),
        vec(operator, 1..14),
        spans(),
        spans(),
        spans(),
    );
    parts.prop_map(
        |(kernels, operators, copies, synchronizations, fetches)| Program {
            kernels,
            operators,
            copies,
            synchronizations,
            fetches,
        },
    )
}

fn random_range() -> impl Strategy<Value = Range<i64>> {
    prop_oneof![
        Just(0..2 * END),
        (0..END / 2, END / 2..END).prop_map(|(start, end)| start..end)
    ]
}

fn overlap(one: &Range<i64>, other: &Range<i64>) -> i64 {
    (one.end.min(other.end) - one.start.max(other.start)).max(0)
}

fn length(span: &Range<i64>) -> i64 {
    span.end - span.start
}

fn any_holds(spans: &[Range<i64>], time: i64) -> bool {
    spans.iter().any(|span| span.contains(&time))
}

fn within(range: &Range<i64>) -> String {
    format!("a --from {}ns --to {}ns", range.start, range.end)
}

fn joined(numbers: impl IntoIterator<Item = i64>) -> String {
    let texts: Vec<String> = numbers
        .into_iter()
        .map(|number| number.to_string())
        .collect();
    texts.join(" ")
}

impl Program {
    /// Its kernels and operators, and nothing else.
    fn launches(&self) -> Torch {
        let mut trace = Torch::new();
        for operator in &self.operators {
            trace.thread = operator.thread;
            trace.operator(operator.name, operator.span.clone());
        }
        for kernel in &self.kernels {
            trace.thread = kernel.thread;
            trace
                .launch(kernel.called)
                .kernel(kernel.name, kernel.stream, kernel.span.clone());
        }

        trace.thread = MAIN_THREAD;
        trace
    }

    fn whole(&self) -> Torch {
        let mut trace = self.launches();
        for (position, step) in STEPS.into_iter().enumerate() {
            trace.annotation(&format!("ProfilerStep#{position}"), step);
        }
        for copy in &self.copies {
            trace
                .call("cudaMemcpyAsync", copy.start - 1..copy.start)
                .copy(1_000, copy.clone());
        }
        for wait in &self.synchronizations {
            trace.call("cudaStreamSynchronize", wait.clone());
        }
        for fetch in &self.fetches {
            trace.annotation("DataLoader", fetch.clone());
        }
        trace
    }

    fn computes(&self, time: i64) -> bool {
        self.kernels
            .iter()
            .any(|kernel| kernel.name != ALL_REDUCE && kernel.span.contains(&time))
    }

    fn communicates(&self, time: i64) -> bool {
        self.kernels
            .iter()
            .any(|kernel| kernel.name == ALL_REDUCE && kernel.span.contains(&time))
    }

    fn works(&self, time: i64) -> bool {
        self.computes(time) || self.communicates(time) || any_holds(&self.copies, time)
    }

    /// The count and the time in `range` of the kernels that are chosen.
    fn totals(&self, range: &Range<i64>, is_chosen: impl Fn(&Kernel) -> bool) -> [i64; 2] {
        let chosen = self.kernels.iter().filter(|kernel| is_chosen(kernel));
        let times: Vec<i64> = chosen
            .map(|kernel| overlap(&kernel.span, range))
            .filter(|&time| time > 0)
            .collect();
        [times.len() as i64, times.iter().sum()]
    }

    /// Of the ranges that were open at the launch, the one that began last, and of those the shortest.
    fn innermost(&self, kernel: &Kernel) -> Option<&Marked> {
        let open = self
            .operators
            .iter()
            .filter(|it| it.thread == kernel.thread && it.span.contains(&kernel.called));
        open.max_by_key(|it| (it.span.start, -it.span.end))
    }

    fn has_twin_operators(&self) -> bool {
        let mut places: Vec<_> = self
            .operators
            .iter()
            .map(|it| (it.thread, it.span.start, it.span.end))
            .collect();
        places.sort_unstable();
        places.windows(2).any(|pair| pair[0] == pair[1])
    }

    /// The row of one name, unless it has neither a range nor work in `range`.
    fn range_row(&self, name: &str, range: &Range<i64>) -> Option<String> {
        let of_name: Vec<&Marked> = self.operators.iter().filter(|it| it.name == name).collect();
        let open_at = |kernel: &Kernel| {
            let called = kernel.called;
            of_name.iter().filter(move |it| it.span.contains(&called))
        };

        let own = self.totals(range, |kernel| {
            open_at(kernel).any(|it| it.thread == kernel.thread)
        });
        let any = self.totals(range, |kernel| open_at(kernel).next().is_some());
        let [_, direct] = self.totals(range, |kernel| {
            self.innermost(kernel).is_some_and(|it| it.name == name)
        });
        let cpu: i64 = of_name.iter().map(|it| overlap(&it.span, range)).sum();

        if cpu == 0 && any[0] == 0 {
            return None;
        }
        Some(format!(
            "{name} {cpu} {} {} {direct}",
            joined(own),
            joined(any)
        ))
    }

    /// When each piece of work was launched, and when it ran.
    fn work(&self) -> Vec<(i64, Range<i64>)> {
        let kernels = self
            .kernels
            .iter()
            .map(|kernel| (kernel.called, kernel.span.clone()));
        let copies = self
            .copies
            .iter()
            .map(|copy| (copy.start - 1, copy.clone()));
        kernels.chain(copies).collect()
    }

    fn steps_on_gpu(&self) -> Vec<Range<i64>> {
        let work = self.work();
        let mut steps: Vec<Range<i64>> = Vec::new();

        for on_cpu in STEPS {
            let own = || work.iter().filter(|(called, _)| on_cpu.contains(called));
            let earlier = work.iter().filter(|(called, _)| *called < on_cpu.start);

            let earlier_end = earlier.map(|(_, span)| span.end).max().unwrap_or(0);
            let own_start = own().map(|(_, span)| span.start).min().unwrap_or(i64::MAX);
            let own_end = own().map(|(_, span)| span.end).max().unwrap_or(0);
            let start = earlier_end.min(own_start).max(on_cpu.start);
            steps.push(start..own_end.max(on_cpu.end).max(start));
        }

        for next in 1..steps.len() {
            steps[next - 1].end = steps[next - 1].end.min(steps[next].start);
        }
        steps
    }

    /// The column of `steps --csv` that a nanosecond goes to. Every gap here is a short one.
    fn part_of_budget(&self, time: i64) -> &'static str {
        let idle_before = (0..=time).rev().take_while(|&other| !self.works(other));
        let idle_after = (time..2 * END).take_while(|&other| !self.works(other));
        let mut gap = idle_before.chain(idle_after);

        let is_between_work = (0..time).any(|other| self.works(other))
            && (time..2 * END).any(|other| self.works(other));
        let waits = if is_between_work {
            gap.any(|other| any_holds(&self.synchronizations, other))
        } else {
            any_holds(&self.synchronizations, time)
        };

        if self.computes(time) {
            "compute_ns"
        } else if self.communicates(time) {
            "exposed_communication_ns"
        } else if self.works(time) {
            "exposed_copies_ns"
        } else if any_holds(&self.fetches, time) {
            "idle_input_ns"
        } else if waits {
            "idle_synchronization_ns"
        } else if is_between_work {
            "idle_launches_ns"
        } else {
            "idle_other_ns"
        }
    }

    /// The rows of the kernels' costs beside other streams.
    fn rows_beside_streams(&self) -> Vec<String> {
        let is_busy = |stream, time| {
            self.kernels
                .iter()
                .any(|it| it.stream == stream && it.span.contains(&time))
        };

        let mut alone = BTreeMap::<&str, Vec<i64>>::new();
        let mut beside = BTreeMap::<(&str, i64), Vec<i64>>::new();
        for kernel in &self.kernels {
            let mut is_alone = true;

            for stream in (1..=3).filter(|&stream| stream != kernel.stream) {
                let shared = kernel
                    .span
                    .clone()
                    .filter(|&time| is_busy(stream, time))
                    .count() as i64;
                is_alone &= shared == 0;
                if 2 * shared >= length(&kernel.span) {
                    beside
                        .entry((kernel.name, stream))
                        .or_default()
                        .push(length(&kernel.span));
                }
            }

            if is_alone {
                alone
                    .entry(kernel.name)
                    .or_default()
                    .push(length(&kernel.span));
            }
        }

        let mut rows = Vec::new();
        for ((name, stream), durations) in beside {
            let alone_count = alone.get(name).map_or(0, Vec::len);
            let median = percentile(&durations, 50).unwrap();
            rows.push(format!(
                "{name} Stream {stream} {alone_count} {} {median}",
                durations.len()
            ));
        }
        rows
    }
}

/// The count, the time in `range`, the median and the longest of the spans that touch it.
fn operation_figures(spans: &[Range<i64>], range: &Range<i64>) -> Option<String> {
    let touching = spans.iter().filter(|span| overlap(span, range) > 0);
    let durations: Vec<i64> = touching.map(length).collect();
    let total = spans.iter().map(|span| overlap(span, range)).sum();

    Some(joined([
        durations.len() as i64,
        total,
        percentile(&durations, 50)?,
        percentile(&durations, 100)?,
    ]))
}

/// Writes ranks that join each collective `lead` before its end, with clocks that are off.
fn write_ranks(folder: &Folder, leads: &[Vec<i64>], clock_errors: &[i64]) {
    for (rank, &clock_error) in clock_errors.iter().enumerate() {
        let mut trace = Torch::of_rank(rank as i64);
        trace.clock_error = clock_error;

        for (position, of_collective) in leads.iter().enumerate() {
            let end = 1_000 * (position as i64 + 1);
            trace
                .launch(end - 200)
                .all_reduce(end - of_collective[rank]..end);
        }
        trace.write(folder, &format!("ranks/{rank}.json"));
    }
}

fn rank_row(leads: &[Vec<i64>], rank: usize) -> String {
    let [mut transfer, mut waiting, mut late_count, mut caused] = [0; 4];

    for of_collective in leads {
        let shortest = *of_collective.iter().min().unwrap();
        transfer += shortest;
        waiting += of_collective[rank] - shortest;

        let waits = of_collective.iter().map(|lead| lead - shortest);
        let mean_wait = waits.sum::<i64>() / (of_collective.len() as i64 - 1);
        if of_collective.iter().position(|&lead| lead == shortest) == Some(rank) && mean_wait > 0 {
            late_count += 1;
            caused += mean_wait;
        }
    }

    joined([rank as i64, transfer, waiting, late_count, caused])
}

fn write_steps(folder: &Folder, name: &str, durations: &[i64]) {
    let mut trace = Torch::new();
    let mut start = 10;

    for (position, duration) in durations.iter().enumerate() {
        trace.annotation(&format!("step {position}"), start..start + duration);
        trace
            .launch(start)
            .compute("gemm", start + 2..start + duration);
        start += duration;
    }
    trace.write(folder, name);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_work_of_ranges(program in random_program(), range in random_range()) {
        prop_assume!(!program.has_twin_operators());
        let folder = program.launches().written();

        let csv = folder.stdout(&format!("ranges --csv {}", within(&range)));

        let columns = "name cpu_ns kernel_count kernel_sum_ns any_thread_kernel_count \
            any_thread_kernel_sum_ns direct_gpu_ns";
        let rows = RANGE_NAMES.iter().filter_map(|name| program.range_row(name, &range));
        prop_assert_eq!(sorted_rows(&csv, columns), rows.collect::<Vec<_>>());
    }

    #[test]
    fn hidden_and_exposed_communication(program in random_program(), range in random_range()) {
        let summary = program.whole().written().summary(&within(&range));

        let communicating = range.filter(|&time| program.communicates(time));
        let exposed = communicating.clone().filter(|&time| !program.computes(time));
        let process = &summary["gpus"][0]["processes"][0];
        prop_assert_eq!(&process["communication_ns"], communicating.count());
        prop_assert_eq!(&process["exposed_communication_ns"], exposed.count());
    }

    #[test]
    fn the_times_and_budgets_of_steps(program in random_program()) {
        let rows = csv_rows(&program.whole().written().stdout("steps --csv a"));

        prop_assert_eq!(rows.len(), STEPS.len());
        for (row, step) in rows.iter().zip(program.steps_on_gpu()) {
            prop_assert_eq!(&row["start_ns"], &step.start.to_string());
            prop_assert_eq!(&row["end_ns"], &step.end.to_string());

            let mut budget = BTreeMap::<&str, i64>::new();
            for time in step {
                *budget.entry(program.part_of_budget(time)).or_default() += 1;
            }
            for (column, time) in budget {
                prop_assert_eq!(&row[column], &time.to_string(), "{} in {:?}", column, row);
            }
        }
    }

    #[test]
    fn the_tables_of_calls_and_copies(program in random_program(), range in random_range()) {
        let folder = program.whole().written();
        let columns = "count total_ns median_ns max_ns";

        let calls = folder.stdout(&format!("calls --csv {}", within(&range)));
        let calls = sorted_rows(&calls, &format!("name {columns}"));
        let waits = calls.iter().find_map(|row| row.strip_prefix("cudaStreamSynchronize "));
        let expected = operation_figures(&program.synchronizations, &range);
        prop_assert_eq!(waits, expected.as_deref());

        let mut hidden = 0;
        for copy in &program.copies {
            let inside = copy.clone().filter(|time| range.contains(time));
            hidden += inside.filter(|&at| program.computes(at) || program.communicates(at)).count();
        }
        let copies = folder.stdout(&format!("copies --csv {}", within(&range)));
        let copies = sorted_rows(&copies, &format!("{columns} hidden_ns"));
        let expected = operation_figures(&program.copies, &range);
        prop_assert_eq!(copies, Vec::from_iter(expected.map(|it| format!("{it} {hidden}"))));
    }

    #[test]
    fn the_cost_beside_another_stream(program in random_program()) {
        let folder = program.launches().written();

        let csv = folder.stdout("kernels a --neighbours --beside stream --csv");

        let columns = "name neighbour alone_count beside_count beside_median_ns";
        prop_assert_eq!(sorted_rows(&csv, columns), program.rows_beside_streams());
    }

    #[test]
    fn conditions_on_time_in_sql(
        program in random_program(),
        bounds in [0..END, 0..END],
        operators in prop::array::uniform2(prop::sample::select(&["<", "<=", "=", ">=", ">"][..])),
    ) {
        let holds = |side: usize, time: i64| match time.cmp(&bounds[side]) {
            std::cmp::Ordering::Less => operators[side].contains('<'),
            std::cmp::Ordering::Equal => operators[side].contains('='),
            std::cmp::Ordering::Greater => operators[side].contains('>'),
        };
        let sql = format!(
            "SELECT count(*), ifnull(sum(duration_ns), 0) FROM kernels \
             WHERE start_ns {} {} AND end_ns {} {}",
            operators[0], bounds[0], operators[1], bounds[1],
        );

        let rows = program.launches().written().query(&sql, "a");

        let is_chosen = |it: &Kernel| holds(0, it.span.start) && holds(1, it.span.end);
        prop_assert_eq!(rows, [joined(program.totals(&(0..END), is_chosen))]);
    }

    #[test]
    fn waiting_among_ranks_and_the_errors_of_their_clocks(
        leads in prop::collection::vec(prop::collection::vec(1..100_i64, 3), 3..8),
        errors in [3_000..9_000_i64, 3_000..9_000_i64],
    ) {
        let folder = Folder::new();
        write_ranks(&folder, &leads, &[0, errors[0], errors[1]]);

        let csv = folder.stdout("ranks --csv ranks");
        let columns = "rank transfer_ns waiting_ns late_count caused_waiting_ns";
        let expected: Vec<_> = (0..3).map(|rank| rank_row(&leads, rank)).collect();
        prop_assert_eq!(sorted_rows(&csv, columns), expected);

        let distinct_ends = "SELECT count(DISTINCT end_ns) FROM kernels";
        let aligned = folder.query(distinct_ends, "ranks --align-ranks");
        prop_assert_eq!(aligned, [leads.len().to_string()]);
    }

    #[test]
    fn the_overall_times_of_runs(
        runs in prop::array::uniform2(prop::collection::vec(10..90_i64, 30..40)),
    ) {
        let folder = Folder::new();
        let mut expected = Vec::new();
        for (name, durations) in ["before", "later"].into_iter().zip(&runs) {
            write_steps(&folder, name, durations);

            expected.push(format!("span {name} {}", durations.iter().sum::<i64>() - 2));
            expected.push(format!("step-median {name} {}", percentile(durations, 50).unwrap()));
            expected.push(format!("step-p99 {name} {}", percentile(durations, 99).unwrap()));
        }
        expected.sort();

        let csv = folder.stdout("compare before later --overall --csv");

        let mut rows = sorted_rows(&csv, "measure run time_ns");
        rows.retain(|row| !row.starts_with("time-per-kernel"));
        prop_assert_eq!(rows, expected);
    }
}
