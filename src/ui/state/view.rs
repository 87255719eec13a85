//! What of the timeline is on screen: the time in view, the lanes, and how far they are scrolled.

use super::navigation::Navigation;
use crate::analysis::Analysis;
use crate::harmonize::{Gpu, Timeline};
use crate::model::{EventRef, LaneKey, LaneSettings, SourceId, Viewport};
use crate::scene::{Lane, Lanes};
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
        &mut self.lane_settings
    }

    pub fn rebuild_lanes(&mut self, analysis: Option<&Analysis>) {
        self.lanes = match analysis {
            Some(analysis) => Lanes::new(analysis, &mut self.lane_settings),
            None => Lanes::default(),
        };
    }

    /// Forgets the notes and how the lanes were arranged, for when all sources are replaced.
    pub fn forget_arrangement(&mut self) {
        self.lane_settings = LaneSettings::default();
        self.scroll = 0.0;
    }

    pub fn arrange_lanes(&mut self, analysis: Option<&Analysis>, action: LaneAction) {
        if matches!(action, LaneAction::Hide(_) | LaneAction::ShowHidden) {
            self.user_chooses_lanes = true;
        }
        self.change_lanes(analysis, |settings| arrange(settings, action));
    }

    /// Hides the lanes that are not wanted, and shows all others.
    pub fn show_only(&mut self, analysis: &Analysis, is_wanted: impl Fn(&Lane) -> bool) {
        // A hidden lane is not built, so all must show before they can be judged.
        self.change_lanes(Some(analysis), |settings| settings.hidden.clear());

        let unwanted = self.lanes.scrolled.iter().filter(|lane| !is_wanted(lane));
        self.lane_settings.hidden = unwanted.map(|lane| lane.key).collect();
        self.rebuild_lanes(Some(analysis));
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
    }

    pub fn scroll_to_lane(&mut self, key: LaneKey) {
        self.scroll_to_first(|lane| lane.key == key);
    }

    /// Scrolls to the first GPU that the source says anything about.
    pub fn scroll_to_source(&mut self, timeline: &Timeline, source: SourceId) {
        if let Some(gpu) = timeline.gpus.position(|gpu| is_in_source(gpu, source)) {
            self.scroll_to_first(|lane| lane.gpu == gpu);
        }
    }

    fn scroll_to_first(&mut self, is_wanted: impl Fn(&Lane) -> bool) {
        if let Some(lane) = self.lanes.scrolled.iter().find(|lane| is_wanted(lane)) {
            self.scroll = lane.top;
        }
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
    }
}
