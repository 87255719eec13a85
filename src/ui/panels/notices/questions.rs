//! Questions that the files leave open and only the user can answer: which time zone a log is in,
//! why sources lie far apart, and whether two GPUs are the same card.

use egui::Ui;

use crate::harmonize::{Alignment, AlignmentMethod, Gpu, Timeline, could_be_same};
use crate::model::{Comparison, Evidence, Ns, SourceId, Span, Zone};
use crate::text::{counted, duration, utc_offset};
use crate::ui::action::{Action, Declaration, Move, Notice};
use crate::ui::panels::strip::dismissible_strip_ui;
use crate::ui::state::Notices;
use crate::ui::style::theme;
use crate::ui::tab::Tab;
use crate::ui::widgets::plain;

// How many buttons of each kind fit in a strip.
const MOST_ZONES: usize = 5;
const MOST_NAMED_CLUSTERS: usize = 5;
const MOST_NUMBERED_CLUSTERS: usize = 20;

struct Question {
    notice: Notice,
    text: String,
    answers: Vec<AnswerButton>,
}

struct AnswerButton {
    text: String,
    action: Action,
}

impl Question {
    fn new(notice: Notice, text: String) -> Self {
        Self {
            notice,
            text,
            answers: Vec::new(),
        }
    }

    fn add_answer(&mut self, text: &str, action: Action) {
        let text = text.to_owned();
        self.answers.push(AnswerButton { text, action });
    }
}

pub fn questions_ui(
    ui: &mut Ui,
    timeline: &Timeline,
    notices: &Notices,
    actions: &mut Vec<Action>,
) {
    let tint = theme(ui.ctx()).warning;

    for ask in [time_zone_question, far_apart_question, same_gpu_question] {
        if let Some(question) = ask(timeline)
            && !notices.is_dismissed(question.notice)
        {
            dismissible_strip_ui(ui, question.notice, tint, actions, |ui, actions| {
                ui.horizontal_wrapped(|ui| question_ui(ui, question, actions));
            });
        }
    }
}

fn question_ui(ui: &mut Ui, question: Question, actions: &mut Vec<Action>) {
    ui.label(plain(&question.text));

    for answer in question.answers {
        if ui.button(plain(&answer.text)).clicked() {
            actions.push(answer.action);
        }
    }
}

/// Asks for the zone of the logs whose times were taken as UTC for want of evidence.
fn time_zone_question(timeline: &Timeline) -> Option<Question> {
    let mut logs: Vec<SourceId> = Vec::new();
    let mut shortlist = None;

    for (&id, placed) in &timeline.sources {
        let Some(candidates) = candidate_zones(&placed.alignment) else {
            continue;
        };
        logs.push(id);
        if shortlist.is_none() && (1..=MOST_ZONES).contains(&candidates.len()) {
            shortlist = Some(candidates);
        }
    }

    let subject = match logs[..] {
        [] => return None,
        [only] => format!("{} gives", timeline.source(only).file_name()),
        _ => format!("{} give", counted(logs.len(), "log")),
    };
    let text = format!("{subject} no time zone, so UTC is assumed. Which is it?");
    let mut question = Question::new(Notice::Timezone, text);

    let declare = |zone| Action::Declare(Declaration::Zone(logs.clone(), zone));
    if let Some(offsets) = shortlist {
        for &offset in offsets {
            question.add_answer(&utc_offset(offset), declare(Some(Zone::fixed(offset))));
        }
    } else {
        question.add_answer("UTC", declare(Some(Zone::fixed(0))));
        question.add_answer("This computer's", declare(Zone::parse("local").ok()));
    }
    question.add_answer("Another…", Action::ShowTab(Tab::Sources));

    Some(question)
}

/// The offsets from UTC at which a source would meet the others, if its zone is only assumed and
/// the user has not shifted it.
fn candidate_zones(alignment: &Alignment) -> Option<&[Ns]> {
    match &alignment.method {
        AlignmentMethod::Zoned {
            evidence: Evidence::None,
            candidates,
            ..
        } if alignment.shift == 0 => Some(candidates),
        _ => None,
    }
}

/// Offers to align sources that lie too far apart to be seen at once, or to go to each of them.
fn far_apart_question(timeline: &Timeline) -> Option<Question> {
    let clusters = &timeline.clusters;
    let adjacent = clusters.windows(2);
    let gaps = adjacent.map(|pair| pair[1].span.start - pair[0].span.end);
    let widest_gap = duration(gaps.max()?);

    let text = if clusters.len() > 2 {
        format!("The sources lie up to {widest_gap} apart.")
    } else {
        format!("The sources lie {widest_gap} apart.")
    };
    let mut question = Question::new(Notice::FarApart, text);

    let align = Action::Declare(Declaration::AlignStarts);
    question.add_answer("Align their starts", align);
    let compare = Action::Declare(Declaration::Compare(Some(Comparison { marker: None })));
    question.add_answer("Compare as runs", compare);

    for (position, cluster) in clusters.iter().take(MOST_NUMBERED_CLUSTERS).enumerate() {
        let go_there = Action::Move(Move::ToSource(cluster.sources[0], cluster.span));
        question.add_answer(&cluster_button_text(timeline, position), go_there);
    }
    Some(question)
}

/// A cluster goes by its first file's name if there are few and the name is unique, and else by
/// its number.
fn cluster_button_text(timeline: &Timeline, position: usize) -> String {
    let cluster_count = timeline.clusters.len();
    let name_at = |position: usize| {
        let first_source = timeline.clusters[position].sources[0];
        timeline.source(first_source).file_name()
    };

    let name = name_at(position);
    let is_named = cluster_count <= MOST_NAMED_CLUSTERS
        && (0..cluster_count).all(|other| other == position || name_at(other) != name);

    if is_named {
        format!("Go to {name}")
    } else {
        format!("Part {}", position + 1)
    }
}

/// Asks about the first two GPUs that look like one card.
fn same_gpu_question(timeline: &Timeline) -> Option<Question> {
    let (first, second) = gpus_that_look_alike(timeline)?;

    let text = format!(
        "Nothing in the files says whether {} and {} are the same card.",
        first.title, second.title
    );
    let mut question = Question::new(Notice::SameGpu, text);

    let declaration = Declaration::SameGpu(first.key()?, second.key()?);
    question.add_answer("They are one GPU", Action::Declare(declaration));
    Some(question)
}

/// Two GPUs with the same number that worked at the same time. Each process calls its own GPU 0,
/// so equal numbers only raise the question and do not answer it.
fn gpus_that_look_alike(timeline: &Timeline) -> Option<(&Gpu, &Gpu)> {
    for (position, first) in timeline.gpus.iter().enumerate() {
        for second in timeline.gpus.iter().skip(position + 1) {
            if first.info.index == second.info.index
                && could_be_same(first, second)
                && work_at_same_time(first, second)
                && !serve_ranks_on_two_hosts(first, second)
            {
                return Some((first, second));
            }
        }
    }
    None
}

/// Host names alone settle nothing, since each container on one machine has its own.
fn serve_ranks_on_two_hosts(first: &Gpu, second: &Gpu) -> bool {
    let has_rank = |gpu: &Gpu| gpu.processes.iter().any(|process| process.rank.is_some());

    match (&first.host, &second.host) {
        (Some(one), Some(other)) => one != other && has_rank(first) && has_rank(second),
        _ => false,
    }
}

fn work_at_same_time(first: &Gpu, second: &Gpu) -> bool {
    match (work_span(first), work_span(second)) {
        (Some(first), Some(second)) => first.meets(second),
        _ => false,
    }
}

fn work_span(gpu: &Gpu) -> Option<Span> {
    let processes = gpu.processes.iter();
    Span::hull_of(processes.filter_map(|process| process.gpu_bounds))
}
