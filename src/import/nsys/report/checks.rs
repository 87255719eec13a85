//! Checks whether what was decoded can be true.
//!
//! A report has no checksum and no published layout. So damage, or a version that has moved a
//! field, shows only as records that contradict each other or the rules of CUDA. Each check here
//! holds for every verified version. They guard counts, durations and placement well, and launch
//! shapes partly. They cannot see a small change to one time, nor a fault in ranges, metrics or
//! context switches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::BatchRecord;
use super::fault::{ContentFault, ReportFault, require};
use super::messages::{CaptureFrame, TargetFrame};
use super::process_tally::ProcessTally;
use crate::import::nsys::event_names::EventNames;
use crate::import::nsys::records::{
    CudaCall, GlobalId, GpuWork, KernelRecord, RecordTimes, StringId, StringTable, WorkPlacement,
};
use crate::model::{SECOND, Span};

// CUDA's limits on a launch.
const MOST_BLOCK_THREADS: u64 = 1_024;
const MOST_BLOCK_Z: u32 = 64;
const MOST_GRID_Y_AND_Z: u32 = 65_535;
const MOST_REGISTERS: u32 = 255;

pub struct SelfChecks<'a> {
    strings: &'a StringTable,
    /// With the empty ones, which `strings` leaves out.
    string_count: u64,
    /// The capture, with a second to spare at each end.
    possible_span: Span,
    listed_contexts: FxHashSet<ContextOnGpu>,
    tallies: FxHashMap<GlobalId, ProcessTally>,
    is_launch_by_call_name: FxHashMap<Option<StringId>, bool>,
    kernel_count_by_names: FxHashMap<KernelNameIds, u64>,
    environments: Vec<StringId>,
}

#[derive(PartialEq, Eq, Hash)]
struct ContextOnGpu {
    pid: Option<u32>,
    id: Option<i64>,
    ordinal: Option<u32>,
}

#[derive(PartialEq, Eq, Hash)]
struct KernelNameIds {
    full: Option<StringId>,
    short: Option<StringId>,
}

impl<'a> SelfChecks<'a> {
    pub fn new(
        strings: &'a StringTable,
        string_count: u64,
        capture: &CaptureFrame,
        target: &TargetFrame,
    ) -> Self {
        let mut listed_contexts = FxHashSet::default();
        for context in &target.contexts {
            listed_contexts.insert(ContextOnGpu {
                pid: context.pid,
                id: context.id,
                ordinal: context.ordinal,
            });
        }

        let duration = capture.end.saturating_sub(capture.start);
        Self {
            strings,
            string_count,
            possible_span: Span::new(0, duration).padded(SECOND),
            listed_contexts,
            tallies: FxHashMap::default(),
            is_launch_by_call_name: FxHashMap::default(),
            kernel_count_by_names: FxHashMap::default(),
            environments: Vec::new(),
        }
    }

    /// Checks one record, and notes what the last checks need of it.
    #[inline]
    pub fn see(&mut self, record: &BatchRecord) -> Result<(), ReportFault> {
        match record {
            BatchRecord::GpuWork(placement, work) => self.see_gpu_work(placement, work)?,
            BatchRecord::Call(call) if !call.is_backtrace() => self.see_call(call)?,
            BatchRecord::Process(process) => {
                if let Some(environment) = process.environment {
                    self.environments.push(environment);
                }
            }
            BatchRecord::StatedCount { process, count } => {
                self.tally_of(*process).add_stated_count(*count);
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether some process has CUDA events, and no count by the profiler to hold them against.
    pub fn has_uncounted_process(&self) -> bool {
        self.tallies.values().any(ProcessTally::is_uncounted)
    }

    /// Makes the checks that need every record.
    pub fn finish(self, event_names: &EventNames) -> Result<(), ReportFault> {
        self.check_kernel_names()?;

        for &environment in &self.environments {
            let has_variables = self.string(Some(environment)).contains('=');
            if has_variables && event_names.contains(environment) {
                return Err(ContentFault::EnvironmentAsName.into());
            }
        }

        // In order, so that a report always shows the same fault.
        let mut tallies: Vec<_> = self.tallies.into_iter().collect();
        tallies.sort_by_key(|(process, _)| *process);
        for (process, tally) in tallies {
            tally.check(process.pid())?;
        }
        Ok(())
    }

    fn see_gpu_work(
        &mut self,
        placement: &WorkPlacement,
        work: &GpuWork,
    ) -> Result<(), ReportFault> {
        let span = span_of(placement.times)?;
        let is_in_capture =
            self.possible_span.contains(span.start) && self.possible_span.contains(span.end);
        require(is_in_capture, ContentFault::WorkOutsideCapture)?;

        let process = match placement.process {
            Some(process) if process.thread() == 0 => process,
            _ => return Err(ContentFault::WorkWithoutProcess.into()),
        };

        let tally = self.tally_of(process);
        match work {
            GpuWork::Kernel(kernel) => {
                tally.add_kernel(placement.correlation, span);
                self.see_kernel(placement, kernel)?;
            }
            GpuWork::Copy { .. } | GpuWork::Memset { .. } => tally.add_other_event(),
            // The profiler's count leaves out whole graphs.
            GpuWork::Graph { .. } => {}
        }
        Ok(())
    }

    fn see_kernel(
        &mut self,
        placement: &WorkPlacement,
        kernel: &KernelRecord,
    ) -> Result<(), ReportFault> {
        let names = KernelNameIds {
            full: kernel.name,
            short: kernel.short_name,
        };
        *self.kernel_count_by_names.entry(names).or_default() += 1;

        let context = ContextOnGpu {
            pid: placement.process.map(GlobalId::pid),
            id: placement.context,
            ordinal: placement.ordinal,
        };
        require(
            self.listed_contexts.contains(&context),
            ContentFault::UnlistedContext,
        )?;
        require(
            has_possible_shape(kernel),
            ContentFault::ImpossibleLaunchShape,
        )
    }

    fn see_call(&mut self, call: &CudaCall) -> Result<(), ReportFault> {
        let span = span_of(call.times)?;
        let is_launch = self.is_launch(call.name)?;

        let tally = self.tally_of(call.thread.unwrap_or(GlobalId(0)).process());
        if is_launch {
            tally.add_launch(call.correlation, span);
        } else {
            tally.add_other_event();
        }
        Ok(())
    }

    /// Whether a call of that name launches kernels. Fails if it is not the name of a CUDA call.
    fn is_launch(&mut self, name_id: Option<StringId>) -> Result<bool, ReportFault> {
        if let Some(&is_launch) = self.is_launch_by_call_name.get(&name_id) {
            return Ok(is_launch);
        }

        let name = self.string(name_id);
        require(name.starts_with("cu"), ContentFault::MisnamedCall)?;

        // This finds both "Launch" and "launch".
        let is_launch = name.contains("aunch");
        self.is_launch_by_call_name.insert(name_id, is_launch);
        Ok(is_launch)
    }

    /// Each name must be a string, and for at least half of the kernels contain the short name.
    fn check_kernel_names(&self) -> Result<(), ReportFault> {
        let mut all_kernels = 0;
        let mut fitting_kernels = 0;
        for (names, &kernel_count) in &self.kernel_count_by_names {
            let is_a_string = names.full.is_some_and(|id| (id as u64) < self.string_count);
            require(is_a_string, ContentFault::KernelNameNotAString)?;

            // OpenMP offloading shortens some names with dots.
            let short_name = self.string(names.short);
            let before_dots = short_name.split('.').next().unwrap_or(short_name);

            all_kernels += kernel_count;
            if self.string(names.full).contains(before_dots) {
                fitting_kernels += kernel_count;
            }
        }

        require(
            2 * fitting_kernels >= all_kernels,
            ContentFault::ShortNamesDoNotFit,
        )
    }

    #[inline]
    fn tally_of(&mut self, process: GlobalId) -> &mut ProcessTally {
        self.tallies.entry(process).or_default()
    }

    fn string(&self, id: Option<StringId>) -> &'a str {
        id.and_then(|id| self.strings.get(id)).unwrap_or_default()
    }
}

#[inline]
fn span_of(times: RecordTimes) -> Result<Span, ContentFault> {
    match (times.start, times.end) {
        (Some(start), Some(end)) if start <= end => Ok(Span::new(start, end)),
        _ => Err(ContentFault::UntimedEvent),
    }
}

fn has_possible_shape(kernel: &KernelRecord) -> bool {
    let Some(shape) = kernel.launch.shape() else {
        return false;
    };
    let [_, grid_y, grid_z] = shape.grid;
    let [_, _, block_z] = shape.block;

    shape.blocks() >= 1
        && grid_y.max(grid_z) <= MOST_GRID_Y_AND_Z
        && (1..=MOST_BLOCK_THREADS).contains(&shape.threads())
        && block_z <= MOST_BLOCK_Z
        && shape.registers.unwrap_or(0) <= MOST_REGISTERS
}
