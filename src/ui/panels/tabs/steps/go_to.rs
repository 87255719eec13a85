//! The jump to a step.

use crate::analysis::{Analysis, Place};
use crate::model::{LaneKey, Span};
use crate::ui::action::{Action, Move};

/// Fits the step into the view, and scrolls to the GPU on which it ran.
pub fn go_to_step(analysis: &Analysis, place: Place, span: Span) -> Action {
    let lane = LaneKey::Gpu(analysis.timeline.gpus[place.gpu].key());
    Action::Move(Move::ToLane(span, lane))
}
