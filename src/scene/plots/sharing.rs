//! The ribbon of who had kernels in flight.

use std::sync::Arc;

use super::{Heading, Plot};
use crate::analysis::Analysis;
use crate::harmonize::{GpuId, ProcessId};
use crate::model::LaneKey;
use crate::scene::axis::Axis;
use crate::scene::{DrawList, Rect, Scene};

pub const PLOT: Plot = Plot {
    key: |gpu, _| LaneKey::Sharing(gpu),
    heading,
    draw: |scene, list, axis, lane, plot| scene.draw_ribbon(list, axis, lane.gpu, plot),
    scale: |_, _| None,
    reading: |_, _, _| None,
    explanation: "Thin, in a process's colour: it alone had a kernel in flight, or it was not traced and held the GPU. Thick: several had kernels in flight; green only while they are known to have run together.",
    is_of_kernels: true,
};

fn heading(analysis: &Analysis, gpu: GpuId, process: Option<ProcessId>) -> Option<Heading> {
    (process.is_none() && analysis.activity[gpu].has_work()).then_some(Heading {
        title: "Sharing",
        subtitle: "",
        height: 28.0,
    })
}

/// How the time of one pixel column divides. Each share is from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(in crate::scene) struct SharingColumn {
    pub alone: f32,
    /// One of the processes that had the GPU alone.
    pub owner: ProcessId,
    /// In the turns of untraced neighbours.
    pub held: f32,
    /// One of those neighbours.
    pub holder: ProcessId,
    pub several: f32,
    /// The part of `several` in which they ran at once.
    pub together: f32,
}

impl Scene<'_> {
    pub(in crate::scene) fn sharing_columns(&self, axis: &Axis, gpu: GpuId) -> Vec<SharingColumn> {
        let activity = &self.analysis.activity[gpu];
        let mut columns = vec![SharingColumn::default(); axis.column_count()];

        // Whoever ran at the column's middle, so that over many columns each process gets its share of the colour.
        let before_middles = activity.alone.counts_before(&axis.column_middles());
        axis.for_each_column(&activity.alone, 0, |column| {
            let interval = before_middles[column.index]
                .saturating_sub(1)
                .max(column.touching.start);
            columns[column.index].alone = column.fraction().max(f32::MIN_POSITIVE);
            columns[column.index].owner = activity.owner(interval);
        });

        // The longest holder comes last, and so names the columns that it shares with others.
        let neighbours = activity
            .resident
            .keys()
            .filter(|&process| self.gpu(gpu).processes[process].is_untraced_neighbour);
        let mut neighbours: Vec<_> = neighbours.collect();
        neighbours.sort_by_key(|&process| activity.resident[process].total());
        for process in neighbours {
            axis.for_each_column(&activity.resident[process], 0, |column| {
                columns[column.index].held += column.fraction();
                columns[column.index].holder = process;
            });
        }

        axis.for_each_column(&activity.overlap, 0, |column| {
            columns[column.index].several = column.fraction()
        });
        if Arc::ptr_eq(&activity.together.time, &activity.overlap) {
            for column in &mut columns {
                column.together = column.several;
            }
            return columns;
        }

        axis.for_each_column(&activity.together.time, 0, |column| {
            columns[column.index].together = column.fraction()
        });
        // Where it is not known when the outsider had its turns, the ribbon shows both colours.
        axis.for_each_column(&activity.together.disputed, 0, |column| {
            columns[column.index].together -= column.fraction() / 2.0;
        });
        columns
    }

    /// Thin in a process's colour where it had the GPU alone, and thick where several were in flight.
    pub(in crate::scene) fn draw_ribbon(
        &self,
        list: &mut DrawList,
        axis: &Axis,
        gpu: GpuId,
        plot: Rect,
    ) {
        let mut columns = self.sharing_columns(axis, gpu);

        // Beyond an extract's range, nothing says who else was there.
        let exported = self.exported_range(gpu);
        for (column, time) in columns.iter_mut().zip(axis.column_middles()) {
            if !exported.contains(time) {
                *column = SharingColumn::default();
            }
        }

        let middle = plot.middle().round();
        let band = |column, share: f32| {
            let height = (share * (plot.height() - 10.0)).max(1.0);
            axis.column_rect(column, middle - height / 2.0, middle + height / 2.0)
        };

        let colors: typed_index_collections::TiVec<ProcessId, _> = self
            .gpu(gpu)
            .processes
            .iter()
            .map(|process| self.color_of(process))
            .collect();
        let thin_band = |index, column: &SharingColumn| {
            band(
                index,
                column.several + (column.alone + column.held).min(1.0 - column.several) / 3.0,
            )
        };
        for (index, column) in columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.alone > 0.0)
        {
            list.column(thin_band(index, column), colors[column.owner]);
        }

        // Turns are too regular to be sampled: that would draw slow false ones. So they get their share of the band.
        for (index, column) in columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.held > 0.0)
        {
            let whole = thin_band(index, column);
            let top = axis.snap(whole.y_at(column.held / (column.held + column.alone)));
            list.column(
                Rect {
                    top: top.min(whole.bottom - 1.0),
                    ..whole
                },
                colors[column.holder],
            );
        }
        for (index, column) in columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.several > column.together)
        {
            list.column(band(index, column.several), self.theme.contended);
        }
        for (index, column) in columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.together > 0.0)
        {
            list.column(band(index, column.together), self.theme.together);
        }
    }
}
