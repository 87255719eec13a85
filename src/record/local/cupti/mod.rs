//! Turns what an agent sends into events.
//!
//! The agent copies CUPTI's activity records as they are, and they are decoded here, in safe code
//! and outside the traced program. `session.rs` follows one agent's messages, and `decoder.rs`
//! reads its records.

mod batch;
mod clock;
mod decoder;
mod devices;
mod gpu_work;
mod ranges;
mod session;
mod turns;

pub use session::{AgentSession, SessionEnd};
