//! What the recorder's threads tell its loop, and the handle through which they do so.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use super::agent::wire::ReceivedMessage;
use super::clock::RecordingClock;
use super::identity::ProcessIdentity;
use super::mps::MpsPoll;
use super::series::SeriesSample;
use crate::model::{GpuInfo, Ns};
use crate::record::control::Control;
use crate::record::details::ProcessDetails;
use crate::record::labels::SampledDevice;
use crate::record::reasons::SeriesOff;
use crate::record::warnings::{RecordNotice, RecordWarning};

pub enum LoopMessage {
    // From the samplers.
    DeviceDescribed(SampledDevice, GpuInfo),
    /// From a device's quick thread. Even an empty one shows that the device still answers.
    Samples(SampledDevice, Vec<SeriesSample>),
    /// From a device's slow thread, which says nothing about whether the quick one is stuck.
    SlowSamples(SampledDevice, Vec<SeriesSample>),
    SeriesOff(SeriesOff),
    Processes(SampledDevice, DriverList),
    TimeShares(SampledDevice, TimeShares),
    MpsPolled(MpsPoll),
    ProcessDetails(ProcessDetails),

    // From the agents' socket.
    AgentConnected {
        agent: AgentId,
        pid: u32,
    },
    FromAgent(AgentId, ReceivedMessage),
    AgentDisconnected(AgentId),

    // The steps of the end, which `recorder.rs` draws.
    CommandEnded,
    /// No descendant of the command is left that may yet start CUDA.
    NoCudaStartPending,
    /// Every agent that connected before the end of the queue was marked has been announced.
    AllAgentsAccepted,

    Warning(RecordWarning),
    Notice(RecordNotice),
    Control(Control),
}

/// The number of an agent's connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AgentId(pub u64);

/// The processes that the driver shows on one device: its compute, graphics and MPS lists in one.
pub struct DriverList {
    pub time: Ns,
    pub processes: Vec<DriverListEntry>,
    /// Whether the driver answered for its list of MPS clients.
    pub knows_mps_clients: bool,
}

#[derive(Clone)]
pub struct DriverListEntry {
    pub identity: Arc<ProcessIdentity>,
    pub memory_bytes: Option<u64>,
    pub is_mps_client: bool,
    /// False for a process that is only on the graphics list.
    pub computes: bool,
}

/// The share of the driver's samples in which each process held a device.
pub struct TimeShares {
    pub since: Ns,
    pub percent_by_pid: BTreeMap<u32, f64>,
}

impl TimeShares {
    pub fn percent_of(&self, pid: u32) -> f64 {
        self.percent_by_pid.get(&pid).copied().unwrap_or(0.0)
    }
}

/// A thread's line to the loop. It also tells the thread when to end, since none is ever joined.
#[derive(Clone)]
pub struct LoopSender {
    pub clock: RecordingClock,
    channel: SyncSender<LoopMessage>,
    is_stopped: Arc<AtomicBool>,
}

impl LoopSender {
    pub fn new(clock: RecordingClock, channel: SyncSender<LoopMessage>) -> Self {
        Self {
            clock,
            channel,
            is_stopped: Arc::default(),
        }
    }

    /// Waits while the loop is behind. Returns whether the recording goes on.
    pub fn send(&self, message: LoopMessage) -> bool {
        if self.channel.send(message).is_err() {
            self.stop();
        }
        !self.is_stopped()
    }

    pub fn warn(&self, warning: RecordWarning) {
        self.send(LoopMessage::Warning(warning));
    }

    /// Tells every thread to end.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    /// Calls `round` once a period until the recording ends. A late round is not made up for.
    pub fn repeat(&self, period: Duration, mut round: impl FnMut()) {
        let mut due = Instant::now();
        while !self.is_stopped() {
            round();
            due = (due + period).max(Instant::now());
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }
}
