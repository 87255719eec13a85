//! The Events tab: every event in the range that matches the search.

use egui::{RichText, Slider, Ui};
use egui_extras::{Column, TableBuilder, TableRow};

use super::launcher::launcher_ui;
use super::sortable_table::{
    HEADER_HEIGHT, ROW_HEIGHT, SortableColumn, header_ui, table_with_name_column,
};
use crate::analysis::EventOrder;
use crate::harmonize::Timeline;
use crate::model::{EventRef, LaneSettings, TrackRef};
use crate::scene::lane_title;
use crate::text::{count, counted, duration};
use crate::ui::action::{Action, SelectAction, TableAction};
use crate::ui::state::{Computed, ShownTrace, Tabs};
use crate::ui::style::theme;
use crate::ui::widgets::{number_cell, plain, row_response, text_cell, tinted, weak};

const COLUMNS: [SortableColumn<EventOrder>; 5] = [
    SortableColumn::of_text("Name", EventOrder::Name),
    SortableColumn::of_text("Kind", EventOrder::Kind),
    SortableColumn::of_text("Lane", EventOrder::Lane),
    SortableColumn::of_numbers("Start", EventOrder::Start),
    SortableColumn::of_numbers("Duration", EventOrder::Duration),
];

/// Scroll offsets are `f32`, which cannot tell rows apart much beyond this many.
const ROWS_PER_PAGE: usize = 200_000;

pub fn events_ui(ui: &mut Ui, trace: ShownTrace, tabs: &Tabs, actions: &mut Vec<Action>) {
    let sort = tabs.event_sort;
    launcher_ui(ui, trace, actions);

    let Some(list) = trace.derived.events() else {
        ui.label(weak("Listing…"));
        return;
    };
    let events = &list.value;
    unlisted_matches_ui(ui, trace, events.len(), actions);

    if events.is_empty() && !trace.selection.query().is_empty() {
        ui.label(weak("No event here matches the search."));
        return;
    }
    if events.is_empty() {
        ui.label(weak("No events here."));
        if tabs.lists_gpu_events_only && ui.link("List ranges and calls too").clicked() {
            actions.push(Action::Table(TableAction::ListGpuEventsOnly(false)));
        }
        return;
    }

    // The list always ascends. This turns a position in it into a row of the table, and back.
    let flipped = |position: usize| {
        if sort.is_descending {
            events.len() - 1 - position
        } else {
            position
        }
    };

    let row_to_show = newly_selected_position(ui, trace).map(flipped);
    let first_row = pager_ui(ui, events.len(), row_to_show) * ROWS_PER_PAGE;
    let row_count = (events.len() - first_row).min(ROWS_PER_PAGE);

    let mut table = sized_table(ui);
    if let Some(row) = row_to_show {
        table = table.scroll_to_row(row - first_row, None);
        table = table.animate_scrolling(false);
    }

    let table = table.header(HEADER_HEIGHT, |mut header| {
        if let Some(chosen) = header_ui(&mut header, &COLUMNS, sort) {
            actions.push(Action::Table(TableAction::SortEvents(chosen)));
        }
    });
    table.body(|body| {
        body.rows(ROW_HEIGHT, row_count, |mut cells| {
            let event = events[flipped(first_row + cells.index())];
            row_ui(&mut cells, trace, list, event, actions);
        });
    });
}

/// The search counts its matches everywhere, and the list only in the selection.
fn unlisted_matches_ui(ui: &mut Ui, trace: ShownTrace, listed: usize, actions: &mut Vec<Action>) {
    let selection = trace.selection;
    let Some(matches) = trace.derived.matches_of(selection.query()) else {
        return;
    };
    let is_narrowed = selection.range().is_some() || selection.launcher.is_some();
    if !is_narrowed || listed >= matches.count {
        return;
    }

    ui.horizontal(|ui| {
        let all = counted(matches.count, "match");
        let scope = match selection.launcher {
            Some(_) => "It launched",
            None => "The selection holds",
        };
        ui.label(weak(&format!("{scope} {} of {all}.", count(listed))));

        if ui.link("List every match").clicked() {
            actions.push(Action::Select(SelectAction::Launcher(None)));
            actions.push(Action::Select(SelectAction::Range(None)));
        }
    });
}

fn sized_table(ui: &mut Ui) -> TableBuilder<'_> {
    let kind_width = (ui.available_width() / 10.0).min(100.0);
    let lane_width = 2.2 * kind_width;
    let start_width = 150.0;
    let duration_width = 80.0;

    table_with_name_column(ui, "events")
        .column(Column::exact(kind_width).clip(true))
        .column(Column::exact(lane_width).clip(true))
        .column(Column::exact(start_width))
        .column(Column::exact(duration_width))
}

fn row_ui(
    cells: &mut TableRow,
    trace: ShownTrace,
    list: &Computed<Vec<EventRef>>,
    reference: EventRef,
    actions: &mut Vec<Action>,
) {
    let timeline = &list.analysis.timeline;
    let event = timeline.event(reference);
    let start = trace.time_text(timeline, event.span.start);

    cells.set_selected(trace.selection.event == Some(reference));
    cells.col(|ui| text_cell(ui, plain(event.short_name())));
    cells.col(|ui| text_cell(ui, weak(event.event_type.kind.label())));
    cells.col(|ui| {
        let lane = lane_text(ui, timeline, trace.lane_settings(), reference.track);
        text_cell(ui, lane);
    });
    cells.col(|ui| number_cell(ui, &start));
    cells.col(|ui| number_cell(ui, &duration(event.span.duration())));

    let response = row_response(cells, event.short_name()).on_hover_text(plain(event.full_name()));
    if response.clicked()
        && let Some(reveal) = trace.reveal(list, reference)
    {
        actions.push(reveal);
    }
}

/// The track's title, after that of its process and in its colour if it has one.
fn lane_text(ui: &Ui, timeline: &Timeline, settings: &LaneSettings, track: TrackRef) -> RichText {
    let title = lane_title(timeline, track);
    let Some((gpu, process)) = timeline.owner_of(track) else {
        return plain(&title);
    };

    let text = format!("{} · {title}", timeline.title_of(gpu, process));
    tinted(ui, &text, theme(ui.ctx()).process(settings, process.key))
}

/// The table follows the selection once, as soon as its position is known, and is then free to
/// scroll.
fn newly_selected_position(ui: &Ui, trace: ShownTrace) -> Option<usize> {
    let selected = trace.selection.event;
    let position = match selected {
        Some(event) => trace.derived.place_in_events(event)?.position,
        None => None,
    };

    let last_followed = ui.data_mut(|data| {
        let followed = data.get_temp_mut_or_default::<Option<EventRef>>(ui.scope_id());
        std::mem::replace(followed, selected)
    });
    if last_followed == selected {
        return None;
    }
    position
}

/// Returns the page on show, which is that of `row_to_show` if there is one.
fn pager_ui(ui: &mut Ui, row_count: usize, row_to_show: Option<usize>) -> usize {
    let page_id = ui.scope_id().with("page");
    let last_page = (row_count - 1) / ROWS_PER_PAGE;

    let wanted_page = match row_to_show {
        Some(row) => row / ROWS_PER_PAGE,
        None => ui.data(|data| data.get_temp(page_id)).unwrap_or(0),
    };
    let mut page = wanted_page.min(last_page);

    if last_page > 0 {
        ui.horizontal(|ui| {
            let slider = Slider::new(&mut page, 0..=last_page).show_value(false);
            ui.add(slider).accessible_name("Page of events");
            ui.label(weak(&page_text(page, row_count)));
        });
    }

    ui.data_mut(|data| data.insert_temp(page_id, page));
    page
}

fn page_text(page: usize, row_count: usize) -> String {
    let first = page * ROWS_PER_PAGE + 1;
    let last = row_count.min((page + 1) * ROWS_PER_PAGE);
    format!(
        "{} to {} of {}",
        count(first),
        count(last),
        count(row_count)
    )
}
