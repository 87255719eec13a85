//! What a plot has to provide to become a lane.

use crate::model::{GpuRef, LaneKey, ProcessKey, Span};
use crate::scene::canvas::Canvas;
use crate::scene::owner::LaneOwner;
use crate::scene::paint::Rect;
use crate::scene::scale::ScaleLabel;

#[derive(Debug)]
pub struct Plot {
    /// Saved files name the lane by its key, so a key never changes. A new plot takes the next
    /// number of [`LaneKey::Plot`].
    pub key: fn(Option<GpuRef>, Option<ProcessKey>) -> LaneKey,
    /// Called for every GPU and every process. Those that get no heading get no lane.
    pub heading: fn(LaneOwner) -> Option<PlotHeading>,
    /// Draws into the lane's rectangle, less its label.
    pub draw: fn(&mut Canvas, LaneOwner, Rect),
    pub scale: fn(LaneOwner) -> Option<ScaleLabel>,
    /// The value in one pixel column, which is shown beside the cursor.
    pub reading: fn(LaneOwner, Span) -> Option<String>,
    /// The tooltip of the lane's title.
    pub explanation: &'static str,
    /// Whether the plot follows from kernels, so that a click lists those in flight.
    pub is_of_kernels: bool,
}

/// Each plot exists once, in `PLOTS`, so its address tells it from the others.
impl PartialEq for Plot {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

pub struct PlotHeading {
    pub title: &'static str,
    pub subtitle: &'static str,
    pub height: f32,
}
