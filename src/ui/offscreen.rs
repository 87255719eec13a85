//! Spares the layout of what is scrolled out of sight, so that a panel's cost does not grow with the trace.

use egui::{Key, Rangef, Ui, UiBuilder, accesskit_root_id, vec2};

/// A screen reader and the keyboard reach what the eye does not.
fn may_skip(ui: &Ui) -> bool {
    let is_read_aloud = ui.ctx().has_accesskit_node(accesskit_root_id());
    let is_tabbing = ui.input(|input| input.key_down(Key::Tab) || input.key_pressed(Key::Tab));
    let has_focus = ui.memory(|memory| memory.focused().is_some()) && !ui.ctx().text_edit_focused();
    !(is_read_aloud || is_tabbing || has_focus)
}

/// Leaves a blank of this height if it would not be seen, and says so.
pub fn skipped(ui: &mut Ui, height: f32) -> bool {
    let top = ui.cursor().top();
    let is_skipped = !ui
        .clip_rect()
        .y_range()
        .intersects(Rangef::new(top, top + height))
        && may_skip(ui);
    if is_skipped {
        ui.allocate_space(vec2(0.0, height));
    }
    is_skipped
}

/// Out of sight, the contents only take the height that they last had.
pub fn if_in_sight(
    ui: &mut Ui,
    name: impl std::hash::Hash + std::fmt::Debug,
    contents: impl FnOnce(&mut Ui),
) {
    let id = ui.scope_id().with(("in sight", name));
    let height = ui
        .data(|data| data.get_temp::<f32>(id))
        .filter(|&height| height > 0.0);
    if !height.is_some_and(|height| skipped(ui, height)) {
        let height = ui
            .scope_builder(UiBuilder::new().scope_id(id), contents)
            .response
            .rect
            .height();
        ui.data_mut(|data| data.insert_temp(id, height));
    }
}

#[cfg(test)]
mod tests {
    use egui::{Context, RawInput, ScrollArea};

    #[test]
    fn only_parts_in_sight_are_laid_out_and_the_height_stays() {
        let ctx = Context::default();
        let frame = || {
            let (mut drawn, mut height) = (0, 0.0);
            let mut output = ctx.run_ui(RawInput::default(), |ui| {
                let parts = |ui: &mut super::Ui| {
                    for part in 0..100 {
                        super::if_in_sight(ui, part, |ui| {
                            drawn += 1;
                            ui.set_height(50.0);
                        });
                    }
                };
                height = ScrollArea::vertical()
                    .max_height(140.0)
                    .show(ui, parts)
                    .content_size
                    .y;
            });
            output.textures_delta.clear();
            (drawn, height)
        };
        let (first, second) = (frame(), frame());
        assert_eq!((first.0, second), (100, (3, first.1)));
    }
}
