//! The processes that the MPS daemon kept waiting for a server. They have no kernels to show.

use super::bar_rows::into_rows;
use super::plot::{Plot, PlotHeading};
use crate::harmonize::{GpuId, Obstacle, WaitEnd, WaitingClient};
use crate::model::LaneKey;
use crate::scene::canvas::Canvas;
use crate::scene::owner::LaneOwner;
use crate::scene::paint::Rect;
use crate::scene::scale::band_area;
use crate::text::duration;

const ROW_HEIGHT: f32 = 24.0;
/// With more rows than this, they get thinner.
const MOST_FULL_ROWS: usize = 5;

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Plot(8, gpu, None),
    heading,
    draw,
    scale: |_| None,
    reading: |_, _| None,
    explanation: "Processes on the pending list of the MPS daemon. Each hangs in its first CUDA \
        call until a server takes it.",
    is_of_kernels: false,
};

fn heading(owner: LaneOwner) -> Option<PlotHeading> {
    // A log does not say which GPU a waiting client wanted, so they all go with the first server.
    let gpus = &owner.timeline().gpus;
    let first_with_server = gpus.position(|gpu| !gpu.servers.is_empty());
    let is_their_gpu = owner.gpu_id == first_with_server.unwrap_or(GpuId::FIRST);
    if owner.is_process() || !is_their_gpu || owner.timeline().waiting_clients.is_empty() {
        return None;
    }

    Some(PlotHeading {
        title: "Waiting for MPS",
        subtitle: "",
        height: ROW_HEIGHT * rows_of(owner).len().min(MOST_FULL_ROWS) as f32,
    })
}

fn rows_of(owner: LaneOwner) -> Vec<Vec<WaitingClient>> {
    let clients = owner.timeline().waiting_clients.clone();
    into_rows(clients, |client| client.wait)
}

fn draw(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    let color = canvas.theme.warning;
    let rows = rows_of(owner);
    let height = plot.height() / rows.len() as f32;

    for (index, clients) in rows.iter().enumerate() {
        let top = plot.top + index as f32 * height;
        let row = band_area(plot.with_top(top).with_bottom(top + height), 3.0);

        let is_visible = |client: &&WaitingClient| canvas.axis.is_visible(client.wait);
        let visible: Vec<_> = clients.iter().filter(is_visible).collect();
        for client in &visible {
            let bar = canvas.axis.bar(client.wait, row);
            canvas.list.fill(bar, color.faded(0.25));
            canvas.list.fill(bar.strip_at(bar.left, 2.0), color);

            // A label beside its bar could cover the next one.
            let room = if visible.len() == 1 { row } else { bar };
            canvas.label_band(bar, room.within(row), &label(client), color);
        }
    }
}

/// `pid 4711 · waited 12.0 s behind another user's server`
fn label(client: &WaitingClient) -> String {
    let who = match client.pid {
        Some(pid) => format!("pid {pid}"),
        None => "a client".into(),
    };
    let wait = match client.end {
        WaitEnd::EndOfLog => "still waits".into(),
        WaitEnd::Served => format!("waited {}", duration(client.wait.duration())),
        WaitEnd::NeverServed => "waited in vain".into(),
    };
    let obstacle = match client.obstacle {
        Obstacle::OtherUsersServer { .. } => "behind another user's server",
        Obstacle::NotLogged => "for a server",
    };
    format!("{who} · {wait} {obstacle}")
}
