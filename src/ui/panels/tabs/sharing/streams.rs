//! The table of a process's busiest streams, each with the stream that it overlaps most.

use std::cmp::Reverse;

use egui::Ui;

use super::grid::{FigureColumn, GAP_ABOVE_TABLE, grid_ui, optional_cell};
use crate::analysis::{KEPT_PAIRS_PER_SET, ProcessStatistics, StreamTotal};
use crate::harmonize::{Process, Timeline};
use crate::model::{Ns, TrackRef};
use crate::scene::lane_title;
use crate::text::{counted, duration, percent};
use crate::ui::widgets::{number_cell, plain, weak};

const MOST_STREAMS: usize = 8;
// The streams that are shown are the busiest, whose pairs are always measured.
const _: () = assert!(MOST_STREAMS <= KEPT_PAIRS_PER_SET);

const COLUMNS: [FigureColumn; 4] = [
    FigureColumn {
        title: "Priority",
        meaning: "Lower goes first.",
    },
    FigureColumn {
        title: "Busy",
        meaning: "Time with any of its kernels in flight.",
    },
    FigureColumn {
        title: "Overlaps most",
        meaning: "",
    },
    FigureColumn {
        title: "For",
        meaning: "",
    },
];

struct BusyStream {
    /// Its position among the process's streams, by which the overlaps name it.
    position: usize,
    track: TrackRef,
    busy: Ns,
}

/// The stream that another one overlaps most.
#[derive(Clone, Copy)]
struct StreamPartner {
    track: TrackRef,
    overlap: Ns,
}

pub fn streams_ui(ui: &mut Ui, timeline: &Timeline, process: &Process, totals: &ProcessStatistics) {
    let streams = busiest_first(totals);
    if streams.len() < 2 {
        return;
    }

    let overlap = totals.streams.overlap;
    let subject = format!(
        "The {} of {}",
        counted(streams.len(), "stream"),
        process.title
    );
    let summary = if overlap == 0 {
        format!("{subject} never have kernels in flight together.")
    } else {
        let share = percent(overlap, totals.busy);
        format!(
            "{subject} overlap for {} ({share} of its busy time).",
            duration(overlap)
        )
    };
    ui.add_space(GAP_ABOVE_TABLE);
    ui.label(plain(&summary));
    if let Some(left_out) = totals.streams.pairs_left_out {
        ui.label(weak(&left_out.to_string()));
    }

    grid_ui(ui, "Stream", &COLUMNS, |ui| {
        for stream in streams.iter().take(MOST_STREAMS) {
            row_ui(ui, timeline, stream, partner_of(stream, totals));
            ui.end_row();
        }
    });
}

fn busiest_first(totals: &ProcessStatistics) -> Vec<BusyStream> {
    let mut streams = Vec::new();
    for (position, &StreamTotal { track, busy }) in totals.streams.streams.iter().enumerate() {
        if busy > 0 {
            streams.push(BusyStream {
                position,
                track,
                busy,
            });
        }
    }

    streams.sort_by_key(|stream| Reverse(stream.busy));
    streams
}

fn partner_of(stream: &BusyStream, totals: &ProcessStatistics) -> Option<StreamPartner> {
    // The pairs are sorted with the largest overlap first.
    let mut overlaps = totals.streams.pairs.iter();
    let largest = overlaps.find(|overlap| overlap.pair.contains(&stream.position))?;

    let [first, second] = largest.pair;
    let other = if first == stream.position {
        second
    } else {
        first
    };
    let track = totals.streams.streams[other].track;

    Some(StreamPartner {
        track,
        overlap: largest.total,
    })
}

fn row_ui(ui: &mut Ui, timeline: &Timeline, stream: &BusyStream, partner: Option<StreamPartner>) {
    let track = timeline.track(stream.track);
    let partner_title = partner.map(|partner| lane_title(timeline, partner.track));

    ui.label(plain(&lane_title(timeline, stream.track)));
    optional_cell(ui, track.priority.map(|priority| priority.to_string()));
    number_cell(ui, &duration(stream.busy));
    optional_cell(ui, partner_title);
    optional_cell(ui, partner.map(|partner| duration(partner.overlap)));
}
