//! The lanes that are worked out from the data, as against those that show its events and samples as they are.

mod busy;
mod caps;
mod demand;
mod partitions;
mod servers;
mod sharing;

pub(super) use busy::driver_samples;
pub use servers::server_text;

use super::axis::Axis;
use super::{DrawList, Lane, Rect, Scene};
use crate::analysis::Analysis;
use crate::harmonize::{GpuId, ProcessId};
use crate::model::{GpuRef, LaneKey, ProcessKey, Span};

/// From top to bottom, under each GPU and under each process.
pub(super) static PLOTS: [Plot; 6] = [
    sharing::PLOT,
    busy::PLOT,
    partitions::PLOT,
    servers::PLOT,
    caps::PLOT,
    demand::PLOT,
];

/// The label of a scale, and how high up it belongs.
pub(super) type Scale = (String, f32);

#[derive(Debug)]
pub struct Plot {
    /// Saved files name the lane by it, so it never changes. A new plot takes the next number of [`LaneKey::Plot`].
    pub(super) key: fn(Option<GpuRef>, Option<ProcessKey>) -> LaneKey,
    /// Given the indexes of a GPU and perhaps of a process on it. Nothing where there is no such lane.
    pub(super) heading: fn(&Analysis, GpuId, Option<ProcessId>) -> Option<Heading>,
    pub(super) draw: fn(&Scene, &mut DrawList, &Axis, &Lane, Rect),
    pub(super) scale: fn(&Scene, &Lane) -> Option<Scale>,
    /// Its value in one pixel column.
    pub(super) reading: fn(&Scene, &Lane, Span) -> Option<String>,
    /// Shown over its name.
    pub explanation: &'static str,
    /// Whether it follows from kernels, so that a click lists those in flight.
    pub is_of_kernels: bool,
}

impl PartialEq for Plot {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

pub(super) struct Heading {
    pub title: &'static str,
    pub subtitle: &'static str,
    pub height: f32,
}

pub(super) fn plot_area(lane: Rect) -> Rect {
    Rect {
        top: lane.top + 7.0,
        bottom: lane.bottom - 3.0,
        ..lane
    }
}
