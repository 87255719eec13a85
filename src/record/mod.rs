//! Recording, on this machine or through ssh. The window and the command line both call [`record`].
//! To only watch, the window calls [`produce`].
//!
//! A recorder's product is a stream of chunks. The same chunks go to the file, to the live view
//! and down the ssh link, so these cannot differ.
//!
//! ```text
//! local::run ───┐              ┌──> record: writes a file, and shows the caller each chunk
//!               ├──> produce ──┤
//! remote::run ──┘              └──> serve: writes to stdout, for another machine's remote::run
//! ```

mod check;
mod control;
mod details;
mod host;
mod labels;
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod local;
mod news;
mod output_name;
mod plan;
mod produce;
mod reasons;
mod remote;
mod serve;
mod sweep;
mod to_file;
mod warnings;

pub use check::{Check, Health};
pub use control::{Control, KILL, TERMINATE};
pub use details::{ProcessDetails, Surroundings};
pub use labels::{NvmlQuery, ProcessLabel, SampledDevice};
pub use local::examine;
pub use news::{CommandExit, Ending, News};
pub use output_name::expand_output_name;
pub use plan::{
    CommandIo, DEFAULT_INTERVAL, RecordingPlan, Remote, check_cupti_path, parse_interval,
};
pub use produce::produce;
pub use reasons::{NamespaceSettings, SeenServerFault, SeriesOff, SeriesOffReason};
pub use serve::serve;
pub use sweep::{SweepEnding, SweepRequest, serve_sweep, sweep};
pub use to_file::record;
pub(crate) use warnings::{RecordNotice, RecordWarning};
