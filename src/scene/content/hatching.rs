//! Hatches a lane's gaps. The lines lie behind all else, and never behind text without a plate.

use super::losses::{Cause, Gap};
use crate::model::LaneKey;
use crate::scene::canvas::Canvas;
use crate::scene::data::Scene;
use crate::scene::lanes::{Content, Lane};
use crate::scene::look::Mark;
use crate::scene::paint::{Align, Rect, Shape, TextStyle, font, pill_width};

const LINE_OPACITY: f32 = 0.4;
const LABEL_MARGIN: f32 = 6.0;
const LOWEST_LABELLED_LANE: f32 = 16.0;
const PLATE_MARGIN: f32 = 3.0;

/// Returns the areas that were hatched.
pub fn hatch_gaps(canvas: &mut Canvas, gaps: &[Gap], plot: Rect) -> Vec<Rect> {
    let color = canvas.theme.weak.faded(LINE_OPACITY);

    let mut bands = Vec::new();
    for gap in gaps {
        let band = canvas.axis.bar(gap.span, plot).within(plot);
        canvas.list.hatch(band, color);
        canvas.note_mark(Mark::Unknown);
        bands.push(band);
    }
    bands
}

/// Puts a plate behind each text that lies on one of the `bands`, from the shape `first` on.
pub fn plate_texts(canvas: &mut Canvas, first: usize, bands: &[Rect]) {
    if bands.is_empty() {
        return;
    }

    for shape in canvas.list.shapes.split_off(first) {
        // Centred text is that of a pill, which has a plate of its own.
        if let Shape::Text { at, text, style } = &shape
            && style.align == Align::Left
        {
            let [left, y] = *at;
            let width = font::width(text, *style);
            let area = Rect::sized(left, y - style.size / 2.0, width, style.size);
            if bands.iter().any(|band| area.within(*band).width() > 0.0) {
                let plate = area.inset(-PLATE_MARGIN, -1.0);
                canvas.list.rounded(plate, 2.0, canvas.theme.canvas);
            }
        }
        canvas.list.shapes.push(shape);
    }
}

/// Names each gap that is wide enough, in the one lane that it matters most to.
pub fn label_gaps(canvas: &mut Canvas, scene: &Scene, lane: &Lane, gaps: &[Gap], plot: Rect) {
    if plot.height() < LOWEST_LABELLED_LANE {
        return;
    }
    let theme = canvas.theme;
    let style = TextStyle::new(11.0, theme.text);

    for gap in gaps {
        let is_labelled = match gap.cause {
            Cause::NotInOverview => true,
            Cause::Lost => matches!(lane.content, Content::Track(_)),
            Cause::Undelivered => lane.is_stream(scene.analysis),
            Cause::NotTraced => false,
            _ => is_first_of_gpu(scene, lane),
        };

        let text = gap.cause.explanation().name;
        let band = canvas.axis.bar(gap.span, plot).within(plot);
        if is_labelled && band.width() > pill_width(text, style) + 2.0 * LABEL_MARGIN {
            let at = [band.left + LABEL_MARGIN, band.middle()];
            canvas
                .list
                .pill(at, text, style, theme.header, band.width());
        }
    }
}

fn is_first_of_gpu(scene: &Scene, lane: &Lane) -> bool {
    match lane.key {
        LaneKey::Sharing(_) => true,
        LaneKey::Busy(_) => !scene.owner_of(lane).activity().has_work(),
        _ => false,
    }
}
