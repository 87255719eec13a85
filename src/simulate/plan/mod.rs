//! Checks a scenario, and turns it into a plan with every default filled in.

mod check;
mod data;
mod memory;
mod program;
mod shares;
mod times;

pub use check::MOST_PROCESSES;
pub use data::{Device, Job, KernelLaunch, SimulationPlan, StepProgram};
