//! The findings for the selected range or the whole trace, each on a card. Like ones share a card.

use egui::{Id, Label, Ui};

use crate::analysis::facts::FindingFacts;
use crate::analysis::{Finding, FindingGroup, LIVE_FINDINGS_LENGTH, grouped};
use crate::harmonize::Timeline;
use crate::model::{LaneKey, LaneSettings, ProcessKey, SECOND, Span};
use crate::scene::{Color, Theme, demand_lane_key};
use crate::text::{count, from_to};
use crate::ui::action::{Action, Move};
use crate::ui::offscreen::if_in_sight;
use crate::ui::state::{Computed, RangeFigures};
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{ProseStyle, card, explained_ui, plain, strong, with_code};

fn heading(timeline: &Timeline, selected: Option<Span>) -> String {
    if let Some(range) = selected {
        let in_memory = timeline.within_memory(range);
        if in_memory == range {
            return "Findings in the selection".to_owned();
        }
        return format!("Findings of {}", from_to(in_memory));
    }

    if timeline.live_edge().is_some() {
        let is_short = timeline.bounds.duration() < LIVE_FINDINGS_LENGTH;
        if timeline.is_partial() && is_short {
            return "Findings of the latest part".to_owned();
        }
        return format!("Findings of the last {} s", LIVE_FINDINGS_LENGTH / SECOND);
    }

    match timeline.part_in_detail() {
        Some(part) => format!("Findings of {}", from_to(part)),
        None => "Findings".to_owned(),
    }
}

pub fn findings_ui(
    ui: &mut Ui,
    figures: &Computed<RangeFigures>,
    lane_settings: &LaneSettings,
    actions: &mut Vec<Action>,
) {
    let timeline = &figures.analysis.timeline;
    let findings = &figures.value.findings;

    let heading = heading(timeline, figures.value.range);
    ui.label(strong(&heading, text_size::SECTION));
    if findings.is_empty() {
        detail_ui(ui, "None of the rules for findings applies here.", actions);
    }

    let theme = theme(ui.ctx());
    for (position, group) in grouped(findings).iter().enumerate() {
        let edge = |finding| edge_color(theme, lane_settings, timeline, finding);

        if_in_sight(ui, (group.first.kind(), position), |ui| {
            if group.others.is_empty() {
                card(ui, edge(group.first), |ui| {
                    finding_ui(ui, timeline, group.first, actions);
                });
            } else {
                card(ui, theme.warning, |ui| {
                    group_ui(ui, timeline, group, actions);
                });
            }
        });
    }
    ui.add_space(14.0);
}

fn finding_ui(ui: &mut Ui, timeline: &Timeline, finding: &Finding, actions: &mut Vec<Action>) {
    ui.label(strong(&finding.title(), text_size::BODY));
    detail_ui(ui, &finding.detail(), actions);
    next_step_ui(ui, &finding.next_step());
    show_link_ui(ui, timeline, finding, actions);
}

fn group_ui(ui: &mut Ui, timeline: &Timeline, group: &FindingGroup, actions: &mut Vec<Action>) {
    let next_step = group.first.next_step();

    ui.label(strong(&group.title(timeline), text_size::BODY));
    detail_ui(ui, &group.detail(), actions);
    next_step_ui(ui, &next_step);
    show_link_ui(ui, timeline, group.first, actions);

    let is_unfolded = fold_link_ui(ui, group);
    if !is_unfolded {
        return;
    }

    for (position, finding) in group.others.iter().enumerate() {
        if_in_sight(ui, position, |ui| {
            ui.separator();
            ui.label(strong(&finding.title(), text_size::NOTE));
            detail_ui(ui, &finding.detail(), actions);
            if finding.next_step() != next_step {
                next_step_ui(ui, &finding.next_step());
            }
            show_link_ui(ui, timeline, finding, actions);
        });
    }
}

/// Says whether the group's other findings are to be shown. That outlasts a change of the group's
/// place among the cards, as happens in a live view.
fn fold_link_ui(ui: &mut Ui, group: &FindingGroup) -> bool {
    let id = Id::unique(("unfolded findings", group.first.group_key()));
    let is_unfolded = ui.data(|data| data.get_temp(id)).unwrap_or(false);

    let verb = if is_unfolded { "Hide" } else { "Show" };
    let text = format!("{verb} the other {}", count(group.others.len()));
    let link = ui
        .link(plain(&text).size(text_size::NOTE))
        .accessible_name(format!("{text}: {}", group.first.kind()));
    if link.clicked() {
        ui.data_mut(|data| data.insert_temp(id, !is_unfolded));
    }
    is_unfolded
}

fn detail_ui(ui: &mut Ui, detail: &str, actions: &mut Vec<Action>) {
    let style = ProseStyle::weak(ui, text_size::NOTE);
    explained_ui(ui, detail, style, actions);
}

fn show_link_ui(ui: &mut Ui, timeline: &Timeline, finding: &Finding, actions: &mut Vec<Action>) {
    let link = ui
        .link(plain("Show on timeline").size(text_size::NOTE))
        .accessible_name(format!("Show on timeline: {}", finding.kind()));
    if link.clicked() {
        let lane = lane_of(timeline, finding);
        actions.push(Action::Move(Move::Show(finding.span, lane)));
    }
}

fn next_step_ui(ui: &mut Ui, next_step: &str) {
    let text = with_code(ui, next_step, text_size::NOTE);
    ui.add(Label::new(text).selectable(true));

    if let Some(command) = command_in(next_step) {
        let link = ui.link(plain("Copy the command").size(text_size::NOTE));
        if link.clicked() {
            ui.ctx().copy_text(command.to_owned());
        }
    }
}

/// The first code between backticks that is a command, and not a flag or the name of a variable.
fn command_in(text: &str) -> Option<&str> {
    let mut codes = text.split('`').skip(1).step_by(2);
    codes.find(|code| code.contains(' ') && !code.starts_with('-'))
}

fn edge_color(
    theme: &Theme,
    lane_settings: &LaneSettings,
    timeline: &Timeline,
    finding: &Finding,
) -> Color {
    match finding.facts {
        FindingFacts::MpsFault(_) => theme.error,
        FindingFacts::MpsLogsHealthy(_) => theme.together,
        _ => match process_of(timeline, finding) {
            Some(process) => theme.process(lane_settings, process),
            None => theme.warning,
        },
    }
}

/// The lane of the finding's process, or else of its GPU.
fn lane_of(timeline: &Timeline, finding: &Finding) -> LaneKey {
    let gpu = finding.gpu.and_then(|gpu| timeline.gpus[gpu].key());

    let is_about_demand = matches!(finding.facts, FindingFacts::HeldByCap(_));

    match process_of(timeline, finding) {
        Some(process) if is_about_demand => demand_lane_key(gpu, Some(process)),
        Some(process) => LaneKey::Process(gpu, process),
        None => LaneKey::Gpu(gpu),
    }
}

fn process_of(timeline: &Timeline, finding: &Finding) -> Option<ProcessKey> {
    let gpu = &timeline.gpus[finding.gpu?];
    Some(gpu.processes[finding.process?].key)
}
