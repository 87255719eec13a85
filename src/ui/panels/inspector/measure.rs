//! The times between two events.

use egui::Ui;

use crate::harmonize::Timeline;
use crate::model::EventRef;
use crate::text::fine_duration;
use crate::ui::text_size;
use crate::ui::widgets::{fact, strong};

pub fn measure_ui(ui: &mut Ui, timeline: &Timeline, events: [EventRef; 2]) {
    let mut events = events.map(|event| timeline.event(event));
    events.sort_by_key(|event| event.span.start);
    let [earlier, later] = &events;

    let gap = later.span.start - earlier.span.end;
    let heading = if gap >= 0 {
        format!("{} apart", fine_duration(gap))
    } else {
        format!(
            "Overlapping for {}",
            fine_duration(later.span.clipped(earlier.span).duration())
        )
    };
    ui.label(strong(&heading, text_size::SELECTION));

    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        fact(ui, "From", earlier.short_name());
        fact(ui, "To", later.short_name());
        fact(
            ui,
            "Start to start",
            &fine_duration(later.span.start - earlier.span.start),
        );
        fact(
            ui,
            "End to end",
            &fine_duration(later.span.end - earlier.span.end),
        );
        fact(
            ui,
            "Both together span",
            &fine_duration(earlier.span.hull(later.span).duration()),
        );
    });
    ui.separator();
}
