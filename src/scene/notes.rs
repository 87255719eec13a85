//! The user's notes, each a flag at its start with a line under its range.

use super::axis::Axis;
use super::{DrawList, Rect, Scene};

impl Scene<'_> {
    pub(super) fn draw_notes(&self, list: &mut DrawList, axis: &Axis, plot: Rect) {
        let placed = self
            .settings
            .notes
            .iter()
            .filter_map(|note| Some((self.analysis.timeline.span_of(note)?, &note.text)));
        let mut visible: Vec<_> = placed.filter(|(span, _)| axis.is_visible(*span)).collect();
        visible.sort_by_key(|(span, _)| span.start);
        let color = self.theme.warning;
        for (index, &(span, text)) in visible.iter().enumerate() {
            let bar = axis.bar(span, plot.inset(0.0, 2.0));
            list.fill(
                Rect {
                    top: bar.bottom - 2.0,
                    ..bar
                },
                color,
            );
            list.fill(
                Rect {
                    right: bar.left + 2.0,
                    ..bar
                },
                color,
            );
            let left = bar.left.max(plot.left) + 4.0;
            let right = visible
                .get(index + 1)
                .map_or(plot.right, |(next, _)| axis.x(next.start));
            self.draw_badge(
                list,
                [left, plot.middle() - 2.0],
                text,
                color,
                right - left - 2.0,
            );
        }
    }
}
