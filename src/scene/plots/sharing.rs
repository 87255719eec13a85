//! The lane with the ribbon of who had kernels in flight.

use super::plot::{Plot, PlotHeading};
use crate::model::LaneKey;
use crate::scene::owner::LaneOwner;
use crate::scene::ribbon::draw_ribbon;

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Sharing(gpu),
    heading,
    draw: draw_ribbon,
    scale: |_| None,
    reading: |_, _| None,
    explanation: "Thin, in a process's colour: it alone had a kernel in flight, or it was not \
        traced and held the GPU. Thick: several had kernels in flight; green only while they are \
        known to have run together.",
    is_of_kernels: true,
};

fn heading(owner: LaneOwner) -> Option<PlotHeading> {
    if owner.is_process() || !owner.activity().has_work() {
        return None;
    }

    Some(PlotHeading {
        title: "Sharing",
        subtitle: "",
        height: 28.0,
    })
}
