//! Passes on to the page what eframe leaves out in a browser: the title, the full screen, and
//! copying over plain HTTP. When asked, it also lists the texts on the canvas, which nothing else
//! could find there.

use egui::epaint::ClippedShape;
use egui::{Context, FullOutput, OutputCommand, Plugin, Rect, Shape, ViewportCommand};
use serde::Serialize;

use crate::platform::page_script;

pub struct PageOutput;

/// A text, with the middle of its visible part in CSS pixels.
#[derive(Serialize)]
struct ShownText<'a> {
    text: &'a str,
    x: f32,
    y: f32,
}

impl Plugin for PageOutput {
    fn debug_name(&self) -> &'static str {
        "page"
    }

    fn output_hook(&mut self, ctx: &Context, output: &mut FullOutput) {
        for viewport in output.viewport_output.values() {
            for command in &viewport.commands {
                match command {
                    ViewportCommand::Title(title) => page_script::set_title(title),
                    ViewportCommand::Fullscreen(is_on) => page_script::set_full_screen(*is_on),
                    _ => {}
                }
            }
        }

        for command in &output.platform_output.commands {
            if let OutputCommand::CopyText(text) = command
                && !page_script::has_clipboard()
            {
                page_script::copy_by_selecting(text);
            }
        }

        if page_script::wants_texts() {
            let json = serde_json::to_string(&texts_of(&output.shapes, ctx.zoom_factor()));
            page_script::take_texts(&json.unwrap_or_default());
        }
    }
}

fn texts_of(shapes: &[ClippedShape], zoom: f32) -> Vec<ShownText<'_>> {
    let mut texts = Vec::new();
    for clipped in shapes {
        add_texts(&clipped.shape, clipped.clip_rect, zoom, &mut texts);
    }
    texts
}

fn add_texts<'a>(shape: &'a Shape, clip: Rect, zoom: f32, texts: &mut Vec<ShownText<'a>>) {
    match shape {
        Shape::Vec(parts) => {
            for part in parts {
                add_texts(part, clip, zoom, texts);
            }
        }
        Shape::Text(text) => {
            let visible = text.visual_bounding_rect().intersect(clip);
            if visible.is_positive() {
                texts.push(ShownText {
                    text: text.galley.text(),
                    x: visible.center().x * zoom,
                    y: visible.center().y * zoom,
                });
            }
        }
        _ => {}
    }
}
