//! Works out which GPUs the option `--same-gpu` declares to be one.

use super::recorded::is_used;
use crate::harmonize::timeline::Sources;
use crate::model::GpuRef;

/// A GPU on which its source has something to show.
struct UsedGpu {
    reference: GpuRef,
    /// The number that its source gives it.
    index: Option<u32>,
    is_only_one_of_source: bool,
}

impl UsedGpu {
    /// Sources with one GPU share it, and other sources share the GPUs with equal numbers.
    fn is_declared_same_as(&self, other: &Self) -> bool {
        let are_only_ones = self.is_only_one_of_source && other.is_only_one_of_source;
        let have_same_index = self.index.is_some() && self.index == other.index;

        self.reference.source != other.reference.source && (are_only_ones || have_same_index)
    }
}

/// Pairs each GPU with the first earlier one that it is declared to be, as `(earlier, later)`.
pub fn same_gpu_pairs(sources: &Sources) -> Vec<(GpuRef, GpuRef)> {
    let gpus = used_gpus(sources);

    let mut pairs = Vec::new();
    for (position, gpu) in gpus.iter().enumerate() {
        let mut earlier_gpus = gpus[..position].iter();
        if let Some(earlier) = earlier_gpus.find(|other| gpu.is_declared_same_as(other)) {
            pairs.push((earlier.reference, gpu.reference));
        }
    }
    pairs
}

fn used_gpus(sources: &Sources) -> Vec<UsedGpu> {
    let mut gpus = Vec::new();
    for (&id, source) in sources {
        let mut used: Vec<_> = source.metadata.gpus.keys().collect();
        used.retain(|&gpu| is_used(source, gpu));

        for &gpu in &used {
            gpus.push(UsedGpu {
                reference: GpuRef { source: id, gpu },
                index: source.metadata.gpus[gpu].index,
                is_only_one_of_source: used.len() == 1,
            });
        }
    }
    gpus
}
