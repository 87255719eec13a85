//! Reads the CSV of `nvidia-smi --query-gpu` and `--query-compute-apps`.
//!
//! The user chooses the columns, and often leaves out the header or writes their own. So the
//! columns are known from a header or a pasted command (`header`) and its titles (`column`), or
//! failing that from the look of the first row (`guess`).

mod column;
mod guess;
mod header;
mod reader;

pub use reader::FORMAT;
