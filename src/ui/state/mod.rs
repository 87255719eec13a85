//! The window's state, and the one place where it changes.

mod recording;
mod saving;
mod selection;
mod sources;
mod view;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use eframe::egui::Context;

use super::action::{Action, KernelOrder, Notice, Overlay, Preference, Sort, Tab};
use super::derived::Derived;
use super::live::Live;
use super::loader::{Loader, Purpose, Request};
use super::navigation::Navigation;
use super::settings::{Settings, ThemeChoice};
use super::task::Task;
use crate::analysis::{Analysis, EventOrder};
use crate::model::{EventRef, LaneSettings, Note, Ns, Options, Span};
use crate::record::Check;
use crate::scene::Lanes;
pub use recording::{Outcome, new_recording_path};
pub use saving::with_extension;
pub use sources::Document;

/// The file and the notes that are in it, or why there is none.
type Saved = Result<(PathBuf, Vec<Note>), String>;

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
    pub is_quitting: bool,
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
            kernel_sort: Sort { by: KernelOrder::Total, is_descending: true },
            event_sort: Sort { by: EventOrder::Start, is_descending: false },
            lists_gpu_events_only: true,
            dismissed: BTreeSet::new(),
            live: None,
            outcome: None,
            start_failure: None,
            checks: Task::default(),
            saving: None,
            pending: None,
            is_quitting: false,
        }
    }

    /// Takes in what background work has finished, and starts what the state now calls for.
    pub fn refresh(&mut self, ctx: &Context) {
        if let Some(action) = self.loader.poll_dialog() {
            self.apply(ctx, action);
        }
        if let Some((request, opened)) = self.loader.poll(ctx) {
            self.take_in(request, opened);
        }
        self.take_saved(ctx);
        self.take_live_updates(ctx);
        self.follow_document(ctx);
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
    }

    pub fn apply(&mut self, ctx: &Context, action: Action) {
        if !self.is_held_back(&action) {
            self.carry_out(ctx, action);
        }
    }

    fn carry_out(&mut self, ctx: &Context, action: Action) {
        self.pause_for(&action);
        match action {
            Action::Record(action) => self.control_recording(ctx, action),
            Action::Note(action) => self.edit_notes(action),
            Action::SaveTo(path) => self.save(ctx, path),
            Action::Proceed(action) => self.confirm(ctx, *action),
            Action::File(action) => self.apply_file_action(ctx, action),
            Action::Open { paths, replaces } => {
                let purpose = if replaces { Purpose::Replace } else { Purpose::Add };
                self.loader.load(Request { paths, options: Options::default(), purpose })
            }
            Action::Declare(declaration) => self.declare(declaration),
            Action::Move(movement) => self.move_view(movement, ctx.input(|input| input.time)),
            Action::Lane(action) => self.arrange_lanes(action),
            Action::Select(selection) => self.select(ctx, selection),
            Action::Prefer(preference) => self.prefer(ctx, preference),
            Action::Show(overlay) => {
                // Closing the question withdraws the action. Its answers bring it back.
                self.pending.take_if(|_| self.overlay == Some(Overlay::Confirm));
                self.overlay = overlay;
            }
            Action::ShowTab(tab) => (self.tab, self.settings.shows_tables) = (tab, true),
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
                settings.theme = if super::style::theme(ctx).is_dark { ThemeChoice::Light } else { ThemeChoice::Dark }
            }
            Preference::ScaleBy(step) => settings.set_scale(settings.scale + step),
            Preference::ResetScale => settings.set_scale(1.0),
            Preference::ToggleWallClock => settings.shows_wall_clock ^= true,
            Preference::ToggleInspector => settings.shows_inspector ^= true,
            Preference::ToggleTables => settings.shows_tables ^= true,
            Preference::LabelWidth(width) => settings.set_label_width(width),
            Preference::ForgetRecent => settings.recent.clear(),
        }
        super::style::apply_settings(ctx, settings);
    }
}
