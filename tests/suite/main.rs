//! Tests of the product from outside: files in, results out.

#![allow(clippy::unwrap_used)]

mod alignment;
mod brute_force;
mod bundles;
mod calibration;
mod cli;
mod compare;
#[cfg(unix)]
mod corpus;
#[cfg(unix)]
mod corpus_reports;
mod damage;
mod export;
#[cfg(target_os = "linux")]
#[path = "../fakes/mod.rs"]
mod fakes;
mod figures;
mod findings;
mod fixtures;
mod identity;
mod kineto;
mod layers;
mod library;
mod losses;
mod monitors;
mod mps_logs;
mod nsys;
#[cfg(target_os = "linux")]
mod peers;
mod profilers;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod real_window;
#[cfg(target_os = "linux")]
mod record;
mod reports;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod saving;
#[cfg(target_os = "linux")]
mod setup;
mod sharing;
mod simulate;
mod smi;
mod snapshots;
mod stored;
#[cfg(feature = "gui")]
mod tasks;
#[cfg(feature = "gui")]
mod teaching;
mod turns;
#[cfg(feature = "gui")]
mod window;
