//! Runs a sweep: the commands each alone and then together in each setting, all into one folder.
//!
//! Every command of a run gets a `gpulanes record` of its own, as a child process. Whatever that
//! traces is the command or a descendant of it, so GPU work never has to be attributed by guessing.
//!
//! ```text
//! sweep ──> runner ──> for each run ─┬─> an MPS daemon, where the setting has one
//!                                    ├─> gpulanes record -o RUN/a.gpulanes -- sh -c COMMAND
//!                                    └─> gpulanes record -o RUN/b.gpulanes -- sh -c COMMAND
//! ```
//!
//! With a host, `far_end` does all that there, and `near_end` fills the folder here.

#[cfg(target_os = "linux")]
mod daemon;
mod far_end;
#[cfg(target_os = "linux")]
mod gpu_choice;
#[cfg(target_os = "linux")]
mod group;
mod link;
mod near_end;
#[cfg(target_os = "linux")]
mod one_run;
mod request;
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod runner;
mod start;

pub use far_end::serve_sweep;
pub use request::{SweepEnding, SweepRequest};
pub use start::sweep;
