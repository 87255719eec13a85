//! The tables of the Sharing tab.

use egui::{Grid, Label, TextWrapMode, Ui};

use crate::analysis::{GpuStatistics, Holder, ProcessStatistics};
use crate::harmonize::{Gpu, Process, Timeline};
use crate::model::LaneSettings;
use crate::model::{Evidence, Ns};
use crate::scene::track_title;
use crate::text::{count, counted, duration, exact_duration, percent, quantity};
use crate::ui::offscreen::skipped;
use crate::ui::style::theme;
use crate::ui::widgets::{number_cell, plain, right_aligned, tinted, weak};

const MOST_STREAMS: usize = 8;
const ROW_HEIGHT: f32 = 19.0;

/// A table whose first column is a name and whose others are numbers.
fn table_ui(ui: &mut Ui, columns: &[(&str, &str)], rows: impl FnOnce(&mut Ui)) {
    let width = (ui.available_width() - 12.0) / columns.len() as f32 - 8.0;
    Grid::new(columns[0].0)
        .min_col_width(width)
        .max_col_width(width)
        .min_row_height(ROW_HEIGHT)
        .show(ui, |ui| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
            ui.label(weak(columns[0].0).small());
            for &(title, meaning) in &columns[1..] {
                right_aligned(ui, |ui| {
                    ui.label(weak(title).small()).on_hover_text(meaning)
                });
            }
            ui.end_row();
            rows(ui);
        });
}

pub fn processes_ui(
    ui: &mut Ui,
    lane_settings: &LaneSettings,
    gpu: &Gpu,
    statistics: &GpuStatistics,
    whole: Ns,
) {
    let columns = [
        ("Process", ""),
        ("Kernels", "Those in flight at some time in the range."),
        (
            "Summed",
            "Their durations added up. Kernels that overlap count twice.",
        ),
        ("Busy", "Time with any of its kernels or graphs in flight."),
        (
            "Time busy",
            "Busy time, with any time switched out, over the range or else the GPU's work from first start to last end.",
        ),
        (
            "Copy time",
            "The summed duration of its copies, without memsets. Busy time leaves out both.",
        ),
        ("MPS cap", "The most of the GPU that it may use."),
        (
            "Held by cap",
            "An estimate: the share of its busy time in which its kernels could fill more SMs than the cap allows.",
        ),
        (
            "Launch wait",
            "The median time from the return of a launch call to the kernel's start.",
        ),
        (
            "Slowdown",
            "Its kernels' median durations beside the neighbour that costs most, over those alone.",
        ),
    ];
    table_ui(ui, &columns, |ui| {
        for (process, totals) in gpu
            .processes
            .iter()
            .zip(&statistics.processes)
            .filter(|(process, _)| process.gpu_bounds.is_some())
        {
            if skipped(ui, ROW_HEIGHT) {
                ui.end_row();
                continue;
            }
            ui.label(tinted(
                ui,
                &process.title,
                theme(ui.ctx()).process(lane_settings, process.key),
            ));
            let time_cell = |ui: &mut Ui, time| {
                drop(right_aligned(ui, |ui| {
                    ui.label(duration(time)).on_hover_text(exact_duration(time))
                }))
            };
            number_cell(ui, &count(totals.kernels.count));
            time_cell(ui, totals.kernels.sum);
            time_cell(ui, totals.busy);
            number_cell(ui, &percent(totals.busy, whole));
            time_cell(ui, totals.copies.sum);
            let cap = process.membership.client().and_then(|client| client.cap);
            number_cell(
                ui,
                &cap.map_or("–".into(), |cap| {
                    format!(
                        "{}{}",
                        if cap.evidence == Evidence::Inferred {
                            "likely "
                        } else {
                            ""
                        },
                        quantity(cap.percent, "%")
                    )
                }),
            );
            let held = totals
                .demand
                .filter(|_| process.sm_ceiling(&gpu.info).is_some());
            let text = held.map_or("–".into(), |demand| {
                format!("≈ {}", demand.held_text(totals.busy))
            });
            right_aligned(ui, |ui| ui.add(Label::new(text).truncate()));
            number_cell(
                ui,
                &totals
                    .waits
                    .map_or("–".into(), |waits| duration(waits.median_wait)),
            );
            slowdown_cell(ui, gpu, totals);
            ui.end_row();
        }
    });
}

pub fn counters_ui(ui: &mut Ui, timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) {
    let columns = [
        ("Counter", ""),
        ("Samples", "Real values that its lane shows in the range."),
        ("Min", "The lowest sample."),
        (
            "Mean over time",
            "Each sample weighs as much as the time for which it is shown.",
        ),
        ("Max", "The highest sample."),
    ];
    table_ui(ui, &columns, |ui| {
        for (&id, totals) in gpu.counters.iter().zip(&statistics.counters) {
            if skipped(ui, ROW_HEIGHT) {
                ui.end_row();
                continue;
            }
            let info = &timeline.counter(id).info;
            let totals = totals.shown;
            ui.label(plain(&info.name));
            number_cell(ui, &count(totals.map_or(0, |totals| totals.samples)));
            for value in totals.map_or([None; 3], |totals| {
                [totals.min, totals.mean, totals.max].map(Some)
            }) {
                number_cell(
                    ui,
                    &value.map_or("–".into(), |value| quantity(value, &info.unit)),
                );
            }
            ui.end_row();
        }
    });
}

fn slowdown_cell(ui: &mut Ui, gpu: &Gpu, totals: &ProcessStatistics) {
    match totals.slowdown {
        Some((other, ratio)) => drop(right_aligned(ui, |ui| {
            ui.label(format!("{ratio:.2}×"))
                .on_hover_text(plain(&format!(
                    "Beside {}. The Neighbours tab has each kernel.",
                    gpu.processes[other].title
                )))
        })),
        None => number_cell(
            ui,
            if totals.neighbours.is_empty() {
                "–"
            } else {
                "too few runs"
            },
        ),
    }
}

pub fn holders_ui(ui: &mut Ui, timeline: &Timeline, gpu: &Gpu, statistics: &GpuStatistics) {
    let columns = [
        ("Who held the GPU", ""),
        ("Turns", "From context switches."),
        ("Held", "Their summed length."),
        (
            "Switched out",
            "Time in which its kernels were in flight while another held the GPU. It is hatched in their bars.",
        ),
    ];
    table_ui(ui, &columns, |ui| {
        for holder in &statistics.holders {
            ui.label(plain(&holder_title(timeline, gpu, holder)));
            number_cell(ui, &count(holder.turns.count));
            number_cell(ui, &duration(holder.turns.sum));
            let switched_out = holder
                .process
                .and_then(|process| statistics.processes[process].switched_out);
            number_cell(ui, &switched_out.map_or("–".into(), duration));
            ui.end_row();
        }
    });
}

fn holder_title(timeline: &Timeline, gpu: &Gpu, holder: &Holder) -> String {
    let mut servers = gpu.servers.iter().map(|&server| &timeline.servers[server]);
    if let Some(server) = servers.find(|server| server.pid == Some(holder.pid)) {
        return server.title();
    }

    match holder.process.map(|process| &gpu.processes[process]) {
        Some(process) if process.is_untraced_neighbour => format!("{}, not traced", process.title),
        Some(process) => process.title.clone(),
        None if holder.pid == 0 => "another user".into(),
        None => format!("host pid {}", holder.pid),
    }
}

/// The busiest of a process's streams, each with the one that it overlaps most.
pub fn streams_ui(ui: &mut Ui, timeline: &Timeline, process: &Process, totals: &ProcessStatistics) {
    let streams = &totals.streams;
    let mut order: Vec<_> = (0..streams.streams.len())
        .filter(|&stream| streams.streams[stream].1 > 0)
        .collect();
    if order.len() < 2 {
        return;
    }
    order.sort_by_key(|&stream| -streams.streams[stream].1);
    let overlap = format!(
        "{} ({} of its busy time)",
        duration(streams.overlap),
        percent(streams.overlap, totals.busy)
    );
    ui.add_space(6.0);
    ui.label(plain(&format!(
        "The {} of {} overlap for {overlap}.",
        counted(order.len(), "stream"),
        process.title
    )));
    let columns = [
        ("Stream", ""),
        ("Priority", "Lower goes first."),
        ("Busy", "Time with any of its kernels in flight."),
        ("Overlaps most", ""),
        ("For", ""),
    ];
    let track = |stream: usize| timeline.track(streams.streams[stream].0);
    table_ui(ui, &columns, |ui| {
        for stream in order.into_iter().take(MOST_STREAMS) {
            let most = streams
                .pairs
                .iter()
                .find(|overlap| overlap.pair.contains(&stream));
            ui.label(track_title(track(stream)));
            number_cell(
                ui,
                &track(stream)
                    .priority
                    .map_or("–".into(), |priority| priority.to_string()),
            );
            number_cell(ui, &duration(streams.streams[stream].1));
            number_cell(
                ui,
                &most.map_or("–".into(), |most| {
                    track_title(track(most.pair[0] + most.pair[1] - stream))
                }),
            );
            number_cell(ui, &most.map_or("–".into(), |most| duration(most.total)));
            ui.end_row();
        }
    });
}
