//! When a process was an MPS client. Hatched means not known.

use super::axis::Axis;
use super::{Color, Content, DrawList, Lane, Rect, Scene, TextStyle};
use crate::harmonize::Exit;
use crate::model::{Evidence, Span};

impl Scene<'_> {
    /// The band behind a client's lanes.
    pub(super) fn draw_membership(
        &self,
        list: &mut DrawList,
        axis: &Axis,
        lane: &Lane,
        plot: Rect,
    ) {
        let Some((process, client)) = self
            .process_of(lane)
            .and_then(|process| Some((process, process.membership.client()?)))
        else {
            return;
        };
        let (stay, color) = (client.connection, self.color_of(process));
        if !axis.is_visible(Span::new(stay.sure.start, stay.latest_end)) {
            return;
        }
        let is_only_lane = process.tracks.is_empty() && lane.content == Content::Process;
        let plot = if is_only_lane {
            plot.inset(0.0, 3.0)
        } else {
            plot
        };
        let band = axis.bar(stay.sure, plot);
        list.fill(band, color.faded(if is_only_lane { 0.3 } else { 0.1 }));
        let is_end_known = stay.latest_end == stay.sure.end;
        if !is_end_known {
            list.hatch(
                axis.bar(Span::new(stay.sure.end, stay.latest_end), plot),
                color.faded(if is_only_lane { 0.5 } else { 0.2 }),
            );
        }
        // Only a log or a recording says when a client came and went.
        if client.evidence == Evidence::Recorded {
            list.fill(
                Rect {
                    right: band.left + 1.0,
                    ..band
                },
                color,
            );
            if is_end_known && stay.exit != Exit::NotLogged {
                list.fill(
                    Rect {
                        left: band.right - 1.0,
                        ..band
                    },
                    color,
                );
            }
        }
        if let Some(text) = process
            .membership
            .text(&self.gpu(lane.gpu).info)
            .filter(|_| is_only_lane)
        {
            self.label_band(list, band, plot, &text, color);
        }
    }

    /// Inside the band, or beside it where it is too narrow, and always within `room`.
    pub(super) fn label_band(
        &self,
        list: &mut DrawList,
        band: Rect,
        room: Rect,
        text: &str,
        color: Color,
    ) {
        let (style, band) = (
            TextStyle::new(11.0, self.theme.legible(color)).bold(),
            band.within(room),
        );
        let (needed, after, before) = (
            super::draw::pill_width(text, style) + 8.0,
            room.right - band.right,
            band.left - room.left,
        );
        if band.width() >= needed.min(after.max(before)) {
            list.text(
                [band.left + 7.0, band.middle()],
                text,
                style,
                band.width() - 10.0,
            );
        } else if after >= needed.min(before) {
            self.draw_badge(
                list,
                [band.right + 6.0, band.middle()],
                text,
                color,
                after - 6.0,
            );
        } else {
            self.draw_badge(
                list,
                [(band.left - needed).max(room.left), band.middle()],
                text,
                color,
                before - 6.0,
            );
        }
    }
}
