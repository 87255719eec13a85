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
mod event_details;
mod exports;
mod figures;
mod file_chooser;
mod latest_part;
mod live_recording;
mod loader;
mod navigation;
mod notices;
mod playground;
mod program_tables;
mod query_console;
mod range_list;
mod selection;
mod shown_trace;
mod simulated;
mod tabs;
mod teaching;
mod view;
mod window_state;

pub use derived::Derived;
pub use derived_inputs::DerivedInputs;
pub use dialogs::Dialogs;
pub use doctor::Doctor;
pub use document::{Document, NewAnalysis, Refit};
pub use event_details::{EventDetails, Launched};
pub use figures::{ComparisonList, Computed, KernelList, RangeFigures, scope_of};
pub use live_recording::{LiveEvent, LiveRecording};
pub use loader::{LoadPurpose, LoadRequest, Loader};
pub use notices::{Notices, OutcomeNotice};
pub use playground::{Playground, ShownSimulation};
pub use program_tables::JobFigures;
pub use query_console::{QueryAnswer, QueryConsole};
pub use range_list::{RangeList, RangeTable};
pub use selection::Selection;
pub use shown_trace::ShownTrace;
pub use simulated::Simulated;
pub use tabs::Tabs;
pub use teaching::ActiveLesson;
pub use window_state::{SavedFile, WindowState};
