//! How far loading has come, and the switch that stops it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::Cause;

#[derive(Clone, Default)]
pub struct Progress(Arc<Counts>);

#[derive(Default)]
struct Counts {
    done_bytes: AtomicU64,
    total_bytes: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Progress {
    pub fn fraction(&self) -> f32 {
        (self.0.done_bytes.load(Relaxed) as f64 / self.0.total_bytes.load(Relaxed).max(1) as f64)
            as f32
    }

    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }

    pub(super) fn share_for(&self, file: &Path) -> Share {
        self.share_of(file.metadata().map_or(0, |metadata| metadata.len()))
    }

    pub(super) fn share_of(&self, size: u64) -> Share {
        self.0.total_bytes.fetch_add(size, Relaxed);
        Share {
            progress: self.clone(),
            size,
            done: Arc::default(),
        }
    }
}

/// One file's part of the whole, weighted by its size.
#[derive(Clone)]
pub(super) struct Share {
    pub progress: Progress,
    pub size: u64,
    done: Arc<AtomicU64>,
}

impl Share {
    pub fn reach_byte(&self, offset: u64) {
        let offset = offset.min(self.size);
        self.progress.0.done_bytes.fetch_add(
            offset.saturating_sub(self.done.fetch_max(offset, Relaxed)),
            Relaxed,
        );
    }

    pub fn reach_fraction(&self, fraction: f64) {
        self.reach_byte((self.size as f64 * fraction) as u64);
    }

    pub fn check(&self) -> Result<(), Cause> {
        if self.progress.is_cancelled() {
            Err(Cause::Cancelled)
        } else {
            Ok(())
        }
    }
}
