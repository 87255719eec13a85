//! A scenario as it is written. People keep these files, so keys are only ever added.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::model::{Ns, parse_duration};
use crate::text::exact_duration;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub title: Option<String>,
    pub gpu: String,
    /// In place of the preset's number.
    pub sms: Option<u32>,
    pub mode: Mode,
    /// Steps begin until then.
    pub duration: Time,
    pub quantum: Option<Time>,
    pub switch_cost: Option<Time>,
    /// In percent.
    pub jitter: Option<f64>,
    pub seed: Option<u32>,
    #[serde(default, rename = "process")]
    pub processes: Vec<Process>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    TimeSliced,
    Mps,
    MpsCaps,
    Partitions,
    Mig,
}

impl Mode {
    pub const ALL: [Self; 5] = [
        Self::TimeSliced,
        Self::Mps,
        Self::MpsCaps,
        Self::Partitions,
        Self::Mig,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::TimeSliced => "Time slicing",
            Self::Mps => "MPS",
            Self::MpsCaps => "MPS with caps",
            Self::Partitions => "Static partitions",
            Self::Mig => "MIG",
        }
    }

    pub fn has_server(self) -> bool {
        matches!(self, Self::Mps | Self::MpsCaps | Self::Partitions)
    }

    pub fn has_shares(self) -> bool {
        matches!(self, Self::MpsCaps | Self::Partitions | Self::Mig)
    }

    pub fn is_exclusive(self) -> bool {
        matches!(self, Self::Partitions | Self::Mig)
    }
}

/// What it leaves out comes from its workload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Process {
    pub name: String,
    pub workload: Option<String>,
    /// Its cap, partition or MIG instance, in percent of the GPU.
    pub share: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub missed_daemon: bool,
    pub start: Option<Time>,
    pub steps: Option<u32>,
    pub step_name: Option<String>,
    pub launch: Option<Time>,
    pub sync: Option<Time>,
    pub pause: Option<Time>,
    #[serde(default, rename = "phase", skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<Phase>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phase {
    /// That of its NVTX range.
    pub name: Option<String>,
    pub repeat: Option<u32>,
    pub kernels: Vec<Kernel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kernel {
    pub name: String,
    pub blocks: u32,
    /// How long one block runs if memory keeps up.
    pub time: Time,
    pub threads: Option<u32>,
    pub registers: Option<u32>,
    pub shared: Option<u32>,
    /// What one block reads and writes.
    pub bytes: Option<u32>,
    pub stream: Option<u8>,
    pub priority: Option<i32>,
    /// CPU work before its launch.
    pub delay: Option<Time>,
}

/// Written with its unit, as in `"2.5ms"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[expect(
    unnameable_types,
    reason = "it is reachable only through its conversion to `String`"
)]
pub struct Time(pub Ns);

impl TryFrom<String> for Time {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        parse_duration(&text).map(Self)
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        exact_duration(time.0)
    }
}

impl Scenario {
    pub fn to_toml(&self) -> String {
        toml::to_string(self).unwrap_or_default()
    }

    /// Without one of its own, a process has no cap, or an equal part of what the others leave.
    pub fn share_of(&self, process: &Process) -> f64 {
        let members = || {
            self.processes
                .iter()
                .filter(|other| self.mode == Mode::Mig || !other.missed_daemon)
        };
        let left = 100.0 - members().filter_map(|other| other.share).sum::<f64>();
        let equal_part = left
            / members()
                .filter(|other| other.share.is_none())
                .count()
                .max(1) as f64;
        process.share.unwrap_or(if self.mode.is_exclusive() {
            equal_part.max(1.0)
        } else {
            100.0
        })
    }
}

/// The built-in ones, each under its `name`.
pub fn workloads() -> &'static [Process] {
    #[derive(Deserialize)]
    struct File {
        process: Vec<Process>,
    }
    static ALL: LazyLock<Vec<Process>> = LazyLock::new(|| {
        super::parse::<File>(include_str!("../../assets/workloads.toml"))
            .map_or(Vec::new(), |file| file.process)
    });
    &ALL
}
