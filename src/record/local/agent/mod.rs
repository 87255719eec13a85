//! The agent that CUDA loads into each traced process. It forwards CUPTI's records and leaves decoding to the recorder.
//!
//! `build.rs` compiles this folder alone, with only `std`, into a shared library. The recorder shares the public
//! modules; the others are also compiled with the tests, so that clippy and the tests see them.

// Each side uses its own half of what they share.
#![allow(dead_code)]

#[cfg(any(agent, test))]
mod cupti;
pub mod cupti_search;
#[cfg(any(agent, test))]
mod entry;
pub mod layout;
#[cfg(any(agent, test))]
mod outbox;
#[cfg(any(agent, test))]
mod system;
#[cfg(any(agent, test))]
mod tracer;
pub mod wire;
