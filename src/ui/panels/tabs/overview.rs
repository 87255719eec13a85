//! What the tabs show in place of their figures while the events of a large file are not in memory.

use egui::{Label, Ui};

use crate::harmonize::Timeline;
use crate::model::{OverviewSteps, Span};
use crate::platform::IS_BROWSER;
use crate::text::{duration, from_to, rough_count};
use crate::ui::action::{Action, Move};
use crate::ui::state::ShownTrace;
use crate::ui::text_size;
use crate::ui::widgets::{plain, weak, with_code};
use crate::workspace::LargeSources;

/// The view gets a margin around the span that it goes to, and has to stay within the limit.
const SPANS_IN_LONGEST_VIEW: i64 = 2;

pub fn overview_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    steps: OverviewSteps,
    is_live: bool,
    actions: &mut Vec<Action>,
) {
    let Some(large) = LargeSources::of(&trace.analysis.timeline) else {
        return;
    };
    let view = trace.view.viewport().span();
    if large.fits_in_view(view) {
        ui.label(weak("Reading the events in view…"));
        return;
    }

    let wanted = trace.selection.range().unwrap_or(view);
    let wanted = wanted.clipped(trace.analysis.timeline.bounds);
    let middle = wanted.start.midpoint(wanted.end);
    let longest = large.longest_view_around(middle).duration();
    let length = wanted.duration().min(longest / SPANS_IN_LONGEST_VIEW);

    let text = format!(
        "About {} events and samples are in view. {}",
        rough_count(large.record_count(view)),
        steps.caveat()
    );
    ui.add(Label::new(plain(&text)).wrap());

    let mut text = format!(
        "Names, tables, findings and search are there from about {} in view.",
        duration(longest)
    );
    if let Some(command) = summary_command(&trace.analysis.timeline)
        && !is_live
    {
        text += &format!(" `{command}` gives the exact totals of everything.");
    }
    ui.add(
        Label::new(with_code(ui, &text, text_size::BODY))
            .wrap()
            .selectable(true),
    );

    ui.add_space(6.0);
    if ui.button("Zoom in to events").clicked() {
        let span = Span::new(middle, middle).padded(length / 2);
        actions.push(Action::Move(Move::To(span)));
    }
}

/// A browser has no command line, and knows no paths.
fn summary_command(timeline: &Timeline) -> Option<String> {
    if IS_BROWSER {
        return None;
    }

    let mut words = vec!["gpulanes", "summary"];
    for source in timeline.open_sources() {
        let path = source.file().to_str()?;
        if !words.contains(&path) {
            words.push(path);
        }
    }
    Some(shell_words::join(words))
}

pub fn far_selection_ui(ui: &mut Ui, range: Span, actions: &mut Vec<Action>) {
    let text = format!(
        "The selection, {}, is too far from the view to be in memory.",
        from_to(range)
    );
    ui.add(Label::new(plain(&text)).wrap());

    ui.add_space(6.0);
    if ui.button("Go to the selection").clicked() {
        actions.push(Action::Move(Move::To(range)));
    }
}
