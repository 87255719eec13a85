//! The styles of text. Text from a trace may hold control characters, so each passes it through
//! `printable`.

use egui::text::LayoutJob;
use egui::{Align, FontSelection, RichText, TextStyle, Ui};

use crate::scene::Color;
use crate::text::printable;
use crate::ui::style::{bold, color, theme};

/// The monospace font looks larger than the text around it at the same size.
const CODE_SCALE: f32 = 0.92;

pub fn plain(text: &str) -> RichText {
    RichText::new(printable(text))
}

pub fn weak(text: &str) -> RichText {
    plain(text).weak()
}

pub fn strong(text: &str, size: f32) -> RichText {
    plain(text).font(bold(size))
}

/// Text in a colour, adjusted so that it can be read on the theme's ground.
pub fn tinted(ui: &Ui, text: &str, tint: Color) -> RichText {
    let legible = theme(ui.ctx()).legible(tint);
    plain(text).color(color(legible))
}

/// Sets what stands between backticks as code.
pub fn with_code(ui: &Ui, text: &str, size: f32) -> LayoutJob {
    // A number stays on one line with its percent sign.
    let text = text.replace(" %", "\u{a0}%");

    let mut job = LayoutJob::default();
    let mut is_code = false;
    for part in text.split('`') {
        let styled = if is_code {
            plain(part).monospace().size(CODE_SCALE * size)
        } else {
            plain(part).size(size)
        };
        styled.append_to(&mut job, ui.style(), FontSelection::Default, Align::Center);
        is_code = !is_code;
    }
    job
}

pub fn weak_with_code(ui: &Ui, text: &str) -> LayoutJob {
    let body_size = TextStyle::Body.resolve(ui.style()).size;

    let mut job = with_code(ui, text, body_size);
    for section in &mut job.sections {
        section.format.color = ui.visuals().weak_text_color();
    }
    job
}
