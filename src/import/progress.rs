//! How far loading has come, and the switch that stops it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::error::Cause;
use crate::platform;

/// How finely [`Progress::set_fraction`] counts.
const FRACTION_STEPS: u64 = 1_000;

/// The progress over all files. A clone shares it, so another thread can watch or cancel.
#[derive(Clone, Default)]
pub struct Progress(Arc<SharedProgress>);

#[derive(Default)]
struct SharedProgress {
    done_bytes: AtomicU64,
    total_bytes: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Progress {
    pub fn fraction(&self) -> f32 {
        let done = self.0.done_bytes.load(Relaxed);
        let total = self.0.total_bytes.load(Relaxed).max(1);
        (done as f64 / total as f64) as f32
    }

    /// Shows how far a load has come that shares no memory with this.
    pub fn set_fraction(&self, fraction: f32) {
        let done = fraction * FRACTION_STEPS as f32;
        self.0.total_bytes.store(FRACTION_STEPS, Relaxed);
        self.0.done_bytes.store(done as u64, Relaxed);
    }

    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }

    /// Adds a file of `size` bytes to what is to be done.
    pub(super) fn add_file(&self, size: u64) -> FileProgress {
        self.0.total_bytes.fetch_add(size, Relaxed);
        FileProgress {
            overall: self.clone(),
            size,
            done_bytes: Arc::default(),
        }
    }
}

/// One file's part of the whole, weighted by its size. It never moves back.
#[derive(Clone)]
pub struct FileProgress {
    overall: Progress,
    size: u64,
    done_bytes: Arc<AtomicU64>,
}

impl FileProgress {
    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn overall(&self) -> &Progress {
        &self.overall
    }

    pub fn reach_byte(&self, offset: u64) {
        let offset = offset.min(self.size);
        let done_before = self.done_bytes.fetch_max(offset, Relaxed);
        let gained = offset.saturating_sub(done_before);
        self.overall.0.done_bytes.fetch_add(gained, Relaxed);
        platform::report_progress(self.overall.fraction());
    }

    pub fn reach_fraction(&self, fraction: f64) {
        self.reach_byte((self.size as f64 * fraction) as u64);
    }

    pub fn is_cancelled(&self) -> bool {
        self.overall.is_cancelled()
    }

    pub fn check_cancelled(&self) -> Result<(), Cause> {
        if self.is_cancelled() {
            return Err(Cause::Cancelled);
        }
        Ok(())
    }
}
