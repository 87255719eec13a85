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
// The same holds for the command line's code in a browser.
#![cfg_attr(target_family = "wasm", allow(unused_imports))]
// Much of what a recorder can say is said only by the local one, which needs Linux.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

mod analysis;
#[cfg(not(target_family = "wasm"))]
mod cli;
mod export;
mod files;
mod harmonize;
mod import;
mod lesson;
mod library;
mod model;
mod platform;
mod query;
mod record;
mod scene;
mod simulate;
mod store;
pub mod summary;
#[cfg(test)]
mod testing;
mod text;
#[cfg(feature = "gui")]
mod ui;
mod wording;
mod workspace;

#[cfg(not(target_family = "wasm"))]
pub use cli::run;
pub use import::Error;
pub use library::{InvalidOption, OpenError, ReadOptions, Trace};
#[cfg(target_family = "wasm")]
pub use ui::run;

/// For this package's tests and benchmarks only. It may change in any release.
#[doc(hidden)]
#[cfg(feature = "gui")]
pub mod internal {
    #[cfg(not(target_family = "wasm"))]
    pub use crate::cli::{complaint_about, grammar};
    pub use crate::simulate::bulk::{BulkKernel, write_kernels, write_samples};
    pub use crate::ui::App;
}
