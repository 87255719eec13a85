//! What sources say about MPS, before the harmonizer joins it into servers and clients.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Ns, SourceGpuId};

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

impl Evidence {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Inferred => "inferred",
            Self::Declared => "declared",
            Self::Recorded => "recorded",
        }
    }
}

/// The names of the daemon and of its servers both start so, and Linux cuts them there.
pub const MPS_PROCESS_NAME: &str = "nvidia-cuda-mps";

/// Hints about MPS that are no record of a server or client.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MpsClues {
    /// Processes on the host whose cut name is that of the MPS daemon and of its servers.
    pub mps_processes: usize,
    /// The distinct values given to `CUDA_MPS_ACTIVE_THREAD_PERCENTAGE`.
    pub cap_values: Vec<f64>,
    /// By pid, that variable in the environment of each traced process. Empty unless one of them has it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub own_caps: BTreeMap<u32, Option<f64>>,
    /// By pid, the traced processes that see fewer SMs than their GPU has.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub reduced_sms: BTreeMap<u32, ReducedSms>,
    /// In an MPS log, the routine lines that read like failures.
    pub alarming_lines: usize,
}

impl MpsClues {
    /// One such process is only the daemon.
    pub fn shows_server(&self) -> bool {
        self.mps_processes >= 2
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ReducedSms {
    pub seen: u32,
    pub total: u32,
}

impl ReducedSms {
    /// The roundest whole percentage under which a client would see that many.
    pub fn likely_cap(self) -> Option<f64> {
        let fitting =
            (1..100_u32).filter(|&percent| sms_under_cap(self.total, percent.into()) == self.seen);
        fitting
            .min_by_key(|percent| (percent % 10 != 0, percent % 5 != 0))
            .map(f64::from)
    }
}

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
    /// The server that the line is about, where it says.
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
    /// A daemon in another container knows no pid. A waiting client belongs to the next server that is ready.
    ClientArrived {
        pid: Option<u32>,
        user: Option<u64>,
        is_waiting: bool,
    },
    ServerSpawnedFor {
        user: u64,
    },
    ServerReady,
    ClientLeft(Option<u32>),
    ContextOpened,
    ContextCount(u32),
    Fault(String),
}

/// The SMs that a client sees under a cap. The driver rounds down to whole pairs.
pub fn sms_under_cap(sm_count: u32, percent: f64) -> u32 {
    if percent >= 100.0 {
        sm_count
    } else {
        (2 * (f64::from(sm_count) * percent / 200.0) as u32)
            .max(2)
            .min(sm_count)
    }
}

/// Reads `50` or `33.3%`.
pub fn parse_cap(text: &str) -> Result<f64, String> {
    let cap = text
        .trim()
        .trim_end_matches('%')
        .trim_end()
        .parse::<f64>()
        .ok();
    cap.filter(|&cap| cap > 0.0 && cap <= 100.0)
        .ok_or_else(|| format!("{text:?} is not a cap; give a percentage above 0 and up to 100"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn caps_round_as_published_measurements_do() {
        for (total, percent, sms) in [
            (188, 25.0, 46),
            (188, 75.0, 140),
            (82, 50.0, 40),
            (80, 10.0, 8),
            (80, 50.0, 40),
        ] {
            assert_eq!(super::sms_under_cap(total, percent), sms);
        }
    }
}
