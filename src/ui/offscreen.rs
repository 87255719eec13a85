//! Spares the layout of what is scrolled out of sight, so that a panel's cost does not grow with
//! the trace. A blank of the same height takes its place, which keeps the scroll bar true.

use std::fmt::Debug;
use std::hash::Hash;

use egui::{Key, Rangef, Ui, UiBuilder, accesskit_root_id, vec2};

/// Leaves a blank for contents of this height if they would not be seen, and says if it did.
pub fn skipped(ui: &mut Ui, height: f32) -> bool {
    let top = ui.cursor().top();
    let needed = Rangef::new(top, top + height);
    let is_in_sight = ui.clip_rect().y_range().intersects(needed);
    if is_in_sight || may_reach_unseen_widgets(ui) {
        return false;
    }

    ui.allocate_space(vec2(0.0, height));
    true
}

/// Lays out contents of unknown height. Out of sight, they take the height that they last had.
///
/// `name` tells the contents from others in the same `ui`.
pub fn if_in_sight(ui: &mut Ui, name: impl Hash + Debug, contents: impl FnOnce(&mut Ui)) {
    let id = ui.scope_id().with(("in sight", name));

    if let Some(last_height) = ui.data(|data| data.get_temp::<f32>(id))
        && last_height > 0.0
        && skipped(ui, last_height)
    {
        return;
    }

    let shown = ui.scope_builder(UiBuilder::new().scope_id(id), contents);
    let height = shown.response.rect.height();
    ui.data_mut(|data| data.insert_temp(id, height));
}

/// A screen reader and the keyboard reach what the eye does not.
fn may_reach_unseen_widgets(ui: &Ui) -> bool {
    let is_read_aloud = ui.ctx().has_accesskit_node(accesskit_root_id());
    let is_tabbing = ui.input(|input| input.key_down(Key::Tab) || input.key_pressed(Key::Tab));
    let has_focus = ui.memory(|memory| memory.focused().is_some());
    let is_typing = ui.ctx().text_edit_focused();

    is_read_aloud || is_tabbing || (has_focus && !is_typing)
}

#[cfg(test)]
mod tests {
    use egui::{Context, RawInput, ScrollArea};

    use super::*;

    struct ScrolledFrame {
        laid_out_count: usize,
        content_height: f32,
    }

    /// Shows 100 parts in an area with room for three.
    fn run_frame(ctx: &Context) -> ScrolledFrame {
        let mut laid_out_count = 0;
        let mut content_height = 0.0;

        let mut parts_ui = |ui: &mut Ui| {
            for part in 0..100 {
                if_in_sight(ui, part, |ui| {
                    laid_out_count += 1;
                    ui.set_height(50.0);
                });
            }
        };
        let mut output = ctx.run_ui(RawInput::default(), |ui| {
            let area = ScrollArea::vertical().max_height(140.0);
            content_height = area.show(ui, &mut parts_ui).content_size.y;
        });
        // egui insists that textures are either uploaded or knowingly dropped.
        output.textures_delta.clear();

        ScrolledFrame {
            laid_out_count,
            content_height,
        }
    }

    #[test]
    fn only_parts_in_sight_are_laid_out_and_the_height_stays() {
        let ctx = Context::default();

        let first = run_frame(&ctx);
        let second = run_frame(&ctx);

        assert_eq!(first.laid_out_count, 100);
        assert_eq!(second.laid_out_count, 3);
        assert_eq!(second.content_height, first.content_height);
    }
}
