//! The band behind the lanes of an MPS client, for as long as it was connected.
//!
//! The band is hatched where it is not known whether the client had left.

use crate::harmonize::Exit;
use crate::model::{Evidence, Span};
use crate::scene::canvas::Canvas;
use crate::scene::lanes::{Content, Lane};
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

    let is_end_known = connection.latest_end == connection.sure.end;
    if !is_end_known {
        let unsure = Span::new(connection.sure.end, connection.latest_end);
        let opacity = if is_only_lane { 0.5 } else { 0.2 };
        canvas
            .list
            .hatch(canvas.axis.bar(unsure, row), color.faded(opacity));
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
