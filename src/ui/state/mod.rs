//! What the window knows, in parts that each own their data.
//!
//! [`WindowState`] only holds the parts. No part knows of it or of a panel, and whatever involves
//! several parts is in `update/`.

mod declaring;
mod derived;
mod dialogs;
mod doctor;
mod document;
mod exports;
mod figures;
mod file_chooser;
mod latest_part;
mod live_recording;
mod loader;
mod navigation;
mod notices;
mod playground;
mod selection;
mod shown_trace;
mod simulated;
mod tabs;
mod teaching;
mod view;
mod window_state;

pub use derived::{Derived, DerivedInputs};
pub use dialogs::Dialogs;
pub use doctor::Doctor;
pub use document::{Document, NewAnalysis, Refit};
pub use figures::{Computed, KernelList, NeighbourPlace, RangeFigures};
pub use live_recording::{LiveEvent, LiveRecording};
pub use loader::{LoadPurpose, LoadRequest, Loader};
pub use notices::{Notices, OutcomeNotice};
pub use playground::{Playground, ShownSimulation};
pub use selection::Selection;
pub use shown_trace::ShownTrace;
pub use simulated::Simulated;
pub use tabs::Tabs;
pub use teaching::ActiveLesson;
pub use window_state::{SavedFile, WindowState};
