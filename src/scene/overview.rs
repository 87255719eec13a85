//! The strip above the ruler that shows the whole trace, and where the view is in it.

use super::canvas::Canvas;
use super::color_stack::{STACK_SIZE, draw_stack};
use super::data::{Marks, Scene};
use super::lanes::has_kernels;
use super::overview_cache::OverviewKey;
use super::overview_samples::{draw_samples_of_all, samples_name};
use super::owner::LaneOwner;
use super::paint::{Color, DrawList, Rect, Stroke};
use super::ribbon::sharing_columns;
use super::ruler::draw_corner_label;
use crate::harmonize::Gpu;
use crate::harmonize::Timeline;
use crate::model::{Span, Viewport};
use crate::text::duration;

const NARROWEST_VIEW_FRAME: f32 = 6.0;
const LOWEST_COLUMN: f32 = 2.0;
const UNDERLINE_HEIGHT: f32 = 2.0;

/// The time that the overview covers.
pub struct OverviewScope {
    pub span: Span,
    /// The position of the one cluster of sources that it is limited to.
    pub cluster: Option<usize>,
}

impl OverviewScope {
    /// Sources that lie far apart would be specks, so only the cluster in view is shown.
    pub fn of(scene: &Scene) -> Self {
        let timeline = scene.timeline();

        let mut in_view = Vec::new();
        for (position, cluster) in timeline.clusters.iter().enumerate() {
            let bounds = cluster
                .sources
                .iter()
                .map(|id| timeline.sources[id].bounds());
            if let Some(span) = Span::hull_of(bounds)
                && span.meets(scene.viewport.span())
            {
                in_view.push(Self {
                    span,
                    cluster: Some(position),
                });
            }
        }

        if in_view.len() == 1 && timeline.clusters.len() > 1 {
            return in_view.remove(0);
        }
        Self {
            span: timeline.bounds,
            cluster: None,
        }
    }

    fn label(&self, timeline: &Timeline) -> String {
        let name = match self.cluster {
            Some(position) => format!("Part {} of {}", position + 1, timeline.clusters.len()),
            None if timeline.is_partial() => "Latest part".into(),
            None => timeline.name_of_all_time().into(),
        };
        format!("{name}, {}", duration(self.span.duration()))
    }
}

pub fn draw_overview(list: &mut DrawList, scene: &Scene) {
    let rect = scene.regions.overview;
    if rect.height() <= 0.0 {
        return;
    }

    let scene = &Scene {
        analysis: scene.whole.unwrap_or(scene.analysis),
        marks: Marks::default(),
        ..*scene
    };
    let scope = OverviewScope::of(scene);
    let mut label = scope.label(scene.timeline());
    let has_work = has_kernels(scene.analysis);
    let has_workers = scene.timeline().gpus.iter().any(Gpu::holds_workers);
    if !has_work
        && !has_workers
        && let Some(name) = samples_name(scene.analysis)
    {
        label += &format!(" · {name}");
    }
    draw_corner_label(list, scene, rect, &label);

    let plot = scene.regions.plot_of(rect);
    let area = plot.inset(0.0, 5.0);
    let axis = scene.axis(Viewport::new(scope.span), plot);
    let canvas = &mut scene.canvas(list, &axis);

    canvas.list.clip(plot);
    underline_sources(canvas, scene.timeline(), area);
    draw_data(canvas, scene, scope.span, area);
    draw_view_frame(canvas, scene.viewport.span().clipped(scope.span), plot);
    canvas.list.clip(scene.regions.whole);
}

fn underline_sources(canvas: &mut Canvas, timeline: &Timeline, area: Rect) {
    let row = area
        .with_top(area.bottom)
        .with_bottom(area.bottom + UNDERLINE_HEIGHT);
    for source in timeline.sources.values() {
        let line = canvas.axis.bar(source.bounds(), row);
        canvas.list.fill(line, canvas.theme.busy);
    }
}

/// Draws the best that the trace has: GPU work, or else tasks, samples, or its MPS servers.
fn draw_data(canvas: &mut Canvas, scene: &Scene, span: Span, area: Rect) {
    let timeline = scene.timeline();
    let has_work = has_kernels(scene.analysis);
    let workers = timeline.gpus.iter().find(|gpu| gpu.holds_workers());

    if !has_work && let Some(group) = workers {
        draw_occupied_workers(canvas, group, area);
    } else if has_work || samples_name(scene.analysis).is_some() {
        let key = OverviewKey {
            span,
            area,
            pixels_per_point: scene.pixels_per_point,
            is_dark: scene.theme.is_dark,
            is_of_whole: scene.whole.is_some(),
        };
        scene.lanes.overview_cache.append_to(canvas.list, key, || {
            let mut list = DrawList::default();
            let canvas = &mut scene.canvas(&mut list, canvas.axis);
            draw_samples_of_all(canvas, scene.analysis, area);
            draw_work(canvas, scene, area);
            list
        });
    } else {
        for server in &timeline.servers {
            let bar = canvas.axis.bar(server.lifetime, area.inset(0.0, 6.0));
            canvas.list.fill(bar, canvas.theme.together.faded(0.5));
        }
    }
}

/// The height is how many workers had a task, of the most that ever did at once.
fn draw_occupied_workers(canvas: &mut Canvas, group: &Gpu, area: Rect) {
    let mut totals = vec![0.0; canvas.axis.column_count()];
    for (_, worker) in group.workers() {
        let shares = canvas.axis.covered_shares(&worker.occupied, 0);
        for (total, share) in totals.iter_mut().zip(shares) {
            *total += share;
        }
    }

    let most = totals.iter().copied().fold(1.0, f32::max);
    for (index, total) in totals.into_iter().enumerate() {
        if total > 0.0 {
            canvas.fill_column(
                index,
                area.y_at(total / most),
                area.bottom,
                canvas.theme.weak,
            );
        }
    }
}

/// Frames the time in view, and veils the rest.
fn draw_view_frame(canvas: &mut Canvas, view: Span, plot: Rect) {
    let theme = canvas.theme;
    let exact = canvas.axis.bar(view, plot.inset(0.0, 2.5));
    let widening = ((NARROWEST_VIEW_FRAME - exact.width()) / 2.0).max(0.0);
    let frame = exact.inset(-widening, 0.0).within(plot.inset(0.5, 0.0));

    let veil = theme.canvas.faded(0.45);
    canvas.list.fill(plot.with_right(frame.left), veil);
    canvas.list.fill(plot.with_left(frame.right), veil);

    let stroke = Stroke::solid(1.0, theme.text.faded(0.8));
    canvas.list.outline(frame, 3.0, stroke);
}

/// Draws the time busy, averaged over the GPUs, in the colour of what filled most of each column.
/// The turns of untraced neighbours are stacked on top.
fn draw_work(canvas: &mut Canvas, scene: &Scene, area: Rect) {
    let theme = canvas.theme;
    let mut traced = vec![ShareSum::empty(theme.busy); canvas.axis.column_count()];
    let mut untraced = traced.clone();

    let mut gpus_with_work = 0;
    for gpu in scene.timeline().gpus.keys() {
        let owner = LaneOwner::whole_gpu(scene.analysis, gpu);
        if !owner.activity().has_work() {
            continue;
        }

        gpus_with_work += 1;
        let colors = canvas.process_colors(owner.gpu());
        for (index, column) in sharing_columns(canvas.axis, owner).iter().enumerate() {
            traced[index].add_stack(column.alone, column.owners.map(|owner| colors[owner]));
            traced[index].add(column.together, theme.together);
            traced[index].add(column.several - column.together, theme.contended);
            untraced[index].add(column.held.min(1.0 - column.several), colors[column.holder]);
        }
    }

    let top_for = |total: f32| {
        let mean = total / gpus_with_work as f32;
        area.y_at(mean).min(area.bottom - LOWEST_COLUMN)
    };
    for (index, sum) in untraced.iter().enumerate() {
        if sum.total > 0.0 {
            let top = top_for(sum.total + traced[index].total);
            draw_stack(
                canvas,
                canvas.axis.column_rect(index, top, area.bottom),
                sum.colors,
            );
        }
    }
    for (index, sum) in traced.iter().enumerate() {
        if sum.total > 0.0 {
            let column = canvas
                .axis
                .column_rect(index, top_for(sum.total), area.bottom);
            draw_stack(canvas, column, sum.colors);
        }
    }

    for gpu in &scene.timeline().gpus {
        for lost in gpu.lost.iter() {
            let band = canvas.axis.bar(lost, area).within(area);
            canvas.list.hatch(band, theme.weak);
        }
    }
}

/// A sum of shares of one column's time, with the colours of the largest share.
#[derive(Clone, Copy)]
struct ShareSum {
    total: f32,
    largest: f32,
    colors: [Color; STACK_SIZE],
}

impl ShareSum {
    fn empty(color: Color) -> Self {
        Self {
            total: 0.0,
            largest: 0.0,
            colors: [color; STACK_SIZE],
        }
    }

    fn add(&mut self, share: f32, color: Color) {
        self.add_stack(share, [color; STACK_SIZE]);
    }

    fn add_stack(&mut self, share: f32, colors: [Color; STACK_SIZE]) {
        self.total += share;
        if share > self.largest {
            self.largest = share;
            self.colors = colors;
        }
    }
}
