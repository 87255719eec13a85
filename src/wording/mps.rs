//! The short labels for MPS servers, for a process's membership, and for its cap.

use std::fmt;

use crate::harmonize::{
    Cap, Client, ClientPartition, Exit, Membership, Server, ServerChange, ServerName,
};
use crate::model::{Evidence, GpuInfo, SECOND, sms_under_cap};
use crate::text::{counted, duration, quantity};

impl Server {
    /// `MPS server 4711`
    pub fn title(&self) -> String {
        self.name().to_string()
    }

    /// `MPS: 2 clients now · server cap 100 %`
    pub fn present_text(&self) -> String {
        let mut text = format!("MPS: {}", self.clients_text().unwrap_or_default());
        if let Some(cap) = self.cap_percent {
            text += &format!(" · server cap {}", quantity(cap, "%"));
        }
        text
    }

    /// `2 clients`, or while it is being watched `no client now`.
    pub fn clients_text(&self) -> Option<String> {
        match &self.present_client_pids {
            Some(pids) if pids.is_empty() => Some("no client now".into()),
            Some(pids) => Some(format!("{} now", counted(pids.len(), "client"))),
            None if self.client_pids.is_empty() => None,
            None => Some(counted(self.client_pids.len(), "client")),
        }
    }
}

impl ServerName {
    /// `MPS server 4711`, or `the MPS server` where no pid follows.
    pub fn in_sentence(self) -> String {
        match self {
            Self::Pid(_) => self.to_string(),
            Self::Inferred | Self::Declared | Self::Unnamed => format!("the {self}"),
        }
    }
}

impl fmt::Display for ServerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pid(pid) => write!(f, "MPS server {pid}"),
            Self::Inferred => f.write_str("likely MPS server"),
            Self::Declared => f.write_str("declared MPS server"),
            Self::Unnamed => f.write_str("MPS server"),
        }
    }
}

impl fmt::Display for ServerChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cap { percent } => write!(f, "cap {}", quantity(*percent, "%")),
            Self::Stored(setting) => f.write_str(setting),
        }
    }
}

impl Membership {
    /// `likely MPS client · cap 50 % ≈ 40 SMs`
    pub fn text(&self, gpu: &GpuInfo) -> Option<String> {
        match self {
            Self::Unknown => None,
            Self::Outside { evidence, .. } => {
                Some(format!("{}not an MPS client", qualifier(*evidence)))
            }
            Self::Client(client) => {
                let limit = limit_text(client, gpu);
                Some(format!(
                    "{}MPS client · {limit}",
                    qualifier(client.evidence)
                ))
            }
        }
    }

    /// `client · cap 50 %`, for a column that is headed MPS.
    pub fn short_text(&self) -> Option<String> {
        match self {
            Self::Unknown => None,
            Self::Outside { evidence, .. } => Some(format!("{}not a client", qualifier(*evidence))),
            Self::Client(client) => {
                // Without the GPU's size, a cap is given as a percentage alone.
                let limit = limit_text(client, &GpuInfo::default());
                Some(format!("{}client · {limit}", qualifier(client.evidence)))
            }
        }
    }
}

/// The word, with its space, that goes before a claim which no file records.
fn qualifier(evidence: Evidence) -> &'static str {
    match evidence {
        Evidence::Inferred => "likely ",
        Evidence::Declared => "declared ",
        Evidence::None | Evidence::Recorded => "",
    }
}

/// A cap has a qualifier of its own only where the client's does not hold for it too.
fn limit_text(client: &Client, gpu: &GpuInfo) -> String {
    match (client.cap, client.partition) {
        (Some(cap), _) if cap.evidence == client.evidence => format!("cap {}", cap.text(gpu)),
        (Some(cap), _) => format!("{}cap {}", qualifier(cap.evidence), cap.text(gpu)),
        (None, Some(partition)) => partition.to_string(),
        (None, None) => "cap not known".into(),
    }
}

impl Client {
    /// How long it was connected, where a file records that.
    pub fn connection_text(&self) -> Option<String> {
        if self.evidence != Evidence::Recorded {
            return None;
        }

        let sure = self.connection.sure.duration();
        let length = duration(sure);
        Some(match self.connection.exit {
            Exit::Logged if sure == 0 => "connected too briefly to be timed".into(),
            Exit::Logged => format!("connected for {length}"),
            Exit::Unattributed => {
                format!("connected for at least {length}, until one of the unnamed exits")
            }
            Exit::NotLogged if sure <= SECOND => "no exit logged".into(),
            Exit::NotLogged => format!("connected for at least {length}, with no exit logged"),
        })
    }
}

impl Cap {
    /// `50 % ≈ 40 SMs`
    pub fn text(self, gpu: &GpuInfo) -> String {
        let percent = quantity(self.percent, "%");
        match gpu.sm_count {
            Some(total) => format!("{percent} ≈ {} SMs", sms_under_cap(total, self.percent)),
            None => percent,
        }
    }
}

impl fmt::Display for ClientPartition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.sm_count {
            Some(sms) => write!(f, "exclusive partition of {sms} SMs"),
            None => f.write_str("in a static partition"),
        }
    }
}
