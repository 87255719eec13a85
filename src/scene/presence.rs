//! What a recording knows of a process beyond its events: when it was there, and how far its kernels are complete.

use super::axis::Axis;
use super::draw::pill_width;
use super::{Content, DrawList, Lane, Rect, Scene, TextStyle};

impl Scene<'_> {
    /// The band of a process without kernel lanes. That of an MPS client is its membership's.
    pub(super) fn draw_presence(&self, list: &mut DrawList, axis: &Axis, lane: &Lane, plot: Rect) {
        let Some(process) = self.process_of(lane).filter(|process| {
            lane.content == Content::Process && process.tracks.is_empty() && process.membership.client().is_none()
        }) else {
            return;
        };
        let Some(lifetime) = process.lifetime.filter(|&lifetime| axis.is_visible(lifetime)) else { return };
        let (color, plot) = (self.color_of(process), plot.inset(0.0, 3.0));
        let band = axis.bar(lifetime, plot);
        list.fill(band, color.faded(0.3));
        let kernels = if process.incomplete.is_some() { "no kernel delivered" } else { "no kernel data" };
        let parts = process.membership.text(&self.gpu(lane.gpu).info).into_iter().chain([kernels.into()]);
        self.label_band(list, band, plot, &parts.collect::<Vec<_>>().join(" · "), color);
    }

    /// An empty lane would read as idle where CUPTI still withholds kernels.
    pub(super) fn draw_incomplete(&self, list: &mut DrawList, axis: &Axis, lane: &Lane, plot: Rect) {
        let has_events =
            matches!(lane.content, Content::Track(_) | Content::Plot(_)) || self.shows_merged_activity(lane);
        let incomplete = self.process_of(lane).and_then(|process| process.incomplete);
        let Some(span) = incomplete.filter(|&span| has_events && axis.is_visible(span)) else { return };
        let band = axis.bar(span, plot).within(plot);
        list.hatch(band, self.theme.weak.faded(0.45));
        let (text, style) = ("kernels not delivered", TextStyle::new(11.0, self.theme.text));
        let is_work = matches!(lane.content, Content::Track(track) if self.analysis.timeline.track(track).is_work());
        if is_work && band.width() > pill_width(text, style) + 12.0 {
            list.pill([band.left + 6.0, band.middle()], text, style, self.theme.header, band.width());
        }
    }
}
