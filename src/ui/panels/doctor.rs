//! What `gpulanes doctor` prints, and why a recording did not start.

use egui::{Label, ScrollArea, Ui};

use crate::record::Health;
use crate::ui::action::{Action, Overlay};
use crate::ui::state::Doctor;
use crate::ui::style::theme;
use crate::ui::widgets::{plain, right_aligned, strong, tinted, weak, weak_with_code};

pub fn doctor_ui(ui: &mut Ui, doctor: &Doctor) -> Option<Vec<Action>> {
    let (screen, theme) = (ui.ctx().content_rect().size(), theme(ui.ctx()));
    ui.set_width(720.0_f32.min(screen.x - 60.0));
    ui.label(strong(
        if doctor.start_failure().is_some() {
            "Recording cannot start"
        } else {
            "What this machine can record"
        },
        17.0,
    ));
    let checks = doctor.checks();
    // A failed check says the same with more detail.
    if let Some(failure) = doctor
        .start_failure()
        .filter(|_| checks.iter().all(|check| check.health != Health::Broken))
    {
        ui.colored_label(ui.visuals().error_fg_color, plain(&format!("{failure}.")));
    }
    ui.add_space(6.0);
    let height = screen.y - 200.0;
    ScrollArea::vertical()
        .max_height(height)
        .min_scrolled_height(height)
        .show(ui, |ui| {
            for check in checks {
                let tint = match check.health {
                    Health::Fine => theme.together,
                    Health::Limited => theme.warning,
                    Health::Broken => theme.error,
                };
                ui.horizontal_top(|ui| {
                    for (text, width) in [
                        (tinted(ui, check.health.label(), tint), 56.0),
                        (strong(check.subject, 13.0), 90.0),
                    ] {
                        ui.vertical(|ui| (ui.set_width(width), ui.label(text)));
                    }
                    ui.vertical(|ui| {
                        ui.spacing_mut().item_spacing.y = 1.0;
                        ui.add(Label::new(plain(&check.finding)).selectable(true));
                        if !check.remedy.is_empty() {
                            ui.add(Label::new(weak_with_code(ui, &check.remedy)).selectable(true));
                        }
                    });
                });
                ui.add_space(3.0);
            }
            if checks.is_empty() {
                ui.label(weak("Checking…"));
            }
        });
    let buttons_ui = |ui: &mut Ui| {
        let closes = ui.button("Close").clicked().then(Vec::new);
        closes.or(ui
            .button("Record a server instead…")
            .clicked()
            .then(|| vec![Action::Show(Some(Overlay::RecordSetup))]))
    };
    ui.horizontal(|ui| right_aligned(ui, buttons_ui)).inner
}
