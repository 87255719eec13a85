//! MPS servers, clients and caps. Dashed means a ceiling, and hatched means not known.

use super::axis::Axis;
use super::plots::plot_area;
use super::{Color, Content, DrawList, Lane, Rect, Scene, Stroke, TextStyle};
use crate::harmonize::{Exit, Server};
use crate::model::text::{counted, quantity};
use crate::model::{Evidence, Span};

impl Scene<'_> {
    /// The band behind a client's lanes.
    pub(super) fn draw_membership(&self, list: &mut DrawList, axis: &Axis, lane: &Lane, plot: Rect) {
        let Some((process, client)) =
            self.process_of(lane).and_then(|process| Some((process, process.membership.client()?)))
        else {
            return;
        };
        let (stay, color) = (client.stay, self.color_of(process));
        if !axis.is_visible(Span::new(stay.sure.start, stay.latest_end)) {
            return;
        }
        let is_only_lane = process.tracks.is_empty() && lane.content == Content::Process;
        let plot = if is_only_lane { plot.inset(0.0, 3.0) } else { plot };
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
            list.fill(Rect { right: band.left + 1.0, ..band }, color);
            if is_end_known && stay.exit != Exit::NotLogged {
                list.fill(Rect { left: band.right - 1.0, ..band }, color);
            }
        }
        if let Some(text) = process.membership.text(&self.gpu(lane.gpu).info).filter(|_| is_only_lane) {
            self.label_band(list, band, plot, &text, color);
        }
    }

    /// Inside the band, or beside it where it is too narrow, and always within `room`.
    pub(super) fn label_band(&self, list: &mut DrawList, band: Rect, room: Rect, text: &str, color: Color) {
        let (style, band) = (TextStyle::new(11.0, self.theme.legible(color)).bold(), band.within(room));
        let (needed, after, before) =
            (super::draw::pill_width(text, style) + 8.0, room.right - band.right, band.left - room.left);
        if band.width() >= needed.min(after.max(before)) {
            list.text([band.left + 7.0, band.middle()], text, style, band.width() - 10.0);
        } else if after >= needed.min(before) {
            self.draw_badge(list, [band.right + 6.0, band.middle()], text, color, after - 6.0);
        } else {
            self.draw_badge(list, [(band.left - needed).max(room.left), band.middle()], text, color, before - 6.0);
        }
    }

    pub(super) fn draw_servers(&self, list: &mut DrawList, axis: &Axis, gpu: usize, plot: Rect) {
        let (theme, row) = (self.theme, plot.inset(0.0, 5.0));
        let servers = self.gpu(gpu).servers.iter().map(|&server| &self.analysis.timeline.servers[server]);
        let mut visible: Vec<_> = servers
            .filter(|server| axis.is_visible(server.lifetime))
            .map(|server| (server, axis.bar(server.lifetime, row)))
            .collect();
        // A server that fails to start is respawned twenty times a second. One a pixel will do.
        visible.dedup_by(|(later, bar), (earlier, kept)| bar == kept && later.faults.len() <= earlier.faults.len());
        for (index, &(server, bar)) in visible.iter().enumerate() {
            list.fill(bar, theme.together.faded(0.16));
            self.draw_context_counts(list, axis, server, row);
            for (is_logged, x) in [(server.is_start_logged, bar.left), (server.is_end_logged, bar.right - 2.0)] {
                if is_logged {
                    list.fill(Rect { left: x, right: x + 2.0, ..bar }, theme.together);
                }
            }
            // Each may use half of the gap to its neighbours.
            let left = index.checked_sub(1).map_or(plot.left, |before| (visible[before].1.right + bar.left) / 2.0);
            let right = visible.get(index + 1).map_or(plot.right, |after| (bar.right + after.1.left) / 2.0);
            self.label_band(list, bar, Rect { left, right, ..row }, &server_text(server), theme.together);
            for &(time, _) in server.faults.iter().filter(|(time, _)| axis.is_visible(Span::new(*time, *time))) {
                let x = axis.x(time);
                list.triangle(
                    [[x, row.top + 2.0], [x + 6.0, row.bottom - 2.0], [x - 6.0, row.bottom - 2.0]],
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
        let most = server.contexts.iter().map(|&(_, count)| count).max().unwrap_or(1).max(1);
        let ends = server.contexts.iter().skip(1).map(|&(time, _)| time).chain([server.lifetime.end]);
        for (span, count) in
            server.contexts.iter().zip(ends).map(|(&(start, count), end)| (Span::new(start, end), count))
        {
            if axis.is_visible(span) {
                list.fill(
                    axis.bar(span, Rect { top: row.y_at(count as f32 / most as f32), ..row }),
                    self.theme.together.faded(0.22),
                );
            }
        }
    }

    pub(super) fn draw_caps(&self, list: &mut DrawList, axis: &Axis, index: usize, plot: Rect) {
        let (gpu, stack, area) = (self.gpu(index), &self.analysis.caps[index], plot_area(plot));
        let y = |percent: f64| area.y_at((percent / stack.peak.max(100.0)) as f32).round() + 0.5;
        for block in stack.blocks.iter().filter(|block| axis.is_visible(block.span)) {
            let process = &gpu.processes[block.process];
            let (bar, color) = (
                axis.bar(block.span, Rect { top: y(block.base + block.percent), bottom: y(block.base) - 1.0, ..area }),
                self.color_of(process),
            );
            let has_room_for_dashes = bar.width() >= 4.0 && bar.height() >= 4.0;
            list.fill(
                Rect { bottom: bar.bottom.max(bar.top + 1.0), ..bar },
                color.faded(if has_room_for_dashes { 0.18 } else { 0.6 }),
            );
            if has_room_for_dashes {
                list.outline(bar, 0.0, Stroke::dashed(1.0, color));
            }
            if let Some(cap) =
                process.membership.client().and_then(|client| client.cap).filter(|_| bar.height() >= 12.0)
            {
                let text = format!(
                    "{} · {} · {}",
                    process.title,
                    cap.text(&gpu.info),
                    if cap.evidence == Evidence::Inferred { "likely" } else { cap.evidence.label() }
                );
                let left = bar.left.max(plot.left) + 7.0;
                // Clear of the line at 100 %, on the side with more room.
                let limit = y(100.0).clamp(bar.top, bar.bottom);
                let middle = if limit < bar.middle() { (limit + bar.bottom) / 2.0 } else { (bar.top + limit) / 2.0 };
                list.text(
                    [left, middle],
                    &text,
                    TextStyle::new(11.0, self.theme.legible(color)).bold(),
                    bar.right.min(plot.right) - left - 4.0,
                );
            }
        }
        if stack.peak > 100.0 {
            let (y, style) = (y(100.0), TextStyle::new(11.0, self.theme.canvas).bold());
            list.line([plot.left, y], [plot.right, y], Stroke::solid(1.0, self.theme.text));
            let text = "100 % of the GPU";
            let at = [
                plot.right - super::draw::pill_width(text, style) - 16.0,
                y.clamp(plot.top + 9.0, plot.bottom.max(plot.top + 18.0) - 9.0),
            ];
            list.pill(at, text, style, self.theme.text, plot.width());
        }
    }
}

/// `MPS server 217 · cap 100 % · 3 clients`
pub fn server_text(server: &Server) -> String {
    let first = server.first_cap_percent.map_or(String::new(), |cap| format!("{}, later ", quantity(cap, "%")));
    let cap = server.cap_percent.map(|cap| format!("cap {first}{}", quantity(cap, "%")));
    let clients = match server.contexts.iter().map(|&(_, count)| count).max() {
        Some(most) if server.client_pids.is_empty() => {
            Some(format!("up to {}, unnamed", counted(most, "client context")))
        }
        _ => (!server.client_pids.is_empty()).then(|| counted(server.client_pids.len(), "client")),
    };
    [Some(server.title()), cap, clients].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
