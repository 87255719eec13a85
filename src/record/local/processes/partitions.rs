//! Follows static SM partitions through time, from one poll of the MPS daemons to the next.

use std::collections::BTreeMap;

use typed_index_collections::TiSlice;

use crate::model::{GpuInfo, Ns, Observed, PartitionId, SmPartition, SourceGpuId, Span};
use crate::record::local::mps::PolledPartition;

/// A partition that is gone stays until it has been written once more.
#[derive(Default)]
pub struct PartitionTable(BTreeMap<PartitionId, TrackedPartition>);

struct TrackedPartition {
    seen: SmPartition,
    exists: bool,
}

impl PartitionTable {
    /// Takes all the partitions that exist at `time`. New ones get their ids from `id_count`.
    pub fn update(
        &mut self,
        mut polled: Vec<&PolledPartition>,
        gpus: &TiSlice<SourceGpuId, GpuInfo>,
        time: Ns,
        id_count: &mut usize,
    ) {
        // Each known partition strikes itself off the list, which leaves the new ones.
        for known in self.0.values_mut().filter(|known| known.exists) {
            let gpu = &gpus[known.seen.gpu];
            let position = polled
                .iter()
                .position(|other| other.id == known.seen.id && other.is_on(gpu));
            if let Some(position) = position {
                polled.remove(position);
            } else {
                known.exists = false;
            }
        }

        for new in polled {
            let Some(gpu) = gpus.position(|gpu| new.is_on(gpu)) else {
                continue;
            };

            let id = PartitionId::new(*id_count);
            *id_count += 1;

            let seen = SmPartition {
                gpu,
                id: new.id.clone(),
                name: new.name.clone(),
                sm_count: new.sm_count,
                span: Span::new(time, time),
            };
            self.0.insert(id, TrackedPartition { seen, exists: true });
        }
    }

    pub fn write_into(&mut self, observed: &mut Observed, now: Ns) {
        observed.partitions.clear();
        for (&id, partition) in &mut self.0 {
            if partition.exists {
                partition.seen.span.end = now;
            }
            observed.partitions.insert(id, partition.seen.clone());
        }

        self.0.retain(|_, partition| partition.exists);
    }
}
