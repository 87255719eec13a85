//! The Neighbours tab: each kernel's duration alone, and beside each other process.

use eframe::egui::Ui;

use super::histogram::paint_alone_and_beside;
use crate::analysis::{FEWEST_RUNS, NameFilter};
use crate::export::{neighbour_cells, placed_costs};
use crate::model::text::duration;
use crate::ui::action::Action;
use crate::ui::state::State;
use crate::ui::style::theme;
use crate::ui::widgets::{figures_table, number_cell, plain, row_response, text_cell, tinted, weak};

const TITLES: [&str; 11] =
    ["Kernel", "Process", "Neighbour", "Alone", "Median", "p99", "Beside", "Median", "p99", "Slowdown", "Durations"];

pub fn neighbours_ui(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let Some((_, computed)) = state.derived.statistics.latest() else { return drop(ui.label(weak("Counting…"))) };
    let (timeline, theme, accepts) = (&computed.analysis.timeline, theme(ui.ctx()), NameFilter::test_for(&state.query));
    let mut rows: Vec<_> =
        placed_costs(&computed.value.gpus).map(|(place, cost)| (place, cost, timeline.event(cost.longest))).collect();
    rows.retain(|(.., event)| state.query.is_empty() || accepts(event.full_name(), event.short_name()));
    if rows.is_empty() {
        return drop(ui.label(weak("No kernel here had another process's work in flight for half of its time.")));
    }
    figures_table(ui, &TITLES, 3).body(|body| {
        body.rows(22.0, rows.len(), |mut cells| {
            let ((gpu, process), cost, event) = &rows[cells.index()];
            let gpu = &timeline.gpus[*gpu];
            let colors = [*process, cost.neighbour].map(|process| theme.process(&state.lane_settings, gpu.processes[process].key));
            cells.col(|ui| {
                text_cell(ui, plain(event.short_name()));
                event.event_type.detail.shape().into_iter().for_each(|shape| text_cell(ui, weak(&shape.text()).small()));
            });
            let titles = [timeline.title_of(gpu, &gpu.processes[*process]), cost.neighbour_text(gpu)];
            for (title, tint) in titles.iter().zip(colors) {
                cells.col(|ui| text_cell(ui, tinted(ui, title, tint)));
            }
            let figures = neighbour_cells(cost);
            for text in &figures {
                cells.col(|ui| number_cell(ui, text));
            }
            cells.col(|ui| paint_alone_and_beside(ui, ui.max_rect().shrink(2.0), cost, colors[1]));
            let response = row_response(&cells, &format!("{} beside {}", event.short_name(), titles[1])).on_hover_ui(|ui| {
                ui.label(plain(event.full_name()));
                let (shortest, longest) = (duration(cost.extent.0), duration(cost.extent.1));
                ui.label(weak(&format!("Durations run from {shortest} to {longest}; grey is alone. A slowdown needs {FEWEST_RUNS} runs on each side. Click for the longest run beside.")).small());
            });
            actions.extend(computed.reveal(state, cost.longest).filter(|_| response.clicked()));
        });
    });
}
