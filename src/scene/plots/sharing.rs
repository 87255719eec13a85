//! The lane with the ribbon of who had kernels in flight.

use super::plot::{Plot, PlotHeading};
use crate::model::LaneKey;
use crate::scene::owner::LaneOwner;
use crate::scene::ribbon::draw_ribbon;
use crate::scene::stream_ribbon::place_with_streams;

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Sharing(gpu),
    heading,
    draw: draw_ribbon,
    scale: |_| None,
    reading: |_, _| None,
    explanation: "Thin, in a process's colour: it alone had a kernel in flight, or it was not \
        traced and held the GPU. Thick: several had kernels in flight; green only while they are \
        known to have run together. Where one process has the GPU, the ribbon is of its streams: \
        compute above the line, and below it communication and copies, pale while hidden.",
    is_of_kernels: true,
};

fn heading(owner: LaneOwner) -> Option<PlotHeading> {
    if owner.is_process() || !owner.activity().has_work() {
        return None;
    }

    let is_of_streams = place_with_streams(owner.analysis, owner.gpu_id).is_some();
    Some(PlotHeading {
        title: "Sharing",
        subtitle: if is_of_streams {
            "among its streams"
        } else {
            ""
        },
        height: 28.0,
    })
}
