//! A simulation as an ordinary source, made through the same builder as every other.

mod counters;
mod description;
mod events;
mod identities;

use super::history::History;
use super::plan::SimulationPlan;
use crate::model::{Source, SourceBuilder, Span};

pub fn build_source(plan: &SimulationPlan, history: &History) -> Source {
    let mut builder = SourceBuilder::default();
    description::describe_source(&mut builder.source, plan);

    for (id, device) in plan.devices.iter_enumerated() {
        builder.add_gpu(description::gpu_info(plan, id, device));
    }
    let whole = Span::new(0, history.end());
    description::add_server_and_partitions(&mut builder.source, plan, whole);

    for job in plan.jobs.keys() {
        builder.add_process(description::process_info(plan, history, job));
        events::add_steps(&mut builder, plan, history, job);
    }

    events::add_turns(&mut builder, plan, history);
    for device in plan.devices.keys() {
        counters::add_counters(&mut builder, plan, history, device);
    }

    // Every job launches at least one kernel, so the builder always has a source to give.
    builder.finish().unwrap_or_default()
}
