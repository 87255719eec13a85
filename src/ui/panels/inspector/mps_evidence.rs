//! Cards that say which processes are MPS clients, and on what evidence.

use egui::Ui;

use crate::harmonize::{Process, Timeline};
use crate::model::LaneSettings;
use crate::ui::action::Action;
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{ProseStyle, card, explained_ui, strong, weak};

const MOST_CARDS: usize = 6;
const MOST_NAMES_ON_A_CARD: usize = 4;

/// The processes of which the same is said, for the same reasons.
struct EvidenceCard<'a> {
    membership: String,
    /// The reasons are compared as words, so that caps that round to the same figure share a card.
    reasons: Vec<String>,
    processes: Vec<&'a Process>,
}

pub fn mps_evidence_ui(
    ui: &mut Ui,
    timeline: &Timeline,
    lane_settings: &LaneSettings,
    actions: &mut Vec<Action>,
) {
    let cards = evidence_cards(timeline);
    if cards.is_empty() {
        return;
    }

    ui.label(strong("MPS evidence", text_size::SECTION));

    let theme = theme(ui.ctx());
    for evidence in cards.iter().take(MOST_CARDS) {
        let edge = match evidence.processes[..] {
            [only] => theme.process(lane_settings, only.key),
            _ => theme.weak,
        };
        card(ui, edge, |ui| evidence_ui(ui, evidence, actions));
    }

    if cards.len() > MOST_CARDS {
        ui.label(weak("Point at any other process to see its evidence."));
    }
    ui.add_space(14.0);
}

fn evidence_cards(timeline: &Timeline) -> Vec<EvidenceCard<'_>> {
    let mut cards = Vec::new();
    for gpu in &timeline.gpus {
        for process in &gpu.processes {
            if let Some(membership) = process.membership.text(&gpu.info)
                && !timeline.has_left_live_view(process)
            {
                add_to_its_card(&mut cards, process, membership);
            }
        }
    }
    cards
}

fn add_to_its_card<'a>(
    cards: &mut Vec<EvidenceCard<'a>>,
    process: &'a Process,
    membership: String,
) {
    let typed_reasons = process.membership.reasons();
    let reasons: Vec<String> = typed_reasons.iter().map(ToString::to_string).collect();

    for evidence in cards.iter_mut() {
        if evidence.membership == membership && evidence.reasons == reasons {
            evidence.processes.push(process);
            return;
        }
    }

    cards.push(EvidenceCard {
        membership,
        reasons,
        processes: vec![process],
    });
}

fn evidence_ui(ui: &mut Ui, evidence: &EvidenceCard, actions: &mut Vec<Action>) {
    ui.label(strong(&names_text(&evidence.processes), text_size::BODY));

    let style = ProseStyle::plain(ui, text_size::NOTE);
    explained_ui(ui, &evidence.membership, style, actions);
    let style = ProseStyle::weak(ui, text_size::NOTE);
    explained_ui(ui, &evidence.reasons.join(" "), style, actions);
}

fn names_text(processes: &[&Process]) -> String {
    let named = processes.iter().take(MOST_NAMES_ON_A_CARD);
    let names: Vec<&str> = named.map(|process| process.title.as_str()).collect();

    let mut text = names.join(", ");
    if processes.len() > names.len() {
        text += &format!(" and {} more", processes.len() - names.len());
    }
    text
}
