//! The lifetimes of MPS servers, with their faults.

use super::plot::{Plot, PlotHeading};
use crate::harmonize::Server;
use crate::model::{LaneKey, Span};
use crate::scene::axis::Axis;
use crate::scene::canvas::Canvas;
use crate::scene::look::Mark;
use crate::scene::owner::LaneOwner;
use crate::scene::paint::Rect;
use crate::scene::scale::band_area;
use crate::text::{counted, quantity};

/// The width of the mark at a start or an end that was logged.
const EDGE_WIDTH: f32 = 2.0;
const FAULT_MARGIN: f32 = 2.0;
const FAULT_HALF_WIDTH: f32 = 6.0;

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Servers(gpu),
    heading,
    draw,
    scale: |_| None,
    reading: |_, _| None,
    explanation: "Clients of one MPS server can run kernels at the same time. Other processes \
        take turns.",
    is_of_kernels: false,
};

struct ServerBar<'a> {
    server: &'a Server,
    rect: Rect,
}

fn heading(owner: LaneOwner) -> Option<PlotHeading> {
    if owner.is_process() || owner.gpu().servers.is_empty() {
        return None;
    }

    Some(PlotHeading {
        title: "MPS server",
        subtitle: "",
        height: 30.0,
    })
}

fn draw(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    let color = canvas.theme.together;
    let row = band_area(plot, 5.0);
    let bars = visible_servers(canvas.axis, owner, row);

    for (index, &ServerBar { server, rect }) in bars.iter().enumerate() {
        canvas.list.fill(rect, color.faded(0.16));
        draw_context_counts(canvas, server, row);

        if server.is_start_logged {
            canvas
                .list
                .fill(rect.strip_at(rect.left, EDGE_WIDTH), color);
        }
        if server.is_end_logged {
            let edge = rect.strip_at(rect.right - EDGE_WIDTH, EDGE_WIDTH);
            canvas.list.fill(edge, color);
        }

        let room = room_for_label(&bars, index, row);
        canvas.label_band(rect, room, &server_text(server), color);
        draw_faults(canvas, server, row);
    }
}

fn visible_servers<'a>(axis: &Axis, owner: LaneOwner<'a>, row: Rect) -> Vec<ServerBar<'a>> {
    let mut bars = Vec::new();
    for &id in &owner.gpu().servers {
        let server = &owner.timeline().servers[id];
        if axis.is_visible(server.lifetime) {
            let rect = axis.bar(server.lifetime, row);
            bars.push(ServerBar { server, rect });
        }
    }

    // A server that fails to start is respawned twenty times a second. One to a pixel will do.
    bars.dedup_by(|later, earlier| {
        later.rect == earlier.rect && later.server.faults.len() <= earlier.server.faults.len()
    });
    bars
}

/// A server's label may use half of the gap to each of its neighbours.
fn room_for_label(bars: &[ServerBar], index: usize, row: Rect) -> Rect {
    let own = bars[index].rect;

    let mut room = row;
    if let Some(before) = bars[..index].last() {
        room.left = (before.rect.right + own.left) / 2.0;
    }
    if let Some(after) = bars.get(index + 1) {
        room.right = (own.right + after.rect.left) / 2.0;
    }
    room
}

/// Where no line of a log names a client, the number of clients is all that can be drawn.
fn draw_context_counts(canvas: &mut Canvas, server: &Server, row: Rect) {
    let are_all_named = !server.client_pids.is_empty() && !server.has_unnamed_clients;
    if are_all_named {
        return;
    }

    let color = canvas.theme.together.faded(0.22);
    let most = most_contexts(server).unwrap_or(1).max(1);
    for (index, count) in server.contexts.iter().enumerate() {
        let end = match server.contexts.get(index + 1) {
            Some(next) => next.time,
            None => server.lifetime.end,
        };

        let span = Span::new(count.time, end);
        if canvas.axis.is_visible(span) {
            let top = row.y_at(count.value as f32 / most as f32);
            let bar = canvas.axis.bar(span, row.with_top(top));
            canvas.list.fill(bar, color);
        }
    }
}

fn draw_faults(canvas: &mut Canvas, server: &Server, row: Rect) {
    let top = row.top + FAULT_MARGIN;
    let bottom = row.bottom - FAULT_MARGIN;

    for fault in &server.faults {
        let time = fault.time;
        if canvas.axis.is_visible(Span::new(time, time)) {
            let x = canvas.axis.x(time);
            let corners = [
                [x, top],
                [x + FAULT_HALF_WIDTH, bottom],
                [x - FAULT_HALF_WIDTH, bottom],
            ];
            canvas.list.triangle(corners, canvas.theme.error);
            canvas.note_mark(Mark::Fault);
        }
    }
}

fn most_contexts(server: &Server) -> Option<u32> {
    server.contexts.iter().map(|count| count.value).max()
}

/// A server's label, such as `MPS server 217 · cap 100 % · 3 clients`.
pub fn server_text(server: &Server) -> String {
    let mut parts = vec![server.title()];

    if let Some(cap) = server.cap_percent {
        let cap = quantity(cap, "%");
        parts.push(match server.first_cap_percent {
            Some(first) => format!("cap {}, later {cap}", quantity(first, "%")),
            None => format!("cap {cap}"),
        });
    }

    if let Some(clients) = server.clients_text() {
        parts.push(clients);
    } else if let Some(most) = most_contexts(server) {
        let contexts = counted(most, "client context");
        parts.push(format!("up to {contexts}, unnamed"));
    }

    parts.join(" · ")
}
