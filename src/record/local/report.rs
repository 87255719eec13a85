//! What the recorder's threads tell its loop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use super::epoch::Epoch;
use super::identity::Identity;
use super::mps::Poll;
use crate::model::{CounterKind, GpuInfo, Ns, WarningKind};
use crate::record::Control;

/// A GPU or a MIG instance, as NVML numbers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub index: u32,
    pub instance: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Series {
    pub kind: CounterKind,
    pub name: &'static str,
    pub unit: &'static str,
}

impl Series {
    pub const fn new(kind: CounterKind, name: &'static str, unit: &'static str) -> Self {
        Self { kind, name, unit }
    }
}

/// With NaN for a query that failed.
pub type Reading = (Series, Ns, f64);

pub struct Listing {
    pub time: Ns,
    pub processes: Vec<Listed>,
    /// Whether the driver answered for its list of MPS clients.
    pub knows_mps: bool,
}

pub struct Listed {
    pub identity: Arc<Identity>,
    pub memory_bytes: Option<u64>,
    pub is_mps_client: bool,
    pub computes: bool,
}

pub enum Report {
    Gpu(Slot, GpuInfo),
    Samples(Slot, Vec<Reading>),
    SlowSamples(Slot, Vec<Reading>),
    SeriesOff(String),
    Warning(WarningKind, String),
    Processes(Slot, Listing),
    /// Each pid's percentage, from that time on.
    TimeShares(Slot, Ns, Vec<(u32, f64)>),
    Mps(Poll),
    Connected {
        agent: u64,
        pid: u32,
    },
    Message {
        agent: u64,
        tag: u8,
        payload: Vec<u8>,
    },
    Disconnected(u64),
    Status(String),
    CommandEnded,
    /// No descendant is left that may yet start CUDA.
    LatecomersIn,
    /// Every agent that connected before the roll call has been reported.
    AllConnected,
    Control(Control),
}

/// A thread's line to the loop. No thread is ever joined, since any may be stuck in the driver.
#[derive(Clone)]
pub struct Reporter {
    pub epoch: Epoch,
    sender: SyncSender<Report>,
    is_stopped: Arc<AtomicBool>,
}

impl Reporter {
    pub fn new(epoch: Epoch, sender: SyncSender<Report>) -> Self {
        Self {
            epoch,
            sender,
            is_stopped: Arc::default(),
        }
    }

    /// Returns whether the recording goes on.
    pub fn send(&self, report: Report) -> bool {
        if self.sender.send(report).is_err() {
            self.stop();
        }
        !self.is_stopped()
    }

    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    /// Until the recording ends. A round that runs late is not made up for.
    pub fn repeat(&self, period: Duration, mut round: impl FnMut()) {
        let mut due = Instant::now();
        while !self.is_stopped() {
            round();
            due = (due + period).max(Instant::now());
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }
}
