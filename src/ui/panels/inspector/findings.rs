//! The findings for the selected range or the whole trace, each on a card.

use egui::{Label, Ui};

use crate::analysis::facts::FindingFacts;
use crate::analysis::{Finding, LIVE_FINDINGS_LENGTH};
use crate::harmonize::Timeline;
use crate::model::{LaneKey, LaneSettings, ProcessKey, SECOND, Span};
use crate::scene::{Color, Theme};
use crate::text::from_to;
use crate::ui::action::{Action, Move};
use crate::ui::offscreen::if_in_sight;
use crate::ui::state::{Computed, RangeFigures};
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{card, plain, strong, weak, with_code};

/// More findings of one kind than this, as the ranks of a job give, fold behind the first.
const MOST_OF_A_KIND: usize = 3;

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
    if findings.is_empty() {
        return;
    }

    let heading = heading(timeline, figures.value.range);
    ui.label(strong(&heading, text_size::SECTION));

    let theme = theme(ui.ctx());
    let mut card_ui = |ui: &mut Ui, position: usize, finding: &Finding| {
        if_in_sight(ui, (finding.kind(), position), |ui| {
            let edge = edge_color(theme, lane_settings, timeline, finding);
            card(ui, edge, |ui| finding_ui(ui, timeline, finding, actions));
        });
    };

    for alike in findings.chunk_by(|one, other| one.kind() == other.kind()) {
        let first = &alike[0];
        card_ui(ui, 0, first);

        if alike.len() > MOST_OF_A_KIND {
            let is_unfolded = fold_link_ui(ui, first.kind(), alike.len() - 1);
            if !is_unfolded {
                continue;
            }
        }

        for (position, finding) in alike.iter().enumerate().skip(1) {
            card_ui(ui, position, finding);
        }
    }
    ui.add_space(14.0);
}

/// Says whether the other findings of that kind are to be shown.
fn fold_link_ui(ui: &mut Ui, kind: &str, other_count: usize) -> bool {
    let id = ui.scope_id().with(("unfolded", kind));
    let is_unfolded = ui.data(|data| data.get_temp(id)).unwrap_or(false);

    let verb = if is_unfolded { "Hide" } else { "Show" };
    let text = format!("{verb} {other_count} more like this");
    let link = ui
        .link(plain(&text).size(text_size::NOTE))
        .accessible_name(format!("{text}: {kind}"));
    if link.clicked() {
        ui.data_mut(|data| data.insert_temp(id, !is_unfolded));
    }
    is_unfolded
}

fn finding_ui(ui: &mut Ui, timeline: &Timeline, finding: &Finding, actions: &mut Vec<Action>) {
    // A number stays on one line with its percent sign.
    let detail = finding.detail().replace(" %", "\u{a0}%");

    ui.label(strong(&finding.title(), text_size::BODY));
    ui.label(weak(&detail).size(text_size::NOTE));
    next_step_ui(ui, &finding.next_step());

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

/// The first code between backticks, unless it is a single word, such as the name of a variable.
fn command_in(text: &str) -> Option<&str> {
    let code = text.split('`').nth(1);
    code.filter(|code| code.contains(' '))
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

    match process_of(timeline, finding) {
        Some(process) => LaneKey::Process(gpu, process),
        None => LaneKey::Gpu(gpu),
    }
}

fn process_of(timeline: &Timeline, finding: &Finding) -> Option<ProcessKey> {
    let gpu = &timeline.gpus[finding.gpu?];
    Some(gpu.processes[finding.process?].key)
}
