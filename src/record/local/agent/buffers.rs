//! The buffers that the agent lends to CUPTI: their memory, their size, and which are still out.

#![allow(unsafe_code)]

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::guard::lock;
use super::system::now;

/// CUPTI keeps a buffer until it is full whenever one of its kernels still runs, as in a busy
/// program one always does. So buffers are sized to fill in about one period of flushing.
const SMALLEST_BUFFER: usize = 16 << 10;
const LARGEST_BUFFER: usize = 1 << 20;
/// CUPTI demands this of its buffers.
const BUFFER_ALIGNMENT: usize = 8;

pub struct Buffers {
    /// The buffers that CUPTI holds.
    lent: Mutex<Vec<LentBuffer>>,
    next_size: AtomicUsize,
    /// How many bytes of records have come back in this period.
    recent_bytes: AtomicUsize,
    has_moved: AtomicBool,
}

struct LentBuffer {
    address: usize,
    size: usize,
    lent_at: i64,
}

impl Buffers {
    pub fn new() -> Self {
        Self {
            lent: Mutex::default(),
            next_size: AtomicUsize::new(SMALLEST_BUFFER),
            recent_bytes: AtomicUsize::new(0),
            has_moved: AtomicBool::new(false),
        }
    }

    /// Gives a buffer and its size. Without memory there is none, and CUPTI counts the records as
    /// dropped.
    pub fn lend(&self) -> Option<(*mut u8, usize)> {
        self.has_moved.store(true, Relaxed);

        let size = self.next_size.load(Relaxed);
        let layout = Layout::from_size_align(size, BUFFER_ALIGNMENT).ok()?;
        // SAFETY: the size is not zero.
        let buffer = unsafe { alloc_zeroed(layout) };
        if buffer.is_null() {
            return None;
        }

        lock(&self.lent).push(LentBuffer {
            address: buffer.addr(),
            size,
            lent_at: now(),
        });
        Some((buffer, size))
    }

    /// Shows a buffer's records to `read`, and frees it.
    ///
    /// # Safety
    /// CUPTI must have completed `buffer`, with `valid_bytes` of records in it.
    pub unsafe fn take_back(&self, buffer: *mut u8, valid_bytes: usize, read: impl FnOnce(&[u8])) {
        // A buffer that another profiler lent is not the agent's to free.
        let Some(size) = self.size_of_lent(buffer.addr()) else {
            return;
        };
        self.has_moved.store(true, Relaxed);

        // SAFETY: the buffer was allocated zeroed and with this size, and CUPTI is done with it.
        read(unsafe { std::slice::from_raw_parts(buffer, valid_bytes.min(size)) });
        // It counts as lent until here, so that no progress is reported ahead of its records.
        lock(&self.lent).retain(|lent| lent.address != buffer.addr());

        // In a burst, buffers grow without waiting for the period's end.
        let recent = self.recent_bytes.fetch_add(valid_bytes, Relaxed);
        if recent > 2 * size {
            let doubled = (2 * size).min(LARGEST_BUFFER);
            self.next_size.fetch_max(doubled, Relaxed);
        }

        // SAFETY: this is the layout that `lend` checked and used.
        unsafe {
            dealloc(
                buffer,
                Layout::from_size_align_unchecked(size, BUFFER_ALIGNMENT),
            );
        }
    }

    fn size_of_lent(&self, address: usize) -> Option<usize> {
        let lent = lock(&self.lent);
        let buffer = lent.iter().find(|buffer| buffer.address == address)?;
        Some(buffer.size)
    }

    /// When the oldest buffer that CUPTI still holds was lent.
    pub fn oldest_loan(&self) -> Option<i64> {
        lock(&self.lent).iter().map(|buffer| buffer.lent_at).min()
    }

    /// Whether CUPTI has asked for a buffer or given one back since the last call.
    pub fn take_has_moved(&self) -> bool {
        self.has_moved.swap(false, Relaxed)
    }

    /// The size follows the last period's records, but at most halves.
    pub fn fit_size_to_period(&self) {
        let recent = self.recent_bytes.swap(0, Relaxed);
        let wanted = recent.max(self.next_size.load(Relaxed) / 2);

        let size = wanted.clamp(SMALLEST_BUFFER, LARGEST_BUFFER);
        self.next_size
            .store(size.next_multiple_of(BUFFER_ALIGNMENT), Relaxed);
    }
}
