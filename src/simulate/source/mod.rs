//! A simulation as an ordinary source, made through the same builder as every other.

mod counters;
mod description;
mod events;
mod identities;
mod memory;

use super::history::History;
use super::plan::SimulationPlan;
use crate::model::{Source, SourceBuilder};

pub fn build_source(plan: &SimulationPlan, history: &History) -> Source {
    let mut builder = SourceBuilder::default();
    description::describe_source(&mut builder.source, plan);

    for (id, device) in plan.devices.iter_enumerated() {
        builder.add_gpu(description::gpu_info(plan, id, device));
    }
    description::add_server_and_partitions(&mut builder.source, plan, history);

    for job in plan.jobs.keys() {
        builder.add_process(description::process_info(plan, history, job));
        events::add_steps(&mut builder, plan, history, job);
    }

    events::add_turns(&mut builder, plan, history);
    for device in plan.devices.keys() {
        counters::add_counters(&mut builder, plan, history, device);
        memory::add_memory_counters(&mut builder, plan, history, device);
    }

    // Every job makes at least one call, so the builder always has a source to give.
    builder.finish().unwrap_or_default()
}
