//! The time ruler, with the length of the selected range and the time at the cursor.

use super::data::Scene;
use super::paint::{Color, DrawList, Rect, TextStyle, font, pill_width};
use super::ticks::Ticks;
use crate::harmonize::Timeline;
use crate::model::Ns;
use crate::text::{duration, exact_duration, time_of_day};

const TEXT_SIZE: f32 = 11.5;
/// The space between a tick and its label.
const LABEL_GAP: f32 = 5.0;
const SPACE_ABOVE_TICK: f32 = 7.0;
const CORNER_INDENT: f32 = 14.0;
/// What a corner's label leaves free, on both sides together.
const CORNER_MARGINS: f32 = 20.0;

/// A time as the ruler counts it, to about `precision`.
pub fn time_text(timeline: &Timeline, shows_wall_clock: bool, time: Ns, precision: Ns) -> String {
    let unit = decimal_unit(precision);
    let shown_clock = if shows_wall_clock {
        timeline.wall_clock
    } else {
        None
    };
    let Some(clock) = shown_clock else {
        return exact_duration(time - time.rem_euclid(unit));
    };

    // The time of day comes with three, six or nine decimals.
    let mut text = time_of_day(clock.at_zero.saturating_add(time), unit);
    let surplus = unit.ilog10() as usize % 3;
    text.truncate(text.len() - surplus);
    text
}

/// A length of time, rounded to about `precision` but to no fewer than three digits.
pub fn length_text(length: Ns, precision: Ns) -> String {
    let unit = decimal_unit(precision.min(length / 100));
    exact_duration(length.saturating_add(unit / 2) / unit * unit)
}

/// The largest power of ten within `precision`, and a second at most.
fn decimal_unit(precision: Ns) -> Ns {
    10_i64.pow(precision.max(1).ilog10().min(9))
}

pub fn draw_ruler(list: &mut DrawList, scene: &Scene, ticks: &Ticks) {
    let theme = scene.theme;
    let ruler = scene.regions.ruler;
    let y = ruler.middle();
    let style = TextStyle::new(TEXT_SIZE, theme.weak);

    list.fill(ruler, theme.panel);
    list.fill(ruler.top_part(1.0), theme.rule);
    draw_corner_label(list, scene, ruler, &ticks.corner);

    // The pills lie in front, but are placed first, so that labels can keep out of their way.
    let mut front = DrawList::default();
    let pills = draw_pills(&mut front, scene);

    for tick in &ticks.marks {
        let line = ruler
            .with_top(ruler.top + SPACE_ABOVE_TICK)
            .strip_at(tick.x, 1.0);
        list.fill(line, theme.rule.mixed(theme.weak, 0.3));

        let left = tick.x + LABEL_GAP;
        let right = left + font::width(&tick.label, style);
        let is_clear_of = |pill: &Rect| right < pill.left || tick.x > pill.right;
        if right < ruler.right && pills.iter().all(is_clear_of) {
            list.text([left, y], &tick.label, style, f32::INFINITY);
        }
    }
    list.shapes.extend(front.shapes);

    // A strong line parts the pinned lanes from those that scroll.
    if !scene.lanes.pinned.is_empty() {
        list.fill(scene.regions.body.top_part(2.0), theme.weak);
    }
}

/// Draws the length of the range and the time at the cursor, and returns their plates.
fn draw_pills(list: &mut DrawList, scene: &Scene) -> Vec<Rect> {
    let theme = scene.theme;
    let ruler = scene.regions.plot_of(scene.regions.ruler);
    let mut plates = Vec::new();

    if let Some(range) = scene.marks.range
        && range.meets(scene.viewport.span())
    {
        let left = scene.x_of(range.start).max(ruler.left);
        let right = scene.x_of(range.end).min(ruler.right);
        let center = (left + right) / 2.0;
        let text = duration(range.duration());
        let style = TextStyle::new(TEXT_SIZE, theme.canvas).bold();
        plates.push(draw_pill(list, ruler, center, &text, style, theme.text));
    }

    if let Some(x) = scene.cursor_x() {
        let time = scene.time_at(x);
        let precision = scene.column_at(x).duration();
        let text = time_text(scene.timeline(), scene.shows_wall_clock, time, precision);
        let style = TextStyle::new(TEXT_SIZE, theme.text);
        plates.push(draw_pill(list, ruler, x, &text, style, theme.idle));
    }

    plates
}

/// Draws a pill as near to `center` as the ends of the ruler allow.
fn draw_pill(
    list: &mut DrawList,
    ruler: Rect,
    center: f32,
    text: &str,
    style: TextStyle,
    plate_color: Color,
) -> Rect {
    let width = pill_width(text, style);
    let centred_left = center - width / 2.0;
    let left = centred_left.min(ruler.right - width).max(ruler.left);

    let at = [left, ruler.middle()];
    list.pill(at, text, style, plate_color, f32::INFINITY)
}

/// Names a strip above the lanes, the ruler or the overview, in the column of the labels.
pub fn draw_corner_label(list: &mut DrawList, scene: &Scene, strip: Rect, text: &str) {
    let at = [strip.left + CORNER_INDENT, strip.middle()];
    let style = TextStyle::new(TEXT_SIZE, scene.theme.weak);
    let room = scene.regions.labels_of(strip).width() - CORNER_MARGINS;
    list.text(at, text, style, room);
}
