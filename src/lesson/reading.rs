//! Reads a lesson or scenario file, and checks it, so that no fault turns up in front of a class.

use std::path::Path;
use std::sync::Arc;

use super::format::{Lesson, LessonSpan, LessonStep, StepSubject};
use crate::model::is_plausible;
use crate::simulate::{Fault, KeyPath, Scenario, Simulation, parse, read_text, sample};

/// What a TOML file turned out to be.
pub enum Material {
    Lesson(Arc<Lesson>),
    Scenario(Arc<Scenario>),
}

/// The error names the file, and the line where it can.
pub fn read_material(path: &Path) -> Result<Material, String> {
    read_lesson_or_scenario(path).map_err(|cause| format!("{}: {cause}", path.display()))
}

fn read_lesson_or_scenario(path: &Path) -> Result<Material, String> {
    let text = read_text(path)?;

    let mut lines = text.lines();
    let has_steps = lines.any(|line| line.replace(' ', "").starts_with("[[step]]"));
    if has_steps {
        let folder = path.parent().unwrap_or(path);
        Ok(Material::Lesson(Arc::new(parse_lesson(&text, folder)?)))
    } else {
        Ok(Material::Scenario(parse_scenario(&text)?))
    }
}

/// Simulating the scenario is the only full check of it.
fn parse_scenario(text: &str) -> Result<Arc<Scenario>, String> {
    let scenario = parse(text)?;
    Simulation::run(&scenario).map_err(|fault| fault.located_in(text))?;
    Ok(Arc::new(scenario))
}

/// The paths that the steps name are relative to `folder`.
pub(super) fn parse_lesson(text: &str, folder: &Path) -> Result<Lesson, String> {
    let mut lesson: Lesson = parse(text)?;
    resolve_steps(&mut lesson.steps, folder).map_err(|fault| fault.located_in(text))?;
    Ok(lesson)
}

/// Checks each step, and fills in its subject.
fn resolve_steps(steps: &mut [LessonStep], folder: &Path) -> Result<(), Fault> {
    let step_count = steps.len();
    KeyPath::default().require("step", step_count > 0, "at least one table")?;

    let mut subject = None;
    for (position, step) in steps.iter_mut().enumerate() {
        let place = KeyPath::default().item("step", position);
        let is_last = position + 1 == step_count;

        check_spans(step, &place)?;
        check_question(step, &place, is_last)?;
        subject = subject_of(step, &place, subject, folder)?;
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
    folder: &Path,
) -> Result<Option<StepSubject>, Fault> {
    let mut subject = earlier;
    if let Some(name) = &step.show {
        let named = subject_named(name, folder).map_err(|cause| place.fault("show", cause))?;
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

fn subject_named(name: &str, folder: &Path) -> Result<StepSubject, String> {
    if let Some(scenario) = sample(name) {
        return Ok(StepSubject::Simulation(Arc::new(scenario)));
    }

    let path = folder.join(name);
    if !path.exists() {
        return Err(format!(
            "{name:?} is neither a sample's name nor a file beside the lesson. Check its spelling"
        ));
    }
    if !name.ends_with(".toml") {
        return Ok(StepSubject::Trace(path));
    }

    let scenario = read_text(&path)
        .and_then(|text| parse_scenario(&text))
        .map_err(|cause| format!("{name}: {cause}"))?;
    Ok(StepSubject::Simulation(scenario))
}
