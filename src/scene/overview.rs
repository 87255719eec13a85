//! The strip that shows the whole trace, and where the view is in it.

use std::cell::RefCell;

use super::axis::Axis;
use super::{Color, DrawList, Rect, Scene, Stroke, TextStyle};
use crate::model::{Span, Viewport};
use crate::text::duration;

/// The span, place, pixel density and darkness that a strip was drawn for.
type StripKey = (Span, Rect, f32, bool);

/// The strip searches all of every GPU's work, and does not change as the view moves.
#[derive(Default)]
pub(super) struct StripCache(RefCell<Option<(StripKey, DrawList)>>);

impl Scene<'_> {
    /// What the strip covers. Of sources far apart it shows those in view, with their place among all.
    pub fn overview_span(&self) -> (Span, Option<usize>) {
        let timeline = &self.analysis.timeline;
        let extent =
            |sources: &[_]| Span::hull_of(sources.iter().map(|id| timeline.sources[id].bounds()));
        let mut in_view = timeline
            .clusters
            .iter()
            .enumerate()
            .filter_map(|(index, cluster)| Some((extent(&cluster.sources)?, index)))
            .filter(|(span, _)| span.meets(self.viewport.span()));
        match (in_view.next(), in_view.next()) {
            (Some((span, index)), None) if timeline.clusters.len() > 1 => (span, Some(index)),
            _ => (timeline.bounds, None),
        }
    }

    pub(super) fn draw_overview(&self, list: &mut DrawList) {
        let (rect, theme, timeline) = (self.regions.overview, self.theme, &self.analysis.timeline);
        if rect.height() <= 0.0 {
            return;
        }
        let (span, part) = self.overview_span();
        let name = part.map_or(
            if timeline.is_partial() {
                "Latest part"
            } else {
                "Whole trace"
            }
            .into(),
            |index| format!("Part {} of {}", index + 1, timeline.clusters.len()),
        );
        let room = self.regions.plot_left - rect.left - 20.0;
        list.text(
            [rect.left + 14.0, rect.middle()],
            &format!("{name}, {}", duration(span.duration())),
            TextStyle::new(11.5, theme.weak),
            room,
        );
        let (plot, area) = (
            self.regions.plot_of(rect),
            self.regions.plot_of(rect).inset(0.0, 5.0),
        );
        let axis = Axis::new(Viewport::new(span), plot, self.pixels_per_point);
        list.clip(plot);
        for placed in timeline.sources.values() {
            list.fill(
                axis.bar(
                    placed.bounds(),
                    Rect {
                        top: area.bottom,
                        bottom: area.bottom + 2.0,
                        ..area
                    },
                ),
                theme.busy,
            );
        }
        if self
            .analysis
            .activity
            .iter()
            .any(|activity| activity.has_work())
        {
            let (key, mut cached) = (
                (span, area, self.pixels_per_point, theme.is_dark),
                self.lanes.overview.0.borrow_mut(),
            );
            cached.take_if(|(known, _)| *known != key);
            list.shapes.extend_from_slice(
                &cached
                    .get_or_insert_with(|| (key, self.work_overview(&axis, area)))
                    .1
                    .shapes,
            );
        } else if let Some(&counter) = timeline.gpus.iter().flat_map(|gpu| &gpu.counters).next() {
            self.draw_counter(
                list,
                &axis,
                counter,
                Rect {
                    top: area.top - 7.0,
                    bottom: area.bottom + 3.0,
                    ..area
                },
            );
        } else {
            timeline.servers.iter().for_each(|server| {
                list.fill(
                    axis.bar(server.lifetime, area.inset(0.0, 6.0)),
                    theme.together.faded(0.5),
                )
            });
        }
        let window = axis.bar(self.viewport.span().clipped(span), plot.inset(0.0, 2.5));
        let window = window
            .inset(-((6.0 - window.width()) / 2.0).max(0.0), 0.0)
            .within(plot.inset(0.5, 0.0));
        for outside in [
            Rect {
                right: window.left,
                ..plot
            },
            Rect {
                left: window.right,
                ..plot
            },
        ] {
            list.fill(outside, theme.canvas.faded(0.45));
        }
        list.outline(window, 3.0, Stroke::solid(1.0, theme.text.faded(0.8)));
        list.clip(self.regions.whole);
    }

    /// Time busy, averaged over the GPUs, in the colour of what filled most of each column. Untraced turns lie on top.
    fn work_overview(&self, axis: &Axis, area: Rect) -> DrawList {
        let activity = &self.analysis.activity;
        let working: Vec<_> = activity
            .keys()
            .filter(|&gpu| activity[gpu].has_work())
            .collect();

        let empty = Layer {
            total: 0.0,
            largest: 0.0,
            color: self.theme.busy,
        };
        let mut traced = vec![empty; axis.column_count()];
        let mut untraced = traced.clone();
        for &gpu in &working {
            let colors: typed_index_collections::TiVec<crate::harmonize::ProcessId, _> = self
                .gpu(gpu)
                .processes
                .iter()
                .map(|process| self.color_of(process))
                .collect();
            for (index, column) in self.sharing_columns(axis, gpu).into_iter().enumerate() {
                traced[index].add(column.alone, colors[column.owner]);
                traced[index].add(column.together, self.theme.together);
                traced[index].add(column.several - column.together, self.theme.contended);
                untraced[index].add(column.held.min(1.0 - column.several), colors[column.holder]);
            }
        }

        let mut list = DrawList::default();
        let mut draw = |index: usize, total: f32, color: Color| {
            let top = area
                .y_at(total / working.len() as f32)
                .min(area.bottom - 2.0);
            list.column(axis.column_rect(index, top, area.bottom), color);
        };
        for (index, layer) in untraced
            .iter()
            .enumerate()
            .filter(|(_, layer)| layer.total > 0.0)
        {
            draw(index, layer.total + traced[index].total, layer.color);
        }
        for (index, layer) in traced
            .iter()
            .enumerate()
            .filter(|(_, layer)| layer.total > 0.0)
        {
            draw(index, layer.total, layer.color);
        }

        for gpu in &self.analysis.timeline.gpus {
            for lost in gpu.lost.iter() {
                list.hatch(axis.bar(lost, area).within(area), self.theme.weak);
            }
        }
        list
    }
}

/// Shares of one column's time, with the colour of the largest.
#[derive(Clone, Copy)]
struct Layer {
    total: f32,
    largest: f32,
    color: Color,
}

impl Layer {
    fn add(&mut self, share: f32, color: Color) {
        self.total += share;
        if share > self.largest {
            self.largest = share;
            self.color = color;
        }
    }
}
