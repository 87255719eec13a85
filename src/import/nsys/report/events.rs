//! Takes a report's batches through decoding and the checks into the capture.
//!
//! A few batches are decoded in parallel while those before them are added, so memory follows the events that are
//! kept, and not the file.

use rayon::prelude::*;

use super::batch::{self, DecodedBatch, Record};
use super::checks::Checks;
use super::container::{Block, Container, Frames};
use super::failure::{Failure, require};
use super::metrics::MetricColumns;
use crate::import::finish::check_limits;
use crate::import::nsys::capture::Capture;
use crate::import::progress::Share;
use crate::model::WarningKind;

/// About this many unpacked bytes are decoded at a time for each thread.
const BYTES_PER_THREAD: u64 = 1 << 20;

pub fn read(
    container: &mut Container,
    frames: &Frames,
    capture: &mut Capture,
    checks: &mut Checks,
    share: &Share,
) -> Result<(), Failure> {
    let metrics = MetricColumns::new(&frames.counts, capture);
    let mut adder = Adder {
        capture,
        checks,
        metrics,
        event_count: 0,
        generic_event_count: 0,
    };

    let mut decoded = Vec::new();
    let mut rest = &frames.batches[..];
    while !rest.is_empty() || !decoded.is_empty() {
        share.check()?;
        share.reach_fraction(1.0 - rest.len() as f64 / frames.batches.len() as f64);

        let group = take_group(&mut rest);
        let (added, next) = rayon::join(|| adder.add_all(decoded), || decode_all(container, group));
        added?;
        check_limits(adder.capture.builder)?;
        decoded = next?;
    }

    let is_whole = adder.event_count == frames.counts.events
        && adder.generic_event_count == frames.counts.generic_events;
    require(is_whole, "it does not hold as many events as it says")
}

fn take_group<'a>(rest: &mut &'a [Block]) -> &'a [Block] {
    let wanted = BYTES_PER_THREAD * rayon::current_num_threads() as u64;
    let mut bytes = 0;
    let mut length = 0;
    while length < rest.len() && bytes < wanted {
        bytes += rest[length].unpacked_size;
        length += 1;
    }

    let (group, later) = rest.split_at(length);
    *rest = later;
    group
}

fn decode_all(container: &mut Container, blocks: &[Block]) -> Result<Vec<DecodedBatch>, Failure> {
    let mut stored = Vec::new();
    for block in blocks {
        stored.push((container.read(block.bytes.clone())?, block.unpacked_size));
    }
    stored
        .par_iter()
        .map(|(bytes, unpacked_size)| batch::decode(bytes, *unpacked_size))
        .collect()
}

struct Adder<'a, 'c, 's> {
    capture: &'a mut Capture<'c>,
    checks: &'a mut Checks<'s>,
    metrics: MetricColumns,
    event_count: u64,
    generic_event_count: u64,
}

impl Adder<'_, '_, '_> {
    fn add_all(&mut self, batches: Vec<DecodedBatch>) -> Result<(), Failure> {
        for batch in batches {
            self.event_count += batch.event_count as u64;
            self.generic_event_count += batch.generic_events.len() as u64;

            for record in batch.records {
                self.checks.see(&record)?;
                self.add(record);
            }
            for event in &batch.generic_events {
                self.metrics.add_samples(event, self.capture)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, record: Record) {
        let capture = &mut *self.capture;
        match record {
            Record::GpuWork(placement, work) => capture.add_gpu_work(&placement, &work),
            Record::Call(call) => capture.add_call(&call),
            Record::Nvtx(event) => capture.add_nvtx_event(&event),
            Record::Switch(switch) => capture.add_switch(&switch),
            Record::Process(process) => capture.add_listed_process(process),
            Record::StatedCount { .. } => {}
            Record::UnknownActivity => capture.builder.warn_in_words(WarningKind::NotDrawn, || {
                "GPU activity of an unknown kind is left out. If it is work, the time busy is too low".into()
            }),
        }
    }
}
