//! The window's state, and the one place where it changes.

mod recording;
mod saving;
mod selection;
mod sending;
mod simulating;
mod sources;
mod teaching;
mod view;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use egui::Context;

use super::action::{
    Action, ExportPlan, KernelOrder, Notice, Overlay, Preference, Sort, Tab, TeachAction,
};
use super::derived::Derived;
use super::lesson::Material;
use super::live::Live;
use super::loader::{Loader, Purpose, Request};
use super::navigation::Navigation;
use super::settings::{Settings, ThemeChoice};
use super::task::Task;
use crate::analysis::{Analysis, EventOrder};
use crate::model::{EventRef, LaneSettings, Note, Ns, Span};
use crate::record::Check;
use crate::scene::Lanes;
use crate::simulate::sample;
use crate::workspace::Options;
pub use recording::{Outcome, new_recording_path};
pub use saving::with_extension;
pub use simulating::{Playground, Run};
pub use sources::Document;
pub use teaching::Course;

/// In points.
const SHORT_WINDOW: f32 = 800.0;

/// The file and the notes that are in it, or why there is none.
type Saved = Result<(PathBuf, Vec<Note>), String>;

type Reading = Result<(PathBuf, Material), String>;

pub struct State {
    pub settings: Settings,
    pub loader: Loader,
    pub document: Document,
    /// Of the document as it lately was. A newer one may be on its way.
    pub analysis: Option<Arc<Analysis>>,
    /// The document's revision that `analysis` shows.
    pub revision: u64,
    pub derived: Derived,
    pub lane_settings: LaneSettings,
    pub lanes: Lanes,
    pub navigation: Navigation,
    pub scroll: f32,
    pub selected: Option<EventRef>,
    /// Whether the timeline has yet to scroll to the selected event.
    pub is_revealing: bool,
    pub range: Option<Span>,
    pub instant: Option<Ns>,
    pub query: String,
    /// A step to a match that waits for the search to finish; true for the next one.
    pending_match: Option<bool>,
    pub tab: Tab,
    pub overlay: Option<Overlay>,
    pub kernel_sort: Sort<KernelOrder>,
    pub event_sort: Sort<EventOrder>,
    pub lists_gpu_events_only: bool,
    pub dismissed: BTreeSet<Notice>,
    pub live: Option<Live>,
    pub outcome: Option<Outcome>,
    /// Why the recording did not start, shown above the checks.
    pub start_failure: Option<String>,
    pub checks: Task<(), Vec<Check>>,
    pub saving: Option<Receiver<Saved>>,
    /// An action that waits for a confirmation, the end of the recording or a save.
    pub pending: Option<Action>,
    pub export: ExportPlan,
    /// Exports and copies that are under way, each with what to say when it is done.
    pub sending: Vec<Receiver<anyhow::Result<String>>>,
    pub is_quitting: bool,
    pub playground: Playground,
    pub course: Option<Course>,
    pub is_presenting: bool,
    /// Whether the user has taken over from a lesson or the playground in choosing the lanes.
    shows_all_lanes: bool,
    /// A scenario or lesson that is being read.
    material: Option<Receiver<Reading>>,
}

impl State {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            loader: Loader::default(),
            document: Document::default(),
            analysis: None,
            revision: 0,
            derived: Derived::default(),
            lane_settings: LaneSettings::default(),
            lanes: Lanes::default(),
            navigation: Navigation::default(),
            scroll: 0.0,
            selected: None,
            is_revealing: false,
            range: None,
            instant: None,
            query: String::new(),
            pending_match: None,
            tab: Tab::default(),
            overlay: None,
            kernel_sort: Sort {
                by: KernelOrder::Total,
                is_descending: true,
            },
            event_sort: Sort {
                by: EventOrder::Start,
                is_descending: false,
            },
            lists_gpu_events_only: true,
            dismissed: BTreeSet::new(),
            live: None,
            outcome: None,
            start_failure: None,
            checks: Task::default(),
            saving: None,
            pending: None,
            export: ExportPlan::default(),
            sending: Vec::new(),
            is_quitting: false,
            playground: Playground::default(),
            course: None,
            is_presenting: false,
            shows_all_lanes: false,
            material: None,
        }
    }

    /// Takes in what background work has finished, and starts what the state now calls for.
    pub fn refresh(&mut self, ctx: &Context) {
        if let Some(action) = self.loader.poll_dialog() {
            self.apply(ctx, action);
        }
        if let Some((request, opened)) = self.loader.poll(ctx, self.settings.nsys.as_ref()) {
            self.take_in(ctx, request, opened);
        }
        self.take_saved(ctx);
        self.take_sent(ctx);
        self.take_live_updates(ctx);
        self.follow_teaching(ctx);
        self.follow_document(ctx);
        let is_compact = ctx.content_rect().height() < SHORT_WINDOW && self.course.is_none();
        if std::mem::replace(&mut self.lane_settings.is_compact, is_compact) != is_compact {
            self.rebuild_lanes();
        }
        self.stage_step();
        if self.tab == Tab::Playground && self.playground.scenario.is_none() {
            self.tab = Tab::Sharing;
        }
        self.follow_live_edge(ctx);
        let mut derived = std::mem::take(&mut self.derived);
        derived.follow(ctx, self);
        self.derived = derived;
        self.step_to_pending_match(ctx);
    }

    pub fn is_working(&self) -> bool {
        self.loader.is_busy()
            || self.document.is_analysing()
            || self.derived.is_running()
            || self.checks.is_running()
            || self.saving.is_some()
            || !self.sending.is_empty()
            || self.material.is_some()
            || self.playground.is_working()
    }

    pub fn apply(&mut self, ctx: &Context, action: Action) {
        let action = match action {
            // With no simulation open, the playground starts from a sample.
            Action::ShowTab(Tab::Playground) if self.playground.scenario.is_none() => {
                sample("mps-70-30").map_or(action, |scenario| {
                    Action::Teach(TeachAction::Simulate(scenario.into(), Tab::Playground))
                })
            }
            _ => action,
        };
        if !self.is_held_back(&action) {
            self.carry_out(ctx, action);
        }
    }

    fn carry_out(&mut self, ctx: &Context, action: Action) {
        self.pause_for(&action);
        match action {
            Action::Record(action) => self.control_recording(ctx, action),
            Action::Note(action) => self.edit_notes(action),
            Action::Teach(action) => self.teach(ctx, action),
            Action::UseNsys(path) => self.settings.nsys = path,
            Action::Send(action) => self.send(ctx, action),
            Action::SaveTo(path) => self.save(ctx, path),
            Action::Proceed(action) => self.confirm(ctx, *action),
            Action::File(action) => self.apply_file_action(ctx, action),
            Action::Open { paths, replaces } => {
                let purpose = if replaces {
                    Purpose::Replace
                } else {
                    Purpose::Add
                };
                self.loader.load(Request {
                    paths,
                    options: Options::default(),
                    purpose,
                })
            }
            Action::Declare(declaration) => self.declare(declaration),
            Action::Move(movement) => self.move_view(movement, ctx.input(|input| input.time)),
            Action::Lane(action) => self.arrange_lanes(action),
            Action::Select(selection) => self.select(ctx, selection),
            Action::Prefer(preference) => self.prefer(ctx, preference),
            Action::Show(Some(Overlay::Export)) if self.analysis.is_none() => {}
            Action::Show(overlay) => {
                if overlay == Some(Overlay::Export) {
                    self.begin_export();
                }

                // Closing the question withdraws the action. Its answers bring it back.
                self.pending
                    .take_if(|_| self.overlay == Some(Overlay::Confirm));
                self.overlay = overlay;
            }
            Action::ShowTab(tab) => {
                (self.tab, self.settings.shows_tables) = (tab, true);
                self.course
                    .iter_mut()
                    .for_each(|course| course.shows_tabs = true);
            }
            Action::SortKernels(sort) => self.kernel_sort = sort,
            Action::SortEvents(sort) => self.event_sort = sort,
            Action::ListGpuEventsOnly(only) => self.lists_gpu_events_only = only,
            Action::Dismiss(Notice::Outcome) => self.outcome = None,
            Action::Dismiss(Notice::Problems) => self.document.problems.clear(),
            Action::Dismiss(notice) => drop(self.dismissed.insert(notice)),
        }
    }

    fn prefer(&mut self, ctx: &Context, preference: Preference) {
        let settings = &mut self.settings;
        match preference {
            Preference::Theme(theme) => settings.theme = theme,
            Preference::ToggleTheme => {
                settings.theme = if super::style::theme(ctx).is_dark {
                    ThemeChoice::Light
                } else {
                    ThemeChoice::Dark
                }
            }
            Preference::ScaleBy(step) => settings.set_scale(settings.scale + step),
            Preference::ResetScale => settings.set_scale(1.0),
            Preference::ToggleWallClock => settings.shows_wall_clock ^= true,
            Preference::ToggleInspector => settings.shows_inspector ^= true,
            Preference::ToggleTables => {
                *self
                    .course
                    .as_mut()
                    .map_or(&mut settings.shows_tables, |course| &mut course.shows_tabs) ^= true
            }
            Preference::LabelWidth(width) => settings.set_label_width(width),
            Preference::ForgetRecent => settings.recent.clear(),
        }
        super::style::apply_settings(ctx, settings);
    }
}
