//! GPU metrics, which a report holds as generic events: packed rows, whose columns the counts frame describes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::event_messages::GenericEvent;
use super::failure::{Failure, require};
use super::messages::Counts;
use crate::import::nsys::capture::Capture;
use crate::import::nsys::metrics::Metric;
use crate::import::nsys::records::name_in;
use crate::model::WarningKind;

const SOURCE_NAME: &str = "GpuMetrics";
/// Clearing these bits of a type's id gives its source's.
const TYPE_BITS: i64 = 0xFFFF_FFFF;

const BYTE_CODE: u32 = 1;
const UNSIGNED_32_CODE: u32 = 4;

/// By the id of their type. Generic events of other sources have an entry without columns.
pub struct MetricColumns(FxHashMap<i64, Vec<Column>>);

struct Column {
    metric: Metric,
    offset: usize,
    size: usize,
}

impl MetricColumns {
    pub fn new(counts: &Counts, capture: &mut Capture) -> Self {
        let strings = capture.strings;
        let name_of = |id: i64| name_in(strings, id).unwrap_or("");

        let mut metric_sources = FxHashSet::default();
        for source in &counts.generic_sources {
            if name_of(source.name) == SOURCE_NAME {
                metric_sources.insert(source.id);
            }
        }

        let mut by_type = FxHashMap::<_, Vec<_>>::default();
        for generic_type in &counts.generic_types {
            let columns = by_type.entry(generic_type.id).or_default();
            if !metric_sources.contains(&(generic_type.id & !TYPE_BITS)) {
                continue;
            }

            for column in &generic_type.columns {
                let name = name_of(column.name);
                let size = match column.type_code {
                    BYTE_CODE => 1,
                    UNSIGNED_32_CODE => 4,
                    _ => {
                        warn_of_unknown_code(capture);
                        continue;
                    }
                };
                let metric = capture.add_metric(generic_type.id, name);
                columns.push(Column {
                    metric,
                    offset: column.offset as usize,
                    size,
                });
            }
        }
        Self(by_type)
    }

    pub fn add_samples(&self, event: &GenericEvent, capture: &mut Capture) -> Result<(), Failure> {
        let Some(columns) = self.0.get(&event.type_id) else {
            capture.builder.warn_in_words(WarningKind::Malformed, || {
                "Samples of a type that the report does not describe are left out".into()
            });
            return Ok(());
        };

        // Columns that share bytes could make any number of samples of a small file.
        require(
            columns.len() <= event.row.len(),
            "a sample of GPU metrics is not whole",
        )?;

        for column in columns {
            let end = column.offset + column.size;
            require(
                event.time.is_some() && end <= event.row.len(),
                "a sample of GPU metrics is not whole",
            )?;

            let mut bytes = [0; 4];
            bytes[..column.size].copy_from_slice(&event.row[column.offset..end]);
            capture.add_metric_sample(
                column.metric,
                event.time.unwrap_or(0),
                Some(u32::from_le_bytes(bytes).into()),
            );
        }
        Ok(())
    }
}

fn warn_of_unknown_code(capture: &mut Capture) {
    capture.builder.warn_in_words(WarningKind::NotDrawn, || {
        "GPU metrics whose numbers are of an unknown type are left out. The result of `nsys export --type sqlite` has them"
            .into()
    });
}
