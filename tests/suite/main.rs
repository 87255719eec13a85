//! Tests of the product from outside: files in, results out.

#![allow(clippy::unwrap_used)]

mod alignment;
mod cli;
#[cfg(unix)]
mod corpus;
mod damage;
mod fixtures;
mod identity;
mod kineto;
mod mps_logs;
mod nsys;
#[cfg(feature = "gui")]
mod real_window;
mod sharing;
mod smi;
#[cfg(feature = "gui")]
mod window;
