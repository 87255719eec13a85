//! Wrapped text whose words can be links: to the glossary, within the manual, or to the web.
//!
//! A paragraph is one label, so that it wraps evenly and a screen reader hears it whole. The link
//! under the pointer is found from the position of the letter there.

use egui::text::LayoutJob;
use egui::{
    Align, Color32, CursorIcon, FontId, Galley, Label, Response, Sense, Stroke, TextFormat, Ui,
    Vec2,
};

use super::text::{as_code, plain, strong, weak};
use crate::text::printable;
use crate::ui::action::{Action, HelpAction};
use crate::ui::manual::{Link, TextRun, runs_of_sentence, term_at, with_term_links};
use crate::ui::style::bold;
use crate::ui::text_size;

// In points.
const MARKER_WIDTH: f32 = 20.0;
const DEFINITION_WIDTH: f32 = 340.0;

/// How strong a term's underline is, beside its letters.
const UNDERLINE_OPACITY: f32 = 0.4;

#[derive(Clone, Copy)]
pub struct ProseStyle {
    pub size: f32,
    pub color: Color32,
}

impl ProseStyle {
    pub fn plain(ui: &Ui, size: f32) -> Self {
        let color = ui.visuals().text_color();
        Self { size, color }
    }

    pub fn weak(ui: &Ui, size: f32) -> Self {
        let color = ui.visuals().weak_text_color();
        Self { size, color }
    }
}

/// Shows sentences with their code set as code, and their terms linked to the glossary.
pub fn explained_ui(ui: &mut Ui, text: &str, style: ProseStyle, actions: &mut Vec<Action>) {
    let runs = with_term_links(&runs_of_sentence(text));
    runs_ui(ui, &runs, style, actions);
}

pub fn list_item_ui(
    ui: &mut Ui,
    marker: &str,
    runs: &[TextRun],
    style: ProseStyle,
    actions: &mut Vec<Action>,
) {
    ui.horizontal_top(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.vertical(|ui| {
            ui.set_width(MARKER_WIDTH);
            ui.add(Label::new(weak(marker).size(style.size)).extend());
        });
        ui.vertical(|ui| runs_ui(ui, runs, style, actions));
    });
}

/// Needs a vertical layout, whose width it wraps to.
pub fn runs_ui(ui: &mut Ui, runs: &[TextRun], style: ProseStyle, actions: &mut Vec<Action>) {
    let mut job = LayoutJob::default();
    job.wrap.max_width = ui.available_width();
    for run in runs {
        job.append(&shown_text(run), 0.0, format_of(ui, run, style));
    }

    let galley = ui.painter().layout_job(job);
    let response = ui.add(Label::new(galley.clone()).sense(Sense::CLICK));

    let Some(pointer) = response.hover_pos() else {
        return;
    };
    if let Some(link) = link_at(runs, &galley, pointer - response.rect.min) {
        respond_to_link(ui, response, link, actions);
    }
}

/// A number stays on one line with its percent sign.
fn shown_text(run: &TextRun) -> String {
    let text = printable(&run.text);
    if run.is_code {
        return text.into_owned();
    }
    text.replace(" %", "\u{a0}%")
}

fn format_of(ui: &Ui, run: &TextRun, style: ProseStyle) -> TextFormat {
    let font = if run.is_strong {
        bold(style.size)
    } else {
        FontId::proportional(style.size)
    };
    let mut format = TextFormat::simple(font, style.color);
    format.valign = Align::Center;

    match run.link {
        Some(Link::Term(_)) => {
            format.underline = Stroke::new(1.0, style.color.gamma_multiply(UNDERLINE_OPACITY));
        }
        Some(_) => format.color = ui.visuals().hyperlink_color,
        None => {}
    }

    if run.is_code { as_code(format) } else { format }
}

/// `offset` is from the top left corner of the text.
fn link_at<'a>(runs: &'a [TextRun], galley: &Galley, offset: Vec2) -> Option<&'a Link> {
    let cursor = galley.cursor_from_pos(offset);

    // The nearest letter may be far away, at the end of a short line.
    let place = galley.pos_from_cursor(cursor);
    if (place.left() - offset.x).abs() > place.height() / 2.0 {
        return None;
    }

    // The cursor lies between two letters, so both ends of a link count.
    let mut start = 0;
    for run in runs {
        let end = start + shown_text(run).chars().count();
        if run.link.is_some() && (start..=end).contains(&cursor.index.0) {
            return run.link.as_ref();
        }
        start = end;
    }
    None
}

fn respond_to_link(ui: &Ui, response: Response, link: &Link, actions: &mut Vec<Action>) {
    ui.ctx().set_cursor_icon(CursorIcon::PointingHand);

    match link {
        Link::Manual(place) | Link::Term(place) => {
            if response.clicked() {
                actions.push(Action::Help(HelpAction::Open(place.clone())));
            }
            if let Some(term) = term_at(place) {
                response.on_hover_ui_at_pointer(|ui| {
                    ui.set_max_width(DEFINITION_WIDTH);
                    ui.label(strong(&term.name, text_size::BODY));
                    ui.label(plain(&term.definition));
                });
            }
        }
        Link::Web(address) => {
            if response.clicked() {
                ui.ctx().copy_text(address.clone());
            }
            response.on_hover_text_at_pointer(plain(&format!("Click to copy {address}")));
        }
    }
}
