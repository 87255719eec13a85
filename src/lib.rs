//! See how processes share a GPU.
//!
//! This library opens what the `gpulanes` program opens and gives the same summary.
//!
//! ```no_run
//! let trace = gpulanes::Trace::open(["report.sqlite", "mps-logs"])?;
//! for gpu in trace.summary().gpus {
//!     println!("{:?}: {:?}, overlap {:?} ns", gpu.name, gpu.sharing.verdict, gpu.overlap_ns);
//! }
//! # Ok::<(), gpulanes::Error>(())
//! ```

// Selection, search and the like are the window's alone, but live in the layers below it.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

mod analysis;
mod cli;
mod export;
mod harmonize;
mod import;
mod model;
mod record;
mod scene;
mod simulate;
mod store;
#[cfg(test)]
mod testing;
mod trace;
#[cfg(feature = "gui")]
mod ui;

pub use cli::run;
pub use import::Error;
pub use trace::Trace;

/// The parts of a [`Trace`]'s summary.
pub mod summary {
    pub use crate::analysis::{
        AlignmentSummary, CauseSummary, ClientSummary, CounterSummary, Finding, GpuSummary,
        PairSummary, ProcessSummary, ServerSummary, SharingSummary, SourceSummary, StreamSummary,
        Stretch, Summary, UntracedSummary, UseSummary, Verdict, WarningSummary, WorkSummary,
    };
    pub use crate::model::{CounterKind, Evidence};
}

/// For this package's tests and benchmarks only. It may change in any release.
#[doc(hidden)]
#[cfg(feature = "gui")]
pub mod internal {
    pub use crate::simulate::bulk::{BulkKernel, write_kernels, write_samples};
    pub use crate::ui::App;
}
