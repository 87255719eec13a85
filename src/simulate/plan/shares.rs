//! Turns each process's share into the SMs that it may use.

use super::data::{Device, Job, SimulationPlan, StepProgram};
use super::memory::checked_memory;
use crate::model::sms_under_cap;
use crate::simulate::fault::{Fault, KeyPath};
use crate::simulate::gpus::{MIG_SIZES, MigSize, Preset, gpu_keys};
use crate::simulate::ids::{DeviceId, SmRange};
use crate::simulate::scenario::{Mode, Process};

/// Adds the job of a process, and its device if that is not in the plan yet.
pub fn add_job(
    plan: &mut SimulationPlan,
    process: &Process,
    program: StepProgram,
    place: &KeyPath,
) -> Result<(), Fault> {
    let mode = plan.scenario.mode;
    let share = plan.scenario.share_of(process);
    let rule = "a percentage above 0 and up to 100";
    place.require("share", share > 0.0 && share <= 100.0, rule)?;

    let mut job = Job {
        name: process.name.clone(),
        program,
        device: DeviceId::FIRST,
        sms: plan.all_sms(),
        most_sms: plan.all_sms().count,
        is_client: mode.has_server() && !process.missed_daemon,
        cap: None,
        memory: checked_memory(process, place)?,
    };
    if !job.is_client {
        job.memory.limit_gib = None;
    }

    match mode {
        Mode::Mig => {
            let instance = next_instance(plan, share, place)?;
            job.sms = instance.sms;
            job.device = plan.devices.push_and_get_key(instance);
        }
        Mode::Partitions if job.is_client => job.sms = next_partition(plan, share, place)?,
        Mode::MpsCaps if job.is_client => {
            job.cap = Some(share);
            job.most_sms = sms_under_cap(plan.sm_count, share) as usize;
        }
        _ => {}
    }
    plan.jobs.push(job);

    if plan.devices.is_empty() {
        let whole_gpu = Device {
            sms: plan.all_sms(),
            bandwidth: plan.gpu.bandwidth,
            memory_gib: plan.gpu.memory_gib,
            mig_size: None,
        };
        plan.devices.push(whole_gpu);
    }
    Ok(())
}

/// The SMs after those of the earlier partitions: whole chunks, rounded down, but at least one.
fn next_partition(plan: &SimulationPlan, share: f64, place: &KeyPath) -> Result<SmRange, Fault> {
    let Some(chunk) = plan.gpu.chunk else {
        return Err(lacks(plan, "static partitions", |gpu| gpu.chunk.is_some()));
    };
    let wanted = (f64::from(plan.sm_count) * share / 100.0) as u32;
    let chunks = (wanted / chunk).max(1);
    let count = (chunks * chunk) as usize;

    let last_client = plan.jobs.iter().rfind(|job| job.is_client);
    let start = last_client.map_or(0, |job| job.sms.end());
    let left = plan.all_sms().count - start;
    if count > left {
        let clients = plan
            .scenario
            .processes
            .iter()
            .filter(|it| !it.missed_daemon);
        let most = plan.sm_count / chunk;
        if clients.count() > most as usize {
            return Err(too_many_processes(plan, most, "static partitions", place));
        }

        let cause = format!(
            "a partition of {count} SMs does not fit in the {left} that are left. Partitions are \
             exclusive, so lower the shares"
        );
        return Err(place.fault("share", cause));
    }

    Ok(SmRange { start, count })
}

/// A MIG instance of the largest size within the share, but at least of the smallest.
fn next_instance(plan: &SimulationPlan, share: f64, place: &KeyPath) -> Result<Device, Fault> {
    let Some(sms_by_size) = plan.gpu.mig_sms else {
        return Err(lacks(plan, "MIG", |gpu| gpu.mig_sms.is_some()));
    };

    // One percent is added, since a seventh may be written as 14 %.
    let sevenths = (share + 1.0) * 0.07;
    let is_within_share = |size: &MigSize| f64::from(size.compute) <= sevenths;
    let position = MIG_SIZES.iter().rposition(is_within_share).unwrap_or(0);
    let size = MIG_SIZES[position];

    if !fits_beside_earlier_instances(plan, size) {
        let most = MigSize::WHOLE.compute;
        if plan.scenario.processes.len() > most as usize {
            return Err(too_many_processes(plan, most, "MIG instances", place));
        }

        let slices = size.compute;
        let cause = format!(
            "a MIG instance of {slices}g does not fit beside the others in 7 slices of compute \
             and 8 of memory. Lower the shares, or use fewer processes"
        );
        return Err(place.fault("share", cause));
    }

    let start = plan.devices.last().map_or(0, |device| device.sms.end());
    let count = sms_by_size[position] as usize;
    let share_of_memory = f64::from(size.memory) / f64::from(MigSize::WHOLE.memory);
    Ok(Device {
        sms: SmRange { start, count },
        bandwidth: plan.gpu.bandwidth * share_of_memory,
        memory_gib: plan.gpu.memory_gib * share_of_memory,
        mig_size: Some(size),
    })
}

fn fits_beside_earlier_instances(plan: &SimulationPlan, size: MigSize) -> bool {
    let mut total = size;
    for earlier in plan.devices.iter().filter_map(|device| device.mig_size) {
        total.compute += earlier.compute;
        total.memory += earlier.memory;
    }

    total.compute <= MigSize::WHOLE.compute && total.memory <= MigSize::WHOLE.memory
}

/// The fault of a scenario that would not fit with any shares.
fn too_many_processes(plan: &SimulationPlan, most: u32, parts: &str, place: &KeyPath) -> Fault {
    let gpu = plan.gpu.name;
    let cause = format!(
        "the {gpu} holds at most {most} {parts}, and each process needs its own. Use fewer \
         processes, or another mode"
    );
    place.fault("name", cause)
}

/// The fault of a mode that needs a feature which the plan's GPU does not have.
fn lacks(plan: &SimulationPlan, feature: &str, has_feature: fn(&Preset) -> bool) -> Fault {
    let gpu = plan.gpu.name;
    let others = gpu_keys(has_feature);
    let cause = format!("the {gpu} has no {feature}. Use another mode, or one of {others}");
    KeyPath::default().fault("mode", cause)
}
