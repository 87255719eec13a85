//! The words for the reasons and settings that a recording stores, and for what they are about.

use std::fmt::{self, Display, Formatter};

use crate::model::SeenOutsideReason;
use crate::record::{
    NamespaceSettings, NvmlQuery, ProcessLabel, SampledDevice, SeenServerFault, SeriesOff,
    SeriesOffReason,
};

impl Display for SampledDevice {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.instance {
            Some(instance) => write!(f, "GPU {} MIG {instance}", self.index),
            None => write!(f, "GPU {}", self.index),
        }
    }
}

impl Display for ProcessLabel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{name} (pid {})", self.pid),
            None => write!(f, "Pid {}", self.pid),
        }
    }
}

impl Display for NvmlQuery {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Series(name) => name,
            Self::ComputeProcesses => "List of compute processes",
            Self::GraphicsProcesses => "List of graphics processes",
            Self::MpsClients => "List of MPS clients",
            Self::TimeShares => "Time share of processes",
            Self::ThrottleReasons => "Throttle reasons",
            Self::Gpm => "SM activity and other GPM metrics",
            Self::NvlinkTraffic => "NVLink traffic",
        })
    }
}

impl Display for SeriesOff {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let reason = match self.reason {
            SeriesOffReason::NotSupported => "this GPU does not support it",
            SeriesOffReason::MissingFunction => "this driver lacks the function",
            SeriesOffReason::NoPermission => "this user may not read it",
        };
        write!(f, "{}, {}: {reason}", self.device, self.query)
    }
}

impl Display for SeenOutsideReason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotAmongDriversClients => {
                "The driver lists it on the GPU, but not among the MPS clients."
            }
            Self::NotAmongDaemonsClients => "The daemon does not list it among its clients.",
            Self::ListedAsPlainCompute => "nvidia-smi lists it as C, and the MPS clients as M+C.",
            Self::PlainContextAndNoDaemon => {
                "CUPTI does not mark its context as one of MPS, and no daemon was found."
            }
        })
    }
}

impl Display for SeenServerFault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::StatusFromDaemon => f.write_str("The daemon reports its status as FAULT"),
        }
    }
}

/// For example `priority 1, memory limit 8G` or `namespace fast: cap 70 %`.
impl Display for NamespaceSettings<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(namespace) = self.namespace {
            write!(f, "namespace {namespace}: ")?;
        }

        let mut parts = Vec::new();
        if let Some(cap) = self.cap {
            parts.push(format!("cap {cap} %"));
        }
        if let Some(priority) = self.priority {
            parts.push(format!("priority {priority}"));
        }
        if let Some(limit) = self.memory_limit {
            parts.push(format!("memory limit {limit}"));
        }
        f.write_str(&parts.join(", "))
    }
}
