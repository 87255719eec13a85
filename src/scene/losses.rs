//! Hatching where data is lost or was not exported, since an empty lane would read as idle.

use super::axis::Axis;
use super::draw::pill_width;
use super::{Content, DrawList, Lane, Rect, Scene, TextStyle};
use crate::harmonize::GpuId;
use crate::model::{Intervals, LaneKey, Span};

impl Scene<'_> {
    pub(super) fn draw_losses(&self, list: &mut DrawList, axis: &Axis, lane: &Lane, plot: Rect) {
        let Some(lost) = self.lost_in(lane) else {
            return;
        };

        for index in lost.touching(self.viewport.span()) {
            let span = lost.get(index);
            self.draw_unknown(
                list,
                axis.bar(span, plot).within(plot),
                self.loss_label(lane, span),
            );
        }

        let label = matches!(lane.key, LaneKey::Sharing(_)).then_some("not exported");
        let view = self.viewport.span();
        let exported = Intervals::covering([self.exported_range(lane.gpu).clipped(view)]);
        exported.for_each_gap(view, |span| {
            self.draw_unknown(list, axis.bar(span, plot).within(plot), label)
        });
    }

    fn draw_unknown(&self, list: &mut DrawList, band: Rect, label: Option<&str>) {
        list.hatch(band, self.theme.weak.faded(0.45));

        let style = TextStyle::new(11.0, self.theme.text);
        if let Some(text) = label
            && band.width() > pill_width(text, style) + 12.0
        {
            list.pill(
                [band.left + 6.0, band.middle()],
                text,
                style,
                self.theme.header,
                band.width(),
            );
        }
    }

    /// The time of which a GPU's sources speak. An extract's long events reach beyond it.
    pub fn exported_range(&self, gpu: GpuId) -> Span {
        self.analysis
            .timeline
            .within_extract_of(self.gpu(gpu), Span::ALL)
    }

    /// Gives nothing for a lane that draws no events.
    fn lost_in(&self, lane: &Lane) -> Option<Intervals> {
        if let Content::Track(track) = lane.content {
            return Some(self.analysis.timeline.lost_on(track));
        }

        let is_only_lane = lane.content == Content::Process
            && self
                .process_of(lane)
                .is_some_and(|process| !process.has_events());
        let shows_work = self.shows_merged_activity(lane)
            || is_only_lane
            || matches!(lane.key, LaneKey::Sharing(_))
            || (matches!(lane.content, Content::Plot(_)) && lane.process.is_some());
        if !shows_work {
            return None;
        }
        Some(
            self.process_of(lane)
                .map_or(&self.gpu(lane.gpu).lost, |process| &process.lost)
                .clone(),
        )
    }

    fn loss_label(&self, lane: &Lane, lost: Span) -> Option<&'static str> {
        let Content::Track(track) = lane.content else {
            return None;
        };
        let is_undelivered = self
            .process_of(lane)
            .is_some_and(|process| process.incomplete == Some(lost));

        if !is_undelivered {
            Some("data lost")
        } else if self.analysis.timeline.track(track).is_work() {
            Some("kernels not delivered")
        } else {
            None
        }
    }
}
