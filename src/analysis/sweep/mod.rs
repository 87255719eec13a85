//! The figures of a sweep, from the recordings of its runs. docs/sweep.md gives the method.
//!
//! ```text
//! a run's Analysis ──> CommandWork ──> Yardstick ──> MeasuredRun ──> SweepResult ──> Advice
//!                      its steps and   what counts   speeds while    each setting    which to
//!                      kernels         as steady     all are steady  over repeats    choose
//! ```
//!
//! Runs are measured one at a time, so that only one run's events are ever in memory.

mod advice;
mod company;
mod joining;
mod measured;
mod meter;
mod result;
mod spread;
mod steady;
mod work;
mod yardstick;

pub use advice::{Advice, Preferred};
pub use measured::{Basis, Caveat, MeasuredRun, Rejection};
pub use meter::{RecordedRun, SweepMeter};
pub use result::{Figure, ProgramFigures, SettingFigures, SweepResult};
pub use spread::{Certainty, Spread};
