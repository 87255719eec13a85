//! The fields that place a file in time: its offset, its time zone, and a log's interval and start.

use egui::{DragValue, Ui, Vec2, vec2};

use crate::import::parse_start;
use crate::model::{Ns, Source, SourceId, TIME_LIMIT, Timing, Viewport, Zone, parse_duration};
use crate::text::exact_duration;
use crate::ui::action::{Action, Declaration};
use crate::ui::panels::tabs::text_field::{FileField, file_field_ui};

/// In points.
const OFFSET_FIELD_SIZE: Vec2 = vec2(110.0, 22.0);

/// A plot is roughly this many points wide, so a dragged source moves about as far as the pointer.
const USUAL_PLOT_WIDTH: f64 = 1_000.0;

pub fn offset_ui(
    ui: &mut Ui,
    id: SourceId,
    file_name: &str,
    declared_shift: Ns,
    viewport: Viewport,
    actions: &mut Vec<Action>,
) {
    let mut shift = declared_shift;
    let field = DragValue::new(&mut shift)
        .speed(viewport.length_ns() / USUAL_PLOT_WIDTH)
        .range(-TIME_LIMIT..=TIME_LIMIT)
        .update_while_editing(false)
        .custom_formatter(|value, _| exact_duration(value as Ns))
        .custom_parser(|text| parse_duration(text).ok().map(|value| value as f64));

    ui.label("Offset");
    let response = ui
        .add_sized(OFFSET_FIELD_SIZE, field)
        .accessible_name(format!("Offset of {file_name}"))
        .on_hover_text("Drag it, or click and type a time with its unit, such as -13.7 ms or 2h.");
    if response.changed() && shift != declared_shift {
        actions.push(Action::Declare(Declaration::Shift(id, shift)));
    }

    if declared_shift != 0 && ui.link("Reset").clicked() {
        actions.push(Action::Declare(Declaration::Shift(id, 0)));
    }
}

pub fn zone_ui(ui: &mut Ui, id: SourceId, file_name: &str, actions: &mut Vec<Action>) {
    let field = FileField {
        label: "Time zone",
        file_name,
        hint: "such as +02:00",
    };

    if let Some(entered) = file_field_ui(ui, field, Zone::parse) {
        actions.push(Action::Declare(Declaration::Zone(vec![id], entered.value)));
    }
}

/// The fields for a log that does not say itself when its samples were taken.
pub fn timing_ui(
    ui: &mut Ui,
    id: SourceId,
    log: &Source,
    timing: Timing,
    actions: &mut Vec<Action>,
) {
    let file_name = &log.file_name();
    let mut declare = |timing| actions.push(Action::Declare(Declaration::Timing(id, timing)));

    if let Some(assumed_interval) = log.metadata.assumed_interval {
        let field = FileField {
            label: "Interval",
            file_name,
            hint: &exact_duration(timing.interval.unwrap_or(assumed_interval)),
        };
        if let Some(entered) = file_field_ui(ui, field, parse_interval) {
            let interval = entered.value;
            declare(Timing { interval, ..timing });
        }
    }

    let field = FileField {
        label: "Start",
        file_name,
        hint: "YYYY-MM-DD hh:mm:ss",
    };
    if let Some(entered) = file_field_ui(ui, field, parse_start) {
        let start = entered.value;
        declare(Timing { start, ..timing });
    }
}

fn parse_interval(text: &str) -> Result<Ns, String> {
    let interval = parse_duration(text)?;
    if interval <= 0 {
        return Err("it must be above zero".into());
    }
    Ok(interval)
}
