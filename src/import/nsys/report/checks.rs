//! Whether what was decoded can be true.
//!
//! A report has no checksum and no published layout. So damage, or a version that has moved a field, shows only as
//! records that contradict each other or the rules of CUDA. Each check here holds for every verified version. They
//! guard counts, durations and placement well and launch shapes partly. They cannot see a small change to one time,
//! nor a fault in ranges, metrics or context switches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::Record;
use super::failure::Failure;
use super::messages::{CaptureFrame, TargetFrame};
use crate::import::nsys::cpu_events::BACKTRACE_CLASS;
use crate::import::nsys::records::{
    Call, GlobalId, GpuWork, Kernel, Placement, StringId, Strings, Times,
};
use crate::model::{MILLISECOND, Ns, SECOND, Span};
use crate::text::count;

/// GPU time is mapped to the host's only so well.
const LATEST_LAUNCH: Ns = MILLISECOND;

const MOST_BLOCK_THREADS: u64 = 1_024;
const MOST_BLOCK_Z: u32 = 64;
const MOST_GRID_Y_AND_Z: u32 = 65_535;
const MOST_REGISTERS: u32 = 255;

pub struct Checks<'a> {
    strings: &'a Strings,
    /// With the empty ones, which `strings` leaves out.
    string_count: u64,
    /// The capture, with a second to spare at each end.
    possible_time: Span,
    contexts: FxHashSet<ContextKey>,
    processes: FxHashMap<GlobalId, ProcessTally>,
    /// Whether each name of a call is that of a launch.
    is_launch: FxHashMap<Option<StringId>, bool>,
    kernels_by_names: FxHashMap<[Option<StringId>; 2], u64>,
    environments: Vec<StringId>,
}

#[derive(PartialEq, Eq, Hash)]
struct ContextKey {
    pid: Option<u32>,
    id: Option<i64>,
    ordinal: Option<u32>,
}

#[derive(Default)]
struct ProcessTally {
    found: u64,
    /// Each count that the profiler gave.
    stated: Vec<u64>,
    kernels: Vec<Start>,
    launches: Vec<Start>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    correlation: u32,
    time: Ns,
}

#[inline]
fn check(holds: bool, fault: &str) -> Result<(), Failure> {
    if holds {
        Ok(())
    } else {
        Err(Failure::Contents(fault.to_owned()))
    }
}

impl<'a> Checks<'a> {
    pub fn new(
        strings: &'a Strings,
        string_count: u64,
        capture: &CaptureFrame,
        target: &TargetFrame,
    ) -> Self {
        let mut contexts = FxHashSet::default();
        for context in &target.contexts {
            contexts.insert(ContextKey {
                pid: context.pid,
                id: context.id,
                ordinal: context.ordinal,
            });
        }

        Self {
            strings,
            string_count,
            possible_time: Span::new(0, capture.end.saturating_sub(capture.start)).padded(SECOND),
            contexts,
            processes: FxHashMap::default(),
            is_launch: FxHashMap::default(),
            kernels_by_names: FxHashMap::default(),
            environments: Vec::new(),
        }
    }

    #[inline]
    pub fn see(&mut self, record: &Record) -> Result<(), Failure> {
        match record {
            Record::GpuWork(placement, work) => self.see_gpu_work(placement, work)?,
            Record::Call(call) if call.class != Some(BACKTRACE_CLASS) => self.see_call(call)?,
            Record::Process(process) => self.environments.extend(process.environment),
            Record::StatedCount { process, count } => self
                .processes
                .entry(*process)
                .or_default()
                .stated
                .push(*count),
            _ => {}
        }
        Ok(())
    }

    fn see_gpu_work(&mut self, placement: &Placement, work: &GpuWork) -> Result<(), Failure> {
        let span = span_of(placement.times)?;
        let is_in_capture =
            self.possible_time.contains(span.start) && self.possible_time.contains(span.end);
        check(is_in_capture, "GPU work lies outside the capture")?;

        let process = placement.process.filter(|process| process.thread() == 0);
        let process =
            process.ok_or_else(|| Failure::Contents("GPU work names no process".into()))?;

        let tally = self.processes.entry(process).or_default();
        if !matches!(work, GpuWork::Graph { .. }) {
            tally.found += 1;
        }

        if let GpuWork::Kernel(kernel) = work {
            // CUPTI writes zeros where it could not time a kernel. Those are left out with a warning.
            if span != Span::new(0, 0) {
                tally.kernels.push(Start {
                    correlation: placement.correlation.unwrap_or(0) as u32,
                    time: span.start,
                });
            }
            *self
                .kernels_by_names
                .entry([kernel.name, kernel.short_name])
                .or_default() += 1;

            let context = ContextKey {
                pid: Some(process.pid()),
                id: placement.context,
                ordinal: placement.ordinal,
            };
            check(
                self.contexts.contains(&context),
                "a kernel ran in a context that is not listed",
            )?;
            check(
                has_possible_shape(kernel),
                "a kernel has a launch shape that CUDA does not allow",
            )?;
        }
        Ok(())
    }

    fn see_call(&mut self, call: &Call) -> Result<(), Failure> {
        let span = span_of(call.times)?;

        let is_launch = match self.is_launch.get(&call.name) {
            Some(&known) => known,
            None => {
                let name = self.text(call.name);
                check(
                    name.starts_with("cu"),
                    "a CUDA call has the name of something else",
                )?;
                *self
                    .is_launch
                    .entry(call.name)
                    .or_insert(name.contains("aunch"))
            }
        };

        let tally = self
            .processes
            .entry(call.thread.unwrap_or(GlobalId(0)).process())
            .or_default();
        tally.found += 1;
        if is_launch {
            tally.launches.push(Start {
                correlation: call.correlation.unwrap_or(0) as u32,
                time: span.start,
            });
        }
        Ok(())
    }

    /// Whether some process has CUDA events, and no count by the profiler to hold them against.
    pub fn has_uncounted_process(&self) -> bool {
        self.processes
            .values()
            .any(|tally| tally.found > 0 && tally.stated.is_empty())
    }

    /// The checks that need every record.
    pub fn finish(self, is_event_name: impl Fn(StringId) -> bool) -> Result<(), Failure> {
        self.check_kernel_names()?;
        for &environment in &self.environments {
            let has_variables = self.text(Some(environment)).contains('=');
            check(
                !(has_variables && is_event_name(environment)),
                "an event has an environment for its name",
            )?;
        }

        let mut processes: Vec<_> = self.processes.into_iter().collect();
        processes.sort_by_key(|(process, _)| *process);
        for (process, tally) in processes {
            check_count(process, &tally)?;
            check_launches(&tally.kernels, tally.launches)?;
        }
        Ok(())
    }

    fn check_kernel_names(&self) -> Result<(), Failure> {
        let mut agreeing = 0;
        for (&[name, short_name], &kernels) in &self.kernels_by_names {
            check(
                name.is_some_and(|id| (id as u64) < self.string_count),
                "a kernel's name is none of its strings",
            )?;
            let name = self.text(name);

            // OpenMP offloading shortens some names with dots.
            let short_name = self.text(short_name);
            if name.contains(short_name.split('.').next().unwrap_or(short_name)) {
                agreeing += kernels;
            }
        }

        let all: u64 = self.kernels_by_names.values().sum();
        check(
            2 * agreeing >= all,
            "the kernels' short names do not fit their full names",
        )
    }

    fn text(&self, id: Option<StringId>) -> &'a str {
        id.and_then(|id| self.strings.get(&id))
            .map_or("", String::as_str)
    }
}

#[inline]
fn span_of(times: Times) -> Result<Span, Failure> {
    match (times.start, times.end) {
        (Some(start), Some(end)) if start <= end => Ok(Span::new(start, end)),
        _ => Err(Failure::Contents(
            "an event has no time, or ends before it starts".into(),
        )),
    }
}

fn has_possible_shape(kernel: &Kernel) -> bool {
    let Some(shape) = kernel.shape() else {
        return false;
    };
    let [_, grid_y, grid_z] = shape.grid;

    shape.blocks() >= 1
        && grid_y.max(grid_z) <= MOST_GRID_Y_AND_Z
        && (1..=MOST_BLOCK_THREADS).contains(&shape.threads())
        && shape.block[2] <= MOST_BLOCK_Z
        && shape
            .registers
            .is_none_or(|registers| registers <= MOST_REGISTERS)
}

/// No report has shown whether several counts of one process are parts or running totals, so either will do.
fn check_count(process: GlobalId, tally: &ProcessTally) -> Result<(), Failure> {
    let Some(&largest) = tally.stated.iter().max() else {
        return Ok(());
    };
    let sum = tally.stated.iter().copied().fold(0, u64::saturating_add);
    if tally.found == sum || tally.found == largest {
        return Ok(());
    }

    Err(Failure::Contents(format!(
        "the profiler counted {} CUDA events of pid {}, and {} were found",
        count(sum),
        process.pid(),
        count(tally.found)
    )))
}

/// Each kernel has a launch call, unless that came before a capture which began in mid-run. A process with both
/// kernels and launch calls must have at least one pair, or else a misread id would excuse every kernel.
fn check_launches(kernels: &[Start], mut launches: Vec<Start>) -> Result<(), Failure> {
    launches.sort_unstable();
    let Some(first_launch) = launches.first() else {
        return Ok(());
    };

    let mut has_launched_kernel = false;
    for kernel in kernels
        .iter()
        .filter(|kernel| kernel.correlation >= first_launch.correlation)
    {
        let index = launches.partition_point(|launch| launch.correlation < kernel.correlation);
        let launch = launches
            .get(index)
            .filter(|launch| launch.correlation == kernel.correlation);
        let launch =
            launch.ok_or_else(|| Failure::Contents("a kernel has no launch call".into()))?;

        check(
            launch.time <= kernel.time.saturating_add(LATEST_LAUNCH),
            "a kernel starts before its launch call",
        )?;
        has_launched_kernel = true;
    }
    check(
        has_launched_kernel || kernels.is_empty(),
        "no kernel has a launch call",
    )
}
