//! The lessons that are built into the program.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::checking::parse_lesson;
use super::format::Lesson;
use super::gathered::{Gathered, ShownFile};

/// Pairs the name of each file in `assets/lessons/` with its text.
macro_rules! files {
    ($($file:literal),*) => {
        &[$(($file, include_str!(concat!("../../assets/lessons/", $file)))),*]
    };
}

const BUNDLED: &[(&str, &str)] = files!(
    "01-first-look.toml",
    "02-launch-time.toml",
    "03-time-slicing.toml",
    "04-small-kernels.toml",
    "05-starting-the-daemon.toml",
    "06-caps-70-30.toml",
    "07-caps-70-70.toml",
    "08-large-kernels.toml",
    "09-utilization.toml",
    "10-streams.toml",
    "11-partitions.toml",
    "12-missed-daemon.toml",
    "13-faults.toml",
    "14-memory-limits.toml",
    "15-real-trace.toml"
);

/// What the lessons show besides samples.
const SCENARIOS: &[(&str, &str)] = files!(
    "scenarios/before-daemon.toml",
    "scenarios/exclusive-process.toml",
    "scenarios/fault.toml",
    "scenarios/late-daemon.toml",
    "scenarios/leak-and-server.toml",
    "scenarios/leak-with-limit.toml",
    "scenarios/leak.toml",
    "scenarios/one-program.toml",
    "scenarios/third-client.toml",
    "scenarios/three-partitions.toml",
    "scenarios/two-programs.toml"
);

/// The lessons in the order in which they are taught.
pub fn bundled() -> &'static [Arc<Lesson>] {
    static LESSONS: LazyLock<Vec<Arc<Lesson>>> = LazyLock::new(parse_all);
    &LESSONS
}

fn parse_all() -> Vec<Arc<Lesson>> {
    let mut lessons = Vec::new();
    for &(file, text) in BUNDLED {
        match parse_bundled(file, text) {
            Ok(lesson) => lessons.push(Arc::new(lesson)),
            Err(complaint) => log::warn!("a bundled lesson is left out: {complaint}"),
        }
    }
    lessons
}

fn parse_bundled(file: &str, text: &str) -> Result<Lesson, String> {
    let mut shown = BTreeMap::new();
    for &(path, scenario) in SCENARIOS {
        if text.contains(path) {
            shown.insert(path.into(), ShownFile::Scenario(scenario.into()));
        }
    }

    parse_lesson(&Gathered {
        path: file.into(),
        text: text.into(),
        shown,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bundled_lesson_is_sound_and_asks_for_a_prediction() {
        for &(file, text) in BUNDLED {
            let lesson = parse_bundled(file, text).unwrap();
            let title = &lesson.title;

            let asks = lesson.steps.iter().any(|step| step.answer.is_some());
            assert!(asks, "{title} asks for no prediction");

            for step in &lesson.steps {
                assert!(step.point.is_some(), "a step of {title} points nowhere");
                assert!(step.view.is_some(), "a step of {title} sets no view");
            }
        }
    }
}
