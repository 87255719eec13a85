//! Strips under the top bar: loading, files that failed, and questions that only the user can answer.

use std::time::Duration;

use egui::{Align, Frame, Label, Layout, Margin, Panel, ProgressBar, ScrollArea, Ui};

use crate::harmonize::{Gpu, Method, Timeline, could_be_same};
use crate::model::{Evidence, Zone};
use crate::scene::Color;
use crate::text::{counted, duration, utc_offset};
use crate::ui::action::{Action, Declaration, FileAction, Move, Notice};
use crate::ui::state::{Document, Loader, Notices};
use crate::ui::style::{color, theme};
use crate::ui::tab::Tab;
use crate::ui::widgets::{plain, right_aligned};

const MOST_CHOICES: usize = 5;

/// A message with buttons.
type Question = (String, Vec<(String, Action)>);

/// What the notices read.
#[derive(Clone, Copy)]
pub struct NoticeParts<'a> {
    pub notices: &'a Notices,
    pub document: &'a Document,
    pub loader: &'a Loader,
    /// Whether a save, an export or a copy is under way.
    pub is_writing: bool,
}

pub fn notices_ui(ui: &mut Ui, parts: NoticeParts, actions: &mut Vec<Action>) {
    let theme = theme(ui.ctx());
    if parts.loader.is_busy()
        || (parts.document.analysis().is_none() && parts.document.is_analysing())
    {
        strip(ui, "loading", theme.accent, |ui| {
            loading_ui(ui, parts.loader, actions)
        });
    }
    if parts.is_writing {
        strip(ui, "saving", theme.accent, |ui| drop(ui.label("Writing…")));
    }
    messages_ui(ui, Notice::Panics, parts.notices.panics(), actions);
    if let Some(outcome) = &parts.notices.outcome {
        dismissible_strip(
            ui,
            Notice::Outcome,
            if outcome.is_bad {
                theme.error
            } else {
                theme.accent
            },
            actions,
            |ui, _| {
                ui.vertical(|ui| {
                    ui.add_space(3.0);
                    ui.add(Label::new(plain(&outcome.text)).selectable(true));
                    outcome.output.lines().for_each(|line| {
                        drop(ui.add(Label::new(plain(line).monospace()).truncate()))
                    });
                });
            },
        );
    }
    messages_ui(ui, Notice::Problems, &parts.document.problems, actions);
    let Some(timeline) = parts.document.timeline() else {
        return;
    };
    let questions = [
        (Notice::Timezone, timezone(timeline)),
        (Notice::FarApart, far_apart(timeline)),
        (Notice::SameGpu, same_gpu(timeline)),
    ];
    for (notice, question) in questions
        .into_iter()
        .filter(|(notice, _)| !parts.notices.is_dismissed(*notice))
    {
        let Some((message, choices)) = question else {
            continue;
        };
        dismissible_strip(ui, notice, theme.warning, actions, |ui, actions| {
            ui.horizontal_wrapped(|ui| {
                ui.label(plain(&message));
                actions.extend(
                    choices
                        .into_iter()
                        .filter(|(name, _)| ui.button(plain(name)).clicked())
                        .map(|(_, action)| action),
                );
            });
        });
    }
}

fn messages_ui(ui: &mut Ui, notice: Notice, messages: &[String], actions: &mut Vec<Action>) {
    if messages.is_empty() {
        return;
    }

    let list_ui = |ui: &mut Ui| {
        ui.vertical(|ui| {
            for message in messages {
                ui.label(plain(message));
            }
        });
    };
    dismissible_strip(ui, notice, theme(ui.ctx()).error, actions, |ui, _| {
        if messages.len() > 3 {
            ScrollArea::vertical()
                .max_height(90.0)
                .min_scrolled_height(90.0)
                .show(ui, list_ui);
        } else {
            list_ui(ui);
        }
    });
}

pub(super) fn strip(ui: &mut Ui, name: &str, tint: Color, contents: impl FnOnce(&mut Ui)) {
    let frame = Frame::new()
        .fill(color(theme(ui.ctx()).panel.mixed(tint, 0.13)))
        .inner_margin(Margin::symmetric(14, 5));
    Panel::top(name)
        .frame(frame)
        .show(ui, |ui| ui.horizontal(contents));
}

fn dismissible_strip(
    ui: &mut Ui,
    notice: Notice,
    tint: Color,
    actions: &mut Vec<Action>,
    contents: impl FnOnce(&mut Ui, &mut Vec<Action>),
) {
    strip(ui, &format!("{notice:?}"), tint, |ui| {
        right_aligned(ui, |ui| {
            if ui.link("Dismiss").clicked() {
                actions.push(Action::Dismiss(notice));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                contents(ui, actions)
            });
        });
    });
}

fn loading_ui(ui: &mut Ui, loader: &Loader, actions: &mut Vec<Action>) {
    ui.ctx().request_repaint_after(Duration::from_millis(100));
    let fraction = loader
        .running()
        .map_or(1.0, |load| load.progress.fraction());
    ui.add(
        ProgressBar::new(fraction)
            .desired_width(220.0)
            .desired_height(8.0)
            .fill(color(theme(ui.ctx()).accent)),
    )
    .accessible_name("Loading");
    let Some(load) = loader.running() else {
        return drop(ui.label("Indexing…"));
    };
    if ui.button("Cancel").clicked() {
        actions.push(Action::File(FileAction::CancelLoading));
    }
    let what = match &load.request.paths[..] {
        [path] => path
            .file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy()
            .into_owned(),
        paths => counted(paths.len(), "path"),
    };
    ui.label(plain(&format!("Reading {what}… {:.0} %", 100.0 * fraction)));
}

fn timezone(timeline: &Timeline) -> Option<Question> {
    let assumed =
        timeline
            .sources
            .iter()
            .filter_map(|(&id, placed)| match &placed.alignment.method {
                Method::Zoned {
                    evidence: Evidence::None,
                    candidates,
                    ..
                } if placed.alignment.shift == 0 => Some((id, candidates)),
                _ => None,
            });
    let (sources, candidates): (Vec<_>, Vec<_>) = assumed.unzip();
    let subject = match sources[..] {
        [] => return None,
        [only] => format!("{} gives", timeline.source(only).file_name()),
        _ => format!("{} give", counted(sources.len(), "log")),
    };
    let fitting = candidates
        .into_iter()
        .find(|zones| (1..=MOST_CHOICES).contains(&zones.len()));
    let zones = match fitting {
        Some(offsets) => offsets
            .iter()
            .map(|&offset| (utc_offset(offset), Some(Zone::fixed(offset))))
            .collect(),
        None => {
            vec![
                ("UTC".to_owned(), Some(Zone::fixed(0))),
                ("This computer's".to_owned(), Zone::parse("local").ok()),
            ]
        }
    };
    let choices = zones.into_iter().map(|(name, zone)| {
        (
            name,
            Action::Declare(Declaration::Zone(sources.clone(), zone)),
        )
    });
    let choices = choices
        .chain([("Another…".to_owned(), Action::ShowTab(Tab::Sources))])
        .collect();
    Some((
        format!("{subject} no time zone, so UTC is assumed. Which is it?"),
        choices,
    ))
}

fn far_apart(timeline: &Timeline) -> Option<Question> {
    let widest = timeline
        .clusters
        .windows(2)
        .map(|pair| pair[1].span.start - pair[0].span.end)
        .max()?;
    let names: Vec<_> = timeline
        .clusters
        .iter()
        .map(|cluster| timeline.source(cluster.sources[0]).file_name())
        .collect();
    let jumps = timeline
        .clusters
        .iter()
        .zip(&names)
        .enumerate()
        .take(4 * MOST_CHOICES)
        .map(|(index, (cluster, name))| {
            let is_telling = names.len() <= MOST_CHOICES
                && names.iter().filter(|other| *other == name).count() == 1;
            (
                if is_telling {
                    format!("Go to {name}")
                } else {
                    format!("Part {}", index + 1)
                },
                Action::Move(Move::ToSource(cluster.sources[0], cluster.span)),
            )
        });
    let choices = [(
        "Align their starts".to_owned(),
        Action::Declare(Declaration::AlignStarts),
    )]
    .into_iter()
    .chain(jumps)
    .collect();
    Some((
        format!(
            "The sources lie {}{} apart.",
            if names.len() > 2 { "up to " } else { "" },
            duration(widest)
        ),
        choices,
    ))
}

/// Each process calls its GPU 0, so equal numbers in two traces of the same time are a question and not an answer.
fn same_gpu(timeline: &Timeline) -> Option<Question> {
    let work = |gpu: &Gpu| {
        crate::model::Span::hull_of(
            gpu.processes
                .iter()
                .filter_map(|process| process.gpu_bounds),
        )
    };
    let mut pairs = timeline
        .gpus
        .iter()
        .enumerate()
        .flat_map(|(index, a)| timeline.gpus.iter().skip(index + 1).map(move |b| (a, b)));
    let (a, b) = pairs.find(|(a, b)| {
        a.info.index == b.info.index
            && could_be_same(a, b)
            && work(a).zip(work(b)).is_some_and(|(a, b)| a.meets(b))
    })?;
    let choice = (
        "They are one GPU".to_owned(),
        Action::Declare(Declaration::SameGpu(a.key()?, b.key()?)),
    );
    Some((
        format!(
            "Nothing in the files says whether {} and {} are the same card.",
            a.title, b.title
        ),
        vec![choice],
    ))
}
