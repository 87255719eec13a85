//! The Ranks tab: which rank is late, in all and in each step, and the offer to align their clocks.

use std::cmp::Reverse;

use egui::Ui;
use egui_extras::Column;

use super::sortable_table::{ROW_HEIGHT, table_with_name_column};
use crate::analysis::{Analysis, Job};
use crate::export::{RANK_TITLES, STEP_LATENESS_TITLES, rank_cells, step_lateness_cells};
use crate::text::counted;
use crate::ui::action::{Action, Declaration, Move};
use crate::ui::state::{Computed, JobFigures, ShownTrace};
use crate::ui::text_size;
use crate::ui::widgets::{
    figures_table, sentence, side_by_side, strong, switch, text_row_ui, weak, weak_with_code,
    with_titles,
};

/// The share of the width that the table of ranks takes, beside that of the steps.
const RANKS_SHARE: f32 = 0.56;

/// In points.
const STEP_COLUMN_WIDTH: f32 = 72.0;

const RANK_HELP: &str = "Transfer is the time of the shortest kernel in each collective, and waiting \
    the rest of its own. Click to go to the collective that it joined latest.";

/// One job with its figures.
#[derive(Clone, Copy)]
struct ShownJob<'a> {
    all: &'a Computed<Vec<JobFigures>>,
    job: &'a Job,
    figures: &'a JobFigures,
}

pub fn ranks_ui(ui: &mut Ui, trace: ShownTrace, actions: &mut Vec<Action>) {
    let Some(all) = trace.derived.programs.jobs() else {
        ui.label(weak("Counting…"));
        return;
    };
    if all.value.is_empty() {
        ui.label(weak_with_code(ui, Job::NONE_FOUND));
        return;
    }

    let position = chosen_job_ui(ui, &all.analysis);
    let shown = ShownJob {
        all,
        job: &all.analysis.jobs()[position],
        figures: &all.value[position],
    };
    sentences_ui(ui, shown, actions);

    if shown.figures.lateness.steps.is_empty() {
        ranks_table_ui(ui, trace, shown, actions);
    } else {
        let [mut left, mut right] = side_by_side(ui, RANKS_SHARE);
        ranks_table_ui(&mut left, trace, shown, actions);
        steps_table_ui(&mut right, shown, actions);
    }
}

/// A comparison has a job for each run. Returns the position of the one on show.
fn chosen_job_ui(ui: &mut Ui, analysis: &Analysis) -> usize {
    let jobs = analysis.jobs();
    if jobs.len() == 1 {
        return 0;
    }

    let timeline = &analysis.timeline;
    let mut choices = Vec::new();
    for (position, job) in jobs.iter().enumerate() {
        let run = timeline.gpus[job.ranks[0].place.gpu].run;
        choices.push((timeline.runs[run].as_str(), position));
    }

    let id = ui.scope_id().with("job");
    let current = ui
        .data(|data| data.get_temp(id))
        .unwrap_or(0)
        .min(jobs.len() - 1);
    let chosen = ui
        .horizontal(|ui| switch(ui, &choices, current))
        .inner
        .unwrap_or(current);

    ui.data_mut(|data| data.insert_temp(id, chosen));
    chosen
}

fn sentences_ui(ui: &mut Ui, shown: ShownJob, actions: &mut Vec<Action>) {
    let analysis = &shown.all.analysis;
    ui.label(strong(
        &shown.figures.lateness.verdict(analysis, shown.job),
        text_size::BODY,
    ));

    let caveats = shown.job.caveats();
    if !caveats.is_empty() {
        ui.label(sentence(ui, weak(&caveats.join(" ")).small()));
    }

    let corrections = &shown.figures.corrections;
    let Some(largest) = corrections.iter().max_by_key(|it| it.change.abs()) else {
        return;
    };

    let mut offer = largest.text(&analysis.timeline);
    if corrections.len() > 1 {
        offer += &format!(" {} would move in all.", counted(corrections.len(), "file"));
    }

    ui.horizontal_wrapped(|ui| {
        ui.label(weak(&offer));
        if ui.link("Align the clocks").clicked() {
            actions.push(Action::Declare(Declaration::AlignRanks));
        }
    });
}

fn ranks_table_ui(ui: &mut Ui, trace: ShownTrace, shown: ShownJob, actions: &mut Vec<Action>) {
    let totals = &shown.figures.lateness.ranks;
    let mut latest_first: Vec<usize> = (0..totals.len()).collect();
    latest_first.sort_by_key(|&rank| Reverse(totals[rank].caused));

    figures_table(ui, &RANK_TITLES, 1).body(|body| {
        body.rows(ROW_HEIGHT, totals.len(), |mut cells| {
            let rank = latest_first[cells.index()];
            let texts = rank_cells(&shown.all.analysis, shown.job, rank, &totals[rank]);

            let response = text_row_ui(&mut cells, &texts, 1).on_hover_text(RANK_HELP);
            if response.clicked()
                && let Some((_, latest)) = totals[rank].latest
            {
                actions.extend(trace.reveal(shown.all, latest));
            }
        });
    });
}

fn steps_table_ui(ui: &mut Ui, shown: ShownJob, actions: &mut Vec<Action>) {
    let analysis = &shown.all.analysis;
    let steps = &shown.figures.lateness.steps;

    let table = table_with_name_column(ui, "late ranks")
        .columns(Column::exact(STEP_COLUMN_WIDTH).clip(true), 3);
    with_titles(table, &STEP_LATENESS_TITLES, 2).body(|body| {
        body.rows(ROW_HEIGHT, steps.len(), |mut cells| {
            let step = &steps[cells.index()];
            let texts = step_lateness_cells(analysis, shown.job, step);
            let place = shown.job.ranks[step.counted_on].place;

            let response =
                text_row_ui(&mut cells, &texts, 2).on_hover_text("Click to go to the step.");
            if response.clicked()
                && let Some(of_rank) = analysis.structure().steps_of(place)
            {
                actions.push(Action::Move(Move::To(of_rank.steps[step.step].span)));
            }
        });
    });
}
