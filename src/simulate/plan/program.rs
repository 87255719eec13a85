//! Checks what a process does in each step: its own phases, or those of a built-in workload.

use typed_index_collections::TiVec;

use super::data::{KernelLaunch, NamedPhase, SimulationPlan, StepProgram};
use super::times::checked_time;
use crate::model::{LaunchShape, Ns, SmResources};
use crate::simulate::fault::{Fault, KeyPath};
use crate::simulate::ids::StreamId;
use crate::simulate::samples::workloads;
use crate::simulate::scenario::{Kernel, Phase, Process, Time};

const MOST_LAUNCHES_IN_STEP: usize = 10_000;
const SHORTEST_BLOCK_TIME: Ns = 100;

const NO_TIME: Time = Time(0);
const DEFAULT_LAUNCH_TIME: Time = Time(6_000);
const DEFAULT_SYNC_TIME: Time = Time(6_000);
const DEFAULT_THREADS: u32 = 256;
const DEFAULT_REGISTERS: u32 = 32;

pub fn checked_program(
    process: &Process,
    place: &KeyPath,
    plan: &SimulationPlan,
) -> Result<StepProgram, Fault> {
    let workload = workload_of(process, place)?;
    place.require("name", !process.name.trim().is_empty(), "a word or more")?;
    place.require("steps", process.steps != Some(0), "at least 1")?;

    let start = process.start.unwrap_or(NO_TIME);
    let step_name = process.step_name.as_ref().or(workload.step_name.as_ref());
    let launch_time = process
        .launch
        .or(workload.launch)
        .unwrap_or(DEFAULT_LAUNCH_TIME);
    let sync_time = process.sync.or(workload.sync).unwrap_or(DEFAULT_SYNC_TIME);
    let pause = process.pause.or(workload.pause).unwrap_or(NO_TIME);
    let mut program = StepProgram {
        start: checked_time(place, "start", start, 0)?,
        most_steps: process.steps,
        step_name: step_name.map_or("step", String::as_str).to_owned(),
        launch_time: checked_time(place, "launch", launch_time, 1)?,
        sync_time: checked_time(place, "sync", sync_time, 1)?,
        pause: checked_time(place, "pause", pause, 0)?,
        fault_at: None,
        launches: TiVec::new(),
        order: Vec::new(),
        phases: Vec::new(),
    };
    let starts_in_time = program.start < plan.scenario.duration.0;
    place.require("start", starts_in_time, "less than `duration`")?;

    if let Some(time) = process.fault_at {
        program.fault_at = Some(checked_time(place, "fault_at", time, 0)?);
    }

    let is_built_in = process.workload.is_some();
    let shrink = if is_built_in { plan.gpu.shrink } else { 1 };
    for (index, phase) in workload.phases.iter().enumerate() {
        add_phase(
            &mut program,
            phase,
            &place.item("phase", index),
            plan,
            shrink,
        )?;
    }
    Ok(program)
}

/// The built-in workload that a process names, or else the process itself.
fn workload_of<'a>(process: &'a Process, place: &KeyPath) -> Result<&'a Process, Fault> {
    let has_phases = !process.phases.is_empty();

    match &process.workload {
        None if has_phases => Ok(process),
        Some(name) if !has_phases => {
            if let Some(workload) = workloads().iter().find(|known| known.name == *name) {
                return Ok(workload);
            }

            let known = workload_names();
            let cause = format!("there is no workload {name:?}. Use one of {known}");
            Err(place.fault("workload", cause))
        }
        _ => {
            let known = workload_names();
            let cause = format!("give either `[[process.phase]]` tables or a `workload`: {known}");
            Err(place.fault("workload", cause))
        }
    }
}

fn workload_names() -> String {
    let names: Vec<&str> = workloads().iter().map(|known| &*known.name).collect();
    names.join(", ")
}

fn add_phase(
    program: &mut StepProgram,
    phase: &Phase,
    place: &KeyPath,
    plan: &SimulationPlan,
    shrink: u32,
) -> Result<(), Fault> {
    let has_kernels = !phase.kernels.is_empty();
    place.require("kernels", has_kernels, "a list of at least one kernel")?;

    let repeat = phase.repeat.unwrap_or(1) as usize;
    let launch_count = repeat.saturating_mul(phase.kernels.len());
    let fits = launch_count <= MOST_LAUNCHES_IN_STEP - program.order.len();
    let rule = "at least 1, and leave a step at most 10,000 launches";
    place.require("repeat", repeat > 0 && fits, rule)?;

    let mut launches = Vec::new();
    for (index, kernel) in phase.kernels.iter().enumerate() {
        let place = place.item("kernels", index);
        let launch = checked_launch(kernel, &place, plan, shrink)?;

        let disagrees = |other: &KernelLaunch| {
            other.stream == launch.stream && other.priority != launch.priority
        };
        let agrees = !program.launches.iter().any(disagrees);
        place.require("priority", agrees, "the same for all kernels of a stream")?;

        launches.push(program.launches.push_and_get_key(launch));
    }

    let first_position = program.order.len();
    program.order.extend(launches.repeat(repeat));
    if let Some(name) = &phase.name {
        program.phases.push(NamedPhase {
            name: name.clone(),
            positions: first_position..program.order.len(),
        });
    }
    Ok(())
}

/// The kernel gets `shrink` times fewer blocks than it asks for.
fn checked_launch(
    kernel: &Kernel,
    place: &KeyPath,
    plan: &SimulationPlan,
    shrink: u32,
) -> Result<KernelLaunch, Fault> {
    let shape = checked_shape(kernel, place, shrink)?;

    let stream = kernel.stream.unwrap_or(0);
    place.require("stream", stream < 16, "from 0 to 15")?;

    let priority = kernel.priority.unwrap_or(0);
    let rule = "from 0 to -5, which runs first";
    place.require("priority", (-5..=0).contains(&priority), rule)?;

    let mut compute = kernel.compute.unwrap_or(0);
    place.require("compute", compute <= 100, "from 0 to 100 percent")?;
    if !plan.scenario.has_contention() {
        compute = 0;
    }

    Ok(KernelLaunch {
        name: kernel.name.clone(),
        shape,
        block: checked_block(shape, place, plan)?,
        block_time: checked_time(place, "time", kernel.time, SHORTEST_BLOCK_TIME)?,
        bytes: kernel.bytes.unwrap_or(0),
        compute,
        stream: StreamId::new(stream.into()),
        priority,
        delay: checked_time(place, "delay", kernel.delay.unwrap_or(NO_TIME), 0)?,
    })
}

fn checked_shape(kernel: &Kernel, place: &KeyPath, shrink: u32) -> Result<LaunchShape, Fault> {
    let blocks = kernel.blocks;
    let threads = kernel.threads.unwrap_or(DEFAULT_THREADS);
    let registers = kernel.registers.unwrap_or(DEFAULT_REGISTERS);

    place.require(
        "blocks",
        (1..=1_000_000).contains(&blocks),
        "from 1 to 1,000,000",
    )?;
    place.require("threads", (1..=1_024).contains(&threads), "from 1 to 1,024")?;
    place.require("registers", (1..=255).contains(&registers), "from 1 to 255")?;

    Ok(LaunchShape {
        grid: [blocks.div_ceil(shrink), 1, 1],
        block: [threads, 1, 1],
        registers: Some(registers),
        shared_bytes: Some(kernel.shared.unwrap_or(0)),
    })
}

/// What one block takes of an SM, on which it must fit.
fn checked_block(
    shape: LaunchShape,
    place: &KeyPath,
    plan: &SimulationPlan,
) -> Result<SmResources, Fault> {
    if let Some(block) = SmResources::of_block(shape, plan.gpu.capability)
        && plan.sm.room_for(block) > 0
    {
        return Ok(block);
    }

    let gpu = plan.gpu.name;
    let cause = format!(
        "one block does not fit on an SM of the {gpu}. Lower `threads`, `registers` or `shared`"
    );
    Err(place.fault("name", cause))
}
