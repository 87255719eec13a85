//! Turns CUPTI on, lends it buffers, and forwards what it writes in them.

#![allow(unsafe_code)]

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::cupti::{BufferCompleted, BufferRequested, Cupti, CuptiStatus, Subscription};
use super::layout::{self, CuptiRecord};
use super::outbox::{Outbox, lock};
use super::system::{now, spawn};
use super::wire::{self, AgentProgress, OutgoingMessage};

const FLUSH_PERIOD: Duration = Duration::from_millis(150);
/// CUPTI keeps a buffer until it is full whenever one of its kernels still runs, as in a busy program one always does.
/// So buffers are sized to fill in about one period.
const SMALLEST_BUFFER: usize = 16 << 10;
const LARGEST_BUFFER: usize = 1 << 20;
const LONGEST_LAST_FLUSH: Duration = Duration::from_secs(5);
const LONGEST_NAME: usize = 1 << 16;
/// More than the functions of either CUDA API.
const FUNCTION_IDS: u32 = 2_000;

const NEEDED_KINDS: [u32; 3] = [
    layout::device::KIND,
    layout::context::KIND,
    layout::kernel::KIND,
];
/// Older versions, MIG and vGPU refuse some of these.
const WANTED_KINDS: [u32; 5] = [
    layout::copy::KIND,
    layout::memset::KIND,
    layout::peer_copy::KIND,
    layout::switch::KIND,
    layout::green_context::KIND,
];

pub struct Tracer {
    cupti: &'static Cupti,
    outbox: Arc<Outbox>,
    /// The API calls that start GPU work, by record kind and function id.
    launch_calls: HashMap<(u32, u32), &'static CStr>,
    /// Held while flushing, and empty once tracing has ended.
    subscription: Mutex<Option<Subscription>>,
    /// The address, size and time of each buffer that CUPTI holds.
    lent: Mutex<Vec<(usize, usize, i64)>>,
    buffer_bytes: AtomicUsize,
    recent_bytes: AtomicUsize,
    dropped: AtomicUsize,
    /// How many are under way.
    forks: AtomicUsize,
    has_seen_kernel: AtomicBool,
    has_seen_device: AtomicBool,
}

impl Tracer {
    pub fn new(
        cupti: &'static Cupti,
        outbox: Arc<Outbox>,
        traces_calls: bool,
    ) -> Result<Self, CuptiStatus> {
        let subscription = cupti.subscribe()?;
        let mut launch_calls = HashMap::new();
        let apis = [
            (layout::runtime_call::KIND, layout::RUNTIME_DOMAIN),
            (layout::driver_call::KIND, layout::DRIVER_DOMAIN),
        ];
        for (kind, domain) in apis.into_iter().filter(|_| traces_calls) {
            let named =
                (1..FUNCTION_IDS).filter_map(|id| Some(((kind, id), cupti.call_name(domain, id)?)));
            launch_calls.extend(named.filter(|(_, name)| starts_gpu_work(&name.to_string_lossy())));
        }
        Ok(Self {
            cupti,
            outbox,
            launch_calls,
            subscription: Mutex::new(Some(subscription)),
            lent: Mutex::default(),
            buffer_bytes: AtomicUsize::new(4 * SMALLEST_BUFFER),
            recent_bytes: AtomicUsize::new(0),
            dropped: AtomicUsize::new(0),
            forks: AtomicUsize::new(0),
            has_seen_kernel: AtomicBool::new(false),
            has_seen_device: AtomicBool::new(false),
        })
    }

    pub fn start(
        &self,
        callbacks: (BufferRequested, BufferCompleted),
        traces_nvtx: bool,
    ) -> Result<(), CuptiStatus> {
        let (cupti, check) = (
            self.cupti,
            |status| if status == 0 { Ok(()) } else { Err(status) },
        );
        // The recorder needs the clocks' offset before the first record.
        self.report_progress(now());
        cupti
            .set_thread_id_type
            .map(|set| set(layout::SYSTEM_THREAD_IDS));
        check((cupti.register_callbacks)(callbacks.0, callbacks.1))?;
        NEEDED_KINDS
            .into_iter()
            .try_for_each(|kind| check((cupti.enable)(kind)))?;
        for kind in WANTED_KINDS
            .into_iter()
            .chain(traces_nvtx.then_some(layout::marker::KIND))
        {
            (cupti.enable)(kind);
        }
        for (kind, enable_one) in self.call_switches() {
            let functions: Vec<_> = self
                .launch_calls
                .keys()
                .filter(|key| key.0 == kind)
                .collect();
            let accepted = enable_one.map_or(0, |enable| {
                functions.iter().filter(|key| enable(key.1, 1) == 0).count()
            });
            // Tracing every call costs more, and the others are then left out here.
            if accepted == 0 && !functions.is_empty() {
                (cupti.enable)(kind);
            }
        }
        Ok(())
    }

    fn call_switches(&self) -> [(u32, Option<extern "C" fn(u32, u8) -> CuptiStatus>); 2] {
        [
            (layout::runtime_call::KIND, self.cupti.enable_runtime_call),
            (layout::driver_call::KIND, self.cupti.enable_driver_call),
        ]
    }

    /// Lets the program run on at full speed, and frees CUPTI for another profiler.
    pub fn stop(&self) {
        let mut subscription = lock(&self.subscription);
        let Some(held) = subscription.take() else {
            return;
        };
        for (kind, enable_one) in self.call_switches() {
            for key in self.launch_calls.keys().filter(|key| key.0 == kind) {
                enable_one.map(|enable| enable(key.1, 0));
            }
            (self.cupti.disable)(kind);
        }
        for kind in NEEDED_KINDS
            .into_iter()
            .chain(WANTED_KINDS)
            .chain([layout::marker::KIND])
        {
            (self.cupti.disable)(kind);
        }
        self.cupti.unsubscribe(held);
    }

    pub fn flush_periodically(&self) {
        while !self.outbox.is_cut_off() {
            std::thread::sleep(FLUSH_PERIOD);
            let subscription = lock(&self.subscription);
            if subscription.is_none() {
                return;
            } else if self.forks.load(SeqCst) > 0 {
                continue;
            }
            // Devices are announced when CUDA starts, which may have been too early.
            if self.has_seen_kernel.load(Relaxed) && !self.has_seen_device.swap(true, Relaxed) {
                self.cupti
                    .enable_and_dump
                    .map(|dump| dump(layout::device::KIND));
            }
            self.flush(0);
            let wanted = self
                .recent_bytes
                .swap(0, Relaxed)
                .max(self.buffer_bytes.load(Relaxed) / 2);
            self.buffer_bytes.store(
                wanted
                    .clamp(SMALLEST_BUFFER, LARGEST_BUFFER)
                    .next_multiple_of(8),
                Relaxed,
            );
        }
        self.stop();
    }

    /// At exit. It is done on a thread, since a flush that hangs in the driver must not keep the program from ending.
    pub fn finish(&'static self) {
        let (done, finished) = std::sync::mpsc::channel();
        let flush = move || {
            if let Some(_held) = lock(&self.subscription).take() {
                // A buffer that even a forced flush leaves out has gone to a profiler that started later.
                if self.flush(layout::FORCED_FLUSH) {
                    self.outbox.post(OutgoingMessage::new(wire::GOODBYE, &[]));
                }
            }
            let _ = done.send(());
        };
        let _ = spawn(flush).map(|()| finished.recv_timeout(LONGEST_LAST_FLUSH));
    }

    /// Returns whether every buffer has come back.
    fn flush(&self, flags: u32) -> bool {
        let began = now();
        (self.cupti.flush_all)(flags);
        let oldest_withheld = lock(&self.lent)
            .iter()
            .map(|&(.., since)| since)
            .fold(began, i64::min);
        self.report_progress(oldest_withheld);
        oldest_withheld == began
    }

    /// Waits a moment for a flush to end, so that a child does not inherit CUPTI's locks from it.
    pub fn begin_fork(&self) {
        self.forks.fetch_add(1, SeqCst);
        let began = Instant::now();
        while self.subscription.try_lock().is_err() && began.elapsed() < FLUSH_PERIOD {
            std::thread::yield_now();
        }
    }

    pub fn end_fork(&self) {
        let _ = self
            .forks
            .fetch_update(SeqCst, SeqCst, |forks| forks.checked_sub(1));
    }

    fn report_progress(&self, complete_until: i64) {
        let read_both = |_| {
            let (before, mut cupti_now) = (now(), 0);
            (self.cupti.timestamp)(&mut cupti_now);
            let error = (now() - before) / 2;
            (error, before + error, cupti_now as i64)
        };
        let (cupti_error, now, cupti_now) = (0..5).map(read_both).min().unwrap_or_default();
        let dropped = self.dropped.swap(0, Relaxed) + self.cupti.dropped_records();
        if !self.outbox.post(
            AgentProgress {
                now,
                cupti_now,
                cupti_error,
                complete_until,
                dropped: dropped as i64,
            }
            .message(),
        ) {
            self.dropped.fetch_add(dropped, Relaxed);
        }
    }

    /// Without memory there is no buffer, and CUPTI counts the records as dropped.
    pub fn lend_buffer(&self) -> Option<(*mut u8, usize)> {
        let size = self.buffer_bytes.load(Relaxed);
        // SAFETY: the size is not zero.
        let buffer = unsafe { alloc_zeroed(Layout::from_size_align(size, 8).ok()?) };
        (!buffer.is_null()).then(|| {
            lock(&self.lent).push((buffer.addr(), size, now()));
            (buffer, size)
        })
    }

    /// # Safety
    /// CUPTI must have completed `buffer`, with `valid` bytes of records in it.
    pub unsafe fn take_back(&self, buffer: *mut u8, valid: usize) {
        // One that another client lent is not ours to free.
        let Some(&(_, size, _)) = lock(&self.lent)
            .clone()
            .iter()
            .find(|lent| lent.0 == buffer.addr())
        else {
            return;
        };
        // SAFETY: the buffer was allocated zeroed and with this size, and CUPTI is done with it.
        unsafe { self.forward(std::slice::from_raw_parts(buffer, valid.min(size))) };
        // Only now, so that no progress is reported ahead of these records.
        lock(&self.lent).retain(|lent| lent.0 != buffer.addr());
        if self.recent_bytes.fetch_add(valid, Relaxed) > 2 * size {
            self.buffer_bytes
                .fetch_max((2 * size).min(LARGEST_BUFFER), Relaxed);
        }
        // SAFETY: this is the layout that `lend_buffer` checked and used.
        unsafe { dealloc(buffer, Layout::from_size_align_unchecked(size, 8)) };
    }

    /// # Safety
    /// As for [`Cupti::records`].
    unsafe fn forward(&self, buffer: &[u8]) {
        let (mut batch, mut count) = (OutgoingMessage::new(wire::BATCH, &[]), 0);
        let mut is_whole = batch.reserve(buffer.len() + buffer.len() / 4);
        let mut numbers = HashMap::new();
        // SAFETY: the caller's promise.
        for record in unsafe { self.cupti.records(buffer, &self.dropped) } {
            let Some(name) = self.name_address(record) else {
                continue;
            };
            let next_number = numbers.len() as u32;
            let label = if name == 0 {
                wire::UNNAMED
            } else {
                *numbers.entry(name).or_insert_with(|| {
                    // SAFETY: a record's name is a C string that lasts at least as long as its buffer.
                    let text = unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(name)) }
                        .to_bytes();
                    is_whole &= batch.add_entry(wire::NAME, &text[..text.len().min(LONGEST_NAME)]);
                    next_number
                })
            };
            is_whole &= batch.add_entry(label, record.0);
            count += 1;
        }
        if count > 0 && !(is_whole && self.outbox.post_batch(batch)) {
            self.dropped.fetch_add(count, Relaxed);
        }
    }

    /// Zero for a record without a name, and nothing for one that is not wanted.
    fn name_address(&self, record: CuptiRecord) -> Option<usize> {
        let pointer = |offset| record.u64(offset).unwrap_or(0) as usize;
        Some(match record.kind()? {
            layout::kernel::KIND => {
                self.has_seen_kernel.store(true, Relaxed);
                pointer(layout::kernel::NAME)
            }
            layout::device::KIND => {
                self.has_seen_device.store(true, Relaxed);
                pointer(layout::device::NAME)
            }
            layout::marker::KIND
                if record.u32(layout::marker::FLAGS)? & layout::MARKER_END == 0 =>
            {
                pointer(layout::marker::NAME)
            }
            kind @ (layout::runtime_call::KIND | layout::driver_call::KIND) => self
                .launch_calls
                .get(&(kind, record.u32(layout::runtime_call::FUNCTION)?))?
                .as_ptr()
                .expose_provenance(),
            _ => 0,
        })
    }
}

fn starts_gpu_work(function: &str) -> bool {
    let name = function.trim_start_matches('_');
    let action = name
        .strip_prefix("cuda")
        .or(name.strip_prefix("cu"))
        .unwrap_or_default();
    ["Launch", "GraphLaunch", "Memcpy", "Memset"]
        .iter()
        .any(|start| action.starts_with(start))
        && !action.starts_with("LaunchHostFunc")
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_calls_that_start_gpu_work_are_traced() {
        for name in [
            "cudaLaunchKernel_v7000",
            "__cudaLaunchKernel_v13000",
            "cuGraphLaunch",
            "cuMemcpyHtoDAsync_v2",
        ] {
            assert!(super::starts_gpu_work(name), "{name}");
        }
        for name in [
            "cudaGetDevice_v3020",
            "cuGraphAddMemcpyNode",
            "cuLaunchHostFunc",
            "",
        ] {
            assert!(!super::starts_gpu_work(name), "{name}");
        }
    }
}
