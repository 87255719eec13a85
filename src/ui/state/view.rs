//! What of the timeline is on screen: the time in view, the lanes, and how far they are scrolled.

use super::fitting::Fitting;
use super::navigation::Navigation;
use crate::analysis::Analysis;
use crate::harmonize::{Gpu, Timeline};
use crate::model::{Density, EventRef, LaneKey, LaneSettings, SourceId, Viewport};
use crate::scene::{Fit, Lane, Lanes};
use crate::ui::action::LaneAction;

/// In points.
const TALLEST_LANE: f32 = 2_000.0;

#[derive(Default)]
pub struct View {
    pub navigation: Navigation,
    /// How far the lanes are scrolled down, in points.
    pub scroll: f32,
    /// Whether the timeline has yet to scroll to the selected event, or to a lesson's lane.
    pub is_revealing: bool,
    /// Whether the user has taken over from a lesson or the playground in choosing the lanes.
    pub user_chooses_lanes: bool,
    lane_settings: LaneSettings,
    /// Built from the analysis and `lane_settings`, and built anew when either changes.
    lanes: Lanes,
    fitting: Fitting,
    /// A lane to scroll to, once it is out of its fold and the lanes have been fitted.
    wanted_lane: Option<LaneKey>,
}

impl View {
    pub fn viewport(&self) -> Viewport {
        self.navigation.viewport()
    }

    pub fn lanes(&self) -> &Lanes {
        &self.lanes
    }

    pub fn lane_settings(&self) -> &LaneSettings {
        &self.lane_settings
    }

    pub fn density(&self) -> Density {
        self.fitting.density
    }

    /// The height for which the lanes are laid out, once the timeline has told it.
    pub fn room(&self) -> Option<f32> {
        self.fitting.room
    }

    /// Call this at the start of each frame.
    pub fn follow(&mut self, analysis: Option<&Analysis>, is_lesson: bool) {
        if self.fitting.is_for_lesson != is_lesson {
            self.fitting.is_for_lesson = is_lesson;
            self.fitting.restart();
            self.rebuild_lanes(analysis);
        }

        if let Some(analysis) = analysis
            && self.room().is_some()
            && let Some(key) = self.wanted_lane.take()
        {
            self.unfold(analysis, key);
            self.scroll = self.scroll_showing(key).unwrap_or(self.scroll);
        }
    }

    /// Changes the settings, and builds the lanes anew.
    pub fn change_lanes(
        &mut self,
        analysis: Option<&Analysis>,
        change: impl FnOnce(&mut LaneSettings),
    ) {
        change(&mut self.lane_settings);
        self.rebuild_lanes(analysis);
    }

    /// For changes that belong with an analysis yet to be shown. The lanes stay until then.
    pub fn settings_for_next_analysis(&mut self) -> &mut LaneSettings {
        self.fitting.restart();
        &mut self.lane_settings
    }

    pub fn rebuild_lanes(&mut self, analysis: Option<&Analysis>) {
        self.lanes = match analysis {
            Some(analysis) => {
                let fit = self.fitting.fit(analysis, &self.lane_settings);
                Lanes::fitted(analysis, &mut self.lane_settings, fit)
            }
            None => Lanes::default(),
        };
    }

    /// Forgets the notes and how the lanes were arranged, for when all sources are replaced.
    pub fn forget_arrangement(&mut self) {
        self.lane_settings = LaneSettings::default();
        self.fitting.restart();
        self.scroll = 0.0;
    }

    pub fn arrange_lanes(&mut self, analysis: Option<&Analysis>, action: LaneAction) {
        match action {
            LaneAction::Room(room) => {
                // A file's saved scroll is that of fitted lanes already.
                let anchor = self.room().and(self.scroll_anchor());
                self.fitting.set_room(analysis, room);
                self.rebuild_at_anchor(analysis, anchor);
                return;
            }
            LaneAction::Density(density) => {
                self.fitting.density = density;
                self.fitting.restart();
                self.rebuild_at_anchor(analysis, self.scroll_anchor());
                return;
            }
            LaneAction::Hide(_) | LaneAction::ShowHidden => {
                self.user_chooses_lanes = true;
                self.fitting.restart();
            }
            LaneAction::CollapseAll(_) => self.fitting.restart(),
            _ => {}
        }
        self.change_lanes(analysis, |settings| arrange(settings, action));
    }

    /// The first lane in view, unless the lanes are not scrolled.
    fn scroll_anchor(&self) -> Option<LaneKey> {
        let mut lanes = self.lanes.scrolled.iter();
        let first = lanes.find(|lane| lane.bottom() > self.scroll)?;
        (self.scroll > 0.0).then_some(first.key)
    }

    /// That lane and all below it, with those in folds.
    pub fn lanes_from_anchor(&self) -> Vec<LaneKey> {
        let anchor = self.scroll_anchor();
        let lanes = self.lanes.scrolled.iter();

        let mut keys = Vec::new();
        for lane in lanes.skip_while(|lane| Some(lane.key) != anchor) {
            keys.push(lane.key);
            keys.extend(&lane.folded);
        }
        keys
    }

    /// Builds the lanes anew, and keeps `anchor` where it is on screen.
    fn rebuild_at_anchor(&mut self, analysis: Option<&Analysis>, anchor: Option<LaneKey>) {
        let before = anchor.and_then(|key| self.top_of(key));
        self.rebuild_lanes(analysis);
        let after = anchor.and_then(|key| self.top_of(key));

        if let (Some(before), Some(after)) = (before, after) {
            self.scroll += after - before;
        }
    }

    fn scroll_showing(&self, key: LaneKey) -> Option<f32> {
        let lane = self.lanes.scrolled.iter().find(|lane| lane.key == key)?;
        let room = self.room()? - self.lanes.pinned_height();

        let with_heading = self.lanes.scroll_with_heading(key, lane.bottom(), room);
        Some(with_heading.unwrap_or(lane.top))
    }

    fn top_of(&self, key: LaneKey) -> Option<f32> {
        let lane = self.lanes.scrolled.iter().find(|lane| lane.key == key)?;
        Some(lane.top)
    }

    /// Hides the lanes that are not wanted, and shows all others.
    pub fn show_only(&mut self, analysis: &Analysis, is_wanted: impl Fn(&Lane) -> bool) {
        // A hidden or folded lane is not built, so all must show before they can be judged.
        self.lane_settings.hidden.clear();
        let all = Lanes::fitted(analysis, &mut self.lane_settings, Fit::UNFOLDED);

        let unwanted = all.scrolled.iter().filter(|lane| !is_wanted(lane));
        self.lane_settings.hidden = unwanted.map(|lane| lane.key).collect();
        self.fitting.restart();
        self.rebuild_lanes(Some(analysis));
    }

    /// Opens the folds and headings that the fit has closed over a lane.
    fn unfold(&mut self, analysis: &Analysis, key: LaneKey) {
        if self.lanes.all().any(|lane| lane.key == key) {
            return;
        }

        let all = Lanes::fitted(analysis, &mut self.lane_settings, Fit::UNFOLDED);
        let Some(wanted) = all.scrolled.iter().find(|lane| lane.key == key) else {
            return;
        };
        let covers_it = |lane: &&Lane| {
            let is_above = lane.is_heading()
                && lane.key != key
                && lane.gpu == wanted.gpu
                && (lane.process.is_none() || lane.process == wanted.process);
            lane.is_collapsed() && (is_above || lane.folded.contains(&key))
        };

        while self.top_of(key).is_none()
            && let Some(cover) = self.lanes.scrolled.iter().find(covers_it)
        {
            self.lane_settings.collapsed.insert(cover.key, false);
            self.rebuild_lanes(Some(analysis));
        }
    }

    /// Shows and expands the lanes that an event lies in.
    pub fn open_lanes_of(&mut self, analysis: &Analysis, event: EventRef) {
        let settings = &mut self.lane_settings;

        if let Some((gpu, process)) = analysis.timeline.owner_of(event.track) {
            let gpu = gpu.key();
            for parent in [LaneKey::Gpu(gpu), LaneKey::Process(gpu, process.key)] {
                settings.hidden.remove(&parent);
                settings.collapsed.insert(parent, false);
            }
        }

        let own = LaneKey::Track(event.track);
        settings.hidden.remove(&own);
        // A collapsed lane still shows its first row.
        if event.row > 0 {
            settings.collapsed.insert(own, false);
        }

        self.rebuild_lanes(Some(analysis));
        self.unfold(analysis, own);
    }

    pub fn scroll_to_lane(&mut self, key: LaneKey) {
        self.wanted_lane = Some(key);
    }

    /// Scrolls to the first GPU that the source says anything about.
    pub fn scroll_to_source(&mut self, timeline: &Timeline, source: SourceId) {
        let gpu = timeline.gpus.position(|gpu| is_in_source(gpu, source));
        let mut lanes = self.lanes.scrolled.iter();
        self.wanted_lane = lanes
            .find(|lane| Some(lane.gpu) == gpu)
            .map(|lane| lane.key);
    }
}

fn is_in_source(gpu: &Gpu, source: SourceId) -> bool {
    let mut members = gpu.members.iter();
    let mut processes = gpu.processes.iter();

    members.any(|member| member.source == source)
        || processes.any(|process| process.source() == source)
}

fn arrange(settings: &mut LaneSettings, action: LaneAction) {
    match action {
        LaneAction::Collapse(lane, is_collapsed) => {
            settings.collapsed.insert(lane, is_collapsed);
        }
        LaneAction::CollapseAll(is_collapsed) => {
            settings.collapsed.clear();
            settings.all_collapsed = Some(is_collapsed);
        }
        LaneAction::TogglePin(lane) => {
            if settings.pinned.contains(&lane) {
                settings.pinned.retain(|&pinned| pinned != lane);
            } else {
                settings.pinned.push(lane);
            }
        }
        LaneAction::Hide(lane) => {
            settings.hidden.insert(lane);
        }
        LaneAction::ShowHidden => settings.hidden.clear(),
        LaneAction::ColorBy(choice) => settings.color_by = choice,
        LaneAction::Resize(lane, Some(height)) => {
            settings.heights.insert(lane, height.min(TALLEST_LANE));
        }
        LaneAction::Resize(lane, None) => {
            settings.heights.remove(&lane);
        }
        // These belong to the window, and not to the open sources.
        LaneAction::Density(_) | LaneAction::Room(_) => {}
    }
}
