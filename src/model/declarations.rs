//! What the user says about the sources, where the files are silent.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::categories::Categories;
use super::references::{GpuRef, ProcessKey, SourceId, StreamRef};
use super::time::Ns;
use super::zone::Zone;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Declarations {
    /// Added to a source's automatic place on the timeline.
    pub shifts: BTreeMap<SourceId, Ns>,
    pub zones: BTreeMap<SourceId, Zone>,
    /// The zone of every log without an entry in `zones`.
    pub default_zone: Option<Zone>,
    /// Pairs of descriptions that are of one GPU.
    pub same_gpus: Vec<(GpuRef, GpuRef)>,
    /// GPUs of logs that are not to be joined to others by inference.
    pub separate_gpus: BTreeSet<GpuRef>,
    pub mps: BTreeMap<ProcessKey, MpsDeclaration>,
    /// The run that each source belongs to, by name. It matters only in a comparison.
    pub runs: BTreeMap<SourceId, String>,
    /// Present while the sources are compared as separate runs.
    pub comparison: Option<Comparison>,
    pub timings: BTreeMap<SourceId, Timing>,
    /// How entries of `shifts` were inferred. One counts only while the shift is still its own.
    pub clock_fits: BTreeMap<SourceId, ClockFit>,
    /// The ranges that are the steps, where those are not to be found automatically.
    pub step_name: Option<String>,
    pub stream_names: BTreeMap<StreamRef, String>,
    /// They belong to the user and not to the sources, so they are not saved with those. A
    /// browser has only the bundled rules, so its worker needs none either.
    #[serde(skip)]
    pub categories: Categories,
}

/// A shift that makes a source's collectives end with those of the other ranks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClockFit {
    pub shift: Ns,
    pub error: Ns,
    pub collective_count: usize,
}

impl Declarations {
    pub fn accept_fit(&mut self, source: SourceId, fit: ClockFit) {
        self.shifts.insert(source, fit.shift);
        self.clock_fits.insert(source, fit);
    }
}

/// The times of a log that has none, or has them without a date.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timing {
    /// The time from one row to the next.
    pub interval: Option<Ns>,
    pub start: Option<Start>,
}

/// When a log's first row was written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// Nanoseconds since 1970, in UTC or else on the local wall clock.
    pub time: Ns,
    pub is_utc: bool,
}

/// The sources are separate runs, shown one above another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparison {
    /// The runs are lined up at the first range with this name, or else at their first kernels.
    pub marker: Option<String>,
}

/// Whether a process ran under MPS.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MpsDeclaration {
    Client { cap_percent: Option<f64> },
    NotClient,
}
