//! The lifetimes of MPS servers.

use super::{Heading, Plot};
use crate::analysis::Analysis;
use crate::harmonize::Server;
use crate::harmonize::{GpuId, ProcessId};
use crate::model::{LaneKey, Span};
use crate::scene::axis::Axis;
use crate::scene::{DrawList, Rect, Scene};
use crate::text::{counted, quantity};

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Servers(gpu),
    heading,
    draw: |scene, list, axis, lane, plot| scene.draw_servers(list, axis, lane.gpu, plot),
    scale: |_, _| None,
    reading: |_, _, _| None,
    explanation: "Clients of one MPS server can run kernels at the same time. Other processes take turns.",
    is_of_kernels: false,
};

fn heading(analysis: &Analysis, gpu: GpuId, process: Option<ProcessId>) -> Option<Heading> {
    (process.is_none() && !analysis.timeline.gpus[gpu].servers.is_empty()).then_some(Heading {
        title: "MPS server",
        subtitle: "",
        height: 30.0,
    })
}

impl Scene<'_> {
    fn draw_servers(&self, list: &mut DrawList, axis: &Axis, gpu: GpuId, plot: Rect) {
        let (theme, row) = (self.theme, plot.inset(0.0, 5.0));
        let servers = self
            .gpu(gpu)
            .servers
            .iter()
            .map(|&server| &self.analysis.timeline.servers[server]);
        let mut visible: Vec<_> = servers
            .filter(|server| axis.is_visible(server.lifetime))
            .map(|server| (server, axis.bar(server.lifetime, row)))
            .collect();
        // A server that fails to start is respawned twenty times a second. One a pixel will do.
        visible.dedup_by(|(later, bar), (earlier, kept)| {
            bar == kept && later.faults.len() <= earlier.faults.len()
        });
        for (index, &(server, bar)) in visible.iter().enumerate() {
            list.fill(bar, theme.together.faded(0.16));
            self.draw_context_counts(list, axis, server, row);
            for (is_logged, x) in [
                (server.is_start_logged, bar.left),
                (server.is_end_logged, bar.right - 2.0),
            ] {
                if is_logged {
                    list.fill(
                        Rect {
                            left: x,
                            right: x + 2.0,
                            ..bar
                        },
                        theme.together,
                    );
                }
            }
            // Each may use half of the gap to its neighbours.
            let left = index.checked_sub(1).map_or(plot.left, |before| {
                (visible[before].1.right + bar.left) / 2.0
            });
            let right = visible
                .get(index + 1)
                .map_or(plot.right, |after| (bar.right + after.1.left) / 2.0);
            self.label_band(
                list,
                bar,
                Rect { left, right, ..row },
                &server_text(server),
                theme.together,
            );
            for &(time, _) in server
                .faults
                .iter()
                .filter(|(time, _)| axis.is_visible(Span::new(*time, *time)))
            {
                let x = axis.x(time);
                list.triangle(
                    [
                        [x, row.top + 2.0],
                        [x + 6.0, row.bottom - 2.0],
                        [x - 6.0, row.bottom - 2.0],
                    ],
                    theme.error,
                );
            }
        }
    }

    /// Where no line names a client, their number is all that can be drawn.
    fn draw_context_counts(&self, list: &mut DrawList, axis: &Axis, server: &Server, row: Rect) {
        if !server.client_pids.is_empty() && !server.has_unnamed_clients {
            return;
        }
        let most = server
            .contexts
            .iter()
            .map(|&(_, count)| count)
            .max()
            .unwrap_or(1)
            .max(1);
        let ends = server
            .contexts
            .iter()
            .skip(1)
            .map(|&(time, _)| time)
            .chain([server.lifetime.end]);
        for (span, count) in server
            .contexts
            .iter()
            .zip(ends)
            .map(|(&(start, count), end)| (Span::new(start, end), count))
        {
            if axis.is_visible(span) {
                list.fill(
                    axis.bar(
                        span,
                        Rect {
                            top: row.y_at(count as f32 / most as f32),
                            ..row
                        },
                    ),
                    self.theme.together.faded(0.22),
                );
            }
        }
    }
}

/// `MPS server 217 · cap 100 % · 3 clients`
pub fn server_text(server: &Server) -> String {
    let first = server.first_cap_percent.map_or(String::new(), |cap| {
        format!("{}, later ", quantity(cap, "%"))
    });
    let cap = server
        .cap_percent
        .map(|cap| format!("cap {first}{}", quantity(cap, "%")));
    let clients = match server.contexts.iter().map(|&(_, count)| count).max() {
        Some(most) if server.client_pids.is_empty() => Some(format!(
            "up to {}, unnamed",
            counted(most, "client context")
        )),
        _ => (!server.client_pids.is_empty()).then(|| counted(server.client_pids.len(), "client")),
    };
    [Some(server.title()), cap, clients]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" · ")
}
