//! Turns CUPTI on, lends it buffers, and forwards what it writes in them.
//!
//! CUPTI asks for empty buffers and gives them back with records, on threads of its own choosing.
//! A thread of the agent asks it to flush several times a second, and then tells the recorder up to
//! which time all has been sent. That is when the oldest buffer that CUPTI still holds was lent:
//!
//! ```text
//! buffer 1   lent ────────── given back
//! buffer 2             lent ───────────────────────  still held
//! buffer 3                        lent ── given back
//!                       ^ complete until           ^ flush
//! ```
//!
//! A profiler that the program starts, such as `torch.profiler`, puts its own buffers in the
//! agent's place. The agent then stands aside, since each flush would make that profiler allocate
//! another buffer.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::buffers::Buffers;
use super::cupti::{BufferCompleted, BufferRequested, CUPTI_SUCCESS, Cupti, CuptiStatus};
use super::guard::lock;
use super::launch_calls::LaunchCalls;
use super::layout::{self, CuptiRecord};
use super::outbox::Outbox;
use super::range_log;
use super::system::{now, spawn};
use super::wire::{self, AgentProgress, LONGEST_NAME, OutgoingMessage};

const FLUSH_PERIOD: Duration = Duration::from_millis(150);

/// An ordinary flush leaves out the buffers whose work has not ended.
const ORDINARY_FLUSH: u32 = 0;
const LONGEST_LAST_FLUSH: Duration = Duration::from_secs(5);
/// The clocks are compared this many times, and the quickest comparison counts.
const CLOCK_READINGS: usize = 5;
/// The address that stands for no name.
const NO_NAME: usize = 0;

/// The kinds of record without which tracing is refused.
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

#[derive(Clone, Copy)]
pub struct BufferCallbacks {
    pub requested: BufferRequested,
    pub completed: BufferCompleted,
}

pub struct Tracer {
    cupti: &'static Cupti,
    outbox: Arc<Outbox>,
    launch_calls: LaunchCalls,
    /// Locked while flushing.
    phase: Mutex<Phase>,
    pub buffers: Buffers,
    /// How many dropped records the recorder has yet to be told of.
    dropped: AtomicUsize,
    forks_under_way: AtomicUsize,
    has_seen_kernel: AtomicBool,
    has_seen_device: AtomicBool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Tracing,
    /// Another profiler has taken CUPTI.
    StandingAside,
    Ended,
}

/// The agent's clock and CUPTI's at one moment. The most exact reading sorts first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct BothClocks {
    error: i64,
    now: i64,
    cupti_now: i64,
}

impl Tracer {
    pub fn new(
        cupti: &'static Cupti,
        outbox: Arc<Outbox>,
        traces_calls: bool,
    ) -> Result<Self, CuptiStatus> {
        cupti.check_is_free()?;
        let launch_calls = if traces_calls {
            LaunchCalls::find(cupti)
        } else {
            LaunchCalls::default()
        };

        Ok(Self {
            cupti,
            outbox,
            launch_calls,
            phase: Mutex::new(Phase::Tracing),
            buffers: Buffers::new(),
            dropped: AtomicUsize::new(0),
            forks_under_way: AtomicUsize::new(0),
            has_seen_kernel: AtomicBool::new(false),
            has_seen_device: AtomicBool::new(false),
        })
    }

    pub fn start(&self, callbacks: BufferCallbacks) -> Result<(), CuptiStatus> {
        let cupti = self.cupti;

        // The recorder needs the clocks' offset before the first record.
        self.report_progress(now());

        if let Some(set_thread_id_type) = cupti.set_thread_id_type {
            set_thread_id_type(layout::SYSTEM_THREAD_IDS);
        }
        let status = (cupti.register_callbacks)(callbacks.requested, callbacks.completed);
        require_success(status)?;

        for kind in NEEDED_KINDS {
            require_success((cupti.enable)(kind))?;
        }
        for kind in WANTED_KINDS {
            (cupti.enable)(kind);
        }
        self.launch_calls.enable(cupti);
        Ok(())
    }

    /// Lets the program run on at full speed, as far as that is safe.
    pub fn stop(&self) {
        range_log::turn_off();

        // While standing aside, what is turned on belongs to the other profiler.
        let mut phase = lock(&self.phase);
        let was_tracing = self.is_still_tracing(*phase);
        *phase = Phase::Ended;
        if !was_tracing {
            return;
        }

        self.launch_calls.disable(self.cupti);
        for kind in NEEDED_KINDS.into_iter().chain(WANTED_KINDS) {
            // Kernel records that go on coming are thrown away, as the outbox takes no more.
            if kind != layout::kernel::KIND || self.cupti.can_turn_kernels_off() {
                (self.cupti.disable)(kind);
            }
        }
    }

    /// Runs until tracing has ended, or ends tracing when the recorder has gone.
    pub fn flush_periodically(&self) {
        while !self.outbox.is_cut_off() {
            std::thread::sleep(FLUSH_PERIOD);
            range_log::flush();

            let mut phase = lock(&self.phase);
            if *phase == Phase::Ended {
                return;
            }
            if self.forks_under_way.load(SeqCst) > 0 {
                continue;
            }

            *phase = self.next_phase(*phase);
            if *phase == Phase::Tracing {
                self.ask_for_missed_devices();
                self.flush(ORDINARY_FLUSH);
                self.buffers.fit_size_to_period();
            } else {
                // It is by a message that fails that the agent learns of the recorder's end.
                self.outbox.post(OutgoingMessage::new(wire::RANGES, &[]));
            }
        }
        self.stop();
    }

    fn is_still_tracing(&self, phase: Phase) -> bool {
        phase != Phase::Ended && self.next_phase(phase) == Phase::Tracing
    }

    /// Buffers also stand still in an idle program, so only another subscriber shows a takeover.
    /// One that leaves the buffers to the agent is no obstacle, and shows so when they move again.
    fn next_phase(&self, phase: Phase) -> Phase {
        if self.buffers.take_has_moved() {
            return Phase::Tracing;
        }

        if phase == Phase::Tracing && self.cupti.check_is_free() == Err(layout::HAS_SUBSCRIBER) {
            let message = OutgoingMessage::new(wire::TAKEN_OVER, &[]);
            self.outbox.post(message);
            return Phase::StandingAside;
        }
        phase
    }

    /// Devices are announced when CUDA starts, which may have been before CUPTI listened.
    fn ask_for_missed_devices(&self) {
        if !self.has_seen_kernel.load(Relaxed) {
            return;
        }

        let had_seen_device = self.has_seen_device.swap(true, Relaxed);
        if !had_seen_device && let Some(enable_and_dump) = self.cupti.enable_and_dump {
            enable_and_dump(layout::device::KIND);
        }
    }

    /// Flushes for the last time, as the program exits.
    ///
    /// That is done on a thread, since a flush that hangs in the driver must not keep the program
    /// from ending.
    pub fn finish(&'static self) {
        let (done, finished) = std::sync::mpsc::channel();
        let last_flush = move || {
            self.flush_for_last_time();
            // This fails only if the exit has stopped waiting.
            let _ = done.send(());
        };

        // If either step fails there is no goodbye, and the recorder warns of that.
        if spawn(last_flush).is_ok() {
            let _ = finished.recv_timeout(LONGEST_LAST_FLUSH);
        }
    }

    fn flush_for_last_time(&self) {
        // Threads that go on making ranges must not keep the exit waiting for the outbox.
        range_log::turn_off();
        range_log::flush();

        let mut phase = lock(&self.phase);
        // The other profiler may have been torn down by now, and a flush would call into it.
        let is_tracing = self.is_still_tracing(*phase);
        *phase = Phase::Ended;
        if !is_tracing {
            return;
        }

        // A buffer that even a forced flush leaves out has gone to a profiler that started later.
        let has_all_buffers = self.flush(layout::FORCED_FLUSH);
        if has_all_buffers {
            self.outbox.post(OutgoingMessage::new(wire::GOODBYE, &[]));
        }
    }

    /// Returns whether every buffer has come back.
    fn flush(&self, flags: u32) -> bool {
        let began = now();
        (self.cupti.flush_all)(flags);

        let complete_until = self.buffers.oldest_loan().unwrap_or(began).min(began);
        self.report_progress(complete_until);
        complete_until == began
    }

    /// Waits a moment for a flush to end, so that a child does not inherit CUPTI's locks from it.
    pub fn begin_fork(&self) {
        self.forks_under_way.fetch_add(1, SeqCst);

        let began = Instant::now();
        while self.phase.try_lock().is_err() && began.elapsed() < FLUSH_PERIOD {
            std::thread::yield_now();
        }
    }

    pub fn end_fork(&self) {
        // The count is already zero if the fork began before the tracer existed.
        let _ = self
            .forks_under_way
            .fetch_update(SeqCst, SeqCst, |forks| forks.checked_sub(1));
    }

    fn report_progress(&self, complete_until: i64) {
        let readings = (0..CLOCK_READINGS).map(|_| self.read_both_clocks());
        let clocks = readings.min().unwrap_or_default();
        let dropped = self.dropped.swap(0, Relaxed) + self.cupti.dropped_records();

        let progress = AgentProgress {
            now: clocks.now,
            cupti_now: clocks.cupti_now,
            cupti_error: clocks.error,
            complete_until,
            dropped: dropped as i64,
        };
        let is_posted = self.outbox.post(progress.message());
        if !is_posted {
            self.dropped.fetch_add(dropped, Relaxed);
        }
    }

    /// CUPTI's clock is read between two readings of the agent's, and is taken for their middle.
    fn read_both_clocks(&self) -> BothClocks {
        let mut cupti_now = 0;
        let before = now();
        (self.cupti.timestamp)(&mut cupti_now);
        let error = (now() - before) / 2;

        BothClocks {
            error,
            now: before + error,
            cupti_now: cupti_now as i64,
        }
    }

    /// Forwards a buffer's records, and frees it.
    ///
    /// # Safety
    /// CUPTI must have completed `buffer`, with `valid_bytes` of records in it.
    pub unsafe fn take_back(&self, buffer: *mut u8, valid_bytes: usize) {
        // SAFETY: the caller's promise is the one that both calls need.
        unsafe {
            self.buffers
                .take_back(buffer, valid_bytes, |records| self.forward(records));
        }
    }

    /// Posts the records as one batch, with each name once, or else counts them all as dropped.
    ///
    /// # Safety
    /// As for [`Cupti::records`].
    unsafe fn forward(&self, buffer: &[u8]) {
        let mut batch = OutgoingMessage::new(wire::BATCH, &[]);
        // The quarter is for the entries' headers and the names.
        let mut is_whole = batch.reserve(buffer.len() + buffer.len() / 4);
        let mut label_by_address = HashMap::new();
        let mut record_count = 0;

        // SAFETY: the caller's promise is the one that `records` needs.
        for record in unsafe { self.cupti.records(buffer, &self.dropped) } {
            let Some(address) = self.name_address(record) else {
                continue;
            };

            let next_label = label_by_address.len() as u32;
            let label = if address == NO_NAME {
                wire::UNNAMED
            } else {
                *label_by_address.entry(address).or_insert_with(|| {
                    // SAFETY: a record's name is a C string that lasts as long as its buffer.
                    let name =
                        unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(address)) };
                    let name = name.to_bytes();
                    is_whole &= batch.add_entry(wire::NAME, &name[..name.len().min(LONGEST_NAME)]);
                    next_label
                })
            };
            is_whole &= batch.add_entry(label, record.0);
            record_count += 1;
        }
        if record_count == 0 {
            return;
        }

        let is_posted = is_whole && self.outbox.post_batch(batch);
        if !is_posted {
            self.dropped.fetch_add(record_count, Relaxed);
        }
    }

    /// Gives [`NO_NAME`] for a record without a name, and nothing for one that is not wanted.
    ///
    /// It also notes whether a kernel or a device has been seen.
    fn name_address(&self, record: CuptiRecord) -> Option<usize> {
        let pointer_at = |offset| record.u64(offset).map_or(NO_NAME, |value| value as usize);

        match record.kind()? {
            layout::kernel::KIND => {
                self.has_seen_kernel.store(true, Relaxed);
                Some(pointer_at(layout::kernel::NAME))
            }
            layout::device::KIND => {
                self.has_seen_device.store(true, Relaxed);
                Some(pointer_at(layout::device::NAME))
            }
            kind @ (layout::runtime_call::KIND | layout::driver_call::KIND) => {
                let function = record.u32(layout::runtime_call::FUNCTION)?;
                let name = self.launch_calls.name_of(kind, function)?;
                Some(name.as_ptr().expose_provenance())
            }
            _ => Some(NO_NAME),
        }
    }
}

fn require_success(status: CuptiStatus) -> Result<(), CuptiStatus> {
    if status == CUPTI_SUCCESS {
        Ok(())
    } else {
        Err(status)
    }
}
