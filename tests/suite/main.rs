//! Tests of the product from outside: files in, results out.

#![allow(clippy::unwrap_used)]

mod alignment;
mod arguments;
mod assigned_columns;
#[cfg(feature = "gui")]
mod browser;
mod brute_force;
mod brute_force_programs;
mod bundles;
mod calibration;
mod categories;
mod chrome_dialects;
mod chrome_export;
mod cli;
mod compare;
#[cfg(unix)]
mod corpus;
#[cfg(unix)]
mod corpus_frameworks;
#[cfg(unix)]
mod corpus_programs;
#[cfg(unix)]
mod corpus_reports;
#[cfg(unix)]
mod corpus_suspects;
#[cfg(target_os = "linux")]
mod corpus_tables;
#[cfg(feature = "gui")]
mod course;
mod damage;
#[cfg(feature = "gui")]
mod editing;
mod export;
#[cfg(target_os = "linux")]
#[path = "../fakes/mod.rs"]
mod fakes;
mod figures;
mod findings;
mod findings_in_modes;
mod fixtures;
mod foreign_tables;
#[cfg(feature = "gui")]
mod help;
mod home_made_logs;
mod hyperqueue;
mod identity;
mod job_logs;
mod kineto;
#[cfg(feature = "gui")]
mod lane_looks;
#[cfg(feature = "gui")]
mod large_files;
mod layers;
mod library;
mod losses;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod manual;
mod monitors;
mod mps_logs;
mod ncu;
mod nsys;
#[cfg(target_os = "linux")]
mod outputs;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod paper_figures;
mod peers;
mod perfetto;
mod profiler_tables;
mod profilers;
mod programs;
mod query;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod real_window;
#[cfg(target_os = "linux")]
mod record;
mod refusals;
mod repeats;
mod reports;
mod rocprofv3;
#[cfg(all(feature = "gui", target_os = "linux"))]
mod saving;
#[cfg(target_os = "linux")]
mod setup;
mod sharing;
mod simulate;
mod simulated_failures;
mod smi;
mod snapshots;
mod stored;
#[cfg(feature = "gui")]
mod suggested_commands;
mod suspect;
#[cfg(feature = "gui")]
mod sweep;
#[cfg(feature = "gui")]
mod tasks;
#[cfg(feature = "gui")]
mod teaching;
mod turns;
mod web_pages;
#[cfg(feature = "gui")]
mod web_pages_in_window;
#[cfg(feature = "gui")]
mod window;
#[cfg(feature = "gui")]
mod window_programs;
mod xla;
