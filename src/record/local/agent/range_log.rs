//! Collects the NVTX events of a process, and posts them in batches.
//!
//! A program may make ranges long before it starts CUDA, or never start it. Until it does, the
//! agent has no thread and no connection, and the first events wait here.
//!
//! A forked child never touches its parent's log, whose lock another thread may have held. It gets
//! a log of its own.

#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::sync::{Arc, Mutex};

use super::guard::lock;
use super::outbox::Outbox;
use super::wire::{self, NO_RANGE, OutgoingMessage, RangeEvent, RangeEventKind, RangeId};

const MOST_BYTES_BEFORE_CUDA: usize = 1 << 20;
const BATCH_BYTES: usize = 64 << 10;

/// Null until the first use in this process. No log is ever freed.
static LOG: AtomicPtr<Mutex<RangeLog>> = AtomicPtr::new(null_mut());
static IS_OFF: AtomicBool = AtomicBool::new(false);
/// Goes on counting in a child, so that it can tell its parent's ids from its own.
static NEXT_ID: AtomicU64 = AtomicU64::new(NO_RANGE + 1);

struct RangeLog {
    first_own_id: RangeId,
    batch: OutgoingMessage,
    /// How many ranges and marks the batch has.
    batch_count: u64,
    /// How many dropped ones the recorder has yet to be told of.
    dropped_count: u64,
    /// Absent until CUDA has started.
    outbox: Option<Arc<Outbox>>,
}

fn own_log() -> &'static Mutex<RangeLog> {
    let mut log = LOG.load(Acquire);
    if log.is_null() {
        let fresh = Box::into_raw(Box::new(Mutex::new(RangeLog::new())));
        log = match LOG.compare_exchange(null_mut(), fresh, AcqRel, Acquire) {
            Ok(_) => fresh,
            Err(of_another_thread) => of_another_thread,
        };
    }

    // SAFETY: it comes from a box that is never freed.
    unsafe { &*log }
}

/// Gives the event's id, which is new unless it is an end, or [`NO_RANGE`] if it is left out.
pub fn add(event: RangeEvent) -> RangeId {
    if IS_OFF.load(Relaxed) {
        return NO_RANGE;
    }
    lock(own_log()).add(event)
}

pub fn post_from_now_on(outbox: Arc<Outbox>) {
    lock(own_log()).outbox = Some(outbox);
}

/// Posts what has collected.
pub fn flush() {
    lock(own_log()).post();
}

/// Makes NVTX's calls do nothing from now on, in this process and in its children.
pub fn turn_off() {
    IS_OFF.store(true, Relaxed);
}

/// For a forked child. It takes no lock and allocates nothing.
pub fn abandon() {
    LOG.store(null_mut(), Release);
}

impl RangeLog {
    fn new() -> Self {
        Self {
            first_own_id: NEXT_ID.load(Relaxed),
            batch: OutgoingMessage::new(wire::RANGES, &[]),
            batch_count: 0,
            dropped_count: 0,
            outbox: None,
        }
    }

    fn add(&mut self, event: RangeEvent) -> RangeId {
        let id = if event.kind == RangeEventKind::End {
            self.add_end(&event)
        } else {
            self.add_new(event)
        };

        if self.batch.byte_count() >= BATCH_BYTES {
            self.post();
        }
        id
    }

    /// An end always has room, so that a range whose start was kept is whole.
    fn add_end(&mut self, event: &RangeEvent) -> RangeId {
        let is_open_here = event.id >= self.first_own_id;
        let has_room = self.batch.byte_count() < 2 * MOST_BYTES_BEFORE_CUDA;
        if is_open_here && has_room && event.add_to(&mut self.batch) {
            event.id
        } else {
            NO_RANGE
        }
    }

    fn add_new(&mut self, mut event: RangeEvent) -> RangeId {
        let count = u64::from(event.kind != RangeEventKind::Name);
        event.id = NEXT_ID.fetch_add(1, Relaxed);

        let has_room = self.batch.byte_count() < MOST_BYTES_BEFORE_CUDA;
        if has_room && event.add_to(&mut self.batch) {
            self.batch_count += count;
            event.id
        } else {
            self.dropped_count += count;
            NO_RANGE
        }
    }

    fn post(&mut self) {
        let Some(outbox) = &self.outbox else {
            return;
        };

        if self.batch.has_payload() {
            let empty = OutgoingMessage::new(wire::RANGES, &[]);
            let batch = std::mem::replace(&mut self.batch, empty);
            if !outbox.post_batch(batch) {
                self.dropped_count += self.batch_count;
            }
            self.batch_count = 0;
        }

        if self.dropped_count > 0 {
            let count = self.dropped_count.to_ne_bytes();
            if outbox.post(OutgoingMessage::new(wire::RANGES_DROPPED, &count)) {
                self.dropped_count = 0;
            }
        }
    }
}
