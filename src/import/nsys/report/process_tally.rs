//! The self-checks of one process: that it has as many CUDA events as the profiler counted, and
//! that each of its kernels follows a call that launched it.

use super::fault::{ContentFault, ReportFault, require};
use crate::model::{MILLISECOND, Ns, Span, search_from};

/// How long before its launch a kernel may seem to start, as GPU time is mapped only so well.
const CLOCK_SLACK: Ns = MILLISECOND;

#[derive(Default)]
pub struct ProcessTally {
    /// Of kernels, copies, memsets and calls.
    found_count: u64,
    /// Each count that the profiler gave.
    stated_counts: Vec<u64>,
    kernels: Vec<CorrelatedStart>,
    launches: Vec<CorrelatedStart>,
}

/// The order of the fields sorts by correlation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CorrelatedStart {
    correlation: u32,
    time: Ns,
}

impl CorrelatedStart {
    fn new(correlation: Option<i64>, span: Span) -> Self {
        Self {
            correlation: correlation.unwrap_or(0) as u32,
            time: span.start,
        }
    }
}

impl ProcessTally {
    #[inline]
    pub fn add_kernel(&mut self, correlation: Option<i64>, span: Span) {
        self.found_count += 1;

        // CUPTI writes zeros where it could not time a kernel. Those are left out with a warning.
        if span != Span::new(0, 0) {
            self.kernels.push(CorrelatedStart::new(correlation, span));
        }
    }

    #[inline]
    pub fn add_launch(&mut self, correlation: Option<i64>, span: Span) {
        self.found_count += 1;
        self.launches.push(CorrelatedStart::new(correlation, span));
    }

    /// Counts a copy, a memset, or a call that launches nothing.
    #[inline]
    pub fn add_other_event(&mut self) {
        self.found_count += 1;
    }

    pub fn add_stated_count(&mut self, count: u64) {
        self.stated_counts.push(count);
    }

    /// Whether it has CUDA events, and no count by the profiler to hold them against.
    pub fn is_uncounted(&self) -> bool {
        self.found_count > 0 && self.stated_counts.is_empty()
    }

    pub fn check(mut self, pid: u32) -> Result<(), ReportFault> {
        self.check_count(pid)?;
        self.check_launches()
    }

    /// No report has shown whether several counts are parts or running totals, so either will do.
    fn check_count(&self, pid: u32) -> Result<(), ReportFault> {
        let Some(&largest) = self.stated_counts.iter().max() else {
            return Ok(());
        };
        let stated_counts = self.stated_counts.iter().copied();
        let sum = stated_counts.fold(0, u64::saturating_add);

        let found = self.found_count;
        let fault = ContentFault::WrongCudaEventCount {
            pid,
            stated: sum,
            found,
        };
        require(found == sum || found == largest, fault)
    }

    /// Each kernel has a launch call, unless that came before a capture which began in mid-run.
    fn check_launches(&mut self) -> Result<(), ReportFault> {
        self.launches.sort_unstable();
        let Some(first_launch) = self.launches.first() else {
            return Ok(());
        };

        let mut has_launched_kernel = false;
        let mut position = 0;
        for kernel in &self.kernels {
            if kernel.correlation < first_launch.correlation {
                continue;
            }

            // Kernels come nearly in the order of their launches.
            let is_earlier = |it: usize| self.launches[it].correlation < kernel.correlation;
            position = search_from(position, self.launches.len(), is_earlier);

            let launch = self.launches.get(position);
            let launch = launch.filter(|launch| launch.correlation == kernel.correlation);
            let launch = launch.ok_or(ContentFault::KernelWithoutLaunch)?;
            let is_in_order = launch.time <= kernel.time.saturating_add(CLOCK_SLACK);
            require(is_in_order, ContentFault::KernelBeforeLaunch)?;
            has_launched_kernel = true;
        }

        // Without at least one pair, a misread id would excuse every kernel.
        require(
            has_launched_kernel || self.kernels.is_empty(),
            ContentFault::NoKernelLaunched,
        )
    }
}
