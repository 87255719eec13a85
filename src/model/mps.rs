//! What sources say about MPS, NVIDIA's Multi-Process Service: lines of its logs, hints in traces,
//! and the caps that it puts on a client's SMs. `harmonize` joins these into servers and clients.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ids::SourceGpuId;
use super::time::Ns;

/// How well a claim is supported. Later variants beat earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Evidence {
    /// Nothing supports it.
    None,
    /// It follows from clues.
    Inferred,
    /// The user said so.
    Declared,
    /// A source states it.
    Recorded,
}

/// The process name of both the daemon and its servers, once Linux has cut it to 15 characters.
pub const MPS_PROCESS_NAME: &str = "nvidia-cuda-mps";

/// Hints about MPS that are no record of a server or client.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MpsClues {
    /// How many processes on the host are named [`MPS_PROCESS_NAME`].
    pub mps_processes: usize,
    /// The distinct values given to `CUDA_MPS_ACTIVE_THREAD_PERCENTAGE`.
    pub cap_values: Vec<f64>,
    /// By pid, each traced process's own value of that variable. Empty unless one of them has it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub own_caps: BTreeMap<u32, Option<f64>>,
    /// By pid, the traced processes that see fewer SMs than their GPU has.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub reduced_sms: BTreeMap<u32, ReducedSms>,
    /// How many routine lines of an MPS log read like failures.
    pub alarming_lines: usize,
}

impl MpsClues {
    /// One MPS process is only the daemon, so a second is a server.
    pub fn shows_server(&self) -> bool {
        self.mps_processes >= 2
    }
}

/// How many of a GPU's SMs a process sees.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ReducedSms {
    pub seen: u32,
    pub total: u32,
}

impl ReducedSms {
    /// The roundest whole percentage under which a client would see that many.
    pub fn likely_cap(self) -> Option<f64> {
        // People mostly choose multiples of ten, and then of five.
        for step in [10, 5, 1] {
            let mut caps = (step..100).step_by(step).map(|percent| percent as f64);
            if let Some(cap) = caps.find(|&cap| sms_under_cap(self.total, cap) == self.seen) {
                return Some(cap);
            }
        }
        None
    }
}

/// Who wrote a line of an MPS log: the control daemon or a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MpsRole {
    Control,
    Server,
}

/// One line of an MPS log that says something.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MpsRecord {
    pub time: Ns,
    pub role: MpsRole,
    /// The pid of the server that the line is about, where it says.
    pub server: Option<u32>,
    pub event: MpsEvent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MpsEvent {
    DaemonStarted,
    DaemonExited,
    /// The cap of servers yet to start.
    DefaultCap(f64),
    ServerStarted,
    ServerSeen,
    ServerCap(f64),
    ServesGpu(SourceGpuId),
    ServerExited,
    ClientArrived {
        /// A daemon in another container knows no pid.
        pid: Option<u32>,
        user: Option<u64>,
        /// A waiting client belongs to the next server that is ready.
        is_waiting: bool,
    },
    ServerSpawnedFor {
        user: u64,
    },
    ServerReady,
    /// With the pid of the client, where the daemon knows it.
    ClientLeft(Option<u32>),
    ContextOpened,
    ContextCount(u32),
    Fault(String),
}

/// The SMs that a client sees under a cap. The driver rounds down to whole pairs.
pub fn sms_under_cap(sm_count: u32, percent: f64) -> u32 {
    if percent >= 100.0 {
        return sm_count;
    }

    let pairs = (f64::from(sm_count) * percent / 200.0) as u32;
    (2 * pairs.max(1)).min(sm_count)
}

/// Reads `50` or `33.3%`.
pub fn parse_cap(text: &str) -> Result<f64, String> {
    let number = text.trim().trim_end_matches('%').trim_end();

    match number.parse::<f64>() {
        Ok(cap) if cap > 0.0 && cap <= 100.0 => Ok(cap),
        _ => Err(format!(
            "{text:?} is not a cap; give a percentage above 0 and up to 100"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn caps_round_as_published_measurements_do() {
        assert_eq!(sms_under_cap(188, 25.0), 46);
        assert_eq!(sms_under_cap(188, 75.0), 140);
        assert_eq!(sms_under_cap(82, 50.0), 40);
        assert_eq!(sms_under_cap(80, 10.0), 8);
        assert_eq!(sms_under_cap(80, 50.0), 40);
    }
}
