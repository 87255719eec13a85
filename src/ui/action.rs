//! Everything that the user can do.

use std::path::PathBuf;
use std::sync::Arc;

use super::lesson::Lesson;
use super::settings::ThemeChoice;
use crate::analysis::EventOrder;
use crate::export::FileKind;
use crate::model::{
    Comparison, EventRef, GpuRef, LaneKey, MpsDeclaration, Ns, ProcessKey, SourceId, Span, Timing,
    Zone,
};
use crate::record::Plan;
use crate::simulate::Scenario;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    File(FileAction),
    Open {
        paths: Vec<PathBuf>,
        replaces: bool,
    },
    Declare(Declaration),
    Record(RecordAction),
    Note(NoteAction),
    Teach(TeachAction),
    SaveTo(PathBuf),
    UseNsys(Option<PathBuf>),
    Send(SendAction),
    /// Goes on with the action that would close a recording or unsaved notes.
    Proceed(Box<Action>),
    Move(Move),
    Lane(LaneAction),
    Select(Selection),
    Prefer(Preference),
    Show(Option<Overlay>),
    ShowTab(Tab),
    SortKernels(Sort<KernelOrder>),
    SortEvents(Sort<EventOrder>),
    ListGpuEventsOnly(bool),
    Dismiss(Notice),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileAction {
    Choose { folders: bool, replaces: bool },
    ChooseSavePath,
    CancelLoading,
    Close(SourceId),
    CloseAll,
    Quit,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RecordAction {
    /// To that file, or else to a new one in the folder of recordings.
    Start(Box<Plan>, Option<PathBuf>),
    /// Starts sampling this machine, or stops the running recording.
    Toggle,
    EndCommand,
    ToggleFollow,
    Examine,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NoteAction {
    /// On the range, else the selected event, else the middle of the view.
    Begin,
    Write(Option<usize>, String),
    Remove(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum SendAction {
    Plan(ExportPlan),
    ChoosePath,
    Export,
    CopyPicture,
    /// That of the open tab.
    CopyTable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExportPlan {
    pub kind: FileKind,
    /// As typed.
    pub path: String,
    pub extent: Extent,
    pub anonymizes: bool,
    pub is_light: bool,
    /// In points. Without a height, a figure is as tall as its lanes.
    pub width: u16,
    pub height: Option<u16>,
    pub scale: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Everything,
    Selection,
    View,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TeachAction {
    /// In place of what is open, and with this tab.
    Simulate(Arc<Scenario>, Tab),
    Edit(Box<Scenario>),
    Begin(Arc<Lesson>),
    Step {
        is_next: bool,
    },
    Predict(usize),
    Leave,
    TogglePresenting,
    /// The time under the pointer, for the SM map.
    Hover(Option<Ns>),
    TogglePlaying,
    StepMap {
        is_next: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Declaration {
    Shift(SourceId, Ns),
    AlignStarts,
    Timing(SourceId, Timing),
    Zone(Vec<SourceId>, Option<Zone>),
    SameGpu(GpuRef, GpuRef),
    /// Undoes every declared or inferred link between these.
    SeparateGpus(Vec<GpuRef>),
    Mps(ProcessKey, Option<MpsDeclaration>),
    /// Without one, the sources are on one clock again.
    Compare(Option<Comparison>),
    Run(SourceId, String),
}

/// Fractions are of the plot's width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Zoom {
        factor: f64,
        at: f64,
    },
    Pan(f64),
    CenterOn(Ns),
    To(Span),
    /// Also scrolls to the source's lanes.
    ToSource(SourceId, Span),
    /// Shows it with its surroundings, and scrolls to this lane.
    Show(Span, LaneKey),
    /// To the selection, or else the GPU work.
    Fit,
    FitWork,
    FitAll,
    Back,
    Forward,
    ScrollBy(f32),
    /// The timeline says where its lanes came to rest.
    Scrolled(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LaneAction {
    Collapse(LaneKey, bool),
    CollapseAll(bool),
    TogglePin(LaneKey),
    Hide(LaneKey),
    ShowHidden,
    Resize(LaneKey, Option<f32>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Selection {
    Event(Option<EventRef>),
    /// Selects it and brings it into view.
    Reveal(EventRef),
    Neighbour {
        is_next: bool,
    },
    Range(Option<Span>),
    /// The one whose kernels the inspector lists.
    Instant(Option<Ns>),
    RangeOfEvent,
    RangeOfView,
    MiddleOfView,
    Search(String),
    FocusSearch,
    Match {
        is_next: bool,
    },
    /// Lets go of the event, else the range, else the search.
    Escape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Preference {
    Theme(ThemeChoice),
    ToggleTheme,
    ScaleBy(f32),
    ResetScale,
    ToggleWallClock,
    ToggleInspector,
    ToggleTables,
    LabelWidth(f32),
    ForgetRecent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overlay {
    Palette,
    Keys,
    TypePath {
        replaces: bool,
    },
    TypeSavePath,
    TypeNsysPath,
    Export,
    RecordSetup,
    Doctor,
    Confirm,
    /// A new note, or the one with this index.
    Note(Option<usize>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tab {
    #[default]
    Sharing,
    Kernels,
    Events,
    Sources,
    Notes,
    Neighbours,
    Compare,
    Playground,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Notice {
    Problems,
    Outcome,
    FarApart,
    Timezone,
    SameGpu,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sort<T> {
    pub by: T,
    pub is_descending: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KernelOrder {
    Name,
    Process,
    Count,
    Total,
    Min,
    Median,
    P99,
    Max,
}
