//! The sentences for what the layers below found. They give typed values, and no logic reads these words.

mod findings;
mod labels;
mod mps;
mod mps_reasons;
mod sharing;
mod timeline;
mod warnings;
