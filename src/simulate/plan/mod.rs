//! A scenario checked, with every default filled in.

mod program;
mod shares;

use std::ops::Range;

use super::gpus::{GPUS, Preset};
use super::{Fault, Mode, Place, Scenario, Time};
use crate::model::{MINUTE, Ns, SmResources};
pub use program::{Launch, Program};

/// As many as an MPS server takes.
pub const MOST_PROCESSES: usize = 48;
const QUANTUM: Ns = 2_200_000;
/// Fitted to two time-sliced processes on an A5000.
const SWITCH_COST: Ns = 77_000;
const JITTER_PERCENT: f64 = 3.0;

pub struct Plan {
    pub scenario: Scenario,
    pub gpu: &'static Preset,
    pub sm_count: u32,
    pub sm: SmResources,
    pub quantum: Ns,
    pub switch_cost: Ns,
    /// As a fraction.
    pub jitter: f64,
    /// The GPU, or its MIG instances.
    pub devices: Vec<Device>,
    /// Parallel to the scenario's processes.
    pub jobs: Vec<Job>,
}

pub struct Device {
    pub sms: Range<usize>,
    /// In bytes per nanosecond.
    pub bandwidth: f64,
    pub mig_slices: Option<u32>,
}

pub struct Job {
    pub program: Program,
    pub device: usize,
    /// Where its blocks may go, and on how many of those SMs at once.
    pub sms: Range<usize>,
    pub most_sms: usize,
    pub is_client: bool,
    pub cap: Option<f64>,
}

impl Plan {
    pub fn new(scenario: &Scenario) -> Result<Self, Fault> {
        let top = Place::default();
        let preset = GPUS.iter().find(|gpu| gpu.key == scenario.gpu);
        let (gpu, sm) = preset
            .and_then(|gpu| Some((gpu, SmResources::of_sm(gpu.capability)?)))
            .ok_or_else(|| {
                top.fault(
                    "gpu",
                    format!(
                        "there is no GPU {:?}. Use one of {}",
                        scenario.gpu,
                        gpu_keys(|_| true)
                    ),
                )
            })?;
        let (sm_count, jitter) = (
            scenario.sms.unwrap_or(gpu.sms),
            scenario.jitter.unwrap_or(JITTER_PERCENT),
        );
        top.require("sms", (1..=256).contains(&sm_count), "from 1 to 256")?;
        top.require(
            "sms",
            scenario.sms.is_none() || scenario.mode != Mode::Mig,
            "left out with MIG",
        )?;
        top.require(
            "jitter",
            (0.0..=50.0).contains(&jitter),
            "from 0 to 50 percent",
        )?;
        time_within(&top, "duration", Some(scenario.duration), 1_000)?;
        if !(1..=MOST_PROCESSES).contains(&scenario.processes.len()) {
            let cause = format!("a scenario needs from 1 to {MOST_PROCESSES} `[[process]]` tables");
            return Err(top.item("process", MOST_PROCESSES).fault("name", cause));
        }
        let mut plan = Self {
            scenario: scenario.clone(),
            gpu,
            sm_count,
            sm,
            quantum: time_within(&top, "quantum", scenario.quantum, 1_000)?.unwrap_or(QUANTUM),
            switch_cost: time_within(&top, "switch_cost", scenario.switch_cost, 0)?
                .unwrap_or(SWITCH_COST),
            jitter: jitter / 100.0,
            devices: Vec::new(),
            jobs: Vec::new(),
        };
        for (index, process) in scenario.processes.iter().enumerate() {
            let place = top.item("process", index);
            let program = Program::new(process, &place, &plan)?;
            plan.add_job(process, program, &place)?;
        }
        Ok(plan)
    }

    /// Jobs with the same number never take turns. An MPS server is one context, named by its first client.
    pub fn context_of(&self, job: usize) -> usize {
        self.jobs
            .iter()
            .position(|other| other.is_client && self.jobs[job].is_client)
            .unwrap_or(job)
    }
}

fn gpu_keys(is_chosen: impl Fn(&Preset) -> bool) -> String {
    GPUS.iter()
        .filter(|gpu| is_chosen(gpu))
        .map(|gpu| gpu.key)
        .collect::<Vec<_>>()
        .join(", ")
}

fn time_within(
    place: &Place,
    key: &'static str,
    time: Option<Time>,
    least: Ns,
) -> Result<Option<Ns>, Fault> {
    let rule = format!("from {} to 60 s", crate::text::duration(least));
    place.require(
        key,
        time.is_none_or(|time| (least..=MINUTE).contains(&time.0)),
        &rule,
    )?;
    Ok(time.map(|time| time.0))
}
