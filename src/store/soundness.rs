//! Checks that a decoded chunk is safe to use.
//!
//! A checksum shows only that a chunk is as it was written. The later layers index with its
//! numbers and compute with its times unchecked, so here every position must point at something,
//! and every time must be one that cannot overflow.

use super::block_figures::{BlockFigures, Series};
use super::chunk::{Chunk, StoredCounter, StoredTrack};
use crate::model::{
    Extract, Ns, Observed, OriginalProcess, ProcessInfo, Source, SourceGpuId, SourceProcessId,
    TIME_LIMIT, is_plausible,
};

/// A process's id is its position in a list, which a bad id must not be able to blow up.
const MOST_PROCESSES: usize = 1 << 21;

impl Chunk {
    pub(super) fn is_sound(&self) -> bool {
        let has_name = |position: u32| (position as usize) < self.names.len();

        self.has_plausible_times()
            && self.has_sound_facts()
            && self.overview.as_ref().is_none_or(are_sound)
            && self.fits_originals(&self.original_processes)
            && self.processes.keys().all(|id| id.index() < MOST_PROCESSES)
            && self
                .processes
                .values()
                .all(|process| self.fits_process(process))
            && self.types.iter().all(|stored| has_name(stored.name))
            && self.tracks.iter().all(|track| self.fits_track(track))
            && self
                .counters
                .iter()
                .all(|counter| self.fits_counter(counter))
    }

    /// Drops the lanes whose process or GPU the source lacks. The overview of a sound file has
    /// told it of all.
    pub(super) fn keep_only_known_to(&mut self, source: &Source) {
        let is_known = |gpu: Option<SourceGpuId>, process: Option<SourceProcessId>| {
            gpu.is_none_or(|id| id.index() < source.metadata.gpus.len())
                && process.is_none_or(|id| id.index() < source.processes.len())
        };

        self.tracks
            .retain(|track| is_known(track.key.gpu, track.key.process));
        self.counters
            .retain(|counter| is_known(Some(counter.info.gpu), counter.info.process));
    }

    /// The times of events and samples are left to the builder, which drops bad ones one by one.
    fn has_plausible_times(&self) -> bool {
        self.span.is_plausible()
            && self.saved.is_none_or(|saved| {
                saved.source_bounds.is_plausible() && is_plausible(saved.earlier_work_end)
            })
            && self
                .companions
                .iter()
                .all(|other| other.loss.span.is_plausible())
            && self
                .mps_records
                .iter()
                .all(|record| is_plausible(record.time))
    }

    fn has_sound_facts(&self) -> bool {
        let facts = &self.facts;

        is_small_offset(facts.metadata.resolution)
            && facts.metadata.utc_offset.is_none_or(is_small_offset)
            && facts.kept.is_none_or(|kept| kept.is_plausible())
            && facts.losses.iter().all(|loss| loss.span.is_plausible())
            && facts
                .extract
                .iter()
                .all(|extract| self.fits_extract(extract))
            && self.fits_observed(&facts.metadata.observed)
    }

    fn fits_observed(&self, observed: &Observed) -> bool {
        for server in observed.servers.values() {
            let has_gpus = server.gpus.iter().all(|&gpu| self.has_gpu(gpu));
            if !has_gpus || !server.lifetime.is_plausible() {
                return false;
            }
        }

        for partition in observed.partitions.values() {
            if !self.has_gpu(partition.gpu) || !partition.span.is_plausible() {
                return false;
            }
        }

        match &observed.remote_clock {
            Some(clock) => is_small_offset(clock.ahead) && is_small_offset(clock.error),
            None => true,
        }
    }

    fn fits_extract(&self, extract: &Extract) -> bool {
        extract.range.is_plausible() && self.fits_originals(&extract.processes)
    }

    fn fits_originals(&self, processes: &[OriginalProcess]) -> bool {
        let fits_original = |original: &OriginalProcess| {
            self.has_process(original.process)
                && self.has_gpu(original.gpu)
                && original.bounds.is_plausible()
                && original.earlier_work_end.is_none_or(is_plausible)
        };

        processes.iter().all(fits_original)
    }

    fn fits_process(&self, process: &ProcessInfo) -> bool {
        let Some(seen) = &process.seen else {
            return true;
        };

        seen.lifetime.is_plausible()
            && seen.incomplete.is_none_or(|span| span.is_plausible())
            && seen.gpus.iter().all(|&gpu| self.has_gpu(gpu))
    }

    fn fits_track(&self, track: &StoredTrack) -> bool {
        let has_type = |position: u32| (position as usize) < self.types.len();

        track.key.gpu.is_none_or(|gpu| self.has_gpu(gpu))
            && track.key.process.is_none_or(|id| self.has_process(id))
            && track.events.iter().all(|event| has_type(event.type_index))
    }

    fn fits_counter(&self, counter: &StoredCounter) -> bool {
        let info = &counter.info;
        self.has_gpu(info.gpu) && info.process.is_none_or(|id| self.has_process(id))
    }

    fn has_gpu(&self, gpu: SourceGpuId) -> bool {
        gpu.index() < self.facts.metadata.gpus.len()
    }

    fn has_process(&self, process: SourceProcessId) -> bool {
        self.processes.contains_key(&process)
    }
}

/// Far more than any writer puts in one.
const MOST_RECORDS_IN_BLOCK: u64 = 1 << 28;

fn are_sound(figures: &BlockFigures) -> bool {
    let is_sound = |series: &Series| {
        (series.step as u64).is_power_of_two()
            && (1..=TIME_LIMIT).contains(&series.step)
            && (-TIME_LIMIT..=TIME_LIMIT).contains(&series.start)
            && series.span().end <= 2 * TIME_LIMIT
            && series.times.iter().all(|&time| time <= series.step)
    };
    let mut track_bounds = figures.track_bounds.iter().flatten();

    figures.span.is_plausible()
        && figures.record_count <= MOST_RECORDS_IN_BLOCK
        && figures.series.iter().all(is_sound)
        && figures.chunks.iter().all(|chunk| chunk.time.is_plausible())
        && track_bounds.all(|bounds| bounds.is_plausible())
}

/// Whether it can be added to any plausible time without overflow.
fn is_small_offset(offset: Ns) -> bool {
    (-TIME_LIMIT / 2..TIME_LIMIT / 2).contains(&offset)
}
