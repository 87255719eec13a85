//! The question before a recording or unsaved notes are closed.

use egui::Ui;

use crate::ui::action::{Action, FileAction};
use crate::ui::state::LiveRecording;
use crate::ui::widgets::{main_button, plain, right_aligned, strong};

/// `live` is the recording that the held action would close.
pub fn confirm_ui(
    ui: &mut Ui,
    held_action: Option<&Action>,
    live: Option<&LiveRecording>,
) -> Option<Vec<Action>> {
    let Some(pending) = held_action.cloned() else {
        return Some(Vec::new());
    };
    let proceed = Action::Proceed(Box::new(pending));
    ui.set_width(460.0_f32.min(ui.ctx().content_rect().width() - 60.0));
    let (title, text, main, other) = match live {
        Some(live) => {
            let command = if live.has_command {
                " The command runs on."
            } else {
                ""
            };
            let text = format!("It is kept in {}.{command}", live.path.display());
            (
                "Stop the recording?",
                text,
                ("Stop and keep it", proceed),
                None,
            )
        }
        None => {
            let text = "Notes are kept only in a .gpulanes file, which also holds the traces and the view.".into();
            (
                "Some notes are not saved",
                text,
                ("Save as…", Action::File(FileAction::ChooseSavePath)),
                Some(proceed),
            )
        }
    };
    ui.label(strong(title, 17.0));
    ui.label(plain(&text));
    ui.add_space(8.0);
    let buttons_ui = |ui: &mut Ui| {
        let main = ui
            .add(main_button(ui, main.0, 13.0))
            .clicked()
            .then(|| vec![main.1]);
        let other = other
            .filter(|_| ui.button("Discard the notes").clicked())
            .map(|action| vec![action]);
        main.or(other)
            .or(ui.button("Cancel").clicked().then(Vec::new))
    };
    ui.horizontal(|ui| right_aligned(ui, buttons_ui)).inner
}
