//! When a recording saw a process that has no events.

use super::axis::Axis;
use super::{Content, DrawList, Lane, Rect, Scene};

impl Scene<'_> {
    /// The band of a process without kernel lanes. That of an MPS client is its membership's.
    pub(super) fn draw_presence(&self, list: &mut DrawList, axis: &Axis, lane: &Lane, plot: Rect) {
        let Some(process) = self.process_of(lane).filter(|process| {
            lane.content == Content::Process
                && !process.has_events()
                && process.membership.client().is_none()
        }) else {
            return;
        };
        let Some(lifetime) = process
            .lifetime
            .filter(|&lifetime| axis.is_visible(lifetime))
        else {
            return;
        };
        let (color, plot) = (self.color_of(process), plot.inset(0.0, 3.0));
        let band = axis.bar(lifetime, plot);
        list.fill(band, color.faded(0.3));
        let kernels = if process.incomplete.is_some() {
            "no kernel delivered"
        } else {
            "no kernel data"
        };
        let parts = process
            .membership
            .text(&self.gpu(lane.gpu).info)
            .into_iter()
            .chain([kernels.into()]);
        self.label_band(
            list,
            band,
            plot,
            &parts.collect::<Vec<_>>().join(" · "),
            color,
        );
    }
}
