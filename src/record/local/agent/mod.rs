//! The agent that CUDA loads into each traced process. It forwards CUPTI's records, and leaves
//! decoding them to the recorder.
//!
//! ```text
//!   v──── empty buffers ──────┐
//! CUPTI ── full buffers ──> tracer ─────┐
//!                                       ├──> outbox ── socket ──> recorder
//! program ──> nvtx ──> ranges ──> range_log
//! ```
//!
//! It runs inside other people's programs, and must never harm one. It does not wait for the
//! recorder, lets no panic out, takes no signals, and drops and counts what it has no room for.
//! `entry.rs` has what the driver calls, and is the place to start reading.
//!
//! `build.rs` compiles this folder alone into a shared library, so it can use nothing but `std`.
//! The recorder shares the public modules. The others are also compiled with the tests, so that
//! clippy and the tests see them.

// The agent and the recorder each use their own half of what they share.
#![allow(dead_code)]

#[cfg(any(agent, test))]
mod buffers;
#[cfg(any(agent, test))]
mod cupti;
pub mod cupti_search;
#[cfg(any(agent, test))]
mod entry;
#[cfg(any(agent, test))]
mod guard;
#[cfg(any(agent, test))]
mod launch_calls;
pub mod layout;
#[cfg(any(agent, test))]
mod nvtx;
#[cfg(any(agent, test))]
mod outbox;
#[cfg(any(agent, test))]
mod range_log;
#[cfg(any(agent, test))]
mod ranges;
#[cfg(any(agent, test))]
mod system;
#[cfg(any(agent, test))]
mod tracer;
pub mod wire;
