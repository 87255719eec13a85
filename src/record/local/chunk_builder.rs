//! The chunk that is being filled, and what every chunk repeats: the recording's GPUs, warnings
//! and losses.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::clock::RecordingClock;
use super::gpu_table::GpuTable;
use super::series::{SampledSeries, SeriesSample};
use crate::model::{
    Clock, CounterId, CounterInfo, Loss, LossScope, Ns, Observed, RECORDING_FORMAT, SECOND,
    SourceGpuId, SourceMetadata, SourceProcessId, Span, WarningCause,
};
use crate::record::host::host_name;
use crate::record::labels::SampledDevice;
use crate::record::plan::RecordingPlan;
use crate::record::reasons::SeriesOff;
use crate::record::warnings::RecordWarning;
use crate::store::{Chunk, Draft, Facts};

/// Every chunk repeats the losses. Past this many, a process's last loss grows to cover its next.
const MOST_SEPARATE_LOSSES: usize = 256;
/// Past this many, the losses of further processes are one, which is put down to all.
const MOST_LOSSES: usize = 1_024;

pub struct ChunkBuilder {
    pub clock: RecordingClock,
    pub gpus: GpuTable,
    /// The events, samples and processes since the last cut.
    pub draft: Draft,
    /// Its list of GPUs stays empty, and is filled from `gpus` in each chunk.
    facts: Facts,
    counters: FxHashMap<OpenCounterKey, OpenCounter>,
    /// Includes the counters that have been forgotten, so that no id is used twice.
    counter_count: usize,
    chunk_start: Ns,
    /// The words of each new cause, until they are passed on to the user.
    untold_warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct OpenCounterKey {
    gpu: SourceGpuId,
    process: Option<SourceProcessId>,
    series: SampledSeries,
}

struct OpenCounter {
    id: CounterId,
    info: CounterInfo,
}

impl ChunkBuilder {
    pub fn new(clock: RecordingClock, plan: &RecordingPlan) -> Self {
        Self {
            clock,
            gpus: GpuTable::default(),
            draft: Draft::default(),
            facts: first_facts(clock, plan),
            counters: FxHashMap::default(),
            counter_count: 0,
            chunk_start: 0,
            untold_warnings: Vec::new(),
        }
    }

    /// Ends the chunk that is being filled, and begins the next.
    pub fn cut(&mut self) -> Chunk {
        let now = self.clock.now();

        let mut chunk = std::mem::take(&mut self.draft).finish();
        chunk.facts = self.facts.clone();
        chunk.facts.metadata.gpus = self.gpus.all().to_vec();
        chunk.span = Span::new(self.chunk_start, now);

        self.chunk_start = now;
        chunk
    }

    pub fn observed_mut(&mut self) -> &mut Observed {
        &mut self.facts.metadata.observed
    }

    /// The GPU for events whose device CUPTI never described.
    pub fn unknown_gpu(&mut self) -> SourceGpuId {
        if let Some(sole) = self.gpus.sole() {
            return sole;
        }

        self.warn_once(RecordWarning::EventsOnUnknownGpu);
        self.gpus.undescribed()
    }

    pub fn add_device_samples(&mut self, device: SampledDevice, samples: &[SeriesSample]) {
        let Some(gpu) = self.gpus.id_of(device) else {
            return;
        };
        for &sample in samples {
            self.add_sample(gpu, None, sample);
        }
    }

    pub fn add_sample(
        &mut self,
        gpu: SourceGpuId,
        process: Option<SourceProcessId>,
        sample: SeriesSample,
    ) {
        let series = sample.series;
        let key = OpenCounterKey {
            gpu,
            process,
            series,
        };
        let counter = match self.counters.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            // A counter begins with its first value, and not with a gap.
            Entry::Vacant(_) if sample.value.is_nan() => return,
            Entry::Vacant(vacant) => {
                let id = CounterId::new(self.counter_count);
                self.counter_count += 1;

                let info = CounterInfo {
                    gpu,
                    process,
                    kind: series.kind,
                    name: series.name.into(),
                    unit: series.unit.into(),
                };
                vacant.insert(OpenCounter { id, info })
            }
        };

        // How long a value holds depends on the next sample, which has yet to be taken.
        let has_holds = false;
        let moment = Span::new(sample.time, sample.time);
        self.draft
            .add_sample(counter.id, &counter.info, has_holds, (moment, sample.value));
    }

    pub fn forget_counters_of(&mut self, process: SourceProcessId) {
        self.counters.retain(|key, _| key.process != Some(process));
    }

    pub fn note_series_off(&mut self, series: SeriesOff) {
        self.facts
            .metadata
            .observed
            .series_off
            .insert(series.to_string());
    }

    /// Notes that records of `process` from some time within `span` were dropped.
    pub fn note_dropped(&mut self, process: SourceProcessId, span: Span) {
        let losses = &mut self.facts.losses;
        let mut scope = LossScope::Process(process);
        if losses.len() >= MOST_LOSSES && losses.iter().all(|loss| loss.scope != scope) {
            scope = LossScope::Everything;
        }
        let has_many = losses.len() >= MOST_SEPARATE_LOSSES;

        match losses.iter_mut().rfind(|loss| loss.scope == scope) {
            Some(last) if has_many || last.span.meets(span) => last.span = last.span.hull(span),
            _ => losses.push(Loss { span, scope }),
        }
    }

    pub fn warn(&mut self, warning: RecordWarning) {
        self.warn_many(warning, 1);
    }

    /// Warnings are told apart by their words, so that each program and each query has its own.
    pub fn warn_many(&mut self, warning: RecordWarning, count: u64) {
        if count == 0 {
            return;
        }

        let words = warning.to_string();
        let warnings = &mut self.facts.warnings;
        let is_new = warnings.add_by_wording(warning.kind(), count, words.clone());
        if is_new {
            self.untold_warnings.push(words);
        }
    }

    /// Warns only if there is no warning of the same kind yet.
    pub fn warn_once(&mut self, warning: RecordWarning) {
        if !self.facts.warnings.has(warning.kind()) {
            self.warn(warning);
        }
    }

    pub fn warn_of_silent_gpus(&mut self, patience: Ns) {
        for device in self.gpus.take_newly_silent(self.clock.now(), patience) {
            self.warn(RecordWarning::GpuSilent {
                index: device.index,
                patience,
            });
        }
    }

    pub fn take_untold_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.untold_warnings)
    }
}

/// What is known of a recording as it starts.
fn first_facts(clock: RecordingClock, plan: &RecordingPlan) -> Facts {
    let mut observed = Observed::default();
    if plan.has_command() {
        let words = plan.command.iter().map(|word| word.to_string_lossy());
        observed.command = Some(shell_words::join(words));
    }

    let utc_offset_seconds = jiff::ZonedDateTime::now().offset().seconds();
    Facts {
        metadata: SourceMetadata {
            format: RECORDING_FORMAT.into(),
            host: Some(host_name()),
            clock: Clock::Utc {
                anchor: clock.wall_at_start,
            },
            resolution: 1,
            counts_from_start: true,
            utc_offset: Some(Ns::from(utc_offset_seconds) * SECOND),
            observed,
            ..SourceMetadata::default()
        },
        ..Facts::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn losses_stay_few_and_cover_all_however_many_processes_drop_records() {
        let mut builder = ChunkBuilder::new(RecordingClock::start(), &RecordingPlan::default());
        for number in 0..5_000 {
            let start = 10 * number as Ns;
            builder.note_dropped(SourceProcessId::new(number), Span::new(start, start + 1));
        }

        let losses = builder.cut().facts.losses;
        assert_eq!(losses.len(), MOST_LOSSES + 1);
        assert_eq!(losses[MOST_LOSSES].span, Span::new(10_240, 49_991));
        assert_eq!(losses[MOST_LOSSES].scope, LossScope::Everything);
    }
}
