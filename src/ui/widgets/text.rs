//! The styles of text. Text from a trace may hold control characters, so each passes it through
//! `printable`.

use egui::text::LayoutJob;
use egui::{Align, FontId, FontSelection, RichText, TextFormat, TextWrapMode, Ui, WidgetText};

use crate::scene::Color;
use crate::text::{code_parts, printable};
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

/// Sets what stands between backticks as code, and the rest in the style of `text`. Every sentence
/// from the lower layers goes through this, since any of them may name a command or a key.
pub fn sentence(ui: &Ui, text: RichText) -> LayoutJob {
    let mut whole = LayoutJob::default();
    text.append_to(
        &mut whole,
        ui.style(),
        FontSelection::Default,
        Align::Center,
    );
    let Some(section) = whole.sections.first() else {
        return whole;
    };

    let mut job = LayoutJob::default();
    for part in code_parts(&whole.text) {
        if part.is_code {
            job.append(part.text, 0.0, as_code(section.format.clone()));
        } else {
            // A number stays on one line with its percent sign.
            let unbroken = part.text.replace(" %", "\u{a0}%");
            job.append(&unbroken, 0.0, section.format.clone());
        }
    }
    job
}

/// Whether a line of text has room where the next widget goes.
pub fn fits(ui: &Ui, text: &RichText) -> bool {
    let text = WidgetText::from(text.clone());
    let galley = text.into_galley(
        ui,
        Some(TextWrapMode::Extend),
        f32::INFINITY,
        FontSelection::Default,
    );
    galley.size().x <= ui.available_width()
}

pub fn as_code(mut format: TextFormat) -> TextFormat {
    format.font_id = FontId::monospace(CODE_SCALE * format.font_id.size);
    format
}

pub fn with_code(ui: &Ui, text: &str, size: f32) -> LayoutJob {
    sentence(ui, plain(text).size(size))
}

pub fn weak_with_code(ui: &Ui, text: &str) -> LayoutJob {
    sentence(ui, weak(text))
}

pub fn warning_text(ui: &Ui, text: &str) -> LayoutJob {
    sentence(ui, plain(text).color(ui.visuals().warn_fg_color))
}

pub fn error_text(ui: &Ui, text: &str) -> LayoutJob {
    sentence(ui, plain(text).color(ui.visuals().error_fg_color))
}
