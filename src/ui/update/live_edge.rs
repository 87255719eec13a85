//! Keeps the view at the newest data of a running recording, until the user looks at something.

use std::time::Duration;

use egui::Context;

use crate::model::{Ns, SECOND, Source};
use crate::ui::action::{Action, Move, SelectAction};
use crate::ui::state::WindowState;

const FRAME_PERIOD: Duration = Duration::from_millis(50);
const AGEING_PERIOD: Duration = Duration::from_secs(1);

/// Kernels arrive a moment late, so a view that is shorter than this follows the newest kernels
/// that are complete, and not the clock.
const SHORTEST_VIEW_OF_CLOCK: Ns = 2 * SECOND;

/// A short view does not wait for kernels that are further behind than this.
const LONGEST_KERNEL_LAG: Ns = 3 * SECOND;

/// The view is this many times as wide as the room that it leaves to the right of the edge.
const VIEW_TO_MARGIN_RATIO: Ns = 50;

impl WindowState {
    /// Looking at something in particular pauses the view. The recording goes on.
    pub(super) fn pause_live_view_for(&mut self, action: &Action) {
        if let Some(recording) = &mut self.recording
            && recording.has_started()
            && looks_at_something(action)
        {
            recording.is_following = false;
        }
    }

    /// Call this after the analysis of the last snapshot has been taken in or started.
    pub(super) fn follow_live_edge(&mut self, ctx: &Context) {
        let Some(recording) = &self.recording else {
            return;
        };
        recording.want_snapshot(recording.is_following && !self.document.is_analysing());
        // Readings grow stale while nothing arrives.
        ctx.request_repaint_after(AGEING_PERIOD);
        if !recording.is_following {
            return;
        }

        let Some(timeline) = self.document.timeline() else {
            return;
        };
        let Some(placed) = timeline.sources.get(&recording.source) else {
            return;
        };

        let viewport = self.view.viewport();
        let length = viewport.length_ns() as Ns;
        let margin = length / VIEW_TO_MARGIN_RATIO;
        let edge = if length >= SHORTEST_VIEW_OF_CLOCK {
            // A young recording fills the view from the left before the view begins to move.
            recording.now().max(length - margin)
        } else {
            end_of_complete_kernels(&placed.source)
        };

        let end = edge + placed.alignment.offset + margin;
        self.view.navigation.drift(viewport.ending_at(end));
        ctx.request_repaint_after(FRAME_PERIOD);
    }
}

fn looks_at_something(action: &Action) -> bool {
    match action {
        Action::Move(movement) => !matches!(
            movement,
            Move::Zoom { .. } | Move::ScrollBy(_) | Move::ScrollTo(_) | Move::Scrolled(_)
        ),
        Action::Select(selection) => !matches!(
            selection,
            SelectAction::Event(None)
                | SelectAction::Instant(None)
                | SelectAction::Range(None)
                | SelectAction::Escape
                | SelectAction::FocusSearch
        ),
        Action::Note(_) => true,
        _ => false,
    }
}

/// The time up to which the kernels of all running processes have arrived.
fn end_of_complete_kernels(source: &Source) -> Ns {
    let mut ends = Vec::new();
    for process in &source.processes {
        if let Some(seen) = &process.seen
            && !seen.has_ended
            && let Some(incomplete) = seen.incomplete
        {
            ends.push(incomplete.start);
        }
    }
    if let Some(work) = source.work_bounds() {
        ends.push(work.end);
    }

    let latest = source.bounds.end;
    ends.retain(|end| latest - end < LONGEST_KERNEL_LAG);
    ends.into_iter().min().unwrap_or(latest)
}
