//! Checks the keys at the top of a scenario, and then has each process checked in turn.

use typed_index_collections::TiVec;

use super::data::SimulationPlan;
use super::program::checked_program;
use super::shares::add_job;
use super::times::checked_time;
use crate::model::{Ns, SmResources};
use crate::simulate::fault::{Fault, KeyPath};
use crate::simulate::gpus::{GPUS, gpu_keys};
use crate::simulate::scenario::{Mode, Scenario, Time};

/// As many as an MPS server takes.
pub const MOST_PROCESSES: usize = 48;

const DEFAULT_QUANTUM: Time = Time(2_200_000);
/// Fitted to two time-sliced processes on an A5000.
const DEFAULT_SWITCH_COST: Time = Time(77_000);
const DEFAULT_JITTER_PERCENT: f64 = 3.0;
const SHORTEST_DURATION: Ns = 1_000;
const SHORTEST_QUANTUM: Ns = 1_000;

impl SimulationPlan {
    pub fn new(scenario: &Scenario) -> Result<Self, Fault> {
        let mut plan = plan_without_jobs(scenario)?;

        for (index, process) in scenario.processes.iter().enumerate() {
            let place = KeyPath::default().item("process", index);
            let program = checked_program(process, &place, &plan)?;
            add_job(&mut plan, process, program, &place)?;
        }
        Ok(plan)
    }
}

fn plan_without_jobs(scenario: &Scenario) -> Result<SimulationPlan, Fault> {
    let top = KeyPath::default();

    let gpu = GPUS.iter().find(|gpu| gpu.key == scenario.gpu);
    let gpu = gpu.ok_or_else(|| unknown_gpu(scenario))?;
    let sm = SmResources::of_sm(gpu.capability).ok_or_else(|| unknown_gpu(scenario))?;

    let sm_count = scenario.sms.unwrap_or(gpu.sms);
    let resizes_mig = scenario.sms.is_some() && scenario.mode == Mode::Mig;
    top.require("sms", (1..=256).contains(&sm_count), "from 1 to 256")?;
    top.require("sms", !resizes_mig, "left out with MIG")?;

    let jitter_percent = scenario.jitter.unwrap_or(DEFAULT_JITTER_PERCENT);
    let is_jitter_sound = (0.0..=50.0).contains(&jitter_percent);
    top.require("jitter", is_jitter_sound, "from 0 to 50 percent")?;

    checked_time(&top, "duration", scenario.duration, SHORTEST_DURATION)?;

    if !(1..=MOST_PROCESSES).contains(&scenario.processes.len()) {
        let cause = format!("a scenario needs from 1 to {MOST_PROCESSES} `[[process]]` tables");
        let first_too_many = top.item("process", MOST_PROCESSES);
        return Err(first_too_many.fault("name", cause));
    }

    let quantum = scenario.quantum.unwrap_or(DEFAULT_QUANTUM);
    let switch_cost = scenario.switch_cost.unwrap_or(DEFAULT_SWITCH_COST);
    Ok(SimulationPlan {
        scenario: scenario.clone(),
        gpu,
        sm_count,
        sm,
        quantum: checked_time(&top, "quantum", quantum, SHORTEST_QUANTUM)?,
        switch_cost: checked_time(&top, "switch_cost", switch_cost, 0)?,
        jitter: jitter_percent / 100.0,
        devices: TiVec::new(),
        jobs: TiVec::new(),
    })
}

fn unknown_gpu(scenario: &Scenario) -> Fault {
    let known = gpu_keys(|_| true);
    let cause = format!("there is no GPU {:?}. Use one of {known}", scenario.gpu);
    KeyPath::default().fault("gpu", cause)
}
