//! A teaching model of a shared GPU, at the level of thread blocks and SMs.
//!
//! ```text
//! TOML ──> Scenario ──> plan ──> engine ──> History ──┬─> a Source, as a profiler would record it
//!          as written   checked             all that  ├─> each process's Pace
//!                                           happened  └─> the SM map at an instant
//! ```
//!
//! docs/simulator.md gives the model's rules. A scenario always gives the same result, bit for bit.

pub mod bulk;
mod document;
mod engine;
mod failure;
mod fault;
mod gpus;
mod history;
mod ids;
mod pace;
mod plan;
mod samples;
mod scenario;
mod simulation;
mod sm_map;
mod source;
mod sweep;
#[cfg(test)]
mod tests;

pub use document::{parse, read_text, require_plain_file, text_from, unreadable};
pub use failure::{Failure, FailureCause};
pub use fault::{Fault, KeyPath};
pub use gpus::{GPUS, Preset};
pub use pace::{FEWEST_STEPS, Pace, SteadyPace};
pub use plan::MOST_PROCESSES;
pub use samples::{SAMPLES, sample, workloads};
pub use scenario::{Mode, Process, Scenario, Time};
pub use simulation::Simulation;
pub use sm_map::{SmUse, SmUser};
pub use sweep::{sample_sweep, simulate_sample_run};
