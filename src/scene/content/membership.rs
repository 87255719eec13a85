//! The band behind the lanes of an MPS client, for as long as it was connected.
//!
//! Where it is not known whether the client had left, the band goes on as a row of dots.

use crate::harmonize::Exit;
use crate::model::{Evidence, Span};
use crate::scene::canvas::Canvas;
use crate::scene::lanes::{Content, Lane};
use crate::scene::look::Mark;
use crate::scene::owner::LaneOwner;
use crate::scene::paint::Rect;
use crate::scene::scale::band_area;

pub fn draw_membership(canvas: &mut Canvas, owner: LaneOwner, lane: &Lane, plot: Rect) {
    let Some(process) = owner.process() else {
        return;
    };
    let Some(client) = process.membership.client() else {
        return;
    };
    let connection = client.connection;
    let at_longest = Span::new(connection.sure.start, connection.latest_end);
    if !canvas.axis.is_visible(at_longest) {
        return;
    }

    // The band is stronger where it is all that there is to see of the process.
    let is_only_lane = process.tracks.is_empty() && lane.content == Content::Process;
    let row = if is_only_lane {
        band_area(plot, 3.0)
    } else {
        plot
    };
    let color = canvas.color_of(process);
    let band = canvas.axis.bar(connection.sure, row);
    let opacity = if is_only_lane { 0.3 } else { 0.1 };
    canvas.list.fill(band, color.faded(opacity));
    if canvas.axis.is_visible(connection.sure) {
        canvas.note_mark(Mark::Client);
    }

    let is_end_known = connection.latest_end == connection.sure.end;
    if let Some(unsure) = time_it_may_have_left(owner, lane)
        && canvas.axis.is_visible(unsure)
    {
        // The dots keep clear of the text, which is in the middle.
        let dotted = canvas.axis.bar(unsure, row).within(plot);
        canvas.list.fill(dotted, color.faded(0.06));
        canvas.list.dots(dotted, dotted.bottom - 1.0, color);
        canvas.note_mark(Mark::MayHaveLeft);
    }

    // Only a log or a recording says when a client came and went, and so earns sharp edges.
    if client.evidence == Evidence::Recorded {
        canvas.list.fill(band.with_right(band.left + 1.0), color);
        if is_end_known && connection.exit != Exit::NotLogged {
            canvas.list.fill(band.with_left(band.right - 1.0), color);
        }
    }

    if is_only_lane && let Some(text) = process.membership.text(&owner.gpu().info) {
        canvas.label_band(band, row, &text, color);
    }
}

/// The dotted time of a client's heading.
pub fn time_it_may_have_left(owner: LaneOwner, lane: &Lane) -> Option<Span> {
    let connection = owner.process()?.membership.client()?.connection;
    let unsure = Span::new(connection.sure.end, connection.latest_end);

    (lane.content == Content::Process && unsure.duration() > 0).then_some(unsure)
}
