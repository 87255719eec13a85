//! What the window knows, in parts that each own their data.
//!
//! [`WindowState`] only holds the parts. No part knows of it or of a panel, and whatever involves
//! several parts is in `update/`.

mod declaring;
mod derived;
mod derived_inputs;
mod dialogs;
mod doctor;
mod document;
mod edit_history;
mod event_details;
mod exports;
mod figures;
mod file_chooser;
mod fitting;
mod help;
mod latest_part;
mod left_command;
mod links;
mod live_recording;
mod live_tasks;
mod loader;
mod navigation;
mod notices;
mod now_table;
mod parts;
mod pinned_run;
mod playground;
mod program_tables;
mod query_console;
mod range_list;
mod recent_samples;
mod running_sweep;
mod selection;
mod shown_trace;
mod simulated;
mod sweeps;
mod tabs;
mod teaching;
#[cfg(test)]
mod tests;
mod view;
mod watch_history;
mod window_state;

pub use declaring::moves_zero;
pub use derived::Derived;
pub use derived_inputs::DerivedInputs;
pub use dialogs::Dialogs;
pub use doctor::Doctor;
pub use document::{Document, NewAnalysis, Refit};
pub use edit_history::{Edit, EditedPart, Press, Snapshot};
pub use event_details::{EventDetails, Launched};
pub use figures::{ComparisonList, Computed, KernelList, RangeFigures, scope_of};
pub use help::Help;
pub use left_command::LeftCommand;
pub use live_recording::{LiveRecording, ShownPresent, log_beside};
pub use live_tasks::{LiveEvent, LiveStatus};
pub use loader::{LoadPurpose, LoadRequest, Loader};
pub use notices::{EndedRecording, Notices, OutcomeNotice};
pub use now_table::NowTable;
pub use pinned_run::PinnedRun;
pub use playground::{Playground, ShownSimulation};
pub use program_tables::JobFigures;
pub use query_console::{QueryAnswer, QueryConsole};
pub use range_list::{RangeList, RangeTable};
pub use running_sweep::RunningSweep;
pub use selection::Selection;
pub use shown_trace::ShownTrace;
pub use simulated::Simulated;
pub use sweeps::{ShownRun, Sweeps};
pub use tabs::Tabs;
pub use teaching::ActiveLesson;
pub use window_state::{RunningSave, WindowState};
