//! The veil that lies over the window while files are dragged across it.

use egui::{Align2, Context, Id, LayerId, Order};

use crate::ui::style::{bold, color, theme};

const VEIL_OPACITY: f32 = 0.85;
const TEXT_SIZE: f32 = 22.0;

pub fn paint_drop_hint(ctx: &Context) {
    if ctx.input(|input| input.raw.hovered_files.is_empty()) {
        return;
    }

    let layer = LayerId::new(Order::Foreground, Id::unique("dialog").with("drop"));
    let painter = ctx.layer_painter(layer);
    let theme = theme(ctx);
    let window = ctx.content_rect();

    painter.rect_filled(window, 0.0, color(theme.canvas.faded(VEIL_OPACITY)));
    painter.text(
        window.center(),
        Align2::CENTER_CENTER,
        "Drop to add to the timeline",
        bold(TEXT_SIZE),
        color(theme.text),
    );
}
