//! Everything that the user can do. Panels and keys make these values, and `update/` carries them
//! out.

use std::path::PathBuf;
use std::sync::Arc;

use super::column_form::ColumnForm;
use super::export_plan::ExportPlan;
use super::manual::ManualPlace;
use super::settings::ThemeChoice;
use super::sweep_action::SweepAction;
use super::tab::Tab;
use super::table_choices::{
    Beside, CompareView, KernelOrder, NowColumn, RangeName, RangeOrder, RangesView, Sort,
};
use crate::analysis::{EventOrder, Grouping};
use crate::lesson::Lesson;
use crate::model::{
    ColorBy, Comparison, Density, Direction, EventRef, GpuRef, LaneKey, MpsDeclaration, Ns,
    ProcessKey, SourceId, Span, StreamRef, Timing, Zone,
};
use crate::platform::Wanted;
use crate::record::RecordingPlan;
use crate::simulate::Scenario;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    File(FileAction),
    Open {
        paths: Vec<PathBuf>,
        /// Whether the files take the place of what is open. Otherwise they are added to it.
        replaces: bool,
    },
    Declare(Declaration),
    Columns(ColumnsAction),
    Record(RecordAction),
    Sweep(SweepAction),
    Note(NoteAction),
    History(HistoryStep),
    Teach(TeachAction),
    SaveTo(PathBuf),
    /// Chooses the `nsys` program. Without a path, it is looked for.
    UseNsys(Option<PathBuf>),
    Export(ExportAction),
    /// Goes on with an action although it closes a recording or unsaved notes.
    Proceed(Box<Action>),
    /// Asks where to save, and goes on with the action once the file is written.
    SaveThen(Box<Action>),
    Move(Move),
    Lane(LaneAction),
    Select(SelectAction),
    Prefer(Preference),
    /// Opens a dialog, or with none closes the open one.
    ShowDialog(Option<Dialog>),
    ShowTab(Tab),
    Table(TableAction),
    Query(QueryAction),
    Dismiss(Notice),
    Help(HelpAction),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileAction {
    /// Asks for files or folders to open, through the platform's dialog.
    Choose {
        wanted: Wanted,
        replaces: bool,
    },
    ChooseSavePath,
    /// Copies the address under which the web page shows this view.
    CopyLink,
    CancelLoading,
    Close(SourceId),
    CloseAll,
    Quit,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnsAction {
    /// Shows the dialog for a table's columns, with these entries.
    Edit(ColumnForm),
    /// Reads the table again, as the entries say.
    Read(ColumnForm),
}

#[derive(Clone, Debug, PartialEq)]
pub enum RecordAction {
    /// Records to the given file, or else to a new one in the folder of recordings.
    Start(Box<RecordingPlan>, Option<PathBuf>),
    /// Shows the GPUs live, and keeps no file. The plan has no command.
    Watch(Box<RecordingPlan>),
    /// Starts sampling this machine, or stops the running recording.
    Toggle,
    /// Asks the command of this recording to end, or else the newest command that runs.
    EndCommand(Option<SourceId>),
    /// Lets go of the command that this recording has left.
    DismissCommand(SourceId),
    /// Saves what has just been watched in the folder of recordings.
    Keep,
    /// Closes the recording that runs or has just ended, and deletes its file.
    Discard,
    /// Pauses the view, or has it follow the recording again.
    ToggleFollow,
    /// Checks what this machine can record.
    Examine,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HelpAction {
    Open(ManualPlace),
    Back,
    Search(String),
    Close,
}

/// A step through the history of the user's edits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HistoryStep {
    Undo,
    Redo,
}

/// A note is named by its position among the notes.
#[derive(Clone, Debug, PartialEq)]
pub enum NoteAction {
    /// Asks for the text of a new note.
    Begin,
    /// Rewrites the given note, or else adds one.
    Write(Option<usize>, String),
    Remove(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExportAction {
    /// Changes the choices of the Export dialog.
    Plan(ExportPlan),
    ChoosePath,
    WriteFile,
    CopyPicture,
    /// Copies the table of the open tab.
    CopyTable,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TeachAction {
    /// Simulates a scenario in place of what is open, and shows the tab.
    Simulate(Arc<Scenario>, Tab),
    /// Changes the playground's scenario.
    Edit(Box<Scenario>),
    /// Keeps the simulation's results, to compare later ones with.
    Pin,
    Unpin,
    Begin(Arc<Lesson>),
    /// Begins a lesson at its last step, as when stepping back from the next one.
    BeginAtEnd(Arc<Lesson>),
    Step(Direction),
    /// Picks one of the step's choices, counting from zero.
    Predict(usize),
    Leave,
    TogglePresenting,
    /// Tells the SM map the time under the pointer.
    Hover(Option<Ns>),
    TogglePlaying,
    StepMap(Direction),
}

/// A change to how a tab shows its figures.
#[derive(Clone, Debug, PartialEq)]
pub enum TableAction {
    SortProcesses(Sort<NowColumn>),
    SortKernels(Sort<KernelOrder>),
    SortEvents(Sort<EventOrder>),
    ListGpuEventsOnly(bool),
    SortRanges(Sort<RangeOrder>),
    ViewRanges(RangesView),
    GroupRanges(Grouping),
    /// Shows the shapes and kernels of this row of the Ranges tab.
    BreakDown(RangeName),
    /// Chooses among the processes with steps, by its lane.
    ShowStepsOf(LaneKey),
    SetBeside(Beside),
    ViewComparison(CompareView),
}

#[derive(Clone, Debug, PartialEq)]
pub enum QueryAction {
    Edit(String),
    Run,
    Cancel,
}

/// Something that the user knows about the sources, and that the files do not say.
#[derive(Clone, Debug, PartialEq)]
pub enum Declaration {
    Shift(SourceId, Ns),
    AlignStarts,
    Timing(SourceId, Timing),
    Zone(Vec<SourceId>, Option<Zone>),
    SameGpu(GpuRef, GpuRef),
    /// Undoes every declared or inferred link between these GPUs.
    SeparateGpus(Vec<GpuRef>),
    Mps(ProcessKey, Option<MpsDeclaration>),
    /// Without a comparison, the sources are on one clock again.
    Compare(Option<Comparison>),
    /// Puts a source into the run of this name.
    Run(SourceId, String),
    /// Moves the hosts' clocks so that the ranks' collectives end together.
    AlignRanks,
    /// Takes the ranges of this name as the steps. Without a name, they are looked for.
    StepName(Option<String>),
    /// An empty name takes an earlier one back.
    StreamName(StreamRef, String),
}

/// A movement of the view, through time or through the lanes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Zoom {
        factor: f64,
        /// The point that stays in place, as a fraction of the plot's width.
        at: f64,
    },
    /// Pans by a fraction of the plot's width.
    Pan(f64),
    CenterOn(Ns),
    To(Span),
    /// Goes to the span, and scrolls to the source's lanes.
    ToSource(SourceId, Span),
    /// Shows the span with its surroundings, and scrolls to the lane.
    Show(Span, LaneKey),
    /// Goes to the span, and scrolls to the lane.
    ToLane(Span, LaneKey),
    ScrollTo(LaneKey),
    /// Fits the selection, or else the GPU work.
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
    /// Collapses the lane, or with `false` expands it.
    Collapse(LaneKey, bool),
    CollapseAll(bool),
    TogglePin(LaneKey),
    Hide(LaneKey),
    ShowHidden,
    /// Without a height, the lane gets its usual one back.
    Resize(LaneKey, Option<f32>),
    /// Without a choice, kernels are coloured in the way that tells most.
    ColorBy(Option<ColorBy>),
    Density(Density),
    /// The timeline says how much height it has for lanes, in points.
    Room(f32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum SelectAction {
    Event(Option<EventRef>),
    /// Selects the event and brings it into view.
    Reveal(EventRef),
    /// Measures from the selected event to this one.
    MeasureTo(EventRef),
    /// Has the Kernels and Events tabs list what this range launched, or with none what ran.
    Launcher(Option<EventRef>),
    /// Goes to the event beside the selected one, in its row.
    Neighbour(Direction),
    Range(Option<Span>),
    /// Chooses the instant whose kernels the inspector lists.
    Instant(Option<Ns>),
    RangeOfEvent,
    RangeOfView,
    /// Chooses the instant in the middle of the view.
    MiddleOfView,
    Search(String),
    FocusSearch,
    Match(Direction),
    /// Lets go of the event, else the range, else the search.
    Escape,
}

/// A change to the settings that the window remembers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Preference {
    Theme(ThemeChoice),
    ToggleTheme,
    /// Adds this to the scale of the interface.
    ScaleBy(f32),
    ResetScale,
    ToggleWallClock,
    ToggleInspector,
    ToggleTabs,
    LabelWidth(f32),
    ForgetRecent,
}

/// A dialog that lies over the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialog {
    Palette,
    Keys,
    About,
    TypePath {
        replaces: bool,
    },
    TypeSavePath,
    TypeNsysPath,
    Columns,
    Export,
    RecordSetup,
    SweepSetup,
    /// The question before the window closes on a running sweep.
    QuitSweep,
    Doctor,
    /// The question before a recording or unsaved notes are closed.
    Confirm,
    /// The question before a recording's file is deleted.
    ConfirmDiscard,
    /// Asks for the text of a new note, or of the note at this position.
    Note(Option<usize>),
    StreamName(StreamRef),
}

/// A strip under the top bar that the user can dismiss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Notice {
    /// What did not open or start.
    Problems,
    /// Background work that failed through a fault of the program.
    Panics,
    /// How a recording, a save or an export went.
    Outcome,
    /// The sources lie too far apart in time to be seen at once.
    FarApart,
    Timezone,
    SameGpu,
}
