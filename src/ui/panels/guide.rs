//! With nothing selected: the evidence about MPS, and how to read the lanes.

use egui::{Sense, Ui, vec2};

use crate::analysis::Analysis;
use crate::harmonize::Process;
use crate::model::LaneSettings;
use crate::scene::{self, Color, DrawList, Stroke, Theme};
use crate::ui::paint::{from_egui, paint};
use crate::ui::style::theme;
use crate::ui::widgets::{card, plain, strong, weak};

const MOST_CARDS: usize = 6;

pub fn guide_ui(ui: &mut Ui, lane_settings: &LaneSettings, analysis: &Analysis) {
    let theme = theme(ui.ctx());
    // Processes with the same story share a card.
    let mut cards: Vec<(String, Vec<&Process>)> = Vec::new();
    for (gpu, process) in analysis
        .timeline
        .gpus
        .iter()
        .flat_map(|gpu| gpu.processes.iter().map(move |process| (gpu, process)))
    {
        let Some(text) = process.membership.text(&gpu.info) else {
            continue;
        };
        match cards.iter_mut().find(|(known, members)| {
            *known == text && members[0].membership.reasons() == process.membership.reasons()
        }) {
            Some((_, members)) => members.push(process),
            None => cards.push((text, vec![process])),
        }
    }
    if !cards.is_empty() {
        ui.label(strong("MPS evidence", 15.0));
        for (text, members) in cards.iter().take(MOST_CARDS) {
            let edge = if let [only] = members[..] {
                theme.process(lane_settings, only.key)
            } else {
                theme.weak
            };
            card_ui(ui, edge, text, members);
        }
        if cards.len() > MOST_CARDS {
            ui.label(weak("Point at any other process to see its evidence."));
        }
        ui.add_space(14.0);
    }
    ui.label(strong("Reading the timeline", 15.0));
    ui.label(weak(
        "Click a bar to inspect it. Drag across the lanes for the figures of a range.",
    ));
    ui.add_space(2.0);
    for (draw, meaning) in LEGEND {
        ui.horizontal_top(|ui| {
            let (rect, _) = ui.allocate_exact_size(vec2(34.0, 18.0), Sense::hover());
            let mut list = DrawList::default();
            draw(&mut list, from_egui(rect).inset(1.0, 2.0), theme);
            paint(ui.painter(), list);
            ui.vertical(|ui| ui.label(weak(meaning).size(12.0)));
        });
    }
}

type Swatch = fn(&mut DrawList, scene::Rect, &Theme);

const LEGEND: [(Swatch, &str); 7] = [
    (
        |list, rect, theme| list.fill(rect, theme.together),
        "Several processes ran together, as MPS clients can.",
    ),
    (
        |list, rect, theme| list.fill(rect, theme.contended),
        "Several had kernels in flight, but may have taken turns.",
    ),
    (
        |list, rect, theme| list.fill(rect.inset(0.0, 4.0), theme.accent),
        "One process alone, or an untraced one's turn, in its colour.",
    ),
    (
        |list, rect, theme| {
            for (column, share) in [0.2, 0.3, 0.9, 1.0, 0.6, 0.25, 0.15, 0.5]
                .into_iter()
                .enumerate()
            {
                list.fill(
                    scene::Rect::sized(
                        rect.left + 4.0 * column as f32,
                        rect.y_at(share),
                        4.0,
                        share * rect.height(),
                    ),
                    theme.accent,
                );
            }
        },
        "Events too narrow to draw. Height is the share of time that they fill.",
    ),
    (
        |list, rect, theme| list.outline(rect, 0.0, Stroke::dashed(1.0, theme.accent)),
        "A ceiling, which reserves nothing.",
    ),
    (
        |list, rect, theme| list.outline(rect, 0.0, Stroke::solid(1.5, theme.accent)),
        "An exclusive partition.",
    ),
    (
        |list, rect, theme| list.hatch(rect, theme.weak),
        "Lost or not known, which is not the same as idle. In a kernel: switched out. Above a cap: held back.",
    ),
];

fn card_ui(ui: &mut Ui, edge: Color, text: &str, members: &[&Process]) {
    let names: Vec<_> = members
        .iter()
        .take(4)
        .map(|process| process.title.as_str())
        .collect();
    let more = if members.len() > names.len() {
        format!(" and {} more", members.len() - names.len())
    } else {
        String::new()
    };
    card(ui, edge, |ui| {
        ui.label(strong(&format!("{}{more}", names.join(", ")), 13.0));
        ui.label(plain(text).size(12.0));
        let reasons = members[0].membership.reasons();
        let reasons: Vec<_> = reasons.iter().map(ToString::to_string).collect();
        ui.label(weak(&reasons.join(" ")).size(12.0));
    });
}
