//! The chunk being filled, and what holds for the whole recording: its GPUs, counters and warnings.

use rustc_hash::FxHashMap;

use super::epoch::Epoch;
use super::report::{Reading, Series, Slot};
use crate::model::{
    Clock, CounterInfo, GpuInfo, Loss, LossScope, Ns, Observed, RECORDING_FORMAT, SECOND, Span,
    WarningKind,
};
use crate::model::{CounterId, SourceGpuId, SourceProcessId};
use crate::record::Plan;
use crate::record::host::host_name;
use crate::store::{Chunk, Draft, Facts};
use crate::text::duration;

/// Every chunk repeats the losses. Past this many, a process's last one grows to take in its next.
const MOST_SEPARATE_LOSSES: usize = 256;

struct Sampled {
    gpu: SourceGpuId,
    heard_at: Option<Ns>,
    is_silent: bool,
}

pub struct Ledger {
    pub epoch: Epoch,
    pub facts: Facts,
    pub draft: Draft,
    slots: FxHashMap<Slot, Sampled>,
    counters: FxHashMap<(SourceGpuId, Option<SourceProcessId>, Series), (CounterId, CounterInfo)>,
    counter_count: usize,
    chunk_start: Ns,
    /// The first of each cause, not yet passed on.
    pub untold_warnings: Vec<String>,
}

impl Ledger {
    pub fn new(epoch: Epoch, plan: &Plan) -> Self {
        let words = plan.command.iter().map(|word| word.to_string_lossy());
        let facts = Facts {
            format: RECORDING_FORMAT.into(),
            host: Some(host_name()),
            clock: Clock::Utc { anchor: epoch.wall },
            resolution: 1,
            counts_from_start: true,
            utc_offset: Some(Ns::from(jiff::ZonedDateTime::now().offset().seconds()) * SECOND),
            observed: Observed {
                command: (words.len() > 0).then(|| shell_words::join(words)),
                ..Observed::default()
            },
            ..Facts::default()
        };
        Self {
            epoch,
            facts,
            draft: Draft::default(),
            slots: FxHashMap::default(),
            counters: FxHashMap::default(),
            counter_count: 0,
            chunk_start: 0,
            untold_warnings: Vec::new(),
        }
    }

    pub fn warn(&mut self, kind: WarningKind, count: u64, message: impl FnOnce() -> String) {
        if count == 0 {
            return;
        }

        let message = message();
        if self
            .facts
            .warnings
            .add_by_wording(kind, count, message.clone())
        {
            self.untold_warnings.push(message);
        }
    }

    pub fn warn_once(&mut self, kind: WarningKind, message: impl FnOnce() -> String) {
        self.warn(kind, (!self.facts.warnings.has(kind)).into(), message);
    }

    /// Records of that process from some time in `span` were dropped.
    pub fn note_dropped(&mut self, process: SourceProcessId, span: Span) {
        let scope = LossScope::Process(process);
        let has_many = self.facts.losses.len() >= MOST_SEPARATE_LOSSES;

        match self
            .facts
            .losses
            .iter_mut()
            .rfind(|loss| loss.scope == scope)
        {
            Some(last) if has_many || last.span.meets(span) => last.span = last.span.hull(span),
            _ => self.facts.losses.push(Loss { span, scope }),
        }
    }

    pub fn turn_off(&mut self, series_and_reason: String) {
        self.facts.observed.series_off.insert(series_and_reason);
    }

    pub fn describe(&mut self, slot: Slot, info: GpuInfo) {
        let known = self
            .slots
            .get(&slot)
            .map(|sampled| sampled.gpu)
            .or_else(|| self.with_uuid(&info));
        let gpu = self.complete(known, info);
        self.slots.entry(slot).or_insert(Sampled {
            gpu,
            heard_at: None,
            is_silent: false,
        });
    }

    pub fn gpu_in(&self, slot: Slot) -> Option<SourceGpuId> {
        self.slots.get(&slot).map(|sampled| sampled.gpu)
    }

    /// The GPU that CUPTI describes so. Device numbers are local to a process, so only the UUID counts.
    pub fn traced_gpu(&mut self, info: GpuInfo) -> SourceGpuId {
        let is_sole_unidentified =
            matches!(&self.facts.gpus.raw[..], [only] if only.uuid.is_none());
        self.complete(
            self.with_uuid(&info)
                .or(is_sole_unidentified.then_some(SourceGpuId::FIRST)),
            info,
        )
    }

    /// For events whose device CUPTI never described.
    pub fn unknown_gpu(&mut self) -> SourceGpuId {
        if self.facts.gpus.len() == 1 {
            return SourceGpuId::FIRST;
        }
        self.warn_once(WarningKind::UnknownGpu, || {
            "CUPTI did not say which GPU some events ran on. Join that GPU to the right one in Sources".into()
        });
        let unknown = self.facts.gpus.position(|gpu| *gpu == GpuInfo::default());
        self.complete(unknown, GpuInfo::default())
    }

    fn with_uuid(&self, info: &GpuInfo) -> Option<SourceGpuId> {
        self.facts
            .gpus
            .position(|gpu| gpu.uuid.is_some() && gpu.uuid == info.uuid)
    }

    fn complete(&mut self, known: Option<SourceGpuId>, info: GpuInfo) -> SourceGpuId {
        let gpus = &mut self.facts.gpus;
        let gpu = known.unwrap_or_else(|| {
            gpus.push(GpuInfo::default());
            SourceGpuId::new(gpus.len() - 1)
        });
        gpus[gpu].complete_from(&info);
        // An MPS client may see only as many as its cap allows.
        gpus[gpu].sm_count = gpus[gpu].sm_count.max(info.sm_count);
        gpu
    }

    pub fn has_heard_from(&self, gpu_count: usize) -> bool {
        self.slots
            .iter()
            .filter(|(slot, sampled)| slot.instance.is_none() && sampled.heard_at.is_some())
            .count()
            >= gpu_count
    }

    pub fn has_gpu_before_hopper(&self) -> bool {
        self.facts
            .gpus
            .iter()
            .any(|gpu| gpu.capability.is_some_and(|(major, _)| major < 9))
    }

    pub fn hear_from(&mut self, slot: Slot) {
        if let Some(sampled) = self.slots.get_mut(&slot) {
            (sampled.heard_at, sampled.is_silent) = (Some(self.epoch.elapsed()), false);
        }
    }

    pub fn add_readings(&mut self, slot: Slot, readings: &[Reading]) {
        let Some(gpu) = self.gpu_in(slot) else { return };
        readings
            .iter()
            .for_each(|&reading| self.add_reading(gpu, None, reading));
    }

    pub fn add_reading(
        &mut self,
        gpu: SourceGpuId,
        process: Option<SourceProcessId>,
        (series, time, value): Reading,
    ) {
        // A series begins with its first value.
        if value.is_nan() && !self.counters.contains_key(&(gpu, process, series)) {
            return;
        }
        let (id, info) = self
            .counters
            .entry((gpu, process, series))
            .or_insert_with(|| {
                self.counter_count += 1;
                let (name, unit) = (series.name.into(), series.unit.into());
                (
                    CounterId::new(self.counter_count - 1),
                    CounterInfo {
                        gpu,
                        process,
                        kind: series.kind,
                        name,
                        unit,
                    },
                )
            });
        self.draft
            .add_sample(*id, info, false, (Span::new(time, time), value));
    }

    pub fn forget_counters_of(&mut self, process: SourceProcessId) {
        self.counters.retain(|key, _| key.1 != Some(process));
    }

    pub fn notice_silent_gpus(&mut self, patience: Ns) {
        let now = self.epoch.elapsed();
        let mut silent = Vec::new();
        for (slot, sampled) in &mut self.slots {
            if now - sampled.heard_at.unwrap_or(0) > patience
                && !std::mem::replace(&mut sampled.is_silent, true)
            {
                silent.push(slot.index);
            }
        }
        for index in silent {
            self.warn(WarningKind::QueryFailed, 1, || {
                format!(
                    "GPU {index} gave no answer for over {}, so its samples have a gap",
                    duration(patience)
                )
            });
        }
    }

    pub fn cut(&mut self, is_last: bool) -> Chunk {
        let now = self.epoch.elapsed();
        let span = Span::new(std::mem::replace(&mut self.chunk_start, now), now);
        Chunk {
            facts: self.facts.clone(),
            span,
            is_last,
            ..std::mem::take(&mut self.draft).chunk
        }
    }
}
