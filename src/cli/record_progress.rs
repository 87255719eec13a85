//! What `gpulanes record` has recorded so far, for its status line and its last words.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::analysis::SamplingPace;
use crate::model::{CounterKind, Ns, SECOND, SourceGpuId};
use crate::store::Chunk;
use crate::text::{bytes, counted, duration, stopwatch};

/// Chunks come twice a second, so a longer silence is worth telling.
const LONGEST_USUAL_SILENCE: Ns = 3 * SECOND;

pub struct RecordingProgress {
    pace: SamplingPace,
    has_command: bool,
    /// Absent before the first chunk and after the last.
    last_chunk_at: Option<Instant>,
    length: Ns,
    kernel_count: usize,
    sample_count: usize,
    pub file_size: u64,
    utilization: BTreeMap<SourceGpuId, Utilization>,
}

struct Utilization {
    gpu_index: u32,
    time: Ns,
    percent: f64,
}

impl RecordingProgress {
    pub fn new(pace: SamplingPace, has_command: bool) -> Self {
        Self {
            pace,
            has_command,
            last_chunk_at: None,
            length: 0,
            kernel_count: 0,
            sample_count: 0,
            file_size: 0,
            utilization: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, chunk: &Chunk) {
        self.last_chunk_at = (!chunk.is_last).then(Instant::now);
        self.length = chunk.span.end;
        self.kernel_count += chunk.kernel_count();
        self.sample_count += chunk.sample_count();

        for counter in &chunk.counters {
            let gpu = counter.info.gpu;
            if counter.info.kind == CounterKind::GpuUtil
                && let Some(&(moment, percent)) = counter.samples.last()
                && let Some(gpu_index) = chunk.facts.metadata.gpus[gpu].index
            {
                let latest = Utilization {
                    gpu_index,
                    time: moment.start,
                    percent,
                };
                self.utilization.insert(gpu, latest);
            }
        }
    }

    /// It is all ASCII, so that any terminal shows it and its width is its length. There is none
    /// unless the recording runs.
    pub fn status_text(&self) -> Option<String> {
        let silence = self.last_chunk_at?.elapsed().as_nanos() as Ns;

        let mut parts = vec![format!("gpulanes {}", stopwatch(self.length))];
        parts.push(if self.has_command {
            counted(self.kernel_count, "kernel")
        } else {
            counted(self.sample_count, "sample")
        });
        parts.push(bytes(self.file_size));

        if silence > LONGEST_USUAL_SILENCE {
            parts.push(format!("nothing has arrived for {} s", silence / SECOND));
        } else {
            parts.extend(self.utilization_text());
        }
        Some(format!(" {} ", parts.join(" | ")))
    }

    /// `GPUs busy 98% 2% stale`, in the order of their numbers.
    fn utilization_text(&self) -> Option<String> {
        let mut gpus: Vec<&Utilization> = self.utilization.values().collect();
        gpus.sort_by_key(|gpu| gpu.gpu_index);

        let mut values = Vec::new();
        for gpu in &gpus {
            let is_fresh =
                gpu.percent.is_finite() && self.length - gpu.time <= self.pace.patience();
            values.push(if is_fresh {
                format!("{:.0}%", gpu.percent)
            } else {
                "stale".to_owned()
            });
        }

        match values.len() {
            0 => None,
            1 => Some(format!("GPU busy {}", values[0])),
            _ => Some(format!("GPUs busy {}", values.join(" "))),
        }
    }

    /// `5.84 s, 1,204 kernels, 96 samples, 12.0 KiB`
    pub fn totals_text(&self) -> String {
        let length = duration(self.length);
        let kernels = counted(self.kernel_count, "kernel");
        let samples = counted(self.sample_count, "sample");
        format!("{length}, {kernels}, {samples}, {}", bytes(self.file_size))
    }
}
