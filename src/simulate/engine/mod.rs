//! Plays a plan out, from one event to the next.
//!
//! Stepping through time, or following each block, would take too long. But blocks of a kernel
//! that are placed together run at one speed and end together, so they count as one *wave*. Speeds
//! change only at an *event*: a wave ends, a kernel is launched or becomes ready, or a quantum
//! ends. The engine jumps from each event to the next.
//!
//! ```text
//! CPU      ▌▌ launches A and B, then waits to synchronize          ▌ returns
//! SM 0-3     [A wave 1    ][A wave 2    ]
//! SM 4-7     [A wave 1    ][B wave 1                             ]
//! events   ^^^             ^             ^                       ^
//! ```
//!
//! - `device` is the loop over events, and passes the GPU from context to context.
//! - `context` has the waves of one context, and sets how fast its SMs and memory let them run.
//! - `sms` decides which SMs the blocks of a wave go to.
//! - `host` is the CPU side of a process, `stream` its queues of kernels, and `jitter` its noise.
//! - `failures` has the rules by which a process is refused, runs out of memory or is stopped.

mod context;
mod device;
mod failures;
mod host;
mod jitter;
mod sms;
mod stream;

use super::fault::Fault;
use super::history::History;
use super::plan::SimulationPlan;
use device::DeviceEngine;

pub fn run(plan: &SimulationPlan) -> Result<History, Fault> {
    let mut history = History::default();
    let mut effort = 0;

    // MIG instances share nothing, so each device is played out by itself.
    for device in plan.devices.keys() {
        DeviceEngine::new(plan, device, &mut history, &mut effort).run()?;
    }
    Ok(history)
}
