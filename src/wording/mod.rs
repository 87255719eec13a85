//! The sentences for what the layers below found. They give typed values, and no logic reads these
//! words.

mod bounds;
pub mod commands;
mod figures;
mod findings;
mod hedges;
mod hyperqueue;
mod labels;
pub mod large_files;
mod log_columns;
mod mps;
mod mps_reasons;
mod outcomes;
mod paces;
mod present;
mod programs;
mod recording;
mod sharing;
mod simulation;
mod sweep;
mod timeline;
mod warnings;
