//! Carries the view and the selection over to an analysis that has just arrived.

use std::path::Path;
use std::sync::Arc;

use egui::{Context, ViewportCommand};

use crate::harmonize::Timeline;
use crate::model::{SourceId, Viewport};
use crate::text::printable;
use crate::ui::state::{NewAnalysis, Refit, WindowState};
use crate::ui::tab::Tab;

const MOST_NAMES_IN_TITLE: usize = 3;

/// A damaged file may give any scroll position. In points.
const FARTHEST_SCROLL: f32 = 1e9;

impl WindowState {
    pub(super) fn show_new_analysis(&mut self, ctx: &Context, new: NewAnalysis) {
        let timeline = &new.analysis.timeline;

        if new.is_renewed {
            self.view.forget_arrangement();
            self.selection.forget_events();
            self.selection.clear_search();
        }

        let mut source_in_view = None;
        if let Some(refit) = &new.refit {
            source_in_view = self.refit_view(timeline, refit);
            self.tabs.suggest(Tab::first_for(&new.analysis));
        }
        if let Some(earlier) = &new.earlier {
            self.carry_over(&earlier.timeline, timeline);
        }

        self.view.rebuild_lanes(Some(&new.analysis));
        self.hide_secondary_lanes();
        if let Some(source) = source_in_view {
            self.view.scroll_to_source(timeline, source);
        }

        self.name_window(ctx);
    }

    /// The window goes by the file that was saved, or else by those that are open.
    pub(super) fn name_window(&self, ctx: &Context) {
        let saved_name = self.document.saved_as().and_then(Path::file_name);

        let name = match (saved_name, self.document.timeline()) {
            (Some(name), _) => name.to_string_lossy().into_owned(),
            (None, Some(timeline)) => names_of_sources(timeline),
            (None, None) => return,
        };
        let title = format!("{} – gpulanes", printable(&name));
        ctx.send_viewport_cmd(ViewportCommand::Title(title));
    }

    /// Returns the source to scroll to, if the sources lie so far apart that only some are in view.
    fn refit_view(&mut self, timeline: &Timeline, refit: &Refit) -> Option<SourceId> {
        self.selection.instant = None;

        // A range on the command line comes before the view that a file was saved with.
        if refit.range.is_none()
            && let Some(saved) = &refit.saved_view
        {
            self.selection.set_range(saved.range);
            self.view
                .navigation
                .restart_at(Viewport::new(saved.visible));
            self.view.scroll = saved.scroll.clamp(0.0, FARTHEST_SCROLL);
            return None;
        }

        let visible = refit.range.unwrap_or(timeline.first_view());
        self.selection.set_range(refit.range);
        self.view.navigation.restart_at(Viewport::fitted(visible));

        if timeline.clusters.len() <= 1 {
            return None;
        }
        timeline.first_cluster().map(|cluster| cluster.sources[0])
    }

    fn carry_over(&mut self, earlier: &Timeline, timeline: &Timeline) {
        self.selection.carry_over(earlier, timeline);

        // In a comparison, a process has the same colour in all runs, so colours are dealt anew.
        if earlier.runs != timeline.runs {
            self.view.settings_for_next_analysis().color_slots.clear();
        }

        if has_replaced_source(earlier, timeline) {
            self.derived.forget_events();
        }
    }
}

/// Whether a source has other data under the same id, as a live view or a simulation does.
fn has_replaced_source(earlier: &Timeline, timeline: &Timeline) -> bool {
    timeline.sources.iter().any(|(id, placed)| {
        let old = earlier.sources.get(id);
        old.is_some_and(|old| !Arc::ptr_eq(&old.source, &placed.source))
    })
}

fn names_of_sources(timeline: &Timeline) -> String {
    let named = timeline.open_sources().take(MOST_NAMES_IN_TITLE);
    let names: Vec<String> = named.map(|source| source.file_name()).collect();

    match timeline.open_sources().count() - names.len() {
        0 => names.join(", "),
        others => format!("{} and {others} more", names.join(", ")),
    }
}
