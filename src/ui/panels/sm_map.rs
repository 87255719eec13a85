//! Which process's blocks are on which SM. No profiler records that, so it exists for simulations only.

use egui::{Button, Label, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2};

use super::pace::{MOST_LISTED, ScenarioColors};
use crate::model::Ns;
use crate::simulate::SmUse;
use crate::text::{counted, duration};
use crate::ui::action::{Action, TeachAction};
use crate::ui::state::{ShownSimulation, Simulated};
use crate::ui::style::{color, theme};
use crate::ui::widgets::{plain, right_aligned, strong, tinted, weak};

const EXPLANATION: &str = "Each square is an SM, filled as far as blocks take its scarcest resource. It follows the pointer over the lanes; click there to hold an instant.";

pub fn sm_map_ui(
    ui: &mut Ui,
    colors: ScenarioColors,
    shown: ShownSimulation,
    time: Ns,
    is_playing: bool,
    actions: &mut Vec<Action>,
) {
    let ShownSimulation { simulated, offset } = shown;
    let sms = simulated.simulation.sms_at(time.saturating_sub(offset));
    ui.horizontal(|ui| {
        ui.label(strong("SM map", 15.0)).on_hover_text(EXPLANATION);
        right_aligned(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let buttons = [
                (
                    "→",
                    "Step the SM map forward",
                    TeachAction::StepMap { is_next: true },
                ),
                (
                    if is_playing { "Pause" } else { "Play" },
                    "Play or pause the SM map",
                    TeachAction::TogglePlaying,
                ),
                (
                    "←",
                    "Step the SM map back",
                    TeachAction::StepMap { is_next: false },
                ),
            ];
            for (text, name, action) in buttons {
                let button =
                    Button::new(text).min_size(vec2(if text.len() > 3 { 56.0 } else { 0.0 }, 0.0));
                actions.extend(
                    ui.add(button)
                        .on_hover_text(name)
                        .accessible_name(name)
                        .clicked()
                        .then_some(Action::Teach(action)),
                );
            }
        });
    });
    grid_ui(ui, colors, simulated, &sms);
    ui.spacing_mut().item_spacing.y = 2.0;
    let idle = sms.iter().filter(|sm| sm.users.is_empty()).count();
    ui.add(
        Label::new(
            weak(&format!(
                "Simulated, {}: {idle} of {} idle",
                duration(time),
                counted(sms.len(), "SM")
            ))
            .size(12.0),
        )
        .truncate(),
    );
    let mut listed: Vec<_> = simulated.scenario.processes.iter().enumerate().collect();
    let users = |index: usize| {
        sms.iter()
            .flat_map(|sm| &sm.users)
            .filter(move |user| user.0 == index)
    };
    if listed.len() > MOST_LISTED {
        listed.sort_by_key(|&(index, _)| std::cmp::Reverse(users(index).count()));
    }
    for &(index, process) in listed.iter().take(MOST_LISTED) {
        let own = || users(index);
        let text = format!(
            "{}: {} on {}",
            process.name,
            counted(own().map(|user| user.1).sum::<u32>(), "block"),
            counted(own().count(), "SM")
        );
        ui.add(Label::new(tinted(ui, &text, colors.of(ui, index))).truncate());
    }
    if listed.len() > MOST_LISTED {
        ui.label(weak(&format!(
            "and {} more, on as many SMs or fewer",
            listed.len() - MOST_LISTED
        )));
    }
    ui.add_space(10.0);
}

fn grid_ui(ui: &mut Ui, colors: ScenarioColors, simulated: &Simulated, sms: &[SmUse]) {
    let columns = if sms.len() <= 16 {
        sms.len().max(8)
    } else if sms.len().is_multiple_of(18) {
        18
    } else {
        16
    };
    let (theme, pitch) = (
        theme(ui.ctx()),
        (ui.available_width() / columns as f32).floor(),
    );
    let (area, response) = ui.allocate_exact_size(
        pitch * vec2(columns as f32, sms.len().div_ceil(columns) as f32),
        Sense::hover(),
    );
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Grid of SMs"));
    let cell = |sm: usize| {
        Rect::from_min_size(
            area.min + pitch * vec2((sm % columns) as f32, (sm / columns) as f32),
            vec2(pitch, pitch),
        )
    };
    for (index, sm) in sms.iter().enumerate() {
        let square = cell(index).shrink(1.0);
        // One small block is hard to see by its fill alone.
        let ground = sm.users.first().map_or(theme.idle, |user| {
            theme.idle.mixed(colors.of(ui, user.0), 0.35)
        });
        ui.painter().rect_filled(square, 2.0, color(ground));
        let mut bottom = square.bottom();
        for &(process, _, share) in &sm.users {
            let top = (bottom - (share * square.height()).max(3.0)).max(square.top());
            ui.painter().rect_filled(
                square.with_min_y(top).with_max_y(bottom),
                1.0,
                color(colors.of(ui, process)),
            );
            bottom = top;
        }
        if let Some(owner) = sm.owner {
            ui.painter().rect_stroke(
                square,
                2.0,
                (1.0, color(colors.of(ui, owner))),
                StrokeKind::Inside,
            );
        }
    }
    if let Some(index) = response
        .hover_pos()
        .and_then(|pointer| (0..sms.len()).find(|&sm| cell(sm).contains(pointer)))
    {
        let name = |process: usize| &simulated.scenario.processes[process].name;
        response.on_hover_ui_at_pointer(|ui| {
            ui.label(strong(
                &format!(
                    "SM {index}{}",
                    sms[index]
                        .owner
                        .map_or(String::new(), |owner| format!(", only for {}", name(owner)))
                ),
                13.0,
            ));
            for &(process, blocks, share) in &sms[index].users {
                ui.label(plain(&format!(
                    "{}: {}, {:.0} % of it",
                    name(process),
                    counted(blocks, "block"),
                    100.0 * share
                )));
            }
            ui.label(weak(EXPLANATION).small());
        });
    }
}
