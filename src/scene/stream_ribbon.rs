//! The ribbon of a GPU that one process has to itself. It shows how that process's streams share it.
//!
//! ```text
//! ██████▓▓▓▓▓▓██      ████    above the line: compute, and in it two streams at once
//! ------░░░░░░░░████▒▒-----   below it: communication and copies, pale while hidden
//! ```

use std::collections::BTreeSet;

use super::axis::Axis;
use super::canvas::Canvas;
use super::coloring::LegendEntry;
use super::paint::{Color, Rect, Theme};
use crate::analysis::{Analysis, BudgetPart, Place};
use crate::harmonize::GpuId;
use crate::model::{Intervals, Ns, Span, TrackKind};
use crate::text::percent;

/// The height of the lane that the two halves leave free.
const MARGINS: f32 = 6.0;

/// How much of the background is in the colour of what is hidden.
const HIDDEN_PALENESS: f32 = 0.6;

#[derive(Clone, Copy, PartialEq)]
enum Half {
    Upper,
    Lower,
}

/// One colour of the ribbon: the time of `whole`, less its part `except`.
struct Layer<'a> {
    name: &'static str,
    half: Half,
    color: Color,
    whole: &'a Intervals,
    except: Option<&'a Intervals>,
}

impl Layer<'_> {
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
        shares
    }
}

/// The process whose streams the ribbon shows. One that only computes on one stream has nothing
/// to show that the ribbon of processes does not.
pub fn place_with_streams(analysis: &Analysis, gpu: GpuId) -> Option<Place> {
    let place = analysis.sole_worker(gpu)?;
    let work = analysis.own_work(place);

    let is_plain = work.communication.is_empty()
        && work.copies.is_empty()
        && analysis.stream_overlap(place).is_empty();
    if is_plain { None } else { Some(place) }
}

/// In each half, from the line outwards.
fn layers<'a>(analysis: &'a Analysis, place: Place, theme: &Theme) -> [Layer<'a>; 5] {
    let work = analysis.own_work(place);
    let communication = theme.budget_part(BudgetPart::ExposedCommunication);
    let copies = theme.budget_part(BudgetPart::ExposedCopies);

    let exposed = |name, color, whole| Layer {
        name,
        half: Half::Lower,
        color,
        whole,
        except: None,
    };
    let hidden = |name, color: Color, whole, exposed| Layer {
        name,
        half: Half::Lower,
        color: color.mixed(theme.canvas, HIDDEN_PALENESS),
        whole,
        except: Some(exposed),
    };

    [
        Layer {
            name: "compute",
            half: Half::Upper,
            color: theme.budget_part(BudgetPart::Compute),
            whole: &work.compute,
            except: None,
        },
        exposed(
            "exposed communication",
            communication,
            &work.exposed_communication,
        ),
        exposed("exposed copies", copies, &work.exposed_copies),
        hidden(
            "hidden communication",
            communication,
            &work.communication,
            &work.exposed_communication,
        ),
        hidden("hidden copies", copies, &work.copies, &work.exposed_copies),
    ]
}

pub fn draw_stream_ribbon(canvas: &mut Canvas, analysis: &Analysis, place: Place, plot: Rect) {
    let axis = canvas.axis;
    let line = plot.middle().round();
    let half_height = (plot.height() - MARGINS) / 2.0;

    let mut compute = Vec::new();
    let mut filled = vec![0.0_f32; axis.column_count()];

    for layer in layers(analysis, place, canvas.theme) {
        let shares = layer.shares(axis);
        if layer.half == Half::Upper {
            draw_upwards(canvas, &shares, line, half_height, layer.color);
            compute = shares;
            continue;
        }

        for (column, &share) in shares.iter().enumerate().filter(|(_, share)| **share > 0.0) {
            let top = line + 1.0 + filled[column];
            let height = (share * half_height)
                .max(1.0)
                .min(half_height - filled[column]);
            canvas.fill_column(column, top, top + height, layer.color);
            filled[column] += height;
        }
    }

    // Only the overlap with compute in it belongs in the upper half.
    let mut overlap = axis.covered_shares(analysis.stream_overlap(place), 0);
    for (share, compute) in overlap.iter_mut().zip(compute) {
        *share = share.min(compute);
    }
    let color = overlap_color(analysis, place, canvas.theme);
    draw_upwards(canvas, &overlap, line, half_height, color);
}

fn draw_upwards(canvas: &mut Canvas, shares: &[f32], line: f32, full_height: f32, color: Color) {
    for (column, &share) in shares.iter().enumerate() {
        if share > 0.0 {
            let height = (share * full_height).max(1.0);
            canvas.fill_column(column, line - height, line, color);
        }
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

/// The colours that occur in any GPU's ribbon of streams, each once.
pub fn stream_ribbon_legend(analysis: &Analysis, theme: &Theme) -> Vec<LegendEntry> {
    let mut entries = Vec::new();
    let mut add = |name: &str, color| {
        let entry = LegendEntry {
            text: name.to_owned(),
            color,
        };
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    };

    for gpu in analysis.timeline.gpus.keys() {
        let Some(place) = place_with_streams(analysis, gpu) else {
            continue;
        };

        for layer in layers(analysis, place, theme) {
            if layer.time_in(Span::ALL) > 0 {
                add(layer.name, layer.color);
            }
        }
        if !analysis.stream_overlap(place).is_empty() {
            add(
                "kernels on several streams",
                overlap_color(analysis, place, theme),
            );
        }
    }

    entries
}

/// How one pixel column divides, if the GPU has a ribbon of streams and work there.
pub fn stream_lines(analysis: &Analysis, gpu: GpuId, column: Span) -> Option<Vec<String>> {
    let place = place_with_streams(analysis, gpu)?;
    analysis.work_span(place, column)?;

    let mut times = Vec::new();
    for layer in layers(analysis, place, &Theme::DARK) {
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

/// `60 % compute, 40 % hidden copies in this pixel`
pub fn shares_in_pixel<'a>(times: impl IntoIterator<Item = (Ns, &'a str)>, column: Span) -> String {
    let mut shares = Vec::new();
    for (time, noun) in times {
        if time > 0 {
            shares.push(format!("{} {noun}", percent(time, column.duration())));
        }
    }

    if shares.is_empty() {
        return "No kernel in this pixel".into();
    }
    format!("{} in this pixel", shares.join(", "))
}
