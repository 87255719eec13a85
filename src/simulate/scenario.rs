//! A scenario as it is written. People keep these files, so keys are only ever added.
//!
//! The names of the types here show in the messages about a wrong file.

use serde::{Deserialize, Serialize};

use super::document::parse;
use crate::model::{Ns, parse_duration};
use crate::text::exact_duration;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub title: Option<String>,
    /// The key of one of the presets.
    pub gpu: String,
    /// Replaces the preset's number of SMs.
    pub sms: Option<u32>,
    pub mode: Mode,
    /// Steps begin until this time, and all that began finish.
    pub duration: Time,
    /// The longest turn under time slicing.
    pub quantum: Option<Time>,
    /// The time between two turns.
    pub switch_cost: Option<Time>,
    /// By how many percent at most the times of launches, kernels and pauses vary.
    pub jitter: Option<f64>,
    pub seed: Option<u32>,
    /// Whether blocks on one SM compete for its arithmetic. They do unless this is `false`.
    pub contention: Option<bool>,
    pub compute_mode: Option<ComputeMode>,
    #[serde(default, rename = "process")]
    pub processes: Vec<Process>,
}

/// How many contexts the GPU takes, as `nvidia-smi -c` sets it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ComputeMode {
    Default,
    ExclusiveProcess,
}

/// How the processes share the GPU.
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

    /// Whether there is an MPS server.
    pub fn has_server(self) -> bool {
        matches!(self, Self::Mps | Self::MpsCaps | Self::Partitions)
    }

    /// Whether a process's `share` has any effect.
    pub fn has_shares(self) -> bool {
        matches!(self, Self::MpsCaps | Self::Partitions | Self::Mig)
    }

    /// Whether a share is a set of SMs that no other process may use.
    pub fn is_exclusive(self) -> bool {
        matches!(self, Self::Partitions | Self::Mig)
    }
}

/// A program that repeats one step. What it leaves out comes from its workload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Process {
    pub name: String,
    /// The name of a built-in workload, in place of `phases`.
    pub workload: Option<String>,
    /// Its cap, partition or MIG instance, in percent of the GPU.
    pub share: Option<f64>,
    /// Whether it runs outside MPS although there is a server.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub missed_daemon: bool,
    pub start: Option<Time>,
    /// The most steps that it takes.
    pub steps: Option<u32>,
    pub step_name: Option<String>,
    /// The CPU time of one launch.
    pub launch: Option<Time>,
    /// The CPU time to return from synchronizing.
    pub sync: Option<Time>,
    /// The CPU time between two steps.
    pub pause: Option<Time>,
    /// From this time on, the first of its blocks to run uses an illegal address.
    pub fault_at: Option<Time>,
    /// The device memory that it takes as it starts.
    pub memory_gib: Option<f64>,
    /// How much more it takes for each later step.
    pub growth_gib: Option<f64>,
    /// The most that MPS lets it take, if it is a client.
    pub memory_limit_gib: Option<f64>,
    #[serde(default, rename = "phase", skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<Phase>,
}

impl Process {
    /// The same process with a built-in workload, in place of its own kernels and their timing.
    pub fn with_workload(&self, workload: &str) -> Self {
        Self {
            workload: Some(workload.into()),
            steps: None,
            step_name: None,
            launch: None,
            sync: None,
            pause: None,
            phases: Vec::new(),
            ..self.clone()
        }
    }
}

/// A part of every step, which launches its kernels `repeat` times over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Phase {
    /// With a name, the phase gets an NVTX range.
    pub name: Option<String>,
    pub repeat: Option<u32>,
    pub kernels: Vec<Kernel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kernel {
    pub name: String,
    pub blocks: u32,
    /// How long one block runs if neither its SM nor memory holds it up.
    pub time: Time,
    /// In each block.
    pub threads: Option<u32>,
    /// For each thread.
    pub registers: Option<u32>,
    /// Bytes of shared memory for each block.
    pub shared: Option<u32>,
    /// What one block reads and writes.
    pub bytes: Option<u32>,
    /// The percentage of an SM's arithmetic that one block keeps busy.
    pub compute: Option<u32>,
    pub stream: Option<u8>,
    pub priority: Option<i32>,
    /// CPU work before its launch.
    pub delay: Option<Time>,
}

/// A length of time, written with its unit, as in `"2.5ms"`.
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
    /// Reads the scenario inside a saved simulation, so that it gives the same kernels again.
    pub fn from_saved(text: &str) -> Result<Self, String> {
        let mut scenario: Self = parse(text)?;

        // A file without this key was made by a model without contention.
        scenario.contention.get_or_insert(false);
        Ok(scenario)
    }

    /// The text that [`Self::from_saved`] reads.
    pub(super) fn to_saved(&self) -> String {
        let spelled_out = Self {
            contention: Some(self.has_contention()),
            ..self.clone()
        };
        spelled_out.to_toml()
    }

    pub(super) fn has_contention(&self) -> bool {
        self.contention.unwrap_or(true)
    }

    /// The same processes as they would run with nothing set up, which is to take turns.
    pub fn time_sliced(&self) -> Self {
        Self {
            mode: Mode::TimeSliced,
            compute_mode: None,
            ..self.clone()
        }
    }

    pub fn to_toml(&self) -> String {
        // Every field has a form in TOML, so this cannot fail.
        toml::to_string(self).unwrap_or_default()
    }

    /// A process's share in percent. If the scenario gives none, the process has no cap, or in an
    /// exclusive mode an equal part of what the others leave.
    pub fn share_of(&self, process: &Process) -> f64 {
        match process.share {
            Some(share) => share,
            None if self.mode.is_exclusive() => self.equal_part().max(1.0),
            None => 100.0,
        }
    }

    fn equal_part(&self) -> f64 {
        let mut taken = 0.0;
        let mut without_share = 0_u32;
        for process in &self.processes {
            // A process that missed the daemon gets no partition, but MIG needs no daemon.
            if process.missed_daemon && self.mode != Mode::Mig {
                continue;
            }

            match process.share {
                Some(share) => taken += share,
                None => without_share += 1,
            }
        }

        (100.0 - taken) / f64::from(without_share.max(1))
    }
}
