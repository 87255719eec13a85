//! The databases that `nvprof -o` writes.

mod call_names;
mod database;

pub use database::SCHEMA;
