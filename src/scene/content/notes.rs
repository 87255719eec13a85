//! The user's notes, each a flag at its start with a line under its range.

use crate::harmonize::Timeline;
use crate::model::Span;
use crate::scene::canvas::Canvas;
use crate::scene::paint::Rect;

const LINE_WIDTH: f32 = 2.0;
const SPACE_BEFORE_TEXT: f32 = 4.0;
const SPACE_AFTER_TEXT: f32 = 2.0;

struct VisibleNote<'a> {
    span: Span,
    text: &'a str,
}

pub fn draw_notes(canvas: &mut Canvas, timeline: &Timeline, plot: Rect) {
    let axis = canvas.axis;
    let color = canvas.theme.warning;

    let mut notes = Vec::new();
    for note in &canvas.settings.notes {
        if let Some(span) = timeline.span_of(note)
            && axis.is_visible(span)
        {
            notes.push(VisibleNote {
                span,
                text: &note.text,
            });
        }
    }
    notes.sort_by_key(|note| note.span.start);

    for (index, note) in notes.iter().enumerate() {
        let bar = axis.bar(note.span, plot.inset(0.0, 2.0));
        let underline = bar.with_top(bar.bottom - LINE_WIDTH);
        let pole = bar.strip_at(bar.left, LINE_WIDTH);
        canvas.list.fill(underline, color);
        canvas.list.fill(pole, color);

        // The text may reach as far as the next note.
        let left = bar.left.max(plot.left) + SPACE_BEFORE_TEXT;
        let right = match notes.get(index + 1) {
            Some(next) => axis.x(next.span.start),
            None => plot.right,
        };
        let at = [left, plot.middle() - LINE_WIDTH];
        canvas.badge(at, note.text, color, right - left - SPACE_AFTER_TEXT);
    }
}
