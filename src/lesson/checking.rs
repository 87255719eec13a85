//! Parses and checks a lesson or scenario, so that no fault turns up in front of a class.
//!
//! It works from what was gathered, and touches no file.

use std::sync::Arc;

use super::format::{Lesson, LessonSpan, LessonStep, StepSubject};
use super::gathered::{Gathered, ShownFile};
use crate::model::is_plausible;
use crate::platform::IS_BROWSER;
use crate::simulate::{Fault, KeyPath, Scenario, Simulation, parse, sample};

/// What a TOML file turned out to be.
pub enum Material {
    Lesson(Arc<Lesson>),
    Scenario(Arc<Scenario>),
}

/// The error names the file, and the line where it can.
pub fn check(gathered: &Gathered) -> Result<Material, String> {
    let material = if gathered.has_steps() {
        parse_lesson(gathered).map(|lesson| Material::Lesson(Arc::new(lesson)))
    } else {
        parse_scenario(&gathered.text).map(Material::Scenario)
    };

    material.map_err(|cause| format!("{}: {cause}", gathered.path.display()))
}

/// Simulating the scenario is the only full check of it.
fn parse_scenario(text: &str) -> Result<Arc<Scenario>, String> {
    let scenario = parse(text)?;
    Simulation::run(&scenario).map_err(|fault| fault.located_in(text))?;
    Ok(Arc::new(scenario))
}

pub(super) fn parse_lesson(gathered: &Gathered) -> Result<Lesson, String> {
    let text = &gathered.text;

    let mut lesson: Lesson = parse(text)?;
    resolve_steps(&mut lesson.steps, gathered).map_err(|fault| fault.located_in(text))?;
    lesson.gathered = gathered.clone();
    Ok(lesson)
}

/// Checks each step, and fills in its subject.
fn resolve_steps(steps: &mut [LessonStep], gathered: &Gathered) -> Result<(), Fault> {
    let step_count = steps.len();
    KeyPath::default().require("step", step_count > 0, "at least one table")?;

    let mut subject = None;
    for (position, step) in steps.iter_mut().enumerate() {
        let place = KeyPath::default().item("step", position);
        let is_last = position + 1 == step_count;

        check_spans(step, &place)?;
        check_question(step, &place, is_last)?;
        subject = subject_of(step, &place, subject, gathered)?;
        place.require("show", subject.is_some(), "given in the first step")?;
        step.subject.clone_from(&subject);
    }
    Ok(())
}

fn check_spans(step: &LessonStep, place: &KeyPath) -> Result<(), Fault> {
    let spans = [
        ("view", step.view),
        ("select", step.select),
        ("mark", step.mark),
    ];
    for (key, span) in spans {
        place.require(key, span.is_none_or(is_sound), "a start and a later end")?;
    }
    Ok(())
}

fn is_sound(written: LessonSpan) -> bool {
    let span = written.span();
    span.start < span.end && is_plausible(span.start) && is_plausible(span.end)
}

fn check_question(step: &LessonStep, place: &KeyPath, is_last: bool) -> Result<(), Fault> {
    let has_fitting_answer = match step.answer {
        Some(answer) => (1..=step.choices.len()).contains(&answer),
        None => step.choices.is_empty(),
    };
    place.require(
        "answer",
        has_fitting_answer,
        "the number of one of the `choices`, counting from 1",
    )?;

    place.require(
        "choices",
        step.choices.is_empty() || !is_last,
        "followed by a step that shows the answer",
    )
}

/// `earlier` is the subject of the step before.
fn subject_of(
    step: &LessonStep,
    place: &KeyPath,
    earlier: Option<StepSubject>,
    gathered: &Gathered,
) -> Result<Option<StepSubject>, Fault> {
    let mut subject = earlier;
    if let Some(name) = &step.show {
        let named = subject_named(name, gathered).map_err(|cause| place.fault("show", cause))?;
        subject = Some(named);
    }

    let Some(mode) = step.mode else {
        return Ok(subject);
    };
    let Some(StepSubject::Simulation(scenario)) = subject else {
        let complaint = "only a scenario or a sample has a `mode`. Leave it out";
        return Err(place.fault("mode", complaint));
    };

    let mut scenario = Arc::unwrap_or_clone(scenario);
    scenario.mode = mode;
    scenario.title = Some(mode.label().into());
    Ok(Some(StepSubject::Simulation(Arc::new(scenario))))
}

fn subject_named(name: &str, gathered: &Gathered) -> Result<StepSubject, String> {
    if let Some(scenario) = sample(name) {
        return Ok(StepSubject::Simulation(Arc::new(scenario)));
    }

    let in_file = |cause: &str| format!("{name}: {cause}");
    match gathered.shown.get(name) {
        Some(ShownFile::Trace(trace)) => Ok(StepSubject::Trace(trace.clone())),
        Some(ShownFile::Scenario(text)) => {
            let scenario = parse_scenario(text).map_err(|cause| in_file(&cause))?;
            Ok(StepSubject::Simulation(scenario))
        }
        Some(ShownFile::UnreadableScenario(cause)) => Err(in_file(cause)),
        None if IS_BROWSER => Err(format!(
            "{name:?} is neither a sample's name nor a file that came with the lesson. Drop the \
             lesson's folder on the page"
        )),
        None => Err(format!(
            "{name:?} is neither a sample's name nor a file beside the lesson. Check its spelling"
        )),
    }
}
