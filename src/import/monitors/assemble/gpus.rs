//! Decides which GPU each row of a monitor's log is about.

use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

use super::gpu_order::places_in_rounds;
use super::row::{GpuDescriptionId, MonitorRow};
use crate::import::monitors::warning::MonitorWarning;
use crate::model::{GpuInfo, MOST_GPUS, Ns, SourceBuilder, SourceGpuId};

/// The different things that a log's rows say of their GPUs.
#[derive(Default)]
pub struct GpuDescriptions(TiVec<GpuDescriptionId, GpuInfo>);

impl GpuDescriptions {
    pub fn id_of(&mut self, gpu: GpuInfo) -> GpuDescriptionId {
        let known = self.0.position(|known| is_alike(known, &gpu));
        known.unwrap_or_else(|| self.0.push_and_get_key(gpu))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn any_is_identified(&self) -> bool {
        self.0.iter().any(is_identified)
    }

    /// Adds the GPUs to the source, and gives each row's. That is nothing where it cannot be known.
    pub fn assign(
        &self,
        rows: &[MonitorRow],
        times: Option<&[Ns]>,
        builder: &mut SourceBuilder,
    ) -> Vec<Option<SourceGpuId>> {
        let places = self.places(rows, times);
        if let Some(&last @ 1..) = places.iter().flatten().max() {
            builder.warn(MonitorWarning::GpusKnownByOrder { gpus: last + 1 });
        }

        // A GPU is known by its place in the round and its description.
        let keys = rows
            .iter()
            .zip(&places)
            .map(|(row, place)| place.map(|place| (place, row.gpu)));
        let mut added = FxHashMap::default();
        let mut add_once = |(place, description): (usize, GpuDescriptionId)| {
            *added
                .entry((place, description))
                .or_insert_with(|| builder.add_gpu(self.0[description].clone()))
        };

        // The log may begin in mid-round, yet its GPUs keep the order of a whole round.
        let mut first_keys: Vec<_> = keys.clone().take(MOST_GPUS).flatten().collect();
        first_keys.sort_unstable();
        for key in first_keys {
            add_once(key);
        }
        keys.map(|key| key.map(&mut add_once)).collect()
    }

    /// Each row's place in its round, where nothing else tells the GPUs apart. Otherwise all have
    /// the first place.
    fn places(&self, rows: &[MonitorRow], times: Option<&[Ns]>) -> Vec<Option<usize>> {
        let lists_processes = rows.iter().any(|row| row.process.is_some());
        match times {
            Some(times) if !self.any_is_identified() && !lists_processes => places_in_rounds(times),
            _ => vec![Some(0); rows.len()],
        }
    }
}

fn is_identified(gpu: &GpuInfo) -> bool {
    gpu.index.is_some()
        || gpu.instance.is_some()
        || gpu.bus.is_some()
        || gpu.uuid.is_some()
        || gpu.uuid_start.is_some()
}

fn is_alike(known: &GpuInfo, gpu: &GpuInfo) -> bool {
    let has_same_numbers = known.index == gpu.index
        && known.instance == gpu.instance
        && known.bus == gpu.bus
        && known.uuid == gpu.uuid
        && known.uuid_start == gpu.uuid_start;
    // Where a number identifies the GPU, a garbled name does not make it another.
    has_same_numbers && (is_identified(gpu) || known.name == gpu.name)
}
