//! The Events tab: every event in the range that matches the search.

use egui::{Align, Layout, Sense, Ui};
use egui_extras::{Column, TableBuilder};

use crate::analysis::EventOrder;
use crate::model::EventRef;
use crate::scene::{time_text, track_title};
use crate::text::{count, duration};
use crate::ui::action::Action;
use crate::ui::state::ShownTrace;
use crate::ui::style::theme;
use crate::ui::tab::Sort;
use crate::ui::widgets::{number_cell, plain, row_response, sort_header, text_cell, tinted, weak};

const COLUMNS: [(&str, EventOrder); 5] = [
    ("Name", EventOrder::Name),
    ("Kind", EventOrder::Kind),
    ("Lane", EventOrder::Lane),
    ("Start", EventOrder::Start),
    ("Duration", EventOrder::Duration),
];

/// Scroll offsets are `f32`, which cannot tell rows apart much beyond this many.
const PAGE: usize = 200_000;

pub fn events_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    sort: Sort<EventOrder>,
    actions: &mut Vec<Action>,
) {
    let Some(computed) = trace.derived.events() else {
        return drop(ui.label(weak("Listing…")));
    };
    let (timeline, events, theme) = (
        &computed.analysis.timeline,
        &computed.value,
        theme(ui.ctx()),
    );
    if events.is_empty() {
        return drop(ui.label(weak("No events here.")));
    }
    let flipped = |row: usize| {
        if sort.is_descending {
            events.len() - 1 - row
        } else {
            row
        }
    };
    let new_row = newly_selected_position(ui, trace).map(flipped);
    let first = page_ui(ui, events.len(), new_row) * PAGE;
    let unit = (ui.available_width() / 10.0).min(100.0);
    let mut table = TableBuilder::new(ui)
        .id_salt("events")
        .striped(true)
        .sense(Sense::click())
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .cell_layout(Layout::left_to_right(Align::Center));
    if let Some(row) = new_row {
        table = table
            .scroll_to_row(row - first, None)
            .animate_scrolling(false);
    }
    let table = table
        .column(Column::remainder().at_least(100.0).clip(true))
        .column(Column::exact(unit).clip(true))
        .column(Column::exact(2.2 * unit).clip(true))
        .column(Column::exact(150.0))
        .column(Column::exact(80.0));
    let table = table.header(22.0, |mut header| {
        for (index, (title, order)) in COLUMNS.into_iter().enumerate() {
            header.col(|ui| {
                actions
                    .extend(sort_header(ui, title, order, index >= 3, sort).map(Action::SortEvents))
            });
        }
    });
    table.body(|body| {
        body.rows(21.0, (events.len() - first).min(PAGE), |mut cells| {
            let reference = events[flipped(first + cells.index())];
            let (event, owner) = (
                timeline.event(reference),
                timeline.owner_of(reference.track),
            );
            cells.set_selected(trace.selection.event == Some(reference));
            cells.col(|ui| text_cell(ui, plain(event.short_name())));
            cells.col(|ui| text_cell(ui, weak(event.event_type.kind.label())));
            cells.col(|ui| match (owner, track_title(event.track)) {
                (Some((gpu, process)), lane) => text_cell(
                    ui,
                    tinted(
                        ui,
                        &format!("{} · {lane}", timeline.title_of(gpu, process)),
                        theme.process(trace.lane_settings(), process.key),
                    ),
                ),
                (None, lane) => text_cell(ui, plain(&lane)),
            });
            cells.col(|ui| {
                number_cell(
                    ui,
                    &time_text(
                        timeline,
                        trace.settings.shows_wall_clock,
                        event.span.start,
                        1,
                    ),
                )
            });
            cells.col(|ui| number_cell(ui, &duration(event.span.duration())));
            if row_response(&cells, event.short_name())
                .on_hover_text(plain(event.full_name()))
                .clicked()
            {
                actions.extend(trace.reveal(computed, reference));
            }
        });
    });
}

/// The table follows the selection once, as soon as its position is known, and is then free to
/// scroll.
fn newly_selected_position(ui: &Ui, trace: ShownTrace) -> Option<usize> {
    let selected = trace.selection.event;
    let position = match selected {
        Some(event) => trace.derived.place_in_events(event)?.position,
        None => None,
    };

    let followed = ui.data_mut(|data| {
        let followed = data.get_temp_mut_or_default::<Option<EventRef>>(ui.scope_id());
        std::mem::replace(followed, selected)
    });
    if followed == selected { None } else { position }
}

/// Returns the page on show, which is that of `new_row` if there is one.
fn page_ui(ui: &mut Ui, total: usize, new_row: Option<usize>) -> usize {
    let (id, last) = (ui.scope_id().with("page"), (total - 1) / PAGE);
    let mut page = new_row
        .map(|row| row / PAGE)
        .or(ui.data(|data| data.get_temp(id)))
        .unwrap_or(0)
        .min(last);
    if last > 0 {
        ui.horizontal(|ui| {
            ui.add(egui::Slider::new(&mut page, 0..=last).show_value(false))
                .accessible_name("Page of events");
            ui.label(weak(&format!(
                "{} to {} of {}",
                count(page * PAGE + 1),
                count(total.min((page + 1) * PAGE)),
                count(total)
            )));
        });
    }
    ui.data_mut(|data| data.insert_temp(id, page));
    page
}
