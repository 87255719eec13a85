//! The ribbon of a GPU that one process has to itself. It shows how that process's streams share it.
//!
//! ```text
//! ██████▓▓▓▓▓▓██      ████    above the line: compute, and in it two streams at once
//! ------░░░░░░░░████▒▒-----   below it: communication and copies, pale while hidden
//! ```

use std::collections::BTreeSet;

use super::axis::Axis;
use super::canvas::Canvas;
use super::look::{Look, NamedColor};
use super::paint::{Color, Rect, Theme};
use super::pixel_text::shares_in_pixel;
use super::smoothing::smoothed_if_jagged;
use crate::analysis::{Analysis, BudgetPart, Place};
use crate::harmonize::GpuId;
use crate::model::{Intervals, Ns, Span, TrackKind};

/// The height of the lane that the two halves leave free.
const MARGINS: f32 = 6.0;

/// How much of the background is in the colour of what is hidden.
const HIDDEN_PALENESS: f32 = 0.6;

/// One colour of the ribbon.
struct Layer<'a> {
    name: &'static str,
    part: BudgetPart,
    whole: &'a Intervals,
    /// For what is hidden, the exposed part of `whole`, which is left out.
    except: Option<&'a Intervals>,
}

impl Layer<'_> {
    fn look(&self, canvas: &Canvas) -> NamedColor {
        let meaning = match (self.part, self.except) {
            (BudgetPart::Compute, _) => "In the Sharing lane, any kernel that is no communication.",
            (_, None) => "In the Sharing lane. No other kernel ran meanwhile.",
            (_, Some(_)) => "In the Sharing lane. Other kernels ran meanwhile.",
        };
        NamedColor {
            color: self.color(canvas),
            name: self.name,
            meaning,
        }
    }

    fn color(&self, canvas: &Canvas) -> Color {
        let theme = canvas.theme;
        let color = match self.part {
            BudgetPart::Compute => theme.any_kernel,
            BudgetPart::ExposedCommunication => canvas.communication_color(),
            part => theme.budget_part(part),
        };
        if self.except.is_some() {
            color.mixed(theme.canvas, HIDDEN_PALENESS)
        } else {
            color
        }
    }

    fn time_in(&self, span: Span) -> Ns {
        let excepted = self.except.map_or(0, |part| part.covered(span));
        self.whole.covered(span) - excepted
    }

    fn shares(&self, axis: &Axis) -> Vec<f32> {
        let mut shares = axis.covered_shares(self.whole, 0);
        if let Some(except) = self.except {
            axis.for_each_column(except, 0, |column| {
                shares[column.index] -= column.fraction();
            });
        }
        smoothed_if_jagged(shares)
    }
}

/// The process whose streams the ribbon shows. One that only computes on one stream has nothing
/// to show that the ribbon of processes does not.
pub fn place_with_streams(analysis: &Analysis, gpu: GpuId) -> Option<Place> {
    // An overview does not know when a process's streams met.
    if analysis.timeline.is_overview() {
        return None;
    }

    let place = analysis.sole_worker(gpu)?;
    let work = analysis.own_work(place);

    let is_plain = work.communication.is_empty()
        && work.copies.is_empty()
        && analysis.stream_overlap(place).is_empty();
    if is_plain { None } else { Some(place) }
}

/// Compute, and then the lower half from the line downwards.
fn layers(analysis: &Analysis, place: Place) -> [Layer<'_>; 5] {
    use BudgetPart::{Compute, ExposedCommunication, ExposedCopies};

    let work = analysis.own_work(place);
    let exposed = |name, part, whole| Layer {
        name,
        part,
        whole,
        except: None,
    };
    let hidden = |name, part, whole, exposed| Layer {
        name,
        part,
        whole,
        except: Some(exposed),
    };

    [
        exposed("compute", Compute, &*work.compute),
        exposed(
            "exposed communication",
            ExposedCommunication,
            &work.exposed_communication,
        ),
        exposed("exposed copies", ExposedCopies, &work.exposed_copies),
        hidden(
            "hidden communication",
            ExposedCommunication,
            &work.communication,
            &work.exposed_communication,
        ),
        hidden(
            "hidden copies",
            ExposedCopies,
            &work.copies,
            &work.exposed_copies,
        ),
    ]
}

pub fn draw_stream_ribbon(canvas: &mut Canvas, analysis: &Analysis, place: Place, plot: Rect) {
    let axis = canvas.axis;
    let line = plot.middle().round();
    let half_height = (plot.height() - MARGINS) / 2.0;

    let [upper, lower @ ..] = layers(analysis, place);
    let compute = upper.shares(axis);
    let look = upper.look(canvas);
    draw_upwards(canvas, &compute, line, half_height, look);

    let mut filled = vec![0.0_f32; axis.column_count()];
    for layer in lower {
        let shares = layer.shares(axis);
        let look = layer.look(canvas);
        note_if_drawn(canvas, &shares, look);

        for (column, &share) in shares.iter().enumerate().filter(|(_, share)| **share > 0.0) {
            let top = line + 1.0 + filled[column];
            let height = (share * half_height)
                .max(1.0)
                .min(half_height - filled[column]);
            canvas.fill_column(column, top, top + height, look.color);
            filled[column] += height;
        }
    }

    // Only the overlap with compute in it belongs in the upper half.
    let mut overlap = smoothed_if_jagged(axis.covered_shares(analysis.stream_overlap(place), 0));
    for (share, compute) in overlap.iter_mut().zip(compute) {
        *share = share.min(compute);
    }
    let look = NamedColor {
        color: overlap_color(analysis, place, canvas.theme),
        name: "several streams",
        meaning: "In the Sharing lane. Kernels of several streams were in flight.",
    };
    draw_upwards(canvas, &overlap, line, half_height, look);
}

fn draw_upwards(
    canvas: &mut Canvas,
    shares: &[f32],
    line: f32,
    full_height: f32,
    look: NamedColor,
) {
    note_if_drawn(canvas, shares, look);

    for (column, &share) in shares.iter().enumerate() {
        if share > 0.0 {
            let height = (share * full_height).max(1.0);
            canvas.fill_column(column, line - height, line, look.color);
        }
    }
}

fn note_if_drawn(canvas: &mut Canvas, shares: &[f32], look: NamedColor) {
    if shares.iter().any(|&share| share > 0.0) {
        canvas.note(Look::Color(look));
    }
}

/// The streams of one context run at once. Contexts take turns, as processes do.
fn overlap_color(analysis: &Analysis, place: Place, theme: &Theme) -> Color {
    let mut contexts = BTreeSet::new();
    for &track in &analysis.process(place).tracks {
        if let TrackKind::Work(stream) = analysis.timeline.track(track).key.kind
            && stream.green_context.is_none()
        {
            contexts.insert(stream.context);
        }
    }

    if contexts.len() > 1 {
        theme.contended
    } else {
        theme.together
    }
}

/// How one pixel column divides, if the GPU has a ribbon of streams and work there.
pub fn stream_lines(analysis: &Analysis, gpu: GpuId, column: Span) -> Option<Vec<String>> {
    let place = place_with_streams(analysis, gpu)?;
    analysis.work_span(place, column)?;

    let mut times = Vec::new();
    for layer in layers(analysis, place) {
        times.push((layer.time_in(column), layer.name));
    }
    times.push((
        analysis.stream_overlap(place).covered(column),
        "on several streams",
    ));

    Some(vec![
        analysis.place_title(place),
        shares_in_pixel(times, column),
    ])
}
