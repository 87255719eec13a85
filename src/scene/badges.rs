//! The badges on headings: how a GPU is shared, and whether a process is an MPS client or untraced.

use super::canvas::{BADGE_GAP, Canvas};
use super::owner::LaneOwner;
use super::paint::{Align, Color, PILL_RADIUS, Point, Stroke, Theme, pill_width};
use crate::analysis::{Sharing, Verdict};
use crate::model::HyperQueueTask;
use crate::text::{duration, quantity};

const WIDEST_CLIENT_BADGE: f32 = 100.0;
const SPACE_BEFORE_CLIENT_BADGE: f32 = 4.0;

/// Marks an MPS client with a short badge that ends at `right`. Returns where text has to end.
pub fn draw_client_badge(
    canvas: &mut Canvas,
    owner: LaneOwner,
    [right, y]: Point,
    lane_height: f32,
) -> f32 {
    let Some(process) = owner.process() else {
        return right;
    };
    let Some(client) = process.membership.client() else {
        return right;
    };

    let text = match client.cap {
        Some(cap) => format!("cap {}", quantity(cap.percent, "%")),
        None => "MPS".into(),
    };
    let color = canvas.color_of(process);
    let style = canvas.label_style(color);
    if lane_height < 2.0 * PILL_RADIUS {
        let style = style.aligned(Align::Right);
        let width = canvas
            .list
            .text([right, y], &text, style, WIDEST_CLIENT_BADGE);
        return right - width - SPACE_BEFORE_CLIENT_BADGE;
    }

    let left = right - pill_width(&text, style);
    canvas.badge([left, y], &text, color, WIDEST_CLIENT_BADGE);
    left - SPACE_BEFORE_CLIENT_BADGE
}

/// Draws the badges of a heading from `x` on, as far as `right`.
pub fn draw_badges(canvas: &mut Canvas, owner: LaneOwner, [x, y]: Point, right: f32) {
    let Some(process) = owner.process() else {
        if !owner.gpu().holds_workers() {
            draw_gpu_badges(canvas, owner, [x, y], right);
        }
        return;
    };

    let color = canvas.color_of(process);
    if process.is_untraced_neighbour {
        canvas.badge([x, y], &untraced_text(owner), color, right - x);
    }

    // A client that is known only from a log has this text on its band instead.
    if process.tracks.is_empty() {
        return;
    }

    let membership = process.membership.text(&owner.gpu().info);
    let fraction = process.task.and_then(HyperQueueTask::fraction_text);
    let mut x = x;
    for text in [membership, fraction].into_iter().flatten() {
        x = canvas.badge([x, y], &text, color, right - x).right + BADGE_GAP;
    }
}

fn draw_gpu_badges(canvas: &mut Canvas, owner: LaneOwner, [x, y]: Point, right: f32) {
    let theme = canvas.theme;
    let sharing = owner.sharing();
    let color = verdict_color(theme, sharing);
    let text = if sharing.verdict == Verdict::None && owner.timeline().live_edge().is_some() {
        "samples only".to_owned()
    } else {
        sharing.text()
    };
    let verdict = canvas.badge([x, y], &text, color, right - x);

    if let Some(profile) = owner.gpu().info.mig_profile() {
        let x = verdict.right + BADGE_GAP;
        let plate = canvas.badge([x, y], &format!("MIG {profile}"), theme.accent, right - x);
        canvas
            .list
            .outline(plate, PILL_RADIUS, Stroke::solid(1.0, theme.accent));
    }
}

pub fn verdict_color(theme: &Theme, sharing: &Sharing) -> Color {
    if sharing.is_mixed {
        return theme.warning;
    }

    match sharing.verdict {
        Verdict::Concurrent => theme.together,
        Verdict::TimeSliced | Verdict::Unknown => theme.warning,
        _ => theme.weak,
    }
}

/// The badge of an untraced neighbour, which says how long it held the GPU.
pub fn untraced_text(owner: LaneOwner) -> String {
    let Some(process) = owner.process_id else {
        return String::new();
    };

    let during_traced_work = owner.sharing().untraced.held_by(process);
    if during_traced_work == 0 {
        return "not traced · no turn during the traced work".into();
    }

    let mut held = duration(during_traced_work);
    if owner.timeline().is_overview() {
        held = format!("about {held}");
    }

    let in_all = owner.activity().turns[process].total();
    if during_traced_work < in_all {
        format!("not traced · held the GPU for {held} during the traced work")
    } else {
        format!("not traced · held the GPU for {held}")
    }
}
