//! Takes a report's batches through decoding and the checks into the capture.
//!
//! One group of batches is decoded in parallel while the group before it is added, so memory
//! follows the events that are kept, and not the size of the file.
//!
//! ```text
//! decode   [group 1] [group 2] [group 3]
//! add                [group 1] [group 2] [group 3]
//! ```

use rayon::prelude::*;

use super::batch::{self, BatchRecord, DecodedBatch};
use super::checks::SelfChecks;
use super::container::{Container, LocatedBlock, ReportFrames};
use super::failure::ReportFailure;
use super::fault::{LayoutFault, ReportFault, require};
use super::metric_columns::MetricColumns;
use crate::import::final_checks::check_limits;
use crate::import::nsys::capture::Capture;
use crate::import::profiler_warning::ProfilerWarning;
use crate::import::progress::FileProgress;

/// A group has about this many unpacked bytes for each thread.
const GROUP_BYTES_PER_THREAD: u64 = 1 << 20;

pub fn read(
    container: &mut Container,
    frames: &ReportFrames,
    capture: &mut Capture,
    checks: &mut SelfChecks,
    progress: &FileProgress,
) -> Result<(), ReportFailure> {
    let mut adder = BatchAdder {
        metrics: MetricColumns::new(&frames.counts, capture),
        capture,
        checks,
        event_count: 0,
        generic_event_count: 0,
    };

    let mut unread = &frames.batches[..];
    let mut decoded = Vec::new();
    while !unread.is_empty() || !decoded.is_empty() {
        progress.check_cancelled()?;
        progress.reach_fraction(1.0 - unread.len() as f64 / frames.batches.len() as f64);

        let (group, later) = unread.split_at(next_group_length(unread));
        unread = later;

        let (added, next_decoded) =
            rayon::join(|| adder.add_all(decoded), || decode_all(container, group));
        added?;
        check_limits(adder.capture.builder)?;
        decoded = next_decoded?;
    }

    let has_all = adder.event_count == frames.counts.events
        && adder.generic_event_count == frames.counts.generic_events;
    Ok(require(has_all, LayoutFault::WrongEventCount)?)
}

fn next_group_length(blocks: &[LocatedBlock]) -> usize {
    let wanted_bytes = GROUP_BYTES_PER_THREAD * rayon::current_num_threads() as u64;

    let mut bytes = 0;
    let mut length = 0;
    while length < blocks.len() && bytes < wanted_bytes {
        bytes += blocks[length].unpacked_size;
        length += 1;
    }
    length
}

fn decode_all(
    container: &mut Container,
    blocks: &[LocatedBlock],
) -> Result<Vec<DecodedBatch>, ReportFailure> {
    let mut packed = Vec::new();
    for block in blocks {
        packed.push(container.read_block(block)?);
    }

    let decoded: Result<_, ReportFault> = packed.par_iter().map(batch::decode).collect();
    Ok(decoded?)
}

/// Shows each record to the checks, and adds it to the capture.
struct BatchAdder<'a, 'capture, 'strings> {
    capture: &'a mut Capture<'capture>,
    checks: &'a mut SelfChecks<'strings>,
    metrics: MetricColumns,
    event_count: u64,
    generic_event_count: u64,
}

impl BatchAdder<'_, '_, '_> {
    fn add_all(&mut self, batches: Vec<DecodedBatch>) -> Result<(), ReportFault> {
        for batch in batches {
            self.event_count += batch.event_count as u64;
            self.generic_event_count += batch.generic_events.len() as u64;

            for record in &batch.records {
                self.checks.see(record)?;
                self.add(record);
            }
            for event in &batch.generic_events {
                self.metrics.add_samples(event, self.capture)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, record: &BatchRecord) {
        let capture = &mut *self.capture;
        match record {
            BatchRecord::GpuWork(placement, work) => capture.add_gpu_work(placement, work),
            BatchRecord::Call(call) => capture.add_cuda_call(call),
            BatchRecord::Nvtx(event) => capture.add_nvtx_event(event),
            BatchRecord::Switch(switch) => capture.add_context_switch(switch),
            BatchRecord::Process(process) => capture.add_listed_process(process),
            BatchRecord::Loss(loss) => capture.add_stated_loss(*loss),
            BatchRecord::UnknownActivity => {
                capture.builder.warn(ProfilerWarning::UnknownGpuActivity);
            }
            // Only the checks need it.
            BatchRecord::StatedCount { .. } => {}
        }
    }
}
