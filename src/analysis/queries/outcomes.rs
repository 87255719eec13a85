//! What a comparison leads with: the times that users care about, each set against the first run.
//!
//! All are times, so more is worse. A span says something only if both runs did as much work. Where
//! they did not, it is not judged, and the time for each step, request or kernel speaks.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::compared_row::{ComparedLevel, ComparedRow};
use crate::analysis::durations::{Distribution, FEWEST_EXECUTIONS};
use crate::analysis::indexes::Analysis;
use crate::analysis::steps::Steps;
use crate::harmonize::RunId;
use crate::model::{Ns, SECOND, Span};

/// Ranges with one of these in their names are requests, whose time on the CPU is their latency.
const REQUEST_WORDS: [&str; 4] = ["request", "infer", "query", "predict"];

/// A smaller change is neither better nor worse.
const NOTABLE_CHANGE: f64 = 0.02;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// From the first start of a kernel or copy to the last end.
    Span,
    /// The span over the number of kernels.
    TimePerKernel,
    StepMedian,
    StepP99,
    RequestMedian(String),
    RequestP99(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// It is what the later runs are set against.
    Baseline,
    /// The runs did different amounts of work.
    NotComparable,
    /// The time over the baseline's.
    Ratio(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judgement {
    Better,
    Same,
    Worse,
}

impl Change {
    pub fn judgement(self) -> Option<Judgement> {
        let Self::Ratio(ratio) = self else {
            return None;
        };

        Some(if ratio >= 1.0 + NOTABLE_CHANGE {
            Judgement::Worse
        } else if ratio <= 1.0 - NOTABLE_CHANGE {
            Judgement::Better
        } else {
            Judgement::Same
        })
    }
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub measure: Measure,
    /// What the process is called in every run. Absent for the span of the whole run.
    pub label: Option<String>,
    pub run: RunId,
    pub time: Ns,
    /// How many steps, requests or kernels the time is of.
    pub count: u64,
    pub change: Change,
}

/// The outcomes of one measure and process lie together. One that only one run has is left out.
pub fn outcomes(analysis: &Analysis, range: Span, rows: &[ComparedRow]) -> Vec<Outcome> {
    let mut all = run_spans(analysis, range);
    all.extend(step_times(analysis, range));
    all.extend(request_times(rows));

    let mut first_positions = FxHashMap::default();
    for (position, outcome) in all.iter().enumerate() {
        let key = (outcome.measure.clone(), outcome.label.clone());
        first_positions.entry(key).or_insert(position);
    }
    all.sort_by_cached_key(|it| {
        (
            first_positions[&(it.measure.clone(), it.label.clone())],
            it.run,
        )
    });

    let mut judged = Vec::new();
    for same in all.chunk_by_mut(|a, b| a.measure == b.measure && a.label == b.label) {
        let baseline = same[0].clone();
        if same.iter().all(|outcome| outcome.run == baseline.run) {
            continue;
        }

        for outcome in same.iter_mut().filter(|it| it.run != baseline.run) {
            outcome.change = Change::Ratio(outcome.time as f64 / baseline.time.max(1) as f64);
        }
        judged.extend_from_slice(same);
    }

    let unequal_runs = runs_with_other_amounts(&judged, rows);
    for outcome in &mut judged {
        if outcome.measure == Measure::Span && unequal_runs.contains(&outcome.run) {
            outcome.change = Change::NotComparable;
        }
    }
    if !unequal_runs.is_empty() {
        judged.extend(times_per_kernel(rows));
    }
    judged
}

fn unjudged(measure: Measure, label: Option<&str>, run: RunId, time: Ns, count: u64) -> Outcome {
    Outcome {
        measure,
        label: label.map(str::to_owned),
        run,
        time,
        count,
        change: Change::Baseline,
    }
}

fn run_spans(analysis: &Analysis, range: Span) -> Vec<Outcome> {
    let timeline = &analysis.timeline;
    let mut outcomes = Vec::new();

    for run in timeline.runs.keys() {
        let mut spans = Vec::new();
        for place in analysis.places() {
            let gpu = &timeline.gpus[place.gpu];
            if gpu.run == run {
                spans.extend(analysis.work_span(place, timeline.within_extract_of(gpu, range)));
            }
        }

        if let Some(span) = Span::hull_of(spans) {
            outcomes.push(unjudged(Measure::Span, None, run, span.duration(), 1));
        }
    }
    outcomes
}

fn step_times(analysis: &Analysis, range: Span) -> Vec<Outcome> {
    let all_steps = &analysis.structure().steps;
    let run_of = |steps: &Steps| analysis.timeline.gpus[steps.place.gpu].run;
    let label_of = |steps: &Steps| &analysis.process_labels[steps.place.gpu][steps.place.process];

    // Where each run has one process with steps, those are compared whatever they are called.
    let runs: BTreeSet<RunId> = all_steps.iter().map(run_of).collect();
    let has_one_in_each_run = runs.len() == all_steps.len();

    let mut outcomes = Vec::new();
    for steps in all_steps {
        let gpu = steps.place.gpu;
        let label = label_of(if has_one_in_each_run {
            &all_steps[0]
        } else {
            steps
        });
        let gpu = &analysis.timeline.gpus[gpu];
        let range = analysis.timeline.within_extract_of(gpu, range);

        let exported = analysis.timeline.within_extract_of(gpu, Span::ALL);

        let uncut = steps.steps.iter().filter(|step| step.is_whole_in(exported));
        let spans = uncut.map(|step| step.span);
        let whole = spans.filter(|&span| span.clipped(range) == span);
        let mut durations: Vec<_> = whole.map(Span::duration).collect();

        // Requests are steps too, where they come one at a time. They have their own rows.
        if let Some(durations) = Distribution::of(&mut durations)
            && !steps.names.iter().all(|name| is_request(name))
        {
            let measures = [Measure::StepMedian, Measure::StepP99];
            outcomes.extend(median_and_tail(measures, label, gpu.run, durations));
        }
    }
    outcomes
}

fn request_times(rows: &[ComparedRow]) -> Vec<Outcome> {
    let mut outcomes = Vec::new();

    for row in rows {
        let name = &row.item.name;
        if row.item.level == ComparedLevel::Range && is_request(name) {
            let measures = [
                Measure::RequestMedian(name.clone()),
                Measure::RequestP99(name.clone()),
            ];
            outcomes.extend(median_and_tail(
                measures,
                &row.label,
                row.run,
                row.durations,
            ));
        }
    }
    outcomes
}

fn is_request(name: &str) -> bool {
    let name = name.to_lowercase();
    REQUEST_WORDS.iter().any(|word| name.contains(word))
}

/// A few durations have no tail.
fn median_and_tail(
    [median, tail]: [Measure; 2],
    label: &str,
    run: RunId,
    durations: Distribution,
) -> Vec<Outcome> {
    let count = durations.count;
    let mut outcomes = vec![unjudged(median, Some(label), run, durations.median, count)];
    if count >= FEWEST_EXECUTIONS {
        outcomes.push(unjudged(tail, Some(label), run, durations.p99, count));
    }
    outcomes
}

/// The runs with another number of steps or requests than their baseline. Where there are none of
/// those, the runs with another number of the same kernels.
fn runs_with_other_amounts(judged: &[Outcome], rows: &[ComparedRow]) -> Vec<RunId> {
    let differs =
        |count: u64, base: u64| (count as f64 / base as f64 - 1.0).abs() >= NOTABLE_CHANGE;
    let mut runs = Vec::new();

    let mut baseline_count = None;
    for outcome in judged.iter().filter(|it| it.measure != Measure::Span) {
        match (outcome.change, baseline_count) {
            (Change::Ratio(_), Some(base)) if differs(outcome.count, base) => {
                runs.push(outcome.run);
            }
            (Change::Ratio(_), _) => {}
            _ => baseline_count = Some(outcome.count),
        }
    }
    if baseline_count.is_some() {
        return runs;
    }

    for (row, base) in processes_with_like_kernels(rows) {
        if differs(row.durations.count, base.durations.count) {
            runs.push(row.run);
        }
    }
    runs
}

/// Each such process with its baseline.
fn processes_with_like_kernels(rows: &[ComparedRow]) -> Vec<(&ComparedRow, &ComparedRow)> {
    let processes = || {
        rows.iter()
            .filter(|row| row.item.level == ComparedLevel::Process)
    };

    let mut pairs = Vec::new();
    for row in processes().filter(|row| !row.has_other_kernels) {
        let is_base =
            |base: &&ComparedRow| Some(base.run) == row.baseline && base.label == row.label;
        pairs.extend(processes().find(is_base).map(|base| (row, base)));
    }
    pairs
}

fn times_per_kernel(rows: &[ComparedRow]) -> Vec<Outcome> {
    let outcome_of = |row: &ComparedRow| {
        let time = (SECOND as f64 / row.per_second).round() as Ns;
        let label = Some(row.label.as_str());
        unjudged(
            Measure::TimePerKernel,
            label,
            row.run,
            time,
            row.durations.count,
        )
    };

    let mut outcomes: Vec<Outcome> = Vec::new();
    for (row, base) in processes_with_like_kernels(rows) {
        if outcomes
            .last()
            .is_none_or(|last| last.label.as_ref() != Some(&row.label))
        {
            outcomes.push(outcome_of(base));
        }
        outcomes.push(Outcome {
            change: Change::Ratio(base.per_second / row.per_second),
            ..outcome_of(row)
        });
    }
    outcomes
}

/// The runs that have no kernel of a name that the first run has, and so may be other programs.
pub fn unrelated_runs(rows: &[ComparedRow]) -> Vec<RunId> {
    let mut names_by_run = BTreeMap::<RunId, BTreeSet<&str>>::new();
    for row in rows
        .iter()
        .filter(|row| row.item.level == ComparedLevel::Kernel)
    {
        names_by_run
            .entry(row.run)
            .or_default()
            .insert(&row.item.name);
    }

    let Some((_, baseline)) = names_by_run.pop_first() else {
        return Vec::new();
    };
    names_by_run.retain(|_, names| names.is_disjoint(&baseline));
    names_by_run.into_keys().collect()
}
