//! Lessons, as teachers write them. People keep these files, so keys are only ever added.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::action::Tab;
use crate::model::Span;
use crate::simulate::{Fault, Mode, Place, Scenario, Simulation, Time, parse, read_text, sample};

macro_rules! lessons {
    ($($name:literal),*) => { [$(include_str!(concat!("../../assets/lessons/", $name, ".toml"))),*] };
}

const BUNDLED: [&str; 10] = lessons!(
    "01-launch-time",
    "02-time-slicing",
    "03-small-kernels",
    "04-caps-70-30",
    "05-caps-70-70",
    "06-no-gain",
    "07-utilization",
    "08-streams",
    "09-partitions",
    "10-missed-daemon"
);

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub title: String,
    /// The beginnings of the names of the lanes to show. Without it, all are.
    lanes: Option<Vec<String>>,
    #[serde(rename = "step")]
    pub steps: Vec<Step>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub text: String,
    /// A sample's name, or the path of a scenario or trace. Without it, what the step before showed stays.
    show: Option<String>,
    mode: Option<Mode>,
    lanes: Option<Vec<String>>,
    pub view: Option<Stretch>,
    pub select: Option<Stretch>,
    /// The instant of the SM map.
    pub at: Option<Time>,
    pub tab: Option<Tab>,
    /// The beginning of a lane's name, or one of [`PANELS`].
    pub point: Option<String>,
    /// These two narrow that down.
    pub process: Option<String>,
    pub mark: Option<Stretch>,
    #[serde(default)]
    pub choices: Vec<String>,
    /// Counting from 1. The next step reveals it.
    pub answer: Option<usize>,
    #[serde(skip)]
    pub subject: Option<Subject>,
}

pub const PANELS: [&str; 4] = ["SM map", "Throughput", "Findings", "Tab"];

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Stretch(Time, Time);

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Simulation(Arc<Scenario>),
    Trace(PathBuf),
}

/// What a TOML file turned out to be.
pub enum Material {
    Lesson(Arc<Lesson>),
    Scenario(Scenario),
}

impl Stretch {
    pub fn span(self) -> Span {
        Span::new(self.0.0, self.1.0)
    }
}

pub fn bundled() -> &'static [Arc<Lesson>] {
    static ALL: LazyLock<Vec<Arc<Lesson>>> = LazyLock::new(|| {
        BUNDLED
            .iter()
            .filter_map(|text| Lesson::parse(text, Path::new("")).ok())
            .map(Arc::new)
            .collect()
    });
    &ALL
}

pub fn read_material(path: &Path) -> Result<Material, String> {
    let read = |text: String| match text
        .lines()
        .any(|line| line.replace(' ', "").starts_with("[[step]]"))
    {
        true => Lesson::parse(&text, path.parent().unwrap_or(path))
            .map(|lesson| Material::Lesson(lesson.into())),
        false => checked_scenario(&text).map(Material::Scenario),
    };
    read_text(path)
        .and_then(read)
        .map_err(|cause| format!("{}: {cause}", path.display()))
}

fn checked_scenario(text: &str) -> Result<Scenario, String> {
    let scenario = parse(text)?;
    Simulation::run(&scenario)
        .map(|_| scenario)
        .map_err(|fault| fault.located_in(text))
}

impl Lesson {
    fn parse(text: &str, folder: &Path) -> Result<Self, String> {
        let mut lesson: Self = parse(text)?;
        lesson
            .resolve(folder)
            .map(|()| lesson)
            .map_err(|fault| fault.located_in(text))
    }

    fn resolve(&mut self, folder: &Path) -> Result<(), Fault> {
        let (count, mut shown) = (self.steps.len(), None);
        Place::default().require("step", count > 0, "at least one table")?;
        for (index, step) in self.steps.iter_mut().enumerate() {
            let place = Place::default().item("step", index);
            for (key, stretch) in [
                ("view", step.view),
                ("select", step.select),
                ("mark", step.mark),
            ] {
                let is_sound = |span: Span| {
                    span.start < span.end
                        && [span.start, span.end]
                            .into_iter()
                            .all(crate::model::is_plausible)
                };
                place.require(
                    key,
                    stretch.is_none_or(|stretch| is_sound(stretch.span())),
                    "a start and a later end",
                )?;
            }
            let is_answered = step.answer.map_or(step.choices.is_empty(), |answer| {
                (1..=step.choices.len()).contains(&answer)
            });
            place.require(
                "answer",
                is_answered,
                "the number of one of the `choices`, counting from 1",
            )?;
            place.require(
                "choices",
                step.choices.is_empty() || index + 1 < count,
                "followed by a step that shows the answer",
            )?;
            if let Some(name) = &step.show {
                shown =
                    Some(subject_named(name, folder).map_err(|cause| place.fault("show", cause))?);
            }
            if let Some(mode) = step.mode {
                let Some(Subject::Simulation(scenario)) = &shown else {
                    return Err(place.fault(
                        "mode",
                        "only a scenario or a sample has a `mode`. Leave it out",
                    ));
                };
                shown = Some(Subject::Simulation(
                    Scenario {
                        mode,
                        title: Some(mode.label().into()),
                        ..(**scenario).clone()
                    }
                    .into(),
                ));
            }
            place.require("show", shown.is_some(), "given in the first step")?;
            step.subject = shown.clone();
        }
        Ok(())
    }

    pub fn shows_lane(&self, step: &Step, title: &str) -> bool {
        let mut beginnings = step
            .lanes
            .as_ref()
            .or(self.lanes.as_ref())
            .map(|lanes| lanes.iter().chain(&step.point));
        beginnings
            .as_mut()
            .is_none_or(|all| all.any(|beginning| title.starts_with(beginning)))
    }
}

fn subject_named(name: &str, folder: &Path) -> Result<Subject, String> {
    let path = folder.join(name);
    match sample(name) {
        Some(scenario) => Ok(Subject::Simulation(scenario.into())),
        None if !path.exists() => Err(format!(
            "{name:?} is neither a sample's name nor a file beside the lesson. Check its spelling"
        )),
        None if name.ends_with(".toml") => {
            let scenario = read_text(&path)
                .and_then(|text| checked_scenario(&text))
                .map_err(|cause| format!("{name}: {cause}"))?;
            Ok(Subject::Simulation(scenario.into()))
        }
        None => Ok(Subject::Trace(path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bundled_lesson_is_sound_and_asks_for_a_prediction() {
        for text in BUNDLED {
            let lesson = Lesson::parse(text, Path::new("")).unwrap();
            assert!(
                lesson.steps.iter().any(|step| step.answer.is_some()),
                "{}",
                lesson.title
            );
            assert!(
                lesson
                    .steps
                    .iter()
                    .all(|step| step.point.is_some() && step.view.is_some()),
                "{}",
                lesson.title
            );
        }
    }
}
