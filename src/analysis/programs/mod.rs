//! Ties GPU work to the code that launched it.
//!
//! A kernel runs long after its launch, so the ranges that were open while it *ran* say nothing of
//! it. What counts is where its launch call began:
//!
//! ```text
//! ranges    [ forward   [ linear ] ][ backward ...
//! calls                   [call]
//! GPU                       '----------> [ gemm ]       launched in forward and linear
//! ```
//!
//! - `program` lists the threads of a process, and when they waited or fetched input.
//! - `launched` finds the call of each piece of work, and adds up what any span launched.
//! - `stack` gives the ranges that were open at a launch.
//! - `name_groups` joins names that differ only in a number.
//! - `occurrences` lists a program's ranges by those groups.

mod launched;
mod name_groups;
mod occurrences;
mod program;
mod stack;

pub use launched::{Launch, LaunchedWork, WorkTotals};
pub use name_groups::{GroupId, Grouping, NameGroups};
pub use occurrences::{Occurrence, claimed_spans, occurrences};
pub use program::{Place, Program, ProgramId, ThreadId, programs};
pub use stack::{Frame, StackFinder};
