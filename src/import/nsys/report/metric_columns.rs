//! Takes GPU metrics out of a report's generic events.
//!
//! A generic event is a packed row of numbers. The counts frame describes the columns of each type
//! of row, and says which source writes that type. One of the sources samples GPU metrics.

use rustc_hash::{FxHashMap, FxHashSet};

use super::event_messages::GenericEvent;
use super::fault::{LayoutFault, ReportFault, require};
use super::messages::{CountsFrame, GenericType};
use crate::import::nsys::capture::Capture;
use crate::import::nsys::metrics::GpuMetric;
use crate::import::profiler_warning::ProfilerWarning;

const METRICS_SOURCE_NAME: &str = "GpuMetrics";
/// Clearing these bits of a type's id gives its source's id.
const TYPE_BITS: i64 = 0xFFFF_FFFF;

// Codes of the types of numbers.
const BYTE_CODE: u32 = 1;
const UNSIGNED_32_CODE: u32 = 4;

pub struct MetricColumns {
    /// The types of other sources have an entry without columns.
    by_type_id: FxHashMap<i64, Vec<MetricColumn>>,
}

struct MetricColumn {
    metric: GpuMetric,
    offset: usize,
    size: usize,
}

impl MetricColumns {
    /// Adds a metric to the capture for each column.
    pub fn new(counts: &CountsFrame, capture: &mut Capture) -> Self {
        let mut metric_sources = FxHashSet::default();
        for source in &counts.generic_sources {
            if capture.strings.name(source.name) == Some(METRICS_SOURCE_NAME) {
                metric_sources.insert(source.id);
            }
        }

        let mut by_type_id = FxHashMap::<_, Vec<_>>::default();
        for generic_type in &counts.generic_types {
            let columns = by_type_id.entry(generic_type.id).or_default();
            if metric_sources.contains(&(generic_type.id & !TYPE_BITS)) {
                columns.extend(add_metrics_of(generic_type, capture));
            }
        }
        Self { by_type_id }
    }

    pub fn add_samples(
        &self,
        event: &GenericEvent,
        capture: &mut Capture,
    ) -> Result<(), ReportFault> {
        let Some(columns) = self.by_type_id.get(&event.type_id) else {
            let warning = ProfilerWarning::SampleOfUndescribedType;
            capture.builder.warn(warning);
            return Ok(());
        };

        // Columns that share bytes could make any number of samples of a small file.
        let not_whole = LayoutFault::PartialMetricSample;
        require(columns.len() <= event.row.len(), not_whole)?;

        for column in columns {
            let time = event.time.ok_or(not_whole)?;
            let value = column.value_in(&event.row).ok_or(not_whole)?;
            capture.add_metric_sample(column.metric, time, Some(value.into()));
        }
        Ok(())
    }
}

impl MetricColumn {
    #[inline]
    fn value_in(&self, row: &[u8]) -> Option<u32> {
        let stored = row.get(self.offset..self.offset + self.size)?;

        let mut bytes = [0; 4];
        bytes[..self.size].copy_from_slice(stored);
        Some(u32::from_le_bytes(bytes))
    }
}

fn add_metrics_of(generic_type: &GenericType, capture: &mut Capture) -> Vec<MetricColumn> {
    let mut columns = Vec::new();
    for column in &generic_type.columns {
        let size = match column.type_code {
            BYTE_CODE => size_of::<u8>(),
            UNSIGNED_32_CODE => size_of::<u32>(),
            _ => {
                let warning = ProfilerWarning::MetricOfUnknownNumberType;
                capture.builder.warn(warning);
                continue;
            }
        };

        let name = capture.strings.name(column.name).unwrap_or_default();
        columns.push(MetricColumn {
            metric: capture.add_metric(generic_type.id, name),
            offset: column.offset as usize,
            size,
        });
    }
    columns
}
