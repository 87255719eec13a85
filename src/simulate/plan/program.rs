//! What a process does in each of its steps.

use std::ops::Range;

use super::{Plan, time_within};
use crate::model::{LaunchShape, Ns, SmResources};
use crate::simulate::scenario::{Kernel, Phase};
use crate::simulate::{Fault, Place, Process, workloads};

const MOST_LAUNCHES_IN_STEP: usize = 10_000;
const LAUNCH: Ns = 6_000;
const SYNC: Ns = 6_000;

pub struct Program {
    pub start: Ns,
    pub steps: Option<u32>,
    pub step_name: String,
    pub launch: Ns,
    pub sync: Ns,
    pub pause: Ns,
    pub launches: Vec<Launch>,
    /// Indexes into `launches`, in the order of one step.
    pub order: Vec<usize>,
    /// The named parts of `order`.
    pub phases: Vec<(String, Range<usize>)>,
}

pub struct Launch {
    pub name: String,
    pub shape: LaunchShape,
    pub block: SmResources,
    pub time: Ns,
    pub bytes: u32,
    pub stream: u8,
    pub priority: i32,
    pub delay: Ns,
}

impl Program {
    pub(super) fn new(process: &Process, place: &Place, plan: &Plan) -> Result<Self, Fault> {
        let names = || {
            workloads()
                .iter()
                .map(|known| known.name.as_str())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let (base, shrink) = match (&process.workload, process.phases.is_empty()) {
            (Some(name), true) => {
                let unknown = || {
                    place.fault(
                        "workload",
                        format!("there is no workload {name:?}. Use one of {}", names()),
                    )
                };
                (
                    workloads()
                        .iter()
                        .find(|known| known.name == *name)
                        .ok_or_else(unknown)?,
                    plan.gpu.shrink,
                )
            }
            (None, false) => (process, 1),
            _ => {
                return Err(place.fault(
                    "workload",
                    format!(
                        "give either `[[process.phase]]` tables or a `workload`: {}",
                        names()
                    ),
                ));
            }
        };
        place.require("name", !process.name.trim().is_empty(), "a word or more")?;
        place.require("steps", process.steps != Some(0), "at least 1")?;
        let mut program = Self {
            start: time_within(place, "start", process.start, 0)?.unwrap_or(0),
            steps: process.steps,
            step_name: process
                .step_name
                .as_deref()
                .or(base.step_name.as_deref())
                .unwrap_or("step")
                .into(),
            launch: time_within(place, "launch", process.launch.or(base.launch), 1)?
                .unwrap_or(LAUNCH),
            sync: time_within(place, "sync", process.sync.or(base.sync), 1)?.unwrap_or(SYNC),
            pause: time_within(place, "pause", process.pause.or(base.pause), 0)?.unwrap_or(0),
            launches: Vec::new(),
            order: Vec::new(),
            phases: Vec::new(),
        };
        place.require(
            "start",
            program.start < plan.scenario.duration.0,
            "less than `duration`",
        )?;
        for (index, phase) in base.phases.iter().enumerate() {
            program.add_phase(phase, &place.item("phase", index), plan, shrink)?;
        }
        Ok(program)
    }

    fn add_phase(
        &mut self,
        phase: &Phase,
        place: &Place,
        plan: &Plan,
        shrink: u32,
    ) -> Result<(), Fault> {
        let (repeat, first, before) = (
            phase.repeat.unwrap_or(1) as usize,
            self.launches.len(),
            self.order.len(),
        );
        let count = repeat.saturating_mul(phase.kernels.len());
        place.require(
            "kernels",
            !phase.kernels.is_empty(),
            "a list of at least one kernel",
        )?;
        place.require(
            "repeat",
            repeat > 0 && count <= MOST_LAUNCHES_IN_STEP - before,
            "at least 1, and leave a step at most 10,000 launches",
        )?;
        for (index, kernel) in phase.kernels.iter().enumerate() {
            let place = place.item("kernels", index);
            let launch = Launch::new(kernel, &place, plan, shrink)?;
            let agrees = self
                .launches
                .iter()
                .all(|other| other.stream != launch.stream || other.priority == launch.priority);
            place.require("priority", agrees, "the same for all kernels of a stream")?;
            self.launches.push(launch);
        }
        self.order
            .extend((first..self.launches.len()).cycle().take(count));
        self.phases.extend(
            phase
                .name
                .clone()
                .map(|name| (name, before..before + count)),
        );
        Ok(())
    }
}

impl Launch {
    fn new(kernel: &Kernel, place: &Place, plan: &Plan, shrink: u32) -> Result<Self, Fault> {
        let (threads, registers) = (
            kernel.threads.unwrap_or(256),
            kernel.registers.unwrap_or(32),
        );
        let (stream, priority) = (kernel.stream.unwrap_or(0), kernel.priority.unwrap_or(0));
        place.require(
            "blocks",
            (1..=1_000_000).contains(&kernel.blocks),
            "from 1 to 1,000,000",
        )?;
        place.require("threads", (1..=1_024).contains(&threads), "from 1 to 1,024")?;
        place.require("registers", (1..=255).contains(&registers), "from 1 to 255")?;
        place.require("stream", stream < 16, "from 0 to 15")?;
        place.require(
            "priority",
            (-5..=0).contains(&priority),
            "from 0 to -5, which runs first",
        )?;
        let shape = LaunchShape {
            grid: [kernel.blocks.div_ceil(shrink), 1, 1],
            block: [threads, 1, 1],
            registers: Some(registers),
            shared_bytes: Some(kernel.shared.unwrap_or(0)),
        };
        let block = SmResources::of_block(shape, plan.gpu.capability)
            .filter(|&block| plan.sm.room_for(block) > 0);
        let too_large = || {
            format!(
                "one block does not fit on an SM of the {}. Lower `threads`, `registers` or `shared`",
                plan.gpu.name
            )
        };
        Ok(Self {
            name: kernel.name.clone(),
            shape,
            block: block.ok_or_else(|| place.fault("name", too_large()))?,
            time: time_within(place, "time", Some(kernel.time), 100)?.unwrap_or_default(),
            bytes: kernel.bytes.unwrap_or(0),
            stream,
            priority,
            delay: time_within(place, "delay", kernel.delay, 0)?.unwrap_or(0),
        })
    }
}
