//! The lessons that are built into the program.

use std::sync::{Arc, LazyLock};

use super::checking::parse_lesson;
use super::format::Lesson;
use super::gathered::Gathered;

/// Pairs the name of each file in `assets/lessons/` with its text.
macro_rules! lessons {
    ($($file:literal),*) => {
        [$(($file, include_str!(concat!("../../assets/lessons/", $file)))),*]
    };
}

const BUNDLED: [(&str, &str); 10] = lessons!(
    "01-launch-time.toml",
    "02-time-slicing.toml",
    "03-small-kernels.toml",
    "04-caps-70-30.toml",
    "05-caps-70-70.toml",
    "06-no-gain.toml",
    "07-utilization.toml",
    "08-streams.toml",
    "09-partitions.toml",
    "10-missed-daemon.toml"
);

/// The lessons in the order in which they are taught.
pub fn bundled() -> &'static [Arc<Lesson>] {
    static LESSONS: LazyLock<Vec<Arc<Lesson>>> = LazyLock::new(parse_all);
    &LESSONS
}

fn parse_all() -> Vec<Arc<Lesson>> {
    let mut lessons = Vec::new();
    for (file, text) in BUNDLED {
        match parse_bundled(file, text) {
            Ok(lesson) => lessons.push(Arc::new(lesson)),
            Err(complaint) => log::warn!("a bundled lesson is left out: {complaint}"),
        }
    }
    lessons
}

/// They show only samples, so there is nothing to gather.
fn parse_bundled(file: &str, text: &str) -> Result<Lesson, String> {
    parse_lesson(&Gathered {
        path: file.into(),
        text: text.into(),
        ..Gathered::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bundled_lesson_is_sound_and_asks_for_a_prediction() {
        for (file, text) in BUNDLED {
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
