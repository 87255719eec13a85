//! The counters of device memory, for the processes that take any and for their GPU.

use std::collections::BTreeMap;

use super::identities::{gpu_of, process_of};
use crate::model::{CounterId, CounterInfo, CounterKind, Ns, SourceBuilder, Span};
use crate::simulate::history::History;
use crate::simulate::ids::{DeviceId, JobId};
use crate::simulate::plan::SimulationPlan;

/// From `time` on, a job holds this much.
#[derive(Clone, Copy)]
struct Holding {
    time: Ns,
    job: JobId,
    gib: f64,
}

pub fn add_memory_counters(
    builder: &mut SourceBuilder,
    plan: &SimulationPlan,
    history: &History,
    device: DeviceId,
) {
    let mut of_device = Vec::new();
    for (id, job) in plan.jobs.iter_enumerated() {
        if job.device != device || !job.memory.is_used() {
            continue;
        }

        let holdings = holdings_of(id, history);
        let counter = add_counter(builder, device, Some(id));
        add_totals(builder, counter, &holdings, history.end());
        of_device.extend(holdings);
    }

    if !of_device.is_empty() {
        of_device.sort_by_key(|holding| holding.time);
        let counter = add_counter(builder, device, None);
        add_totals(builder, counter, &of_device, history.end());
        add_capacity(builder, plan, device, history.end());
    }
}

fn add_capacity(builder: &mut SourceBuilder, plan: &SimulationPlan, device: DeviceId, end: Ns) {
    let counter = builder.add_counter(CounterInfo {
        gpu: gpu_of(device),
        process: None,
        kind: CounterKind::Other,
        name: "Memory total".into(),
        unit: "GiB".into(),
    });
    builder.add_held_value(counter, Span::new(0, end), plan.devices[device].memory_gib);
}

/// A job holds nothing until its first step, and nothing after its end.
fn holdings_of(job: JobId, history: &History) -> Vec<Holding> {
    let nothing_from = |time| Holding {
        time,
        job,
        gib: 0.0,
    };

    let mut holdings = vec![nothing_from(0)];
    for step in history.steps_of(job) {
        holdings.push(Holding {
            time: step.span.start,
            job,
            gib: step.memory_gib,
        });
    }
    holdings.push(nothing_from(history.lifetime_of(job).end));
    holdings
}

fn add_counter(builder: &mut SourceBuilder, device: DeviceId, job: Option<JobId>) -> CounterId {
    builder.add_counter(CounterInfo {
        gpu: gpu_of(device),
        process: job.map(process_of),
        kind: CounterKind::MemoryUsed,
        name: "Memory used".into(),
        unit: "GiB".into(),
    })
}

/// Adds what the jobs hold together after each of `holdings`, which are in the order of time.
fn add_totals(builder: &mut SourceBuilder, counter: CounterId, holdings: &[Holding], end: Ns) {
    let mut by_job = BTreeMap::new();
    for (position, holding) in holdings.iter().enumerate() {
        by_job.insert(holding.job, holding.gib);

        let until = holdings.get(position + 1).map_or(end, |next| next.time);
        if until > holding.time {
            let hold = Span::new(holding.time, until);
            builder.add_held_value(counter, hold, by_job.values().sum());
        }
    }
}
