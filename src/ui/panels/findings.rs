//! The findings for the whole trace or the range, as cards.

use egui::{Label, Ui};

use crate::analysis::Finding;
use crate::harmonize::Timeline;
use crate::model::LaneKey;
use crate::model::LaneSettings;
use crate::ui::action::{Action, Move};
use crate::ui::offscreen::if_in_sight;
use crate::ui::state::Derived;
use crate::ui::style::theme;
use crate::ui::widgets::{card, plain, strong, weak, with_code};

pub fn findings_ui(
    ui: &mut Ui,
    derived: &Derived,
    lane_settings: &LaneSettings,
    actions: &mut Vec<Action>,
) {
    let Some(computed) = derived
        .figures()
        .filter(|computed| !computed.value.findings.is_empty())
    else {
        return;
    };
    ui.label(strong(
        if computed.value.range.is_some() {
            "Findings in the selection"
        } else {
            "Findings"
        },
        15.0,
    ));
    for (index, finding) in computed.value.findings.iter().enumerate() {
        if_in_sight(ui, index, |ui| {
            finding_ui(
                ui,
                lane_settings,
                &computed.analysis.timeline,
                finding,
                actions,
            )
        });
    }
    ui.add_space(14.0);
}

fn finding_ui(
    ui: &mut Ui,
    lane_settings: &LaneSettings,
    timeline: &Timeline,
    finding: &Finding,
    actions: &mut Vec<Action>,
) {
    let theme = theme(ui.ctx());
    let gpu = finding.gpu.map(|gpu| &timeline.gpus[gpu]);
    let process = gpu
        .zip(finding.process)
        .map(|(gpu, process)| gpu.processes[process].key);
    let edge = match finding.kind() {
        "mps-fault" => theme.error,
        "mps-logs-healthy" => theme.together,
        _ => process.map_or(theme.warning, |process| {
            theme.process(lane_settings, process)
        }),
    };
    card(ui, edge, |ui| {
        ui.label(strong(&finding.title(), 13.0));
        ui.label(weak(&finding.detail().replace(" %", "\u{a0}%")).size(12.0));
        let next_step = finding.next_step();
        ui.add(Label::new(with_code(ui, &next_step, 12.0)).selectable(true));
        if let Some(command) = next_step
            .split('`')
            .nth(1)
            .filter(|code| code.contains(' '))
            && ui.link(plain("Copy the command").size(12.0)).clicked()
        {
            ui.ctx().copy_text(command.into());
        }
        let gpu = gpu.and_then(|gpu| gpu.key());
        let show = Move::Show(
            finding.span,
            process.map_or(LaneKey::Gpu(gpu), |process| LaneKey::Process(gpu, process)),
        );
        let link = ui
            .link(plain("Show on timeline").size(12.0))
            .accessible_name(format!("Show on timeline: {}", finding.kind()));
        actions.extend(link.clicked().then_some(Action::Move(show)));
    });
}
