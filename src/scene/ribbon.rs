//! The ribbon that shows who had kernels in flight on a GPU.
//!
//! It is thin and in a process's colour where that process had the GPU alone, and thick where
//! several were in flight. A column with some of both gets a thickness in between.

use std::sync::Arc;

use typed_index_collections::TiVec;

use super::axis::Axis;
use super::canvas::Canvas;
use super::color_stack::{STACK_SIZE, draw_stack, places_in};
use super::look::{Look, NamedColor};
use super::owner::LaneOwner;
use super::paint::Rect;
use super::smoothing::{is_jagged, own_or_neighbours, smoothed};
use super::stream_ribbon::{draw_stream_ribbon, place_with_streams};
use crate::analysis::GpuActivity;
use crate::harmonize::ProcessId;

/// The height of the lane that the thickest ribbon leaves free.
const MARGINS: f32 = 10.0;
/// How many times thicker the ribbon is for several processes than for one.
const THICK_TO_THIN: f32 = 3.0;

/// How the time of one pixel column divides. Each share is from 0 to 1.
#[derive(Clone, Copy, Default)]
pub struct SharingColumn {
    /// The share in which exactly one process had kernels in flight.
    pub alone: f32,
    /// The processes that had the GPU alone at a few random times.
    pub owners: [ProcessId; STACK_SIZE],
    /// The share in which untraced neighbours had their turns.
    pub held: f32,
    /// One of those neighbours.
    pub holder: ProcessId,
    /// The share in which several processes had kernels in flight.
    pub several: f32,
    /// The part of `several` in which they ran at once.
    pub together: f32,
}

impl SharingColumn {
    /// The ribbon's whole thickness, from 0 to 1.
    fn thickness(&self) -> f32 {
        let one_process = (self.alone + self.held).min(1.0 - self.several);
        self.several + one_process / THICK_TO_THIN
    }
}

pub fn sharing_columns(axis: &Axis, owner: LaneOwner) -> Vec<SharingColumn> {
    let mut columns = vec![SharingColumn::default(); axis.column_count()];
    add_time_alone(&mut columns, axis, owner.activity());
    add_untraced_turns(&mut columns, axis, owner);
    add_overlap(&mut columns, axis, owner.activity());
    smooth_if_jagged(&mut columns);
    columns
}

/// All the shares are smoothed or none, so that `together` stays a part of `several`.
fn smooth_if_jagged(columns: &mut [SharingColumn]) {
    let mut by_kind = [const { Vec::new() }; 4];
    for column in &*columns {
        let shares = [column.alone, column.held, column.several, column.together];
        for (of_kind, share) in by_kind.iter_mut().zip(shares) {
            of_kind.push(share);
        }
    }
    if !by_kind.iter().any(|shares| is_jagged(shares)) {
        return;
    }

    let owners_of = |column: &SharingColumn| (column.alone > 0.0).then_some(column.owners);
    let holder_of = |column: &SharingColumn| (column.held > 0.0).then_some(column.holder);
    let owners: Vec<_> = columns.iter().map(owners_of).collect();
    let holders: Vec<_> = columns.iter().map(holder_of).collect();

    let [alone, held, several, together] = by_kind.map(|shares| smoothed(&shares));
    for (index, column) in columns.iter_mut().enumerate() {
        *column = SharingColumn {
            alone: alone[index],
            owners: own_or_neighbours(&owners, index).unwrap_or_default(),
            held: held[index],
            holder: own_or_neighbours(&holders, index).unwrap_or_default(),
            several: several[index],
            together: together[index],
        };
    }
}

fn add_time_alone(columns: &mut [SharingColumn], axis: &Axis, activity: &GpuActivity) {
    let alone = &activity.alone;
    let sole_process = activity.sole_owner();

    axis.for_each_column(alone, 0, |column| {
        let shares = &mut columns[column.index];
        shares.alone = column.fraction().max(f32::MIN_POSITIVE);

        shares.owners = match sole_process {
            Some(process) => [process; STACK_SIZE],
            None => {
                let places = places_in(column.span);
                let intervals = alone.at_fractions(column.touching, column.span, places);
                intervals.map(|interval| activity.owner(interval))
            }
        };
    });
}

fn add_untraced_turns(columns: &mut [SharingColumn], axis: &Axis, owner: LaneOwner) {
    let turns = &owner.activity().turns;
    let processes = &owner.gpu().processes;

    // The longest holder comes last, and so names the columns that it shares with others.
    let is_neighbour = |&id: &ProcessId| processes[id].is_untraced_neighbour;
    let mut neighbours: Vec<ProcessId> = turns.keys().filter(is_neighbour).collect();
    neighbours.sort_by_key(|&neighbour| turns[neighbour].total());

    for neighbour in neighbours {
        axis.for_each_column(&turns[neighbour], 0, |column| {
            columns[column.index].held += column.fraction();
            columns[column.index].holder = neighbour;
        });
    }
}

fn add_overlap(columns: &mut [SharingColumn], axis: &Axis, activity: &GpuActivity) {
    axis.for_each_column(&activity.overlap, 0, |column| {
        columns[column.index].several = column.fraction();
    });

    let is_all_together = Arc::ptr_eq(&activity.together.time, &activity.overlap);
    if is_all_together {
        for column in columns {
            column.together = column.several;
        }
        return;
    }

    axis.for_each_column(&activity.together.time, 0, |column| {
        columns[column.index].together = column.fraction();
    });
    // Where it is not known when an outsider had its turns, the ribbon shows both colours.
    axis.for_each_column(&activity.together.disputed, 0, |column| {
        columns[column.index].together -= column.fraction() / 2.0;
    });
}

pub fn draw_ribbon(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    match place_with_streams(owner.analysis, owner.gpu_id) {
        Some(place) => draw_stream_ribbon(canvas, owner.analysis, place, plot),
        None => draw_process_ribbon(canvas, owner, plot),
    }
}

fn draw_process_ribbon(canvas: &mut Canvas, owner: LaneOwner, plot: Rect) {
    let axis = canvas.axis;
    let theme = canvas.theme;
    let colors = canvas.process_colors(owner.gpu());
    let columns = exported_columns(axis, owner);
    note_looks(canvas, owner, &columns);

    let middle = plot.middle().round();
    let thickest = plot.height() - MARGINS.min(plot.height() / 4.0);
    let band = |index: usize, thickness: f32| {
        let height = (thickness * thickest).max(1.0);
        axis.column_rect(index, middle - height / 2.0, middle + height / 2.0)
    };

    // One pass for each layer lets the draw list join equal neighbours.
    for (index, column) in columns.iter().enumerate() {
        if column.alone > 0.0 {
            let stack = column.owners.map(|owner| colors[owner]);
            draw_stack(canvas, band(index, column.thickness()), stack);
        }
    }

    // The turns of neighbours get their exact share of the band's height.
    let list = &mut *canvas.list;
    for (index, column) in columns.iter().enumerate() {
        if column.held > 0.0 {
            let whole = band(index, column.thickness());
            let share = column.held / (column.held + column.alone);
            let top = axis.snap(whole.y_at(share)).min(whole.bottom - 1.0);
            list.column(whole.with_top(top), colors[column.holder]);
        }
    }

    for (index, column) in columns.iter().enumerate() {
        if column.several > column.together {
            list.column(band(index, column.several), theme.contended);
        }
    }

    for (index, column) in columns.iter().enumerate() {
        if column.together > 0.0 {
            list.column(band(index, column.together), theme.together);
        }
    }
}

fn note_looks(canvas: &mut Canvas, owner: LaneOwner, columns: &[SharingColumn]) {
    let processes = &owner.gpu().processes;

    let mut is_drawn: TiVec<ProcessId, bool> = vec![false; processes.len()].into();
    for column in columns {
        if column.alone > 0.0 {
            for id in column.owners {
                is_drawn[id] = true;
            }
        }
        if column.held > 0.0 {
            is_drawn[column.holder] = true;
        }
    }
    for (process, is_drawn) in processes.iter().zip(is_drawn) {
        if is_drawn {
            canvas.note_work_of(process);
        }
    }

    if columns.iter().any(|column| column.together > 0.0) {
        canvas.note(Look::Color(NamedColor {
            color: canvas.theme.together,
            name: owner.sharing().together_noun(),
            meaning: "Clients of one MPS server had kernels in flight, and those run at once.",
        }));
    }
    if columns
        .iter()
        .any(|column| column.several > column.together)
    {
        canvas.note(Look::Color(NamedColor {
            color: canvas.theme.contended,
            name: owner.sharing().contended_noun(),
            meaning: "Several processes had kernels in flight, which does not show that they ran \
                at once.",
        }));
    }
}

/// Columns beyond an extract's range are left empty, since nothing says who else was there.
fn exported_columns(axis: &Axis, owner: LaneOwner) -> Vec<SharingColumn> {
    let exported = owner.exported_range();

    let mut columns = sharing_columns(axis, owner);
    for (column, middle) in columns.iter_mut().zip(axis.column_middles()) {
        if !exported.contains(middle) {
            *column = SharingColumn::default();
        }
    }
    columns
}
