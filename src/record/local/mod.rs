//! Recording on this machine.
//!
//! Three things tell the recorder what happens. The driver gives samples and lists of processes
//! (`nvml/`, `jetson.rs`), the MPS daemon gives servers and their clients (`mps/`), and an agent
//! inside each traced process gives kernels (`agent/`, `cupti/`). `recorder.rs` has the loop that
//! joins them, and is the place to start reading.

mod agent;
mod agent_socket;
mod chunk_builder;
mod clock;
mod command;
mod cupti;
mod descendants;
mod details;
mod doctor;
mod gpu_table;
mod identity;
mod injection;
mod jetson;
mod messages;
mod mps;
mod mps_poller;
mod nvml;
mod other_users;
mod processes;
mod procfs;
mod recorder;
mod sampling;
mod series;
mod surroundings;

pub use doctor::examine;
pub use mps::{MpsDaemon, PIPE_VARIABLE, find_control_program};
pub use other_users::{other_users, uuid_of_card};
pub use recorder::run;
